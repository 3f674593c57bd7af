//! No step starts before the NPC is at the block's location, the block has begun and the place is open.

use strum::IntoStaticStr;

use crate::content::{ActivityKind, Block, Content, Hours, LocationId, Places};
use crate::route::Path;
use crate::schedule::{Agenda, Occurrence};
use crate::time::Time;

/// Where an NPC stands with its schedule. The first that applies is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum Status {
    /// The schedule is faulty, or a place is unbound.
    Invalid,
    /// No block covers this time: idle where you stand.
    NoActiveBlock,
    /// The block's location cannot be reached from here now.
    NoRoute,
    /// Go to the block's location.
    Navigating,
    /// At the location, but early, or it is closed.
    Waiting,
    /// At the location: run the steps.
    Ready,
}

/// What stands between an NPC and the steps of its active block.
#[derive(Debug)]
pub enum Gate {
    /// Nobody knows where the NPC is.
    Unplaced,
    NoRoute {
        from: LocationId,
    },
    Away(Path),
    Early,
    Closed,
    Open,
}

impl Gate {
    pub fn status(&self) -> Status {
        match self {
            Self::NoRoute { .. } => Status::NoRoute,
            Self::Unplaced | Self::Away(_) => Status::Navigating,
            Self::Early | Self::Closed => Status::Waiting,
            Self::Open => Status::Ready,
        }
    }
}

impl<'a> Agenda<'a> {
    /// The gate for an NPC who is `here`, when the occurrence happens `there`.
    pub fn gate(&self, occurrence: Occurrence, here: Option<LocationId>, there: LocationId, time: Time) -> Gate {
        let is_closed = |hours: &Hours| !hours.is_open(time, self.traveller.situation);
        match here {
            None => Gate::Unplaced,
            Some(from) if from != there => {
                self.traveller.path(from, there, time).map_or(Gate::NoRoute { from }, Gate::Away)
            }
            _ if time < occurrence.start => Gate::Early,
            _ if self.hours(occurrence, there).is_some_and(is_closed) => Gate::Closed,
            _ => Gate::Open,
        }
    }

    /// When the gate may next change by itself, or `until` if not before.
    pub fn next_gate_change(&self, gate: &Gate, occurrence: Occurrence, time: Time, mut until: Time) -> Time {
        if time < occurrence.start {
            until = until.min(occurrence.start);
        }
        if let Some(hours) = self.location(occurrence).and_then(|there| self.hours(occurrence, there)) {
            until = hours.next_change(time, until, self.traveller.situation);
        }
        match gate {
            Gate::NoRoute { .. } | Gate::Away(_) => self.traveller.next_link_change(time, until),
            _ => until,
        }
    }

    pub fn hours(&self, occurrence: Occurrence, there: LocationId) -> Option<&'a Hours> {
        binding_hours(self.traveller.situation.content, self.places, occurrence.block, there)
    }
}

/// The opening hours that bind an NPC with these places: none for whoever lives there, works there or comes to work.
pub fn binding_hours<'a>(content: &'a Content, places: &Places, block: &Block, there: LocationId) -> Option<&'a Hours> {
    let has_a_key = places.has_a_key_to(there) || content.activities[block.activity].kind == ActivityKind::Work;
    content.locations.get(there).filter(|_| !has_a_key).map(|location| location.hours())
}
