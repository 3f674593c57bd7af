// Switches for the scratch world's facts and seed. For a game's world they only show its values.

import { SEED_RULE, readSeed } from "../model/address.js";
import { choose } from "../model/history.js";
import { state, watch } from "../model/state.js";
import { isSceneOfTheChosenWorld } from "../model/sync.js";
import { byId, clipped, element, fill, keyed, sentence } from "../parts/dom.js";

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */

const panel = byId("facts", HTMLFieldSetElement);
const seed = byId("seed", HTMLInputElement);

/** @param {Fact} fact @returns {Control} */
function controlFor({ id: name, kind, values }) {
  if (kind === "flag") return element("input", { name, type: "checkbox" });
  if (kind === "number" || values.length === 0) return element("input", { name, maxLength: 250 });
  return element("select", { name }, ...values.map((value) => element("option", { value }, value)));
}

/** @param {Control} control @returns {control is HTMLInputElement & {type: "checkbox"}} */
const isCheckbox = (control) => control instanceof HTMLInputElement && control.type === "checkbox";

/** Gives what is wrong with the value, if anything. @param {Control} control */
function take(control) {
  const value = isCheckbox(control) ? String(control.checked) : control.value.trim();
  const fact = state.town.facts.find(({ id }) => id === control.name);
  if (control === seed || !fact) {
    const read = readSeed(value || "0");
    if (read === null) return `\`${value}\` will not do: ${SEED_RULE}.`;
    choose({ seed: read });
  } else {
    if (fact.kind === "number" && !/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(value))
      return `\`${value}\` will not do: \`${fact.id}\` is a number, such as 3 or 0.5.`;
    const others = Object.entries(state.facts).filter(([id]) => id !== fact.id);
    choose({ facts: Object.fromEntries(value === fact.default ? others : [...others, [fact.id, value]]) });
  }
  return "";
}

/** The control that is being typed into keeps its text. @param {boolean} evenTheFocused */
function showValues(evenTheFocused) {
  // The world has the values as they count: `TRUE` as `true`, and the default in place of one that does not fit.
  const unheard = state.world === null ? state : { facts: {}, seed: "" };
  const { facts, seed: shownSeed } = isSceneOfTheChosenWorld() && state.scene ? state.scene : unheard;
  const values = new Map([
    ...state.town.facts.map((it) => /** @type {const} */ ([it.id, it.default])),
    ...Object.entries(facts),
  ]);
  for (const control of /** @type {Control[]} */ ([...panel.elements])) {
    const value = control === seed ? shownSeed : (values.get(control.name) ?? "");
    if (isCheckbox(control)) control.checked = value === "true";
    else if (control.value !== value && (evenTheFocused || control !== document.activeElement)) control.value = value;
  }
}

export function startFacts() {
  panel.onchange = ({ target }) => fill(byId("facts-fault"), ...sentence(take(/** @type {Control} */ (target))));
  panel.addEventListener("focusout", () => showValues(true));
  watch(["town"], () => {
    const row = (/** @type {Fact} */ fact) => keyed(fact.id, element("label", {}, clipped(fact.id), controlFor(fact)));
    fill(byId("fact-rows"), ...state.town.facts.filter((fact) => !fact.count).map(row));
    showValues(false);
  });
  watch(["facts", "seed", "world"], () => {
    panel.disabled = state.world !== null;
    fill(byId("facts-fault"));
    showValues(true);
  });
  watch(["scene"], () => showValues(false));
}
