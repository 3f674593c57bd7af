//! `SaveWorld` and `LoadWorld`, for a save that is whole. `transfers.rs` has the chunks.

use super::epochs::NewWorld;
use super::hosted::Hosted;
use crate::wire::refusal::{Code, Refusal};
use crate::wire::{self, NumberedTown};
use crate::world::{Change, Deflated, Envelope, Fate, Handover, HasRoom, Loaded, Saved, Unopened, Unreadable};

pub const LARGEST_SAVE: usize = 512 << 20;
const MOST_CHANGES: usize = 1000;
const LONGEST_ID: usize = 1000;

pub fn too_large() -> Refusal {
    Refusal::limit_reached(format!("a save may have {LARGEST_SAVE} bytes, and 2 GiB unpacked"))
}

pub fn seal(state: &[u8]) -> Result<Vec<u8>, Refusal> {
    Envelope::Save.seal(state).ok().filter(|bytes| bytes.len() <= LARGEST_SAVE).ok_or_else(too_large)
}

pub fn unseal(sealed: &[u8]) -> Result<Deflated<'_>, Refusal> {
    Envelope::Save.check(sealed).map_err(unopened)
}

fn unopened(fault: Unopened) -> Refusal {
    match fault {
        Unopened::Newer { .. } => Refusal::new(Code::FailedPrecondition, "SAVE_TOO_NEW", format!("the save {fault}")),
        _ => invalid(&fault),
    }
}

fn invalid(fault: &dyn std::error::Error) -> Refusal {
    Refusal::new(Code::InvalidArgument, "SAVE_INVALID", format!("the save {fault}"))
}

impl<R: NumberedTown> Hosted<R> {
    /// What it hands on to the world that a load puts in its place, and the revision that it is pinned to, or 0.
    pub fn legacy(&self) -> (Handover, i64) {
        (self.world.handover(), if self.is_pinned { self.revision.number() } else { 0 })
    }
}

impl<R: NumberedTown> NewWorld<R> {
    pub fn load(
        self,
        save: &Deflated,
        handover: Handover,
        has_room: HasRoom,
        no_room: impl FnOnce() -> Refusal,
    ) -> Result<(Box<Hosted<R>>, wire::LoadWorldResponse), Refusal> {
        let bytes = save.inflate().map_err(unopened)?;
        let loaded = self.revision.town().load_world_while(has_room, Saved { format: save.format, bytes: &bytes });
        let Loaded { mut world, changes } =
            loaded.map_err(|fault| if fault == Unreadable::NoRoom { no_room() } else { invalid(&fault) })?;
        world.take_over(handover);
        let hosted = self.with(world);
        let reply = wire::LoadWorldResponse {
            world: Some(hosted.describe()),
            change_count: changes.len() as i64,
            changes: changes.into_iter().take(MOST_CHANGES).map(change).collect(),
        };
        Ok((hosted, reply))
    }
}

fn change(Change { kind, id, fate }: Change) -> wire::SaveChange {
    let fate = match fate {
        Fate::Removed => wire::SaveFate::Removed,
        Fate::Edited => wire::SaveFate::Edited,
        Fate::Added => wire::SaveFate::Added,
        Fate::Placed => wire::SaveFate::Placed,
    };
    wire::SaveChange {
        kind: <&str>::from(kind).to_owned(),
        id: id[..id.floor_char_boundary(LONGEST_ID)].to_owned(),
        fate: fate.into(),
    }
}
