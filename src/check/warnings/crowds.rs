//! Who is at a location together, and so the cases in which a dry run should look for `over_capacity`.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::matches::may_use;
use super::occasions::{are_off_around, dates_of};
use super::ranking::Survey;
use super::visits::{cases, possible_locations, variations};
use super::{Warnings, is_allowed, staffing};
use crate::check::reasoning::cases::{Facts, add_once, merged, settable, stretches};
use crate::check::reasoning::days::DayClasses;
use crate::content::{
    ActivityKind, Block, Condition, Content, Id, Item, LocationId, Move, NpcId, Place, ScheduleId, Situation,
    matches_tag,
};
use crate::problem::Code;
use crate::route::RouteCache;
use crate::time::{DAY, Time};

const MOST_PAIRS: usize = 28;
/// Of those who come to one location.
const MOST_MOVES: usize = 32;

/// On paper, more want the tag at that location than it has room for.
pub struct Suspect {
    pub location: LocationId,
    pub tag: Id,
    pub day: i64,
    pub facts: Facts,
}

/// The NPCs of one entry, and one block that may bring them to a location.
pub struct Comer<'a> {
    pub location: LocationId,
    /// The first of them.
    pub npc: NpcId,
    pub count: usize,
    pub survey: &'a Survey<'a>,
    pub block: &'a Block,
    pub place: &'a Place,
    pub is_a_guest: bool,
}

/// One of those at the location, and when.
pub type Stay<'a> = (&'a Comer<'a>, Time, Time);

/// `left_out` are the occasions that some of the surveys lack.
pub fn check(
    surveys: &[Survey],
    left_out: &[ScheduleId],
    wants_suspects: bool,
    day_classes: &mut DayClasses,
    warnings: &mut Warnings,
) -> Vec<Suspect> {
    let content = warnings.content;
    let staff_tag = |location| content.interior(location)?.staffed_by.as_ref();
    let has_items = |location: LocationId| wants_suspects && !content.indexes().items.get(location.0).is_empty();
    let (mut suspects, routes) = (Vec::new(), RouteCache::default());
    let (all, mut unstaffed) =
        (comers(content, surveys, |it| has_items(it) || staff_tag(it).is_some()), HashSet::new());
    for comers in all.chunk_by(|a, b| a.location == b.location) {
        let location = comers[0].location;
        let mut scarce = if has_items(location) { scarce_tags(content, comers) } else { BTreeMap::new() };
        if scarce.is_empty() && staff_tag(location).is_none() {
            continue;
        }
        let surveys = || comers.chunk_by(|a, b| std::ptr::eq(a.survey, b.survey)).map(|alike| alike[0].survey);
        let mut hours: Vec<&Condition> = content.locations[location].hours().conditions().collect();
        let room = hours.len() + MOST_MOVES;
        for it in comers.iter().flat_map(|it| content.npcs[it.npc].moves()) {
            hours.extend((hours.len() < room && !hours.contains(&&it.when)).then_some(&it.when));
        }
        let conditions = surveys().flat_map(|it| &it.schedule.blocks).map(|it| &it.when).chain(hours.iter().copied());
        let days = day_classes.days_avoiding(conditions, dates_of(left_out, content));
        let mut given = Vec::new();
        surveys().flat_map(|it| &it.facts).for_each(|facts| add_once(&mut given, facts.clone()));
        // Each schedule's facts may also hold at once.
        let pairs =
            given.iter().enumerate().flat_map(|(index, one)| given[..index].iter().map(move |it| merged(it, one)));
        let all_at_once = given.iter().fold(Facts::new(), |all, facts| merged(&all, facts));
        let combined: Vec<Facts> = pairs.take(MOST_PAIRS).chain([all_at_once]).collect();
        combined.into_iter().for_each(|facts| add_once(&mut given, facts));
        let mut staff_tag = staff_tag(location);
        for (day, facts) in cases(&days.list, &variations(content, &given, &hours)) {
            if scarce.is_empty() && staff_tag.is_none() {
                break;
            } else if !are_off_around(left_out, day, Situation::new(content, facts)) {
                continue;
            }
            let stays = stays(content, comers, day, facts, &routes);
            let warned = staff_tag.take_if(|tag| staffing::check(tag, comers, &stays, day, facts, &routes, warnings));
            unstaffed.extend(warned.map(|_| location));
            let overfull = scarce.extract_if(.., |tag, room| peak(&stays, tag) > *room);
            suspects.extend(overfull.map(|(tag, _)| Suspect {
                location,
                tag: tag.clone(),
                day,
                facts: settable(facts, content),
            }));
        }
    }
    staffing::check_for_any_staff(&all, left_out, &unstaffed, warnings);
    suspects
}

