//! Holds an NPC to what a scenario expects of it.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::format::text_of;
use crate::content::{Id, normalised};
use crate::world::{CommandKind, Doing, NpcState, NpcView, Part};

/// How near a position must be. Walks are timed in whole seconds, so one in mid-walk is never exact.
const POSITION_TOLERANCE: f64 = 0.1;

/// How a scenario spells an embodied NPC's command. None for a notice that every scenario hears.
pub fn spelt(command: &CommandKind) -> Option<String> {
    match command {
        CommandKind::Perform(perform) => {
            let part = if perform.part == Part::Endpoint { ":endpoint" } else { "" };
            Some(format!("{}{part}", <&str>::from(perform.action.action)))
        }
        CommandKind::Place(_)
        | CommandKind::Navigate(_)
        | CommandKind::Released { .. }
        | CommandKind::ReachedStation(_)
        | CommandKind::BeginActivity { .. }
        | CommandKind::Face(_)
        | CommandKind::Traded { .. }
        | CommandKind::Consumed { .. }
        | CommandKind::Cancel { .. } => Some(<&str>::from(command).to_owned()),
        _ => None,
    }
}

/// The value of a key that is about an NPC's state and its cause.
pub fn of_a_state(key: &str, doing: &Doing) -> Option<Value> {
    Some(match key {
        "state" => json!(<&str>::from(doing.state)),
        "block" => json!(doing.block.as_ref().map(|block| &block.id)),
        "activity" => json!(doing.block.as_ref().map(|block| &block.activity)),
        "interrupt" => json!(doing.interrupt_id),
        "need" => json!(doing.need_id),
        "duty" => json!(doing.duty_id),
        "location" => json!(doing.location_id.as_ref().filter(|_| doing.state != NpcState::Travelling)),
        _ => return None,
    })
}

/// `wanted` is a value, or has a `min` or a `max`.
fn fits(wanted: &Value, value: &Value) -> bool {
    match (wanted, value.as_f64()) {
        (Value::Object(_), Some(number)) => {
            (wanted["min"].as_f64().unwrap_or(f64::MIN)..=wanted["max"].as_f64().unwrap_or(f64::MAX)).contains(&number)
        }
        (Value::Number(wanted), number) => wanted.as_f64() == number,
        _ => text_of(wanted) == text_of(value),
    }
}

/// What is true instead, if the expectation under this key does not hold. `facts` are the world's.
pub fn mismatch(
    key: &str,
    expected: &Value,
    npc: &NpcView,
    commands: &[String],
    facts: &[(Id, String)],
) -> Option<Value> {
    let (doing, placement) = (&npc.doing, &npc.placement);
    let found = match key {
        "location" => json!(doing.location_id.as_ref().filter(|_| placement.road.is_none())),
        "destination" => json!(npc.trip.as_ref().and_then(|trip| trip.stops.last()).map(|(location, _)| location)),
        "step" => json!(npc.step_id.as_ref().and_then(|id| id.rsplit('/').next())),
        "chain" => json!(npc.chain_id),
        "facing" => json!(placement.facing_degrees),
        "facts" => {
            let is_asked =
                |name: &Id| expected.as_object().is_some_and(|all| all.keys().any(|it| normalised(it) == **name));
            let asked = facts.iter().chain(&npc.facts).filter(|(name, _)| is_asked(name));
            asked.map(|(name, text)| (name.as_str(), text.parse().unwrap_or_else(|_| json!(text)))).collect::<Value>()
        }
        "action" => json!(npc.action.as_ref().map(|action| action.action)),
        "target" => json!(npc.target_item_id),
        "posture" => json!(if placement.is_seated { "seated" } else { "standing" }),
        "seat" => json!(placement.seat.as_ref().map(|seat| format!("{}/{}", seat.item_id, seat.number))),
        "position" => json!(placement.position),
        "claims" => json!(npc.claims.iter().map(|claim| &claim.item_id).collect::<Vec<_>>()),
        "carrying" => json!(placement.carried_item_ids),
        "failure" => json!(npc.last_failure.as_ref().map(|failure| <&str>::from(failure.cause))),
        "needs" => json!(npc.needs.iter().cloned().collect::<BTreeMap<_, _>>()),
        "partners" => json!(npc.company.partner_ids),
        "faces" => json!(npc.company.faces_id),
        "gait" => json!(npc.gait.map(<&str>::from)),
        "waypoint" => json!(npc.waypoint),
        "why" => json!(doing.why),
        "commands" => json!(commands),
        "exists" => json!(true),
        "client" => json!(npc.client_id),
        "map_position" => json!(placement.road.as_ref().and_then(|road| road.map_position)),
        "places" => json!(npc.places.iter().cloned().collect::<BTreeMap<_, _>>()),
        _ => of_a_state(key, doing)?,
    };
    let sorted = |list: &[Value]| list.iter().map(Value::to_string).collect::<BTreeSet<_>>();
    let holds = match (key, expected, &found) {
        ("why", Value::String(words), Value::String(why)) => why.contains(words),
        ("seat", Value::String(item), Value::String(seat)) => seat == item || seat.split('/').next() == Some(item),
        ("needs" | "facts", Value::Object(expected), Value::Object(found)) => expected
            .iter()
            .all(|(name, wanted)| found.get(normalised(name).as_ref()).is_some_and(|value| fits(wanted, value))),
        ("facing", ..) => fits(expected, &found),
        ("claims" | "carrying" | "partners", Value::Array(expected), Value::Array(found)) => {
            sorted(expected) == sorted(found)
        }
        ("position" | "map_position", Value::Array(expected), Value::Array(found)) => {
            let is_near = |(a, b): (&Value, &Value)| {
                a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= POSITION_TOLERANCE)
            };
            expected.iter().zip(found).take(2).all(is_near)
        }
        (_, Value::String(expected), Value::String(found)) => normalised(expected) == *found,
        _ => *expected == found,
    };
    (!holds).then_some(found)
}
