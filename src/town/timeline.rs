//! An NPC's stints and journeys between two times.

use super::query::{Bound, require_time};
use super::{Query, QueryError, Town};
use crate::activity::ActiveBlock;
use crate::content::{Id, LocationId, LocationInterner};
use crate::problem::Problem;
use crate::route::{Route, Traveller};
use crate::schedule::Stretch;
use crate::time::{DAY, Time};

const LONGEST_RANGE_DAYS: i64 = 3660;

/// An NPC's day, week or year as its schedule has it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Timeline {
    /// In order, with no holes between them.
    pub stints: Vec<Stint>,
    /// What is wrong with the schedule. If any is an error there are no stints.
    pub issues: Vec<Problem>,
}

/// An unbroken stretch of one block, or of none.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stint {
    /// When it begins, cut to the range asked for.
    pub start_time: Time,
    /// When it is over, cut to the range asked for.
    pub end_time: Time,
    /// None in a gap.
    pub block: Option<ActiveBlock>,
    /// None if the NPC is there already.
    pub journey: Option<Journey>,
}

/// The way from the last block's location to this one's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Journey {
    /// Where it begins.
    pub from_location_id: Id,
    /// Where it leads.
    pub to_location_id: Id,
    /// None if no route opens during the stint. Both times are then the stint's end.
    pub route: Option<Route>,
    /// The first moment of the stint at which there is a route.
    pub depart_time: Time,
    /// May lie past the end of the stint.
    pub arrive_time: Time,
}

impl Town {
    /// The first `most_stints` stints from the query's time until `end_time`, with its facts held fixed.
    ///
    /// Journeys run between the blocks' own locations, so the query's current location plays no part.
    pub fn timeline(&self, query: &Query, end_time: Time, most_stints: usize) -> Result<Timeline, QueryError> {
        self.timeline_within(usize::MAX, query, end_time, most_stints)
    }

    /// It also stops after the stint with which the blocks' `meta` passes so many bytes.
    pub(crate) fn timeline_within(
        &self,
        mut meta_bytes: usize,
        query: &Query,
        end_time: Time,
        most_stints: usize,
    ) -> Result<Timeline, QueryError> {
        require_range(query.time, end_time)?;
        let bound = Bound::new(query, &self.content)?;
        let mut stints = Vec::new();
        if let Some(agenda) = bound.agenda() {
            let mut last_location = None;
            for stretch in agenda.stretches(query.time, end_time).take(most_stints) {
                let (start_time, end_time) = (stretch.from.max(query.time), stretch.until.min(end_time));
                let mut stint = Stint { start_time, end_time, block: None, journey: None };
                if let Some((occurrence, there)) = stretch.occurrence.and_then(|it| Some((it, agenda.location(it)?))) {
                    let from = last_location.replace(there).or_else(|| agenda.location_before(stretch.from));
                    let name = bound.interner[there].into();
                    stint.block = Some(ActiveBlock::of(
                        occurrence,
                        &stretch,
                        agenda.schedule_of(occurrence),
                        name,
                        &self.content,
                        |npc| &self.content.npcs.names[npc],
                    ));
                    stint.journey = from.filter(|&from| from != there).map(|from| {
                        journey(agenda.traveller_to(occurrence.block), &bound.interner, from, there, &stretch)
                    });
                }
                // On the wire, an entry of a map has a tag and a length, and so have its key and value.
                let entries = stint.block.iter().flat_map(|block| &block.meta);
                let size = entries.map(|(key, value)| key.len() + value.len() + 4).sum();
                stints.push(stint);
                let Some(left) = meta_bytes.checked_sub(size) else { break };
                meta_bytes = left;
            }
        }
        Ok(Timeline { stints, issues: bound.issues })
    }
}

pub(crate) fn require_range(start_time: Time, end_time: Time) -> Result<(), QueryError> {
    require_time(start_time, "/start_time")?;
    require_time(end_time, "/end_time")?;
    let (message, hint) = match end_time - start_time {
        ..=0 => (format!("the range ends at {end_time}, which is not after its start"), "give a later `end_time`"),
        length if length > LONGEST_RANGE_DAYS * DAY => {
            (format!("a timeline covers {LONGEST_RANGE_DAYS} days at most"), "ask for a shorter range")
        }
        _ => return Ok(()),
    };
    Err(QueryError::field("/end_time", message, hint))
}

fn journey(
    traveller: Traveller,
    interner: &LocationInterner,
    from: LocationId,
    to: LocationId,
    stretch: &Stretch,
) -> Journey {
    let found = traveller.first_path(from, to, stretch.from, stretch.until);
    let (depart_time, seconds) = found.as_ref().map_or((stretch.until, 0), |(time, path)| (*time, path.seconds));
    Journey {
        from_location_id: interner[from].into(),
        to_location_id: interner[to].into(),
        route: found.map(|(_, path)| Route::of(from, &path, interner)),
        depart_time,
        arrive_time: depart_time + seconds,
    }
}
