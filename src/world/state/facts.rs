//! Values that the game has set, for good or until a time.

use std::collections::BTreeMap;

use crate::content::{FactId, FactValue};
use crate::time::Time;

/// When a temporary value ends, the lasting one under it comes back.
#[derive(Clone, Debug, PartialEq)]
pub struct Layered<T> {
    lasting: Option<T>,
    temporary: Option<(T, Time)>,
}

impl<T> Layered<T> {
    pub const UNSET: Self = Self { lasting: None, temporary: None };

    pub fn current(&self) -> Option<&T> {
        self.temporary().or(self.lasting())
    }

    pub fn lasting(&self) -> Option<&T> {
        self.lasting.as_ref()
    }

    pub fn temporary(&self) -> Option<&T> {
        self.temporary.as_ref().map(|(value, _)| value)
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.lasting().into_iter().chain(self.temporary())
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
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FactBook {
    layers: BTreeMap<FactId, Layered<FactValue>>,
    /// The top of each of the layers, as conditions read them.
    current: Vec<(FactId, FactValue)>,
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
