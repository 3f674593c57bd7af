//! How the game answers orders: on time, early, late, twice, with a failure, or never.

use serde_json::{Value, json};

use super::super::protocol::list;
use super::dice::Dice;
use crate::support::number;

#[derive(Default)]
pub struct Orders {
    /// How many orders in a hundred are not simply reported on time.
    pub unreliability: i64,
    /// Inputs, with the times at which they are due.
    answers: Vec<(i64, Value)>,
}

impl Orders {
    pub fn hear(&mut self, command: &Value, dice: &mut Dice) {
        let (time, npc) = (number(&command["time"]), &command["npcId"]);
        let stops = list(&command["navigate"]["trip"]["stops"]);
        let done_at = match (stops.last(), command.get("perform")) {
            (Some(destination), _) => number(&destination["time"]),
            (None, Some(perform)) if perform["holds"] != true || dice.chance(5) => {
                time + number(&perform["expectedSeconds"])
            }
            // Most reports of an order that is over are never sent.
            _ => {
                if (command.get("cancel").is_some() || command.get("place").is_some()) && dice.chance(80) {
                    self.answers.retain(|(_, input)| input["report"]["npcId"] != *npc);
                }
                return;
            }
        };
        let report = json!({"report": {"npcId": npc, "sequence": command["sequence"]}});
        if !dice.chance(self.unreliability) {
            return self.answers.push((done_at, report));
        }
        let midway = time + dice.below((done_at - time).max(0) + 1);
        match dice.below(9) {
            0 | 1 => {}
            2..=4 => {
                let reason = dice.pick(&["", "blocked"]);
                let failure = json!({"npcId": npc, "sequence": command["sequence"], "failed": true, "reason": reason});
                self.answers.push((midway, json!({"report": failure})));
            }
            5 => self.answers.push((done_at + dice.below(4000), report)),
            6 => self.answers.extend([(done_at, report.clone()), (done_at + dice.below(600), report)]),
            // It tells of its progress, which for the last stop is its arrival.
            7 if !stops.is_empty() => {
                let moved = json!({"moved": {"npcId": npc, "locationId": dice.pick(stops)["locationId"]}});
                self.answers.extend([(midway, moved), (done_at, report)]);
            }
            _ => self.answers.push((midway, report)),
        }
    }

    pub fn next_due(&self) -> Option<i64> {
        self.answers.iter().map(|(time, _)| *time).min()
    }

    pub fn take_due(&mut self, now: i64) -> Vec<(i64, Value)> {
        self.answers.extract_if(.., |(time, _)| *time <= now).collect()
    }
}
