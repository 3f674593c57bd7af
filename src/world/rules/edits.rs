//! Laying a checked edit over a world. It looks only at those whom the edit touches.
//!
//! They are stopped while the old rows are there, since stopping needs those. Then the rows are exchanged, and everyone
//! concerned looks at their day again.

use std::collections::{BTreeMap, BTreeSet};

use super::upsets::{EDITED, follows_the_interior, leave_the_edited_block, look_again, same_block};
use super::{deferral, facts, items, outdoors, own_items, placing, presence, queues, ruins, state, stop, travel};
use crate::content::compile::edit::{Edit, Swap};
use crate::content::{
    self, Edited, Ends, Fingerprints, ItemId, Location, LocationId, NpcId, OwnLeg, Rows, Schedule, ScheduleId,
};
use crate::world::queries::actor::{Actor, block_of};
use crate::world::queries::cursor::main_chain;
use crate::world::queries::prints;
use crate::world::queries::schedule::followers;
use crate::world::tables::{Duty, Npc, Purpose, Source, State, Tables, Tie};

const PRINTS: Fingerprints = Fingerprints::Current;

/// What an edit will make of the rows that a world has, or had once. None is a removal.
#[derive(Default)]
pub struct Touched<'a> {
    locations: BTreeMap<LocationId, Option<&'a Location>>,
    schedules: BTreeMap<ScheduleId, Option<&'a Schedule>>,
    pub npcs: BTreeMap<NpcId, Option<&'a content::Npc>>,
    /// Each with whether the edit lays a link there.
    legs: BTreeMap<Ends, bool>,
}

impl<'a> Touched<'a> {
    pub fn by(edit: &'a Edit, tables: &Tables) -> Self {
        let mut touched = Self::default();
        let is_kept = |edited: &Option<Edited>| *edited != Some(Edited::Removed);
        for swap in &edit.swaps {
            match swap {
                Swap::Location(id, it) => {
                    _ = touched.locations.insert(*id, it.row.as_ref().filter(|_| is_kept(&it.edited)))
                }
                Swap::Schedule(id, it) => {
                    _ = touched.schedules.insert(*id, it.row.as_ref().filter(|_| is_kept(&it.edited)))
                }
                Swap::Npc(id, it) => _ = touched.npcs.insert(*id, it.row.as_ref().filter(|_| is_kept(&it.edited))),
                Swap::Leg(ends, it) => _ = touched.legs.insert(*ends, matches!(it, Some(OwnLeg::Link(..)))),
            }
        }
        touched.locations.retain(|id, _| *id < tables.map.locations().next_key());
        touched.schedules.retain(|id, _| *id < tables.schedules.next_key());
        touched
    }
}

/// Those who must be seen to once the rows have been exchanged.
#[derive(Default)]
struct Concerned {
    /// Each with the fingerprint of its roads.
    npcs: BTreeMap<NpcId, Option<u32>>,
    /// Those whose block is the same at another place in its schedule.
    renumbered: Vec<(NpcId, Duty)>,
    /// The schedules whose followers only look at them again, such as those that name a location which comes or goes.
    visiting: BTreeSet<ScheduleId>,
}

impl Concerned {
    fn add(&mut self, tables: &mut Tables, npcs: impl IntoIterator<Item = NpcId>) {
        for id in npcs {
            deferral::catch_up(tables, id);
            self.npcs.entry(id).or_insert_with(|| prints::roads(Actor::of(tables, id)));
        }
    }
}

