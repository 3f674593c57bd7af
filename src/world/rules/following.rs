//! Keeping to a leader who is outdoors. `queries/following.rs` says how.

use super::{report, state, travel};
use crate::content::{LocationId, NpcId};
use crate::time::NEVER;
use crate::world::queries::actor::Actor;
use crate::world::queries::following::{Move, next_move};
use crate::world::queries::scene::Scene;
use crate::world::queries::sight::journey_of_the_target;
use crate::world::tables::{BodyChange, Journey, Leg, Stage, Tables};

/// For a follower at the start of its action. Gives the location that it must travel to, if it can do no better.
pub fn begin(tables: &mut Tables, id: NpcId) -> Option<LocationId> {
    let scene = Scene::current(Actor::of(tables, id))?;
    match next_move(scene.actor, journey_of_the_target(&scene)?) {
        Move::HeadFor(location) => return Some(location),
        Move::Stand(_) | Move::GoOn(_) => enter(tables, id, Stage::Stopped),
        Move::Go(stops) => {
            enter(tables, id, Stage::Travel);
            let here = tables.npcs[id].journey().and_then(Journey::off_road);
            travel::depart(tables, id, Journey::under_way(stops, tables.now()).from(here));
        }
        Move::Join(journey) if journey.set_out_at().is_some() => {
            enter(tables, id, Stage::Travel);
            travel::depart(tables, id, journey);
        }
        Move::Join(place) => {
            enter(tables, id, Stage::Follow);
            tables.npcs.edit(id).edit_task(|task| task.aim.leg = Leg::Pursuit);
            travel::put_outdoors(tables, id, place);
        }
    }
    None
}

fn enter(tables: &mut Tables, id: NpcId, stage: Stage) {
    let now = tables.now();
    tables.npcs.edit(id).edit_task(|task| {
        task.enter(stage, now);
        task.variables.iter_mut().for_each(|variables| variables.bound_for = None);
    });
    state::end_stage_at(tables, id, NEVER);
}

/// The game sees how the leader goes, so the follower's order stands.
pub fn keep_in_step(tables: &mut Tables, id: NpcId, journey: Journey) {
    let now = tables.now();
    tables.npcs.edit(id).edit_task(|task| task.since = now);
    if journey.set_out_at().is_some() {
        travel::keep_to(tables, id, journey);
        report::body(tables, id, BodyChange::WalkRetimed);
    } else {
        travel::put_outdoors(tables, id, journey);
    }
}
