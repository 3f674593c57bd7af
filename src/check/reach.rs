//! Schedules whose locations no links join.
//!
//! Links count as open here: one that is shut on some days is the `NO_ROUTE` status, not an error.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use crate::content::{Block, Content, LocationId, LocationInterner, Place, Places, Roads, Schedule};
use crate::problem::{Code, Problem, quoted};

/// One who cannot get to a shared block only misses that, and so has a warning.
pub fn in_content(content: &Content, problems: &mut Vec<Problem>) {
    if content.links.all().is_empty() {
        return;
    }
    let followed: HashSet<_> = content.npcs.rows.iter().filter_map(|npc| npc.schedule).collect();
    let followers = content.one_of_each(content.indexes().followers.all()).map(|id| (id, &content.npcs[id]));
    let followers = followers.flat_map(|(id, npc)| {
        npc.all_places().filter_map(move |places| {
            Some((&content.schedules[npc.schedule?], Some((places, &content.npcs.names[id]))))
        })
    });
    let unfollowed =
        content.schedules.iter().filter(|(id, _)| !followed.contains(id)).map(|(_, schedule)| (schedule, None));
    in_days(followers.chain(unfollowed), Roads::of(content), &|it| &content.locations.names[it], problems);
}

/// Each day is a schedule with the places and the id of one who follows it, or with none.
pub fn in_days<'a>(
    days: impl Iterator<Item = (&'a Schedule, Option<(&'a Places, &'a str)>)>,
    roads: Roads,
    name: Name,
    problems: &mut Vec<Problem>,
) {
    let (nowhere, mut reported) = (Places::default(), HashSet::new());
    for (schedule, follower) in days {
        let (places, npc) = follower.unzip();
        let cut_off = cut_off(schedule, places.unwrap_or(&nowhere), roads);
        for stop in cut_off.into_iter().filter(|stop| reported.insert((stop.block.pointer.clone(), stop.location))) {
            problems.push(stop.problem(npc, name));
        }
    }
}

/// For a schedule alone, only its fixed locations can be judged.
pub fn in_schedule(schedule: &Schedule, content: &Content, interner: &LocationInterner, problems: &mut Vec<Problem>) {
    problems.extend(
        cut_off(schedule, &Places::default(), Roads::of(content))
            .into_iter()
            .map(|stop| stop.problem(None, &|it| &interner[it])),
    );
}

type Name<'a> = &'a dyn Fn(LocationId) -> &'a str;

struct CutOff<'a> {
    block: &'a Block,
    place: &'a Place,
    location: LocationId,
    mainland: LocationId,
}

/// The stops outside the region that holds most of them; of equal regions, the one with the NPC's home.
fn cut_off<'a>(schedule: &'a Schedule, places: &Places, roads: Roads) -> Vec<CutOff<'a>> {
    let region = move |location| roads.region(location);
    let stops =
        || schedule.stops().filter_map(|stop| Some((stop, places.get(stop.1).filter(|it| !roads.is_gone(*it))?)));
    let mut regions: BTreeMap<_, (usize, LocationId)> = BTreeMap::new();
    for (_, location) in stops() {
        regions.entry(region(location)).or_insert((0, location)).0 += 1;
    }

    let weight = |&(stops, location): &(usize, LocationId)| {
        (stops, roads.has_a_way_out(location), places.home.map(region) == Some(region(location)), Reverse(location))
    };
    let mainland = regions.into_values().max_by_key(weight).map(|(_, location)| location);
    stops()
        .filter_map(move |((block, place), location)| {
            let mainland = mainland.filter(|&mainland| region(mainland) != region(location))?;
            Some(CutOff { block, place, location, mainland })
        })
        .collect()
}

impl CutOff<'_> {
    fn problem(&self, npc: Option<&str>, name: Name) -> Problem {
        let (there, mainland) = (quoted(name(self.location)), quoted(name(self.mainland)));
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
