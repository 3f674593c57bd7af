//! Seeded choices. They do not come from the crate, so a seed gives the same game whatever the work tree does.

use serde_json::Value;

pub struct Dice {
    state: u64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { state: seed }
    }

    /// SplitMix64.
    pub fn below(&mut self, limit: i64) -> i64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as i64
    }

    pub fn chance(&mut self, percent: i64) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as i64) as usize].clone()
    }

    /// One entry of a JSON list. Null leaves a key out, once `tidy` has run.
    pub fn one_of(&mut self, choices: Value) -> Value {
        choices.as_array().filter(|all| !all.is_empty()).map_or(Value::Null, |all| self.pick(all))
    }

    /// That often the value, and else null.
    pub fn maybe<T: Into<Value>>(&mut self, percent: i64, make: impl FnOnce(&mut Self) -> T) -> Value {
        if self.chance(percent) { make(self).into() } else { Value::Null }
    }

    /// That often true, and else null.
    pub fn flag(&mut self, percent: i64) -> Value {
        self.maybe(percent, |_| true)
    }

    /// A list of `least` to `most` values.
    pub fn several<T: Into<Value>>(&mut self, least: i64, most: i64, mut make: impl FnMut(&mut Self) -> T) -> Value {
        (0..least + self.below(most - least + 1)).map(|_| make(self)).collect()
    }
}

/// Takes out every key that is null.
pub fn tidy(value: Value) -> Value {
    match value {
        Value::Array(entries) => entries.into_iter().map(tidy).collect(),
        Value::Object(keys) => {
            keys.into_iter().filter(|(_, it)| !it.is_null()).map(|(key, it)| (key, tidy(it))).collect()
        }
        other => other,
    }
}

/// The keys of both objects.
pub fn merged(mut first: Value, second: Value) -> Value {
    first.as_object_mut().unwrap().extend(second.as_object().cloned().unwrap_or_default());
    first
}
