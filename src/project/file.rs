//! One JSON file or sheet, read once: parsed, held to the contract, and spelt as documents are.

use std::ops::Range;

use serde_json::{Map, Value};

use super::Workers;
use crate::check::{EntityReader, Findings, Origin};
use crate::content::document::{Document, Entities, MOST_IN_A_PART, Section, Writer};
use crate::problem::{At, Problem};
use crate::source::{Placed, Shape, SheetContent, Source, Spellings};

/// Its entities without what the contract refuses, and what is wrong with them that needs no other file to tell.
pub struct File {
    pub document: Document,
    pub findings: Findings,
    /// The NPCs to which a sheet only gives a schedule. In pointers, they come after those of the document.
    pub followers: Entities,
}

impl File {
    /// None if the text is beyond reading. Also gives the problems of the text, each at its line.
    /// A sheet's words are left as they were typed.
    pub fn read(source: &Source, names_blocks: bool, workers: Workers) -> (Option<Self>, Vec<Problem>) {
        if source.is_sheet() {
            let (content, problems) = source.parse_sheet();
            return (content.map(|it| Self::of_a_sheet(it, &Spellings::default(), names_blocks)), problems);
        }
        Self::of_json(source, names_blocks, workers)
    }

    pub fn of_json(source: &Source, names_blocks: bool, workers: Workers) -> (Option<Self>, Vec<Problem>) {
        let (file, problems) = Self::parsed(source, names_blocks, workers);
        let is_empty = |file: &Self| Section::ALL.into_iter().all(|it| file.document.sections[it].count() == 0);
        let has_no_content = file.as_ref().is_none_or(|file| is_empty(file) && !file.findings.problems.is_empty());
        match (has_no_content && source.shape == Shape::Whole).then(|| source.other_format()).flatten() {
            Some(problem) => (None, vec![problem]),
            None => (file, problems),
        }
    }

    fn parsed(source: &Source, names_blocks: bool, workers: Workers) -> (Option<Self>, Vec<Problem>) {
        let origin = if matches!(source.shape, Shape::Entity { .. }) { Origin::Request } else { Origin::File };
        let reader = || EntityReader::new(origin, names_blocks);
        if source.shape == Shape::Whole
            && let Some((file, problems)) = Self::entity_by_entity(source, &reader, workers)
        {
            return (Some(file), source.place(problems));
        }
        let (document, problems) = source.parse_content();
        (document.map(|document| Self::of_a_value(document, reader())), problems)
    }

    /// Its words are spelt as `spellings` has them.
    pub fn of_a_sheet(mut content: SheetContent, spellings: &Spellings, names_blocks: bool) -> Self {
        content.document.as_object_mut().into_iter().for_each(|sections| spellings.forgive(sections));
        let mut file = Self::of_a_value(content.document, EntityReader::new(Origin::File, names_blocks));
        let npcs = std::mem::take(&mut file.document.sections[Section::Npcs]);
        let part = |indexes| {
            let mut part = Writer::default();
            part.copy(&mut npcs.reader(), indexes);
            part.finish()
        };
        let declared = npcs.count() - content.followers;
        (file.document.sections[Section::Npcs], file.followers) = (part(0..declared), part(declared..npcs.count()));
        file
    }

    /// None if the text has a fault of syntax, which a parser of the whole of it explains best.
    fn entity_by_entity(
        source: &Source,
        new_reader: &(impl Fn() -> EntityReader + Sync),
        workers: Workers,
    ) -> Option<(Self, Vec<Placed>)> {
        let mut reader = new_reader();
        let (mut document, mut frame, mut problems) = (Document::default(), Map::new(), Vec::new());
        let mut parse = |span, at: At| source.parse_part(span, at, &mut problems);
        for member in source.outline()? {
            let (at, mut entities) = (At::ROOT.key(&member.key), Writer::default());
            match (member.key.parse::<Section>(), member.entries) {
                (Ok(section), Some(spans)) if section.is_a_list() => {
                    let chunks: Vec<_> = spans.chunks(MOST_IN_A_PART).collect();
                    let read = workers.map(&chunks, |spans| faultless(source, section, spans, new_reader()));
                    for (spans, read) in chunks.into_iter().zip(read) {
                        if let Some(read) = read {
                            entities.copy(&mut read.reader(), 0..read.count());
                            continue;
                        }
                        for span in spans {
                            let index = entities.count();
                            let json = match reader.text(section, index, &source.text[span.clone()]) {
                                Some(json) => json,
                                None => reader.value(section, index, parse(span.clone(), at.index(index))?)?,
                            };
                            entities.push(&json);
                        }
                    }
                    document.sections[section] = entities.finish();
                }
                (Ok(section), _) if !section.is_a_list() => {
                    let json = reader.text(section, 0, &source.text[member.value.clone()]);
                    let json = if json.is_some() { json } else { reader.value(section, 0, parse(member.value, at)?) };
                    document.sections[section] = json.into_iter().collect();
                }
                _ => _ = frame.insert(member.key.clone(), parse(member.value, at)?),
            }
        }
        Some((Self::framed(document, frame.into(), reader), problems))
    }

    pub fn of_a_value(mut frame: Value, mut reader: EntityReader) -> Self {
        let mut document = Document::default();
        for section in Section::ALL {
            let entities = match frame.get_mut(section.name()) {
                Some(Value::Array(list)) if section.is_a_list() => std::mem::take(list),
                Some(_) if !section.is_a_list() => {
                    Vec::from_iter(frame.as_object_mut().and_then(|keys| keys.shift_remove(section.name())))
                }
                _ => continue,
            };
            let read = entities.into_iter().enumerate().filter_map(|(index, it)| reader.value(section, index, it));
            document.sections[section] = read.collect();
        }
        Self::framed(document, frame, reader)
    }

    /// `frame` is what the file has besides its entities.
    fn framed(mut document: Document, frame: Value, mut reader: EntityReader) -> Self {
        document.states_its_format = reader.frame(frame);
        Self { document, findings: reader.findings, followers: Entities::default() }
    }

    /// The sections in which the contract has refused something.
    pub fn flawed(&self) -> impl Iterator<Item = Section> {
        self.findings.problems.iter().filter_map(|problem| problem.pointer.split('/').nth(1)?.parse().ok())
    }
}

/// None unless all of these entities are plain JSON with nothing to report.
fn faultless(source: &Source, section: Section, spans: &[Range<usize>], mut reader: EntityReader) -> Option<Entities> {
    let entities: Option<Entities> =
        spans.iter().map(|span| reader.text(section, 0, &source.text[span.clone()])).collect();
    entities.filter(|_| reader.findings.problems.is_empty())
}
