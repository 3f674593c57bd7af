//! Interning: each id becomes the index of its entity.

use std::fmt::Display;
use std::hash::BuildHasher;
use std::ops::Index;
use std::sync::OnceLock;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::{Id, normalised};
use crate::fetch::fetch;
use crate::problem::{Lexicon, Problem};

pub trait Key: Copy {
    /// What a message calls such a thing.
    const KIND: &'static str;
    fn at(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! keys {
    ($($name:ident: $kind:literal,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize, serde::Serialize)]
        pub struct $name(pub u32);

        impl Key for $name {
            const KIND: &'static str = $kind;

            fn at(index: usize) -> Self {
                Self(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

keys! {
    ActivityId: "activity",
    AnimationTagId: "animation tag",
    ChainId: "chain",
    FactId: "fact",
    InteractionTagId: "interaction tag",
    ItemId: "item",
    LocationId: "location",
    NeedId: "need",
    NpcId: "NPC",
    ScheduleId: "schedule",
}

/// Texts end to end, which takes a fraction of the memory of a list of strings.
#[derive(Clone, Debug, Default, serde::Deserialize, serde::Serialize)]
pub struct Arena {
    text: String,
    /// The low 32 bits of where each ends.
    ends: Vec<u32>,
    /// The indexes at which the high bits go up by one.
    carries: Vec<u32>,
}

impl Arena {
    fn push(&mut self, text: &str) {
        self.text += text;
        if (self.text.len() as u64 >> 32) > self.carries.len() as u64 {
            self.carries.push(self.ends.len() as u32);
        }
        self.ends.push(self.text.len() as u32);
    }

    #[inline]
    fn end(&self, index: usize) -> usize {
        let high = self.carries.partition_point(|carry| *carry as usize <= index);
        ((high as u64) << 32 | u64::from(self.ends[index])) as usize
    }

    #[inline]
    fn get(&self, index: usize) -> &str {
        &self.text[index.checked_sub(1).map_or(0, |before| self.end(before))..self.end(index)]
    }
}

/// The ids of one kind, in the order they were declared.
#[derive(Debug)]
pub struct Names<K> {
    ids: Arena,
    /// The index of the first with each id.
    firsts: HashTable<u32>,
    hasher: DefaultHashBuilder,
    repeats: Vec<K>,
    /// Built at the first wrong name.
    lexicon: OnceLock<Lexicon>,
}

impl<K> Default for Names<K> {
    fn default() -> Self {
        let (ids, firsts, hasher, repeats, lexicon) = Default::default();
        Self { ids, firsts, hasher, repeats, lexicon }
    }
}

impl<K: Key> Clone for Names<K> {
    fn clone(&self) -> Self {
        let Self { ids, firsts, hasher, repeats, lexicon: _ } = self;
        Self {
            ids: ids.clone(),
            firsts: firsts.clone(),
            hasher: hasher.clone(),
            repeats: repeats.clone(),
            lexicon: OnceLock::new(),
        }
    }
}

impl<K: Key> From<Arena> for Names<K> {
    fn from(ids: Arena) -> Self {
        let mut names = Self { firsts: HashTable::with_capacity(ids.ends.len()), ids, ..Self::default() };
        (0..names.count()).for_each(|index| names.enter(index));
        names
    }
}

impl<K: Key> Names<K> {
    pub fn with_capacity(count: usize) -> Self {
        let ids = Arena { ends: Vec::with_capacity(count), ..Arena::default() };
        Self { ids, firsts: HashTable::with_capacity(count), ..Self::default() }
    }

    pub fn shrink_to_fit(&mut self) {
        self.ids.text.shrink_to_fit();
    }

    /// A repeated id still takes an index, so that indexes match the definitions. Lookups find the first.
    pub fn push(&mut self, id: &str) -> K {
        self.ids.push(&normalised(id));
        self.enter(self.count() - 1);
        self.lexicon.take();
        K::at(self.count() - 1)
    }

    fn enter(&mut self, index: usize) {
        let Self { ids, firsts, hasher, repeats, .. } = self;
        let (id, hash_of) = (ids.get(index), |index: &u32| hasher.hash_one(ids.get(*index as usize)));
        match firsts.entry(hasher.hash_one(id), |other| ids.get(*other as usize) == id, hash_of) {
            Entry::Occupied(_) => repeats.push(K::at(index)),
            Entry::Vacant(entry) => _ = entry.insert(index as u32),
        }
    }

    pub fn find(&self, name: &str) -> Option<K> {
        let name: &str = &normalised(name);
        let found = self.firsts.find(self.hasher.hash_one(name), |index| self.ids.get(*index as usize) == name);
        found.map(|index| K::at(*index as usize))
    }

    pub fn require(&self, name: &str, at: impl Display) -> Result<K, Box<Problem>> {
        self.find(name).ok_or_else(|| Problem::unknown(at, K::KIND, name, self.likely(name)).into())
    }

    /// The ids that a wrong name is worth comparing with.
    pub fn likely(&self, name: &str) -> Vec<&str> {
        const FEW: usize = 100;
        if self.count() <= FEW {
            return self.ids().collect();
        }
        let likely = self.lexicon.get_or_init(|| Lexicon::new(self.ids())).around(name);
        likely.iter().map(|&index| self.ids.get(index as usize)).collect()
    }

    pub fn get(&self, key: K) -> Option<&str> {
        (key.index() < self.count()).then(|| self.ids.get(key.index()))
    }

    /// Asks for what `get` reads first.
    pub fn prefetch(&self, key: K) {
        self.ids.ends.get(key.index().saturating_sub(1)..=key.index()).into_iter().for_each(fetch);
    }

    /// Asks for what it reads next. `get` would wait for that, to see that it starts a character.
    pub fn prefetch_text(&self, key: K) {
        let end = self.ids.ends.get(key.index()).map_or(0, |end| *end as usize);
        self.ids.text.as_bytes().get(end.saturating_sub(16)..=end).into_iter().for_each(fetch);
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.count()).map(|index| self.ids.get(index))
    }

    /// Those whose id an earlier one has.
    pub fn repeats(&self) -> impl Iterator<Item = K> {
        self.repeats.iter().copied()
    }

    pub fn count(&self) -> usize {
        self.ids.ends.len()
    }

    pub(super) fn arena(&self) -> &Arena {
        &self.ids
    }
}

impl<'a, K: Key> FromIterator<&'a str> for Names<K> {
    fn from_iter<I: IntoIterator<Item = &'a str>>(ids: I) -> Self {
        let mut names = Self::default();
        ids.into_iter().for_each(|id| _ = names.push(id));
        names
    }
}

impl<'a, K: Key> FromIterator<&'a Id> for Names<K> {
    fn from_iter<I: IntoIterator<Item = &'a Id>>(ids: I) -> Self {
        ids.into_iter().map(Id::as_str).collect()
    }
}

impl<K: Key> Index<K> for Names<K> {
    type Output = str;

    #[inline]
    fn index(&self, key: K) -> &str {
        self.ids.get(key.index())
    }
}

/// Entities of one kind. `rows` is filled after `names`, so that entities can name each other.
#[derive(Debug)]
pub struct Table<K, T> {
    pub names: Names<K>,
    pub rows: Vec<T>,
}

impl<K, T> Default for Table<K, T> {
    fn default() -> Self {
        Self { names: Names::default(), rows: Vec::new() }
    }
}

impl<K: Key, T: Clone> Clone for Table<K, T> {
    fn clone(&self) -> Self {
        Self { names: self.names.clone(), rows: self.rows.clone() }
    }
}

impl<K: Key, T> Table<K, T> {
    pub fn with_capacity(count: usize) -> Self {
        Self { names: Names::with_capacity(count), rows: Vec::with_capacity(count) }
    }

    /// In place of the row with that index, which has the same id; or else after the last.
    pub fn put(&mut self, index: usize, id: &str, row: T) {
        match self.rows.get_mut(index) {
            Some(old) => *old = row,
            None => {
                self.names.push(id);
                self.rows.push(row);
            }
        }
    }

    pub fn get(&self, key: K) -> Option<&T> {
        self.rows.get(key.index())
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &T)> {
        self.rows.iter().enumerate().map(|(index, row)| (K::at(index), row))
    }
}

impl<K: Key, T> Index<K> for Table<K, T> {
    type Output = T;

    fn index(&self, key: K) -> &T {
        &self.rows[key.index()]
    }
}

/// The content's location names, plus those met since in content that takes them as they come.
#[derive(Debug)]
pub struct LocationInterner<'a> {
    known: &'a Names<LocationId>,
    takes_new_names: bool,
    added: Names<LocationId>,
}

impl<'a> LocationInterner<'a> {
    pub fn new(known: &'a Names<LocationId>, takes_new_names: bool) -> Self {
        Self { known, takes_new_names, added: Names::default() }
    }

    pub fn require(&mut self, name: &str, at: impl Display) -> Result<LocationId, Box<Problem>> {
        if !self.takes_new_names {
            return self.known.require(name, at);
        }
        Ok(self.known.find(name).unwrap_or_else(|| {
            let added = self.added.find(name).unwrap_or_else(|| self.added.push(name));
            LocationId::at(self.known.count() + added.index())
        }))
    }

    pub fn into_added(self) -> Names<LocationId> {
        self.added
    }
}

impl Index<LocationId> for LocationInterner<'_> {
    type Output = str;

    fn index(&self, location: LocationId) -> &str {
        match location.index().checked_sub(self.known.count()) {
            Some(added) => &self.added[LocationId::at(added)],
            None => &self.known[location],
        }
    }
}
