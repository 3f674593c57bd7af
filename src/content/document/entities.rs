//! The entities of one section as compressed JSON, in parts that documents share.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

pub const MOST_IN_A_PART: usize = 512;
/// A part ends with the entity that takes its text past this.
const LARGEST_PART: usize = 256 << 10;

/// Some entities, one on each line, compressed as one LZ4 block.
#[derive(Debug)]
pub struct Part {
    pub count: usize,
    /// Of the text, with a line ending after each entity.
    pub size: usize,
    pub packed: Box<[u8]>,
    digest: OnceLock<[u8; 32]>,
}

impl Part {
    fn of(lines: &str, count: usize) -> Self {
        Self::stored(count, lines.len(), lz4_flex::block::compress(lines.as_bytes()).into())
    }

    /// The caller makes sure that the bytes are undamaged before their lines are read.
    pub fn stored(count: usize, size: usize, packed: Box<[u8]>) -> Self {
        Self { count, size, packed, digest: OnceLock::new() }
    }

    pub fn digest(&self) -> &[u8] {
        self.digest.get_or_init(|| {
            let lengths = [self.count, self.size].map(|length| (length as u64).to_le_bytes());
            Sha256::new().chain_update(lengths.as_flattened()).chain_update(&self.packed).finalize().into()
        })
    }

    pub fn lines(&self) -> String {
        let bytes = lz4_flex::block::decompress(&self.packed, self.size).ok();
        #[expect(clippy::expect_used, reason = "a part is made from text, or was checked as it was loaded")]
        bytes.and_then(|bytes| String::from_utf8(bytes).ok()).expect("a part holds text")
    }

    /// A smaller one is merged with its neighbours, so that edits do not crumble a section.
    fn is_worth_sharing(&self) -> bool {
        self.count >= MOST_IN_A_PART / 2 || self.size >= LARGEST_PART / 2
    }
}

#[derive(Clone, Debug, Default)]
pub struct Entities {
    parts: Vec<Arc<Part>>,
    /// For each part, the index past its last entity.
    ends: Vec<usize>,
}

/// An entity of a document, as the type that it was written from, or one that reads only some of its keys.
pub fn parsed<T: DeserializeOwned>(json: &str) -> T {
    #[expect(
        clippy::expect_used,
        reason = "an entity enters a document by being read as its type, and written from it"
    )]
    at_any_depth(json).expect("a document holds what its types have written")
}

/// A file may nest more deeply than serde_json allows, and its own parser has set the limit.
pub fn at_any_depth<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    let mut reader = serde_json::Deserializer::from_str(json);
    reader.disable_recursion_limit();
    T::deserialize(&mut reader)
}

impl Entities {
    pub fn count(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    pub fn parts(&self) -> &[Arc<Part>] {
        &self.parts
    }

    pub fn push_part(&mut self, part: Arc<Part>) {
        self.ends.push(self.count() + part.count);
        self.parts.push(part);
    }

    /// With each one's index.
    pub fn each(&self, mut visit: impl FnMut(usize, &str)) {
        for (part, end) in self.parts.iter().zip(&self.ends) {
            (end - part.count..).zip(part.lines().split_terminator('\n')).for_each(|(index, json)| visit(index, json));
        }
    }

    /// Only one part's are in memory at a time.
    pub fn parsed<T: DeserializeOwned>(&self) -> impl Iterator<Item = T> {
        self.parts.iter().flat_map(|part| part.lines().split_terminator('\n').map(parsed).collect::<Vec<T>>())
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { entities: self, unpacked: vec![None; self.parts.len()] }
    }

    /// For more than one, use a reader.
    pub fn get(&self, index: usize) -> Option<String> {
        self.reader().get(index).map(str::to_owned)
    }

    fn part_of(&self, index: usize) -> usize {
        self.ends.partition_point(|end| *end <= index)
    }
}

/// Reads entities in any order. It keeps the parts that it has unpacked.
pub struct Reader<'a> {
    entities: &'a Entities,
    /// Each with the span of every line.
    unpacked: Vec<Option<(String, Vec<Range<usize>>)>>,
}

