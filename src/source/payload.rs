//! Holds a game team's recorded messages to their contract.

use serde_json::Value;

use super::Source;
use super::locate::lower_camel_case;
use crate::check::{self, Contract};
use crate::problem::Problem;

impl Source {
    /// The text is one payload or a list of them, or with `is_one_a_line`, JSON Lines. Gives how many there are.
    pub fn check_payloads(&self, contract: Contract, is_one_a_line: bool) -> (usize, Vec<Problem>) {
        if is_one_a_line {
            let lines = self.text.lines().zip(0..).filter(|(line, _)| !line.trim().is_empty());
            return lines.fold((0, Vec::new()), |(count, mut all), (line, before)| {
                let (more, problems) = Self::new(&self.name, line).check_payloads(contract, false);
                all.extend(problems.into_iter().map(|problem| Problem { line: problem.line + before, ..problem }));
                (count + more, all)
            });
        }
        let (document, mut problems) = self.parse_json();
        let payloads: Vec<(String, Value)> = match document {
            Some(Value::Array(list)) => {
                list.into_iter().enumerate().map(|(index, it)| (format!("/{index}"), it)).collect()
            }
            single => single.map(|it| (String::new(), it)).into_iter().collect(),
        };
        let count = payloads.len();
        let found = payloads.into_iter().flat_map(|(at, payload)| {
            let payload =
                if matches!(contract, Contract::Content | Contract::Scenario) { payload } else { canonical(payload) };
            check::against(contract, payload)
                .into_iter()
                .map(move |it| Problem { pointer: format!("{at}{}", it.pointer), ..it })
        });
        problems.extend(self.locate(found.collect()));
        (count, problems)
    }
}

/// Proto3 JSON may spell a field as in the proto, and write null for one that is not set.
fn canonical(payload: Value) -> Value {
    match payload {
        Value::Array(list) => list.into_iter().map(canonical).collect(),
        Value::Object(fields) => {
            let set = fields.into_iter().filter(|(_, value)| !value.is_null());
            let is_a_map = |name: &str| ["meta", "facts", "places"].contains(&name);
            set.map(|(name, value)| (lower_camel_case(&name), if is_a_map(&name) { value } else { canonical(value) }))
                .collect()
        }
        other => other,
    }
}
