//! An NPC's days as the resolver gives them, with what keeps it from its steps.

use serde::Serialize;

use super::person::{Person, do_alike};
use crate::content::{Block, LocationId};
use crate::schedule::{Agenda, Occurrence, Stretch};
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
    pub block: Option<&'a Block>,
    /// Where this day's draw sends it.
    pub location: Option<LocationId>,
    pub hindrance: Option<Hindrance>,
    /// When the stint began, and where the NPC was then.
    pub outset: (Time, Option<LocationId>),
}

/// They cover `from..until`. Blocks in a row that do the same are one stint, so that splitting one changes nothing.
pub fn of<'a>(person: &Person, agenda: &Agenda<'a>, from: Time, until: Time) -> Vec<Spell<'a>> {
    let goes_on = |one: &Stretch, other: &Stretch| {
        do_alike([one, other].map(|it| (person, it.occurrence.map(|it| it.block))))
            && one.occurrence.and_then(|it| agenda.location(it)) == other.occurrence.and_then(|it| agenda.location(it))
    };
    let mut stints = vec![agenda.stretch_at(from)];
    while stints[0].occurrence.is_some() && stints[0].from > from - LONGEST_STINT {
        let earlier = agenda.stretch_at(stints[0].from - 1);
        if !goes_on(&earlier, &stints[0]) {
            break;
        }
        stints[0] = Stretch { until: stints[0].until, ..earlier };
    }
    for stretch in agenda.stretches(stints[0].until, until) {
        match stints.last_mut().filter(|last| goes_on(last, &stretch)) {
            Some(last) => last.until = stretch.until,
            None => stints.push(stretch),
        }
    }
    let (mut spells, mut last_location) = (Vec::new(), None);
    for stint in stints {
        let location = stint.occurrence.and_then(|it| agenda.location(it));
        let mut spell =
            Spell { until: stint.until, block: None, location, hindrance: None, outset: (stint.from, None) };
        if let Some((occurrence, there)) = stint.occurrence.zip(location) {
            let origin = last_location.replace(there).or_else(|| agenda.location_before(stint.from));
            spell = Spell { block: Some(occurrence.block), outset: (stint.from, origin), ..spell };
            let hindered = hindrances(agenda, occurrence, &stint, origin.unwrap_or(there), there);
            spells.extend(hindered.into_iter().map(|(until, hindrance)| Spell { until, hindrance, ..spell }));
        } else {
            spells.push(spell);
        }
    }
    spells
}

/// Each with the time at which it is over, in order. Some last no time.
fn hindrances(
    agenda: &Agenda,
    occurrence: Occurrence,
    stint: &Stretch,
    origin: LocationId,
    there: LocationId,
) -> Vec<(Time, Option<Hindrance>)> {
    let found = agenda.traveller.first_path(origin, there, stint.from, stint.until);
    let (departure, seconds) = found.map_or((stint.until, 0), |(time, path)| (time, path.seconds));
    let arrival = (departure + seconds).min(stint.until);
    let mut time = arrival.max(occurrence.start).min(stint.until);
    let mut all = vec![
        (departure, Some(Hindrance::NoRoute)),
        (arrival, Some(Hindrance::OnTheWay)),
        (time, Some(Hindrance::Early)),
    ];
    let (hours, situation) = (agenda.hours(occurrence, there), agenda.traveller.situation);
    while time < stint.until {
        let is_closed = hours.is_some_and(|hours| !hours.is_open(time, situation));
        time = hours.map_or(stint.until, |hours| hours.next_change(time, stint.until, situation));
        all.push((time, is_closed.then_some(Hindrance::Closed)));
    }
    all
}
