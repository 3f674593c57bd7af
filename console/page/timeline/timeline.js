// Everyone's day or week. A bar is picked by choosing its person, and a time within it.

import { DAY, MINUTE, clock, dayOf } from "../model/clock.js";
import { choose, personChoice, withinLimits } from "../model/history.js";
import { personName } from "../model/names.js";
import { find } from "../model/search.js";
import { state, watch, watchValues } from "../model/state.js";
import { byId, clipped, div, fill } from "../parts/dom.js";
import { choiceLink } from "../parts/links.js";
import { Listbox } from "../parts/listbox.js";
import { barAt, describeBar, drawBars, endOf } from "./bars.js";
import { barsOf, periodOf, pointedTime, startFetchingRows, timelineAsChosen } from "./rows.js";
import { drawTicks } from "./ruler.js";

const MOST_ZOOM = 32;
/** In pixels. A narrower screen scrolls. */
const NARROWEST_DAY = 72;

const [view, list] = [byId("timeline-view"), new Listbox(byId("rows"), describeRow, chooseRow)];
/** The ids of the rows. @type {string[]} */
let people = [];
let zoom = 1;
/** That of a row's bars, in pixels. */
let width = 0;

/** The room that bars have beside the names. */
const widthInSight = () => list.box.clientWidth - byId("corner").offsetWidth - 8;

/** @param {number} row @returns {import("../parts/listbox.js").Row} */
function describeRow(row) {
  const [id, timeline] = [people[row], timelineAsChosen()];
  const [bars, isSelected] = [barsOf(id), id === state.person];
  const picked = bars && isSelected ? barAt(bars, pointedTime()) : -1;
  const hasFailed = (state.timelineTrouble?.kind ?? "late") !== "late";
  const strip = () =>
    bars && timeline
      ? div("strip", ...drawBars(bars, timeline, width, picked))
      : div("strip faint", hasFailed ? "no answer" : "loading…");
  return {
    isSelected,
    sources: [people, bars ?? hasFailed, width, picked],
    children: () => [clipped(personName(id), "name"), strip()],
  };
}

/** @param {string} person @param {number} time @param {string} [gesture] */
function pick(person, time, gesture) {
  choose({ ...personChoice(person), time: withinLimits(time), isPlaying: false }, gesture);
}

/** A click on a bar also goes to that point of it. @param {number} row @param {Event} event */
function chooseRow(row, event) {
  const [id, timeline, bars] = [people[row], timelineAsChosen(), barsOf(people[row])];
  const bar = event.target instanceof Element && event.target.closest(".bar");
  if (!(bar && bars && timeline && event instanceof MouseEvent)) return choose(personChoice(id));
  const [index, box] = [[...(bar.parentElement?.children ?? [])].indexOf(bar), bar.getBoundingClientRect()];
  const [from, until] = [bars[index].from, endOf(bars, index, timeline)];
  const time = from + ((event.clientX - box.left) / box.width) * (until - from);
  pick(id, Math.max(from, Math.min(until - 1, Math.round(time / MINUTE) * MINUTE)));
}

/** To the bar before or after, which may be in another period. @param {string | undefined} id @param {number} step */
function stepBar(id, step) {
  const [timeline, bars] = [timelineAsChosen(), barsOf(id ?? "")];
  if (!id || !bars || !timeline) return;
  const { start, end } = periodOf(timeline);
  const index = barAt(bars, pointedTime()) + (id === state.person ? step : 0);
  pick(id, index < 0 ? start - 1 : (bars[index]?.from ?? end), "bars");
}

/** @param {number} time @param {Timeline} timeline */
function offsetOf(time, timeline) {
  const { start, end } = periodOf(timeline);
  return ((time - start) / (end - start)) * width;
}

function scrollToThePointedTime(always = false) {
  const timeline = timelineAsChosen();
  const offset = timeline ? offsetOf(pointedTime(), timeline) : 0;
  const isInSight = offset >= list.box.scrollLeft && offset <= list.box.scrollLeft + widthInSight();
  if (timeline && (always || !isInSight)) list.box.scrollLeft = offset - widthInSight() / 2;
}

/** @param {number} factor */
function zoomBy(factor) {
  zoom = Math.max(1, Math.min(MOST_ZOOM, zoom * factor));
  draw();
  scrollToThePointedTime(true);
}

