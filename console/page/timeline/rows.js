// Asks the server for the rows in sight, and keeps only those that are of what is chosen.

import { DAY, dayOf } from "../model/clock.js";
import { startFeed } from "../model/feed.js";
import { areAlike, state, update } from "../model/state.js";
import { source } from "../model/sync.js";

/** Rows are asked for in blocks, with one more at each end, so that a short scroll needs no question. */
const BLOCK = 10;
const MOST_ROWS = 200;
const SHORTEST_LIVE_PAUSE = 1000;

/** The time that the timeline is about: the chosen one, else a live world's own. */
export const pointedTime = () => state.time ?? state.scene?.time ?? 0;

/** @param {Timeline} timeline */
export const periodOf = ({ days }) => ({ start: days[0].day * DAY, end: (days[0].day + days.length) * DAY });

/** The last answer, if it is of the chosen world and period. */
export function timelineAsChosen() {
  const { timeline, isWeek } = state;
  if (!timeline || !areAlike(timeline.asked, { ...timeline.asked, ...source(), is_week: isWeek })) return null;
  // After a jump or a load, one of the two may still be of the world as it was.
  if (timeline.epoch !== (state.scene?.live?.epoch ?? null)) return null;
  const { start, end } = periodOf(timeline);
  return start <= pointedTime() && pointedTime() < end ? timeline : null;
}

/** Undefined until the server has answered for that person. @param {string} id */
export function barsOf(id) {
  const timeline = timelineAsChosen();
  return timeline?.rows[timeline.asked.npcs.indexOf(id)] ?? undefined;
}

/**
 * A large town's week takes seconds, so the server lives through it before it is wanted, unless it has games to serve.
 * @returns {TimelineQuestion | null}
 */
function questionInAdvance() {
  if (state.world !== null || state.status?.worlds.length !== 0) return null;
  return { ...source(), time: dayOf(pointedTime()) * DAY, is_week: true, npcs: [], is_in_advance: true };
}

/**
 * Gives a function to call when other rows have come into sight.
 * @param {() => {people: string[], first: number, end: number}} sight
 */
export function startFetchingRows(sight) {
  return startFeed({
    what: "timeline",
    /** @returns {TimelineQuestion | null} */
    question() {
      const [{ view, scene, isWeek, person }, { people, first, end }] = [state, sight()];
      if (!scene) return null;
      if (view !== "timeline") return questionInAdvance();
      const from = Math.max(0, Math.floor(first / BLOCK - 1) * BLOCK);
      const near = people.slice(from, Math.min(from + MOST_ROWS - 1, Math.ceil(end / BLOCK + 1) * BLOCK));
      const npcs = person === null || near.includes(person) ? near : [...near, person];
      return { ...source(), time: dayOf(pointedTime()) * DAY, is_week: isWeek, npcs, epoch: scene.live?.epoch };
    },
    take(/** @type {Timeline} */ timeline, asked) {
      if (!asked.is_in_advance) update({ timeline: { ...timeline, asked } });
      if (!timeline.is_whole) return 0;
      return state.world === null
        ? Infinity
        : Math.max(SHORTEST_LIVE_PAUSE, state.scene?.live?.pause_milliseconds ?? 0);
    },
  });
}
