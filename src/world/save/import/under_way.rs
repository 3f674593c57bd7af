//! Reads what an NPC has under way. Progress in a chain that was edited is left out, but its open lap is not.

use super::matches::Matches;
use super::values::{is_a_time, small};
use crate::content::ChainId;
use crate::schedule::{OccurrenceName, PassReason, Passed};
use crate::world::queries::prints;
use crate::world::save::error::Unreadable;
use crate::world::save::format::{self, Ref};
use crate::world::tables::{
    ActionList, Bookmark, ChosenLocation, Cursor, KeptStay, Npc, Occasion, OpenLap, PatrolProgress,
};

pub fn has_sound_times(record: &format::Npc) -> bool {
    let of_patrols = record.patrols.iter().chain(&record.route_if_stopped).filter_map(|it| it.block_start);
    let of_passes = record.under_way.iter().flat_map(|it| &it.passed).flat_map(|it| [it.since, it.until]);
    of_patrols.chain(of_passes).chain(record.under_way.as_ref().and_then(|it| it.closing_until)).all(is_a_time)
}

pub fn take(matches: &Matches, record: &mut format::Npc, npc: &mut Npc) -> Result<(), Unreadable> {
    for saved in &record.patrols {
        patrol(matches, saved)?.into_iter().for_each(|progress| npc.under_way_mut().note_patrol(progress));
    }
    let Some(record) = record.under_way.take() else { return Ok(()) };
    let is_closing = npc.is_closing_a_lap();
    let under_way = npc.under_way_mut();
    for saved in &record.stays {
        stay(matches, saved)?.into_iter().for_each(|stay| under_way.note_stay(stay));
    }
    let count = record.laps.len();
    for (index, saved) in record.laps.into_iter().enumerate() {
        match (lap(matches, saved)?, record.closing_until.filter(|_| is_closing && index + 1 == count)) {
            (Some(lap), Some(until)) => under_way.begin_closing(lap, until),
            (Some(lap), None) => under_way.open_lap(lap),
            (None, _) => {}
        }
    }
    for format::Passed { occurrence: name, is_too_late, since, until } in record.passed {
        let reason = if is_too_late { PassReason::TooLate } else { PassReason::Done };
        under_way.pass(Passed { occurrence: occurrence(name), reason, since, until });
    }
    let location = record.chosen_location.into();
    under_way.set_chosen(record.chosen_for.map(|name| ChosenLocation { occurrence: occurrence(name), location }));
    under_way.set_next_need(matches.needs.optional(record.next_need)?.copied().flatten());
    for saved in record.needs_broken_off {
        matches.needs.required(saved)?.iter().for_each(|need| under_way.note_need_broken_off(*need));
    }
    Ok(())
}

pub fn bookmark(matches: &Matches, record: &format::Npc) -> Result<Bookmark, Unreadable> {
    Ok(Bookmark {
        route: record.route_if_stopped.as_ref().map(|it| patrol(matches, it)).transpose()?.flatten(),
        stay: record.stay_if_stopped.as_ref().map(|it| stay(matches, it)).transpose()?.flatten(),
    })
}

fn chain(matches: &Matches, chain: Ref) -> Result<Option<ChainId>, Unreadable> {
    Ok(matches.chains.optional(chain)?.and_then(|it| it.id))
}

fn is_unedited(matches: &Matches, chain: Ref) -> Result<bool, Unreadable> {
    Ok(matches.chains.optional(chain)?.is_none_or(|it| it.is_same))
}

fn patrol(matches: &Matches, record: &format::PatrolProgress) -> Result<Option<PatrolProgress>, Unreadable> {
    let occasion = match record.block_start {
        Some(start) => Occasion::Block(start),
        None if record.is_for_an_interrupt => Occasion::Interrupt,
        None => Occasion::Any,
    };
    let format::Cursor { step, chain: saved_chain, action } = record.cursor;
    let cursor = Cursor { step, chain: chain(matches, saved_chain)?, action };
    let progress = PatrolProgress { cursor, next: small(record.next_waypoint)?, occasion };
    Ok(is_unedited(matches, saved_chain)?.then_some(progress))
}

fn stay(matches: &Matches, record: &format::KeptStay) -> Result<Option<KeptStay>, Unreadable> {
    let step = || {
        let activity = matches.content.activities.names.find(&record.activity)?;
        let is_same = prints::step(&matches.content, activity, record.step) == record.step_print;
        is_same.then_some(ActionList::Step(activity, record.step))
    };
    let list = chain(matches, record.chain)?.map(ActionList::Chain).or_else(step);
    let stay = |list| KeptStay { list, action: record.action, seconds: record.seconds.into(), is_done: record.is_done };
    Ok(is_unedited(matches, record.chain)?.then(|| list.map(stay)).flatten())
}

fn lap(matches: &Matches, record: format::OpenLap) -> Result<Option<OpenLap>, Unreadable> {
    let main_chain = chain(matches, record.main_chain)?;
    Ok(chain(matches, record.chain)?.map(|chain| OpenLap {
        chain,
        main_chain,
        location: record.location.into(),
        interaction_tag: record.interaction_tag.map(Into::into),
        is_work: record.is_work,
        is_given_up: record.is_given_up,
    }))
}

fn occurrence(format::Occurrence { schedule, block, day }: format::Occurrence) -> OccurrenceName {
    OccurrenceName { schedule: schedule.into(), block: block.into(), day }
}
