//! What an NPC is doing and why. Looking changes nothing.

use super::search::Search;
use super::state::{Cause, Holder, Npc, Posture, Slot, Stage};
pub use super::state::{Failure, Phase};
use super::{Placement, Road, SlotName, Trip, World};
use crate::activity::ActiveBlock;
use crate::content::defs::{Action, Meta};
use crate::content::{FactId, FactValue, Id, ItemId, LocationId, NpcId};
use crate::problem::quoted;
use crate::schedule::BlockEvidence;
use crate::time::{Clock, Time};

#[derive(Clone, Debug, PartialEq)]
pub struct Doing {
    pub phase: Phase,
    pub block: Option<ActiveBlock>,
    pub interrupt_id: Option<Id>,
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
        let (npc, def) = (&*self.caught_up(id), &self.content.defs.npcs[id.0 as usize]);
        let is_acting = npc.stage().is_some_and(|stage| stage != Stage::Pause);
        let mut claims: Vec<Slot> = npc.claims().collect();
        claims.sort_unstable();
        claims.dedup();
        NpcView {
            id: def.id.clone(),
            name: def.name.clone(),
            meta: def.meta.clone().unwrap_or_default(),
            schedule_id: self.schedule_of(id).map(|schedule| self.content.schedules.names[schedule].clone()),
            is_embodied: npc.is_embodied,
            doing: self.doing(id),
            placement: self.placement(npc),
            trip: self.trip(npc).filter(|_| npc.is_moving_between_locations()),
            step_id: self.step_id(npc),
            chain_id: npc.stage().and(npc.task.cursor.chain).map(|chain| self.content.chains.names[chain].clone()),
            action: is_acting.then(|| self.scene(id, npc, npc.task.cursor)).flatten().map(|scene| scene.action.clone()),
            target_item_id: npc.task.aim.item().map(|item| self.item_name(item)),
            claims: claims.into_iter().map(|slot| self.slot_name(slot)).collect(),
            facts: self.spelt(npc.rare().facts.current().iter().map(|(fact, value)| (*fact, value))),
            open_order: self.open_order(id),
            last_failure: npc.rare().last_failure.clone(),
        }
    }

    /// Why each block of the NPC's schedule won or lost.
    pub fn evidence(&self, id: NpcId) -> Vec<BlockEvidence> {
        let agenda = self.schedule_of(id).map(|schedule| self.agenda_for(id, schedule));
        agenda.map(|agenda| agenda.evidence(self.now(), agenda.stretch_at(self.now()).occurrence)).unwrap_or_default()
    }

    /// Every fact, with the world's value.
    pub fn facts(&self) -> Vec<(Id, String)> {
        self.spelt(self.content.facts.iter().filter_map(|(fact, _)| Some((fact, self.world_fact(fact)?))))
    }

    fn spelt<'a>(&self, facts: impl Iterator<Item = (FactId, &'a FactValue)>) -> Vec<(Id, String)> {
        facts.map(|(fact, value)| (self.content.facts.names[fact].clone(), value.as_request_text())).collect()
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
            let held = self
                .holders(item)
                .iter()
                .zip(0..)
                .filter(move |(holder, index)| **holder != Holder::NOBODY && (item.0, *index) >= first);
            held.map(move |(holder, index)| {
                let slot = Slot { item, index };
                let holder_id =
                    holder.npc().map_or_else(|| &self.state.stock.players[&slot], |npc| self.npc_name(npc)).clone();
                let location_id = self.lies_at(item).map(|location| self.location_name(location).clone());
                (
                    (item.0, index),
                    Claim { slot: self.slot_name(slot), location_id, holder_id, is_player: holder.npc().is_none() },
                )
            })
        })
    }

    pub(super) fn active_block(&self, id: NpcId) -> Option<ActiveBlock> {
        let duty = self.npc(id).duty?;
        let (stretch, _) = self.look_up(id).filter(|(_, active)| *active == Some(duty))?;
        let location = self.location_name(duty.location).clone();
        Some(ActiveBlock::of(
            stretch.occurrence?,
            &stretch,
            &self.content.schedules[duty.schedule],
            location,
            &self.content,
        ))
    }

    pub(super) fn doing(&self, id: NpcId) -> Doing {
        let npc = self.npc(id);
        Doing {
            phase: npc.phase,
            block: self.active_block(id),
            interrupt_id: npc.rare().interrupt.clone(),
            location_id: self.location_of(id).map(|location| self.location_name(location).clone()),
            item_id: npc.step_claim.map(|claim| self.item_name(claim.item)),
            why: self.why(id),
        }
    }

    pub(super) fn placement(&self, npc: &Npc) -> Placement {
        let mut placement = Placement {
            location_id: npc.location.map(|location| self.location_name(location).clone()),
            position: self.position_now(npc),
            road: None,
            is_seated: npc.posture != Posture::Standing,
            seat: npc.seat().map(|seat| self.slot_name(seat)),
            carried_item_ids: npc.rare().carried.iter().map(|item| self.item_name(*item)).collect(),
        };
        if let Some(journey) = &npc.journey {
            let leg = journey.leg(self.now());
            let ((from, left_at), (to, due_at)) = (journey.stops[leg], journey.stops[leg + 1]);
            let progress = (journey.moment(self.now()) - left_at) as f64 / (due_at - left_at).max(1) as f64;
            let on_the_map = |location| self.content.locations.get(location)?.position;
            let map_position = on_the_map(from).zip(on_the_map(to)).map(|(from, to)| from.toward(to, progress));
            placement.location_id = Some(self.location_name(from).clone());
            placement.road = Some(Road { to_location_id: self.location_name(to).clone(), progress, map_position });
        }
        placement
    }

    pub(super) fn trip(&self, npc: &Npc) -> Option<Trip> {
        let journey = npc.journey.as_ref()?;
        let stops = journey.stops[journey.leg(self.now())..].iter();
        Some(Trip(stops.map(|(location, time)| (self.location_name(*location).clone(), *time)).collect()))
    }

    pub(super) fn step_id(&self, npc: &Npc) -> Option<String> {
        let duty = npc.duty.filter(|_| matches!(npc.phase, Phase::Active | Phase::Queued))?;
        let block = self.block_of(duty);
        let step = &self.content.activities[block.activity].steps[npc.task.cursor.step as usize];
        Some(format!("{}/{}/{}", self.content.schedules.names[duty.schedule], block.id, step.action_type))
    }

    fn slot_name(&self, slot: Slot) -> SlotName {
        SlotName { item_id: self.item_name(slot.item), number: u32::from(slot.index) + 1 }
    }

    fn why(&self, id: NpcId) -> String {
        let npc = self.npc(id);
        let name = |location| quoted(self.location_name(location));
        let clock = |time: Time| Clock::of(time);
        let cause = match (&npc.rare().interrupt, npc.duty) {
            (Some(interrupt), _) => format!("interrupt {}", quoted(interrupt)),
            (None, Some(duty)) => format!("block {}", quoted(&self.block_of(duty).id)),
            (None, None) => "the last block".to_owned(),
        };
        let failure = npc
            .rare()
            .last_failure
            .as_ref()
            .map(|it| format!("{} failed: {}", it.action, it.detail))
            .unwrap_or_default();
        match (npc.phase, npc.duty) {
            (Phase::Despawned, _) => "despawned, until it is spawned".to_owned(),
            (Phase::Suspended, _) => "suspended, until it is resumed".to_owned(),
            (Phase::Travelling, _) => {
                format!("on the way to {} for {cause}", self.destination(id).map(name).unwrap_or_default())
            }
            (Phase::NoRoute, Some(duty)) => {
                let from = npc.location.unwrap_or(duty.location);
                self.traveller(id).explain_no_path(from, duty.location, self.now(), |it| self.location_name(it))
            }
            (Phase::Waiting, Some(duty)) if self.now() < duty.start => {
                format!("early for {cause}, which starts at {}", clock(duty.start))
            }
            (Phase::Waiting, Some(duty)) => format!("{} is closed", name(duty.location)),
            (Phase::Queued, Some(duty)) => {
                let place = self
                    .queue_at(duty.location)
                    .filter(|it| self.npc(*it).phase == Phase::Queued)
                    .take_while(|it| *it != id)
                    .count();
                let taken =
                    Search::for_step(self, id).map(|search| search.describe(Cause::NoFreeSlot)).unwrap_or_default();
                format!("{taken}; number {} in the queue there", place + 1)
            }
            (Phase::Retrying, _) => format!("{failure}; trying again by {}", clock(npc.ends_at)),
            (Phase::GaveUp, _) => format!("{failure}; gave up on {cause}"),
            (Phase::Active, _) if npc.task.stage == Stage::Pause => {
                format!("a lap of {cause} took no time; trying again by {}", clock(npc.ends_at))
            }
            (Phase::Active, _) if npc.task.cursor.chain.is_some_and(|chain| Some(chain) != self.main_chain(npc)) => {
                format!("{failure}; falling back on another chain for {cause}")
            }
            (Phase::Active, _) => format!("{cause} is active"),
            _ if self.schedule_of(id).is_none() => "it has no schedule".to_owned(),
            _ => "no block is active".to_owned(),
        }
    }
}
