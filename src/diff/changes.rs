//! Lays an NPC's old days beside its new ones, and keeps each difference once.

use std::collections::HashMap;

use serde::Serialize;

use super::Both;
use super::person::{Person, do_alike};
use super::spells::{self, Hindrance, Spell};
use crate::check::reasoning::cases::Facts;
use crate::content::Id;
use crate::time::{DAY, Time, day_of};

/// A day and facts that show a change.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Case {
    /// Those that the game has set, as a request would spell them.
    pub facts: Vec<(Id, String)>,
    /// It only matters where a block has `location_choices`.
    pub seed: u64,
    pub day: i64,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Change {
    pub case: Case,
    /// It begins on the case's day.
    pub from: Time,
    pub until: Time,
    /// None in a gap.
    pub states: Both<Option<State>>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct State {
    pub activity: Id,
    /// One, or the choices.
    pub locations: Vec<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hindrance: Option<Hindrance>,
    /// Where the activity and the locations are the same on both sides: the block's keys that are not.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_an_object")]
    pub details: Vec<(&'static str, String)>,
}

fn as_an_object<S: serde::Serializer>(details: &[(&str, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(details.iter().map(|(key, value)| (key, value)))
}

/// The changes of one NPC, by their time of day, length and states.
#[derive(Default)]
pub struct Changes(HashMap<(Time, Time, Both<Option<State>>), Case>);

impl Changes {
    /// Looks at the case's day, and at those on each side of it for what crosses midnight.
    pub fn look(&mut self, persons: &Both<Person>, set: &Both<Facts>, case: &Case) {
        let (midnight, agendas) = (case.day * DAY, [0, 1].map(|side| persons[side].agenda(&set[side], case.seed)));
        let (first, last) = (midnight - DAY, midnight + 2 * DAY);
        let spells = [0, 1].map(|side| spells::of(&persons[side], &agendas[side], first, last));
        for Difference { mut from, mut until, states, .. } in differences(persons, &spells, first, last) {
            if from == first || until == last || until - from > DAY {
                from = from.max(midnight);
                until = until.min(midnight + DAY);
            }
            if from < until {
                let case = Case { day: day_of(from), ..case.clone() };
                let best = self.0.entry((from.rem_euclid(DAY), until - from, states)).or_insert_with(|| case.clone());
                if plainness(&case) < plainness(best) {
                    *best = case;
                }
            }
        }
    }

    /// Those of one case stand together, and the plainest case comes first.
    pub fn into_list(self) -> Vec<Change> {
        let change = |((start, length, states), case): ((Time, Time, _), Case)| {
            let from = case.day * DAY + start;
            Change { case, from, until: from + length, states }
        };
        let mut all: Vec<Change> = self.0.into_iter().map(change).collect();
        all.sort_by(|one, other| (plainness(&one.case), one.from).cmp(&(plainness(&other.case), other.from)));
        all
    }
}

fn plainness(case: &Case) -> (usize, bool, &Case) {
    (case.facts.len(), case.day < 0, case)
}

struct Difference {
    from: Time,
    until: Time,
    states: Both<Option<State>>,
    /// If the blocks themselves differ, a walk is no reason to cut it in two.
    is_of_blocks: bool,
}

fn differences(persons: &Both<Person>, spells: &Both<Vec<Spell>>, mut from: Time, last: Time) -> Vec<Difference> {
    let (mut all, mut rest) = (Vec::<Difference>::new(), spells.each_ref().map(Vec::as_slice));
    while from < last {
        rest = rest.map(|spells| &spells[spells.partition_point(|spell| spell.until <= from)..]);
        let [[old, ..], [new, ..]] = rest else { break };
        let until = old.until.min(new.until).min(last);
        let is_of_blocks = !do_alike([(&persons[0], old.block), (&persons[1], new.block)]);
        if is_of_blocks || has_news(persons, [old, new]) {
            let next = Difference { from, until, states: states(persons, [old, new], is_of_blocks), is_of_blocks };
            if !all.last_mut().is_some_and(|last| last.extend(&next)) {
                all.push(next);
            }
        }
        from = until;
    }
    all
}

/// For spells in which it does the same. A walk that only follows from a change before it is no news.
fn has_news(persons: &Both<Person>, spells: Both<&Spell>) -> bool {
    let outsets = [0, 1].map(|side| (spells[side].outset.0, spells[side].outset.1.map(|it| persons[side].name_of(it))));
    let is_only_a_walk = spells.iter().all(|spell| matches!(spell.hindrance, None | Some(Hindrance::OnTheWay)));
    spells[0].hindrance != spells[1].hindrance && (outsets[0] == outsets[1] || !is_only_a_walk)
}

impl Difference {
    /// False if `next` is another one.
    fn extend(&mut self, next: &Self) -> bool {
        let arrived = |state: &Option<State>| {
            let has_walked = |it: &Hindrance| self.is_of_blocks && *it == Hindrance::OnTheWay;
            state.clone().map(|state| State { hindrance: state.hindrance.filter(|it| !has_walked(it)), ..state })
        };
        let goes_on =
            self.until == next.from && self.states.each_ref().map(arrived) == next.states.each_ref().map(arrived);
        if goes_on {
            self.states = [0, 1].map(|side| match &self.states[side] {
                state if *state == next.states[side] => state.clone(),
                state => arrived(state),
            });
            self.until = next.until;
        }
        goes_on
    }
}

fn states(persons: &Both<Person>, spells: Both<&Spell>, is_of_blocks: bool) -> Both<Option<State>> {
    let mut states = [0, 1].map(|side| {
        let (person, spell) = (&persons[side], spells[side]);
        let block = spell.block?;
        let locations: Vec<_> =
            if is_of_blocks { person.locations(block).collect() } else { Vec::from_iter(spell.location) };
        let locations = locations.into_iter().map(|it| person.name_of(it).clone()).collect();
        Some(State {
            activity: person.manner(block).activity.clone(),
            locations,
            hindrance: spell.hindrance,
            details: Vec::new(),
        })
    });
    if let ([Some(old), Some(new)], [Some(old_block), Some(new_block)]) = (&mut states, spells.map(|spell| spell.block))
        && (&old.activity, &old.locations) == (&new.activity, &new.locations)
    {
        let (was, is) = (persons[0].manner(old_block), persons[1].manner(new_block));
        (old.details, new.details) =
            was.details.iter().cloned().zip(is.details.iter().cloned()).filter(|(was, is)| was != is).unzip();
        if new.details.is_empty() && was.script != is.script {
            new.details.push(("actions", "edited".to_owned()));
        }
    }
    states
}
