//! Inputs that start and end interrupts.

use std::collections::BTreeSet;

use super::lookup::{self, Applied, DEFAULT_LENGTH, LONGEST_TEXT, require, require_at_most, require_future};
use crate::content::Id;
use crate::content::defs::entries;
use crate::problem::{Problem, quoted};
use crate::world::api::input_kind;
use crate::world::api::outcome::{Ignored, Outcome, Rejection};
use crate::world::api::view::NpcState;
use crate::world::rules::interrupts;
use crate::world::tables::{Interrupt, InterruptTarget, Tables};

const MOST_INTERRUPTS: usize = 100_000;

pub fn start(tables: &mut Tables, input: input_kind::Interrupt) -> Applied {
    require_at_most(LONGEST_TEXT, input.id.len(), "bytes of `interrupt_id`")?;
    require_at_most(MOST_INTERRUPTS, tables.interrupts.count() + 1, "interrupts at once")?;
    require(!input.id.is_empty(), Rejection::Malformed("give the interrupt an id"))?;
    require(
        !(input.npcs.is_empty() && input.locations.is_empty()),
        Rejection::Malformed("name the NPCs to interrupt, or their locations"),
    )?;
    input.locations.iter().try_for_each(|name| tables.map.require(name).map(drop))?;
    let mut members = BTreeSet::from_iter(lookup::npcs(tables, &input.npcs)?);
    let chain = input.chain.map(|chain| tables.content.chains.names.require(&chain, "/chain_id")).transpose()?;
    let target = input.target.map(|it| target(tables, it)).transpose()?;
    require_future(tables.now(), input.deadline)?;
    require(tables.interrupts.get(&input.id).is_none(), Ignored::InterruptRunning)?;
    members.retain(|npc| tables.npcs[*npc].phase() != NpcState::Despawned);
    require(!(members.is_empty() && input.locations.is_empty()), Ignored::AllDespawned)?;
    let locations =
        input.locations.iter().map(|name| lookup::location(&mut tables.map, name)).collect::<Result<_, _>>()?;

    let rank = (input.priority, tables.clock.next_serial());
    let deadline = input.deadline.unwrap_or(tables.now() + DEFAULT_LENGTH);
    interrupts::start(
        tables,
        input.id,
        Interrupt { rank, chain, target, deadline, gait: input.gait },
        members,
        locations,
    );
    Ok(())
}

fn target(tables: &Tables, target: input_kind::InterruptTarget) -> Result<InterruptTarget, Outcome> {
    let (name, group) = match target {
        input_kind::InterruptTarget::Item(item) => return lookup::item(tables, &item).map(InterruptTarget::Item),
        input_kind::InterruptTarget::Marks { location, group } => (location, group),
    };
    let location = tables.map.require(&name)?;
    if let Some(location) = location.filter(|it| tables.map.marks(*it, &group).is_some()) {
        return Ok(InterruptTarget::Marks(location, group));
    }
    let groups = location.and_then(|it| tables.map.interior(it)).into_iter().flat_map(|it| entries(&it.mark_groups));
    let kind = format!("{} mark group", quoted(&name));
    Err(Box::new(Problem::unknown("", &kind, &group, groups.map(|(_, it)| it.id.as_str()))).into())
}

pub fn end(tables: &mut Tables, name: &Id, npcs: &[Id]) -> Applied {
    let leaving = lookup::npcs(tables, npcs)?;
    require(tables.interrupts.get(name).is_some(), Ignored::InterruptNotRunning)?;
    if leaving.is_empty() {
        interrupts::end(tables, name);
    }
    for npc in leaving {
        tables.interrupts.excuse(name, npc);
        interrupts::leave(tables, npc, name);
    }
    Ok(())
}
