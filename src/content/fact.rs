//! Facts, their values and the tests that conditions put them to.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::{Count, Id};
use crate::problem::{Code, Problem, quoted};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum FactValue {
    Flag(bool),
    Number(f64),
    Text(Id),
}

impl FactValue {
    /// As a request would spell it.
    pub fn as_request_text(&self) -> String {
        if let Self::Text(text) = self { text.to_string() } else { self.to_string() }
    }
}

impl Display for FactValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => f.write_str(&quoted(text)),
        }
    }
}

#[derive(Debug)]
pub struct Fact {
    pub id: Id,
    /// Also gives the type. None only in content that has errors.
    pub default: Option<FactValue>,
    /// Every value a text fact can have; empty if any will do.
    pub values: Vec<Id>,
    /// What a world counts to give it its value.
    pub count: Option<Count>,
}

impl Fact {
    /// A count is the world's to keep.
    pub fn require_settable(&self, at: impl Display) -> Result<(), Box<Problem>> {
        let message = || format!("fact {} is counted by the world, so it cannot be set", quoted(&self.id));
        let hint = "change what it counts, or use another fact, which has no `counts`";
        if self.count.is_some() { Err(Problem::new(Code::Contract, at, message(), hint).into()) } else { Ok(()) }
    }

    /// Reads a request's text by this fact's type.
    pub fn read(&self, text: &str, at: impl Display) -> Result<FactValue, Box<Problem>> {
        let word = text.trim();
        let typed = match self.default {
            Some(FactValue::Flag(_)) => word.to_ascii_lowercase().parse().ok().map(FactValue::Flag),
            Some(FactValue::Number(_)) => word.parse().ok().filter(|n: &f64| n.is_finite()).map(FactValue::Number),
            _ => None,
        };
        let value = typed.unwrap_or_else(|| FactValue::Text(word.into()));
        self.admit(&value, at).map(|()| value)
    }

    /// Whether this fact can ever have the value.
    pub fn admit(&self, value: &FactValue, at: impl Display) -> Result<(), Box<Problem>> {
        let (holds, hint) = match (&self.default, value) {
            (Some(FactValue::Text(_)), FactValue::Text(text))
                if !self.values.is_empty() && !self.values.contains(text) =>
            {
                let known = self.values.iter().map(Id::as_str);
                return Err(Problem::unknown(at, &format!("{} value", quoted(&self.id)), text, known).into());
            }
            (None, _)
            | (Some(FactValue::Text(_)), FactValue::Text(_))
            | (Some(FactValue::Number(_)), FactValue::Number(_))
            | (Some(FactValue::Flag(_)), FactValue::Flag(_)) => return Ok(()),
            (Some(FactValue::Text(_)), _) => ("text", "put the value in quotes"),
            (Some(FactValue::Number(_)), _) if self.count.is_some() => {
                ("a count", r#"write a number, or {"min": 1} for "there is one""#)
            }
            (Some(FactValue::Number(_)), FactValue::Flag(_)) => {
                ("a number", "write a number, or make its default false (in SQL, 'false' in quotes)")
            }
            (Some(FactValue::Number(_)), _) => ("a number", "write a number such as 3 or 0.5"),
            (Some(FactValue::Flag(_)), _) => ("true or false", "write true or false"),
        };
        let kind = if matches!(value, FactValue::Text(_)) { "the text " } else { "" };
        let message = format!("fact {} is {holds}, so it is never {kind}{value}", quoted(&self.id));
        Err(Problem::new(Code::Contract, at, message, hint).into())
    }
}

/// Passes a value that meets every part which is set.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct FactTest {
    pub one_of: Vec<FactValue>,
    pub none_of: Vec<FactValue>,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl FactTest {
    /// The values at which its answer may turn.
    pub fn named_values(&self) -> impl Iterator<Item = FactValue> {
        let bounds = self.min.into_iter().chain(self.max).map(FactValue::Number);
        self.one_of.iter().chain(&self.none_of).cloned().chain(bounds)
    }

    pub fn passes(&self, value: &FactValue) -> bool {
        let in_range = match value {
            FactValue::Number(n) => self.min.is_none_or(|min| min <= *n) && self.max.is_none_or(|max| *n <= max),
            FactValue::Flag(_) | FactValue::Text(_) => true,
        };
        in_range && (self.one_of.is_empty() || self.one_of.contains(value)) && !self.none_of.contains(value)
    }
}

impl Display for FactTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |values: &[FactValue]| values.iter().map(FactValue::to_string).collect::<Vec<_>>().join(" or ");
        let parts = [
            (!self.one_of.is_empty()).then(|| joined(&self.one_of)),
            self.min.map(|min| format!("at least {min}")),
            self.max.map(|max| format!("at most {max}")),
            (!self.none_of.is_empty()).then(|| format!("anything but {}", joined(&self.none_of))),
        ];
        f.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(" and "))
    }
}
