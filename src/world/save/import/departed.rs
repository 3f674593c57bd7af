//! NPCs that the content no longer has. They leave as if they were despawned.

use super::common::sound_point;
use super::soundness::is_a_timetable;
use super::{Imported, require};
use crate::content::{Id, LocationId};
use crate::world::save::{Unreadable, format};
use crate::world::state::{Npc, Phase, Whereabouts};
use crate::world::{CommandKind, Doing, World};

pub struct Departed {
    id: Id,
    open_order: Option<u64>,
    is_watched: bool,
    /// Where it is, and the end of its road. Empty if it was despawned already.
    locations: Vec<LocationId>,
    was_despawned: bool,
    /// Each with its interrupt.
    marks: Vec<(Id, usize)>,
}

impl Imported {
    /// What it carried falls where it stood, but for goods that it has not paid for.
    pub(super) fn take_departed(&mut self, record: format::Npc, mut npc: Npc) -> Result<(), Unreadable> {
        let world = &mut self.world;
        let stood_at = record.dismount.and_then(|it| it.point).or(record.walked_to).or(record.position);
        npc.position = sound_point(stood_at)?;
        require(npc.journey.as_deref().is_none_or(is_a_timetable))?;
        if let Some(journey) = npc.journey.take_if(|journey| journey.is_under_way()) {
            let (behind, road) = journey.halted(world.now(), record.body.is_some());
            npc.location = Some(behind);
            npc.position = None;
            npc.journey = road.map(Box::new);
        }
        for &item in &npc.rare().carried {
            let purchase = npc.rare().purchase.as_ref().filter(|it| world.find_item(&it.item) == Some(item));
            let shelf = purchase.and_then(|it| Some(Whereabouts::At(world.lying_item(&it.table).ok()?.1, it.spot)));
            let location = npc.location.unwrap_or(world.item(item).location);
            let floor = Whereabouts::At(location, npc.position.or(world.entrance(location)));
            require(purchase.is_none_or(|it| it.spot.is_none_or(|spot| spot.is_sound())))?;
            world.state.stock.moved.insert(item, shelf.unwrap_or(floor));
        }

        let mut marks = Vec::new();
        for membership in &record.memberships {
            let interrupt = &self.matches.interrupts.required(membership.interrupt)?.id;
            marks.extend(membership.mark.map(|mark| (interrupt.clone(), mark as usize)));
        }
        let (id, stops) = (Id::from(record.id), npc.journey.iter().flat_map(|journey| &journey.stops));
        self.departed.push(Departed {
            open_order: record.body.and_then(|body| Some(body.order?.sequence)),
            is_watched: self.watched_and_gone.contains(&id),
            locations: stops.map(|(location, _)| *location).chain(npc.location).collect(),
            was_despawned: npc.phase == Phase::Despawned,
            marks,
            id,
        });
        Ok(())
    }
}

impl Departed {
    pub fn take_leave(self, world: &mut World) {
        if let Some(sequence) = self.open_order {
            world.send_about(
                self.id.clone(),
                CommandKind::Cancel { sequence, reason: "it was removed from the content" },
            );
        }
        if !self.was_despawned && (self.is_watched || world.is_watched_at(self.locations.into_iter())) {
            world.send_about(self.id, CommandKind::ActivityChanged(Box::new(Doing::despawned())));
        }
        for (interrupt, mark) in self.marks {
            world.pass_on_mark(&interrupt, mark);
        }
    }
}
