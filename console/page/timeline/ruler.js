// The times above the rows, as close together as can be read.

import { DAY, HOUR, MINUTE, clock, dayOf, timeOfDay } from "../model/clock.js";
import { clipped } from "../parts/dom.js";
import { periodOf } from "./rows.js";

const STEPS = [5 * MINUTE, 15 * MINUTE, 30 * MINUTE, HOUR, 2 * HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR];
/** In pixels. */
const NARROWEST_TICK = 52;

/** @param {Timeline} timeline @param {number} width That of the whole period, in pixels. */
export function drawTicks(timeline, width) {
  const [{ start, end }, { days }] = [periodOf(timeline), timeline];
  const pixelsASecond = width / (end - start);
  const step = STEPS.find((seconds) => seconds * pixelsASecond >= NARROWEST_TICK) ?? DAY;
  return Array.from({ length: (end - start) / step }, (_, index) => {
    const time = start + index * step;
    const { weekday, date } = days[dayOf(time) - days[0].day];
    const isADay = days.length > 1 && timeOfDay(time) === 0;
    return clipped(isADay ? weekday : clock(time), isADay ? "day" : "", `${clock(time)} on ${date}`);
  });
}
