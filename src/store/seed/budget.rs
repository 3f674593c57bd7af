//! What an SQL seed may take, and the watch that another thread keeps on it.
//!
//! SQLite asks whether to go on only between the turns of a loop. One call of a function such as `instr` may take
//! hours, and cannot be interrupted, so whoever waits for the seed stops waiting instead.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::sandbox::memory_used;
use crate::problem::{Code, Problem};
use crate::project::Seeds;

const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// What all the statements of one seed may take.
#[derive(Clone, Copy)]
pub struct Budget {
    /// Of SQLite's virtual machine.
    pub steps: u64,
    /// A few steps can be slow ones.
    pub time: Duration,
    /// Of memory, and of the file's growth.
    pub bytes: i64,
}

impl Budget {
    /// It ends a recursion that has no end, and has room for a million NPCs with their furniture.
    pub const USUAL: Self = Self { steps: 500_000_000, time: Duration::from_secs(60), bytes: 1 << 30 };
}

/// The time and memory that one seed has taken.
#[derive(Clone, Copy)]
pub struct Meter {
    pub budget: Budget,
    started: Instant,
    memory_before: i64,
}

impl Meter {
    pub fn start(budget: Budget) -> Self {
        Self { budget, started: Instant::now(), memory_before: memory_used() }
    }

    /// Such as "60 seconds".
    pub fn limit_passed(&self) -> Option<String> {
        let Budget { time, bytes, .. } = self.budget;
        if self.started.elapsed() > time {
            Some(format!("{} seconds", time.as_secs()))
        } else {
            (memory_used() - self.memory_before > bytes).then(|| format!("{} MiB of memory", bytes >> 20))
        }
    }
}

/// `limit` is such as "60 seconds".
pub fn over_budget(limit: &str) -> Problem {
    let hint =
        "look for a recursion with no end or a function on very long text, or spread the work over several seeds";
    Problem::new(Code::Contract, "", format!("this seed takes more than {limit}"), hint)
}

/// Shared by the thread that runs the seeds and the one that waits for them.
#[derive(Clone)]
pub struct Watchdog {
    pub budget: Budget,
    activity: Arc<Mutex<Activity>>,
}

enum Activity {
    Idle,
    Running { seed: i64, span: Range<usize>, meter: Meter, was_past_a_limit: bool },
    GivenUp,
}

impl Watchdog {
    pub fn new(budget: Budget) -> Self {
        Self { budget, activity: Arc::new(Mutex::new(Activity::Idle)) }
    }

    fn activity(&self) -> MutexGuard<'_, Activity> {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// None if it overran. That has been reported as a failure, so nothing may be committed.
    pub fn watch<T>(&self, seed: i64, span: Range<usize>, meter: Meter, run: impl FnOnce() -> T) -> Option<T> {
        *self.activity() = Activity::Running { seed, span, meter, was_past_a_limit: false };
        let outcome = run();
        match std::mem::replace(&mut *self.activity(), Activity::Idle) {
            Activity::GivenUp => None,
            _ => Some(outcome),
        }
    }

    /// Ends once a statement is past a limit at two looks in a row. Most stop by themselves before the second.
    pub async fn overrun(&self, seeds: &Seeds) -> Vec<Problem> {
        loop {
            tokio::time::sleep(TIME_BETWEEN_LOOKS).await;
            let mut activity = self.activity();
            let Activity::Running { seed, span, meter, was_past_a_limit } = &mut *activity else { continue };
            match meter.limit_passed() {
                Some(limit) if *was_past_a_limit => {
                    let (seed, problem) = (seeds.get(*seed), (over_budget(&limit), span.clone()));
                    *activity = Activity::GivenUp;
                    return seed.map(|seed| seed.source.place(vec![problem])).unwrap_or_default();
                }
                limit => *was_past_a_limit = limit.is_some(),
            }
        }
    }
}
