//! An NPC's state as a sentence.

use super::World;
use super::actions::behaviour;
use super::search::Search;
use super::state::{Cause, Phase, Stage};
use crate::content::NpcId;
use crate::problem::{listed, quoted};
use crate::time::{Clock, Time};

pub const DESPAWNED: &str = "despawned, until it is spawned";

impl World {
    pub(super) fn why(&self, id: NpcId) -> String {
        let npc = self.npc(id);
        let name = |location| quoted(self.location_name(location));
        let clock = |time: Time| Clock::of(time);
        let cause = match (&npc.rare().interrupt, npc.duty) {
            (Some(interrupt), _) => format!("interrupt {}", quoted(interrupt)),
            _ if let Some(need) = npc.need() => format!("need {}", quoted(&self.content.needs.names[need])),
            (None, Some(duty)) => format!("block {}", quoted(&self.block_of(duty).id)),
            (None, None) => "the last block".to_owned(),
        };
        let failure = npc
            .rare()
            .last_failure
            .as_ref()
            .map(|it| format!("{} failed: {}", it.action, it.detail))
            .unwrap_or_default();
        match (npc.phase, npc.duty) {
            (Phase::Despawned, _) => DESPAWNED.to_owned(),
            (Phase::Suspended, _) => "suspended, until it is resumed".to_owned(),
            (Phase::Travelling, _) => {
                format!("on the way to {} for {cause}", self.destination(id).map(name).unwrap_or_default())
            }
            (Phase::NoRoute, Some(duty)) => {
                let from = npc.location.unwrap_or(duty.location);
                self.traveller(id).explain_no_path(from, duty.location, self.now(), |it| self.location_name(it))
            }
            (Phase::Waiting, Some(duty)) if self.now() < duty.start => {
                format!("early for {cause}, which starts at {}", clock(duty.start))
            }
            (Phase::Waiting, Some(duty)) => format!("{} is closed", name(duty.location)),
            (Phase::Queued, Some(duty)) => {
                let place = self
                    .queue_at(duty.location)
                    .filter(|it| self.npc(*it).phase == Phase::Queued)
                    .take_while(|it| *it != id)
                    .count();
                let taken =
                    Search::for_step(self, id).map(|search| search.describe(Cause::NoFreeSlot)).unwrap_or_default();
                format!("{taken}; number {} in the queue there", place + 1)
            }
            (Phase::Retrying, _) => format!("{failure}; trying again by {}", clock(npc.ends_at)),
            (Phase::GaveUp, _) => format!("{failure}; gave up on {cause}"),
            (Phase::Active, _) if npc.task.stage == Stage::Pause => {
                format!("a lap of {cause} took no time; trying again by {}", clock(npc.ends_at))
            }
            (Phase::Active, _) if npc.task.stage == Stage::Meet => {
                format!(
                    "waiting for {} to come to {cause}",
                    listed(self.awaited(id).iter().map(|npc| self.npc_name(*npc)))
                )
            }
            (Phase::Active, _) if self.fallback_depth(npc).is_some() => {
                format!("{failure}; falling back on another chain for {cause}")
            }
            (Phase::Active, _) if let Some(remark) = self.remark(id) => format!("{cause} is active; {remark}"),
            (Phase::Active, _) => format!("{cause} is active"),
            _ if self.schedule_of(id).is_none() => "it has no schedule".to_owned(),
            _ => "no block is active".to_owned(),
        }
    }

    fn remark(&self, id: NpcId) -> Option<String> {
        let npc = self.npc(id);
        let own = self.current_scene(id).and_then(|scene| behaviour(scene.action.action).remark(&scene));
        let mut checks = npc.rare().checks.iter().filter_map(|check| self.scene(id, npc, check.cursor));
        own.or_else(|| checks.find_map(|scene| scene.sight().err()).map(|why| format!("{why}, so it counts as far")))
    }
}
