//! Whether an NPC's state is one that the rules could have made. No world that they have made is refused here.

use super::reader::Draft;
use crate::time::NEVER;
use crate::world::queries::actor::Actor;
use crate::world::queries::cursor::{action_at, steps};
use crate::world::tables::{Cursor, Holder, Slot, Stage, State, Tables, Whereabouts};

pub fn is_a_free_slot(tables: &Tables, slot: Slot) -> bool {
    let holders = tables.claims.holders(&tables.items, slot.item);
    slot.index < holders.slot_count()
        && holders.get(slot.index) == Holder::NOBODY
        && tables.items.lies_at(slot.item).is_some()
}

/// For an NPC whose row and state are in the table, and who holds nothing yet. Those before it have taken their slots.
pub fn is_sound(actor: Actor, draft: &Draft) -> bool {
    let (tables, npc) = (actor.tables, actor.npc);
    let chain_claims = draft.chain_claims.iter().map(|(slot, _)| *slot);
    let claims = || draft.step_claim.into_iter().chain(draft.posture.seat()).chain(chain_claims.clone());
    let is_about_to_stop = draft.upset.ends_the_task() && !npc.is_absent();
    draft.has_sound_numbers
        && claims().all(|slot| is_a_free_slot(tables, slot) && !npc.is_absent())
        && npc.interrupt().is_none_or(|name| tables.interrupts.has_member(name, actor.id))
        && (is_about_to_stop || has_a_sound_state(actor, draft))
}

fn has_a_sound_state(actor: Actor, draft: &Draft) -> bool {
    let (tables, npc, variables) = (actor.tables, actor.npc, actor.npc.variables());
    let is_an_action = |it: Cursor| (it.step as usize) < steps(actor).len().max(1) && action_at(actor, it).is_some();
    let has_a_purpose = npc.duty().is_some() || npc.interrupt().is_some();
    let suits_its_state = match npc.state() {
        State::Running(task) => {
            has_a_purpose
                && task.since.max(task.lap_since) <= actor.now()
                && is_an_action(task.cursor)
                && (task.cursor.chain.is_some() || !matches!(task.stage, Stage::Recount | Stage::Standby))
                && (task.stage != Stage::Begin || npc.is_held())
        }
        State::Queued => npc.duty().is_some() && draft.ticket.is_some(),
        State::Suspended | State::Despawned => !has_a_purpose,
        State::Waiting | State::AtACrossing | State::NoRoute => npc.duty().is_some(),
        State::Gathering(_) => npc.duty().is_some() && npc.inside().is_some() && !npc.is_held(),
        State::Away => npc.inside().is_some() && npc.interrupt().is_none() && !npc.is_held(),
        State::Travelling => npc.journey().is_some(),
        State::Idle | State::Retrying(_) | State::GaveUp => true,
        State::Undecided => npc.is_held(),
        State::Claiming | State::DeferredSteps { .. } | State::DeferredLoop(_) => false,
    };
    let is_timed = npc.journey_under_way().is_some()
        || matches!(npc.stage(), Some(Stage::Approach | Stage::Dwell | Stage::Pause | Stage::Recount));
    suits_its_state
        && npc.aim().item().is_none_or(|item| tables.items.whereabouts(item) != Whereabouts::Removed)
        && npc
            .aim()
            .claim()
            .is_none_or(|slot| slot.index < tables.claims.holders(&tables.items, slot.item).slot_count())
        && !(is_timed && actor.hold().map_or(draft.ends_at, |hold| hold.stage_ends_at) == NEVER)
        && !(npc.is_held() && npc.journey_under_way().is_some())
        && variables.lacking.into_iter().chain(variables.branches.iter().map(|it| it.cursor)).all(is_an_action)
}
