//! Which blocks an NPC took up, and never got to work at before they were over.

use crate::content::Id;
use crate::time::Time;
use crate::world::{Doing, NpcState};

/// One day's occurrence of a block.
pub struct Attempt {
    pub schedule_id: Id,
    pub block_id: Id,
    location_id: Id,
    start_time: Time,
    pub end_time: Time,
    /// The last state that it was in, or `Active` if it ever was.
    pub phase: NpcState,
}

impl Attempt {
    pub fn obstacle(&self) -> String {
        let location = &self.location_id;
        match self.phase {
            NpcState::Travelling | NpcState::NoRoute => format!("never reached {location}"),
            NpcState::Queued => format!("never got a place at {location}"),
            _ => format!("never began at {location}"),
        }
    }
}

/// Those of one NPC that are not over. One that another block or a need broke into may yet be worked.
#[derive(Default)]
pub struct Attempts(Vec<Attempt>);

impl Attempts {
    pub fn note(&mut self, doing: &Doing) {
        let Some(block) = doing.block.as_ref().filter(|_| doing.need_id.is_none()) else { return };
        let is_it = |it: &&mut Attempt| {
            it.start_time == block.start_time && it.block_id == block.id && it.schedule_id == block.schedule_id
        };
        let phase = if doing.state == NpcState::Away { NpcState::Active } else { doing.state };
        match self.0.iter_mut().find(is_it) {
            Some(attempt) if attempt.phase == NpcState::Active => {}
            Some(attempt) => attempt.phase = phase,
            None => self.0.push(Attempt {
                schedule_id: block.schedule_id.clone(),
                block_id: block.id.clone(),
                location_id: block.location_id.clone(),
                start_time: block.start_time,
                end_time: block.end_time,
                phase,
            }),
        }
    }

    /// Forgets those that are over by `now`, and gives the missed ones among them.
    pub fn take_missed(&mut self, now: Time) -> Vec<Attempt> {
        self.0.extract_if(.., |it| it.end_time <= now).filter(|it| it.phase != NpcState::Active).collect()
    }
}
