//! What must hold of any world.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::Dice;
use super::towns::map_point;
use crate::content::{ItemId, LocationId};
use crate::time::{MINUTE, NEVER, Time};
use crate::world::actions::distance_check::is_target_near;
use crate::world::queries::actor::Actor;
use crate::world::queries::outdoors::map_position;
use crate::world::queries::scene::Scene;
use crate::world::queries::search::Search;
use crate::world::queries::way::{self, Way};
use crate::world::queries::{counts, meetings, needs, parties, schedule};
use crate::world::rules::duties;
use crate::world::rules::orders::is_finished_by_the_game;
use crate::world::tables::{Attendance, Holder, Journey, Pacing, Slot, Stage, State, Tables, Whereabouts};
use crate::world::views::company::company;
use crate::world::{Area, Cause, NpcState, World, fast_forward, geometry};

thread_local! {
    static IS_WANTED: Cell<bool> = const { Cell::new(false) };
/// A second, and how many events in a row it has had.
static EVENTS_AT: Cell<(Time, u32)> = const { Cell::new((0, 0)) };
}

/// From now on, every world of this test is audited after each event.
pub fn turn_on() {
    IS_WANTED.set(true);
}

pub fn is_on() -> bool {
    IS_WANTED.get()
}

pub fn if_wanted(tables: &Tables) {
    if is_on() {
        let (time, count) = EVENTS_AT.get();
        EVENTS_AT.set((tables.now(), if time == tables.now() { count + 1 } else { 0 }));
        assert!(count < 100_000 || time != tables.now(), "second {time} does not end");
        after_every_event(tables);
    }
}

fn after_every_event(tables: &Tables) {
    claims_agree_from_both_sides(tables);
    shoppers_and_wanderers(tables);
    for actor @ Actor { npc, .. } in everyone(tables) {
        let is_in_a_step =
            npc.cursor().chain.is_none() && matches!(npc.stage(), Some(Stage::Approach | Stage::Dwell | Stage::Hold));
        let is_past_the_gate = matches!(npc.state(), State::Queued | State::Claiming | State::DeferredSteps { .. });
        if let Some(duty) = npc.duty().filter(|_| is_in_a_step || is_past_the_gate) {
            assert!(npc.is_at(duty.location) && duty.start <= tables.now(), "past the gate: {npc:?}");
        }
        assert!(npc.aim().item().is_none_or(|item| tables.items.whereabouts(item) != Whereabouts::Removed), "{npc:?}");
        assert!(actor.carried().iter().all(|item| tables.items.whereabouts(*item) == Whereabouts::Carried(actor.id)));
        if let Some(road) = npc.journey().filter(|journey| journey.halted_at().is_some()) {
            assert!((Some(road.stops()[0].1)..Some(road.arrival().1)).contains(&road.halted_at()), "{npc:?}");
        }
        let stops = npc.journey().map(Journey::stops).unwrap_or_default();
        let mut named = stops.iter().map(|(it, _)| *it).chain(npc.inside()).chain(npc.duty().map(|it| it.location));
        assert!(named.all(|location| !tables.map.is_gone(location)), "in a ruin: {npc:?}");
        let may_wait = matches!(npc.state(), State::Queued | State::Retrying(_)) || npc.stage() == Some(Stage::Pause);
        let has_a_ticket = tables.queues.ticket(actor.id).is_some();
        assert!(if has_a_ticket { may_wait } else { npc.phase() != NpcState::Queued }, "{npc:?}");
        assert!(!tables.queues.is_tracking(actor.id) || npc.stage() == Some(Stage::Approach), "{npc:?}");
    }
}

fn everyone(tables: &Tables) -> impl Iterator<Item = Actor<'_>> {
    tables.npcs.ids().map(|id| Actor::of(tables, id))
}

fn claims_agree_from_both_sides(tables: &Tables) {
    let mut claimed = BTreeMap::new();
    for actor @ Actor { id, npc, .. } in everyone(tables) {
        for slot in tables.claims.of(id) {
            assert_eq!(*claimed.entry(slot).or_insert(id), id, "two NPCs hold {slot:?}");
            assert!(tables.items.lies_at(slot.item).is_some() && !npc.is_absent(), "{npc:?} holds {slot:?}");
        }
        assert!(actor.posture().seat().is_none_or(|seat| tables.items.lies_at(seat.item) == npc.inside()), "{npc:?}");
    }
    for item in tables.items.rows().keys_from(ItemId(0)) {
        for (index, holder) in tables.claims.holders(&tables.items, item).held() {
            let slot = Slot { item, index };
            assert_eq!(holder.npc(), claimed.remove(&slot), "{slot:?}");
            assert_eq!(holder == Holder::PLAYER, tables.claims.player_at(slot).is_some());
        }
    }
    assert!(claimed.is_empty(), "{claimed:?}");
}

