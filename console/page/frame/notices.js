// Says above every view what is wrong, and greys what may no longer be true.

import { clock } from "../model/clock.js";
import { state, watch } from "../model/state.js";
import { isSceneAsChosen, isSceneStale } from "../model/sync.js";
import { byId, element, fill, sentence } from "../parts/dom.js";
import { choiceLink } from "../parts/links.js";

/** Only the first cause, since the others follow from it. */
function aboutTheServer() {
  const { statusTrouble, sceneTrouble, scene, world } = state;
  const trouble = statusTrouble ?? sceneTrouble;
  if (!trouble) return "";
  const what = {
    silent: "The server does not answer. Trying again…",
    late: statusTrouble ? "The server does not answer. Still waiting…" : "The server is slow to answer. Still waiting…",
    "no world": `The server has no world \`${world}\`. It is shown once it is there.`,
    refused: `The server refuses: ${trouble.message}. Trying again…`,
  }[trouble.kind];
  return scene ? `${what} What is greyed is from ${clock(scene.time)} on ${scene.date}.` : what;
}

function aboutTheFiles() {
  const { status, view } = state;
  const shown = status?.revision ? "this is the last sound content" : "there is no town yet";
  return status?.refusal && view !== "problems" ? `The saved files have errors, so ${shown}. See Problems.` : "";
}

/** @param {Scene["misfits"][number]} misfit */
function aboutAMisfit({ fact, why }) {
  const facts = Object.fromEntries(Object.entries(state.facts).filter(([id]) => id !== fact));
  return element(
    "p",
    {},
    ...sentence(`A fact in the address is left out: ${why} `),
    choiceLink("Remove it", { facts }),
  );
}

export function startNotices() {
  watch(["status", "scene", "view", "statusTrouble", "sceneTrouble", "addressFaults"], () => {
    const texts = [aboutTheServer(), aboutTheFiles(), ...state.addressFaults].filter(Boolean);
    const misfits = (state.town.revision > 0 && state.scene?.misfits) || [];
    fill(byId("notice"), ...texts.map((text) => element("p", {}, ...sentence(text))), ...misfits.map(aboutAMisfit));
  });
  watch("all", () => {
    document.body.classList.toggle("stale", isSceneStale());
    document.body.classList.toggle("cut-off", state.statusTrouble !== null);
    byId("details").ariaBusy = String(!state.isPlaying && !isSceneAsChosen());
  });
}
