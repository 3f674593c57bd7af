//! A world's state. Each table has private fields, keeps both sides of what it knows, and imports no rule.
//!
//! Saves have types of their own, so a new field needs a place in `save/format.rs`, `export/` and `import/`.

mod changes;
mod claims;
mod clock;
mod counts;
mod facts;
mod free_items;
mod growth;
mod holders;
mod holds;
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
mod presence;
mod queues;
mod road_finder;

mod state;
mod stints;
mod stretches;
mod subscriptions;
mod task;
mod timers;
mod under_way;
mod waste;
mod watchers;

use std::sync::Arc;

pub use changes::{BodyChange, Change, Changes, CompanyChange, Dismount};
pub use claims::{Claims, Posture};
pub use clock::Clock;
pub use counts::{CountIds, Countable, Counts};
pub use facts::Facts;
pub use free_items::Shelves;
pub use holders::{Holder, Holders};
pub use holds::{Hold, Holds};
pub use interrupts::{Interrupt, InterruptTarget, Interrupts};
pub use item_query::{ItemQuery, ItemRequirement};
pub use items::{Items, Slot, Whereabouts};
pub use journey::{Journey, Stop, Stops, delayed};
pub use map::{Map, Object};
pub use meetings::{Attendance, MeetingId, Meetings};
pub use needs::{Gauge, Needs};
pub use npc::{Duty, Npc, Purpose, Source};
pub use npcs::Npcs;
pub use overrides::{Layers, Overrides};
pub use presence::{Presence, Spot, Tie};
pub use queues::{Queues, Ticket, Waiter};
pub use state::{Gathering, State};
pub use stints::{StintEntry, StintLog};
pub use stretches::{Scheduled, Stretches};
pub use subscriptions::{Audience, Clients, Subscriptions};
pub use task::{Aim, BranchFrame, Choice, Cursor, Leg, Pacing, Purchase, Stage, Target, Task, Variables, Via};
pub use under_way::{ActionList, Bookmark, ChosenLocation, KeptStay, Occasion, OpenLap, PatrolProgress, UnderWay};
pub use waste::WasteLog;
pub use watchers::{Subject, Watchers};

use crate::content::compile::edit::{Own, Swap};
use crate::content::{Content, Edited, NpcId, References, Rows, Schedule, ScheduleId, SharedSchedules};
use crate::time::Time;
use crate::uncopied::Uncopied;
use crate::world::api::advance::Counters;
use crate::world::api::settings::Settings;

#[derive(Clone)]
pub struct Tables {
    pub content: Arc<Content>,
    pub settings: Settings,
    pub clock: Clock,
    pub npcs: Npcs,
    pub map: Map,
    pub schedules: Rows<ScheduleId, Schedule>,
    pub items: Items,
    pub claims: Claims,
    pub queues: Queues,
    pub facts: Facts,
    pub counts: Counts,
    /// The schedules that the game has given to NPCs, in place of the content's.
    pub assignments: Overrides<NpcId, ScheduleId>,
    pub needs: Needs,
    pub interrupts: Interrupts,
    pub holds: Holds,
    /// In place of the content's.
    pub own_time_scale: Option<f64>,
    /// Whether it has ever had an edit of its own. Until then, the content's indexes tell all.
    pub is_edited: bool,

    // These follow from the others, and are not saved.
    pub meetings: Meetings,
    pub presence: Presence,
    pub references: References,
    pub shared_schedules: Arc<SharedSchedules>,
    pub watchers: Watchers,
    /// Those who wait for a chain's requirement, by the facts that it reads. Some may no longer wait.
    pub standing_by: Watchers,
    /// Those who are about to travel in company, by their partners.
    pub parties: Watchers,
    /// Whether some condition may have a `chance`.
    pub has_chances: bool,
    pub stretches: Stretches,
    /// Whether some action of the content depends on what the other holders of an item are doing.
    pub are_holders_watched: bool,

