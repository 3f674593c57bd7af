//! `--max-memory-mib`. The other limits multiply to more than any machine has, so this one goes by what is really in use.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use sysinfo::System;

use super::errors::busy;
use crate::store::machine;
use crate::wire::Refusal;

/// The rest is for the margin, and for calls under way.
const USUAL_PERCENT: u64 = 85;
/// A thread's heap alone takes some MiB, so an eighth of a low ceiling would be no margin at all.
const SMALL_MARGIN: u64 = 128 << 20;
const OLDEST_READING: Duration = Duration::from_millis(20);

pub struct Memory {
    /// From here on, nothing new is taken in.
    pub ceiling: u64,
    /// How far past the ceiling the worlds that are there may grow as they run.
    pub margin: u64,
    reading: Mutex<Reading>,
    /// For what is being made, and so is not all resident yet.
    reserved: AtomicU64,
    /// What the commands of the calls under way will take on their way out.
    for_commands: AtomicU64,
}

struct Reading {
    /// None where the platform cannot tell.
    system: Option<System>,
    resident: u64,
    /// None once it is known to be out of date.
    taken_at: Option<Instant>,
}

impl Reading {
    fn renew(&mut self) {
        self.resident = self.system.as_mut().and_then(machine::refresh).map_or(0, |process| process.memory());
        self.taken_at = Some(Instant::now());
    }
}

pub struct Reservation<'a>(&'a Memory, u64);

/// One call's part of `for_commands`.
pub struct Share {
    memory: Arc<Memory>,
    pub bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pressure {
    Low,
    Full,
    PastTheMargin,
}

impl Memory {
    pub fn new(ceiling: Option<u64>) -> Self {
        let (system, available) = (System::new().ok(), machine::memory());
        let ceiling = ceiling.unwrap_or(available / 100 * USUAL_PERCENT);
        let margin = (ceiling / 8).max(SMALL_MARGIN.min(available / 10));
        let reading = Mutex::new(Reading { system, resident: 0, taken_at: None });
        Self { ceiling, margin, reading, reserved: 0.into(), for_commands: 0.into() }
    }

    pub fn resident(&self) -> u64 {
        let mut reading = self.reading.lock().unwrap_or_else(PoisonError::into_inner);
        if reading.taken_at.is_none_or(|moment| moment.elapsed() > OLDEST_READING) {
            reading.renew();
            if reading.resident > self.ceiling {
                machine::give_back_freed_memory();
                reading.renew();
            }
        }
        reading.resident
    }

    /// The bytes up to the ceiling. None past it.
    pub fn room(&self) -> Option<u64> {
        self.ceiling.checked_sub(self.resident() + self.reserved.load(Ordering::Relaxed))
    }

    pub fn has_room_for(&self, bytes: u64) -> bool {
        self.room().is_some_and(|room| bytes <= room)
    }

    pub fn pressure(&self) -> Pressure {
        match self.resident() {
            bytes if bytes <= self.ceiling => Pressure::Low,
            bytes if bytes - self.ceiling <= self.margin => Pressure::Full,
            _ => Pressure::PastTheMargin,
        }
    }

    /// The bytes up to the margin's end.
    pub fn free(&self) -> u64 {
        self.ceiling.saturating_add(self.margin).saturating_sub(self.resident())
    }

    pub fn require_the_margin(&self) -> Result<(), Refusal> {
        if self.pressure() == Pressure::PastTheMargin { Err(self.exhausted()) } else { Ok(()) }
    }

    /// Calls under way may be what has used it up, so the refusal is one to retry.
    pub fn exhausted(&self) -> Refusal {
        let (ceiling, margin) = (self.ceiling >> 20, self.margin >> 20);
        busy(&format!(
            "this server has used its --max-memory-mib of {ceiling} and {margin} MiB more, so its worlds cannot run; if \
             that lasts, delete a world or raise the limit"
        ))
    }

    /// Logs a change since the last pressure, and gives the present one.
    pub fn report_since(&self, last: Pressure) -> Pressure {
        let (now, used, limit) = (self.pressure(), self.resident() >> 20, self.ceiling >> 20);
        match now {
            _ if now == last => {}
            Pressure::Low => tracing::info!("{used} MiB are in use, which is within --max-memory-mib {limit} again"),
            Pressure::Full => {
                tracing::warn!("{used} MiB are in use, past --max-memory-mib {limit}, so nothing new is taken in")
            }
            Pressure::PastTheMargin => {
                tracing::error!("{used} MiB are in use, far past --max-memory-mib {limit}, so no world runs")
            }
        }
        now
    }

    /// `what` is such as "another world".
    pub fn require_room_for(&self, bytes: u64, what: &str) -> Result<(), Refusal> {
        if self.has_room_for(bytes) { Ok(()) } else { Err(self.refusal_of(what)) }
    }

    pub fn refusal_of(&self, what: &str) -> Refusal {
        let mib = self.ceiling >> 20;
        Refusal::limit_reached(format!(
            "this server holds {mib} MiB at most, and has no room for {what}; delete a world and wait some seconds, or raise --max-memory-mib"
        ))
    }

    pub fn reserve(&self, bytes: u64, what: &str) -> Result<Reservation<'_>, Refusal> {
        self.reserved.fetch_add(bytes, Ordering::Relaxed);
        let reservation = Reservation(self, bytes);
        self.require_room_for(0, what).map(|()| reservation)
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let Self(memory, bytes) = *self;
        memory.reading.lock().unwrap_or_else(PoisonError::into_inner).taken_at = None;
        memory.reserved.fetch_sub(bytes, Ordering::Relaxed);
    }
}

impl Share {
    pub fn of(memory: &Arc<Memory>) -> Self {
        Self { memory: memory.clone(), bytes: 0 }
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Gives the shares of all calls together.
    pub fn grow_to(&mut self, bytes: u64) -> u64 {
        let more = bytes - std::mem::replace(&mut self.bytes, bytes);
        self.memory.for_commands.fetch_add(more, Ordering::Relaxed) + more
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.memory.for_commands.fetch_sub(self.bytes, Ordering::Relaxed);
    }
}
