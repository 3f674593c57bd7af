//! `go_to_trade`: go to the trading table.

use super::behaviour::{Behaviour, Effect};
use super::plan::Plan;
use crate::content::{ItemId, TRADING_TABLE};
use crate::world::api::failure::Cause;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::shop;
use crate::world::tables::{Aim, Purchase};

pub struct GoToTrade;

impl Behaviour for GoToTrade {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let (items, table) = (&scene.actor.tables.items, trading_table(scene)?);
        let location = table.and_then(|table| items.lies_at(table)).map_or_else(|| scene.site(), Ok)?;
        Plan::at(scene, location, || Ok(Plan::walk_to(table.and_then(|table| items.position(table)))))
    }

    fn on_begin(&self, scene: &Scene, _aim: &Aim) -> Vec<Effect> {
        let Some(purchase) = scene.actor.npc.variables().purchase.clone() else { return Vec::new() };
        let trading_table = trading_table(scene).ok().flatten().map(|table| scene.actor.tables.items.name(table));
        vec![Effect::SetPurchase(Purchase { trading_table, ..purchase })]
    }
}

/// The one that the action names, else the nearest with the tag. None where the game owns the shop's tables.
fn trading_table(scene: &Scene) -> Result<Option<ItemId>, PlanError> {
    let items = &scene.actor.tables.items;
    if let Some(name) = &scene.action.table {
        return shop::lying_item(items, name).map(|(table, _)| Some(table));
    }
    let site = scene.site()?;
    match shop::tables_in(scene, site, TRADING_TABLE).min_by_key(|table| scene.distance_to(*table).to_bits()) {
        None if !items.has_no_authored_items(site) => {
            Err(PlanError::new(Cause::NoMatch, format!("{} has no trading table", scene.location_name(site))))
        }
        table => Ok(table),
    }
}
