//! The ways in which the work tree is meant to differ from the release. Any other difference fails.

use serde_json::Value;

use super::compare::Difference;
use super::content::{Edit, Features, open_ended_blocks};
use super::history::{Load, Past};
use super::incidents::moment_of;
use super::protocol::{list, text};
use super::recording::Call;
use crate::support::number;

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
    /// The work tree's.
    pub reply: &'a Value,
    pub difference: &'a Difference,
    /// Of the call's world, with this call in it.
    pub past: &'a Past,
    /// Of the content, up to this call.
    pub features: &'a Features,
}

impl Case<'_> {
    /// The release's and the work tree's entry of this list, if the difference is in one. Else both are null.
    fn entries(&self, list: &str) -> [&Value; 2] {
        let index = self.index_in(list);
        [&self.call.reply, self.reply].map(|reply| index.map_or(&Value::Null, |index| &reply[list][index]))
    }

    /// An NPC that nobody watches may have gone another way long before, and have taken another's seat since.
    fn shows_what_npcs_did(&self) -> bool {
        let part = self.difference.path.split('/').nth(1).unwrap_or_default();
        let follows_from_it = [
            "commands",
            "cursor",
            "npc",
            "npcs",
            "claims",
            "results",
            "reachedTime",
            "hasMore",
            "nextPageToken",
            "changes",
            "changeCount",
        ];
        follows_from_it.contains(&part) || self.difference.path.ends_with("/cursor/sequence")
    }

    /// A block of the content, or of the schedule that the request brings along.
    fn is_open_ended(&self, block: &str) -> bool {
        let request = &self.call.request;
        let request = self.index_in("responses").map_or(request, |index| &request["requests"][index]);
        let inline = serde_json::from_str(text(&request["scheduleJson"])).unwrap_or_default();
        open_ended_blocks(&inline).any(|id| id == block) || self.features.open_ended_blocks.contains(block)
    }

    fn index_in(&self, list: &str) -> Option<usize> {
        self.difference.path.strip_prefix(&format!("/{list}/"))?.split('/').next()?.parse().ok()
    }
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
    Correction {
        name: "a block may say more",
        reason: "the release refused `with` on a travel block, and an open end at any priority but 0",
        applies: |case| {
            let was = violations(&case.call.reply["refusal"]);
            let is_lifted = |violation: &Value| {
                let description = text(&violation["description"]);
                ["may leave out `end`", "this one is `travel`; remove `with`"].iter().any(|it| description.contains(it))
            };
            case.call.method == "PutEntity"
                && case.reply["refusal"].is_null()
                && !was.is_empty()
                && was.iter().all(is_lifted)
        },
        effect: Effect::Part,
    },
    Correction {
        name: "a removed added item is ignored",
        reason: "the release rejected an input that named one, though it ignored the same for an authored item",
        applies: |case| {
            let Some(index) = case.index_in("results") else { return false };
            let mut bodies = case.call.request["inputs"][index].as_object().unwrap().values();
            case.entries("results").map(|it| text(&it["outcome"]))
                == ["INPUT_OUTCOME_REJECTED", "INPUT_OUTCOME_IGNORED"]
                && bodies.any(|body| case.past.incidents.removed_items.contains(text(&body["itemId"])))
        },
        effect: Effect::PassOver,
    },
    Correction {
        name: "temporary values nest",
        reason: "when an `until` ended inside a longer one, the release forgot the longer one's value",
        applies: |case| case.past.incidents.has_uncovered_a_value,
        effect: Effect::Part,
    },
    Correction {
        name: "a retry outlasts a time-out",
        reason: "the release never tried again if a dismount timed out in the second of the retry",
        applies: |case| {
            let ([_, command], [npc, _]) = (case.entries("commands"), case.entries("npcs"));
            let time_outs = &case.past.incidents.dismounts_timed_out;
            let is_since_its_failure =
                |(id, time): &(String, i64)| npc["id"] == **id && *time > number(&npc["lastFailure"]["time"]);
            time_outs.contains(&moment_of(command))
                || (npc["doing"]["state"] == "NPC_STATE_RETRYING" && time_outs.iter().any(is_since_its_failure))
        },
        effect: Effect::Part,
    },
    Correction {
        name: "a held clock stops nothing",
        reason: "within one second the release began no second lap, drew no new numbers, and switched a branch only once",
        applies: |case| {
            let (command, incidents) = (case.entries("commands")[1], &case.past.incidents);
            let is_a_switch = text(&command["cancel"]["reason"]).starts_with("its target");
            let is_an_order = command["perform"].is_object() || command["navigate"].is_object();
            ((is_an_order || is_a_switch) && incidents.reports_at_once.contains(&moment_of(command)))
                || (is_a_switch && incidents.moves_at_once.contains(&number(&command["time"])))
                || (case.difference.path.ends_with("/chainId") && incidents.last_move == Some(incidents.now))
        },
        effect: Effect::Part,
    },
    Correction {
        name: "a removed target is far at once",
        reason: "the release switched a branch only once in a second, so an NPC at the threshold left later",
        applies: |case| {
            let [_, is] = case.entries("npcs");
            case.difference.path.ends_with("/placement/position")
                && case.past.incidents.has_just_removed_an_object
                && text(&is["doing"]["why"]).ends_with("so it counts as far")
        },
        effect: Effect::Part,
    },
    Correction {
        name: "every new partner is faced",
        reason: "the release sent no `face` to a body when only its partner had changed, until something else happened to it",
        applies: |case| {
            let [was, is] = case.entries("commands");
            is["face"].is_object() && !(was["face"].is_object() && moment_of(was) == moment_of(is))
        },
        effect: Effect::Part,
    },
    Correction {
        name: "no activity begins on the way out",
        reason: "the release could send `begin_activity` after the `navigate` that led away from it",
        applies: |case| {
            let [was, _] = case.entries("commands");
            was["beginActivity"].is_object() && case.past.incidents.journeys_ordered.contains(&moment_of(was))
        },
        effect: Effect::Part,
    },
    Correction {
        name: "a failed journey backs off",
        reason: "the release tried again after one second, for the sake of a `distance_check` that was no longer running",
        applies: |case| {
            let [was, _] = case.entries("commands");
            let (npc, time) = moment_of(was);
            case.past.incidents.journeys_failed.contains(&(npc, time - 1))
        },
        effect: Effect::Part,
    },
    Correction {
        name: "a load remembers who meets whom",
        reason: "in the second of a load, the release chose seats as though those who sat already had no guests",
        applies: |case| {
            let is_meeting = |npc: &Value| npc["doing"]["block"]["withNpcIds"].is_array() || npc["company"].is_object();
            case.past.loads.last().is_some_and(|load| load.time == case.past.incidents.now)
                && case.entries("npcs").into_iter().any(is_meeting)
        },
        effect: Effect::Part,
    },
    Correction {
        name: "a moved item restarts only those at it",
        reason: "the release also restarted a holder who had since walked off on a patrol",
        applies: |case| {
            let [was, is] = case.entries("commands");
            let item = text(&was["activityChanged"]["itemId"]).to_owned();
            !item.is_empty()
                && case.past.incidents.items_moved.contains(&(item, number(&was["time"])))
                && moment_of(was) != moment_of(is)
        },
        effect: Effect::Part,
    },
    Correction {
        name: "an answer tests each link when it is reached",
        reason: "the release planned routes, leads and `next_change_time` with the links as they were at the departure",
        applies: |case| {
            case.features.gates
                && ["ResolveActivity", "BatchResolveActivity", "GetTimeline"].contains(&&*case.call.method)
                && !case.call.is_refused()
        },
        effect: Effect::PassOver,
    },
    Correction {
        name: "a check tests each link when it is reached",
        reason: "the release did not warn of a link that shuts before an NPC gets to it, and did of one that opens in time; \
                 so it also had an NPC wait for company at a block that the NPC never reaches",
        applies: |case| {
            let is_out_of_reach = |block: &str| {
                let mut issues = [&case.call.reply, case.reply].into_iter().flat_map(|reply| list(&reply["issues"]));
                issues.any(|it| it["code"] == "travel_too_long" && it["pointer"] == format!("{block}/location"))
            };
            let is_of_the_way = |issue: &Value| match text(&issue["code"]) {
                "one_sided_meeting" => text(&issue["pointer"]).split("/with").next().is_some_and(is_out_of_reach),
                code => code == "travel_too_long",
            };
            let others = |reply| codes_but_for(reply, |it| is_of_the_way(it) || is_of_a_later_check(it));
            case.features.gates
                && case.difference.path.starts_with("/issues")
                && others(&case.call.reply) == others(case.reply)
        },
        effect: Effect::PassOver,
    },
    Correction {
        name: "a later block is judged by today",
        reason: "the release judged a block without an end by yesterday, until it started",
        applies: |case| {
            let Some((block, field)) = case.difference.path.rsplit_once('/') else { return false };
            let [was, is] = [&case.call.reply, case.reply].map(|reply| reply.pointer(block).unwrap_or(&Value::Null));
            let is_a_loser = |it: &Value| {
                ["NOT_NOW", "WRONG_DAY", "FACT_MISMATCH"].iter().any(|end| text(&it["verdict"]).ends_with(end))
            };
            block.contains("/evidence/")
                && field != "blockId"
                && is_a_loser(was)
                && is_a_loser(is)
                && case.is_open_ended(text(&is["blockId"]))
        },
        effect: Effect::PassOver,
    },
    Correction {
        name: "a check warns of more",
        reason: "the release passed over these mistakes, and took a long block for one even where it only fills the day",
        applies: |case| {
            // In a batch, each response has its own.
            let Some((response, _)) = case.difference.path.split_once("/issues") else { return false };
            let [was, is] = [&case.call.reply, case.reply].map(|reply| reply.pointer(response).unwrap_or(&Value::Null));
            codes_but_for(was, is_of_a_later_check) == codes_but_for(is, is_of_a_later_check)
                && [was, is].into_iter().flat_map(|reply| list(&reply["issues"])).any(is_of_a_later_check)
        },
        effect: Effect::PassOver,
    },
    Correction {
        name: "placing respects locks",
        reason: "the release placed an NPC at its block even if the facts cut that off from its home",
        applies: |case| {
            let [was, is] = case.entries("npcs");
            let is_at_home = is["placement"]["locationId"] == is["places"]["home"];
            case.features.locks
                && is_at_home
                && is["doing"]["state"] == "NPC_STATE_NO_ROUTE"
                && was["doing"]["state"] != is["doing"]["state"]
        },
        effect: Effect::Part,
    },
    Correction {
        name: "a traveller tests each link when it is reached",
        reason: "the release let an NPC cross a link that had shut since it set out, and kept one at home though a link would have opened",
        applies: |case| case.features.gates && case.shows_what_npcs_did(),
        effect: Effect::Part,
    },
    Correction {
        name: "a follower keeps to its leader",
        reason: "the release sent a `seek` with `follow` ahead to the destination of a leader who was on a road",
        applies: |case| case.features.followers && case.shows_what_npcs_did(),
        effect: Effect::Part,
    },
];

fn codes_but_for(reply: &Value, is_left_out: impl Fn(&Value) -> bool) -> Vec<Value> {
    list(&reply["issues"]).iter().filter(|it| !is_left_out(it)).map(|it| it["code"].clone()).collect()
}

fn is_of_a_later_check(issue: &Value) -> bool {
    ["accidental_override", "no_schedule", "never_finishes", "long_wrap", "carried_off"].contains(&text(&issue["code"]))
        || ["has no items at all", "nobody ever works", "next to block"]
            .iter()
            .any(|it| text(&issue["message"]).contains(it))
}

fn violations(refusal: &Value) -> &[Value] {
    list(&refusal["status"]["details"][1]["fieldViolations"])
}
