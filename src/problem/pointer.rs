//! JSON pointers that cost nothing until a problem needs one.

use std::fmt;

/// A place in a document, linked through the stack of the code that walks it.
#[derive(Clone, Copy)]
pub enum At<'a> {
    Text(&'a str),
    Key(&'a At<'a>, &'a str),
    Index(&'a At<'a>, usize),
}

impl<'a> At<'a> {
    pub const ROOT: At<'static> = At::Text("");

    pub fn key(&'a self, key: &'a str) -> Self {
        Self::Key(self, key)
    }

    pub fn index(&'a self, index: usize) -> Self {
        Self::Index(self, index)
    }
}

impl fmt::Display for At<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(pointer) => f.write_str(pointer),
            Self::Key(parent, key) => write!(f, "{parent}/{}", key.replace('~', "~0").replace('/', "~1")),
            Self::Index(parent, index) => write!(f, "{parent}/{index}"),
        }
    }
}

/// The keys and indexes of a pointer, unescaped.
pub fn segments(pointer: &str) -> Vec<String> {
    pointer.split('/').skip(1).map(|segment| segment.replace("~1", "/").replace("~0", "~")).collect()
}

/// Whether so many pointers, of so many bytes in all, are too much to report problems at. Each problem has a copy of its
/// pointer, so a thousand of them under one very long key take a thousand times the text.
pub fn are_out_of_proportion(count: usize, bytes: usize) -> bool {
    const LONGEST_USUAL: usize = 256;
    bytes > (1 << 20) + count * LONGEST_USUAL
}
