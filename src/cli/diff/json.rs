//! A diff as data.

use serde_json::{Value, json};

use crate::diff::{Change, Diff, Group};
use crate::time::MINUTE;

pub fn of(diff: &Diff) -> Value {
    json!({
        "differs": !diff.is_empty(),
        "changed": diff.changed.iter().map(group).collect::<Vec<_>>(),
        "added": diff.added,
        "removed": diff.removed,
        "new_warnings": diff.new_warnings,
        "gone_warnings": diff.gone_warnings,
        "unfollowed": diff.unfollowed,
        "complete": diff.is_complete,
    })
}

fn group(Group { npcs, news }: &Group) -> Value {
    let mut group = json!({"npcs": npcs, "changes": news.changes.iter().map(change).collect::<Vec<_>>()});
    if let Some([old, new]) = news.jitter.map(|both| both.map(|seconds| seconds as f64 / MINUTE as f64)) {
        group["jitter_minutes"] = json!({"old": old, "new": new});
    }
    group
}

fn change(Change { case, also_on, from, until, states: [old, new] }: &Change) -> Value {
    let facts: Value = case.facts.iter().map(|it| (it.fact.as_str(), it.value.as_str())).collect();
    json!({
        "day": case.day,
        "also_on_days": also_on,
        "facts": facts,
        "seed": case.seed,
        "start_time": from,
        "end_time": until,
        "old": old,
        "new": new,
    })
}
