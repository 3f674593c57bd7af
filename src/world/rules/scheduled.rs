//! What an NPC's schedule says now. Most followers of a schedule are told the same, so the last answer is remembered.

use crate::content::{NpcId, ScheduleId};
use crate::schedule::{Occurrence, shift_in};
use crate::time::{NEVER, Time, day_of};
use crate::world::queries::actor::Actor;
use crate::world::queries::schedule::{agenda, dice, look_up, schedule_of, shared_schedules, skips_blocks};
use crate::world::tables::{Duty, Scheduled, Source, Tables};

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
                agenda(actor).and_then(|it| it.location(Occurrence { block, shared_id: None, day, start, end: NEVER }))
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

#[inline]
fn is_like_the_others(actor: Actor, schedule: ScheduleId) -> bool {
    let (blocks, traits) = (&actor.tables.schedules[schedule], actor.definition().traits());
    !blocks.has_arrive_by
        && !blocks.has_a_chance
        && traits.facts.is_empty()
        && traits.moves.is_empty()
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
