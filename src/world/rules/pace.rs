//! A new time scale. Everyone keeps their real speed, so what is left of each walk and journey takes another game time.

use super::{deferral, report, state, stop};
use crate::content::NpcId;
use crate::time::{NEVER, Time, whole_seconds};
use crate::world::queries::actor::Actor;
use crate::world::queries::prints;
use crate::world::tables::{BodyChange, Stage, Tables};

const RESCALED: &str = "the time scale changed";

/// Without one, the content's.
pub fn set_time_scale(tables: &mut Tables, scale: Option<f64>) {
    let before = tables.time_scale();
    // A deferred NPC is worked out from where it began, which must be done by the old scale.
    tables.npcs.ids().for_each(|id| deferral::catch_up(tables, id));
    let roads: Vec<Option<u32>> = tables.npcs.ids().map(|id| prints::roads(Actor::of(tables, id))).collect();
    tables.own_time_scale = scale;
    let ratio = tables.time_scale() / before;
    for (id, roads) in tables.npcs.ids().zip(roads).filter(|_| ratio != 1.0) {
        if prints::have_roads_changed(Actor::of(tables, id), roads) {
            stop::break_off_the_journey(tables, id, RESCALED);
        } else if matches!(tables.npcs[id].stage(), Some(Stage::Approach | Stage::Follow)) {
            stretch_the_walk(tables, id, ratio);
        }
        report::body(tables, id, BodyChange::WalkRetimed);
        tables.npcs.mark_dirty(id);
        // The time to set out for an `arrive_by` block has moved.
        state::review_soon(&mut tables.clock, &tables.npcs, id);
    }
}

/// Both what lies behind and what lies ahead, so that the NPC stays where it is.
fn stretch_the_walk(tables: &mut Tables, id: NpcId, ratio: f64) {
    let hold = tables.holds.get(id).map(|hold| (hold.since, hold.stage_ends_at));
    let (now, ends_at) = hold.unwrap_or((tables.now(), tables.clock.ends_at(id)));
    if ends_at == NEVER || ends_at <= now {
        return;
    }
    let stretched = |seconds: Time| whole_seconds(seconds as f64 * ratio);
    tables.npcs.edit(id).edit_task(|task| task.since = now - stretched(now - task.since));
    let ends_at = now + stretched(ends_at - now).max(1);
    if hold.is_some() {
        tables.holds.set_stage_end(id, ends_at);
    } else {
        tables.clock.set_end(id, ends_at);
    }
    if tables.npcs[id].stage() == Some(Stage::Approach) {
        report::body(tables, id, BodyChange::OrderInvalid(RESCALED));
    }
}
