//! SQL and sheets are forgiving: `'Work'`, `["Mon-Fri"]`, `{"action": "LOCATE"}`, and `"3"` for a fact that is a number.
//!
//! That depends on the calendar and the facts, which any file may declare, so it waits until the content is put together.

use std::collections::HashMap;

use serde_json::{Map, Value};

use super::sheet::{flag, number};
use super::spoken;
use crate::content::{ActivityKind, Id, normalised};
use crate::problem::nearest;
use crate::time::{Calendar, in_full, split_offset};

/// The content's own words.
#[derive(Default)]
pub struct Spellings {
    weekdays: Vec<String>,
    seasons: Vec<String>,
    times: Vec<String>,
    activities: Vec<String>,
    /// Each one's default and values.
    facts: HashMap<Id, (Value, Vec<String>)>,
    /// None where two facts differ only in case.
    facts_in_lower_case: HashMap<String, Option<Id>>,
}

fn ids(list: &Value) -> Vec<String> {
    let names = list.as_array().into_iter().flatten().filter_map(|it| it.get("id").unwrap_or(it).as_str());
    names.map(|name| normalised(name).into_owned()).collect()
}

impl Spellings {
    pub fn new() -> Self {
        let gregorian = Calendar::default();
        Self { weekdays: gregorian.weekdays().into(), seasons: gregorian.seasons().into(), ..Self::default() }
    }

    /// From one top-level key of a content document.
    pub fn learn(&mut self, section: &str, value: &Value) {
        match section {
            "calendar" => {
                self.times.extend(
                    value["times"].as_object().into_iter().flat_map(Map::keys).map(|it| normalised(it).into_owned()),
                );
                for (known, own) in
                    [(&mut self.weekdays, ids(&value["weekdays"])), (&mut self.seasons, ids(&value["seasons"]))]
                {
                    if !own.is_empty() {
                        *known = own;
                    }
                }
            }
            "activities" => self.activities.extend(ids(value)),
            "facts" => {
                let declared = |fact: &Value| {
                    let default = if fact.get("counts").is_some() { 0.into() } else { fact["default"].clone() };
                    Some((Id::from(fact["id"].as_str()?), (default, ids(&fact["values"]))))
                };
                for (id, fact) in value.as_array().into_iter().flatten().filter_map(declared) {
                    self.facts_in_lower_case
                        .entry(id.to_lowercase())
                        .and_modify(|it| *it = None)
                        .or_insert(Some(id.clone()));
                    self.facts.insert(id, fact);
                }
            }
            _ => {}
        }
    }

    pub fn forgive(&self, entity: &mut Map<String, Value>) {
        let default_id = |block: &Map<String, Value>| {
            let (activity, start) = (block.get("activity")?.as_str()?, block.get("start")?.as_str()?);
            Some(Value::from(format!("{activity}-{}", start.replace(':', ""))))
        };
        // A row was stored under the id that its activity gave it as typed.
        let has_the_default_id = default_id(entity).is_some_and(|id| entity.get("id") == Some(&id));
        for (key, value) in &mut *entity {
            self.forgive_under(key, value, false);
        }
        entity.extend(default_id(entity).filter(|_| has_the_default_id).map(|id| ("id".to_owned(), id)));
    }

    /// Spells out what is written in words, as far as the first level of keys.
    fn read_words(&self, key: &str, value: &mut Value) {
        match (key, &mut *value) {
            ("when" | "not", Value::String(words)) => *value = spoken::condition(words, self),
            ("any", Value::Array(choices)) => {
                let read = |choice: Value| {
                    choice.as_str().map(|words| spoken::alternatives(words, self)).unwrap_or_else(|| vec![choice])
                };
                *choices = std::mem::take(choices).into_iter().flat_map(read).collect();
            }
            ("when", Value::Object(keys)) if !keys.contains_key("any") => {
                for (key, names) in [("days", &self.weekdays), ("seasons", &self.seasons)] {
                    let Some([Value::String(words)]) = keys.get(key).and_then(Value::as_array).map(Vec::as_slice)
                    else {
                        continue;
                    };
                    if spoken::has_alternatives(words) && range(words, names).is_none() && !keys.contains_key("any") {
                        let choices = keys.shift_remove(key).unwrap_or_default();
                        keys.insert("any".to_owned(), choices);
                    }
                }
            }
            ("moves", Value::Object(_)) => *value = vec![value.take()].into(),
            _ => {}
        }
    }

