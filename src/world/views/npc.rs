//! All that can be read of one NPC.

use std::collections::BTreeMap;

use super::company::company;
use super::doing::{doing, phase, step_id};
use super::placement::{facing, last_location, placement, slot_name, trip};
use crate::content::{Content, FactId, FactValue, Id};
use crate::motion::Steering;
use crate::schedule::BlockEvidence;
use crate::world::actions::behaviour_of;
use crate::world::api::view::{Glance, NpcView, Position};
use crate::world::geometry;
use crate::world::queries::actor::Actor;
use crate::world::queries::scene::Scene;
use crate::world::queries::{duties, needs, outdoors, schedule, walk};
use crate::world::tables::{Purchase, Slot, Stage};

pub fn view(actor: Actor, client_id: Option<Id>, open_order: Option<u64>) -> NpcView {
    let (tables, content, npc, traits) = (actor.tables, actor.content(), actor.npc, actor.definition().traits());
    let scene = Scene::current(actor)
        .filter(|_| !matches!(npc.stage(), Some(Stage::Pause | Stage::Meet | Stage::Recount | Stage::Standby)));
    let places = actor.places();
    let mut claims: Vec<Slot> = tables.claims.of(actor.id).collect();
    claims.sort_unstable();
    claims.dedup();
    let own_facts = traits.facts.iter().chain(tables.facts.of(actor.id));
    let own_facts: BTreeMap<FactId, &FactValue> = own_facts.map(|(fact, value)| (*fact, value)).collect();
    let chain = match npc.stage() {
        Some(Stage::Recount | Stage::Standby) => npc.variables().choice.and_then(|choice| choice.duty),
        _ => npc.cursor().chain,
    };
    let level = |need| tables.needs.gauge(actor.id, need).level(actor.now()).points();
    NpcView {
        id: actor.name().into(),
        name: traits.name.clone(),
        meta: traits.meta.clone().unwrap_or_default(),
        schedule_id: schedule::schedule_of(actor).map(|schedule| tables.schedules.name(schedule).into()),
        is_embodied: npc.is_embodied(),
        client_id,
        places: places
            .names()
            .zip(places.locations())
            .map(|(name, it)| (name.into(), tables.map.name(it).into()))
            .collect(),
        doing: doing(actor),
        placement: placement(actor),
        trip: trip(actor),
        step_id: step_id(actor),
        chain_id: chain.map(|chain| content.chains.names[chain].into()),
        duties: duties::evidence(actor),
        action: scene.map(|scene| scene.action.clone()),
        target_item_id: npc.aim().item().map(|item| tables.items.name(item)),
        claims: claims.into_iter().map(|slot| slot_name(&tables.items, slot)).collect(),
        facts: spelt(content, own_facts.into_iter()),
        open_order,
        last_failure: npc.last_failure().cloned(),
        needs: needs::needs_of(actor).map(|need| (content.needs.names[need].into(), level(need))).collect(),
        company: company(actor),
        gait: walk::gait(actor),
        variables: npc.variables().purchase.as_ref().map(Purchase::named_items).unwrap_or_default(),
        waypoint: match scene.and_then(|scene| behaviour_of(scene.action).steering(&scene)) {
            Some(Steering::Patrol(patrol)) if !patrol.waypoints.is_empty() => Some(patrol.index as u32 + 1),
            _ => None,
        },
    }
}

/// None of this changes while an NPC is deferred.
pub fn glance(actor: Actor) -> Glance {
    Glance {
        phase: phase(actor.npc),
        location: last_location(actor.npc, actor.now()),
        road: actor.npc.journey().map(|journey| journey.road(actor.now())).map(|(_, to, share)| (to, share)),
        is_off_road: actor.npc.journey().is_some_and(|journey| journey.off_road_at(actor.now()).is_some()),
        activity: actor.block().map(|block| block.activity),
        is_interrupted: actor.npc.interrupt().is_some(),
    }
}

pub fn position(actor: Actor) -> Position {
    let (point, next) = match actor.npc.journey() {
        Some(journey) => {
            let mut ahead = outdoors::rest_of_the_leg(actor.tables.map.roads(), journey, actor.now());
            ahead.dedup();
            (ahead.first().copied(), ahead.get(1).copied().filter(|_| journey.set_out_at().is_some()))
        }
        None => (walk::position(actor), walk::next_point(actor)),
    };
    Position {
        glance: glance(actor),
        point,
        heading: point.zip(next).and_then(|(from, to)| geometry::heading(from, to)).or_else(|| facing(actor)),
    }
}

/// Why each block of its schedule won or lost.
pub fn evidence(actor: Actor) -> Vec<BlockEvidence> {
    let agenda = schedule::agenda(actor);
    agenda.map(|agenda| agenda.evidence(actor.now(), agenda.stretch_at(actor.now()).occurrence)).unwrap_or_default()
}

/// Facts by id, with their values as a request would spell them.
pub fn spelt<'a>(content: &Content, facts: impl Iterator<Item = (FactId, &'a FactValue)>) -> Vec<(Id, String)> {
    facts.map(|(fact, value)| (content.facts.names[fact].into(), value.as_request_text())).collect()
}
