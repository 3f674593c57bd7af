//! Applies what the game says. Each handler checks all of its input before it changes anything.

mod interrupts;
mod items;
mod lookup;
mod npcs;
mod objects;
mod settings;

pub use lookup::ReadItem;

use crate::world::api::input::{InputKind, Movable};
use crate::world::api::outcome::{Outcome, Rejection};
use crate::world::game::link::Link;
use crate::world::tables::Tables;

pub fn apply(tables: &mut Tables, link: &mut Link, read_item: ReadItem, input: InputKind) -> Outcome {
    let applied = match input {
        InputKind::Embody(npc) => npcs::embody(tables, link, &npc),
        InputKind::Release(npc) => npcs::release(tables, link, &npc),
        InputKind::Report(report) => npcs::report(tables, link, report),
        InputKind::Resync => npcs::resync(tables, link),
        InputKind::Spawn { npc, location, position } => npcs::spawn(tables, &npc, location, position),
        InputKind::Despawn(npc) => npcs::despawn(tables, link, &npc),
        InputKind::Suspend(npc) => npcs::suspend(tables, &npc),
        InputKind::Resume(npc) => npcs::resume(tables, &npc),
        InputKind::ResetPatrol(npc) => npcs::reset_patrol(tables, &npc),
        InputKind::Moved { what: Movable::Npc(npc), location, position } => {
            npcs::moved(tables, &npc, location, position)
        }
        InputKind::Moved { what: Movable::Item(item), location, position } => {
            items::moved(tables, &item, location, position)
        }
        InputKind::Moved { what: Movable::Object(it), location, position } => {
            objects::moved(tables, it, location, position)
        }
        InputKind::RemoveObject(object) => objects::remove(tables, &object),
        InputKind::AddItem(json) => items::add(tables, read_item, &json),
        InputKind::RemoveItem(item) => items::remove(tables, &item),
        InputKind::ClaimSlot { player, item, slot } => items::claim_slot(tables, player, &item, slot),
        InputKind::FreeSlot { player, item, slot } => items::free_slot(tables, &player, item, slot),
        InputKind::Interrupt(interrupt) => interrupts::start(tables, interrupt),
        InputKind::EndInterrupt { interrupt, npcs } => interrupts::end(tables, &interrupt, &npcs),
        InputKind::SetFact(input) => settings::set_fact(tables, input),
        InputKind::SetNeed { npc, need, level } => settings::set_need(tables, &npc, need, level),
        InputKind::AssignSchedule { npc, schedule, until } => settings::assign_schedule(tables, &npc, schedule, until),
        InputKind::Subscribe(whom) => settings::subscribe(tables, whom),
        InputKind::Unsubscribe(whom) => settings::unsubscribe(tables, whom),
        InputKind::Malformed(fault) => Err(Rejection::Malformed(fault).into()),
    };
    link.read_changes(tables);
    applied.err().unwrap_or(Outcome::Applied)
}
