//! What comes of a lap that is done once, and of one that is cut short: its chain's `finally` *closes* it.
//!
//! A `finally` is a duty like any other, with one lap. It is taken up when the NPC is about to begin something else.

use super::{goods, state, stop};
use crate::content::defs::ActionKind;
use crate::content::{ChainId, ItemId, LocationId, NpcId};
use crate::schedule::{PassReason, Passed};
use crate::time::{DAY, HOUR, Time};
use crate::world::queries::actor::{Actor, block_of};
use crate::world::queries::cursor::actions_at;
use crate::world::queries::duties::first_possible;
use crate::world::queries::schedule::{is_gate_open, name_of_a_duty};
use crate::world::queries::under_way::{self, LONGEST_CLOSING};
use crate::world::queries::way;
use crate::world::tables::{Cursor, Duty, OpenLap, Source, Tables, UnderWay, Whereabouts};

/// One who has been led further off than this leaves the lap as it is.
const LONGEST_WAY_BACK: Time = HOUR;

/// The one lap of a `finally`, or of a block with `once`, is over.
pub fn finish_the_only_one(tables: &mut Tables, id: NpcId) {
    let (actor, since) = (Actor::of(tables, id), tables.now());
    let scheduled = actor.npc.duty().filter(|_| !actor.npc.is_closing_a_lap());
    let occurrence = scheduled.map(|duty| name_of_a_duty(actor, duty));
    match occurrence {
        // No occurrence lasts longer than a day.
        Some(occurrence) => {
            tables.npcs.pass_over(id, Passed { occurrence, reason: PassReason::Done, since, until: since + DAY })
        }
        None => tables.npcs.edit(id).forget(UnderWay::end_closing),
    }
    stop::choose_again(tables, id, "the action is over");
}

/// A `finally` neither tries again nor stands by.
#[inline]
pub fn give_up_closing(tables: &mut Tables, id: NpcId) {
    if tables.npcs[id].is_closing_a_lap() {
        tables.npcs.edit(id).forget(UnderWay::end_closing);
        state::review_soon(&mut tables.clock, &tables.npcs, id);
    }
}

/// The action has found nothing. What an earlier stay had made for it may be gone, so that stay is no longer done.
pub fn make_goods_again(tables: &mut Tables, id: NpcId, cursor: Cursor) {
    let actor = Actor::of(tables, id);
    if actor.npc.under_way().stays().is_empty() {
        return;
    }
    let list = under_way::list_at(actor, cursor);
    let makes: Vec<bool> = actions_at(actor, cursor).iter().map(|action| action.output.is_some()).collect();
    tables
        .npcs
        .edit(id)
        .under_way_mut()
        .forget_stays(|stay| stay.is_done && Some(stay.list) == list && makes.get(stay.action as usize) == Some(&true));
}

/// The job that begins with `first` has come to `chosen`. True if a lap of another of its duties must be closed first.
#[inline]
pub fn give_up_for(tables: &mut Tables, id: NpcId, first: ChainId, chosen: Option<ChainId>) -> bool {
    let npc = &tables.npcs[id];
    let is_of_the_job = |chain: &ChainId| tables.content.alternatives(first).any(|it| it == *chain);
    let open = npc.under_way().laps().iter().filter(|lap| !lap.is_given_up).map(|lap| lap.chain);
    let others: Vec<ChainId> = open.filter(|chain| Some(*chain) != chosen).filter(is_of_the_job).collect();
    // An interrupt does not wait, and a `finally` is not broken off for another.
    if others.is_empty() || npc.duty().is_none() || npc.is_closing_a_lap() {
        return false;
    }
    tables.npcs.edit(id).under_way_mut().give_up_laps(&others);
    stop::choose_again(tables, id, "the duty changed");
    true
}

/// The `finally` that it is at, and when its time is up. One that is over is ended.
#[inline]
pub fn go_on_closing(tables: &mut Tables, id: NpcId) -> Option<(Duty, Time)> {
    let npc = &tables.npcs[id];
    let duty = npc.duty().filter(|_| npc.is_closing_a_lap())?;
    let until = npc.under_way().closing().map(|(_, until)| until).filter(|until| *until > tables.now());
    if until.is_none() {
        tables.npcs.edit(id).forget(UnderWay::end_closing);
        // The next lap may have the same `finally`, which must not be taken for this one.
        stop::stop_task(tables, id, "the block changed");
    }
    until.map(|until| (duty, until))
}