/// No two shoppers have one item, and nobody wanders out of the zones.
fn shoppers_and_wanderers(tables: &Tables) {
    let mut wanted = BTreeMap::new();
    for actor @ Actor { id, npc, .. } in everyone(tables) {
        if let Some(purchase) = &npc.variables().purchase {
            assert!(npc.phase() == NpcState::Active, "{npc:?}");
            let item = tables.items.find(&purchase.item);
            let has_it = |item| tables.claims.of(id).any(|claim| claim.item == item) || actor.carried().contains(&item);
            assert!(!item.is_some_and(has_it) || wanted.insert(item, id).is_none(), "two have {}", purchase.item);
        }
        if let Some(goal) = npc.aim().goal.filter(|_| matches!(npc.aim().pacing, Pacing::Sprint | Pacing::Slowing)) {
            let zones = &tables.map.interior(npc.location().unwrap()).unwrap().zones;
            assert!(zones.iter().flatten().all(|zone| geometry::contains(zone, goal)), "{npc:?}");
        }
    }
}

/// Between two calls, nobody is between states, behind their schedule, or waiting for nothing.
pub fn at_rest(world: &World) {
    after_every_event(&world.tables);
    counts_are_true(&world.tables);
    for id in world.npc_ids() {
        fast_forward::read(&world.tables, id, |actor| {
            let body = world.link.bodies.get(id);
            assert_eq!(body.is_some(), actor.npc.is_embodied());
            if let Some(body) = body {
                let (told, now) = (&body.company, company(actor));
                assert_eq!((&told.partner_ids, &told.faces_id), (&now.partner_ids, &now.faces_id), "{:?}", actor.npc);
                assert!(body.order.is_none_or(|order| order.deadline > actor.now()), "overdue: {body:?}");
            }
            if let Some(hold) = actor.hold() {
                assert!(hold.deadline > actor.now() && actor.npc.journey_under_way().is_none(), "{:?}", actor.npc);
            } else if !actor.npc.is_absent() {
                is_on_time(actor, world.open_order(id).is_some());
                has_reacted(actor);
            }
        });
        assert!(!world.view(id).doing.why.is_empty());
    }
}

/// Each is what a look at everyone and everything gives, and is shown within a second.
fn counts_are_true(tables: &Tables) {
    let of_npcs = tables.npcs.ids().flat_map(|id| fast_forward::read(tables, id, counts::of_an_npc));
    let of_items = tables.items.rows().keys_from(ItemId(0)).flat_map(|item| counts::of_an_item(tables, item));
    let members: Vec<_> = of_npcs.chain(of_items).collect();
    for (fact, _) in tables.content.counts() {
        let tally = members.iter().filter(|it| **it == fact).count() as u32;
        assert_eq!(tables.counts.tally(fact), tally, "{} at {}", tables.content.facts[fact].id, tables.now());
        assert!(tables.counts.shown(fact) == Some(tally) || tables.counts.next_showing() == tables.now() + 1);
    }
}

