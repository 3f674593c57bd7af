//! An NPC's days as the resolver gives them, with what keeps it from its steps.

use std::ops::Range;

use serde::Serialize;

use super::person::{Doing, Person, do_alike};
use crate::content::LocationId;
use crate::schedule::{Agenda, Stretch};
use crate::time::{DAY, Time};

/// How far back a stint is followed to find the journey that began it.
const LONGEST_STINT: Time = 7 * DAY;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Hindrance {
    NoRoute,
    OnTheWay,
    Early,
    Closed,
}

/// A time in which nothing changes for the NPC. It begins where the one before ends.
#[derive(Clone, Copy)]
pub struct Spell<'a> {
    pub until: Time,
    /// None in a gap.
    pub doing: Option<Doing<'a>>,
    /// Where this day's draw sends it.
    pub location: Option<LocationId>,
    pub hindrance: Option<Hindrance>,
}

/// Blocks in a row that do the same, so that splitting one changes nothing.
struct Stint<'a> {
    /// With the first of them.
    stretch: Stretch<'a>,
    /// When it has set out for one that has not begun.
    leads: Vec<Range<Time>>,
}

impl<'a> Stint<'a> {
    fn of(stretch: Stretch<'a>) -> Self {
        let lead = stretch.occurrence.map(|it| stretch.from..it.start).filter(|lead| !lead.is_empty());
        Self { stretch, leads: Vec::from_iter(lead) }
    }

    fn extend(&mut self, next: Self) {
        self.stretch.until = next.stretch.until;
        self.leads.extend(next.leads);
    }
}

/// They cover the times. As in a timeline, each journey starts at the location of the block before.
pub fn of<'a>(person: &Person, agenda: &Agenda<'a>, times: Range<Time>) -> Vec<Spell<'a>> {
    let (mut spells, mut last_location) = (Vec::new(), None);
    for stint in stints(person, agenda, times.clone()) {
        let Stretch { occurrence, from, until } = stint.stretch;
        let location = occurrence.and_then(|it| agenda.location(it));
        let spell = Spell { until, doing: occurrence.map(|it| Doing::of(it, agenda)), location, hindrance: None };
        let Some((occurrence, there)) = occurrence.zip(location) else {
            spells.push(spell);
            continue;
        };
        let origin = last_location.replace(there).or_else(|| agenda.location_before(from));
        let way = agenda.traveller_to(occurrence.block).first_path(origin.unwrap_or(there), there, from, until);
        let (departure, seconds) = way.map_or((until, 0), |(time, path)| (time, path.seconds));
        let (hours, situation) = (agenda.hours(occurrence, there), agenda.traveller.situation);
        let mut time = from.max(times.start);
        while time < until.min(times.end) {
            let (hindrance, end) = match stint.leads.iter().find(|lead| time < lead.end) {
                _ if time < departure => (Some(Hindrance::NoRoute), departure),
                _ if time < departure + seconds => (Some(Hindrance::OnTheWay), departure + seconds),
                Some(lead) if lead.start <= time => (Some(Hindrance::Early), lead.end),
                later => {
                    let end = later.map_or(until, |lead| lead.start);
                    let is_closed = hours.is_some_and(|hours| !hours.is_open(time, situation));
                    (
                        is_closed.then_some(Hindrance::Closed),
                        hours.map_or(end, |it| it.next_change(time, end, situation)),
                    )
                }
            };
            time = end.min(until);
            spells.push(Spell { until: time, hindrance, ..spell });
        }
    }
    spells
}

fn stints<'a>(person: &Person, agenda: &Agenda<'a>, times: Range<Time>) -> Vec<Stint<'a>> {
    let goes_on = |one: &Stretch<'a>, other: &Stretch<'a>| {
        do_alike([one, other].map(|it| (person, it.occurrence.map(|it| Doing::of(it, agenda)))))
            && one.occurrence.and_then(|it| agenda.location(it)) == other.occurrence.and_then(|it| agenda.location(it))
    };
    let mut first = Stint::of(agenda.stretch_at(times.start));
    while first.stretch.occurrence.is_some() && first.stretch.from > times.start - LONGEST_STINT {
        let earlier = agenda.stretch_at(first.stretch.from - 1);
        if !goes_on(&earlier, &first.stretch) {
            break;
        }
        let later = std::mem::replace(&mut first, Stint::of(earlier));
        first.extend(later);
    }
    let mut stints = vec![first];
    for stretch in agenda.stretches(stints[0].stretch.until, times.end) {
        match stints.last_mut().filter(|last| goes_on(&last.stretch, &stretch)) {
            Some(last) => last.extend(Stint::of(stretch)),
            None => stints.push(Stint::of(stretch)),
        }
    }
    stints
}
