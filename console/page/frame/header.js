// The tabs, the clock and the choice of world.

import { VIEWS } from "../model/address.js";
import { clock } from "../model/clock.js";
import { choose, chooseWorld } from "../model/history.js";
import { personName, placeName } from "../model/names.js";
import { state, watch } from "../model/state.js";
import { byId, element, fill, keyed } from "../parts/dom.js";

function startTabs() {
  for (const view of VIEWS) {
    byId(`show-${view}`).onclick = () => choose({ view, isDrawerOpen: false });
    watch(["view"], () => {
      byId(`show-${view}`).ariaPressed = String(view === state.view);
      byId(`${view}-view`).hidden = view !== state.view;
    });
  }
  watch(["view", "status"], () => {
    document.body.dataset.view = state.view;
    byId("show-changes").hidden = !state.status?.is_watching && state.view !== "changes";
  });
}

function startWorlds() {
  const source = byId("source", HTMLSelectElement);
  source.onchange = () => chooseWorld(source.value || null);
  watch(["status", "world", "sceneTrouble"], () => {
    const { status, world, sceneTrouble } = state;
    const worlds = new Set([...(status?.worlds ?? []), ...(world === null ? [] : [world])]);
    /** @param {string} value */
    const option = (value) => {
      const isMissing = value === world && sceneTrouble?.kind === "no world";
      return keyed(value, element("option", { value }, `${value} (${isMissing ? "missing" : "live"})`));
    };
    fill(source, element("option", { value: "" }, "Scratch"), ...[...worlds].map(option));
    source.value = world ?? "";
  });
}

export function startHeader() {
  startTabs();
  startWorlds();
  // The clock names the moment that is on show, which may be behind the one that was asked for.
  watch(["scene"], () => {
    fill(byId("clock"), state.scene ? clock(state.scene.time) : "--:--");
    fill(byId("date"), state.scene?.date);
  });
  watch(["view", "world", "person", "place", "town"], () => {
    const { view, world, person, place } = state;
    const subject = (person && personName(person)) ?? (place && placeName(place));
    document.title = [subject, view !== "map" && view, world, "townclock"].filter(Boolean).join(" · ");
  });
}
