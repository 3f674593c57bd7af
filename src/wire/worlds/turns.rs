//! `Advance`.

use std::ops::Range;
use std::sync::Arc;

use super::Batch;
use super::client_log::Page;
use super::encoder::Encoder;
use super::hosted::{Hosted, budget, read_client};
use crate::content::compile::edit::Room;
use crate::town::{QueryError, require_time};
use crate::wire::paging::{LARGEST_REPLY, size_in_a_list};
use crate::wire::{self, NumberedTown, Refusal, convert};
use crate::world::Advance;

pub struct Turn {
    pub response: wire::AdvanceResponse,
    pub batch: Option<Batch>,
    pub has_adopted: bool,
    /// The client's commands from others' calls, which it has not been given.
    pub unheard: Range<u64>,
    pub events: u64,
    /// Its memory counts until the commands are stored.
    pub encoder: Encoder,
}

impl<R: NumberedTown> Hosted<R> {
    /// The client without an id always is. A new client may take the place of one that was dropped.
    pub fn is_a_client(&self, client: &str) -> bool {
        client.is_empty() || self.world.numbering().clients.contains_key(client)
    }

    pub fn only_moves_the_clock(&self, advance: &Advance, newest: &R) -> bool {
        !self.would_adopt(newest)
            && advance.inputs.is_empty()
            && !advance.skip
            && !self.world.has_viewers()
            && advance.to_time < self.world.next_event_time()
    }

    pub fn turn(&mut self, advance: Advance, newest: &Arc<R>, mut encoder: Encoder) -> Result<Turn, Refusal> {
        let (client, input_count) = (advance.client.clone(), advance.inputs.len());
        let (before, events_before, old) = (self.cursor(&client), self.world.counters().events, self.revision.clone());
        let advanced =
            self.on(if self.is_pinned { &old } else { newest }, &mut encoder, |world| world.advance(advance))??;
        let has_adopted = self.revision.number() != old.number();
        let results: Vec<_> =
            advanced.outcomes.into_iter().map(|outcome| convert::input_result(outcome, input_count)).collect();
        let room = LARGEST_REPLY.saturating_sub(results.iter().map(size_in_a_list).sum());
        let (batch, Page { commands, cursor, has_more }) = encoder.take(before, room);
        let response = wire::AdvanceResponse {
            reached_time: advanced.reached_time,
            results,
            commands,
            cursor: Some(cursor),
            has_more,
            content_revision: self.revision.number(),
            time_scale: self.world.time_scale(),
        };
        Ok(Turn {
            response,
            batch,
            has_adopted,
            unheard: advanced.heard_before..before.sequence,
            events: self.world.counters().events - events_before,
            encoder,
        })
    }
}

/// Only a malformed request is refused whole.
pub fn read_advance(request: &wire::AdvanceRequest) -> Result<Advance, QueryError> {
    require_time(request.to_time, "/to_time")?;
    let read = |(index, input): (usize, wire::Input)| {
        require_time(input.at, "/inputs")?;
        convert::input(input).ok_or_else(|| {
            QueryError::field("/inputs", format!("input {index} is of no known kind"), "set one field of its `kind`")
        })
    };
    Ok(Advance {
        to_time: request.to_time,
        inputs: request.inputs.iter().cloned().enumerate().map(read).collect::<Result<_, _>>()?,
        skip: request.skip,
        stop_time: None,
        client: read_client(&request.client_id)?,
        room: Room::UNLIMITED,
        most_events: budget(request.max_events),
    })
}

pub fn has_edits(request: &wire::AdvanceRequest) -> bool {
    request.inputs.iter().any(|input| matches!(input.kind, Some(wire::input::Kind::EditWorld(_))))
}
