//! A grid has a row for each NPC or schedule, and a column for each time. A cell lasts until the next column.

use serde_json::{Value, json};

use super::cells;
use super::columns::{Form, squeezed};
use super::faults::Fault;
use super::fillers::is_a_dash;
use super::layout::Layout;
use super::rows::Row;
use super::times::{clock_or_name, time_of_day};
use crate::problem::{Code, Problem, quoted};
use crate::source::forgive::name;
use crate::time::{Clock, DAY, HOUR, Time};

/// Whether a block's key comes from the grid's own cells, and so has no column.
pub fn fills(key: &str) -> bool {
    ["id", "start", "end", "activity", "location", "location_choices"].contains(&key)
}

/// Its weekday, which may be empty, and its time.
fn heading(text: &str) -> Option<(&str, Time)> {
    let mut starts = [0].into_iter().chain(text.match_indices(char::is_whitespace).map(|(at, _)| at).take(4));
    starts.find_map(|at| Some((text[..at].trim_end_matches([',', ':']), time_of_day(&text[at..])?)))
}

/// A bare hour counts too, so that it gets its own message.
pub fn is_a_time(text: &str) -> bool {
    heading(text).is_some() || text.parse::<u16>().is_ok() || named_heading(text).is_some()
}

/// The `sunrise` of `time:sunrise`.
fn named_heading(text: &str) -> Option<&str> {
    text.split_once(':').filter(|(prefix, _)| squeezed(prefix) == "time").map(|(_, name)| name.trim())
}

/// The rest of a sentence that starts with a heading, and the cure.
type Refusal = (&'static str, &'static str);

/// The columns of times, on a line that comes round after a day or a week.
pub struct Timeline {
    /// Empty if the headings have no weekdays.
    days: Vec<String>,
    /// Each column with its seconds from the midnight that begins the first day.
    slots: Vec<(usize, Time)>,
    /// In place of `slots` if a heading is a named time, whose hour is not known here: each column with its time.
    named: Vec<(usize, Value)>,
}

