//! A diff in words.

use super::{Both, Case, Change, Diff, Hindrance, Setting, State, Who};
use crate::problem::{Problem, counted};
use crate::time::{Calendar, Clock, DailySpan, describe_duration};

const MOST_NAMES: usize = 20;

pub struct Wording<'a> {
    pub diff: &'a Diff<'a>,
    pub calendars: Both<&'a Calendar>,
}

impl Wording<'_> {
    pub fn summary(&self) -> Vec<String> {
        let Diff { added, removed, changed, unfollowed, is_complete, .. } = self.diff;
        let count = changed.iter().flat_map(|group| &group.npcs).map(|who| who.count.unwrap_or(1)).sum();
        let first = match count {
            0 if self.diff.changes_a_day() => None,
            0 => Some("Nobody's day changes.".to_owned()),
            _ => Some(format!(
                "The day of {} changes. Each change is shown once, on a day that has it.",
                counted(count, "NPC")
            )),
        };
        let others = [
            (!added.is_empty()).then(|| format!("New in town: {}.", names(added))),
            (!removed.is_empty()).then(|| format!("Gone from town: {}.", names(removed))),
            (!unfollowed.is_empty()).then(|| {
                format!(
                    "Also edited: {}. What that does only shows in a living world.",
                    unfollowed.join(", ").replace('_', " ")
                )
            }),
            (!is_complete).then(|| "There were too many days or facts to try them all, so more may change.".to_owned()),
        ];
        first.into_iter().chain(others.into_iter().flatten()).collect()
    }

    pub fn days(&self, Change { case: Case { facts, seed, day }, also_on, .. }: &Change) -> String {
        let ([old, new], calendar) = (self.calendars.map(|it| it.describe_day(*day)), self.calendars[1]);
        let first = if old == new { new } else { format!("{new}, which was {old}") };
        let weekdays: Vec<&str> =
            also_on.iter().map(|day| calendar.weekdays()[calendar.weekday(*day)].as_str()).collect();
        let more = match weekdays.len() {
            0 => String::new(),
            count if count + 1 == calendar.weekdays().len() => " and all week after".to_owned(),
            _ => format!(" and the next {}", weekdays.join(", ")),
        };
        let given: Vec<String> =
            facts.iter().map(setting).chain((*seed != 0).then(|| format!("seed {seed}"))).collect();
        first + &more + if given.is_empty() { "" } else { " with " } + &given.join(" and ")
    }

    pub fn warnings(&self) -> impl Iterator<Item = (String, &[&Problem])> {
        let kinds = [("new", &self.diff.new_warnings), ("gone", &self.diff.gone_warnings)];
        let some = kinds.into_iter().filter(|(_, warnings)| !warnings.is_empty());
        some.map(|(word, warnings)| (format!("{} {word}", counted(warnings.len(), "warning")), warnings.as_slice()))
    }
}

pub fn names(npcs: &[Who]) -> String {
    let name = |Who { id, count }: &Who| count.map_or(id.to_string(), |count| format!("{id} ({count} of a crowd)"));
    let more = npcs.len().checked_sub(MOST_NAMES + 1).map(|past| format!(" and {} more", past + 1));
    npcs.iter().take(MOST_NAMES).map(name).collect::<Vec<_>>().join(", ") + &more.unwrap_or_default()
}

fn setting(Setting { fact, value, is_own, is_allowed }: &Setting) -> String {
    let note = match is_allowed {
        [false, _] => " (which the old town does not take)",
        [_, false] => " (which the new town does not take)",
        _ => "",
    };
    format!("{}{fact}={value}{note}", if *is_own { "its own " } else { "" })
}

pub fn jitter(seconds: [i64; 2]) -> [String; 2] {
    seconds
        .map(|it| if it == 0 { "on time".to_owned() } else { format!("up to {} early or late", describe_duration(it)) })
}

/// The times, what was, and what is now.
pub fn cells(change: &Change) -> [String; 3] {
    let [old, new] = change.states.each_ref().map(|state| state.as_ref().map_or("no block".to_owned(), describe));
    [DailySpan::describe(change.from, change.until), old, new]
}

fn describe(State { activity, locations, hindrance, arrives, details }: &State) -> String {
    let hindrance = hindrance.map(|hindrance| match hindrance {
        Hindrance::NoRoute => "no route",
        Hindrance::OnTheWay => "on the way",
        Hindrance::Early => "early",
        Hindrance::Closed => "closed",
    });
    let arrives = arrives.map(|time| format!("arrives {}", Clock::of(time)));
    let details = details
        .iter()
        .map(|(key, value)| if value.is_empty() { format!("no {key}") } else { format!("{key} {value}") });
    let notes: Vec<String> = hindrance.map(str::to_owned).into_iter().chain(arrives).chain(details).collect();
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) };
    format!("{activity} at {}{notes}", locations.iter().map(|it| it.as_str()).collect::<Vec<_>>().join(" or "))
}

pub fn place(problem: &Problem) -> String {
    // The old town is often a copy in some scratch folder.
    let file = problem.file_name();
    if problem.line == 0 { file.to_owned() } else { format!("{file}:{}", problem.line) }
}
