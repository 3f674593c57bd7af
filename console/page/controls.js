// The clock's controls, the tabs, the choice of world, and the keys for them.

import { ask } from "./api.js";
import { DAY, HOUR, MINUTE, clock, dayOf, timeOfDay } from "./clock.js";
import { byId, element, fill } from "./dom.js";
import { now, state, update, watch } from "./state.js";

const VIEWS = /** @type {const} */ (["map", "timeline", "problems"]);
/** @type {[string, number][]} */
const SPEEDS = [
  ["2 min a second", 2 * MINUTE],
  ["10 min a second", 10 * MINUTE],
  ["1 hour a second", HOUR],
  ["6 hours a second", 6 * HOUR],
];
/** Within the server's limit, with room for a week. */
const FARTHEST_TIME = 1e12 - 30 * DAY;

/** @param {number} time */
function goTo(time) {
  if (state.world === null) update({ time: Math.max(-FARTHEST_TIME, Math.min(FARTHEST_TIME, time)) });
}

/** @param {number} seconds Real ones. */
export function runClock(seconds) {
  if (state.isPlaying && state.scene && !state.isBehind && !state.trouble) goTo(state.time + seconds * state.speed);
}

const togglePlay = () => update({ isPlaying: !state.isPlaying });

function startClock() {
  const [scrubber, speed, field] = [
    byId("scrubber", HTMLInputElement),
    byId("speed", HTMLSelectElement),
    byId("go-to", HTMLInputElement),
  ];
  byId("play").onclick = togglePlay;
  byId("earlier").onclick = () => goTo(state.time - DAY);
  byId("later").onclick = () => goTo(state.time + DAY);
  scrubber.oninput = () =>
    update({ time: dayOf(state.time) * DAY + scrubber.valueAsNumber * MINUTE, isPlaying: false });
  speed.onchange = () => update({ speed: Number(speed.value) });
  field.oninput = () => field.setCustomValidity("");
  field.onkeydown = async ({ key }) => {
    if (key !== "Enter") return;
    try {
      /** @type {{time: number}} */
      const { time } = await ask("time", { text: field.value, revision: state.town.revision });
      // A bare time of day means today's.
      goTo(
        /^\s*(\d+:[\d:]+\s*([ap]m)?|\d+\s*[ap]m|noon|midnight)\s*$/i.test(field.value)
          ? dayOf(state.time) * DAY + time
          : time,
      );
      update({ isPlaying: false });
      field.value = "";
      field.blur();
    } catch (error) {
      field.setCustomValidity(error instanceof Error ? error.message : "");
      field.reportValidity();
    }
  };
  watch(["town"], () => {
    const speeds = [["the game's speed", state.town.time_scale], ...SPEEDS];
    speed.replaceChildren(
      ...speeds.map(([name, value]) =>
        element("option", { value: String(value), selected: value === state.speed }, name),
      ),
    );
    update({ speed: Number(speed.value) });
  });
  watch(["isPlaying"], () => fill(byId("play"), state.isPlaying ? "Pause" : "Play"));
  watch(["time", "scene", "isBehind"], () => {
    fill(byId("clock"), clock(now()));
    fill(byId("date"), state.isBehind ? "the town is catching up…" : state.scene?.date);
    scrubber.valueAsNumber = Math.floor(timeOfDay(now()) / MINUTE);
    scrubber.ariaValueText = clock(now());
  });
}

function startSources() {
  const source = byId("source", HTMLSelectElement);
  source.onchange = () => update({ world: source.value || null, scene: null, trouble: "" });
  watch(["status", "world"], () => {
    const worlds = new Set([...(state.status?.worlds ?? []), ...(state.world === null ? [] : [state.world])]);
    fill(
      source,
      element("option", { value: "" }, "Scratch"),
      ...[...worlds].map((value) => element("option", { value }, `${value} (live)`)),
    );
    source.value = state.world ?? "";
    byId("controls").hidden = state.world !== null;
    byId("live-note").hidden = state.world === null;
  });
}

/** @type {Map<string, () => void>} */
const KEYS = new Map([
  [" ", togglePlay],
  [",", () => goTo(state.time - 10 * MINUTE)],
  [".", () => goTo(state.time + 10 * MINUTE)],
  ["[", () => goTo(state.time - DAY)],
  ["]", () => goTo(state.time + DAY)],
  ["g", () => byId("go-to", HTMLInputElement).select()],
  ["/", () => byId("search", HTMLInputElement).select()],
  ["?", () => byId("keys-dialog", HTMLDialogElement).showModal()],
  ...VIEWS.map((view) => /** @type {const} */ ([view[0], () => showView(view)])),
]);

/** @param {typeof VIEWS[number]} view */
function showView(view) {
  update({ view });
  byId({ map: state.location === null ? "map" : "inside", timeline: "rows", problems: "problems-view" }[view]).focus();
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { key, target } = event;
  // Some keyboards need AltGr, which is Ctrl and Alt, for a bracket.
  if (
    !(target instanceof HTMLElement) ||
    event.metaKey ||
    event.ctrlKey !== event.altKey ||
    document.querySelector("dialog[open]")
  )
    return;
  const isTyping = target.matches("select, input:not([type=range], [type=checkbox])");
  if (key === "Escape") {
    if (target.id === "search") update({ search: "" });
    if (isTyping) target.blur();
    else update(state.npc === null ? { location: null } : { npc: null });
  } else if (KEYS.has(key) && !isTyping && !(key === " " && target.matches("button, [type=checkbox]"))) {
    event.preventDefault();
    KEYS.get(key)?.();
  }
}

export function startControls() {
  startClock();
  startSources();
  document.onkeydown = press;
  byId("show-keys").onclick = () => KEYS.get("?")?.();
  for (const view of VIEWS) {
    byId(`show-${view}`).onclick = () => update({ view });
    watch(["view"], () => {
      byId(`show-${view}`).ariaPressed = String(view === state.view);
      byId(`${view}-view`).hidden = view !== state.view;
    });
  }
  watch(["view"], () => (byId("legend").hidden = state.view === "problems"));
}
