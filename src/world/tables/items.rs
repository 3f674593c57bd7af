//! Which items exist, and where each one is: lying in a location, or carried by an NPC.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::content::defs::{Output, Point};
use crate::content::{Content, Counted, Fnv, Id, Item, ItemId, ItemKind, LocationId, NpcId, Rows, normalised};
use crate::fetch::fetch;

/// Of the added items that were removed, so many of the latest are known by name.
const MOST_REMEMBERED_REMOVALS: usize = 1_000_000;

/// One place at an item, such as a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub item: ItemId,
    pub index: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Whereabouts {
    At(LocationId, Option<Point>),
    Carried(NpcId),
    Removed,
}

#[derive(Clone)]
pub struct Items {
    content: Arc<Content>,
    rows: Rows<ItemId, Item>,
    /// The items that are not where the content has them, which all added ones are among.
    moved: FxHashMap<ItemId, Whereabouts>,
    /// The same, by location.
    differences: FxHashMap<LocationId, Difference>,
    /// The same, by NPC. The last item is the one in hand.
    carried: FxHashMap<NpcId, SmallVec<[ItemId; 4]>>,
    /// Those that an edit defines.
    edited: BTreeSet<ItemId>,
    /// The content's other items whose owner was removed.
    passed_on: BTreeSet<ItemId>,
    /// The locations that an edit has given an item.
    furnished: BTreeSet<LocationId>,
    /// The world's own rows, by their location and by the NPC who owns them.
    by_origin: BTreeSet<(LocationId, ItemId)>,
    by_owner: BTreeSet<(NpcId, ItemId)>,
    /// The items that actions made, and how many of each name every location has made.
    outputs: BTreeSet<ItemId>,
    output_counts: BTreeMap<(LocationId, Id), u32>,
    /// The kind of the last item that was made under each name, which the next is likely to share.
    made_kinds: BTreeMap<Id, Arc<ItemKind>>,
    /// Hashes of the names of removed added items, the oldest first.
    removals: VecDeque<u64>,
    removal_set: FxHashSet<u64>,
    /// Those that have come, gone or changed since they were counted. None if the content counts no items.
    uncounted: Option<Vec<ItemId>>,
}

/// How a location's items differ from the content's list.
#[derive(Clone, Default)]
struct Difference {
    put_here: BTreeSet<ItemId>,
    moved_away: BTreeSet<ItemId>,
}

fn hash_of(name: &str) -> u64 {
    Fnv::START.bytes(normalised(name).as_bytes()).0
}

impl Items {
    pub fn new(content: Arc<Content>) -> Self {
        let counts = content.counts().filter(|(_, count)| matches!(count.of, Counted::Items(_)));
        let locations: BTreeSet<LocationId> = counts.map(|(_, count)| count.location).collect();
        let there = locations.iter().flat_map(|location| content.indexes().items.get(location.0));
        Self {
            uncounted: (!locations.is_empty()).then(|| there.copied().collect()),
            rows: Rows::new(content.items.clone()),
            moved: FxHashMap::default(),
            differences: FxHashMap::default(),
            carried: FxHashMap::default(),
            outputs: BTreeSet::new(),
            edited: BTreeSet::new(),
            passed_on: BTreeSet::new(),
            furnished: BTreeSet::new(),
            by_origin: BTreeSet::new(),
            by_owner: BTreeSet::new(),
            output_counts: BTreeMap::new(),
            made_kinds: BTreeMap::new(),
            removals: VecDeque::new(),
            removal_set: FxHashSet::default(),
            content,
        }
    }

    #[inline]
    pub fn rows(&self) -> &Rows<ItemId, Item> {
        &self.rows
    }

    /// For an item that is authored, or has not been removed.
    #[inline]
    pub fn get(&self, item: ItemId) -> &Item {
        &self.rows[item]
    }

    pub fn name(&self, item: ItemId) -> Id {
        self.rows.name(item).into()
    }

    /// An item that exists now.
    pub fn find(&self, name: &str) -> Option<ItemId> {
        self.rows.find(name).filter(|item| self.whereabouts(*item) != Whereabouts::Removed)
    }

