//! `wander`: hub, random waypoint, hub, and now and then the store. It is done once it has reserved an item there.

use super::{Behaviour, Miss, Plan, Scene};
use crate::content::LocationId;
use crate::content::NpcId;
use crate::content::defs::Point;
use crate::problem::quoted;
use crate::world::World;
use crate::world::geometry;
use crate::world::state::{Aim, Cause, Haunt, Leg, Purchase, Target};

pub struct Wander;

const SCATTER_IN_METRES: f64 = 3.0;
/// Of the walks that start at the hub.
const SHARE_TO_THE_STORE: f64 = 0.25;
const TRIES_FOR_A_POINT: u64 = 8;

impl Behaviour for Wander {
    fn plan(&self, scene: &Scene) -> Result<Plan, Miss> {
        let (site, action) = (scene.site()?, scene.action);
        let waypoints = scene.world.content.waypoints(site);
        let named = |name| {
            let lacking = || format!("{} has no waypoint {}", quoted(scene.world.location_name(site)), quoted(name));
            waypoints.get(name).copied().ok_or_else(|| Miss::new(Cause::NoMatch, lacking()))
        };
        let hub = named(action.hub.as_deref().unwrap_or_default())?;
        let store = action.store.as_deref().map(named).transpose()?;
        let others = waypoints
            .iter()
            .filter(|(name, _)| ![&action.hub, &action.store].iter().any(|it| it.as_ref() == Some(name)));
        let others: Vec<Point> = others.map(|(_, point)| *point).collect();
        scene.at(site, || {
            let (from, is_in_vain) = match scene.npc.task.aim.leg {
                Leg::Wander { to, is_in_vain } => (to, is_in_vain || to == Haunt::Store),
                _ => (Haunt::Other, false),
            };
            let (to, waypoint) = match (from, store) {
                (Haunt::Store, _) if scene.world.is_the_games(site) => return Ok(Plan::NOTHING),
                (Haunt::Store, _) if let Some((item, _)) = scene.pick(0, &scene.wares()) => {
                    return Ok(Plan::Here(Aim { target: Some(Target::Item(item)), slot: Some(0), ..Aim::NOTHING }));
                }
                (Haunt::Hub, Some(store)) if others.is_empty() || scene.draw(1) < SHARE_TO_THE_STORE => {
                    (Haunt::Store, store)
                }
                (Haunt::Hub, _) => (Haunt::Other, scene.pick(0, &others).unwrap_or(hub)),
                _ => (Haunt::Hub, hub),
            };
            let (goal, leg) = (Some(scattered(scene, site, waypoint)), Leg::Wander { to, is_in_vain });
            Ok(Plan::Walk(Aim { goal, leg, ..Aim::NOTHING }))
        })
    }

    fn begin(&self, world: &mut World, npc: NpcId, aim: Aim) {
        let Some(item) = aim.item() else { return };
        let table =
            world.current_scene(npc).and_then(|scene| scene.wares().into_iter().find(|(ware, _)| *ware == item));
        let Some((_, table)) = table else { return };
        let (table, spot) = (world.item_name(table), world.point_of(item, None));
        let purchase = Purchase {
            table,
            item: world.item_name(item),
            spot,
            trading_table: None,
            depth: world.npc(npc).rare().checks.len(),
        };
        world.npc_mut(npc).rare_mut().purchase = Some(purchase.into());
    }

    fn remark(&self, scene: &Scene) -> Option<String> {
        let is_shopping = scene.action.store.is_some() && !scene.world.is_the_games(scene.site().ok()?);
        (is_shopping && scene.wares().is_empty()).then(|| "the store has nothing for sale".to_owned())
    }

    fn cancel(&self, world: &mut World, npc: NpcId, _aim: Aim) {
        world.stop_walking(npc);
    }
}

/// A point near the waypoint, and inside the location's zones if it has any.
fn scattered(scene: &Scene, site: LocationId, waypoint: Point) -> Point {
    let zones = scene.world.content.interior(site).and_then(|it| it.zones.as_deref()).unwrap_or_default();
    let radius = SCATTER_IN_METRES * scene.world.content.units_per_metre;
    let tries = (1..=TRIES_FOR_A_POINT)
        .map(|it| geometry::point_around(waypoint, radius, scene.draw(2 * it), scene.draw(2 * it + 1)));
    let is_inside = |point: &Point| zones.is_empty() || zones.iter().any(|zone| geometry::contains(zone, *point));
    tries
        .chain([waypoint])
        .find(is_inside)
        .or_else(|| geometry::nearest_on_outlines(zones, waypoint))
        .unwrap_or(waypoint)
}
