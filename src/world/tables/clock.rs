//! The time, and when each NPC is next woken. Setting a wake time here also sets its timer, so none can be lost.

use super::growth::grow;
use super::timers::{Timers, Turns};
use crate::content::NpcId;
use crate::fetch::fetch;
use crate::time::{NEVER, Time};

#[derive(Clone)]
pub struct Clock {
    now: Time,
    /// The last second whose timers have all gone off. It is behind `now` only as a new second begins.
    finished: Time,
    alarms: Vec<Alarms>,
    timers: Timers,
    turns: Turns,
    last_serial: u64,
}

#[derive(Clone, Copy)]
struct Alarms {
    /// When the NPC's schedule or needs may next say something else.
    review_at: Time,
    /// When its journey, walk, stay or pause is over, unless the game says so for it.
    ends_at: Time,
}

impl Clock {
    pub fn new(now: Time, npc_count: usize) -> Self {
        Self {
            now,
            finished: now,
            alarms: vec![Alarms { review_at: NEVER, ends_at: NEVER }; npc_count],
            timers: Timers::new(npc_count),
            turns: Turns::default(),
            last_serial: 0,
        }
    }

    pub fn grow_to(&mut self, npc_count: usize) {
        grow(&mut self.alarms, npc_count, Alarms { review_at: NEVER, ends_at: NEVER });
    }

    #[inline]
    pub fn now(&self) -> Time {
        self.now
    }

    pub fn last_finished_second(&self) -> Time {
        self.finished
    }

    /// Moves on to a second in which something is due.
    pub fn begin_second(&mut self, time: Time) {
        if time > self.now {
            self.now = time;
            self.finished = time - 1;
        }
    }

    #[inline]
    pub fn finish_second(&mut self) {
        self.finished = self.now;
    }

    /// Sets the time without waking anybody.
    pub fn set(&mut self, time: Time) {
        self.now = time;
        self.finished = time;
    }

    #[inline]
    pub fn review_at(&self, npc: NpcId) -> Time {
        self.alarms[npc.0 as usize].review_at
    }

    #[inline]
    pub fn ends_at(&self, npc: NpcId) -> Time {
        self.alarms[npc.0 as usize].ends_at
    }

    pub fn prefetch(&self, npc: NpcId) {
        fetch(&self.alarms[npc.0 as usize]);
    }

    #[inline]
    pub fn set_review(&mut self, npc: NpcId, time: Time) {
        if std::mem::replace(&mut self.alarms[npc.0 as usize].review_at, time) != time {
            self.wake_at(npc, time);
        }
    }

    #[inline]
    pub fn set_end(&mut self, npc: NpcId, time: Time) {
        self.alarms[npc.0 as usize].ends_at = time;
        self.wake_at(npc, time);
    }

    /// Wakes the NPC once more, for an order's deadline or a look at its target. A time that has passed goes
    /// off before those of this second.
    #[inline]
    pub fn wake_at(&mut self, npc: NpcId, time: Time) {
        self.timers.set(time, npc);
    }

    #[inline]
    pub fn next_timer(&self) -> Time {
        self.timers.next()
    }

    /// Replaces `due` with the NPCs of the earliest timers, in order.
    pub fn take_next_timers(&mut self, due: &mut Vec<NpcId>) {
        self.timers.take_next(due);
    }

    pub fn timer_count(&self) -> usize {
        self.timers.count()
    }

    /// Keeps a timer for each review and end alone. Whoever called `wake_at` must do so again.
    pub fn drop_stale_timers(&mut self) {
        self.timers = Timers::new(self.alarms.len());
        for (alarms, npc) in self.alarms.iter().zip((0..).map(NpcId)) {
            self.timers.set(alarms.ends_at, npc);
            self.timers.set(alarms.review_at, npc);
        }
    }

    /// The NPC claims a slot or begins an action later in this second, in NPC order.
    #[inline]
    pub fn give_turn(&mut self, npc: NpcId) {
        self.turns.add(npc);
    }

    #[inline]
    pub fn next_turn(&mut self) -> Option<NpcId> {
        self.turns.next()
    }

    /// The next one last.
    pub fn turns_ahead(&self) -> &[NpcId] {
        self.turns.ahead()
    }

    /// A number that puts tickets and interrupts in order, even within a second.
    pub fn next_serial(&mut self) -> u64 {
        self.last_serial += 1;
        self.last_serial
    }

    pub fn last_serial(&self) -> u64 {
        self.last_serial
    }

    pub fn skip_serials_to(&mut self, last: u64) {
        self.last_serial = self.last_serial.max(last);
    }
}
