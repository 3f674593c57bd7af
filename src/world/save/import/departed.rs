//! NPCs that the content no longer has. They leave as if they were despawned.

use super::matches::Matches;
use super::reader::Draft;
use super::values::sound_point;
use crate::content::{Id, LocationId};
use crate::world::api::command::CommandKind;
use crate::world::game::outbox::Outbox;
use crate::world::queries::shop;
use crate::world::rules::{goods, interrupts};
use crate::world::save::error::{Unreadable, require};
use crate::world::save::format;
use crate::world::tables::{State, Tables};
use crate::world::views::doing::despawned;

pub struct Departed {
    id: Id,
    open_order: Option<u64>,
    is_watched: bool,
    /// Where it is, and the end of its road.
    locations: Vec<LocationId>,
    was_despawned: bool,
    /// Each with its interrupt.
    marks: Vec<(Id, usize)>,
}

impl Departed {
    /// What it carried falls where it stood, but for goods that it has not paid for.
    pub fn of(
        tables: &mut Tables,
        matches: &Matches,
        record: format::Npc,
        draft: Draft,
        is_watched: bool,
    ) -> Result<Self, Unreadable> {
        require(draft.has_sound_numbers)?;
        let Draft { mut npc, purchase, .. } = draft;
        npc.move_to(sound_point(record.dismount.and_then(|it| it.point).or(record.walked_to))?);
        if let Some(journey) = npc.journey_under_way() {
            match journey.stopped(tables.now(), record.body.is_some()) {
                (_, Some(road)) => npc.put_on_road(road),
                (behind, None) => npc.put_inside(Some(behind), None),
            }
        }
        for item in draft.carried.into_iter().filter(|item| tables.items.lies_at(*item).is_some()).collect::<Vec<_>>() {
            let purchase = purchase.as_ref().filter(|it| tables.items.find(&it.item) == Some(item));
            let shelf = purchase.and_then(|it| shop::shelf(&tables.items, it));
            tables.items.move_to(item, shelf.unwrap_or(goods::at_its_feet(&tables.map, &tables.items, &npc, item)));
        }
        let mut marks = Vec::new();
        for membership in &record.memberships {
            let interrupt = &matches.interrupts.required(membership.interrupt)?.id;
            marks.extend(membership.mark.map(|mark| (interrupt.clone(), mark as usize)));
        }
        Ok(Self {
            id: record.id.into(),
            open_order: record.body.and_then(|body| Some(body.order?.sequence)),
            locations: npc.location().into_iter().chain(npc.destination()).collect(),
            was_despawned: matches!(draft.state, State::Despawned),
            is_watched,
            marks,
        })
    }

    pub fn take_leave(self, tables: &mut Tables, outbox: &mut Outbox) {
        if let Some(sequence) = self.open_order {
            let cancel = CommandKind::Cancel { sequence, reason: "it was removed from the content" };
            outbox.send(tables.now(), self.id.clone(), cancel);
        }
        let is_watched = self.is_watched || tables.subscriptions.covers_any(&tables.map, self.locations.into_iter());
        if is_watched && !self.was_despawned {
            outbox.send(tables.now(), self.id, CommandKind::ActivityChanged(Box::new(despawned())));
        }
        for (interrupt, mark) in self.marks {
            interrupts::pass_on_mark(tables, &interrupt, mark);
        }
    }
}
