//! Takes an NPC through its actions: walk after walk, action after action, step after step, and lap after lap.
//!
//! It changes the NPC's own row, and asks a `Performer` for everything else. `rules/runner.rs` performs on the tables,
//! and `fast_forward.rs` on a copy, so an NPC that is stepped and one that is fast-forwarded run the same code.

use crate::content::LocationId;
use crate::content::defs::MountMode;
use crate::time::{NEVER, Time};
use crate::world::actions::behaviour::{Effect, Reach, Stay};
use crate::world::actions::plan::Plan;
use crate::world::actions::{behaviour_of, reach};
use crate::world::api::failure::Cause;
use crate::world::queries::actor::Actor;
use crate::world::queries::cursor::{self, DEFAULT_STAY};
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::{duties, meetings, under_way, walk};
use crate::world::tables::{Aim, BranchFrame, Choice, Cursor, KeptStay, Leg, Npc, Posture, Slot, Stage};

pub trait Performer {
    fn actor(&self) -> Actor<'_>;
    fn npc_mut(&mut self) -> &mut Npc;
    fn request(&mut self, request: Request);
}

/// A change outside the NPC's own row.
pub enum Request {
    /// A stage has begun, and is over at this time.
    EndAt(Time),
    StandUp,
    SitDown(Option<Slot>),
    /// Until the lap is over.
    Claim(Slot),
    /// Whether it chooses again when the items at its location change.
    Track(bool),
    WatchTarget,
    /// A branch is about to begin, and the claims so far outlast it.
    EnterBranch,
    /// Gives up the claims and the purchase of this lap.
    EndLap,
    /// The last step of the block begins.
    ReachStation,
    Effect(Effect),
}

/// What the interpreter has come to.
#[must_use]
pub enum Next {
    /// An action or walk can begin at once.
    Begin,
    /// The same, but only after the queue has been offered what the last lap released.
    NewLap,
    /// Nothing more happens until the stage is over.
    Wait,
    Travel(LocationId),
    /// It needs its first aim at the target.
    Follow,
    /// Its target is outdoors.
    Escort,
    /// It is a host at its last step, and may have to wait for its guests.
    Meet,
    /// A lap can begin once its requirement has been tested. If it `may_wait`, that is after any recount.
    Choose {
        may_wait: bool,
    },
    /// The lap took no time, so the next must wait.
    Pause,
    /// The one lap of a block that runs once is over.
    Done,
    Fail(PlanError),
}

pub fn set_stage(performer: &mut impl Performer, stage: Stage, ends_at: Time) {
    let now = performer.actor().now();
    performer.npc_mut().edit_task(|task| task.enter(stage, now));
    performer.request(Request::EndAt(ends_at));
}

fn wait(performer: &mut impl Performer, stage: Stage, ends_at: Time) -> Next {
    set_stage(performer, stage, ends_at);
    Next::Wait
}

fn go_on_at(performer: &mut impl Performer, cursor: Cursor) -> Next {
    performer.npc_mut().edit_task(|task| task.cursor = cursor);
    set_stage(performer, Stage::Begin, NEVER);
    Next::Begin
}

fn stand_up(performer: &mut impl Performer) {
    if performer.actor().posture() != Posture::Standing {
        performer.request(Request::StandUp);
    }
}

fn apply(performer: &mut impl Performer, effects: Vec<Effect>) {
    effects.into_iter().for_each(|effect| performer.request(Request::Effect(effect)));
}

pub fn enter_step(performer: &mut impl Performer, step: u32) -> Next {
    let actor = performer.actor();
    let (first, now) = (cursor::first_of_step(actor, step), actor.now());
    let is_last = cursor::is_last_step(actor, step);
    let must_meet = is_last && meetings::is_host(actor);
    performer.npc_mut().edit_task(|task| {
        task.lap_since = now;
        task.variables.iter_mut().for_each(|variables| variables.choice = None);
    });
    let next = go_on_at(performer, first);
    if is_last {
        performer.request(Request::ReachStation);
    }
    if must_meet {
        set_stage(performer, Stage::Meet, NEVER);
        return Next::Meet;
    }
    next
}

pub fn enter_branch(performer: &mut impl Performer, frame: BranchFrame) {
    let chain = cursor::branch_chain(performer.actor(), frame);
    performer.request(Request::EnterBranch);
    performer.npc_mut().edit_variables(|variables| {
        variables.branches.push(frame);
        variables.choice.iter_mut().for_each(|choice| choice.is_current = false);
    });
    performer.npc_mut().edit_task(|task| task.cursor = Cursor { chain, action: 0, ..frame.cursor });
}

