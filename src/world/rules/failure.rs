//! Actions that fail. No failure is silent, and none leaves a claim behind.

use super::{claims, goods, laps, queues, report, state, stop};
use crate::content::{ChainId, NpcId};
use crate::time::{HOUR, MINUTE, Time};
use crate::world::api::failure::{Cause, Failure};
use crate::world::queries::actor::Actor;
use crate::world::queries::cursor::steps;
use crate::world::queries::duties::first_possible;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::tables::{Choice, Cursor, State, Tables, Waiter};

const FIRST_BACK_OFF: Time = MINUTE;
const LONGEST_BACK_OFF: Time = HOUR;

/// Tries the chain's `otherwise`. With none left, the NPC lets go of everything and idles for a while.
pub fn fail(tables: &mut Tables, id: NpcId, error: PlanError) {
    let (cursor, wants_item) = (tables.npcs[id].task().map(|task| task.cursor), error.wants_item);
    if let Some(cursor) = cursor.filter(|_| wants_item) {
        tables.npcs.edit(id).edit_variables(|variables| _ = variables.lacking.get_or_insert(cursor));
    }
    let failure = failure_of(Actor::of(tables, id), error);
    stop::cancel_action(tables, id, "it failed");
    if let Some(cursor) = cursor.filter(|_| failure.cause == Cause::NoMatch) {
        laps::make_goods_again(tables, id, cursor);
    }
    tables.npcs.edit(id).set_last_failure(failure.clone());

    if let Some((chain, depth)) = fallback(Actor::of(tables, id)) {
        let choice = choice_after_a_failure(Actor::of(tables, id), chain, depth);
        let npc = tables.npcs.edit(id);
        npc.edit_variables(|variables| {
            variables.branches.truncate(depth);
            variables.choice = choice;
        });
        npc.edit_task(|task| task.cursor = Cursor { chain: Some(chain), action: 0, ..task.cursor });
        stop::undo_lap(tables, id);
        report::failure(tables, id, &failure);
        return state::begin_soon(tables, id);
    }
    goods::undo_purchase(tables, id, 0);
    claims::release_everything(tables, id);
    if let Some(duty) = tables.npcs[id].duty().filter(|_| wants_item && cursor.is_none()) {
        queues::join(tables, id, duty.location, Waiter::Retrying);
    }
    retry_later(tables, id);
    report::failure(tables, id, &failure);
}

/// None unless a requirement plays a part.
fn choice_after_a_failure(actor: Actor, fallback: ChainId, depth: usize) -> Option<Choice> {
    let (content, variables) = (actor.content(), actor.npc.variables());
    let running = variables.branches.first().map_or(actor.npc.cursor(), |frame| frame.cursor).chain;
    let mut alternatives = running.into_iter().chain([fallback]).flat_map(|it| content.alternatives(it));
    let is_of_a_job = variables.choice.is_some() || alternatives.any(|chain| content.requirement(chain).is_some());
    let duty = if depth == 0 { Some(fallback) } else { running };
    is_of_a_job.then_some(Choice { duty, made_at: actor.now(), is_current: true, failed: running })
}

/// The innermost `otherwise` whose requirement holds, with the number of branches around its chain. A branch that has
/// none fails its action.
fn fallback(actor: Actor) -> Option<(ChainId, usize)> {
    let branches = &actor.npc.variables().branches;
    let running = branches.iter().map(|frame| frame.cursor).chain([actor.npc.task()?.cursor]);
    let otherwise = |cursor: Cursor| actor.content().otherwise(cursor.chain?);
    running.enumerate().filter_map(|(depth, cursor)| Some((first_possible(actor, otherwise(cursor)?)?, depth))).last()
}

pub fn retry_later(tables: &mut Tables, id: NpcId) {
    let (retry_at, mut variables) = (back_off(tables, id), None);
    tables.npcs.edit(id).edit_task(|task| variables = task.variables.take());
    tables.clock.set_end(id, retry_at);
    state::enter(tables, id, State::Retrying(variables));
    laps::give_up_closing(tables, id);
}

/// When to try again. If an action lacked an item, one that comes free ends the wait sooner.
pub fn back_off(tables: &mut Tables, id: NpcId) -> Time {
    if let Some(location) = queues::lacking_search(Actor::of(tables, id)).map(|search| search.location) {
        queues::join(tables, id, location, Waiter::Retrying);
    }
    let setbacks = tables.npcs[id].setbacks();
    tables.npcs.edit(id).set_setbacks(setbacks.saturating_add(1));
    tables.now() + (FIRST_BACK_OFF << setbacks.min(16)).min(LONGEST_BACK_OFF)
}

/// Tells of a failure that stops nothing by itself.
pub fn record(tables: &mut Tables, id: NpcId, failure: Failure) {
    report::failure(tables, id, &failure);
    tables.npcs.edit(id).set_last_failure(failure);
}

pub fn failure_of(actor: Actor, error: PlanError) -> Failure {
    let action = match (Scene::current(actor), actor.npc.state(), steps(actor).first()) {
        (Some(scene), ..) => scene.action.action.into(),
        (None, State::Claiming, Some(step)) => step.action_type.as_str(),
        _ => "navigate",
    };
    Failure { cause: error.cause, action: action.to_owned(), detail: error.detail, time: actor.now() }
}
