//! Keeps the record of stints, in a world that has one.

use crate::content::{LocationId, NpcId};
use crate::time::Time;
use crate::world::queries::actor::Actor;
use crate::world::tables::{StintEntry, Tables};
use crate::world::views::doing::phase;
use crate::world::views::stints::{location, motive_of_a_duty, motive_of_an_interrupt};

/// For an NPC whose state, block, need or interrupt may have changed.
#[inline]
pub fn record(tables: &mut Tables, id: NpcId) {
    if tables.stints.is_some() {
        write_down(tables, id);
    }
}

#[inline(never)]
fn write_down(tables: &mut Tables, id: NpcId) {
    let Some(mut log) = tables.stints.take() else { return };
    let actor = Actor::of(tables, id);
    let motive = match actor.npc.duty() {
        Some(duty) => log.motive_id_of_a_duty(duty, || motive_of_a_duty(tables, duty)),
        None => actor.npc.interrupt().and_then(|it| log.motive_id(motive_of_an_interrupt(it))),
    };
    log.add(id, StintEntry::new(actor.now(), Some(phase(actor.npc)), location(actor), motive));
    *tables.stints = Some(log);
}

pub fn record_everyone(tables: &mut Tables) {
    if tables.stints.is_some() {
        tables.npcs.ids().for_each(|id| write_down(tables, id));
    }
}

/// Just before the clock is set. After a jump back, what was recorded is no longer the world's past.
pub fn note_a_jump(tables: &mut Tables, to_time: Time) {
    let (time, npcs) = (tables.now(), tables.npcs.ids());
    match &mut *tables.stints {
        Some(log) if to_time < time => log.clear(),
        Some(log) => npcs.for_each(|id| log.add(id, StintEntry::new(time, None, None, None))),
        None => {}
    }
}

/// To the same world under other content.
pub fn carry_over(mut old: Tables, new: &mut Tables) {
    let Some(mut log) = old.stints.take() else { return };
    let location_keys = (0..old.map.locations().next_key().0).map(LocationId);
    let locations: Vec<_> = location_keys.map(|it| new.map.find(old.map.name(it))).collect();
    log.renumber(new.npcs.ids().map(|it| old.npcs.find(new.npcs.name(it))), &locations);
    *new.stints = Some(log);
    record_everyone(new);
}