    /// For a name that no item has now.
    pub fn was_removed(&self, name: &str) -> bool {
        self.rows.find(name).is_some() || self.removal_set.contains(&hash_of(name))
    }

    #[inline]
    pub fn whereabouts(&self, item: ItemId) -> Whereabouts {
        match (self.moved.get(&item), self.content.items.get(item)) {
            (Some(whereabouts), _) => *whereabouts,
            (None, Some(row)) => Whereabouts::At(row.location, row.position()),
            (None, None) => Whereabouts::Removed,
        }
    }

    pub fn prefetch(&self, item: ItemId) {
        self.moved.get(&item).into_iter().for_each(fetch);
    }

    /// None while it is carried, or once it is gone.
    pub fn lies_at(&self, item: ItemId) -> Option<LocationId> {
        if let Whereabouts::At(location, _) = self.whereabouts(item) { Some(location) } else { None }
    }

    pub fn is_moved(&self, item: ItemId) -> bool {
        self.moved.contains_key(&item)
    }

    /// In order.
    pub fn moved(&self) -> Vec<ItemId> {
        let mut moved: Vec<ItemId> = self.moved.keys().copied().collect();
        moved.sort_unstable();
        moved
    }

    /// In the order that breaks ties: those that were never moved, then the others.
    pub fn lying_in(&self, location: LocationId) -> impl Iterator<Item = ItemId> + Clone {
        let difference = self.differences.get(&location);
        let is_unmoved = move |item: &ItemId| difference.is_none_or(|it| !it.moved_away.contains(item));
        self.authored_in(location).iter().copied().filter(is_unmoved).chain(self.put_in(location))
    }

    /// The moved and added items that lie in the location.
    pub fn put_in(&self, location: LocationId) -> impl Iterator<Item = ItemId> + Clone {
        self.differences.get(&location).into_iter().flat_map(|it| it.put_here.iter().copied())
    }

    /// The authored items of the location that have been moved, carried off or removed.
    pub fn moved_from(&self, location: LocationId) -> impl Iterator<Item = ItemId> {
        self.differences.get(&location).into_iter().flat_map(|it| it.moved_away.iter().copied())
    }

    /// How many items `lying_in` looks at.
    pub fn count_listed_in(&self, location: LocationId) -> usize {
        self.authored_in(location).len() + self.differences.get(&location).map_or(0, |it| it.put_here.len())
    }

    #[inline]
    pub fn is_as_authored(&self, location: LocationId) -> bool {
        !self.differences.contains_key(&location)
    }

    /// The objects of such a location are the game's, and the world passes actions on them over to it.
    pub fn has_no_authored_items(&self, location: LocationId) -> bool {
        self.authored_in(location).is_empty() && !self.furnished.contains(&location)
    }

    fn authored_in(&self, location: LocationId) -> &[ItemId] {
        self.content.indexes().items.get(location.0)
    }

    /// The last is the one in hand.
    pub fn carried_by(&self, npc: NpcId) -> &[ItemId] {
        self.carried.get(&npc).map_or(&[], SmallVec::as_slice)
    }

    pub fn is_output(&self, item: ItemId) -> bool {
        self.outputs.contains(&item)
    }

    pub fn output_count(&self, location: LocationId, name: &Id) -> u32 {
        self.output_counts.get(&(location, name.clone())).copied().unwrap_or(0)
    }

    #[inline]
    pub fn position(&self, item: ItemId) -> Option<Point> {
        if let Whereabouts::At(_, position) = self.whereabouts(item) { position } else { None }
    }

    /// Where one of an item's authored points is now, since it moves with the item. Without one, the item's position.
    #[inline]
    pub fn point_of(&self, item: ItemId, authored: Option<Point>) -> Option<Point> {
        let Whereabouts::At(_, position) = self.whereabouts(item) else { return None };
        match (authored, position, authored.and_then(|_| self.get(item).position())) {
            (Some(point), Some(now), Some(then)) if now != then => {
                Some(Point { x: point.x + now.x - then.x, y: point.y + now.y - then.y, z: point.z + now.z - then.z })
            }
            _ => authored.or(position),
        }
    }

