//! Whatever fails or is missed in a dry run gets a warning, unless its block has one that explains it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::Warnings;
use super::staffing::PATIENCE;
use crate::check::missed::Attempts;
use crate::check::reasoning::cases::{Facts, describe};
use crate::check::sites::named;
use crate::content::{Block, Content, FINALLY_SCHEDULE, Id, LocationId, NpcId, Schedule};
use crate::problem::{Code, quoted};
use crate::time::{HOUR, Time};
use crate::world::{Cause, Command, CommandKind, Doing, Failure, NOTHING_TO_USE_UP, NpcState};

/// One of these on a block, given or allowed, stands for all that goes wrong in it.
const EXPLANATIONS: [Code; 9] = [
    Code::CarriedOff,
    Code::InsideOut,
    Code::MissingPlace,
    Code::TravelTooLong,
    Code::ClosedDestination,
    Code::NoMatchingItem,
    Code::OverCapacity,
    Code::OneSidedMeeting,
    Code::FailsInDryRun,
];

/// A gate may be shut for a while.
const LONGEST_WITHOUT_A_ROUTE: Time = HOUR;

/// Nobody has so many blocks in an hour, unless counts keep turning them on and off.
const MOST_CHANGES_IN_AN_HOUR: u32 = 120;

type Duty<'a> = (&'a Schedule, &'a Block);

struct Mishap<'a> {
    duty: Duty<'a>,
    code: Code,
    /// What happened, with the NPC as its subject.
    event: String,
    npc: NpcId,
    time: Time,
    location: Option<LocationId>,
}

#[derive(Default)]
struct Watched<'a> {
    duty: Option<Duty<'a>>,
    state: Option<(NpcState, Time)>,
    location: Option<LocationId>,
    is_for_a_need: bool,
    /// Since when a need has kept it in a location with no staff.
    unserved_since: Option<Time>,
    attempts: Attempts,
    /// Where its block is, the hour, and how often either that or the block has changed in it.
    changes: (Option<Id>, Time, u32),
}

pub struct Mishaps<'a> {
    content: &'a Content,
    facts: &'a Facts,
    /// Only then is it known that nobody is at work.
    sees_the_staff: bool,
    npcs: BTreeMap<NpcId, Watched<'a>>,
    duties: HashMap<(Id, Id), Option<Duty<'a>>>,
    /// The first of each code and block.
    found: Vec<Mishap<'a>>,
    known: HashSet<(Code, Arc<str>)>,
    last_look: Time,
    /// Such a town has events every second, and is not worth running on.
    pub flickers: bool,
}

impl<'a> Mishaps<'a> {
    pub fn new(content: &'a Content, facts: &'a Facts, sees_everyone: bool) -> Self {
        let is_staffed = |(id, _)| content.interior(id).is_some_and(|it| it.staffed_by.is_some());
        let sees_the_staff =
            sees_everyone && !content.needs.rows.is_empty() && content.locations.iter().any(is_staffed);
        let (npcs, duties, found, known) = Default::default();
        Self { content, facts, sees_the_staff, npcs, duties, found, known, last_look: 0, flickers: false }
    }

