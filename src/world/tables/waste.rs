//! What went to waste, for whoever has asked to be told. It is no part of the state.

use crate::world::api::waste::Waste;

#[derive(Clone, Default)]
pub struct WasteLog(Option<Vec<Waste>>);

impl WasteLog {
    pub fn turn_on(&mut self) {
        self.0.get_or_insert_default();
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub fn add(&mut self, waste: Option<Waste>) {
        self.0.iter_mut().zip(waste).for_each(|(all, waste)| all.push(waste));
    }

    pub fn take(&mut self) -> Vec<Waste> {
        self.0.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
