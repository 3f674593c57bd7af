//! A question, and looking up everything that it names.

use std::collections::BTreeMap;
use std::ops::Deref;

use strum::IntoStaticStr;

use crate::check;
use crate::content::{
    Content, FactId, FactValue, LocationId, LocationInterner, Npc, NpcId, Place, Places, Schedule, SharedIds,
    Situation, normalised,
};
use crate::problem::{At, Code, Problem, nearest, quoted};
use crate::route::Traveller;
use crate::schedule::{Agenda, Dice};
use crate::source::Source;
use crate::time::{TIME_LIMIT, Time};

const LARGEST_INLINE_SCHEDULE: usize = 256 * 1024;
const MOST_INLINE_PROBLEMS: usize = 100;

/// Whose day a query is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// A stored NPC, with its schedule, places and speed.
    Npc(String),
    /// A stored schedule.
    Schedule(String),
    /// The text of one `schedules` entry.
    ScheduleJson(String),
}

/// What should this NPC do at this time?
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Query {
    /// Whose day it is about.
    pub subject: Subject,
    /// Game seconds since 00:00 on day 0.
    pub time: Time,
    /// Where the NPC is, if that is known.
    pub current_location_id: Option<String>,
    /// Fact values, read by each fact's declared type, over the NPC's own.
    pub facts: BTreeMap<String, String>,
    /// Binds `@home` and the like, over the NPC's own.
    pub places: BTreeMap<String, String>,
    /// Units for each real second, over the NPC's own.
    pub speed: Option<f64>,
    /// For `jitter_minutes`, `location_choices` and `chance`. A world with the same seed draws the same.
    pub seed: u64,
    /// Whether a ready answer has a command.
    pub issue_command: bool,
    /// Whether the answer has evidence.
    pub explain: bool,
}

/// The stable name of what is wrong with a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Reason {
    /// No such NPC is stored.
    NpcNotFound,
    /// No such schedule is stored.
    ScheduleNotFound,
    /// The content has no such location.
    UnknownLocation,
    /// The content has no such fact.
    UnknownFact,
    /// The fact cannot have that value.
    InvalidFactValue,
    /// A field is missing or out of range.
    InvalidField,
}

/// A query that cannot be answered.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{problem}")]
#[non_exhaustive]
pub struct QueryError {
    /// Its kind.
    pub reason: Reason,
    /// The cause, with a pointer to the query's field.
    pub problem: Box<Problem>,
}

impl Reason {
    pub(crate) fn with(self, problem: Box<Problem>) -> QueryError {
        QueryError { reason: self, problem }
    }
}

impl QueryError {
    pub(crate) fn field(pointer: &str, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Reason::InvalidField.with(Problem::new(Code::Contract, pointer, message, hint).into())
    }
}

pub(crate) fn require_time(time: Time, pointer: &str) -> Result<(), QueryError> {
    if (-TIME_LIMIT..=TIME_LIMIT).contains(&time) {
        return Ok(());
    }
    let message = format!("the time {time} is more than {TIME_LIMIT} seconds from day 0");
    Err(QueryError::field(pointer, message, "give game seconds since 00:00 on day 0"))
}

/// A query with its names looked up.
pub(super) struct Bound<'a> {
    pub content: &'a Content,
    pub interner: LocationInterner<'a>,
    pub npc: Option<NpcId>,
    pub here: Option<LocationId>,
    /// The faults of the schedule, which are part of the answer.
    pub issues: Vec<Problem>,
    schedule: Plan<'a>,
    /// Those that are `for` the subject.
    shared: SharedIds,
    /// With the request's places and speed.
    person: Npc,
    facts: Vec<(FactId, FactValue)>,
    seed: u64,
}

enum Plan<'a> {
    Stored(&'a Schedule),
    Own(Schedule),
}

impl Deref for Plan<'_> {
    type Target = Schedule;

    fn deref(&self) -> &Schedule {
        match self {
            Self::Stored(schedule) => schedule,
            Self::Own(schedule) => schedule,
        }
    }
}

impl Query {
    /// A dry run with no location, and every fact at its default.
    pub fn new(subject: Subject, time: Time) -> Self {
        let (facts, places) = Default::default();
        Self {
            subject,
            time,
            current_location_id: None,
            facts,
            places,
            speed: None,
            seed: 0,
            issue_command: false,
            explain: false,
        }
    }
}

impl<'a> Bound<'a> {
    pub fn new(query: &Query, content: &'a Content) -> Result<Self, QueryError> {
        let mut bound = Self {
            content,
            interner: content.location_interner(),
            npc: None,
            here: None,
            issues: Vec::new(),
            schedule: Plan::Own(Schedule::default()),
            shared: SharedIds::new(),
            person: Npc::with_speed(content.default_speed()),
            facts: Vec::new(),
            seed: query.seed,
        };
        bound.bind_subject(&query.subject)?;
        bound.bind_circumstances(query)?;
        let unbound = bound.schedule.stops().filter(|(_, place)| bound.person.places.get(place).is_none());
        let unbound: Vec<Problem> =
            unbound.map(|(block, place)| unbound_place(place, &block.id, &bound.person.places)).collect();
        bound.issues.extend(unbound.into_iter().take(MOST_INLINE_PROBLEMS));
        Ok(bound)
    }

