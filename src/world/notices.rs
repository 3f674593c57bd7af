//! Telling subscribers what NPCs do, embodied or not.

use std::collections::BTreeSet;

use super::state::Failure;
use super::{CommandKind, World};
use crate::content::{Id, ItemId, LocationId, NpcId};

#[derive(Debug, Default)]
pub struct Subscriptions {
    pub everyone: bool,
    pub npcs: BTreeSet<NpcId>,
    pub locations: BTreeSet<Id>,
}

impl World {
    /// A location's subscribers also hear of those who are bound for it or passing through.
    fn is_watched(&self, id: NpcId) -> bool {
        let npc = self.npc(id);
        let stops = npc.journey.iter().flat_map(|journey| &journey.stops).map(|(location, _)| *location);
        self.subscriptions.npcs.contains(&id) || self.is_watched_at(stops.chain(npc.location))
    }

    /// Whether the game hears of everyone who is at or between these.
    pub(super) fn is_watched_at(&self, mut places: impl Iterator<Item = LocationId>) -> bool {
        let Subscriptions { everyone, locations, .. } = &self.subscriptions;
        *everyone || (!locations.is_empty() && places.any(|it| locations.contains(self.location_name(it))))
    }

    fn notify(&mut self, id: NpcId, notice: impl FnOnce(&Self) -> Option<CommandKind>) {
        if let Some(notice) = self.is_watched(id).then(|| notice(self)).flatten() {
            self.send(id, notice);
        }
    }

    pub(super) fn notify_activity(&mut self, id: NpcId) {
        self.notify(id, |world| Some(CommandKind::ActivityChanged(Box::new(world.doing(id)))));
    }

    pub(super) fn notify_failure(&mut self, id: NpcId, failure: &Failure) {
        self.notify(id, |_| Some(CommandKind::ActionFailed(failure.clone())));
    }

    /// The game hears of an embodied NPC's trade without subscribing.
    pub(super) fn notify_trade(&mut self, id: NpcId, item: ItemId, table: ItemId) {
        if self.npc(id).is_embodied || self.is_watched(id) {
            self.send(id, CommandKind::Traded { item_id: self.item_name(item), table_id: self.item_name(table) });
        }
    }

    pub(super) fn notify_departure(&mut self, id: NpcId) {
        self.notify(id, |world| world.trip(world.npc(id)).map(CommandKind::Departed));
    }

    /// Only an `arrive_by` block can be late for: any other begins with the walk.
    pub(super) fn notify_arrival(&mut self, id: NpcId) {
        self.notify(id, |world| {
            let npc = world.npc(id);
            let due = npc
                .duty
                .filter(|duty| npc.is_at(duty.location) && npc.stage().is_none() && world.block_of(*duty).arrive_by);
            let is_first_stint = world.active_block(id).is_some_and(|block| block.active_from <= block.start_time);
            let late_seconds = due.filter(|_| is_first_stint).map_or(0, |duty| (world.now() - duty.start).max(0));
            Some(CommandKind::Arrived { location_id: world.location_name(npc.location?).into(), late_seconds })
        });
    }
}
