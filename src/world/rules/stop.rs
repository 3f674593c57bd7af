//! Stopping an action or a whole task. Nothing that is stopped leaves a claim behind.

use super::{claims, deferral, goods, report, state, travel};
use crate::content::{ItemId, NpcId};
use crate::time::NEVER;
use crate::world::actions::behaviour_of;
use crate::world::queries::actor::Actor;
use crate::world::queries::scene::Scene;
use crate::world::queries::{under_way, walk};
use crate::world::tables::{Aim, BodyChange, Bookmark, Stage, State, Tables};

/// Stops the journey or the action under way. The task stays, at the start of that action.
pub fn cancel_action(tables: &mut Tables, id: NpcId, reason: &'static str) {
    deferral::catch_up(tables, id);
    report::body(tables, id, BodyChange::OrderInvalid(reason));
    report::change_of_company(tables, id);
    if tables.npcs[id].task().is_some() {
        tables.queues.stop_tracking(id);
        leave_the_stage(tables, id);
    }
    travel::halt(tables, id, tables.now());
    if tables.npcs[id].is_held() {
        tables.holds.set_stage_end(id, NEVER);
    }
    tables.clock.set_end(id, NEVER);
}

fn leave_the_stage(tables: &mut Tables, id: NpcId) {
    let actor = Actor::of(tables, id);
    let stage = actor.npc.stage();
    let is_under_way =
        matches!(stage, Some(Stage::Approach | Stage::Dwell | Stage::Hold | Stage::Await | Stage::Follow));
    if let Some(scene) = Scene::current(actor).filter(|_| is_under_way) {
        let behaviour = behaviour_of(scene.action);
        let target = actor.npc.aim().item().filter(|_| behaviour.traits(scene.action).frees_its_target);
        // A walk that ends in this very second has reached its goal.
        let has_arrived = stage == Some(Stage::Approach) && !actor.npc.is_embodied() && actor.ends_at() <= actor.now();
        let (position, progress) = (walk::position(actor), behaviour.progress(&scene).filter(|_| has_arrived));
        let bookmark = under_way::bookmark(actor);
        let npc = tables.npcs.edit(id);
        npc.move_to(position);
        if let Some(progress) = progress {
            npc.under_way_mut().note_patrol(progress);
        }
        if bookmark != Bookmark::default() {
            npc.under_way_mut().note(bookmark);
        }
        if let Some(item) = target {
            claims::release_chain_claims_on(tables, id, item);
        }
    }
    tables.npcs.edit(id).edit_task(|task| {
        task.aim = Aim::NOTHING;
        task.stage = Stage::Begin;
    });
}

/// Gives back all that a lap which is cut short has taken.
pub fn undo_lap(tables: &mut Tables, id: NpcId) {
    goods::undo_purchase(tables, id, tables.npcs[id].variables().branches.len());
    claims::release_claims_of_this_lap(tables, id);
}

/// Ends the whole activity. The step's claim and the seat stay, for the caller to keep or release.
pub fn stop_task(tables: &mut Tables, id: NpcId, reason: &'static str) {
    if tables.npcs[id].is_absent() {
        return;
    }
    if tables.waste.is_on() {
        tables.waste.add(under_way::work_at_stake(Actor::of(tables, id)));
    }
    cancel_action(tables, id, reason);
    tables.queues.leave(id);
    goods::undo_purchase(tables, id, 0);
    state::enter(tables, id, State::Undecided);
    claims::release_claims_of_this_lap(tables, id);
}

/// Stops what it is doing and gives up every claim. The caller says what happens next.
pub fn drop_everything(tables: &mut Tables, id: NpcId, reason: &'static str) {
    stop_task(tables, id, reason);
    claims::release_everything(tables, id);
    report::body(tables, id, BodyChange::ActivityEnded);
}

/// Stops what it is doing, and chooses again in this second.
pub fn choose_again(tables: &mut Tables, id: NpcId, reason: &'static str) {
    stop_task(tables, id, reason);
    state::review_soon(&mut tables.clock, &tables.npcs, id);
}

/// Takes an item away from an NPC, which then chooses again.
pub fn evict(tables: &mut Tables, id: NpcId, item: ItemId, reason: &'static str) {
    choose_again(tables, id, reason);
    claims::let_go_of(tables, id, item);
}

/// Stops a traveller, who then finds its way afresh from where it stands.
pub fn break_off_the_journey(tables: &mut Tables, id: NpcId, reason: &'static str) {
    if tables.npcs[id].task().is_some() {
        cancel_action(tables, id, reason);
        state::begin_soon(tables, id);
    } else {
        stop_task(tables, id, reason);
    }
}
