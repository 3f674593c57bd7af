//! Finds the days and facts on which an NPC's old and new days could differ.
//!
//! Each kind of day is cut at every start and end. For each piece, one set of facts is found for each way in which it
//! can go: which blocks win it and, where that matters, where the NPC comes from and which doors are open.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::changes::{Case, Changes};
use super::facts::JointFacts;
use super::likeness::Likeness;
use super::manner::Manners;
use super::person::{Doing, Person, do_alike};
use super::pieces::{Piece, Pieces, leads_up_to};
use super::questions::{Question, Questions, Trial};
use super::{Both, News};
use crate::check::reasoning::days::DayClasses;
use crate::content::{Condition, Content, Gate, LocationId, NpcId, Routines};
use crate::route::RouteCache;
use crate::schedule::{Agenda, Occurrence};
use crate::time::{DAY, Time, day_of};

/// Tried for `location_choices`, so that each pair of choices is likely to come up.
const SEEDS: usize = 64;

pub struct Searcher<'a> {
    contents: Both<&'a Content>,
    routines: &'a Both<Routines<'a>>,
    facts: JointFacts,
    day_classes: DayClasses<'a>,
    pub manners: Manners,
    routes: Both<RouteCache>,
    have_the_same_roads: bool,
    /// By all that it depends on, for NPCs who are listed one by one but live alike.
    known: HashMap<String, News>,
    pub is_complete: bool,
}

impl<'a> Searcher<'a> {
    pub fn new(contents: Both<&'a Content>, routines: &'a Both<Routines<'a>>, have_the_same_roads: bool) -> Self {
        Self {
            contents,
            routines,
            facts: JointFacts::of(contents),
            day_classes: DayClasses::new(&contents[1].calendar),
            manners: Manners::default(),
            routes: Default::default(),
            have_the_same_roads,
            known: HashMap::new(),
            is_complete: true,
        }
    }

    pub fn news_of(&mut self, npcs: Both<NpcId>) -> News {
        let life = |side: usize| {
            let (content, npc) = (self.contents[side], &self.contents[side].npcs[npcs[side]]);
            let routine = self.routines[side].index_of(npcs[side], content);
            // Draws go by an NPC's name.
            let schedule = routine.map(|index| &self.routines[side].all[index].schedule);
            let draws = schedule.is_some_and(|it| it.has_a_chance || it.blocks.iter().any(|it| it.places.len() > 1))
                || npc.moves().iter().any(|it| it.when.chances().next().is_some());
            (routine, &npc.places, npc.moves(), npc.speed, npc.facts(), draws.then_some(npcs[side]))
        };
        let key = format!("{:?}", [life(0), life(1)]);
        if let Some(news) = self.known.get(&key) {
            return news.clone();
        }
        let news = self.search(npcs);
        self.known.insert(key, news.clone());
        news
    }

    fn search(&mut self, npcs: Both<NpcId>) -> News {
        let persons = [0, 1].map(|side| {
            Person::new(
                side,
                self.contents[side],
                &self.routines[side],
                npcs[side],
                &mut self.manners,
                &self.routes[side],
            )
        });
        let jitter = Some(persons.each_ref().map(|it| it.schedule.jitter)).filter(|[old, new]| old != new);
        let mut questions =
            Questions::new(&self.facts, persons.each_ref().map(|person| person.situation(&[])), persons[1].name);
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
        let days = self.day_classes.days_across(of_both);
        let mut search = Search {
            persons: &persons,
            facts: &self.facts,
            likeness,
            pieces: persons.each_ref().map(Pieces::of),
            scenes_seen: HashSet::new(),
            cases_seen: HashSet::new(),
            changes: Changes::default(),
        };
        self.is_complete &= days.is_complete;
        for &day in &days.list {
            let fit = |side: usize| {
                let calendar = &self.contents[side].calendar;
                let parts = doors[side].iter().flat_map(|door| door.calendar_parts());
                parts.flat_map(move |part| (day - 2..=day + 1).map(move |day| part.include(day, calendar)))
            };
            self.is_complete &= search.try_a_day(day, fit(0).chain(fit(1)).collect(), &mut questions);
        }
        News { jitter, changes: search.changes.into_list(&persons) }
    }
}

struct Search<'p> {
    persons: &'p Both<Person<'p>>,
    facts: &'p JointFacts,
    likeness: Likeness,
    pieces: Both<Pieces<'p>>,
    scenes_seen: HashSet<Scene>,
    cases_seen: HashSet<Case>,
    changes: Changes,
}

