//! What a search asks of the facts and the draws, and each way in which that can be answered.

use std::collections::{HashMap, VecDeque};

use super::Both;
use super::facts::{JointFacts, numbered};
use crate::check::reasoning::cases::Facts;
use crate::check::reasoning::requirement::Requirement;
use crate::check::reasoning::solver::Answer;
use crate::content::{Atom, Condition, FactId, FactTest, Part, Situation};
use crate::schedule::Dice;

/// Tried for some chances to come out as wanted. It is enough for one of 0.0001.
const MOST_SEEDS: u64 = 200_000;

/// Those that always agree are one question, in whichever town they are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Question {
    /// Whether some tests all pass, by their index.
    Facts(usize),
    /// Whether a draw on that day is below the odds that have these bits.
    Chance { draw: FactId, day: i64, odds: u64 },
}

type Answers = Vec<(Question, bool)>;

/// The questions that come up for one NPC.
pub struct Questions<'a> {
    facts: &'a JointFacts,
    at_the_start: Both<Situation<'a>>,
    npc: &'a str,
    by_address: HashMap<(usize, *const (FactId, FactTest)), usize>,
    by_meaning: HashMap<Vec<(usize, Vec<usize>)>, usize>,
    conditions: Vec<Condition>,
}

/// One set of facts and one seed, and what has been asked of them.
pub struct Trial<'q, 'a> {
    questions: &'q mut Questions<'a>,
    pub facts: Facts,
    pub seed: u64,
    answers: Answers,
}

impl<'a> Questions<'a> {
    pub fn new(facts: &'a JointFacts, at_the_start: Both<Situation<'a>>, npc: &'a str) -> Self {
        facts.solver.renew_the_budget();
        Self {
            facts,
            at_the_start,
            npc,
            by_address: HashMap::new(),
            by_meaning: HashMap::new(),
            conditions: Vec::new(),
        }
    }

