//! An index of the items in crowded locations, so that finding the nearest free one need not look at them all.
//!
//! A shelf lists the items of one location that match one query. It is made when it is first asked for, and changes no
//! answer.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Mutex, PoisonError};

use rstar::RTree;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::holders::HolderTable;
use super::item_query::ItemQuery;
use super::items::{Items, Slot};
use crate::content::defs::{Point, ZoneDef};
use crate::content::{ItemId, LocationId, Owner};
use crate::world::geometry;

/// Whether an item was moved, and its id. Items sort by this as `Items::lying_in` gives them.
type Order = (bool, ItemId);
/// The bits of a point on the ground, if there is one.
type Spot = Option<[u64; 2]>;

#[derive(Default)]
pub struct FreeItems(Mutex<FxHashMap<LocationId, Vec<Shelves>>>);

/// The items of one location that match one query, on a shelf for each owner.
pub struct Shelves {
    query: ItemQuery,
    zone: Option<ZoneDef>,
    outside_the_zone: BTreeSet<ItemId>,
    /// Their slots are filed by their own points, which may be far from the item's.
    with_listed_seats: BTreeSet<ItemId>,
    by_owner: BTreeMap<Option<Owner>, Shelf>,
    /// How each item is filed, so that it can be taken out again.
    entries: FxHashMap<ItemId, Entry>,
}

#[derive(Default)]
struct Shelf {
    all: BTreeSet<ItemId>,
    /// Those with a free slot, sorted.
    free: VecDeque<Order>,
    /// Where the free slots are: ordinary ones, then control points.
    spots: [Spots; 2],
}

#[derive(Default)]
struct Spots {
    items: BTreeMap<Spot, BTreeSet<Order>>,
    tree: RTree<[f64; 2]>,
}

#[derive(PartialEq)]
struct Entry {
    /// It is on the shelf of each.
    owners: SmallVec<[Option<Owner>; 1]>,
    order: Order,
    /// Each with whether it is a control point.
    free_spots: SmallVec<[(bool, Spot); 1]>,
}

impl FreeItems {
    pub fn read<T>(
        &self,
        (items, holders): (&Items, &HolderTable),
        (location, query, zone): (LocationId, ItemQuery, Option<&ZoneDef>),
        read: impl FnOnce(&Shelves) -> T,
    ) -> T {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let here = all.entry(location).or_default();
        let known = here.iter().position(|it| it.query == query && it.zone.as_ref() == zone);
        let index = known.unwrap_or_else(|| {
            let mut shelves = Shelves::new(query, zone.cloned());
            items.lying_in(location).for_each(|item| shelves.file(items, holders, location, item));
            here.push(shelves);
            here.len() - 1
        });
        read(&here[index])
    }

    #[inline]
    pub fn is_in_use(&mut self) -> bool {
        !self.0.get_mut().unwrap_or_else(PoisonError::into_inner).is_empty()
    }

    /// For an item that lies in the location, or has just left it.
    pub fn update(&mut self, items: &Items, holders: &HolderTable, location: LocationId, item: ItemId) {
        let all = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        all.get_mut(&location).into_iter().flatten().for_each(|it| it.file(items, holders, location, item));
    }
}

impl Shelves {
    fn new(query: ItemQuery, zone: Option<ZoneDef>) -> Self {
        Self {
            query,
            zone,
            outside_the_zone: BTreeSet::new(),
            with_listed_seats: BTreeSet::new(),
            by_owner: BTreeMap::new(),
            entries: FxHashMap::default(),
        }
    }

    /// A few items, among which is the best that `will_do` of each owner's. For each reason that a search could fail
    /// for, one item that shows it is there too.
    pub fn shortlist(
        &self,
        owners: &[Option<Owner>],
        from: Option<Point>,
        will_do: impl Fn(ItemId) -> bool,
    ) -> Vec<ItemId> {
        let shelves = || owners.iter().filter_map(|owner| self.by_owner.get(owner));
        let mut list: Vec<ItemId> = self.outside_the_zone.first().copied().into_iter().collect();
        list.extend(shelves().chain(self.by_owner.values().next()).filter_map(|shelf| shelf.all.first()));
        let first = |orders: &mut dyn Iterator<Item = &Order>| orders.map(|(_, item)| *item).find(|it| will_do(*it));
        for shelf in shelves() {
            let Some(from) = from else {
                list.extend(first(&mut shelf.free.iter()));
                list.extend(shelf.spots[1].items.values().filter_map(|orders| first(&mut orders.iter())));
                continue;
            };
            for spots in &shelf.spots {
                let first_at = |spot: Spot| first(&mut spots.items.get(&spot)?.iter());
                list.extend(first_at(None));
                let mut nearest = f64::INFINITY;
                for &[x, y] in spots.tree.nearest_neighbor_iter([from.x, from.y]) {
                    let distance = from.distance(Point { x, y, z: 0.0 });
                    if distance > nearest {
                        break;
                    } else if let Some(item) = first_at(Some([x.to_bits(), y.to_bits()])) {
                        list.push(item);
                        nearest = distance;
                    }
                }
            }
        }
        list
    }

