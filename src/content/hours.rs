//! `hours`, compiled.

use super::{Condition, FactId, Situation};
use crate::time::{DailySpan, Time};

/// When something is open. Without any periods it always is.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Hours(pub Vec<(DailySpan, Condition)>);

impl Hours {
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        self.0.iter().map(|(_, when)| when)
    }

    pub fn facts_read(&self) -> impl Iterator<Item = FactId> {
        self.conditions().flat_map(Condition::facts_read)
    }

    pub fn is_open(&self, time: Time, situation: Situation) -> bool {
        self.0.is_empty()
            || self.0.iter().any(|(span, when)| span.day_covering(time).is_some_and(|day| when.holds(day, situation)))
    }

    /// The moments in `after + 1..until` at which a period could start or end, unordered.
    pub fn edges(&self, after: Time, until: Time) -> impl Iterator<Item = Time> {
        self.0
            .iter()
            .flat_map(move |(span, _)| {
                span.days_touching(after, until).flat_map(|day| [span.start_on(day), span.start_on(day) + span.length])
            })
            .filter(move |&edge| after < edge && edge < until)
    }

    /// When it next opens or closes, or `until` if not before.
    pub fn next_change(&self, time: Time, until: Time, situation: Situation) -> Time {
        let is_open = self.is_open(time, situation);
        self.edges(time, until).filter(|&edge| self.is_open(edge, situation) != is_open).min().unwrap_or(until)
    }
}
