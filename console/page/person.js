// One NPC: its block, steps, actions and needs, and why the other blocks lost.

import { clock, dayOf } from "./clock.js";
import { div, dot, sentence, span } from "./dom.js";
import { gauge, glossary, heading, personLink, placeLink, section } from "./pieces.js";
import { pursuitColour, pursuitName } from "./pursuits.js";
import { indexOf, nameOf, state } from "./state.js";

/** The nearest misses come first. */
const VERDICTS = new Map([
  ["VERDICT_ACTIVE", "active"],
  ["VERDICT_OUTRANKED", "outranked"],
  ["VERDICT_FACT_MISMATCH", "a fact differs"],
  ["VERDICT_WRONG_DAY", "not today"],
  ["VERDICT_UNLUCKY", "not by today's chance"],
  ["VERDICT_DONE", "done for today"],
  ["VERDICT_TOO_LATE", "too late to go back"],
  ["VERDICT_PLACE_GONE", "nowhere for it"],
  ["VERDICT_NOT_NOW", "not now"],
]);
const MOST_BLOCKS = 100;

/** @param {Step} step @param {Person["npc"]} npc */
function describeStep({ id, actionType, interactionTag, chainId, actions = [] }, npc) {
  const isCurrent = id === npc.stepId;
  const isUnderWay = (/** @type {Action} */ action) =>
    isCurrent && npc.chainId === chainId && action.action === npc.action?.action;
  return div(
    isCurrent ? "card active" : "card",
    div("line", span("", actionType), span("faint small", isCurrent && "now")),
    div("faint small", [interactionTag, chainId && `chain ${chainId}`].filter(Boolean).join(" · ")),
    div("chips", ...actions.map((action) => span(isUnderWay(action) ? "chip active" : "chip", action.action))),
  );
}

/** @param {Person["evidence"]} evidence */
function describeBlocks(evidence) {
  const rank = (/** @type {{verdict: string}} */ { verdict }) => [...VERDICTS.keys()].indexOf(verdict);
  const cards = evidence
    .toSorted((one, other) => rank(one) - rank(other))
    .slice(0, MOST_BLOCKS)
    .map(({ blockId, sharedScheduleId, verdict, reason }) => {
      const name = sharedScheduleId ? `${sharedScheduleId}/${blockId}` : blockId;
      return div(
        verdict === "VERDICT_ACTIVE" ? "card active" : "card",
        div("line", span("", name), span("faint small", VERDICTS.get(verdict))),
        div("faint small", ...sentence(reason)),
      );
    });
  return [...cards, evidence.length > MOST_BLOCKS && `and ${evidence.length - MOST_BLOCKS} more`];
}

/** @param {{chainId: string, verdict: string, reason: string}} duty */
function describeDuty({ chainId, verdict, reason }) {
  return div(
    verdict === "DUTY_VERDICT_CHOSEN" ? "card active" : "card",
    div("line", span("", chainId)),
    div("faint small", ...sentence(reason)),
  );
}

/** @param {Person} person @param {Scene} scene */
export function describePerson({ npc, steps, evidence }, scene) {
  const {
    doing: { block, why, needId },
    placement,
    action,
    lastFailure: failure,
  } = npc;
  const pursuit = scene.pursuits[indexOf(state.town.npcs, npc.id)];
  const end = npc.trip?.stops.at(-1);
  const now = glossary([
    [placement.road ? "From" : "At", placeLink(placement.locationId)],
    ["To", placeLink(end?.locationId), end && `, by ${clock(end.time)}`],
    [needId ? "Need" : "Block", block && `${needId ?? block.id}, ${clock(block.startTime)}–${clock(block.endTime)}`],
    ["Schedule", !needId && block?.scheduleId],
    ["Action", action?.action, npc.targetItemId && ` at ${npc.targetItemId}`, npc.chainId && ` (chain ${npc.chainId})`],
    ["Holds", npc.claims?.map(({ itemId, number }) => `${itemId} #${number}`).join(", ")],
    ["Carries", placement.carriedItemIds?.join(", ")],
    [
      "With",
      ...(npc.company?.partnerNpcIds ?? []).slice(0, 20).flatMap((id, index) => [index > 0 && ", ", personLink(id)]),
    ],
    [
      "Last failure",
      failure &&
        `${failure.action}: ${failure.detail} (day ${dayOf(Number(failure.time ?? 0))}, ${clock(failure.time)})`,
    ],
  ]);
  const needs = Object.entries(npc.needs ?? {}).map(([need, level]) =>
    div("", div("line", span("", need), span("faint", Math.round(level))), gauge(level / 100)),
  );
  return [
    ...heading(
      nameOf(state.town.npcs[indexOf(state.town.npcs, npc.id)]),
      npc.embodied ? `${npc.id} · embodied by the game` : npc.id,
      "npc",
    ),
    div(
      "card",
      div("line", dot(pursuitColour(pursuit)), span("", pursuitName(pursuit)), span("")),
      div("faint small", ...sentence(why)),
    ),
    ...section("Now", [now]),
    ...section("Needs", needs),
    ...section(
      "Steps and actions",
      steps.map((step) => describeStep(step, npc)),
    ),
    ...section("Duties", (npc.duties ?? []).map(describeDuty)),
    ...section("Why this block", describeBlocks(evidence)),
    ...section("Own facts and notes", [
      glossary([...Object.entries(npc.facts ?? {}), ...Object.entries(npc.meta ?? {})]),
    ]),
  ];
}
