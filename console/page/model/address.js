// The user's choice as the end of an address: `#view=timeline&day=3&time=14:30&fact.weather=rain&person=brann`.

import { DAY, FARTHEST_TIME, HOUR, MINUTE, clock, dayOf } from "./clock.js";
import { NO_CHOICE } from "./state.js";

export const VIEWS = /** @type {const} */ (["map", "timeline", "problems", "changes"]);
export const SEED_RULE = "a seed is a whole number from 0, such as 42";
const FACT = "fact.";

/** Null if it is none. @param {string} text */
export function readSeed(text) {
  const digits = text.replace(/[\s,_]/g, "");
  return /^\d+$/.test(digits) && BigInt(digits) < 2n ** 64n ? String(BigInt(digits)) : null;
}

/** It leaves out what is as in `NO_CHOICE`. @param {Choice} choice */
export function writeAddress({ view, world, time, seed, facts, person, place, search, isWeek }) {
  const entries = [
    ["view", view === NO_CHOICE.view ? null : view],
    ["span", isWeek ? "week" : null],
    ["world", world],
    ["day", time === null ? null : String(dayOf(time))],
    ["time", time === null ? null : clock(time, Math.floor(time) % MINUTE !== 0)],
    ["seed", seed === NO_CHOICE.seed ? null : seed],
    ...Object.entries(facts).map(([fact, value]) => [FACT + fact, value]),
    ["person", person],
    ["place", place],
    ["search", search || null],
  ];
  const given = /** @type {string[][]} */ (entries.filter(([, value]) => value !== null));
  return `#${String(new URLSearchParams(given)).replaceAll("%3A", ":")}`;
}

/** @param {string} hash @returns {{choice: Choice, faults: string[]}} */
export function readAddress(hash) {
  const entries = new URLSearchParams(hash.slice(1));
  /** @type {string[]} */
  const faults = [];
  /** @template Value @param {string} key @param {(text: string) => Value | null | undefined} parse @param {string} rule */
  const read = (key, parse, rule) => {
    const text = entries.get(key);
    const value = text === null ? null : (parse(text) ?? null);
    if (text !== null && value === null) faults.push(`The address's \`${key}=${text}\` is left out: ${rule}.`);
    return value;
  };
  const [day, seconds] = [
    read("day", readDay, "a day is a whole number"),
    read("time", readClock, "write it as 14:30"),
  ];
  /** @param {string} key */
  const name = (key) => entries.get(key)?.normalize() || null;
  const facts = [...entries].filter(([key]) => key.startsWith(FACT));
  const choice = {
    view: read("view", (text) => VIEWS.find((it) => it === text), `a view is ${VIEWS.join(" or ")}`) ?? NO_CHOICE.view,
    isWeek: entries.get("span") === "week",
    world: name("world"),
    time: day === null && seconds === null ? null : (day ?? 0) * DAY + (seconds ?? 0),
    seed: read("seed", readSeed, SEED_RULE) ?? NO_CHOICE.seed,
    facts: Object.fromEntries(facts.map(([key, value]) => [key.slice(FACT.length), value])),
    person: name("person"),
    place: name("place"),
    search: entries.get("search") ?? "",
  };
  return { choice, faults };
}

/** @param {string} text */
function readDay(text) {
  return /^-?\d+$/.test(text) && Math.abs(Number(text)) * DAY <= FARTHEST_TIME + DAY ? Number(text) : null;
}

/** @param {string} text */
function readClock(text) {
  const parts = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/.exec(text);
  return parts && Number(parts[1]) * HOUR + Number(parts[2]) * MINUTE + Number(parts[3] ?? 0);
}