impl Timeline {
    /// `week` has the names of all the weekdays.
    pub fn of<'a>(layout: &Layout<'a>, week: &[String], faults: &mut Vec<Fault<'a>>) -> Option<Self> {
        let slots = layout.columns().filter(|(_, it)| it.form == Form::Slot);
        let mut columns: Vec<usize> = slots.map(|(index, _)| index).collect();
        let (column, (fault, cure)) = match Self::in_order(layout, &columns, week) {
            Ok(timeline) => return Some(timeline),
            Err(refusal) => refusal,
        };
        let message = format!("{} {fault}", quoted(layout.heading(column)));
        // With an hour past 12 among them, the times of one day can be put in order.
        let time = |column: &usize| heading(layout.heading(*column)).filter(|(day, _)| day.is_empty()).map(|it| it.1);
        columns.sort_by_key(time);
        let can_be_sorted = time(&columns[0]).is_some() && time(&columns[columns.len() - 1]) >= Some(13 * HOUR);
        let sorted = can_be_sorted.then(|| Self::in_order(layout, &columns, week).ok()).flatten();
        let problem = match sorted {
            Some(_) => Problem::new(
                Code::AmbiguousCell,
                "",
                message + ", so the columns are read in the order of their times",
                cure,
            ),
            None => Problem::new(Code::Contract, "", message, cure),
        };
        faults.push(layout.tab.fault_in(&layout.header, column, problem));
        sorted
    }

    /// The error has the first column that does not fit.
    fn in_order(layout: &Layout, columns: &[usize], week: &[String]) -> Result<Self, (usize, Refusal)> {
        let mut timeline = Self { days: Vec::new(), slots: Vec::new(), named: Vec::new() };
        if columns.iter().any(|column| named_heading(layout.heading(*column)).is_some()) {
            let refusal = (
                "is no time of every day",
                "beside a named time, write each heading like `06:00` or `time:sunrise+00:30`",
            );
            for (column, text) in columns.iter().map(|column| (*column, layout.heading(*column))) {
                timeline
                    .named
                    .push((column, clock_or_name(named_heading(text).unwrap_or(text)).ok_or((column, refusal))?));
            }
            return Ok(timeline);
        }
        let has_days = layout.columns().any(|(_, it)| it.form == Form::Days);
        for &column in columns {
            timeline.add(column, layout.heading(column), has_days).map_err(|refusal| (column, refusal))?;
        }
        timeline.add_the_days_between(week);
        Ok(timeline)
    }

    fn add(&mut self, column: usize, text: &str, has_days: bool) -> Result<(), Refusal> {
        const IN_ORDER: &str = "put the columns in order, each time once, and write the afternoon like 13:00 or 1pm";
        let (day, time) = heading(text).ok_or(("is a bare number", "write the times of a grid like 06:00"))?;
        let is_several = day.contains(['|', ',', '-', '–']) || squeezed(day).starts_with("week");
        if !self.slots.is_empty() && day.is_empty() != self.days.is_empty() {
            return Err(("is unlike the times before it", "give every time a weekday, or none"));
        } else if is_several || (has_days && !day.is_empty()) {
            let cure = "name one weekday in each heading, or else none, and give each row its days under `days`";
            return Err(("leaves it unclear which days are meant", cure));
        }
        if !day.is_empty() && self.days.last().is_none_or(|last| last.to_lowercase() != day.to_lowercase()) {
            if self.days.iter().any(|earlier| earlier.to_lowercase() == day.to_lowercase()) {
                return Err(("comes after the columns of another day", IN_ORDER));
            }
            self.days.push(day.to_owned());
        }
        let (midnight, last) = (self.days.len().saturating_sub(1) as Time * DAY, self.slots.last().map(|it| it.1));
        let mut at = midnight + time;
        if let Some(last) = last.filter(|last| at <= *last) {
            // After noon, 1:00 is more likely the afternoon than the next night.
            let is_after_midnight = last - midnight >= 13 * HOUR || time < HOUR;
            at += DAY;
            if !is_after_midnight || at <= last {
                return Err(("is not later than the time before it", IN_ORDER));
            }
        }
        if self.days.is_empty() && self.slots.first().is_some_and(|(_, first)| at >= first + DAY) {
            return Err(("is a day or more after the first time, until which the last column lasts", IN_ORDER));
        }
        self.slots.push((column, at));
        Ok(())
    }

    /// A cell also lasts through the days that have no column.
    fn add_the_days_between(&mut self, week: &[String]) {
        let numbers: Option<Vec<usize>> = self.days.iter().map(|day| name(day, week)).collect();
        let Some(numbers) = numbers.filter(|it| !it.is_empty()) else { return };
        let steps: Vec<usize> = numbers.iter().map(|day| (day + week.len() - numbers[0]) % week.len()).collect();
        if steps.is_sorted_by(|one, next| one < next) {
            for (_, at) in &mut self.slots {
                let day = ((*at / DAY) as usize).min(steps.len() - 1);
                *at += (steps[day] - day) as Time * DAY;
            }
            self.days = week.iter().cycle().skip(numbers[0]).take(week.len()).cloned().collect();
        }
    }

    /// The row's blocks, each with its first column. `keys` are those that the row's other cells give to all of them.
    pub fn blocks(&self, row: &Row, keys: &Value) -> Vec<(Value, usize)> {
        let text = |column| row.cell(column).map(|cell| cell.text.as_str()).filter(|it| !is_a_dash(it)).unwrap_or("");
        if !self.named.is_empty() {
            let mut starts: Vec<_> =
                self.named.iter().map(|(column, time)| (*column, time.as_str().unwrap_or_default())).collect();
            starts.dedup_by_key(|(column, _)| text(*column));
            let ends = starts.iter().cycle().skip(1).map(|(_, time)| *time);
            let filled = starts.iter().zip(ends).filter(|((column, _), _)| !text(*column).is_empty());
            let times =
                |start, end| if starts.len() == 1 { ["00:00", "24:00"] } else { [start, end] }.map(str::to_owned);
            return filled
                .map(|(&(column, start), end)| (block(text(column), keys, None, times(start, end)), column))
                .collect();
        }
        let round = self.days.len().max(1) as Time * DAY;
        let mut starts = self.slots.clone();
        starts.dedup_by_key(|(column, _)| text(*column));
        let (first, last) = (starts[0], starts[starts.len() - 1]);
        // On the day after, a row with conditions may not hold, or another may.
        let is_daily = keys.get("when").is_none();
        if is_daily && starts.len() > 1 && text(first.0) == text(last.0) {
            starts.remove(0);
        }
        if is_daily && starts.len() == 1 {
            let all_day = Some(first.0).filter(|column| !text(*column).is_empty());
            return Vec::from_iter(all_day.map(|column| (block(text(column), keys, None, spelt(0..DAY)), column)));
        }
        let ends = starts.iter().skip(1).map(|(_, at)| *at).chain([starts[0].1 + round]);
        let mut blocks = Vec::new();
        for (&(column, mut start), end) in starts.iter().zip(ends).filter(|((it, _), _)| !text(*it).is_empty()) {
            // A block lasts a day at most.
            let is_long = end - start > DAY;
            while start < end {
                let until = if is_long { end.min((start / DAY + 1) * DAY) } else { end };
                let day = self.days.get((start / DAY) as usize % self.days.len().max(1));
                let from = if is_daily || day.is_some() { start % DAY } else { start };
                blocks.push((block(text(column), keys, day, spelt(from..from + until - start)), column));
                start = until;
            }
        }
        blocks
    }
}

fn spelt(times: std::ops::Range<Time>) -> [String; 2] {
    let is_plain = times.start < DAY && times.end > DAY && times.end - times.start < DAY;
    let clock = |seconds| Clock::after_midnight(seconds).unwrap_or(Clock::of(seconds)).to_string();
    [times.start, if is_plain { times.end - DAY } else { times.end }].map(clock)
}

/// From `inn`, `eat at inn` or `eat at inn (Seat)`.
fn block(cell: &str, keys: &Value, day: Option<&String>, [start, end]: [String; 2]) -> Value {
    let mut block = keys.clone();
    let at = cell.match_indices(char::is_whitespace).find_map(|(at, space)| {
        let (word, place) = cell[at + space.len()..].split_once(char::is_whitespace)?;
        (word.eq_ignore_ascii_case("at") || word == "@").then(|| (&cell[..at], place))
    });
    let (activity, place) = at.unwrap_or(("idle", cell));
    let tagged = place.strip_suffix(')').and_then(|rest| rest.rsplit_once('(')).filter(|_| at.is_some());
    let place = tagged.map_or(place, |(place, _)| place).trim();
    block["start"] = start.as_str().into();
    block["end"] = end.into();
    block["activity"] = activity.trim().into();
    if place.contains('|') {
        block["location_choices"] = cells::list(place).collect();
    } else {
        block["location"] = place.into();
    }
    if let Some((_, tag)) = tagged {
        block["interaction_tag"] = tag.trim().into();
    }
    let day_part = day.map_or(String::new(), |day| format!("{day}-"));
    block["id"] = format!("{}-{day_part}{}", activity.trim(), start.replace(':', "")).to_lowercase().into();
    if let Some(day) = day {
        block["when"]["days"] = json!([day]);
    }
    block
}
