//! Times and opening hours, as people type them into cells.

use serde_json::{Value, json};

use super::cells::{Reading, list, plain, real, refuse};
use crate::content::defs::TimeOfDay;
use crate::source::forgive::name;
use crate::time::{Calendar, Clock, HOUR, MINUTE, Time, parse_clock};

pub fn time_of_day(text: &str) -> Option<Time> {
    let spelt = plain(text).replace("a.m.", "am").replace("p.m.", "pm").replace("a.m", "am").replace("p.m", "pm");
    let marked = ["uhr", "hrs", "o'clock", "h", "分", "時"].into_iter().find_map(|mark| spelt.strip_suffix(mark));
    let has_seconds = spelt.matches('.').count() == 2 && spelt.ends_with(".00");
    let is_a_time = has_seconds || marked.is_some() || spelt.ends_with('m') || spelt.contains(['h', '時']);
    // Where the text says that it is a time, `8.30`, `8h30` and `8` can only be that.
    let digits = if is_a_time { marked.unwrap_or(&spelt).replace(['.', 'h', '時'], ":") } else { spelt.clone() };
    parse_clock(&spelt).or_else(|| parse_clock(&digits)).or_else(|| parse_clock(&format!("{}:00", marked?)))
}

pub const BARE_NUMBER: &str = "is a bare number, which could be hours, minutes or a time without its colon";

fn as_a_clock(seconds: Time) -> Option<Value> {
    Clock::after_midnight(seconds).map(|clock| clock.to_string().into())
}

/// `sunrise`, `sunrise + 0:30` or `sunset-1h`. Whether the calendar has the name is known later.
fn named(text: &str) -> Option<Value> {
    let seconds = |offset: &str| {
        let mut units = [("min", MINUTE), ("m", MINUTE), ("h", HOUR)].into_iter();
        let counted = units
            .find_map(|(unit, seconds)| Some(Time::from(offset.strip_suffix(unit)?.parse::<u16>().ok()?) * seconds));
        counted.or_else(|| Clock::parse(offset).map(Clock::seconds)).filter(|it| Clock::after_midnight(*it).is_some())
    };
    let split = text.rmatch_indices(['+', '-', '−', '–']).next().and_then(|(at, sign)| {
        Some((&text[..at], seconds(&plain(&text[at + sign.len()..]))? * if sign == "+" { 1 } else { -1 }))
    });
    let (name, offset) = split.map_or((text.trim(), 0), |(name, offset)| (name.trim(), offset));
    // A spreadsheet shows a date like `Mar-08`.
    let ends_in_a_number = name.rsplit_once('-').is_some_and(|(_, rest)| real(rest.trim()).is_ok());
    let is_a_name = name.starts_with(char::is_alphabetic) && !name.contains([':', '+', '/', '\n']) && !ends_in_a_number;
    match time_of_day(name) {
        Some(usual) => as_a_clock(usual + offset).filter(|_| is_a_name),
        None => is_a_name.then(|| TimeOfDay::Named { name: name.into(), offset }.to_string().into()),
    }
}

pub fn clock_or_name(text: &str) -> Option<Value> {
    time_of_day(text).and_then(as_a_clock).or_else(|| named(text))
}

fn clock_or(text: &str, cure_for_a_number: impl FnOnce() -> String) -> Reading {
    match clock_or_name(text) {
        Some(clock) => Ok(clock),
        None if text.starts_with(char::is_alphabetic) && text.contains('+') => {
            refuse("has an offset that is no length of time", "write it like sunrise+00:30")
        }
        None if real(text).is_ok() => refuse(BARE_NUMBER, cure_for_a_number()),
        None => refuse(
            "is not a time from 00:00 to 48:00",
            "write it like 08:30 or 8:30 pm; if it has become a date, format the column as text",
        ),
    }
}

pub fn clock(text: &str, key: &str) -> Reading {
    clock_or(text, || {
        format!(
            "write the column's times like 07:30, or head it by how it writes that time: `{key}_hhmm` for 0730, \
             `{key}_hour` for 7.5, `{key}_minute` for 450"
        )
    })
}

pub fn opening(text: &str) -> Reading {
    clock_or(text, || "write the column's times like 07:30".to_owned())
}

/// `0715` or `715`.
pub fn hhmm(text: &str) -> Reading {
    let digits = plain(text);
    match digits.parse::<u16>().ok().map(Time::from) {
        Some(1..=24) if digits.len() <= 2 => refuse(
            "could be an hour, or minutes after midnight",
            "write all four digits, as in 0700 or 0007, in a column that is formatted as text",
        ),
        Some(number) => as_a_clock(number / 100 * HOUR + number % 100 * MINUTE)
            .filter(|_| number % 100 < 60)
            .map_or_else(|| refuse("is not a time from 0000 to 4800", "write it like 0730"), Ok),
        None => clock_or(text, || "write it like 0730".to_owned()),
    }
}

