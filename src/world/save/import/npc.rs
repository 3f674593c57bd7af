//! Enters one NPC's record in the tables.

use super::changes::{Fate, Kind};
use super::common::take_fact;
use super::departed::Departed;
use super::imported::Imported;
use super::matches::{ItemMatch, Matches};
use super::reader::{self, Draft, Upset};
use super::{soundness, values};
use crate::content::defs::Point;
use crate::content::{Fingerprints, Id, Level, NpcId};
use crate::time::Time;
use crate::world::geometry;
use crate::world::queries::actor::Actor;
use crate::world::queries::walk;
use crate::world::save::error::{Unreadable, require};
use crate::world::save::format::{self, steady_share};
use crate::world::tables::{Bookmark, Gathering, Gauge, Npc, Posture, State, Tables, Task, Variables, Whereabouts};

pub fn take(imported: &mut Imported, mut record: format::Npc) -> Result<(), Unreadable> {
    let Imported { tables, link, matches, pending, .. } = imported;
    let mut draft = reader::read(matches, &mut record)?;
    let Some(id) = tables.npcs.definitions().find_present(&record.id) else {
        matches.note(Kind::Npc, &record.id, Fate::Removed);
        let watchers = imported.watched_and_gone.remove(&Id::from(record.id.as_str())).unwrap_or_default();
        pending.departed.push(Departed::of(tables, matches, record, draft, watchers)?);
        return Ok(());
    };
    require(!std::mem::replace(&mut imported.is_known[id.0 as usize], true))?;
    draft.upset.leaves_its_block |= draft.npc.need().is_some_and(|need| !tables.npcs.definition(id).has_need(need));
    take_what_lasts(tables, matches, id, &mut record, &draft)?;
    link.bodies.set_viewed(id, imported.has_a_link && record.body.as_ref().is_some_and(|body| body.is_viewed));
    let mut body = record.body.take().filter(|_| imported.has_a_link).map(values::body).transpose()?;
    tables.npcs.set_embodied(id, body.is_some());
    tables.npcs.replace(id, std::mem::take(&mut draft.npc));
    if let Some(gathering) = record.gathering.take().filter(|_| matches!(draft.state, State::AtACrossing)) {
        let partners = gathering.partners.iter().filter_map(|name| tables.npcs.definitions().find_present(name));
        let partners: Vec<NpcId> = partners.filter(|partner| *partner != id).collect();
        draft.has_sound_numbers &= values::is_a_time(gathering.until);
        draft.state = State::Gathering(Box::new(Gathering { until: gathering.until, partners }));
    }
    tables.npcs.set_state(id, std::mem::take(&mut draft.state));

    if record.is_a_newcomer {
        let now = tables.now();
        tables.npcs.edit(id).set_added_at(now);
    }
    if let Some(hold) = record.hold.take().filter(|_| !tables.npcs[id].is_absent()) {
        tables.holds.set(id, values::hold(hold, tables.now())?);
        tables.npcs.set_held(id, true);
    }
    let is_its_ticket = draft.ticket.is_none_or(|it| !pending.tickets.contains_key(&(it.location, it.number)));
    if !(is_its_ticket && soundness::is_sound(Actor::of(tables, id), &draft)) {
        start_afresh(tables, id);
        pending.misfits.push((id, draft.purchase));
        link.bodies.extend(body.map(|body| (id, body)));
        return Ok(());
    }
    tables.clock.set_review(id, draft.review_at);
    tables.clock.set_end(id, draft.ends_at);
    if draft.upset.ends_the_task() {
        let walked_to = values::sound_point(record.walked_to)?;
        pending.halts.extend(record.journey.and_then(|it| it.fingerprint).map(|_| (id, walked_to)));
        let position = walked_to.or_else(|| place_on_its_route(Actor::of(tables, id), matches));
        cut_the_task_short(tables, id, position, &draft);
        let seat = record.seat.map(|seat| matches.items.optional(seat.item)).transpose()?.flatten();
        if seat.is_some_and(|item| !matches!(item, ItemMatch::Same(_))) {
            draft.posture = Posture::Standing;
            tables.npcs.edit(id).move_to(values::sound_point(record.dismount.as_ref().and_then(|it| it.point))?);
            if let Some(body) = &mut body {
                body.owed_dismount = record.dismount.map(|it| Box::new(values::dismount(it)));
            }
        }
    } else {
        if let Some(location) =
            tables.npcs[id].inside().filter(|_| record.is_tracking && tables.npcs[id].task().is_some())
        {
            tables.queues.start_tracking(id, location);
        }
        pending.tickets.extend(draft.ticket.map(|it| ((it.location, it.number), (id, it))));
        pending.roads.extend(record.journey.map(|journey| (id, journey.fingerprint)));
    }
    tables.claims.set_step_claim(&tables.items, id, draft.step_claim);
    tables.claims.set_posture(&tables.items, id, draft.posture);
    for (slot, depth) in draft.chain_claims {
        tables.claims.take_for_chain(&tables.items, id, slot, depth);
    }
    link.bodies.extend(body.map(|body| (id, body)));
    pending.upsets.extend((draft.upset != Upset::default()).then_some((id, draft.upset)));
    Ok(())
}

