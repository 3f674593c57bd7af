//! Actions that affect nobody else cost no events.
//!
//! An NPC who walks to the bed that it has claimed, or along a wall and back, is deferred: its row stays as it was when
//! it began. When somebody needs to know how far it has got, the interpreter runs on a copy, and leaps over the rounds
//! that repeat.

use crate::content::defs::{MountMode, Point};
use crate::content::{ActivityKind, NpcId};
use crate::time::{NEVER, TIME_LIMIT, Time};
use crate::world::actions::behaviour::Reach;
use crate::world::actions::{distance_check, reach};
use crate::world::interpreter::{self, Next, Performer, Request};
use crate::world::queries::actor::{Actor, NpcCopy};
use crate::world::queries::scene::Scene;
use crate::world::queries::{counts, cursor, meetings, needs};
use crate::world::tables::{
    Choice, Cursor, Holders, InterruptTarget, Leg, Npc, PatrolProgress, Posture, Stage, State, Tables, Target, Task,
};

/// A patrol that is joined from elsewhere takes a round or two to settle.
const MOST_ROUNDS_TO_SETTLE: usize = 4;

/// For an NPC whose claim is settled: whether nobody could tell if its steps were not stepped.
#[inline]
pub fn may_defer_steps(actor: Actor) -> bool {
    let are_all_sure = || {
        cursor::steps(actor).iter().zip(0..).all(|(template, step)| {
            let scene = |(action, index)| Scene { actor, cursor: Cursor { step, chain: None, action: index }, action };
            template.actions.iter().zip(0..).map(scene).all(|scene| is_sure(&scene))
        })
    };
    // Reaching the last action changes a need's rate, and matters to a meeting or to a body at the same table.
    is_unobserved(actor)
        && actor.block().is_some_and(|block| block.chain.is_none())
        && !actor.npc.is_guest()
        && !meetings::is_host(actor)
        && needs::needs_of(actor).all(|need| needs::restoring_rate(actor, need).is_none())
        && !may_face_a_body(actor)
        && !is_watched_at_its_station(actor)
        && !counts::is_counted_at_its_station(actor)
        && are_all_sure()
}

/// For an NPC at the start of an action: whether it will repeat one round from here on, or come to rest.
pub fn may_defer_loop(actor: Actor) -> bool {
    let Some(task) = actor.npc.task().filter(|task| task.cursor.chain.is_some() && is_unobserved(actor)) else {
        return false;
    };
    let variables = actor.npc.variables();
    let is_for_this_lap = |(_, depth): &(_, usize)| *depth >= variables.branches.len();
    let will_take_time = task.cursor.action == 0 || task.lap_since < actor.now();
    variables.choice.is_none()
        && !cursor::has_a_requirement(actor, task.cursor.chain)
        && !cursor::runs_once(actor)
        // Whether a lap is open must be known without working it out.
        && task.cursor.chain.is_some_and(|chain| actor.content().chains[chain].finally.is_none())
        && is_all_its_own(actor, task.cursor)
        && task.cursor.chain == cursor::repeating_chain(actor)
        && cursor::fallback_depth(actor).is_none()
        && (variables.lacking.is_none() && variables.purchase.is_none())
        && !actor.tables.claims.for_chain(actor.id).iter().any(is_for_this_lap)
        // An interrupt's item takes the site with it when it is moved.
        && actor.interrupt().is_none_or(|it| !matches!(it.target, Some(InterruptTarget::Item(_))))
        && distance_check::are_all_targets_elsewhere(actor)
        && ((will_take_time && is_a_sure_loop(actor)) || Projection::of(actor, task.clone()).settles())
}

/// For an NPC at the start of an action: as it would be had it begun that at `since`. None unless it then repeats one
/// round, or comes to rest, whatever the others do.
pub fn as_if_begun_at(actor: Actor, since: Time) -> Option<NpcCopy> {
    let mut task = Task { since, lap_since: since, ..actor.npc.task()?.clone() };
    let (variables, cursor) = (actor.npc.variables(), task.cursor);
    let repeating = match variables.choice {
        Some(choice) => choice.duty.filter(|_| choice.is_current && variables.branches.is_empty()),
        None => cursor::repeating_chain(actor).filter(|_| !cursor::has_a_requirement(actor, cursor.chain)),
    };
    if repeating.is_none() || cursor.chain != repeating || cursor::runs_once(actor) || !is_all_its_own(actor, cursor) {
        return None;
    }
    // Its requirement is taken to have held all along, so no action is cut short to test that again.
    task.variables.iter_mut().flat_map(|it| &mut it.choice).for_each(|choice| choice.made_at = 2 * TIME_LIMIT);
    let mut copy = Projection::of(actor, task.clone()).settles().then(|| Projection::of(actor, task).catch_up())?;
    copy.npc.edit_task(|task| task.variables.iter_mut().for_each(|it| it.choice = variables.choice));
    Some(copy)
}

