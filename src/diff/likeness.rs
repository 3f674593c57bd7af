//! What is plainly the same for an NPC in both towns, and need not be searched.

use std::collections::HashMap;

use super::Both;
use super::facts::Questions;
use super::person::{Person, do_alike};
use crate::check::reasoning::contest::{Contest, Entrant};
use crate::content::defs::LinkDef;
use crate::content::document::{Document, Section};
use crate::content::{Block, Condition, Content, Hours, Location};
use crate::schedule::Occurrence;

pub struct Likeness {
    /// For each old block, the new one that is the same in all that matters.
    twins: Vec<Option<usize>>,
    /// The roads, its speed, the hours of the places that it goes to, and the home from which a lead may be measured.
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
    pub fn of(persons: &Both<Person>, have_the_same_roads: bool, questions: &mut Questions) -> Self {
        let [old, new] = persons;
        let have_the_same_days = old.content.calendar == new.content.calendar;
        let mut agree = |[was, is]: Both<&Condition>| {
            (have_the_same_days || !was.depends_on_the_day())
                && was.days() == is.days()
                && (was.facts.is_empty() && is.facts.is_empty() || questions.about(0, was) == questions.about(1, is))
        };
        let by_id: HashMap<_, _> = new.schedule.blocks.iter().map(|block| (&block.id, block)).collect();
        let twin = |was: &Block| {
            let is = *by_id.get(&was.id)?;
            let timing = |it: &Block| (it.span, it.has_open_end, it.priority, it.arrive_by);
            let is_a_twin = timing(was) == timing(is)
                && do_alike([(old, Some(was)), (new, Some(is))])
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
        let homes = persons.each_ref().map(|person| person.npc.places.home.map(|home| person.name_of(home)));
        let has_leads = persons.iter().any(|person| person.schedule.has_arrive_by);
        let has_the_same_surroundings = have_the_same_roads
            && old.npc.speed == new.npc.speed
            && (homes[0] == homes[1] || !has_leads)
            && old.stops().all(keeps_its_hours)
            && old.gate_conditions().zip(new.gate_conditions()).all(|(was, is)| agree([was, is]));
        let is_total = has_the_same_surroundings && twins.iter().copied().eq((0..new.schedule.blocks.len()).map(Some));
        Self { twins, has_the_same_surroundings, has_leads, is_total }
    }

    /// Two gaps count as twins.
    pub fn are_twins(&self, [old, new]: Both<Option<Occurrence>>) -> bool {
        old.map(|it| (self.twins[it.block.listed], it.start)) == new.map(|it| (Some(it.block.listed), it.start))
    }

    /// Whether twins win both, whatever the facts.
    pub fn go_alike(&self, [old, new]: Both<&Contest>) -> bool {
        let are_twins = |(was, is): (&Entrant, &Entrant)| {
            was.blocks().map(|block| self.twins[block.listed]).eq(is.blocks().map(|block| Some(block.listed)))
        };
        old.0.len() == new.0.len() && old.0.iter().zip(&new.0).all(are_twins)
    }
}
