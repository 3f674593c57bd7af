//! Which weekday, season and date a day is.

use std::collections::BTreeMap;

use chrono::{Datelike, NaiveDate};

use super::{Clock, Time, day_of};

pub const GREGORIAN_WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Extends both ways from day 0.
#[derive(Debug, PartialEq)]
pub struct Calendar {
    weekdays: Vec<String>,
    seasons: Vec<String>,
    years: Years,
    times: BTreeMap<String, NamedTime>,
}

/// A time of day that has a name, such as `sunrise`.
#[derive(Debug, PartialEq)]
pub struct NamedTime {
    /// For the seasons that have none of their own.
    pub default: Time,
    pub by_season: BTreeMap<usize, Time>,
}

impl NamedTime {
    pub fn in_season(&self, season: usize) -> Time {
        self.by_season.get(&season).copied().unwrap_or(self.default)
    }
}

#[derive(Debug, PartialEq)]
enum Years {
    Gregorian(NaiveDate),
    /// `season_starts` are days of the year, from 0.
    Custom {
        season_starts: Vec<i64>,
        length: i64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date {
    pub year: i64,
    pub season: usize,
    /// The day of the season, from 1.
    pub date: u32,
}

impl Default for Calendar {
    fn default() -> Self {
        Self::gregorian(NaiveDate::from_ymd_opt(2001, 1, 1).unwrap_or_default())
    }
}

impl Calendar {
    pub fn gregorian(day_zero: NaiveDate) -> Self {
        Self {
            weekdays: GREGORIAN_WEEKDAYS.map(str::to_owned).into(),
            seasons: MONTHS.map(str::to_owned).into(),
            years: Years::Gregorian(day_zero),
            times: BTreeMap::new(),
        }
    }

    /// None without a weekday, or without a day in the year.
    pub fn custom(weekdays: Vec<String>, seasons: Vec<(String, u32)>) -> Option<Self> {
        let mut season_starts = Vec::new();
        let mut length = 0;
        for (_, days) in &seasons {
            season_starts.push(length);
            length += i64::from(*days);
        }
        let seasons = seasons.into_iter().map(|(name, _)| name).collect();
        (length > 0 && !weekdays.is_empty()).then_some(Self {
            weekdays,
            seasons,
            years: Years::Custom { season_starts, length },
            times: BTreeMap::new(),
        })
    }

    pub fn with_times(self, times: BTreeMap<String, NamedTime>) -> Self {
        Self { times, ..self }
    }

    pub fn times(&self) -> &BTreeMap<String, NamedTime> {
        &self.times
    }

    pub fn weekdays(&self) -> &[String] {
        &self.weekdays
    }

    pub fn seasons(&self) -> &[String] {
        &self.seasons
    }

    pub fn is_gregorian(&self) -> bool {
        matches!(self.years, Years::Gregorian(_))
    }

    /// After so many days the dates come round again, and in a Gregorian calendar the weekdays with them.
    pub fn cycle_of_dates(&self) -> i64 {
        match self.years {
            Years::Gregorian(_) => 28 * 365 + 7,
            Years::Custom { length, .. } => length,
        }
    }

    pub fn weekday(&self, day: i64) -> usize {
        let first = match self.years {
            Years::Gregorian(day_zero) => i64::from(day_zero.weekday().num_days_from_monday()),
            Years::Custom { .. } => 0,
        };
        (first + day).rem_euclid(self.weekdays.len() as i64) as usize
    }

    pub fn date(&self, day: i64) -> Date {
        match &self.years {
            Years::Gregorian(day_zero) => {
                // The time limit keeps every day that is asked for within chrono's range.
                let date = i32::try_from(i64::from(day_zero.num_days_from_ce()) + day)
                    .ok()
                    .and_then(NaiveDate::from_num_days_from_ce_opt)
                    .unwrap_or(NaiveDate::MAX);
                Date { year: date.year().into(), season: date.month0() as usize, date: date.day() }
            }
            Years::Custom { season_starts, length } => {
                let day_of_year = day.rem_euclid(*length);
                let season = season_starts.partition_point(|&start| start <= day_of_year) - 1;
                let date = (day_of_year - season_starts[season] + 1) as u32;
                Date { year: day.div_euclid(*length) + 1, season, date }
            }
        }
    }

    /// Its date counted from the season's end, where the last day is -1.
    pub fn date_from_the_end(&self, day: i64) -> i64 {
        let Date { year, season, date } = self.date(day);
        let length = match &self.years {
            Years::Gregorian(_) => NaiveDate::from_ymd_opt(year as i32, season as u32 + 1, 1)
                .map_or(31, |first| first.num_days_in_month().into()),
            Years::Custom { season_starts, length } => {
                season_starts.get(season + 1).unwrap_or(length) - season_starts[season]
            }
        };
        i64::from(date) - length - 1
    }

    /// The day that has this date, if one does.
    pub fn day(&self, wanted: Date) -> Option<i64> {
        let day = match &self.years {
            Years::Gregorian(day_zero) => {
                let date = NaiveDate::from_ymd_opt(wanted.year.try_into().ok()?, wanted.season as u32 + 1, wanted.date);
                (date? - *day_zero).num_days()
            }
            Years::Custom { season_starts, length } => {
                let day_of_year = season_starts.get(wanted.season)? + i64::from(wanted.date) - 1;
                wanted.year.checked_sub(1)?.checked_mul(*length)?.checked_add(day_of_year)?
            }
        };
        (self.date(day) == wanted).then_some(day)
    }

    /// `day 3 (thu, spring 4)` or `day 3 (thu, 2001-01-04)`.
    pub fn describe_day(&self, day: i64) -> String {
        let Date { year, season, date } = self.date(day);
        let date = match year {
            _ if self.is_gregorian() => format!("{year:04}-{:02}-{date:02}", season + 1),
            1 => format!("{} {date}", self.seasons[season]),
            _ => format!("year {year} {} {date}", self.seasons[season]),
        };
        format!("day {day} ({}, {date})", self.weekdays[self.weekday(day)])
    }

    pub fn describe(&self, time: Time) -> String {
        format!("{} on {}", Clock::of(time), self.describe_day(day_of(time)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::time::TIME_LIMIT;

    #[test]
    fn the_gregorian_calendar_knows_leap_years_and_runs_backwards() {
        let calendar = Calendar::default();
        assert_eq!(calendar.describe_day(0), "day 0 (mon, 2001-01-01)");
        assert_eq!(calendar.describe_day(-1), "day -1 (sun, 2000-12-31)");
        assert_eq!(calendar.describe_day(1154), "day 1154 (sun, 2004-02-29)");
        assert_eq!(calendar.date(day_of(TIME_LIMIT)).year, 33_689);
    }

    #[test]
    fn a_custom_calendar_wraps_its_year_both_ways() {
        let seasons = vec![("wet".to_owned(), 3), ("dry".to_owned(), 5)];
        let calendar = Calendar::custom(vec!["a".into(), "b".into(), "c".into()], seasons).unwrap();
        assert_eq!(calendar.describe_day(3), "day 3 (a, dry 1)");
        assert_eq!(calendar.describe_day(8), "day 8 (c, year 2 wet 1)");
        assert_eq!(calendar.describe_day(-1), "day -1 (c, year 0 dry 5)");
        assert_eq!(calendar.day(Date { year: 2, season: 1, date: 5 }), Some(15));
        assert_eq!(calendar.day(Date { year: 1, season: 0, date: 4 }), None);
    }
}
