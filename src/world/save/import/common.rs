//! The records that are no NPC's: items, facts, objects, players' claims and interrupts.

use std::sync::Arc;

use super::changes::{Fate, Kind};
use super::matches::{InterruptMatch, ItemMatch, Matches};
use super::soundness::is_a_free_slot;
use super::values;
use super::values::{is_a_time, small, sound_point};
use crate::content::defs::{ItemDef, Point};
use crate::content::{FactValue, Id, Item, LocationId, NpcId, Owner};
use crate::motion::Gait;
use crate::world::save::error::{Unreadable, require};
use crate::world::save::format::{self, Ref};
use crate::world::save::numbers::Numbered;
use crate::world::tables::{Interrupt, InterruptTarget, Object, Slot, Tables, Whereabouts};

/// A value that its fact no longer allows is left out.
pub fn take_fact(
    tables: &mut Tables,
    matches: &mut Matches,
    npc: Option<NpcId>,
    setting: format::Setting,
) -> Result<(), Unreadable> {
    let Some(fact) = *matches.facts.required(setting.fact)? else { return Ok(()) };
    let covered = setting.covered.into_iter().map(|it| (it.value, Some(it.until)));
    let top = setting.temporary.map(|json| (json, Some(setting.until)));
    for (json, until) in setting.lasting.map(|json| (json, None)).into_iter().chain(covered).chain(top) {
        let value: FactValue = serde_json::from_str(&json).map_err(|_| Unreadable::Senseless)?;
        let row = &tables.content.facts[fact];
        if row.require_settable("").and(row.admit(&value, "")).is_ok() {
            tables.facts.set((npc, fact), Some(value), until);
        } else {
            matches.note(Kind::Fact, &tables.content.facts[fact].id, Fate::Edited);
        }
    }
    Ok(())
}

/// That of a fact which is no longer counted is left out.
pub fn take_count(
    tables: &mut Tables,
    matches: &Matches,
    format::Count { fact, value }: format::Count,
) -> Result<(), Unreadable> {
    if let Some(fact) = matches.facts.required(fact)?.filter(|fact| tables.content.facts[*fact].count.is_some()) {
        tables.counts.show(fact, value);
        tables.facts.set_count(fact, value, true);
    }
    Ok(())
}

pub fn take_item(tables: &mut Tables, matches: &mut Matches, mut record: format::Item) -> Result<(), Unreadable> {
    let found = match record.added.take() {
        Some(added) => require(!record.is_removed).and_then(|()| add_item(tables, matches, &record.id, added))?,
        None => matches.authored_item(tables, &record),
    };
    matches.items.push(found);
    let Some(item) = found.id() else { return Ok(()) };
    if let Some(location) = matches.locations.optional(record.moved_to)? {
        tables.items.move_to(item, Whereabouts::At(location.id, sound_point(record.position)?));
    } else if record.is_removed {
        require(tables.claims.holders(&tables.items, item).held().next().is_none())?;
        tables.items.move_to(item, Whereabouts::Removed);
    }
    Ok(())
}

/// An added item goes with the location that it came from, and gives way to a new one of the content's with its id.
fn add_item(
    tables: &mut Tables,
    matches: &mut Matches,
    name: &str,
    record: format::AddedItem,
) -> Result<ItemMatch, Unreadable> {
    let home = *matches.locations.required(record.location)?;
    if home.is_gone || (tables.content.items.names.find(name).is_some() && !record.replaces_an_authored_item) {
        matches.note(Kind::Item, name, Fate::Removed);
        return Ok(ItemMatch::Gone);
    }
    let npcs = [&record.owner_npc].into_iter().chain(&record.co_owners);
    let npcs: Vec<NpcId> = npcs.filter_map(|name| tables.npcs.definitions().find_present(name)).collect();
    let owner = kept_location(matches, record.owner_home)?.map(Owner::Home);
    let owner = owner.or(kept_location(matches, record.owner_work)?.map(Owner::Work));
    let def: ItemDef = serde_json::from_str(&record.json).map_err(|_| Unreadable::Senseless)?;
    let (position, rows) = (def.position, tables.items.rows());
    require(record.number < rows.ever_added() && rows.get(rows.added_key(record.number)).is_none())?;
    require(position.is_none_or(Point::is_sound))?;
    let row = Item::new(Arc::new(def.into()), home.id, position, owner);
    let row = if npcs.is_empty() { row } else { row.with_owners(npcs) };
    let item = tables.items.add(name.into(), row, record.is_output, Some(record.number));
    tables.items.move_to(item, Whereabouts::At(home.id, position));
    Ok(ItemMatch::Same(item))
}

