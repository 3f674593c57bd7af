// The town from above, with its NPCs moving.

import { HOUR } from "../model/clock.js";
import { choosePlace } from "../model/history.js";
import { counted, indexOf, placeName } from "../model/names.js";
import { headCounts, pursuitColour } from "../model/pursuits.js";
import { state, watch } from "../model/state.js";
import { drawLand, tint } from "./land.js";
import { distance, layOut, seedSpot, spotOf } from "./layout.js";
import { discs, pie } from "./paint.js";
import { drawDots, markTheChosen, personTarget } from "./people.js";
import { Roads } from "./roads.js";
import { Stage, nearest } from "./stage.js";

/** @typedef {import("./land.js").Plate} Plate @typedef {import("./people.js").Dot} Dot @typedef {import("./labels.js").Label} Label */

/** A place's radius, as a share of the gap to its neighbour. */
const PLATE = 0.28;
const LARGEST_PLATE = 46;
/** A crowd whose dots would be smaller is a pie. */
const SMALLEST_DOT = 1.1;
/** A click on a smaller dot or a larger crowd opens the place. */
const [SMALLEST_DOT_TO_PICK, LARGEST_CROWD_TO_PICK_FROM] = [5, 8];
const MOST_LABELS_TRIED = 400;
const SMALLEST_PLATE_TO_SPARE = 5;
/** One label may hide other places for each so many square pixels of map. */
const ROOM_FOR_A_BUSY_LABEL = 12_000;
const MOST_THAT_HIDE = 20;
const MOST_GLIDING = 3000;
const VIEWER = "#8fdcf0";

export const stage = new Stage("map", pick);
let layout = { ...layOut(state.town), of: "" };
let roads = new Roads([], []);
/** For each location, those in it; and those on the roads. */
let whereabouts = { inside: /** @type {number[][]} */ ([]), walkers: /** @type {number[]} */ ([]) };
/** Where NPCs were last drawn, on the ground. @type {Map<number, Spot>} */
let grounds = new Map();
/** What a pointer can hit. */
let drawn = {
  plates: /** @type {Plate[]} */ ([]),
  dots: /** @type {Dot[]} */ ([]),
  walkers: /** @type {Dot[]} */ ([]),
};
let mustShowTheChosen = false;

export const isLayoutInvented = () => layout.isInvented;

/** @param {Plate} plate @returns {Target} */
function placeTarget({ index, people }) {
  const { id } = state.town.locations[index];
  return { title: `${placeName(index)}: ${counted(people.length, "person", "people")}`, choose: () => choosePlace(id) };
}

/** No person ever hides the whole of a place. @param {Spot} spot @param {number} reach */
function pick(spot, reach) {
  const under = nearest(drawn.plates, spot, 0);
  const person = under ? nearest(drawn.dots, spot, 0) : nearest(drawn.walkers, spot, reach);
  const plate = under ?? nearest(drawn.plates, spot, reach);
  const isNearer =
    person && (!plate || under || distance(person.spot, spot) < distance(plate.spot, spot) - plate.radius);
  return isNearer ? personTarget(person.npc) : plate && placeTarget(plate);
}

/** On the ground. Walkers keep a little apart, so that a crowd on a road looks like one. @param {Scene} scene @param {number} npc @param {number} plate A place's radius. */
function walkerSpot(scene, npc, plate) {
  if (npc in scene.off_road) return spotOf(scene.off_road[npc]);
  const [{ x, y }, aside] = [
    roads.along(scene.locations[npc], scene.aheads[npc], scene.thousandths[npc] / 1000, plate * 1.25),
    seedSpot(npc % 7),
  ];
  return { x: x + aside.x * plate * 0.07, y: y + aside.y * plate * 0.07 };
}