/// What the game has set, and what the NPC carries, stay even if its state makes no sense.
fn take_what_lasts(
    tables: &mut Tables,
    matches: &mut Matches,
    id: NpcId,
    record: &mut format::Npc,
    draft: &Draft,
) -> Result<(), Unreadable> {
    for setting in std::mem::take(&mut record.facts) {
        take_fact(tables, matches, Some(id), setting)?;
    }
    if let Some(assignment) = record.assignment.take() {
        let covered = assignment.covered.iter().map(|it| (it.schedule, Some(it.until)));
        let top = (assignment.temporary, Some(assignment.until));
        for (schedule, until) in [(assignment.lasting, None)].into_iter().chain(covered).chain([top]) {
            if let Some(schedule) = matches.schedules.optional(schedule)?.copied().flatten() {
                tables.assignments.set(id, Some(schedule), until);
            }
        }
    }
    for membership in &record.memberships {
        let name = &matches.interrupts.required(membership.interrupt)?.id;
        require(!tables.interrupts.has_member(name, id) && !matches!(draft.state, State::Despawned))?;
        tables.interrupts.join(name, id, membership.mark.map(|mark| mark as usize));
    }
    // An item cannot be in two hands, nor in any once it has been removed or while somebody holds a slot of it.
    for &item in &draft.carried {
        if tables.items.lies_at(item).is_some() && tables.claims.holders(&tables.items, item).held().next().is_none() {
            tables.items.move_to(item, Whereabouts::Carried(id));
        }
    }
    take_gauges(tables, matches, id, &record.gauges)
}

fn take_gauges(tables: &mut Tables, matches: &Matches, id: NpcId, gauges: &[format::Gauge]) -> Result<(), Unreadable> {
    require(gauges.len() == matches.needs.all().len())?;
    for (saved, need) in gauges.iter().zip(matches.needs.all()) {
        let gauge = Gauge {
            since: saved.since,
            level: Level(saved.level),
            rate: saved.rate,
            put_off_until: saved.put_off_until.unwrap_or(Time::MIN),
            gives_up_at: saved.gives_up_at.unwrap_or(Time::MIN),
        };
        require(gauge.is_sound(tables.now()))?;
        if let Some(need) = need {
            tables.needs.restore(id, *need, gauge);
        }
    }
    Ok(())
}

/// Suspension and death stay, and so does its location.
fn start_afresh(tables: &mut Tables, id: NpcId) {
    let (old, mut npc) = (&tables.npcs[id], Npc::default());
    let state = if old.is_absent() { old.state().clone() } else { State::Undecided };
    npc.put_inside(old.location().filter(|it| !tables.map.is_gone(*it)), old.position().filter(|_| old.is_absent()));
    tables.npcs.replace(id, npc);
    tables.npcs.set_state(id, state);
    tables.holds.remove(id);
    tables.npcs.set_held(id, false);
}

/// Format 1 does not say how far along a route a walk has got, so the route is taken as it is now.
fn place_on_its_route(actor: Actor, matches: &Matches) -> Option<Point> {
    let is_unknown =
        matches.prints == Fingerprints::Format1 && actor.npc.aim().via.is_some() && walk::is_walking(actor);
    let since = actor.npc.stage_since().filter(|_| is_unknown)?;
    geometry::along(walk::points(actor), steady_share(since, actor.ends_at(), actor.now())).map(|(point, _)| point)
}

/// Does the part of stopping that needs the old content. Only the purchase is left for the rules to undo.
fn cut_the_task_short(tables: &mut Tables, id: NpcId, position: Option<Point>, draft: &Draft) {
    let npc = tables.npcs.edit(id);
    npc.move_to(position);
    if draft.bookmark != Bookmark::default() {
        npc.under_way_mut().note(draft.bookmark);
    }
    npc.edit_task(|task| *task = Task::default());
    npc.edit_variables(|variables| *variables = Variables { purchase: draft.purchase.clone(), ..Variables::default() });
}
