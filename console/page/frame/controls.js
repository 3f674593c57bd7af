// The scratch world's clock: playing, scrubbing and Go to.

import { ask, troubleOf } from "../model/api.js";
import { DAY, HOUR, MINUTE, clock, dayOf, timeOfDay } from "../model/clock.js";
import { choose, withinLimits } from "../model/history.js";
import { state, update, watch } from "../model/state.js";
import { isSceneStale } from "../model/sync.js";
import { byId, element, fill, sentence } from "../parts/dom.js";
import { focusTheView } from "../parts/focus.js";

/** @type {[string, number][]} */
const SPEEDS = [
  ["game speed", 0],
  ["2 min/s", 2 * MINUTE],
  ["10 min/s", 10 * MINUTE],
  ["1 hour/s", HOUR],
  ["6 hours/s", 6 * HOUR],
];

/** @param {number} seconds Real ones. */
export function runClock(seconds) {
  const { isPlaying, scene, time, speed } = state;
  if (isPlaying && scene && time !== null && !isSceneStale())
    update({ time: withinLimits(time + seconds * (speed || scene.time_scale)) });
}

export function togglePlay() {
  if (state.world === null) update({ isPlaying: !state.isPlaying });
}

/** @param {number} seconds Game ones. */
export function moveClock(seconds) {
  if (state.world === null) choose({ time: withinLimits((state.time ?? 0) + seconds) }, "stepping");
}

function startGoTo() {
  const [field, fault] = [byId("go-to", HTMLInputElement), byId("go-to-fault")];
  field.oninput = field.onblur = () => fill(fault);
  byId("go-to-form").onsubmit = async (event) => {
    event.preventDefault();
    const text = field.value;
    // By the time of a late answer, the user may have gone on to something else.
    const isStillWanted = () => document.activeElement === field && field.value === text;
    try {
      /** @type {{time: number}} */
      const { time } = await ask("time", { text, time: Math.floor(state.time ?? 0) });
      if (!isStillWanted()) return;
      choose({ time: withinLimits(time), isPlaying: false });
      field.value = "";
      focusTheView();
    } catch (error) {
      if (isStillWanted()) fill(fault, ...sentence(troubleOf(error).message));
    }
  };
}

export function startControls() {
  const [scrubber, speed] = [byId("scrubber", HTMLInputElement), byId("speed", HTMLSelectElement)];
  byId("play").onclick = togglePlay;
  byId("earlier").onclick = () => moveClock(-DAY);
  byId("later").onclick = () => moveClock(DAY);
  scrubber.oninput = () =>
    choose({ time: dayOf(state.time ?? 0) * DAY + scrubber.valueAsNumber * MINUTE, isPlaying: false }, "scrubbing");
  speed.append(...SPEEDS.map(([name, value]) => element("option", { value: String(value) }, name)));
  speed.value = String(state.speed);
  speed.onchange = () => update({ speed: Number(speed.value) });
  startGoTo();
  watch(["isPlaying"], () => fill(byId("play"), state.isPlaying ? "Pause" : "Play"));
  watch(["time"], () => {
    scrubber.valueAsNumber = Math.floor(timeOfDay(state.time ?? 0) / MINUTE);
    scrubber.ariaValueText = clock(state.time ?? 0);
  });
  watch(["world"], () => {
    byId("controls").hidden = state.world !== null;
    byId("live-note").hidden = state.world === null;
  });
}
