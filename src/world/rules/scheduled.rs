//! What an NPC's schedule says now. Most followers of a schedule are told the same, so the last answer is remembered.

use crate::content::defs::Choose;
use crate::content::{ActivityKind, NpcId, ScheduleId};
use crate::schedule::{Occurrence, PassReason, Passed, Stretch, shift_in};
use crate::time::{NEVER, Time, day_of};
use crate::world::queries::actor::{Actor, block_of};
use crate::world::queries::schedule::{
    agenda, dice, location_of, look_up, name_of_a_duty, schedule_of, shared_schedules, skips_blocks,
};
use crate::world::queries::way;
use crate::world::tables::{ChosenLocation, Duty, Scheduled, Source, Tables};

/// A block that is written for a day further off cannot touch the stretch that is active, with its lead and its jitter.
const DAYS_OF_INFLUENCE: i64 = 4;

/// With the time until which that holds.
#[inline]
pub fn duty(tables: &mut Tables, id: NpcId) -> (Option<Duty>, Time) {
    let shares_blocks = !tables.shared_schedules.is_empty() && has_shared_blocks_soon(tables, id);
    let actor = Actor::of(tables, id);
    let schedule = schedule_of(actor).filter(|schedule| !shares_blocks && is_like_the_others(actor, *schedule));
    let Some(schedule) = schedule else {
        return look_up(actor).map_or((None, NEVER), |(stretch, duty)| (duty, stretch.until));
    };
    let (blocks, version) = (&tables.schedules[schedule], tables.facts.version());
    let shift = if blocks.jitter == 0 { 0 } else { shift_in(blocks, dice(actor)) };
    if let Some(known) = tables.stretches.get(schedule, version, actor.now() - shift) {
        let (block, start) = (&blocks.blocks[known.block as usize], known.start + shift);
        let location = match &block.places[..] {
            [place] => actor.definition().places.get(place),
            _ => {
                let day = block.span.last_day_started(known.start);
                let stint_start = known.active.start + shift;
                let occurrence = Occurrence { block, shared_id: None, day, start, end: NEVER, stint_start };
                agenda(actor).and_then(|agenda| location_of(actor, &agenda, occurrence))
            }
        };
        let duty =
            location.map(|location| Duty { source: Source::Schedule(schedule), block: known.block, start, location });
        return (duty, known.active.end + shift);
    }
    let Some((stretch, duty)) = look_up(actor) else { return (None, NEVER) };
    let until = stretch.until;
    if let Some(it) = stretch.occurrence {
        let (block, active) = (it.block.listed as u32, stretch.from - shift..until - shift);
        tables.stretches.remember(schedule, version, Scheduled { block, start: it.start - shift, active });
    }
    (duty, until)
}

/// For one who comes back from something else to a block that has begun. If the block, whose stint lasts until `until`,
/// would be over before the NPC got there, it is passed over.
#[inline]
pub fn pass_if_too_late(tables: &mut Tables, id: NpcId, block: Option<Duty>, until: Time) -> Option<PassReason> {
    let (actor, since) = (Actor::of(tables, id), tables.now());
    let duty = block.filter(|it| tables.content.edition.skips_lost_blocks && it.start < since)?;
    let has_kept_to_its_schedule = actor.npc.duty().is_some_and(|last| {
        last == duty || (matches!(last.source, Source::Schedule(_)) && !block_of(tables, last).is_once)
    });
    if has_kept_to_its_schedule || actor.npc.is_at(duty.location) {
        return None;
    }
    let arrival = way::arrival(actor, duty.location, until).filter(|arrival| *arrival >= until)?;
    // The journey is worth it if what follows is there too, or if it is all that the block is for.
    let leaves_it_there = matches!(block_of(tables, duty).kind, ActivityKind::Travel | ActivityKind::Away);
    let agenda = agenda(actor)?;
    let is_there = |it: Stretch| it.occurrence.map_or(leaves_it_there, |it| agenda.location(it) == Some(duty.location));
    if agenda.stretches(until, arrival + 1).all(is_there) {
        return None;
    }
    let passed = Passed { occurrence: name_of_a_duty(actor, duty), reason: PassReason::TooLate, since, until };
    drop(agenda);
    tables.npcs.pass_over(id, passed);
    Some(PassReason::TooLate)
}

/// For the duty that it takes up or goes on with. Hours and roads may change, and the NPC moves, but a choice stands.
#[inline]
pub fn keep_to_its_choice(tables: &mut Tables, id: NpcId, duty: Option<Duty>) {
    let Some(duty) = duty.filter(|duty| matches!(duty.source, Source::Schedule(_))) else { return };
    let (actor, block) = (Actor::of(tables, id), block_of(tables, duty));
    let has_hours = |place| {
        let location = actor.places().get(place).and_then(|it| tables.map.location(it));
        location.is_some_and(|it| !it.hours().0.is_empty())
    };
    let could_change = block.weighs_its_choices(tables.content.edition)
        && (block.choose == Choose::Nearest || block.places.iter().any(has_hours));
    let chosen = could_change.then(|| ChosenLocation {
        occurrence: name_of_a_duty(actor, duty),
        location: tables.map.name(duty.location).into(),
    });
    if chosen.as_ref() != actor.npc.under_way().chosen() {
        tables.npcs.edit(id).under_way_mut().set_chosen(chosen);
    }
}

#[inline]
fn is_like_the_others(actor: Actor, schedule: ScheduleId) -> bool {
    let (blocks, traits) = (&actor.tables.schedules[schedule], actor.definition().traits());
    !blocks.has_arrive_by
        && !blocks.has_a_chance
        && traits.facts.is_empty()
        && traits.moves.is_empty()
        && actor.npc.under_way().passed().iter().all(|it| it.until <= actor.now())
        && actor.tables.facts.of(actor.id).is_empty()
        && !skips_blocks(actor, schedule)
}

fn has_shared_blocks_soon(tables: &mut Tables, id: NpcId) -> bool {
    let (today, calendar) = (day_of(tables.now()), &tables.content.calendar);
    shared_schedules(Actor::of(tables, id)).into_iter().any(|shared| {
        let has_none_on = |day| !tables.schedules[shared].blocks.iter().any(|block| block.when.fits(day, calendar));
        !tables
            .stretches
            .is_dormant(shared, today, || (today - DAYS_OF_INFLUENCE..=today + DAYS_OF_INFLUENCE).all(has_none_on))
    })
}
