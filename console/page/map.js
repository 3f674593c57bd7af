// The town from above, with its NPCs moving.

import { daylight } from "./clock.js";
import { byId } from "./dom.js";
import { layOut, seedSpot } from "./layout.js";
import { pursuitColour, pursuitName } from "./pursuits.js";
import { SIDES, Stage, glide, nearest } from "./stage.js";
import { indexOf, nameOf, now, shortName, state, update, watch } from "./state.js";

/** A location's radius, as a share of the gap to its neighbour. */
const PLATE = 0.33;
const LARGEST_PLATE = 46;
const MOST_LABELS = 250;
const NIGHT = { ground: [11, 15, 29], land: [17, 23, 42], plate: [24, 30, 52], road: [52, 61, 92] };
const NOON = { ground: [24, 45, 47], land: [36, 63, 57], plate: [22, 33, 39], road: [139, 135, 107] };
const LAMPLIGHT = "255 190 100";

const stage = new Stage(byId("map", HTMLCanvasElement), pick);
let layout = layOut(state.town);
/** Where each NPC is drawn, on the ground. @type {(Spot | null)[]} */
let drawn = [];
/** For each location, how many are in it. @type {number[]} */
let crowds = [];
/** Each NPC's place among those in its location. @type {number[]} */
let ranks = [];
/** @type {string[]} */
let labels = [];

const plateRadius = () => Math.min(LARGEST_PLATE, layout.gap * PLATE * stage.scale);

/** @param {Spot} spot */
function pick(spot) {
  const { npcs, locations } = state.town;
  const npc = nearest(
    drawn.map((it) => it && stage.project(it)),
    spot,
    Math.min(8, plateRadius() / 4),
  );
  if (npc >= 0) {
    return {
      title: `${nameOf(npcs[npc])}: ${pursuitName(state.scene?.pursuits[npc] ?? -1)}`,
      choose: () => update({ npc: npcs[npc].id }),
    };
  }
  const place = nearest(
    layout.spots.map((it) => stage.project(it)),
    spot,
    Math.max(6, plateRadius()),
  );
  return place < 0
    ? undefined
    : {
        title: `${nameOf(locations[place])}: look inside`,
        choose: () => update({ location: locations[place].id, npc: null }),
      };
}

/** @param {Scene} scene @param {number} npc @returns {Spot | null} */
function goalOf(scene, npc) {
  const [from, to] = [layout.spots[scene.locations[npc]], layout.spots[scene.aheads[npc]]];
  if (!from) return null;
  const plate = plateRadius() / stage.scale;
  const share = scene.thousandths[npc] / 1000;
  // Walkers keep a little apart, so that a crowd on a road looks like one.
  const aside = to ? seedSpot(npc % 7) : crowds[scene.locations[npc]] === 1 ? { x: 0, y: 0 } : seedSpot(ranks[npc]);
  const spread = to ? plate * 0.07 : plate * Math.min(0.3, 0.82 / Math.sqrt(crowds[scene.locations[npc]]));
  const { x, y } = to ?? from;
  return { x: from.x + (x - from.x) * share + aside.x * spread, y: from.y + (y - from.y) * share + aside.y * spread };
}

/** @param {keyof typeof NOON} part */
function tint(part) {
  const light = daylight(now());
  return `rgb(${NIGHT[part].map((night, index) => Math.round(night + (NOON[part][index] - night) * light)).join(" ")})`;
}

/** Settled land around the places and roads, and lamps where somebody is at night. @param {Spot[]} spots @param {number[]} shown @param {number} radius */
function drawLand(spots, shown, radius) {
  stage.discs(
    shown.map((place) => spots[place]),
    radius * 2.6,
    tint("land"),
  );
  const roads = state.town.links.filter(
    ({ from, to }) => stage.shows(spots[from], radius * 3) || stage.shows(spots[to], radius * 3),
  );
  stage.lines(
    roads.map(({ from, to }) => [spots[from], spots[to]]),
    tint("land"),
    radius * 3.4,
  );
  const darkness = 1 - daylight(now());
  for (const place of shown.filter((it) => crowds[it] > 0 && darkness > 0))
    stage.glow(spots[place], radius * 2.4, LAMPLIGHT, 0.45 * darkness);
}

