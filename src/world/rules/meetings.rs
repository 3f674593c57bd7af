//! Blocks with `with`. Whoever comes first keeps places for the others at one item, and waits before the last step.

use super::{claims, report, state, stop};
use crate::content::NpcId;
use crate::world::api::failure::Cause;
use crate::world::queries::actor::Actor;
use crate::world::queries::meetings::{
    attendance, companions, companions_who_keep_places, is_host, is_host_of, kept_places, meeting_of,
};
use crate::world::queries::search::{Search, suits_step};
use crate::world::tables::{Attendance, Change, CompanyChange, Slot, Stage, State, Tables};

/// A newcomer asks its companions in order for a place. In a large meeting that would take long, so after this many it
/// asks those who keep places.
const MOST_ASKED_BEFORE_KEEPERS: usize = 16;

/// Brings each tally up to date with its guests.
pub fn count_guests(tables: &mut Tables) {
    while let Some(guest) = tables.npcs.next_changed_guest() {
        for id in tables.meetings.naming(guest).collect::<Vec<_>>() {
            let attendance = attendance(Actor::of(tables, guest), id.location);
            tables.meetings.set_attendance(id, guest, attendance);
        }
    }
}

/// Tells the table which meeting the NPC hosts now, if any.
pub fn register(tables: &mut Tables, host: NpcId) {
    let actor = Actor::of(tables, host);
    match meeting_of(actor) {
        meeting if meeting == tables.meetings.hosted_by(host) => {}
        None => tables.meetings.stop_hosting(host),
        Some(id) => {
            let is_new = tables.meetings.hosts(id, NpcId(0)).next().is_none();
            let named = actor.block().filter(|_| is_new).into_iter().flat_map(|block| &block.with);
            let guests: Vec<_> = named.map(|guest| (*guest, attendance(actor.other(*guest), id.location))).collect();
            let keeps_places = kept_places(actor) > 0;
            tables.meetings.host(host, id, guests.into_iter());
            tables.meetings.set_keeps_places(host, keeps_places);
            tables.npcs.make_reactive(host);
        }
    }
}

/// Adds the hosts for whom a change among their guests may make a difference.
pub fn add_hosts_with_news(tables: &mut Tables, due: &mut Vec<NpcId>) {
    count_guests(tables);
    while let Some(id) = tables.meetings.next_changed() {
        due.extend(tables.meetings.keepers(id.location));
        // The one may be a host itself.
        if tables.meetings.count(id, Attendance::is_awaited) <= 1 {
            due.extend(tables.meetings.hosts(id, NpcId(0)));
        }
        if let Some(location) = id.location.filter(|_| tables.npcs.is_anyone_embodied()) {
            tables.changes.push(Change::Company(CompanyChange::Anywhere(location)));
        }
    }
}

/// Takes a place at a companion's item, or at one with room for all. Failing both, the usual claim follows.
pub fn claim_with_company(tables: &mut Tables, id: NpcId) {
    register(tables, id);
    count_guests(tables);
    let actor = Actor::of(tables, id);
    let Some(search) = Search::for_step(actor) else { return };
    if let Some(slot) = item_for_the_party(search) {
        let is_elsewhere = |guest: &Actor| guest.step_claim().is_some_and(|claim| claim.item != slot.item);
        // Only one who names nobody follows its host, so that no two hosts can move each other for ever.
        let follows = |guest: &Actor| !is_host(*guest) && !guest.npc.is_held() && suits_step(*guest, slot.item);
        let companions: Vec<NpcId> = companions(actor).collect();
        claims::set_step_claim(tables, id, Some(slot));
        let guests = companions.into_iter().map(|guest| Actor::of(tables, guest));
        for guest in guests.filter(is_elsewhere).filter(follows).map(|guest| guest.id).collect::<Vec<_>>() {
            stop::choose_again(tables, guest, "its host has taken a place for all");
        }
        return keep_places_at(tables, id, slot);
    }
    let keepers = companions_who_keep_places(actor).map(|keeper| keeper.id);
    let mut in_turn = companions(actor).take(MOST_ASKED_BEFORE_KEEPERS).chain(keepers).chain(companions(actor));
    let beside_one = in_turn.find_map(|companion| place_beside(search, actor.other(companion)));
    drop(in_turn);
    if let Some((slot, keeper)) = beside_one {
        if let Some(keeper) = keeper {
            claims::release_one_for_chain(tables, keeper, 0);
        }
        claims::set_step_claim(tables, id, Some(slot));
        keep_places_at(tables, id, slot);
    }
}

