// The searchable list of people, then places.

import { byId, dot, span } from "./dom.js";
import { Listbox } from "./listbox.js";
import { pursuitColour, pursuitName } from "./pursuits.js";
import { matching, nameOf, shortName, state, update, watch } from "./state.js";

export function startDirectory() {
  /** @type {{people: number[], places: number[]}} */
  let found = { people: [], places: [] };
  const placeAt = (/** @type {number} */ row) => state.town.locations[found.places[row - found.people.length]];
  const list = new Listbox(
    byId("found"),
    (row) => {
      const [npc, place] = [state.town.npcs[found.people[row]], placeAt(row)];
      if (!npc)
        return {
          isSelected: place.id === state.location,
          children: [span("dot place"), span("clipped", shortName(place))],
        };
      const pursuit = state.scene?.pursuits[found.people[row]] ?? -1;
      return {
        isSelected: npc.id === state.npc,
        children: [dot(pursuitColour(pursuit)), span("clipped", nameOf(npc)), span("faint", pursuitName(pursuit))],
      };
    },
    (row) =>
      update(
        row < found.people.length
          ? { npc: state.town.npcs[found.people[row]].id }
          : { location: placeAt(row).id, npc: null, view: "map", search: "" },
      ),
  );

  const search = byId("search", HTMLInputElement);
  search.oninput = () => update({ search: search.value });
  search.onkeydown = (event) => {
    if (!["Home", "End"].includes(event.key)) list.press(event);
    if (event.key === "Enter") list.box.focus();
  };
  watch(["town", "search"], () => {
    found = { people: matching(state.town.npcs), places: matching(state.town.locations) };
    list.draw(found.people.length + found.places.length);
  });
  watch(["search"], () => {
    search.value = state.search;
    list.moveTo(0);
  });
  watch(["scene", "npc", "location"], () => list.draw());
}
