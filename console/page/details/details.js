// The side panel: the chosen person, else the chosen place, else the whole town.

import { personName, placeName } from "../model/names.js";
import { state, watch } from "../model/state.js";
import { byId, div, fill, keyed } from "../parts/dom.js";
import { heading } from "../parts/pieces.js";
import { describePerson } from "./person.js";
import { describePlace } from "./place.js";
import { describeTown } from "./town.js";

/** Until the scene has what is chosen, only the name of that is shown. */
function describe() {
  const { scene, person, place } = state;
  /** @param {"person" | "place"} kind @param {string} name @param {boolean} wasAsked */
  const unanswered = (kind, name, wasAsked) =>
    heading(name, wasAsked ? `This world has no such ${kind}.` : "Waiting for the server…", kind);
  if (person !== null) {
    const wasAsked = scene?.asked.npc === person;
    return wasAsked && scene.person
      ? describePerson(scene.person, scene)
      : unanswered("person", personName(person), wasAsked);
  }
  if (place !== null) {
    const wasAsked = scene?.asked.location === place;
    return wasAsked && scene.inside
      ? describePlace(scene.inside, scene)
      : unanswered("place", placeName(place), wasAsked);
  }
  return scene && state.town.revision > 0 ? describeTown(scene) : [];
}

export function startDetails() {
  const [panel, grip] = [byId("details"), byId("grip")];
  grip.onclick = () => (grip.ariaPressed = String(grip.ariaPressed !== "true"));
  watch(["person", "place"], () => {
    panel.scrollTop = 0;
    byId("panel").classList.toggle("of-the-town", state.person === null && state.place === null);
  });
  watch(["scene", "person", "place"], () => {
    fill(panel, keyed(JSON.stringify([state.person, state.place]), div("", ...describe())));
  });
}
