//! Holds a document to its contract, and takes out what breaks it so that the rest can still be checked.

use std::collections::{BTreeSet, HashSet};

use jsonschema::JsonType;
use jsonschema::error::{TypeKind, ValidationErrorKind};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Contract;
use super::explain::{Explained, causes, explain};
use crate::problem::{Code, Focus, Problem, are_out_of_proportion, segments};

/// The hint for what meets its contract, and still is no value of its type.
pub const UNREADABLE: &str = "write whole numbers without a point or an exponent, like 3 and not 3.0";

/// The pointers of values that were refused or are missing. Later problems there are only echoes.
#[derive(Debug, Default)]
pub struct Refusals(BTreeSet<String>);

impl Refusals {
    /// Whether a refusal accounts for the problem.
    pub fn explain(&self, problem: &Problem) -> bool {
        let subject = problem.subject() + "/";
        let is_inside_one = subject.match_indices('/').any(|(end, _)| self.0.contains(&subject[..end]));
        let is_hollowed_by_one = self.0.range(subject.clone()..).next().is_some_and(|next| next.starts_with(&subject));
        is_inside_one || (is_hollowed_by_one && problem.code == Code::Contract)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    File,
    Request,
}

/// What was found in reading.
#[derive(Debug, Default)]
pub struct Findings {
    pub problems: Vec<Problem>,
    pub refusals: Refusals,
    /// Of all that has broken the contract so far: the number of values, and the bytes of their pointers.
    pub explained: (usize, usize),
}

impl Findings {
    /// For a value that could not even be read, and so is missing.
    pub fn refuse(&mut self, problem: Problem) {
        self.refusals.0.insert(problem.subject());
        self.problems.push(problem);
    }
}

/// For a document that stands for one entity of another: its pointer in the first, and in the second.
#[derive(Clone, Copy)]
pub struct Relocation<'a> {
    pub from: &'a str,
    pub to: &'a str,
}

impl Relocation<'_> {
    pub const NONE: Self = Self { from: "", to: "" };

    fn apply(self, pointer: &str) -> String {
        pointer.strip_prefix(self.from).map_or_else(|| pointer.to_owned(), |rest| format!("{}{rest}", self.to))
    }

    fn undo(self, pointer: &str) -> String {
        Self { from: self.to, to: self.from }.apply(pointer)
    }
}

pub fn read<T: DeserializeOwned + Default>(document: Value, contract: &Contract, origin: Origin) -> (T, Findings) {
    let mut findings = Findings::default();
    let document = clean(document, contract, origin, Relocation::NONE, &mut findings);
    let read = serde_json::from_value(document).unwrap_or_else(|error| {
        let message = format!("the content cannot be read: {error}");
        findings.problems.push(Problem::new(Code::Contract, "", message, UNREADABLE));
        T::default()
    });
    (read, findings)
}

/// The document without what the contract refuses.
pub fn clean(
    mut document: Value,
    contract: &Contract,
    origin: Origin,
    place: Relocation,
    findings: &mut Findings,
) -> Value {
    cut_below(&mut document, DEEPEST);
    if contract.validator.is_valid(&document) {
        return document;
    }
    let errors: Vec<_> = if is_too_much_to_explain(&document, origin, &mut findings.explained) {
        contract.validator.validate(&document).err().into_iter().collect()
    } else {
        contract.validator.iter_errors(&document).collect()
    };
    let (mut explained, mut not_objects) = (Vec::new(), HashSet::new());
    for error in errors.iter().flat_map(causes) {
        if matches!(error.kind(), ValidationErrorKind::Type { kind: TypeKind::Single(JsonType::Object) }) {
            not_objects.insert(error.instance_path().to_string());
        }
        explained.extend(explain(error, &place.apply(error.instance_path().as_str()), contract));
    }
    drop(errors);

    let meant_keys: HashSet<String> = explained.iter().filter_map(|it| it.meant.clone()).collect();
    // Which keys an action may have depends on its word, so a wrong word leaves nothing more to say of it.
    let wrong_words = explained.iter().filter_map(|it| it.problem.subject().strip_suffix("/action").map(str::to_owned));
    let wrong_words: HashSet<String> = wrong_words.collect();
    let mut reported = HashSet::new();
    for Explained { problem, depends_on_the_action, .. } in explained {
        let subject = problem.subject();
        let owner = subject.rsplit_once('/').map_or("", |(owner, _)| owner);
        let is_missing = matches!(problem.focus, Focus::Missing(_));
        let is_echo =
            (is_missing && meant_keys.contains(&subject)) || (depends_on_the_action && wrong_words.contains(owner));
        let taken = if is_missing {
            subject.clone()
        } else {
            place.apply(&take_out(&mut document, &place.undo(&subject), &not_objects))
        };
        findings.refusals.0.insert(if wrong_words.contains(owner) { owner.to_owned() } else { taken });
        if !is_echo && reported.insert(subject) {
            findings.problems.push(problem);
        }
    }
    findings.refusals.0.extend(meant_keys);
    document
}

/// What is read and stored recurses, so it must not be deeper. Only conditions can be, and those are refused well before.
const DEEPEST: usize = 64;

fn cut_below(value: &mut Value, levels: usize) {
    match value {
        Value::Object(keys) if levels == 0 => keys.clear(),
        Value::Object(keys) => keys.values_mut().for_each(|inner| cut_below(inner, levels - 1)),
        Value::Array(entries) => entries.iter_mut().for_each(|inner| cut_below(inner, levels.saturating_sub(1))),
        _ => {}
    }
}

/// Whether only its first error is looked for. A problem takes a kilobyte, so a request of a million wrong values
/// would take gigabytes of a server.
fn is_too_much_to_explain(document: &Value, origin: Origin, explained: &mut (usize, usize)) -> bool {
    const MOST_VALUES_OF_A_REQUEST: usize = 10_000;
    /// The number of values, and the bytes of their pointers.
    fn measure(value: &Value, pointer: usize) -> (usize, usize) {
        let add = |sum: (usize, usize), more: (usize, usize)| (sum.0 + more.0, sum.1 + more.1);
        match value {
            Value::Array(list) => list.iter().map(|entry| measure(entry, pointer + 2)).fold((1, pointer), add),
            Value::Object(keys) => {
                keys.iter().map(|(key, it)| measure(it, pointer + 1 + key.len())).fold((1, pointer), add)
            }
            _ => (1, pointer),
        }
    }
    let (values, pointer_bytes) = measure(document, 0);
    let with_these = (explained.0 + values, explained.1 + pointer_bytes);
    let is_too_much = (origin == Origin::Request && values > MOST_VALUES_OF_A_REQUEST)
        || are_out_of_proportion(with_these.0, with_these.1);
    if !is_too_much {
        *explained = with_these;
    }
    is_too_much
}

/// Gives the pointer of what went. No list is shortened, so every other pointer stays true.
fn take_out(document: &mut Value, mut pointer: &str, not_objects: &HashSet<String>) -> String {
    while let Some((parent, _)) = pointer.rsplit_once('/') {
        match document.pointer_mut(parent) {
            Some(Value::Object(keys)) => {
                keys.shift_remove(&segments(pointer).pop().unwrap_or_default());
                return pointer.to_owned();
            }
            Some(Value::Array(_)) if not_objects.contains(pointer) => break,
            Some(_) => pointer = parent,
            None => return pointer.to_owned(),
        }
    }
    if let Some(value) = document.pointer_mut(pointer) {
        *value = Value::Object(Map::new());
    }
    pointer.to_owned()
}
