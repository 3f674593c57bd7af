// The searchable list of people and places. On a narrow screen it is a drawer, with the facts.

import { choose, choosePlace, personChoice } from "../model/history.js";
import { personName, placeName } from "../model/names.js";
import { pursuitColour, pursuitName } from "../model/pursuits.js";
import { find } from "../model/search.js";
import { state, update, watch } from "../model/state.js";
import { byId, clipped, dot, span } from "../parts/dom.js";
import { Listbox } from "../parts/listbox.js";

/** @type {{index: number, rank: number, isPlace?: boolean}[]} */
let found = [];

/** @param {string} name @param {string} id */
const nameWithId = (name, id) => clipped(name, "name", name.includes(id) ? name : `${name} (${id})`);

/** @param {number} row @returns {import("../parts/listbox.js").Row} */
function describe(row) {
  const { index, isPlace } = found[row];
  const { id } = (isPlace ? state.town.locations : state.town.npcs)[index];
  const pursuit = state.scene?.pursuits[index] ?? -1;
  return {
    isSelected: id === (isPlace ? state.place : state.person),
    sources: [found, isPlace || pursuit],
    children: () =>
      isPlace
        ? [span("dot place"), nameWithId(placeName(index), id)]
        : [dot(pursuitColour(pursuit)), nameWithId(personName(index), id), clipped(pursuitName(pursuit), "faint")],
  };
}

/** @param {number} row */
function chooseRow(row) {
  const { index, isPlace } = found[row];
  if (isPlace) return choosePlace(state.town.locations[index].id);
  const view = state.view === "timeline" ? "timeline" : "map";
  choose({ ...personChoice(state.town.npcs[index].id), view });
}

function startDrawer() {
  const button = byId("show-drawer");
  button.onclick = () => update({ isDrawerOpen: !state.isDrawerOpen });
  watch(["isDrawerOpen"], () => {
    button.ariaExpanded = String(state.isDrawerOpen);
    document.body.classList.toggle("drawer-open", state.isDrawerOpen);
  });
}

export function startDirectory() {
  const [list, search] = [new Listbox(byId("found"), describe, chooseRow), byId("search", HTMLInputElement)];
  startDrawer();
  search.oninput = () => choose({ search: search.value }, "searching");
  search.onkeydown = (event) => {
    if (event.isComposing || ["Home", "End"].includes(event.key)) return;
    if (event.key === "Enter" && found.length > 0) list.box.focus();
    list.press(event);
  };
  watch(["town", "search"], () => {
    const { npcs, locations, revision } = state.town;
    const places = find(locations, state.search).map((it) => ({ ...it, isPlace: true }));
    found = [...find(npcs, state.search), ...places].sort((one, other) => one.rank - other.rank);
    list.draw(found.length);
    byId("none-found").hidden = found.length > 0 || revision === 0 || state.search === "";
  });
  watch(["search"], () => {
    if (search.value !== state.search) search.value = state.search;
    list.moveTo(0);
  });
  watch(["scene", "person", "place"], () => list.draw());
}
