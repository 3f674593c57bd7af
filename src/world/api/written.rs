//! Inputs as messages and scenarios spell them: flat fields, of which an empty one is not given.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Deserializer};

use super::input_kind::{self, InputKind, InterruptTarget, Movable, OrderResult, Subscription};
use crate::content::Id;
use crate::content::compile::edit;
use crate::content::defs::Point;
use crate::motion::Gait;
use crate::time::Time;

macro_rules! inputs {
    ($($name:ident { $($field:ident: $type:ty),* })*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $(pub $field: $type),*
        }
    )*};
}

inputs! {
    Npc { npc_id: String }
    Report { npc_id: String, sequence: u64, failed: bool, reason: String }
    Moved { npc_id: String, item_id: String, object_id: String, location_id: String, position: Option<Point>, map_position: Option<Point> }
    SetFact { fact_id: String, value: String, npc_id: String, until: Option<Time>, clear: bool }
    AssignSchedule { npc_id: String, schedule_id: String, until: Option<Time> }
    Spawn { npc_id: String, location_id: String, position: Option<Point> }
    AddItem { item_json: String }
    RemoveItem { item_id: String }
    PlayerSlot { player_id: String, item_id: String, slot: u32 }
    Interrupt {
        interrupt_id: String, npc_ids: Vec<String>, priority: i32, chain_id: String, location_id: String,
        mark_group_id: String, item_id: String, deadline: Option<Time>, location_ids: Vec<String>, gait: String
    }
    EndInterrupt { interrupt_id: String, npc_ids: Vec<String> }
    Subscribe { npc_ids: Vec<String>, location_ids: Vec<String>, everyone: bool, unsubscribe: bool, stations: bool }
    Resync {}
    RemoveObject { object_id: String }
    SetNeed { npc_id: String, need_id: String, level: f64 }
    EditWorld { content_json: String, remove: Vec<Removal> }
    Removal { kind: String, id: String, heir_id: String }
    SetPlaces { npc_id: String, places: BTreeMap<String, String> }
    Hold { npc_id: String, face_object_id: String, deadline: Option<Time> }
    SetTimeScale { time_scale: f64 }
    SetViewer { viewer_id: String, location_id: String, map_position: Option<Point>, radius: f64 }
    RemoveViewer { viewer_id: String }
    DropClient { client_id: String }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Written {
    Embody(Npc),
    Release(Npc),
    Report(Report),
    Moved(Moved),
    SetFact(SetFact),
    AssignSchedule(AssignSchedule),
    Spawn(Spawn),
    Despawn(Npc),
    Suspend(Npc),
    Resume(Npc),
    AddItem(AddItem),
    RemoveItem(RemoveItem),
    ClaimSlot(PlayerSlot),
    FreeSlot(PlayerSlot),
    Interrupt(Interrupt),
    EndInterrupt(EndInterrupt),
    Subscribe(Subscribe),
    Resync(Resync),
    RemoveObject(RemoveObject),
    SetNeed(SetNeed),
    ResetPatrol(Npc),
    EditWorld(EditWorld),
    SetPlaces(SetPlaces),
    Hold(Hold),
    Unhold(Npc),
    SetTimeScale(SetTimeScale),
    SetViewer(SetViewer),
    RemoveViewer(RemoveViewer),
    DropClient(DropClient),
}

impl<'de> Deserialize<'de> for InputKind {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Written::deserialize(deserializer).map(Self::from)
    }
}

