//! A world's state. Each table has private fields, keeps both sides of what it knows, and imports no rule.
//!
//! Saves have types of their own, so a new field needs a place in `save/format.rs`, `export/` and `import/`.

mod changes;
mod claims;
mod clock;
mod facts;
mod free_items;
mod holders;
mod interrupts;
mod item_query;
mod items;
mod journey;
mod map;
mod meetings;
mod needs;
mod npc;
mod npcs;
mod overrides;
mod queues;
mod rows;
mod state;
mod stretches;
mod subscriptions;
mod task;
mod timers;
mod watchers;

use std::sync::Arc;

pub use changes::{BodyChange, Change, Changes, CompanyChange, Dismount};
pub use claims::{Claims, Posture};
pub use clock::Clock;
pub use facts::Facts;
pub use free_items::Shelves;
pub use holders::{Holder, Holders};
pub use interrupts::{Interrupt, InterruptTarget, Interrupts};
pub use item_query::{ItemQuery, ItemRequirement};
pub use items::{Items, Slot, Whereabouts};
pub use journey::{Journey, Stop, Stops, delayed};
pub use map::Map;
pub use meetings::{Attendance, MeetingId, Meetings};
pub use needs::{Gauge, Needs};
pub use npc::{Duty, Npc, Purpose, Source};
pub use npcs::Npcs;
pub use overrides::{Layers, Overrides};
pub use queues::{Queues, Ticket, Waiter};
pub use state::State;
pub use stretches::{Scheduled, Stretches};
pub use subscriptions::Subscriptions;
pub use task::{
    Aim, BranchFrame, Cursor, Leg, Occasion, Pacing, PatrolProgress, Purchase, Stage, Target, Task, Variables,
};
pub use watchers::{Subject, Watchers};

use crate::content::{Content, NpcId, ScheduleId};
use crate::time::Time;
use crate::world::api::advance::Counters;
use crate::world::api::settings::Settings;

pub struct Tables {
    pub content: Arc<Content>,
    pub settings: Settings,
    pub clock: Clock,
    pub npcs: Npcs,
    pub map: Map,
    pub items: Items,
    pub claims: Claims,
    pub queues: Queues,
    pub facts: Facts,
    /// The schedules that the game has given to NPCs, in place of the content's.
    pub assignments: Overrides<NpcId, ScheduleId>,
    pub needs: Needs,
    pub interrupts: Interrupts,

    // These follow from the others, and are not saved.
    pub meetings: Meetings,
    pub watchers: Watchers,
    pub stretches: Stretches,
    /// Whether some action of the content depends on what the other holders of an item are doing.
    pub are_holders_watched: bool,

    // These are for the game link.
    pub subscriptions: Subscriptions,
    pub changes: Changes,
    pub counters: Counters,
}

impl Tables {
    /// Everyone is nowhere, and undecided.
    pub fn new(content: Arc<Content>, settings: Settings, now: Time, are_holders_watched: bool) -> Self {
        let npc_count = content.npcs.rows.len();
        Self {
            settings,
            clock: Clock::new(now, npc_count),
            npcs: Npcs::new(&content),
            map: Map::new(content.clone()),
            items: Items::new(content.clone()),
            claims: Claims::new(content.clone()),
            queues: Queues::default(),
            facts: Facts::default(),
            assignments: Overrides::default(),
            needs: Needs::full(now, npc_count, content.needs.rows.len()),
            interrupts: Interrupts::default(),
            meetings: Meetings::default(),
            watchers: Watchers::default(),
            stretches: Stretches::new(content.schedules.rows.len()),
            are_holders_watched,
            subscriptions: Subscriptions::default(),
            changes: Changes::default(),
            counters: Counters::default(),
            content,
        }
    }

    #[inline]
    pub fn now(&self) -> Time {
        self.clock.now()
    }

    /// About what new tables take, with room for each NPC's timers and task.
    pub fn bytes_at_the_start(content: &Content) -> usize {
        let an_npc = size_of::<Npc>() + size_of::<Task>() + 50 + content.needs.rows.len() * size_of::<Gauge>();
        content.npcs.rows.len() * an_npc + content.indexes().small_slot_count() * size_of::<Holder>()
    }
}
