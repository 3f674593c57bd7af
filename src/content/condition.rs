//! `when`, compiled.

use serde::{Deserialize, Serialize};

use super::{Chance, Content, Days, FactId, FactTest, FactValue, HIGHEST_DRAW, Misfit};
use crate::problem::quoted;
use crate::random::Dice;
use crate::time::Calendar;

/// What conditions are tested against: the content's calendar, and the facts as they are now.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub content: &'a Content,
    /// The NPC's own values, which hide the world's. Each list is sorted by fact.
    pub own_facts: &'a [(FactId, FactValue)],
    /// Those that the content gives it, which the game's hide in turn.
    pub first_facts: &'a [(FactId, FactValue)],
    /// The facts that are not at their defaults.
    pub facts: &'a [(FactId, FactValue)],
    /// Without them a draw is read as a fact is, and no chance comes up unless one of the lists has it do so.
    pub dice: Option<Dice<'a>>,
}

impl<'a> Situation<'a> {
    /// For nobody in particular.
    pub fn new(content: &'a Content, facts: &'a [(FactId, FactValue)]) -> Self {
        Self { content, own_facts: &[], first_facts: &[], facts, dice: None }
    }

    fn set_value(self, fact: FactId) -> Option<&'a FactValue> {
        let among = |set| value_among(set, fact);
        among(self.own_facts).or_else(|| among(self.first_facts)).or_else(|| among(self.facts))
    }

    pub fn fact(self, fact: FactId) -> Option<&'a FactValue> {
        self.set_value(fact).or_else(|| self.content.facts[fact].default.as_ref())
    }

    fn passes(self, fact: FactId, test: &FactTest) -> bool {
        self.fact(fact).is_some_and(|value| test.passes(value))
    }

    fn draw(self, draw: FactId, day: i64) -> f64 {
        match (self.dice, self.set_value(draw)) {
            (Some(dice), _) => draw.drawn_by(dice, day),
            (None, Some(FactValue::Number(number))) => *number,
            (None, _) => HIGHEST_DRAW,
        }
    }
}

/// The ids are sorted and distinct, which bounds where one can be. So thousands of counts in a row need no search.
#[inline]
fn value_among(set: &[(FactId, FactValue)], fact: FactId) -> Option<&FactValue> {
    let (most_before, most_after) = (fact.0.checked_sub(set.first()?.0.0)?, set.last()?.0.0.checked_sub(fact.0)?);
    let last = set.len() - 1;
    let near = &set[last.saturating_sub(most_after as usize)..=last.min(most_before as usize)];
    near.binary_search_by_key(&fact, |(id, _)| *id).ok().map(|at| &near[at].1)
}

/// It holds if its days, its facts and all its parts do.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Condition {
    pub days: Days,
    pub facts: Vec<(FactId, FactTest)>,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub enum Part {
    Any(Vec<Condition>),
    Not(Condition),
    Chance(Chance),
}

