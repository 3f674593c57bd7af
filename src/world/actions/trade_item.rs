//! `trade_item`: put the item on the trading table, and tell the game.

use super::behaviour::{Behaviour, Effect};
use super::plan::Plan;
use crate::content::{ItemId, LocationId};
use crate::problem::quoted;
use crate::world::api::failure::Cause;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::shop;
use crate::world::tables::Aim;

pub struct TradeItem;

impl Behaviour for TradeItem {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let Some(purchase) = shop::purchase(scene)? else { return Ok(Plan::Handle(Aim::NOTHING)) };
        let lost = || PlanError::new(Cause::NoMatch, format!("the NPC does not carry {}", quoted(&purchase.item)));
        let item = shop::carried_goods(&scene.actor.tables.items, scene.actor.id, purchase).ok_or_else(lost)?;
        let (table, location) = trading_table(scene)?;
        Plan::at(scene, location, || Ok(Plan::handle_at(scene, table, Aim::at(item, None))))
    }

    fn on_arrival(&self, scene: &Scene, aim: &Aim) -> Vec<Effect> {
        let trade = aim.item().zip(trading_table(scene).ok()).map(|(item, (table, _))| Effect::Trade { item, table });
        vec![trade.unwrap_or(Effect::ReturnGoods), Effect::ForgetTarget]
    }
}

/// The one that `go_to_trade` chose.
fn trading_table(scene: &Scene) -> Result<(ItemId, LocationId), PlanError> {
    let name = scene.actor.npc.variables().purchase.as_ref().and_then(|purchase| purchase.trading_table.as_ref());
    let name = name.ok_or_else(|| PlanError::new(Cause::NoMatch, "there is no trading table"))?;
    shop::lying_item(&scene.actor.tables.items, name)
}
