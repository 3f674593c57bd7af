//! NPCs, compiled. Most have only a schedule, places and a speed, so the rest is kept apart.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::defs::Meta;
use super::{Condition, FactId, FactValue, Id, LocationId, NeedId, Place, Places, ScheduleId, Situation};

/// In all of the content, crowds included.
pub const MOST_NPCS: usize = 5_000_000;

#[derive(Clone, Debug, Default)]
pub struct Npc {
    /// Its index in `npcs`, which a crowd shares.
    pub entry: u32,
    pub schedule: Option<ScheduleId>,
    pub places: Places,
    pub speed: f64,
    /// Its entry has nothing but an id and a schedule, as when only a sheet declares it.
    pub is_bare: bool,
    pub(super) traits: Option<Arc<Traits>>,
}

/// Other places that an NPC has while a condition holds.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Move {
    pub when: Condition,
    /// All of them, with those that it leaves as they are.
    pub places: Places,
}

impl Move {
    /// The index of the first that holds.
    pub fn in_force(moves: &[Self], day: i64, situation: Situation) -> Option<usize> {
        moves.iter().position(|it| it.when.holds(day, situation))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Traits {
    pub name: Option<String>,
    /// The id and the size of the crowd that it is one of.
    pub crowd: Option<(Id, u32)>,
    /// None for all that the content has.
    pub needs: Option<Vec<NeedId>>,
    /// Those that it starts with, sorted.
    pub facts: Vec<(FactId, FactValue)>,
    pub moves: Vec<Move>,
    pub meta: Option<Meta>,
}

static NO_TRAITS: Traits =
    Traits { name: None, crowd: None, needs: None, facts: Vec::new(), moves: Vec::new(), meta: None };

impl Npc {
    /// One who has no places, such as whoever is later given a schedule that nobody follows.
    pub fn with_speed(speed: f64) -> Self {
        Self { speed, ..Self::default() }
    }

    #[inline]
    pub fn traits(&self) -> &Traits {
        self.traits.as_deref().unwrap_or(&NO_TRAITS)
    }

    pub fn facts(&self) -> &[(FactId, FactValue)] {
        &self.traits().facts
    }

    pub fn crowd(&self) -> Option<&Id> {
        self.traits().crowd.as_ref().map(|(id, _)| id)
    }

    #[inline]
    pub fn moves(&self) -> &[Move] {
        &self.traits().moves
    }

    /// By its moves. One may come more than once.
    pub fn facts_read(&self) -> impl Iterator<Item = FactId> {
        self.moves().iter().flat_map(|it| it.when.facts_read())
    }

    /// With that one of its moves in force, or none.
    #[inline]
    pub fn places_after(&self, in_force: Option<usize>) -> &Places {
        in_force.and_then(|index| self.moves().get(index)).map_or(&self.places, |it| &it.places)
    }

    /// Its own, and those after each move.
    pub fn all_places(&self) -> impl Iterator<Item = &Places> + Clone {
        [&self.places].into_iter().chain(self.moves().iter().map(|it| &it.places))
    }

    /// Whatever its moves say. Without a location, it no longer has the place.
    pub fn set_place(&mut self, place: &Place, location: Option<LocationId>) {
        let traits = self.traits.as_mut().filter(|it| !it.moves.is_empty()).map(Arc::make_mut);
        for places in traits.into_iter().flat_map(|it| &mut it.moves).map(|it| &mut it.places).chain([&mut self.places])
        {
            match location {
                Some(location) => places.bind(place.clone(), location),
                None => places.unbind(place),
            }
        }
    }

    pub fn has_need(&self, need: NeedId) -> bool {
        self.traits().needs.as_ref().is_none_or(|needs| needs.contains(&need))
    }
}
