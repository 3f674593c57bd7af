//! `when` and `hours`, compiled.

use super::defs::Every;
use super::{Content, FactId, FactTest, FactValue};
use crate::problem::quoted;
use crate::time::{Calendar, DailySpan, Time};

/// What conditions are tested against: the content's calendar, and the facts as they are now.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub content: &'a Content,
    /// The NPC's own values, which hide the world's. Each list is sorted by fact.
    pub own_facts: &'a [(FactId, FactValue)],
    /// Those that the content gives it, which the game's hide in turn.
    pub first_facts: &'a [(FactId, FactValue)],
    /// The facts that are not at their defaults.
    pub facts: &'a [(FactId, FactValue)],
}

impl<'a> Situation<'a> {
    /// For nobody in particular.
    pub fn new(content: &'a Content, facts: &'a [(FactId, FactValue)]) -> Self {
        Self { content, own_facts: &[], first_facts: &[], facts }
    }

    pub fn fact(self, fact: FactId) -> Option<&'a FactValue> {
        let among =
            |set: &'a [(FactId, FactValue)]| set.binary_search_by_key(&fact, |(id, _)| *id).ok().map(|at| &set[at].1);
        let set = among(self.own_facts).or_else(|| among(self.first_facts)).or_else(|| among(self.facts));
        set.or(self.content.facts[fact].default.as_ref())
    }
}

/// An empty list is no restriction.
#[derive(Clone, Debug, Default, PartialEq, serde::Deserialize, serde::Serialize)]
pub struct Condition {
    pub weekdays: Vec<usize>,
    pub seasons: Vec<usize>,
    pub dates: Vec<u32>,
    pub every: Option<Every>,
    pub facts: Vec<(FactId, FactTest)>,
}

/// The first part of a condition that does not hold.
#[derive(Clone, Copy, Debug)]
pub enum Failure<'a> {
    Weekday,
    Season,
    Date,
    Cycle(Every),
    Fact(FactId, &'a FactTest),
}

impl Condition {
    pub fn holds(&self, day: i64, situation: Situation) -> bool {
        self.failure(day, situation).is_none()
    }

    pub fn failure(&self, day: i64, situation: Situation) -> Option<Failure<'_>> {
        let fails = |(fact, test): &&(FactId, FactTest)| !situation.fact(*fact).is_some_and(|value| test.passes(value));
        let of_facts = || self.facts.iter().find(fails).map(|(fact, test)| Failure::Fact(*fact, test));
        self.failure_on(day, &situation.content.calendar).or_else(of_facts)
    }

    /// The part of it that is about the calendar.
    pub fn days(&self) -> (&[usize], &[usize], &[u32], Option<Every>) {
        (&self.weekdays, &self.seasons, &self.dates, self.every)
    }

    pub fn depends_on_the_day(&self) -> bool {
        self.days() != Self::default().days()
    }

    /// Whether it holds on that day for some facts.
    pub fn fits(&self, day: i64, calendar: &Calendar) -> bool {
        self.failure_on(day, calendar).is_none()
    }

    /// Whether it holds in that situation on some day, if the calendar has such a day.
    pub fn fits_the_facts(&self, situation: Situation) -> bool {
        self.facts.iter().all(|(fact, test)| situation.fact(*fact).is_some_and(|value| test.passes(value)))
    }

    pub fn facts_read(&self) -> impl Iterator<Item = FactId> {
        self.facts.iter().map(|(fact, _)| *fact)
    }

    fn failure_on(&self, day: i64, calendar: &Calendar) -> Option<Failure<'_>> {
        if !self.weekdays.is_empty() && !self.weekdays.contains(&calendar.weekday(day)) {
            return Some(Failure::Weekday);
        }
        if !self.seasons.is_empty() && !self.seasons.contains(&calendar.date(day).season) {
            return Some(Failure::Season);
        }
        if !self.dates.is_empty() && !self.dates.contains(&calendar.date(day).date) {
            return Some(Failure::Date);
        }
        self.every.filter(|every| !every.includes(day)).map(Failure::Cycle)
    }

    /// The failure as the rest of a sentence that begins "it".
    pub fn describe(&self, failure: Failure, day: i64, situation: Situation) -> String {
        let calendar = &situation.content.calendar;
        let named = |indexes: &[usize], names: &[String]| {
            indexes.iter().map(|&index| names[index].as_str()).collect::<Vec<_>>().join(", ")
        };
        let days = match failure {
            Failure::Weekday => named(&self.weekdays, calendar.weekdays()),
            Failure::Season => named(&self.seasons, calendar.seasons()),
            Failure::Date => format!("date {}", self.dates.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")),
            Failure::Cycle(every) => format!("every {} days from day {}", every.days, every.offset),
            Failure::Fact(fact, test) => {
                let now = situation.fact(fact).map(FactValue::to_string).unwrap_or_default();
                return format!("needs {} to be {test}, and that is {now}", quoted(&situation.content.facts[fact].id));
            }
        };
        format!("is for {days}, not {}", calendar.describe_day(day))
    }
}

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
