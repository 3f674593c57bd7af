//! Lays an NPC's old days beside its new ones.

use std::ops::Range;

use serde::Serialize;

use super::Both;
use super::person::{Person, do_alike};
use super::spells::{self, Hindrance, Spell};
use crate::check::reasoning::cases::Facts;
use crate::content::Id;
use crate::time::{DAY, Time};

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct State {
    pub activity: Id,
    /// One, or the choices.
    pub locations: Vec<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hindrance: Option<Hindrance>,
    /// In seconds after midnight, if the NPC is on its way until then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrives: Option<Time>,
    /// Where the activity and the locations are the same on both sides: the block's keys that are not.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_an_object")]
    pub details: Vec<(&'static str, String)>,
}

fn as_an_object<S: serde::Serializer>(details: &[(&str, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(details.iter().map(|(key, value)| (key, value)))
}

/// A time in which the two differ in one way. If their blocks differ, an arrival does not cut it in two.
pub struct Difference {
    pub from: Time,
    pub until: Time,
    states: Both<Option<State>>,
    /// For blocks that differ, when each walk is over.
    arrivals: Both<Time>,
}

impl Difference {
    /// For this part of it. None is a gap.
    pub fn states_between(&self, from: Time, until: Time) -> Both<Option<State>> {
        [0, 1].map(|side| {
            let (state, arrival) = (self.states[side].clone()?, self.arrivals[side]);
            Some(match arrival {
                _ if arrival <= from => state,
                _ if arrival >= until => State { hindrance: Some(Hindrance::OnTheWay), ..state },
                _ => State { arrives: Some(arrival.rem_euclid(DAY)), ..state },
            })
        })
    }
}

/// `set` are the facts that the game has set.
pub fn differences(persons: &Both<Person>, set: &Both<Facts>, seed: u64, times: Range<Time>) -> Vec<Difference> {
    let agendas = [0, 1].map(|side| persons[side].agenda(&set[side], seed));
    let spells = [0, 1].map(|side| spells::of(&persons[side], &agendas[side], times.clone()));
    let (mut all, mut rest, mut from) = (Vec::<Difference>::new(), spells.each_ref().map(Vec::as_slice), times.start);
    while from < times.end {
        rest = rest.map(|spells| &spells[spells.partition_point(|spell| spell.until <= from)..]);
        let [[old, ..], [new, ..]] = rest else { break };
        let until = old.until.min(new.until).min(times.end);
        let is_of_blocks = !do_alike([(&persons[0], old.doing), (&persons[1], new.doing)]);
        let [was, is] = [(0, old), (1, new)].map(|(side, spell)| spell.location.map(|it| persons[side].name_of(it)));
        if is_of_blocks || old.hindrance != new.hindrance || was != is {
            let walks = [old, new].map(|spell| is_of_blocks && spell.hindrance == Some(Hindrance::OnTheWay));
            let states = states(persons, [old, new], is_of_blocks);
            let arrivals = walks.map(|walks| if walks { until } else { Time::MIN });
            match all.last_mut().filter(|last| last.until == from && last.states == states) {
                Some(last) => {
                    last.until = until;
                    last.arrivals = [0, 1].map(|side| last.arrivals[side].max(arrivals[side]));
                }
                None => all.push(Difference { from, until, states, arrivals }),
            }
        }
        from = until;
    }
    all
}

fn states(persons: &Both<Person>, spells: Both<&Spell>, is_of_blocks: bool) -> Both<Option<State>> {
    let mut states = [0, 1].map(|side| {
        let (person, spell) = (&persons[side], spells[side]);
        let (doing, name) = (spell.doing?, |location| person.name_of(location).into());
        Some(State {
            activity: person.manner(doing.block).activity.clone(),
            locations: if is_of_blocks {
                doing.locations().map(name).collect()
            } else {
                Vec::from_iter(spell.location.map(name))
            },
            hindrance: spell.hindrance.filter(|it| !is_of_blocks || *it != Hindrance::OnTheWay),
            arrives: None,
            details: Vec::new(),
        })
    });
    if let ([Some(old), Some(new)], [Some(old_block), Some(new_block)]) =
        (&mut states, spells.map(|spell| spell.doing.map(|it| it.block)))
        && (&old.activity, &old.locations) == (&new.activity, &new.locations)
    {
        let (was, is) = (persons[0].manner(old_block), persons[1].manner(new_block));
        let edited = was.details.iter().zip(&is.details).filter(|(was, is)| was != is);
        (old.details, new.details) = edited.map(|(was, is)| (was.clone(), is.clone())).unzip();
        if new.details.is_empty() && was.script != is.script {
            new.details.push(("actions", "edited".to_owned()));
        }
    }
    states
}
