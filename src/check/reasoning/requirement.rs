//! What the facts must be for a condition to hold, or to fail.

use crate::content::{Condition, Days, FactId, FactTest, FactValue, Part};
use crate::time::Calendar;

pub enum Requirement<'a> {
    /// A fact or a draw must pass this test, or must fail it.
    Test(FactId, &'a FactTest, bool),
    All(Vec<Self>),
    Any(Vec<Self>),
}

/// Whether the day is one of these.
type Fits<'f> = &'f dyn Fn(&Days) -> bool;

impl<'a> Requirement<'a> {
    pub fn on(day: i64, calendar: &Calendar, condition: &'a Condition, holds: bool) -> Self {
        Self::of(condition, holds, &|days| days.include(day, calendar))
    }

    pub fn of(condition: &'a Condition, holds: bool, fits: Fits) -> Self {
        let days = Self::all_or_any(condition.days.are_all() || fits(&condition.days), holds, []);
        let tests = condition.facts.iter().map(|(fact, test)| Self::Test(*fact, test, holds));
        let parts = condition.parts.iter().map(|part| match part {
            Part::Any(choices) => Self::all_or_any(false, holds, choices.iter().map(|it| Self::of(it, holds, fits))),
            Part::Not(inner) => Self::of(inner, !holds, fits),
            Part::Chance(chance) => Self::Test(chance.draw, &chance.test, holds),
        });
        Self::all_or_any(true, holds, [days].into_iter().chain(tests).chain(parts))
    }

    /// All of the parts or one of them, turned round if that must not hold.
    fn all_or_any(is_all: bool, holds: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        if is_all == holds { Self::all(parts) } else { Self::any(parts) }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::All(
            parts.into_iter().flat_map(|part| if let Self::All(inner) = part { inner } else { vec![part] }).collect(),
        )
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::Any(
            parts.into_iter().flat_map(|part| if let Self::Any(inner) = part { inner } else { vec![part] }).collect(),
        )
    }

    /// It is met if one of these is.
    pub(super) fn ways(&self) -> &[Self] {
        if let Self::Any(ways) = self { ways } else { std::slice::from_ref(self) }
    }

    pub(super) fn is_met<'v>(&self, value: &impl Fn(FactId) -> &'v FactValue) -> bool {
        match self {
            Self::Test(fact, test, passes) => test.passes(value(*fact)) == *passes,
            Self::All(parts) => parts.iter().all(|part| part.is_met(value)),
            Self::Any(parts) => parts.iter().any(|part| part.is_met(value)),
        }
    }
}
