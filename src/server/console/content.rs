//! What the page says of the content itself: its problems, and what edits have changed.

use serde_json::{Value, json};

use super::stamp;
use crate::diff::wording::{Wording, cells, jitter, names};
use crate::diff::{Change, Diff, Group};
use crate::problem::Problem;
use crate::store::Revision;

const MOST_PROBLEMS: usize = 200;
const MOST_GROUPS: usize = 200;
const MOST_CHANGES_A_GROUP: usize = 100;

/// The errors first, each with its line cut around the part at fault.
pub fn problems<'a>(problems: impl IntoIterator<Item = &'a Problem>) -> Value {
    let (errors, warnings): (Vec<_>, Vec<_>) = problems.into_iter().partition(|problem| problem.is_error());
    errors.into_iter().chain(warnings).take(MOST_PROBLEMS).map(problem).collect()
}

fn problem(problem: &Problem) -> Value {
    let Problem { code, severity, message, file, line, column, hint, snippet, .. } = problem;
    let source = snippet.as_ref().map(|line| {
        [line.text.get(..line.span.start), line.text.get(line.span.clone()), line.text.get(line.span.end..)]
            .map(Option::unwrap_or_default)
    });
    let cell = snippet.as_ref().and_then(|it| it.cell.as_deref());
    let place = match (cell, line) {
        (Some(cell), _) => format!("{file}, {cell}"),
        (None, 0) => file.clone(),
        (None, _) => format!("{file}:{line}:{column}"),
    };
    let message = cell.and_then(|cell| message.strip_prefix(cell)?.strip_prefix(": ")).unwrap_or(message);
    json!({"code": code, "severity": severity, "place": place, "message": message, "hint": hint, "source": source})
}

/// What `townclock diff` would say.
pub fn changes(old: &Revision, new: &Revision) -> Value {
    let diff = Diff::between([&old.town, &new.town], [&old.project.document, &new.project.document]);
    let wording = Wording { diff: &diff, calendars: [old, new].map(|it| &it.town.content.calendar) };
    let group = |Group { npcs, news }: &Group| {
        let every_day = news.jitter.map(jitter).map(|[was, now]| json!({"days": "every day", "was": was, "now": now}));
        let row = |change: &Change| {
            let [times, was, now] = cells(change);
            json!({"days": wording.days(change), "times": times, "was": was, "now": now, "example": example(change)})
        };
        let rows = every_day.into_iter().chain(news.changes.iter().take(MOST_CHANGES_A_GROUP).map(row));
        let more_rows = news.changes.len().saturating_sub(MOST_CHANGES_A_GROUP);
        json!({"names": names(npcs), "first": npcs.first(), "rows": Value::from_iter(rows), "more_rows": more_rows})
    };
    let warnings =
        wording.warnings().map(|(title, all)| json!({"title": title, "problems": problems(all.iter().copied())}));
    json!({
        "stamp": stamp(new),
        "revisions": [old.number, new.number],
        "summary": wording.summary(),
        "groups": Value::from_iter(diff.changed.iter().take(MOST_GROUPS).map(group)),
        "more_groups": diff.changed.len().saturating_sub(MOST_GROUPS),
        "warnings": Value::from_iter(warnings),
    })
}

/// A scratch world that has the change. None if it needs a fact that such a world cannot be given.
fn example(Change { case, from, .. }: &Change) -> Option<Value> {
    let facts: Value = case.facts.iter().map(|it| (it.fact.as_str(), it.value.as_str())).collect();
    let can_be_shown = case.facts.iter().all(|it| !it.is_own && it.is_allowed[1]);
    can_be_shown.then(|| json!({"time": from, "facts": facts, "seed": case.seed.to_string()}))
}
