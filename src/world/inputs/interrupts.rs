//! Inputs that start and end interrupts.

use std::collections::BTreeSet;

use super::lookup::{self, Applied, LONGEST_TEXT, require, require_at_most, require_future};
use crate::content::Id;
use crate::content::defs::entries;
use crate::problem::{Problem, quoted};
use crate::time::{HOUR, Time};
use crate::world::api::input;
use crate::world::api::outcome::{Ignored, Outcome, Rejection};
use crate::world::api::view::Phase;
use crate::world::rules::interrupts;
use crate::world::tables::{Interrupt, InterruptTarget, Tables};

/// A game that forgets to end an interrupt must not freeze its NPCs for ever.
const DEFAULT_LENGTH: Time = HOUR;
const MOST_INTERRUPTS: usize = 100_000;

pub fn start(tables: &mut Tables, input: input::Interrupt) -> Applied {
    require_at_most(LONGEST_TEXT, input.id.len(), "bytes of `interrupt_id`")?;
    require_at_most(MOST_INTERRUPTS, tables.interrupts.count() + 1, "interrupts at once")?;
    require(!input.id.is_empty(), Rejection::Malformed("give the interrupt an id"))?;
    require(!input.npcs.is_empty(), Rejection::Malformed("name the NPCs to interrupt"))?;
    let mut members = BTreeSet::from_iter(lookup::npcs(tables, &input.npcs)?);
    let chain = input.chain.map(|chain| tables.content.chains.names.require(&chain, "/chain_id")).transpose()?;
    let target = input.target.map(|it| target(tables, it)).transpose()?;
    require_future(tables.now(), input.deadline)?;
    require(tables.interrupts.get(&input.id).is_none(), Ignored::InterruptRunning)?;
    members.retain(|npc| tables.npcs[*npc].phase() != Phase::Despawned);
    require(!members.is_empty(), Ignored::AllDespawned)?;

    let rank = (input.priority, tables.clock.next_serial());
    let deadline = input.deadline.unwrap_or(tables.now() + DEFAULT_LENGTH);
    interrupts::start(tables, input.id, Interrupt { rank, chain, target, deadline }, members);
    Ok(())
}

fn target(tables: &Tables, target: input::InterruptTarget) -> Result<InterruptTarget, Outcome> {
    let (name, group) = match target {
        input::InterruptTarget::Item(item) => return lookup::item(tables, &item).map(InterruptTarget::Item),
        input::InterruptTarget::Marks { location, group } => (location, group),
    };
    let location = tables.map.require(&name)?;
    if let Some(location) = location.filter(|it| tables.map.marks(*it, &group).is_some()) {
        return Ok(InterruptTarget::Marks(location, group));
    }
    let groups =
        location.and_then(|it| tables.content.interior(it)).into_iter().flat_map(|it| entries(&it.mark_groups));
    let kind = format!("{} mark group", quoted(&name));
    Err(Box::new(Problem::unknown("", &kind, &group, groups.map(|(_, it)| it.id.as_str()))).into())
}

pub fn end(tables: &mut Tables, name: &Id, npcs: &[Id]) -> Applied {
    let leaving = lookup::npcs(tables, npcs)?;
    require(tables.interrupts.get(name).is_some(), Ignored::InterruptNotRunning)?;
    if leaving.is_empty() {
        interrupts::end(tables, name);
    }
    leaving.into_iter().for_each(|npc| interrupts::leave(tables, npc, name));
    Ok(())
}