function readout() {
  const [{ person, world, timelineTrouble, search }, timeline] = [state, timelineAsChosen()];
  const bars = barsOf(person ?? "");
  if (timelineTrouble) return [`These rows may be missing or out of date: ${timelineTrouble.message}.`];
  if (people.length === 0 && search)
    return ["Nobody matches the search. ", choiceLink("Show everyone", { search: "" })];
  if (person && bars && timeline)
    return [`${personName(person)}: ${describeBar(bars, barAt(bars, pointedTime()), timeline)}`];
  return [`Pick a bar to ${world === null ? "go to its time" : "read it"}.`];
}

/** Which days these are, and for a live world how old its forecast is. @param {Timeline | null} timeline */
function caption(timeline) {
  if (!timeline) return "";
  const { days, forecast_time: time } = timeline;
  const forecast = time !== null && `forecast as of ${clock(time)} on day ${dayOf(time)}`;
  const period = days.length > 1 ? `days ${days[0].day} to ${days[0].day + days.length - 1}` : days[0].date;
  return [forecast, period, state.search && `matching “${state.search}”`].filter(Boolean).join(" · ");
}

/** It is at the moment that the clock names. */
function drawCursor() {
  const [{ scene }, timeline] = [state, timelineAsChosen()];
  const offset = scene && timeline ? offsetOf(scene.time, timeline) : -1;
  byId("cursor").hidden = offset < 0 || offset >= width;
  byId("cursor").style.left = `${offset - list.box.scrollLeft}px`;
  byId("ticks").style.translate = `${-list.box.scrollLeft}px`;
}

function draw() {
  if (state.view !== "timeline") return;
  const timeline = timelineAsChosen();
  width = Math.max(widthInSight(), (timeline?.days.length ?? 1) * NARROWEST_DAY) * zoom;
  view.style.setProperty("--strip", `${width}px`);
  view.classList.toggle("stale", state.timelineTrouble !== null);
  view.ariaBusy = String(!timeline?.is_whole);
  list.draw(people.length);
  fill(byId("ticks"), ...(timeline ? drawTicks(timeline, width) : []));
  fill(byId("period"), clipped(caption(timeline)));
  fill(byId("readout"), ...readout());
  drawCursor();
}

function startButtons() {
  const [chosenOrCurrent, days] = [
    () => state.person ?? people[list.current],
    () => (state.isWeek ? state.town.days_a_week : 1),
  ];
  byId("show-day").onclick = () => choose({ isWeek: false });
  byId("show-week").onclick = () => choose({ isWeek: true });
  byId("period-before").onclick = () => choose({ time: withinLimits(pointedTime() - days() * DAY) }, "stepping");
  byId("period-after").onclick = () => choose({ time: withinLimits(pointedTime() + days() * DAY) }, "stepping");
  byId("period-now").onclick = () => choose({ time: null });
  byId("rows-in").onclick = () => zoomBy(2);
  byId("rows-out").onclick = () => zoomBy(1 / 2);
  byId("bar-before").onclick = () => stepBar(chosenOrCurrent(), -1);
  byId("bar-after").onclick = () => stepBar(chosenOrCurrent(), 1);
  const keys = new Map([
    ["ArrowLeft", () => stepBar(people[list.current], -1)],
    ["ArrowRight", () => stepBar(people[list.current], 1)],
    ["+", () => zoomBy(2)],
    ["=", () => zoomBy(2)],
    ["-", () => zoomBy(1 / 2)],
    ["0", () => zoomBy(0)],
  ]);
  list.box.addEventListener("keydown", (event) => {
    if (!keys.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys.get(event.key)?.();
  });
  watch(["isWeek", "world"], () => {
    byId("show-day").ariaPressed = String(!state.isWeek);
    byId("show-week").ariaPressed = String(state.isWeek);
    byId("live-period").hidden = state.world === null;
  });
}

export function startTimeline() {
  const fetchRows = startFetchingRows(() => ({ people, ...list.sight }));
  list.onScroll = () => {
    draw();
    fetchRows();
  };
  startButtons();
  watch(["town", "search"], () => {
    const { npcs } = state.town;
    people = find(npcs, state.search).map(({ index }) => npcs[index].id);
    list.count = people.length;
  });
  watch(
    ["town", "search", "scene", "timeline", "timelineTrouble", "view", "isWeek", "person", "time", "facts", "seed"],
    draw,
  );
  // A live world's edits bring new towns, and must not scroll the list.
  watchValues(
    () => [state.view, state.search, state.person, people.length > 0],
    () => {
      const row = people.indexOf(state.person ?? "");
      if (state.view === "timeline" && (row >= 0 || state.search)) list.moveTo(row);
    },
  );
  watchValues(
    () => [state.view, state.time, timelineAsChosen()?.days.length],
    () => state.view === "timeline" && scrollToThePointedTime(),
  );
}
