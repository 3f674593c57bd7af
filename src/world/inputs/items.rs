//! Inputs about items, and players' claims on them.

use std::num::NonZeroU32;

use super::lookup::{self, Applied, LONGEST_TEXT, ReadItem, require, require_at_most, require_sound};
use crate::content::Id;
use crate::content::compile::edit::{Editor, Room, Swap};
use crate::content::defs::Point;
use crate::world::api::outcome::{Ignored, Rejection};
use crate::world::rules::{claims, deferral, goods, items, orders, stop};
use crate::world::tables::{Holder, Slot, Subject, Tables, Target, Whereabouts};

const LONGEST_ITEM: usize = 64 * 1024;
const MOST_ADDED_ITEMS: usize = 1_000_000;
pub const MOST_PROBLEMS_TOLD: usize = 5;

pub fn add(tables: &mut Tables, read_item: ReadItem, json: &str) -> Applied {
    require_at_most(LONGEST_ITEM, json.len(), "bytes of `item_json`")?;
    require_room(tables, 1)?;
    let mut editor = Editor::new(tables.own_rows(), Room::UNLIMITED);
    let read = read_item(json, &mut editor);
    let named = editor.finish().swaps;
    let (name, item) =
        read.map_err(|problems| Rejection::Problems(problems.into_iter().take(MOST_PROBLEMS_TOLD).collect()))?;
    require(tables.items.find(&name).is_none(), Rejection::ItemExists(name.clone()))?;
    // The locations that it names for the first time get the keys that they had on trial.
    for swap in &named {
        if let Swap::Location(_, version) = swap {
            lookup::location(&mut tables.map, &version.name)?;
        }
    }
    let lies = Whereabouts::At(item.location, item.position());
    let added = tables.items.add(name, item, false, None);
    goods::move_item(tables, added, lies);
    Ok(())
}

pub fn require_room(tables: &Tables, more: usize) -> Applied {
    let count = tables.items.rows().added_keys().len() + more;
    if more == 0 { Ok(()) } else { require_at_most(MOST_ADDED_ITEMS, count, "added items") }
}

pub fn remove(tables: &mut Tables, name: &str) -> Applied {
    lookup::item(tables, name).map(|item| items::remove(tables, item))
}

/// Within its location an item keeps its holders: those who sit on it move along, and those who stand at it follow.
pub fn moved(tables: &mut Tables, name: &Id, location: Option<Id>, position: Option<Point>) -> Applied {
    let item = lookup::item(tables, name)?;
    require_sound(position)?;
    let from = tables.items.lies_at(item);
    let to = lookup::optional_location(&mut tables.map, location)?.or(from).ok_or(Rejection::ItemNeedsALocation)?;
    let position =
        position.or_else(|| if from == Some(to) { tables.items.position(item) } else { tables.map.entrance(to) });
    if from != Some(to) {
        items::clear(tables, item, None, "the item was moved");
    }
    let has_shifted = position != tables.items.position(item);
    deferral::catch_up_holders(tables, item);
    items::relocate(tables, item, Whereabouts::At(to, position));
    tables.watchers.of(Subject::Item(name.clone())).for_each(|npc| orders::allow_switching(&mut tables.npcs, npc));
    for id in tables.claims.holders(&tables.items, item).npcs().collect::<Vec<_>>() {
        let beside = tables.npcs[id].beside();
        if let Some(seat) = tables.claims.posture(id).seat().filter(|seat| seat.item == item) {
            let npc = tables.npcs.edit(id);
            npc.put_inside(Some(to), tables.items.seat_position(seat));
            npc.set_beside(beside);
        } else if has_shifted && beside == Some(Target::Item(item)) {
            stop::choose_again(tables, id, "the item was moved");
        }
    }
    Ok(())
}

/// Takes a free slot if any will do, and evicts an NPC if it must.
pub fn claim_slot(tables: &mut Tables, player: Id, name: &str, number: Option<NonZeroU32>) -> Applied {
    require_at_most(LONGEST_TEXT, player.len(), "bytes of `player_id`")?;
    let item = lookup::item(tables, name)?;
    require(!player.is_empty(), Rejection::Malformed("name the player"))?;
    require(tables.items.lies_at(item).is_some(), Ignored::ItemCarried)?;
    let holders = tables.claims.holders(&tables.items, item);
    let (count, number) = (holders.slot_count(), number.map(NonZeroU32::get));
    if let Some(number) = number {
        require(number <= count.into(), Rejection::UnknownSlot { number, count })?;
    }
    let wanted = number.map(|number| (number - 1) as u16);
    let is_held = tables.claims.of_player(&player, Some(item)).any(|slot| wanted.is_none_or(|it| it == slot.index));
    require(!is_held, Ignored::SlotHeld)?;

    let of_an_npc = || holders.held().find(|(_, holder)| holder.npc().is_some()).map(|(index, _)| index);
    let index =
        wanted.or(holders.first_free()).or_else(of_an_npc).filter(|index| holders.get(*index) != Holder::PLAYER);
    let index = index.ok_or(Rejection::HeldByAnotherPlayer)?;
    if let Some(npc) = holders.get(index).npc() {
        stop::evict(tables, npc, item, "a player took its place");
    }
    tables.claims.take_for_player(&tables.items, player, Slot { item, index });
    claims::wake_those_awaiting(&mut tables.clock, &tables.npcs, &tables.claims, &tables.items, item);
    Ok(())
}

pub fn free_slot(tables: &mut Tables, player: &Id, item: Option<Id>, number: Option<NonZeroU32>) -> Applied {
    let item = item.map(|name| lookup::item(tables, &name)).transpose()?;
    let is_meant = |slot: &Slot| number.is_none_or(|number| number.get() == u32::from(slot.index) + 1);
    let held: Vec<Slot> = tables.claims.of_player(player, item).filter(is_meant).collect();
    require(!held.is_empty(), Ignored::SlotNotHeld)?;
    for slot in held {
        claims::release_for_player(&mut tables.claims, &mut tables.queues, &tables.items, slot);
    }
    Ok(())
}