/// The first part of a condition that does not hold.
#[derive(Clone, Copy, Debug)]
pub enum Failure<'a> {
    Day(Misfit),
    Fact(FactId, &'a FactTest),
    Part(&'a Part),
}

/// What a condition is made of, below `any` and `not`.
#[derive(Clone, Copy)]
pub enum Atom<'a> {
    Days(&'a Days),
    /// All must pass.
    Facts(&'a [(FactId, FactTest)]),
    Chance(&'a Chance),
}

impl Atom<'_> {
    #[inline]
    pub fn holds(self, day: i64, situation: Situation) -> bool {
        match self {
            Self::Days(days) => days.include(day, &situation.content.calendar),
            Self::Facts(tests) => tests.iter().all(|(fact, test)| situation.passes(*fact, test)),
            Self::Chance(chance) => situation.draw(chance.draw, day) < chance.odds,
        }
    }
}

impl Part {
    /// The conditions inside it.
    pub fn inner(&self) -> &[Condition] {
        match self {
            Self::Any(choices) => choices,
            Self::Not(inner) => std::slice::from_ref(inner),
            Self::Chance(_) => &[],
        }
    }

    fn decide<'a>(&'a self, atom: &mut dyn FnMut(Atom<'a>) -> Option<bool>) -> Option<bool> {
        match self {
            Self::Any(choices) => all(choices.iter().map(|it| Some(!it.decide(atom)?))).map(|none| !none),
            Self::Not(inner) => inner.decide(atom).map(|holds| !holds),
            Self::Chance(chance) => atom(Atom::Chance(chance)),
        }
    }

    fn holds(&self, day: i64, situation: Situation) -> bool {
        self.decide(&mut |atom| Some(atom.holds(day, situation))) == Some(true)
    }
}

/// None is unknown. It stops at the first that is false.
fn all(answers: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut so_far = Some(true);
    for answer in answers {
        match answer {
            Some(false) => return answer,
            _ => so_far = so_far.and(answer),
        }
    }
    so_far
}

impl Condition {
    #[inline]
    pub fn holds(&self, day: i64, situation: Situation) -> bool {
        self.failure(day, situation).is_none()
    }

    #[inline]
    pub fn failure(&self, day: i64, situation: Situation) -> Option<Failure<'_>> {
        if let Some(misfit) = self.days.misfit(day, &situation.content.calendar) {
            return Some(Failure::Day(misfit));
        }
        if let Some((fact, test)) = self.facts.iter().find(|(fact, test)| !situation.passes(*fact, test)) {
            return Some(Failure::Fact(*fact, test));
        }
        self.parts.iter().find(|part| !part.holds(day, situation)).map(Failure::Part)
    }

    /// Whether it holds, given whether each atom does. None is unknown. It asks about no more atoms than it must.
    pub fn decide<'a>(&'a self, atom: &mut dyn FnMut(Atom<'a>) -> Option<bool>) -> Option<bool> {
        all((0..2 + self.parts.len()).map(|index| match index {
            0 if self.days.are_all() => Some(true),
            0 => atom(Atom::Days(&self.days)),
            1 if self.facts.is_empty() => Some(true),
            1 => atom(Atom::Facts(&self.facts)),
            _ => self.parts[index - 2].decide(atom),
        }))
    }

    /// Whether it holds on that day. None if that is up to the facts or a draw.
    pub fn on_the_day(&self, day: i64, calendar: &Calendar) -> Option<bool> {
        self.decide(&mut |atom| if let Atom::Days(days) = atom { Some(days.include(day, calendar)) } else { None })
    }

    /// False if it holds on that day for no facts.
    pub fn fits(&self, day: i64, calendar: &Calendar) -> bool {
        self.on_the_day(day, calendar) != Some(false)
    }

    /// False if it holds in that situation on no day.
    pub fn fits_the_facts(&self, situation: Situation) -> bool {
        self.decide(&mut |atom| matches!(atom, Atom::Facts(_)).then(|| atom.holds(0, situation))) != Some(false)
    }

    /// Itself, and every condition inside it.
    pub fn nested(&self) -> impl Iterator<Item = &Self> {
        let (mut first, mut waiting) = (Some(self), Vec::new());
        std::iter::from_fn(move || {
            let next = first.take().or_else(|| waiting.pop())?;
            waiting.extend(next.parts.iter().flat_map(Part::inner).rev());
            Some(next)
        })
    }

    /// Each test of a fact, at any depth.
    pub fn tests(&self) -> impl Iterator<Item = &(FactId, FactTest)> {
        self.nested().flat_map(|it| &it.facts)
    }

    pub fn facts_read(&self) -> impl Iterator<Item = FactId> {
        self.tests().map(|(fact, _)| *fact)
    }

    pub fn chances(&self) -> impl Iterator<Item = &Chance> {
        let parts = self.nested().flat_map(|it| &it.parts);
        parts.filter_map(|part| if let Part::Chance(chance) = part { Some(chance) } else { None })
    }

    /// Its parts that are about the calendar, at any depth.
    pub fn calendar_parts(&self) -> impl Iterator<Item = &Days> {
        self.nested().map(|it| &it.days).filter(|days| !days.are_all())
    }

    /// False if it is empty, but for the seasons of a named time.
    pub fn is_written(&self) -> bool {
        !(self.facts.is_empty() && self.parts.is_empty() && Days { timed_for: None, ..self.days.clone() }.are_all())
    }

    /// By the calendar, or by a draw.
    pub fn depends_on_the_day(&self) -> bool {
        self.calendar_parts().next().is_some() || self.chances().next().is_some()
    }

    /// The failure as the rest of a sentence that begins "it".
    pub fn describe(&self, failure: Failure, day: i64, situation: Situation) -> String {
        let calendar = &situation.content.calendar;
        let name = |fact: FactId| quoted(&situation.content.facts[fact].id);
        let value = |fact| situation.fact(fact).map(FactValue::to_string).unwrap_or_default();
        match failure {
            Failure::Day(misfit) => {
                format!("is for {}, not {}", self.days.describe(misfit, calendar), calendar.describe_day(day))
            }
            Failure::Fact(fact, test) => format!("needs {} to be {test}, and that is {}", name(fact), value(fact)),
            Failure::Part(Part::Chance(chance)) => {
                format!("has a chance of {}, which did not come up on {}", chance.odds, calendar.describe_day(day))
            }
            Failure::Part(Part::Any(choices)) => {
                let why = |it: &Self| Some(it.describe(it.failure(day, situation)?, day, situation));
                let reasons: Vec<String> = choices.iter().filter_map(why).collect();
                format!("fits nothing under `any` (one {})", reasons.join("; another "))
            }
            Failure::Part(Part::Not(inner)) => {
                let facts = std::collections::BTreeSet::from_iter(inner.facts_read()).into_iter();
                let mut grounds: Vec<String> = facts.map(|fact| format!("{} is {}", name(fact), value(fact))).collect();
                grounds.extend(inner.depends_on_the_day().then(|| format!("it is {}", calendar.describe_day(day))));
                format!(
                    "is ruled out by its `not`{}{}",
                    if grounds.is_empty() { "" } else { ", since " },
                    grounds.join(" and ")
                )
            }
        }
    }
}
