//! What is plainly the same for an NPC in both towns, and need not be searched.

use std::collections::HashMap;

use super::Both;
use super::person::{Doing, Person, do_alike};
use super::questions::Questions;
use crate::check::reasoning::contest::{Contest, Entrant};
use crate::content::defs::LinkDef;
use crate::content::document::{Document, Section};
use crate::content::{Block, Condition, Content, Hours, Location, Place};
use crate::schedule::Occurrence;

pub struct Likeness {
    /// For each old block, the new one that is the same in all that matters.
    twins: Vec<Option<usize>>,
    /// The roads, its speed and its company's, its keys, the hours of the places that it goes to, what decides among its choices, and the home from which a lead may be measured.
    pub has_the_same_surroundings: bool,
    /// Whether either schedule has `arrive_by`.
    pub has_leads: bool,
    pub is_total: bool,
}

pub fn have_the_same_roads([old, new]: Both<&Content>, documents: Both<&Document>) -> bool {
    let [old_links, new_links] = documents.map(|it| it.sections[Section::Links].parsed::<LinkDef>());
    let stays = |(id, location): (_, &Location)| {
        new.locations
            .names
            .find(&old.locations.names[id])
            .is_none_or(|id| new.locations[id].position() == location.position())
    };
    old.time_scale == new.time_scale && old_links.eq(new_links) && old.locations.iter().all(stays)
}

impl Likeness {
    pub fn of<'p>(persons: &Both<Person<'p>>, have_the_same_roads: bool, questions: &mut Questions) -> Self {
        let [old, new] = persons;
        let have_the_same_days = old.content.calendar == new.content.calendar;
        let mut agree =
            |both: Both<&Condition>| (have_the_same_days || !both[0].depends_on_the_day()) && questions.agree(both);
        let moves = old.npc.moves().iter().zip(new.npc.moves());
        let move_alike = old.npc.moves().len() == new.npc.moves().len()
            && moves.into_iter().all(|(was, is)| agree([&was.when, &is.when]));
        // Each pair of places that the NPC may have on one day.
        let all_places = old.npc.all_places().enumerate().flat_map(|(index, was)| {
            new.npc
                .all_places()
                .enumerate()
                .filter(move |(other, _)| !move_alike || index == *other)
                .map(move |(_, is)| [was, is])
        });
        let key = |it: &'p Block| (&it.shared_by, &it.id, it.span.start, it.span.length);
        let by_id: HashMap<_, _> = new.schedule.blocks.iter().map(|block| (key(block), block)).collect();
        let twin = |was: &'p Block| {
            let is = *by_id.get(&key(was))?;
            let timing = |it: &Block| (it.has_open_end, it.priority, it.arrive_by);
            let doing = |block, places| Some(Doing { block, places });
            let is_a_twin = timing(was) == timing(is)
                && all_places
                    .clone()
                    .all(|places| do_alike([(old, doing(was, places[0])), (new, doing(is, places[1]))]))
                && agree([&was.when, &is.when]);
            is_a_twin.then_some(is.listed)
        };
        let twins: Vec<Option<usize>> = old.schedule.blocks.iter().map(twin).collect();

        let mut open_alike = |was: &Hours, is: &Hours| {
            was.0.len() == is.0.len()
                && was.0.iter().zip(&is.0).all(|(was, is)| was.0 == is.0 && agree([&was.1, &is.1]))
        };
        let keeps_its_hours = |location| {
            let twin = new.content.locations.names.find(old.name_of(location));
            twin.is_none_or(|twin| open_alike(old.hours_at(location), new.hours_at(twin)))
        };
        let keeps = |place| {
            all_places
                .clone()
                .all(|[was, is]| was.get(&place).map(|it| old.name_of(it)) == is.get(&place).map(|it| new.name_of(it)))
        };
        let never_moves = old.npc.moves().is_empty() && new.npc.moves().is_empty();
        let has_leads = persons.iter().any(|person| person.schedule.has_arrive_by);
        let are_all_twins = twins.iter().copied().eq((0..new.schedule.blocks.len()).map(Some));
        let mut blocks = persons.iter().flat_map(|person| &person.schedule.blocks);
        let [was, is] = [old, new].map(|person| person.content.edition);
        // What is nearest depends on the blocks before, and what is open on when the stint begins.
        let chooses_alike = blocks.all(|block| match [was, is].map(|edition| block.weighs_its_choices(edition)) {
            [false, false] => true,
            [true, true] => are_all_twins && keeps(Place::Home) && keeps(Place::Work),
            _ => false,
        });
        let has_the_same_surroundings = have_the_same_roads
            && chooses_alike
            && old.npc.speed == new.npc.speed
            && old.paces().eq(new.paces())
            && (keeps(Place::Home) || !has_leads)
            && (never_moves || (keeps(Place::Home) && keeps(Place::Work)))
            && old.stops().all(keeps_its_hours)
            && old.gate_conditions().zip(new.gate_conditions()).all(|(was, is)| agree([was, is]));
        let is_total = has_the_same_surroundings && are_all_twins;
        Self { twins, has_the_same_surroundings, has_leads, is_total }
    }

    /// Two gaps count as twins.
    pub fn are_twins(&self, [old, new]: Both<Option<Occurrence>>) -> bool {
        old.map(|it| (self.twins[it.block.listed], it.start)) == new.map(|it| (Some(it.block.listed), it.start))
    }

    /// Whether twins win both, whatever the facts.
    pub fn go_alike(&self, [old, new]: Both<&Contest>) -> bool {
        let are_twins = |(was, is): (&Entrant, &Entrant)| {
            was.shape() == is.shape()
                && was
                    .blocks()
                    .map(|it| (self.twins[it.block.listed], it.day))
                    .eq(is.blocks().map(|it| (Some(it.block.listed), it.day)))
        };
        old.0.len() == new.0.len() && old.0.iter().zip(&new.0).all(are_twins)
    }
}
