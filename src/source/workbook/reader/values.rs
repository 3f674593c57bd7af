//! A cell's value as a person would type it, whatever format and language it is shown in.

use std::fmt::Write;

use calamine::DataRef;
use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

use super::is_an_error;
use crate::time::{DAY, HOUR, MINUTE, Time};

/// A spreadsheet counts a time of day in days from its first date. Schedules reach into the second day.
const LATEST_TIME: Time = 3 * DAY;
/// In days, up to the year 9999. What is lower was typed as a number, such as 730, into a cell that shows times.
const DATES: std::ops::Range<f64> = 4801.0..2_958_466.0;

/// As it is shown, so that 4% is not taken for 0.04 where 4 is meant.
pub fn percentage(share: f64) -> DataRef<'static> {
    let mut text = String::new();
    write(&DataRef::Float(share * 100.0), &mut text);
    DataRef::String(text + "%")
}

pub fn write(value: &DataRef, to: &mut String) {
    _ = match value {
        DataRef::Empty => Ok(()),
        DataRef::String(text) => to.write_str(text),
        DataRef::SharedString(text) => to.write_str(text),
        DataRef::Bool(flag) => to.write_str(if *flag { "TRUE" } else { "FALSE" }),
        DataRef::Int(number) => write!(to, "{number}"),
        DataRef::Float(number) if number.fract() == 0.0 => write!(to, "{}", number + 0.0),
        // A spreadsheet shows 15 digits, so its 0.1 + 0.2 is 0.3.
        DataRef::Float(number) => write!(to, "{}", format!("{number:.14e}").parse().unwrap_or(*number)),
        DataRef::Error(error) => {
            to.write_str(Some(error.to_string()).filter(|it| is_an_error(it)).as_deref().unwrap_or("#ERROR!"))
        }
        DataRef::DateTime(moment) => {
            let seconds = (moment.as_f64() * DAY as f64).round() as Time;
            match (moment.is_datetime() && DATES.contains(&moment.as_f64())).then(|| moment.as_datetime()).flatten() {
                Some(date) => write_date(date, to),
                None if (0..LATEST_TIME).contains(&seconds) => write_time(seconds, to),
                None => return write(&DataRef::Float(moment.as_f64()), to),
            }
        }
        DataRef::DurationIso(text) => match seconds_in(text) {
            Some(seconds) => write_time(seconds, to),
            None => to.write_str(text),
        },
        DataRef::DateTimeIso(text) => write_iso(text, to),
    };
}

fn write_time(seconds: Time, to: &mut String) -> std::fmt::Result {
    write!(to, "{:02}:{:02}", seconds / HOUR, seconds % HOUR / MINUTE)?;
    if seconds % MINUTE == 0 { Ok(()) } else { write!(to, ":{:02}", seconds % MINUTE) }
}

fn write_date(date: NaiveDateTime, to: &mut String) -> std::fmt::Result {
    if date.time() == NaiveTime::MIN { write!(to, "{}", date.date()) } else { write!(to, "{date}") }
}

fn write_iso(text: &str, to: &mut String) -> std::fmt::Result {
    let first = NaiveDate::from_ymd_opt(1899, 12, 30).unwrap_or_default();
    let date = (text.parse::<NaiveDateTime>().ok())
        .or_else(|| Some(text.parse::<NaiveDate>().ok()?.into()))
        .or_else(|| Some(first.and_time(text.parse().ok()?)));
    let Some(date) = date else { return to.write_str(text) };
    let seconds = ((date - NaiveDateTime::from(first)).num_milliseconds() + 500) / 1000;
    if (0..LATEST_TIME).contains(&seconds) { write_time(seconds, to) } else { write_date(date, to) }
}

/// `PT06H30M00S`.
fn seconds_in(duration: &str) -> Option<Time> {
    let part = |part: &str| {
        let (count, unit) = part.split_at_checked(part.len() - 1)?;
        let (_, unit) = [("D", DAY), ("H", HOUR), ("M", MINUTE), ("S", 1)].into_iter().find(|(it, _)| *it == unit)?;
        Some(count.parse::<f64>().ok()? * unit as f64)
    };
    let parts = duration.strip_prefix('P')?.replace('T', "");
    Some(parts.split_inclusive(char::is_alphabetic).map(part).sum::<Option<f64>>()?.round() as Time)
}
