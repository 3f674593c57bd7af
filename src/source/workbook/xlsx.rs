//! Excel's workbooks, one cell at a time, so that empty cells take no room.

use calamine::{DataRef, Reader, SheetType, Xlsx};

use super::archive::Archive;
use super::tab::Tab;
use super::{Refusal, UNCALCULATED, damaged, is_for_people};

pub fn read(archive: &Archive, text: &mut String) -> Result<(), Refusal> {
    let mut book = Xlsx::new(archive.bytes()).map_err(damaged)?;
    let sheets = book.sheets_metadata().iter().filter(|it| it.typ == SheetType::WorkSheet && !is_for_people(&it.name));
    for name in sheets.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        let merges =
            if archive.has_merges { book.merge_cells_by_sheet_name(&name).map_err(damaged)? } else { Vec::new() };
        let (mut tab, mut cells) = (Tab::default(), book.worksheet_cells_reader(&name).map_err(damaged)?);
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(damaged)? {
            let has_no_result = cell.formula.is_some() && cell.value == DataRef::Empty;
            tab.push(cell.pos, if has_no_result { &DataRef::SharedString(UNCALCULATED) } else { &cell.value })?;
        }
        tab.write(&name, &merges, text)?;
    }
    Ok(())
}
