// Keeps the user's choice and the browser's address the same, in both directions.

import { readAddress, writeAddress } from "./address.js";
import { FARTHEST_TIME, HOUR } from "./clock.js";
import { indexOf } from "./names.js";
import { NO_CHOICE, state, update, watch } from "./state.js";

const MORNING = 7.5 * HOUR;
/** Browsers refuse a page that rewrites its address too often. */
const [GESTURE_PAUSE, PLAYING_PAUSE] = [120, 1000];

let lastGesture = "";
let pendingWrite = 0;

function rewriteAddress() {
  clearTimeout(pendingWrite);
  pendingWrite = 0;
  if (location.hash !== writeAddress(state)) history.replaceState(null, "", writeAddress(state));
}

/**
 * One step that Back undoes. Calls in a row with the same `gesture`, such as the letters of a search, are one step.
 * @param {Partial<import("./state.js").State>} changes
 */
export function choose(changes, gesture = "") {
  const goesOn = gesture !== "" && gesture === lastGesture;
  const [before, after] = [state, { ...state, ...changes }].map(writeAddress);
  if (!goesOn && before !== after) {
    rewriteAddress();
    history.pushState(null, "", after);
  }
  if (before !== after) lastGesture = gesture;
  update({ ...changes, ...(state.addressFaults.length > 0 && { addressFaults: [] }) });
}

/** @param {number} time */
export const withinLimits = (time) => Math.max(-FARTHEST_TIME, Math.min(FARTHEST_TIME, time));

/** @param {string | null} world Null is the scratch one. */
export function chooseWorld(world) {
  choose({ world, time: world === null ? (state.scene?.time ?? MORNING) : null, isPlaying: false });
}

/** An open place stays open only if the person is in it. @param {string} person */
export function personChoice(person) {
  const index = indexOf(state.town.npcs, person);
  const isInside = state.scene?.inside?.people.some(({ npc }) => npc === index);
  return { person, place: isInside ? state.place : null, isDrawerOpen: false };
}

/** @param {string} place */
export function choosePlace(place) {
  choose({ place, person: null, view: "map", isDrawerOpen: false });
}

function followAddress() {
  const { choice, faults } = readAddress(location.hash);
  const startsTheDay = choice.world === null && choice.time === null;
  lastGesture = "";
  update({ ...choice, ...(startsTheDay && { time: MORNING }), isPlaying: startsTheDay, addressFaults: faults });
}

export function startHistory() {
  followAddress();
  addEventListener("popstate", followAddress);
  for (const type of ["pointerdown", "focusin"]) addEventListener(type, () => (lastGesture = ""));
  // The user may be about to copy the address.
  addEventListener("blur", rewriteAddress);
  watch(/** @type {(keyof Choice)[]} */ (Object.keys(NO_CHOICE)), () => {
    pendingWrite ||= setTimeout(rewriteAddress, state.isPlaying ? PLAYING_PAUSE : GESTURE_PAUSE);
  });
  watch(["isPlaying"], rewriteAddress);
}
