// What people and places are called on the page. No two of a kind are called the same.

import { state } from "./state.js";

/** A longer id loses its first parts. */
const LONGEST_ID = 16;

/**
 * Works something out once for each list.
 * @template Result
 * @param {(things: Named[]) => Result} workOut
 * @returns {(things: Named[]) => Result}
 */
export function onceForEachList(workOut) {
  const results = new WeakMap();
  return (things) => results.get(things) ?? results.set(things, workOut(things)).get(things);
}

const indexes = onceForEachList((things) => new Map(things.map((thing, index) => [thing.id, index])));

/** -1 if it is not there. @param {Named[]} things @param {string | null | undefined} id */
export function indexOf(things, id) {
  return indexes(things).get(id ?? "") ?? -1;
}

/** Each takes the first of its names that nobody else needs. @param {string[][]} choices Shortest first. */
function toldApart(choices) {
  for (;;) {
    /** @type {Map<string, number>} */
    const uses = new Map();
    for (const [name] of choices) uses.set(name, (uses.get(name) ?? 0) + 1);
    const clashing = choices.filter((names) => names.length > 1 && uses.get(names[0]) !== 1);
    if (clashing.length === 0) return choices.map(([name]) => name);
    for (const names of clashing) names.shift();
  }
}

/** @param {Named} thing */
const fullNames = ({ id, name }) => (name ? [name, `${name} (${id})`] : [id]);

/** Ids such as `Custom_Village_Inn` differ at the end, so long ones lose their start. @param {string} id */
function endingsOf(id) {
  const parts = id.split(/(?<=[_./:])/);
  const endings = parts.map((_, first) => parts.slice(first).join("")).filter((it) => it === id || it.length > 4);
  const shortEnough = endings.findIndex((ending) => ending.length <= LONGEST_ID);
  return endings.slice(0, shortEnough < 0 ? undefined : shortEnough + 1).reverse();
}

const personNames = onceForEachList((people) => toldApart(people.map(fullNames)));
const placeNames = onceForEachList((places) =>
  toldApart(places.map((it) => (it.name ? fullNames(it) : endingsOf(it.id)))),
);

/** @param {number | string} person An index or an id. */
export function personName(person) {
  const { npcs } = state.town;
  return personNames(npcs)[typeof person === "number" ? person : indexOf(npcs, person)] ?? String(person);
}

/** @param {number | string} place An index or an id. */
export function placeName(place) {
  const { locations } = state.town;
  return placeNames(locations)[typeof place === "number" ? place : indexOf(locations, place)] ?? String(place);
}

/** @param {number} count @param {string} one @param {string} [many] */
export function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}
