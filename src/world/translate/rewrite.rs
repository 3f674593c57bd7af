//! Puts a whole world's state through a translation.

use std::sync::Arc;

use super::Translation;
use crate::content::{Content, NeedId, NpcId};
use crate::route::RouteCache;
use crate::world::World;
use crate::world::attention::Attention;
use crate::world::state::{Expiry, FactBook, Holder, InterruptTarget, State};
use crate::world::timers::Timers;

impl World {
    /// Gives the NPCs that the old content did not have.
    pub(in crate::world) fn translate(&mut self, translation: &Translation, content: Arc<Content>) -> Vec<NpcId> {
        let blank = State::new(&content, self.state.settings, self.now());
        let old = std::mem::replace(&mut self.state, blank);
        (self.content, self.timers, self.routes) = (content, Timers::default(), RouteCache::default());
        self.freed.clear();
        self.attention = Attention::new(&self.content);
        let state = &mut self.state;
        (state.last_serial, state.met_locations) = (old.last_serial, translation.met_locations.clone());
        (state.facts, state.stock) = (translation.facts(&old.facts), translation.stock(old.stock));
        let mut is_known = vec![false; state.npcs.len()];
        for (npc, id) in old.npcs.into_iter().zip((0..).map(NpcId)) {
            if let Some(NpcId(index)) = translation.npc(id) {
                (state.npcs[index as usize], is_known[index as usize]) = (translation.npc_state(npc), true);
                let (old_count, new_count) = (translation.old.needs.rows.len(), translation.new.needs.rows.len());
                for (gauge, need) in old.gauges[id.0 as usize * old_count..][..old_count].iter().zip((0..).map(NeedId))
                {
                    if let Some(NeedId(need)) = translation.need(need) {
                        state.gauges[index as usize * new_count + need as usize] = *gauge;
                    }
                }
            }
        }
        state.trackers = old
            .trackers
            .into_iter()
            .filter_map(|(at, npc)| translation.location(at).zip(translation.npc(npc)))
            .collect();
        state.objects = old
            .objects
            .into_iter()
            .filter_map(|(name, (at, position))| Some((name, (translation.location(at)?, position))))
            .collect();
        state.stranded = old.stranded.into_iter().filter_map(|npc| translation.npc(npc)).collect();
        for (name, mut interrupt) in old.interrupts {
            interrupt.chain = interrupt.chain.and_then(|chain| translation.chain(chain));
            interrupt.members =
                interrupt.members.into_iter().filter_map(|(npc, mark)| Some((translation.npc(npc)?, mark))).collect();
            interrupt.target = interrupt.target.and_then(|target| match target {
                InterruptTarget::Marks(location, group) => {
                    Some(InterruptTarget::Marks(translation.location(location)?, group))
                }
                InterruptTarget::Item(item) => translation.item(item).map(InterruptTarget::Item),
            });
            state.expiries.insert((interrupt.deadline, Expiry::Interrupt(name.clone())));
            state.interrupts.insert(name, interrupt);
        }
        self.subscriptions.npcs = self.subscriptions.npcs.iter().filter_map(|npc| translation.npc(*npc)).collect();
        self.translate_bodies(|npc| translation.npc(npc));
        self.rebuild_indexes();
        self.npc_ids().filter(|npc| !is_known[npc.0 as usize]).collect()
    }

    /// The parts of the state that only repeat what the NPCs and fact books say.
    fn rebuild_indexes(&mut self) {
        let expiries_of = |npc, book: &FactBook| -> Vec<_> {
            book.layers().filter_map(|(fact, layers)| Some((layers.until()?, Expiry::Fact(npc, fact)))).collect()
        };
        self.state.expiries.extend(expiries_of(None, &self.state.facts));
        for slot in self.state.stock.players.keys().copied().collect::<Vec<_>>() {
            self.set_holder(slot, Holder::PLAYER);
        }
        for id in self.npc_ids() {
            for slot in self.npc(id).claims().collect::<Vec<_>>() {
                self.set_holder(slot, id.into());
            }
            let State { npcs, queues, expiries, reassigned, .. } = &mut self.state;
            let rare = npcs[id.0 as usize].rare();
            queues.extend(rare.wait.map(|wait| ((wait.location, wait.ticket), id)));
            expiries.extend(expiries_of(Some(id), &rare.facts));
            expiries.extend(rare.assignment.until().map(|until| (until, Expiry::Assignment(id))));
            reassigned.extend(rare.assignment.current().map(|_| id));
        }
    }
}
