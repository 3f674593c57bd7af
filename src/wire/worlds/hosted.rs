//! One world in memory, with the content revision that it runs on.

use std::sync::Arc;

use super::encoder::Encoder;
use crate::content::Id;
use crate::town::QueryError;
use crate::wire::{self, NumberedTown, Refusal};
use crate::world::{StuckPolicy, World};

const LARGEST_BUDGET: u64 = 1_000_000;
const LONGEST_CLIENT_ID: usize = 200;

pub struct Hosted<R> {
    pub id: String,
    pub epoch: i64,
    pub world: World,
    pub revision: Arc<R>,
    pub is_pinned: bool,
}

impl<R: NumberedTown> Hosted<R> {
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
            StuckPolicy::Idle => wire::StuckPolicy::Idle,
            StuckPolicy::Teleport => wire::StuckPolicy::Teleport,
        };
        wire::World {
            world_id: self.id.clone(),
            epoch: self.epoch as u64,
            time: self.world.now(),
            seed: settings.seed,
            content_revision: self.revision.number(),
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
        revision: &Arc<R>,
        encoder: &mut Encoder,
        work: impl FnOnce(&mut World) -> T,
    ) -> Result<T, Refusal> {
        let content = (revision.number() > self.revision.number()).then(|| {
            self.revision = revision.clone();
            revision.town().content.clone()
        });
        encoder.listen(&mut self.world, |world| {
            if let Some(content) = content {
                world.adopt(content).map_err(Refusal::uncopied)?;
            }
            Ok(work(world))
        })?
    }
}

/// A world, and the copy of it that is stored.
pub fn bytes_to_make(revision: &impl NumberedTown) -> u64 {
    2 * World::bytes_at_the_start(&revision.town().content) as u64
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
