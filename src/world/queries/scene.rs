//! An NPC at one action: all that the action can see when it plans.

use super::actor::Actor;
use super::cursor::{action_at, has_sequel};
use super::search::{Search, describe, workplace};
use crate::content::defs::{Action, Selector, ZoneDef};
use crate::content::{Id, Interior, ItemId, LocationId, Place};
use crate::problem::quoted;
use crate::random;
use crate::world::api::failure::Cause;
use crate::world::tables::{Cursor, InterruptTarget, ItemRequirement, Slot};

const ARMS_REACH_IN_METRES: f64 = 1.5;

/// Why an action cannot be done.
#[derive(Debug)]
pub struct PlanError {
    pub cause: Cause,
    pub detail: String,
    /// Whether an item that comes free could help.
    pub wants_item: bool,
}

impl PlanError {
    pub fn new(cause: Cause, detail: impl Into<String>) -> Self {
        Self { cause, detail: detail.into(), wants_item: false }
    }

    pub fn of_search(search: &Search, cause: Cause) -> Self {
        Self { cause, detail: describe(search, cause), wants_item: true }
    }
}

/// The location that has a zone or route, and that with its index.
type Part<'a, T> = (LocationId, Option<(usize, &'a T)>);

#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub actor: Actor<'a>,
    pub cursor: Cursor,
    pub action: &'a Action,
}

impl<'a> Scene<'a> {
    #[inline]
    pub fn at(actor: Actor<'a>, cursor: Cursor) -> Option<Self> {
        Some(Self { actor, cursor, action: action_at(actor, cursor)? })
    }

    /// None without a task.
    #[inline]
    pub fn current(actor: Actor<'a>) -> Option<Self> {
        Self::at(actor, actor.npc.task()?.cursor)
    }

    /// The action's own `location`.
    #[cold]
    pub fn location_named(&self, name: &str) -> Result<LocationId, PlanError> {
        let map = &self.actor.tables.map;
        let location = match name.strip_prefix('@') {
            Some(place) => self.actor.places().get(&Place::named(place)),
            None => map.find(name),
        };
        match location {
            None => Err(PlanError::new(Cause::NoMatch, format!("the NPC has no {}", quoted(name)))),
            Some(it) if map.is_gone(it) => {
                Err(PlanError::new(Cause::Unreachable, format!("{} is gone", self.location_name(it))))
            }
            Some(it) => Ok(it),
        }
    }

    /// The item that the action would use up now: one that the NPC carries, else one that lies where it is.
    pub fn item_to_consume(&self) -> Result<Option<ItemId>, PlanError> {
        let Some(filter) = &self.action.consumes else { return Ok(None) };
        let here = self.actor.npc.location().map_or_else(|| self.site(), Ok)?;
        let search = Search {
            tag: filter.tag.as_ref(),
            filter: Some(filter),
            ..self.search_in(here, ItemRequirement::Anything)
        };
        let lying =
            || if self.actor.npc.is_at(here) { search.best().map(|slot| slot.item) } else { Err(Cause::NoMatch) };
        let found = search.carried().map_or_else(lying, Ok);
        found
            .map(Some)
            .map_err(|cause| PlanError::new(cause, format!("{NOTHING_TO_USE_UP}: {}", describe(&search, cause))))
    }

    /// Where the action happens: at its own `location`, else where the block or interrupt does.
    #[inline]
    pub fn site(&self) -> Result<LocationId, PlanError> {
        self.action.location.as_ref().map_or_else(|| self.usual_site(), |name| self.location_named(name))
    }

    /// Where the block or interrupt happens.
    #[inline]
    pub fn usual_site(&self) -> Result<LocationId, PlanError> {
        let of_the_interrupt = || match *self.actor.interrupt()?.target.as_ref()? {
            InterruptTarget::Marks(location, _) => Some(location),
            InterruptTarget::Item(item) => self.actor.tables.items.lies_at(item),
        };
        let site = self.actor.npc.duty().map(|duty| duty.location).or_else(of_the_interrupt);
        site.or(self.actor.npc.location()).ok_or_else(|| PlanError::new(Cause::Unreachable, "the NPC is nowhere"))
    }

    /// From 0 up to 1. Each `which` is another draw.
    pub fn draw(&self, which: u64) -> f64 {
        // Any game may report a walk and its endpoint in one second. With more, the clock is being held, and the time
        // alone would give the same draws for ever.
        let held = u64::from(self.actor.npc.early_reports_at(self.actor.now()).saturating_sub(2));
        let occasion = [self.actor.now() as u64, held << 32 | u64::from(self.cursor.action), which];
        random::share(self.actor.tables.settings.seed, self.actor.name(), occasion)
    }