pub fn start_lap(performer: &mut impl Performer) -> Next {
    let actor = performer.actor();
    let (chain, now, cursor) = (cursor::repeating_chain(actor), actor.now(), actor.npc.cursor());
    let has_a_requirement = cursor::has_a_requirement(actor, chain);
    performer.npc_mut().edit_task(|task| {
        task.lap_since = now;
        if let Some(variables) = &mut task.variables {
            variables.lacking = None;
            let last = variables.choice.filter(|_| has_a_requirement);
            variables.choice = last.map(|choice| Choice { is_current: false, failed: None, ..choice });
        }
    });
    _ = go_on_at(performer, Cursor { chain, action: 0, ..cursor });
    Next::NewLap
}

/// For an action with a `location`: the journey there, and then what it plans.
fn plan_at(scene: &Scene, name: &str) -> Result<Plan, PlanError> {
    let location = scene.location_named(name)?;
    match Plan::at(scene, location, || behaviour_of(scene.action).plan(scene))? {
        Plan::Travel(other) if other != location => {
            let detail = format!("it leads to {}, and not to its `location`", scene.location_name(other));
            Err(PlanError::new(Cause::Unreachable, detail))
        }
        plan => Ok(plan),
    }
}

/// Asks the action for its plan, and follows that as far as it can in this second.
pub fn begin(performer: &mut impl Performer) -> Next {
    let Some(scene) = Scene::current(performer.actor()) else { return Next::Wait };
    if duties::must_choose(scene.actor) {
        return Next::Choose { may_wait: true };
    }
    // On the way to where it left off, it does again only what the rest of the lap may need, such as taking a torch.
    if under_way::resumes_later(&scene) && matches!(reach(&scene), Reach::Own | Reach::Sure) {
        return go_on_after_action(performer);
    }
    if scene.action.mount == MountMode::Unmounted && scene.actor.posture() != Posture::Standing {
        performer.request(Request::StandUp);
        return begin(performer);
    }
    let behaviour = behaviour_of(scene.action);
    let plan = match &scene.action.location {
        None => behaviour.plan(&scene),
        Some(name) => plan_at(&scene, name),
    };
    let plan = plan.and_then(|plan| plan.keeping_its_seat(&scene));
    let aim = plan.as_ref().map_or(Aim::NOTHING, Plan::aim);
    let effects = behaviour.on_begin(&scene, &aim);
    let (cursor, is_tracking) = (scene.cursor, scene.action.update_each_loop);
    let (has_a_target, lap) = (scene.action.target.is_some(), plan.is_ok().then(|| under_way::lap_opened_by(&scene)));
    if let Some(lap) = lap.flatten() {
        performer.npc_mut().under_way_mut().open_lap(lap);
    }
    if has_a_target {
        performer.request(Request::WatchTarget);
    }
    performer.npc_mut().edit_task(|task| task.aim = aim);
    if let Some(slot) = aim.claim() {
        performer.request(Request::Claim(slot));
    }
    apply(performer, effects);
    let plan = match plan {
        Ok(plan) => plan,
        Err(error) => return Next::Fail(error),
    };
    if matches!(plan, Plan::Walk(_) | Plan::StandUp | Plan::Follow(_) | Plan::Escort | Plan::Travel(_)) {
        stand_up(performer);
    }
    match plan {
        Plan::Here(_) | Plan::StandUp => reach_endpoint(performer),
        Plan::Walk(_) => {
            performer.npc_mut().set_beside(None);
            let seconds = walk::seconds(performer.actor());
            approach(performer, seconds, is_tracking)
        }
        Plan::Handle(_) => approach(performer, 0, false),
        Plan::Again => Next::Begin,
        Plan::Escort => Next::Escort,
        Plan::AwaitFullMount => wait(performer, Stage::Await, NEVER),
        Plan::Stop => wait(performer, Stage::Stopped, NEVER),
        Plan::Follow(_) => {
            performer.npc_mut().set_beside(None);
            set_stage(performer, Stage::Follow, NEVER);
            Next::Follow
        }
        Plan::Branch { is_near } => {
            enter_branch(performer, BranchFrame { cursor, is_near, switched_at: None });
            Next::Begin
        }
        Plan::Travel(location) => Next::Travel(location),
    }
}