/// By location, and within one by routine.
fn comers<'a>(content: &Content, surveys: &'a [Survey<'a>], is_wanted: impl Fn(LocationId) -> bool) -> Vec<Comer<'a>> {
    let mut comers = Vec::new();
    for (survey, &(npc, count)) in surveys.iter().flat_map(|survey| survey.npcs.iter().map(move |it| (survey, it))) {
        let all_places = || content.npcs[npc].all_places();
        for (block, place) in
            survey.schedule.blocks.iter().flat_map(|it| it.places.iter().map(move |place| (it, place)))
        {
            for (index, places) in all_places().enumerate() {
                let is_new = |it: &LocationId| all_places().take(index).all(|earlier| earlier.get(place) != Some(*it));
                if let Some(location) = places.get(place).filter(|it| is_wanted(*it) && is_new(it)) {
                    let is_a_guest = ![ActivityKind::Work, ActivityKind::Away].contains(&block.kind)
                        && !places.has_a_key_to(location);
                    comers.push(Comer { location, npc, count, survey, block, place, is_a_guest });
                }
            }
        }
    }
    comers.sort_by_key(|it| it.location);
    comers
}

fn wants(comer: &Comer, tag: &str) -> bool {
    comer.block.interaction_tag.as_ref().is_some_and(|own| matches_tag(own, tag))
}

/// Each tag, with its slots, that would run short if all who ever want it came at once.
fn scarce_tags<'a>(content: &Content, comers: &[Comer<'a>]) -> BTreeMap<&'a Id, usize> {
    let claiming = comers.iter().filter(|it| content.activities[it.block.activity].requires_reservation);
    let tags: BTreeSet<&Id> = claiming.filter_map(|it| it.block.interaction_tag.as_ref()).collect();
    let items = || content.indexes().items.get(comers[0].location.0).iter().map(|item| &content.items[*item]);
    let is_wanted = |item: &Item, tag: &Id| {
        item.has_tag(tag) && comers.iter().any(|it| wants(it, tag) && may_use(content, it.npc, it.block, item))
    };
    let with_room = tags
        .into_iter()
        .map(|tag| (tag, items().filter(|it| is_wanted(it, tag)).map(|it| usize::from(it.slots())).sum()));
    let entries = || comers.chunk_by(|a, b| a.npc == b.npc);
    let most = |tag| {
        entries().filter(|blocks| blocks.iter().any(|it| wants(it, tag))).map(|blocks| blocks[0].count).sum::<usize>()
    };
    with_room.filter(|(tag, room)| (1..most(tag)).contains(room)).collect()
}

fn stays<'a>(
    content: &Content,
    comers: &'a [Comer<'a>],
    day: i64,
    facts: &Facts,
    routes: &RouteCache,
) -> Vec<Stay<'a>> {
    let (midnight, mut stays) = (day * DAY, Vec::new());
    let own_facts = |it: &Comer| content.npcs[it.npc].facts();
    for alike in comers.chunk_by(|a, b| std::ptr::eq(a.survey, b.survey) && own_facts(a) == own_facts(b)) {
        let situation = Situation { first_facts: own_facts(&alike[0]), ..Situation::new(content, facts) };
        for stretch in stretches(alike[0].survey.schedule, situation, midnight, midnight + DAY) {
            let Some(active) = stretch.occurrence else { continue };
            let here = alike.iter().filter(|it| {
                let npc = &content.npcs[it.npc];
                let places = || npc.places_after(Move::in_force(npc.moves(), active.day, situation));
                let choices = || possible_locations((npc, it.survey.schedule), active, situation, routes);
                active.block.listed == it.block.listed
                    && places().get(it.place) == Some(it.location)
                    && (!it.block.weighs_its_choices(content.edition) || choices().any(|there| there == it.location))
            });
            stays.extend(here.map(|comer| (comer, stretch.from, stretch.until)));
        }
    }
    stays
}

/// Without those whose shortage is meant.
fn peak(stays: &[Stay], tag: &str) -> usize {
    let is_meant = |it: &Comer| is_allowed(Code::OverCapacity, it.survey.schedule, Some(it.block));
    let changes = stays
        .iter()
        .filter(|(comer, ..)| wants(comer, tag) && !is_meant(comer))
        .flat_map(|(it, from, until)| [(*from, it.count as i64), (*until, -(it.count as i64))]);
    let mut changes: Vec<_> = changes.collect();
    changes.sort_unstable();
    changes.into_iter().fold((0, 0), |(now, most), (_, change)| (now + change, most.max(now + change))).1 as usize
}
