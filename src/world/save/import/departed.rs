//! NPCs that the content no longer has. They leave as if they were despawned.

use std::collections::BTreeSet;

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
use crate::world::tables::{Clients, State, Tables};
use crate::world::views::doing::despawned;

pub struct Departed {
    id: Id,
    body: Option<format::Body>,
    /// Those that have subscribed to it by name.
    watchers: Clients,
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
        watchers: Clients,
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
            body: record.body,
            locations: npc.location().into_iter().chain(npc.destination()).collect(),
            was_despawned: matches!(draft.state, State::Despawned),
            watchers,
            marks,
        })
    }

    pub fn take_leave(self, tables: &mut Tables, outbox: &mut Outbox) {
        const REASON: &str = "it was removed from the content";
        let mut send = |client: &Id, kind| outbox.send(client, tables.now(), self.id.clone(), kind);
        if let Some(format::Body { client, order, is_viewed, .. }) = &self.body {
            let client = Id::from(client.as_str());
            order
                .iter()
                .for_each(|order| _ = send(&client, CommandKind::Cancel { sequence: order.sequence, reason: REASON }));
            // A game of the first release, which has neither an id nor viewers, does not know this command.
            if *is_viewed || !client.is_empty() {
                send(&client, CommandKind::Released { reason: REASON });
            }
        }
        let by_place =
            tables.subscriptions.all().filter(|(_, it)| it.covers_any(&tables.map, self.locations.iter().copied()));
        let watchers = BTreeSet::from_iter(by_place.map(|(client, _)| client).chain(&self.watchers));
        for client in watchers.into_iter().filter(|_| !self.was_despawned) {
            send(client, CommandKind::ActivityChanged(Box::new(despawned())));
        }
        for (interrupt, mark) in self.marks {
            interrupts::pass_on_mark(tables, &interrupt, mark);
        }
    }
}
