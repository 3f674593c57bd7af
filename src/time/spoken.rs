//! Times as people write them: `14:30`, `day 3 2:30pm`, `spring 5`, `2001-03-01 09:00`.

use chrono::{Datelike, NaiveDate};

use super::calendar::Date;
use super::{Calendar, Clock, DAY, HOUR, MINUTE, NamedTime, TIME_LIMIT, Time, day_of, split_offset};
use crate::problem::{listed, quoted};

impl Calendar {
    /// Reads a day, a time of day or both. A bare number is game seconds. The error says what would work.
    pub fn parse_time(&self, text: &str) -> Result<Time, String> {
        let spelt = text.to_lowercase().replace(',', " ");
        let mut words: Vec<&str> = spelt.split_whitespace().collect();
        if let [only] = words[..] {
            // `0900` is more likely a time of day than 900 seconds.
            if let Some(seconds) = only.parse().ok().filter(|_| only == "0" || !only.starts_with('0')) {
                return within_limit(text, Some(seconds));
            }
            if let Some((date, clock)) = only.split_once('t').filter(|(date, _)| iso_date(date).is_some()) {
                words = vec![date, clock];
            }
        }
        let clock = take_clock(&mut words);
        match (self.parse_day(&words), clock) {
            (Some(day), clock) if clock.is_some() || !words.is_empty() => {
                within_limit(text, day.checked_mul(DAY).and_then(|start| start.checked_add(clock.unwrap_or(0))))
            }
            _ => match self.take_named_time(&mut words).zip(self.parse_day(&words)).filter(|_| clock.is_none()) {
                Some(((named, offset), day)) => {
                    let midnight = within_limit(text, day.checked_mul(DAY))?;
                    within_limit(text, Some(midnight + named.in_season(self.date(day).season) + offset))
                }
                None => Err(self.forms_that_work(text)),
            },
        }
    }

    /// Removes a named time, with its offset, from the end of the words.
    pub(super) fn take_named_time(&self, words: &mut Vec<&str>) -> Option<(&NamedTime, Time)> {
        let starting_at = |first: usize| {
            let spoken = words[first..].join(" ");
            let (name, offset) = split_offset(&spoken);
            Some((first, self.times().iter().find(|(known, _)| known.to_lowercase() == name)?.1, offset))
        };
        let (first, named, offset) = (0..words.len()).find_map(starting_at)?;
        words.truncate(first);
        Some((named, offset))
    }

    /// As `parse_time`, but a time of day or a weekday is the next one from `now` on, and `+10m` counts from it.
    pub fn parse_time_after(&self, text: &str, now: Time) -> Result<Time, String> {
        if let Some(span) = text.trim().strip_prefix('+') {
            let units = [('s', 1), ('m', MINUTE), ('h', HOUR), ('d', DAY)];
            let parsed = units
                .iter()
                .find_map(|(unit, seconds)| Some((span.strip_suffix(*unit)?.trim().parse::<u32>().ok()?, seconds)));
            let (count, seconds) = parsed
                .ok_or_else(|| format!("{} is no span of time; write `+30s`, `+10m`, `+2h` or `+3d`", quoted(text)))?;
            return within_limit(text, Some(now + i64::from(count) * seconds));
        }
        let (time, spelt) = (self.parse_time(text)?, text.to_lowercase().replace(',', " "));
        let mut words: Vec<&str> = spelt.split_whitespace().collect();
        let clock = take_clock(&mut words);
        if let Some((named, offset)) = self.take_named_time(&mut words).filter(|_| clock.is_none()) {
            let weekday = self.find_name(self.weekdays(), &words);
            let days = (day_of(now) - 2..).filter(|day| weekday.is_none_or(|it| it == self.weekday(*day)));
            let mut times = days.map(|day| day * DAY + named.in_season(self.date(day).season) + offset);
            let is_relative = words.is_empty() || weekday.is_some();
            return within_limit(text, if is_relative { times.find(|time| *time >= now) } else { Some(time) });
        }
        let period = match clock {
            Some(_) if words.is_empty() => DAY,
            _ if self.find_name(self.weekdays(), &words).is_some() => self.weekdays().len() as Time * DAY,
            _ => return Ok(time),
        };
        within_limit(text, Some(now + (time - now).rem_euclid(period)))
    }

    pub(super) fn parse_day(&self, words: &[&str]) -> Option<i64> {
        match words {
            [] => Some(0),
            ["day", number] => number.parse().ok(),
            ["year", year, rest @ ..] if !rest.is_empty() => self.parse_date(year.parse().ok()?, rest),
            [word] if self.is_gregorian() && word.contains('-') => {
                let date = iso_date(word)?;
                self.day(Date { year: date.year().into(), season: date.month0() as usize, date: date.day() })
            }
            _ => match self.find_name(self.weekdays(), words) {
                Some(weekday) => (0..self.weekdays().len() as i64).find(|&day| self.weekday(day) == weekday),
                None => {
                    // The next such date from day 0 on; 29 February may be eight years away.
                    let first_year = self.date(0).year;
                    (first_year..=first_year + 8).filter_map(|year| self.parse_date(year, words)).find(|&day| day >= 0)
                }
            },
        }
    }

    pub(super) fn parse_date(&self, year: i64, words: &[&str]) -> Option<i64> {
        let read = |(date, season): (&&str, &[&str])| {
            self.day(Date { year, season: self.find_name(self.seasons(), season)?, date: date.parse().ok()? })
        };
        words.split_last().and_then(read).or_else(|| words.split_first().and_then(read))
    }