/// The `finally` to run before `next`, if a lap is open that will not go on in that. The latest lap is closed first.
#[inline]
pub fn close_before(tables: &mut Tables, id: NpcId, next: Option<Duty>) -> Option<(Duty, Time)> {
    loop {
        let actor = Actor::of(tables, id);
        let lap = actor.npc.under_way().laps().iter().rfind(|lap| !next.is_some_and(|it| goes_on(actor, lap, it)))?;
        let (closing, lap) = (closing_of(actor, lap), lap.clone());
        let under_way = tables.npcs.edit(id).under_way_mut();
        let Some((duty, until)) = closing else {
            under_way.forget_lap(lap.chain);
            continue;
        };
        under_way.begin_closing(lap, until);
        return Some((duty, until));
    }
}

/// From one way of meeting a need to the next, laps stay open until the need is over.
fn goes_on(actor: Actor, lap: &OpenLap, next: Duty) -> bool {
    let has_the_chain = lap.main_chain.is_some()
        && block_of(actor.tables, next).chain == lap.main_chain
        && lap.location.as_str() == actor.tables.map.name(next.location);
    let is_for_the_same_need = actor.npc.need().is_some_and(|need| next.source == Source::Need(need));
    let is_the_same_work =
        || (has_the_chain || actor.npc.duty() == Some(next)) && is_gate_open(actor, next, actor.now());
    !lap.is_given_up && (is_for_the_same_need || is_the_same_work())
}

fn closing_of(actor: Actor, lap: &OpenLap) -> Option<(Duty, Time)> {
    let (content, map, now) = (actor.content(), &actor.tables.map, actor.now());
    let chain = content.finally(lap.chain).filter(|chain| content.closing_block(*chain).is_some())?;
    let location = map.find(&lap.location).filter(|it| !map.is_gone(*it))?;
    let duty = first_possible(actor, chain)?;
    if !actor.npc.is_at(location) && has_nothing_to_put_back(actor, duty) {
        return None;
    }
    let arrival = way::arrival(actor, location, now + LONGEST_WAY_BACK).filter(|it| *it <= now + LONGEST_WAY_BACK)?;
    Some((Duty { source: Source::Finally(chain), block: 0, start: now, location }, arrival + LONGEST_CLOSING))
}

fn has_nothing_to_put_back(actor: Actor, chain: ChainId) -> bool {
    let actions = || actor.content().chains[chain].actions.iter();
    actions().any(|it| it.action == ActionKind::DropOff)
        && !actions().any(|it| it.action == ActionKind::PickUp || it.exchanges_goods())
        && dropped_by(actor, chain).is_empty()
}

/// A jump has no time for a `finally`, so whatever that would `drop_off` is simply left at that location.
pub fn close_at_once(tables: &mut Tables, id: NpcId) {
    let mut laps = Vec::new();
    tables.npcs.edit(id).forget(|it| laps = it.take_laps());
    for lap in laps {
        let location = tables.map.find(&lap.location).filter(|it| !tables.map.is_gone(*it));
        let Some((location, finally)) = location.zip(tables.content.finally(lap.chain)) else { continue };
        for (item, elsewhere) in dropped_by(Actor::of(tables, id), finally) {
            let location = elsewhere.filter(|it| !tables.map.is_gone(*it)).unwrap_or(location);
            let row = tables.items.get(item);
            let position = row.position().filter(|_| row.location == location).or(tables.map.entrance(location));
            goods::move_item(tables, item, Whereabouts::At(location, position));
        }
    }
}

/// Each with where, if that is not the location of the lap.
fn dropped_by(actor: Actor, chain: ChainId) -> Vec<(ItemId, Option<LocationId>)> {
    let (mut carried, mut dropped, mut location) = (actor.carried().to_vec(), Vec::new(), None);
    for action in actor.content().chains[chain].actions.iter() {
        let named = action.location.as_ref().and_then(|it| actor.places().get(&actor.content().place_named(it)?));
        // Only a `drop_off` is done wherever the NPC is.
        location = named.or(location.filter(|_| action.action == ActionKind::DropOff));
        if action.action != ActionKind::DropOff {
            continue;
        }
        let fits = |item: &ItemId| action.item.as_ref().is_none_or(|it| actor.tables.items.get(*item).kind.passes(it));
        dropped.extend(carried.iter().rposition(fits).map(|index| (carried.remove(index), location)));
    }
    dropped
}
