//! Finds the days and facts on which an NPC's old and new days could differ.
//!
//! Each kind of day is cut at every start and end. For each piece, one set of facts is found for each way in which it
//! can go: which blocks win it and, where that matters, where the NPC comes from and which doors are open.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::changes::{Case, Changes};
use super::facts::{JointFacts, Question, Questions, Trial};
use super::likeness::{Likeness, have_the_same_roads};
use super::manner::Manners;
use super::person::{Person, do_alike};
use super::{Both, News};
use crate::check::reasoning::contest::{self, Contest};
use crate::check::reasoning::days::{Almanac, Days};
use crate::content::{Condition, Content, Gate, LocationId, NpcId};
use crate::route::RouteCache;
use crate::schedule::{Agenda, Occurrence};
use crate::time::{DAY, Time, day_of};

/// Tried for `location_choices`, so that each pair of choices is likely to come up.
const SEEDS: u64 = 64;

pub struct Searcher<'a> {
    contents: Both<&'a Content>,
    facts: JointFacts,
    almanac: Almanac<'a>,
    manners: Manners,
    routes: Both<RouteCache>,
    have_the_same_roads: bool,
    pub is_complete: bool,
}

impl<'a> Searcher<'a> {
    pub fn new(contents: Both<&'a Content>) -> Self {
        Self {
            contents,
            facts: JointFacts::of(contents),
            almanac: Almanac::new(&contents[1].calendar),
            manners: Manners::default(),
            routes: Default::default(),
            have_the_same_roads: have_the_same_roads(contents),
            is_complete: true,
        }
    }

    pub fn news_of(&mut self, npcs: Both<NpcId>) -> News {
        let persons = [0, 1]
            .map(|side| Person::new(side, self.contents[side], npcs[side], &mut self.manners, &self.routes[side]));
        let jitter = Some(persons.each_ref().map(|it| it.schedule.jitter)).filter(|[old, new]| old != new);
        let mut questions = Questions::new(&self.facts, persons.each_ref().map(|person| person.situation(&[])));
        let likeness = Likeness::of(&persons, self.have_the_same_roads, &mut questions);
        if likeness.is_total {
            return News { jitter, changes: Vec::new() };
        }
        let doors = persons.each_ref().map(Person::doors);
        let of_both = [0, 1].into_iter().flat_map(|side| {
            let conditions = persons[side].schedule.blocks.iter().map(|block| &block.when).chain(doors[side].clone());
            let calendar = &self.contents[side].calendar;
            conditions.map(move |condition| (condition, calendar))
        });
        let days = self.almanac.days_across(of_both);
        let mut search = Search {
            persons: &persons,
            facts: &self.facts,
            likeness,
            doors,
            contests: Default::default(),
            scenes_seen: HashSet::new(),
            cases_seen: HashSet::new(),
            changes: Changes::default(),
        };
        self.is_complete &= search.run(&days, &mut questions) && days.is_complete;
        News { jitter, changes: search.changes.into_list() }
    }
}

/// The contest of each piece of a day, with the time at which that begins.
type Pieces<'p> = Rc<[(Time, Contest<'p>)]>;

struct Search<'p> {
    persons: &'p Both<Person<'p>>,
    facts: &'p JointFacts,
    likeness: Likeness,
    /// The conditions of the links, and of the hours that may bind the NPC.
    doors: Both<Vec<&'p Condition>>,
    contests: Both<HashMap<i64, Pieces<'p>>>,
    scenes_seen: HashSet<Scene>,
    cases_seen: HashSet<Case>,
    changes: Changes,
}

/// One way in which a piece can go. Two that are equal show the same.
#[derive(PartialEq, Eq, Hash)]
struct Scene {
    time_of_day: Time,
    /// The blocks before the piece and in it, by their indexes.
    blocks: Both<[Option<usize>; 2]>,
    draws: Both<[Option<LocationId>; 2]>,
    doors: (Vec<bool>, Vec<(Question, bool)>),
}

