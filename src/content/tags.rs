//! The tags that the engine has, as the content's `vocabulary` declares them.

use std::collections::HashSet;

use super::defs::VocabularyDef;
use super::names::{AnimationTagId, InteractionTagId};
use super::{Id, Names};

/// A list that is not declared is None, and any tag of its kind will do.
#[derive(Debug, Default)]
pub struct DeclaredTags {
    pub animations: Option<Names<AnimationTagId>>,
    pub interactions: Option<Names<InteractionTagId>>,
    /// The leading segments of the interaction tags: `Seat` for `Seat.Bench`.
    pub families: HashSet<String>,
}

impl DeclaredTags {
    pub fn of(def: &VocabularyDef) -> Self {
        let families = |tag: &'_ Id| tag.match_indices('.').map(|(end, _)| tag[..end].to_owned()).collect::<Vec<_>>();
        Self {
            animations: def.animation_tags.as_ref().map(|tags| tags.iter().collect()),
            interactions: def.interaction_tags.as_ref().map(|tags| tags.iter().collect()),
            families: def.interaction_tags.iter().flatten().flat_map(families).collect(),
        }
    }
}