    pub fn with_listed_seats(&self) -> impl Iterator<Item = ItemId> {
        self.with_listed_seats.iter().copied()
    }

    /// Of these owners' items that have a free slot, and `others`: the one that is this share of the way through them.
    pub fn pick(&self, owners: &[Option<Owner>], others: &VecDeque<Order>, share: f64) -> Option<ItemId> {
        let shelves = owners.iter().filter_map(|owner| self.by_owner.get(owner));
        let lists: Vec<_> = shelves.map(|shelf| &shelf.free).chain([others]).collect();
        let count_before =
            |order: &Order| lists.iter().map(|list| list.partition_point(|it| it < order)).sum::<usize>();
        let wanted = (share * lists.iter().map(|list| list.len()).sum::<usize>() as f64) as usize;
        let candidates = lists.iter().filter_map(|list| list.get(list.partition_point(|it| count_before(it) < wanted)));
        candidates.min().map(|(_, item)| *item)
    }

    fn file(&mut self, items: &Items, holders: &HolderTable, location: LocationId, item: ItemId) {
        let matches = items.lies_at(item) == Some(location) && self.query.matches(item, items.get(item));
        let is_inside = |zone| items.position(item).is_some_and(|point| geometry::contains(zone, point));
        let entry = (matches && self.zone.as_ref().is_none_or(is_inside)).then(|| Entry::of(items, holders, item));
        if matches && entry.is_none() {
            self.outside_the_zone.insert(item);
        } else {
            self.outside_the_zone.remove(&item);
        }
        if entry.is_some() && items.get(item).seat(0).is_some() {
            self.with_listed_seats.insert(item);
        } else {
            self.with_listed_seats.remove(&item);
        }
        if self.entries.get(&item) == entry.as_ref() {
            return;
        }
        if let Some(old) = self.entries.remove(&item) {
            for owner in &old.owners {
                let Some(shelf) = self.by_owner.get_mut(owner) else { continue };
                shelf.remove(&old);
                if shelf.all.is_empty() && entry.as_ref().is_none_or(|new| new.owners != old.owners) {
                    self.by_owner.remove(owner);
                }
            }
        }
        if let Some(entry) = entry {
            entry.owners.iter().for_each(|owner| self.by_owner.entry(*owner).or_default().insert(&entry));
            self.entries.insert(item, entry);
        }
    }
}

impl Entry {
    fn of(items: &Items, holders: &HolderTable, item: ItemId) -> Self {
        let row = items.get(item);
        // Slots that are only counted are all in one place.
        let free = holders.of(items, item).free().take(if row.seat(0).is_some() { usize::MAX } else { 1 });
        let spot = |index| {
            let slot = Slot { item, index };
            // Adding zero makes -0 and 0 the same spot, as they are to the tree.
            (
                items.is_control_point(slot),
                items.mount_position(slot).map(|it| [it.x, it.y].map(|n| (n + 0.0).to_bits())),
            )
        };
        let owners = [row.owner()].into_iter().chain(row.owners().skip(1).map(Some)).collect();
        Self { owners, order: (items.is_moved(item), item), free_spots: free.map(spot).collect() }
    }
}

impl Shelf {
    fn insert(&mut self, entry: &Entry) {
        self.all.insert(entry.order.1);
        if !entry.free_spots.is_empty() {
            self.free.insert(self.free.partition_point(|it| *it < entry.order), entry.order);
        }
        for &(is_control_point, spot) in &entry.free_spots {
            let spots = &mut self.spots[usize::from(is_control_point)];
            if let Some(bits) = spot.filter(|_| !spots.items.contains_key(&spot)) {
                spots.tree.insert(bits.map(f64::from_bits));
            }
            spots.items.entry(spot).or_default().insert(entry.order);
        }
    }

    fn remove(&mut self, entry: &Entry) {
        self.all.remove(&entry.order.1);
        if let Ok(index) = self.free.binary_search(&entry.order) {
            self.free.remove(index);
        }
        for &(is_control_point, spot) in &entry.free_spots {
            let spots = &mut self.spots[usize::from(is_control_point)];
            if spots.items.get_mut(&spot).is_some_and(|orders| orders.remove(&entry.order) && orders.is_empty()) {
                spots.items.remove(&spot);
                if let Some(bits) = spot {
                    spots.tree.remove(&bits.map(f64::from_bits));
                }
            }
        }
    }
}
