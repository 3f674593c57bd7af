//! Inputs about one NPC's presence and body.

use super::lookup::{
    self, Applied, DEFAULT_LENGTH, LONGEST_TEXT, require, require_at_most, require_future, require_sound,
};
use crate::content::defs::Point;
use crate::content::{Id, NpcId};
use crate::problem::quoted;
use crate::time::{NEVER, Time};
use crate::world::actions::behaviour_of;
use crate::world::api::failure::Cause;
use crate::world::api::input_kind::{OrderResult, Report};
use crate::world::api::outcome::{Ignored, Rejection};
use crate::world::api::view::NpcState;
use crate::world::game::link::Link;
use crate::world::game::reports;
use crate::world::queries::actor::Actor;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::rules::{deferral, goods, holds, interrupts, placing, report, state, stop, travel};
use crate::world::tables::{BodyChange, Purpose, Stage, State, Tables, UnderWay};

/// A body that a viewer gave the client is from now on the client's to release.
pub fn embody(tables: &mut Tables, link: &mut Link, client: &Id, name: &str) -> Applied {
    let id = lookup::living_npc(tables, name)?;
    if link.bodies.get(id).is_some_and(|body| body.client == *client) {
        return require(link.bodies.viewed().contains(&id), Ignored::Embodied)
            .map(|()| link.bodies.set_viewed(id, false));
    }
    link.embody(tables, id, client);
    Ok(())
}

pub fn release(tables: &mut Tables, link: &mut Link, client: &Id, name: &str) -> Applied {
    let id = lookup::npc(tables, name)?;
    lookup::require_no_other_owner(link, client, id)?;
    require(tables.npcs[id].is_embodied(), Ignored::NotEmbodied).map(|()| link.release(tables, id))
}

pub fn resync(tables: &mut Tables, link: &Link, client: &Id) -> Applied {
    link.bodies.of(client).into_iter().for_each(|npc| report::body(tables, npc, BodyChange::NeedsPlacing));
    Ok(())
}

pub fn report(tables: &mut Tables, link: &mut Link, client: &Id, Report { npc, sequence, result }: Report) -> Applied {
    let (id, sent) = (lookup::npc(tables, &npc)?, link.outbox.numbering.of(client));
    require((1..=sent.last).contains(&sequence), Rejection::UnknownSequence(sequence))?;
    require(sequence > sent.loaded_at, Rejection::SequenceBeforeTheLoad(sequence))?;
    lookup::require_no_other_owner(link, client, id)?;
    let result = match result {
        OrderResult::Done => Ok(()),
        OrderResult::Failed { reason } => Err(PlanError::new(
            Cause::Reported,
            format!("the game said {}", reason.map_or("so".into(), |it| quoted(&it))),
        )),
    };
    Ok(reports::take(tables, link, id, sequence, result)?)
}

pub fn reset_patrol(tables: &mut Tables, name: &str) -> Applied {
    let id = lookup::living_npc(tables, name)?;
    deferral::catch_up(tables, id);
    require(!tables.npcs[id].under_way().patrols().is_empty(), Ignored::NoPatrolProgress)?;
    let scene = Scene::current(Actor::of(tables, id));
    if scene.is_some_and(|scene| behaviour_of(scene.action).progress(&scene).is_some()) {
        stop::cancel_action(tables, id, "the patrol was reset");
    }
    tables.npcs.edit(id).forget(|it| it.forget_patrols(|_| true));
    if tables.npcs[id].stage() == Some(Stage::Begin) {
        state::begin_soon(tables, id);
    }
    Ok(())
}

pub fn suspend(tables: &mut Tables, name: &str) -> Applied {
    let id = lookup::living_npc(tables, name)?;
    require(tables.npcs[id].phase() != NpcState::Suspended, Ignored::Suspended)?;
    withdraw(tables, id, State::Suspended, "it was suspended");
    Ok(())
}

