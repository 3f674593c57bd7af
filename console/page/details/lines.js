// Lines that the town's panel and a place's have in common.

import { pursuitColour, pursuitName } from "../model/pursuits.js";
import { state } from "../model/state.js";
import { clipped, div, dot, keyed, sentence, span } from "../parts/dom.js";
import { personLink, placeLink } from "../parts/links.js";
import { firstOf, gauge, section } from "../parts/pieces.js";

const MOST_COUNTS = 30;

/** @param {number} npc @param {Scene} scene */
export function personLine(npc, scene) {
  const [{ id }, pursuit] = [state.town.npcs[npc], scene.pursuits[npc]];
  return keyed(
    id,
    div("line", dot(pursuitColour(pursuit)), personLink(id), clipped(pursuitName(pursuit), "faint small")),
  );
}

/** @param {[pursuit: number, count: number][]} counts @param {number} total */
export function headCountLines(counts, total) {
  return counts.map(([pursuit, count]) =>
    div(
      "",
      div("line", clipped(pursuitName(pursuit)), span("faint", count.toLocaleString("en"))),
      gauge(count / total, pursuitColour(pursuit)),
    ),
  );
}

/** The facts that the world counts: all, or those of one place. @param {Scene} scene @param {string} [place] */
export function countsSection(scene, place) {
  const counted = state.town.facts.filter(({ count }) => count && (place === undefined || count.location === place));
  /** @param {Fact} fact */
  const line = ({ id, count }) =>
    keyed(
      id,
      div(
        "",
        div("line", clipped(id), span("", scene.facts[id])),
        div("faint small", ...sentence(count?.what ?? ""), ...(place ? [] : [" at ", placeLink(count?.location)])),
      ),
    );
  return section("Counts", firstOf(counted, MOST_COUNTS, line));
}
