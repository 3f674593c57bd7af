// Keeps the server's status and the scene up to date, and says how far to trust them.

import { startFeed } from "./feed.js";
import { areAlike, state, update } from "./state.js";

const PAGE = crypto.getRandomValues(new Uint32Array(2)).join("-");
const STATUS_PAUSE = 700;
const SHORTEST_LIVE_PAUSE = 250;
const SHORTEST_PLAYING_PAUSE = 60;

/** All that says which world is meant. A scratch one changes with the content. @returns {Source} */
export function source() {
  const { world, facts, seed, status } = state;
  return world === null ? { page: PAGE, facts, seed, content: status?.stamp } : { world };
}

/** @returns {SceneQuestion | null} */
function sceneQuestion() {
  const { status, world, time, person, place } = state;
  return status && { ...source(), time: world === null ? Math.floor(time ?? 0) : null, npc: person, location: place };
}

/** Whether the scene is the answer to all that the user has chosen. */
export function isSceneAsChosen() {
  return areAlike(state.scene?.asked, sceneQuestion());
}

/** With the chosen facts and seed, and the newest content. */
export function isSceneOfTheChosenWorld() {
  return areAlike(state.scene?.asked, { ...state.scene?.asked, ...source() });
}

/** Whether the scene may not be how the chosen world is at the time that it names. */
export function isSceneStale() {
  return Boolean(state.statusTrouble || state.sceneTrouble || (state.scene && !isSceneOfTheChosenWorld()));
}

export function startSyncing() {
  startFeed({
    what: "status",
    question: () => ({}),
    take(/** @type {Status} */ status) {
      if (!areAlike(status, state.status)) update({ status });
      return STATUS_PAUSE;
    },
  });
  startFeed({
    what: "scene",
    question: sceneQuestion,
    hints: () => ({ stamp: state.town.stamp }),
    take(/** @type {Scene & {town?: Town}} */ { town = state.town, ...scene }, asked) {
      update({ town, scene: { ...scene, asked } });
      return scene.live ? Math.max(SHORTEST_LIVE_PAUSE, scene.live.pause_milliseconds) : Infinity;
    },
    // A large town is asked about less often, so that the page stays quick.
    rest: (took) => (state.isPlaying ? Math.max(SHORTEST_PLAYING_PAUSE, Math.min(500, took)) : 0),
  });
}
