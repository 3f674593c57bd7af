//! How a search gets past a gate.

use std::cell::RefCell;

use crate::content::{Gate, Situation};
use crate::time::{DAY, Time};

/// No wait is longer, and no gate is looked at further ahead.
pub const HORIZON: Time = 7 * DAY;

pub trait Gates {
    /// When one who reaches the gate at that time starts across. None if it may not.
    fn passed_at(&self, gate: &Gate, reached_at: Time) -> Option<Time>;

    /// Whether `passed_at` gives one answer, and no wait, all through these times. A search can then be remembered.
    fn is_steady(&self, gate: &Gate, from: Time, until: Time) -> bool;
}

/// Open or shut for good, as a test says.
pub struct Fixed<F>(pub F);

impl<F: Fn(&Gate) -> bool> Gates for Fixed<F> {
    fn passed_at(&self, gate: &Gate, reached_at: Time) -> Option<Time> {
        self.0(gate).then_some(reached_at)
    }

    fn is_steady(&self, _: &Gate, _: Time, _: Time) -> bool {
        true
    }
}

/// As each is when it is reached.
#[derive(Clone, Copy)]
pub struct Timed<'a> {
    pub situation: Situation<'a>,
    /// A gate with `wait` is waited at if it opens before this.
    pub waits_until: Time,
}

impl Gates for Timed<'_> {
    fn passed_at(&self, gate: &Gate, reached_at: Time) -> Option<Time> {
        if gate.is_open(reached_at, self.situation) {
            return Some(reached_at);
        }
        let until = self.waits_until.min(reached_at + HORIZON);
        (gate.wait && reached_at < until)
            .then(|| gate.next_change(reached_at, until, self.situation))
            .filter(|it| *it < until)
    }

    fn is_steady(&self, gate: &Gate, from: Time, until: Time) -> bool {
        let until = until.min(from + HORIZON) + 1;
        gate.next_change(from, until, self.situation) == until
    }
}

/// The same, and it notes each gate that is tried, by its address, with when it was reached.
pub struct Noting<'a> {
    pub timed: Timed<'a>,
    pub tried: &'a RefCell<Vec<(*const Gate, Time)>>,
}

impl Gates for Noting<'_> {
    fn passed_at(&self, gate: &Gate, reached_at: Time) -> Option<Time> {
        self.tried.borrow_mut().push((gate, reached_at));
        self.timed.passed_at(gate, reached_at)
    }

    /// A gate that stays as it is for a week need not be noted.
    fn is_steady(&self, gate: &Gate, from: Time, _: Time) -> bool {
        self.timed.is_steady(gate, from, from + HORIZON)
    }
}
