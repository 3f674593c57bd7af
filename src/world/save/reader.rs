//! Decoding that can be called off. A few bytes of a save may stand for a great deal of memory.

use postcard::de_flavors::{Flavor, Slice};
use serde::Deserialize;

use super::Unreadable;

const READS_BETWEEN_QUESTIONS: u32 = 1 << 18;

pub struct Reader<'a>(postcard::Deserializer<'a, Watched<'a>>);

struct Watched<'a> {
    bytes: Slice<'a>,
    reads: u32,
    has_room: &'a dyn Fn() -> bool,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], has_room: &'a dyn Fn() -> bool) -> Self {
        Self(postcard::Deserializer::from_flavor(Watched { bytes: Slice::new(bytes), reads: 0, has_room }))
    }

    pub fn next<T: Deserialize<'a>>(&mut self) -> Result<T, Unreadable> {
        T::deserialize(&mut self.0).map_err(|_| Unreadable)
    }

    pub fn require_the_end(self) -> Result<(), Unreadable> {
        if self.0.finalize().is_ok_and(<[u8]>::is_empty) { Ok(()) } else { Err(Unreadable) }
    }
}

impl<'a> Flavor<'a> for Watched<'a> {
    type Remainder = &'a [u8];
    type Source = &'a [u8];

    #[inline]
    fn pop(&mut self) -> postcard::Result<u8> {
        self.reads = self.reads.wrapping_add(1);
        if self.reads.is_multiple_of(READS_BETWEEN_QUESTIONS) && !(self.has_room)() {
            return Err(postcard::Error::SerdeDeCustom);
        }
        self.bytes.pop()
    }

    fn size_hint(&self) -> Option<usize> {
        self.bytes.size_hint()
    }

    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'a [u8]> {
        self.bytes.try_take_n(count)
    }

    fn finalize(self) -> postcard::Result<&'a [u8]> {
        self.bytes.finalize()
    }
}
