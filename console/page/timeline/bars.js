// One row's bars: how wide each is drawn, and what it says.

import { DAY, clock, clockSpan, dayOf } from "../model/clock.js";
import { placeName } from "../model/names.js";
import { STUCK, TRAVELLING, WAITING, pursuitColour, pursuitName } from "../model/pursuits.js";
import { div } from "../parts/dom.js";
import { periodOf } from "./rows.js";

/** In pixels. A shorter bar borrows from its neighbours, so that it can be hit. */
const NARROWEST = 6;
/** However many bars there are, this share of the row stays true to scale. */
const SHARE_TO_SCALE = 0.35;
const NARROWEST_WITH_TEXT = 46;

const GAPS = {
  unrecorded: "unknown: the record begins later",
  jumped_over: "not lived: the clock jumped",
  pending: "being worked out",
  no_room: "unknown: too many other worlds' forecasts are on show",
  unforeseen: "unknown: past the end of the forecast",
  too_many_bars: "it changes too often for the rest to be shown",
};
const STATES = new Map([
  ["queued", "queued for a slot"],
  ["held", "held by the game"],
  ["no_route", "with no route"],
  ["retrying", "trying again after a failure"],
  ["gave_up", "has given up"],
]);

/** @param {Bar[]} bars @param {number} index @param {Timeline} timeline */
export const endOf = (bars, index, timeline) => bars[index + 1]?.from ?? periodOf(timeline).end;

/** @param {Bar[]} bars @param {number} time */
export const barAt = (bars, time) => bars.findLastIndex(({ from }) => from <= time);

/** Each as near to where it belongs as leaves every bar wide enough. @param {number[]} edges From 0 to the row's width. */
function spread(edges) {
  const [last, width] = [edges.length - 1, edges[edges.length - 1]];
  const least = Math.min(NARROWEST, (width * (1 - SHARE_TO_SCALE)) / last);
  const [pushedOn, pushedBack] = [[...edges], [...edges]];
  for (let at = 1; at < last; at++) {
    pushedOn[at] = Math.min(Math.max(edges[at], pushedOn[at - 1] + least), width - (last - at) * least);
    const back = last - at;
    pushedBack[back] = Math.max(Math.min(edges[back], pushedBack[back + 1] - least), back * least);
  }
  return edges.map((_, at) => (pushedOn[at] + pushedBack[at]) / 2);
}

/** A bar that the period cuts off has no start or no end here. @param {number} from @param {number | null} until Null if it is still going on. @param {Timeline} timeline */
function timesOf(from, until, timeline) {
  const [{ start, end }, { days }] = [periodOf(timeline), timeline];
  /** @param {number} time */
  const weekday = (time) => (days.length > 1 ? `${days[dayOf(time) - days[0].day].weekday} ` : "");
  /** @param {number} time */
  const moment = (time) => weekday(time) + clock(time);
  if (until === null) return from === start ? "so far" : `since ${moment(from)}`;
  if (from === start && until === end) return days.length > 1 ? "all week" : "all day";
  if (from === start) return `until ${moment(until)}`;
  if (until === end) return `from ${moment(from)}`;
  const isWithinADay = dayOf(from) === dayOf(until - 1) && until - from <= DAY;
  return isWithinADay ? weekday(from) + clockSpan(from, until) : `${moment(from)}–${moment(until)}`;
}

/** @param {Bar[]} bars @param {number} index @param {Timeline} timeline */
export function describeBar(bars, index, timeline) {
  const [bar, until] = [bars[index], endOf(bars, index, timeline)];
  const times = timesOf(bar.from, until === (timeline.present ?? NaN) + 1 ? null : until, timeline);
  if ("gap" in bar) return `${times} ${GAPS[bar.gap]}`;
  const { pursuit, state, location, motive, is_forecast } = bar;
  const place = location !== null && state !== "away" ? placeName(location) : null;
  // Otherwise the place is only where it is meant to be.
  const isBound = state === "travelling" || state === "no_route";
  const whereItIs = place && (isBound ? `to ${place}` : typeof pursuit === "string" && `at ${place}`);
  const why = motive && `(${motive.kind} ${motive.id}${place && !whereItIs ? `, at ${place}` : ""})`;
  return [is_forecast && "Forecast:", times, STATES.get(state) ?? pursuitName(pursuit), whereItIs, why]
    .filter(Boolean)
    .join(" ");
}

/** @param {Bar} bar */
function lookOf(bar) {
  if ("gap" in bar) return bar.gap === "pending" ? "pending" : "unknown";
  const look =
    bar.pursuit === TRAVELLING ? "travelling" : bar.pursuit === WAITING || bar.pursuit === STUCK ? "waiting" : "";
  return bar.is_forecast ? `${look} forecast` : look;
}

/** @param {Bar} bar */
function textOf(bar) {
  if ("gap" in bar) return bar.gap === "pending" ? "working out…" : "unknown";
  return typeof bar.pursuit === "string" && bar.location !== null && placeName(bar.location);
}

/** @param {Bar[]} bars @param {Timeline} timeline @param {number} width In pixels. @param {number} picked A bar's index, or -1. */
export function drawBars(bars, timeline, width, picked) {
  const { start, end } = periodOf(timeline);
  const edges = spread([...bars.map(({ from }) => from), end].map((time) => ((time - start) / (end - start)) * width));
  return bars.map((bar, index) => {
    const ownWidth = edges[index + 1] - edges[index];
    const made = div(
      `bar ${lookOf(bar)}${index === picked ? " picked" : ""}`,
      ownWidth > NARROWEST_WITH_TEXT && textOf(bar),
    );
    made.title = describeBar(bars, index, timeline);
    Object.assign(made.style, { left: `${edges[index].toFixed(2)}px`, width: `${ownWidth.toFixed(2)}px` });
    if (!("gap" in bar)) made.style.setProperty("--colour", pursuitColour(bar.pursuit));
    return made;
  });
}
