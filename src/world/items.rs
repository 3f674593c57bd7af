//! Items coming, going and being carried.

use std::sync::Arc;

use super::World;
use super::attention::Subject;
use super::state::{Added, Holder, InterruptTarget, Slot, Whereabouts};
use crate::content::defs::{Output, Point};
use crate::content::{Id, Item, ItemId, ItemKind, LocationId, NpcId, normalised};

const ARMS_REACH_IN_METRES: f64 = 1.5;

impl World {
    pub(super) fn item(&self, item: ItemId) -> &Item {
        self.content.items.get(item).unwrap_or_else(|| &self.state.stock.added[&item].item)
    }

    pub(super) fn item_name(&self, item: ItemId) -> Id {
        self.content.items.names.get(item).map_or_else(|| self.state.stock.added[&item].id.clone(), Id::from)
    }

    /// An item that exists now.
    pub(super) fn find_item(&self, name: &str) -> Option<ItemId> {
        let added = self.state.stock.added_by_name.get(normalised(name).as_ref()).copied();
        added
            .or_else(|| self.content.items.names.find(name))
            .filter(|item| self.whereabouts(*item) != Whereabouts::Removed)
    }

    pub(super) fn whereabouts(&self, item: ItemId) -> Whereabouts {
        let authored = || {
            self.content.items.get(item).map_or(Whereabouts::Removed, |it| Whereabouts::At(it.location, it.position()))
        };
        self.state.stock.moved.get(&item).copied().unwrap_or_else(authored)
    }

    /// None while it is carried, or once it is gone.
    pub(super) fn lies_at(&self, item: ItemId) -> Option<LocationId> {
        if let Whereabouts::At(location, _) = self.whereabouts(item) { Some(location) } else { None }
    }

    pub(super) fn items_at(&self, location: LocationId) -> impl Iterator<Item = ItemId> {
        let stock = &self.state.stock;
        let unmoved =
            self.content.indexes().items.get(location.0).iter().copied().filter(|item| !stock.moved.contains_key(item));
        unmoved.chain(stock.lying.range((location, ItemId(0))..=(location, ItemId(u32::MAX))).map(|(_, item)| *item))
    }

    /// Without any authored item, a location's objects are the game's.
    pub(super) fn is_the_games(&self, location: LocationId) -> bool {
        self.content.indexes().items.get(location.0).is_empty()
    }

    /// One of an item's authored points, which moves with it; without one, its own position.
    pub(super) fn point_of(&self, item: ItemId, authored: Option<Point>) -> Option<Point> {
        let Whereabouts::At(_, position) = self.whereabouts(item) else { return None };
        match (authored, position, self.item(item).position()) {
            (Some(point), Some(now), Some(then)) if now != then => {
                Some(Point { x: point.x + now.x - then.x, y: point.y + now.y - then.y, z: point.z + now.z - then.z })
            }
            _ => authored.or(position),
        }
    }

    pub(super) fn arms_reach(&self) -> f64 {
        ARMS_REACH_IN_METRES * self.content.units_per_metre
    }

    /// 0 where either position is missing.
    pub(super) fn distance_to_item(&self, from: Option<Point>, item: ItemId) -> f64 {
        from.zip(self.point_of(item, None)).map_or(0.0, |(from, to)| from.distance(to))
    }

    pub(super) fn relocate(&mut self, item: ItemId, to: Whereabouts) {
        self.stir_watchers_of(Subject::Item(self.item_name(item)));
        let from = self.whereabouts(item);
        match from {
            Whereabouts::At(location, _) => _ = self.state.stock.lying.remove(&(location, item)),
            Whereabouts::Carried(npc) => self.npc_mut(npc).rare_mut().carried.retain(|carried| *carried != item),
            Whereabouts::Removed => {}
        }
        self.state.stock.moved.insert(item, to);
        match to {
            Whereabouts::At(location, _) => {
                self.state.stock.lying.insert((location, item));
                self.note_freed(item);
            }
            Whereabouts::Carried(npc) => self.npc_mut(npc).rare_mut().carried.push(item),
            Whereabouts::Removed => {}
        }
        if let Whereabouts::At(location, _) = from {
            self.dismiss_hopeless_waiters(location);
        }
    }

    /// Everyone but `spared` who holds the item or is making for it lets go, and chooses again.
    pub(super) fn clear_item(&mut self, item: ItemId, spared: Option<NpcId>, reason: &'static str) {
        for (index, holder) in self.holders(item).held().collect::<Vec<_>>() {
            match holder.npc() {
                Some(npc) if Some(npc) != spared => self.evict(npc, item, reason),
                None if holder == Holder::PLAYER => self.free_player_slot(Slot { item, index }),
                _ => {}
            }
        }
        if let Whereabouts::Carried(npc) = self.whereabouts(item)
            && Some(npc) != spared
        {
            if self.npc(npc).task.aim.item() == Some(item) {
                self.choose_again(npc, reason);
            }
            self.present_afresh(npc);
        }
    }

    pub(super) fn free_player_slot(&mut self, slot: Slot) {
        self.state.stock.players.remove(&slot);
        self.set_holder(slot, Holder::NOBODY);
    }

    pub(super) fn add_item(&mut self, added: Added, whereabouts: Whereabouts) {
        let stock = &mut self.state.stock;
        let id = ItemId(stock.next_id);
        stock.next_id += 1;
        stock.insert_added(id, added);
        self.relocate(id, whereabouts);
    }

    pub(super) fn remove_item(&mut self, item: ItemId) {
        self.end_interrupts_where(|interrupt| interrupt.target == Some(InterruptTarget::Item(item)));
        self.clear_item(item, None, "the item was removed");
        self.relocate(item, Whereabouts::Removed);
        let stock = &mut self.state.stock;
        if let Some(Added { id, item: added, is_output }) = stock.added.remove(&item) {
            stock.moved.remove(&item);
            stock.added_by_name.remove(&id);
            let made = added.kind.name.clone().filter(|_| is_output).map(|name| (added.location, name));
            if let Some(count) = made.and_then(|made| stock.outputs.get_mut(&made)) {
                *count -= 1;
            }
        }
    }

    /// Puts a new portable item in the NPC's hands, unless its location has made its fill of them.
    pub(super) fn produce(&mut self, id: NpcId, output: &Output) {
        let Some(location) = self.npc(id).location else { return };
        if self.state.stock.outputs.get(&(location, output.name.clone())).copied().unwrap_or(0)
            >= output.cap.unwrap_or(0)
        {
            return;
        }
        let names = (self.state.stock.next_id - self.content.items.rows.len() as u32 + 1..)
            .map(|number| format!("{}#{number}", output.name));
        let name = names.into_iter().find(|name| self.find_item(name).is_none()).unwrap_or_default().into();
        let kind = ItemKind {
            name: Some(output.name.clone()),
            r#type: output.r#type.clone(),
            tags: Some(output.tags.clone()),
            portable: Some(true),
            ..ItemKind::default()
        };
        let item = Item::new(Arc::new(kind), location, None, None);
        self.add_item(Added { id: name, item, is_output: true }, Whereabouts::Carried(id));
    }

    /// Puts a carried item down where the NPC stands, or at the last location it passed.
    pub(super) fn put_down(&mut self, id: NpcId, item: ItemId) {
        let npc = self.npc(id);
        let location = npc.location.unwrap_or(self.item(item).location);
        self.relocate(item, Whereabouts::At(location, npc.position.or(self.entrance(location))));
    }
}
