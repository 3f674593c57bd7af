// What an NPC is coloured by: its activity, or something that comes before one.

import { state } from "./state.js";

export const TRAVELLING = -2;
export const WAITING = -3;
export const STUCK = -4;
export const SUSPENDED = -6;
export const AWAY = -7;
export const DESPAWNED = -8;

/** From -1 downward, as in the server's `pursuit.rs`. */
const BESIDES = [
  { name: "no block", colour: "#5d6980" },
  { name: "on the way", colour: "#f4efe4" },
  { name: "waiting", colour: "#ff9b5e" },
  { name: "stuck", colour: "#ff5252" },
  { name: "interrupted", colour: "#e6f05a" },
  { name: "suspended", colour: "#8d7f73" },
  { name: "away", colour: "#4d5f94" },
  { name: "despawned", colour: "#3c4558" },
];
const BUILT_IN = new Map([
  ["work", "#f2b84b"],
  ["eat", "#74d19a"],
  ["sleep", "#8f9bf5"],
  ["social", "#f08fbd"],
  ["idle", "#96a7bd"],
  ["travel", "#8fdcf0"],
  ["custom", "#4fc1c9"],
]);
const OWN_WORDS = ["#c39bf5", "#b5cc6a", "#62b0f5", "#d9a98c", "#9fe3d0", "#d98cd9"];

/** @param {Pursuit} pursuit */
export function pursuitName(pursuit) {
  if (typeof pursuit === "string") return pursuit;
  return (pursuit < 0 ? BESIDES[-1 - pursuit].name : state.town.activities[pursuit]) ?? "";
}

/** @param {Pursuit} pursuit */
export function pursuitColour(pursuit) {
  if (typeof pursuit === "number" && pursuit < 0) return BESIDES[-1 - pursuit].colour;
  const index = typeof pursuit === "number" ? pursuit : state.town.activities.indexOf(pursuit);
  return BUILT_IN.get(pursuitName(pursuit)) ?? OWN_WORDS[(index + 5) % OWN_WORDS.length];
}

/** Those that somebody is at, in a fixed order. @param {Iterable<number>} pursuits */
export function headCounts(pursuits) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const pursuit of pursuits) counts.set(pursuit, (counts.get(pursuit) ?? 0) + 1);
  return [...counts].sort(([one], [other]) => Number(one < 0) - Number(other < 0) || Math.abs(one) - Math.abs(other));
}
