//! Reacting to a target that moves: changing branch, and keeping a pursuit aimed. The second at which either is next
//! needed is worked out, not polled for.

use super::{deferral, following, report, runner, state, stop};
use crate::content::NpcId;
use crate::time::NEVER;
use crate::world::actions::behaviour::Reaction;
use crate::world::actions::behaviour_of;
use crate::world::actions::distance_check::{are_all_targets_elsewhere, is_target_near, next_crossing};
use crate::world::api::view::NpcState;
use crate::world::queries::actor::Actor;
use crate::world::queries::scene::Scene;
use crate::world::queries::sight::subject;
use crate::world::tables::{BodyChange, BranchFrame, Cursor, Stage, Tables};

/// The pursuit under way; or during a pause, those of the chain.
fn pursuits(actor: Actor<'_>) -> impl Iterator<Item = Scene<'_>> {
    let cursor = actor.npc.cursor();
    let actions = match actor.npc.stage() {
        Some(Stage::Approach | Stage::Follow | Stage::Stopped | Stage::Travel) => cursor.action..cursor.action + 1,
        Some(Stage::Pause) => 0..cursor.action + 1,
        _ => 0..0,
    };
    let scenes = actions.filter_map(move |action| Scene::at(actor, Cursor { action, ..cursor }));
    scenes.filter(|scene| behaviour_of(scene.action).traits(scene.action).pursues)
}

/// Tells the table which targets the NPC watches now.
pub fn register(tables: &mut Tables, id: NpcId) {
    let actor = Actor::of(tables, id);
    let branches = actor.npc.variables().branches.iter().filter_map(|frame| Scene::at(actor, frame.cursor));
    let measured = branches.filter_map(|scene| subject(&scene, actor.npc.location()));
    let subjects = measured.chain(pursuits(actor).filter_map(|scene| subject(&scene, None))).collect();
    tables.watchers.watch(id, subjects);
}

/// A journey is not broken off: the NPC looks again when it arrives.
pub fn check_branches(tables: &mut Tables, id: NpcId) {
    if tables.npcs[id].journey_under_way().is_some() || are_all_targets_elsewhere(Actor::of(tables, id)) {
        return;
    }
    deferral::catch_up(tables, id);
    let (actor, now) = (Actor::of(tables, id), tables.now());
    let mut next_look = NEVER;
    for (depth, frame) in actor.npc.variables().branches.iter().enumerate() {
        let Some(scene) = Scene::at(actor, frame.cursor) else { continue };
        match is_target_near(&scene) == frame.is_near {
            true => next_look = next_look.min(next_crossing(&scene)),
            // Sitting down or standing up takes no time, and could cross the threshold for ever within a second.
            false if frame.switched_at == Some(now) => next_look = now + 1,
            false if actor.npc.phase() != NpcState::Retrying => return switch_branch(tables, id, depth),
            false if actor.ends_at() > now + 1 => return tables.clock.set_end(id, now + 1),
            false => return,
        }
    }
    tables.clock.wake_at(id, next_look);
}

fn switch_branch(tables: &mut Tables, id: NpcId, depth: usize) {
    let frame = tables.npcs[id].variables().branches[depth];
    stop::cancel_action(tables, id, if frame.is_near { "its target went away" } else { "its target came near" });
    tables.queues.leave(id);
    tables.npcs.edit(id).edit_variables(|variables| {
        variables.lacking = None;
        variables.branches.truncate(depth + 1);
    });
    stop::undo_lap(tables, id);
    tables.npcs.edit(id).edit_variables(|variables| _ = variables.branches.pop());
    runner::enter_branch(tables, id, BranchFrame { is_near: !frame.is_near, switched_at: Some(tables.now()), ..frame });
    tables.counters.events += 1;
}

pub fn check_pursuits(tables: &mut Tables, id: NpcId) {
    let now = tables.now();
    for cursor in pursuits(Actor::of(tables, id)).map(|scene| scene.cursor).collect::<Vec<_>>() {
        let scene = Scene::at(Actor::of(tables, id), cursor);
        let Some((reaction, next_look)) = scene.and_then(|it| behaviour_of(it.action).look_at_target(&it)) else {
            continue;
        };
        tables.clock.wake_at(id, next_look.max(now + 1));
        tables.counters.events += u64::from(reaction.is_some());
        match reaction {
            None => {}
            Some(Reaction::StartOver) => {
                stop::cancel_action(tables, id, "its target is elsewhere");
                state::begin_soon(tables, id);
            }
            Some(Reaction::Finish) => {
                stop::cancel_action(tables, id, "the action is over");
                runner::finish_action(tables, id);
            }
            Some(Reaction::KeepInStep(journey)) => following::keep_in_step(tables, id, journey),
            Some(Reaction::EndPause) => tables.clock.set_end(id, now + 1),
            Some(Reaction::TakeAim { is_seen_by_the_game }) => {
                runner::take_aim(tables, id);
                let change = if is_seen_by_the_game {
                    BodyChange::WalkRetimed
                } else {
                    BodyChange::OrderInvalid("its target moved")
                };
                report::body(tables, id, change);
            }
        }
    }
}
