//! Viewers embody those near them, and release those who have gone out of sight.

use std::collections::BTreeMap;

use super::link::Link;
use crate::content::{Id, NpcId};
use crate::world::api::input::Viewer;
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

/// A body stays with its client while one of that client's viewers covers it. Else it goes to the first that has it in sight.
pub fn update(tables: &mut Tables, link: &mut Link) {
    let mut seen: BTreeMap<NpcId, Vec<(Sighting, Id)>> =
        link.bodies.viewed().iter().map(|npc| (*npc, Vec::new())).collect();
    for ((client, _), viewer) in &link.viewers {
        for (npc, sighting) in sightings(tables, viewer) {
            seen.entry(npc).or_default().push((sighting, client.clone()));
        }
    }
    for (npc, sightings) in seen {
        let is_kept =
            |owner: &Id| !link.bodies.viewed().contains(&npc) || sightings.iter().any(|(_, client)| client == owner);
        match (link.bodies.get(npc).map(|body| is_kept(&body.client)), sightings.iter().min()) {
            (Some(true), _) => {}
            (None, Some((Sighting::InSight, client))) | (Some(false), Some((_, client))) => {
                link.embody(tables, npc, client);
                link.bodies.set_viewed(npc, true);
            }
            (Some(false), None) => link.take_away(tables, npc, "no viewer is near it"),
            (None, _) => {}
        }
    }
}
