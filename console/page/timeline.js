// Everyone's day or week. Rows are fetched a page at a time, as they come into sight.

import { ask } from "./api.js";
import { DAY, HOUR, clock, dayOf } from "./clock.js";
import { byId, div, fill, span } from "./dom.js";
import { Listbox } from "./listbox.js";
import { STUCK, TRAVELLING, WAITING, pursuitColour, pursuitName } from "./pursuits.js";
import { matching, nameOf, now, placeName, state, update, watch } from "./state.js";
import { scratchSetup } from "./sync.js";

/** Any number of rows costs the server one run of the whole town. */
const ROWS_A_QUESTION = 500;

/** @type {number[]} */
let people = [];
/** What the rows were asked with. */
let question = "";
let range = { start: 0, end: DAY };
/** By NPC. @type {Map<number, Span[]>} */
let known = new Map();
let isAsking = false;
const list = new Listbox(byId("rows"), describe, choose);

/** @param {number} row */
async function fetchAround(row) {
  if (isAsking || !question || state.view !== "timeline") return;
  isAsking = true;
  const [into, first] = [known, Math.max(0, row - ROWS_A_QUESTION / 4)];
  const npcs = people.slice(first, first + ROWS_A_QUESTION);
  try {
    /** @type {{rows: Span[][]}} */
    const { rows } = await ask("timeline", { ...JSON.parse(question), npcs });
    npcs.forEach((npc, index) => into.set(npc, rows[index]));
  } catch {
    // The scene's own question meets the same trouble, and shows it.
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
  isAsking = false;
  list.draw();
}

/** @param {Span} stretch @param {number} until */
function bar({ from, pursuit, location, block, why }, until) {
  const share = (/** @type {number} */ seconds) => (100 * seconds) / (range.end - range.start);
  const [place, isOnTheWay] = [location && placeName(location), pursuit === TRAVELLING];
  const look = isOnTheWay ? "travelling" : pursuit === WAITING || pursuit === STUCK ? "waiting" : "clipped";
  const made = div(look, pursuit >= 0 && share(until - from) > 7 && place);
  made.title = [
    `${clock(from)}–${clock(until)} ${pursuitName(pursuit)}`,
    place && `${isOnTheWay ? "to" : "at"} ${place}`,
    block && `(${block})`,
    why && `\n${why}`,
  ]
    .filter(Boolean)
    .join(" ");
  Object.assign(made.style, {
    left: `${share(from - range.start)}%`,
    width: `${share(until - from)}%`,
    backgroundColor: pursuitColour(pursuit),
  });
  return made;
}

/** @param {number} row */
function describe(row) {
  const [npc, spans] = [state.town.npcs[people[row]], known.get(people[row])];
  if (!spans) void fetchAround(row);
  const bars = (spans ?? []).map((stretch, index, all) => bar(stretch, all[index + 1]?.from ?? range.end));
  return {
    isSelected: npc.id === state.npc,
    children: [span("name clipped", nameOf(npc)), div(spans ? "strip" : "strip loading", ...bars)],
  };
}

/** A click on a bar also goes to that time. @param {number} row @param {Event} event */
function choose(row, event) {
  update({ npc: state.town.npcs[people[row]].id });
  const strip = byId(`rows-${row}`).lastElementChild?.getBoundingClientRect();
  if (!strip || !(event instanceof MouseEvent) || event.clientX < strip.left || state.world !== null) return;
  update({
    time: range.start + Math.min(0.9999, (event.clientX - strip.left) / strip.width) * (range.end - range.start),
    isPlaying: false,
  });
}

function refresh() {
  const { scene, isWeek } = state;
  if (!scene || state.view !== "timeline") return;
  const start = (isWeek ? scene.first_day : dayOf(scene.time)) * DAY;
  const next = JSON.stringify({ ...scratchSetup(), time: start, is_week: isWeek });
  if (next === question) return;
  [question, known, range] = [next, new Map(), { start, end: start + (isWeek ? scene.weekdays.length : 1) * DAY }];
  const ticks = isWeek ? scene.weekdays : Array.from({ length: 8 }, (_, index) => clock(index * 3 * HOUR));
  fill(byId("ticks"), ...ticks.map((tick) => span("clipped", tick)));
  list.draw(people.length);
}

export function startTimeline() {
  byId("show-day").onclick = () => update({ isWeek: false });
  byId("show-week").onclick = () => update({ isWeek: true });
  watch(["isWeek"], () => {
    byId("show-day").ariaPressed = String(!state.isWeek);
    byId("show-week").ariaPressed = String(state.isWeek);
  });
  watch(["town"], () => ([question, known] = ["", new Map()]));
  watch(["town", "search"], () => {
    people = matching(state.town.npcs);
    list.draw(people.length);
  });
  watch(["scene", "view", "isWeek"], refresh);
  watch(["npc"], () => list.draw());
  watch(["time", "scene", "isWeek", "view"], () => {
    byId("cursor").style.left = `${(100 * (now() - range.start)) / (range.end - range.start)}%`;
  });
}
