//! Values that the game has set, for good or until a time.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::content::{FactId, FactValue};
use crate::time::Time;

/// When a temporary value ends, the lasting one under it comes back.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Layered<T> {
    lasting: Option<T>,
    temporary: Option<(T, Time)>,
}

impl<T> Layered<T> {
    pub const UNSET: Self = Self { lasting: None, temporary: None };

    pub fn current(&self) -> Option<&T> {
        self.temporary.as_ref().map(|(value, _)| value).or(self.lasting.as_ref())
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.lasting.iter().chain(self.temporary.iter().map(|(value, _)| value))
    }

    pub fn until(&self) -> Option<Time> {
        self.temporary.as_ref().map(|(_, until)| *until)
    }

    /// No value unsets both layers, and a lasting value ends a temporary one.
    pub fn set(&mut self, value: Option<T>, until: Option<Time>) {
        match (value, until) {
            (Some(value), Some(until)) => self.temporary = Some((value, until)),
            (lasting, _) => *self = Self { lasting, temporary: None },
        }
    }

    pub fn expire(&mut self) {
        self.temporary = None;
    }

    /// Keeps the values that `translate` knows.
    pub fn translated<U>(self, translate: impl Fn(T) -> Option<U>) -> Layered<U> {
        let temporary = self.temporary.and_then(|(value, until)| Some((translate(value)?, until)));
        Layered { lasting: self.lasting.and_then(translate), temporary }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(from = "AsJson", into = "AsJson")]
pub struct FactBook {
    layers: BTreeMap<FactId, Layered<FactValue>>,
    /// The top of each of the layers, as conditions read them.
    current: Vec<(FactId, FactValue)>,
}

/// A value is told from another kind by its JSON.
type AsJson = Vec<(FactId, Layered<String>)>;

impl From<FactBook> for AsJson {
    fn from(book: FactBook) -> Self {
        let as_json = |value: FactValue| serde_json::to_string(&value).ok();
        book.layers.into_iter().map(|(fact, layers)| (fact, layers.translated(as_json))).collect()
    }
}

impl From<AsJson> for FactBook {
    fn from(saved: AsJson) -> Self {
        let mut book = Self::EMPTY;
        for (fact, layers) in saved {
            book.edit(fact, |it| *it = layers.translated(|json| serde_json::from_str(&json).ok()));
        }
        book
    }
}

impl FactBook {
    pub const EMPTY: Self = Self { layers: BTreeMap::new(), current: Vec::new() };

    pub fn current(&self) -> &[(FactId, FactValue)] {
        &self.current
    }

    pub fn layers(&self) -> impl Iterator<Item = (FactId, &Layered<FactValue>)> {
        self.layers.iter().map(|(fact, layers)| (*fact, layers))
    }

    pub fn until(&self, fact: FactId) -> Option<Time> {
        self.layers.get(&fact)?.until()
    }

    pub fn edit(&mut self, fact: FactId, edit: impl FnOnce(&mut Layered<FactValue>)) {
        let layers = self.layers.entry(fact).or_insert(Layered::UNSET);
        edit(layers);
        let place = self.current.partition_point(|(other, _)| *other < fact);
        let was_set = self.current.get(place).is_some_and(|(other, _)| *other == fact);
        self.current.splice(place..place + usize::from(was_set), layers.current().map(|value| (fact, value.clone())));
        if layers.current().is_none() {
            self.layers.remove(&fact);
        }
    }
}
