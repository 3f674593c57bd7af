//! An NPC's `moves`. They are tested on the day that its scheduled block is written for, so nobody changes beds at midnight.

use super::{deferral, queues, stop};
use crate::content::NpcId;
use crate::time::{DAY, NEVER, Time, day_of};
use crate::world::queries::actor::Actor;
use crate::world::queries::schedule::agenda;
use crate::world::queries::search::suits_step;
use crate::world::tables::Tables;

/// Puts the move in force that holds now. Gives when that may next change by itself.
#[inline]
pub fn follow(tables: &mut Tables, id: NpcId) -> Time {
    let has_none = tables.npcs.definition(id).moves().is_empty() && tables.npcs[id].move_in_force().is_none();
    if has_none { NEVER } else { test(tables, id) }
}

#[cold]
fn test(tables: &mut Tables, id: NpcId) -> Time {
    let today = day_of(tables.now());
    let (in_force, until) = agenda(Actor::of(tables, id)).map_or((None, NEVER), |agenda| {
        let stretch = agenda.stretch_at(tables.now());
        match stretch.occurrence {
            Some(occurrence) => (agenda.move_on(occurrence.day), stretch.until),
            None => (agenda.move_on(today), stretch.until.min((today + 1) * DAY)),
        }
    });
    if in_force != tables.npcs[id].move_in_force() {
        deferral::catch_up(tables, id);
        tables.npcs.edit(id).set_move_in_force(in_force);
        let actor = Actor::of(tables, id);
        if actor.step_claim().is_some_and(|claim| !suits_step(actor, claim.item)) {
            stop::drop_everything(tables, id, "it has moved");
        }
        queues::look_again(tables, id);
    }
    until
}
