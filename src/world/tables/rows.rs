//! Things of one kind: those that the content has, which all worlds share, then those added to this world.
//!
//! Both have the same keys and rows, so nothing outside this file asks which is which in order to read one.

use std::collections::BTreeMap;
use std::ops::Index;
use std::sync::Arc;

use hashbrown::HashMap;

use crate::content::{Id, Key, Table, normalised};
use crate::problem::Problem;
use crate::work::count_a_row;

pub struct Rows<K, T> {
    authored: Arc<Table<K, T>>,
    added: BTreeMap<K, (Id, T)>,
    added_by_name: HashMap<Id, K>,
    /// A key is never used again, so this counts the removed too.
    ever_added: u32,
}

impl<K: Key + Ord, T> Rows<K, T> {
    pub fn new(authored: Arc<Table<K, T>>) -> Self {
        Self { authored, added: BTreeMap::new(), added_by_name: HashMap::new(), ever_added: 0 }
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&T> {
        count_a_row();
        self.authored.get(key).or_else(|| Some(&self.added.get(&key)?.1))
    }

    /// Empty for a row that was removed.
    pub fn name(&self, key: K) -> &str {
        self.authored.names.get(key).or_else(|| Some(&self.added.get(&key)?.0)).unwrap_or_default()
    }

    /// An added row hides an authored one of the same name.
    pub fn find(&self, name: &str) -> Option<K> {
        self.added_by_name.get(normalised(name).as_ref()).copied().or_else(|| self.authored.names.find(name))
    }

    /// The problem suggests the nearest authored name.
    pub fn require(&self, name: &str, pointer: &str) -> Result<K, Box<Problem>> {
        self.find(name).map_or_else(|| self.authored.names.require(name, pointer), Ok)
    }

    /// In order, from `first` on.
    pub fn keys_from(&self, first: K) -> impl Iterator<Item = K> {
        (first.index()..self.authored.names.count()).map(K::at).chain(self.added.range(first..).map(|(key, _)| *key))
    }

    pub fn added_keys(&self) -> impl ExactSizeIterator<Item = K> {
        self.added.keys().copied()
    }

    /// How many rows were added before this one. None for an authored one.
    pub fn number_among_added(&self, key: K) -> Option<u32> {
        key.index().checked_sub(self.authored.names.count()).map(|number| number as u32)
    }

    pub fn ever_added(&self) -> u32 {
        self.ever_added
    }

    pub fn add(&mut self, name: Id, row: T) -> K {
        self.add_as(self.ever_added, name, row)
    }

    /// For a load, in which each added row keeps its number.
    pub fn add_as(&mut self, number: u32, name: Id, row: T) -> K {
        let key = self.added_key(number);
        self.skip_to(number + 1);
        self.added_by_name.insert(name.clone(), key);
        self.added.insert(key, (name, row));
        key
    }

    pub fn added_key(&self, number: u32) -> K {
        K::at(self.authored.names.count() + number as usize)
    }

    pub fn skip_to(&mut self, ever_added: u32) {
        self.ever_added = self.ever_added.max(ever_added);
    }

    /// An authored row stays.
    pub fn remove_added(&mut self, key: K) -> Option<(Id, T)> {
        let (name, row) = self.added.remove(&key)?;
        self.added_by_name.remove(&name);
        Some((name, row))
    }
}

impl<K: Key + Ord, T> Index<K> for Rows<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, key: K) -> &T {
        count_a_row();
        self.authored.get(key).unwrap_or_else(|| &self.added[&key].1)
    }
}
