//! `travel_too_long` and `closed_destination`: what an NPC finds on coming to a block.

use std::collections::BTreeSet;

use super::ranking::Survey;
use super::visits::{self, Visit};
use super::{Warnings, meetings};
use crate::check::reasoning::cases::{Facts, add_once, describe, merged, stretches};
use crate::check::reasoning::days::DayClasses;
use crate::check::reasoning::possibility::Possibility;
use crate::content::{
    ActivityKind, Condition, Content, Hours, LocationId, Npc, NpcId, Place, Routines, Schedule, Situation,
};
use crate::problem::{Code, quoted};
use crate::route::{RouteCache, Traveller};
use crate::schedule::{Agenda, Dice, Occurrence};
use crate::time::{Clock, Time, describe_duration};

/// Other NPCs' schedules are read only if their `routines` are given.
pub fn check(survey: &Survey, routines: Option<&Routines>, day_classes: &mut DayClasses, warnings: &mut Warnings) {
    let (content, schedule) = (warnings.content, survey.schedule);
    let nobody = Npc::with_speed(content.default_speed());
    let mut followers: Vec<(Option<NpcId>, &Npc, Facts)> = Vec::new();
    for (id, npc) in survey.npcs.iter().map(|(id, _)| (*id, &content.npcs[*id])) {
        followers.extend(facts_of_moves(npc, content, day_classes).into_iter().map(|facts| (Some(id), npc, facts)));
    }
    followers.extend(followers.is_empty().then_some((None, &nobody, Facts::new())));
    let all_places = followers.iter().flat_map(|(_, npc, _)| npc.all_places());
    let stops = all_places.flat_map(|places| schedule.stops().filter_map(|(_, place)| places.get(place)));
    let locations = stops.collect::<BTreeSet<_>>().into_iter().filter_map(|it| content.locations.get(it));
    let (hours, is_on_the_map): (Vec<&Hours>, bool) = locations.fold(Default::default(), |(mut hours, any), it| {
        hours.extend(Some(it.hours()).filter(|hours| !hours.0.is_empty()));
        (hours, any || it.position().is_some())
    });
    let guests: BTreeSet<NpcId> =
        schedule.blocks.iter().flat_map(|it| &it.with).copied().filter(|_| routines.is_some()).collect();
    if hours.is_empty() && guests.is_empty() && !is_on_the_map && content.links.all().is_empty() {
        return;
    }
    let gates = content.links.gates.iter();
    let periods = hours.into_iter().chain(gates.clone().map(|it| &it.hours)).flat_map(|it| &it.0).map(|(_, when)| when);
    let of_guests = guests.iter().filter_map(|it| routines?.schedule_of(*it, content)).flat_map(|it| &it.blocks);
    let of_moves = followers.iter().flat_map(|(_, npc, _)| npc.moves()).map(|it| &it.when);
    let of_moves = of_moves.filter(|it| it.facts_read().next().is_none());
    let mut outside: Vec<&Condition> = Vec::new();
    for condition in periods.chain(gates.map(|it| &it.when)).chain(of_guests.map(|it| &it.when)).chain(of_moves) {
        if *condition != Condition::default() && !outside.contains(&condition) {
            outside.push(condition);
        }
    }

    let routes = RouteCache::default();
    for visit in &visits::of(survey, &outside, content, day_classes) {
        for &(id, npc, ref own_facts) in &followers {
            let situation = Situation { own_facts, first_facts: npc.facts(), ..Situation::new(content, &visit.facts) };
            if !suits(visit, schedule, situation) {
                continue;
            }
            let agenda =
                Agenda::of(npc, schedule, Traveller::new(situation, npc.speed, Some(&routes)), Dice::default());
            for (choice, place) in visit.occurrence.block.places.iter().enumerate() {
                let Some(there) = agenda.places_on(visit.occurrence.day).get(place) else { continue };
                let call = Call { content, agenda: &agenda, visit, id, own_facts, place, there, routes: &routes };
                let may_come = |from| agenda.possible_locations(visit.occurrence, from).contains(&there);
                let origins: Vec<LocationId> = call.origins(choice).filter(|from| may_come(Some(*from))).collect();
                if origins.is_empty() && !may_come(None) {
                    continue;
                }
                let arrival = origins.into_iter().map(|from| call.travel(from, warnings)).max().unwrap_or(visit.from);
                call.find_it_open(arrival, warnings);
                if let Some(routines) = routines {
                    meetings::check(&call, arrival, routines, warnings);
                }
            }
        }
    }
}