impl Reader<'_> {
    pub fn get(&mut self, index: usize) -> Option<&str> {
        let (entities, place) = (self.entities, self.entities.part_of(index));
        let part = entities.parts.get(place)?;
        let (text, lines) = self.unpacked[place].get_or_insert_with(|| {
            let (text, mut start) = (part.lines(), 0);
            let lines = text.match_indices('\n').map(|(end, _)| std::mem::replace(&mut start, end + 1)..end).collect();
            (text, lines)
        });
        text.get(lines.get(index + part.count - entities.ends[place])?.clone())
    }

    /// As `get`, for one who reads in order: it lets go of the part before.
    pub fn get_next(&mut self, index: usize) -> Option<&str> {
        if let Some(before) = self.entities.part_of(index).checked_sub(1) {
            self.unpacked[before] = None;
        }
        self.get(index)
    }
}

#[derive(Default)]
pub struct Writer {
    done: Entities,
    lines: String,
    count: usize,
}

impl Writer {
    pub fn count(&self) -> usize {
        self.done.count() + self.count
    }

    /// The JSON has no line ending in it.
    pub fn push(&mut self, json: &str) {
        self.lines.extend([json, "\n"]);
        self.count += 1;
        if self.count == MOST_IN_A_PART || self.lines.len() >= LARGEST_PART {
            self.end_the_part();
        }
    }

    fn end_the_part(&mut self) {
        if self.count > 0 {
            self.done.push_part(Arc::new(Part::of(&self.lines, std::mem::take(&mut self.count))));
            self.lines.clear();
        }
    }

    /// Whole parts are shared, so this costs as the ends of the range do.
    pub fn copy(&mut self, from: &mut Reader, mut range: Range<usize>) {
        let entities = from.entities;
        while range.start < range.end.min(entities.count()) {
            let place = entities.part_of(range.start);
            let (part, end) = (&entities.parts[place], entities.ends[place]);
            if end - part.count == range.start && end <= range.end && part.is_worth_sharing() {
                self.end_the_part();
                self.done.push_part(part.clone());
            } else {
                for index in range.start..end.min(range.end) {
                    self.push(from.get(index).unwrap_or_default());
                }
            }
            range.start = end;
        }
    }

    pub fn finish(mut self) -> Entities {
        self.end_the_part();
        self.done
    }
}

impl<T: AsRef<str>> FromIterator<T> for Entities {
    fn from_iter<I: IntoIterator<Item = T>>(all: I) -> Self {
        let mut writer = Writer::default();
        all.into_iter().for_each(|json| writer.push(json.as_ref()));
        writer.finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thousand_edits_share_all_but_a_few_parts_each_and_do_not_crumble_the_list() {
        let mut numbers: Vec<usize> = (0..10_000).collect();
        let mut entities: Entities = numbers.iter().map(usize::to_string).collect();
        for edit in 0..1000 {
            // In turn: replace one, remove one, add one at the end.
            let index = if edit % 3 == 2 { numbers.len() } else { edit * 7919 % numbers.len() };
            let (removed, added) = (index..(index + 1).min(numbers.len()), Some(edit).filter(|_| edit % 3 != 1));
            let (mut writer, mut reader) = (Writer::default(), entities.reader());
            writer.copy(&mut reader, 0..index);
            added.iter().for_each(|number| writer.push(&number.to_string()));
            writer.copy(&mut reader, removed.end..numbers.len());
            numbers.splice(removed, added);
            let edited = writer.finish();
            let is_new = |part: &&Arc<Part>| !entities.parts.iter().any(|old| Arc::ptr_eq(old, part));
            assert!(edited.parts.iter().filter(is_new).count() <= 3);
            entities = edited;
        }
        assert_eq!(entities.parsed::<usize>().collect::<Vec<_>>(), numbers);
        assert!(entities.parts.len() < 30, "{}", entities.parts.len());
    }
}