/// The NPCs that it removes have been despawned.
pub fn apply(tables: &mut Tables, mut edit: Edit, removed_items: Vec<ItemId>) {
    let (touched, mut concerned) = (Touched::by(&edit, tables), Concerned::default());
    let (first_new_location, had_links) = (tables.map.locations().next_key(), tables.map.roads().has_links());
    let is_there = |rows: &Rows<NpcId, _>, id: NpcId| id < rows.next_key() && !rows.is_gone(id);
    let (removed, kept): (Vec<_>, Vec<_>) =
        touched.npcs.iter().map(|(id, row)| (*id, *row)).partition(|(_, row)| row.is_none());
    let (replaced, newcomers): (Vec<_>, Vec<_>) =
        kept.into_iter().partition(|(id, _)| is_there(tables.npcs.definitions(), *id));

    for (id, row) in &replaced {
        concerned.add(tables, [*id]);
        // Their leads go by its pace.
        concerned.visiting.extend(tables.references.schedules_travelling_with(&tables.content, *id));
        if tables.npcs[*id].need().zip(*row).is_some_and(|(need, row)| !row.has_need(need)) {
            leave_the_edited_block(tables, *id);
        }
    }
    stop_for_schedules(tables, &touched, &mut concerned);
    stop_for_locations(tables, &touched, &mut concerned);
    for (&ends, &is_laid) in touched.legs.iter().filter(|((from, to), _)| *from.max(to) < first_new_location) {
        let travellers = presence::on_the_road(tables, ends);
        concerned.add(tables, travellers.iter().copied());
        travellers.into_iter().filter(|_| !is_laid).for_each(|id| ruins::step_off_a_winding_road(tables, id, ends));
    }
    for (_, item) in edit.items.iter().filter(|(_, it)| it.location < first_new_location) {
        if tables.items.has_no_authored_items(item.location) {
            let guests = presence::inside(tables, item.location);
            concerned.add(tables, guests);
        }
    }
    for item in removed_items {
        items::remove(tables, item);
    }
    let ends = touched.legs.keys().flat_map(|(from, to)| [*from, *to]);
    let mut dead_ends: BTreeSet<LocationId> =
        ends.filter(|it| *it >= first_new_location || tables.map.roads().is_a_dead_end(*it)).collect();
    for location in dead_ends.range(..first_new_location) {
        concern_those_tied_to(tables, *location, &mut concerned);
    }
    let doomed = touched.locations.iter().filter(|(_, row)| row.is_none()).map(|(id, _)| *id).collect();
    let evacuees = ruins::evacuate(tables, &doomed);

    let [removed, newcomers] = [removed, newcomers].map(|npcs| Vec::from_iter(npcs.into_iter().map(|(id, _)| id)));
    let (legs, has_moved_locations) = (touched.legs, !touched.locations.is_empty());
    exchange_the_rows(tables, &mut edit);
    let put = edit.swaps.iter().filter_map(|swap| if let Swap::Schedule(id, _) = swap { Some(*id) } else { None });
    concerned.visiting.extend(put.filter(|id| tables.shared_schedules.participants(*id).is_some()));
    for (id, duty) in std::mem::take(&mut concerned.renumbered) {
        if tables.npcs[id].duty().is_some() {
            tables.npcs.edit(id).set_purpose(Purpose::Duty(duty));
        }
    }
    evacuees.into_iter().for_each(|evacuee| ruins::walk_out(tables, evacuee));
    for (name, item) in edit.items {
        own_items::put(tables, name, item);
    }
    for id in removed {
        own_items::pass_on(tables, id, edit.heirs.get(&id).copied());
        forget(tables, id);
    }
    for id in newcomers {
        placing::place(tables, id);
        let now = tables.now();
        tables.npcs.edit(id).set_added_at(now);
    }
    // The road to a house changes only the ways of those who go there.
    dead_ends.retain(|location| tables.map.roads().is_a_dead_end(*location));
    let have_ways_changed = legs.keys().any(|(from, to)| !dead_ends.contains(from) && !dead_ends.contains(to));
    let has_become_another_map = had_links != tables.map.roads().has_links();
    if has_become_another_map {
        tables.npcs.ids().for_each(|id| _ = concerned.npcs.entry(id).or_insert(None));
    }
    if have_ways_changed {
        concerned.visiting.extend(facts::schedules_with_leads(tables));
    }
    if have_ways_changed || dead_ends.first().is_some_and(|it| *it < first_new_location) {
        tables.npcs.stranded().for_each(|id| state::review_soon(&mut tables.clock, &tables.npcs, id));
    }
    if !legs.is_empty() || has_moved_locations || has_become_another_map {
        outdoors::put_objects_on_their_roads(tables);
    }
    go_on(tables, concerned);
}

