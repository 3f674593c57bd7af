//! LibreOffice's workbooks. calamine gives their values but not their merges or formats, and spells out repeated cells.

use std::collections::HashSet;

use calamine::{Data, DataRef, Dimensions, Ods, Reader};
use quick_xml::events::{BytesStart, Event};

use super::archive::Archive;
use super::tab::Tab;
use super::values::percentage;
use super::{MOST_KEPT, Refusal, UNCALCULATED, damaged, encrypted, holds_too_much, is_for_people, too_large};

/// From A1 to the last filled row and column, in all tabs together.
const MOST_CELLS: u64 = 20_000_000;

pub fn read(archive: &Archive, text: &mut String) -> Result<(), Refusal> {
    if memchr::memmem::find(archive.part("META-INF/manifest.xml")?, b"encryption-data").is_some() {
        return Err(encrypted());
    }
    let tabs = Survey::of(archive.part("content.xml")?)?.tabs;
    let mut book = Ods::new(archive.bytes()).map_err(damaged)?;
    for (name, notes) in book.sheet_names().into_iter().zip(tabs).filter(|(name, _)| !is_for_people(name)) {
        let (mut tab, cells) = (Tab::default(), book.worksheet_range(&name).map_err(damaged)?);
        let (top, left) = cells.start().unwrap_or_default();
        for (row, column, value) in cells.used_cells() {
            let position = (top + row as u32, left + column as u32);
            match value {
                Data::Float(share) if notes.percentages.contains(&position) => tab.push(position, &percentage(*share)),
                _ => tab.push(position, &borrowed(value)),
            }?;
        }
        notes.uncalculated.into_iter().try_for_each(|it| tab.push(it, &DataRef::SharedString(UNCALCULATED)))?;
        tab.write(&name, &notes.merges, text)?;
    }
    Ok(())
}

fn borrowed(value: &Data) -> DataRef<'_> {
    match value {
        Data::Int(number) => DataRef::Int(*number),
        Data::Float(number) => DataRef::Float(*number),
        Data::String(text) => DataRef::SharedString(text),
        Data::Bool(flag) => DataRef::Bool(*flag),
        Data::DateTime(moment) => DataRef::DateTime(*moment),
        Data::DateTimeIso(text) => DataRef::DateTimeIso(text.clone()),
        Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}

/// Of cells that repeat, only the first is noted, which is enough for a message.
#[derive(Default)]
struct Notes {
    merges: Vec<Dimensions>,
    percentages: HashSet<(u32, u32)>,
    uncalculated: Vec<(u32, u32)>,
}

/// A first reading, for what calamine leaves out and for how much the repeats come to.
#[derive(Default)]
struct Survey {
    tabs: Vec<Notes>,
    /// The cell that is being read has a formula, and has shown no result so far.
    lacks_a_result: bool,
    rows: std::ops::Range<u32>,
    column: u32,
    /// The rows and columns up to the last filled ones, of this tab.
    extent: (u32, u32),
    cells_of_earlier_tabs: u64,
    /// How often the cell that is being read is repeated, if it is filled.
    copies: u64,
    bytes: u64,
}

fn count(element: &BytesStart, attribute: &str) -> u32 {
    element.try_get_attribute(attribute).ok().flatten().and_then(|it| it.value.parse().ok()).unwrap_or(1)
}

impl Survey {
    fn of(xml: &[u8]) -> Result<Self, Refusal> {
        let (mut survey, mut reader, mut depth) = (Self::default(), quick_xml::Reader::from_reader(xml), 0_usize);
        loop {
            match reader.read_event().map_err(damaged)? {
                Event::Start(element) => {
                    depth += 1;
                    survey.enter(&element);
                }
                Event::Empty(element) => survey.enter(&element),
                Event::End(_) => depth = depth.saturating_sub(1),
                Event::Eof if depth > 0 => return Err(damaged("its content is cut short")),
                Event::Text(text) => survey.add_text(text.len() as u64),
                Event::Eof => return Ok(survey),
                _ => {}
            }
            if survey.cells() > MOST_CELLS {
                return Err(too_large(&format!("its tabs span more than {} million cells", MOST_CELLS / 1_000_000)));
            } else if survey.bytes > MOST_KEPT as u64 {
                return Err(holds_too_much());
            }
        }
    }

    fn cells(&self) -> u64 {
        self.cells_of_earlier_tabs.saturating_add(u64::from(self.extent.0) * u64::from(self.extent.1))
    }

    fn add_text(&mut self, length: u64) {
        self.bytes = self.bytes.saturating_add(length.saturating_mul(self.copies));
    }

    fn enter(&mut self, element: &BytesStart) {
        match element.name().0 {
            "table:table" => {
                (self.cells_of_earlier_tabs, self.extent, self.rows) = (self.cells(), (0, 0), 0..0);
                self.tabs.push(Notes::default());
            }
            "table:table-row" => {
                let end = self.rows.end.saturating_add(count(element, "table:number-rows-repeated"));
                (self.rows, self.column) = (self.rows.end..end, 0);
            }
            "table:table-cell" | "table:covered-table-cell" => self.enter_cell(element),
            "text:p" if std::mem::take(&mut self.lacks_a_result) => {
                _ = self.tabs.last_mut().map(|it| it.uncalculated.pop())
            }
            "text:s" => self.add_text(count(element, "text:c").into()),
            _ => {}
        }
    }

    fn enter_cell(&mut self, cell: &BytesStart) {
        let (start, repeats) = ((self.rows.start, self.column), count(cell, "table:number-columns-repeated"));
        (self.column, self.copies, self.lacks_a_result) = (self.column.saturating_add(repeats), 0, false);
        let is_content = |key: &str| key.starts_with("office:") || key == "table:formula";
        let content: Vec<_> = cell.attributes().flatten().filter(|it| is_content(it.key.0)).collect();
        let Some(notes) = self.tabs.last_mut().filter(|_| !content.is_empty()) else { return };
        self.lacks_a_result = content.iter().all(|it| it.key.0 == "table:formula");
        notes.uncalculated.extend(self.lacks_a_result.then_some(start));
        notes.percentages.extend(content.iter().any(|it| it.value == "percentage").then_some(start));
        let last = |first: u32, attribute| first.saturating_add(count(cell, attribute).max(1) - 1);
        let end = (last(start.0, "table:number-rows-spanned"), last(start.1, "table:number-columns-spanned"));
        notes.merges.extend((end != start).then_some(Dimensions { start, end }));
        self.copies = u64::from(repeats) * self.rows.len() as u64;
        self.add_text(content.iter().map(|it| it.value.len() as u64).sum());
        self.extent = (self.rows.end, self.extent.1.max(self.column));
    }
}
