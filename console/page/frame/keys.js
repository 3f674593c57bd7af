// The keys that work anywhere on the page.

import { VIEWS } from "../model/address.js";
import { DAY, MINUTE } from "../model/clock.js";
import { choose } from "../model/history.js";
import { state, update } from "../model/state.js";
import { byId } from "../parts/dom.js";
import { focusTheView } from "../parts/focus.js";
import { moveClock, togglePlay } from "./controls.js";

/** The control that the pointer last pressed, while it has the focus. @type {Element | null} */
let clicked = null;

const showKeys = () => byId("keys-dialog", HTMLDialogElement).showModal();

/** @param {string} id */
function typeInto(id) {
  byId(id).focus();
  byId(id, HTMLInputElement).select();
}

/** @param {Choice["view"]} view */
function showView(view) {
  if (byId(`show-${view}`).hidden) return;
  choose({ view, isDrawerOpen: false });
  focusTheView();
}

function search() {
  update({ isDrawerOpen: true });
  typeInto("search");
}

/** @type {Map<string, () => void>} */
const KEYS = new Map([
  [" ", togglePlay],
  [",", () => moveClock(-10 * MINUTE)],
  [".", () => moveClock(10 * MINUTE)],
  ["[", () => moveClock(-DAY)],
  ["]", () => moveClock(DAY)],
  ["g", () => typeInto("go-to")],
  ["/", search],
  ["?", showKeys],
  ...VIEWS.map((view) => /** @type {const} */ ([view[0], () => showView(view)])),
]);

/** Undoes one thing, the nearest first. @param {HTMLElement} target @param {boolean} isTyping */
function escape(target, isTyping) {
  const coversTheView = state.isDrawerOpen && byId("show-drawer").checkVisibility();
  if (target.id === "search") choose({ search: "" });
  if (isTyping || coversTheView) {
    update({ isDrawerOpen: false });
    focusTheView();
  } else {
    choose(state.person === null ? { place: null } : { person: null });
  }
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { key, target } = event;
  // Some keyboards need AltGr, which is Ctrl and Alt, for a bracket.
  const isModified = event.metaKey || event.ctrlKey !== event.altKey;
  if (!(target instanceof HTMLElement) || isModified || event.isComposing || target.closest("dialog")) return;
  // Whoever came to a control by key means that control. Whoever clicked it has moved on.
  const isMeant = target !== clicked;
  const isTyping = target.matches("input:not([type=range], [type=checkbox])") || (isMeant && target.matches("select"));
  if (key === "Escape") {
    escape(target, isTyping);
  } else if (KEYS.has(key) && !isTyping && !(key === " " && isMeant && target.matches("button, [type=checkbox]"))) {
    event.preventDefault();
    KEYS.get(key)?.();
  }
}

export function startKeys() {
  byId("show-keys").onclick = showKeys;
  addEventListener("keydown", press);
  // A button takes Space as it is let go.
  addEventListener("keyup", (event) => event.key === " " && event.target === clicked && event.preventDefault());
  addEventListener("pointerdown", ({ target }) => {
    const control =
      target instanceof Element && !target.closest("dialog") ? target.closest("button, select, label") : null;
    clicked = control instanceof HTMLLabelElement ? control.control : control;
  });
  addEventListener("keydown", ({ key }) => key === "Tab" && (clicked = null));
}
