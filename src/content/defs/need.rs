use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Choose, Meta};
use crate::content::Id;

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct NeedDef {
    pub id: Id,
    pub drain_per_hour: f64,
    pub threshold: Option<f64>,
    pub critical: Option<f64>,
    pub satisfied: Option<f64>,
    pub met_by: Vec<WayDef>,
    pub meta: Option<Meta>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct WayDef {
    pub activity: Option<Id>,
    pub location: Option<Id>,
    pub location_choices: Option<Vec<Id>>,
    pub choose: Option<Choose>,
    pub interaction_tag: Option<Id>,
    pub animation_tag: Option<String>,
    pub chain: Option<Id>,
    pub restore_per_hour: f64,
    pub allow: Option<Vec<String>>,
    pub meta: Option<Meta>,
}
