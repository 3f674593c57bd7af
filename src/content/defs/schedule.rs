use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use strum::IntoStaticStr;

use super::{Action, Meta, Point, TimeOfDay, WhenDef};
use crate::content::{Activities, Id};

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScheduleDef {
    pub id: Id,
    pub extend: Option<Id>,
    pub r#for: Option<ForDef>,
    pub jitter_minutes: Option<f64>,
    pub blocks: Vec<BlockDef>,
    pub allow: Option<Vec<String>>,
    pub meta: Option<Meta>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum ForDef {
    Everyone(Everyone),
    Some(ParticipantsDef),
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Everyone {
    Everyone,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ParticipantsDef {
    pub npcs: Option<Vec<Id>>,
    pub schedules: Option<Vec<Id>>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct BlockDef {
    pub id: Option<Id>,
    pub start: Option<TimeOfDay>,
    pub end: Option<TimeOfDay>,
    pub activity: Id,
    pub location: Option<Id>,
    pub location_choices: Option<Vec<Id>>,
    pub choose: Option<Choose>,
    pub interaction_tag: Option<Id>,
    pub animation_tag: Option<String>,
    pub priority: Option<i32>,
    pub when: Option<WhenDef>,
    pub arrive_by: Option<bool>,
    pub chain: Option<Id>,
    pub once: Option<bool>,
    pub with: Option<Vec<Id>>,
    pub yields_to_needs: Option<YieldsToNeeds>,
    pub position: Option<Point>,
    pub radius: Option<f64>,
    pub allow: Option<Vec<String>>,
    pub meta: Option<Meta>,
}

impl BlockDef {
    /// Its own id, or its activity and start. Empty only in content that has errors.
    pub fn effective_id(&self) -> Id {
        let derived = |start: &TimeOfDay| {
            Id::from(format!("{}-{}", Activities::spelling(&self.activity), start.to_string().replace(':', "")))
        };
        self.id
            .clone()
            .or_else(|| self.start.as_ref().filter(|_| !self.activity.is_empty()).map(derived))
            .unwrap_or_default()
    }
}

/// Which of its `location_choices` an NPC goes to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Choose {
    #[default]
    Random,
    Nearest,
}

/// Which needs may take an NPC away from a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum YieldsToNeeds {
    /// None.
    Never,
    /// Those at their critical level.
    #[default]
    Critical,
    /// Any that has passed its threshold.
    Always,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ActivityDef {
    pub id: Id,
    pub like: Option<Id>,
    pub interaction_tag: Option<Id>,
    pub animation_tag: Option<String>,
    pub requires_reservation: Option<bool>,
    pub steps: Option<Vec<StepDef>>,
    pub meta: Option<Meta>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct StepDef {
    pub action_type: Id,
    pub animation_tag: Option<String>,
    pub actions: Vec<Action>,
}

#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct ChainDef {
    pub id: Id,
    pub actions: Vec<Action>,
    pub when: Option<WhenDef>,
    pub otherwise: Option<Id>,
    pub finally: Option<Id>,
    pub meta: Option<Meta>,
}
