// Which places on the map ask for a label, and how hard.

import { choosePlace } from "../model/history.js";
import { counted, placeName } from "../model/names.js";
import { state } from "../model/state.js";
import { nearest } from "./stage.js";

/** @typedef {import("./land.js").Plate} Plate @typedef {import("./labels.js").Label} Label @typedef {import("./stage.js").Stage} Stage */

const MOST_LABELS_TRIED = 400;
/** In pixels. A smaller place is too small to be hit anyway. */
const SMALLEST_PLATE_TO_SPARE = 5;
/** One label may hide other places for each so many square pixels of map. */
const ROOM_FOR_A_BUSY_LABEL = 12_000;
const MOST_THAT_HIDE = 20;

/** @param {Plate} plate @returns {Target} */
export function placeTarget({ index, people }) {
  const { id } = state.town.locations[index];
  return { title: `${placeName(index)}: ${counted(people.length, "person", "people")}`, choose: () => choosePlace(id) };
}

/** Always below their places, the busiest first. @param {Stage} stage @param {Plate[]} plates @returns {Label[]} */
export function labelsOfPlaces(stage, plates) {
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

/** With no place in sight, it leads to the nearest. @param {Stage} stage @param {Plate[]} plates @param {Spot[]} spots @returns {Label[]} */
export function signpost(stage, plates, spots) {
  const { camera } = stage;
  if (plates.some(({ spot }) => camera.shows(spot, 0))) return [];
  const place = nearest(
    spots.map((spot, index) => ({ spot, index, radius: 0 })),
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
