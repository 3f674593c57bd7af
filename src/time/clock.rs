//! Times of day, and stretches that come back each day.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::{DAY, HOUR, MINUTE, Time, day_of};

/// Seconds after the midnight that begins a day. Past 24:00 is the small hours of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Clock(Time);

impl Clock {
    pub fn of(time: Time) -> Self {
        Self(time.rem_euclid(DAY))
    }

    /// None past 48:00.
    pub fn after_midnight(seconds: Time) -> Option<Self> {
        (0..=2 * DAY).contains(&seconds).then_some(Self(seconds))
    }

    pub fn seconds(self) -> Time {
        self.0
    }

    /// Reads `H:MM` or `HH:MM:SS`, up to 48:00.
    pub fn parse(text: &str) -> Option<Self> {
        let number = |digits: &str, widths: RangeInclusive<usize>| {
            let is_plain = widths.contains(&digits.len()) && digits.bytes().all(|digit| digit.is_ascii_digit());
            digits.parse::<Time>().ok().filter(|_| is_plain)
        };
        let (hours, rest) = text.split_once(':')?;
        let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
        let (hours, minutes, seconds) = (number(hours, 1..=2)?, number(minutes, 2..=2)?, number(seconds, 2..=2)?);
        let total = hours * HOUR + minutes * MINUTE + seconds;
        (minutes < 60 && seconds < 60 && total <= 2 * DAY).then_some(Self(total))
    }
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02}:{:02}", self.0 / HOUR, self.0 % HOUR / MINUTE)?;
        match self.0 % MINUTE {
            0 => Ok(()),
            seconds => write!(f, ":{seconds:02}"),
        }
    }
}

impl TryFrom<String> for Clock {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("not a time from 00:00 to 48:00")
    }
}

impl From<Clock> for String {
    fn from(clock: Clock) -> Self {
        clock.to_string()
    }
}

/// The name and the seconds of `sunrise+00:30` or `sunset-1:00`. Any other text is all name.
pub fn split_offset(text: &str) -> (&str, Time) {
    let split = text.rfind(['+', '-']).and_then(|at| {
        let seconds = Clock::parse(text[at + 1..].trim())?.seconds();
        Some((text[..at].trim(), if text[at..].starts_with('-') { -seconds } else { seconds }))
    });
    split.unwrap_or((text, 0))
}

/// A stretch of at most 24 hours, placed relative to the day it is written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub struct DailySpan {
    pub start: Time,
    pub length: Time,
}

#[derive(Debug, PartialEq, Eq)]
pub enum SpanError {
    Empty,
    LongerThanADay,
}

impl DailySpan {
    /// An `end` before `start` wraps midnight.
    pub fn between(start: Clock, end: Clock) -> Result<Self, SpanError> {
        let length = end.0 - start.0 + if end < start { DAY } else { 0 };
        match length {
            ..=0 => Err(SpanError::Empty),
            1..=DAY => Ok(Self { start: start.0, length }),
            _ => Err(SpanError::LongerThanADay),
        }
    }

    pub fn whole_day_from(start: Clock) -> Self {
        Self { start: start.0, length: DAY }
    }

    pub fn start_on(self, day: i64) -> Time {
        day * DAY + self.start
    }

    /// For how long of each day both cover it.
    pub fn shared_with(self, other: Self) -> Time {
        let later = (other.start - self.start).rem_euclid(DAY);
        [later, later - DAY].map(|start| (self.length.min(start + other.length) - start.max(0)).max(0)).iter().sum()
    }

    /// The day whose start is the latest at or before `time`.
    pub fn last_day_started(self, time: Time) -> i64 {
        day_of(time - self.start)
    }

    /// The day on which this span would cover `time`. No two days' spans overlap.
    pub fn day_covering(self, time: Time) -> Option<i64> {
        let day = self.last_day_started(time);
        (time < self.start_on(day) + self.length).then_some(day)
    }

    /// The days on which this span would overlap `from..until`.
    pub fn days_touching(self, from: Time, until: Time) -> RangeInclusive<i64> {
        self.last_day_started(from - self.length) + 1..=self.last_day_started(until - 1)
    }
}

impl DailySpan {
    /// `08:00-18:00`, or `00:00-24:00` where both ends would read the same.
    pub fn describe(from: Time, until: Time) -> String {
        let start = from.rem_euclid(DAY);
        let end = if until - from == DAY { Clock(start + DAY) } else { Clock::of(until) };
        format!("{}-{end}", Clock(start))
    }
}

impl fmt::Display for DailySpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Jitter may have moved it into the day before.
        let start = if self.start < 0 { self.start + DAY } else { self.start };
        let end = start + self.length;
        let wraps = start < DAY && end > DAY && self.length < DAY;
        write!(f, "{}-{}", Clock(start), if wraps { Clock::of(end) } else { Clock(end) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hours(start: &str, end: &str) -> Result<Time, SpanError> {
        DailySpan::between(Clock::parse(start).unwrap(), Clock::parse(end).unwrap()).map(|span| span.length / HOUR)
    }

    #[test]
    fn spans_wrap_midnight_once() {
        assert_eq!(hours("16:00", "00:00"), Ok(8));
        assert_eq!(hours("00:00", "24:00"), Ok(24));
        assert_eq!(hours("25:00", "02:00"), Ok(1));
        assert_eq!(hours("24:00", "48:00"), Ok(24));
        assert_eq!(hours("08:00", "08:00"), Err(SpanError::Empty));
        assert_eq!(hours("24:00", "00:00"), Err(SpanError::Empty));
        assert_eq!(hours("30:00", "02:00"), Err(SpanError::Empty));
        assert_eq!(hours("06:00", "31:00"), Err(SpanError::LongerThanADay));
    }

    #[test]
    fn only_real_times_are_read() {
        assert_eq!(Clock::parse("8:05").unwrap().to_string(), "08:05");
        for wrong in ["200:00", "48:01", "08:60", "08:5", "+8:00", "-1:00", "08", "", "08:00:60", "٠٨:٠٠"] {
            assert_eq!(Clock::parse(wrong), None, "{wrong}");
        }
    }
}
