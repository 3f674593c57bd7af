//! One world in memory, with the content revision that it runs on.

use std::sync::Arc;

use tonic::{Code, Status};

use super::encoder::Encoder;
use crate::content::Id;
use crate::content::compile::edit::Room;
use crate::server::errors::{limit_reached, status};
use crate::server::{convert, wire};
use crate::store::Revision;
use crate::town::{QueryError, require_time};
use crate::world::{self, Advance, Policy, Unreadable, World};

const LARGEST_BUDGET: u64 = 1_000_000;
const LONGEST_CLIENT_ID: usize = 200;

pub struct Hosted {
    pub id: String,
    pub epoch: i64,
    pub world: World,
    pub revision: Arc<Revision>,
    pub is_pinned: bool,
}

impl Hosted {
    /// After the client's last command.
    pub fn cursor(&self, client: &str) -> wire::Cursor {
        wire::Cursor { epoch: self.epoch as u64, sequence: self.world.numbering().of(client).last }
    }

    /// How many more NPCs it has than its content.
    pub fn added_npc_count(&self) -> usize {
        self.world.npc_count().saturating_sub(self.world.content().npcs.rows.len())
    }

    pub fn describe(&self) -> wire::World {
        let settings = self.world.settings();
        let policy = match settings.policy {
            Policy::Idle => wire::StuckPolicy::Idle,
            Policy::Teleport => wire::StuckPolicy::Teleport,
        };
        wire::World {
            world_id: self.id.clone(),
            epoch: self.epoch as u64,
            time: self.world.now(),
            seed: settings.seed,
            content_revision: self.revision.number,
            pinned: self.is_pinned,
            policy: policy.into(),
            npc_count: self.world.npc_count() as i32,
            cursor: Some(self.cursor("")),
            event_count: self.world.counters().events,
        }
    }

    /// Moves on to that revision if it is newer, then does the work. The encoder gets the commands of both.
    pub fn on<T>(
        &mut self,
        revision: &Arc<Revision>,
        encoder: &mut Encoder,
        work: impl FnOnce(&mut World) -> T,
    ) -> Result<T, Status> {
        let content = (revision.number > self.revision.number).then(|| {
            self.revision = revision.clone();
            revision.town.content.clone()
        });
        encoder.listen(&mut self.world, |world| {
            if let Some(content) = content {
                world.adopt(content).map_err(uncopied)?;
            }
            Ok(work(world))
        })?
    }
}

/// Only a fault of townclock's own can keep a world from reading its own records.
pub fn uncopied(fault: Unreadable) -> Status {
    status(Code::Internal, "INTERNAL", format!("a copy of the world {fault}"))
}

/// Requests are checked first, with an error that names the field, so a world seldom refuses one.
impl From<world::Error> for Status {
    fn from(error: world::Error) -> Self {
        match error {
            world::Error::TooManyClients => limit_reached(error.to_string()),
            _ => QueryError::field("", error.to_string(), "correct it").into(),
        }
    }
}

/// A world, and the copy of it that is stored.
pub fn bytes_to_make(revision: &Revision) -> u64 {
    2 * World::bytes_at_the_start(&revision.town.content) as u64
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

pub fn budget(max_events: u64) -> u64 {
    if max_events == 0 { LARGEST_BUDGET } else { max_events.min(LARGEST_BUDGET) }
}

pub fn read_client(id: &str) -> Result<Id, QueryError> {
    if id.len() > LONGEST_CLIENT_ID {
        let message = format!("a client's id has {LONGEST_CLIENT_ID} bytes at most, not {}", id.len());
        return Err(QueryError::field("/client_id", message, "give a shorter one"));
    }
    Ok(id.into())
}
