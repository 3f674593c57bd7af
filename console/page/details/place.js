// One place: who is there, and who holds which of its items.

import { counted, placeName } from "../model/names.js";
import { headCounts } from "../model/pursuits.js";
import { state } from "../model/state.js";
import { div, keyed, span } from "../parts/dom.js";
import { personLink } from "../parts/links.js";
import { firstOf, heading, section } from "../parts/pieces.js";
import { countsSection, headCountLines, personLine } from "./lines.js";

const MOST_PEOPLE = 100;
const MOST_HOLDERS = 40;
/** More people are first summed up. */
const A_CROWD = 12;

/** @param {Item} item */
function describeItem({ id, tags, has_seats, slot_count, held_count, holders }) {
  const held = holders.flatMap((holder, slot) => (holder === null ? [] : [{ holder, slot }]));
  /** @param {typeof held[number]} seat */
  const chip = ({ holder, slot }) => {
    const who = typeof holder === "string" ? `${holder} (a player)` : personLink(state.town.npcs[holder].id);
    return keyed(String(slot), span("chip", span("faint", `${slot + 1} `), who));
  };
  const share = `${held_count} of ${counted(slot_count, has_seats ? "seat" : "slot")}`;
  return keyed(
    id,
    div(
      held_count ? "card active" : "card",
      div("line", span("", id), span("faint small", share)),
      div("faint small", tags.join(", ")),
      held_count > 0 && div("chips", ...firstOf(held, MOST_HOLDERS, chip, held_count - held.length)),
    ),
  );
}

/** @param {Inside} inside @param {Scene} scene */
export function describePlace({ id, people, items, more_items }, scene) {
  const pursuits = people.length > A_CROWD ? people.map(({ npc }) => scene.pursuits[npc]) : [];
  return [
    ...heading(placeName(id), `${id} · ${counted(people.length, "person", "people")} here`, "place"),
    section("Right now", headCountLines(headCounts(pursuits), people.length)),
    countsSection(scene, id),
    section(
      "Here now",
      firstOf(people, MOST_PEOPLE, ({ npc }) => personLine(npc, scene)),
    ),
    section("Items and who holds them", firstOf(items, Infinity, describeItem, more_items)),
  ];
}
