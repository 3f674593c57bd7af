//! Facts, counts and assigned schedules: setting them, ending them, and waking only those to whom that makes a difference.

use super::{counts, duties, holds, interrupts, presence, state};
use crate::content::{Content, FactId, FactValue, Gate, NpcId, Places, ScheduleId, Situation};
use crate::route::Traveller;
use crate::schedule::{Agenda, Dice};
use crate::time::{NEVER, Time};
use crate::world::queries::actor::Actor;
use crate::world::queries::schedule::{followers, schedule_of};
use crate::world::queries::way;
use crate::world::tables::{Facts, Stage, Subject, Tables, Tie};

/// When the next fact, assignment, interrupt or hold ends by itself, or a count is due to change.
#[inline]
pub fn next_expiry(tables: &Tables) -> Time {
    tables
        .facts
        .next_end()
        .min(tables.assignments.next_end())
        .min(tables.interrupts.next_deadline())
        .min(tables.holds.next_deadline())
        .min(tables.counts.next_showing())
}

pub fn expire_due(tables: &mut Tables) {
    let now = tables.now();
    while next_expiry(tables) <= now {
        if tables.counts.next_showing() <= now {
            show_counts(tables, |_| true);
        } else if let Some((npc, fact)) = tables.facts.due(now) {
            edit_fact(tables, npc, fact, |facts| facts.end_top_layer((npc, fact)));
        } else if let Some(npc) = tables.assignments.due(now) {
            tables.assignments.end_top_layer(npc);
            state::review_soon(&mut tables.clock, &tables.npcs, npc);
        } else if let Some(name) = tables.interrupts.due(now) {
            interrupts::end(tables, &name);
        } else if let Some(npc) = tables.holds.due(now) {
            holds::end(tables, npc);
        }
        tables.counters.events += 1;
    }
}

/// Readers see the tallies of the counts that are behind. `is_meant` is given what they saw before, if anything.
fn show_counts(tables: &mut Tables, is_meant: impl Fn(Option<u32>) -> bool) {
    for (fact, tally) in tables.counts.behind() {
        if is_meant(tables.counts.shown(fact)) {
            tables.counts.show(fact, tally);
            let is_read_by_a_schedule = !tables.references.schedules_reading(&tables.content, fact).is_empty();
            edit_fact(tables, None, fact, |facts| facts.set_count(fact, tally, is_read_by_a_schedule));
        }
    }
}

#[derive(PartialEq)]
pub enum Recounted {
    Changed,
    Same,
}

/// For when everyone has been placed, and no second has gone before.
pub fn show_counts_at_once(tables: &mut Tables) -> Recounted {
    counts::tally(tables);
    let outcome = if tables.counts.next_showing() == NEVER { Recounted::Same } else { Recounted::Changed };
    show_counts(tables, |_| true);
    outcome
}

/// For a load: those that the save had no value for.
pub fn show_new_counts(tables: &mut Tables) {
    counts::tally(tables);
    show_counts(tables, |shown| shown.is_none());
}

pub fn assign(tables: &mut Tables, npc: NpcId, schedule: Option<ScheduleId>, until: Option<Time>) {
    tables.assignments.set(npc, schedule, until);
    tables.npcs.edit(npc);
    state::review_soon(&mut tables.clock, &tables.npcs, npc);
}

/// Without an NPC, the fact is the world's.
pub fn set(tables: &mut Tables, npc: Option<NpcId>, fact: FactId, value: Option<FactValue>, until: Option<Time>) {
    edit_fact(tables, npc, fact, |facts| facts.set((npc, fact), value, until));
}

fn edit_fact(tables: &mut Tables, npc: Option<NpcId>, fact: FactId, edit: impl FnOnce(&mut Facts)) {
    let value = |tables: &Tables| Situation::new(&tables.content, tables.facts.of_the_world()).fact(fact).cloned();
    let before = value(tables);
    edit(&mut tables.facts);
    let woken = match (npc, before) {
        (Some(npc), _) => vec![npc],
        (None, Some(before)) if value(tables).as_ref() != Some(&before) => {
            let readers =
                if tables.is_edited { readers_in_an_edited_world(tables, fact) } else { readers(tables, fact, before) };
            let movers = tables.references.movers_reading(&tables.content, fact).into_iter().collect();
            [readers, movers, travellers_reading(tables, fact), no_longer_standing_by(tables, fact)].concat()
        }
        (None, _) => Vec::new(),
    };
    woken.into_iter().for_each(|npc| state::review_soon(&mut tables.clock, &tables.npcs, npc));
}

/// Those for whom the fact has made a requirement hold.
fn no_longer_standing_by(tables: &mut Tables, fact: FactId) -> Vec<NpcId> {
    let mut npcs: Vec<NpcId> = tables.standing_by.of(Subject::Fact(fact)).collect();
    for npc in npcs.extract_if(.., |npc| tables.npcs[*npc].stage() != Some(Stage::Standby)).collect::<Vec<_>>() {
        duties::register(tables, npc);
    }
    npcs.retain(|npc| duties::can_go_on(tables, *npc));
    npcs
}

fn is_read_by_a_link(tables: &Tables, fact: FactId) -> bool {
    let is_read_by = |gate: &Gate| gate.conditions().any(|it| it.facts_read().any(|read| read == fact));
    tables.content.indexes().read_by_links.contains(&fact) || tables.map.own().links.gates().any(is_read_by)
}

