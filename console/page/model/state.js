// All that the page knows: what the user has chosen, and what the server has said. Views draw from it.
//
// The two may disagree for as long as an answer takes. So a view names a world or a moment only by what the answer says.

/** @type {Choice} */
export const NO_CHOICE = {
  view: "map",
  world: null,
  time: null,
  seed: "0",
  facts: {},
  person: null,
  place: null,
  search: "",
  isWeek: false,
};

/** @type {Town} */
const NO_TOWN = {
  revision: 0,
  stamp: "",
  units_per_metre: 1,
  days_a_week: 7,
  locations: [],
  links: [],
  npcs: [],
  activities: [],
  facts: [],
};

/** What the server has said of the chosen world. */
const NOTHING_HEARD = {
  town: NO_TOWN,
  /** Always of `town`. @type {(Scene & {asked: SceneQuestion}) | null} */
  scene: null,
  /** @type {(Timeline & {asked: TimelineQuestion}) | null} */
  timeline: null,
  /** @type {Trouble | null} */
  sceneTrouble: null,
  /** @type {Trouble | null} */
  timelineTrouble: null,
};

export const state = {
  ...NO_CHOICE,
  ...NOTHING_HEARD,
  /** @type {Status | null} */
  status: null,
  /** @type {Trouble | null} */
  statusTrouble: null,
  /** @type {Changes | null} */
  changes: null,
  /** @type {Trouble | null} */
  changesTrouble: null,
  /** Set while the server wants a token. @type {"missing" | "unknown" | null} */
  tokenFault: null,
  /** What could not be read in the address. @type {string[]} */
  addressFaults: [],
  isPlaying: false,
  /** Game seconds for each real one. 0 is the game's own speed. */
  speed: 120,
  /** On a narrow screen, whether the facts and the list are over the view. */
  isDrawerOpen: false,
};

/** @typedef {typeof state} State */
/** @type {[(keyof State)[] | "all", () => void][]} */
const watchers = [];

/**
 * Runs `react` now, and whenever one of those changes.
 * @param {(keyof State)[] | "all"} keys @param {() => void} react
 */
export function watch(keys, react) {
  watchers.push([keys, react]);
  react();
}

/**
 * Runs `react` only when the values that `read` gives are others than before.
 * @param {() => unknown[]} read @param {() => void} react
 */
export function watchValues(read, react) {
  /** @type {unknown[]} */
  let last = [];
  watch("all", () => {
    const [before, now] = [last, (last = read())];
    if (now.some((value, index) => value !== before[index])) react();
  });
}

/** What the user chooses goes through `choose` instead, which leaves a way back. @param {Partial<State>} given */
export function update(given) {
  const isAnotherWorld = given.world !== undefined && given.world !== state.world;
  const changes = isAnotherWorld ? { ...given, ...NOTHING_HEARD } : given;
  const changed = /** @type {(keyof State)[]} */ (Object.keys(changes)).filter((key) => changes[key] !== state[key]);
  Object.assign(state, changes);
  for (const [keys, react] of watchers) {
    try {
      if (changed.some((key) => keys === "all" || keys.includes(key))) react();
    } catch (error) {
      // One view's fault must not freeze the others, nor the feed that brought the change.
      reportError(error);
    }
  }
}

/** @param {unknown} one @param {unknown} other */
export function areAlike(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}