pub fn resume(tables: &mut Tables, name: &str) -> Applied {
    let id = lookup::living_npc(tables, name)?;
    require(tables.npcs[id].phase() == NpcState::Suspended, Ignored::NotSuspended)?;
    report::body(tables, id, BodyChange::MovedByTheGame);
    state::enter(tables, id, State::Undecided);
    state::review_soon(&mut tables.clock, &tables.npcs, id);
    Ok(())
}

pub fn hold(tables: &mut Tables, name: &str, faces: Option<Id>, deadline: Option<Time>) -> Applied {
    require_at_most(LONGEST_TEXT, faces.as_ref().map_or(0, |it| it.len()), "bytes of `face_object_id`")?;
    let id = lookup::living_npc(tables, name)?;
    require_future(tables.now(), deadline)?;
    require(tables.npcs[id].phase() != NpcState::Suspended, Ignored::Suspended)?;
    require(!tables.npcs[id].is_away(), Ignored::Away)?;
    holds::begin(tables, id, faces, deadline.unwrap_or(tables.now() + DEFAULT_LENGTH));
    Ok(())
}

pub fn unhold(tables: &mut Tables, name: &str) -> Applied {
    let id = lookup::npc(tables, name)?;
    require(tables.npcs[id].is_held(), Ignored::NotHeld).map(|()| holds::end(tables, id))
}

pub fn despawn(tables: &mut Tables, link: &mut Link, client: &Id, name: &str) -> Applied {
    lookup::living_npc(tables, name).map(|id| take_out_of_the_world(tables, link, Some(client), id, "it was despawned"))
}

/// What it carried falls where it stood. `knowing` is a client that need not be told if it loses a body of its own asking.
pub fn take_out_of_the_world(
    tables: &mut Tables,
    link: &mut Link,
    knowing: Option<&Id>,
    id: NpcId,
    reason: &'static str,
) {
    link.cancel_order(tables, id, reason);
    withdraw(tables, id, State::Despawned, reason);
    for interrupt in tables.interrupts.of(id) {
        interrupts::leave(tables, id, &interrupt);
    }
    for item in tables.items.carried_by(id).to_vec() {
        goods::put_down(tables, id, item);
    }
    tables.npcs.edit(id).forget(|it| drop(it.take_laps()));
    if link.bodies.get(id).is_some_and(|body| Some(&body.client) != knowing || link.bodies.viewed().contains(&id)) {
        link.take_away(tables, id, reason);
    } else {
        link.release(tables, id);
    }
}

pub fn spawn(tables: &mut Tables, name: &str, location: Option<Id>, position: Option<Point>) -> Applied {
    let id = lookup::npc(tables, name)?;
    require_sound(position)?;
    let is_a_newcomer = tables.npcs[id].added_at() == Some(tables.now()) && !tables.npcs[id].is_absent();
    require(is_a_newcomer || tables.npcs[id].phase() == NpcState::Despawned, Ignored::NotDespawned)?;
    let location = lookup::optional_location(&mut tables.map, location)?;
    if is_a_newcomer {
        stop::drop_everything(tables, id, "it was spawned");
        report::body(tables, id, BodyChange::NeedsPlacing);
    }
    placing::place(tables, id);
    if let Some(location) = location {
        travel::put_at(tables, id, location);
        let npc = tables.npcs.edit(id);
        npc.move_to(position);
        npc.set_being_placed(false);
    }
    Ok(())
}

fn withdraw(tables: &mut Tables, id: NpcId, state: State, reason: &'static str) {
    stop::drop_everything(tables, id, reason);
    holds::end(tables, id);
    let npc = tables.npcs.edit(id);
    npc.set_purpose(Purpose::None);
    npc.forget(UnderWay::break_off_closing);
    npc.set_beside(None);
    npc.set_being_placed(false);
    tables.clock.set_review(id, NEVER);
    state::enter(tables, id, state);
}
