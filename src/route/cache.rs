//! Remembers searches. It changes no answer, so it is no part of a world's state.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::content::LocationId;
use crate::uncopied::Uncopied;

/// The ends, the speed's bits, and one bit for each open gate.
pub(super) type Question = (LocationId, LocationId, u64, [u64; 2]);

#[derive(Clone, Debug)]
pub struct RouteCache {
    most_routes: usize,
    known: Uncopied<Mutex<Known>>,
}

#[derive(Debug, Default)]
struct Known {
    /// Where in `legs` each route is, if there is one.
    routes: FxHashMap<Question, Option<Range<u32>>>,
    legs: Vec<u32>,
}

impl Default for RouteCache {
    fn default() -> Self {
        Self::for_travellers(0)
    }
}

impl RouteCache {
    pub fn for_travellers(count: usize) -> Self {
        Self { most_routes: (count / 2).clamp(20_000, 100_000), known: Uncopied::default() }
    }

    /// For when the streets or their gates have changed.
    pub fn clear(&mut self) {
        self.known = Uncopied::default();
    }

    /// Gives `read` the indexes of the route's legs. Once it is full, the cache starts afresh.
    pub(super) fn read<T>(
        &self,
        question: Question,
        search: impl FnOnce() -> Option<Vec<u32>>,
        read: impl FnOnce(&[u32]) -> T,
    ) -> Option<T> {
        const MOST_LEGS_A_ROUTE: usize = 64;
        let Known { routes, legs } = &mut *self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if routes.len() >= self.most_routes || legs.len() >= self.most_routes * MOST_LEGS_A_ROUTE {
            routes.clear();
            legs.clear();
        }
        let place = routes.entry(question).or_insert_with(|| {
            let start = legs.len() as u32;
            legs.extend(search()?);
            Some(start..legs.len() as u32)
        });
        place.as_ref().map(|place| read(&legs[place.start as usize..place.end as usize]))
    }
}
