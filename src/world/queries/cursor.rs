//! Which actions an NPC runs, and what follows the one at a cursor.

use std::sync::LazyLock;

use super::actor::Actor;
use crate::content::defs::{Action, ActionKind, Look};
use crate::content::{ChainId, StepTemplate};
use crate::time::{MINUTE, NEVER, Time};
use crate::world::tables::{BranchFrame, Cursor};

/// For an endpoint with no duration of its own, and for an endless action in a fallback.
pub const DEFAULT_STAY: Time = 5 * MINUTE;

/// What an interrupt without a chain does. Without a target it skips the first.
static ATTEND: LazyLock<[Action; 2]> = LazyLock::new(|| {
    [ActionKind::GoToInterruptTarget, ActionKind::Idle].map(|action| Action {
        action,
        look: Look::FaceInterruptTarget,
        ..Action::default()
    })
});

/// None in an interrupt.
#[inline]
pub fn steps(actor: Actor<'_>) -> &[StepTemplate] {
    actor.activity().map_or(&[], |activity| &activity.steps)
}

/// The list that the cursor is in.
#[inline]
pub fn actions_at(actor: Actor<'_>, cursor: Cursor) -> &[Action] {
    match cursor.chain {
        Some(chain) => &actor.content().chains[chain].actions,
        None if let Some(activity) = actor.activity() => {
            activity.steps.get(cursor.step as usize).map_or(&[], |step| &step.actions)
        }
        None => &ATTEND[usize::from(actor.interrupt().is_none_or(|it| it.target.is_none()))..],
    }
}

#[inline]
pub fn action_at(actor: Actor<'_>, cursor: Cursor) -> Option<&Action> {
    actions_at(actor, cursor).get(cursor.action as usize)
}

#[inline]
pub fn is_last_step(actor: Actor, step: u32) -> bool {
    step as usize + 1 >= steps(actor).len()
}

/// The chain of the block or interrupt, as against those that it branches to or falls back on.
#[inline]
pub fn main_chain(actor: Actor) -> Option<ChainId> {
    actor.block().map_or_else(|| actor.interrupt()?.chain, |block| block.chain)
}

/// A block's chain takes the place of its last step's actions.
pub fn first_of_step(actor: Actor, step: u32) -> Cursor {
    Cursor { step, chain: main_chain(actor).filter(|_| is_last_step(actor, step)), action: 0 }
}

/// Whether another action follows in the same list or a later step.
pub fn has_sequel(actor: Actor, cursor: Cursor) -> bool {
    cursor.action as usize + 1 < actions_at(actor, cursor).len() || !is_last_step(actor, cursor.step)
}

pub fn branch_chain(actor: Actor, frame: BranchFrame) -> Option<ChainId> {
    let action = action_at(actor, frame.cursor)?;
    actor.content().chains.names.find(if frame.is_near { &action.near } else { &action.far }.as_ref()?)
}

/// How many branches deep the outermost chain is that runs as an `otherwise`.
pub fn fallback_depth(actor: Actor) -> Option<usize> {
    let mut intended = main_chain(actor);
    let branches = &actor.npc.variables().branches;
    let is_a_fallback = |cursor: Cursor, intended| cursor.chain.is_some() && cursor.chain != intended;
    for (depth, frame) in branches.iter().enumerate() {
        if is_a_fallback(frame.cursor, intended) {
            return Some(depth);
        }
        intended = branch_chain(actor, *frame);
    }
    is_a_fallback(actor.npc.cursor(), intended).then_some(branches.len())
}

/// Whether it runs an `otherwise` because an action failed, and not because a requirement did not hold.
pub fn has_fallen_back(actor: Actor) -> bool {
    fallback_depth(actor).is_some() && actor.npc.variables().choice.is_none_or(|choice| choice.failed.is_some())
}

/// From when an action that has no end of its own counts as done, so that the first choice is tried or tested again.
pub fn fallback_ends_at(actor: Actor) -> Time {
    let failure = actor.npc.last_failure().filter(|_| fallback_depth(actor).is_some());
    let since = actor.npc.variables().choice.map(|choice| choice.made_at).or(failure.map(|failure| failure.time));
    since.map_or(NEVER, |time| time + DEFAULT_STAY)
}

#[inline]
pub fn has_a_requirement(actor: Actor, chain: Option<ChainId>) -> bool {
    chain.is_some_and(|chain| actor.content().requirement(chain).is_some())
}

/// Whether its block gives way after one lap, as one with `once` and a `finally` do.
#[inline]
pub fn runs_once(actor: Actor) -> bool {
    actor.block().is_some_and(|block| block.is_once && block.chain.is_some())
}

/// Whether the innermost branch is done after one lap: if something follows its action, or that is in a fallback,
/// in a block that runs once, or in a chain whose requirement must be tested again.
pub fn is_branch_done_once(actor: Actor) -> bool {
    let branches = &actor.npc.variables().branches;
    branches.last().is_some_and(|frame| {
        has_sequel(actor, frame.cursor)
            || runs_once(actor)
            || branches.iter().any(|it| has_a_requirement(actor, it.cursor.chain))
            || fallback_depth(actor).is_some_and(|depth| depth < branches.len())
    })
}

/// The chain that starts again when a lap is over.
pub fn repeating_chain(actor: Actor) -> Option<ChainId> {
    match actor.npc.variables().branches.last() {
        Some(frame) => branch_chain(actor, *frame).filter(|_| !is_branch_done_once(actor)),
        None => main_chain(actor),
    }
}
