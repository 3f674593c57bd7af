// The side panel: the chosen NPC, else the chosen place, else the whole town.

import { byId, div, dot, element, fill, span } from "./dom.js";
import { describePerson } from "./person.js";
import { gauge, heading, personLink, section } from "./pieces.js";
import { headCounts, pursuitColour, pursuitName } from "./pursuits.js";
import { placeName, state, update, watch } from "./state.js";

const MOST_LISTED = 100;

/** @param {number} count @param {string} one @param {string} [many] */
const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** @param {Item} item */
function describeItem({ id, tags, has_seats, slot_count, held_count, holders }) {
  const held = holders.flatMap((holder, slot) => {
    if (holder === null) return [];
    return [
      span(
        "chip",
        span("faint", `${slot + 1} `),
        typeof holder === "string" ? `${holder} (a player)` : personLink(state.town.npcs[holder].id),
      ),
    ];
  });
  return div(
    held_count ? "card active" : "card",
    div(
      "line",
      span("", id),
      span("faint small", `${held_count} of ${counted(slot_count, has_seats ? "seat" : "slot")}`),
    ),
    div("faint small", tags.join(", ")),
    held.length > 0 && div("chips", ...held),
  );
}

/** @param {Inside} inside @param {Scene} scene */
function describePlace({ id, people, items, more_items }, scene) {
  const lines = people.slice(0, MOST_LISTED).map(({ npc }) => {
    return div(
      "line",
      dot(pursuitColour(scene.pursuits[npc])),
      personLink(state.town.npcs[npc].id),
      span("faint small", pursuitName(scene.pursuits[npc])),
    );
  });
  return [
    ...heading(placeName(id), `${id} · ${counted(people.length, "person", "people")} here`, "location"),
    ...section("Here now", [...lines, people.length > MOST_LISTED && `and ${people.length - MOST_LISTED} more`]),
    ...section("Items and who holds them", [...items.map(describeItem), more_items > 0 && `and ${more_items} more`]),
  ];
}

function describeTown() {
  const { npcs, locations, revision } = state.town;
  if (revision === 0) return [];
  const counts = headCounts()
    .filter(([, count]) => count > 0)
    .map(([pursuit, count]) => {
      return div(
        "",
        div("line", span("", pursuitName(pursuit)), span("faint", count.toLocaleString("en"))),
        gauge(count / npcs.length, pursuitColour(pursuit)),
      );
    });
  return [
    ...heading(
      state.world ?? "The town",
      `${counted(npcs.length, "person", "people")} · ${counted(locations.length, "place")} · revision ${revision}`,
    ),
    element(
      "p",
      {},
      npcs.length
        ? "Choose a person to see what they are doing and why, or a place to look inside."
        : "The content has no NPCs yet.",
    ),
    ...section("Right now", counts),
  ];
}

export function startDetails() {
  const panel = byId("details");
  panel.onclick = ({ target }) => {
    const button = target instanceof Element && target.closest("button");
    if (!button) return;
    // The button itself is about to go.
    panel.focus();
    if (button.name === "npc") update({ npc: button.value || null });
    else update({ location: button.value || null, npc: null, ...(button.value && { view: "map" }) });
  };
  watch(["npc", "location"], () => (panel.scrollTop = 0));
  watch(["scene", "npc", "location"], () => {
    const { scene, npc, location } = state;
    if (npc !== null && scene?.person?.npc.id === npc) fill(panel, ...describePerson(scene.person, scene));
    else if (npc === null && scene?.inside && scene.inside.id === location)
      fill(panel, ...describePlace(scene.inside, scene));
    else if (npc === null && location === null) fill(panel, ...describeTown());
  });
  watch(["town"], () => {
    fill(
      byId("legend"),
      ...headCounts().map(([pursuit]) => element("li", {}, dot(pursuitColour(pursuit)), pursuitName(pursuit))),
    );
  });
}
