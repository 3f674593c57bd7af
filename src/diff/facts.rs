//! The facts of both towns as one set, so that one solver can reason about both.
//!
//! A game sets a fact by its name, or leaves it alone. Each town then has its own starting value, as it also has when
//! the game sets a value that it does not allow. So a joint fact's value is a number: 0 for left alone, or else which
//! value the game has set.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use super::Both;
use crate::check::reasoning::cases::Facts;
use crate::check::reasoning::solver::{Answer, Requirement, Solver, likely_values};
use crate::content::{Condition, Content, FactId, FactTest, FactValue, Id, Npc, Situation};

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
    solver: Solver,
}

fn numbered(number: usize) -> FactValue {
    FactValue::Number(number as f64)
}

fn conditions(content: &Content) -> impl Iterator<Item = &Condition> {
    let of_blocks = content.schedules.rows.iter().flat_map(|schedule| &schedule.blocks).map(|block| &block.when);
    let of_hours = content.locations.rows.iter().flat_map(|location| location.hours().conditions());
    of_blocks.chain(of_hours).chain(content.links.gates.iter().flat_map(|gate| gate.conditions()))
}

impl JointFacts {
    pub fn of(contents: Both<&Content>) -> Self {
        let mut named: BTreeMap<&Id, Vec<FactValue>> = BTreeMap::new();
        for content in contents {
            for (fact, test) in conditions(content).flat_map(|condition| &condition.facts) {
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

    /// For each joint fact that a condition tests, the values that fail.
    fn failing(&self, side: usize, condition: &Condition, at_the_start: Situation) -> Vec<(usize, Vec<usize>)> {
        let of_a_test = |(id, test): &(FactId, FactTest)| {
            let index = self.indexes[&at_the_start.content.facts[*id].id];
            let passes_alone = at_the_start.fact(*id).is_some_and(|value| test.passes(value));
            let when_set = self.facts[index].values.iter().map(|(_, read)| read[side].as_ref());
            let when_set = when_set.map(|value| value.map_or(passes_alone, |value| test.passes(value)));
            let passes = [passes_alone].into_iter().chain(when_set);
            (index, passes.enumerate().filter(|(_, passes)| !passes).map(|(number, _)| number).collect())
        };
        let mut tests: Vec<_> = condition.facts.iter().map(of_a_test).collect();
        tests.sort();
        tests
    }
}

/// Whether some condition's facts hold. Conditions that always agree are one question, in whichever town they are.
pub type Question = usize;

/// The questions that come up for one NPC.
pub struct Questions<'a> {
    facts: &'a JointFacts,
    at_the_start: Both<Situation<'a>>,
    by_address: HashMap<(usize, *const Condition), Question>,
    by_meaning: HashMap<Vec<(usize, Vec<usize>)>, Question>,
    conditions: Vec<Condition>,
}

/// One set of facts, and what has been asked of it.
pub struct Trial<'q, 'a> {
    questions: &'q mut Questions<'a>,
    pub facts: Facts,
    answers: Vec<(Question, bool)>,
}

impl<'a> Questions<'a> {
    pub fn new(facts: &'a JointFacts, at_the_start: Both<Situation<'a>>) -> Self {
        facts.solver.renew_the_budget();
        Self { facts, at_the_start, by_address: HashMap::new(), by_meaning: HashMap::new(), conditions: Vec::new() }
    }

    pub fn about(&mut self, side: usize, condition: &Condition) -> Question {
        *self.by_address.entry((side, condition)).or_insert_with(|| {
            let meaning = self.facts.failing(side, condition, self.at_the_start[side]);
            *self.by_meaning.entry(meaning).or_insert_with_key(|meaning| {
                let test = |failing: &[usize]| FactTest {
                    none_of: failing.iter().copied().map(numbered).collect(),
                    ..FactTest::default()
                };
                let facts = meaning.iter().map(|(index, failing)| (FactId(*index as u32), test(failing))).collect();
                self.conditions.push(Condition { facts, ..Condition::default() });
                self.conditions.len() - 1
            })
        })
    }

    /// Runs the probe once for each way in which the questions that it asks can be answered, the plainest first.
    /// False if the solver gave up on some.
    pub fn explore(&mut self, mut probe: impl FnMut(&mut Trial<'_, 'a>)) -> bool {
        let (mut waiting, mut is_complete) = (VecDeque::from([(Facts::new(), Vec::new())]), true);
        while let Some((facts, answers)) = waiting.pop_front() {
            let settled = answers.len();
            let mut trial = Trial { questions: self, facts, answers };
            probe(&mut trial);
            let answers = trial.answers;
            for (turned, &(question, answer)) in answers.iter().enumerate().skip(settled) {
                let other_way = [&answers[..turned], &[(question, !answer)]].concat();
                let requirement = |&(question, holds): &(Question, bool)| match &self.conditions[question] {
                    condition if holds => Requirement::holds(condition),
                    condition => Requirement::fails(condition),
                };
                match self.facts.solver.solve(&other_way.iter().map(requirement).collect::<Vec<_>>()) {
                    Answer::Found(facts) => waiting.push_back((facts, other_way)),
                    Answer::Unknown => is_complete = false,
                    Answer::Impossible | Answer::Unlikely => {}
                }
            }
        }
        is_complete
    }
}

impl Trial<'_, '_> {
    /// Whether the condition's facts hold, whatever the day.
    pub fn holds(&mut self, side: usize, condition: &Condition) -> bool {
        if condition.facts.is_empty() {
            return true;
        }
        let question = self.questions.about(side, condition);
        if let Some((_, answer)) = self.answers.iter().find(|(asked, _)| *asked == question) {
            return *answer;
        }
        let left_alone = numbered(0);
        let value =
            |fact: &FactId| self.facts.iter().find(|(id, _)| id == fact).map_or(&left_alone, |(_, value)| value);
        let answer = self.questions.conditions[question].facts.iter().all(|(fact, test)| test.passes(value(fact)));
        self.answers.push((question, answer));
        answer
    }

    pub fn answers(&self) -> &[(Question, bool)] {
        &self.answers
    }
}
