// The floor plan of one location: its items, their seats, and who is where.

import { byId } from "./dom.js";
import { bounds, distance, grid, seedSpot, separateTwins, usualGap } from "./layout.js";
import { pursuitColour, pursuitName } from "./pursuits.js";
import { SIDES, Stage, glide, nearest } from "./stage.js";
import { nameOf, state, update, watch } from "./state.js";

const [GROUND, FLOOR, WOOD, EDGE, FAINT, GOLD] = ["#10151f", "#1d2533", "#3b3531", "#7a6a57", "#9ba7bb", "#f2b84b"];
const MOST_NAMES = 40;

const stage = new Stage(byId("inside", HTMLCanvasElement), pick);
/** @type {{inside: Inside, items: Spot[], gap: number, floor: Spot[]} | null} */
let room = null;
/** Where each NPC is drawn, on the ground. @type {Map<number, Spot>} */
let drawn = new Map();

/** @param {Point} point */
const spotOf = ([x, y]) => ({ x, y });
const itemRadius = () => Math.min(30, (room?.gap ?? 1) * stage.scale * 0.22);

/** @param {Spot} spot */
function pick(spot) {
  const npc = [...drawn.keys()][
    nearest(
      [...drawn.values()].map((it) => stage.project(it)),
      spot,
      10,
    )
  ];
  const person = state.town.npcs[npc];
  if (person)
    return {
      title: `${nameOf(person)}: ${pursuitName(state.scene?.pursuits[npc] ?? -1)}`,
      choose: () => update({ npc: person.id }),
    };
  const item =
    room?.inside.items[
      nearest(
        room.items.map((it) => stage.project(it)),
        spot,
        itemRadius(),
      )
    ];
  return item && { title: `${item.id}: ${item.held_count} of ${item.slot_count} held` };
}

/** @param {Inside} inside */
function outlines({ plan }) {
  return (plan?.zones ?? []).map(({ id, polygon, rectangle }) => {
    const [[left, bottom], [right, top]] = rectangle ?? [
      [0, 0],
      [0, 0],
    ];
    return {
      id,
      spots: (
        polygon ??
        /** @type {Point[]} */ ([
          [left, bottom],
          [right, bottom],
          [right, top],
          [left, top],
        ])
      ).map(spotOf),
    };
  });
}

/** Items without a position go in rows below the rest. @param {Inside} inside */
function arrange(inside) {
  const { plan, items } = inside;
  const marks = [
    ...(plan?.entrance ? [plan.entrance] : []),
    ...Object.values(plan?.waypoints ?? {}),
    ...(plan?.routes ?? []).flatMap((it) => it.points),
  ];
  const fixed = [...marks.map(spotOf), ...outlines(inside).flatMap((zone) => zone.spots)];
  const placed = items.flatMap(({ position }) => (position ? [spotOf(position)] : []));
  const metre = state.town.units_per_metre;
  const gap = placed.length > 1 ? Math.min(Math.max(usualGap(placed), 2 * metre), 6 * metre) : 4 * metre;
  const { left, bottom } = bounds([...fixed, ...placed]);
  const rows = grid(items.length - placed.length, gap).map(({ x, y }) => ({ x: left + x, y: bottom - gap + y }));
  const spots = items.map(({ position }) => (position ? spotOf(position) : (rows.shift() ?? { x: 0, y: 0 })));
  separateTwins(spots, gap);
  // Whoever roams past the walls widens them for as long as the place is on show.
  const roamers = inside.people.flatMap(({ position }) => (position ? [spotOf(position)] : []));
  const box = bounds([...fixed, ...spots, ...roamers, ...(room?.inside.id === inside.id ? room.floor : [])]);
  return {
    inside,
    items: spots,
    gap,
    floor: [
      { x: box.left, y: box.top },
      { x: box.right, y: box.bottom },
    ],
  };
}