/// None, and then those that put each of its moves in force.
fn facts_of_moves(npc: &Npc, content: &Content, day_classes: &mut DayClasses) -> Vec<Facts> {
    let mut all = vec![Facts::new()];
    for it in npc.moves() {
        if let Possibility::On(_, facts) = Possibility::of(&[(&it.when, true)], &[], content, day_classes) {
            add_once(&mut all, facts);
        }
    }
    all
}

/// A block that one of an NPC's own facts rules out, as that of another shift, is no part of its day.
fn suits(visit: &Visit, schedule: &Schedule, situation: Situation) -> bool {
    let has = |time, wanted: Option<usize>| {
        stretches(schedule, situation, time, time).all(|it| it.occurrence.map(|it| it.block.listed) == wanted)
    };
    let before = visit.previous.filter(|_| !visit.follows_a_gap).map(|it| it.block.listed);
    (situation.own_facts.is_empty() && situation.first_facts.is_empty())
        || (has(visit.from, Some(visit.occurrence.block.listed)) && has(visit.from - 1, before))
}

/// One NPC coming to one place.
pub struct Call<'c, 'a> {
    pub content: &'a Content,
    pub agenda: &'c Agenda<'a>,
    pub visit: &'a Visit<'a>,
    pub id: Option<NpcId>,
    /// Those of a move.
    own_facts: &'a Facts,
    place: &'a Place,
    pub there: LocationId,
    pub routes: &'a RouteCache,
}

impl Call<'_, '_> {
    pub fn name(&self, location: LocationId) -> String {
        quoted(&self.content.locations.names[location])
    }

    pub fn case(&self, time: Time) -> String {
        let who = self.id.map(|npc| format!("for {} ", quoted(&self.content.npcs.names[npc]))).unwrap_or_default();
        format!("{who}{}", describe(self.content, time, &merged(&self.visit.facts, self.own_facts)))
    }

    /// Lists of one length give the same pick within a day, unless hours or distances have a say.
    fn origins(&self, choice: usize) -> impl Iterator<Item = LocationId> {
        let this = self.visit.occurrence;
        self.visit.previous.into_iter().flat_map(move |last| {
            let possible = self.agenda.possible_locations(last, None);
            let is_plain = |it: Occurrence| self.agenda.possible_locations(it, None).len() == it.block.places.len();
            let is_tied = last.day == this.day
                && last.block.places.len() == this.block.places.len()
                && is_plain(last)
                && is_plain(this);
            let places = last.block.places.iter().enumerate().filter(move |(index, _)| !is_tied || *index == choice);
            let locations = places.filter_map(move |(_, place)| self.agenda.places_on(last.day).get(place));
            locations.filter(move |it| possible.contains(it))
        })
    }

    /// When the NPC leaves, which is early if the next block is `arrive_by`.
    fn departure(&self) -> Time {
        let Visit { occurrence, from, until, next, .. } = *self.visit;
        let leading = next.filter(|it| it.block.arrive_by && it.start == until);
        let leads = leading.filter(|it| it.block.priority >= occurrence.block.priority).into_iter().flat_map(|it| {
            let (traveller, places) = (self.agenda.traveller_to(it.block), self.agenda.places_on(it.day));
            it.block.places.iter().filter_map(move |place| traveller.lead(self.there, places.get(place)?, from, until))
        });
        let lead = leads.min().unwrap_or(0);
        // A lead that takes the whole block is the next block's problem.
        Some(until - lead).filter(|time| *time > from).unwrap_or(until)
    }