    fn about(&mut self, side: usize, tests: &[(FactId, FactTest)]) -> usize {
        *self.by_address.entry((side, tests.as_ptr())).or_insert_with(|| {
            let meaning = self.facts.failing(side, tests, self.at_the_start[side]);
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

    /// Whether an old and a new condition are plainly the same, if the calendars are.
    pub fn agree(&mut self, [was, is]: Both<&Condition>) -> bool {
        let have_the_same_facts = match [was, is].map(|it| it.facts.is_empty()) {
            [false, false] => self.about(0, &was.facts) == self.about(1, &is.facts),
            both => both == [true, true],
        };
        let are_alike = |(was, is): (&Part, &Part)| {
            let is_one_kind =
                std::mem::discriminant(was) == std::mem::discriminant(is) && was.inner().len() == is.inner().len();
            let is_one_chance = !matches!(was, Part::Chance(_)) || was == is;
            is_one_kind && is_one_chance && was.inner().iter().zip(is.inner()).all(|(was, is)| self.agree([was, is]))
        };
        have_the_same_facts
            && was.days == is.days
            && was.parts.len() == is.parts.len()
            && was.parts.iter().zip(&is.parts).all(are_alike)
    }

    /// Runs the probe once for each way in which the questions that it asks can be answered, the plainest first.
    /// False if some could be neither found nor ruled out.
    pub fn explore(&mut self, mut probe: impl FnMut(&mut Trial<'_, 'a>)) -> bool {
        let (mut waiting, mut is_complete) = (VecDeque::from([(Facts::new(), 0, Vec::new())]), true);
        while let Some((facts, seed, answers)) = waiting.pop_front() {
            let settled = answers.len();
            let mut trial = Trial { questions: self, facts, seed, answers };
            probe(&mut trial);
            let Trial { facts, answers, .. } = trial;
            for (turned, &(question, answer)) in answers.iter().enumerate().skip(settled) {
                let other_way = [&answers[..turned], &[(question, !answer)]].concat();
                let found = match question {
                    Question::Facts(_) => self.solve(&other_way),
                    Question::Chance { .. } if can_be_drawn(&other_way) => Answer::Found(facts.clone()),
                    Question::Chance { .. } => Answer::Impossible,
                };
                match (found, || seeds(&other_way, self.npc).next()) {
                    (Answer::Found(facts), seed) if let Some(seed) = seed() => {
                        waiting.push_back((facts, seed, other_way))
                    }
                    (Answer::Found(_) | Answer::Unknown, _) => is_complete = false,
                    (Answer::Impossible | Answer::Unlikely, _) => {}
                }
            }
        }
        is_complete
    }

    fn solve(&self, answers: &Answers) -> Answer {
        let requirements = answers.iter().filter_map(|(question, holds)| {
            let Question::Facts(index) = question else { return None };
            Some(Requirement::of(&self.conditions[*index], *holds, &|_| true))
        });
        self.facts.solver.solve(&requirements.collect::<Vec<_>>())
    }
}

/// Each draw and day that was asked about, with the odds and whether they came up.
fn chances(answers: &Answers) -> impl Iterator<Item = ((FactId, i64), f64, bool)> {
    answers.iter().filter_map(|(question, answer)| match *question {
        Question::Chance { draw, day, odds } => Some(((draw, day), f64::from_bits(odds), *answer)),
        Question::Facts(_) => None,
    })
}

fn can_be_drawn(answers: &Answers) -> bool {
    chances(answers).all(|(draw, ..)| {
        let bounds = |wanted| chances(answers).filter(move |it| (it.0, it.2) == (draw, wanted)).map(|it| it.1);
        bounds(false).fold(0.0, f64::max) < bounds(true).fold(1.0, f64::min)
    })
}

fn seeds(answers: &Answers, npc: &str) -> impl Iterator<Item = u64> {
    (0..MOST_SEEDS).filter(move |&seed| {
        chances(answers)
            .all(|((draw, day), odds, answer)| (draw.drawn_by(Dice { seed, npc: Some(npc) }, day) < odds) == answer)
    })
}

impl Trial<'_, '_> {
    pub fn holds(&mut self, side: usize, condition: &Condition, day: i64) -> bool {
        let calendar = &self.questions.at_the_start[side].content.calendar;
        let mut answer = |atom| match atom {
            Atom::Days(days) => Some(days.include(day, calendar)),
            Atom::Facts(tests) => Some(self.passes(side, tests)),
            Atom::Chance(it) => Some(self.ask(Question::Chance { draw: it.draw, day, odds: it.odds.to_bits() })),
        };
        condition.decide(&mut answer) == Some(true)
    }

    /// Asks all that the condition may depend on for those days. False if the facts rule it out on any day.
    pub fn may_hold(&mut self, side: usize, condition: &Condition, days: impl Iterator<Item = i64>) -> bool {
        let by_the_facts = condition
            .decide(&mut |atom| if let Atom::Facts(tests) = atom { Some(self.passes(side, tests)) } else { None });
        if by_the_facts.is_none() && !condition.parts.is_empty() {
            days.for_each(|day| _ = self.holds(side, condition, day));
        }
        by_the_facts != Some(false)
    }

    fn passes(&mut self, side: usize, tests: &[(FactId, FactTest)]) -> bool {
        let index = self.questions.about(side, tests);
        self.ask(Question::Facts(index))
    }

    fn ask(&mut self, question: Question) -> bool {
        if let Some((_, answer)) = self.answers.iter().find(|(asked, _)| *asked == question) {
            return *answer;
        }
        let left_alone = numbered(0);
        let value =
            |fact: &FactId| self.facts.iter().find(|(id, _)| id == fact).map_or(&left_alone, |(_, value)| value);
        let answer = match question {
            Question::Facts(index) => {
                self.questions.conditions[index].facts.iter().all(|(fact, test)| test.passes(value(fact)))
            }
            Question::Chance { draw, day, odds } => {
                draw.drawn_by(Dice { seed: self.seed, npc: Some(self.questions.npc) }, day) < f64::from_bits(odds)
            }
        };
        self.answers.push((question, answer));
        answer
    }

    pub fn answers(&self) -> &[(Question, bool)] {
        &self.answers
    }

    /// Those with which every chance comes out as it has so far.
    pub fn seeds(&self) -> impl Iterator<Item = u64> {
        seeds(&self.answers, self.questions.npc)
    }
}
