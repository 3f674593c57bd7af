//! Whether the roads ahead of a traveller are as they were.

use crate::content::{Fnv, LocationId};
use crate::time::{NEVER, Time};
use crate::world::queries::actor::Actor;
use crate::world::queries::schedule::traveller;

/// Of how long each leg ahead takes, and whether it was open at departure. None unless a journey is under way.
pub fn fingerprint(actor: Actor) -> Option<u32> {
    let journey = actor.npc.journey()?;
    let (set_out_at, links, traveller) = (journey.set_out_at()?, &actor.content().links, traveller(actor));
    let add = |hash: Fnv, [(from, _), (to, _)]: &[(LocationId, Time); 2]| {
        let gate = links.leg(*from, *to).and_then(|leg| links.gate(leg));
        let is_open = gate.is_none_or(|gate| gate.is_open(set_out_at, traveller.situation));
        hash.number(traveller.seconds_between(*from, *to).unwrap_or(NEVER) as u64).number(is_open.into())
    };
    Some(journey.stops_ahead(actor.now()).array_windows().fold(Fnv::START, add).short())
}

/// Of a journey that was saved without a fingerprint, as in format 1, only a road that is gone can be told.
pub fn have_changed(actor: Actor, saved: Option<u32>) -> bool {
    let Some(journey) = actor.npc.journey_under_way() else { return false };
    let is_gone =
        |[(from, _), (to, _)]: &[(LocationId, Time); 2]| traveller(actor).seconds_between(*from, *to).is_none();
    if saved.is_some() {
        fingerprint(actor) != saved
    } else {
        journey.stops_ahead(actor.now()).array_windows().any(is_gone)
    }
}