function drawPlaces() {
  const [spots, radius] = [layout.spots.map((spot) => stage.project(spot)), plateRadius()];
  const width = Math.min(5, radius / 5);
  const shown = [...spots.keys()].filter((place) => stage.shows(spots[place], radius * 3));
  if (shown.length <= MOST_LABELS) drawLand(spots, shown, radius);
  for (const isGated of [false, true]) {
    const links = state.town.links.filter(
      (link) => link.is_gated === isGated && (stage.shows(spots[link.from], 2000) || stage.shows(spots[link.to], 2000)),
    );
    stage.lines(
      links.map(({ from, to }) => [spots[from], spots[to]]),
      tint("road"),
      Math.max(0.3, width * (isGated ? 0.7 : 1)),
      isGated && width > 2 ? [1, width * 1.6] : [],
    );
  }
  stage.discs(
    shown.map((place) => spots[place]),
    radius,
    tint("plate"),
    tint("road"),
    Math.min(2, radius / 6),
  );
  return spots;
}

/** @param {Scene} scene @param {number} seconds */
function drawPeople(scene, seconds) {
  const plate = plateRadius();
  /** @type {Map<string, {pursuit: number, radius: number, spots: Spot[]}>} */
  const batches = new Map();
  drawn = scene.pursuits.map((pursuit, npc) => {
    const goal = goalOf(scene, npc);
    const spot = goal && (drawn[npc] ?? goal);
    if (!goal || !spot) return null;
    if (glide(spot, goal, seconds, stage.scale)) stage.isDirty = true;
    const crowd = scene.aheads[npc] < 0 ? crowds[scene.locations[npc]] : 1;
    const radius = Math.max(0.8, Math.round(Math.min(7, plate * Math.min(0.24, 0.66 / Math.sqrt(crowd))) * 2) / 2);
    const [key, shown] = [`${pursuit} ${radius}`, stage.project(spot)];
    if (!batches.has(key)) batches.set(key, { pursuit, radius, spots: [] });
    if (stage.shows(shown, radius)) batches.get(key)?.spots.push(shown);
    return spot;
  });
  for (const { pursuit, radius, spots } of batches.values())
    stage.discs(spots, radius, pursuitColour(pursuit), radius > 4 ? tint("plate") : undefined);
}

function markTheChosen() {
  const chosen = indexOf(state.town.npcs, state.npc);
  const ground = drawn[chosen];
  if (!ground) return;
  const spot = stage.project(ground);
  stage.discs([spot], 10, null, "#fff", 2);
  const style = { clearance: 11, colour: "#f2b84b", halo: tint("plate"), size: 13, sides: [SIDES[1], SIDES[0]] };
  stage.label(nameOf(state.town.npcs[chosen]), spot, { ...style, isForced: true });
}

/** @param {Spot[]} spots */
function drawLabels(spots) {
  const radius = plateRadius();
  const shown = [...spots.keys()].filter((place) => stage.shows(spots[place], radius));
  if (shown.length > MOST_LABELS) return;
  stage.reserve(
    shown.map((place) => spots[place]),
    radius * 0.8,
  );
  const style = { clearance: radius, halo: tint("ground"), size: radius < 20 ? 11 : 12 };
  for (const place of shown.sort((one, other) => Math.sign(crowds[other]) - Math.sign(crowds[one]))) {
    stage.label(labels[place], spots[place], { ...style, colour: crowds[place] ? "#eef0f4" : "#a9b5c4" });
  }
}

/** @param {number} seconds Since the last picture. */
export function drawMap(seconds) {
  if (!stage.isDirty) return;
  stage.clear(tint("ground"));
  drawLabels(drawPlaces());
  if (state.scene) drawPeople(state.scene, seconds);
  markTheChosen();
}

export function startMap() {
  watch(["town"], () => {
    [layout, drawn, labels] = [layOut(state.town), [], state.town.locations.map(shortName)];
    stage.frame(layout.spots, layout.gap * 0.65);
  });
  watch(["scene", "npc", "location", "view"], () => {
    const { scene } = state;
    crowds = layout.spots.map(() => 0);
    ranks =
      scene?.locations.map((place, npc) => (scene.aheads[npc] < 0 && place in crowds ? crowds[place]++ : 0)) ?? [];
    stage.isDirty = true;
    stage.canvas.hidden = state.location !== null;
    if (state.location === null)
      byId("map-note").textContent = layout.isInvented
        ? "Places without a position are arranged by their links, or by name."
        : "";
  });
  // Whoever is chosen from a list may be off the screen.
  watch(["npc"], () => {
    const spot = drawn[indexOf(state.town.npcs, state.npc)];
    if (spot && !stage.shows(stage.project(spot), -20)) stage.centre = { ...spot };
  });
}