fn is_on_time(actor: Actor, has_an_order: bool) {
    let (npc, future) = (actor.npc, actor.now() + 1..NEVER);
    assert!(npc.phase() != NpcState::Undecided && !npc.is_about_to_act(), "{npc:?}");
    assert!(!duties::can_go_on(actor.tables, actor.id), "it stands by, with a duty to do: {npc:?}");
    assert!(!npc.is_away() || actor.tables.claims.of(actor.id).next().is_none(), "{npc:?}");
    match actor.interrupt() {
        Some(interrupt) => assert!(interrupt.deadline > actor.now()),
        None => {
            assert!(
                npc.need().is_some()
                    || npc.is_closing_a_lap()
                    || npc.duty() == schedule::look_up(actor).and_then(|(_, duty)| duty),
                "off its schedule: {npc:?}"
            );
            let review_at = actor.tables.clock.review_at(actor.id);
            assert!(
                future.contains(&review_at) || (review_at == NEVER && schedule::schedule_of(actor).is_none()),
                "{npc:?}"
            );
        }
    }
    let closing_until = npc.under_way().closing().map(|(_, until)| until);
    assert_eq!(closing_until.is_some(), npc.is_closing_a_lap(), "{npc:?}");
    assert!(closing_until.is_none_or(|until| (future.start..=actor.now() + 70 * MINUTE).contains(&until)), "{npc:?}");
    let has_nothing_to_do = npc.duty().is_none() && npc.interrupt().is_none();
    assert!(!has_nothing_to_do || npc.under_way().laps().is_empty(), "a lap is left open: {npc:?}");
    let is_open = npc.duty().map(|duty| schedule::is_gate_open(actor, duty, actor.now()));
    match npc.phase() {
        NpcState::Active => assert_ne!(is_open, Some(false), "in a closed place: {npc:?}"),
        NpcState::Waiting if matches!(npc.state(), State::AtACrossing) => assert!(
            matches!(way::to(actor, npc.duty().unwrap().location), Some(Way::Wait(_))),
            "it need not wait: {npc:?}"
        ),
        NpcState::Waiting if let State::Gathering(gathering) = npc.state() => {
            assert!((actor.now() + 1..=gathering.until).contains(&actor.tables.clock.review_at(actor.id)), "{npc:?}");
            assert!(parties::members(actor).any(|it| parties::awaited(it).next().is_some()), "all have come: {npc:?}");
        }
        NpcState::NoRoute => assert!(
            way::to(actor, npc.duty().unwrap().location).is_none(),
            "there is a route at {}: {npc:?}",
            actor.now()
        ),
        NpcState::Waiting => assert_eq!(is_open, Some(false), "outside an open place: {npc:?}"),
        NpcState::Queued => assert_eq!(Search::for_step(actor).unwrap().best(), Err(Cause::NoFreeSlot), "{npc:?}"),
        _ => {}
    }
    assert!(npc.journey().is_none_or(|it| !way::is_shut_ahead(actor, it)), "bound for a shut link: {npc:?}");
    let mut awaiting = npc.inside().into_iter().flat_map(|here| actor.tables.interrupts.awaiting(actor.id, here));
    assert!(npc.is_away() || awaiting.next().is_none(), "left out of an interrupt: {npc:?}");
    let is_timed = matches!(npc.phase(), NpcState::Travelling | NpcState::Retrying)
        || matches!(npc.stage(), Some(Stage::Travel | Stage::Approach | Stage::Dwell | Stage::Pause));
    let waits_for_the_game = has_an_order && is_finished_by_the_game(npc);
    let has_an_end = future.contains(&actor.ends_at()) || (!is_timed && actor.ends_at() == NEVER);
    assert!(has_an_end || waits_for_the_game, "stuck: {npc:?}");
}

/// Branches fit their targets, nobody waits for the absent, and no need is overdue or overdone.
fn has_reacted(actor: Actor) {
    let (tables, npc, now) = (actor.tables, actor.npc, actor.now());
    for frame in npc.variables().branches.iter().filter(|_| npc.task().is_some() && npc.journey_under_way().is_none()) {
        let is_near = is_target_near(&Scene::at(actor, frame.cursor).unwrap());
        assert!(is_near == frame.is_near || frame.switched_at == Some(now), "wrong {frame:?} at {now}: {npc:?}");
    }
    let awaited = meetings::awaited(actor).count();
    assert_eq!(tables.meetings.count_guests_of(actor.id, Attendance::is_awaited), awaited, "{npc:?}");
    assert!(npc.stage() != Some(Stage::Meet) || awaited > 0, "{npc:?}");
    let companions = everyone(tables).filter(|other| meetings::are_companions(actor, *other)).map(|other| other.id);
    assert!(meetings::companions(actor).eq(companions), "{npc:?}");
    for need in needs::needs_of(actor).filter(|_| npc.interrupt().is_none() && !npc.is_away()) {
        let (gauge, row) = (tables.needs.gauge(actor.id, need), &tables.content.needs[need]);
        assert!(npc.need() != Some(need) || gauge.level(now) < row.satisfied, "{npc:?}");
        let is_ignored = gauge.level(now) <= row.threshold && gauge.put_off_until <= now;
        assert!(npc.duty().is_some() || !is_ignored, "a gap must yield: {npc:?}");
    }
}

/// It finds exactly those whom a look at everyone finds.
pub fn the_index_of_places(world: &mut World, dice: &mut Dice) {
    let present = |world: &World| {
        Vec::from_iter(
            world.npc_ids().filter(|npc| !matches!(world.glance(*npc).phase, NpcState::Despawned | NpcState::Away)),
        )
    };
    let (centre, radius) = (serde_json::from_value(map_point(dice)).unwrap(), dice.below(60) as f64);
    let mut near = present(world);
    near.retain(|npc| {
        map_position(world.roads(), &world.tables.npcs[*npc], world.now())
            .is_some_and(|it| it.distance(centre) <= radius)
    });
    assert_eq!(world.npcs_in(Area::Around(centre, radius)), near);
    let (location, mut there) = (LocationId(dice.below(5) as u32), present(world));
    there.retain(|npc| world.location_of(*npc) == Some(location));
    assert_eq!(world.npcs_in(Area::Location(location)), there);
}
