// The floor plan of one location: its items, their seats, and who is where.

import { indexOf, personName } from "../model/names.js";
import { state, watch } from "../model/state.js";
import { bounds, cornersOf, spotOf } from "./layout.js";
import { discs, lines } from "./paint.js";
import { drawDots, markTheChosen, personTarget } from "./people.js";
import { arrange, marksOf, zonesOf } from "./room.js";
import { Stage, nearest } from "./stage.js";

/** @typedef {import("./room.js").Room} Room @typedef {import("./people.js").Dot} Dot @typedef {import("./labels.js").Label} Label */

const [GROUND, FLOOR, WOOD, EDGE, FAINT, GOLD] = ["#10151f", "#1d2533", "#3b3531", "#7a6a57", "#9ba7bb", "#f2b84b"];
/** With more people in sight, only the chosen one is named. */
const MOST_NAMES = 40;
/** In pixels. In a small room, things would otherwise be huge. */
const LARGEST_DOT = 11;

export const stage = new Stage("inside", pick);
/** @type {Room | null} */
let room = null;
/** Where NPCs were last drawn, on the ground. @type {Map<number, Spot>} */
let grounds = new Map();
let drawn = { dots: /** @type {Dot[]} */ ([]), items: /** @type {Label[]} */ ([]) };

/** @param {Spot} spot @param {number} reach */
function pick(spot, reach) {
  const dot = nearest(drawn.dots, spot, reach);
  return dot ? personTarget(dot.npc) : nearest(drawn.items, spot, 0)?.target;
}

/** Gives the labels of its marks and zones. @param {Room} room @returns {Label[]} */
function drawFloor({ inside, floor }) {
  const [{ pen }, project] = [stage, stage.camera.projection()];
  const [one, other] = cornersOf(floor).map(project);
  Object.assign(pen, { fillStyle: FLOOR, strokeStyle: "#3a4760", lineWidth: 3 });
  pen.beginPath();
  pen.roundRect(one.x, one.y, other.x - one.x, other.y - one.y, 8);
  pen.fill();
  pen.stroke();
  const zones = zonesOf(inside).map(({ id, spots }) => ({ id, spots: spots.map(project) }));
  lines(
    pen,
    zones.map(({ spots }) => [...spots, ...spots.slice(0, 1)]),
    "#4fc1c977",
    1.5,
  );
  lines(
    pen,
    (inside.plan?.routes ?? []).map(({ points }) => points.map(spotOf).map(project)),
    "#9ba7bb55",
    2,
    [1, 7],
  );
  const marks = marksOf(inside).map(({ name, spot }) => ({ text: name, spot: project(spot), radius: 4 }));
  discs(pen, marks, null, FAINT, 1.5);
  const captions = zones.flatMap(({ id, spots }) => {
    const { left, right, top: lowest } = bounds(spots);
    return id ? [{ text: id, spot: { x: (left + right) / 2, y: lowest }, radius: 0 }] : [];
  });
  return [...marks, ...captions].map((it) => ({ ...it, look: "empty", sides: ["below", "above"] }));
}

/** Gives the labels of the items, and of the players on them. @param {Room} room */
function drawFurniture({ furniture }) {
  const [{ pen }, project, { scale }] = [stage, stage.camera.projection(), stage.camera];
  /** @type {Label[]} */
  const players = [];
  const items = furniture.map(({ item, spot, radius, reach, slots }) => {
    discs(pen, [{ spot: project(spot), radius: radius * scale }], WOOD, EDGE, 1.5);
    slots.forEach((slot, number) => {
      const [holder, size] = [item.holders[number], Math.min(LARGEST_DOT, slot.radius * scale)];
      const ring = { spot: project(slot.spot), radius: size * 1.2 };
      discs(
        pen,
        [ring],
        typeof holder === "string" ? "#fff" : FLOOR,
        holder === null ? EDGE : GOLD,
        Math.min(1.5, size / 5),
      );
      if (typeof holder === "string")
        players.push({
          ...ring,
          text: `${holder} (a player)`,
          look: "chosen",
          sides: ["above", "right", "left"],
          mayCover: Infinity,
        });
    });
    const target = { title: `${item.id}: ${item.held_count} of ${item.slot_count} held` };
    const count = item.slot_count > 1 ? `${item.held_count}/${item.slot_count}` : "";
    /** @type {Label} */
    const label = {
      spot: project(spot),
      radius: reach * scale,
      text: item.id,
      count,
      look: "item",
      sides: ["below", "above"],
      target,
    };
    return item.held_count > 0 ? { ...label, mayCover: 0 } : label;
  });
  return { items: items.sort((one, other) => (other.mayCover ?? -1) - (one.mayCover ?? -1)), players };
}

/** A name goes on the side away from the nearest item. @param {Dot} dot @param {Label[]} items @returns {Label} */
function nameLabel({ npc, spot, radius }, items) {
  const from = nearest(items, spot, radius * 2)?.spot ?? spot;
  const [right, down] = [spot.x - from.x, spot.y - from.y];
  const outward = { above: 1 - down, right, left: -right, below: down };
  const sides = /** @type {(keyof typeof outward)[]} */ (Object.keys(outward)).sort(
    (one, other) => outward[other] - outward[one],
  );
  return { spot, radius, text: personName(npc), look: "person", sides, target: personTarget(npc) };
}

/** @param {number} seconds Since the last picture. */
export function drawInside(seconds) {
  const [{ scene }, { pen, camera }] = [state, stage];
  stage.clear(GROUND);
  if (!room || !scene) return void stage.showLabels([], []);
  const [captions, { items, players }] = [drawFloor(room), drawFurniture(room)];
  const [project, before] = [camera.projection(), grounds];
  grounds = new Map();
  const dots = [...room.people].flatMap(([npc, { spot, radius }]) => {
    const ground = stage.glide(before.get(npc), spot, seconds);
    grounds.set(npc, ground);
    const dot = { npc, spot: project(ground), radius: Math.max(0.8, Math.min(LARGEST_DOT, radius * camera.scale)) };
    return camera.shows(dot.spot, dot.radius) ? [dot] : [];
  });
  drawDots(pen, dots, scene, GROUND);
  drawn = { dots, items };
  const chosen = dots.find(({ npc }) => npc === indexOf(state.town.npcs, state.person));
  const named = dots.length <= MOST_NAMES ? dots : [];
  const names = named.filter((dot) => dot !== chosen).map((dot) => nameLabel(dot, items));
  const bodies = room.furniture.map(({ spot, radius }) => ({ spot: project(spot), radius: radius * camera.scale }));
  // An item's own seats may be named, so its label keeps clear only of its middle.
  const labels = [...(chosen ? [markTheChosen(pen, chosen)] : []), ...players, ...items, ...names, ...captions];
  stage.showLabels(labels, [...bodies, ...named]);
}

export function startInside() {
  watch(["place", "town"], () => {
    grounds = new Map();
    drawn = { dots: [], items: [] };
  });
  watch(["place"], () => stage.camera.fit());
  watch(["scene", "place"], () => {
    const inside = state.scene?.asked.location === state.place ? state.scene.inside : null;
    const roamed = room && room.inside.id === inside?.id ? cornersOf(room.used) : [];
    room = inside && arrange(inside, state.town.units_per_metre, roamed);
    if (room) stage.camera.frame(cornersOf(room.floor), room.gap * 0.05);
  });
}
