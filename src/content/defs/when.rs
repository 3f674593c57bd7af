use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::TimeOfDay;
use crate::content::{FactValue, Id};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct WhenDef {
    pub days: Option<Vec<Id>>,
    pub seasons: Option<Vec<Id>>,
    pub dates: Option<Vec<i32>>,
    pub every: Option<Every>,
    pub facts: Option<BTreeMap<String, FactTestDef>>,
    pub chance: Option<f64>,
    pub any: Option<Vec<WhenDef>>,
    pub not: Option<Box<WhenDef>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Every {
    pub days: i64,
    pub offset: i64,
}

impl Every {
    pub fn includes(self, day: i64) -> bool {
        (day - self.offset).checked_rem(self.days) == Some(0)
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum FactTestDef {
    Is(Values),
    Bounds(BoundsDef),
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum Values {
    One(FactValue),
    Many(Vec<FactValue>),
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct BoundsDef {
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub not: Option<Values>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct HoursDef {
    pub start: Option<TimeOfDay>,
    pub end: Option<TimeOfDay>,
    pub when: Option<WhenDef>,
}
