//! Remembers searches. It changes no answer, so it is no part of a world's state.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::content::{Leg, LocationId};

const MOST_ENTRIES: usize = 20_000;

/// The ends, the speed's bits, and one bit for each open gate.
pub(super) type Question = (LocationId, LocationId, u64, u128);

#[derive(Debug, Default)]
pub struct RouteCache(RefCell<FxHashMap<Question, Option<Vec<Leg>>>>);

impl RouteCache {
    pub(super) fn answer(&self, question: Question, search: impl FnOnce() -> Option<Vec<Leg>>) -> Option<Vec<Leg>> {
        let mut known = self.0.borrow_mut();
        if known.len() >= MOST_ENTRIES {
            known.clear();
        }
        known.entry(question).or_insert_with(search).clone()
    }
}
