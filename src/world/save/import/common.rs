//! The records that are no NPC's: items, facts, objects, players' claims and interrupts.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::changes::{Fate, Kind};
use super::matches::{InterruptMatch, ItemMatch, Matches};
use super::soundness::is_a_time;
use super::{Imported, require};
use crate::content::defs::{ItemDef, Point};
use crate::content::{Content, FactValue, Id, Item, ItemId, LocationId, Owner};
use crate::world::save::Unreadable;
use crate::world::save::format::{self, Ref};
use crate::world::state::{Added, FactBook, Interrupt, InterruptTarget, Slot, Whereabouts};

pub fn sound_point(point: Option<format::Point>) -> Result<Option<Point>, Unreadable> {
    let point = point.map(Point::from);
    require(point.is_none_or(Point::is_sound)).map(|()| point)
}

pub fn small<T: TryFrom<u32>>(number: u32) -> Result<T, Unreadable> {
    number.try_into().map_err(|_| Unreadable::Senseless)
}

/// A value that its fact no longer allows is left out.
pub fn set_fact(
    book: &mut FactBook,
    setting: format::Setting,
    content: &Content,
    matches: &mut Matches,
) -> Result<(), Unreadable> {
    let Some(fact) = *matches.facts.required(setting.fact)? else { return Ok(()) };
    for (json, until) in [(setting.lasting, None), (setting.temporary, Some(setting.until))] {
        let Some(json) = json else { continue };
        let value: FactValue = serde_json::from_str(&json).map_err(|_| Unreadable::Senseless)?;
        if content.facts[fact].admit(&value, "").is_ok() {
            book.edit(fact, |layers| layers.set(Some(value), until));
        } else {
            matches.note(Kind::Fact, &content.facts[fact].id, Fate::Edited);
        }
    }
    Ok(())
}

impl Imported {
    pub(super) fn take_item(&mut self, mut record: format::Item) -> Result<(), Unreadable> {
        let found = match record.added.take() {
            Some(added) => self.add_item(&record.id, added)?,
            None => self.matches.authored_item(&record),
        };
        self.matches.items.push(found);
        let Some(item) = found.id() else { return Ok(()) };
        let stock = &mut self.world.state.stock;
        if let Some(location) = self.matches.locations.optional(record.moved_to)? {
            stock.moved.insert(item, Whereabouts::At(location.id, sound_point(record.position)?));
        } else if record.is_removed {
            require(!stock.added.contains_key(&item))?;
            stock.moved.insert(item, Whereabouts::Removed);
        }
        Ok(())
    }

    /// An added item goes with the location that it came from, and gives way to a new one of the content's with its id.
    fn add_item(&mut self, name: &str, record: format::AddedItem) -> Result<ItemMatch, Unreadable> {
        let (content, home) = (&self.world.content, *self.matches.locations.required(record.location)?);
        if home.is_gone || (content.items.names.find(name).is_some() && !record.replaces_an_authored_item) {
            self.matches.note(Kind::Item, name, Fate::Removed);
            return Ok(ItemMatch::Gone);
        }
        let owner = content.npcs.names.find(&record.owner_npc).map(Owner::Npc);
        let owner = owner.or(self.kept_location(record.owner_home)?.map(Owner::Home));
        let owner = owner.or(self.kept_location(record.owner_work)?.map(Owner::Work));
        let def: ItemDef = serde_json::from_str(&record.json).map_err(|_| Unreadable::Senseless)?;
        let position = def.position;
        let item = Item::new(Arc::new(def.into()), home.id, position, owner);

        let id = ItemId((content.items.rows.len() as u32).saturating_add(record.number));
        let stock = &mut self.world.state.stock;
        require(id.0 < stock.next_id && !stock.added.contains_key(&id) && item.position().is_none_or(Point::is_sound))?;
        stock.moved.insert(id, Whereabouts::At(item.location, item.position()));
        stock.insert_added(id, Added { id: name.into(), item, is_output: record.is_output });
        Ok(ItemMatch::Same(id))
    }

    fn kept_location(&self, location: Ref) -> Result<Option<LocationId>, Unreadable> {
        Ok(self.matches.locations.optional(location)?.filter(|it| !it.is_gone).map(|it| it.id))
    }

    pub(super) fn take_world_fact(&mut self, setting: format::Setting) -> Result<(), Unreadable> {
        set_fact(&mut self.world.state.facts, setting, &self.world.content, &mut self.matches)
    }

    pub(super) fn take_object(&mut self, record: format::Object) -> Result<(), Unreadable> {
        if let Some(location) = self.kept_location(record.location)? {
            self.world.state.objects.insert(record.id.into(), (location, sound_point(record.position)?));
        }
        Ok(())
    }

    pub(super) fn take_player_claim(&mut self, record: format::PlayerClaim) -> Result<(), Unreadable> {
        if let ItemMatch::Same(item) | ItemMatch::Rearranged(item) = *self.matches.items.required(record.slot.item)? {
            self.world
                .state
                .stock
                .players
                .insert(Slot { item, index: small(record.slot.index)? }, record.player.into());
        }
        Ok(())
    }

    /// One that is over is taken in without its chain and target, so that its members can leave it in the usual way.
    pub(super) fn take_interrupt(&mut self, record: format::Interrupt) -> Result<(), Unreadable> {
        let (world, matches, id) = (&mut self.world, &mut self.matches, Id::from(record.id));
        require(is_a_time(record.deadline) && !world.state.interrupts.contains_key(&id))?;
        let chain = matches.chains.optional(record.chain)?.copied();
        // The inner option is empty for a target that is lost.
        let target = match (matches.items.optional(record.item)?, matches.locations.optional(record.location)?) {
            (Some(item), _) => {
                Some(item.id().filter(|it| world.whereabouts(*it) != Whereabouts::Removed).map(InterruptTarget::Item))
            }
            (None, Some(location)) => {
                let marks = InterruptTarget::Marks(location.id, record.mark_group.into());
                Some((location.has_the_same_interior && world.marks(&marks).is_some()).then_some(marks))
            }
            (None, None) => None,
        };
        let is_over = target == Some(None) || chain.is_some_and(|chain| chain.id.is_none());
        let interrupt = Interrupt {
            rank: (record.priority, record.serial),
            chain: chain.and_then(|chain| chain.id),
            target: target.flatten(),
            deadline: record.deadline,
            members: BTreeMap::new(),
        };
        world.state.interrupts.insert(id.clone(), interrupt);
        matches.interrupts.push(InterruptMatch { id, chain, is_over });
        Ok(())
    }
}
