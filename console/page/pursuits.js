// What an NPC is coloured by: its activity, or something that comes before one.

import { state } from "./state.js";

export const TRAVELLING = -2;
export const WAITING = -3;
export const STUCK = -4;

/** From -1 downward. */
const BESIDES = [
  { name: "no block", colour: "#5d6980" },
  { name: "on the way", colour: "#f4efe4" },
  { name: "waiting or queued", colour: "#ff9b5e" },
  { name: "stuck", colour: "#ff5252" },
  { name: "interrupted", colour: "#e6f05a" },
  { name: "suspended or gone", colour: "#3c4558" },
];
const BUILT_IN = new Map([
  ["work", "#f2b84b"],
  ["eat", "#74d19a"],
  ["sleep", "#7f8cf0"],
  ["social", "#f08fbd"],
  ["idle", "#96a7bd"],
  ["travel", "#8fdcf0"],
  ["custom", "#4fc1c9"],
]);
const OWN_WORDS = ["#c39bf5", "#b5cc6a", "#62b0f5", "#d9a98c", "#9fe3d0", "#d98cd9"];

/** @param {number} pursuit */
export function pursuitName(pursuit) {
  return (pursuit < 0 ? BESIDES[-1 - pursuit]?.name : state.town.activities[pursuit]?.id) ?? "";
}

/** @param {number} pursuit */
export function pursuitColour(pursuit) {
  return (
    (pursuit < 0 ? BESIDES[-1 - pursuit].colour : BUILT_IN.get(pursuitName(pursuit))) ??
    OWN_WORDS[(pursuit + 5) % OWN_WORDS.length]
  );
}

/** Every pursuit, with the number of NPCs at it now. @returns {[pursuit: number, count: number][]} */
export function headCounts() {
  const counts = new Map(
    [...state.town.activities.keys(), ...BESIDES.map((_, index) => -1 - index)].map((pursuit) => [pursuit, 0]),
  );
  for (const pursuit of state.scene?.pursuits ?? []) counts.set(pursuit, (counts.get(pursuit) ?? 0) + 1);
  return [...counts];
}