    fn forgive_under(&self, key: &str, value: &mut Value, is_in_action: bool) {
        self.read_words(key, value);
        match (key, value) {
            ("times", Value::Object(times)) => {
                for seasons in times.values_mut().filter_map(Value::as_object_mut) {
                    let meant = |typed: &str| name(typed, &self.seasons).map(|index| self.seasons[index].clone());
                    let keys: Vec<String> = seasons
                        .keys()
                        .map(|typed| {
                            meant(typed)
                                .filter(|it| typed != "default" && !seasons.contains_key(it))
                                .unwrap_or(typed.clone())
                        })
                        .collect();
                    *seasons = keys.into_iter().zip(std::mem::take(seasons).into_values()).collect();
                }
            }
            ("moves", Value::Array(moves)) => {
                moves.iter_mut().filter_map(Value::as_object_mut).for_each(|it| self.forgive(it))
            }
            // These hold the designer's own keys, which only look like ours.
            ("meta" | "places" | "waypoints" | "endpoint", _) => {}
            ("facts", Value::Object(tests)) => {
                let respelt: Vec<_> =
                    tests.keys().filter_map(|typed| Some((typed.clone(), self.fact_meant_by(typed)?))).collect();
                for (typed, meant) in respelt {
                    let test = (!tests.contains_key(meant)).then(|| tests.shift_remove(&typed)).flatten();
                    tests.extend(test.map(|test| (meant.to_owned(), test)));
                }
                tests.iter_mut().for_each(|(fact, test)| self.forgive_test(fact, test));
            }
            ("days" | "seasons", Value::Array(words)) if words.iter().all(Value::is_string) => {
                let names = if key == "days" { &self.weekdays } else { &self.seasons };
                let is_alone = words.len() == 1;
                let spelt_out = |word: Value| match word
                    .as_str()
                    .and_then(|word| range(&normalised(word), names).filter(|_| is_alone || !word.starts_with("not ")))
                {
                    Some(indexes) => indexes.into_iter().map(|index| names[index].as_str().into()).collect(),
                    None => vec![word],
                };
                *words = std::mem::take(words).into_iter().flat_map(spelt_out).collect();
            }
            (_, Value::Array(entries)) => {
                entries.iter_mut().for_each(|entry| self.forgive_under(key, entry, is_in_action))
            }
            (_, Value::Object(keys)) => {
                keys.iter_mut().for_each(|(inner, value)| self.forgive_under(inner, value, key == "actions"))
            }
            (_, Value::String(word)) => {
                *word = self.respelt(key, word, is_in_action).unwrap_or_else(|| std::mem::take(word))
            }
            _ => {}
        }
    }

    fn respelt(&self, key: &str, word: &str, is_in_action: bool) -> Option<String> {
        let lower = word.trim().to_lowercase();
        match key {
            "action" if is_in_action => Some(lower.replace(' ', "_")),
            "look" | "mount" | "ownership" | "physics" | "yields_to_needs" | "choose" | "allow" => Some(lower),
            "activity" | "like" if self.activities.iter().any(|name| *name == normalised(word)) => None,
            "activity" | "like" if ActivityKind::changed_by(&lower).is_some() => Some(lower),
            "activity" if let Some(index) = in_any_case(&normalised(word), &self.activities) => {
                Some(self.activities[index].clone())
            }
            "activity" | "like" => lower.parse::<ActivityKind>().is_ok().then_some(lower),
            "for" => (lower == "everyone").then_some(lower),
            "start" | "end" => {
                let (typed, _) = split_offset(word.trim());
                let index = in_any_case(&normalised(typed), &self.times)?;
                Some(word.trim().replacen(typed, &self.times[index], 1))
            }
            _ => None,
        }
    }

    /// For the name of a fact in other letter case, as in a heading.
    fn fact_meant_by(&self, typed: &str) -> Option<&str> {
        let typed = Some(normalised(typed)).filter(|it| !self.facts.contains_key(it.as_ref()))?;
        self.facts_in_lower_case.get(&typed.to_lowercase())?.as_deref()
    }

