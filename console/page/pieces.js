// Parts that the side panel is built from. A button's name says what it chooses, and its value which.

import { div, element } from "./dom.js";
import { indexOf, nameOf, placeName, state } from "./state.js";

/** @typedef {import("./dom.js").Child} Child */

/** @param {string} title @param {string} subtitle @param {"npc" | "location"} [closes] */
export function heading(title, subtitle, closes) {
  return [
    element(
      "h2",
      {},
      element("bdi", {}, title),
      closes && element("button", { className: "round", name: closes, ariaLabel: "Close" }, "×"),
    ),
    element("p", { className: "faint small" }, subtitle),
  ];
}

/** Nothing, if it has no entries. @param {string} title @param {Child[]} entries */
export function section(title, entries) {
  const items = entries.filter(Boolean).map((entry) => element("li", {}, entry));
  return items.length ? [element("h3", {}, title), element("ul", {}, ...items)] : [];
}

/** Leaves out those with no value. @param {[string, ...Child[]][]} pairs */
export function glossary(pairs) {
  const given = pairs.filter(([, ...values]) => values.some(Boolean));
  return (
    given.length > 0 &&
    element("dl", {}, ...given.flatMap(([term, ...values]) => [element("dt", {}, term), element("dd", {}, ...values)]))
  );
}

/** @param {number} share @param {string} [colour] */
export function gauge(share, colour = "") {
  const level = div("");
  Object.assign(level.style, { width: `${(share * 100).toFixed(1)}%`, background: colour });
  return div("gauge", level);
}

/** @param {string} id */
export function personLink(id) {
  return element(
    "button",
    { className: "link", name: "npc", value: id },
    nameOf(state.town.npcs[indexOf(state.town.npcs, id)]) || id,
  );
}

/** A place that only the game has named cannot be looked into. @param {string | undefined} id */
export function placeLink(id) {
  return id && indexOf(state.town.locations, id) >= 0
    ? element("button", { className: "link", name: "location", value: id }, placeName(id))
    : id;
}
