//! `Forecast`. The world waits only while it is copied.

use prost::Message;
use tonic::Status;

use super::hosted::{Hosted, budget, bytes_to_make, uncopied};
use super::session::Session;
use crate::content::Id;
use crate::server::paging::LARGEST_REPLY;
use crate::server::tasks::{at_leisure, off_the_executor};
use crate::server::{convert, wire};
use crate::time::DAY;
use crate::town::{QueryError, Reason};
use crate::world::{FARTHEST_FORECAST, LivedStint};

const MOST_NPCS: usize = 1000;
/// Its times, and the tags and lengths around it.
const BYTES_A_STINT: usize = 30;

impl Hosted {
    fn require_a_sound(&self, request: &wire::ForecastRequest) -> Result<(), QueryError> {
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

impl Session {
    pub async fn forecast(mut self, request: wire::ForecastRequest) -> Result<wire::ForecastResponse, Status> {
        self.load().await?;
        let (host, newest) = (self.host.clone(), self.host.revisions.newest());
        let mut bytes = bytes_to_make(&newest);
        if let Some(hosted) = &self.hosted {
            hosted.require_a_sound(&request)?;
            bytes += (hosted.added_npc_count() * 1000) as u64;
        }
        let _memory = host.memory.reserve(bytes, "a forecast")?;
        let copy = move |hosted: &Hosted| {
            // The next `Advance` would move on to the newest content.
            let revision =
                if hosted.is_pinned || newest.number < hosted.revision.number { &hosted.revision } else { &newest };
            Ok((hosted.world.forecast(revision.town.content.clone()).map_err(uncopied)?, hosted.world.now()))
        };
        let (copy, start_time) = self.run(copy).await?;
        drop(self);
        let run = move || {
            let npcs: Vec<Id> = request.npc_ids.iter().map(|name| name.as_str().into()).collect();
            let mut room = Some(LARGEST_REPLY.saturating_sub(request.encoded_len() * 2));
            let mut foreseen = copy.run(&npcs, request.end_time, budget(request.max_events), |doing| {
                room =
                    room.and_then(|room| room.checked_sub(BYTES_A_STINT + convert::doing(doing.clone()).encoded_len()));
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
        };
        off_the_executor(|| at_leisure(run)).await
    }
}
