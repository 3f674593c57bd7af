//! A shopper's chain variables. They end with the lap, and goods that were not traded go back if it is cut short.

use super::World;
use super::actions::{Miss, Scene};
use super::state::{Cause, Purchase, Whereabouts};
use crate::content::{DISPLAY_TABLE, Id, ItemId, LocationId, NpcId, Owner, TRADING_TABLE};
use crate::problem::quoted;

impl<'a> Scene<'a> {
    /// Each item for sale at the site, with the display table that it lies within arm's reach of.
    pub fn wares(&self) -> Vec<(ItemId, ItemId)> {
        let Ok(search) = self.search() else { return Vec::new() };
        let (world, here) = (self.world, search.location);
        let tables: Vec<ItemId> = self.tables(here, DISPLAY_TABLE).collect();
        let is_for_sale = |item: &ItemId| {
            search.is_the_kind(world.item(*item))
                && world.item(*item).owner().is_none_or(|owner| owner == Owner::Work(here))
                && !tables.contains(item)
                && !world.is_held_by_another(*item, self.id)
        };
        let on_a_table = |item| {
            let distance = |table: &ItemId| world.distance_to_item(world.point_of(item, None), *table);
            let nearest = tables.iter().min_by_key(|table| distance(table).to_bits());
            // What was traded lies exactly on the trading table, which may stand close by.
            let lies_on = |other: ItemId| {
                !world.item(other).is_portable() && distance(&other) == 0.0 && world.point_of(other, None).is_some()
            };
            let is_on_it = |table: &&ItemId| {
                distance(table) == 0.0 || (distance(table) <= world.arms_reach() && !world.items_at(here).any(lies_on))
            };
            nearest.filter(is_on_it).map(|table| (item, *table))
        };
        world.items_at(here).filter(is_for_sale).filter_map(on_a_table).collect()
    }

    /// The one that the action names, else the nearest with the tag.
    pub fn trading_table(&self) -> Result<Option<ItemId>, Miss> {
        if let Some(name) = &self.action.table {
            return self.world.lying_item(name).map(|(table, _)| Some(table));
        }
        let (site, from) = (self.site()?, self.npc.position);
        match self.tables(site, TRADING_TABLE).min_by_key(|table| self.world.distance_to_item(from, *table).to_bits()) {
            None if !self.world.is_the_games(site) => Err(Miss::new(
                Cause::NoMatch,
                format!("{} has no trading table", quoted(self.world.location_name(site))),
            )),
            table => Ok(table),
        }
    }

    fn tables(&self, location: LocationId, tag: &'static str) -> impl Iterator<Item = ItemId> {
        self.world.items_at(location).filter(move |item| match &self.action.table {
            Some(name) => *name == self.world.item_name(*item),
            None => self.world.item(*item).has_tag(tag),
        })
    }

    /// None where the game owns the shop's goods.
    pub fn purchase(&self) -> Result<Option<&'a Purchase>, Miss> {
        match self.npc.rare().purchase.as_deref() {
            None if !self.world.is_the_games(self.site()?) => {
                Err(Miss::new(Cause::NoMatch, "`wander` has found no item"))
            }
            purchase => Ok(purchase),
        }
    }
}

impl World {
    pub(super) fn lying_item(&self, name: &Id) -> Result<(ItemId, LocationId), Miss> {
        let found = self.find_item(name).and_then(|item| Some((item, self.lies_at(item)?)));
        found.ok_or_else(|| Miss::new(Cause::NoMatch, format!("{} has been removed or carried off", quoted(name))))
    }

    pub(super) fn carried_purchase(&self, id: NpcId, purchase: &Purchase) -> Option<ItemId> {
        self.find_item(&purchase.item).filter(|item| self.whereabouts(*item) == Whereabouts::Carried(id))
    }

    pub(super) fn forget_purchase(&mut self, id: NpcId) {
        self.npc_mut(id).edit_rare(|rare| rare.purchase = None);
    }

    /// As against one that was made before the running branch.
    pub(super) fn has_purchase_of_this_lap(&self, id: NpcId) -> bool {
        let rare = self.npc(id).rare();
        rare.purchase.as_ref().is_some_and(|purchase| purchase.depth >= rare.checks.len())
    }

    /// Frees the reserved item, or puts it back where it lay.
    pub(super) fn undo_purchase(&mut self, id: NpcId) {
        let Some(purchase) = self.npc_mut(id).rare.as_mut().and_then(|rare| rare.purchase.take()) else { return };
        if let Some(item) = self.carried_purchase(id, &purchase) {
            match self.lying_item(&purchase.table) {
                Ok((_, location)) => self.relocate(item, Whereabouts::At(location, purchase.spot)),
                Err(_) => self.put_down(id, item),
            }
            self.present_afresh(id);
        } else if let Some(item) = self.find_item(&purchase.item) {
            self.release_chain_claims(id, Some(item));
        }
    }
}

impl Purchase {
    pub fn variables(&self) -> Vec<(&'static str, Id)> {
        vec![("Item", self.item.clone()), ("Table", self.table.clone())]
    }
}
