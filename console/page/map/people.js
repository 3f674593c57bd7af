// A person as the map and a floor plan both show one.

import { choose, personChoice } from "../model/history.js";
import { personName } from "../model/names.js";
import { pursuitColour, pursuitName } from "../model/pursuits.js";
import { state } from "../model/state.js";
import { discs } from "./paint.js";

/** @typedef {{npc: number, spot: Spot, radius: number}} Dot On the canvas. */

/** @param {number} npc @returns {Target} */
export function personTarget(npc) {
  const { id } = state.town.npcs[npc];
  return {
    title: `${personName(npc)}: ${pursuitName(state.scene?.pursuits[npc] ?? -1)}`,
    choose: () => choose(personChoice(id)),
  };
}

/** @param {CanvasRenderingContext2D} pen @param {Dot[]} dots @param {Scene} scene @param {string} edge */
export function drawDots(pen, dots, scene, edge) {
  /** @type {Map<number, Dot[]>} */
  const byPursuit = new Map();
  for (const dot of dots) {
    if (!byPursuit.get(scene.pursuits[dot.npc])?.push(dot)) byPursuit.set(scene.pursuits[dot.npc], [dot]);
  }
  for (const [pursuit, all] of byPursuit) discs(pen, all, pursuitColour(pursuit), edge);
}

/** Rings the chosen person, and gives its label. @param {CanvasRenderingContext2D} pen @param {Dot} dot @returns {import("./labels.js").Label} */
export function markTheChosen(pen, { npc, spot, radius }) {
  const ring = { spot, radius: Math.max(7, radius + 3) };
  discs(pen, [ring], null, "#fff", 2);
  const target = personTarget(npc);
  return {
    ...ring,
    text: personName(npc),
    look: "chosen",
    sides: ["above", "right", "left", "below"],
    mayCover: Infinity,
    target,
  };
}