/// Whether numbers that are read as minutes after midnight look like times without their colon.
pub fn look_like_hhmm<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let numbers = || cells.clone().filter_map(|text| Some((text, text.parse::<u16>().ok()?)));
    let is_padded = numbers().any(|(text, number)| text.len() == 4 && text.starts_with('0') && number > 0);
    let are_quarters = numbers().all(|(_, number)| [0, 15, 30, 45].contains(&(number % 100)));
    let pass_midnight =
        numbers().all(|(_, it)| it % 100 < 60) && numbers().any(|(_, it)| it > 1440) && numbers().count() > 1;
    is_padded || pass_midnight || (are_quarters && numbers().filter(|(_, number)| number % 15 != 0).count() >= 2)
}

/// How one end of a period is read.
type End = fn(&str) -> Option<Value>;

const BY_THE_CLOCK: End = |text| time_of_day(text).and_then(as_a_clock);

/// Among opening hours, a name is one word, so that it is told from the days before it.
const BY_A_WORD: End = |text| {
    let word = text.split(['+', '-']).next().unwrap_or_default().trim();
    let is_a_day = word.contains(' ') || name(word, Calendar::default().weekdays()).is_some();
    BY_THE_CLOCK(text).or_else(|| named(text).filter(|_| !is_a_day))
};

/// `08:00-12:00`, `9am to 5pm` or `sunrise to sunset`.
fn period(text: &str, end: End) -> Option<Value> {
    let mut splits = [" to ", "-", "–", "—", "~", "〜", ".."].into_iter().flat_map(|mark| text.match_indices(mark));
    splits.find_map(|(at, mark)| Some(json!({"start": end(&text[..at])?, "end": end(&text[at + mark.len()..])?})))
}

/// The keys `start` and, if it has one, `end`.
pub fn span(text: &str) -> Reading {
    if let Some(whole) = period(text, BY_THE_CLOCK) {
        return Ok(whole);
    }
    let (whole, start) = (period(text, clock_or_name), clock(text, "start"));
    match (whole, start) {
        (Some(whole), Ok(start))
            if whole["end"].as_str().and_then(Clock::parse).is_some()
                && start.as_str().is_some_and(|it| it.contains('-')) =>
        {
            refuse(
                "could be a period, or a named time with an offset",
                "write a period like `sunrise to 12:00`, and a start with an offset under `start`",
            )
        }
        (Some(whole), _) => Ok(whole),
        (None, start) => start.map(|start| json!({"start": start})),
    }
}

/// `mon-fri 09:00-12:00, 14:00-18:00; sat 09:00-12:00`. Null for a place that never shuts.
pub fn hours(text: &str) -> Reading {
    if ["always", "24/7", "24h", "all", "any", "allday"].contains(&plain(text).as_str()) {
        return Ok(Value::Null);
    }
    periods(text, BY_THE_CLOCK).or_else(|_| periods(text, BY_A_WORD))
}

fn periods(text: &str, end: End) -> Reading {
    let (mut periods, mut waiting) = (Vec::new(), Vec::<&str>::new());
    for line in text.split([';', '\n']).filter(|line| !plain(line).ends_with("closed") || line.contains(':')) {
        let remark = line.trim_end().strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
        let (line, mut days) = remark.map_or((line, Vec::new()), |(line, days)| (line, list(days).collect()));
        for piece in line.split([',', '|']).map(str::trim).filter(|piece| !piece.is_empty()) {
            let starts = [0].into_iter().chain(piece.match_indices(' ').map(|(at, _)| at));
            let Some((label, mut period)) =
                starts.into_iter().find_map(|at| Some((&piece[..at], period(&piece[at..], end)?)))
            else {
                waiting.push(piece);
                continue;
            };
            waiting.extend(Some(label.trim_end_matches(':')).filter(|label| !label.is_empty()));
            if !waiting.is_empty() {
                days = std::mem::take(&mut waiting);
            }
            if !days.is_empty() && !days.iter().any(|it| ["daily", "everyday"].contains(&plain(it).as_str())) {
                period["when"] = json!({"days": days});
            }
            periods.push(period);
        }
        if !waiting.is_empty() {
            break;
        }
    }
    if periods.is_empty() || !waiting.is_empty() {
        return refuse(
            "is not opening hours",
            "write them like 11:00-01:00, or `mon-fri 09:00-17:00; sat 09:00-12:00`; it is closed at all other times",
        );
    }
    Ok(periods.into())
}

/// For a column whose heading gives the unit.
pub fn seconds(text: &str, unit: Time) -> Reading {
    match time_of_day(text).filter(|_| unit == HOUR) {
        Some(seconds) => Ok(seconds.into()),
        None if unit == HOUR && [".15", ".30", ".45", ",15", ",30", ",45"].iter().any(|it| text.ends_with(it)) => {
            refuse("could be hours and minutes, or a fraction", "write it like 8:30, or 8.5")
        }
        None => real(text).map(|count| ((count * unit as f64).round() as Time).into()),
    }
}
