//! Moving an NPC to another state or stage, and saying so.

use super::report;
use crate::content::NpcId;
use crate::time::{NEVER, Time};
use crate::world::api::view::NpcState;
use crate::world::tables::{BodyChange, Clock, Npcs, Stage, State, Tables};

/// An activity is announced once its claim is settled, so entering one says nothing to subscribers.
#[inline]
pub fn enter(tables: &mut Tables, id: NpcId, state: State) {
    let phase = state.phase();
    let before = tables.npcs.set_state(id, state).phase();
    if tables.npcs[id].is_embodied() {
        tell_its_body(tables, id, (phase == NpcState::Away) != (before == NpcState::Away));
    }
    if phase != before && !matches!(phase, NpcState::Undecided | NpcState::Active) {
        report::activity(tables, id);
    }
}

#[inline(never)]
fn tell_its_body(tables: &mut Tables, id: NpcId, has_left_or_come_back: bool) {
    report::body(tables, id, BodyChange::StateChanged);
    if has_left_or_come_back {
        report::body(tables, id, BodyChange::NeedsPlacing);
    }
}

/// For a task whose stage has just changed.
#[inline]
pub fn end_stage_at(tables: &mut Tables, id: NpcId, time: Time) {
    tables.clock.set_end(id, time);
    report::body(tables, id, BodyChange::OrderInvalid("the action is over"));
    report::change_of_company(tables, id);
}

/// The task begins the action at its cursor when its turn comes in this second.
pub fn begin_soon(tables: &mut Tables, id: NpcId) {
    let now = tables.now();
    tables.npcs.edit(id).edit_task(|task| task.enter(Stage::Begin, now));
    end_stage_at(tables, id, NEVER);
    tables.clock.give_turn(id);
}

/// The NPC looks at its schedule again in this second, once all of the second's inputs are in.
pub fn review_soon(clock: &mut Clock, npcs: &Npcs, id: NpcId) {
    if npcs[id].phase() != NpcState::Despawned {
        clock.set_review(id, clock.now());
    }
}
