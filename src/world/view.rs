//! What an NPC is doing and why. Looking changes nothing.

use std::collections::BTreeMap;

use super::actions::Scene;
pub use super::state::{Failure, Phase};
use super::state::{Npc, Posture, Slot, Stage};
use super::{Company, Placement, Road, SlotName, Trip, World};
use crate::activity::ActiveBlock;
use crate::content::defs::{Action, Meta};
use crate::content::{FactId, FactValue, Id, ItemId, LocationId, NpcId};
use crate::motion::Gait;
use crate::schedule::{BlockEvidence, Occurrence, Stretch};

#[derive(Clone, Debug, PartialEq)]
pub struct Doing {
    pub phase: Phase,
    pub block: Option<ActiveBlock>,
    pub interrupt_id: Option<Id>,
    /// If set, `block` is the way in which that need is being met.
    pub need_id: Option<Id>,
    /// Those whom it waits to meet.
    pub awaited_ids: Vec<Id>,
    pub location_id: Option<Id>,
    /// The item of the step's claim.
    pub item_id: Option<Id>,
    pub why: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct NpcView {
    pub id: Id,
    pub name: Option<String>,
    pub meta: Meta,
    pub schedule_id: Option<Id>,
    pub is_embodied: bool,
    pub doing: Doing,
    pub placement: Placement,
    pub trip: Option<Trip>,
    pub step_id: Option<String>,
    pub chain_id: Option<Id>,
    pub action: Option<Action>,
    pub target_item_id: Option<Id>,
    pub claims: Vec<SlotName>,
    pub facts: Vec<(Id, String)>,
    pub open_order: Option<u64>,
    pub last_failure: Option<Failure>,
    /// Each from 0 to 100.
    pub needs: Vec<(Id, f64)>,
    pub company: Company,
    pub gait: Option<Gait>,
    pub variables: Vec<(&'static str, Id)>,
    /// In a patrol, the waypoint ahead, from 1.
    pub waypoint: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    pub slot: SlotName,
    pub location_id: Option<Id>,
    pub holder_id: Id,
    pub is_player: bool,
}

impl World {
    pub fn view(&self, id: NpcId) -> NpcView {
        let (npc, def) = (&*self.caught_up(id), self.content.npcs[id].traits());
        let is_acting = npc.stage().is_some_and(|stage| !matches!(stage, Stage::Pause | Stage::Meet));
        let scene = is_acting.then(|| self.scene(id, npc, npc.task.cursor)).flatten();
        let patrol = scene.as_ref().map(Scene::patrol).filter(|patrol| !patrol.waypoints.is_empty());
        let mut claims: Vec<Slot> = npc.claims().collect();
        claims.sort_unstable();
        claims.dedup();
        let own_facts = self.content.npcs[id].facts().iter().chain(npc.rare().facts.current());
        let own_facts: BTreeMap<FactId, &FactValue> = own_facts.map(|(fact, value)| (*fact, value)).collect();
        NpcView {
            id: self.npc_name(id).into(),
            name: def.name.clone(),
            meta: def.meta.clone().unwrap_or_default(),
            schedule_id: self.schedule_of(id).map(|schedule| self.content.schedules.names[schedule].into()),
            is_embodied: npc.is_embodied,
            doing: self.doing(id),
            placement: self.placement(npc),
            trip: self.trip(npc).filter(|_| npc.is_moving_between_locations()),
            step_id: self.step_id(npc),
            chain_id: npc.stage().and(npc.task.cursor.chain).map(|chain| self.content.chains.names[chain].into()),
            action: scene.map(|scene| scene.action.clone()),
            target_item_id: npc.task.aim.item().map(|item| self.item_name(item)),
            claims: claims.into_iter().map(|slot| self.slot_name(slot)).collect(),
            facts: self.spelt(own_facts.into_iter()),
            open_order: self.open_order(id),
            last_failure: npc.rare().last_failure.clone(),
            needs: self
                .needs_of(id)
                .map(|need| (self.content.needs.names[need].into(), self.level(id, need).points()))
                .collect(),
            company: self.company(id),
            gait: self.gait(npc),
            variables: npc.rare().purchase.as_ref().map(|purchase| purchase.variables()).unwrap_or_default(),
            waypoint: patrol.map(|patrol| patrol.index as u32 + 1),
        }
    }

    /// Why each block of the NPC's schedule won or lost.
    pub fn evidence(&self, id: NpcId) -> Vec<BlockEvidence> {
        self.agenda(id)
            .map(|agenda| agenda.evidence(self.now(), agenda.stretch_at(self.now()).occurrence))
            .unwrap_or_default()
    }

    /// Every fact, with the world's value.
    pub fn facts(&self) -> Vec<(Id, String)> {
        self.spelt(self.content.facts.iter().filter_map(|(fact, _)| Some((fact, self.world_fact(fact)?))))
    }

    fn spelt<'a>(&self, facts: impl Iterator<Item = (FactId, &'a FactValue)>) -> Vec<(Id, String)> {
        facts.map(|(fact, value)| (self.content.facts.names[fact].into(), value.as_request_text())).collect()
    }

