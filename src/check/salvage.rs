//! Holds a document to its contract, and takes out what breaks it so that the rest can still be checked.

use std::collections::{BTreeSet, HashSet};

use jsonschema::JsonType;
use jsonschema::error::{TypeKind, ValidationErrorKind};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Contract;
use super::explain::{Explained, causes, explain};
use crate::problem::{Code, Focus, Problem, are_out_of_proportion, segments};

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

pub fn read<T: DeserializeOwned + Default>(
    mut document: Value,
    contract: &Contract,
    origin: Origin,
) -> (T, Vec<Problem>, Refusals) {
    let mut problems = Vec::new();
    let mut meant_keys = HashSet::new();
    let mut not_objects = HashSet::new();
    if !contract.validator.is_valid(&document) {
        let errors: Vec<_> = if is_too_much_to_explain(&document, origin) {
            contract.validator.validate(&document).err().into_iter().collect()
        } else {
            contract.validator.iter_errors(&document).collect()
        };
        for error in errors.iter().flat_map(causes) {
            if matches!(error.kind(), ValidationErrorKind::Type { kind: TypeKind::Single(JsonType::Object) }) {
                not_objects.insert(error.instance_path().to_string());
            }
            for Explained { problem, meant } in explain(error, contract) {
                problems.push(problem);
                meant_keys.extend(meant);
            }
        }
    }

    // Which keys an action may have depends on its word, so a wrong word leaves nothing more to say of it.
    let wrong_words =
        problems.iter().filter_map(|problem| problem.subject().strip_suffix("/action").map(str::to_owned));
    let wrong_words: HashSet<String> = wrong_words.collect();
    let mut refusals = Refusals::default();
    let mut reported = HashSet::new();
    problems.retain(|problem| {
        let subject = problem.subject();
        let owner = subject.rsplit_once('/').map_or("", |(owner, _)| owner);
        let is_missing = matches!(problem.focus, Focus::Missing(_));
        let is_echo = (is_missing && meant_keys.contains(&subject))
            || (wrong_words.contains(owner) && problem.message.starts_with("action "));
        let taken = if is_missing { subject.clone() } else { take_out(&mut document, &subject, &not_objects) };
        refusals.0.insert(if wrong_words.contains(owner) { owner.to_owned() } else { taken });
        !is_echo && reported.insert(subject)
    });
    refusals.0.extend(meant_keys);

    let defs = serde_json::from_value(document).unwrap_or_else(|error| {
        problems.push(Problem::new(Code::Contract, "", format!("the content cannot be read: {error}"), "correct it"));
        T::default()
    });
    (defs, problems, refusals)
}

/// Whether only its first error is looked for. A problem takes a kilobyte, so a request of a million wrong values
/// would take gigabytes of a server.
fn is_too_much_to_explain(document: &Value, origin: Origin) -> bool {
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
    (origin == Origin::Request && values > MOST_VALUES_OF_A_REQUEST) || are_out_of_proportion(values, pointer_bytes)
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