    pub fn seat_position(&self, seat: Slot) -> Option<Point> {
        self.point_of(seat.item, self.get(seat.item).seat(seat.index).and_then(|it| it.position))
    }

    #[inline]
    pub fn mount_position(&self, seat: Slot) -> Option<Point> {
        self.point_of(seat.item, self.get(seat.item).seat(seat.index).and_then(|it| it.mount_point.or(it.position)))
    }

    /// The seat's dismount point, else where it is mounted from.
    pub fn dismount_position(&self, seat: Slot) -> Option<Point> {
        match self.get(seat.item).seat(seat.index).and_then(|it| it.dismount_point) {
            Some(point) => self.point_of(seat.item, Some(point)),
            None => self.mount_position(seat),
        }
    }

    pub fn is_control_point(&self, seat: Slot) -> bool {
        self.get(seat.item).seat(seat.index).is_some_and(|it| it.control_point == Some(true))
    }

    pub fn kind_made_by(&mut self, output: &Output) -> Arc<ItemKind> {
        let (kind, shared) = (ItemKind::made_by(output), self.made_kinds.entry(output.name.clone()).or_default());
        if **shared != kind {
            *shared = Arc::new(kind);
        }
        shared.clone()
    }

    /// The item is nowhere until it is moved. A load gives the `number` that it had among the added.
    pub fn add(&mut self, name: Id, row: Item, is_output: bool, number: Option<u32>) -> ItemId {
        let made = row.kind.name.clone().filter(|_| is_output).map(|kind| (row.location, kind));
        let item = self.rows.add_as(number.unwrap_or(self.rows.ever_added()), name, row);
        self.file(item, true);
        if let Some(made) = made {
            self.outputs.insert(item);
            *self.output_counts.entry(made).or_default() += 1;
        }
        item
    }

    pub fn skip_numbers_to(&mut self, ever_added: u32) {
        self.rows.skip_to(ever_added);
    }

    /// Enters the item's own row in the indexes, or takes it out.
    fn file(&mut self, item: ItemId, is_there: bool) {
        let Some(row) = self.rows.get(item) else { return };
        let origin = (row.location, item);
        _ = if is_there { self.by_origin.insert(origin) } else { self.by_origin.remove(&origin) };
        for owner in row.owning_npcs() {
            _ = if is_there { self.by_owner.insert((owner, item)) } else { self.by_owner.remove(&(owner, item)) };
        }
    }

    /// Makes the row an edit's. The item must then be moved, since it is no longer as the content has it.
    pub fn define(&mut self, item: ItemId, row: Item) {
        self.uncount_output(item);
        self.furnished.insert(row.location);
        self.replace(item, row);
        self.passed_on.remove(&item);
        self.edited.insert(item);
    }

    fn replace(&mut self, item: ItemId, row: Item) {
        self.file(item, false);
        self.rows.replace(item, row);
        self.note_uncounted(item);
        self.file(item, true);
    }

    pub fn set_owners(&mut self, item: ItemId, owners: Vec<NpcId>) {
        self.replace(item, self.get(item).clone().with_owners(owners));
        if !self.is_edited(item) && self.rows.number_among_added(item).is_none() {
            self.passed_on.insert(item);
        }
    }

    pub fn is_edited(&self, item: ItemId) -> bool {
        self.edited.contains(&item)
    }

    pub fn edited(&self) -> impl Iterator<Item = ItemId> {
        self.edited.iter().copied()
    }

    pub fn passed_on(&self) -> impl Iterator<Item = ItemId> {
        self.passed_on.iter().copied()
    }

    pub fn furnished(&self) -> impl Iterator<Item = LocationId> {
        self.furnished.iter().copied()
    }

    pub fn set_furnished(&mut self, location: LocationId, is_furnished: bool) {
        _ = if is_furnished { self.furnished.insert(location) } else { self.furnished.remove(&location) };
    }

    /// Those whose entry has this location, wherever they are now.
    pub fn originating_in(&self, location: LocationId) -> BTreeSet<ItemId> {
        let own = self.by_origin.range((location, ItemId(0))..=(location, ItemId(u32::MAX))).map(|(_, item)| *item);
        let all = self.authored_in(location).iter().copied().chain(own);
        all.filter(|item| self.whereabouts(*item) != Whereabouts::Removed && self.get(*item).location == location)
            .collect()
    }

