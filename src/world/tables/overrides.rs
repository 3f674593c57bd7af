//! Values that the game has set, for good or until a time. When one ends, the value under it comes back.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeBounds;

use crate::time::{NEVER, Time};

/// Past this many temporary values of one thing, the one that was set first is forgotten.
const MOST_LAYERS: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct Layers<V> {
    pub lasting: Option<V>,
    /// Each with its end. The last is on top, and ends first.
    pub temporary: Vec<(V, Time)>,
}

impl<V> Layers<V> {
    pub fn current(&self) -> Option<&V> {
        self.temporary.last().map(|(value, _)| value).or(self.lasting.as_ref())
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.lasting.iter().chain(self.temporary.iter().map(|(value, _)| value))
    }

    fn next_end(&self) -> Option<Time> {
        self.temporary.last().map(|(_, until)| *until)
    }

    fn push(&mut self, value: V, until: Time) {
        // A value that would end while it is covered could never come back.
        self.temporary.retain(|(_, end)| *end > until);
        self.temporary.push((value, until));
        if self.temporary.len() > MOST_LAYERS {
            self.temporary.remove(0);
        }
    }
}

#[derive(Clone)]
pub struct Overrides<K, V> {
    layers: BTreeMap<K, Layers<V>>,
    /// When the top layer of each ends.
    ends: BTreeSet<(Time, K)>,
}

impl<K, V> Default for Overrides<K, V> {
    fn default() -> Self {
        Self { layers: BTreeMap::new(), ends: BTreeSet::new() }
    }
}

impl<K: Copy + Ord, V> Overrides<K, V> {
    #[inline]
    pub fn layers(&self, key: K) -> Option<&Layers<V>> {
        if self.layers.is_empty() { None } else { self.layers.get(&key) }
    }

    #[inline]
    pub fn current(&self, key: K) -> Option<&V> {
        self.layers(key)?.current()
    }

    pub fn range(&self, keys: impl RangeBounds<K>) -> impl Iterator<Item = (K, &Layers<V>)> {
        self.layers.range(keys).map(|(key, layers)| (*key, layers))
    }

    /// No value unsets every layer, and a lasting value ends the temporary ones.
    pub fn set(&mut self, key: K, value: Option<V>, until: Option<Time>) {
        self.edit(key, |layers| match (value, until) {
            (Some(value), Some(until)) => layers.push(value, until),
            (lasting, _) => *layers = Layers { lasting, temporary: Vec::new() },
        });
    }

    #[inline]
    pub fn next_end(&self) -> Time {
        self.ends.first().map_or(NEVER, |(time, _)| *time)
    }

    /// The first key whose top layer has ended.
    pub fn due(&self, now: Time) -> Option<K> {
        self.ends.first().filter(|(time, _)| *time <= now).map(|(_, key)| *key)
    }

    pub fn end_top_layer(&mut self, key: K) {
        self.edit(key, |layers| _ = layers.temporary.pop());
    }

    /// Takes out each layer that has the value.
    pub fn forget_value(&mut self, key: K, value: &V)
    where
        V: PartialEq,
    {
        self.edit(key, |layers| {
            layers.lasting.take_if(|it| it == value);
            layers.temporary.retain(|(it, _)| it != value);
        });
    }

    fn edit(&mut self, key: K, edit: impl FnOnce(&mut Layers<V>)) {
        let mut layers = self.layers.remove(&key).unwrap_or(Layers { lasting: None, temporary: Vec::new() });
        if let Some(time) = layers.next_end() {
            self.ends.remove(&(time, key));
        }
        edit(&mut layers);
        self.ends.extend(layers.next_end().map(|time| (time, key)));
        if layers.current().is_some() {
            self.layers.insert(key, layers);
        }
    }
}
