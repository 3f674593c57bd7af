//! Times as people type them while they look at another: `19`, `1230`, `fri 14:30`, `tomorrow at 9`, `-2h`.

use super::spoken::within_limit;
use super::{Calendar, Clock, DAY, HOUR, MINUTE, Time, day_of, parse_clock};
use crate::problem::{listed, quoted};

/// A bare number with more digits is game seconds.
const MOST_DIGITS_OF_A_CLOCK: usize = 4;
/// Its words are tried in many splits.
const LONGEST_TEXT: usize = 200;

impl Calendar {
    /// Whatever the text leaves out is that of the time on show: its day, its week or its year.
    pub fn parse_time_near(&self, text: &str, shown: Time) -> Result<Time, String> {
        if text.len() > LONGEST_TEXT {
            return Err(format!("a time has {LONGEST_TEXT} bytes at most, and this has {}", text.len()));
        }
        let spelt = spelt_plainly(text);
        if let Some(span) = parse_span(&spelt.replace(char::is_whitespace, ""), self.weekdays().len() as Time * DAY) {
            return within_limit(text, shown.checked_add(span));
        }
        let all: Vec<&str> = spelt.split_whitespace().collect();
        let bare: Vec<&str> =
            all.iter().copied().filter(|it| !["at", "on", "o'clock", "o’clock"].contains(it)).collect();
        // A calendar's own names may have those words.
        let today = day_of(shown);
        match self.read_near(&all, today).or_else(|| self.read_near(&bare, today)) {
            Some((day, clock)) => within_limit(text, day.checked_mul(DAY).and_then(|it| it.checked_add(clock))),
            None if spelt.trim().len() > MOST_DIGITS_OF_A_CLOCK
                && let Ok(time) = self.parse_time(text) =>
            {
                Ok(time)
            }
            None => {
                let weekday = format!("{} 2:30pm", self.weekdays()[0]);
                Err(format!("{} is no time; write {}", quoted(text), listed(["14:30", "day 3 14:30", &weekday, "+2h"])))
            }
        }
    }

    /// A day and a time of day, in either order. Only one of them need be there.
    fn read_near(&self, words: &[&str], today: i64) -> Option<(i64, Time)> {
        let read = |day: &[&str], clock: &[&str]| {
            let day = self.day_near(day, today).filter(|day| day.checked_mul(DAY).is_some())?;
            Some((day, self.clock_on(clock, day)?))
        };
        let mut splits = (0..=words.len()).rev().map(|at| words.split_at(at)).filter(|_| !words.is_empty());
        let day_first = splits.clone().find_map(|(day, clock)| read(day, clock));
        day_first.or_else(|| splits.find_map(|(clock, day)| read(day, clock)))
    }

    fn day_near(&self, words: &[&str], today: i64) -> Option<i64> {
        if let Some(weekday) = self.find_name(self.weekdays(), words) {
            return Some(today - self.weekday(today) as i64 + weekday as i64);
        }
        match words {
            [] | ["today"] => Some(today),
            [which @ ("next" | "last"), name @ ..] if let Some(weekday) = self.find_name(self.weekdays(), name) => {
                let step = if *which == "next" { 1 } else { -1 };
                (1..).map(|count| today + count * step).find(|day| self.weekday(*day) == weekday)
            }
            ["tomorrow"] => Some(today + 1),
            ["yesterday"] => Some(today - 1),
            [word] if let Some(Ok(day)) = word.strip_prefix("day").map(str::parse) => Some(day),
            _ => self.parse_date(self.date(today).year, words).or_else(|| self.parse_day(words)),
        }
    }

    fn clock_on(&self, words: &[&str], day: i64) -> Option<Time> {
        let mut rest = words.to_vec();
        match self.take_named_time(&mut rest) {
            Some((named, offset)) if rest.is_empty() => Some(named.in_season(self.date(day).season) + offset),
            _ if words.is_empty() => Some(0),
            _ => parse_clock(&words.concat()).or_else(|| parse_loose_clock(words)),
        }
    }
}

/// In lower case, without full-width letters, and without the remark in `day 3 (thu, spring 4) 14:30`.
fn spelt_plainly(text: &str) -> String {
    let remark = text.split_once('(').and_then(|(before, rest)| Some((before, rest.rsplit_once(')')?.1)));
    let text = remark
        .filter(|_| text.starts_with("day"))
        .map_or(text.to_owned(), |(before, after)| format!("{before} {after}"));
    let narrow = |letter: char| {
        if ('！'..='～').contains(&letter) { char::from((letter as u32 - 0xfee0) as u8) } else { letter }
    };
    text.chars().map(narrow).collect::<String>().to_lowercase().replace(',', " ")
}