    fn duty(&mut self, schedule: &Id, block: &Id) -> Option<Duty<'a>> {
        let content = self.content;
        *self.duties.entry((schedule.clone(), block.clone())).or_insert_with(|| {
            let schedule = match schedule.strip_prefix('@') {
                Some(need) => &content.needs[content.needs.names.find(need)?].ways,
                None => &content.schedules[content.schedules.names.find(schedule)?],
            };
            Some((schedule, schedule.blocks.iter().find(|it| it.id == *block)?))
        })
    }

    fn note(&mut self, duty: Option<Duty<'a>>, code: Code, (npc, time): (NpcId, Time), event: impl FnOnce() -> String) {
        if let Some(duty) = duty.filter(|(_, block)| self.known.insert((code, block.pointer.clone()))) {
            let location = self.npcs.get(&npc).and_then(|it| it.location);
            self.found.push(Mishap { duty, code, event: event(), npc, time, location });
        }
    }

    pub fn hear(&mut self, Command { npc_id, time, kind, .. }: Command) {
        let Some(npc) = self.content.npcs.names.find(&npc_id) else { return };
        match kind {
            CommandKind::ActivityChanged(doing) => self.note_a_change(npc, time, &doing),
            CommandKind::ActionFailed(failure) => self.note_a_failure(npc, time, &failure),
            _ => {}
        }
    }

    fn note_a_change(&mut self, npc: NpcId, time: Time, doing: &Doing) {
        self.note_misses(npc, time);
        let duty = doing.block.as_ref().and_then(|block| self.duty(&block.schedule_id, &block.id));
        let watched = self.npcs.entry(npc).or_default();
        // What goes wrong in a `finally` is put down to the block that it closes.
        let is_closing =
            doing.need_id.is_none() && doing.block.as_ref().is_some_and(|it| it.schedule_id == FINALLY_SCHEDULE);
        let duty = if is_closing { watched.duty } else { duty };
        watched.attempts.note(doing);
        let (before, goal) = (watched.duty, doing.block.as_ref().map(|block| block.location_id.clone()));
        let pointers = [before, duty].map(|it| it.map(|(_, block)| &block.pointer));
        let so_far = if watched.changes.1 == time / HOUR { watched.changes.2 } else { 0 };
        let changes = so_far + u32::from(pointers[0] != pointers[1] || watched.changes.0 != goal);
        watched.changes = (goal, time / HOUR, changes);
        watched.location = doing.location_id.as_ref().and_then(|it| self.content.locations.names.find(it));
        (watched.duty, watched.state, watched.is_for_a_need) =
            (duty, Some((doing.state, time)), doing.need_id.is_some());
        if changes == MOST_CHANGES_IN_AN_HOUR && self.content.counts().next().is_some() {
            self.flickers = true;
            let conditional = [duty, before].into_iter().flatten().max_by_key(|(_, block)| block.when.is_written());
            self.note(conditional, Code::CountFeedsItself, (npc, time), || {
                "goes back and forth every few seconds".to_owned()
            });
        }
    }

    fn note_a_failure(&mut self, npc: NpcId, time: Time, failure: &Failure) {
        let code = match failure.cause {
            Cause::NoMatch | Cause::WrongZone | Cause::Ownership => Code::NoMatchingItem,
            Cause::NoFreeSlot => Code::OverCapacity,
            _ => Code::FailsInDryRun,
        };
        // A need that no way can meet fails under its own name, whatever the block.
        let ways = self.content.needs.names.find(&failure.action).map(|need| &self.content.needs[need].ways);
        let duty =
            ways.and_then(|ways| Some((ways, ways.blocks.first()?))).or(self.npcs.get(&npc).and_then(|it| it.duty));
        self.note(duty, code, (npc, time), || format!("fails at {} ({})", quoted(&failure.action), failure.detail));
    }

    fn note_misses(&mut self, npc: NpcId, now: Time) {
        for missed in self.npcs.get_mut(&npc).map(|it| it.attempts.take_missed(now)).unwrap_or_default() {
            let code = match missed.phase {
                NpcState::Travelling | NpcState::NoRoute => Code::TravelTooLong,
                NpcState::Queued => Code::OverCapacity,
                _ => Code::FailsInDryRun,
            };
            let duty = self.duty(&missed.schedule_id, &missed.block_id);
            self.note(duty, code, (npc, missed.end_time), || format!("{} before it ended", missed.obstacle()));
        }
    }

    /// For what goes wrong by lasting, and so comes with no command.
    pub fn look(&mut self, now: Time) {
        let content = self.content;
        let tag_at = |it: &Watched| {
            let is_there = it.state.is_some_and(|(state, _)| state == NpcState::Active);
            content.interior(it.location.filter(|_| is_there)?)?.staffed_by.as_ref()
        };
        let is_staff = |it: &&Watched| tag_at(it).zip(it.duty).is_some_and(|(tag, (_, block))| block.is_work_at(tag));
        let staff = self.npcs.values().take_while(|_| self.sees_the_staff).filter(is_staff);
        let staffed: HashSet<Option<LocationId>> = staff.map(|it| it.location).collect();
        let mut lasting = Vec::new();
        for (&npc, it) in &mut self.npcs {
            let has_a_key =
                || content.npcs[npc].all_places().any(|places| [places.home, places.work].contains(&it.location));
            let is_a_guest = self.sees_the_staff && it.is_for_a_need && !has_a_key();
            let unserved = is_a_guest.then(|| tag_at(it)).flatten().filter(|_| !staffed.contains(&it.location));
            it.unserved_since = unserved.map(|_| it.unserved_since.unwrap_or(now));
            if let Some((tag, since)) = unserved.zip(it.unserved_since).filter(|(_, since)| now - since > PATIENCE) {
                let there = it.location.map_or("", |it| &content.locations.names[it]);
                let event = format!("is in {} while nobody works at {}", quoted(there), quoted(tag));
                lasting.push((it.duty, Code::Unstaffed, (npc, since), event));
            } else if let Some((NpcState::NoRoute, since)) =
                it.state.filter(|(_, since)| now - since > LONGEST_WITHOUT_A_ROUTE)
            {
                it.state = None;
                lasting.push((it.duty, Code::TravelTooLong, (npc, since), "has no route for over an hour".to_owned()));
            }
        }
        lasting.into_iter().for_each(|(duty, code, when, event)| self.note(duty, code, when, || event));
        self.last_look = now;
    }

    /// `seen` gains the pointers of the blocks that were taken up.
    pub fn report(mut self, seen: &mut HashSet<Arc<str>>, warnings: &mut Warnings) {
        Vec::from_iter(self.npcs.keys().copied()).into_iter().for_each(|npc| self.note_misses(npc, self.last_look));
        seen.extend(self.duties.values().flatten().map(|(_, block)| block.pointer.clone()));
        for Mishap { duty: (schedule, block), code, event, npc, time, location } in self.found {
            let is_new = match code {
                Code::Unstaffed => {
                    warnings.wants(code, schedule, block)
                        && !location.is_some_and(|it| warnings.never_staffed.contains(&it))
                }
                Code::CountFeedsItself => warnings.wants(code, schedule, block),
                Code::NoMatchingItem
                    if !warnings.wants(Code::NeverMade, schedule, block) && event.contains(NOTHING_TO_USE_UP) =>
                {
                    false
                }
                _ if warnings.has_given(Code::CountFeedsItself, block) => false,
                _ => EXPLANATIONS.iter().all(|code| warnings.wants(*code, schedule, block)),
            };
            let (key, cure) = match code {
                Code::NoMatchingItem => (
                    "chain",
                    "an action looks only at its own `location`, or else at its block's, and never at what others carry; so add an item there, or have its maker `drop_off`",
                ),
                Code::CountFeedsItself => (
                    "when",
                    "NPCs answer each other's counts here, so let one of them keep to its place whatever the count",
                ),
                Code::OverCapacity => {
                    ("interaction_tag", "add items, `seats` or `slots`, or send some of the NPCs at another time")
                }
                Code::TravelTooLong => (
                    "location",
                    "change the times, choose a nearer location, or look at the links and needs on the way",
                ),
                Code::Unstaffed => {
                    ("location", "give the location `hours`, or somebody a work block there at that time")
                }
                _ => ("activity", "`townclock simulate --npc` shows what led up to it"),
            };
            if is_new {
                let (who, when) = (quoted(&self.content.npcs.names[npc]), describe(self.content, time, self.facts));
                let message = format!("in {}, {who} {event}, {when}", named(schedule, block));
                warnings.add(code, block, format!("{}/{key}", block.pointer), message, cure);
            }
        }
    }
}