/// A piece of the old day and of the new, from the later of their starts.
struct Moment<'p> {
    time: Time,
    pieces: Both<Rc<Piece<'p>>>,
    /// Which conditions of links and hours fit the days around it.
    doors: Rc<[bool]>,
}

/// One way in which a moment can go. Two that are equal show the same.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Scene {
    time_of_day: Time,
    /// A block that starts only on some days may cut it short.
    length: Time,
    /// The blocks at it, and those before and after it that matter, by their indexes, starts and moves.
    blocks: Vec<Option<(usize, Time, Option<usize>)>>,
    draws: Both<[Option<LocationId>; 2]>,
    doors: Rc<[bool]>,
    answers: Vec<(Question, bool)>,
}

impl Scene {
    fn add(&mut self, time: Time, blocks: Both<Option<Occurrence>>, persons: &Both<Person>, trial: &mut Trial) {
        for (side, block) in blocks.into_iter().enumerate() {
            self.blocks
                .push(block.map(|it| (it.block.listed, it.start - time, move_on(it.day, side, &persons[side], trial))));
        }
    }
}

fn move_on(day: i64, side: usize, person: &Person, trial: &mut Trial) -> Option<usize> {
    person.npc.moves().iter().position(|it| trial.holds(side, &it.when, day))
}

impl<'p> Search<'p> {
    /// `doors` are those of the day. False if the solver gave up.
    fn try_a_day(&mut self, day: i64, doors: Rc<[bool]>, questions: &mut Questions) -> bool {
        let (mut time, mut is_complete) = (day * DAY, true);
        while time < (day + 1) * DAY {
            let moment = Moment { time, pieces: self.pieces.each_mut().map(|it| it.at(time)), doors: doors.clone() };
            let is_settled = self.likeness.has_the_same_surroundings
                && self.likeness.go_alike(moment.pieces.each_ref().map(|piece| &piece.contest))
                && !moment.pieces[0].may_have_a_lead_at(time);
            if !is_settled {
                is_complete &= questions.explore(|trial| self.probe(&moment, trial));
            }
            time = moment.pieces[0].until.min(moment.pieces[1].until);
        }
        is_complete
    }

    fn probe(&mut self, moment: &Moment<'p>, trial: &mut Trial) {
        let (time, persons) = (moment.time, self.persons);
        let winners = [0, 1].map(|side| moment.pieces[side].contest.winner(|it, day| trial.holds(side, it, day)));
        let do_alike = do_alike([0, 1].map(|side| {
            let person = &persons[side];
            let places = |day| person.npc.places_after(move_on(day, side, person, trial));
            (
                person,
                winners[side]
                    .map(|it| it.block)
                    .zip(winners[side].map(|it| it.day).map(places))
                    .map(|(block, places)| Doing { block, places }),
            )
        }));
        let length = moment.pieces[0].until.min(moment.pieces[1].until) - time;
        let mut scene = Scene { time_of_day: time.rem_euclid(DAY), length, ..Scene::default() };
        scene.add(time, winners, persons, trial);
        // A lead reaches back into the block before it, so there it also matters how that is cut up.
        let is_edited = !do_alike || (self.likeness.has_leads && !self.likeness.are_twins(winners));
        if is_edited && self.likeness.has_leads {
            let leaders = [0, 1].map(|side| self.pieces[side].leader_after(time, |it, day| trial.holds(side, it, day)));
            scene.add(time, leaders, persons, trial);
            let starts = leaders.map(|leader| leader.map_or(time, |it| it.start));
            self.follow_journeys([winners, leaders], starts, true, &scene, moment, trial);
        } else if is_edited {
            self.look(scene.clone(), time, trial.seed, trial);
        }

        let leads = winners.iter().flatten().any(|winner| leads_up_to(time, winner));
        if leads || (!self.likeness.has_the_same_surroundings && winners.iter().all(Option::is_some)) {
            let earlier =
                [0, 1].map(|side| self.pieces[side].winner_before(time, |it, day| trial.holds(side, it, day)));
            scene.add(time, earlier, persons, trial);
            if is_edited || !self.likeness.has_the_same_surroundings || !self.likeness.are_twins(earlier) {
                self.follow_journeys([earlier, winners], [time; 2], leads, &scene, moment, trial);
            }
        }
    }

