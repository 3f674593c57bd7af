//! `when`, `hours` and the times that bound them.

use super::Compiler;
use crate::content::defs::{BoundsDef, FactTestDef, HoursDef, Values, WhenDef, entries};
use crate::content::{Condition, Fact, FactTest, FactValue, Hours, Id};
use crate::problem::{At, Code, Problem, quoted};
use crate::time::{Clock, DailySpan, SpanError, in_full};

impl Compiler<'_> {
    /// The `when` of the thing at `owner`.
    pub(super) fn condition(&mut self, def: Option<&WhenDef>, owner: At) -> Condition {
        let Some(def) = def else { return Condition::default() };
        let (at, content) = (owner.key("when"), self.content);
        let facts = def.facts.iter().flatten().filter_map(|(name, test)| {
            let facts = at.key("facts");
            let found = content.facts.names.require(name, facts.key(name));
            let fact = self.accept(found.map_err(|problem| problem.on_key().into()))?;
            Some((fact, self.fact_test(&content.facts[fact], test, facts.key(name))))
        });
        Condition {
            facts: facts.collect(),
            weekdays: self.calendar_names(&def.days, "weekday", content.calendar.weekdays(), at.key("days")),
            seasons: self.calendar_names(&def.seasons, "season", content.calendar.seasons(), at.key("seasons")),
            dates: def.dates.clone().unwrap_or_default(),
            every: def.every,
        }
    }

    /// The `hours` of the thing at `owner`.
    pub(super) fn hours(&mut self, defs: &Option<Vec<HoursDef>>, owner: At) -> Hours {
        let at = owner.key("hours");
        let periods = entries(defs).filter_map(|(index, def)| {
            let when = self.condition(def.when.as_ref(), at.index(index));
            Some((self.span(def.start?, def.end?, at.index(index))?, when))
        });
        Hours(periods.collect())
    }

    pub(super) fn span(&mut self, start: Clock, end: Clock, owner: At) -> Option<DailySpan> {
        let span = DailySpan::between(start, end).map_err(|error| {
            let (code, fault, hint) = match error {
                SpanError::Empty => (Code::EmptyBlock, "covers no time", "for the whole day, write `00:00`-`24:00`"),
                SpanError::LongerThanADay => (Code::Contract, "is longer than 24 hours", "split it in two"),
            };
            Problem::new(code, owner.key("end"), format!("{start} to {end} {fault}"), hint).into()
        });
        self.accept(span)
    }

    fn calendar_names(&mut self, wanted: &Option<Vec<Id>>, kind: &str, known: &[String], at: At) -> Vec<usize> {
        let indexes = entries(wanted).filter_map(|(index, name)| {
            let unknown = || {
                Problem::unknown(at.index(index), kind, culprit(name, known), known.iter().map(String::as_str)).into()
            };
            self.accept(known.iter().position(|known| known == name.as_str()).ok_or_else(unknown))
        });
        indexes.collect()
    }

    fn fact_test(&mut self, fact: &Fact, def: &FactTestDef, at: At) -> FactTest {
        match def {
            FactTestDef::Is(values) => FactTest { one_of: self.fact_values(fact, values, at), ..FactTest::default() },
            FactTestDef::Bounds(BoundsDef { min, max, not }) => {
                let is_number = matches!(fact.default, Some(FactValue::Number(_)) | None);
                let fault = match (min, max) {
                    (Some(_), _) | (_, Some(_)) if !is_number => Some((
                        format!("fact {} is not a number, so it has no `min` or `max`", quoted(&fact.id)),
                        "test it with a value, a list or `not`",
                    )),
                    (Some(min), Some(max)) if min > max => {
                        Some((format!("no number is at least {min} and at most {max}"), "swap `min` and `max`"))
                    }
                    _ => None,
                };
                self.problems.extend(fault.map(|(message, hint)| Problem::new(Code::Contract, at, message, hint)));
                let none_of = not.as_ref().map(|not| self.fact_values(fact, not, at.key("not"))).unwrap_or_default();
                FactTest { one_of: Vec::new(), none_of, min: *min, max: *max }
            }
        }
    }

    fn fact_values(&mut self, fact: &Fact, values: &Values, at: At) -> Vec<FactValue> {
        match values {
            Values::One(value) => {
                self.accept(fact.admit(value, at));
                vec![value.clone()]
            }
            Values::Many(values) => {
                for (index, value) in values.iter().enumerate() {
                    self.accept(fact.admit(value, at.index(index)));
                }
                values.clone()
            }
        }
    }
}

/// Of `spring-fall` or `not wintr`, the word that is unknown.
fn culprit<'a>(words: &'a str, known: &[String]) -> &'a str {
    let is_known = |word: &str| {
        let word = word.trim().trim_end_matches('.').to_lowercase();
        let begins = |long: &str, short: &str| short.len() >= 3 && long.starts_with(short);
        known
            .iter()
            .map(|it| it.to_lowercase())
            .any(|it| begins(&it, &word) || Some(&*word) == in_full(&it) || it == word)
    };
    let name = words.strip_prefix("not ").filter(|rest| !is_known(rest)).unwrap_or(words);
    let mut ends = ["..", "…", "-", "–", "—", " to "].into_iter().filter_map(|mark| name.split_once(mark));
    let lone = ends.find(|(first, last)| is_known(first) != is_known(last) && !first.is_empty() && !last.is_empty());
    lone.map_or(name, |(first, last)| if is_known(first) { last } else { first }).trim()
}
