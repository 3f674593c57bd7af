//! Excel's workbooks, one cell at a time, so that empty cells take no room.

use std::collections::HashSet;

use calamine::{DataRef, Reader, SheetType, Style, Xlsx, XlsxError};

use super::archive::{Archive, Bytes};
use super::tab::Tab;
use super::values::percentage;
use super::{Refusal, UNCALCULATED, damaged, is_for_people};

pub fn read(archive: &Archive, text: &mut String) -> Result<(), Refusal> {
    let mut book = Xlsx::new(archive.bytes()).map_err(damaged)?;
    let sheets = book.sheets_metadata().iter().filter(|it| it.typ == SheetType::WorkSheet && !is_for_people(&it.name));
    for name in sheets.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        let merges =
            if archive.has_merges { book.merge_cells_by_sheet_name(&name).map_err(damaged)? } else { Vec::new() };
        let percentages = percentages(&mut book, &name).map_err(damaged)?;
        let (mut tab, mut cells) = (Tab::default(), book.worksheet_cells_reader(&name).map_err(damaged)?);
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            let value = match cell.value {
                DataRef::Empty if cell.formula.is_some() => DataRef::SharedString(UNCALCULATED),
                DataRef::Float(share) if percentages.contains(&cell.pos) => percentage(share),
                value => value,
            };
            tab.push(cell.pos, &value)?;
        }
        tab.write(&name, &merges, text)?;
    }
    Ok(())
}

/// The numbers that are shown as such. The tab is read for them only if the workbook has that format.
fn percentages(book: &mut Xlsx<Bytes>, tab: &str) -> Result<HashSet<(u32, u32)>, XlsxError> {
    let (mut cells, mut found) = (book.worksheet_cells_reader(tab)?, HashSet::new());
    let is_one = |style: &Style| style.number_format.as_ref().is_some_and(|it| it.format_code.ends_with("0%"));
    let styles: Vec<bool> = cells.styles().iter().map(is_one).collect();
    if styles.contains(&true) {
        while let Some((cell, style)) = cells.next_cell_with_style_id()? {
            let is_a_number = matches!(cell.get_value(), DataRef::Float(_));
            found.extend((is_a_number && styles.get(style) == Some(&true)).then(|| cell.get_position()));
        }
    }
    Ok(found)
}
