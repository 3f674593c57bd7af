//! What a game can make a world hold is bounded.

use super::{Applied, InputKind, rejected};
use crate::world::World;

const LONGEST_TEXT: usize = 1024;
const LONGEST_ITEM: usize = 64 * 1024;
const MOST_ADDED_ITEMS: usize = 1_000_000;
const MOST_INTERRUPTS: usize = 100_000;
const MOST_WATCHED_LOCATIONS: usize = 1_000_000;
const MOST_MET_LOCATIONS: usize = 10_000;

fn require_within(count: usize, most: usize, what: &str) -> Applied {
    if count <= most { Ok(()) } else { rejected(format!("the limit is {most} {what}")) }
}

impl InputKind {
    /// Whether repeating it can make a world larger than its content would suggest.
    pub fn adds_to_the_world(&self) -> bool {
        match self {
            Self::AddItem(_) | Self::Interrupt(_) | Self::ClaimSlot(_) => true,
            Self::SetFact(it) => !it.clear && !it.npc_id.is_empty(),
            Self::Subscribe(it) => !it.unsubscribe && !it.location_ids.is_empty(),
            _ => false,
        }
    }
}

impl World {
    pub(super) fn require_room_for(&self, input: &InputKind) -> Applied {
        let text =
            |text: &String, field: &str| require_within(text.len(), LONGEST_TEXT, &format!("bytes of `{field}`"));
        match input {
            InputKind::SetFact(it) => text(&it.value, "value"),
            InputKind::ClaimSlot(it) => text(&it.player_id, "player_id"),
            InputKind::AddItem(it) => require_within(it.item_json.len(), LONGEST_ITEM, "bytes of `item_json`")
                .and(require_within(self.state.stock.added.len() + 1, MOST_ADDED_ITEMS, "added items")),
            InputKind::Interrupt(it) => text(&it.interrupt_id, "interrupt_id").and(require_within(
                self.state.interrupts.len() + 1,
                MOST_INTERRUPTS,
                "interrupts at once",
            )),
            InputKind::Subscribe(it) if !it.unsubscribe => {
                it.location_ids.iter().try_for_each(|id| text(id, "location_ids"))?;
                let count = self.subscriptions.locations.len() + it.location_ids.len();
                require_within(count, MOST_WATCHED_LOCATIONS, "subscribed locations")
            }
            _ => Ok(()),
        }
    }

    /// For content that takes locations as they come.
    pub(super) fn require_room_to_meet(&self, name: &str) -> Applied {
        require_within(name.len(), LONGEST_TEXT, "bytes of `location_id`")?;
        require_within(self.state.met_locations.len() + 1, MOST_MET_LOCATIONS, "locations that only the game names")
    }
}