impl<'p> Search<'p> {
    /// False if the solver gave up.
    fn run(&mut self, days: &Days, questions: &mut Questions) -> bool {
        let (mut seen, mut is_complete) = (HashSet::new(), true);
        for &day in &days.list {
            let pieces = [0, 1].map(|side| self.pieces(side, day));
            let mut times: Vec<Time> = pieces.iter().flat_map(|pieces| pieces.iter().map(|(time, _)| *time)).collect();
            times.sort_unstable();
            times.dedup();
            let open_doors = self.doors_that_fit(day);
            for time in times {
                let contests = [0, 1].map(|side| contest_at(&pieces[side], time).1);
                let may_lead = |contest: &&Contest| contest.0.iter().any(|it| leads_up_to(time, &it.occurrence));
                let follows_journeys = !self.likeness.has_the_same_surroundings || contests.iter().any(may_lead);
                if !follows_journeys && self.likeness.go_alike(contests) {
                    continue;
                }
                let before = follows_journeys.then(|| [0, 1].map(|side| self.keys_before(side, time, day)));
                if seen.insert((time - day * DAY, contests.map(|it| it.key(day * DAY)), before, open_doors.clone())) {
                    is_complete &= questions.explore(|trial| self.probe(time, contests, &open_doors, trial));
                }
            }
        }
        is_complete
    }

    fn pieces(&mut self, side: usize, day: i64) -> Pieces<'p> {
        let Person { schedule, content, .. } = self.persons[side];
        self.contests[side]
            .entry(day)
            .or_insert_with(|| Contest::all_of(schedule, &content.calendar, day).collect())
            .clone()
    }

    fn doors_that_fit(&self, day: i64) -> Vec<bool> {
        let of_a_side = |side: usize| {
            let calendar = &self.persons[side].content.calendar;
            self.doors[side].iter().flat_map(move |door| (day - 2..=day + 1).map(move |day| door.fits(day, calendar)))
        };
        if self.likeness.has_leads || !self.likeness.has_the_same_surroundings {
            of_a_side(0).chain(of_a_side(1)).collect()
        } else {
            Vec::new()
        }
    }

    /// Goes back through the pieces before `time`, for two days at most, until `find` finds something.
    fn look_back<T>(&mut self, side: usize, time: Time, mut find: impl FnMut(&Contest<'p>) -> Option<T>) -> Option<T> {
        let mut moment = time - 1;
        while moment > time - 2 * DAY {
            let pieces = self.pieces(side, day_of(moment));
            let (start, contest) = contest_at(&pieces, moment);
            if let Some(found) = find(contest) {
                return Some(found);
            }
            moment = start - 1;
        }
        None
    }

    /// The contests that decide where the NPC comes from.
    fn keys_before(&mut self, side: usize, time: Time, day: i64) -> Vec<contest::Key> {
        let mut keys = Vec::new();
        self.look_back(side, time, |contest| {
            keys.push(contest.key(day * DAY));
            contest.0.iter().any(|entrant| entrant.always_covers()).then_some(())
        });
        keys
    }

    fn probe(&mut self, time: Time, contests: Both<&Contest<'p>>, open_doors: &[bool], trial: &mut Trial) {
        let persons = self.persons;
        let winners = [0, 1].map(|side| contests[side].winner(|it| trial.holds(side, it)));
        let do_alike = do_alike([0, 1].map(|side| (&persons[side], winners[side].map(|it| it.block))));
        let leads = winners.iter().flatten().any(|winner| leads_up_to(time, winner));
        let mut scene = Scene {
            time_of_day: time.rem_euclid(DAY),
            blocks: winners.map(|winner| [None, winner.map(|it| it.block.listed)]),
            draws: Default::default(),
            doors: Default::default(),
        };
        if !leads && (self.likeness.has_the_same_surroundings || winners[0].is_none() || winners[1].is_none()) {
            // A lead reaches back into the block before it, so how that is cut up matters too.
            if !do_alike || (self.likeness.has_leads && !self.likeness.are_twins(winners)) {
                self.look(scene, time, 0, trial);
            }
            return;
        }
        let earlier = [0, 1].map(|side| self.look_back(side, time, |it| it.winner(|it| trial.holds(side, it))));
        if self.likeness.has_the_same_surroundings
            && [earlier, winners].into_iter().all(|it| self.likeness.are_twins(it))
        {
            return;
        }
        scene.blocks = [0, 1].map(|side| [earlier[side], winners[side]].map(|it| it.map(|it| it.block.listed)));
        let has_choices = earlier.iter().chain(&winners).flatten().any(|it| it.block.places.len() > 1);
        let set = self.facts.in_each_town(&trial.facts);
        let mut draws_seen = HashSet::new();
        for seed in 0..if has_choices { SEEDS } else { 1 } {
            let agendas = [0, 1].map(|side| persons[side].agenda(&set[side], seed));
            let draws = [0, 1].map(|side| [earlier[side], winners[side]].map(|it| agendas[side].location(it?)));
            if !draws_seen.insert(draws) {
                continue;
            }
            let trips = [0, 1].map(|side| {
                let origin = draws[side][0].or(persons[side].npc.places.home);
                plain_trip(side, &agendas[side], winners[side]?, origin, time, trial)
            });
            if !do_alike || leads || trips[0].is_none() || trips[0] != trips[1] {
                let doors = (open_doors.to_vec(), trial.answers().to_vec());
                self.look(Scene { draws, doors, ..scene }, time, seed, trial);
            }
        }
    }

    fn look(&mut self, scene: Scene, time: Time, seed: u64, trial: &Trial) {
        if !self.scenes_seen.insert(scene) {
            return;
        }
        let case = Case { facts: self.facts.by_name(&trial.facts), seed, day: day_of(time) };
        if self.cases_seen.insert(case.clone()) {
            self.changes.look(self.persons, &self.facts.in_each_town(&trial.facts), &case);
        }
    }
}