/// `19`, `930`, `14.30`, `14h30` and `2.30 p.m.`.
fn parse_loose_clock(words: &[&str]) -> Option<Time> {
    let spelt = words.join(" ").replace("a.m.", "am").replace("p.m.", "pm");
    let (digits, half) = spelt.split_at(spelt.trim_end_matches(['a', 'p', 'm']).len());
    let digits = digits.trim().trim_end_matches('h').replace(['.', 'h', ' '], ":");
    if !digits.bytes().all(|it| it.is_ascii_digit()) {
        return parse_clock(&(digits + half));
    }
    let (hours, minutes) = if digits.len() > 2 { digits.split_at(digits.len() - 2) } else { (&*digits, "00") };
    parse_clock(&format!("{hours}:{minutes}{half}")).filter(|time| *time <= DAY)
}

/// Without spaces: `+10m`, `-1.5hours`, `+1h30m`, `+1:30`.
fn parse_span(text: &str, week: Time) -> Option<Time> {
    let units = [
        ("seconds", 1),
        ("secs", 1),
        ("minutes", MINUTE),
        ("mins", MINUTE),
        ("hours", HOUR),
        ("hrs", HOUR),
        ("days", DAY),
        ("weeks", week),
    ];
    let (sign, mut rest) = text.strip_prefix('+').map(|it| (1, it)).or_else(|| Some((-1, text.strip_prefix('-')?)))?;
    if let Some(clock) = Clock::parse(rest) {
        return Some(sign * clock.seconds());
    }
    let (mut total, is_of_a_number) = (0.0, |letter: char| letter.is_ascii_digit() || letter == '.');
    loop {
        let (count, after) = rest.split_at(rest.find(|it| !is_of_a_number(it))?);
        let (unit, after) = after.split_at(after.find(is_of_a_number).unwrap_or(after.len()));
        let (_, seconds) = units.iter().find(|(name, _)| name.starts_with(unit))?;
        total += count.parse::<f64>().ok()? * *seconds as f64;
        rest = after;
        if rest.is_empty() {
            return Some(sign * total.round() as Time);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A Thursday.
    const SHOWN: Time = 10 * DAY + 8 * HOUR;

    fn at(day: i64, hours: Time, minutes: Time) -> Result<Time, String> {
        Ok(day * DAY + hours * HOUR + minutes * MINUTE)
    }

    #[test]
    fn what_is_left_out_is_that_of_the_time_on_show() {
        for (text, time) in [
            ("19", at(10, 19, 0)),
            ("1230", at(10, 12, 30)),
            ("0900", at(10, 9, 0)),
            ("930", at(10, 9, 30)),
            ("14.30", at(10, 14, 30)),
            ("14h30", at(10, 14, 30)),
            ("14h", at(10, 14, 0)),
            ("14 30", at(10, 14, 30)),
            ("2.30 p.m.", at(10, 14, 30)),
            ("7 o’clock", at(10, 7, 0)),
            ("7 PM", at(10, 19, 0)),
            ("noon", at(10, 12, 0)),
            ("midnight", at(10, 0, 0)),
            ("fri 14:30", at(11, 14, 30)),
            ("9am on Monday", at(7, 9, 0)),
            ("tomorrow at 9", at(11, 9, 0)),
            ("day 3 at 14:30", at(3, 14, 30)),
            ("day3 1430", at(3, 14, 30)),
            ("day 3", at(3, 0, 0)),
            ("day -1, 7", at(-1, 7, 0)),
            ("feb 1 19", at(31, 19, 0)),
            ("2001-02-01T14:30", at(31, 14, 30)),
            ("+10m", at(10, 8, 10)),
            ("+ 5 mins", at(10, 8, 5)),
            ("-1h30m", at(10, 6, 30)),
            ("+2 days", at(12, 8, 0)),
            ("+1 week", at(17, 8, 0)),
            ("+1.5h", at(10, 9, 30)),
            ("-1:30", at(10, 6, 30)),
            ("next monday 9", at(14, 9, 0)),
            ("last thu", at(3, 0, 0)),
            ("１９：００", at(10, 19, 0)),
            ("day 4 (fri, 2001-01-05) 09:30", at(4, 9, 30)),
            ("36000", at(0, 10, 0)),
        ] {
            assert_eq!(Calendar::default().parse_time_near(text, SHOWN), time, "{text}");
        }
        assert_eq!(Calendar::default().parse_time_near("jan 2", 400 * DAY), at(366, 0, 0));
    }

    #[test]
    fn a_number_that_is_no_time_of_day_is_refused() {
        let far = ["day 9223372036854775807", "day 99999999999 noon", "+9223372036854775807d", "+9999999999999d"];
        for text in ["", "at", "99", "1275", "2599", "-60", "+2", "+2x", "13pm", "fri sat", "é9"].iter().chain(&far) {
            assert!(Calendar::default().parse_time_near(text, SHOWN).is_err(), "{text}");
        }
    }
}
