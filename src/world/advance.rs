//! Moving the clock: living through the time with a game's inputs, or jumping over it.

use super::game::bodies::Body;
use super::game::viewers;
use super::inputs::{Call, Checks};
use super::rules::holds;
use crate::content::NpcId;
use crate::time::{NEVER, Time};
use crate::world::api::advance::{Advance, Advanced};
use crate::world::api::input::Input;
use crate::world::api::outcome::{Outcome, Rejection};
use crate::world::game::link::Link;
use crate::world::rules::facts::Recounted;
use crate::world::rules::{claims, facts, interrupts, laps, placing, report, stints, stop};
use crate::world::tables::{BodyChange, Tables};
use crate::world::{inputs, step};

pub fn advance(tables: &mut Tables, link: &mut Link, checks: Checks, advance: Advance) -> Advanced {
    let mut call = Call { client: advance.client, checks, room: advance.room, rows_touched: 0 };
    let (start, to_time) = (tables.now(), advance.to_time.max(tables.now()));
    let until_applied = |input: &Input| match input.at {
        Some(at) if at > to_time => Rejection::AfterTheAdvance(at).into(),
        _ => Outcome::NotReached,
    };
    let mut outcomes: Vec<Outcome> = advance.inputs.iter().map(until_applied).collect();
    let timed =
        advance.inputs.into_iter().enumerate().map(|(index, it)| (it.at.unwrap_or(to_time).max(start), index, it.kind));
    let mut inputs: Vec<_> = timed.filter(|(time, ..)| *time <= to_time).collect();
    inputs.sort_by_key(|(time, ..)| *time);

    let last_event = tables.counters.events.saturating_add(advance.most_events);
    let (mut inputs, mut run) = (inputs.into_iter().peekable(), Run { tables, link, last_event, due: Vec::new() });
    loop {
        let next_stop = inputs.peek().map_or(to_time, |(time, ..)| *time);
        let stop = next_stop.min(advance.stop_time.unwrap_or(NEVER));
        if advance.skip && next_stop > run.tables.now() {
            run.skip_until(stop)
        } else {
            run.live_until(stop)
        }
        let is_reached = run.tables.now() == next_stop && stop == next_stop;
        // All the inputs of one second apply before anyone acts on them, so that claims still go in NPC order.
        while let Some((_, index, input)) = inputs.next_if(|(time, ..)| is_reached && *time == next_stop) {
            outcomes[index] = inputs::apply(run.tables, run.link, &mut call, input);
        }
        run.settle();
        // A replay goes as far as its first run did, which may have had no budget here.
        let is_spent = advance.stop_time.map_or_else(|| run.is_spent(), |stop_time| next_stop >= stop_time);
        if !is_reached || next_stop == to_time || is_spent {
            run.update_viewers();
            run.drop_stale_timers();
            let heard_before = run.link.outbox.numbering.hear_all(&call.client);
            return Advanced { reached_time: run.tables.now(), outcomes, heard_before };
        }
    }
}

/// With no call of a client's, so viewers stay as they are. It gets through one second at least, and may stop short.
pub fn live_toward(tables: &mut Tables, link: &mut Link, time: Time, most_events: u64) {
    let last_event = tables.counters.events.saturating_add(most_events);
    let mut run = Run { tables, link, last_event, due: Vec::new() };
    run.live_until(time);
    run.settle();
    run.drop_stale_timers();
}

struct Run<'a> {
    tables: &'a mut Tables,
    link: &'a mut Link,
    /// The count of events at which the budget is spent.
    last_event: u64,
    due: Vec<NpcId>,
}

impl Run<'_> {
    fn settle(&mut self) {
        step::settle(self.tables, self.link, &mut self.due);
    }

    fn is_spent(&self) -> bool {
        self.tables.counters.events >= self.last_event || self.link.outbox.has_enough()
    }

    /// Stops early if the budget is spent, but always gets through at least one second that has events.
    fn live_until(&mut self, time: Time) {
        loop {
            let next = step::next_event_time(self.tables);
            if next > time {
                return self.tables.clock.set(time);
            }
            let events_before = self.tables.counters.events;
            self.tables.clock.begin_second(next);
            self.settle();
            if self.is_spent() && self.tables.counters.events > events_before {
                return;
            }
        }
    }

    /// The same with everyone simulated.
    fn skip_until(&mut self, time: Time) {
        let owner = |(npc, body): (NpcId, &Body)| (npc, body.client.clone(), self.link.bodies.viewed().contains(&npc));
        let embodied: Vec<_> = self.link.bodies.all().map(owner).collect();
        embodied.iter().for_each(|(npc, ..)| self.link.release(self.tables, *npc));
        self.live_until(time);
        for (npc, client, is_viewed) in embodied {
            self.link.embody(self.tables, npc, &client);
            self.link.bodies.set_viewed(npc, is_viewed);
        }
    }

    fn update_viewers(&mut self) {
        if !(self.link.viewers.is_empty() && self.link.bodies.viewed().is_empty()) {
            viewers::update(self.tables, self.link);
            self.settle();
        }
    }

    /// While the clock stands still, inputs would pile them up for ever.
    fn drop_stale_timers(&mut self) {
        if self.tables.clock.timer_count() > 8 * self.tables.npcs.count() + 1000 {
            step::rebuild_timers(self.tables, self.link);
            self.settle();
        }
    }
}

/// Sets the clock without living through the time. Interrupts, holds and claims end; facts and items stay.
pub fn jump(tables: &mut Tables, link: &mut Link, time: Time) {
    for name in tables.interrupts.all().map(|(name, _)| name.clone()).collect::<Vec<_>>() {
        interrupts::end(tables, &name);
    }
    for npc in tables.npcs.ids() {
        stop::drop_everything(tables, npc, "the clock jumped");
        holds::end(tables, npc);
        laps::close_at_once(tables, npc);
        tables.clock.set_review(npc, NEVER);
    }
    for slot in tables.claims.players().map(|(slot, _)| slot).collect::<Vec<_>>() {
        claims::release_for_player(&mut tables.claims, &mut tables.queues, &tables.items, slot);
    }
    stints::note_a_jump(tables, time);
    tables.needs.carry_levels(tables.clock.now(), time);
    tables.clock.set(time);
    tables.clock.drop_stale_timers();
    facts::expire_due(tables);
    place_everyone(tables, link);
    stints::record_everyone(tables);
}

/// By their schedules.
pub fn place_everyone(tables: &mut Tables, link: &mut Link) {
    /// Where some are decides a count, and that where others are. After so many tries, the seconds settle the rest.
    const MOST_TRIES: usize = 3;
    for _ in 0..MOST_TRIES {
        for npc in tables.npcs.ids() {
            if !tables.npcs[npc].is_absent() {
                placing::place(tables, npc);
            }
            tables.npcs.mark_dirty(npc);
            report::body(tables, npc, BodyChange::NeedsPlacing);
        }
        if facts::show_counts_at_once(tables) == Recounted::Same {
            break;
        }
    }
    step::settle(tables, link, &mut Vec::new());
}