/// Whether no action of the cursor's list affects anybody else.
fn is_all_its_own(actor: Actor, cursor: Cursor) -> bool {
    let scene = |(action, index)| Scene { actor, cursor: Cursor { action: index, ..cursor }, action };
    cursor::actions_at(actor, cursor).iter().zip(0..).all(|it| reach(&scene(it)) != Reach::Shared)
}

/// Whether the NPC is deferred, and would leave nothing behind but its position and its seat. If it leaves the location,
/// nobody need work out how far it had got.
#[inline]
pub fn may_forget(actor: Actor) -> bool {
    match actor.npc.state() {
        State::DeferredSteps { .. } => true,
        State::DeferredLoop(_) => is_a_sure_loop(actor) && actor.tables.claims.for_chain(actor.id).is_empty(),
        _ => false,
    }
}

/// Whether the block's chain cannot fail, and each whole lap of it takes time.
fn is_a_sure_loop(actor: Actor) -> bool {
    let (cursor, is_there) = (actor.npc.cursor(), actor.npc.duty().is_some_and(|duty| actor.npc.is_at(duty.location)));
    let actions = cursor::actions_at(actor, cursor);
    let scene = |(action, index)| Scene { actor, cursor: Cursor { action: index, ..cursor }, action };
    is_there
        && actor.npc.variables().branches.is_empty()
        && actions.iter().any(|action| action.endpoint.as_ref().is_some_and(|it| it.duration_seconds > Some(0)))
        && actions.iter().zip(0..).all(|it| is_sure(&scene(it)))
}

#[inline]
fn is_sure(scene: &Scene) -> bool {
    matches!(reach(scene), Reach::Sure | Reach::SureAtItsClaim) && scene.action.mount != MountMode::Keep
}

/// The NPC as it would be had it been stepped up to now. None if it is not deferred.
#[inline]
pub fn caught_up(tables: &Tables, id: NpcId) -> Option<NpcCopy> {
    let actor = Actor::of(tables, id);
    let task = match actor.npc.state() {
        State::DeferredSteps { since } => Task::beginning(Cursor::default(), *since),
        State::DeferredLoop(task) => Task::clone(task),
        _ => return None,
    };
    Some(Projection::of(actor, task).catch_up())
}

/// Reads the NPC as it is now, deferred or not.
pub fn read<T>(tables: &Tables, id: NpcId, read: impl FnOnce(Actor) -> T) -> T {
    read(Actor::with(tables, id, caught_up(tables, id).as_ref()))
}

/// Whether nobody watches it, and no other NPC can take its step's slot away in the middle of a second.
#[inline]
fn is_unobserved(actor: Actor) -> bool {
    let (claim, seat) = (actor.step_claim(), actor.posture().seat());
    let may_be_taken = claim.is_some_and(|it| actor.npc.is_guest() || actor.tables.items.get(it.item).is_portable());
    // Getting off any other seat would free it.
    let is_seat_private = seat.is_none() || (seat == claim && !actor.tables.are_holders_watched);
    !actor.npc.is_embodied() && !actor.npc.is_sought() && !may_be_taken && is_seat_private
}

#[inline]
fn is_watched_at_its_station(Actor { tables, id, npc, .. }: Actor) -> bool {
    !tables.station_subscriptions.is_empty() && !tables.station_subscriptions.covering(&tables.map, id, npc).is_empty()
}

/// An embodied NPC is told in the very second that somebody joins it at its item.
#[inline]
fn may_face_a_body(actor: Actor) -> bool {
    let tables = actor.tables;
    let is_social = || actor.activity().is_some_and(|activity| activity.kind == ActivityKind::Social);
    let Some(claim) = actor.step_claim().filter(|_| tables.npcs.is_anyone_embodied() && is_social()) else {
        return false;
    };
    match tables.claims.holders(&tables.items, claim.item) {
        few @ Holders::Every(_) => few.npcs().any(|npc| tables.npcs[npc].is_embodied()),
        // Looking through them all would cost more than the steps do.
        Holders::Held(..) => true,
    }
}

struct Projection<'a> {
    tables: &'a Tables,
    id: NpcId,
    copy: NpcCopy,
}

/// All that decides how a round goes.
#[derive(PartialEq)]
struct RoundStart {
    cursor: Cursor,
    leg: Leg,
    position: Option<Point>,
    beside: Option<Target>,
    posture: Posture,
    patrols: Vec<PatrolProgress>,
}

