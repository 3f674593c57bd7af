// Where things go inside one location, on the ground. Everyone gets a spot of their own within the walls.

import { bounds, distance, grid, seedSpot, separateTwins, spotOf, usualGap } from "./layout.js";

/**
 * @typedef {{spot: Spot, radius: number}} Disc
 * @typedef {Disc & {item: Item, reach: number, slots: Disc[]}} Furniture `reach` takes in its slots.
 * @typedef {ReturnType<typeof bounds>} Floor
 * @typedef {ReturnType<typeof arrange>} Room
 */

// As shares of the gap between items.
const [ITEM, PERSON, LARGE_ITEM, WALL] = [0.17, 0.075, 0.46, 0.75];
/** More slots than this lie on their item, and not around it. */
const MOST_SLOTS_IN_A_RING = 12;

/** @param {Inside} inside */
export function zonesOf({ plan }) {
  return (plan?.zones ?? []).map(({ id, polygon = [], rectangle }) => {
    if (!rectangle) return { id, spots: polygon.map(spotOf) };
    const [one, other] = rectangle.map(spotOf);
    return { id, spots: [one, { x: other.x, y: one.y }, other, { x: one.x, y: other.y }] };
  });
}

/** @param {Inside} inside */
export function marksOf({ plan, entrance }) {
  const named = Object.entries({ ...plan?.waypoints, ...(entrance && { entrance }) });
  return named.map(([name, point]) => ({ name, spot: spotOf(point) }));
}

/** @param {Item} item @param {Spot} spot @param {number} gap @returns {Furniture} */
function furnish(item, spot, gap) {
  const count = item.holders.length;
  const isLarge = count > MOST_SLOTS_IN_A_RING;
  const step = (gap * LARGE_ITEM) / (Math.sqrt(count) + 1);
  const ring = count === 1 ? 0 : gap * Math.max(ITEM + PERSON * 1.2, (count * PERSON * 1.15) / Math.PI);
  const slots = item.holders.map((_, slot) => {
    const angle = Math.PI / 2 - (2 * Math.PI * slot) / count;
    const [{ x, y }, out] = isLarge ? [seedSpot(slot), step] : [{ x: Math.cos(angle), y: Math.sin(angle) }, ring];
    return { spot: { x: spot.x + x * out, y: spot.y + y * out }, radius: isLarge ? step * 0.68 : gap * PERSON };
  });
  const radius = gap * (isLarge ? LARGE_ITEM : ITEM);
  return { item, spot, radius, slots, reach: isLarge || count < 2 ? radius : ring + gap * PERSON };
}

/** Those who have come to their slots. One who is still walking over is drawn where it is. @param {Inside} inside @param {Furniture[]} furniture @param {number} metre */
function seat({ people }, furniture, metre) {
  const positions = new Map(people.map(({ npc, position }) => [npc, position]));
  /** @type {Map<number, Disc>} */
  const seats = new Map();
  for (const { item, slots } of furniture) {
    item.holders.forEach((holder, slot) => {
      if (typeof holder !== "number") return;
      const at = positions.get(holder);
      const isNear = at && (!item.position || distance(spotOf(at), spotOf(item.position)) < metre * 0.3);
      if (at === null || isNear) seats.set(holder, slots[slot]);
    });
  }
  return seats;
}

/**
 * Each stands where it is, or as near as there is room. The more they are, the smaller they are drawn.
 * @param {Inside["people"]} people @param {Furniture[]} furniture @param {Floor} floor @param {number} gap
 * @returns {[number, Disc][]}
 */
function stand(people, furniture, { left, right, bottom, top }, gap) {
  const [width, height] = [right - left, top - bottom];
  const furnished = furniture.reduce((sum, { reach }) => sum + Math.PI * reach ** 2, 0);
  const free = Math.max(width * height - furnished, width * height * 0.25);
  const spacing = Math.min(gap * 0.4, Math.sqrt(free / (2 * people.length + 1)));
  const radius = Math.min(gap * PERSON, spacing * 0.42);
  const middle = { x: (left + right) / 2, y: (bottom + top) / 2 };
  /** @param {Spot} spot */
  const cellOf = ({ x, y }) => `${Math.round(x / radius / 1.5)} ${Math.round(y / radius / 1.5)}`;
  /** @type {Set<string>} */
  const taken = new Set();
  /** @param {Spot} spot */
  const isFree = (spot) =>
    Math.abs(spot.x - middle.x) < width / 2 - 1.5 * radius &&
    Math.abs(spot.y - middle.y) < height / 2 - 1.5 * radius &&
    !taken.has(cellOf(spot)) &&
    furniture.every((it) => distance(it.spot, spot) > it.reach + radius);
  /** How many spots around each cell have been tried. @type {Map<string, number>} */
  const tried = new Map();
  const mostTries = (Math.hypot(width, height) / (spacing / 1.8)) ** 2;
  return people.map(({ npc, position }) => {
    const origin = position ? spotOf(position) : middle;
    let [spot, rank] = [origin, tried.get(cellOf(origin)) ?? 0];
    const isExact = position && !taken.has(cellOf(origin));
    while (!isExact && (spot === origin || !isFree(spot)) && rank < mostTries) {
      const { x, y } = seedSpot(rank++);
      spot = { x: origin.x + (x * spacing) / 1.8, y: origin.y + (y * spacing) / 1.8 };
    }
    tried.set(cellOf(origin), rank);
    if (rank >= mostTries) spot = origin;
    taken.add(cellOf(spot));
    return [npc, { spot, radius }];
  });
}

/**
 * Items without a position go in rows below the rest.
 * @param {Inside} inside @param {number} metre
 * @param {Spot[]} roamed Whoever roams past the walls widens them for as long as the place is on show.
 */
export function arrange(inside, metre, roamed) {
  const { plan, items, people } = inside;
  const fixed = [
    ...marksOf(inside).map(({ spot }) => spot),
    ...(plan?.routes ?? []).flatMap(({ points }) => points.map(spotOf)),
    ...zonesOf(inside).flatMap(({ spots }) => spots),
  ];
  const placed = items.flatMap(({ position }) => (position ? [spotOf(position)] : []));
  const gap = placed.length > 1 ? Math.min(Math.max(usualGap(placed), metre), 6 * metre) : 4 * metre;
  const { left, bottom } = bounds([...fixed, ...placed]);
  const rows = grid(items.length - placed.length, gap * 1.2).map(({ x, y }) => ({ x: left + x, y: bottom - gap + y }));
  const spots = items.map(({ position }) => (position ? spotOf(position) : (rows.shift() ?? { x: 0, y: 0 })));
  separateTwins(spots, gap);
  const furniture = items.map((item, index) => furnish(item, spots[index], gap));
  const used = bounds([
    ...fixed,
    ...spots,
    ...roamed,
    ...people.flatMap(({ position }) => (position ? [spotOf(position)] : [])),
  ]);
  const wall = gap * WALL;
  const floor = { left: used.left - wall, right: used.right + wall, bottom: used.bottom - wall, top: used.top + wall };
  const seats = seat(inside, furniture, metre);
  const standing = stand(
    people.filter(({ npc }) => !seats.has(npc)),
    furniture,
    floor,
    gap,
  );
  return { inside, gap, floor, used, furniture, people: new Map([...seats, ...standing]) };
}
