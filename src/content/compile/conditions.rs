//! `when` and `hours`.

use super::Compiler;
use crate::content::defs::{BoundsDef, FactTestDef, HoursDef, Values, WhenDef, entries};
use crate::content::{Bearer, Chance, Condition, Days, Fact, FactTest, FactValue, Hours, Id, Part};
use crate::problem::{At, Code, Problem, quoted};
use crate::time::in_full;

const DEEPEST: usize = 16;
const IN_WORDS: &str = "write a condition in words like `sat|sun or coal >= 1 and not winter`: it has no brackets, and \
    for neither of two, write `not sat and not sun`";
const EITHER_OR: &str =
    r#"for one condition or another, use `any`, as in "any": [{"days": ["sat"]}, {"facts": {"festival": true}}]"#;

impl Compiler<'_> {
    /// The `when` of the thing at `owner`.
    pub(super) fn condition(&mut self, def: Option<&WhenDef>, bearer: Bearer, owner: At) -> Condition {
        def.map(|def| self.condition_at(def, bearer, 0, owner.key("when"))).unwrap_or_default()
    }

    fn condition_at(&mut self, def: &WhenDef, bearer: Bearer, depth: usize, at: At) -> Condition {
        if depth > DEEPEST {
            let message = format!("this condition is more than {DEEPEST} deep in `any` and `not`");
            let hint =
                r#"put the choices side by side, as in "any": [{"days": ["sat"]}, {"dates": [1]}, {"chance": 0.1}]"#;
            self.problems.push(Problem::new(Code::Contract, at, message, hint));
            return Condition::default();
        }
        let content = self.content;
        let facts = def.facts.iter().flatten().filter_map(|(name, test)| {
            let facts = at.key("facts");
            let found = content.facts.names.require(name, facts.key(name));
            let is_words = name.contains(['(', ',', '=', '<', '>', ':']) || name.contains(" or ");
            let hint = |own| if is_words { IN_WORDS.to_owned() } else { own };
            let fact =
                self.accept(found.map_err(|it| Problem { hint: hint(it.hint.clone()), ..it.on_key() }.into()))?;
            Some((fact, self.fact_test(&content.facts[fact], test, facts.key(name))))
        });
        let facts = facts.collect();
        let days = Days {
            weekdays: self.calendar_names(&def.days, "weekday", content.calendar.weekdays(), at.key("days")),
            seasons: self.calendar_names(&def.seasons, "season", content.calendar.seasons(), at.key("seasons")),
            dates: def.dates.clone().unwrap_or_default(),
            every: def.every,
            timed_for: None,
        };
        let choices =
            entries(&def.any).map(|(index, it)| self.condition_at(it, bearer, depth + 1, at.key("any").index(index)));
        let mut parts = Vec::from_iter(def.any.as_ref().map(|_| Part::Any(choices.collect())));
        parts.extend(
            def.not.as_ref().map(|inner| Part::Not(self.condition_at(inner, bearer, depth + 1, at.key("not")))),
        );
        parts.extend(def.chance.map(|odds| Part::Chance(Chance::new(odds, bearer))));
        Condition { days, facts, parts }
    }

    /// The `hours` of the thing at `owner`.
    pub(super) fn hours(&mut self, defs: &Option<Vec<HoursDef>>, bearer: Bearer, owner: At) -> Hours {
        let (at, mut periods) = (owner.key("hours"), Vec::new());
        for (index, def) in entries(defs) {
            let when = self.condition(def.when.as_ref(), Bearer::Period(&bearer, index), at.index(index));
            let Some((start, end)) = def.start.as_ref().zip(def.end.as_ref()) else { continue };
            let timings = self.timings(start, Some(end), at.index(index));
            periods.extend(timings.into_iter().map(|timing| (timing.span, timing.limit(when.clone()))));
        }
        Hours(periods)
    }

    fn calendar_names(&mut self, wanted: &Option<Vec<Id>>, kind: &str, known: &[String], at: At) -> Vec<usize> {
        let indexes = entries(wanted).filter_map(|(index, name)| {
            let unknown = || {
                let known_names = known.iter().map(String::as_str);
                let mut problem = Problem::unknown(at.index(index), kind, culprit(name, known), known_names);
                if name.contains(" or ") {
                    problem.hint = EITHER_OR.to_owned();
                }
                problem.into()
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
