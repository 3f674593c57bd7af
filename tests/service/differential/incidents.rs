//! What a world's calls and the release's replies show to have happened in it, as far as a correction asks.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::protocol::{list, text};
use super::recording::Call;
use crate::support::number;

/// An NPC's id, and a second.
pub type Moment = (String, i64);

pub fn moment_of(command: &Value) -> Moment {
    (text(&command["npcId"]).to_owned(), number(&command["time"]))
}

#[derive(Clone, Default)]
pub struct Incidents {
    pub now: i64,
    pub removed_items: BTreeSet<String>,
    pub dismounts_timed_out: BTreeSet<Moment>,
    pub journeys_ordered: BTreeSet<Moment>,
    pub journeys_failed: BTreeSet<Moment>,
    /// Each item that the game moved, and when.
    pub items_moved: BTreeSet<(String, i64)>,
    /// Each report that came in the second in which the last call ended.
    pub reports_at_once: BTreeSet<Moment>,
    /// The seconds in which a call ended, and the next one moved something.
    pub moves_at_once: BTreeSet<i64>,
    pub last_move: Option<i64>,
    /// In the last call that could move the clock.
    pub has_just_removed_an_object: bool,
    /// A value with an `until` has ended on top of one that lasts longer.
    pub has_uncovered_a_value: bool,
    /// For each fact or schedule, and whose it is: when its temporary values end, the top one last.
    ends: BTreeMap<String, Vec<i64>>,
    /// The open `navigate` and `dismount` orders, by sequence.
    orders: BTreeMap<i64, Value>,
}

impl Incidents {
    /// What a save carries along, whichever server wrote it.
    pub fn in_a_save(&self) -> Self {
        Self { ends: self.ends.clone(), removed_items: self.removed_items.clone(), ..Self::default() }
    }

    pub fn follow(&mut self, Call { method, request, reply, .. }: &Call) {
        let commands = list(&reply["commands"]);
        for command in commands {
            if command["navigate"].is_object() || command["perform"]["action"]["action"] == "dismount" {
                self.orders.insert(number(&command["sequence"]), command.clone());
                self.journeys_ordered.extend(command["navigate"].is_object().then(|| moment_of(command)));
            } else if let Some(order) = self.orders.remove(&number(&command["cancel"]["sequence"]))
                && command["cancel"]["reason"] == "it timed out"
            {
                let is_a_journey = order["navigate"].is_object();
                if is_a_journey { &mut self.journeys_failed } else { &mut self.dismounts_timed_out }
                    .insert(moment_of(command));
            }
        }
        let reached = match &**method {
            "Advance" => number(&reply["reachedTime"]),
            "CreateWorld" | "LoadWorld" | "Jump" => number(&reply["world"]["time"]),
            _ => return,
        };
        let results = list(&request["inputs"]).iter().zip(list(&reply["results"]));
        let applied = results.filter(|(_, result)| result["outcome"] == "INPUT_OUTCOME_APPLIED");
        let mut timed: Vec<_> =
            applied.map(|(it, _)| (it["at"].as_i64().unwrap_or(reached).max(self.now), it)).collect();
        timed.sort_by_key(|(time, _)| *time);
        self.has_just_removed_an_object = timed.iter().any(|(_, input)| input["removeObject"].is_object());
        timed.into_iter().for_each(|(time, input)| self.apply(time, input));
        self.end_values_by(reached);
        self.now = reached;
    }

    fn apply(&mut self, time: i64, input: &Value) {
        self.end_values_by(time);
        let Some((kind, body)) = input.as_object().unwrap().iter().find(|(_, body)| body.is_object()) else { return };
        if time == self.now && kind == "report" {
            self.reports_at_once.insert((text(&body["npcId"]).to_owned(), time));
        } else if ["moved", "removeObject"].contains(&&**kind) {
            self.moves_at_once.extend((time == self.now).then_some(time));
            self.last_move = Some(time);
        }
        match &**kind {
            "removeItem" => _ = self.removed_items.insert(text(&body["itemId"]).to_owned()),
            "moved" => _ = self.items_moved.insert((text(&body["itemId"]).to_owned(), time)),
            "report" => {
                let order = self.orders.remove(&number(&body["sequence"]));
                let has_failed = body["failed"] == true && order.is_some_and(|it| it["navigate"].is_object());
                self.journeys_failed.extend(has_failed.then(|| (text(&body["npcId"]).to_owned(), time)));
            }
            "setFact" | "assignSchedule" => {
                let ends = self.ends.entry(format!("{}/{}", text(&body["factId"]), text(&body["npcId"]))).or_default();
                let is_unset =
                    body["clear"] == true || (kind == "assignSchedule" && text(&body["scheduleId"]).is_empty());
                let until = body["until"].as_i64().filter(|_| !is_unset);
                ends.retain(|end| until.is_some_and(|until| *end > until));
                ends.extend(until);
            }
            _ => {}
        }
    }

    fn end_values_by(&mut self, time: i64) {
        for ends in self.ends.values_mut() {
            while ends.pop_if(|end| *end <= time).is_some() {
                self.has_uncovered_a_value |= !ends.is_empty();
            }
        }
    }
}
