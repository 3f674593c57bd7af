//! Every index that a world's state holds, and how it is carried over to other content.

use std::collections::BTreeMap;

use crate::content::{ChainId, Content, FactId, Id, Item, ItemId, LocationId, NeedId, NpcId, Owner, ScheduleId};
use crate::world::state::{Added, Cursor, Duty, FactBook, Npc, Posture, Slot, Stock, Target, Whereabouts};

pub struct OldCounts {
    pub items: u32,
    pub needs: usize,
}

/// Each method gives none for what the new content lacks.
pub trait Renumbering {
    /// The new one.
    fn content(&self) -> &Content;
    fn old_counts(&self) -> OldCounts;
    fn met_locations(&self) -> Vec<Id>;
    fn added_item(&self, item: ItemId) -> Option<&(ItemId, Item)>;
    fn npc(&self, npc: NpcId) -> Option<NpcId>;
    fn location(&self, location: LocationId) -> Option<LocationId>;
    fn item(&self, item: ItemId) -> Option<ItemId>;
    fn chain(&self, chain: ChainId) -> Option<ChainId>;
    fn is_same_chain(&self, chain: ChainId) -> bool;
    fn schedule(&self, schedule: ScheduleId) -> Option<ScheduleId>;
    fn need(&self, need: NeedId) -> Option<NeedId>;
    fn fact(&self, fact: FactId) -> Option<FactId>;
    /// None also if the block, or the steps of its activity, were edited.
    fn duty(&self, duty: Duty) -> Option<Duty>;

    /// What `added_item` is to give. A newly authored item takes the place of an added one with its id.
    fn added(&self, stock: &Stock, was_authored: impl Fn(&str) -> bool) -> BTreeMap<ItemId, (ItemId, Item)> {
        let items = &self.content().items;
        let carry_over = |(id, Added { item, .. }): (&ItemId, &Added)| {
            let owner = item.owner.and_then(|owner| match owner {
                Owner::Npc(npc) => self.npc(npc).map(Owner::Npc),
                Owner::Home(home) => self.location(home).map(Owner::Home),
                Owner::Work(work) => self.location(work).map(Owner::Work),
            });
            let is_kept = items.names.find(&item.def.id).is_none() || was_authored(&item.def.id);
            let location = self.location(item.location).filter(|_| is_kept)?;
            let moved = ItemId(id.0.checked_sub(self.old_counts().items)? + items.rows.len() as u32);
            Some((*id, (moved, Item::new(item.def.clone(), location, owner, item.tags.clone()))))
        };
        stock.added.iter().filter_map(carry_over).collect()
    }

    fn slot(&self, slot: Slot) -> Option<Slot> {
        Some(Slot { item: self.item(slot.item)?, ..slot })
    }

    fn target(&self, target: Option<Target>) -> Option<Target> {
        match target? {
            Target::Item(item) => self.item(item).map(Target::Item),
            Target::GamesOwn => Some(Target::GamesOwn),
        }
    }

    fn facts(&self, book: &FactBook) -> FactBook {
        let mut translated = FactBook::default();
        for (fact, layers) in book.layers() {
            let Some(fact) = self.fact(fact) else { continue };
            let admitted =
                layers.clone().translated(|value| self.content().facts[fact].admit(&value, "").ok().map(|()| value));
            translated.edit(fact, |layers| *layers = admitted);
        }
        translated
    }

    fn cursor(&self, cursor: Cursor) -> Cursor {
        Cursor { chain: cursor.chain.and_then(|chain| self.chain(chain)), ..cursor }
    }

    /// An NPC who depended on anything that is gone must not go on with its task.
    fn npc_state(&self, mut npc: Npc) -> Npc {
        npc.is_stirred = false;
        npc.location = npc.location.and_then(|location| self.location(location));
        for (location, _) in npc.journey.iter_mut().flat_map(|journey| &mut journey.stops) {
            *location = self.location(*location).unwrap_or(*location);
        }
        if let Posture::Seated(Some(seat)) = npc.posture {
            npc.posture = Posture::Seated(self.slot(seat));
        }
        (npc.beside, npc.task.aim.target) = (self.target(npc.beside), self.target(npc.task.aim.target));
        npc.duty = npc.duty.and_then(|duty| self.duty(duty));
        npc.task.cursor = self.cursor(npc.task.cursor);
        npc.step_claim = npc.step_claim.and_then(|claim| self.slot(claim));
        if let Some(rare) = &mut npc.rare {
            rare.chain_claims = rare.chain_claims.iter().filter_map(|claim| self.slot(*claim)).collect();
            rare.carried = rare.carried.iter().filter_map(|item| self.item(*item)).collect();
            rare.facts = self.facts(&rare.facts);
            rare.assignment = rare.assignment.clone().translated(|schedule| self.schedule(schedule));
            rare.lacking = rare.lacking.map(|cursor| self.cursor(cursor));
            rare.checks.iter_mut().for_each(|check| check.cursor = self.cursor(check.cursor));
            rare.bookmarks.retain(|it| it.cursor.chain.is_none_or(|chain| self.is_same_chain(chain)));
            rare.bookmarks.iter_mut().for_each(|it| it.cursor = self.cursor(it.cursor));
            if let Some(wait) = &mut rare.wait {
                wait.location = self.location(wait.location).unwrap_or(wait.location);
            }
        }
        npc
    }

    /// Without its holders, which follow from the NPCs' claims.
    fn stock(&self, old: &Stock) -> Stock {
        let mut stock = Stock::new(self.content());
        stock.next_id += old.next_id - self.old_counts().items;
        stock.players =
            old.players.iter().filter_map(|(slot, player)| Some((self.slot(*slot)?, player.clone()))).collect();
        let outputs = old.outputs.iter();
        stock.outputs =
            outputs.filter_map(|((at, name), count)| Some(((self.location(*at)?, name.clone()), *count))).collect();
        for (id, added) in &old.added {
            if let Some((id, item)) = self.added_item(*id).cloned() {
                stock.added_by_name.insert(item.def.id.clone(), id);
                stock.added.insert(id, Added { item, is_output: added.is_output });
            }
        }
        for (item, whereabouts) in &old.moved {
            let whereabouts = match *whereabouts {
                Whereabouts::At(location, position) => {
                    self.location(location).map(|location| Whereabouts::At(location, position))
                }
                Whereabouts::Carried(npc) => self.npc(npc).map(Whereabouts::Carried),
                Whereabouts::Removed => Some(Whereabouts::Removed),
            };
            stock.moved.extend(self.item(*item).zip(whereabouts));
        }
        stock
    }
}
