//! The activity `away`. An NPC who is away holds nothing, its needs stand still, and its interrupts wait.

use super::{claims, report, state, stop};
use crate::content::NpcId;
use crate::time::{NEVER, Time};
use crate::world::queries::actor::Actor;
use crate::world::queries::schedule::{is_where_it_goes_away, look_up};
use crate::world::tables::{Purpose, State, Tables};

/// For an NPC at the location. It will come back at the entrance.
#[inline(never)]
pub fn leave(tables: &mut Tables, id: NpcId) {
    claims::release_everything(tables, id);
    let location = tables.npcs[id].inside();
    let entrance = location.and_then(|location| tables.map.entrance(location));
    tables.npcs.edit(id).put_inside(location, entrance);
    state::enter(tables, id, State::Away);
}

/// For one who is away by its schedule. Gives when to look again if it stays so; if not, it is back in the world.
#[inline(never)]
pub fn stay_or_come_back(tables: &mut Tables, id: NpcId) -> Option<Time> {
    let actor = Actor::of(tables, id);
    let (until, duty) = look_up(actor).map_or((NEVER, None), |(stretch, duty)| (stretch.until, duty));
    if !is_where_it_goes_away(actor, duty) {
        stop::stop_task(tables, id, "the block changed");
        return None;
    }
    if actor.npc.duty() != duty {
        tables.npcs.edit(id).set_purpose(duty.map_or(Purpose::None, Purpose::Duty));
        report::activity(tables, id);
    }
    Some(until)
}
