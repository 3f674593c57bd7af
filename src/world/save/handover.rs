//! What a world that is loaded takes over from the one that it replaces: its clients' subscriptions and sequences.

use super::format;
use crate::content::Id;
use crate::world::game::link::Link;
use crate::world::game::outbox::{Numbering, Sequences};
use crate::world::rules::deferral;
use crate::world::tables::{Audience, Subscriptions, Tables};

#[derive(Default)]
pub struct Handover {
    pub(super) numbering: Numbering,
    /// For each client: whom it watches, and whom at their stations. NPCs go by name.
    pub(super) watched: Vec<(Id, [format::Audience; 2])>,
}

impl Handover {
    /// For a world of which only the number of its commands is known.
    pub fn after(total: u64) -> Self {
        Self { numbering: Numbering { total, floor: total, ..Numbering::default() }, watched: Vec::new() }
    }

    pub(in crate::world) fn of(tables: &Tables, link: &Link) -> Self {
        let by_name = |audience: &Audience| format::Audience {
            everyone: audience.everyone,
            npcs: audience.npcs.iter().map(|npc| tables.npcs.name(*npc).to_owned()).collect(),
            locations: audience.locations.iter().map(Id::to_string).collect(),
        };
        let kinds = [&tables.subscriptions, &tables.station_subscriptions];
        let watched =
            |client: &Id| (client.clone(), kinds.map(|kind| kind.of(client).map(by_name).unwrap_or_default()));
        let numbering = link.outbox.numbering.clone();
        Self { watched: numbering.clients.keys().map(watched).collect(), numbering }
    }

    /// A report of a command from before is refused from here on.
    pub(in crate::world) fn after_a_load(mut self) -> Self {
        for sequences in self.numbering.clients.values_mut() {
            *sequences = Sequences { is_dropped: sequences.is_dropped, ..Sequences::after(sequences.last) };
        }
        self
    }

    pub(in crate::world) fn give_to(self, tables: &mut Tables, link: &mut Link) {
        link.outbox.numbering = self.numbering;
        (tables.subscriptions, tables.station_subscriptions) = (Subscriptions::default(), Subscriptions::default());
        for (client, kinds) in self.watched {
            let [watched, at_stations] = kinds.map(|it| Audience {
                everyone: it.everyone,
                npcs: it.npcs.iter().filter_map(|name| tables.npcs.find(name)).collect(),
                locations: it.locations.into_iter().map(Id::from).collect(),
            });
            deferral::catch_up_audience(tables, &at_stations);
            tables.subscriptions.add(&client, watched);
            tables.station_subscriptions.add(&client, at_stations);
        }
    }
}
