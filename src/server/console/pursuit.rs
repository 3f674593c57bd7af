//! What the page colours an NPC by: its activity, or something that comes before one.

use serde::Serialize;

use crate::world::NpcState;

/// `console/page/model/pursuits.js` lists these in the same order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Besides {
    Unscheduled = -1,
    Travelling = -2,
    Waiting = -3,
    Stuck = -4,
    Interrupted = -5,
    Suspended = -6,
    Away = -7,
    Despawned = -8,
}

/// The activity is an index or a name. Anything else is a number below zero.
#[derive(Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Pursuit<A> {
    Activity(A),
    Besides(i8),
}

impl<A> Pursuit<A> {
    pub fn of(state: NpcState, activity: Option<A>, is_interrupted: bool) -> Self {
        let besides = match (state, activity) {
            (NpcState::Travelling, _) => Besides::Travelling,
            (NpcState::Waiting | NpcState::Queued | NpcState::Held, _) => Besides::Waiting,
            (NpcState::NoRoute | NpcState::Retrying | NpcState::GaveUp, _) => Besides::Stuck,
            (NpcState::Suspended, _) => Besides::Suspended,
            (NpcState::Away, _) => Besides::Away,
            (NpcState::Despawned, _) => Besides::Despawned,
            _ if is_interrupted => Besides::Interrupted,
            (NpcState::Active, Some(activity)) => return Self::Activity(activity),
            _ => Besides::Unscheduled,
        };
        Self::Besides(besides as i8)
    }
}
