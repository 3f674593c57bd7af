// Game time, which is in seconds.

export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86400;

/** @param {number} time */
export function dayOf(time) {
  return Math.floor(time / DAY);
}

/** @param {number} time */
export function timeOfDay(time) {
  return time - dayOf(time) * DAY;
}

/** @param {number | string | undefined} time Proto3 JSON has it as text, and leaves out 0. */
export function clock(time) {
  const minutes = Math.floor(timeOfDay(Number(time ?? 0)) / MINUTE);
  return [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
}

/** From 0 at night to 1 by day. @param {number} time */
export function daylight(time) {
  const hoursFromNoon = Math.abs(timeOfDay(time) / HOUR - 12.5);
  return Math.min(1, Math.max(0, (8 - hoursFromNoon) / 2.5));
}
