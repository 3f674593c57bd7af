//! An NPC's stage as the command that tells the game to carry it out.

use crate::content::defs::{Action, ActionKind, ItemFilter, Look, Point, Target};
use crate::time::{MINUTE, Time, whole_seconds};
use crate::world::actions::behaviour_of;
use crate::world::api::command::{CommandKind, Navigate, Part, Perform};
use crate::world::api::view::NpcState;
use crate::world::geometry;
use crate::world::queries::actor::Actor;
use crate::world::queries::cursor::{is_last_step, steps};
use crate::world::queries::scene::Scene;
use crate::world::queries::sight::sight;
use crate::world::queries::{outdoors, walk};
use crate::world::tables::{Dismount, Hold, Leg, Object, Purchase, Stage, Tables};
use crate::world::views::doing::{active_block, block_with_steps, step_id};
use crate::world::views::placement::{carried_ids, trip};

pub fn deadline_after(tables: &Tables, expected_seconds: Time) -> Time {
    let grace = match tables.settings.order_grace_seconds {
        0 => whole_seconds(MINUTE as f64 * tables.time_scale()).max(1),
        seconds => seconds,
    };
    tables.now() + 2 * expected_seconds + grace
}

/// The block and its steps as `ResolveActivity` gives them, once the NPC has passed the gate.
pub fn announcement(actor: Actor, was_just_placed: bool) -> Option<CommandKind> {
    let (npc, location) = (actor.npc, actor.npc.duty()?.location);
    // A chain's first action may lead away, but the game has not been told to go yet.
    let is_leaving = !was_just_placed && npc.journey().is_some_and(|it| it.stops()[0] == (location, actor.now()));
    let is_past_the_gate =
        matches!(npc.phase(), NpcState::Active | NpcState::Queued) && (npc.is_at(location) || is_leaving);
    let (block, steps) = is_past_the_gate.then(|| block_with_steps(actor))??;
    Some(CommandKind::BeginActivity { id: block.command_id(actor.name(), &steps), block: Box::new(block), steps })
}

pub fn dismount_order(dismount: Dismount, deadline: Time) -> CommandKind {
    let Dismount { item_id, slot, point, seat_position, animation_tag, carried_item_ids } = dismount;
    CommandKind::Perform(Box::new(Perform {
        action: Action { action: ActionKind::Dismount, ..Action::default() },
        item_id,
        slot,
        points: point.into_iter().collect(),
        seat_position,
        animation_tag,
        expected_seconds: Some(0),
        deadline,
        carried_item_ids,
        ..Perform::default()
    }))
}

pub fn stage_order(actor: Actor) -> Option<CommandKind> {
    let seconds_left = actor.ends_at().saturating_sub(actor.now()).max(0);
    if let Some(hold) = actor.hold() {
        return Some(CommandKind::Perform(Box::new(holding_still(actor, hold))));
    }
    if let Some(navigate) = navigate(actor, seconds_left) {
        return Some(CommandKind::Navigate(Box::new(navigate)));
    }
    let (mut perform, expected_seconds) = match actor.npc.stage()? {
        Stage::Approach => (approach(&Scene::current(actor)?), Some(seconds_left)),
        Stage::Follow => (approach(&Scene::current(actor)?), None),
        Stage::Dwell => (endpoint(&Scene::current(actor)?), Some(seconds_left)),
        Stage::Hold | Stage::Await => (endpoint(&Scene::current(actor)?), None),
        // One who waits for company or a duty idles where it is, seated or not.
        Stage::Meet | Stage::Standby => (Perform { part: Part::Endpoint, ..Perform::default() }, None),
        Stage::Begin | Stage::Travel | Stage::Pause | Stage::Stopped | Stage::Recount => return None,
    };
    let gives_way_at = || actor.interrupt().map(|it| it.deadline).or_else(|| Some(active_block(actor)?.active_until));
    perform.deadline = expected_seconds.map(|seconds| deadline_after(actor.tables, seconds)).or_else(gives_way_at)?;
    perform.expected_seconds = expected_seconds;
    perform.carried_item_ids = carried_ids(actor);
    Some(CommandKind::Perform(Box::new(perform)))
}

fn navigate(actor: Actor, seconds_left: Time) -> Option<Navigate> {
    let speed_for = |points: &[Point], seconds: Time| match geometry::length(points.iter().copied()) {
        length if length > 0.0 && seconds > 0 => length * actor.tables.time_scale() / seconds as f64,
        _ => actor.definition().speed * actor.gait().factor(),
    };
    let (mut points, mut speeds) = (Vec::new(), Vec::new());
    for (leg, seconds) in
        outdoors::rest_of_the_way(actor.tables.map.roads(), actor.npc.journey_under_way()?, actor.now())
    {
        let speed = speed_for(&leg, seconds);
        for point in leg {
            points.extend((points.last() != Some(&point)).then_some(point));
        }
        speeds.resize(points.len() - 1, speed);
    }
    let (speed, deadline) = (speed_for(&points, seconds_left), deadline_after(actor.tables, seconds_left));
    Some(Navigate { trip: trip(actor)?, deadline, points, speed, speeds })
}

