//! The few things of a kind that were used last.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::{Duration, Instant};

/// The console keeps nothing that a panic could leave half done.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// None while somebody else has it.
pub fn try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

struct Entry<K, V> {
    key: K,
    value: Arc<V>,
    used_at: Instant,
}

/// The one used last is at the front.
pub struct Recent<K, V, const MOST: usize>(Mutex<VecDeque<Entry<K, V>>>);

impl<K, V, const MOST: usize> Default for Recent<K, V, MOST> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: PartialEq, V, const MOST: usize> Recent<K, V, MOST> {
    /// What is kept for the key if it `fits`, or else a new one; and the key that had to make room.
    pub fn get(&self, key: K, fits: impl FnOnce(&V) -> bool, make: impl FnOnce() -> V) -> (Arc<V>, Option<K>) {
        let mut all = lock(&self.0);
        let value = take(&mut all, &key).filter(|it| fits(it)).unwrap_or_else(|| Arc::new(make()));
        all.push_front(Entry { key, value: value.clone(), used_at: Instant::now() });
        let evicted = if all.len() > MOST { all.pop_back() } else { None };
        (value, evicted.map(|it| it.key))
    }

    /// For work of several questions, which would never end if those who ask could put each other out. None if there is
    /// no room, because no other `can_go` after being unused for so long.
    pub fn get_if_there_is_room(&self, key: K, can_go: impl Fn(&V, Duration) -> bool) -> Option<Arc<V>>
    where
        V: Default,
    {
        let mut all = lock(&self.0);
        let known = take(&mut all, &key);
        if all.len() == MOST {
            let index = all
                .iter()
                .rposition(|it| Arc::strong_count(&it.value) == 1 && can_go(&it.value, it.used_at.elapsed()))?;
            all.remove(index);
        }
        let value = known.unwrap_or_default();
        all.push_front(Entry { key, value: value.clone(), used_at: Instant::now() });
        Some(value)
    }

    pub fn forget_those_unused_for(&self, time: Duration) {
        let mut all = lock(&self.0);
        let count = all.partition_point(|it| it.used_at.elapsed() < time);
        let unused = all.split_off(count);
        // Freeing a world takes a moment.
        drop(all);
        drop(unused);
    }
}

fn take<K: PartialEq, V>(all: &mut VecDeque<Entry<K, V>>, key: &K) -> Option<Arc<V>> {
    all.iter().position(|it| it.key == *key).and_then(|index| all.remove(index)).map(|it| it.value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_newcomer_takes_the_place_only_of_one_that_can_go() {
        let recent = Recent::<&str, Mutex<bool>, 2>::default();
        let get = |key| recent.get_if_there_is_room(key, |is_done, _| *lock(is_done));
        assert_eq!(["a", "b", "c", "a"].map(|key| get(key).is_some()), [true, true, false, true]);
        *lock(&get("a").unwrap()) = true;
        assert_eq!(["c", "a", "b"].map(|key| get(key).is_some()), [true, false, true]);
        recent.forget_those_unused_for(Duration::ZERO);
        assert!(!*lock(&get("a").unwrap()));
    }
}