    pub(super) fn find_name(&self, names: &[String], words: &[&str]) -> Option<usize> {
        let spoken = words.join(" ");
        let in_full = match (spoken.parse::<chrono::Weekday>(), spoken.parse::<chrono::Month>()) {
            (Ok(weekday), _) => Some(weekday.to_string().to_lowercase()),
            (_, Ok(month)) => month.name().get(..3).map(str::to_lowercase),
            _ => None,
        };
        let position = |wanted: &str| names.iter().position(|name| name.to_lowercase() == wanted);
        position(&spoken).or_else(|| position(&in_full?))
    }

    fn forms_that_work(&self, text: &str) -> String {
        let date = if self.is_gregorian() { "2001-03-05".to_owned() } else { format!("{} 1", self.seasons()[0]) };
        let forms = ["14:30", "day 3 14:30", &format!("{} 2:30pm", self.weekdays()[0]), &format!("{date} 14:30")];
        let forms = forms.into_iter().chain(self.times().keys().take(1).map(String::as_str));
        format!("{} is no time in this calendar; write {} or game seconds", quoted(text), listed(forms))
    }
}

fn iso_date(word: &str) -> Option<NaiveDate> {
    word.parse().ok()
}

pub(super) fn within_limit(text: &str, time: Option<Time>) -> Result<Time, String> {
    time.filter(|time| (-TIME_LIMIT..=TIME_LIMIT).contains(time))
        .ok_or_else(|| format!("{} is more than {TIME_LIMIT} seconds from day 0", quoted(text)))
}

/// Removes a time of day from the end of the words.
fn take_clock(words: &mut Vec<&str>) -> Option<Time> {
    let length = if matches!(words.last(), Some(&("am" | "pm"))) { 2 } else { 1 };
    let first = words.len().checked_sub(length)?;
    let clock = parse_clock(&words[first..].concat())?;
    words.truncate(first);
    Some(clock)
}

/// The English weekday or month that a three-letter name stands for.
pub fn in_full(name: &str) -> Option<&'static str> {
    const NAMES: &str = "monday tuesday wednesday thursday friday saturday sunday january february march april may june \
                         july august september october november december";
    NAMES.split(' ').find(|full| full.get(..3) == Some(name))
}

/// In lower case and without spaces: `14:30`, `2:30pm`, `noon`.
pub fn parse_clock(word: &str) -> Option<Time> {
    let twelve_hour = |digits: &str, offset: Time| {
        let seconds = Clock::parse(digits).or_else(|| Clock::parse(&format!("{digits}:00")))?.seconds();
        (HOUR..13 * HOUR).contains(&seconds).then_some(seconds % (12 * HOUR) + offset)
    };
    match (word, word.strip_suffix("am"), word.strip_suffix("pm")) {
        ("midnight", ..) => Some(0),
        ("noon", ..) => Some(12 * HOUR),
        (_, Some(digits), _) => twelve_hour(digits, 0),
        (_, _, Some(digits)) => twelve_hour(digits, 12 * HOUR),
        _ => Clock::parse(word).map(Clock::seconds),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HALF_PAST_TWO: Time = 14 * HOUR + 1800;

    #[test]
    fn people_write_times_in_many_ways() {
        let calendar = Calendar::default();
        for (text, time) in [
            ("14:30", HALF_PAST_TWO),
            ("2:30 PM", HALF_PAST_TWO),
            ("12am", 0),
            ("day 1 midnight", DAY),
            ("noon", 12 * HOUR),
            ("25:00", DAY + HOUR),
            ("Day 3, 14:30", 3 * DAY + HALF_PAST_TWO),
            ("day -1 14:30:05", -DAY + HALF_PAST_TWO + 5),
            ("day 3", 3 * DAY),
            ("2001-02-01", 31 * DAY),
            ("2001-02-01T14:30", 31 * DAY + HALF_PAST_TWO),
            ("Tuesday 14:30", DAY + HALF_PAST_TWO),
            ("29 february", 1154 * DAY),
            ("-60", -60),
        ] {
            assert_eq!(calendar.parse_time(text), Ok(time), "{text}");
        }
    }

    #[test]
    fn a_custom_calendar_reads_its_own_names() {
        let seasons = vec![("Thaw".to_owned(), 10), ("high sun".to_owned(), 10)];
        let calendar = Calendar::custom(vec!["moon".into(), "star".into()], seasons).unwrap();
        assert_eq!(calendar.parse_time("star 01:00"), Ok(DAY + HOUR));
        assert_eq!(calendar.parse_time("high sun 2"), Ok(11 * DAY));
        assert_eq!(calendar.parse_time("year 2 thaw 1 noon"), Ok(20 * DAY + 12 * HOUR));
        assert!(calendar.parse_time("thaw 11").is_err());
        assert!(calendar.parse_time("2001-01-01").unwrap_err().contains("`Thaw 1 14:30`"));
    }

    #[test]
    fn nonsense_and_overflow_are_refused() {
        let far = ["day 9223372036854775807", "-9223372036854775808", "year 9223372036854775807 jan 1"];
        for text in ["", "0900", "200:00", "13pm", "day", "day x", "2001-02-30", "pm", "14:30 14:30"].iter().chain(&far)
        {
            assert!(Calendar::default().parse_time(text).is_err(), "{text}");
        }
    }
}