    pub fn pick<T: Copy>(&self, which: u64, choices: &[T]) -> Option<T> {
        choices.get((self.draw(which) * choices.len() as f64) as usize).copied()
    }

    /// Whether nothing follows it in its list, nor in a later step.
    pub fn is_last_action(&self) -> bool {
        !has_sequel(self.actor, self.cursor)
    }

    pub fn arms_reach(&self) -> f64 {
        ARMS_REACH_IN_METRES * self.actor.content().units_per_metre
    }

    /// 0 where either position is missing.
    pub fn distance_to(&self, item: ItemId) -> f64 {
        let there = self.actor.tables.items.position(item);
        self.actor.npc.position().zip(there).map_or(0.0, |(here, there)| here.distance(there))
    }

    pub fn location_name(&self, location: LocationId) -> String {
        quoted(self.actor.tables.map.name(location))
    }

    /// A zone or route of the workplace, else of the block's location. No part where the game owns the place.
    pub fn part<T>(
        &self,
        (kind, cause): (&str, Cause),
        selector: Option<&Selector>,
        list: impl Fn(&'a Interior) -> &'a Option<Vec<T>>,
        id_of: impl Fn(&T) -> &Option<Id>,
    ) -> Result<Part<'a, T>, PlanError> {
        let (site, map) = (self.site()?, &self.actor.tables.map);
        let parts = |location| map.interior(location).and_then(|it| list(it).as_deref()).unwrap_or_default();
        let is_it = |(index, part): &(usize, &T)| match selector {
            Some(Selector::Id(id)) => id_of(part).as_ref() == Some(id),
            Some(Selector::Number(number)) => *number as usize == index + 1,
            None => false,
        };
        let mut locations = workplace(self.actor).filter(|_| self.action.location.is_none()).into_iter().chain([site]);
        match locations.find_map(|location| Some((location, parts(location).iter().enumerate().find(is_it)?))) {
            Some((location, part)) => Ok((location, Some(part))),
            None if self.actor.tables.items.has_no_authored_items(site) && parts(site).is_empty() => Ok((site, None)),
            None => {
                let name = match selector {
                    Some(Selector::Id(id)) => quoted(id),
                    Some(Selector::Number(number)) => number.to_string(),
                    None => String::new(),
                };
                Err(PlanError::new(cause, format!("{} has no {kind} {name}", self.location_name(site))))
            }
        }
    }

    pub fn zone(&self) -> Result<(LocationId, Option<&'a ZoneDef>), PlanError> {
        let (location, zone) =
            self.part(("zone", Cause::WrongZone), self.action.zone.as_ref(), |it| &it.zones, |it| &it.id)?;
        Ok((location, zone.map(|(_, zone)| zone)))
    }

    /// For the action's own filter, in its zone or else at the site.
    #[inline]
    pub fn search(&self, requirement: ItemRequirement) -> Result<Search<'a>, PlanError> {
        let (location, zone) = if self.action.zone.is_some() { self.zone()? } else { (self.site()?, None) };
        Ok(Search { zone, ..self.search_in(location, requirement) })
    }

    /// Without a filter it asks for the block's tag, unless it wants something to carry.
    #[inline]
    pub fn search_in(&self, location: LocationId, requirement: ItemRequirement) -> Search<'a> {
        let (actor, filter) = (self.actor, self.action.item.as_ref());
        let blocks_tag = self.blocks_tag().filter(|_| requirement != ItemRequirement::Portable);
        let tag = filter.map_or(blocks_tag, |filter| filter.tag.as_ref());
        Search { actor, from: actor.npc.position(), location, tag, filter, zone: None, requirement, room: 1 }
    }

    #[inline]
    pub fn blocks_tag(&self) -> Option<&'a Id> {
        self.actor.lap_being_closed().map_or(&self.actor.block()?.interaction_tag, |lap| &lap.interaction_tag).as_ref()
    }

    /// The step's claim, for an action that asks for nothing else.
    #[inline]
    pub fn step_claim(&self) -> Option<Slot> {
        let Action { item, zone, location, .. } = self.action;
        self.actor
            .step_claim()
            .filter(|_| item.is_none() && zone.is_none() && (location.is_none() || self.is_at_its_block()))
    }

    #[cold]
    fn is_at_its_block(&self) -> bool {
        self.site().ok() == self.actor.npc.duty().map(|duty| duty.location)
    }
}

pub const NOTHING_TO_USE_UP: &str = "nothing to use up";
