//! Going on under changed content. Only those whose own block, chain, item or road was edited are disturbed.

use super::changes::{Change, Fate, Kind};
use super::edits;
use super::imported::{Imported, Pending};
use super::matches::Matches;
use super::reader::Upset;
use crate::content::NpcId;
use crate::world::api::view::NpcState;
use crate::world::game::link::Link;
use crate::world::game::sync::note_venue;
use crate::world::queries::actor::Actor;
use crate::world::queries::prints;
use crate::world::rules::upsets::{EDITED, leave_the_edited_block, look_again};
use crate::world::rules::{
    claims, duties, facts, goods, holds, interrupts, outdoors, placing, queues, reactions, report, ruins, stop, travel,
};
use crate::world::step;
use crate::world::tables::{BodyChange, Tables, Waiter};

pub fn resume(imported: Imported) -> (Tables, Link, Vec<Change>) {
    let Imported { mut tables, mut link, mut matches, mut pending, is_known, .. } = imported;
    fill_in(&mut tables, &mut link, &matches, &mut pending);
    let newcomers = tables.npcs.ids().filter(|id| !is_known[id.0 as usize]).map(|id| (id, Fate::Added));
    let mut to_place: Vec<_> = newcomers.collect();
    for (id, purchase) in std::mem::take(&mut pending.misfits) {
        purchase.iter().for_each(|purchase| goods::return_goods(&mut tables, id, purchase));
        to_place.push((id, Fate::Placed));
    }
    to_place.iter().for_each(|(id, fate)| matches.note(Kind::Npc, tables.npcs.name(*id), *fate));
    for id in tables.npcs.ids().filter(|_| !imported.has_a_link) {
        link.release(&mut tables, id);
    }
    if imported.is_under_the_same_content && matches.changes.is_empty() {
        step::rebuild_timers(&mut tables, &link);
    } else {
        outdoors::put_objects_on_their_roads(&mut tables);
        stop_those_upset(&mut tables, &mut link, &mut matches, pending);
        tables.map.forget_gone_locations(imported.first_location_met);
        go_on_under_new_content(&mut tables, &mut link, to_place.into_iter().map(|(id, _)| id));
    }
    for id in tables.holds.npcs().into_iter().filter(|_| !imported.has_a_link) {
        holds::end(&mut tables, id);
    }
    facts::show_new_counts(&mut tables);
    step::settle(&mut tables, &mut link, &mut Vec::new());
    let mut changes = matches.changes;
    changes.sort();
    changes.dedup_by(|later, earlier| (later.kind, &later.id) == (earlier.kind, &earlier.id));
    (tables, link, changes)
}

/// Enters what follows from the records, now that they are all there.
fn fill_in(tables: &mut Tables, link: &mut Link, matches: &Matches, pending: &mut Pending) {
    matches.interrupts.all().iter().for_each(|it| tables.interrupts.end_if_empty(&it.id));
    for (id, ticket) in std::mem::take(&mut pending.tickets).into_values() {
        let waiter = if tables.npcs[id].phase() == NpcState::Queued { Waiter::Queued } else { Waiter::Retrying };
        queues::join_with(tables, id, ticket, waiter);
    }
    for id in tables.npcs.ids() {
        if tables.content.indexes().has_targets
            && matches!(tables.npcs[id].phase(), NpcState::Active | NpcState::Retrying)
        {
            tables.npcs.make_reactive(id);
        }
        reactions::register(tables, id);
        duties::register(tables, id);
        travel::watch_the_way(tables, id);
    }
    link.embodied().into_iter().for_each(|id| note_venue(Actor::of(tables, id), &mut link.bodies));
}

/// Of several reasons, an NPC's order is cancelled with the first: its item, its interrupt, its block, its road.
fn stop_those_upset(tables: &mut Tables, link: &mut Link, matches: &mut Matches, pending: Pending) {
    pending.upsets.iter().for_each(|(id, upset)| react_to_edited_items(tables, *id, *upset));
    for interrupt in matches.interrupts.all().iter().filter(|it| it.is_over) {
        interrupts::end(tables, &interrupt.id);
    }
    pending.departed.into_iter().for_each(|departed| departed.take_leave(tables, &mut link.outbox));
    for (id, upset) in pending.upsets.into_iter().filter(|(_, upset)| upset.ends_the_task()) {
        let had_a_location = tables.npcs[id].location().is_some();
        if upset.leaves_its_block {
            leave_the_edited_block(tables, id);
        }
        let has_lost_it = had_a_location && tables.npcs[id].location().is_none();
        matches.note(Kind::Npc, tables.npcs.name(id), if has_lost_it { Fate::Placed } else { Fate::Edited });
    }
    for (id, position) in pending.halts {
        if let Some(location) = tables.npcs[id].inside() {
            tables.npcs.edit(id).put_inside(Some(location), position);
        }
    }
    edits::take_away_what_came_since(tables, matches);
    clear_away_gone_locations(tables, matches);
    for (id, fingerprint) in pending.roads {
        if prints::have_roads_changed(Actor::of(tables, id), fingerprint) {
            stop::stop_task(tables, id, EDITED);
            matches.note(Kind::Npc, tables.npcs.name(id), Fate::Edited);
        }
    }
    let ended = matches.interrupts.all().iter().filter(|it| tables.interrupts.get(&it.id).is_none());
    for id in ended.map(|it| it.id.clone()).collect::<Vec<_>>() {
        matches.note(Kind::Interrupt, &id, Fate::Removed);
    }
}

fn react_to_edited_items(tables: &mut Tables, id: NpcId, upset: Upset) {
    if let Some(reason) = upset.stops_for_an_item {
        stop::stop_task(tables, id, reason);
    }
    if upset.stands_up {
        claims::stand_up(tables, id);
    }
    if upset.has_another_load {
        report::body(tables, id, BodyChange::NeedsPlacing);
    }
}

fn clear_away_gone_locations(tables: &mut Tables, matches: &mut Matches) {
    for location in matches.locations.all().iter().filter(|it| it.is_gone).map(|it| it.id).collect::<Vec<_>>() {
        ruins::clear_away_items(tables, location).iter().for_each(|name| matches.note(Kind::Item, name, Fate::Removed));
    }
}

/// Everyone looks at their schedule, claims and queue again.
fn go_on_under_new_content(tables: &mut Tables, link: &mut Link, to_place: impl Iterator<Item = NpcId>) {
    // The queues are served in their own order below.
    tables.queues.forget_freed();
    for id in tables.npcs.ids() {
        look_again(tables, id);
    }
    // A partner whose task was cut short on import has not told them so.
    let in_company = link.bodies.all().filter(|(_, body)| !body.company.partner_ids.is_empty()).map(|(id, _)| id);
    in_company.for_each(|id| report::body(tables, id, BodyChange::StateChanged));
    step::rebuild_timers(tables, link);
    for id in to_place {
        if !tables.npcs[id].is_absent() {
            placing::place(tables, id);
        }
    }
    for location in tables.queues.locations().collect::<Vec<_>>() {
        queues::dismiss_the_hopeless(tables, location, None);
        for item in tables.items.lying_in(location).collect::<Vec<_>>() {
            queues::serve(tables, location, item);
        }
    }
}
