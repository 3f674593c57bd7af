//! The part of a condition that is about the calendar.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::defs::Every;
use crate::time::Calendar;

/// An empty list is no restriction.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Days {
    pub weekdays: Vec<usize>,
    pub seasons: Vec<usize>,
    /// Below 0, counted from the season's end.
    pub dates: Vec<i32>,
    pub every: Option<Every>,
    /// Nobody writes this. It picks one of the timings of a block or period whose named times differ by season.
    pub timed_for: Option<Arc<SeasonDays>>,
}

/// Some seasons, each list in order. A last day is apart, because its night ends at the next season's sunrise.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct SeasonDays {
    pub but_the_last_day_of: Vec<usize>,
    pub the_last_day_of: Vec<usize>,
}

/// The first part that a day does not fit.
#[derive(Clone, Copy, Debug)]
pub enum Misfit {
    Weekday,
    Season,
    Date,
    Cycle(Every),
    Timing,
}

impl SeasonDays {
    pub fn include(&self, day: i64, calendar: &Calendar) -> bool {
        let is_last = calendar.date_from_the_end(day) == -1;
        let seasons = if is_last { &self.the_last_day_of } else { &self.but_the_last_day_of };
        seasons.binary_search(&calendar.date(day).season).is_ok()
    }
}

impl Days {
    pub fn are_all(&self) -> bool {
        self.weekdays.is_empty() && self.every.is_none() && !self.depend_on_the_date()
    }

    pub fn depend_on_the_date(&self) -> bool {
        !self.seasons.is_empty() || !self.dates.is_empty() || self.timed_for.is_some()
    }

    #[inline]
    pub fn include(&self, day: i64, calendar: &Calendar) -> bool {
        self.misfit(day, calendar).is_none()
    }

    #[inline]
    pub fn misfit(&self, day: i64, calendar: &Calendar) -> Option<Misfit> {
        if !self.weekdays.is_empty() && !self.weekdays.contains(&calendar.weekday(day)) {
            return Some(Misfit::Weekday);
        }
        if !self.seasons.is_empty() && !self.seasons.contains(&calendar.date(day).season) {
            return Some(Misfit::Season);
        }
        if !self.dates.is_empty() && !self.has_the_date_of(day, calendar) {
            return Some(Misfit::Date);
        }
        if let Some(every) = self.every.filter(|every| !every.includes(day)) {
            return Some(Misfit::Cycle(every));
        }
        self.timed_for.as_ref().filter(|days| !days.include(day, calendar)).map(|_| Misfit::Timing)
    }

    fn has_the_date_of(&self, day: i64, calendar: &Calendar) -> bool {
        self.dates.contains(&(calendar.date(day).date as i32))
            || self.dates.contains(&(calendar.date_from_the_end(day) as i32))
    }

    /// The days that the part is for, such as "sat, sun".
    pub fn describe(&self, misfit: Misfit, calendar: &Calendar) -> String {
        let named = |indexes: &[usize], names: &[String]| {
            indexes.iter().map(|&index| names[index].as_str()).collect::<Vec<_>>().join(", ")
        };
        match misfit {
            Misfit::Weekday => named(&self.weekdays, calendar.weekdays()),
            Misfit::Season => named(&self.seasons, calendar.seasons()),
            Misfit::Date => format!("date {}", self.dates.iter().map(i32::to_string).collect::<Vec<_>>().join(", ")),
            Misfit::Cycle(every) => format!("every {} days from day {}", every.days, every.offset),
            Misfit::Timing => "the days on which its named times leave it some time".to_owned(),
        }
    }
}
