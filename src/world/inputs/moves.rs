//! The game says where an NPC is. A body is followed without disturbing it; anybody else is put there, and chooses again.

use super::lookup::{self, Applied, require, require_sound};
use crate::content::defs::Point;
use crate::content::{Id, NpcId};
use crate::world::api::outcome::{Ignored, Rejection};
use crate::world::game::link::Link;
use crate::world::queries::actor::Actor;
use crate::world::queries::walk;
use crate::world::rules::{orders, outdoors, report, runner, state, stop, travel};
use crate::world::tables::{BodyChange, Journey, Posture, Stage, Stop, Subject, Tables, delayed};

pub fn to_a_location(
    tables: &mut Tables,
    link: &Link,
    client: &Id,
    name: &str,
    location: Option<Id>,
    position: Option<Point>,
) -> Applied {
    let id = lookup::living_npc(tables, name)?;
    require_sound(position)?;
    lookup::require_no_other_owner(link, client, id)?;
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
        _ => put(tables, id, |tables| {
            elsewhere.into_iter().for_each(|location| travel::put_at(tables, id, location));
            tables.npcs.edit(id).move_to(position);
        }),
    }
    tell_watchers(tables, id);
    Ok(())
}

pub fn outdoors(tables: &mut Tables, link: &Link, client: &Id, name: &str, point: Point) -> Applied {
    let id = lookup::living_npc(tables, name)?;
    require_sound(Some(point))?;
    lookup::require_no_other_owner(link, client, id)?;
    let is_a_body_outdoors = tables.npcs[id].is_embodied() && tables.npcs[id].journey().is_some();
    if !is_a_body_outdoors || outdoors::note_progress(tables, id, point).is_none() {
        let place = outdoors::place_for_an_npc(tables, id, point).ok_or(Rejection::NoMap)?;
        if is_a_body_outdoors && tables.npcs[id].journey_under_way().is_none() {
            tables.npcs.edit(id).put_on_road(place);
        } else {
            put(tables, id, |tables| travel::put_outdoors(tables, id, place));
        }
    }
    tell_watchers(tables, id);
    Ok(())
}

fn put(tables: &mut Tables, id: NpcId, there: impl FnOnce(&mut Tables)) {
    stop::drop_everything(tables, id, "it was moved");
    there(tables);
    let npc = tables.npcs.edit(id);
    npc.set_beside(None);
    npc.set_failed_orders(0);
    report::body(tables, id, BodyChange::MovedByTheGame);
    state::review_soon(&mut tables.clock, &tables.npcs, id);
}

fn tell_watchers(tables: &mut Tables, id: NpcId) {
    tables.watchers.of(Subject::Npc(id)).chain([id]).for_each(|npc| orders::allow_switching(&mut tables.npcs, npc));
}

/// The body is at the first of these stops of its journey. Its order stands, unless that is the last.
fn note_progress(tables: &mut Tables, id: NpcId, rest: &[Stop]) {
    let Some(set_out_at) = tables.npcs[id].stage_since().filter(|_| rest.len() > 1) else {
        return orders::done(tables, id);
    };
    travel::keep_to(tables, id, Journey::under_way(delayed(rest, tables.now() - rest[0].1), set_out_at));
}

/// The game says where an embodied NPC is all the time, and that must not disturb it.
fn follow_body(tables: &mut Tables, id: NpcId, position: Point) {
    let (stage, held_since) = (tables.npcs[id].stage(), tables.holds.get(id).map(|hold| hold.since));
    // The rest of a route cannot be told from one position, so that walk keeps its timetable.
    if stage == Some(Stage::Approach) && tables.npcs[id].aim().via.is_some() {
        return;
    }
    tables.npcs.edit(id).move_to(Some(position));
    if matches!(stage, Some(Stage::Approach | Stage::Follow)) {
        let since = held_since.unwrap_or(tables.now());
        tables.npcs.edit(id).edit_task(|task| task.since = since);
        let ends_at = since + walk::seconds(Actor::of(tables, id));
        match held_since {
            Some(_) => tables.holds.set_stage_end(id, ends_at),
            None => tables.clock.set_end(id, ends_at),
        }
    }
    if stage == Some(Stage::Follow) && held_since.is_none() {
        runner::take_aim(tables, id);
    }
}