    /// None if the schedule cannot be used.
    pub fn agenda(&self) -> Option<Agenda<'_>> {
        let dice = Dice { seed: self.seed, npc: self.npc.map(|npc| &self.content.npcs.names[npc]) };
        let (content, first_facts) = (self.content, self.person.facts());
        let situation = Situation { content, own_facts: &self.facts, first_facts, facts: &[], dice: Some(dice) };
        let mut agenda =
            Agenda::of(&self.person, &self.schedule, Traveller::new(situation, self.person.speed, None), dice);
        self.shared.iter().for_each(|id| agenda.add_shared(*id, &content.schedules[*id]));
        (!self.issues.iter().any(Problem::is_error)).then_some(agenda)
    }

    fn bind_subject(&mut self, subject: &Subject) -> Result<(), QueryError> {
        let content = self.content;
        let stored = match subject {
            Subject::ScheduleJson(text) => return self.bind_inline(text),
            Subject::Schedule(id) => Some(
                content.schedules.names.require(id, "/schedule_id").map_err(|it| Reason::ScheduleNotFound.with(it))?,
            ),
            Subject::Npc(id) => {
                let key = content.npcs.names.require(id, "/npc_id").map_err(|it| Reason::NpcNotFound.with(it))?;
                let npc = &content.npcs[key];
                self.npc = Some(key);
                self.person = npc.clone();
                npc.schedule
            }
        };
        if let Some(schedule) = stored {
            self.schedule = Plan::Stored(&content.schedules[schedule]);
        }
        self.shared = content.shared.of(self.npc.map(|npc| (npc, &self.person)), stored, content.lineage(stored));
        Ok(())
    }

    fn bind_inline(&mut self, text: &str) -> Result<(), QueryError> {
        if text.len() > LARGEST_INLINE_SCHEDULE {
            let message = format!("an inline schedule may have {LARGEST_INLINE_SCHEDULE} bytes, not {}", text.len());
            return Err(QueryError::field("/schedule_json", message, "store it with a seed instead"));
        }
        let source = Source::new("schedule_json", text);
        let (document, problems) = source.parse_json();
        self.issues = problems;
        if let Some(document) = document {
            let (schedule, problems) = check::schedule(document, self.content, &mut self.interner);
            self.shared = self.content.shared.of(None, None, self.content.lineage(schedule.parent));
            self.shared.retain(|id| self.content.schedules[*id].id != schedule.id);
            self.schedule = Plan::Own(schedule);
            self.issues.extend(source.locate(problems));
        }
        self.issues.sort_by_key(|problem| (!problem.is_error(), problem.line, problem.column));
        self.issues.truncate(MOST_INLINE_PROBLEMS);
        Ok(())
    }

    /// A game may send places that this schedule never uses, so only a near miss of one it does use is remarked on.
    fn warn_of_slip(&mut self, place: &Place, query: &Query) {
        let used = || self.schedule.stops().map(|(_, place)| place.name()).filter(|name| !name.is_empty());
        if !matches!(place, Place::Named(_))
            || self.person.places.get(place).is_some()
            || used().any(|name| name == place.name())
        {
            return;
        }
        let unsent = used().filter(|name| !query.places.contains_key(*name));
        let Some(meant) = nearest(place.name(), unsent).filter(|_| self.issues.len() < MOST_INLINE_PROBLEMS) else {
            return;
        };
        let message = format!("the schedule does not use the place {}", quoted(place.name()));
        let hint = format!("did you mean {}?", quoted(meant));
        self.issues.push(Problem::new(Code::SimilarIds, At::Text("/places").key(place.name()), message, hint));
    }

    fn bind_circumstances(&mut self, query: &Query) -> Result<(), QueryError> {
        let unknown_location = |problem| Reason::UnknownLocation.with(problem);
        if let Some(name) = query.current_location_id.as_deref().filter(|name| !name.trim().is_empty()) {
            self.here = Some(self.interner.require(name, "/current_location_id").map_err(unknown_location)?);
        }
        // An empty value is how proto3 says "not set".
        for (name, location) in query.places.iter().filter(|(_, location)| !location.trim().is_empty()) {
            let location = self.interner.require(location, At::Text("/places").key(name)).map_err(unknown_location)?;
            let place = Place::named(normalised(name).trim_start_matches('@'));
            self.warn_of_slip(&place, query);
            self.person.set_place(&place, Some(location));
        }
        // Two spellings may name one fact.
        let mut facts = BTreeMap::new();
        for (name, text) in &query.facts {
            let at = At::Text("/facts").key(name);
            let fact = self.content.facts.names.require(name, at).map_err(|it| Reason::UnknownFact.with(it))?;
            let value = self.content.facts[fact].read(text, at).map_err(|it| Reason::InvalidFactValue.with(it))?;
            facts.insert(fact, value);
        }
        self.facts = facts.into_iter().collect();
        if let Some(speed) = query.speed {
            if !(speed.is_finite() && speed > 0.0) {
                let hint = "give a number above 0, or leave it out";
                return Err(QueryError::field("/speed", format!("nobody moves at speed {speed}"), hint));
            }
            self.person.speed = speed;
        }
        Ok(())
    }
}

fn unbound_place(place: &Place, block: &str, places: &Places) -> Problem {
    let message = format!("block {} happens at {}, which is not bound", quoted(block), quoted(&place.to_string()));
    let hint = match nearest(place.name(), places.names()) {
        Some(near) => format!("`places` has {}; did you mean {}?", quoted(near), quoted(place.name())),
        None => format!("bind the place {} to a location in the request", quoted(place.name())),
    };
    Problem::new(Code::UnknownReference, At::Text("/places").key(place.name()), message, hint)
}
