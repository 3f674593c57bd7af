//! What an NPC has under way, as records.

use super::refs::Refs;
use crate::content::{Content, Id};
use crate::schedule::{OccurrenceName, PassReason, Passed};
use crate::world::queries::prints;
use crate::world::save::format;
use crate::world::tables::{ActionList, KeptStay, Occasion, OpenLap, PatrolProgress, UnderWay};

pub fn record(under_way: &UnderWay, content: &Content, refs: &mut Refs) -> Option<Box<format::UnderWay>> {
    let record = format::UnderWay {
        stays: under_way.stays().iter().map(|it| stay(it, content, refs)).collect(),
        laps: under_way.laps().iter().map(|it| lap(it, refs)).collect(),
        closing_until: under_way.closing().map(|(_, until)| until),
        passed: under_way.passed().iter().map(passed).collect(),
        chosen_for: under_way.chosen().map(|it| occurrence(&it.occurrence)),
        chosen_location: under_way.chosen().map(|it| it.location.to_string()).unwrap_or_default(),
        next_need: under_way.next_need().map_or(0, |need| need.0 + 1),
        needs_broken_off: under_way.needs_broken_off().iter().map(|need| need.0 + 1).collect(),
    };
    (prost::Message::encoded_len(&record) > 0).then(|| record.into())
}

pub fn patrol(progress: &PatrolProgress, refs: &mut Refs) -> format::PatrolProgress {
    format::PatrolProgress {
        cursor: refs.cursor(progress.cursor),
        next_waypoint: progress.next.into(),
        block_start: if let Occasion::Block(start) = progress.occasion { Some(start) } else { None },
        is_for_an_interrupt: progress.occasion == Occasion::Interrupt,
    }
}

pub fn stay(stay: &KeptStay, content: &Content, refs: &mut Refs) -> format::KeptStay {
    let seconds = stay.seconds.try_into().unwrap_or(u32::MAX);
    let record = format::KeptStay { action: stay.action, seconds, is_done: stay.is_done, ..Default::default() };
    match stay.list {
        ActionList::Chain(chain) => format::KeptStay { chain: refs.chain(Some(chain)), ..record },
        ActionList::Step(activity, step) => {
            let step_print = prints::step(content, activity, step);
            format::KeptStay { activity: content.activities.names[activity].to_owned(), step, step_print, ..record }
        }
    }
}

fn lap(lap: &OpenLap, refs: &mut Refs) -> format::OpenLap {
    format::OpenLap {
        chain: refs.chain(Some(lap.chain)),
        main_chain: refs.chain(lap.main_chain),
        location: lap.location.to_string(),
        interaction_tag: lap.interaction_tag.as_ref().map(Id::to_string),
        is_work: lap.is_work,
        is_given_up: lap.is_given_up,
    }
}

fn passed(Passed { occurrence: name, reason, since, until }: &Passed) -> format::Passed {
    let is_too_late = *reason == PassReason::TooLate;
    format::Passed { occurrence: occurrence(name), is_too_late, since: *since, until: *until }
}

fn occurrence(OccurrenceName { schedule, block, day }: &OccurrenceName) -> format::Occurrence {
    format::Occurrence { schedule: schedule.to_string(), block: block.to_string(), day: *day }
}
