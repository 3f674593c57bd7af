//! Things of one kind as one world has them: the content's, which all worlds share, with the world's own laid over them.
//!
//! All have the same keys and rows, so nothing outside this file asks which is which in order to read one.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Display;
use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Id, Key, Table, normalised};
use crate::problem::Problem;
use crate::work::count_a_row;

/// A wrong name is compared with no more added names than this, the latest first.
const MOST_SUGGESTED_FROM: usize = 2000;

#[derive(Clone)]
pub struct Rows<K, T> {
    authored: Arc<Table<K, T>>,
    /// In place of authored rows, by index.
    replaced: FxHashMap<usize, T>,
    /// By index.
    added: FxHashMap<usize, (Id, T)>,
    added_keys: BTreeSet<K>,
    added_by_name: HashMap<Id, K>,
    /// A key is never used for another name, so this counts the forgotten too.
    ever_added: u32,
    edits: BTreeMap<K, Edited>,
    gone_count: usize,
}

/// What an edit has made of a row. One that is gone keeps its key, so that what names it finds it again if it comes back.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Edited {
    /// With the JSON of its entry.
    Defined(Arc<str>),
    Removed,
    /// Something names it, and the content no longer has it.
    Missing,
}

/// All that a world has under one key.
pub struct Version<T> {
    pub name: Id,
    /// None is the content's row, or none at all.
    pub row: Option<T>,
    pub edited: Option<Edited>,
}

fn is_gone(edited: Option<&Edited>) -> bool {
    matches!(edited, Some(Edited::Removed | Edited::Missing))
}

