//! What a game tells a world, and how a Rust game makes each kind.

use std::num::NonZeroU32;

use super::input_kind::{InputKind, Interrupt, Movable, OrderResult, Report, SetFact, Subscription, Viewer};
use crate::content::Id;
use crate::content::compile::edit::{Removal, place_named};
use crate::content::defs::Point;
use crate::time::Time;

/// Something that the game tells a world. Each kind has a function here, and is described in the manual's World API.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// When it applies, if that is before the end of its advance.
    pub(crate) at: Option<Time>,
    pub(crate) kind: InputKind,
}

/// Bodies and their orders.
impl Input {
    /// Makes it apply at that time, and not at the end of its advance.
    #[must_use]
    pub fn at(self, time: Time) -> Self {
        Self { at: Some(time), ..self }
    }

    /// From now on the game carries out the NPC's orders.
    pub fn embody(npc: &str) -> Self {
        InputKind::Embody(npc.into()).into()
    }

    /// The NPC is simulated again.
    pub fn release(npc: &str) -> Self {
        InputKind::Release(npc.into()).into()
    }

    /// Adds or moves a viewer, which embodies those inside the location, and those within the radius of the centre. Without
    /// a centre, that is the location's position.
    pub fn set_viewer(viewer: &str, location: Option<&str>, centre: Option<Point>, radius: f64) -> Self {
        InputKind::SetViewer(viewer.into(), Viewer { location: location.map(Id::from), centre, radius }).into()
    }

    /// Ends a viewer.
    pub fn remove_viewer(viewer: &str) -> Self {
        InputKind::RemoveViewer(viewer.into()).into()
    }

    /// The order with that sequence is done.
    pub fn done(npc: &str, sequence: u64) -> Self {
        InputKind::Report(Report { npc: npc.into(), sequence, result: OrderResult::Done }).into()
    }

    /// The order with that sequence could not be done.
    pub fn failed(npc: &str, sequence: u64, reason: &str) -> Self {
        InputKind::Report(Report { npc: npc.into(), sequence, result: OrderResult::failed(reason) }).into()
    }

    /// Something is inside a location. Without one, it is still in the same.
    pub fn moved(what: Movable, location: Option<&str>, position: Option<Point>) -> Self {
        InputKind::Moved { what, location: location.map(Id::from), position }.into()
    }

    /// An NPC or an object is outdoors.
    pub fn moved_outdoors(what: Movable, map_position: Point) -> Self {
        InputKind::MovedOutdoors { what, point: map_position }.into()
    }

    /// Asks for each body's place, activity and open order again.
    pub fn resync() -> Self {
        InputKind::Resync.into()
    }

    /// Asks for departures, arrivals, changes of activity and failures.
    pub fn subscribe(whom: Subscription) -> Self {
        InputKind::Subscribe(whom).into()
    }

    /// Takes a subscription back.
    pub fn unsubscribe(whom: Subscription) -> Self {
        InputKind::Unsubscribe(whom).into()
    }
}

/// What happens to NPCs.
impl Input {
    /// Stops the NPC for a talk, turned to one of the game's objects. Without a deadline it goes on after an hour.
    pub fn hold(npc: &str, faces: Option<&str>, deadline: Option<Time>) -> Self {
        InputKind::Hold { npc: npc.into(), faces: faces.map(Id::from), deadline }.into()
    }

    /// The talk is over.
    pub fn unhold(npc: &str) -> Self {
        InputKind::Unhold(npc.into()).into()
    }

    /// Frees the NPC's claims and stops its orders, as for a fight.
    pub fn suspend(npc: &str) -> Self {
        InputKind::Suspend(npc.into()).into()
    }

    /// The NPC goes back to its interrupt or schedule.
    pub fn resume(npc: &str) -> Self {
        InputKind::Resume(npc.into()).into()
    }

    /// The NPC is gone, until it is spawned.
    pub fn despawn(npc: &str) -> Self {
        InputKind::Despawn(npc.into()).into()
    }