fn stop_for_schedules(tables: &mut Tables, touched: &Touched, concerned: &mut Concerned) {
    for (&schedule, &row) in &touched.schedules {
        if tables.shared_schedules.participants(schedule).is_some() {
            let participants = followers(tables, &BTreeSet::from([schedule]));
            concerned.add(tables, participants);
        }
        for id in presence::tied_to(tables, Tie::Schedule(schedule)) {
            concerned.add(tables, [id]);
            if row.is_none() {
                tables.assignments.forget_value(id, &schedule);
            }
            let Some(duty) = tables.npcs[id].duty().filter(|duty| duty.source == Source::Schedule(schedule)) else {
                continue;
            };
            let old = block_of(tables, duty);
            let wanted = (duty.block, old.id.as_str(), PRINTS.block(&tables.content, old));
            match row.and_then(|row| same_block(&tables.content, PRINTS, row, wanted).ok()) {
                Some(same) => concerned.renumbered.push((id, Duty { block: same.listed as u32, ..duty })),
                None => leave_the_edited_block(tables, id),
            }
            tables.meetings.stop_hosting(id);
        }
    }
}

/// Gives those who are there, are bound there, or have it as a place.
fn concern_those_tied_to(tables: &mut Tables, location: LocationId, concerned: &mut Concerned) -> BTreeSet<NpcId> {
    let people = presence::tied_to(tables, Tie::Location(location));
    concerned.add(tables, people.iter().copied());
    let visiting = tables.references.schedules_visiting(&tables.content, location).into_iter();
    concerned.visiting.extend(visiting.filter(|it| tables.schedules[*it].fixed_locations().any(|it| it == location)));
    people
}

fn stop_for_locations(tables: &mut Tables, touched: &Touched, concerned: &mut Concerned) {
    for (&location, &row) in &touched.locations {
        let people = concern_those_tied_to(tables, location, concerned);
        if row.is_none() || PRINTS.interior(row) == PRINTS.interior(tables.map.roads().declared(location)) {
            continue;
        }
        ruins::end_interrupts_at_its_marks(tables, location);
        for id in people {
            let actor = Actor::of(tables, id);
            let uses_it =
                actor.npc.task().is_some_and(|task| task.cursor.chain.is_some() || follows_the_interior(task));
            if actor.npc.location() == Some(location) && (uses_it || main_chain(actor).is_some()) {
                leave_the_edited_block(tables, id);
            }
        }
    }
}

fn exchange_the_rows(tables: &mut Tables, edit: &mut Edit) {
    let named = |swap: &Swap| match swap {
        Swap::Schedule(_, version) => {
            version.row.iter().flat_map(|it| &it.blocks).flat_map(|it| it.with.clone()).collect()
        }
        _ => Vec::new(),
    };
    let guests: BTreeSet<NpcId> = edit.swaps.iter().flat_map(named).collect();
    let count = tables.npcs.count();
    guests.iter().filter(|id| (id.0 as usize) < count).for_each(|id| deferral::catch_up(tables, *id));
    let mut own = tables.own_rows();
    edit.swaps.iter_mut().for_each(|swap| own.exchange(swap));
    tables.fit_to_edits(&edit.swaps);
    guests.into_iter().for_each(|id| tables.npcs.make_a_guest(id));
}

/// For a load, in which nobody is anywhere yet.
pub fn lay_down(tables: &mut Tables, mut edit: Edit) -> Vec<(content::Id, content::Item)> {
    exchange_the_rows(tables, &mut edit);
    for id in tables.npcs.definitions().edits().map(|(id, _)| id).collect::<Vec<_>>() {
        tables.npcs.set_state(id, if tables.npcs.is_removed(id) { State::Despawned } else { State::Undecided });
    }
    edit.items
}

/// One who comes back under the same id starts afresh.
fn forget(tables: &mut Tables, id: NpcId) {
    for fact in tables.facts.layers(Some(id)).map(|(fact, _)| fact).collect::<Vec<_>>() {
        tables.facts.set((Some(id), fact), None, None);
    }
    tables.assignments.set(id, None, None);
    tables.needs.fill(id, tables.clock.now());
    tables.interrupts.forget_excuses(id);
    tables.npcs.replace(id, Npc::default());
    tables.npcs.set_state(id, State::Despawned);
}

fn go_on(tables: &mut Tables, Concerned { npcs, visiting, .. }: Concerned) {
    for (id, roads) in npcs {
        if prints::have_roads_changed(Actor::of(tables, id), roads) {
            stop::stop_task(tables, id, EDITED);
        }
        tables.presence.redraw_spots_of(id);
        look_again(tables, id);
        queues::look_again(tables, id);
        travel::watch_the_way(tables, id);
        tables.npcs.mark_dirty(id);
    }
    followers(tables, &visiting).into_iter().for_each(|id| state::review_soon(&mut tables.clock, &tables.npcs, id));
}
