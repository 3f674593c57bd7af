//! Inputs that set facts, needs, schedules and the time scale.

use super::lookup::{self, Applied, Call, LONGEST_TEXT, require, require_at_most, require_future};
use crate::content::{Id, Level};
use crate::time::Time;
use crate::world::api::input_kind::SetFact;
use crate::world::api::outcome::Rejection;
use crate::world::queries::actor::Actor;
use crate::world::queries::schedule::unbound_place;
use crate::world::rules::{facts, pace};
use crate::world::tables::Tables;

/// As in the content's contract.
pub const LARGEST_TIME_SCALE: f64 = 1_000_000.0;

pub fn set_fact(tables: &mut Tables, input: SetFact) -> Applied {
    require_at_most(LONGEST_TEXT, input.value.as_ref().map_or(0, String::len), "bytes of `value`")?;
    let fact = tables.content.facts.names.require(&input.fact, "/fact_id")?;
    tables.content.facts[fact].require_settable("/fact_id")?;
    let npc = input.npc.map(|name| lookup::npc(tables, &name)).transpose()?;
    let value = input.value.map(|text| tables.content.facts[fact].read(&text, "/value")).transpose()?;
    require_future(tables.now(), input.until)?;
    facts::set(tables, npc, fact, value, input.until);
    Ok(())
}

pub fn set_need(tables: &mut Tables, npc: &str, name: Id, level: f64) -> Applied {
    let (id, need) = (lookup::npc(tables, npc)?, tables.content.needs.names.require(&name, "/need_id")?);
    require(tables.npcs.definition(id).has_need(need), Rejection::NotItsNeed(name))?;
    require((0.0..=100.0).contains(&level), Rejection::LevelOutOfRange(level))?;
    tables.needs.set_level(id, need, tables.clock.now(), Level::of(level));
    tables.npcs.mark_dirty(id);
    Ok(())
}

pub fn assign_schedule(tables: &mut Tables, npc: &str, schedule: Option<Id>, until: Option<Time>) -> Applied {
    let id = lookup::npc(tables, npc)?;
    let schedule = schedule.map(|name| tables.schedules.require(&name, "/schedule_id")).transpose()?;
    if let Some(place) = schedule.and_then(|schedule| unbound_place(Actor::of(tables, id), schedule)) {
        return Err(Rejection::UnboundPlace(place.to_string()).into());
    }
    require_future(tables.now(), until)?;
    facts::assign(tables, id, schedule, until);
    Ok(())
}

pub fn set_time_scale(tables: &mut Tables, call: &mut Call, scale: Option<f64>) -> Applied {
    if let Some(scale) = scale {
        require(
            scale > 0.0 && scale <= LARGEST_TIME_SCALE,
            Rejection::TimeScaleOutOfRange { scale, most: LARGEST_TIME_SCALE },
        )?;
    }
    if scale != tables.own_time_scale {
        call.require_time_for_more()?;
        call.rows_touched += tables.npcs.count();
        pace::set_time_scale(tables, scale);
    }
    Ok(())
}