    /// Brings a despawned NPC back. Without a location, it is placed by its schedule.
    pub fn spawn(npc: &str, location: Option<&str>, position: Option<Point>) -> Self {
        InputKind::Spawn { npc: npc.into(), location: location.map(Id::from), position }.into()
    }

    /// Gives the NPC another schedule, for good or until a time. Without one, it goes back to the content's.
    pub fn assign_schedule(npc: &str, schedule: Option<&str>, until: Option<Time>) -> Self {
        InputKind::AssignSchedule { npc: npc.into(), schedule: schedule.map(Id::from), until }.into()
    }

    /// Each place, such as `home`, with its new location. An empty location takes the place away.
    pub fn set_places(npc: &str, places: &[(&str, &str)]) -> Self {
        let places = places.iter().map(|(name, location)| (place_named(name), Id::from(*location))).collect();
        InputKind::SetPlaces { npc: npc.into(), places }.into()
    }

    /// A level is from 0 to 100.
    pub fn set_need(npc: &str, need: &str, level: f64) -> Self {
        InputKind::SetNeed { npc: npc.into(), need: need.into(), level }.into()
    }

    /// The NPC's patrols start again from their first waypoints.
    pub fn reset_patrol(npc: &str) -> Self {
        InputKind::ResetPatrol(npc.into()).into()
    }

    /// Takes NPCs away from their schedules.
    pub fn interrupt(interrupt: Interrupt) -> Self {
        InputKind::Interrupt(interrupt).into()
    }

    /// Ends an interrupt for some of its NPCs, or without any, for all.
    pub fn end_interrupt(interrupt: &str, npcs: &[&str]) -> Self {
        InputKind::EndInterrupt { interrupt: interrupt.into(), npcs: npcs.iter().copied().map(Id::from).collect() }
            .into()
    }
}

/// What happens to the town.
impl Input {
    /// Sets one of the world's facts for good. The value is read by the fact's type. [`SetFact`] can say more.
    pub fn set_fact(fact: &str, value: &str) -> Self {
        SetFact::new(fact, value).into()
    }

    /// From the text of one `items` entry.
    pub fn add_item(json: &str) -> Self {
        InputKind::AddItem(json.to_owned()).into()
    }

    /// Removes an item. Its holders choose again.
    pub fn remove_item(item: &str) -> Self {
        InputKind::RemoveItem(item.into()).into()
    }

    /// One of the game's objects is gone.
    pub fn remove_object(object: &str) -> Self {
        InputKind::RemoveObject(object.into()).into()
    }

    /// A player takes the slot with that number, from 1, or any.
    pub fn claim_slot(player: &str, item: &str, slot: Option<NonZeroU32>) -> Self {
        InputKind::ClaimSlot { player: player.into(), item: item.into(), slot }.into()
    }

    /// A player gives up a slot, all those of an item, or all.
    pub fn free_slot(player: &str, item: Option<&str>, slot: Option<NonZeroU32>) -> Self {
        InputKind::FreeSlot { player: player.into(), item: item.map(Id::from), slot }.into()
    }

    /// Lays content with `npcs`, `locations`, `links`, `items` and `schedules` over this world, and takes things away.
    pub fn edit_world(content_json: &str, remove: &[Removal]) -> Self {
        InputKind::EditWorld { json: content_json.to_owned(), removals: remove.to_vec() }.into()
    }

    /// Game seconds for each real second. Without any, the world goes back to the content's.
    pub fn set_time_scale(time_scale: Option<f64>) -> Self {
        InputKind::SetTimeScale(time_scale).into()
    }
}

impl From<InputKind> for Input {
    fn from(kind: InputKind) -> Self {
        Self { at: None, kind }
    }
}

impl From<SetFact> for Input {
    fn from(change: SetFact) -> Self {
        InputKind::SetFact(change).into()
    }
}