impl From<Written> for InputKind {
    fn from(written: Written) -> Self {
        match written {
            Written::Embody(it) => Self::Embody(it.npc_id.into()),
            Written::Release(it) => Self::Release(it.npc_id.into()),
            Written::Despawn(it) => Self::Despawn(it.npc_id.into()),
            Written::Suspend(it) => Self::Suspend(it.npc_id.into()),
            Written::Resume(it) => Self::Resume(it.npc_id.into()),
            Written::ResetPatrol(it) => Self::ResetPatrol(it.npc_id.into()),
            Written::Report(it) => report(it),
            Written::Moved(it) => moved(it),
            Written::SetFact(it) => Self::SetFact(input_kind::SetFact {
                fact: it.fact_id.into(),
                npc: given(&it.npc_id),
                value: (!it.clear).then_some(it.value),
                until: it.until,
            }),
            Written::AssignSchedule(it) => {
                Self::AssignSchedule { npc: it.npc_id.into(), schedule: given(&it.schedule_id), until: it.until }
            }
            Written::Spawn(it) => {
                Self::Spawn { npc: it.npc_id.into(), location: given(&it.location_id), position: it.position }
            }
            Written::AddItem(it) => Self::AddItem(it.item_json),
            Written::RemoveItem(it) => Self::RemoveItem(it.item_id.into()),
            Written::ClaimSlot(it) => {
                Self::ClaimSlot { player: it.player_id.into(), item: it.item_id.into(), slot: NonZeroU32::new(it.slot) }
            }
            Written::FreeSlot(it) => {
                Self::FreeSlot { player: it.player_id.into(), item: given(&it.item_id), slot: NonZeroU32::new(it.slot) }
            }
            Written::Interrupt(it) => interrupt(it),
            Written::EndInterrupt(it) => {
                Self::EndInterrupt { interrupt: it.interrupt_id.into(), npcs: ids(it.npc_ids) }
            }
            Written::Subscribe(it) => {
                let whom = Subscription {
                    npcs: ids(it.npc_ids),
                    locations: ids(it.location_ids),
                    everyone: it.everyone,
                    stations: it.stations,
                };
                if it.unsubscribe { Self::Unsubscribe(whom) } else { Self::Subscribe(whom) }
            }
            Written::Resync(Resync {}) => Self::Resync,
            Written::EditWorld(it) => edit_world(it),
            Written::SetPlaces(it) => {
                let places = it.places.into_iter().map(|(name, location)| (edit::place_named(&name), location.into()));
                Self::SetPlaces { npc: it.npc_id.into(), places: places.collect() }
            }
            Written::Hold(it) => {
                Self::Hold { npc: it.npc_id.into(), faces: given(&it.face_object_id), deadline: it.deadline }
            }
            Written::Unhold(it) => Self::Unhold(it.npc_id.into()),
            Written::SetTimeScale(it) => Self::SetTimeScale(Some(it.time_scale).filter(|scale| *scale != 0.0)),
            Written::SetViewer(it) => {
                let viewer =
                    input_kind::Viewer { location: given(&it.location_id), centre: it.map_position, radius: it.radius };
                Self::SetViewer(it.viewer_id.into(), viewer)
            }
            Written::RemoveViewer(it) => Self::RemoveViewer(it.viewer_id.into()),
            Written::DropClient(it) => Self::DropClient(it.client_id.into()),
            Written::RemoveObject(it) => Self::RemoveObject(it.object_id.into()),
            Written::SetNeed(it) => Self::SetNeed { npc: it.npc_id.into(), need: it.need_id.into(), level: it.level },
        }
    }
}

fn given(name: &str) -> Option<Id> {
    Some(Id::from(name)).filter(|id| !id.is_empty())
}

fn ids(names: Vec<String>) -> Vec<Id> {
    names.into_iter().map(Id::from).collect()
}

fn report(Report { npc_id, sequence, failed, reason }: Report) -> InputKind {
    let result = if failed { OrderResult::failed(&reason) } else { OrderResult::Done };
    InputKind::Report(input_kind::Report { npc: npc_id.into(), sequence, result })
}

fn moved(it: Moved) -> InputKind {
    let what = match (given(&it.npc_id), given(&it.item_id), given(&it.object_id)) {
        (Some(npc), None, None) => Movable::Npc(npc),
        (None, Some(item), None) => Movable::Item(item),
        (None, None, Some(object)) => Movable::Object(object),
        _ => return InputKind::Malformed("name exactly one of `npc_id`, `item_id` and `object_id`"),
    };
    match (it.map_position, given(&it.location_id), it.position) {
        (None, location, position) => InputKind::Moved { what, location, position },
        (Some(point), None, None) => InputKind::MovedOutdoors { what, point },
        _ => InputKind::Malformed("`map_position` is for outdoors, so it goes without `location_id` and `position`"),
    }
}

fn edit_world(EditWorld { content_json, remove }: EditWorld) -> InputKind {
    let read =
        |it: Removal| Some(edit::Removal { kind: it.kind.parse().ok()?, id: it.id.into(), heir: given(&it.heir_id) });
    match remove.into_iter().map(read).collect() {
        Some(removals) => InputKind::EditWorld { json: content_json, removals },
        None => InputKind::Malformed("the `kind` of a removal is `npc`, `location`, `link`, `item` or `schedule`"),
    }
}

fn interrupt(it: Interrupt) -> InputKind {
    let target = match (given(&it.item_id), given(&it.location_id), given(&it.mark_group_id)) {
        (None, None, None) => None,
        (Some(item), None, None) => Some(InterruptTarget::Item(item)),
        (None, Some(location), Some(group)) => Some(InterruptTarget::Marks { location, group }),
        _ => return InputKind::Malformed("a target is an `item_id`, or a `location_id` with a `mark_group_id`"),
    };
    let Some(gait) = given(&it.gait).map_or(Some(Gait::Normal), |word| Gait::named(&word)) else {
        return InputKind::Malformed("a `gait` is `walk`, `normal` or `sprint`");
    };
    InputKind::Interrupt(input_kind::Interrupt {
        gait,
        locations: ids(it.location_ids),
        id: it.interrupt_id.into(),
        npcs: ids(it.npc_ids),
        priority: it.priority,
        chain: given(&it.chain_id),
        target,
        deadline: it.deadline,
    })
}
