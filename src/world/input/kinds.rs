//! Each kind of input. Scenarios spell them with these same keys.

use serde::Deserialize;

use crate::content::defs::Point;
use crate::time::Time;

macro_rules! inputs {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $(pub $field: $type),*
        }
    )*};
}

// As in proto3, empty text means that a field is not given.
inputs! {
    Npc { npc_id: String }
    Report { npc_id: String, sequence: u64, failed: bool, reason: String }
    /// Of an NPC, an item or one of the game's objects. Without a location it stays in the one it is in.
    Moved { npc_id: String, item_id: String, object_id: String, location_id: String, position: Option<Point> }
    /// Without an NPC it is the world's. `clear` goes back to the default, or to the world's value.
    SetFact { fact_id: String, value: String, npc_id: String, until: Option<Time>, clear: bool }
    /// Without a schedule it goes back to the content's.
    AssignSchedule { npc_id: String, schedule_id: String, until: Option<Time> }
    /// Without a location it is placed by its schedule.
    Spawn { npc_id: String, location_id: String, position: Option<Point> }
    /// The text of one `items` entry.
    AddItem { item_json: String }
    RemoveItem { item_id: String }
    /// Slots count from 1. When claiming, 0 is any; when freeing, all that the player holds.
    PlayerSlot { player_id: String, item_id: String, slot: u32 }
    Interrupt {
        interrupt_id: String, npc_ids: Vec<String>, priority: i32, chain_id: String, location_id: String,
        mark_group_id: String, item_id: String, deadline: Option<Time>
    }
    /// For some of its NPCs, or without any, for all.
    EndInterrupt { interrupt_id: String, npc_ids: Vec<String> }
    Subscribe { npc_ids: Vec<String>, location_ids: Vec<String>, everyone: bool, unsubscribe: bool }
    Resync {}
    RemoveObject { object_id: String }
    /// From 0 to 100.
    SetNeed { npc_id: String, need_id: String, level: f64 }
}