/** On the ground, in rings about the item. @param {Spot} centre @param {number} slot @param {number} count */
function slotSpot(centre, slot, count) {
  const [radius, angle] = [itemRadius() / stage.scale, Math.PI / 2 - (2 * Math.PI * slot) / count];
  const { x, y } = count <= 16 ? { x: Math.cos(angle), y: Math.sin(angle) } : seedSpot(slot);
  const out = count === 1 ? 0 : count <= 16 ? radius * (count > 8 ? 1.6 : 1.35) : (radius * 2) / Math.sqrt(count);
  return { x: centre.x + x * out, y: centre.y + y * out };
}

/** @param {Inside} inside @param {Spot[]} floor @param {number} gap */
function drawFloor(inside, floor, gap) {
  const { pen } = stage;
  const [[one, other], margin] = [floor.map((it) => stage.project(it)), gap * 0.8 * stage.scale];
  Object.assign(pen, { fillStyle: FLOOR, strokeStyle: "#3a4760", lineWidth: 3 });
  pen.beginPath();
  pen.roundRect(one.x - margin, one.y - margin, other.x - one.x + 2 * margin, other.y - one.y + 2 * margin, 16);
  pen.fill();
  pen.stroke();
  const project = (/** @type {Point} */ point) => stage.project(spotOf(point));
  const zones = outlines(inside).map(({ id, spots }) => ({ id, spots: spots.map((it) => stage.project(it)) }));
  stage.lines(
    zones.map(({ spots }) => [...spots, spots[0]]),
    "#4fc1c977",
    1.5,
  );
  stage.lines(
    (inside.plan?.routes ?? []).map((route) => route.points.map(project)),
    "#9ba7bb55",
    2,
    [1, 7],
  );
  const marks = Object.entries({
    ...inside.plan?.waypoints,
    ...(inside.plan?.entrance && { entrance: inside.plan.entrance }),
  });
  stage.discs(
    marks.map(([, point]) => project(point)),
    4,
    null,
    FAINT,
    1.5,
  );
  return [
    ...marks.map(([text, point]) => ({ text, spot: project(point), clearance: 6 })),
    ...zones.map(({ id, spots }) => {
      const { left, right, top } = bounds(spots);
      return { text: id ?? "", spot: { x: (left + right) / 2, y: top }, clearance: 0 };
    }),
  ];
}

/** Gives where those are who have come to their slots. @param {Inside} inside @param {Spot[]} items @param {number} size */
function drawItems(inside, items, size) {
  /** @type {Map<number, Spot>} */
  const seats = new Map();
  const [positions, radius] = [new Map(inside.people.map(({ npc, position }) => [npc, position])), itemRadius()];
  inside.items.forEach(({ holders, position }, index) => {
    stage.discs([stage.project(items[index])], radius * 0.85, WOOD, EDGE, 1.5);
    holders.forEach((holder, slot) => {
      const spot = slotSpot(items[index], slot, holders.length);
      const ring = Math.min(size + 2, (radius * 1.6) / Math.sqrt(holders.length));
      stage.discs([stage.project(spot)], ring, FLOOR, holder === null ? EDGE : GOLD, 1.5);
      if (typeof holder !== "number") return;
      // A holder that is still walking over is drawn where it is.
      const at = positions.get(holder);
      const isNear = at && (!position || distance(spotOf(at), spotOf(position)) < state.town.units_per_metre * 0.3);
      if (at === null || isNear) seats.set(holder, spot);
    });
  });
  return seats;
}

/** Over whoever has just been put off that seat. @param {Inside} inside @param {Spot[]} items @param {number} size */
function drawPlayers(inside, items, size) {
  inside.items.forEach(({ holders }, index) => {
    holders.forEach((holder, slot) => {
      if (typeof holder !== "string") return;
      const spot = stage.project(slotSpot(items[index], slot, holders.length));
      stage.discs([spot], size + 2, "#fff", GOLD, 2);
      stage.label(`${holder} (a player)`, spot, { clearance: size + 3, colour: "#fff", halo: FLOOR, isForced: true });
    });
  });
}