    /// Gives the time of arrival, which is the end of the visit for one who never arrives.
    fn travel(&self, origin: LocationId, warnings: &mut Warnings) -> Time {
        let Visit { occurrence, from, until, previous, follows_a_gap, free_from, next, .. } = *self.visit;
        let block = occurrence.block;
        let is_due = block.arrive_by && occurrence.start == from;
        let detaining = previous.filter(|it| is_due && !follows_a_gap && it.block.priority > block.priority);
        let may_set_out = if is_due && detaining.is_none() { free_from } else { from };
        let traveller = self.agenda.traveller_to(block);
        let lead = (may_set_out < from).then(|| traveller.lead(origin, self.there, may_set_out, from)).flatten();
        let sets_out = may_set_out.max(from - lead.unwrap_or(0));
        let found = traveller.first_path(origin, self.there, sets_out, until);
        let arrival = found.as_ref().map_or(until, |(departure, path)| from.max(departure + path.seconds));
        let leaves = if arrival > from && arrival < until { self.departure() } else { until };
        let is_missed = arrival >= leaves && self.visit.is_the_main_part;
        let is_late = is_due && found.is_some() && arrival > from;
        if (is_missed || is_late) && warnings.wants(Code::TravelTooLong, self.agenda.schedule(), block) {
            let (way, name) = (format!("from {} to {}", self.name(origin), self.name(self.there)), quoted(&block.id));
            let fault = match &found {
                None => {
                    let why =
                        traveller.explain_no_path(origin, self.there, sets_out, |it| &self.content.locations.names[it]);
                    let is_too_late = traveller
                        .path_over(origin, self.there, |gate| gate.is_open(sets_out, traveller.situation))
                        .is_some();
                    format!(
                        "no way {way} is open during block {name}{}",
                        if is_too_late { format!(" ({why})") } else { String::new() }
                    )
                }
                Some((departure, path))
                    if !is_missed
                        && detaining.is_none()
                        && (*departure > sets_out || !path.waits.is_empty() || path.seconds <= from - free_from) =>
                {
                    let (due, arrival) = (Clock::of(from), Clock::of(arrival));
                    format!(
                        "block {name} cannot be reached by {due}: the way {way} is not open in time, and the NPC arrives at {arrival}"
                    )
                }
                Some((_, path)) if !is_missed => {
                    let hindrance = match detaining {
                        Some(it) => format!("{} has a higher priority until then", quoted(&it.block.id)),
                        None => format!("there is only {} for it", describe_duration(from - free_from)),
                    };
                    let (due, needed) = (Clock::of(from), describe_duration(path.seconds));
                    format!("block {name} cannot be reached by {due}: the way {way} takes {needed}, and {hindrance}")
                }
                Some((departure, path)) => {
                    let wait = (*departure > from).then(|| format!(" opens at {} and", Clock::of(*departure)));
                    let cut = next.filter(|_| leaves < until).map(|it| quoted(&it.block.id));
                    format!(
                        "block {name} is over before the NPC gets there: it lasts {}{}, and the way {way}{} takes {}",
                        describe_duration(leaves - from),
                        cut.map(|next| format!(" until it is time to set out for {next}")).unwrap_or_default(),
                        wait.unwrap_or_default(),
                        describe_duration(path.seconds),
                    )
                }
            };
            let (message, pointer) = (format!("{fault}, {}", self.case(from)), block.pointer_to(self.place));
            let cure = "change the times, choose a nearer location, or look at the links between the two";
            warnings.add(Code::TravelTooLong, block, pointer, message, cure);
        }
        arrival.min(until)
    }

    fn find_it_open(&self, arrival: Time, warnings: &mut Warnings) {
        let (&Visit { occurrence, until, .. }, situation) = (self.visit, self.agenda.traveller.situation);
        let Some(hours) =
            self.agenda.hours(occurrence, self.there).filter(|_| self.id.is_some() || !self.is_for_sleep())
        else {
            return;
        };
        let closed_at =
            if hours.is_open(arrival, situation) { hours.next_change(arrival, until, situation) } else { arrival };
        if !warnings.wants(Code::ClosedDestination, self.agenda.schedule(), occurrence.block) {
            return;
        }
        // A few minutes outside do no harm, so jitter counts only if it can shut the NPC out for half its stay.
        let (middle, jitter) =
            (arrival.midpoint(until), self.content.jitter_of(self.agenda.schedule(), occurrence.block));
        let mut shifted = [middle - jitter, middle + jitter].into_iter().filter(|_| jitter > 0 && arrival < until);
        if closed_at < until {
            let (block, end) = (occurrence.block, Clock::of(hours.next_change(closed_at, until, situation)));
            let (name, start) = (quoted(&block.id), Clock::of(closed_at));
            let message = format!(
                "{} is closed from {start} to {end}, during block {name}, {}",
                self.name(self.there),
                self.case(closed_at)
            );
            let cure = "the NPC waits outside meanwhile, so change the block's times or the location's `hours`";
            warnings.add(Code::ClosedDestination, block, block.pointer_to(self.place), message, cure);
        } else if let Some(time) = shifted.find(|time| !hours.is_open(*time, situation)) {
            let (block, there) = (occurrence.block, self.name(self.there));
            let message = format!(
                "jitter can move most of block {} to when {there} is closed, as {}",
                quoted(&block.id),
                self.case(time)
            );
            let cure = "lower `jitter_minutes`, or change the block's times or the location's `hours`";
            warnings.add(Code::ClosedDestination, block, block.pointer_to(self.place), message, cure);
        }
    }

    /// Whoever is given a schedule that nobody follows yet may live where it sleeps.
    fn is_for_sleep(&self) -> bool {
        self.visit.occurrence.block.kind == ActivityKind::Sleep
    }
}