/// Those who wait for a link that may have opened, and those for whom one ahead has shut.
fn travellers_reading(tables: &mut Tables, fact: FactId) -> Vec<NpcId> {
    if !is_read_by_a_link(tables, fact) {
        return Vec::new();
    }
    let mut npcs = tables.npcs.bound_for_gates();
    npcs.retain(|npc| tables.npcs[*npc].journey().is_some_and(|it| way::is_shut_ahead(Actor::of(tables, *npc), it)));
    npcs.extend(tables.npcs.stranded());
    npcs
}

/// As `readers`, for which the content's indexes are not enough.
fn readers_in_an_edited_world(tables: &mut Tables, fact: FactId) -> Vec<NpcId> {
    let (content, references) = (&tables.content, &tables.references);
    let mut schedules = references.schedules_reading(content, fact);
    schedules.retain(|it| tables.schedules[*it].facts_read().any(|read| read == fact));
    if is_read_by_a_link(tables, fact) {
        schedules.extend(schedules_with_leads(tables));
    }
    let mut locations = references.locations_reading(content, fact);
    locations.retain(|it| tables.map.locations()[*it].hours().facts_read().any(|read| read == fact));
    let mut npcs = followers(tables, &schedules);
    npcs.extend(locations.into_iter().flat_map(|location| presence::tied_to(tables, Tie::Location(location))));
    npcs
}

/// Those with `arrive_by`, whose times depend on the links.
pub fn schedules_with_leads(tables: &Tables) -> impl Iterator<Item = ScheduleId> {
    tables.references.schedules_with_leads(&tables.content).into_iter().filter(|it| tables.schedules[*it].has_arrive_by)
}

/// Those whose block or opening hours may have changed with the world's fact.
fn readers(tables: &Tables, fact: FactId, before: FactValue) -> Vec<NpcId> {
    let indexes = tables.content.indexes();
    let schedules = indexes.schedules_reading.get(fact.0);
    let mut npcs = match tables.shared_schedules.is_empty() {
        true => followers_with_news(tables, schedules, (fact, before)),
        false => followers(tables, &schedules.iter().copied().collect()),
    };
    // One who passes a block over follows the one beneath, which may be another now.
    let reads_it =
        |npc: &NpcId| schedule_of(Actor::of(tables, *npc)).is_some_and(|it| schedules.binary_search(&it).is_ok());
    if !schedules.is_empty() {
        npcs.extend(tables.npcs.passing_blocks_over(tables.now()).filter(reads_it));
    }
    npcs.extend(indexes.visitors_reading.get(fact.0));
    npcs.extend(tables.assignments.range(..).take_while(|_| indexes.read_by_hours.contains(&fact)).map(|(npc, _)| npc));
    npcs.retain(|npc| !tables.facts.of(*npc).iter().any(|(own, _)| *own == fact));
    npcs
}

/// Where no schedule is shared, one that says the same as before need not wake its followers.
fn followers_with_news(tables: &Tables, schedules: &[ScheduleId], before: (FactId, FactValue)) -> Vec<NpcId> {
    let (content, indexes) = (&*tables.content, tables.content.indexes());
    let after = Situation::new(content, tables.facts.of_the_world());
    let before = Situation { own_facts: &[before], ..after };
    let changed = schedules.iter().filter(|it| !says_the_same(content, **it, [before, after], tables.now()));
    let followers = changed.flat_map(|schedule| indexes.followers.get(schedule.0));
    // A schedule may say something else to one who has facts of its own.
    let follows_one =
        |npc: &NpcId| schedule_of(Actor::of(tables, *npc)).is_some_and(|it| schedules.binary_search(&it).is_ok());
    let has_facts = |npc: &NpcId| !tables.facts.of(*npc).is_empty() || !tables.npcs.definition(*npc).facts().is_empty();
    let all_followers = || schedules.iter().flat_map(|schedule| indexes.followers.get(schedule.0)).copied();
    let all_with_facts = || tables.facts.npcs().chain(indexes.npcs_with_facts.iter().copied());
    // Either list has them all, and the walk ends with the shorter.
    let shorter = all_followers().zip(all_with_facts()).flat_map(|(follower, other)| [follower, other]);
    let with_facts = shorter.filter(has_facts).filter(follows_one);
    let reassigned = tables.assignments.range(..).take_while(|_| !schedules.is_empty()).map(|(npc, _)| npc);
    followers.copied().chain(with_facts).chain(reassigned.filter(follows_one)).collect()
}

/// Whether the schedule has the same block active now in both situations, until the same time, whatever the jitter.
fn says_the_same(content: &Content, schedule: ScheduleId, situations: [Situation; 2], now: Time) -> bool {
    let (schedule, places) = (&content.schedules[schedule], Places::default());
    let [one, other] = situations.map(|situation| {
        let traveller = Traveller::new(situation, content.default_speed(), None);
        let agenda = Agenda::new(schedule, &places, traveller, Dice::default()).without_jitter();
        let stretches = agenda.stretches(now - schedule.jitter, now + schedule.jitter + 1);
        stretches.map(|it| (it.occurrence.map(|it| (it.block.listed, it.start)), it.until)).collect::<Vec<_>>()
    });
    // When an `arrive_by` block takes over depends on the NPC, and so does a draw.
    !schedule.has_arrive_by && !schedule.has_a_chance && one == other
}
