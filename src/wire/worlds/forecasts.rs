//! `Forecast`.

use prost::Message;

use super::hosted::{Hosted, budget};
use crate::content::Id;
use crate::time::{DAY, Time};
use crate::town::{QueryError, Reason};
use crate::wire::paging::LARGEST_REPLY;
use crate::wire::{self, NumberedTown, Refusal, convert};
use crate::world::{FARTHEST_FORECAST, Forecast, LivedStint};

const MOST_NPCS: usize = 1000;
/// Its times, and the tags and lengths around it.
const BYTES_A_STINT: usize = 30;

impl<R: NumberedTown> Hosted<R> {
    /// Whether its next `Advance` would move on to that revision.
    pub fn would_adopt(&self, newest: &R) -> bool {
        !self.is_pinned && newest.number() > self.revision.number()
    }

    pub fn outlook(&self, newest: &R) -> Result<Outlook, Refusal> {
        let revision = if self.would_adopt(newest) { newest } else { &self.revision };
        let copy = self.world.forecast(revision.town().content.clone()).map_err(Refusal::uncopied)?;
        Ok(Outlook { copy, start_time: self.world.now() })
    }

    pub fn require_a_sound(&self, request: &wire::ForecastRequest) -> Result<(), QueryError> {
        if !(1..=MOST_NPCS).contains(&request.npc_ids.len()) {
            let message = format!("a forecast is of 1 to {MOST_NPCS} NPCs, not {}", request.npc_ids.len());
            return Err(QueryError::field("/npc_ids", message, "name those that you want"));
        }
        for (index, name) in request.npc_ids.iter().enumerate() {
            self.world.require_npc(name).map_err(|mut problem| {
                problem.pointer = format!("/npc_ids/{index}");
                Reason::NpcNotFound.with(problem)
            })?;
        }
        let (now, end_time) = (self.world.now(), request.end_time);
        if !(now + 1..=now + FARTHEST_FORECAST).contains(&end_time) {
            let message = format!("the world's time is {now}, so a forecast cannot end at {end_time}");
            let hint = format!("give a later time, by {} days at most", FARTHEST_FORECAST / DAY);
            return Err(QueryError::field("/end_time", message, hint));
        }
        Ok(())
    }
}

/// A copy of a world, which runs ahead while the world goes on.
pub struct Outlook {
    copy: Forecast,
    start_time: Time,
}

impl Outlook {
    pub fn run(self, request: &wire::ForecastRequest) -> wire::ForecastResponse {
        let Self { copy, start_time } = self;
        let npcs: Vec<Id> = request.npc_ids.iter().map(|name| name.as_str().into()).collect();
        let mut room = Some(LARGEST_REPLY.saturating_sub(request.encoded_len() * 2));
        let mut foreseen = copy.run(&npcs, request.end_time, budget(request.max_events), |doing| {
            room = room.and_then(|room| room.checked_sub(BYTES_A_STINT + convert::doing(doing.clone()).encoded_len()));
            room.is_some()
        });
        let stint = |it: LivedStint| wire::LivedStint {
            start_time: it.start_time,
            end_time: it.end_time,
            doing: Some(convert::doing(it.doing)),
        };
        let of = |npc: &Id| {
            Some(wire::NpcForecast {
                npc_id: npc.to_string(),
                stints: foreseen.stints.remove(npc)?.into_iter().map(stint).collect(),
            })
        };
        wire::ForecastResponse {
            npcs: npcs.iter().filter_map(of).collect(),
            start_time,
            reached_time: foreseen.reached_time,
        }
    }
}
