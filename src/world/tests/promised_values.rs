//! What a game may expect of the facts that it has set and the items that it has named, worked out from its inputs alone.

use std::collections::BTreeSet;

use crate::content::Id;
use crate::time::{NEVER, Time};
use crate::world::api::input_kind::SetFact;
use crate::world::{Input, InputKind, Outcome, World};

#[derive(Default)]
pub struct PromisedValues {
    /// Each value of the world's one fact with its end, in the order that they were set.
    rain: Vec<(String, Time)>,
    known_items: BTreeSet<Id>,
}

impl PromisedValues {
    pub fn learn(&mut self, input: &Input, outcome: &Outcome) {
        match (&input.kind, outcome) {
            (InputKind::SetFact(SetFact { npc: None, value: Some(value), until, .. }), Outcome::Applied) => {
                self.rain.push((value.clone(), until.unwrap_or(NEVER)));
            }
            (InputKind::RemoveItem(item), Outcome::Applied) => _ = self.known_items.insert(item.clone()),
            (InputKind::RemoveItem(item), Outcome::Rejected(why)) => assert!(!self.known_items.contains(item), "{why}"),
            _ => {}
        }
    }

    /// An edit may take an item out of the content, which is no removal.
    pub fn forget_items(&mut self) {
        self.known_items.clear();
    }

    /// The latest value that has not ended counts.
    pub fn check(&mut self, world: &World) {
        self.rain.retain(|(_, until)| *until > world.now());
        assert_eq!(world.facts()[0].1, self.rain.last().map_or("false", |(value, _)| value));
    }
}
