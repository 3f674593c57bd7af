//! `trade_item`: put the item on the trading table, and tell the game.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::content::{ItemId, LocationId};
use crate::problem::quoted;
use crate::world::World;
use crate::world::state::{Aim, Cause, Purchase, Target, Whereabouts};

pub struct TradeItem;

fn trading_table(world: &World, purchase: &Purchase) -> Result<(ItemId, LocationId), Miss> {
    world.lying_item(
        purchase.trading_table.as_ref().ok_or_else(|| Miss::new(Cause::NoMatch, "there is no trading table"))?,
    )
}

impl Behaviour for TradeItem {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let Some(purchase) = scene.purchase()? else { return Ok(Plan::Handle(Aim::NOTHING)) };
        let lost = || Miss::new(Cause::NoMatch, format!("the NPC does not carry {}", quoted(&purchase.item)));
        let item = scene.world.carried_purchase(scene.id, purchase).ok_or_else(lost)?;
        let (table, location) = trading_table(scene.world, purchase)?;
        let aim = Aim { target: Some(Target::Item(item)), ..Aim::NOTHING };
        scene.at(location, || Ok(scene.handle_at(table, aim)))
    }

    fn arrive(&self, world: &mut World, npc: NpcId, aim: Aim) {
        let table = world.npc(npc).rare().purchase.as_ref().and_then(|purchase| trading_table(world, purchase).ok());
        if let Some((item, (table, location))) = aim.item().zip(table) {
            world.forget_purchase(npc);
            world.relocate(item, Whereabouts::At(location, world.point_of(table, None)));
            world.notify_trade(npc, item, table);
        }
        world.undo_purchase(npc);
        // It is anybody's now, and may be gone before the endpoint is over.
        let npc = world.npc_mut(npc);
        (npc.task.aim.target, npc.beside) = (None, None);
    }

    fn cancel(&self, world: &mut World, npc: NpcId, _aim: Aim) {
        world.stop_walking(npc);
    }
}
