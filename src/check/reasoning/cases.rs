//! A day and a set of facts, as the real resolver sees them and as a message says them.

use std::collections::BTreeMap;

use crate::content::{Content, FactId, FactValue, Places, Schedule, Situation};
use crate::problem::quoted;
use crate::route::Traveller;
use crate::schedule::{Agenda, Dice, Stretch};
use crate::time::Time;
use std::sync::LazyLock;

/// The facts that are not at their defaults, sorted. The draws with which a chance comes up are among them.
pub type Facts = Vec<(FactId, FactValue)>;

/// Of two values for one fact, the second counts.
pub fn merged(one: &Facts, other: &Facts) -> Facts {
    one.iter().chain(other).cloned().collect::<BTreeMap<_, _>>().into_iter().collect()
}

/// Those that a game can set: no draw, and no count.
pub fn settable(facts: &Facts, content: &Content) -> Facts {
    facts.iter().filter(|(fact, _)| !fact.is_a_draw() && content.facts[*fact].count.is_none()).cloned().collect()
}

pub fn add_once(all: &mut Vec<Facts>, facts: Facts) {
    if !all.contains(&facts) {
        all.push(facts);
    }
}

/// The stretches that overlap the range, as they are written: with no jitter and no leads.
pub fn stretches<'a>(
    schedule: &'a Schedule,
    situation: Situation<'a>,
    from: Time,
    until: Time,
) -> impl Iterator<Item = Stretch<'a>> {
    static NOWHERE: LazyLock<Places> = LazyLock::new(Places::default);
    let traveller = Traveller::new(situation, 1.0, None);
    let agenda = Agenda::new(schedule, &NOWHERE, traveller, Dice::default()).without_jitter();
    std::iter::successors(Some(agenda.unshifted_at(from)), move |last| {
        (last.until < until).then(|| agenda.unshifted_at(last.until))
    })
}

/// "at 10:00 on day 5 (sat, spring 6) with `weather` at `rain`".
pub fn describe(content: &Content, time: Time, facts: &Facts) -> String {
    let set = facts.iter().filter(|(fact, _)| !fact.is_a_draw());
    let named = set.map(|(fact, value)| format!("{} at {value}", quoted(&content.facts[*fact].id)));
    let named =
        named.chain(facts.iter().any(|(fact, _)| fact.is_a_draw()).then(|| "a `chance` that comes up".to_owned()));
    let facts = match facts.len() {
        0 if content.facts.rows.is_empty() => String::new(),
        0 => " with every fact at its default".to_owned(),
        _ => format!(" with {}", named.collect::<Vec<_>>().join(" and ")),
    };
    format!("at {}{facts}", content.calendar.describe(time))
}
