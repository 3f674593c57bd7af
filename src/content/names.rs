//! Interning: each id becomes the index of its entity.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::Index;
use std::sync::OnceLock;

use super::{Id, normalised};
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

/// The ids of one kind, in the order they were declared.
#[derive(Debug)]
pub struct Names<K> {
    ids: Vec<Id>,
    keys: HashMap<Id, K>,
    /// Built at the first wrong name.
    lexicon: OnceLock<Lexicon>,
}

impl<K> Default for Names<K> {
    fn default() -> Self {
        Self { ids: Vec::new(), keys: HashMap::new(), lexicon: OnceLock::new() }
    }
}

impl<K: Key> Names<K> {
    /// A repeated id still takes an index, so that indexes match the definitions. Lookups find the first.
    pub fn push(&mut self, id: Id) -> K {
        let key = K::at(self.ids.len());
        self.keys.entry(id.clone()).or_insert(key);
        self.ids.push(id);
        self.lexicon.take();
        key
    }

    pub fn find(&self, name: &str) -> Option<K> {
        self.keys.get(normalised(name).as_ref()).copied()
    }

    pub fn require(&self, name: &str, at: impl Display) -> Result<K, Box<Problem>> {
        self.find(name).ok_or_else(|| {
            const FEW: usize = 100;
            let all = self.ids.iter().map(Id::as_str);
            if self.ids.len() <= FEW {
                return Problem::unknown(at, K::KIND, name, all).into();
            }
            let likely = self.lexicon.get_or_init(|| Lexicon::new(all)).around(name);
            Problem::unknown(at, K::KIND, name, likely.iter().map(|&index| self.ids[index as usize].as_str())).into()
        })
    }

    pub fn ids(&self) -> &[Id] {
        &self.ids
    }

    pub fn count(&self) -> usize {
        self.ids.len()
    }
}

impl<'a, K: Key> FromIterator<&'a Id> for Names<K> {
    fn from_iter<I: IntoIterator<Item = &'a Id>>(ids: I) -> Self {
        let mut names = Self::default();
        for id in ids {
            names.push(id.clone());
        }
        names
    }
}

impl<K: Key> Index<K> for Names<K> {
    type Output = Id;

    fn index(&self, key: K) -> &Id {
        &self.ids[key.index()]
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

impl<K: Key, T> Table<K, T> {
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
pub struct Atlas<'a> {
    known: &'a Names<LocationId>,
    takes_new_names: bool,
    added: Names<LocationId>,
}

impl<'a> Atlas<'a> {
    pub fn new(known: &'a Names<LocationId>, takes_new_names: bool) -> Self {
        Self { known, takes_new_names, added: Names::default() }
    }

    pub fn require(&mut self, name: &str, at: impl Display) -> Result<LocationId, Box<Problem>> {
        if !self.takes_new_names {
            return self.known.require(name, at);
        }
        Ok(self.known.find(name).unwrap_or_else(|| {
            let added = self.added.find(name).unwrap_or_else(|| self.added.push(name.into()));
            LocationId::at(self.known.count() + added.index())
        }))
    }

    pub fn into_added(self) -> Vec<Id> {
        self.added.ids
    }
}

impl Index<LocationId> for Atlas<'_> {
    type Output = Id;

    fn index(&self, location: LocationId) -> &Id {
        match location.index().checked_sub(self.known.count()) {
            Some(added) => &self.added.ids[added],
            None => &self.known[location],
        }
    }
}
