//! Applies what the game says. Each handler checks all of its input before it changes anything.

mod clients;
mod edits;
mod interrupts;
mod items;
mod lookup;
mod moves;
mod npcs;
mod objects;
mod settings;

pub use lookup::{Call, Checks};
pub use settings::LARGEST_TIME_SCALE;

use crate::world::api::input_kind::{InputKind, Movable};
use crate::world::api::outcome::{Outcome, Rejection};
use crate::world::game::link::Link;
use crate::world::tables::Tables;

pub fn apply(tables: &mut Tables, link: &mut Link, call: &mut Call, input: InputKind) -> Outcome {
    let client = &call.client;
    let applied = match input {
        InputKind::Embody(npc) => npcs::embody(tables, link, client, &npc),
        InputKind::Release(npc) => npcs::release(tables, link, client, &npc),
        InputKind::Report(report) => npcs::report(tables, link, client, report),
        InputKind::Resync => npcs::resync(tables, link, client),
        InputKind::Spawn { npc, location, position } => npcs::spawn(tables, &npc, location, position),
        InputKind::Despawn(npc) => npcs::despawn(tables, link, client, &npc),
        InputKind::Suspend(npc) => npcs::suspend(tables, &npc),
        InputKind::Resume(npc) => npcs::resume(tables, &npc),
        InputKind::ResetPatrol(npc) => npcs::reset_patrol(tables, &npc),
        InputKind::Moved { what: Movable::Npc(npc), location, position } => {
            moves::to_a_location(tables, link, client, &npc, location, position)
        }
        InputKind::Moved { what: Movable::Item(item), location, position } => {
            items::moved(tables, &item, location, position)
        }
        InputKind::Moved { what: Movable::Object(it), location, position } => {
            objects::moved(tables, it, location, position)
        }
        InputKind::RemoveObject(object) => objects::remove(tables, &object),
        InputKind::AddItem(json) => items::add(tables, call.checks.read_item, &json),
        InputKind::RemoveItem(item) => items::remove(tables, &item),
        InputKind::ClaimSlot { player, item, slot } => items::claim_slot(tables, player, &item, slot),
        InputKind::FreeSlot { player, item, slot } => items::free_slot(tables, &player, item, slot),
        InputKind::Interrupt(interrupt) => interrupts::start(tables, interrupt),
        InputKind::EndInterrupt { interrupt, npcs } => interrupts::end(tables, &interrupt, &npcs),
        InputKind::SetFact(input) => settings::set_fact(tables, input),
        InputKind::SetNeed { npc, need, level } => settings::set_need(tables, &npc, need, level),
        InputKind::AssignSchedule { npc, schedule, until } => settings::assign_schedule(tables, &npc, schedule, until),
        InputKind::Subscribe(whom) => clients::subscribe(tables, client, whom),
        InputKind::Unsubscribe(whom) => clients::unsubscribe(tables, client, whom),
        InputKind::MovedOutdoors { what: Movable::Npc(npc), point } => {
            moves::outdoors(tables, link, client, &npc, point)
        }
        InputKind::MovedOutdoors { what: Movable::Object(object), point } => {
            objects::moved_outdoors(tables, object, point)
        }
        InputKind::MovedOutdoors { what: Movable::Item(_), .. } => {
            Err(Rejection::Malformed("an item lies in a location, so it has no `map_position`").into())
        }
        InputKind::Hold { npc, faces, deadline } => npcs::hold(tables, &npc, faces, deadline),
        InputKind::Unhold(npc) => npcs::unhold(tables, &npc),
        InputKind::SetTimeScale(scale) => settings::set_time_scale(tables, call, scale),
        InputKind::SetViewer(id, viewer) => clients::set_viewer(tables, link, client, id, viewer),
        InputKind::RemoveViewer(id) => clients::remove_viewer(link, client, id),
        InputKind::DropClient(dropped) => clients::drop_client(tables, link, &dropped),
        InputKind::EditWorld { json, removals } => edits::edit_world(tables, link, call, &json, &removals),
        InputKind::SetPlaces { npc, places } => edits::set_places(tables, call, npc, places),
        InputKind::Malformed(fault) => Err(Rejection::Malformed(fault).into()),
    };
    link.read_changes(tables);
    applied.err().unwrap_or(Outcome::Applied)
}
