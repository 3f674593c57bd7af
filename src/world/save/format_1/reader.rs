//! Decoding that can be called off. A few bytes of a save may stand for a great deal of memory.

use postcard::de_flavors::{Flavor, Slice};
use serde::Deserialize;

use crate::world::save::error::{HasRoom, Unreadable};

/// Reading a slice has no other use for this error.
const NO_ROOM: postcard::Error = postcard::Error::SerializeBufferFull;
const READS_BETWEEN_QUESTIONS: u32 = 1 << 18;

pub struct Reader<'a>(postcard::Deserializer<'a, Watched<'a>>);

struct Watched<'a> {
    bytes: Slice<'a>,
    reads: u32,
    has_room: HasRoom<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8], has_room: HasRoom<'a>) -> Self {
        Self(postcard::Deserializer::from_flavor(Watched { bytes: Slice::new(bytes), reads: 0, has_room }))
    }

    pub fn next<T: Deserialize<'a>>(&mut self) -> Result<T, Unreadable> {
        T::deserialize(&mut self.0)
            .map_err(|error| if error == NO_ROOM { Unreadable::NoRoom } else { Unreadable::Senseless })
    }

    /// A list whose length comes first, so that one past its limit is refused before any entry is read.
    pub fn list<T: Deserialize<'a>>(&mut self, things: &'static str, most: usize) -> Result<Vec<T>, Unreadable> {
        match self.next()? {
            count if count > most => Err(Unreadable::TooMany { things, count, most }),
            count => (0..count).map(|_| self.next()).collect(),
        }
    }

    /// A list that is in the order of its keys. Otherwise a few deflated bytes could repeat one entry without end.
    pub fn rising<T: Deserialize<'a>, K: Ord>(&mut self, key: impl Fn(&T) -> K) -> Result<Vec<T>, Unreadable> {
        let mut entries: Vec<T> = Vec::new();
        for _ in 0..self.next::<usize>()? {
            let entry = self.next()?;
            if entries.last().is_some_and(|last| key(last) >= key(&entry)) {
                return Err(Unreadable::Senseless);
            }
            entries.push(entry);
        }
        Ok(entries)
    }

    pub fn require_the_end(self) -> Result<(), Unreadable> {
        if self.0.finalize().is_ok_and(<[u8]>::is_empty) { Ok(()) } else { Err(Unreadable::Senseless) }
    }
}

impl<'a> Flavor<'a> for Watched<'a> {
    type Remainder = &'a [u8];
    type Source = &'a [u8];

    #[inline]
    fn pop(&mut self) -> postcard::Result<u8> {
        self.reads = self.reads.wrapping_add(1);
        if self.reads.is_multiple_of(READS_BETWEEN_QUESTIONS) && !(self.has_room)(0) {
            return Err(NO_ROOM);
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
