//! What comes of an embodied NPC's order: it was done, it failed, or the dismount before it took time.

use super::{failure, report, schedule, state, stop, travel};
use crate::content::NpcId;
use crate::time::Time;
use crate::world::api::settings::StuckPolicy;
use crate::world::api::view::NpcState;
use crate::world::queries::actor::Actor;
use crate::world::queries::scene::PlanError;
use crate::world::tables::{BodyChange, Journey, Npc, Npcs, Stage, State, Tables, delayed};

const MOST_FAILED_ORDERS: u8 = 3;

/// Whether the game's report ends what an embodied NPC is doing, and not a timer.
pub fn is_finished_by_the_game(npc: &Npc) -> bool {
    npc.journey_under_way().is_some() || matches!(npc.stage(), Some(Stage::Approach | Stage::Dwell))
}

pub fn done(tables: &mut Tables, id: NpcId) {
    // What should have taken time counts as having done so, even if the game holds its clock still.
    let now = tables.now();
    if tables.clock.ends_at(id) > now {
        let npc = tables.npcs.edit(id);
        npc.edit_task(|task| task.lap_since = task.lap_since.min(now - 1));
        npc.set_early_reports(now, npc.early_reports_at(now).wrapping_add(1));
        allow_switching(&mut tables.npcs, id);
    }
    schedule::finish_stage(tables, id);
}

/// A branch switches once in a second by itself. A move that the game makes may switch it again.
pub fn allow_switching(npcs: &mut Npcs, id: NpcId) {
    if npcs[id].variables().branches.iter().any(|frame| frame.switched_at.is_some()) {
        npcs.edit(id).edit_variables(|it| it.branches.iter_mut().for_each(|frame| frame.switched_at = None));
    }
}

/// The stage's clock starts when the game gets its order, which waits for a dismount.
pub fn start_stage_afresh(tables: &mut Tables, id: NpcId, dismount_sent_at: Time) {
    let npc = &tables.npcs[id];
    let Some(since) = npc.stage_since().filter(|_| is_finished_by_the_game(npc) && !npc.is_held()) else { return };
    let seconds = tables.now() - dismount_sent_at.max(since);
    match npc.journey_under_way() {
        Some(journey) => {
            let later =
                Journey::under_way(delayed(&journey.stops(), seconds), since + seconds).from(journey.off_road());
            travel::keep_to(tables, id, later);
        }
        None => tables.clock.set_end(id, tables.clock.ends_at(id) + seconds),
    }
    tables.npcs.edit(id).edit_task(|task| task.since = since + seconds);
}

/// `finishes_the_stage` is false for an order that lasts until it is cancelled.
pub fn failed(tables: &mut Tables, id: NpcId, sent_at: Time, finishes_the_stage: bool, error: PlanError) {
    let failures = tables.npcs[id].failed_orders().saturating_add(1);
    let keeps_failing = failures >= MOST_FAILED_ORDERS;
    let record =
        |tables: &mut Tables, error| failure::record(tables, id, failure::failure_of(Actor::of(tables, id), error));
    if keeps_failing && tables.settings.policy == StuckPolicy::Teleport && finishes_the_stage {
        record(tables, error);
        tables.npcs.edit(id).set_failed_orders(0);
        report::body(tables, id, BodyChange::NeedsPlacing);
        return schedule::finish_stage(tables, id);
    }
    tables.npcs.edit(id).set_failed_orders(failures);
    // No progress is assumed of an order that failed: its walk has only just begun, and its journey stops where it was.
    let now = tables.now();
    tables.npcs.edit(id).edit_task(|task| task.since = now);
    travel::halt(tables, id, sent_at);
    if keeps_failing {
        record(tables, error);
        stop::drop_everything(tables, id, "it failed");
        state::enter(tables, id, State::GaveUp);
    } else if tables.npcs[id].phase() == NpcState::Travelling {
        record(tables, error);
        failure::retry_later(tables, id);
    } else {
        failure::fail(tables, id, error);
    }
}
