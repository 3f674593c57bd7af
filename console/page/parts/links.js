// Buttons that choose something. Wherever they are, one handler serves them all.

import { choose, choosePlace, personChoice } from "../model/history.js";
import { indexOf, personName, placeName } from "../model/names.js";
import { state } from "../model/state.js";
import { element, keyed } from "./dom.js";

/** @param {string} name @param {string} value @param {string} text @param {Partial<HTMLButtonElement>} [properties] */
function button(name, value, text, properties = { className: "link" }) {
  return keyed(`${name} ${value}`, element("button", { name, value, ...properties }, text));
}

/** @param {string} id */
export function personLink(id) {
  return button("person", id, personName(id));
}

/** One that is gone cannot be looked into. @param {string | null | undefined} id */
export function placeLink(id) {
  return id && indexOf(state.town.locations, id) >= 0 ? button("place", id, placeName(id)) : id;
}

/** @param {string} text @param {Partial<Choice>} choice @param {Partial<HTMLButtonElement>} [properties] */
export function choiceLink(text, choice, properties) {
  return button("choice", JSON.stringify(choice), text, properties);
}

/** @param {MouseEvent} event */
function follow({ target }) {
  const link = target instanceof Element ? target.closest("button") : null;
  if (link?.name === "person") choose(personChoice(link.value));
  if (link?.name === "place") choosePlace(link.value);
  if (link?.name === "choice") {
    const choice = JSON.parse(link.value);
    choose({ ...choice, ...("time" in choice && { isPlaying: false }) });
  }
}

/** The first click may have put something else under the pointer, which the second must not choose. */
function ignoreSecondClicks() {
  const shown = () => JSON.stringify([state.view, state.person, state.place]);
  let first = { shown: "", target: /** @type {EventTarget | null} */ (null) };
  /** @param {MouseEvent} event */
  const screen = (event) => {
    const { detail, target } = event;
    const isTheSameButton = target === first.target && target instanceof HTMLButtonElement;
    if (detail <= 1) first = { shown: shown(), target };
    else if (first.shown !== shown() && !isTheSameButton) event.stopPropagation();
  };
  addEventListener("click", screen, { capture: true });
}

export function startLinks() {
  addEventListener("click", follow);
  ignoreSecondClicks();
}
