//! LibreOffice's workbooks. calamine gives their values but not their merges, and spells out every repeated cell.

use calamine::{Data, DataRef, Dimensions, Ods, OdsError, Reader};
use quick_xml::events::{BytesStart, Event};

use super::archive::Archive;
use super::tab::Tab;
use super::{MOST_KEPT, Refusal, damaged, encrypted, holds_too_much, is_for_people, too_large};

/// From A1 to the last filled row and column, in all tabs together.
const MOST_CELLS: u64 = 20_000_000;

pub fn read(archive: &Archive, text: &mut String) -> Result<(), Refusal> {
    if memchr::memmem::find(archive.part("META-INF/manifest.xml")?, b"encryption-data").is_some() {
        return Err(encrypted());
    }
    let merges = Survey::of(archive.part("content.xml")?)?.merges;
    let mut book = Ods::new(archive.bytes()).map_err(|error: OdsError| damaged(error))?;
    for (name, merges) in book.sheet_names().into_iter().zip(merges).filter(|(name, _)| !is_for_people(name)) {
        let (mut tab, cells) = (Tab::default(), book.worksheet_range(&name).map_err(damaged)?);
        let (top, left) = cells.start().unwrap_or_default();
        for (row, column, value) in cells.used_cells() {
            tab.push((top + row as u32, left + column as u32), &borrowed(value))?;
        }
        tab.write(&name, &merges, text)?;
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

/// A first reading, for the merges and for how much the repeats come to.
#[derive(Default)]
struct Survey {
    /// Those of each tab.
    merges: Vec<Vec<Dimensions>>,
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
        let (mut survey, mut reader) = (Self::default(), quick_xml::Reader::from_reader(xml));
        loop {
            match reader.read_event().map_err(damaged)? {
                Event::Start(element) | Event::Empty(element) => survey.enter(&element),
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
                self.merges.push(Vec::new());
            }
            "table:table-row" => {
                let end = self.rows.end.saturating_add(count(element, "table:number-rows-repeated"));
                (self.rows, self.column) = (self.rows.end..end, 0);
            }
            "table:table-cell" | "table:covered-table-cell" => self.enter_cell(element),
            "text:s" => self.add_text(count(element, "text:c").into()),
            _ => {}
        }
    }

    fn enter_cell(&mut self, cell: &BytesStart) {
        let (start, repeats) = ((self.rows.start, self.column), count(cell, "table:number-columns-repeated"));
        (self.column, self.copies) = (self.column.saturating_add(repeats), 0);
        let mut values = cell
            .attributes()
            .flatten()
            .filter(|it| it.key.0.starts_with("office:") || it.key.0 == "table:formula")
            .peekable();
        if values.peek().is_none() {
            return;
        }
        self.copies = u64::from(repeats) * self.rows.len() as u64;
        self.add_text(values.map(|it| it.value.len() as u64).sum());
        self.extent = (self.rows.end, self.extent.1.max(self.column));
        let last = |first: u32, attribute| first.saturating_add(count(cell, attribute).max(1) - 1);
        let end = (last(start.0, "table:number-rows-spanned"), last(start.1, "table:number-columns-spanned"));
        self.merges
            .last_mut()
            .into_iter()
            .for_each(|merges| merges.extend((end != start).then_some(Dimensions { start, end })));
    }
}