    fn forgive_test(&self, fact: &str, test: &mut Value) {
        match (test, self.facts.get(normalised(fact).as_ref())) {
            (Value::Array(values), _) => values.iter_mut().for_each(|value| self.forgive_test(fact, value)),
            // A sheet reads `1-2` as a range before it knows that the fact is text.
            (test @ Value::Object(_), Some((Value::String(_), values)))
                if test["min"].is_number() && test["max"].is_number() =>
            {
                let typed = format!("{}-{}", test["min"], test["max"]);
                if values.is_empty() || values.contains(&typed) {
                    *test = typed.into();
                }
            }
            (Value::Object(bounds), _) => {
                bounds.get_mut("not").into_iter().for_each(|not| self.forgive_test(fact, not))
            }
            (value, Some((default, values))) => {
                let typed = value.as_str().and_then(|word| match default {
                    Value::Bool(_) => flag(word).ok(),
                    Value::Number(_) => number(word).ok(),
                    _ => in_any_case(&normalised(word), values).map(|index| values[index].as_str().into()),
                });
                *value = typed.unwrap_or_else(|| value.take());
            }
            _ => {}
        }
    }
}

impl spoken::Words for Spellings {
    /// A word that names nothing goes with what it is most like.
    fn key_of(&self, word: &str) -> Option<&'static str> {
        let is_a_fact = self.facts.contains_key(normalised(word).as_ref()) || self.fact_meant_by(word).is_some();
        let kinds = [("days", &self.weekdays), ("seasons", &self.seasons)].into_iter().filter(|_| !is_a_fact);
        let is_like = |names: &[String]| nearest(word, names.iter().map(String::as_str)).is_some();
        let is_like_a_fact = || nearest(word, self.facts.keys().map(Id::as_str)).is_some();
        let known = kinds.clone().find(|(_, names)| range(word, names).is_some());
        known.or_else(|| kinds.clone().find(|(_, names)| is_like(names) && !is_like_a_fact())).map(|(key, _)| key)
    }

    fn is_a_value_of(&self, fact: &str, word: &str) -> bool {
        self.facts.get(self.fact_meant_by(fact).unwrap_or(fact)).is_some_and(|(default, values)| {
            in_any_case(word, values).is_some() || (default.is_number() && number(word).is_ok())
        })
    }
}

fn only(names: &[String], fits: impl Fn(&str) -> bool) -> Option<usize> {
    let mut found = names.iter().enumerate().filter(|(_, name)| fits(&name.to_lowercase())).map(|(index, _)| index);
    found.next().filter(|_| found.next().is_none())
}

fn in_any_case(word: &str, names: &[String]) -> Option<usize> {
    names.iter().position(|name| name == word).or_else(|| only(names, |name| name == word.to_lowercase()))
}

/// `Tuesday`, `Tues.` and `TUE` are all `tue`, as long as nothing else starts so.
pub(super) fn name(word: &str, names: &[String]) -> Option<usize> {
    let start = word.trim().trim_end_matches('.').to_lowercase();
    let is_shortened = |name: &str| {
        let full = in_full(name).unwrap_or(name);
        start.chars().count() >= 2 && (full.starts_with(&start) || start.strip_suffix('s') == Some(full))
    };
    in_any_case(word.trim(), names).or_else(|| only(names, is_shortened))
}

/// One name, or all from one to another, round the end of the week if need be.
fn range(word: &str, names: &[String]) -> Option<Vec<usize>> {
    if let Some(index) = name(word, names) {
        return Some(vec![index]);
    }
    if let Some(others) = word.strip_prefix("not ").and_then(|rest| range(rest, names)) {
        return Some((0..names.len()).filter(|index| !others.contains(index)).collect());
    }
    let word = match word.to_lowercase().as_str() {
        "weekday" | "weekdays" => "mon..fri",
        "weekend" | "weekends" => "sat..sun",
        _ => word,
    };
    let mut splits = ["..", "…", "-", "–", "—", " to "].into_iter().flat_map(|mark| word.match_indices(mark));
    let (first, last) =
        splits.find_map(|(at, mark)| name(&word[..at], names).zip(name(&word[at + mark.len()..], names)))?;
    Some((0..=(last + names.len() - first) % names.len()).map(|step| (first + step) % names.len()).collect())
}