    /// From the first blocks to the second, for each draw of their locations. Unless `must_look`, it passes over
    /// journeys that plainly take as long in both towns.
    fn follow_journeys(
        &mut self,
        ends: [Both<Option<Occurrence>>; 2],
        starts: Both<Time>,
        must_look: bool,
        scene: &Scene,
        moment: &Moment,
        trial: &mut Trial,
    ) {
        for (side, person) in self.persons.iter().enumerate() {
            ends.iter().filter_map(|end| end[side]).for_each(|it| ask_about_the_choices(side, person, it, trial));
        }
        let (persons, set) = (self.persons, self.facts.in_each_town(&trial.facts));
        let has_choices = ends.iter().flatten().flatten().any(|it| it.block.places.len() > 1);
        let mut draws_seen = HashSet::new();
        let agendas_with = |seed| [0, 1].map(|side| persons[side].agenda(&set[side], seed));
        let draws_of = |agendas: &Both<Agenda>| [0, 1].map(|side| ends.map(|end| agendas[side].location(end[side]?)));
        let seeds = if has_choices { trial.seeds().take(SEEDS).collect() } else { vec![trial.seed] };
        for seed in seeds {
            let agendas = agendas_with(seed);
            let draws = draws_of(&agendas);
            if !draws_seen.insert(draws) {
                continue;
            }
            let trips = [0, 1].map(|side| {
                let (person, occurrence) = (&persons[side], ends[1][side]?);
                let home = person.npc.places_after(move_on(occurrence.day, side, person, trial)).home;
                plain_trip(side, &agendas[side], occurrence, draws[side][0].or(home), starts[side], trial)
            });
            let [was, is] = [0, 1].map(|side| draws[side][1].map(|it| persons[side].name_of(it)));
            if must_look || was != is || trips[0].is_none() || trips[0] != trips[1] {
                // The way may have a chance of its own, which this seed need not agree with.
                let seed =
                    trial.seeds().take(SEEDS).find(|seed| draws_of(&agendas_with(*seed)) == draws).unwrap_or(seed);
                let (doors, answers) = (moment.doors.clone(), trial.answers().to_vec());
                self.look(Scene { draws, doors, answers, ..scene.clone() }, moment.time, seed, trial);
            }
        }
    }

    fn look(&mut self, scene: Scene, time: Time, seed: u64, trial: &Trial) {
        if !self.scenes_seen.insert(scene) {
            return;
        }
        let case = Case {
            facts: self.facts.settings(&trial.facts, self.persons.each_ref().map(|it| it.npc)),
            seed,
            day: day_of(time),
        };
        if self.cases_seen.insert(case.clone()) {
            self.changes.look(self.persons, &self.facts.in_each_town(&trial.facts), &case);
        }
    }
}

/// The hours of each may decide where the block is.
fn ask_about_the_choices(side: usize, person: &Person, occurrence: Occurrence, trial: &mut Trial) {
    let Occurrence { block, day, start, end, .. } = occurrence;
    if block.weighs_its_choices(person.content.edition) {
        let places = person.npc.places_after(move_on(day, side, person, trial));
        let conditions = Doing { block, places }.locations().flat_map(|it| person.hours_at(it).conditions());
        conditions.for_each(|it| _ = trial.may_hold(side, it, day_of(start) - 1..=day_of(end)));
    }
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
    let days = day_of(time) - 1..=day_of(occurrence.end);
    let mut may_hold = |condition: &Condition| trial.may_hold(side, condition, days.clone());
    hours.into_iter().flat_map(|hours| hours.conditions()).for_each(|it| _ = may_hold(it));
    let mut shut: Vec<&Gate> = Vec::new();
    loop {
        let may_be_open = |gate: &Gate| !shut.iter().any(|it| std::ptr::eq(*it, gate));
        let path = agenda.traveller_to(occurrence.block).path_over(origin.unwrap_or(there), there, may_be_open)?;
        let gates: Vec<&Gate> = path.legs.iter().filter_map(|leg| situation.content.links.gate(leg)).collect();
        // Past a gate that the facts keep shut, it makes no difference what the others do.
        let mut may_open = |gate: &&Gate| {
            let periods = || gate.hours.conditions();
            may_hold(&gate.when) && (periods().count() == 0 || periods().filter(|it| may_hold(it)).count() > 0)
        };
        let locked = gates.iter().find(|gate| !may_open(gate));
        match locked.or_else(|| gates.iter().find(|gate| !gate.is_open(time, situation))) {
            Some(gate) => shut.push(gate),
            None => return (hours.is_none() && gates.is_empty() && shut.is_empty()).then_some(path.seconds),
        }
    }
}
