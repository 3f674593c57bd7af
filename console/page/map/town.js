// The town from above, with its NPCs moving.

import { HOUR } from "../model/clock.js";
import { indexOf } from "../model/names.js";
import { state, watch } from "../model/state.js";
import { clamp } from "./camera.js";
import { Crowds } from "./crowds.js";
import { drawLand, tint } from "./land.js";
import { distance, layOut, spotOf } from "./layout.js";
import { discs } from "./paint.js";
import { markTheChosen, personTarget } from "./people.js";
import { Roads } from "./roads.js";
import { labelsOfPlaces, placeTarget, signpost } from "./signs.js";
import { Stage, nearest } from "./stage.js";
import { drawViewers } from "./viewers.js";

/** @typedef {import("./land.js").Plate} Plate @typedef {import("./people.js").Dot} Dot */

/** A place's radius, as a share of the gap to its neighbour. */
const PLATE = 0.28;
const [SMALLEST_PLATE, LARGEST_PLATE] = [0.8, 46];
/** A click on a smaller dot or a larger crowd opens the place. */
const [SMALLEST_DOT_TO_PICK, LARGEST_CROWD_TO_PICK_FROM] = [5, 8];
/** @type {{plates: Plate[], inPlaces: Dot[], walkers: Dot[]}} */
const NOTHING = { plates: [], inPlaces: [], walkers: [] };

export const stage = new Stage("map", pick);
let layout = { ...layOut(state.town), of: "" };
let roads = new Roads([], []);
/** @type {Crowds | null} */
let crowds = null;
/** What a pointer can hit. */
let drawn = NOTHING;
let mustShowTheChosen = false;

export const isLayoutInvented = () => layout.isInvented;

/** No person ever hides the whole of a place. @param {Spot} spot @param {number} reach */
function pick(spot, reach) {
  const under = nearest(drawn.plates, spot, 0);
  if (under) {
    const dot = under.people.length <= LARGEST_CROWD_TO_PICK_FROM && nearest(drawn.inPlaces, spot, 0);
    return dot && dot.radius >= SMALLEST_DOT_TO_PICK ? personTarget(dot.npc) : placeTarget(under);
  }
  const walker = nearest(drawn.walkers, spot, reach);
  const plate = nearest(drawn.plates, spot, reach);
  const isNearer = walker && (!plate || distance(walker.spot, spot) < distance(plate.spot, spot) - plate.radius);
  return isNearer ? personTarget(walker.npc) : plate && placeTarget(plate);
}

/** @param {number} seconds Since the last picture. */
export function drawTown(seconds) {
  const { pen, camera } = stage;
  stage.clear(tint("ground", crowds?.scene.time ?? HOUR));
  if (!crowds) return void stage.showLabels([], []);
  const { scene, inside } = crowds;
  const chosen = indexOf(state.town.npcs, state.person);
  const ground = crowds.whereIs(chosen);
  // Whoever is chosen from a list may be off the screen.
  if (mustShowTheChosen && ground && !camera.shows(camera.projection()(ground), -10)) camera.lookAt(ground);
  mustShowTheChosen = false;

  const project = camera.projection();
  const radius = clamp(layout.gap * PLATE * camera.scale, SMALLEST_PLATE, LARGEST_PLATE);
  const plates = layout.spots
    .map((spot, index) => ({
      index,
      spot: project(spot),
      radius,
      people: inside[index],
      weight: 1 + inside[index].length,
    }))
    .filter(({ spot }) => camera.shows(spot, radius * 3));
  drawLand(stage, roads, plates, radius, scene.time);
  drawn = { plates, ...crowds.draw(stage, plates, radius, seconds) };
  const ofViewers = drawViewers(stage, scene, layout.spots, radius);
  // In a pie, the whole place is ringed.
  const ownDot = [...drawn.inPlaces, ...drawn.walkers].find(({ npc }) => npc === chosen);
  const ofTheChosen = ground ? [markTheChosen(pen, ownDot ?? { npc: chosen, spot: project(ground), radius })] : [];
  const labels = [
    ...ofTheChosen,
    ...labelsOfPlaces(stage, plates),
    ...ofViewers,
    ...signpost(stage, plates, layout.spots),
  ];
  const named = stage.showLabels(labels, plates).filter(({ look }) => look === "busy");
  discs(pen, named, null, "#d9dee8", 1.5);
}

export function startTown() {
  watch(["town"], () => {
    const { locations, links } = state.town;
    crowds = null;
    drawn = NOTHING;
    // A birth brings a new town, but moves no house.
    const of = JSON.stringify([locations, links]);
    if (of === layout.of) return;
    layout = { ...layOut(state.town), of };
    roads = new Roads(links, layout.spots);
    stage.camera.frame([...layout.spots, ...links.flatMap(({ bends = [] }) => bends.map(spotOf))], layout.gap * 0.45);
  });
  watch(["scene"], () => (crowds = state.scene && new Crowds(state.scene, layout.spots, roads, crowds)));
  watch(["person"], () => (mustShowTheChosen = true));
}
