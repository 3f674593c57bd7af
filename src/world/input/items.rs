//! Inputs about items, and players' claims on them.

use super::{Applied, given, ignored, kinds, rejected, require_finite};
use crate::content::{Id, Item, LocationId, Owner};
use crate::problem::{Problem, quoted};
use crate::world::World;
use crate::world::state::{Added, Holder, Slot, Target, Whereabouts};

impl World {
    pub(super) fn on_add_item(&mut self, input: &kinds::AddItem) -> Applied {
        let content = self.content.clone();
        let mut atlas = content.atlas();
        let (id, item) = match (self.read_item)(&input.item_json, &content, &mut atlas) {
            Ok(item) => item,
            Err(problems) => {
                return rejected(problems.iter().take(5).map(Problem::to_string).collect::<Vec<_>>().join("\n"));
            }
        };
        if self.find_item(&id).is_some() {
            return rejected(format!("there is an item {} already", quoted(&id)));
        }
        let mut own = |location: LocationId| self.meet_location(&atlas[location]);
        let owner = match item.owner() {
            Some(Owner::Home(home)) => Some(Owner::Home(own(home)?)),
            Some(Owner::Work(work)) => Some(Owner::Work(own(work)?)),
            other => other,
        };
        let item = Item::new(item.kind.clone(), own(item.location)?, item.position(), owner);
        let whereabouts = Whereabouts::At(item.location, item.position());
        self.add_item(Added { id, item, is_output: false }, whereabouts);
        Ok(())
    }

    /// Within its location an item keeps its holders, those who sit on it move along, and those who stand at it follow.
    pub(super) fn on_item_moved(&mut self, input: &kinds::Moved) -> Applied {
        let item = self.require_item(&input.item_id)?;
        require_finite(input.position)?;
        let from = self.lies_at(item);
        let Some(to) = given(&input.location_id).map(|name| self.meet_location(name)).transpose()?.or(from) else {
            return rejected("the item is being carried; name the location that it was put in");
        };
        let position =
            input.position.or_else(|| if from == Some(to) { self.point_of(item, None) } else { self.entrance(to) });
        if from != Some(to) {
            self.clear_item(item, None, "the item was moved");
        }
        let has_shifted = position != self.point_of(item, None);
        self.relocate(item, Whereabouts::At(to, position));
        for npc in self.holders(item).npcs().collect::<Vec<_>>() {
            if let Some(seat) = self.npc(npc).seat().filter(|seat| seat.item == item) {
                self.npc_mut(npc).position = self.seat_position(seat);
            } else if has_shifted && self.npc(npc).beside == Some(Target::Item(item)) {
                self.choose_again(npc, "the item was moved");
            }
        }
        Ok(())
    }

    /// Takes a free slot if any will do, and evicts an NPC if it must.
    pub(super) fn on_claim_slot(&mut self, input: &kinds::PlayerSlot) -> Applied {
        let item = self.require_item(&input.item_id)?;
        let Some(player) = given(&input.player_id).map(Id::from) else { return rejected("name the player") };
        if !matches!(self.whereabouts(item), Whereabouts::At(..)) {
            return ignored("an NPC is carrying the item");
        }
        let holders = self.holders(item);
        let count = holders.slot_count();
        if input.slot > count.into() {
            return rejected(format!("the item has {count} slots, so there is no slot {}", input.slot));
        }
        let is_wanted = |(index, _): &(u16, Holder)| input.slot == 0 || u32::from(*index) + 1 == input.slot;
        let mut of_players = self.state.stock.players.range(Slot { item, index: 0 }..=Slot { item, index: u16::MAX });
        if of_players.any(|(slot, holder)| *holder == player && is_wanted(&(slot.index, Holder::PLAYER))) {
            return ignored("the player holds it already");
        }
        let free = holders.iter().filter(is_wanted).find(|(_, holder)| *holder == Holder::NOBODY);
        let best = free.or_else(|| holders.held().filter(is_wanted).find(|(_, holder)| holder.npc().is_some()));
        let Some((index, holder)) = best else { return rejected("another player holds it") };
        if let Some(npc) = holder.npc() {
            self.evict(npc, item, "a player took its place");
        }
        self.set_holder(Slot { item, index }, Holder::PLAYER);
        self.state.stock.players.insert(Slot { item, index }, player);
        self.release_those_awaiting(item);
        Ok(())
    }

    /// Without an item, it frees all that the player holds anywhere.
    pub(super) fn on_free_slot(&mut self, input: &kinds::PlayerSlot) -> Applied {
        let item = given(&input.item_id).map(|name| self.require_item(name)).transpose()?;
        let player = Id::from(input.player_id.as_str());
        let is_meant = |slot: &Slot| {
            item.is_none_or(|item| item == slot.item) && (input.slot == 0 || u32::from(slot.index) + 1 == input.slot)
        };
        let held: Vec<Slot> = self
            .state
            .stock
            .players
            .iter()
            .filter(|(slot, it)| **it == player && is_meant(slot))
            .map(|(slot, _)| *slot)
            .collect();
        if held.is_empty() {
            return ignored("the player holds no such slot");
        }
        held.into_iter().for_each(|slot| self.free_player_slot(slot));
        Ok(())
    }
}
