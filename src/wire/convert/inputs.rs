use super::actions::wire_point;
use crate::time::Time;
use crate::wire;
use crate::wire::input::Kind;
use crate::world::Input;
use crate::world::written::{self, Written};

/// None for an input of no kind, or of one that a newer client knows.
pub fn input(wire::Input { at, kind }: wire::Input) -> Option<Input> {
    let npc = |wire::NpcRef { npc_id }| written::Npc { npc_id };
    let slot = |wire::PlayerSlot { player_id, item_id, slot }| written::PlayerSlot { player_id, item_id, slot };
    let kind = match kind? {
        Kind::Embody(it) => Written::Embody(npc(it)),
        Kind::Release(it) => Written::Release(npc(it)),
        Kind::Despawn(it) => Written::Despawn(npc(it)),
        Kind::Suspend(it) => Written::Suspend(npc(it)),
        Kind::Resume(it) => Written::Resume(npc(it)),
        Kind::ClaimSlot(it) => Written::ClaimSlot(slot(it)),
        Kind::FreeSlot(it) => Written::FreeSlot(slot(it)),
        Kind::Report(wire::Report { npc_id, sequence, failed, reason }) => {
            Written::Report(written::Report { npc_id, sequence, failed, reason })
        }
        Kind::Moved(wire::Moved { npc_id, item_id, object_id, location_id, position, map_position }) => {
            Written::Moved(written::Moved {
                npc_id,
                item_id,
                object_id,
                location_id,
                position: position.map(wire_point),
                map_position: map_position.map(wire_point),
            })
        }
        Kind::SetFact(wire::SetFact { fact_id, value, npc_id, until, clear }) => {
            Written::SetFact(written::SetFact { fact_id, value, npc_id, until: given(until), clear })
        }
        Kind::AssignSchedule(wire::AssignSchedule { npc_id, schedule_id, until }) => {
            Written::AssignSchedule(written::AssignSchedule { npc_id, schedule_id, until: given(until) })
        }
        Kind::Spawn(wire::Spawn { npc_id, location_id, position }) => {
            Written::Spawn(written::Spawn { npc_id, location_id, position: position.map(wire_point) })
        }
        Kind::AddItem(wire::AddItem { item_json }) => Written::AddItem(written::AddItem { item_json }),
        Kind::RemoveItem(wire::RemoveItem { item_id }) => Written::RemoveItem(written::RemoveItem { item_id }),
        Kind::Interrupt(it) => {
            let wire::Interrupt {
                interrupt_id, npc_ids, priority, chain_id, location_id, mark_group_id, item_id, ..
            } = it;
            let deadline = given(it.deadline);
            Written::Interrupt(written::Interrupt {
                interrupt_id,
                npc_ids,
                priority,
                chain_id,
                location_id,
                mark_group_id,
                item_id,
                deadline,
                location_ids: it.location_ids,
                gait: it.gait,
            })
        }
        Kind::EndInterrupt(wire::EndInterrupt { interrupt_id, npc_ids }) => {
            Written::EndInterrupt(written::EndInterrupt { interrupt_id, npc_ids })
        }
        Kind::Subscribe(wire::Subscribe { npc_ids, location_ids, everyone, unsubscribe, stations }) => {
            Written::Subscribe(written::Subscribe { npc_ids, location_ids, everyone, unsubscribe, stations })
        }
        Kind::ResetPatrol(it) => Written::ResetPatrol(npc(it)),
        Kind::RemoveObject(wire::RemoveObject { object_id }) => {
            Written::RemoveObject(written::RemoveObject { object_id })
        }
        Kind::SetNeed(wire::SetNeed { npc_id, need_id, level }) => {
            Written::SetNeed(written::SetNeed { npc_id, need_id, level })
        }
        Kind::EditWorld(wire::EditWorld { content_json, remove }) => {
            let removal = |wire::Removal { kind, id, heir_id }| written::Removal { kind, id, heir_id };
            Written::EditWorld(written::EditWorld { content_json, remove: remove.into_iter().map(removal).collect() })
        }
        Kind::SetPlaces(wire::SetPlaces { npc_id, places }) => {
            Written::SetPlaces(written::SetPlaces { npc_id, places })
        }
        Kind::Hold(wire::Hold { npc_id, face_object_id, deadline }) => {
            Written::Hold(written::Hold { npc_id, face_object_id, deadline: given(deadline) })
        }
        Kind::Unhold(it) => Written::Unhold(npc(it)),
        Kind::SetTimeScale(wire::SetTimeScale { time_scale }) => {
            Written::SetTimeScale(written::SetTimeScale { time_scale })
        }
        Kind::SetViewer(wire::SetViewer { viewer_id, location_id, map_position, radius }) => {
            Written::SetViewer(written::SetViewer {
                viewer_id,
                location_id,
                map_position: map_position.map(wire_point),
                radius,
            })
        }
        Kind::RemoveViewer(wire::RemoveViewer { viewer_id }) => {
            Written::RemoveViewer(written::RemoveViewer { viewer_id })
        }
        Kind::DropClient(wire::DropClient { client_id }) => Written::DropClient(written::DropClient { client_id }),
        Kind::Resync(wire::Resync {}) => Written::Resync(written::Resync {}),
    };
    Some(Input { at: given(at), kind: kind.into() })
}

fn given(time: Time) -> Option<Time> {
    (time != 0).then_some(time)
}