/** Gives the dots. @param {Scene} scene @param {Plate[]} plates @param {number} radius @param {number} seconds */
function drawPeople(scene, plates, radius, seconds) {
  const { pen, camera } = stage;
  const [project, scale, before] = [
    camera.projection(),
    camera.scale,
    grounds.size <= MOST_GLIDING ? grounds : new Map(),
  ];
  grounds = new Map();
  /** @param {number} npc @param {Spot} goal @param {number} size */
  const dotAt = (npc, goal, size) => {
    const ground = stage.glide(before.get(npc), goal, seconds);
    grounds.set(npc, ground);
    return { npc, spot: project(ground), radius: size };
  };
  const inPlaces = plates.flatMap(({ index, spot, people }) => {
    const size = Math.min(7, radius * Math.min(0.26, 0.66 / Math.sqrt(people.length)));
    if (people.length > 0 && size < SMALLEST_DOT) {
      const counts = headCounts(people.map((npc) => scene.pursuits[npc]));
      pie(
        pen,
        spot,
        Math.max(radius * 0.8, Math.min(6, 0.6 * Math.sqrt(people.length))),
        counts.map(([pursuit, count]) => [pursuitColour(pursuit), count / people.length]),
      );
      return [];
    }
    const spread = people.length === 1 ? 0 : (radius * Math.min(0.3, 0.82 / Math.sqrt(people.length))) / scale;
    const { x, y } = layout.spots[index];
    return people.map((npc, rank) =>
      dotAt(npc, { x: x + seedSpot(rank).x * spread, y: y + seedSpot(rank).y * spread }, size),
    );
  });
  const walkerSize = Math.min(
    7,
    Math.max(Math.max(0.6, Math.min(2.5, 12 / Math.sqrt(whereabouts.walkers.length))), radius * 0.24),
  );
  const walkers = whereabouts.walkers
    .map((npc) => dotAt(npc, walkerSpot(scene, npc, radius / scale), walkerSize))
    .filter(({ spot }) => camera.shows(spot, walkerSize));
  drawDots(pen, [...inPlaces, ...walkers], scene, tint("plate", scene.time));
  const canBePicked = (/** @type {Dot} */ dot) =>
    dot.radius >= SMALLEST_DOT_TO_PICK &&
    whereabouts.inside[scene.locations[dot.npc]].length <= LARGEST_CROWD_TO_PICK_FROM;
  drawn = { plates, dots: inPlaces.filter(canBePicked), walkers };
  return [...inPlaces, ...walkers];
}

/** Gives their labels. @param {Scene} scene @param {number} plateRadius @returns {Label[]} */
function drawViewers(scene, plateRadius) {
  const { pen, camera } = stage;
  return scene.viewers.flatMap(({ id, location, centre, radius }) => {
    const place = layout.spots[indexOf(state.town.locations, location)];
    const rings = [
      ...(radius > 0 && (centre || place)
        ? [{ ground: centre ? spotOf(centre) : place, radius: radius * camera.scale }]
        : []),
      ...(place ? [{ ground: place, radius: plateRadius + 3 }] : []),
    ].map(({ ground, radius }) => ({ spot: camera.projection()(ground), radius }));
    discs(pen, rings, `${VIEWER}14`);
    discs(pen, rings, null, VIEWER, 1.5);
    return rings
      .slice(-1)
      .map((ring) => ({ ...ring, text: `viewer ${id}`, look: "viewer", sides: ["above", "below"], mayCover: 0 }));
  });
}

/** Always below their places, the busiest first. @param {Plate[]} plates @returns {Label[]} */
function placeLabels(plates) {
  const { width, height } = stage.camera;
  const busiest = plates.toSorted((one, other) => other.people.length - one.people.length).slice(0, MOST_LABELS_TRIED);
  /** A place that is large enough to be hit is hidden only for a far busier one. @param {Plate} plate @param {number} rank */
  const mayCover = ({ radius, people }, rank) => {
    if (rank >= Math.min(MOST_THAT_HIDE, (width * height) / ROOM_FOR_A_BUSY_LABEL)) return 0;
    return radius < SMALLEST_PLATE_TO_SPARE ? Infinity : people.length / 3;
  };
  return busiest.map((plate, rank) => ({
    spot: plate.spot,
    radius: Math.max(plate.radius, 3),
    text: placeName(plate.index),
    count: plate.people.length > 0 ? plate.people.length.toLocaleString("en") : "",
    look: plate.people.length > 0 ? "busy" : "empty",
    sides: ["below"],
    mayCover: plate.people.length > 0 ? mayCover(plate, rank) : undefined,
    target: placeTarget(plate),
  }));
}

