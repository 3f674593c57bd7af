//! A step's `positions` and `forecast`, which ask what `ListPositions` and `Forecast` would.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::expect::of_a_state;
use super::format::Step;
use crate::content::Id;
use crate::problem::{At, Code, Problem, quoted};
use crate::time::{DAY, Time};
use crate::world::{Area, FARTHEST_FORECAST, World};

pub fn positions(world: &mut World, step: &Step, at: At) -> Result<(), Vec<Problem>> {
    let (Some(wanted), at) = (&step.positions, at.key("positions")) else { return Ok(()) };
    let area = match (&wanted.location_id, wanted.map_position) {
        (Some(name), None) => {
            let unknown = |it: Box<Problem>| vec![Problem { pointer: at.key("location_id").to_string(), ..*it }];
            world.find_location(name).map_err(unknown)?.map(Area::Location)
        }
        (None, Some(centre)) => Some(Area::Around(centre, wanted.radius)),
        _ => {
            return Err(vec![Problem::new(
                Code::Contract,
                at,
                "this does not say where",
                "give a `location_id`, or a `map_position` and a `radius`",
            )]);
        }
    };
    let npcs = area.map(|area| world.npcs_in(area)).unwrap_or_default();
    let found: BTreeSet<Id> = npcs.into_iter().map(|npc| world.npc_name(npc).into()).collect();
    if found == wanted.npcs {
        return Ok(());
    }
    let when = world.content().calendar.describe(world.now());
    let message = format!("at {when}, those there are {}, not {}", json!(found), json!(wanted.npcs));
    Err(vec![Problem::new(
        Code::ExpectationFailed,
        at.key("npcs"),
        message,
        "`expect` an NPC's `location` to see its day",
    )])
}

/// Each expectation is about the time with its index.
pub fn forecast(
    world: &World,
    expectations: &[Map<String, Value>],
    times: &[Time],
    at: At,
) -> Result<(), Vec<Problem>> {
    let Some(end_time) = times.iter().max().map(|time| time + 1) else { return Ok(()) };
    let refused = |message: String, hint: &str| vec![Problem::new(Code::Contract, at, message, hint)];
    if end_time > world.now() + FARTHEST_FORECAST {
        return Err(refused(
            format!("a forecast covers {} days at most", FARTHEST_FORECAST / DAY),
            "ask about an earlier time",
        ));
    }
    let npcs: Vec<Id> = expectations.iter().map(|it| it["npc"].as_str().unwrap_or_default().into()).collect();
    let copy = world
        .forecast(world.content().clone())
        .map_err(|fault| refused(format!("a copy of the world {fault}"), "report this"))?;
    let foreseen = copy.run(&npcs, end_time, u64::MAX, |_| true);
    let judge = |(index, expectation): (usize, &Map<String, Value>)| {
        let (npc, time, at) = (&npcs[index], times[index], at.index(index));
        if let Err(unknown) = world.require_npc(npc) {
            return Some(Problem { pointer: at.key("npc").to_string(), ..*unknown });
        }
        let doing = &foreseen.stints.get(npc)?.iter().rfind(|stint| stint.start_time <= time)?.doing;
        let (key, expected, found) = expectation
            .iter()
            .find_map(|(key, it)| Some((key, it, of_a_state(key, doing).filter(|found| found != it)?)))?;
        let when = world.content().calendar.describe(time);
        let message = format!("the forecast for {when} gives {} {key} {found}, not {expected}", quoted(npc));
        Some(Problem::new(Code::ExpectationFailed, at.key(key), message, format!("then: {}", doing.why)))
    };
    let problems: Vec<Problem> = expectations.iter().enumerate().filter_map(judge).collect();
    if problems.is_empty() { Ok(()) } else { Err(problems) }
}
