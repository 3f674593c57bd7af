//! Inputs about one NPC's presence and body.

use super::lookup::{self, Applied, require, require_sound};
use crate::content::defs::Point;
use crate::content::{Id, NpcId};
use crate::problem::quoted;
use crate::time::NEVER;
use crate::world::actions::behaviour_of;
use crate::world::api::failure::Cause;
use crate::world::api::input::{OrderResult, Report};
use crate::world::api::outcome::{Ignored, Rejection};
use crate::world::api::view::Phase;
use crate::world::game::link::Link;
use crate::world::game::reports;
use crate::world::queries::actor::Actor;
use crate::world::queries::scene::{PlanError, Scene};
use crate::world::queries::walk;
use crate::world::rules::{deferral, goods, interrupts, orders, report, runner, schedule, state, stop, travel};
use crate::world::tables::{BodyChange, Journey, Posture, Purpose, Stage, State, Stop, Subject, Tables, delayed};

pub fn embody(tables: &mut Tables, link: &mut Link, name: &str) -> Applied {
    let id = lookup::living_npc(tables, name)?;
    require(!tables.npcs[id].is_embodied(), Ignored::Embodied).map(|()| link.embody(tables, id))
}

pub fn release(tables: &mut Tables, link: &mut Link, name: &str) -> Applied {
    let id = lookup::npc(tables, name)?;
    require(tables.npcs[id].is_embodied(), Ignored::NotEmbodied).map(|()| link.release(tables, id))
}

pub fn resync(tables: &mut Tables, link: &Link) -> Applied {
    link.embodied().into_iter().for_each(|npc| report::body(tables, npc, BodyChange::NeedsPlacing));
    Ok(())
}

pub fn report(tables: &mut Tables, link: &mut Link, Report { npc, sequence, result }: Report) -> Applied {
    let (id, sent) = (lookup::npc(tables, &npc)?, link.outbox.sequences());
    require((1..=*sent.end()).contains(&sequence), Rejection::UnknownSequence(sequence))?;
    require(sent.contains(&sequence), Rejection::SequenceBeforeTheLoad(sequence))?;
    let result = match result {
        OrderResult::Done => Ok(()),
        OrderResult::Failed { reason } => Err(PlanError::new(
            Cause::Reported,
            format!("the game said {}", reason.map_or("so".into(), |it| quoted(&it))),
        )),
    };
    Ok(reports::take(tables, link, id, sequence, result)?)
}

pub fn moved(tables: &mut Tables, name: &str, location: Option<Id>, position: Option<Point>) -> Applied {
    let id = lookup::living_npc(tables, name)?;
    require_sound(position)?;
    let location = lookup::optional_location(&mut tables.map, location)?;
    let npc = &tables.npcs[id];
    let elsewhere = location.filter(|location| !npc.is_at(*location));
    let route = npc.journey_under_way().filter(|_| npc.is_embodied()).map(Journey::stops).unwrap_or_default();
    match (elsewhere, route.iter().rposition(|(stop, _)| Some(*stop) == elsewhere)) {
        (None, _) if npc.journey().is_some() => return Err(Ignored::OnARoad.into()),
        (None, _) if npc.is_embodied() => {
            require(tables.claims.posture(id) == Posture::Standing, Ignored::Seated)?;
            position.into_iter().for_each(|position| follow_body(tables, id, position));
        }
        (_, Some(passed)) => note_progress(tables, id, &route[passed..]),
        _ => {
            stop::drop_everything(tables, id, "it was moved");
            elsewhere.into_iter().for_each(|location| travel::put_at(tables, id, location));
            let npc = tables.npcs.edit(id);
            npc.move_to(position);
            npc.set_beside(None);
            npc.set_failed_orders(0);
            report::body(tables, id, BodyChange::MovedByTheGame);
            state::review_soon(&mut tables.clock, &tables.npcs, id);
        }
    }
    tables.watchers.of(Subject::Npc(id)).chain([id]).for_each(|npc| orders::allow_switching(&mut tables.npcs, npc));
    Ok(())
}