/** With no place in sight, it leads to the nearest. @param {Plate[]} plates @returns {Label[]} */
function signpost(plates) {
  const { camera } = stage;
  if (plates.some(({ spot }) => camera.shows(spot, 0))) return [];
  const place = nearest(
    layout.spots.map((spot, index) => ({ spot, index, radius: 0 })),
    camera.centre,
    Infinity,
  );
  if (!place) return [];
  const text = `Back to ${placeName(place.index)}`;
  const target = { title: text, choose: () => stage.move(() => camera.lookAt(place.spot)) };
  return [
    { text, target, spot: camera.middle, radius: 0, look: "chosen signpost", sides: ["below"], mayCover: Infinity },
  ];
}

/** On the ground. None for one who is away. @param {Scene} scene @param {number} npc */
function whereIs(scene, npc) {
  return scene.locations[npc] >= 0 && scene.aheads[npc] >= 0
    ? walkerSpot(scene, npc, 0)
    : layout.spots[scene.locations[npc]];
}

/** @param {number} seconds Since the last picture. */
export function drawTown(seconds) {
  const [{ scene }, { pen, camera }] = [state, stage];
  stage.clear(tint("ground", scene?.time ?? HOUR));
  if (!scene) return void stage.showLabels([], []);
  const chosen = indexOf(state.town.npcs, state.person);
  const ground = whereIs(scene, chosen);
  // Whoever is chosen from a list may be off the screen.
  if (mustShowTheChosen && ground && !camera.shows(camera.projection()(ground), -10)) camera.lookAt(ground);
  mustShowTheChosen = false;

  const [project, radius] = [
    camera.projection(),
    Math.max(0.8, Math.min(LARGEST_PLATE, layout.gap * PLATE * camera.scale)),
  ];
  const plates = layout.spots
    .map((spot, index) => ({ index, spot: project(spot), radius, people: whereabouts.inside[index] }))
    .filter(({ spot }) => camera.shows(spot, radius * 3));
  drawLand(stage, roads, plates, radius, scene.time);
  const dots = drawPeople(scene, plates, radius, seconds);
  const ofViewers = drawViewers(scene, radius);
  const chosenDot =
    dots.find(({ npc }) => npc === chosen) ?? (ground && { npc: chosen, spot: project(ground), radius });
  const labels = [
    ...(chosenDot ? [markTheChosen(pen, chosenDot)] : []),
    ...placeLabels(plates),
    ...ofViewers,
    ...signpost(plates),
  ];
  const named = stage
    .showLabels(
      labels,
      plates.map((it) => ({ ...it, weight: 1 + it.people.length })),
    )
    .filter(({ look }) => look === "busy");
  discs(pen, named, null, "#d9dee8", 1.5);
}

export function startTown() {
  watch(["town"], () => {
    const { locations, links } = state.town;
    grounds = new Map();
    drawn = { plates: [], dots: [], walkers: [] };
    // A birth brings a new town, but moves no house.
    const of = JSON.stringify([locations, links]);
    if (of === layout.of) return;
    layout = { ...layOut(state.town), of };
    roads = new Roads(links, layout.spots);
    stage.camera.frame([...layout.spots, ...links.flatMap(({ bends = [] }) => bends.map(spotOf))], layout.gap * 0.45);
  });
  watch(["scene"], () => {
    whereabouts = { inside: layout.spots.map(() => []), walkers: [] };
    state.scene?.locations.forEach((place, npc) => {
      if (place >= 0) (state.scene?.aheads[npc] === -1 ? whereabouts.inside[place] : whereabouts.walkers).push(npc);
    });
  });
  watch(["person"], () => (mustShowTheChosen = true));
}
