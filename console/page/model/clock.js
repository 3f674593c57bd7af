// Game time, which is in seconds.

export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86400;
/** Within the server's limit, with room for a week. */
export const FARTHEST_TIME = 1e12 - 30 * DAY;

/** @param {number} time */
export function dayOf(time) {
  return Math.floor(time / DAY);
}

/** @param {number} time */
export function timeOfDay(time) {
  return time - dayOf(time) * DAY;
}

/** @param {number | string | undefined} time Proto3 JSON has it as text, and leaves out 0. */
export function clock(time, withSeconds = false) {
  const seconds = Math.floor(timeOfDay(Number(time ?? 0)));
  const parts = [seconds / HOUR, (seconds % HOUR) / MINUTE, ...(withSeconds ? [seconds % MINUTE] : [])];
  return parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
}

/**
 * Such as `08:00–12:00`, `22:00–24:00` or `all day`.
 * @param {number} from @param {number} until
 */
export function clockSpan(from, until) {
  if (until - from === DAY && timeOfDay(from) === 0) return "all day";
  const withSeconds = until - from < MINUTE;
  const end = timeOfDay(until) === 0 ? "24:00" : clock(until, withSeconds);
  const days = dayOf(until - 1) - dayOf(from);
  const later = until - from < DAY ? "" : days === 1 ? " the next day" : `, ${days} days later`;
  return `${clock(from, withSeconds)}–${end}${later}`;
}

/** From 0 at night to 1 by day. @param {number} time */
export function daylight(time) {
  const hoursFromNoon = Math.abs(timeOfDay(time) / HOUR - 12.5);
  return Math.min(1, Math.max(0, (8 - hoursFromNoon) / 2.5));
}
