//! What an action can see when it plans.

use super::{Miss, Plan};
use crate::content::defs::{Action, ActionKind, Selector, ZoneDef};
use crate::content::{Id, Interior, ItemId, LocationId, NpcId};
use crate::problem::quoted;
use crate::random;
use crate::world::World;
use crate::world::search::{Needs, Search};
use crate::world::state::{Aim, Cause, Cursor, InterruptTarget, Npc, Posture, Slot, Target};

/// Where a zone or route is, and it with its index.
type Part<'a, T> = (LocationId, Option<(usize, &'a T)>);

pub struct Scene<'a> {
    pub world: &'a World,
    pub id: NpcId,
    /// May be a copy that is being caught up.
    pub npc: &'a Npc,
    pub cursor: Cursor,
    pub action: &'a Action,
}

impl World {
    pub(in crate::world) fn scene<'a>(&'a self, id: NpcId, npc: &'a Npc, cursor: Cursor) -> Option<Scene<'a>> {
        Some(Scene { world: self, id, npc, cursor, action: self.actions_at(npc, cursor).get(cursor.action as usize)? })
    }
}

impl<'a> Scene<'a> {
    /// Where the block or interrupt happens.
    pub fn site(&self) -> Result<LocationId, Miss> {
        let site = self.npc.duty.map(|duty| duty.location).or_else(|| self.world.interrupt_site(self.npc));
        site.or(self.npc.location).ok_or_else(|| Miss::new(Cause::Unreachable, "the NPC is nowhere"))
    }

    /// The plan, or first the journey that it needs.
    pub fn at(&self, location: LocationId, plan: impl FnOnce() -> Result<Plan, Miss>) -> Result<Plan, Miss> {
        if self.npc.is_at(location) { plan() } else { Ok(Plan::Travel(location)) }
    }

    pub fn draw(&self, which: u64) -> f64 {
        let occasion = [self.world.now() as u64, self.cursor.action.into(), which];
        random::share(self.world.settings().seed, self.world.npc_name(self.id), occasion)
    }

    pub fn pick<T: Copy>(&self, which: u64, choices: &[T]) -> Option<T> {
        choices.get((self.draw(which) * choices.len() as f64) as usize).copied()
    }

    /// Whether nothing follows it in its list, nor in a later step.
    pub fn is_last_action(&self) -> bool {
        !self.world.has_sequel(self.npc, self.cursor)
    }

    /// Handles something at an item, and walks up to that first if it is out of reach.
    pub fn handle_at(&self, item: ItemId, aim: Aim) -> Plan {
        let is_in_reach = self.world.distance_to_item(self.npc.position, item) <= self.world.arms_reach();
        if is_in_reach { Plan::Handle(aim) } else { Plan::Walk(Aim { goal: self.world.point_of(item, None), ..aim }) }
    }

    /// A zone or route of the workplace, else of the block's location. No part where the game owns the place.
    pub fn part<T>(
        &self,
        (kind, cause): (&str, Cause),
        selector: Option<&Selector>,
        list: impl Fn(&'a Interior) -> &'a Option<Vec<T>>,
        id_of: impl Fn(&T) -> &Option<Id>,
    ) -> Result<Part<'a, T>, Miss> {
        let site = self.site()?;
        let parts =
            |location| self.world.content.interior(location).and_then(|it| list(it).as_deref()).unwrap_or_default();
        let is_it = |(index, part): &(usize, &T)| match selector {
            Some(Selector::Id(id)) => id_of(part).as_ref() == Some(id),
            Some(Selector::Number(number)) => *number as usize == index + 1,
            None => false,
        };
        let mut locations = self.world.workplace(self.id).into_iter().chain([site]);
        match locations.find_map(|location| Some((location, parts(location).iter().enumerate().find(is_it)?))) {
            Some((location, part)) => Ok((location, Some(part))),
            None if self.world.is_the_games(site) && parts(site).is_empty() => Ok((site, None)),
            None => {
                let name = match selector {
                    Some(Selector::Id(id)) => quoted(id),
                    Some(Selector::Number(number)) => number.to_string(),
                    None => String::new(),
                };
                Err(Miss::new(cause, format!("{} has no {kind} {name}", quoted(self.world.location_name(site)))))
            }
        }
    }

