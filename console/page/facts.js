// Switches for the scratch world's facts and seed. For a count, or a game's world, they only show the value.

import { byId, element, span } from "./dom.js";
import { state, update, watch } from "./state.js";

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */

/** @param {Partial<HTMLInputElement>} properties */
const input = (properties) => element("input", properties);

/** @param {Fact} fact @returns {Control} */
function controlFor({ kind, values }) {
  if (kind === "flag") return input({ type: "checkbox" });
  if (kind === "number") return input({ type: "number", step: "any", required: true });
  if (values.length === 0) return input({ maxLength: 250 });
  const choice = document.createElement("select");
  choice.append(...values.map((value) => new Option(value, value)));
  return choice;
}

/** @param {Control} control @returns {control is HTMLInputElement & {type: "checkbox"}} */
const isCheckbox = (control) => control instanceof HTMLInputElement && control.type === "checkbox";

/** @param {string} name @param {Control} control @param {(value: string) => void} set */
function row(name, control, set) {
  control.onchange = () =>
    control.reportValidity() && set(isCheckbox(control) ? String(control.checked) : control.value);
  return element("label", { title: name }, span("clipped", name), control);
}

export function startFacts() {
  const panel = byId("facts", HTMLFieldSetElement);
  const seed = input({
    inputMode: "numeric",
    pattern: "[0-9]{1,19}",
    required: true,
    title: "A whole number, which decides jitter and choices of place",
  });
  /** @type {[Fact, Control][]} */
  let controls = [];
  watch(["town"], () => {
    controls = state.town.facts.map((fact) => [fact, controlFor(fact)]);
    const rows = controls.map(([{ id }, control]) =>
      row(id, control, (value) => update({ facts: { ...state.facts, [id]: value } })),
    );
    panel.replaceChildren(
      element("legend", {}, "Facts"),
      ...rows,
      row("random seed", seed, (value) => update({ seed: value })),
    );
  });
  watch(["town", "scene", "world"], () => {
    const shown = (state.world !== null && state.scene) || state;
    panel.disabled = state.world !== null;
    for (const [fact, control] of controls.filter(([, it]) => it !== document.activeElement)) {
      const { facts } = (fact.is_counted && state.scene) || shown;
      const value = Object.hasOwn(facts, fact.id) ? facts[fact.id] : fact.default;
      control.disabled = fact.is_counted;
      if (isCheckbox(control)) control.checked = value === "true";
      else control.value = value;
    }
    if (seed !== document.activeElement) seed.value = shown.seed;
  });
}
