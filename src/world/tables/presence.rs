//! From a place to the NPCs there. Each of its three indexes is built when it is first needed, and changes no answer.

use std::collections::{BTreeMap, BTreeSet};

use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use smallvec::SmallVec;

use crate::content::defs::Point;
use crate::content::{Ends, LocationId, NpcId, ScheduleId};
use crate::work::count_a_row;

/// Where an NPC is, or will be before its journey is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spot {
    Inside(LocationId),
    Road(Ends),
    /// Its own way from where the game put it.
    OffRoad(NpcId),
}

/// What an NPC's day depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tie {
    Location(LocationId),
    Schedule(ScheduleId),
}

type Keys<K> = SmallVec<[K; 2]>;
type Area = GeomWithData<Rectangle<[f64; 2]>, Spot>;

#[derive(Clone)]
struct Index<K> {
    members: BTreeSet<(K, NpcId)>,
    by_npc: Vec<Keys<K>>,
}

impl<K: Copy + Ord> Index<K> {
    fn new() -> Self {
        Self { members: BTreeSet::new(), by_npc: Vec::new() }
    }

    fn between(&self, first: K, last: K) -> impl Iterator<Item = NpcId> {
        self.members.range((first, NpcId(0))..=(last, NpcId(u32::MAX))).map(|(_, npc)| *npc).inspect(|_| count_a_row())
    }

    /// Gives the keys that it had.
    fn file(&mut self, npc: NpcId, keys: Keys<K>) -> Keys<K> {
        self.by_npc.resize(self.by_npc.len().max(npc.0 as usize + 1), Keys::new());
        let before = std::mem::replace(&mut self.by_npc[npc.0 as usize], keys);
        if before != self.by_npc[npc.0 as usize] {
            before.iter().for_each(|key| _ = self.members.remove(&(*key, npc)));
            self.members.extend(self.by_npc[npc.0 as usize].iter().map(|key| (*key, npc)));
        }
        before
    }
}

/// The spots that somebody is at, on the map.
#[derive(Clone, Default)]
struct Areas {
    tree: RTree<Area>,
    by_spot: BTreeMap<Spot, Area>,
    /// Those that have been entered, left or moved since they were drawn.
    stale: BTreeSet<Spot>,
}

#[derive(Clone, Default)]
pub struct Presence {
    spots: Option<Index<Spot>>,
    ties: Option<Index<Tie>>,
    areas: Option<Areas>,
}

impl Presence {
    /// Each of these two gives whether the index is new, and so everyone must be filed.
    pub fn keep_spots(&mut self) -> bool {
        self.spots.is_none() && self.spots.replace(Index::new()).is_none()
    }

    pub fn keep_ties(&mut self) -> bool {
        self.ties.is_none() && self.ties.replace(Index::new()).is_none()
    }

    pub fn file(&mut self, npc: NpcId, spots: impl FnOnce() -> Keys<Spot>, ties: impl FnOnce() -> Keys<Tie>) {
        if let Some(index) = &mut self.spots {
            let before = index.file(npc, spots());
            let after = &index.by_npc[npc.0 as usize];
            if let Some(areas) = self.areas.as_mut().filter(|_| before != *after || after.contains(&Spot::OffRoad(npc)))
            {
                areas.stale.extend(before.iter().chain(after));
            }
        }
        if let Some(index) = &mut self.ties {
            index.file(npc, ties());
        }
    }

    /// For when the locations or roads that the NPC is filed under may have moved.
    pub fn redraw_spots_of(&mut self, npc: NpcId) {
        if let Some((index, areas)) = self.spots.as_ref().zip(self.areas.as_mut()) {
            areas.stale.extend(index.by_npc.get(npc.0 as usize).into_iter().flatten());
        }
    }

    pub fn at(&self, first: Spot, last: Spot) -> impl Iterator<Item = NpcId> {
        self.spots.iter().flat_map(move |index| index.between(first, last))
    }

    pub fn tied_to(&self, tie: Tie) -> impl Iterator<Item = NpcId> {
        self.ties.iter().flat_map(move |index| index.between(tie, tie))
    }

    /// Brings the map of spots up to date. `outline` gives the points of one.
    pub fn draw(&mut self, outline: impl Fn(Spot) -> Vec<Point>) {
        let Some(index) = &self.spots else { return };
        let area = |spot| {
            let points: Vec<[f64; 2]> = outline(spot).iter().map(|point| [point.x, point.y]).collect();
            (!points.is_empty()).then(|| Area::new(AABB::from_points(&points).into(), spot))
        };
        let Areas { tree, by_spot, stale } = self.areas.get_or_insert_with(|| {
            let spots = BTreeSet::from_iter(index.members.iter().map(|(spot, _)| *spot));
            let by_spot: BTreeMap<Spot, Area> = spots.into_iter().filter_map(|it| Some((it, area(it)?))).collect();
            Areas { tree: RTree::bulk_load(by_spot.values().copied().collect()), by_spot, stale: BTreeSet::new() }
        });
        while let Some(spot) = stale.pop_first() {
            let now = index.between(spot, spot).next().and_then(|_| area(spot));
            if by_spot.get(&spot) != now.as_ref() {
                by_spot.remove(&spot).into_iter().for_each(|old| _ = tree.remove(&old));
                by_spot.extend(now.map(|area| (spot, area)));
                now.into_iter().for_each(|area| tree.insert(area));
            }
        }
    }

    /// All who are within the radius are among these, some more than once.
    pub fn around(&self, centre: Point, radius: f64) -> impl Iterator<Item = NpcId> {
        // Rounding must not leave out one who is just at the edge.
        let reach = radius * 1.000_001 + 0.001;
        let near =
            self.areas.iter().flat_map(move |it| it.tree.locate_within_distance([centre.x, centre.y], reach * reach));
        near.flat_map(|area| self.at(area.data, area.data))
    }
}