    pub fn owned_by(&self, npc: NpcId) -> BTreeSet<ItemId> {
        let own = self.by_owner.range((npc, ItemId(0))..=(npc, ItemId(u32::MAX))).map(|(_, item)| *item);
        let all = self.content.lookups().belongings.get(npc.0).iter().copied().chain(own);
        all.filter(|item| {
            self.whereabouts(*item) != Whereabouts::Removed && self.get(*item).owning_npcs().any(|it| it == npc)
        })
        .collect()
    }

    pub fn move_to(&mut self, item: ItemId, to: Whereabouts) {
        self.take_out(item);
        self.moved.insert(item, to);
        if let Some(row) = self.content.items.get(item) {
            self.differences.entry(row.location).or_default().moved_away.insert(item);
        }
        match to {
            Whereabouts::At(location, _) => _ = self.differences.entry(location).or_default().put_here.insert(item),
            Whereabouts::Carried(npc) => self.carried.entry(npc).or_default().push(item),
            Whereabouts::Removed => self.forget_own_row(item),
        }
    }

    /// Puts an authored item back where its entry has it.
    pub fn move_back(&mut self, item: ItemId) {
        let (location, position) = (self.get(item).location, self.get(item).position());
        if self.is_edited(item) {
            return self.move_to(item, Whereabouts::At(location, position));
        }
        self.take_out(item);
        self.edit_difference(location, |it| it.moved_away.remove(&item));
    }

    fn note_uncounted(&mut self, item: ItemId) {
        self.uncounted.iter_mut().for_each(|all| all.push(item));
    }

    /// One may come more than once.
    pub fn take_uncounted(&mut self) -> Vec<ItemId> {
        self.uncounted.as_mut().map(std::mem::take).unwrap_or_default()
    }

    fn take_out(&mut self, item: ItemId) {
        self.note_uncounted(item);
        match self.moved.remove(&item) {
            Some(Whereabouts::At(location, _)) => self.edit_difference(location, |it| it.put_here.remove(&item)),
            Some(Whereabouts::Carried(npc)) => {
                let mut load = self.carried.remove(&npc).unwrap_or_default();
                load.retain(|other| *other != item);
                self.carried.extend((!load.is_empty()).then_some((npc, load)));
            }
            Some(Whereabouts::Removed) | None => {}
        }
    }

    fn edit_difference(&mut self, location: LocationId, edit: impl FnOnce(&mut Difference) -> bool) {
        let Some(difference) = self.differences.get_mut(&location) else { return };
        if edit(difference) && difference.put_here.is_empty() && difference.moved_away.is_empty() {
            self.differences.remove(&location);
        }
    }

    fn forget_own_row(&mut self, item: ItemId) {
        self.uncount_output(item);
        self.file(item, false);
        self.edited.remove(&item);
        self.passed_on.remove(&item);
        if let Some((name, _)) = self.rows.forget(item) {
            self.moved.remove(&item);
            self.remember_removal(hash_of(&name));
        }
    }

    fn uncount_output(&mut self, item: ItemId) {
        let row = self.rows.get(item).filter(|_| self.outputs.remove(&item));
        if let Some(count) = row.and_then(|row| self.output_counts.get_mut(&(row.location, row.kind.name.clone()?))) {
            *count -= 1;
        }
    }

    /// The oldest first.
    pub fn removals(&self) -> impl Iterator<Item = u64> {
        self.removals.iter().copied()
    }

    /// For the item that was removed last, if the game is not going to ask after it.
    pub fn forget_the_removal_of(&mut self, name: &str) {
        if let Some(hash) = self.removals.pop_back_if(|last| *last == hash_of(name)) {
            self.removal_set.remove(&hash);
        }
    }

    pub fn remember_removal(&mut self, hash: u64) {
        if self.removal_set.insert(hash) {
            self.removals.push_back(hash);
        }
        if self.removals.len() > MOST_REMEMBERED_REMOVALS
            && let Some(oldest) = self.removals.pop_front()
        {
            self.removal_set.remove(&oldest);
        }
    }
}
