//! Moving the clock: living through the time with a game's inputs, or jumping over it.

use crate::content::NpcId;
use crate::time::{NEVER, Time};
use crate::world::api::advance::{Advance, Advanced};
use crate::world::api::input::Input;
use crate::world::api::outcome::{Outcome, Rejection};
use crate::world::game::link::Link;
use crate::world::inputs::{self, ReadItem};
use crate::world::rules::{claims, facts, interrupts, report, schedule, stop};
use crate::world::step;
use crate::world::tables::{BodyChange, Tables};

pub fn advance(tables: &mut Tables, link: &mut Link, read_item: ReadItem, advance: Advance) -> Advanced {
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
            outcomes[index] = inputs::apply(run.tables, run.link, read_item, input);
        }
        run.settle();
        // A replay goes as far as its first run did, which may have had no budget here.
        let is_spent = advance.stop_time.map_or_else(|| run.is_spent(), |stop_time| next_stop >= stop_time);
        if !is_reached || next_stop == to_time || is_spent {
            run.drop_stale_timers();
            return Advanced { reached_time: run.tables.now(), outcomes };
        }
    }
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
        let embodied = self.link.embodied();
        embodied.iter().for_each(|npc| self.link.release(self.tables, *npc));
        self.live_until(time);
        embodied.into_iter().for_each(|npc| self.link.embody(self.tables, npc));
    }

    /// While the clock stands still, inputs would pile them up for ever.
    fn drop_stale_timers(&mut self) {
        if self.tables.clock.timer_count() > 8 * self.tables.npcs.count() + 1000 {
            step::rebuild_timers(self.tables, self.link);
            self.settle();
        }
    }
}

/// Sets the clock without living through the time. Interrupts and claims end; facts and items stay.
pub fn jump(tables: &mut Tables, link: &mut Link, time: Time) {
    for name in tables.interrupts.all().map(|(name, _)| name.clone()).collect::<Vec<_>>() {
        interrupts::end(tables, &name);
    }
    for npc in tables.npcs.ids() {
        stop::drop_everything(tables, npc, "the clock jumped");
        tables.clock.set_review(npc, NEVER);
    }
    for slot in tables.claims.players().map(|(slot, _)| slot).collect::<Vec<_>>() {
        claims::release_for_player(&mut tables.claims, &mut tables.queues, &tables.items, slot);
    }
    tables.needs.carry_levels(tables.clock.now(), time);
    tables.clock.set(time);
    tables.clock.drop_stale_timers();
    facts::expire_due(tables);
    place_everyone(tables, link);
}

/// By their schedules.
pub fn place_everyone(tables: &mut Tables, link: &mut Link) {
    for npc in tables.npcs.ids() {
        if !tables.npcs[npc].is_absent() {
            schedule::place(tables, npc);
        }
        tables.npcs.mark_dirty(npc);
        report::body(tables, npc, BodyChange::NeedsPlacing);
    }
    step::settle(tables, link, &mut Vec::new());
}
