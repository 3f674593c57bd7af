// The whole world at a glance.

import { counted } from "../model/names.js";
import { AWAY, DESPAWNED, STUCK, SUSPENDED, headCounts } from "../model/pursuits.js";
import { state } from "../model/state.js";
import { div, element, keyed, span } from "../parts/dom.js";
import { placeLink } from "../parts/links.js";
import { firstOf, heading, section } from "../parts/pieces.js";
import { countsSection, headCountLines, personLine } from "./lines.js";

const MOST_LISTED = 20;

/** @param {Viewer} viewer */
function describeViewer({ client, id, location, centre, radius }) {
  const near =
    radius > 0 &&
    `${location ? ", and " : ""}${radius} around${centre ? ` (${centre.slice(0, 2).join(", ")})` : " it"}`;
  return keyed(
    JSON.stringify([client, id]),
    div(
      "card",
      div("line", span("", id), span("faint small", client && `client ${client}`)),
      div("faint small", "sees ", location && "inside ", placeLink(location), near),
    ),
  );
}

/** @param {Scene} scene */
export function describeTown(scene) {
  const { npcs, locations, revision } = state.town;
  /** @param {string} title @param {number[]} pursuits */
  const peopleAt = (title, pursuits) => {
    const people = [...scene.pursuits.keys()].filter((npc) => pursuits.includes(scene.pursuits[npc]));
    return section(
      title,
      firstOf(people, MOST_LISTED, (npc) => personLine(npc, scene)),
    );
  };
  const figures = [
    counted(npcs.length, "person", "people"),
    counted(locations.length, "place"),
    scene.embodied_count > 0 && `${scene.embodied_count.toLocaleString("en")} embodied`,
    `revision ${revision}`,
  ];
  const advice = "Choose a person to see what they are doing and why, or a place to look inside.";
  return [
    ...heading(state.world ?? "The town", figures.filter(Boolean).join(" · ")),
    element("p", {}, npcs.length ? advice : "The content has no NPCs yet."),
    section("Right now", headCountLines(headCounts(scene.pursuits), npcs.length)),
    peopleAt("Stuck", [STUCK]),
    peopleAt("Away, or in the game's hands", [AWAY, SUSPENDED, DESPAWNED]),
    countsSection(scene),
    section("Viewers", firstOf(scene.viewers, MOST_LISTED, describeViewer)),
  ];
}
