//! Viewers embody those near them, and release those who have gone out of sight.

use std::collections::BTreeMap;

use super::link::Link;
use crate::content::{Id, NpcId};
use crate::world::api::input_kind::Viewer;
use crate::world::rules::presence;
use crate::world::tables::Tables;

/// A body is kept up to this multiple of the radius, so that one who stands at the edge does not flicker.
const KEPT_WITHIN: f64 = 1.25;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sighting {
    InSight,
    /// Too far to embody, and too near to release.
    AtTheEdge,
}

fn sightings(tables: &mut Tables, viewer: &Viewer) -> Vec<(NpcId, Sighting)> {
    let location = viewer.location.as_ref().and_then(|name| tables.map.locations().find_present(name));
    let inside = location.map(|location| presence::inside(tables, location)).unwrap_or_default();
    let centre = viewer.centre.or_else(|| tables.map.roads().position(location?)).filter(|_| viewer.radius > 0.0);
    let near = centre.map(|centre| presence::within(tables, centre, viewer.radius * KEPT_WITHIN)).unwrap_or_default();
    let by_distance =
        |(npc, distance)| (npc, if distance <= viewer.radius { Sighting::InSight } else { Sighting::AtTheEdge });
    inside.into_iter().map(|npc| (npc, Sighting::InSight)).chain(near.into_iter().map(by_distance)).collect()
}

/// A body stays with its client while one of that client's viewers covers it. Else it goes to the first that sees it best.
pub fn update(tables: &mut Tables, link: &mut Link) {
    // For each NPC, the best sighting. One by its own client is better than any.
    let mut seen: BTreeMap<NpcId, Option<(bool, Sighting, Id)>> =
        link.bodies.viewed().iter().map(|npc| (*npc, None)).collect();
    for ((client, _), viewer) in &link.viewers {
        for (npc, sighting) in sightings(tables, viewer) {
            let (is_anothers, best) =
                (link.bodies.get(npc).is_none_or(|body| body.client != *client), seen.entry(npc).or_default());
            if best.as_ref().is_none_or(|best| (is_anothers, sighting) < (best.0, best.1)) {
                *best = Some((is_anothers, sighting, client.clone()));
            }
        }
    }
    for (npc, best) in seen {
        let is_viewed = link.bodies.viewed().contains(&npc);
        match best {
            Some((true, sighting, client))
                if is_viewed || (sighting == Sighting::InSight && link.bodies.get(npc).is_none()) =>
            {
                link.embody(tables, npc, &client);
                link.bodies.set_viewed(npc, true);
            }
            Some(_) => {}
            None => link.take_away(tables, npc, "no viewer is near it"),
        }
    }
}
