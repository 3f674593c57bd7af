use super::actions::wire_point;
use crate::server::wire::{self, input::Kind};
use crate::time::Time;
use crate::world::{Input, InputKind, kinds};

/// None for an input of no kind, or of one that a newer client knows.
pub fn input(wire::Input { at, kind }: wire::Input) -> Option<Input> {
    let npc = |wire::NpcRef { npc_id }| kinds::Npc { npc_id };
    let slot = |wire::PlayerSlot { player_id, item_id, slot }| kinds::PlayerSlot { player_id, item_id, slot };
    let kind = match kind? {
        Kind::Embody(it) => InputKind::Embody(npc(it)),
        Kind::Release(it) => InputKind::Release(npc(it)),
        Kind::Despawn(it) => InputKind::Despawn(npc(it)),
        Kind::Suspend(it) => InputKind::Suspend(npc(it)),
        Kind::Resume(it) => InputKind::Resume(npc(it)),
        Kind::ClaimSlot(it) => InputKind::ClaimSlot(slot(it)),
        Kind::FreeSlot(it) => InputKind::FreeSlot(slot(it)),
        Kind::Report(wire::Report { npc_id, sequence, failed, reason }) => {
            InputKind::Report(kinds::Report { npc_id, sequence, failed, reason })
        }
        Kind::Moved(wire::Moved { npc_id, item_id, object_id, location_id, position }) => {
            InputKind::Moved(kinds::Moved {
                npc_id,
                item_id,
                object_id,
                location_id,
                position: position.map(wire_point),
            })
        }
        Kind::SetFact(wire::SetFact { fact_id, value, npc_id, until, clear }) => {
            InputKind::SetFact(kinds::SetFact { fact_id, value, npc_id, until: given(until), clear })
        }
        Kind::AssignSchedule(wire::AssignSchedule { npc_id, schedule_id, until }) => {
            InputKind::AssignSchedule(kinds::AssignSchedule { npc_id, schedule_id, until: given(until) })
        }
        Kind::Spawn(wire::Spawn { npc_id, location_id, position }) => {
            InputKind::Spawn(kinds::Spawn { npc_id, location_id, position: position.map(wire_point) })
        }
        Kind::AddItem(wire::AddItem { item_json }) => InputKind::AddItem(kinds::AddItem { item_json }),
        Kind::RemoveItem(wire::RemoveItem { item_id }) => InputKind::RemoveItem(kinds::RemoveItem { item_id }),
        Kind::Interrupt(it) => {
            let wire::Interrupt {
                interrupt_id, npc_ids, priority, chain_id, location_id, mark_group_id, item_id, ..
            } = it;
            let deadline = given(it.deadline);
            InputKind::Interrupt(kinds::Interrupt {
                interrupt_id,
                npc_ids,
                priority,
                chain_id,
                location_id,
                mark_group_id,
                item_id,
                deadline,
            })
        }
        Kind::EndInterrupt(wire::EndInterrupt { interrupt_id, npc_ids }) => {
            InputKind::EndInterrupt(kinds::EndInterrupt { interrupt_id, npc_ids })
        }
        Kind::Subscribe(wire::Subscribe { npc_ids, location_ids, everyone, unsubscribe }) => {
            InputKind::Subscribe(kinds::Subscribe { npc_ids, location_ids, everyone, unsubscribe })
        }
        Kind::ResetPatrol(it) => InputKind::ResetPatrol(npc(it)),
        Kind::RemoveObject(wire::RemoveObject { object_id }) => {
            InputKind::RemoveObject(kinds::RemoveObject { object_id })
        }
        Kind::SetNeed(wire::SetNeed { npc_id, need_id, level }) => {
            InputKind::SetNeed(kinds::SetNeed { npc_id, need_id, level })
        }
        Kind::Resync(wire::Resync {}) => InputKind::Resync(kinds::Resync {}),
    };
    Some(Input { at: given(at), kind })
}

fn given(time: Time) -> Option<Time> {
    (time != 0).then_some(time)
}
