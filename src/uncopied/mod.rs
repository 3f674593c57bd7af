//! What a copy of a world starts without.

use std::ops::{Deref, DerefMut};

/// Its clone is empty. It is for an index that is built when needed, and for what serves whoever looks on.
#[derive(Debug, Default)]
pub struct Uncopied<T>(T);

impl<T: Default> Clone for Uncopied<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl<T> Deref for Uncopied<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Uncopied<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}
