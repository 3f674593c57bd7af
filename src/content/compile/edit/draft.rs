//! A world's rows while an edit is being made. Each change is an exchange, so the edit can be undone and done again.

use std::fmt::Display;

use crate::content::compile::scope::{Found, Scope};
use crate::content::defs::Point;
use crate::content::rows::Version;
use crate::content::{
    Content, Edited, Ends, Id, Key, Location, LocationId, Npc, NpcId, OwnLeg, OwnMap, References, Roads, Rows,
    Schedule, ScheduleId,
};

/// The rows that a world can have its own of, but for its items.
pub struct Own<'a> {
    pub content: &'a Content,
    pub map: &'a mut OwnMap,
    pub schedules: &'a mut Rows<ScheduleId, Schedule>,
    pub npcs: &'a mut Rows<NpcId, Npc>,
    pub references: &'a References,
}

/// It holds whichever version the world does not have at the moment.
pub enum Swap {
    Location(LocationId, Version<Location>),
    Leg(Ends, Option<OwnLeg>),
    Schedule(ScheduleId, Version<Schedule>),
    Npc(NpcId, Version<Npc>),
}

impl Own<'_> {
    pub fn roads(&self) -> Roads<'_> {
        Roads { content: self.content, own: Some(self.map) }
    }

    pub fn exchange(&mut self, swap: &mut Swap) {
        match swap {
            Swap::Location(key, version) => self.map.locations.swap(*key, version),
            Swap::Leg(ends, leg) => self.map.links.swap(&self.content.links, *ends, leg),
            Swap::Schedule(key, version) => self.schedules.swap(*key, version),
            Swap::Npc(key, version) => self.npcs.swap(*key, version),
        }
    }
}

pub struct Draft<'a> {
    pub own: Own<'a>,
    pub swaps: Vec<Swap>,
    /// A load keeps a name that the content has lost, in case it comes back. An input is refused for it.
    pub is_a_load: bool,
}

/// A kind of row that goes by name.
pub trait Named: Key + Ord {
    type Row: Clone;
    fn rows<'o>(own: &'o Own) -> &'o Rows<Self, Self::Row>;
    fn blank() -> Self::Row;
    fn swap(self, version: Version<Self::Row>) -> Swap;
}

macro_rules! named {
    ($($key:ident: $row:ident, $blank:expr, $($rows:ident).+;)*) => {$(
        impl Named for $key {
            type Row = $row;

            fn rows<'o>(own: &'o Own) -> &'o Rows<Self, $row> {
                &own.$($rows).+
            }

            fn blank() -> $row {
                $blank
            }

            fn swap(self, version: Version<$row>) -> Swap {
                Swap::$row(self, version)
            }
        }
    )*};
}

named! {
    LocationId: Location, Location::new(None, None, None), map.locations;
    ScheduleId: Schedule, Schedule::default(), schedules;
    NpcId: Npc, Npc::with_speed(1.0), npcs;
}

impl Draft<'_> {
    pub fn apply(&mut self, mut swap: Swap) {
        self.own.exchange(&mut swap);
        self.swaps.push(swap);
    }

    /// In place of the row with that name, or else after the last.
    pub fn put<K: Named>(&mut self, name: &str, row: K::Row, edited: Option<Edited>) -> K {
        let rows = K::rows(&self.own);
        let key = rows.find(name).unwrap_or(rows.next_key());
        self.apply(key.swap(Version { name: name.into(), row: Some(row), edited }));
        key
    }

    /// Changes a row, and leaves it as edited as it was.
    pub fn revise<K: Named>(&mut self, key: K, row: K::Row) {
        let rows = K::rows(&self.own);
        let (name, edited) = (Id::from(rows.name(key)), rows.edited(key).cloned());
        self.put::<K>(&name, row, edited);
    }

    /// Keeps a place for a name that is not there.
    pub fn remember<K: Named>(&mut self, name: &str, edited: Option<Edited>) -> K {
        K::rows(&self.own).find(name).unwrap_or_else(|| self.put(name, K::blank(), edited))
    }

    /// Content that lists no locations has lost none.
    pub fn remember_location(&mut self, name: &str) -> LocationId {
        self.remember(name, self.own.content.declares_locations.then_some(Edited::Missing))
    }

    fn look_up<K: Named>(&mut self, name: &str, at: &dyn Display) -> Found<K> {
        if self.is_a_load {
            Ok(self.remember(name, Some(Edited::Missing)))
        } else {
            K::rows(&self.own).require(name, at)
        }
    }
}

impl Scope for Draft<'_> {
    fn location(&mut self, name: &str, at: &dyn Display) -> Found<LocationId> {
        let is_new = || self.own.map.locations.find(name).is_none() && self.own.map.takes_new_names(self.own.content);
        if self.is_a_load || is_new() { Ok(self.remember_location(name)) } else { self.look_up(name, at) }
    }

    fn lacks_location(&self, content: &Content, name: &str) -> bool {
        !self.is_a_load && !self.own.map.takes_new_names(content) && self.own.map.locations.find(name).is_none()
    }

    fn position(&self, _: &Content, location: LocationId) -> Option<Point> {
        self.own.roads().position(location)
    }

    fn npc(&mut self, _: &Content, name: &str, at: &dyn Display) -> Found<NpcId> {
        self.look_up(name, at)
    }

    fn is_a_crowd(&self, _: &Content, name: &str) -> bool {
        self.own.npcs.find_present(name).is_none() && self.own.npcs.find(&format!("{name}-1")).is_some()
    }

    fn schedule_id(&mut self, _: &Content, name: &str, at: &dyn Display) -> Found<ScheduleId> {
        self.look_up(name, at)
    }

    fn schedule<'s>(&'s self, _: &'s Content, id: ScheduleId) -> &'s Schedule {
        &self.own.schedules[id]
    }
}