    /// On a road, the last location that it passed. None for the despawned.
    pub fn location_of(&self, id: NpcId) -> Option<LocationId> {
        let npc = self.npc(id);
        let passed = npc.journey.as_ref().map(|journey| journey.stops[journey.leg(self.now())].0);
        passed.or(npc.location).filter(|_| npc.phase != Phase::Despawned)
    }

    /// The held slots from `first` on, each with its place in that order.
    pub fn claims(&self, first: (u32, u16), location: Option<LocationId>) -> impl Iterator<Item = ((u32, u16), Claim)> {
        let added = self.state.stock.added.range(ItemId(first.0)..).map(|(item, _)| *item);
        let items = (first.0..self.content.items.rows.len() as u32).map(ItemId).chain(added);

        items.filter(move |item| location.is_none() || self.lies_at(*item) == location).flat_map(move |item| {
            let held = self.holders(item).held().filter(move |(index, _)| (item.0, *index) >= first);
            held.map(move |(index, holder)| {
                let slot = Slot { item, index };
                let holder_id = holder
                    .npc()
                    .map_or_else(|| self.state.stock.players[&slot].clone(), |npc| self.npc_name(npc).into());
                let location_id = self.lies_at(item).map(|location| self.location_name(location).into());
                (
                    (item.0, index),
                    Claim { slot: self.slot_name(slot), location_id, holder_id, is_player: holder.npc().is_none() },
                )
            })
        })
    }

    pub(super) fn active_block(&self, id: NpcId) -> Option<ActiveBlock> {
        let duty = self.npc(id).duty?;
        let stretch = match self.npc(id).need() {
            Some(need) => {
                let end = self.satisfied_at(id, need).max(self.now() + 1);
                Stretch {
                    occurrence: Some(Occurrence { end, ..self.occurrence_of(duty) }),
                    from: duty.start,
                    until: end,
                }
            }
            None => self.look_up(id).filter(|(_, active)| *active == Some(duty))?.0,
        };
        let location = self.location_name(duty.location).into();
        Some(ActiveBlock::of(stretch.occurrence?, &stretch, self.blocks_from(duty.source), location, &self.content))
    }

    pub(super) fn doing(&self, id: NpcId) -> Doing {
        let npc = self.npc(id);
        let is_meeting = npc.stage() == Some(Stage::Meet);
        let awaited = if is_meeting { self.awaited(id) } else { Vec::new() };
        Doing {
            phase: if is_meeting { Phase::Waiting } else { npc.phase },
            need_id: npc.need().map(|need| self.content.needs.names[need].into()),
            awaited_ids: awaited.into_iter().map(|npc| self.npc_name(npc).into()).collect(),
            block: self.active_block(id),
            interrupt_id: npc.rare().interrupt.clone(),
            location_id: self.location_of(id).map(|location| self.location_name(location).into()),
            item_id: npc.step_claim.map(|claim| self.item_name(claim.item)),
            why: self.why(id),
        }
    }

    pub(super) fn placement(&self, npc: &Npc) -> Placement {
        let mut placement = Placement {
            location_id: npc.location.map(|location| self.location_name(location).into()),
            position: self.position_now(npc),
            road: None,
            is_seated: npc.posture != Posture::Standing,
            seat: npc.seat().map(|seat| self.slot_name(seat)),
            carried_item_ids: npc.rare().carried.iter().map(|item| self.item_name(*item)).collect(),
        };
        if let Some(journey) = &npc.journey {
            let (from, (to, progress)) = (journey.stops[journey.leg(self.now())].0, journey.ahead(self.now()));
            let on_the_map = |location| self.content.locations.get(location)?.position();
            let map_position = on_the_map(from).zip(on_the_map(to)).map(|(from, to)| from.toward(to, progress));
            placement.location_id = Some(self.location_name(from).into());
            placement.road = Some(Road { to_location_id: self.location_name(to).into(), progress, map_position });
        }
        placement
    }

    pub(super) fn trip(&self, npc: &Npc) -> Option<Trip> {
        let journey = npc.journey.as_ref()?;
        let stops = journey.stops[journey.leg(self.now())..].iter();
        Some(Trip(stops.map(|(location, time)| (self.location_name(*location).into(), *time)).collect()))
    }

    pub(super) fn step_id(&self, npc: &Npc) -> Option<String> {
        let duty = npc.duty.filter(|_| matches!(npc.phase, Phase::Active | Phase::Queued))?;
        let block = self.block_of(duty);
        let step = &self.content.activities[block.activity].steps[npc.task.cursor.step as usize];
        Some(format!("{}/{}/{}", self.blocks_from(duty.source).id, block.id, step.action_type))
    }

    fn slot_name(&self, slot: Slot) -> SlotName {
        SlotName { item_id: self.item_name(slot.item), number: u32::from(slot.index) + 1 }
    }
}
