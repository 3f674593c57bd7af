//! The few things of a kind that were used last.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// The console keeps nothing that a panic could leave half done.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The one used last is at the front.
pub struct Recent<K, V, const MOST: usize>(Mutex<VecDeque<(K, Arc<V>)>>);

impl<K, V, const MOST: usize> Default for Recent<K, V, MOST> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq, V, const MOST: usize> Recent<K, V, MOST> {
    /// What is kept for the key if it `fits`, or else a new one; and the key that had to make room.
    pub fn get(&self, key: K, fits: impl FnOnce(&V) -> bool, make: impl FnOnce() -> V) -> (Arc<V>, Option<K>) {
        let mut all = lock(&self.0);
        let known = all.iter().position(|(other, _)| *other == key).and_then(|index| all.remove(index));
        let value = known.map(|(_, value)| value).filter(|it| fits(it)).unwrap_or_else(|| Arc::new(make()));
        all.push_front((key, value.clone()));
        let evicted = if all.len() > MOST { all.pop_back() } else { None };
        (value, evicted.map(|(key, _)| key))
    }
}