/// A place at an item with room for the whole party, unless a companion's has that, or is another host's choice.
fn item_for_the_party(search: Search) -> Option<Slot> {
    let (actor, meetings) = (search.actor, &search.actor.tables.meetings);
    let party = 1 + meetings.count_guests_of(actor.id, Attendance::is_expected);
    let room = 1 + meetings.count_guests_of(actor.id, Attendance::needs_a_place);
    let will_do = |companion: Actor| match companion.step_claim() {
        None => false,
        Some(_) if is_host(companion) => !matches!(companion.npc.state(), State::Claiming),
        Some(claim) => Search { room, ..search }.try_item(claim.item).is_ok(),
    };
    let must_choose = party > 1 && !companions(actor).any(|companion| will_do(actor.other(companion)));
    must_choose.then(|| Search { room: party, ..search }.best().ok())?
}

/// A slot of the companion's item, with the companion if it has kept that slot.
fn place_beside(search: Search, companion: Actor) -> Option<(Slot, Option<NpcId>)> {
    let found = search.try_item(companion.step_claim()?.item);
    let is_kept = kept_places(companion) > 0 && is_host_of(companion, search.actor.id);
    let kept = companion.tables.claims.for_chain(companion.id).front().filter(|_| is_kept);
    match (found, kept) {
        (Ok(slot), _) if search.actor.step_claim() == Some(slot) => Some((slot, None)),
        (Ok(_) | Err(Cause::NoFreeSlot), Some((slot, _))) => Some((*slot, Some(companion.id))),
        _ => found.ok().map(|slot| (slot, None)),
    }
}

/// For each guest that is still to come, and for whom no companion keeps one.
fn keep_places_at(tables: &mut Tables, id: NpcId, own: Slot) {
    count_guests(tables);
    let kept: usize = companions_who_keep_places(Actor::of(tables, id)).map(kept_places).sum();
    let wanted = tables.meetings.count_guests_of(id, Attendance::needs_a_place).saturating_sub(kept);
    for index in tables.claims.holders(&tables.items, own.item).free().take(wanted).collect::<Vec<_>>() {
        claims::take_for_chain(tables, id, Slot { index, ..own });
        tables.meetings.set_keeps_places(id, true);
    }
}

fn give_up_places_past(tables: &mut Tables, id: NpcId, count: usize) {
    let kept = kept_places(Actor::of(tables, id));
    (count..kept).rev().for_each(|place| claims::release_one_for_chain(tables, id, place));
    tables.meetings.set_keeps_places(id, kept.min(count) > 0);
}

pub enum Guests {
    AllHere,
    Awaited,
}

/// For a host at the start of its last step.
pub fn look_for_guests(tables: &mut Tables, id: NpcId) -> Guests {
    register(tables, id);
    count_guests(tables);
    if tables.meetings.count_guests_of(id, Attendance::is_awaited) > 0 {
        report::activity(tables, id);
        return Guests::Awaited;
    }
    give_up_places_past(tables, id, 0);
    Guests::AllHere
}

pub fn react(tables: &mut Tables, id: NpcId) {
    if tables.meetings.hosted_by(id).is_none() {
        return;
    }
    count_guests(tables);
    give_up_places_past(tables, id, tables.meetings.count_guests_of(id, Attendance::needs_a_place));
    if tables.npcs[id].stage() == Some(Stage::Meet) && tables.meetings.count_guests_of(id, Attendance::is_awaited) == 0
    {
        let now = tables.now();
        tables.npcs.edit(id).edit_task(|task| task.lap_since = now);
        state::begin_soon(tables, id);
        report::activity(tables, id);
        tables.counters.events += 1;
    }
}
