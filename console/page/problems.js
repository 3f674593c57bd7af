// The content's problems, and the notice above every view.

import { byId, div, element, fill, sentence, span } from "./dom.js";
import { state, watch } from "./state.js";

/** Of a long line, only so much is shown on each side of the fault. */
const CONTEXT = 90;

/** @param {Status["problems"][number]} entry */
function describe({ problem: { severity, code, message, file, line, column, hint }, source }) {
  return element(
    "li",
    { className: `card ${severity}` },
    div(
      "line faint small",
      span("", [file, line, column].filter(Boolean).join(":")),
      span("", `${severity} · ${code}`),
    ),
    div("", ...sentence(message)),
    source &&
      element(
        "pre",
        {},
        source[0].trimStart().slice(-CONTEXT),
        element("mark", {}, source[1]),
        source[2].slice(0, CONTEXT),
      ),
    div("faint", ...sentence(hint)),
  );
}

export function startProblems() {
  watch(["status"], () => {
    if (!state.status) return;
    const { problems, problem_count: count, refusal, revision, is_watching } = state.status;
    Object.assign(byId("problem-count"), {
      textContent: count || (refusal ? "!" : ""),
      className: refusal ? "badge error" : "badge",
    });
    const title = refusal
      ? "The saved files cannot be used"
      : count
        ? `${count} ${count === 1 ? "warning" : "warnings"}`
        : "No problems";
    const advice = is_watching
      ? "This list follows the files as they are saved."
      : "Serve with --seeds DIR --watch, and this list has all that townclock check finds, and follows the files as they are saved.";
    const content = revision ? `The town runs on revision ${revision}.` : "The town starts once they are mended.";
    fill(
      byId("problems-view"),
      element("h2", {}, title),
      element("p", { className: "faint" }, `${content} ${advice}`),
      refusal && count === 0 && element("pre", {}, refusal),
      element("ul", {}, ...problems.map(describe)),
      count > problems.length && `and ${count - problems.length} more, which townclock check lists`,
    );
  });
  watch(["status", "trouble", "view"], () => {
    const isRefused = state.status?.refusal && state.view !== "problems";
    const shown = state.status?.revision ? "this is the last sound content" : "there is no town yet";
    const text = state.trouble || (isRefused ? `The saved files have errors, so ${shown}. See Problems.` : "");
    fill(byId("notice"), text);
    byId("notice").hidden = !text;
  });
}
