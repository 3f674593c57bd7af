//! Activities and chains, compiled.

use strum::{EnumString, IntoStaticStr};

use super::defs::{Action, Meta};
use super::fingerprint::StepsPrint;
use super::{ActivityId, Id, Table};

/// The built-in activities, which every other word behaves as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum ActivityKind {
    /// Work at a station.
    Work,
    /// Sit down and eat.
    Eat,
    /// Sleep in a bed.
    Sleep,
    /// Keep company. Also spelt `visit`.
    #[strum(to_string = "social", serialize = "visit")]
    Social,
    /// Stay at the location.
    Idle,
    /// Go to the location's entrance.
    Travel,
    /// Perform at a tagged object.
    Custom,
    /// Go to the location, and be out of the world until the next block.
    Away,
}

/// The built-in activities as the content changed them, then the content's own words.
pub type Activities = Table<ActivityId, Activity>;

impl ActivityKind {
    /// The one that an entry of `activities` with this id changes. An entry called `away` is a word of the content's own.
    pub(crate) fn changed_by(id: &str) -> Option<Self> {
        id.parse().ok().filter(|kind| *kind != Self::Away)
    }
}

impl Activities {
    /// The one spelling of an activity word.
    pub fn spelling(word: &str) -> &str {
        word.parse::<ActivityKind>().map_or(word, |kind| kind.into())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Activity {
    pub kind: ActivityKind,
    /// For blocks that give none.
    pub interaction_tag: Option<Id>,
    pub requires_reservation: bool,
    pub steps: Vec<StepTemplate>,
    pub(super) steps_print: StepsPrint,
}

/// A step, before a block gives it a tag and a duration.
#[derive(Clone, Debug, PartialEq)]
pub struct StepTemplate {
    pub action_type: Id,
    pub animation_tag: Option<String>,
    /// Shared with the activities that are `like` this one.
    pub actions: std::sync::Arc<Vec<Action>>,
}

/// Actions that run in order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chain {
    /// Its name.
    pub id: Id,
    /// With their defaults filled in.
    pub actions: Vec<Action>,
    /// Its requirement, as the JSON of its `when`.
    pub when_json: Option<String>,
    /// In a step: its requirement does not hold at the time that was asked about.
    pub is_ruled_out: bool,
    /// The chain to try when an action fails, or the requirement does not hold.
    pub otherwise: Option<Id>,
    /// The chain to run once if this one is cut short in mid-lap, and will not go on next.
    pub finally: Option<Id>,
    /// The designer's own strings.
    pub meta: Meta,
}

impl Chain {
    /// The chains that this one can hand over to.
    pub(crate) fn leads_to(&self) -> impl Iterator<Item = &Id> {
        self.actions.iter().flat_map(Action::branches).chain(&self.otherwise).chain(&self.finally)
    }
}