/// Only the game can say that an embodied NPC has got somewhere, however near that is.
fn approach(performer: &mut impl Performer, seconds: Time, is_tracking: bool) -> Next {
    let (npc, now) = (performer.actor().npc, performer.actor().now());
    if (npc.is_being_placed() && npc.cursor().chain.is_none()) || (seconds == 0 && !npc.is_embodied()) {
        return reach_target(performer);
    }
    if is_tracking {
        performer.request(Request::Track(true));
    }
    wait(performer, Stage::Approach, now + seconds)
}

/// A timer or the game says that the walk, stay or pause is over.
pub fn finish_stage(performer: &mut impl Performer) -> Next {
    match performer.actor().npc.stage() {
        Some(Stage::Approach) => reach_target(performer),
        Some(Stage::Await) => reach_endpoint(performer),
        Some(Stage::Dwell) => finish_action(performer),
        Some(Stage::Pause) => start_lap(performer),
        Some(Stage::Recount | Stage::Standby) => Next::Choose { may_wait: false },
        // The link that it waited for has opened.
        Some(Stage::Travel) => go_on_at(performer, performer.actor().npc.cursor()),
        // A follower that has caught up rests under the same order.
        Some(Stage::Follow) => {
            let npc = performer.npc_mut();
            npc.move_to(npc.aim().goal);
            npc.edit_task(|task| task.aim.goal = None);
            Next::Wait
        }
        _ => Next::Wait,
    }
}

fn reach_target(performer: &mut impl Performer) -> Next {
    performer.request(Request::Track(false));
    let npc = performer.npc_mut();
    let aim = *npc.aim();
    npc.move_to(aim.goal);
    npc.set_beside(aim.target);
    if aim.sits {
        performer.request(Request::SitDown(aim.claim()));
    }
    if let Some(scene) = Scene::current(performer.actor()) {
        let behaviour = behaviour_of(scene.action);
        let (effects, progress) = (behaviour.on_arrival(&scene, &aim), behaviour.progress(&scene));
        if let Some(progress) = progress {
            performer.npc_mut().under_way_mut().note_patrol(progress);
        }
        apply(performer, effects);
    }
    reach_endpoint(performer)
}

/// How long the action stays at its target; `NEVER` is until the block or interrupt gives way.
fn seconds_at_the_target(scene: &Scene) -> Time {
    let Scene { actor, cursor, action } = *scene;
    let is_last = || scene.is_last_action() && !actor.npc.aim().leg.is_followed();
    if cursor.chain.is_none() && is_last() {
        return NEVER;
    }
    match (action.endpoint.as_ref().map(|endpoint| endpoint.duration_seconds), behaviour_of(action).traits(action).stay)
    {
        (Some(Some(seconds)), _) => seconds.into(),
        (_, Stay::Rest)
            if is_last()
                && cursor.chain == cursor::repeating_chain(actor)
                && !cursor::has_a_requirement(actor, cursor.chain)
                && !cursor::runs_once(actor) =>
        {
            NEVER
        }
        (Some(None), _) | (None, Stay::Rest) => DEFAULT_STAY,
        (None, Stay::Seconds(seconds)) => seconds,
    }
}

fn reach_endpoint(performer: &mut impl Performer) -> Next {
    let actor = performer.actor();
    let Some(scene) = Scene::current(actor) else { return Next::Wait };
    let (kept, has_stays) = (under_way::kept_stay(&scene), !actor.npc.under_way().stays().is_empty());
    let list = has_stays.then(|| under_way::list_at(actor, scene.cursor)).flatten();
    match seconds_at_the_target(&scene) {
        seconds if seconds == 0 || kept.is_some_and(|stay| stay.is_done) => finish_action(performer),
        NEVER => exchange_goods(performer).unwrap_or_else(|| {
            // Nothing comes after a stay without end, so the piece of work is over.
            if let Some(list) = list {
                performer.npc_mut().forget(|it| it.forget_stays(|stay| stay.list == list));
            }
            performer.npc_mut().forget_setbacks();
            wait(performer, Stage::Hold, NEVER)
        }),
        // Nobody works for an hour on what is not there.
        _ if let Err(error) = scene.item_to_consume() => Next::Fail(error),
        seconds => {
            // What is left takes a second at least, or its lap would count as an empty one.
            let ends_at = actor.now() + (seconds - kept.map_or(0, |stay| stay.seconds)).max(1);
            wait(performer, Stage::Dwell, ends_at)
        }
    }
}

