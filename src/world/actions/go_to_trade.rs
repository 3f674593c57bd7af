//! `go_to_trade`: go to the trading table.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::NpcId;
use crate::world::World;
use crate::world::state::Aim;

pub struct GoToTrade;

impl Behaviour for GoToTrade {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let table = scene.trading_table()?;
        let location = table.and_then(|table| scene.world.lies_at(table)).map_or_else(|| scene.site(), Ok)?;
        scene.at(location, || Ok(Plan::walk_to(table.and_then(|table| scene.world.point_of(table, None)))))
    }

    fn begin(&self, world: &mut World, npc: NpcId, _aim: Aim) {
        let table =
            world.current_scene(npc).and_then(|scene| scene.trading_table().ok()?).map(|it| world.item_name(it));
        if let Some(purchase) = world.npc_mut(npc).rare.as_mut().and_then(|rare| rare.purchase.as_mut()) {
            purchase.trading_table = table;
        }
    }

    fn cancel(&self, world: &mut World, npc: NpcId, _aim: Aim) {
        world.stop_walking(npc);
    }
}
