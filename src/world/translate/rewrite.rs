//! Puts a whole world's state through a renumbering.

use std::sync::Arc;

use super::Renumbering;
use crate::content::{Content, NeedId, NpcId};
use crate::route::RouteCache;
use crate::world::World;
use crate::world::attention::Attention;
use crate::world::state::{Expiry, FactBook, Holder, Interrupt, InterruptTarget, State, Whereabouts};
use crate::world::timers::Timers;

impl State {
    /// Takes over all but the NPCs, and what follows from the rest. An interrupt that has lost its chain or target ends.
    pub fn copy_common(&mut self, old: &Self, map: &impl Renumbering) {
        (self.last_serial, self.met_locations) = (old.last_serial, map.met_locations());
        (self.facts, self.stock) = (map.facts(&old.facts), map.stock(&old.stock));
        self.trackers = old.trackers.iter().filter_map(|(at, npc)| map.location(*at).zip(map.npc(*npc))).collect();
        let objects = old.objects.iter();
        self.objects =
            objects.filter_map(|(name, (at, spot))| Some((name.clone(), (map.location(*at)?, *spot)))).collect();
        self.stranded = old.stranded.iter().filter_map(|npc| map.npc(*npc)).collect();
        let carry_over = |old: &Interrupt| {
            let chain = if let Some(chain) = old.chain { Some(map.chain(chain)?) } else { None };
            let target = match &old.target {
                Some(InterruptTarget::Marks(at, group)) => {
                    Some(InterruptTarget::Marks(map.location(*at)?, group.clone()))
                }
                Some(InterruptTarget::Item(item)) => Some(InterruptTarget::Item(map.item(*item)?)),
                None => None,
            };
            let members = old.members.iter().filter_map(|(npc, mark)| Some((map.npc(*npc)?, *mark))).collect();
            Some(Interrupt { chain, target, members, ..*old })
        };
        self.interrupts =
            old.interrupts.iter().filter_map(|(name, it)| Some((name.clone(), carry_over(it)?))).collect();
    }

    pub fn copy_gauges(&mut self, old: &Self, from: NpcId, to: NpcId, map: &impl Renumbering) {
        let (old_count, new_count) = (map.old_counts().needs, map.content().needs.rows.len());
        for (gauge, need) in old.gauges[from.0 as usize * old_count..][..old_count].iter().zip((0..).map(NeedId)) {
            if let Some(NeedId(need)) = map.need(need) {
                self.gauges[to.0 as usize * new_count + need as usize] = *gauge;
            }
        }
    }
}

impl World {
    /// Gives the NPCs that the old content did not have.
    pub(in crate::world) fn translate(&mut self, map: &impl Renumbering, content: Arc<Content>) -> Vec<NpcId> {
        let blank = State::new(&content, self.state.settings, self.now());
        let mut old = std::mem::replace(&mut self.state, blank);
        (self.content, self.timers, self.routes) = (content, Timers::default(), RouteCache::default());
        self.freed.clear();
        self.attention = Attention::new(&self.content);
        self.state.copy_common(&old, map);
        let mut is_known = vec![false; self.state.npcs.len()];
        for (npc, id) in std::mem::take(&mut old.npcs).into_iter().zip((0..).map(NpcId)) {
            if let Some(new) = map.npc(id) {
                (self.state.npcs[new.0 as usize], is_known[new.0 as usize]) = (map.npc_state(npc), true);
                self.state.copy_gauges(&old, id, new, map);
            }
        }
        self.subscriptions.npcs = self.subscriptions.npcs.iter().filter_map(|npc| map.npc(*npc)).collect();
        self.translate_bodies(|npc| map.npc(npc));
        self.index_common();
        self.npc_ids().for_each(|id| self.index_npc(id));
        self.npc_ids().filter(|npc| !is_known[npc.0 as usize]).collect()
    }

    /// This and `index_npc` fill in the parts of the state that only repeat others.
    pub(in crate::world) fn index_common(&mut self) {
        let State { expiries, facts, interrupts, stock, .. } = &mut self.state;
        expiries.extend(expiries_of(None, facts));
        expiries.extend(interrupts.iter().map(|(name, it)| (it.deadline, Expiry::Interrupt(name.clone()))));
        for (item, whereabouts) in &stock.moved {
            if let Whereabouts::At(location, _) = whereabouts {
                stock.lying.insert((*location, *item));
            }
        }
        for slot in self.state.stock.players.keys().copied().collect::<Vec<_>>() {
            self.set_holder(slot, Holder::PLAYER);
        }
    }

    pub(in crate::world) fn index_npc(&mut self, id: NpcId) {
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

fn expiries_of(npc: Option<NpcId>, book: &FactBook) -> impl Iterator<Item = (crate::time::Time, Expiry)> {
    book.layers().filter_map(move |(fact, layers)| Some((layers.until()?, Expiry::Fact(npc, fact))))
}
