//! Moving a running world to new content. Only those whose own block, route or item was edited are disturbed.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::World;
use super::state::{InterruptTarget, NEVER, Phase, Stage, Target, Whereabouts};
use super::translate::{ItemEdit, Renumbering, Translation};
use crate::content::{ChainId, Content, ItemId, LocationId, NpcId};
use crate::time::Time;

const EDITED: &str = "the content changed";

impl World {
    pub fn adopt(&mut self, content: Arc<Content>) {
        let old = self.content.clone();
        let translation = Translation::new(&old, &content, &self.state);
        // What cannot go on is stopped first, while the old content can still say what it was.
        self.npc_ids().for_each(|npc| self.stop_coasting(npc));
        self.clear_edited_items(&translation);
        self.end_interrupts_where(|interrupt| {
            let has_lost_its_marks = matches!(&interrupt.target, Some(InterruptTarget::Marks(location, _)) if !translation.has_same_interior(*location));
            has_lost_its_marks || interrupt.chain.is_some_and(|chain| translation.chain(chain).is_none())
        });
        for id in self.npc_ids() {
            if translation.npc(id).is_none() {
                self.despawn(id, "it was removed from the content");
            } else if !self.is_untouched(id, &translation) {
                self.stop_for_edit(id, &translation);
            }
        }

        let travellers = self.npc_ids().filter(|id| self.npc(*id).is_moving_between_locations());
        let roads: Vec<_> = travellers.filter_map(|id| Some((translation.npc(id)?, self.roads_ahead(id)))).collect();
        let newcomers = self.translate(&translation, content.clone());
        for (id, before) in roads {
            if self.roads_ahead(id) != before {
                self.stop_task(id, EDITED);
            }
        }
        self.go_on_under_new_content(newcomers);
    }

    /// Everyone looks at their schedule, claims and queue again.
    pub(super) fn go_on_under_new_content(&mut self, newcomers: Vec<NpcId>) {
        for id in self.npc_ids() {
            self.resume_under_new_content(id);
        }
        newcomers.into_iter().for_each(|npc| self.place_by_schedule(npc));
        let waited_at: BTreeSet<LocationId> = self.state.queues.keys().map(|(location, _)| *location).collect();
        for location in waited_at {
            self.dismiss_hopeless_waiters(location);
            for item in self.items_at(location).collect::<Vec<_>>() {
                self.serve_queue(location, item);
            }
        }
        self.settle();
    }

    fn clear_edited_items(&mut self, translation: &Translation) {
        let added: Vec<ItemId> = self.state.stock.added.keys().copied().collect();
        for item in (0..self.content.items.rows.len() as u32).map(ItemId).chain(added) {
            let whereabouts = self.whereabouts(item);
            let has_lost_its_place =
                matches!(whereabouts, Whereabouts::At(location, _) if translation.location(location).is_none());
            let is_authored = self.content.items.get(item).is_some();
            if whereabouts == Whereabouts::Removed {
                continue;
            } else if translation.item(item).is_none() || (has_lost_its_place && !is_authored) {
                self.remove_item(item);
            } else if has_lost_its_place || translation.item_edit(item) == ItemEdit::Evicting {
                self.clear_item(item, None, EDITED);
            } else if translation.item_edit(item) == ItemEdit::Rearranged {
                for npc in self.holders(item).npcs().collect::<Vec<_>>() {
                    self.stop_task(npc, EDITED);
                    self.stand_up(npc);
                }
            }
        }
    }

    /// Whether its block and what it is running mean the same in the new content.
    fn is_untouched(&self, id: NpcId, translation: &Translation) -> bool {
        let npc = self.npc(id);
        let is_same_chain = |chain: ChainId| translation.is_same_chain(chain);
        let cursors = npc
            .stage()
            .map(|_| npc.task.cursor)
            .into_iter()
            .chain(npc.rare().lacking)
            .chain(npc.rare().checks.iter().map(|check| check.cursor));
        let chains: Vec<ChainId> = cursors.filter_map(|cursor| cursor.chain).chain(self.main_chain(npc)).collect();
        let uses_interior = !chains.is_empty() || npc.is_following_the_interior();
        let stops = npc.journey.iter().flat_map(|journey| &journey.stops).map(|(location, _)| *location);
        npc.duty.is_none_or(|duty| translation.duty(duty).is_some())
            && npc.need().is_none_or(|need| translation.keeps_need(id, need))
            && chains.into_iter().all(is_same_chain)
            && npc.location.is_none_or(|location| !uses_interior || translation.has_same_interior(location))
            && stops
                .chain(npc.location)
                .chain(npc.rare().wait.map(|it| it.location))
                .all(|it| translation.location(it).is_some())
    }

    /// The step's claim and the seat stay, for the edited block to keep if it still wants them.
    fn stop_for_edit(&mut self, id: NpcId, translation: &Translation) {
        self.stop_task(id, EDITED);
        self.forget_announcement(id);
        let npc = self.npc(id);
        let ends = npc.journey.iter().flat_map(|journey| &journey.stops).map(|(location, _)| *location);
        if ends.chain(npc.location).any(|location| translation.location(location).is_none()) {
            self.release_everything(id);
            let npc = self.npc_mut(id);
            (npc.location, npc.position, npc.journey) = (None, None, None);
        }
        self.npc_mut(id).duty = None;
    }

    fn resume_under_new_content(&mut self, id: NpcId) {
        self.timers.set(self.npc(id).ends_at, id);
        self.npc_mut(id).review_at = NEVER;
        self.refresh_subjects(id);
        if self.npc(id).is_absent() {
            return;
        }
        if self.npc(id).rare().assignment.current().is_some_and(|schedule| self.unbound_place(id, *schedule).is_some())
        {
            self.edit_assignment(id, |layers| layers.set(None, None));
        }
        let npc = self.npc(id);
        let holds_unwanted_claim =
            npc.duty.is_some() && npc.step_claim.is_some_and(|claim| !self.suits_step(id, claim.item));
        if holds_unwanted_claim
            || (npc.phase == Phase::Undecided
                && npc.need().is_none()
                && self.look_up(id).is_none_or(|(_, duty)| duty.is_none()))
        {
            self.drop_everything(id, EDITED);
        } else if npc.stage() == Some(Stage::Hold) && npc.step_claim.is_none() && self.has_items_to_claim(id) {
            // The place's objects were the game's, and are now the content's.
            self.drop_everything(id, EDITED);
        }
        self.review_soon(id);
    }

    fn has_items_to_claim(&self, id: NpcId) -> bool {
        self.npc(id).task.aim.target == Some(Target::GamesOwn)
            && self.npc(id).location.is_some_and(|it| !self.is_the_games(it))
    }

    /// For each leg that lies ahead of a traveller: how long it takes, and whether it was open at departure.
    fn roads_ahead(&self, id: NpcId) -> Vec<(Option<Time>, bool)> {
        let npc = self.npc(id);
        let Some(journey) = npc.journey.as_ref().filter(|_| npc.is_moving_between_locations()) else {
            return Vec::new();
        };
        let (links, traveller) = (&self.content.links, self.traveller(id));
        let road = |[(from, _), (to, _)]: &[(LocationId, Time); 2]| {
            let gate = links.leg(*from, *to).and_then(|leg| links.gate(leg));
            (
                traveller.seconds_between(*from, *to),
                gate.is_none_or(|gate| gate.is_open(npc.task.since, traveller.situation)),
            )
        };
        journey.stops[journey.leg(self.now())..].array_windows().map(road).collect()
    }
}
