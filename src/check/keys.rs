//! A key that an object has twice, of which serde would silently keep one.

use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use smallvec::SmallVec;

/// For an entity that has been read as its type, which refuses a repeated key of its own. A key with an escape in it
/// counts as repeated.
pub fn has_a_key_twice(json: &str) -> bool {
    let has_an_inner_object = json.get(1..).is_some_and(|rest| rest.contains('{'));
    has_an_inner_object && serde_json::from_str::<Distinct>(json).is_err()
}

/// Any value in which the keys of each object differ.
struct Distinct;

impl<'de> Deserialize<'de> for Distinct {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($kind:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $kind)?) -> Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Distinct {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any JSON")
    }

    accept!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_seq<S: SeqAccess<'de>>(self, mut entries: S) -> Result<Self, S::Error> {
        while entries.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<M: MapAccess<'de>>(self, mut entries: M) -> Result<Self, M::Error> {
        let mut keys = SmallVec::<[&str; 16]>::new();
        while let Some((key, Self)) = entries.next_entry()? {
            keys.push(key);
        }
        keys.sort_unstable();
        if keys.windows(2).any(|pair| pair[0] == pair[1]) {
            Err(M::Error::custom("a key is there twice"))
        } else {
            Ok(self)
        }
    }
}
