// One NPC: its block, duty, steps, actions and needs, and why the other blocks lost.

import { clock, clockSpan, dayOf } from "../model/clock.js";
import { indexOf, personName } from "../model/names.js";
import { pursuitColour, pursuitName } from "../model/pursuits.js";
import { state } from "../model/state.js";
import { div, dot, sentence, span } from "../parts/dom.js";
import { personLink, placeLink } from "../parts/links.js";
import { firstOf, gauge, glossary, heading, section } from "../parts/pieces.js";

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
const MOST_PARTNERS = 20;

/** @param {boolean} isActive @param {string} title @param {string | undefined} mark @param {string} reason */
function card(isActive, title, mark, reason) {
  return div(
    isActive ? "card active" : "card",
    div("line", span("", title), span("faint small", mark)),
    div("faint small", ...sentence(reason)),
  );
}

/** @param {Step} step @param {Npc} npc */
function describeStep({ id, actionType, interactionTag, chainId, actions = [] }, npc) {
  const isCurrent = id === npc.stepId;
  const isUnderWay = (/** @type {Action} */ action) =>
    isCurrent && npc.chainId === chainId && action.action === npc.action?.action;
  const about = [interactionTag, chainId && `chain ${chainId}`].filter(Boolean).join(" · ");
  const made = card(isCurrent, actionType, isCurrent ? "now" : "", about);
  made.append(
    div("chips", ...actions.map((action) => span(isUnderWay(action) ? "chip active" : "chip", action.action))),
  );
  return made;
}

/** What keeps it from the block that its schedule has now, if anything does. @param {Npc["doing"]} doing @param {string} blockId */
function whySetAside({ state, block, needId, interruptId }, blockId) {
  if (needId) return `the need \`${needId}\` comes first`;
  if (interruptId) return `the interrupt \`${interruptId}\` comes first`;
  if (state === "NPC_STATE_SUSPENDED") return "it is suspended";
  if (state === "NPC_STATE_DESPAWNED") return "it is despawned";
  if (state === "NPC_STATE_HELD") return "the game holds it";
  if (state === "NPC_STATE_GAVE_UP") return "it has given up";
  return block?.id === blockId ? "" : "it has something else to finish first";
}

/** @param {Person} person */
function describeBlocks({ npc, evidence }) {
  const rank = (/** @type {{verdict: string}} */ { verdict }) => [...VERDICTS.keys()].indexOf(verdict);
  const sorted = evidence.toSorted((one, other) => rank(one) - rank(other));
  return firstOf(sorted, MOST_BLOCKS, ({ blockId, sharedScheduleId, verdict, reason }) => {
    const name = sharedScheduleId ? `${sharedScheduleId}/${blockId}` : blockId;
    const hindrance = verdict === "VERDICT_ACTIVE" && whySetAside(npc.doing, blockId);
    return hindrance
      ? card(false, name, "set aside", `it is due, but ${hindrance}`)
      : card(verdict === "VERDICT_ACTIVE", name, VERDICTS.get(verdict), reason);
  });
}

/** @param {Npc} npc */
function describeThePresent(npc) {
  const { placement, action, lastFailure: failure } = npc;
  const { block, needId, dutyId, interruptId } = npc.doing;
  const end = npc.trip?.stops.at(-1);
  const times = block && clockSpan(Number(block.startTime ?? 0), Number(block.endTime ?? 0));
  const partners = (npc.company?.partnerNpcIds ?? []).slice(0, MOST_PARTNERS);
  const failedAt = failure && `day ${dayOf(Number(failure.time ?? 0))}, ${clock(failure.time)}`;
  return glossary([
    [placement.away ? "Left from" : placement.road ? "From" : "At", placeLink(placement.locationId)],
    ["To", placeLink(end?.locationId), end && `, by ${clock(end.time)}`],
    [needId ? "Need" : "Block", block && `${needId ?? block.id}, ${times}`],
    ["Interrupt", interruptId],
    ["Schedule", !needId && block ? block.scheduleId : npc.scheduleId],
    ["Duty", dutyId],
    ["Action", action?.action, npc.targetItemId && ` at ${npc.targetItemId}`, npc.chainId && ` (chain ${npc.chainId})`],
    ["Holds", npc.claims?.map(({ itemId, number }) => `${itemId} #${number}`).join(", ")],
    ["Carries", placement.carriedItemIds?.join(", ")],
    ["With", ...partners.flatMap((id, index) => [index > 0 && ", ", personLink(id)])],
    ["Last failure", ...(failure ? sentence(`${failure.action}: ${failure.detail} (${failedAt})`) : [])],
  ]);
}

/** @param {Person} person @param {Scene} scene */
export function describePerson(person, scene) {
  const { npc, steps } = person;
  const pursuit = scene.pursuits[indexOf(state.town.npcs, npc.id)];
  const needs = Object.entries(npc.needs ?? {}).map(([need, level]) =>
    div("", div("line", span("", need), span("faint", `${Math.round(level)}% met`)), gauge(level / 100)),
  );
  const duties = (npc.duties ?? []).map(({ chainId, verdict, reason }) => {
    const isChosen = verdict === "DUTY_VERDICT_CHOSEN";
    return card(isChosen, chainId, isChosen ? "chosen" : "", reason);
  });
  const body = npc.embodied ? ` · embodied by ${npc.clientId ? `client ${npc.clientId}` : "the game"}` : "";
  return [
    ...heading(personName(npc.id), npc.id + body, "person"),
    div(
      "card",
      div("line", dot(pursuitColour(pursuit)), span("", pursuitName(pursuit)), span("")),
      div("faint small", ...sentence(npc.doing.why)),
    ),
    section("Now", [describeThePresent(npc)]),
    section("Why this duty", duties),
    section("Needs", needs, "100% is fully met, and 0% is desperate."),
    section(
      "Steps and actions",
      steps.map((step) => describeStep(step, npc)),
    ),
    section("Why this block", describeBlocks(person)),
    section("Places", [glossary(Object.entries(npc.places ?? {}).map(([name, id]) => [name, placeLink(id)]))]),
    section("Own facts", [glossary(Object.entries(npc.facts ?? {}))]),
    section("Notes", [glossary(Object.entries(npc.meta ?? {}))]),
  ];
}
