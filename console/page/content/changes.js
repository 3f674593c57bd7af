// With `--watch`: what the edits since the server started do to whose day.

import { startFeed } from "../model/feed.js";
import { state, update, watch } from "../model/state.js";
import { byId, div, element, fill, sentence, span } from "../parts/dom.js";
import { choiceLink } from "../parts/links.js";
import { glossary } from "../parts/pieces.js";
import { describeProblem } from "./problems.js";

/** @param {string} text */
const paragraph = (text, className = "") => element("p", { className }, ...sentence(text));

/** @param {ChangeGroup} group */
function describeGroup({ names, first, rows, more_rows }) {
  // A crowd has no row of its own, but its id finds its people.
  const who = first.count === undefined ? { person: first.id, search: "" } : { person: null, search: first.id };
  /** @param {ChangeGroup["rows"][number]} row */
  const describeRow = ({ days, times, was, now, example }) =>
    element(
      "li",
      { className: "card" },
      div(
        "line",
        span("", times ? `${times} on ${days}` : days),
        example && choiceLink("Show", { ...example, ...who, view: "timeline", world: null, place: null }),
      ),
      glossary([
        ["Was", was],
        ["Now", now],
      ]),
    );
  return [
    element("h3", { className: "names" }, names),
    element("ul", {}, ...rows.map(describeRow)),
    more_rows > 0 && paragraph(`and ${more_rows} more changes`),
  ];
}

function describeChanges() {
  const { status, changes, changesTrouble } = state;
  if (!status) return [];
  if (!status.is_watching) return [paragraph("Serve with `--seeds DIR --watch` to see what each edit changes.")];
  if (changes?.stamp !== status.stamp)
    return [paragraph(changesTrouble ? `Not compared yet: ${changesTrouble.message}.` : "Comparing…", "faint")];
  const [first, newest] = changes.revisions;
  if (first === newest && status.refusal)
    return [paragraph("The saved files are compared once their errors are mended.")];
  if (first === newest)
    return [paragraph("Nothing has been edited. Save a file, and this shows whose day it changes.")];
  return [
    paragraph(`From revision ${first} to revision ${newest}, as \`townclock diff\` would say.`, "faint"),
    ...changes.summary.map((line) => paragraph(line)),
    ...changes.groups.flatMap(describeGroup),
    changes.more_groups > 0 && paragraph(`and ${changes.more_groups} more groups, which \`townclock diff\` lists`),
    ...changes.warnings.flatMap(({ title, problems }) => [
      element("h3", { className: "names" }, title),
      element("ul", {}, ...problems.map(describeProblem)),
    ]),
  ];
}

export function startChanges() {
  startFeed({
    what: "changes",
    question: () => (state.view === "changes" && state.status?.is_watching ? { content: state.status.stamp } : null),
    take(/** @type {Changes} */ changes) {
      update({ changes });
      return Infinity;
    },
  });
  watch(["status", "changes", "changesTrouble"], () => {
    fill(byId("changes-view"), element("h2", {}, "Since the server started"), ...describeChanges());
  });
}
