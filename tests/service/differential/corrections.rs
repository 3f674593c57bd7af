//! The ways in which the work tree is meant to differ from the release. Any other difference fails.

use serde_json::Value;

use super::compare::Difference;
use super::content::Edit;
use super::history::{Load, Past};
use super::protocol::{list, text};
use super::recording::Call;

pub struct Correction {
    pub name: &'static str,
    pub reason: &'static str,
    /// Keep it narrow: it hides every mistake that it matches.
    pub applies: fn(&Case) -> bool,
    pub effect: Effect,
}

/// One difference, and what led to it.
pub struct Case<'a> {
    /// With the request and the release's reply.
    pub call: &'a Call,
    pub difference: &'a Difference,
    /// Of the call's world, with this call in it.
    pub past: &'a Past,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Only this value differs, and the comparison goes on.
    PassOver,
    /// The two worlds differ from here on, and are next compared once the game has started afresh, as it does several
    /// times. For a write of content, the game ends.
    Part,
}

/// The first that applies counts.
pub const CORRECTIONS: &[Correction] = &[
    Correction {
        name: "a load lists other changes",
        reason: "under changed content a load disturbs fewer NPCs, and its reply says so",
        applies: |case| {
            case.call.method == "LoadWorld"
                && case.difference.path.starts_with("/change")
                && case.past.loads.last().is_some_and(Load::is_under_changed_content)
        },
        effect: Effect::PassOver,
    },
    Correction {
        name: "a load adopts changed content",
        reason: "the release placed an NPC by its schedule if anything that it used was edited; it now stays where it is",
        applies: |case| case.past.loads.iter().any(Load::is_under_changed_content),
        effect: Effect::Part,
    },
    Correction {
        name: "notes restart nobody",
        reason: "the release restarted an NPC when only the `allow` or `meta` of its block or chain was edited",
        applies: |case| case.past.adopted.iter().any(|edit| edit.changes_only_notes()),
        effect: Effect::Part,
    },
    Correction {
        name: "under unchanged content a load places nobody",
        reason: "the release took some sound states for senseless, such as standing where a removed item had been",
        applies: |case| case.past.loads.iter().any(Load::has_placed_under_unchanged_content),
        effect: Effect::Part,
    },
    Correction {
        name: "a queue outlasts a replaced item",
        reason: "the release sent a waiter to the back when the only item for it gave way to the content's of the same id",
        applies: |case| {
            let is_queued = |command: &Value| command["activityChanged"]["state"] == "NPC_STATE_QUEUED";
            let is_a_new_item = |edit: &Edit| edit.section == "items" && edit.before.is_null();
            case.past
                .adopted
                .last()
                .is_some_and(|edit| is_a_new_item(edit) && text(&edit.after["id"]).starts_with("added"))
                && list(&case.call.reply["commands"]).iter().any(is_queued)
        },
        effect: Effect::Part,
    },
    Correction {
        name: "a refused key has no echoes",
        reason: "the release also blamed whatever used the part of an entity that the contract had refused",
        applies: |case| {
            let refusals = [&case.difference.release, &case.difference.work_tree];
            let [was, is] = refusals.map(violations);
            let codes = refusals.map(|it| [&it["http"], &it["status"]["code"], &it["status"]["details"][0]["reason"]]);
            let is_an_echo = |it: &&Value| it["reason"] != "CONTRACT";
            let kept = was.iter().filter(|it| !is_an_echo(it));
            case.call.method == "PutEntity"
                && codes[0] == codes[1]
                && (1..was.len()).contains(&is.len())
                && kept.map(|it| [&it["field"], &it["reason"]]).eq(is.iter().map(|it| [&it["field"], &it["reason"]]))
        },
        effect: Effect::PassOver,
    },
];

fn violations(refusal: &Value) -> &[Value] {
    list(&refusal["status"]["details"][1]["fieldViolations"])
}
