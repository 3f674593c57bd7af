// Focus is never lost: when what has it goes, the nearest thing that stays takes it.

import { state, watch } from "../model/state.js";
import { byId } from "./dom.js";

/** What had the focus last, and then all that was around it. @type {HTMLElement[]} */
let trail = [];

/** @param {HTMLElement} element */
const isUsable = (element) => element.checkVisibility() && !element.matches(":disabled");

/** What the view's keys act on. */
export function focusTheView() {
  const id = { map: state.place === null ? "map" : "inside", timeline: "rows" }[/** @type {string} */ (state.view)];
  byId(id ?? `${state.view}-view`).focus({ preventScroll: true });
}

function rescueFocus() {
  const [focused, ...around] = trail;
  const isLost = [document.body, focused].some((it) => it === document.activeElement);
  if (!focused || !isLost || (document.activeElement === focused && isUsable(focused))) return;
  const region = around.find((it) => it.hasAttribute("tabindex") && isUsable(it));
  const { key } = focused.dataset;
  const twin = key && /** @type {HTMLElement | null} */ (region?.querySelector(`[data-key="${CSS.escape(key)}"]`));
  const heir = isUsable(focused) ? focused : twin || region;
  if (heir) heir.focus({ preventScroll: true });
  else focusTheView();
}

export function startKeepingFocus() {
  addEventListener("focusin", (event) => (trail = event.composedPath().filter((it) => it instanceof HTMLElement)));
  // A press on the background lets go of the focus on purpose.
  addEventListener("pointerdown", ({ target }) => {
    if (target instanceof Node && !trail[0]?.contains(target)) trail = [];
  });
  addEventListener("resize", rescueFocus);
  watch("all", () => queueMicrotask(rescueFocus));
}
