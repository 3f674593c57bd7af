//! What one search knows of each crossroads that it has reached.

use std::cell::RefCell;

use crate::content::Cost;

const NONE: u32 = u32::MAX;

/// The best that is known to one crossroads.
#[derive(Clone, Copy)]
struct Way {
    cost: Cost,
    /// The crossroads before, and the leg from there.
    before: u32,
    leg: u32,
    /// The last of its entries in `Ways::ties`.
    tie: u32,
    is_open: bool,
}

const UNREACHED: Way = Way { cost: Cost::MAX, before: NONE, leg: NONE, tie: NONE, is_open: false };

/// A crossroads is *open* while the search has yet to deal with it.
#[derive(Default)]
pub struct Ways {
    by_crossroads: Vec<Way>,
    reached: Vec<u32>,
    /// Another crossroads from which one is reached at the same cost, and that one's previous entry.
    ties: Vec<(u32, u32)>,
}

impl Ways {
    /// A thread uses one table again and again, so that a search's time follows its ground and not the size of the map.
    pub fn starting_at<T>(start: u32, crossroads: usize, search: impl FnOnce(&mut Self) -> T) -> T {
        thread_local!(static WAYS: RefCell<Ways> = RefCell::default());
        WAYS.with_borrow_mut(|ways| {
            ways.reached.drain(..).for_each(|it| ways.by_crossroads[it as usize] = UNREACHED);
            ways.ties.clear();
            ways.by_crossroads.resize(crossroads.max(ways.by_crossroads.len()), UNREACHED);
            ways.offer(start, 0, (NONE, NONE));
            search(ways)
        })
    }

    #[inline]
    pub fn cost(&self, crossroads: u32) -> Cost {
        self.by_crossroads[crossroads as usize].cost
    }

    /// Whether this way is the best so far, which opens the crossroads.
    #[inline]
    pub fn offer(&mut self, crossroads: u32, cost: Cost, (before, leg): (u32, u32)) -> bool {
        let known = &mut self.by_crossroads[crossroads as usize];
        if cost >= known.cost {
            if cost == known.cost {
                self.ties.push((before, std::mem::replace(&mut known.tie, self.ties.len() as u32)));
            }
            return false;
        }
        *known = Way { cost, before, leg, tie: NONE, is_open: true };
        self.reached.push(crossroads);
        true
    }

    /// Gives whether it was open.
    #[inline]
    pub fn set_open(&mut self, crossroads: u32, is_open: bool) -> bool {
        std::mem::replace(&mut self.by_crossroads[crossroads as usize].is_open, is_open)
    }

    /// For one of the ways that tie.
    pub fn prefer(&mut self, crossroads: u32, (before, leg): (u32, u32)) {
        let way = &mut self.by_crossroads[crossroads as usize];
        (way.before, way.leg) = (before, leg);
    }

    /// Each crossroads from which this one is reached at its cost.
    pub fn all_before(&self, crossroads: u32) -> impl Iterator<Item = u32> {
        let Way { before, tie, .. } = self.by_crossroads[crossroads as usize];
        let entry = |index: u32| self.ties.get(index as usize);
        std::iter::successors(entry(tie), move |(_, previous)| entry(*previous)).map(|tie| tie.0).chain([before])
    }

    /// From `end` back to the start, which is left out.
    fn back_from(&self, end: u32) -> impl Iterator<Item = (u32, &Way)> {
        let way = |crossroads: u32| Some((crossroads, &self.by_crossroads[crossroads as usize]));
        std::iter::successors(way(end), move |(_, it)| (it.before != NONE).then(|| way(it.before))?)
            .take_while(|(_, way)| way.before != NONE)
    }

    /// The last crossroads on the way to `end` at which two ways tie.
    pub fn last_tie(&self, end: u32) -> Option<u32> {
        self.back_from(end).find(|(_, way)| way.tie != NONE).map(|(crossroads, _)| crossroads)
    }

    pub fn legs_to(&self, end: u32) -> Vec<u32> {
        let mut legs: Vec<u32> = self.back_from(end).map(|(_, way)| way.leg).collect();
        legs.reverse();
        legs
    }
}
