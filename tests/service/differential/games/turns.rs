//! The calls that move a world's clock.

use serde_json::{Value, json};

use super::super::protocol::list;
use super::dice::{Dice, merged};
use super::{Game, TooManyCommands};
use crate::support::{DAY, HOUR, number};

/// Far below the limits on one reply, and enough to keep a game quick.
const MOST_COMMANDS: usize = 1500;

/// How a chapter is played.
#[derive(Clone, Copy)]
pub struct Pace {
    /// How many turns in a hundred end when the next report is due, which takes embodied NPCs deep into their chains.
    attentiveness: i64,
    /// The most inputs a turn, beside reports.
    meddling: i64,
}

impl Pace {
    pub fn new(dice: &mut Dice) -> Self {
        Self { attentiveness: dice.pick(&[30, 90, 100]), meddling: dice.pick(&[0, 1, 1, 2, 4]) }
    }
}

impl Game {
    pub(super) fn take_turn(&mut self, pace: Pace) -> Result<(), TooManyCommands> {
        let (dice, now) = (&mut self.dice, self.world.now);
        let skip = dice.chance(3);
        let to_time = match self.world.orders.next_due() {
            _ if skip => now + dice.below(DAY),
            Some(due) if dice.chance(pace.attentiveness) => due.max(now) + dice.pick(&[0, 0, 0, 30, 200]),
            // Blocks begin and end on the hour.
            _ if dice.chance(15) => (now.div_euclid(HOUR) + 1) * HOUR - dice.below(2),
            _ => {
                let longest = dice.pick(&[1, 60, 300, 900, 900, HOUR, 3 * HOUR]);
                now + dice.below(longest)
            }
        };
        let mut inputs = self.world.orders.take_due(to_time);
        let scene = self.world.scene(self.style);
        // Few embodied NPCs get from the start of a wander to a sale within one chapter.
        for shopper in scene.npcs.iter().filter(|npc| npc.get("variables").is_some() && npc["embodied"] != true) {
            if dice.chance(50) {
                inputs.push((now, json!({"embody": {"npcId": shopper["id"]}})));
            }
        }
        for _ in 0..dice.below(pace.meddling + 1) {
            let time = if dice.chance(30) { now - 5 + dice.below(to_time - now + 10) } else { to_time };
            inputs.push((time, scene.input(dice)));
        }
        // See `Client::call` for what a request with a budget must leave out.
        let has_budget = !skip && dice.chance(4);
        let timed = |(time, input)| merged(input, json!({"at": (time != to_time && !has_budget).then_some(time)}));
        let inputs: Vec<Value> = inputs.into_iter().map(timed).collect();
        self.world.request_number += 1;
        self.advance(json!({
            "toTime": to_time, "inputs": inputs, "skip": skip.then_some(true), "maxEvents": has_budget.then_some(40),
            "requestNumber": (!has_budget).then_some(self.world.request_number),
        }))
    }

    pub(super) fn advance(&mut self, request: Value) -> Result<(), TooManyCommands> {
        let request = merged(json!({"worldId": self.world.id, "epoch": self.world.cursor["epoch"]}), request);
        let call = self.session.call("Advance", request);
        assert!(!call.is_refused(), "the release answered {} with {}", call.request, call.reply);
        let (commands, reached) = (list(&call.reply["commands"]), number(&call.reply["reachedTime"]));
        if commands.len() > MOST_COMMANDS
            || call.reply["hasMore"] == true
            || call.request["toTime"].as_i64() > Some(reached)
        {
            self.session.recording.calls.pop();
            return Err(TooManyCommands);
        }
        commands.iter().for_each(|command| self.world.orders.hear(command, &mut self.dice));
        self.world.now = reached;
        self.world.cursor = call.reply["cursor"].clone();
        // As if the reply was lost.
        if call.request.get("requestNumber").is_some() && self.dice.chance(2) {
            let request = call.request.clone();
            self.session.call("Advance", request);
        }
        Ok(())
    }

    pub(super) fn jump(&mut self) {
        let time = self.world.now + self.dice.below(3 * DAY) - DAY;
        let request = json!({"worldId": self.world.id, "epoch": self.world.cursor["epoch"], "time": time});
        let reply = &self.session.call("Jump", request).reply;
        self.world.begin_epoch(reply);
        list(&reply["commands"]).iter().for_each(|command| self.world.orders.hear(command, &mut self.dice));
    }

    /// Makes a call that must be refused, and must leave the world as it is.
    pub(super) fn make_a_mistake(&mut self) {
        let world = &self.world;
        let last = self.session.recording.calls.last().unwrap();
        let (method, request) = match self.dice.below(4) {
            0 if !world.stale_epoch.is_null() => {
                ("Advance", json!({"epoch": world.stale_epoch, "toTime": world.now + HOUR}))
            }
            1 if last.request.get("requestNumber").is_some() => {
                ("Advance", merged(last.request.clone(), json!({"toTime": world.now + HOUR})))
            }
            2 => ("LoadWorld", json!({"data": "bm8gc2F2ZQ=="})),
            _ => ("CreateWorld", json!({})),
        };
        self.session.call(method, merged(request, json!({"worldId": world.id})));
    }
}
