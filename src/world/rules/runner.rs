//! Runs an activity on the tables: the step's claim, and then whatever the interpreter comes to.

use super::duties::Chosen;
use super::meetings::Guests;
use super::placing::Along;
use super::{
    claims, deferral, duties, failure, following, foresight, goods, items, laps, meetings, placing, queues, report,
    state, stop, travel,
};
use crate::content::{LocationId, NpcId};
use crate::problem::quoted;
use crate::time::NEVER;
use crate::world::actions::behaviour::Effect;
use crate::world::actions::behaviour_of;
use crate::world::api::failure::Cause;
use crate::world::fast_forward::{may_defer_loop, may_defer_steps};
use crate::world::interpreter::{self, Next, Performer, Request};
use crate::world::queries::actor::Actor;
use crate::world::queries::meetings::{is_host, venue};
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::search::Search;
use crate::world::queries::walk;
use crate::world::queries::way::Way;
use crate::world::tables::{BranchFrame, Cursor, Npc, Stage, State, Tables, Task, Waiter, Whereabouts};

/// Performs the interpreter's requests for real.
struct Live<'a> {
    tables: &'a mut Tables,
    id: NpcId,
}

#[derive(PartialEq)]
enum Turn {
    /// An action can begin at once.
    GoesOn,
    Over,
}

/// The NPC goes as far as it can in this second.
#[inline]
pub fn take_turn(tables: &mut Tables, id: NpcId) {
    let mut turn =
        if matches!(tables.npcs[id].state(), State::Claiming) { begin_steps(tables, id) } else { Turn::GoesOn };
    while turn == Turn::GoesOn {
        if tables.npcs[id].is_being_placed() && matches!(placing::take_along(tables, id), Along::ItsLoop) {
            break;
        }
        if may_defer_loop(Actor::of(tables, id)) {
            return deferral::defer_loop(&mut tables.npcs, id);
        }
        turn = run(tables, id, |live| interpreter::begin(live));
    }
    // Deferred steps are placed when they are worked out.
    if !tables.npcs[id].is_deferred() {
        tables.npcs.edit(id).set_being_placed(false);
    }
}

/// The task's walk, stay or pause is over.
pub fn finish_stage(tables: &mut Tables, id: NpcId) {
    tables.queues.leave(id);
    run_then_wait_for_a_turn(tables, id, |live| interpreter::finish_stage(live));
}

/// For an action that has been cancelled, and counts as done.
pub fn finish_action(tables: &mut Tables, id: NpcId) {
    run_then_wait_for_a_turn(tables, id, |live| interpreter::finish_action(live));
}

pub fn enter_branch(tables: &mut Tables, id: NpcId, frame: BranchFrame) {
    interpreter::enter_branch(&mut Live { tables, id }, frame);
    state::begin_soon(tables, id);
}

/// Times a pursuit afresh, from where the NPC and its target are now.
pub fn take_aim(tables: &mut Tables, id: NpcId) {
    let (actor, now) = (Actor::of(tables, id), tables.now());
    let Some(scene) = Scene::current(actor) else { return };
    let ((goal, target), here) = (behaviour_of(scene.action).take_aim(&scene), walk::position(actor));
    let npc = tables.npcs.edit(id);
    npc.move_to(here);
    npc.edit_variables(|variables| variables.last_seen = target);
    npc.edit_task(|task| {
        task.aim.goal = goal;
        task.since = now;
    });
    let is_at_rest = goal.is_none() && npc.stage() == Some(Stage::Follow);
    tables.clock.set_end(id, if is_at_rest { NEVER } else { now + walk::seconds(Actor::of(tables, id)) });
}

#[inline]
fn begin_steps(tables: &mut Tables, id: NpcId) -> Turn {
    claim_for_steps(tables, id);
    if !matches!(tables.npcs[id].state(), State::Claiming) {
        return Turn::Over;
    }
    tables.counters.activities_begun += 1;
    report::activity(tables, id);
    if may_defer_steps(Actor::of(tables, id)) {
        tables.npcs.set_state(id, State::DeferredSteps { since: tables.now() });
        return Turn::Over;
    }
    if let Some(claim) = tables.claims.step_claim(id).filter(|_| tables.npcs[id].is_embodied()) {
        deferral::catch_up_holders(tables, claim.item);
    }
    tables.npcs.set_state(id, State::Running(Box::new(Task::beginning(Cursor::default(), tables.now()))));
    run(tables, id, |live| interpreter::enter_step(live, 0))
}

#[inline]
fn claim_for_steps(tables: &mut Tables, id: NpcId) {
    let actor = Actor::of(tables, id);
    if (actor.npc.is_guest() || is_host(actor)) && venue(actor).is_some() {
        meetings::claim_with_company(tables, id);
    }
    let actor = Actor::of(tables, id);
    let Some(search) = Search::for_step(actor).filter(|_| actor.step_claim().is_none()) else { return };
    let location = search.location;
    match search.best() {
        Ok(slot) => claims::set_step_claim(tables, id, Some(slot)),
        Err(Cause::NoMatch) if tables.items.has_no_authored_items(location) => {}
        Err(Cause::NoFreeSlot) => {
            // Standing up first means that nobody holds one thing while waiting for another.
            claims::release_everything(tables, id);
            queues::join(tables, id, location, Waiter::Queued);
            state::enter(tables, id, State::Queued);
        }
        Err(cause) => failure::fail(tables, id, PlanError::of_search(&search, cause)),
    }
}

fn run_then_wait_for_a_turn(tables: &mut Tables, id: NpcId, interpret: fn(&mut Live) -> Next) {
    if run(tables, id, interpret) == Turn::GoesOn {
        tables.clock.give_turn(id);
    }
}