impl<K: Key + Ord, T> Rows<K, T> {
    pub fn new(authored: Arc<Table<K, T>>) -> Self {
        let (replaced, added, added_keys, added_by_name, edits) = Default::default();
        Self { authored, replaced, added, added_keys, added_by_name, ever_added: 0, edits, gone_count: 0 }
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&T> {
        count_a_row();
        match self.authored.get(key) {
            Some(row) if self.replaced.is_empty() => Some(row),
            _ => self.get_if_edited(key),
        }
    }

    /// Apart, so that `get` is small enough to be inlined everywhere.
    #[cold]
    #[inline(never)]
    fn get_if_edited(&self, key: K) -> Option<&T> {
        self.replaced
            .get(&key.index())
            .or_else(|| self.authored.get(key))
            .or_else(|| Some(&self.added.get(&key.index())?.1))
    }

    #[cold]
    #[inline(never)]
    fn index_if_edited(&self, key: K) -> &T {
        self.get_if_edited(key).unwrap_or_else(|| &self.added[&key.index()].1)
    }

    /// Empty for a row that was forgotten.
    pub fn name(&self, key: K) -> &str {
        self.authored.names.get(key).or_else(|| Some(&self.added.get(&key.index())?.0)).unwrap_or_default()
    }

    /// It may be gone. An added row hides an authored one of the same name.
    pub fn find(&self, name: &str) -> Option<K> {
        self.added_by_name.get(normalised(name).as_ref()).copied().or_else(|| self.authored.names.find(name))
    }

    /// One that is not gone.
    pub fn find_present(&self, name: &str) -> Option<K> {
        self.find(name).filter(|key| !self.is_gone(*key))
    }

    /// One that is not gone. The problem suggests the nearest name.
    pub fn require(&self, name: &str, at: impl Display) -> Result<K, Box<Problem>> {
        self.find_present(name).ok_or_else(|| {
            let added =
                self.added_keys.range(self.added_key(self.ever_added.saturating_sub(MOST_SUGGESTED_FROM as u32))..);
            let known = self.authored.names.likely(name).into_iter().chain(added.map(|key| self.name(*key)));
            Problem::unknown(at, K::KIND, name, known.filter(|name| self.find_present(name).is_some())).into()
        })
    }

    #[inline]
    pub fn is_gone(&self, key: K) -> bool {
        self.gone_count > 0 && self.is_among_the_gone(key)
    }

    #[inline(never)]
    fn is_among_the_gone(&self, key: K) -> bool {
        is_gone(self.edits.get(&key))
    }

    #[inline]
    pub fn gone_count(&self) -> usize {
        self.gone_count
    }

    pub fn edited(&self, key: K) -> Option<&Edited> {
        self.edits.get(&key)
    }

    /// Whether an edit defines any.
    pub fn has_definitions(&self) -> bool {
        self.edits.len() > self.gone_count
    }

    pub fn edit_count(&self) -> usize {
        self.edits.len()
    }

    /// In order.
    pub fn edits(&self) -> impl Iterator<Item = (K, &Edited)> {
        self.edits.iter().map(|(key, edited)| (*key, edited))
    }

    /// In order, from `first` on.
    pub fn keys_from(&self, first: K) -> impl Iterator<Item = K> {
        (first.index()..self.authored.names.count()).map(K::at).chain(self.added_keys.range(first..).copied())
    }

    pub fn added_keys(&self) -> impl ExactSizeIterator<Item = K> {
        self.added_keys.iter().copied()
    }

    /// How many rows were added before this one. None for an authored one.
    pub fn number_among_added(&self, key: K) -> Option<u32> {
        key.index().checked_sub(self.authored.names.count()).map(|number| number as u32)
    }

    pub fn ever_added(&self) -> u32 {
        self.ever_added
    }

    /// The key that the next row will have. Every other is lower.
    pub fn next_key(&self) -> K {
        self.added_key(self.ever_added)
    }

    pub fn add(&mut self, name: Id, row: T) -> K {
        self.add_as(self.ever_added, name, row)
    }

    /// For a load, in which each added row keeps its number.
    pub fn add_as(&mut self, number: u32, name: Id, row: T) -> K {
        let key = self.added_key(number);
        self.skip_to(number + 1);
        self.added_by_name.insert(name.clone(), key);
        self.added.insert(key.index(), (name, row));
        self.added_keys.insert(key);
        key
    }

    pub fn added_key(&self, number: u32) -> K {
        K::at(self.authored.names.count() + number as usize)
    }

    pub fn skip_to(&mut self, ever_added: u32) {
        self.ever_added = self.ever_added.max(ever_added);
    }

    pub fn replace(&mut self, key: K, row: T) {
        match self.added.get_mut(&key.index()) {
            Some((_, old)) => *old = row,
            None => _ = self.replaced.insert(key.index(), row),
        }
    }

    /// Forgets the world's own row. An authored one stays.
    pub fn forget(&mut self, key: K) -> Option<(Id, T)> {
        self.replaced.remove(&key.index());
        self.set_edited(key, None);
        let (name, row) = self.added.remove(&key.index())?;
        self.added_keys.remove(&key);
        self.added_by_name.remove(&name);
        Some((name, row))
    }

    /// Forgets the added rows from this key on, which nothing refers to.
    pub fn truncate(&mut self, first: K) {
        while let Some(last) = self.added_keys.last().copied().filter(|key| *key >= first) {
            self.forget(last);
        }
        self.ever_added = self.number_among_added(first).unwrap_or(0);
    }

    /// Gives what it was.
    pub fn set_edited(&mut self, key: K, edited: Option<Edited>) -> Option<Edited> {
        self.gone_count += usize::from(is_gone(edited.as_ref()));
        let before = match edited {
            Some(edited) => self.edits.insert(key, edited),
            None => self.edits.remove(&key),
        };
        self.gone_count -= usize::from(is_gone(before.as_ref()));
        before
    }

    /// Exchanges what the key has for the version, so that a second call undoes the first. A new key is `next_key`.
    pub fn swap(&mut self, key: K, version: &mut Version<T>) {
        version.edited = self.set_edited(key, version.edited.take());
        version.row = match (self.number_among_added(key), version.row.take()) {
            (None, Some(row)) => self.replaced.insert(key.index(), row),
            (None, None) => self.replaced.remove(&key.index()),
            (Some(_), Some(row)) if let Some((_, old)) = self.added.get_mut(&key.index()) => {
                Some(std::mem::replace(old, row))
            }
            (Some(number), Some(row)) => {
                self.add_as(number, version.name.clone(), row);
                None
            }
            (Some(number), None) => {
                self.ever_added = number;
                self.forget(key).map(|(_, row)| row)
            }
        };
    }
}

impl<K: Key + Ord, T> Index<K> for Rows<K, T> {
    type Output = T;

    #[inline]
    fn index(&self, key: K) -> &T {
        count_a_row();
        self.authored.get(key).filter(|_| self.replaced.is_empty()).unwrap_or_else(|| self.index_if_edited(key))
    }
}
