//! No step starts before the NPC is at the block's location, the block has begun and the place is open.

use strum::IntoStaticStr;

use crate::content::{ActivityKind, Block, Hours, LocationId, Places, Roads};
use crate::route::Path;
use crate::schedule::{Agenda, Occurrence};
use crate::time::{DAY, Time};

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
    /// At the location, but early, or it is closed; or on the way there, until a link with `wait` opens.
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
    /// The way begins with a link that opens later.
    Crossing {
        to: LocationId,
        opens_at: Time,
    },
    Early,
    Closed,
    Open,
}

impl Gate {
    pub fn status(&self) -> Status {
        match self {
            Self::NoRoute { .. } => Status::NoRoute,
            Self::Unplaced | Self::Away(_) => Status::Navigating,
            Self::Crossing { .. } | Self::Early | Self::Closed => Status::Waiting,
            Self::Open => Status::Ready,
        }
    }
}

impl<'a> Agenda<'a> {
    /// The gate for an NPC who is `here`, when the occurrence happens `there` and gives way at `ends_at`.
    pub fn gate(
        &self,
        occurrence: Occurrence,
        (here, there): (Option<LocationId>, LocationId),
        time: Time,
        ends_at: Time,
    ) -> Gate {
        let is_closed = |hours: &Hours| !hours.is_open(time, self.traveller.situation);
        match here {
            None => Gate::Unplaced,
            Some(from) if from != there => match self.traveller_to(occurrence.block).path(from, there, time, ends_at) {
                None => Gate::NoRoute { from },
                Some(path) if let Some(opens_at) = path.starts_with_a_wait() => {
                    Gate::Crossing { to: path.legs[0].to, opens_at }
                }
                Some(path) => Gate::Away(path),
            },
            _ if time < occurrence.start => Gate::Early,
            _ if self.hours(occurrence, there).is_some_and(is_closed) => Gate::Closed,
            _ => Gate::Open,
        }
    }

    /// When that gate may next change by itself, a day ahead at most.
    pub fn next_gate_change(
        &self,
        occurrence: Occurrence,
        (here, there): (Option<LocationId>, LocationId),
        time: Time,
        ends_at: Time,
    ) -> Time {
        let mut until = ends_at.min(time + DAY);
        if time < occurrence.start {
            until = until.min(occurrence.start);
        }
        if let Some(hours) = self.hours(occurrence, there) {
            until = hours.next_change(time, until, self.traveller.situation);
        }
        here.filter(|here| *here != there)
            .map_or(until, |here| self.traveller_to(occurrence.block).next_change(here, there, time, ends_at, until))
    }

    pub fn hours(&self, occurrence: Occurrence, there: LocationId) -> Option<&'a Hours> {
        binding_hours(self.traveller.roads(), self.places_on(occurrence.day), occurrence.block, there)
    }
}

/// The opening hours that bind an NPC with these places: none for whoever lives there, works there, comes to work, or leaves the world there.
pub fn binding_hours<'a>(roads: Roads<'a>, places: &Places, block: &Block, there: LocationId) -> Option<&'a Hours> {
    let kind = roads.content.activities[block.activity].kind;
    let has_a_key = places.has_a_key_to(there) || matches!(kind, ActivityKind::Work | ActivityKind::Away);
    roads.location(there).filter(|_| !has_a_key).map(|location| location.hours())
}