/// The body is at the first of these stops of its journey. Its order stands, unless that is the last.
fn note_progress(tables: &mut Tables, id: NpcId, rest: &[Stop]) {
    let Some(set_out_at) = tables.npcs[id].stage_since().filter(|_| rest.len() > 1) else {
        return orders::done(tables, id);
    };
    let journey = Journey::under_way(delayed(rest, tables.now() - rest[0].1), set_out_at);
    tables.clock.set_end(id, journey.arrival().1);
    tables.npcs.edit(id).put_on_road(journey);
}

/// The game says where an embodied NPC is all the time, and that must not disturb it.
fn follow_body(tables: &mut Tables, id: NpcId, position: Point) {
    let (stage, now) = (tables.npcs[id].stage(), tables.now());
    // The rest of a route cannot be told from one position, so that walk keeps its timetable.
    if stage == Some(Stage::Approach) && tables.npcs[id].aim().via.is_some() {
        return;
    }
    tables.npcs.edit(id).move_to(Some(position));
    if matches!(stage, Some(Stage::Approach | Stage::Follow)) {
        tables.npcs.edit(id).edit_task(|task| task.since = now);
        tables.clock.set_end(id, now + walk::seconds(Actor::of(tables, id)));
    }
    if stage == Some(Stage::Follow) {
        runner::take_aim(tables, id);
    }
}

pub fn reset_patrol(tables: &mut Tables, name: &str) -> Applied {
    let id = lookup::living_npc(tables, name)?;
    deferral::catch_up(tables, id);
    require(!tables.npcs[id].patrols().is_empty(), Ignored::NoPatrolProgress)?;
    let scene = Scene::current(Actor::of(tables, id));
    if scene.is_some_and(|scene| behaviour_of(scene.action).progress(&scene).is_some()) {
        stop::cancel_action(tables, id, "the patrol was reset");
    }
    tables.npcs.edit(id).forget_patrols(|_| true);
    if tables.npcs[id].stage() == Some(Stage::Begin) {
        state::begin_soon(tables, id);
    }
    Ok(())
}

pub fn suspend(tables: &mut Tables, name: &str) -> Applied {
    let id = lookup::living_npc(tables, name)?;
    require(tables.npcs[id].phase() != Phase::Suspended, Ignored::Suspended)?;
    withdraw(tables, id, State::Suspended, "it was suspended");
    Ok(())
}

pub fn resume(tables: &mut Tables, name: &str) -> Applied {
    let id = lookup::living_npc(tables, name)?;
    require(tables.npcs[id].phase() == Phase::Suspended, Ignored::NotSuspended)?;
    report::body(tables, id, BodyChange::MovedByTheGame);
    state::enter(tables, id, State::Undecided);
    state::review_soon(&mut tables.clock, &tables.npcs, id);
    Ok(())
}

/// What it carried falls where it stood.
pub fn despawn(tables: &mut Tables, link: &mut Link, name: &str) -> Applied {
    let (id, reason) = (lookup::living_npc(tables, name)?, "it was despawned");
    link.cancel_order(tables, id, reason);
    withdraw(tables, id, State::Despawned, reason);
    for interrupt in tables.interrupts.of(id) {
        interrupts::leave(tables, id, &interrupt);
    }
    for item in tables.items.carried_by(id).to_vec() {
        goods::put_down(tables, id, item);
    }
    link.release(tables, id);
    Ok(())
}

pub fn spawn(tables: &mut Tables, name: &str, location: Option<Id>, position: Option<Point>) -> Applied {
    let id = lookup::npc(tables, name)?;
    require_sound(position)?;
    require(tables.npcs[id].phase() == Phase::Despawned, Ignored::NotDespawned)?;
    let location = lookup::optional_location(&mut tables.map, location)?;
    schedule::place(tables, id);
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
    let npc = tables.npcs.edit(id);
    npc.set_purpose(Purpose::None);
    npc.set_beside(None);
    npc.set_being_placed(false);
    tables.clock.set_review(id, NEVER);
    state::enter(tables, id, state);
}
