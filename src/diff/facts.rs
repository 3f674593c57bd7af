//! The facts of both towns as one set, so that one solver can reason about both.
//!
//! A game sets a fact by its name, or leaves it alone. Each town then has its own starting value, as it also has when
//! the game sets a value that it does not allow. So a joint fact's value is a number: 0 for left alone, or else which
//! value the game has set.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Both;
use crate::check::reasoning::cases::Facts;
use crate::check::reasoning::solver::{Solver, likely_values};
use crate::content::{Content, FactId, FactTest, FactValue, Id, Npc, Situation};

struct JointFact {
    name: Id,
    ids: Both<Option<FactId>>,
    /// One from each range that the tests of either town tell apart: as a game sends it, and as each town reads that.
    values: Vec<(String, Both<Option<FactValue>>)>,
}

/// A fact that the game has set.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Setting {
    pub fact: Id,
    pub value: String,
    /// The NPC has a value of its own, so it is that which is set, and not the world's.
    pub is_own: bool,
    pub is_allowed: Both<bool>,
}

pub struct JointFacts {
    facts: Vec<JointFact>,
    indexes: HashMap<Id, usize>,
    pub(super) solver: Solver,
}

pub(super) fn numbered(number: usize) -> FactValue {
    FactValue::Number(number as f64)
}

impl JointFacts {
    pub fn of(contents: Both<&Content>) -> Self {
        let mut named: BTreeMap<&Id, Vec<FactValue>> = BTreeMap::new();
        for content in contents {
            for (fact, test) in content.conditions().flat_map(|condition| condition.tests()) {
                let known = named.entry(&content.facts[*fact].id).or_default();
                test.named_values().for_each(|value| known.extend((!known.contains(&value)).then_some(value)));
            }
        }
        let joint = |(name, named): (&Id, Vec<FactValue>)| {
            let ids = contents.map(|content| content.facts.names.find(name));
            let declared = [0, 1].map(|side| ids[side].map(|id| &contents[side].facts[id]));
            let texts = declared.into_iter().flatten().flat_map(|fact| likely_values(fact, &named));
            let mut seen = HashSet::new();
            let texts = texts.map(|value| value.as_request_text()).filter(|text| seen.insert(text.clone()));
            let values = texts.map(|text| (text.clone(), declared.map(|fact| fact?.read(&text, "").ok()))).collect();
            JointFact { name: name.clone(), ids, values }
        };
        let facts: Vec<JointFact> = named.into_iter().map(joint).collect();
        let ranges =
            facts.iter().zip(0..).map(|(fact, id)| (FactId(id), (0..=fact.values.len()).map(numbered).collect()));
        let indexes = facts.iter().map(|fact| fact.name.clone()).zip(0..).collect();
        Self { solver: Solver::over(ranges.collect()), facts, indexes }
    }

    /// Each fact that the game has set, with the index of its value.
    fn set<'s>(&'s self, joint: &'s Facts) -> impl Iterator<Item = (&'s JointFact, usize)> {
        joint.iter().filter_map(|(id, number)| {
            let FactValue::Number(number) = number else { return None };
            Some((&self.facts[id.0 as usize], (*number as usize).checked_sub(1)?))
        })
    }

    pub fn settings(&self, joint: &Facts, npcs: Both<&Npc>) -> Vec<Setting> {
        let setting = |(fact, index): (&JointFact, usize)| Setting {
            fact: fact.name.clone(),
            value: fact.values[index].0.clone(),
            is_own: npcs.iter().zip(fact.ids).any(|(npc, id)| npc.facts().iter().any(|(own, _)| Some(*own) == id)),
            is_allowed: fact.values[index].1.each_ref().map(Option::is_some),
        };
        self.set(joint).map(setting).collect()
    }

    pub fn in_each_town(&self, joint: &Facts) -> Both<Facts> {
        [0, 1].map(|side| {
            let allowed =
                self.set(joint).filter_map(|(fact, index)| fact.ids[side].zip(fact.values[index].1[side].clone()));
            let mut facts: Facts = allowed.collect();
            facts.sort_by_key(|(id, _)| *id);
            facts
        })
    }

    /// For each joint fact that is tested, the values that fail.
    pub(super) fn failing(
        &self,
        side: usize,
        tests: &[(FactId, FactTest)],
        at_the_start: Situation,
    ) -> Vec<(usize, Vec<usize>)> {
        let of_a_test = |(id, test): &(FactId, FactTest)| {
            let index = self.indexes[&at_the_start.content.facts[*id].id];
            let passes_alone = at_the_start.fact(*id).is_some_and(|value| test.passes(value));
            let when_set = self.facts[index].values.iter().map(|(_, read)| read[side].as_ref());
            let when_set = when_set.map(|value| value.map_or(passes_alone, |value| test.passes(value)));
            let passes = [passes_alone].into_iter().chain(when_set);
            (index, passes.enumerate().filter(|(_, passes)| !passes).map(|(number, _)| number).collect())
        };
        let mut tests: Vec<_> = tests.iter().map(of_a_test).collect();
        tests.sort();
        tests
    }
}