    pub fn zone(&self) -> Result<(LocationId, Option<&'a ZoneDef>), Miss> {
        let (location, zone) =
            self.part(("zone", Cause::WrongZone), self.action.zone.as_ref(), |it| &it.zones, |it| &it.id)?;
        Ok((location, zone.map(|(_, zone)| zone)))
    }

    /// For the action's own filter. Those that go to an item ask for the block's tag if they have none.
    pub fn search(&self) -> Result<Search<'a>, Miss> {
        let (location, zone) = match self.npc.location {
            Some(here) if self.action.action == ActionKind::PickUp => (here, None),
            _ if self.action.zone.is_some() => self.zone()?,
            _ => (self.site()?, None),
        };
        let filter = self.action.item.as_ref();
        let target = self.world.interrupt_of(self.npc).and_then(|interrupt| interrupt.target.as_ref());
        let needs = match self.action.action {
            ActionKind::GoToInterruptTarget if let Some(InterruptTarget::Item(item)) = target => Needs::Exactly(*item),
            ActionKind::PickUp | ActionKind::DropOff | ActionKind::Wander => Needs::Portable,
            ActionKind::Mount if filter.is_some() || self.blocks_tag().is_none() => Needs::Seats,
            _ => Needs::Anything,
        };
        let tag = filter.map_or(self.blocks_tag().filter(|_| needs != Needs::Portable), |filter| filter.tag.as_ref());
        Ok(Search {
            world: self.world,
            id: self.id,
            from: self.npc.position,
            location,
            tag,
            filter,
            zone,
            needs,
            room: 1,
        })
    }

    fn blocks_tag(&self) -> Option<&'a Id> {
        self.world.block_of(self.npc.duty?).interaction_tag.as_ref()
    }

    /// The step's claim, for an action that asks for nothing else.
    pub fn step_claim(&self) -> Option<Slot> {
        self.npc.step_claim.filter(|_| self.action.item.is_none() && self.action.zone.is_none())
    }

    /// On an item with seats, an endpoint's action is done seated unless its point of interest says otherwise.
    pub fn is_done_seated(&self, slot: Slot) -> Option<bool> {
        let (item, action) = (self.world.item(slot.item), self.action.endpoint.as_ref()?.action.as_ref()?);
        Some(
            item.has_seats()
                && item.point_of_interest(action).is_none_or(|point| point.performed_standing != Some(true)),
        )
    }

    /// Goes to a slot. With no say on sitting, it keeps whichever posture it has there.
    pub fn go_to(&self, slot: Slot, sits: Option<bool>) -> Plan {
        let (world, target) = (self.world, Some(Target::Item(slot.item)));
        let action = self.action.endpoint.as_ref().and_then(|endpoint| endpoint.action.as_ref());
        let point = action
            .and_then(|action| world.item(slot.item).point_of_interest(action)?.position)
            .filter(|_| sits != Some(true));
        let goal = point.map_or_else(|| world.mount_position(slot), |point| world.point_of(slot.item, Some(point)));
        let aim = Aim { goal, target, slot: Some(slot.index), sits: sits == Some(true), ..Aim::NOTHING };
        let is_there = match self.npc.posture {
            Posture::Seated(seat) => seat == Some(slot) && sits != Some(false),
            Posture::Standing => {
                !aim.sits && self.npc.beside == target && (goal.is_none() || goal == self.npc.position)
            }
        };
        if is_there { Plan::Here(aim) } else { Plan::Walk(aim) }
    }

    /// What comes of a search that found nothing: where the game owns the objects, the action is passed on to it.
    pub fn without_item(&self, search: &Search, cause: Cause, sits: bool) -> Result<Plan, Miss> {
        if cause != Cause::NoMatch || !self.world.is_the_games(search.location) {
            return Err(Miss { cause, detail: search.describe(cause), wants_item: true });
        }
        let target = self.action.item.is_none().then_some(Target::GamesOwn);
        let goal = target.and(self.npc.duty).and_then(|duty| self.world.block_of(duty).position);
        let aim = Aim { goal, target, sits, ..Aim::NOTHING };
        let is_seated = self.npc.posture == Posture::Seated(None);
        let is_there = if sits { is_seated } else { aim.target.is_some() && self.npc.beside == aim.target };
        Ok(if is_there { Plan::Here(aim) } else { Plan::Walk(aim) })
    }
}
