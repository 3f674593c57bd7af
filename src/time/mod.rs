//! Game time and calendars.

mod calendar;
mod clock;
mod spoken;
mod typed;

pub use calendar::{Calendar, GREGORIAN_WEEKDAYS, NamedTime};
pub use clock::{Clock, DailySpan, SpanError, split_offset};
pub use spoken::{in_full, parse_clock};

/// Game seconds since 00:00 on day 0.
pub type Time = i64;

pub const MINUTE: Time = 60;
pub const HOUR: Time = 60 * MINUTE;
pub const DAY: Time = 24 * HOUR;

/// The farthest time from day 0, about 31,000 years: sums of times cannot overflow, and chrono knows every date.
pub const TIME_LIMIT: Time = 1_000_000_000_000;

/// A time that never comes.
pub const NEVER: Time = Time::MAX;

pub fn day_of(time: Time) -> i64 {
    time.div_euclid(DAY)
}

/// Rounds up to a second, forgiving the float noise that makes 0.1 minutes a hair over 6 seconds.
pub fn whole_seconds(seconds: f64) -> Time {
    // `ceil` is a library call on plain x86-64.
    let seconds = (seconds - 1e-7).clamp(0.0, TIME_LIMIT as f64);
    let whole = seconds as Time;
    whole + Time::from((whole as f64) < seconds)
}

/// `45 s`, `10 min`, `2 h 5 min`.
pub fn describe_duration(seconds: Time) -> String {
    let parts = [(seconds / HOUR, "h"), (seconds % HOUR / MINUTE, "min"), (seconds % MINUTE, "s")];
    let words: Vec<String> =
        parts.iter().filter(|(amount, _)| *amount > 0).map(|(amount, unit)| format!("{amount} {unit}")).collect();
    if words.is_empty() { "0 s".to_owned() } else { words.join(" ") }
}