/// It idles where it is, seated or not.
fn holding_still(actor: Actor, hold: &Hold) -> Perform {
    let look_at = match hold.faces.as_ref().and_then(|name| actor.tables.map.object(name)) {
        Some(Object::Inside(location, position)) if actor.npc.is_at(*location) => *position,
        Some(Object::Outdoors(road)) if actor.npc.journey().is_some() => road.off_road(),
        _ => None,
    };
    let target = hold.faces.clone().map(|object| Target { object: Some(object), ..Target::default() });
    let look = if target.is_some() { Look::AtTarget } else { Look::default() };
    Perform {
        action: Action { target, look, ..Action::default() },
        part: Part::Endpoint,
        look_at,
        deadline: hold.deadline,
        carried_item_ids: carried_ids(actor),
        ..Perform::default()
    }
}

/// What an order says of its action in either part.
fn either_part(scene: &Scene) -> Perform {
    let (actor, behaviour) = (scene.actor, behaviour_of(scene.action));
    let (items, aim, mut action) = (&actor.tables.items, actor.npc.aim(), scene.action.clone());
    if let Some(tag) = behaviour.search(scene).ok().and_then(|search| search.tag).filter(|_| aim.target.is_some()) {
        action.item.get_or_insert_with(|| ItemFilter { tag: Some(tag.clone()), ..ItemFilter::default() });
    }
    action.location = action.location.and_then(|_| scene.site().ok()).map(|site| actor.tables.map.name(site).into());
    let faces_mark = action.look == Look::FaceInterruptTarget;
    let looks = faces_mark || action.look == Look::AtTarget || behaviour.traits(&action).faces_its_target;
    let facing = aim.claim().and_then(|slot| items.get(slot.item).facing(slot.index));
    Perform {
        step_id: step_id(actor),
        item_id: aim.item().map(|item| items.name(item)),
        slot: aim.slot.map_or(0, |index| u32::from(index) + 1),
        seat_position: aim.claim().filter(|_| aim.sits).and_then(|seat| items.seat_position(seat)),
        look_at: point_of_attention(scene).filter(|_| looks && facing.is_none()),
        facing_degrees: facing.or_else(|| actor.mark().and_then(|mark| mark.facing).filter(|_| faces_mark)),
        variables: actor.npc.variables().purchase.as_ref().map(Purchase::named_items).unwrap_or_default(),
        action,
        ..Perform::default()
    }
}

fn approach(scene: &Scene) -> Perform {
    let (actor, aim) = (scene.actor, scene.actor.npc.aim());
    let seat = aim.claim().filter(|_| aim.sits).and_then(|seat| actor.tables.items.get(seat.item).seat(seat.index));
    let mut perform = Perform {
        part: Part::Approach,
        sits: aim.sits,
        animation_tag: seat.and_then(|seat| seat.mount_animation.clone()),
        steering: behaviour_of(scene.action).steering(scene).filter(|_| aim.leg != Leg::Only),
        ..either_part(scene)
    };
    if aim.goal.is_some() {
        let passed = walk::progress(actor, actor.now()).filter(|_| actor.npc.position().is_some());
        let points: Vec<Point> = walk::points(actor).collect();
        // The goal stays on the list, even when the timetable has the NPC there already.
        perform.points = points[passed.map_or(0, |(_, passed)| passed).min(points.len() - 1)..].to_vec();
        perform.strides = walk::pace(actor).strides().collect();
    }
    perform
}

fn endpoint(scene: &Scene) -> Perform {
    Perform { part: Part::Endpoint, animation_tag: endpoint_animation(scene), ..either_part(scene) }
}

/// The action's target or item, else the goods that it is shopping for.
fn point_of_attention(scene: &Scene) -> Option<Point> {
    let (items, npc) = (&scene.actor.tables.items, scene.actor.npc);
    let goods = || items.find(&npc.variables().purchase.as_ref()?.item);
    match scene.action.target {
        Some(_) => sight(scene).ok()?.position,
        None => items.position(npc.aim().item().or_else(goods)?),
    }
}

/// The endpoint's own, else the block's, else the point of interest's, else the step's.
fn endpoint_animation(scene: &Scene) -> Option<String> {
    let Scene { actor, cursor, action } = *scene;
    let endpoint = action.endpoint.as_ref();
    let point = || actor.tables.items.get(actor.npc.aim().item()?).point_of_interest(endpoint?.action.as_ref()?);
    (endpoint.and_then(|endpoint| endpoint.animation_tag.clone()))
        .or_else(|| actor.block()?.animation_tag.clone().filter(|_| is_last_step(actor, cursor.step)))
        .or_else(|| point()?.animation_tag.clone())
        .or_else(|| steps(actor).get(cursor.step as usize)?.animation_tag.clone().filter(|_| cursor.chain.is_none()))
}
