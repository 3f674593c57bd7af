//! Putting an NPC where its schedule has it, with no time lived.

use super::{deferral, moves, report, state, travel};
use crate::content::{Gate, LocationId, NpcId};
use crate::world::fast_forward;
use crate::world::queries::actor::Actor;
use crate::world::queries::schedule::{agenda, look_up, traveller};
use crate::world::tables::{BodyChange, Purpose, State, Tables};

/// Puts an NPC that holds nothing where its schedule has it: at the active block, else where the last one was. If the
/// facts cut that off from its home, it is put at home.
pub fn place(tables: &mut Tables, id: NpcId) {
    let now = tables.now();
    tables.npcs.edit(id).forget(|it| it.start_afresh(now));
    moves::follow(tables, id);
    let actor = Actor::of(tables, id);
    let location = agenda(actor).and_then(|agenda| {
        let active = agenda.stretch_at(now).occurrence.and_then(|it| agenda.location(it));
        active.or_else(|| agenda.location_before(now))
    });
    let home = actor.places().home.filter(|home| !tables.map.is_gone(*home));
    let location = location.filter(|there| home.is_none_or(|home| !is_locked_out(actor, home, *there)));
    if let Some(location) = location.or(home).or(actor.npc.location()) {
        travel::put_at(tables, id, location);
    }
    state::enter(tables, id, State::Undecided);
    let npc = tables.npcs.edit(id);
    npc.set_purpose(Purpose::None);
    npc.set_being_placed(true);
    state::review_soon(&mut tables.clock, &tables.npcs, id);
}

/// Whether links lead there, but the facts keep every way shut at any hour.
fn is_locked_out(actor: Actor, from: LocationId, to: LocationId) -> bool {
    let traveller = traveller(actor);
    let is_locked = |gate: &Gate| gate.is_locked(traveller.situation);
    traveller.roads().gates().any(is_locked)
        && traveller.path_over(from, to, |gate| !is_locked(gate)).is_none()
        && traveller.path_over(from, to, |_| true).is_some()
}

pub enum Along {
    /// It is in the middle of some action.
    ItsLoop,
    Nothing,
}

/// For one who is being placed, and is at the start of an action: takes it as far along its loop as it would be had it
/// begun with its stint.
pub fn take_along(tables: &mut Tables, id: NpcId) -> Along {
    let actor = Actor::of(tables, id);
    let copy = actor.npc.cursor().chain.filter(|_| tables.content.edition.places_along_loops).and_then(|_| {
        let (stretch, duty) = look_up(actor).filter(|(_, duty)| *duty == actor.npc.duty())?;
        let since = Some(stretch.from.max(duty?.start)).filter(|since| *since < actor.now())?;
        fast_forward::as_if_begun_at(actor, since)
    });
    let Some(copy) = copy else { return Along::Nothing };
    deferral::take_over(tables, id, copy);
    report::body(tables, id, BodyChange::NeedsPlacing);
    Along::ItsLoop
}
