//! `unstaffed`: guests come while nobody works at the location's `staffed_by` tag.

use super::Warnings;
use super::crowds::{Comer, Stay, is_work};
use crate::check::reasoning::cases::{Facts, describe, stretches};
use crate::content::{Content, Id, Situation, matches_tag};
use crate::problem::{Code, quoted};
use crate::route::{RouteCache, Traveller};
use crate::time::{Clock, DAY, MINUTE, Time};

/// The keeper may come a little after the first guest.
const PATIENCE: Time = 10 * MINUTE;
/// Of so many who pick among locations, some will come.
const SMALLEST_SURE_CROWD: usize = 10;

/// True if it warned. A guest who finds the door shut has a warning of its own.
pub fn check(tag: &Id, stays: &[Stay], day: i64, facts: &Facts, routes: &RouteCache, warnings: &mut Warnings) -> bool {
    let (content, situation) = (warnings.content, Situation::new(warnings.content, facts));
    let is_staff = |it: &Comer| {
        is_work(content, it.block)
            && it.block.interaction_tag.as_ref().is_some_and(|own| matches_tag(own, tag) || matches_tag(tag, own))
            && (it.block.places.len() == 1 || it.count >= SMALLEST_SURE_CROWD)
    };
    let presence = |&(comer, from, until): &Stay| {
        (arrival(comer, from, content, facts, routes).max(day * DAY), until.min((day + 1) * DAY))
    };
    let mut shifts: Vec<(Time, Time)> = stays.iter().filter(|(it, ..)| is_staff(it)).map(presence).collect();
    shifts.sort_unstable();

    for stay @ (guest, ..) in stays.iter().filter(|(it, ..)| it.is_a_guest) {
        let (from, until) = presence(stay);
        let alone_from = shifts
            .iter()
            .fold(from, |time, (start, end)| if *start <= time + PATIENCE { time.max(*end) } else { time });
        let is_open = || content.locations[guest.location].hours().is_open(alone_from, situation);
        let schedule = &content.schedules[guest.schedule];
        if alone_from < until && is_open() && warnings.wants(Code::Unstaffed, schedule, guest.block) {
            let next_shift = shifts.iter().map(|(start, _)| *start).find(|start| *start > alone_from);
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
    false
}

fn arrival(comer: &Comer, from: Time, content: &Content, facts: &Facts, routes: &RouteCache) -> Time {
    let npc = &content.npcs[comer.npc];
    let situation = Situation { first_facts: npc.facts(), ..Situation::new(content, facts) };
    let before = || stretches(&content.schedules[comer.schedule], situation, from - 1, from).next()?.occurrence;
    let traveller = Traveller::new(situation, npc.speed, Some(routes));
    let seconds = || {
        Some(
            traveller.path(npc.places.get(before()?.block.places.first()?)?, comer.location, from, from + DAY)?.seconds,
        )
    };
    from + if comer.block.arrive_by { 0 } else { seconds().unwrap_or(0) }
}