/// Runs the interpreter once, and does what it comes to.
fn run(tables: &mut Tables, id: NpcId, interpret: fn(&mut Live) -> Next) -> Turn {
    match interpret(&mut Live { tables, id }) {
        Next::Begin => return Turn::GoesOn,
        Next::Travel(location) if let Some(need) = foresight::before_an_errand(Actor::of(tables, id), location) => {
            tables.npcs.edit(id).under_way_mut().set_next_need(Some(need));
            stop::choose_again(tables, id, "the block changed");
        }
        Next::Travel(location) => return travel_for_the_action(tables, id, location),
        Next::Escort => {
            return following::begin(tables, id)
                .map_or(Turn::Over, |location| travel_for_the_action(tables, id, location));
        }
        Next::Meet => match meetings::look_for_guests(tables, id) {
            Guests::AllHere => return begin_at_once(tables, id),
            Guests::Awaited => {}
        },
        Next::Choose { may_wait } => match duties::choose(tables, id, may_wait) {
            Chosen::AChain => return Turn::GoesOn,
            Chosen::Nothing => {}
        },
        Next::Wait => {}
        Next::Done => laps::finish_the_only_one(tables, id),
        Next::NewLap => tables.clock.give_turn(id),
        Next::Follow => take_aim(tables, id),
        Next::Fail(error) => failure::fail(tables, id, error),
        Next::Pause => {
            let retry_at = failure::back_off(tables, id);
            interpreter::set_stage(&mut Live { tables, id }, Stage::Pause, retry_at);
        }
    }
    Turn::Over
}

fn begin_at_once(tables: &mut Tables, id: NpcId) -> Turn {
    interpreter::set_stage(&mut Live { tables, id }, Stage::Begin, NEVER);
    Turn::GoesOn
}

fn travel_for_the_action(tables: &mut Tables, id: NpcId, location: LocationId) -> Turn {
    let Some(way) = travel::plan_journey(tables, id, location) else {
        let detail = format!("there is no route to {}", quoted(tables.map.name(location)));
        failure::fail(tables, id, PlanError::new(Cause::Unreachable, detail));
        return Turn::Over;
    };
    let goes_all_the_way = matches!(&way, Way::Go(stops) if stops.last().is_some_and(|(last, _)| *last == location));
    let bound_for = (!goes_all_the_way).then(|| tables.map.name(location).into());
    if tables.npcs[id].variables().bound_for != bound_for {
        tables.npcs.edit(id).edit_variables(|variables| variables.bound_for = bound_for);
    }
    match way {
        Way::Wait(opens_at) => interpreter::set_stage(&mut Live { tables, id }, Stage::Travel, opens_at),
        Way::Go(stops) => {
            interpreter::set_stage(&mut Live { tables, id }, Stage::Travel, NEVER);
            travel::set_out(tables, id, stops);
            if tables.npcs[id].journey().is_none() {
                return begin_at_once(tables, id);
            }
        }
    }
    Turn::Over
}

impl Performer for Live<'_> {
    #[inline]
    fn actor(&self) -> Actor<'_> {
        Actor::of(self.tables, self.id)
    }

    #[inline]
    fn npc_mut(&mut self) -> &mut Npc {
        self.tables.npcs.edit(self.id)
    }

    #[inline]
    fn request(&mut self, request: Request) {
        let (tables, id) = (&mut *self.tables, self.id);
        let depth = |tables: &Tables| tables.npcs[id].variables().branches.len();
        match request {
            Request::EndAt(time) => state::end_stage_at(tables, id, time),
            Request::StandUp => claims::stand_up(tables, id),
            Request::SitDown(seat) => claims::sit_down(tables, id, seat),
            Request::Claim(slot) => claims::take_for_chain(tables, id, slot),
            Request::Track(true) if let Some(location) = tables.npcs[id].location() => {
                tables.queues.start_tracking(id, location);
            }
            Request::Track(_) => tables.queues.stop_tracking(id),
            Request::WatchTarget => tables.npcs.make_reactive(id),
            Request::EnterBranch => tables.claims.keep_outside_branches(id, depth(tables)),
            Request::EndLap => {
                claims::release_claims_of_this_lap(tables, id);
                let depth = depth(tables);
                goods::take_purchase(&mut tables.npcs, id, depth);
            }
            Request::ReachStation => report::station(tables, id),
            Request::Effect(effect) => apply(tables, id, effect),
        }
    }
}

fn apply(tables: &mut Tables, id: NpcId, effect: Effect) {
    match effect {
        Effect::Take(item) => items::take(tables, id, item),
        Effect::PutDown(item) => goods::put_down(tables, id, item),
        Effect::Trade { item, table } => {
            goods::take_purchase(&mut tables.npcs, id, 0);
            if let on_the_table @ Whereabouts::At(..) = tables.items.whereabouts(table) {
                items::relocate(tables, item, on_the_table);
            }
            report::trade(tables, id, item, table);
        }
        Effect::Make(output) => goods::make(tables, id, output),
        Effect::Consume(item) => items::consume(tables, id, item),
        Effect::SetPurchase(purchase) => tables.npcs.edit(id).edit_variables(|it| it.purchase = Some(purchase)),
        Effect::ReturnGoods => goods::undo_purchase(tables, id, 0),
        Effect::NoteSighting(point) => tables.npcs.edit(id).edit_variables(|it| it.last_seen = point),
        Effect::ForgetTarget => {
            let npc = tables.npcs.edit(id);
            npc.set_beside(None);
            npc.edit_task(|task| task.aim.target = None);
        }
    }
}
