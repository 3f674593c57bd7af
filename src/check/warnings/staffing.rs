//! `unstaffed`: nobody works at a location's `staffed_by` tag while guests come, between two shifts, or ever.

use std::collections::HashSet;

use super::crowds::{Comer, Stay};
use super::visits::possible_locations;
use super::{Warnings, is_allowed, occasions};
use crate::check::reasoning::cases::{Facts, describe, stretches};
use crate::content::{Content, Id, LocationId, ScheduleId, Situation};
use crate::problem::{Code, Problem, quoted};
use crate::route::{RouteCache, Traveller};
use crate::time::{Clock, DAY, HOUR, MINUTE, Time};

/// The keeper may come a little after the first guest.
pub const PATIENCE: Time = 10 * MINUTE;
/// Of so many who pick among locations, some will come.
const SMALLEST_SURE_CROWD: usize = 10;

/// No break is longer. Without opening hours, a longer time between two workers is more likely the place's night.
const LONGEST_HANDOVER: Time = 2 * HOUR;
/// A post that several keep for longer than this is meant to be kept all day.
const ROUND_THE_CLOCK: Time = 20 * HOUR;

/// For those of which `check` has said nothing.
pub fn check_for_any_staff(
    comers: &[Comer],
    left_out: &[ScheduleId],
    warned_of: &HashSet<LocationId>,
    warnings: &mut Warnings,
) {
    let content = warnings.content;
    let tag_of = |location| content.interior(location)?.staffed_by.as_ref();
    let is_staff = |it: &&Comer| tag_of(it.location).is_some_and(|tag| it.block.is_work_at(tag));
    let is_seen_to = |it: &&Comer| is_staff(it) || is_allowed(Code::Unstaffed, it.survey.schedule, Some(it.block));
    let staffed: HashSet<LocationId> = comers.iter().filter(is_seen_to).map(|it| it.location).collect();
    for (id, _) in content.locations.iter().filter(|(id, _)| !staffed.contains(id) && !warned_of.contains(id)) {
        let Some(tag) = tag_of(id).filter(|_| !content.npcs.rows.is_empty()) else { continue };
        if occasions::blocks(left_out, content).any(|block| block.is_work_at(tag)) {
            continue;
        }
        let message = format!("nobody ever works at {} in {}", quoted(tag), quoted(&content.locations.names[id]));
        let hint = "give somebody a work block there with that tag, or remove `staffed_by`";
        warnings.found.push(Problem::new(Code::Unstaffed, format!("/locations/{}/staffed_by", id.0), message, hint));
        warnings.never_staffed.insert(id);
    }
}

/// True if it warned. A guest who finds the door shut has a warning of its own.
pub fn check<'a>(
    tag: &Id,
    comers: &'a [Comer<'a>],
    stays: &[Stay<'a>],
    day: i64,
    facts: &Facts,
    routes: &RouteCache,
    warnings: &mut Warnings,
) -> bool {
    let (content, situation) = (warnings.content, Situation::new(warnings.content, facts));
    let is_sure =
        |it: &Comer| it.block.places.len() == 1 || it.block.is_at_the_nearest() || it.count >= SMALLEST_SURE_CROWD;
    let is_staff = |it: &Comer| it.block.is_work_at(tag) && is_sure(it);
    let presence = |&(comer, from, until): &Stay| {
        (arrival(comer, from, content, facts, routes).max(day * DAY), until.min((day + 1) * DAY))
    };
    let shift = |stay: &Stay<'a>| (stay.0, presence(stay).0, presence(stay).1);
    let mut shifts: Vec<Stay> = stays.iter().filter(|(it, ..)| is_staff(it)).map(shift).collect();
    shifts.sort_by_key(|(_, from, until)| (*from, *until));

    for stay @ (guest, ..) in stays.iter().filter(|(it, ..)| it.is_a_guest) {
        let (from, until) = presence(stay);
        let alone_from = shifts
            .iter()
            .fold(from, |time, (_, start, end)| if *start <= time + PATIENCE { time.max(*end) } else { time });
        let is_open = || content.locations[guest.location].hours().is_open(alone_from, situation);
        let schedule = guest.survey.schedule;
        if alone_from < until && is_open() && warnings.wants(Code::Unstaffed, schedule, guest.block) {
            let next_shift = shifts.iter().map(|(_, start, _)| *start).find(|start| *start > alone_from);
            let message = format!(
                "nobody works at {} in {} from {} to {}, when block {} brings guests, {}",
                quoted(tag),
                quoted(&content.locations.names[guest.location]),
                Clock::of(alone_from),
                Clock::of(next_shift.map_or(until, |it| it.min(until))),
                quoted(&guest.block.id),
                describe(content, alone_from, facts),
            );
            let cure = "give somebody an `arrive_by` work block there with that tag and one `location`, or change the guests' times";
            warnings.add(Code::Unstaffed, guest.block, guest.block.pointer_to(guest.place), message, cure);
            return true;
        }
    }
    let staff: Vec<&Comer> = comers.iter().filter(|it| is_staff(it)).collect();
    let Some((comer, from, until)) = hole(&staff, &shifts, day, situation, warnings) else { return false };
    let message = format!(
        "nobody works at {} in {} from {} to {}, next to block {}, {}",
        quoted(tag),
        quoted(&content.locations.names[comer.location]),
        Clock::of(from),
        Clock::of(until),
        quoted(&comer.block.id),
        describe(content, from, facts),
    );
    let cure = "make the shifts meet, with `arrive_by` on the later one, or close the location then with `hours`";
    warnings.add(Code::Unstaffed, comer.block, comer.block.pointer_to(comer.place), message, cure);
    true
}

