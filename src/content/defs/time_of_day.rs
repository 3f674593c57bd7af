use std::fmt;

use serde::{Deserialize, Serialize};

use crate::content::Id;
use crate::time::{Clock, Time, split_offset};

/// `08:30`, or one of the calendar's named times: `sunrise`, `sunrise+00:30`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(from = "String", into = "String")]
pub enum TimeOfDay {
    Clock(Clock),
    Named { name: Id, offset: Time },
}

impl TimeOfDay {
    pub fn clock(&self) -> Option<Clock> {
        if let Self::Clock(clock) = self { Some(*clock) } else { None }
    }

    pub fn name(&self) -> Option<&Id> {
        if let Self::Named { name, .. } = self { Some(name) } else { None }
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Clock(clock) => clock.fmt(f),
            Self::Named { name, offset } => match Clock::after_midnight(offset.abs()).filter(|_| *offset != 0) {
                Some(clock) => write!(f, "{name}{}{clock}", if *offset < 0 { '-' } else { '+' }),
                None => name.fmt(f),
            },
        }
    }
}

impl From<String> for TimeOfDay {
    fn from(text: String) -> Self {
        Clock::parse(&text).map(Self::Clock).unwrap_or_else(|| {
            let (name, offset) = split_offset(&text);
            Self::Named { name: name.into(), offset }
        })
    }
}

impl From<TimeOfDay> for String {
    fn from(time: TimeOfDay) -> Self {
        time.to_string()
    }
}

/// An entry of `calendar.times`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum NamedTimeDef {
    AllYear(Clock),
    /// By season, or under `default`.
    BySeason(std::collections::BTreeMap<String, Clock>),
}