    // These are for the game link.
    pub subscriptions: Subscriptions,
    /// For `reached_station`.
    pub station_subscriptions: Subscriptions,
    pub changes: Changes,
    pub counters: Counters,

    // These are for whoever looks on.
    pub waste: WasteLog,
    pub stints: Uncopied<Option<Box<StintLog>>>,
    /// How often its people, locations, links or schedules have been edited since it was made or loaded.
    pub edit_count: u64,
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
            counts: Counts::new(&content, now),
            shared_schedules: content.shared.clone(),
            standing_by: Watchers::default(),
            parties: Watchers::default(),
            has_chances: content.indexes().has_chances,
            assignments: Overrides::default(),
            needs: Needs::full(now, npc_count, content.needs.rows.len()),
            interrupts: Interrupts::default(),
            holds: Holds::default(),
            own_time_scale: None,
            is_edited: false,
            schedules: Rows::new(content.schedules.clone()),
            presence: Presence::default(),
            references: References::default(),
            meetings: Meetings::default(),
            watchers: Watchers::default(),
            stretches: Stretches::new(content.schedules.rows.len()),
            are_holders_watched,
            subscriptions: Subscriptions::default(),
            station_subscriptions: Subscriptions::default(),
            changes: Changes::default(),
            counters: Counters::default(),
            waste: WasteLog::default(),
            stints: Uncopied::default(),
            edit_count: 0,
            content,
        }
    }

    #[inline]
    pub fn now(&self) -> Time {
        self.clock.now()
    }

    /// Game seconds for each real second.
    #[inline]
    pub fn time_scale(&self) -> f64 {
        self.own_time_scale.unwrap_or(self.content.time_scale)
    }

    /// For the compiler of edits. Once an edit stays, `fit_to_edits` must follow.
    pub fn own_rows(&mut self) -> Own<'_> {
        let Self { content, map, schedules, npcs, references, .. } = self;
        Own { content, map: map.own_mut(), schedules, npcs: npcs.definitions_mut(), references }
    }

    /// Makes room for new NPCs, and forgets the answers that these changes may have made wrong.
    pub fn fit_to_edits(&mut self, swaps: &[Swap]) {
        self.is_edited = true;
        self.edit_count += 1;
        self.has_chances = true;
        let count = self.npcs.grow();
        self.clock.grow_to(count);
        self.claims.grow_to(count);
        self.needs.grow_to(self.clock.now(), count);
        let mut are_stretches_stale = false;
        for swap in swaps {
            match *swap {
                Swap::Npc(id, ref before) => {
                    if let (Some(log), Some(Edited::Removed)) = (&mut *self.stints, &before.edited) {
                        log.forget(id);
                    }
                    self.references.add_npc(id, self.npcs.definition(id));
                    self.npcs.note_definition(id, &self.content);
                }
                Swap::Schedule(id, _) => {
                    self.references.add_schedule(id, &self.schedules[id]);
                    if self.schedules[id].participants.is_some() || self.shared_schedules.participants(id).is_some() {
                        Arc::make_mut(&mut self.shared_schedules).put(id, &self.schedules[id]);
                    }
                    are_stretches_stale = true;
                }
                Swap::Location(id, _) => {
                    self.map.location(id).into_iter().for_each(|it| self.references.add_location(id, it));
                    self.map.note_location(id);
                }
                Swap::Leg(ends, _) => self.map.note_leg(ends),
            }
        }
        if are_stretches_stale {
            self.stints.iter_mut().for_each(|log| log.forget_blocks());
            self.stretches = Stretches::new(self.schedules.next_key().0 as usize);
        }
    }

    /// About what new tables take, with room for each NPC's timers and task.
    pub fn bytes_at_the_start(content: &Content) -> usize {
        let an_npc = size_of::<Npc>() + size_of::<Task>() + 50 + content.needs.rows.len() * size_of::<Gauge>();
        content.npcs.rows.len() * an_npc + content.indexes().small_slot_count() * size_of::<Holder>()
    }
}
