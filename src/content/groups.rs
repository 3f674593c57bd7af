//! One-to-many indexes.

/// Values grouped under small integer keys, in two flat lists.
#[derive(Debug)]
pub struct Groups<T> {
    values: Vec<T>,
    /// For each key, the index of its first value; then the number of values.
    starts: Vec<u32>,
}

impl<T> Default for Groups<T> {
    fn default() -> Self {
        Self { values: Vec::new(), starts: Vec::new() }
    }
}

impl<T> FromIterator<(u32, T)> for Groups<T> {
    /// Values keep their order within a key.
    fn from_iter<I: IntoIterator<Item = (u32, T)>>(pairs: I) -> Self {
        let mut pairs: Vec<(u32, T)> = pairs.into_iter().collect();
        pairs.sort_by_key(|(key, _)| *key);
        let keys = pairs.last().map_or(0, |(key, _)| key + 1);
        let mut starts = vec![0; keys as usize + 1];
        pairs.iter().for_each(|(key, _)| starts[*key as usize + 1] += 1);
        (1..starts.len()).for_each(|key| starts[key] += starts[key - 1]);
        let mut values: Vec<T> = pairs.into_iter().map(|(_, value)| value).collect();
        values.shrink_to_fit();
        Self { values, starts }
    }
}

impl<T> Groups<T> {
    pub fn get(&self, key: u32) -> &[T] {
        match self.starts.get(key as usize..key as usize + 2) {
            Some(&[first, end]) => &self.values[first as usize..end as usize],
            _ => &[],
        }
    }

    /// Where the key's values begin in `all`.
    pub fn start(&self, key: u32) -> u32 {
        self.start_of(key).copied().unwrap_or(0)
    }

    #[inline]
    pub fn start_of(&self, key: u32) -> Option<&u32> {
        self.starts.get(key as usize)
    }

    pub fn all(&self) -> &[T] {
        &self.values
    }
}
