// What does not move on the map: the ground, the roads and the places, in the light of the hour.

import { daylight } from "../model/clock.js";
import { bounds } from "./layout.js";
import { discs, glow, lines } from "./paint.js";

/** @typedef {{index: number, spot: Spot, radius: number, people: number[]}} Plate A place on the canvas. */

const NIGHT = { ground: [11, 15, 29], land: [17, 23, 42], plate: [24, 30, 52], road: [62, 72, 106] };
const NOON = { ground: [24, 45, 47], land: [36, 63, 57], plate: [22, 33, 39], road: [139, 135, 107] };
const LAMPLIGHT = "255 190 100";
/** With more in sight, soft shapes would be slow and say nothing. */
const MOST_WITH_LAND = 250;
const CLEAR_ROADS = 50;

/** @param {keyof typeof NOON} part @param {number} time */
export function tint(part, time) {
  const light = daylight(time);
  return `rgb(${NIGHT[part].map((night, index) => Math.round(night + (NOON[part][index] - night) * light)).join(" ")})`;
}

/**
 * @param {import("./stage.js").Stage} stage @param {import("./roads.js").Roads} roads
 * @param {Plate[]} plates @param {number} radius That of an empty place. @param {number} time
 */
export function drawLand({ pen, camera }, roads, plates, radius, time) {
  const project = camera.projection();
  const inSight = roads.all
    .map(({ course, isGated }) => ({ path: course.map(project), isGated }))
    .filter(({ path }) => {
      const { left, right, bottom: first, top: last } = bounds(path);
      return (
        right > -radius * 2 &&
        left < camera.width + radius * 2 &&
        last > -radius * 2 &&
        first < camera.height + radius * 2
      );
    });
  if (plates.length <= MOST_WITH_LAND) {
    discs(
      pen,
      plates.map(({ spot }) => ({ spot, radius: radius * 2.6 })),
      tint("land", time),
    );
    lines(
      pen,
      inSight.map(({ path }) => path),
      tint("land", time),
      radius * 3.4,
    );
    const darkness = 1 - daylight(time);
    for (const { spot } of plates.filter(({ people }) => people.length > 0 && darkness > 0))
      glow(pen, spot, radius * 2.4, LAMPLIGHT, 0.45 * darkness);
  }
  const width = Math.max(0.6, Math.min(5, radius / 5));
  // Many roads would drown the places.
  pen.globalAlpha = Math.max(0.3, Math.min(1, CLEAR_ROADS / inSight.length));
  for (const isGated of [false, true]) {
    const paths = inSight.filter((road) => road.isGated === isGated).map(({ path }) => path);
    lines(pen, paths, tint("road", time), width * (isGated ? 0.7 : 1), isGated ? [1, Math.max(3, width * 1.6)] : []);
  }
  pen.globalAlpha = 1;
  discs(
    pen,
    plates,
    radius > 3 ? tint("plate", time) : tint("road", time),
    tint("road", time),
    Math.min(2, radius / 6),
  );
}
