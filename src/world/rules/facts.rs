//! Facts and assigned schedules: setting them, ending them, and waking only those to whom that makes a difference.

use super::{interrupts, state};
use crate::content::{Content, FactId, FactValue, NpcId, Places, ScheduleId, Situation};
use crate::route::Traveller;
use crate::schedule::{Agenda, Dice};
use crate::time::Time;
use crate::world::queries::actor::Actor;
use crate::world::queries::schedule::schedule_of;
use crate::world::tables::{Facts, Tables};

/// When the next fact, assignment or interrupt ends by itself.
#[inline]
pub fn next_expiry(tables: &Tables) -> Time {
    tables.facts.next_end().min(tables.assignments.next_end()).min(tables.interrupts.next_deadline())
}

pub fn expire_due(tables: &mut Tables) {
    let now = tables.now();
    while next_expiry(tables) <= now {
        if let Some((npc, fact)) = tables.facts.due(now) {
            edit_fact(tables, npc, fact, |facts| facts.end_top_layer((npc, fact)));
        } else if let Some(npc) = tables.assignments.due(now) {
            tables.assignments.end_top_layer(npc);
            state::review_soon(&mut tables.clock, &tables.npcs, npc);
        } else if let Some(name) = tables.interrupts.due(now) {
            interrupts::end(tables, &name);
        }
        tables.counters.events += 1;
    }
}

pub fn assign(tables: &mut Tables, npc: NpcId, schedule: Option<ScheduleId>, until: Option<Time>) {
    tables.assignments.set(npc, schedule, until);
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
        (None, Some(before)) if value(tables).as_ref() != Some(&before) => readers(tables, fact, before),
        (None, _) => Vec::new(),
    };
    woken.into_iter().for_each(|npc| state::review_soon(&mut tables.clock, &tables.npcs, npc));
}

/// Those whose block, opening hours or way may have changed with the world's fact.
fn readers(tables: &Tables, fact: FactId, before: FactValue) -> Vec<NpcId> {
    let (content, indexes) = (&*tables.content, tables.content.indexes());
    let schedules = indexes.schedules_reading.get(fact.0);
    let after = Situation::new(content, tables.facts.of_the_world());
    let before = Situation { own_facts: &[(fact, before)], ..after };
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
    let is_read = !schedules.is_empty() || indexes.read_by_hours.contains(&fact);
    let reassigned = tables.assignments.range(..).take_while(|_| is_read).map(|(npc, _)| npc);
    let reassigned = reassigned.filter(|npc| indexes.read_by_hours.contains(&fact) || follows_one(npc));
    let stranded = indexes.read_by_links.contains(&fact).then(|| tables.npcs.stranded());

    let all = (followers.chain(indexes.visitors_reading.get(fact.0)).copied())
        .chain(with_facts)
        .chain(reassigned)
        .chain(stranded.into_iter().flatten());
    all.filter(|npc| !tables.facts.of(*npc).iter().any(|(own, _)| *own == fact)).collect()
}

/// Whether the schedule has the same block active now in both situations, until the same time, whatever the jitter.
fn says_the_same(content: &Content, schedule: ScheduleId, situations: [Situation; 2], now: Time) -> bool {
    let (schedule, places) = (&content.schedules[schedule], Places::default());
    let [one, other] = situations.map(|situation| {
        let traveller = Traveller { situation, speed: content.default_speed(), cache: None };
        let agenda = Agenda::new(schedule, &places, traveller, Dice::default()).without_jitter();
        let stretches = agenda.stretches(now - schedule.jitter, now + schedule.jitter + 1);
        stretches.map(|it| (it.occurrence.map(|it| (it.block.listed, it.start)), it.until)).collect::<Vec<_>>()
    });
    // When an `arrive_by` block takes over depends on the NPC.
    !schedule.has_arrive_by && one == other
}