enum Halt {
    /// A lap of the chain is over, or a round of a patrol that loops.
    Round,
    /// The stage outlasts the time that was asked for.
    Waiting,
    /// It would need something that is not its own.
    Blocked,
}

impl<'a> Projection<'a> {
    /// For a task that is at the start of an action.
    fn of(actor: Actor<'a>, task: Task) -> Self {
        let now = task.since;
        let copy = NpcCopy { npc: actor.npc.running(task), posture: actor.posture(), ends_at: NEVER, now };
        Self { tables: actor.tables, id: actor.id, copy }
    }

    fn settles(mut self) -> bool {
        for _ in 0..MOST_ROUNDS_TO_SETTLE {
            let (before, began_at) = (self.round_start(), self.copy.now);
            match self.run_round(NEVER - 1) {
                Halt::Round if self.copy.now > began_at && self.round_start() == before => return true,
                Halt::Round => {}
                Halt::Waiting => return self.copy.npc.stage() == Some(Stage::Hold),
                Halt::Blocked => return false,
            }
        }
        false
    }

    /// The timers of a second that is only beginning have not gone off, for this NPC as for any other.
    fn catch_up(mut self) -> NpcCopy {
        let until = self.tables.clock.last_finished_second();
        loop {
            let (before, began_at) = (self.round_start(), self.copy.now);
            if !matches!(self.run_round(until), Halt::Round) {
                return NpcCopy { now: self.tables.now(), ..self.copy };
            }
            let period = self.copy.now - began_at;
            if period > 0 && self.round_start() == before {
                self.leap((until - self.copy.now) / period * period);
            }
        }
    }

    fn leap(&mut self, seconds: Time) {
        let now = self.copy.now;
        self.copy.now += seconds;
        self.copy.npc.edit_task(|task| {
            task.since += seconds;
            task.lap_since += if task.lap_since == now { seconds } else { 0 };
        });
    }

    fn round_start(&self) -> RoundStart {
        let NpcCopy { npc, posture, .. } = &self.copy;
        RoundStart {
            cursor: npc.cursor(),
            leg: npc.aim().leg,
            position: npc.position(),
            beside: npc.beside(),
            posture: *posture,
            patrols: npc.under_way().patrols().to_vec(),
        }
    }

    /// From the start of an action, through whatever ends by `until`.
    fn run_round(&mut self, until: Time) -> Halt {
        let mut next = interpreter::begin(self);
        loop {
            next = match next {
                Next::NewLap => return Halt::Round,
                Next::Begin if matches!(self.copy.npc.aim().leg, Leg::Numbered { next: 0, .. }) => return Halt::Round,
                Next::Begin => interpreter::begin(self),
                Next::Wait => {
                    self.copy.npc.set_being_placed(false);
                    if self.copy.ends_at > until {
                        return Halt::Waiting;
                    }
                    self.copy.now = std::mem::replace(&mut self.copy.ends_at, NEVER);
                    interpreter::finish_stage(self)
                }
                // Only one who is being placed comes to this, and it keeps to the duty that it has now.
                Next::Choose { .. } if let Some(choice) = self.copy.npc.variables().choice => {
                    self.copy.npc.edit_variables(|it| it.choice = Some(Choice { is_current: true, ..choice }));
                    self.copy.npc.edit_task(|task| task.cursor.chain = choice.duty);
                    interpreter::begin(self)
                }
                Next::Travel(_)
                | Next::Follow
                | Next::Escort
                | Next::Meet
                | Next::Choose { .. }
                | Next::Pause
                | Next::Done
                | Next::Fail(_) => {
                    return Halt::Blocked;
                }
            };
        }
    }
}

impl Performer for Projection<'_> {
    #[inline]
    fn actor(&self) -> Actor<'_> {
        Actor::with(self.tables, self.id, Some(&self.copy))
    }

    #[inline]
    fn npc_mut(&mut self) -> &mut Npc {
        &mut self.copy.npc
    }

    #[inline]
    fn request(&mut self, request: Request) {
        let (copy, items) = (&mut self.copy, &self.tables.items);
        match request {
            Request::EndAt(time) => copy.ends_at = time,
            Request::StandUp => {
                copy.npc.move_to(copy.posture.seat().and_then(|seat| items.dismount_position(seat)));
                copy.posture = Posture::Standing;
            }
            Request::SitDown(seat) => {
                copy.npc.move_to(seat.and_then(|seat| items.seat_position(seat)));
                copy.posture = Posture::Seated(seat);
            }
            // A deferred action claims only the slot that its steps hold, and has no target, branch or effect.
            Request::Claim(_)
            | Request::Track(_)
            | Request::WatchTarget
            | Request::EnterBranch
            | Request::EndLap
            | Request::ReachStation
            | Request::Effect(_) => {}
        }
    }
}
