// The content's problems.

import { counted } from "../model/names.js";
import { state, watch } from "../model/state.js";
import { byId, div, element, fill, sentence, span } from "../parts/dom.js";

/** Of a long line, only so much is shown on each side of the fault. */
const CONTEXT = 90;

/** @param {Problem} problem */
export function describeProblem({ severity, code, message, place, hint, source }) {
  const [before, fault, after] = source ?? [];
  return element(
    "li",
    { className: `card ${severity}` },
    div("line wrapping faint small", span("place", ...sentence(place)), span("", `${severity} · ${code}`)),
    div("", ...sentence(message)),
    source &&
      element("pre", {}, before?.trimStart().slice(-CONTEXT), element("mark", {}, fault), after?.slice(0, CONTEXT)),
    div("faint", ...sentence(hint)),
  );
}

/** A game's world may be behind the newest content. @param {Status} status */
function whichRevision({ revision, refusal }) {
  const { world, scene, town } = state;
  if (revision === 0) return "The town starts once they are mended.";
  const subject = refusal ? `The last sound content is revision ${revision}` : `This is about revision ${revision}`;
  if (world === null || !scene) return `${subject}${world === null ? ", which the scratch world runs on" : ""}.`;
  if (town.revision === revision) return `${subject}, which world \`${world}\` runs on.`;
  const until = scene.live?.is_pinned ? "and is pinned to it" : "until its next `Advance`";
  return `${subject}. World \`${world}\` runs on revision ${town.revision}, ${until}.`;
}

/** @param {Status} status */
function describeAll(status) {
  const { problems, problem_count: count, refusal, is_watching } = status;
  const title = refusal ? "The saved files cannot be used" : count ? counted(count, "warning") : "No problems";
  const advice = is_watching
    ? "This list follows the files as they are saved."
    : "With `serve --seeds DIR --watch`, this list has all that `townclock check` finds, and follows the files.";
  return [
    element("h2", {}, title),
    element("p", { className: "faint" }, ...sentence(`${whichRevision(status)} ${advice}`)),
    refusal && count === 0 && element("pre", {}, refusal),
    count > 0 && element("ul", {}, ...problems.map(describeProblem)),
    count > problems.length && element("p", {}, `and ${count - problems.length} more, which townclock check lists`),
  ];
}

export function startProblems() {
  watch(["status"], () => {
    const { problem_count: count = 0, refusal = null } = state.status ?? {};
    fill(byId("problem-count"), count || (refusal ? "!" : ""));
    byId("problem-count").classList.toggle("error", refusal !== null);
  });
  watch(["status", "town", "view"], () => {
    if (state.status && state.view === "problems") fill(byId("problems-view"), ...describeAll(state.status));
  });
}
