//! Interrupts outlast blocks. When one ends, the one below resumes, or the schedule is resolved afresh.

use std::collections::BTreeSet;

use super::{presence, state, stop, travel};
use crate::content::{Id, LocationId, NpcId};
use crate::world::tables::{Interrupt, InterruptTarget, Journey, Occasion, Purpose, Tables};

/// Hands out one mark each, in NPC order, passing over those that another interrupt holds.
pub fn start(
    tables: &mut Tables,
    name: Id,
    interrupt: Interrupt,
    mut members: BTreeSet<NpcId>,
    locations: BTreeSet<LocationId>,
) {
    let passing: Vec<NpcId> = locations.iter().flat_map(|location| presence::passing(tables, *location)).collect();
    members.extend(locations.iter().flat_map(|location| presence::inside(tables, *location)));
    let marks: Vec<usize> = free_marks(tables, &interrupt).take(members.len()).collect();
    tables.interrupts.start(name.clone(), interrupt);
    tables.interrupts.set_locations(&name, locations);
    passing.into_iter().for_each(|id| travel::watch_the_way(tables, id));
    for (index, id) in members.into_iter().enumerate() {
        tables.interrupts.join(&name, id, marks.get(index).copied());
        state::review_soon(&mut tables.clock, &tables.npcs, id);
    }
}

/// The NPC joins the interrupts of the location that it is in, or is passing in this second.
pub fn join_those_here(tables: &mut Tables, id: NpcId) {
    let (npc, now) = (&tables.npcs[id], tables.now());
    let stops = npc.journey_under_way().map(Journey::stops).unwrap_or_default();
    let passed = stops.iter().rev().skip(1).filter(|(_, time)| *time == now).map(|(location, _)| *location);
    let awaiting = passed.chain(npc.inside()).flat_map(|location| tables.interrupts.awaiting(id, location));
    for name in awaiting.cloned().collect::<BTreeSet<Id>>() {
        let mark = tables.interrupts.get(&name).and_then(|interrupt| free_marks(tables, interrupt).next());
        tables.interrupts.join(&name, id, mark);
    }
}

fn free_marks<'a>(tables: &'a Tables, interrupt: &'a Interrupt) -> impl Iterator<Item = usize> {
    let marks = |target: &'a InterruptTarget| match target {
        InterruptTarget::Marks(location, group) => {
            Some(tables.interrupts.free_marks(target, tables.map.marks(*location, group)?.len()))
        }
        InterruptTarget::Item(_) => None,
    };
    interrupt.target.iter().filter_map(marks).flatten()
}

pub fn end(tables: &mut Tables, name: &Id) {
    tables.interrupts.set_locations(name, BTreeSet::new());
    tables.interrupts.end_if_empty(name);
    for npc in tables.interrupts.members(name).collect::<Vec<_>>() {
        leave(tables, npc, name);
    }
}

pub fn leave(tables: &mut Tables, id: NpcId, name: &Id) {
    if tables.npcs[id].interrupt() == Some(name) {
        stop::drop_everything(tables, id, "the interrupt ended");
        let npc = tables.npcs.edit(id);
        npc.set_purpose(Purpose::None);
        npc.forget(|it| it.forget_patrols(|patrol| patrol.occasion == Occasion::Interrupt));
        state::review_soon(&mut tables.clock, &tables.npcs, id);
    }
    if let Some(mark) = tables.interrupts.leave(name, id) {
        pass_on_mark(tables, name, mark);
    }
}

/// To the first member who has none.
pub fn pass_on_mark(tables: &mut Tables, name: &Id, mark: usize) {
    let Some(heir) = tables.interrupts.first_without_a_mark(name) else { return };
    tables.interrupts.join(name, heir, Some(mark));
    if tables.npcs[heir].interrupt() == Some(name) {
        stop::choose_again(tables, heir, "a mark came free");
    }
}