/// Uses up what the action `consumes`, and makes its `output`. Gives what comes next, if the action cannot go on.
#[inline]
fn exchange_goods(performer: &mut impl Performer) -> Option<Next> {
    let scene = Scene::current(performer.actor()).filter(|it| it.action.exchanges_goods())?;
    let (output, consumed) = (scene.action.output.clone(), scene.item_to_consume());
    match consumed {
        Ok(item) => apply(performer, item.map(Effect::Consume).into_iter().chain(output.map(Effect::Make)).collect()),
        Err(error) => return Some(Next::Fail(error)),
    }
    // An interrupt ends with its item.
    performer.actor().npc.task().is_none().then_some(Next::Wait)
}

/// Goes on to the action's next walk, or else to whatever follows the action.
pub fn finish_action(performer: &mut impl Performer) -> Next {
    let Some(scene @ Scene { actor, mut cursor, action }) = Scene::current(performer.actor()) else {
        return Next::Wait;
    };
    let kept = under_way::kept_stay(&scene).map(|stay| (stay, under_way::has_a_later_part(&scene)));
    let leg = actor.npc.aim().leg;
    let is_cut_short =
        matches!(leg, Leg::Numbered { is_endless: true, .. }) && cursor::fallback_ends_at(actor) <= actor.now();
    if leg.is_followed() && !is_cut_short {
        let npc = performer.npc_mut();
        finish_stay(npc, kept, false);
        npc.edit_task(|task| task.aim = Aim { leg, ..Aim::NOTHING });
        npc.forget_setbacks();
        npc.set_being_placed(false);
        return go_on_at(performer, cursor);
    }
    if is_cut_short && behaviour_of(action).traits(action).is_needed_by_the_rest {
        cursor.action = cursor::actions_at(actor, cursor).len() as u32 - 1;
    } else if action.exchanges_goods()
        && kept.is_none_or(|(stay, _)| !stay.is_done)
        && let Some(next) = exchange_goods(performer)
    {
        finish_stay(performer.npc_mut(), kept.filter(|_| !matches!(next, Next::Fail(_))), true);
        return next;
    }
    finish_stay(performer.npc_mut(), kept, true);
    performer.npc_mut().edit_task(|task| {
        task.aim = Aim::NOTHING;
        task.cursor = cursor;
    });
    go_on_after_action(performer)
}

/// Each part of a piece of work counts as done until the last is.
#[inline]
fn finish_stay(npc: &mut Npc, kept: Option<(KeptStay, bool)>, is_the_actions_last: bool) {
    match kept {
        Some((stay, true)) => {
            npc.under_way_mut().note_stay(KeptStay { seconds: 0, is_done: stay.is_done || is_the_actions_last, ..stay })
        }
        Some((stay, false)) => npc.forget(|it| it.forget_stays(|other| other.list == stay.list)),
        None => {}
    }
}

fn go_on_after_action(performer: &mut impl Performer) -> Next {
    loop {
        let actor = performer.actor();
        let cursor = actor.npc.cursor();
        if cursor.action as usize + 1 < cursor::actions_at(actor, cursor).len() {
            return go_on_at(performer, Cursor { action: cursor.action + 1, ..cursor });
        }
        if let Some(chain) = cursor.chain {
            performer.npc_mut().forget(|it| it.finish_lap(chain));
        }
        let actor = performer.actor();
        match actor.npc.variables().branches.last().copied() {
            Some(frame) if cursor::is_branch_done_once(actor) => {
                performer.npc_mut().edit_variables(|variables| _ = variables.branches.pop());
                performer.npc_mut().edit_task(|task| task.cursor = frame.cursor);
            }
            None if !cursor::is_last_step(actor, cursor.step) => return enter_step(performer, cursor.step + 1),
            _ => return finish_lap(performer),
        }
    }
}

fn finish_lap(performer: &mut impl Performer) -> Next {
    performer.request(Request::EndLap);
    let actor = performer.actor();
    if cursor::runs_once(actor) && (actor.npc.is_closing_a_lap() || cursor::fallback_depth(actor).is_none()) {
        // The task is left at the start of a lap, so that stopping it finds nothing half done.
        _ = start_lap(performer);
        return Next::Done;
    }
    if actor.npc.task().is_some_and(|task| task.lap_since == actor.now()) {
        return Next::Pause;
    }
    let has_chosen_it = actor.npc.variables().choice.is_some_and(|choice| choice.failed.is_none());
    if has_chosen_it || actor.npc.cursor().chain == cursor::repeating_chain(actor) {
        performer.npc_mut().forget_setbacks();
    }
    start_lap(performer)
}
