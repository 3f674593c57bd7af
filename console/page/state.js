// All that the page knows. Views draw from it, and change it only through `update`.

import { HOUR } from "./clock.js";

/** @type {Town} */
const NO_TOWN = {
  revision: 0,
  stamp: "",
  time_scale: 1,
  units_per_metre: 1,
  locations: [],
  links: [],
  npcs: [],
  activities: [],
  facts: [],
};

export const state = {
  town: NO_TOWN,
  /** @type {Status | null} */
  status: null,
  /** Always of `town`. @type {Scene | null} */
  scene: null,
  /** A game's world, or null for the scratch one. @type {string | null} */
  world: null,
  // These five are the scratch world's.
  time: 7.5 * HOUR,
  isPlaying: true,
  /** Game seconds for each real one. */
  speed: 120,
  seed: "0",
  /** Only those that were switched. @type {Record<string, string>} */
  facts: {},
  /** @type {"map" | "timeline" | "problems"} */
  view: "map",
  isWeek: false,
  search: "",
  /** @type {string | null} */
  npc: null,
  /** @type {string | null} */
  location: null,
  /** Whether the scene on show is waiting for a slow answer. */
  isBehind: false,
  /** Why the server is not answering. */
  trouble: "",
};

/** @typedef {typeof state} State */
/** @type {[(keyof State)[], () => void][]} */
const watchers = [];

/** Runs `react` now, and whenever one of those changes. @param {(keyof State)[]} keys @param {() => void} react */
export function watch(keys, react) {
  watchers.push([keys, react]);
  react();
}

/** @param {Partial<State>} changes */
export function update(changes) {
  const changed = /** @type {(keyof State)[]} */ (Object.keys(changes)).filter((key) => changes[key] !== state[key]);
  Object.assign(state, changes);
  for (const [keys, react] of watchers) {
    if (keys.some((key) => changed.includes(key))) react();
  }
}

/** The time on show. */
export function now() {
  return state.world === null ? state.time : (state.scene?.time ?? 0);
}

/** @param {Named | undefined} thing */
export function nameOf(thing) {
  return thing?.name || thing?.id || "";
}

/** @type {WeakMap<Named[], Map<string, number>>} */
const indexes = new WeakMap();

/** -1 if it is not there. @param {Named[]} things @param {string | null | undefined} id */
export function indexOf(things, id) {
  if (!indexes.has(things)) indexes.set(things, new Map(things.map((thing, index) => [thing.id, index])));
  return indexes.get(things)?.get(id ?? "") ?? -1;
}

/** Ids such as `Custom_Village_Inn` differ only at the end, so long ones lose their start. @param {Named} place */
export function shortName({ id, name }) {
  const parts = id.split(/(?<=[_./:])/);
  while (parts.length > 1 && parts.join("").length > 16 && parts.slice(1).join("").length > 4) parts.shift();
  return name || parts.join("");
}

/** @param {string} id */
export function placeName(id) {
  return shortName(state.town.locations[indexOf(state.town.locations, id)] ?? { id, name: null });
}

/** The indexes of those that the search finds. @param {Named[]} things */
export function matching(things) {
  const words = state.search.trim().normalize().toLowerCase();
  return things.flatMap((thing, index) =>
    `${thing.id} ${thing.name ?? ""}`.toLowerCase().includes(words) ? [index] : [],
  );
}
