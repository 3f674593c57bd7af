//! Times and opening hours, as people type them into cells.

use serde_json::{Value, json};

use super::cells::{Reading, list, plain, real, refuse};
use crate::time::{Clock, HOUR, MINUTE, Time, parse_clock};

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

fn clock_or(text: &str, cure_for_a_number: impl FnOnce() -> String) -> Reading {
    match time_of_day(text).and_then(as_a_clock) {
        Some(clock) => Ok(clock),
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

/// `08:00-12:00` or `9am to 5pm`.
fn period(text: &str) -> Option<Value> {
    let mut splits = ["-", "–", "—", "~", "〜", "..", " to "].into_iter().flat_map(|mark| text.match_indices(mark));
    let end = |text: &str| time_of_day(text).and_then(as_a_clock);
    splits.find_map(|(at, mark)| Some(json!({"start": end(&text[..at])?, "end": end(&text[at + mark.len()..])?})))
}

/// The keys `start` and, if it has one, `end`.
pub fn span(text: &str) -> Reading {
    period(text).map_or_else(|| clock(text, "start").map(|start| json!({"start": start})), Ok)
}

/// `mon-fri 09:00-12:00, 14:00-18:00; sat 09:00-12:00`. Null for a place that never shuts.
pub fn hours(text: &str) -> Reading {
    if ["always", "24/7", "24h", "all", "any", "allday"].contains(&plain(text).as_str()) {
        return Ok(Value::Null);
    }
    let (mut periods, mut waiting) = (Vec::new(), Vec::<&str>::new());
    for line in text.split([';', '\n']).filter(|line| !plain(line).ends_with("closed") || line.contains(':')) {
        let remark = line.trim_end().strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
        let (line, mut days) = remark.map_or((line, Vec::new()), |(line, days)| (line, list(days).collect()));
        for piece in line.split([',', '|']).map(str::trim).filter(|piece| !piece.is_empty()) {
            let starts = [0].into_iter().chain(piece.match_indices(' ').map(|(at, _)| at));
            let Some((label, mut period)) =
                starts.into_iter().find_map(|at| Some((&piece[..at], period(&piece[at..])?)))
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
