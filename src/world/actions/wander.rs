//! `wander`: hub, random waypoint, hub, and now and then the store. It is done once it has reserved an item there.

use super::behaviour::{Behaviour, Effect, Traits};
use super::plan::Plan;
use crate::content::defs::{Action, Point};
use crate::content::{DISPLAY_TABLE, ItemId, LocationId, Owner};
use crate::problem::quoted;
use crate::world::api::failure::Cause;
use crate::world::geometry;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::search::Search;
use crate::world::queries::shop;
use crate::world::tables::{Aim, ItemRequirement, Leg, Pacing, Purchase};

const SCATTER_IN_METRES: f64 = 3.0;
/// Of the walks that start at the hub.
const SHARE_TO_THE_STORE: f64 = 0.25;
const TRIES_FOR_A_POINT: u64 = 8;

/// Where a walk leads. Saves hold these numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WanderGoal {
    Hub = 0,
    Store = 1,
    Other = 2,
}

impl WanderGoal {
    fn numbered(number: u16) -> Self {
        [Self::Hub, Self::Store].get(usize::from(number)).copied().unwrap_or(Self::Other)
    }
}

pub struct Wander;

impl Behaviour for Wander {
    fn plan(&self, scene: &Scene) -> Result<Plan, PlanError> {
        let (actor, action) = (scene.actor, scene.action);
        if actor.npc.variables().purchase.is_some() {
            return Ok(Plan::Again);
        }
        let site = scene.site()?;
        let waypoints = actor.tables.map.waypoints(site);
        let named = |name| {
            let lacking = || format!("{} has no waypoint {}", scene.location_name(site), quoted(name));
            waypoints.get(name).copied().ok_or_else(|| PlanError::new(Cause::NoMatch, lacking()))
        };
        let hub = named(action.hub.as_deref().unwrap_or_default())?;
        let store = action.store.as_deref().map(named).transpose()?;
        let others = waypoints
            .iter()
            .filter(|(name, _)| ![&action.hub, &action.store].iter().any(|it| it.as_ref() == Some(name)));
        let others: Vec<Point> = others.map(|(_, point)| *point).collect();
        Plan::at(scene, site, || {
            let (from, is_in_vain) = match actor.npc.aim().leg {
                Leg::Numbered { next, is_in_vain, .. } => (WanderGoal::numbered(next), is_in_vain),
                _ => (WanderGoal::Other, false),
            };
            let (to, waypoint) = match (from, store) {
                (WanderGoal::Store, _) if actor.tables.items.has_no_authored_items(site) => return Ok(Plan::NOTHING),
                (WanderGoal::Store, _) if let Some((item, _)) = scene.pick(0, &wares(scene)) => {
                    return Ok(Plan::Here(Aim::at(item, Some(0))));
                }
                (WanderGoal::Hub, Some(store)) if others.is_empty() || scene.draw(1) < SHARE_TO_THE_STORE => {
                    (WanderGoal::Store, store)
                }
                (WanderGoal::Hub, _) => (WanderGoal::Other, scene.pick(0, &others).unwrap_or(hub)),
                _ => (WanderGoal::Hub, hub),
            };
            // From a visit to the store at which nothing was for sale, it wanders in vain.
            let is_in_vain = is_in_vain || from == WanderGoal::Store;
            let leg = Leg::Numbered { next: to as u16, is_endless: true, is_in_vain };
            let pacing = if to == WanderGoal::Store { Pacing::Slowing } else { Pacing::Sprint };
            Ok(Plan::Walk(Aim { goal: Some(scattered(scene, site, waypoint)), leg, pacing, ..Aim::NOTHING }))
        })
    }

    fn traits(&self, action: &Action) -> Traits {
        Traits { is_needed_by_the_rest: action.store.is_some(), ..Traits::PLAIN }
    }

    fn search<'a>(&self, scene: &Scene<'a>) -> Result<Search<'a>, PlanError> {
        scene.search(ItemRequirement::Portable)
    }

    fn on_begin(&self, scene: &Scene, aim: &Aim) -> Vec<Effect> {
        let (items, variables) = (&scene.actor.tables.items, scene.actor.npc.variables());
        if variables.purchase.is_some() {
            return vec![Effect::ReturnGoods];
        }
        let chosen = aim.item().and_then(|item| wares(scene).into_iter().find(|(ware, _)| *ware == item));
        let purchase = chosen.map(|(item, table)| Purchase {
            table: items.name(table),
            item: items.name(item),
            spot: items.position(item),
            trading_table: None,
            depth: variables.branches.len(),
        });
        purchase.map(Effect::SetPurchase).into_iter().collect()
    }

    fn remark(&self, scene: &Scene) -> Option<String> {
        let is_the_games = scene.actor.tables.items.has_no_authored_items(scene.site().ok()?);
        let is_empty = scene.action.store.is_some() && !is_the_games && wares(scene).is_empty();
        is_empty.then(|| "the store has nothing for sale".to_owned())
    }
}

/// Each item for sale at the site, with the display table that it lies within arm's reach of.
fn wares(scene: &Scene) -> Vec<(ItemId, ItemId)> {
    let Ok(search) = Wander.search(scene) else { return Vec::new() };
    let (items, claims, here) = (&scene.actor.tables.items, &scene.actor.tables.claims, search.location);
    let tables: Vec<ItemId> = shop::tables_in(scene, here, DISPLAY_TABLE).collect();
    let is_for_sale = |item: &ItemId| {
        search.matches(*item)
            && items.get(*item).owner().is_none_or(|owner| owner == Owner::Work(here))
            && !tables.contains(item)
            && !claims.is_held_by_another(items, *item, scene.actor.id)
    };
    // What was traded lies exactly on the trading table, which may stand close to a display table.
    let spot = |item| items.position(item).map(|it| [it.x, it.y].map(|number| (number + 0.0).to_bits()));
    let furniture: std::collections::BTreeSet<_> =
        items.lying_in(here).filter(|item| !items.get(*item).is_portable()).filter_map(spot).collect();
    let on_a_table = |item| {
        let distance = |table| items.position(item).zip(items.position(table)).map_or(0.0, |(it, at)| it.distance(at));
        let table = tables.iter().copied().min_by_key(|table| distance(*table).to_bits())?;
        let is_beside_it =
            distance(table) <= scene.arms_reach() && spot(item).is_none_or(|it| !furniture.contains(&it));
        (distance(table) == 0.0 || is_beside_it).then_some((item, table))
    };
    items.lying_in(here).filter(is_for_sale).filter_map(on_a_table).collect()
}

/// A point near the waypoint, and inside the location's zones if it has any.
fn scattered(scene: &Scene, site: LocationId, waypoint: Point) -> Point {
    let zones = scene.actor.tables.map.interior(site).and_then(|it| it.zones.as_deref()).unwrap_or_default();
    let radius = SCATTER_IN_METRES * scene.actor.content().units_per_metre;
    let tries = (1..=TRIES_FOR_A_POINT)
        .map(|it| geometry::point_around(waypoint, radius, scene.draw(2 * it), scene.draw(2 * it + 1)));
    let is_inside = |point: &Point| zones.is_empty() || zones.iter().any(|zone| geometry::contains(zone, *point));
    tries
        .chain([waypoint])
        .find(is_inside)
        .or_else(|| geometry::nearest_on_outlines(zones, waypoint))
        .unwrap_or(waypoint)
}