/// Whether the NPC sets out early to be there at this time.
fn leads_up_to(time: Time, occurrence: &Occurrence) -> bool {
    occurrence.block.arrive_by && occurrence.start == time
}

/// With the time at which its piece begins.
fn contest_at<'c, 'p>(pieces: &'c [(Time, Contest<'p>)], time: Time) -> (Time, &'c Contest<'p>) {
    let (start, contest) = &pieces[pieces.partition_point(|(start, _)| *start <= time) - 1];
    (*start, contest)
}

/// Asks about the hours at the end of a journey, and about each link that could be on the quickest way. If there are
/// none of either, it gives the seconds that the journey takes.
fn plain_trip(
    side: usize,
    agenda: &Agenda,
    occurrence: Occurrence,
    origin: Option<LocationId>,
    time: Time,
    trial: &mut Trial,
) -> Option<Time> {
    let (there, situation) = (agenda.location(occurrence)?, agenda.traveller.situation);
    let hours = agenda.hours(occurrence, there).filter(|hours| !hours.0.is_empty());
    hours.into_iter().flat_map(|hours| hours.conditions()).for_each(|it| _ = trial.holds(side, it));
    let mut shut: Vec<&Gate> = Vec::new();
    loop {
        let may_be_open = |gate: &Gate| !shut.iter().any(|it| std::ptr::eq(*it, gate));
        let path = agenda.traveller.path_over(origin.unwrap_or(there), there, may_be_open)?;
        let gates: Vec<&Gate> = path.legs.iter().filter_map(|leg| situation.content.links.gate(leg)).collect();
        gates.iter().flat_map(|gate| gate.conditions()).for_each(|it| _ = trial.holds(side, it));
        if gates.iter().all(|gate| gate.is_open(time, situation)) {
            return (hours.is_none() && gates.is_empty() && shut.is_empty()).then_some(path.seconds);
        }
        shut.extend(gates.into_iter().filter(|gate| !gate.is_open(time, situation)));
    }
}
