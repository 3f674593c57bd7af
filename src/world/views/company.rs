//! Who is whose partner, and who faces whom. Both follow from where everyone sits.

use crate::content::{ActivityKind, NpcId};
use crate::world::api::view::Company;
use crate::world::fast_forward;
use crate::world::queries::actor::Actor;
use crate::world::queries::{meetings, needs, walk};
use crate::world::tables::Stage;

pub fn company(actor: Actor) -> Company {
    let (tables, circle) = (actor.tables, circle(actor));
    let place = circle.iter().position(|npc| *npc == actor.id);
    // Neighbours pair off, and one left over turns to the pair beside it.
    let faced = place.and_then(|place| circle.get(place ^ 1).or_else(|| circle.get(place.checked_sub(1)?)));
    Company {
        partner_ids: circle.iter().filter(|npc| **npc != actor.id).map(|npc| tables.npcs.name(*npc).into()).collect(),
        faces_id: faced.map(|npc| tables.npcs.name(*npc).into()),
        look_at: faced.and_then(|npc| fast_forward::read(tables, *npc, walk::position)),
    }
}

/// The NPC and its partners, in the order of their seats.
fn circle(actor: Actor) -> Vec<NpcId> {
    let tables = actor.tables;
    let is_settled = |actor: Actor| meetings::venue(actor).is_some() && needs::is_at_its_activity(actor);
    if !is_settled(actor) {
        return Vec::new();
    }
    let mut circle: Vec<NpcId> = match actor.step_claim().filter(|_| is_open_to_all(actor)) {
        Some(claim) => {
            let sits_here = |npc: &NpcId| tables.claims.step_claim(*npc).is_some_and(|it| it.item == claim.item);
            let holders = tables.claims.holders(&tables.items, claim.item).npcs();
            holders.filter(sits_here).filter(|npc| fast_forward::read(tables, *npc, is_open_to_all)).collect()
        }
        None => meetings::companions(actor).filter(|npc| is_settled(actor.other(*npc))).chain([actor.id]).collect(),
    };
    circle.sort_unstable_by_key(|npc| (tables.claims.step_claim(*npc), *npc));
    circle.dedup();
    circle
}

/// Whether it is socialising at its item, with nobody in particular.
fn is_open_to_all(actor: Actor) -> bool {
    actor.activity().is_some_and(|activity| activity.kind == ActivityKind::Social)
        && actor.npc.stage() == Some(Stage::Hold)
        && actor.npc.cursor().chain.is_none()
        && meetings::guests(actor)
            .all(|guest| actor.tables.npcs[guest].is_absent() || actor.tables.npcs[guest].is_away())
        && meetings::companions(actor).next().is_none()
}