/** Names go on the side away from the nearest item. @param {Spot[]} items @param {number} size */
function nameThoseDrawn(items, size) {
  for (const [npc, ground] of drawn) {
    const isChosen = state.town.npcs[npc].id === state.npc;
    if (!isChosen && drawn.size > MOST_NAMES) continue;
    const [spot, item] = [stage.project(ground), stage.project(items[nearest(items, ground, Infinity)] ?? ground)];
    const outward = (/** @type {Spot} */ side) => side.x * (spot.x - item.x) + side.y * (spot.y - item.y - 1);
    const sides = SIDES.toSorted((one, other) => outward(other) - outward(one));
    stage.label(nameOf(state.town.npcs[npc]), spot, {
      clearance: size + 3,
      colour: isChosen ? GOLD : "#eef0f4",
      halo: FLOOR,
      sides,
    });
  }
}

/** @param {number} seconds Since the last picture. */
export function drawInside(seconds) {
  if (!stage.isDirty) return;
  stage.clear(GROUND);
  if (!room) return;
  const { inside, items, gap, floor } = room;
  const [captions, radius] = [drawFloor(inside, floor, gap), itemRadius()];
  const size = Math.min(8, Math.max(2, radius * 0.4));
  const seats = drawItems(inside, items, size);

  const middle = { x: (floor[0].x + floor[1].x) / 2, y: floor[1].y - gap * (items.length ? 0.55 : 0) };
  const goals = inside.people.map(({ npc, position }) => ({
    ...(seats.get(npc) ?? (position ? spotOf(position) : middle)),
  }));
  // With nowhere of their own to stand, a few people have room for their names.
  separateTwins(
    goals,
    (items.length ? size * 3 : Math.min(110, (gap * stage.scale * 1.2) / Math.sqrt(goals.length + 2))) / stage.scale,
  );
  drawn = new Map(inside.people.map(({ npc }, index) => [npc, drawn.get(npc) ?? goals[index]]));
  [...drawn].forEach(([npc, spot], index) => {
    if (glide(spot, goals[index], seconds, stage.scale)) stage.isDirty = true;
    const edge = state.town.npcs[npc].id === state.npc ? "#fff" : GROUND;
    stage.discs([stage.project(spot)], size, pursuitColour(state.scene?.pursuits[npc] ?? -1), edge, 2);
    if (drawn.size <= MOST_NAMES) stage.reserve([stage.project(spot)], size);
  });
  drawPlayers(inside, items, size);
  nameThoseDrawn(items, size);

  const ofItems = inside.items.map(({ id, holders }, index) => {
    return {
      text: id,
      spot: stage.project(items[index]),
      clearance: holders.length > 1 ? radius * (holders.length > 8 ? 1.7 : 1.35) + size : radius,
    };
  });
  for (const { text, spot, clearance } of radius > 6 ? [...ofItems, ...captions] : [])
    stage.label(text, spot, { clearance, colour: FAINT, halo: FLOOR, size: 11, sides: SIDES.slice(0, 2) });
}

export function startInside() {
  const leave = byId("leave");
  leave.onclick = () => {
    update({ location: null });
    byId("map").focus();
  };
  watch(["location"], () => {
    leave.hidden = stage.canvas.hidden = state.location === null;
    drawn.clear();
    stage.fit();
  });
  watch(["scene", "location", "npc", "view"], () => {
    const inside = state.scene?.inside;
    room = inside?.id === state.location ? arrange(inside) : null;
    stage.isDirty = true;
    if (!room) return;
    stage.frame(room.floor, room.gap);
    byId("map-note").textContent = room.items.length
      ? "A gold ring is a seat or slot that is held."
      : "The content lists no items here.";
  });
}
