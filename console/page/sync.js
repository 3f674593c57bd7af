// Keeps the state abreast of the server, with one question of each kind under way at a time.

import { Refusal, ask } from "./api.js";
import { indexOf, state, update, watch } from "./state.js";

const PAGE = crypto.getRandomValues(new Uint32Array(2)).join("-");
const SHORTEST_PAUSE = 80;
/** A game's world waits while it is looked at. */
const LIVE_PAUSE = 250;
const SLOW_ANSWER = 600;
const STATUS_PAUSE = 700;

let isStale = true;

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** What makes the scratch world. Beside a game's, it has that one's facts and seed, but keeps its own counts. */
export function scratchSetup() {
  const { facts, seed } = (state.world !== null && state.scene) || state;
  return { page: PAGE, revision: state.town.revision, facts: settable(state.town, facts), seed };
}

/** @param {Fact} fact @param {string} value */
function allows(fact, value) {
  if (fact.is_counted) return false;
  if (fact.kind === "flag") return value === "true" || value === "false";
  if (fact.kind === "number") return Number.isFinite(Number(value));
  return fact.values.length === 0 || fact.values.includes(value);
}

/** @param {Town} town @param {Record<string, string>} values */
function settable(town, values) {
  const facts = town.facts.filter((fact) => Object.hasOwn(values, fact.id) && allows(fact, values[fact.id]));
  return Object.fromEntries(facts.map(({ id }) => [id, values[id]]));
}

/** Lets go of whatever that revision no longer has. @param {number} revision */
async function loadTown(revision) {
  /** @type {Town} */
  const town = await ask("town", { revision });
  const npc = indexOf(town.npcs, state.npc) < 0 ? null : state.npc;
  const location = indexOf(town.locations, state.location) < 0 ? null : state.location;
  update({ town, scene: null, facts: settable(town, state.facts), npc, location });
}

async function refreshScene() {
  const { world, status } = state;
  if (world === null && status?.stamp !== state.town.stamp) await loadTown(0);
  if (world === null && !isStale) return;
  isStale = false;
  const { time, npc, location } = state;
  const slow = setTimeout(() => update({ isBehind: true }), SLOW_ANSWER);
  /** @type {Scene} */
  const scene = await ask("scene", { ...scratchSetup(), world, time: Math.floor(time), npc, location }).finally(() => {
    clearTimeout(slow);
    update({ isBehind: false });
  });
  if (scene.stamp !== state.town.stamp) await loadTown(scene.revision);
  if (world === state.world && scene.stamp === state.town.stamp) update({ scene, trouble: "" });
}

async function refreshStatus() {
  /** @type {Status} */
  const status = await ask("status");
  if (JSON.stringify(status) !== JSON.stringify(state.status)) update({ status });
}

/** @param {() => Promise<void>} refresh @param {() => number} shortestPause */
async function keepUp(refresh, shortestPause) {
  for (;;) {
    const began = performance.now();
    try {
      if (!document.hidden) await refresh();
    } catch (error) {
      isStale = true;
      // A game has deleted the world on show.
      if (error instanceof Refusal && error.reason === "WORLD_NOT_FOUND") {
        update({ world: null, scene: null });
        continue;
      }
      update({ trouble: error instanceof Refusal ? error.message : "The server does not answer. Trying again…" });
      await pause(STATUS_PAUSE);
    }
    // A large town is asked about less often, so that the page stays quick.
    await pause(Math.max(shortestPause(), Math.min(1000, performance.now() - began)));
  }
}

export function startSyncing() {
  watch(["time", "facts", "seed", "npc", "location", "world", "town"], () => (isStale = true));
  void keepUp(refreshStatus, () => STATUS_PAUSE);
  void keepUp(
    async () => (state.status ? refreshScene() : undefined),
    () => (state.world === null ? SHORTEST_PAUSE : LIVE_PAUSE),
  );
}