fn kept_location(matches: &Matches, location: Ref) -> Result<Option<LocationId>, Unreadable> {
    Ok(matches.locations.optional(location)?.filter(|it| it.was_gone || !it.is_gone).map(|it| it.id))
}

pub fn take_object(tables: &mut Tables, matches: &Matches, record: format::Object) -> Result<(), Unreadable> {
    let object = match &record.road {
        Some(road) => {
            let road =
                values::journey(matches, road, 0)?.filter(|it| it.halted_at().is_some() && it.off_road().is_some());
            Some(Object::Outdoors(road.ok_or(Unreadable::Senseless)?))
        }
        None => {
            let (location, position) = (matches.locations.optional(record.location)?, sound_point(record.position)?);
            location.filter(|it| !it.is_gone).map(|it| Object::Inside(it.id, position))
        }
    };
    tables.map.put_object(record.id.into(), object);
    Ok(())
}

pub fn take_player_claim(
    tables: &mut Tables,
    matches: &Matches,
    record: format::PlayerClaim,
) -> Result<(), Unreadable> {
    if let ItemMatch::Same(item) | ItemMatch::Rearranged(item) = *matches.items.required(record.slot.item)?
        && let slot = (Slot { item, index: small(record.slot.index)? })
        && is_a_free_slot(tables, slot)
    {
        tables.claims.take_for_player(&tables.items, record.player.into(), slot);
    }
    Ok(())
}

/// One that is over is taken in without its chain and target, so that its members can leave it in the usual way.
pub fn take_interrupt(tables: &mut Tables, matches: &mut Matches, record: format::Interrupt) -> Result<(), Unreadable> {
    let id = Id::from(record.id);
    require(is_a_time(record.deadline) && tables.interrupts.get(&id).is_none())?;
    let chain = matches.chains.optional(record.chain)?.copied();
    // The inner option is empty for a target that is lost.
    let target = match (matches.items.optional(record.item)?, matches.locations.optional(record.location)?) {
        (Some(item), _) => Some(
            item.id().filter(|it| tables.items.whereabouts(*it) != Whereabouts::Removed).map(InterruptTarget::Item),
        ),
        (None, Some(location)) => {
            let group = Id::from(record.mark_group);
            let is_there = location.has_the_same_interior && tables.map.marks(location.id, &group).is_some();
            Some(is_there.then_some(InterruptTarget::Marks(location.id, group)))
        }
        (None, None) => None,
    };
    let is_over = target == Some(None) || chain.is_some_and(|chain| chain.id.is_none());
    let interrupt = Interrupt {
        rank: (record.priority, record.serial),
        chain: chain.and_then(|chain| chain.id),
        target: target.flatten(),
        deadline: record.deadline,
        gait: Gait::numbered(record.gait)?,
    };
    tables.interrupts.start(id.clone(), interrupt);
    let locations = record.locations.iter().map(|it| matches.locations.required(*it)).collect::<Result<Vec<_>, _>>()?;
    tables.interrupts.set_locations(&id, locations.into_iter().filter(|it| !it.is_gone).map(|it| it.id).collect());
    record.excused.iter().filter_map(|name| tables.npcs.find(name)).for_each(|npc| tables.interrupts.excuse(&id, npc));
    matches.interrupts.push(InterruptMatch { id, chain, is_over });
    Ok(())
}
