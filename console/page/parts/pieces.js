// Parts that the side panel is built from.

import { div, element, keyed } from "./dom.js";
import { choiceLink } from "./links.js";

/** @typedef {import("./dom.js").Child} Child */

/** @param {string} title @param {string} subtitle @param {"person" | "place"} [closes] */
export function heading(title, subtitle, closes) {
  const close = closes && choiceLink("×", { [closes]: null }, { className: "round", ariaLabel: "Close" });
  return [
    div("heading", element("h2", {}, element("bdi", {}, title)), close),
    element("p", { className: "faint small subtitle" }, subtitle),
  ];
}

/** Nothing, if it has no entries. @param {string} title @param {Child[]} entries @param {string} [note] */
export function section(title, entries, note) {
  const items = entries.filter(Boolean).map((entry) => {
    const key = entry instanceof HTMLElement && entry.dataset.key;
    return keyed(key ? `of ${key}` : "", element("li", {}, entry));
  });
  const remark = note && element("p", { className: "faint small note" }, note);
  return items.length > 0 && keyed(title, div("", element("h3", {}, title), remark, element("ul", {}, ...items)));
}

/**
 * The first so many, and a line that counts the rest.
 * @template Thing
 * @param {Thing[]} things @param {number} most @param {(thing: Thing) => Child} describe
 */
export function firstOf(things, most, describe, unlisted = 0) {
  const more = Math.max(0, things.length - most) + unlisted;
  return [...things.slice(0, most).map(describe), more > 0 && div("faint", `and ${more.toLocaleString("en")} more`)];
}

/** Leaves out those with no value. @param {[string, ...Child[]][]} pairs */
export function glossary(pairs) {
  const given = pairs.filter(([, ...values]) => values.some(Boolean));
  const entries = given.flatMap(([term, ...values]) => [
    keyed(term, element("dt", {}, term)),
    keyed(term, element("dd", {}, ...values)),
  ]);
  return given.length > 0 && element("dl", {}, ...entries);
}

/** @param {number} share @param {string} [colour] */
export function gauge(share, colour = "") {
  const level = div("");
  Object.assign(level.style, { width: `${(share * 100).toFixed(1)}%`, background: colour });
  return div("gauge", level);
}
