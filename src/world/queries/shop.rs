//! What the actions of a shopper ask about its tables and its purchase.

use super::scene::{PlanError, Scene};
use crate::content::{Id, ItemId, LocationId, NpcId};
use crate::problem::quoted;
use crate::world::api::failure::Cause;
use crate::world::tables::{Items, Purchase, Whereabouts};

/// The table that the action names, else those with the tag.
pub fn tables_in<'a>(scene: &Scene<'a>, location: LocationId, tag: &'a str) -> impl Iterator<Item = ItemId> + use<'a> {
    let (items, named) = (&scene.actor.tables.items, &scene.action.table);
    let by_name = named.as_ref().and_then(|name| items.find(name)).filter(|it| items.lies_at(*it) == Some(location));
    let by_tag = named.is_none().then(|| items.lying_in(location).filter(move |item| items.get(*item).has_tag(tag)));
    by_name.into_iter().chain(by_tag.into_iter().flatten())
}

/// None where the game owns the shop's goods.
pub fn purchase<'a>(scene: &Scene<'a>) -> Result<Option<&'a Purchase>, PlanError> {
    match scene.actor.npc.variables().purchase.as_ref() {
        None if !scene.actor.tables.items.has_no_authored_items(scene.site()?) => {
            Err(PlanError::new(Cause::NoMatch, "`wander` has found no item"))
        }
        purchase => Ok(purchase),
    }
}

pub fn lying_item(items: &Items, name: &Id) -> Result<(ItemId, LocationId), PlanError> {
    let found = items.find(name).and_then(|item| Some((item, items.lies_at(item)?)));
    found.ok_or_else(|| PlanError::new(Cause::NoMatch, format!("{} has been removed or carried off", quoted(name))))
}

/// The item of the purchase, once the NPC has taken it.
pub fn carried_goods(items: &Items, npc: NpcId, purchase: &Purchase) -> Option<ItemId> {
    items.find(&purchase.item).filter(|item| items.whereabouts(*item) == Whereabouts::Carried(npc))
}

/// Where the item lay, if its table is still there.
pub fn shelf(items: &Items, purchase: &Purchase) -> Option<Whereabouts> {
    lying_item(items, &purchase.table).ok().map(|(_, location)| Whereabouts::At(location, purchase.spot))
}
