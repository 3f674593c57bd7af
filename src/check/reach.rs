//! Schedules whose locations no links join.
//!
//! Links count as open here: one that is shut on some days is the `NO_ROUTE` status, not an error.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use crate::content::{Block, Content, LocationId, LocationInterner, Place, Places, Schedule};
use crate::problem::{Code, Problem, quoted};

pub fn in_content(content: &Content, problems: &mut Vec<Problem>) {
    if content.links.all().is_empty() {
        return;
    }
    let interner = content.location_interner();
    let nowhere = Places::default();
    let followed: HashSet<_> = content.npcs.rows.iter().filter_map(|npc| npc.schedule).collect();
    let followers = content.one_of_each(content.indexes().followers.all()).map(|id| (id, &content.npcs[id]));
    let followers = followers.filter_map(|(id, npc)| Some((npc.schedule?, &npc.places, Some(&content.npcs.names[id]))));
    let unfollowed =
        content.schedules.iter().filter(|(id, _)| !followed.contains(id)).map(|(id, _)| (id, &nowhere, None));

    let mut reported = HashSet::new();
    for (schedule, places, npc) in followers.chain(unfollowed) {
        let cut_off = cut_off(&content.schedules[schedule], places, content);
        for stop in cut_off.filter(|stop| reported.insert((stop.block.pointer.clone(), stop.location))) {
            problems.push(stop.problem(npc, &interner));
        }
    }
}

/// For a schedule alone, only its fixed locations can be judged.
pub fn in_schedule(schedule: &Schedule, content: &Content, interner: &LocationInterner, problems: &mut Vec<Problem>) {
    problems.extend(cut_off(schedule, &Places::default(), content).map(|stop| stop.problem(None, interner)));
}

struct CutOff<'a> {
    block: &'a Block,
    place: &'a Place,
    location: LocationId,
    mainland: LocationId,
}

/// The stops outside the region that holds most of them; of equal regions, the one with the NPC's home.
fn cut_off<'a>(schedule: &'a Schedule, places: &Places, content: &Content) -> impl Iterator<Item = CutOff<'a>> {
    let region = |location| content.links.region(location);
    let stops = || schedule.stops().filter_map(|stop| Some((stop, places.get(stop.1)?)));
    let mut regions: BTreeMap<u32, (usize, LocationId)> = BTreeMap::new();
    for (_, location) in stops() {
        regions.entry(region(location)).or_insert((0, location)).0 += 1;
    }
    let is_linked = |location| !content.links.leaving(location).is_empty();
    let weight = |&(stops, location): &(usize, LocationId)| {
        (stops, is_linked(location), places.home.map(region) == Some(region(location)), Reverse(location))
    };
    let mainland = regions.into_values().max_by_key(weight).map(|(_, location)| location);
    stops().filter_map(move |((block, place), location)| {
        let mainland = mainland.filter(|&mainland| region(mainland) != region(location))?;
        Some(CutOff { block, place, location, mainland })
    })
}

impl CutOff<'_> {
    fn problem(&self, npc: Option<&str>, interner: &LocationInterner) -> Problem {
        let (there, mainland) = (quoted(&interner[self.location]), quoted(&interner[self.mainland]));
        let whose = match (self.place, npc) {
            (Place::At(_), _) | (_, None) => String::new(),
            (place, Some(npc)) => format!(" (the {} of {})", quoted(&place.to_string()), quoted(npc)),
        };
        Problem::new(
            Code::NoRoute,
            self.block.pointer_to(self.place),
            format!("no links lead from {mainland} to {there}{whose} and back"),
            format!("add a link that joins {there} to the rest, or look for a `one_way` link with no way back"),
        )
    }
}