/// The first time of that day when the post is left empty against all appearance, with the shift before or after it.
fn hole<'a>(
    staff: &[&'a Comer<'a>],
    shifts: &[Stay<'a>],
    day: i64,
    situation: Situation,
    warnings: &Warnings,
) -> Option<Stay<'a>> {
    let (content, midnight, first) = (warnings.content, day * DAY, *staff.first()?);
    // Each has the shifts before and after it. The day's last has none after it.
    let (mut holes, mut last, mut reached) = (Vec::new(), None, midnight);
    for &(comer, from, until) in shifts.iter().filter(|(_, from, until)| from < until) {
        holes.extend((from > reached).then_some((last, Some(comer), reached, from)));
        if until > reached {
            (last, reached) = (Some(comer), until);
        }
    }
    holes.push((last, None, reached, midnight + DAY));
    let kept = DAY - holes.iter().map(|(.., from, until)| until - from).sum::<Time>();
    let is_round_the_clock = kept > ROUND_THE_CLOCK && shifts.iter().any(|(it, ..)| it.npc != shifts[0].0.npc);
    let hours = content.locations[first.location].hours();
    holes.into_iter().find_map(|(before, after, from, until)| {
        let is_a_handover =
            before.zip(after).is_some_and(|(one, next)| one.npc != next.npc) && until - from <= LONGEST_HANDOVER;
        let from = if hours.is_open(from, situation) { from } else { hours.next_change(from, until, situation) };
        let until = hours.next_change(from, until, situation);
        // A festival or a quest may call the keeper away from a shift that is written for that time.
        let is_written = |it: &&Comer| {
            let own = Situation { first_facts: content.npcs[it.npc].facts(), ..situation };
            it.block.span.day_covering(from.midpoint(until)).is_some_and(|day| it.block.when.holds(day, own))
        };
        let is_open_in_vain = !hours.0.is_empty() && until - from > LONGEST_HANDOVER && !staff.iter().any(is_written);
        let comer = before.or(after).unwrap_or(first);
        let is_meant = |it: &Comer| !warnings.wants(Code::Unstaffed, it.survey.schedule, it.block);
        let is_a_slip = (is_a_handover || is_round_the_clock || is_open_in_vain) && until - from > PATIENCE;
        (is_a_slip && !is_meant(comer) && !after.is_some_and(is_meant)).then_some((comer, from, until))
    })
}

fn arrival(comer: &Comer, from: Time, content: &Content, facts: &Facts, routes: &RouteCache) -> Time {
    let npc = &content.npcs[comer.npc];
    let situation = Situation { first_facts: npc.facts(), ..Situation::new(content, facts) };
    let before = || stretches(comer.survey.schedule, situation, from - 1, from).next()?.occurrence;
    let traveller = Traveller::new(situation, npc.speed, Some(routes));
    let seconds = || {
        let origin = possible_locations((npc, comer.survey.schedule), before()?, situation, routes).next()?;
        Some(traveller.path(origin, comer.location, from, from + DAY)?.seconds)
    };
    from + if comer.block.arrive_by { 0 } else { seconds().unwrap_or(0) }
}
