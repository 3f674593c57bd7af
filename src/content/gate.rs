//! When a link can be taken.

use super::{Condition, Hours, Situation};
use crate::time::{DAY, Time, day_of};

#[derive(Clone, Debug, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Gate {
    pub when: Condition,
    pub hours: Hours,
    /// Whether a route may wait for it to open.
    pub wait: bool,
}

impl Gate {
    pub fn has_a_pointless_wait(&self) -> bool {
        self.wait && self.hours.0.is_empty() && !self.when.depends_on_the_day()
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        [&self.when].into_iter().chain(self.hours.conditions())
    }

    pub fn is_open(&self, time: Time, situation: Situation) -> bool {
        self.when.holds(day_of(time), situation) && self.hours.is_open(time, situation)
    }

    /// Whether the facts keep it shut, whatever the day and the hour.
    pub fn is_locked(&self, situation: Situation) -> bool {
        let is_ruled_out = |condition: &Condition| !condition.fits_the_facts(situation);
        is_ruled_out(&self.when) || (!self.hours.0.is_empty() && self.hours.conditions().all(is_ruled_out))
    }

    /// The moments in `after + 1..until` at which it could open or shut, in order.
    fn edges(&self, after: Time, until: Time) -> Vec<Time> {
        let midnights = (day_of(after) + 1..=day_of(until - 1)).map(|day| day * DAY);
        let mut edges: Vec<Time> = self.hours.edges(after, until).chain(midnights).collect();
        edges.sort_unstable();
        edges
    }

    /// When it next opens or shuts, or `until` if not before.
    pub fn next_change(&self, time: Time, until: Time, situation: Situation) -> Time {
        if self.is_locked(situation) || (self.hours.0.is_empty() && !self.when.depends_on_the_day()) {
            return until;
        }
        let is_open = self.is_open(time, situation);
        // Most change within a day, so the days are taken one at a time.
        let days = (time..until).step_by(DAY as usize);
        let mut edges = days.flat_map(|after| self.edges(after, until.min(after + DAY + 1)));
        edges.find(|&edge| self.is_open(edge, situation) != is_open).unwrap_or(until)
    }

    /// Since when it has been as it is at `time`, or `since` if longer.
    pub fn last_change(&self, since: Time, time: Time, situation: Situation) -> Time {
        let is_open = self.is_open(time, situation);
        self.edges(since, time + 1)
            .into_iter()
            .rfind(|&edge| self.is_open(edge - 1, situation) != is_open)
            .unwrap_or(since)
    }
}
