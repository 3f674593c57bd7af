//! One instant of a world: where everyone is, and a closer look at one NPC and one location.

use serde::Deserialize;
use serde_json::{Value, json};

use super::scratch::week_of;
use super::stamp;
use crate::content::{ActivityId, Location, LocationId, NpcId};
use crate::store::Revision;
use crate::time::day_of;
use crate::wire::convert;
use crate::world::{Furnishing, Glance, NpcState, Occupant, World};

const MOST_ITEMS: usize = 500;
const MOST_SLOTS_AN_ITEM: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Focus {
    npc: Option<String>,
    location: Option<String>,
}

/// What the page colours an NPC by: an activity's index, or one of these below zero.
#[derive(Clone, Copy)]
enum Besides {
    Unscheduled = -1,
    Travelling = -2,
    Waiting = -3,
    Stuck = -4,
    Interrupted = -5,
    Absent = -6,
}

pub fn pursuit(phase: NpcState, activity: Option<ActivityId>, is_interrupted: bool) -> i64 {
    let besides = match (phase, activity) {
        (NpcState::Travelling, _) => Besides::Travelling,
        (NpcState::Waiting | NpcState::Queued | NpcState::Held, _) => Besides::Waiting,
        (NpcState::NoRoute | NpcState::Retrying | NpcState::GaveUp, _) => Besides::Stuck,
        (NpcState::Suspended | NpcState::Despawned | NpcState::Away, _) => Besides::Absent,
        _ if is_interrupted => Besides::Interrupted,
        (NpcState::Active, Some(activity)) => return activity.0.into(),
        _ => Besides::Unscheduled,
    };
    besides as i64
}

pub fn describe(world: &World, revision: &Revision, focus: &Focus) -> Value {
    let content = world.content();
    // The page draws the content's people and places, and knows them by their indexes there.
    let glances: Vec<Glance> = content.npcs.iter().map(|(npc, _)| world.glance(npc)).collect();
    let index = |location: Option<LocationId>| {
        location.filter(|it| content.locations.get(*it).is_some()).map_or(-1, |it| i64::from(it.0))
    };
    let column = |read: &dyn Fn(&Glance) -> i64| Value::from_iter(glances.iter().map(read));
    let week = week_of(&content.calendar, world.now());
    let npc = focus.npc.as_ref().and_then(|name| content.npcs.names.find(name));
    let location = focus.location.as_ref().and_then(|name| content.locations.names.find(name));
    json!({
        "revision": revision.number,
        "stamp": stamp(revision),
        "time": world.now(),
        "date": content.calendar.describe_day(day_of(world.now())),
        "first_day": week.start,
        "weekdays": Value::from_iter(week.map(|day| content.calendar.weekdays()[content.calendar.weekday(day)].as_str())),
        "seed": world.settings().seed.to_string(),
        "facts": Value::from_iter(world.facts().into_iter().map(|(fact, value)| (fact.to_string(), value))),
        "locations": column(&|it| index(it.location)),
        "aheads": column(&|it| index(it.road.map(|(ahead, _)| ahead))),
        "thousandths": column(&|it| it.road.map_or(0, |(_, share)| (share * 1000.0) as i64)),
        "pursuits": column(&|it| pursuit(it.phase, it.activity, it.is_interrupted)),
        "person": npc.map(|npc| person(world, npc)),
        "inside": location.map(|location| inside(world, location, &glances)),
    })
}

fn person(world: &World, npc: NpcId) -> Value {
    json!({
        "npc": convert::npc(world.view(npc)),
        "steps": Vec::from_iter(world.steps_of(npc).into_iter().map(convert::step)),
        "evidence": Vec::from_iter(world.evidence(npc).into_iter().map(convert::block_evidence)),
    })
}

fn inside(world: &World, location: LocationId, glances: &[Glance]) -> Value {
    let present = (0..).map(NpcId).zip(glances).filter(|(_, it)| it.location == Some(location) && it.road.is_none());
    let mut items = world.furnishings(location);
    json!({
        "id": world.content().locations.names[location],
        "plan": world.roads().declared(location).map(Location::interior),
        "people": Value::from_iter(present.map(|(npc, _)| json!({"npc": npc, "position": world.position_of(npc)}))),
        "items": Value::from_iter(items.by_ref().take(MOST_ITEMS).map(|it| item(world, it))),
        "more_items": items.count(),
    })
}

fn item(world: &World, Furnishing { id, position, tags, has_seats, slots }: Furnishing) -> Value {
    let holder = |slot: &Option<Occupant>| match slot {
        Some(Occupant::Npc(npc)) if world.content().npcs.get(*npc).is_none() => json!(world.npc_name(*npc)),
        Some(Occupant::Npc(npc)) => json!(npc),
        Some(Occupant::Player(player)) => json!(player),
        None => Value::Null,
    };
    json!({
        "id": id,
        "position": position,
        "tags": tags,
        "has_seats": has_seats,
        "slot_count": slots.len(),
        "held_count": slots.iter().flatten().count(),
        "holders": Value::from_iter(slots.iter().take(MOST_SLOTS_AN_ITEM).map(holder)),
    })
}
