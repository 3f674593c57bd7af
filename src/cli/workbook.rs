//! A town as an `.xlsx` workbook that is ready to edit.

use rust_xlsxwriter::{Color, DataValidation, Format, Formula, Workbook, Worksheet, XlsxError};
use serde_json::Value;

use super::Failure;
use crate::check::ACTIVITY_TABLE;
use crate::problem::quoted;
use crate::source::{Table, as_a_cell, tables_of};

/// What a seed folder calls it.
pub const NAME: &str = "main.town.xlsx";

/// Drop-down lists reach this far below the last row.
const SPARE_ROWS: u32 = 1000;
const LAST_ROW: u32 = 1_048_575;

/// For a heading, the tab whose first column its list offers.
const LISTED_IN: [(&[&str], &str); 5] = [
    (&["location", "home", "work", "from", "to", "owner:home", "owner:work"], "Locations"),
    (&["npc", "owner:npc"], "NPCs"),
    (&["schedule", "extend"], "Schedules"),
    (&["chain", "otherwise", "finally"], "Chains"),
    (&["needs"], "Needs"),
];

pub fn of(document: &Value) -> Result<Vec<u8>, Failure> {
    let (tables, mut workbook): (Vec<Table>, _) = (tables_of(document).collect(), Workbook::new());
    for table in &tables {
        write(table, workbook.add_worksheet(), &tables, document).map_err(|error| {
            let tab = quoted(table.title);
            Failure::Other(format!("a workbook cannot hold the tab {tab} ({error}); export this town as JSON"))
        })?;
    }
    workbook.save_to_buffer().map_err(|error| Failure::Other(format!("cannot make the workbook: {error}")))
}

fn write(table: &Table, tab: &mut Worksheet, all: &[Table], document: &Value) -> Result<(), XlsxError> {
    // In a column of text, a spreadsheet takes nothing that is typed for a formula, a date or a number.
    let (text, plain) = (Format::new().set_num_format("@"), Format::new());
    let bold = text.clone().set_bold().set_background_color(Color::RGB(0xE8EEF4));
    tab.set_name(table.title)?.set_freeze_panes(1, 1)?;
    for ((column, heading), is_a_number) in (0..).zip(&table.headings).zip(&table.are_numbers) {
        let cells = || (1..).zip(&table.rows).map(|(row, cells)| (row, &cells[usize::from(column)]));
        let width = cells().map(|(_, cell)| cell).chain([heading]).map(|it| it.chars().count()).max().unwrap_or(0);
        tab.set_column_format(column, if *is_a_number { &plain } else { &text })?;
        tab.set_column_width(column, (width + 3).clamp(12, 40) as f64)?;
        tab.write_string_with_format(0, column, heading, &bold)?;
        for (row, cell) in cells().filter(|(_, cell)| !cell.is_empty()) {
            // A spreadsheet keeps 15 digits.
            match cell.parse::<f64>().ok().filter(|_| *is_a_number && cell.len() <= 15) {
                Some(number) => tab.write_number(row, column, number),
                None if cell.starts_with(['#', '\'']) => {
                    tab.write_string_with_format(row, column, as_a_cell(cell), &text)
                }
                None => tab.write_string_with_format(row, column, cell, &text),
            }?;
        }
        if let Some(list) = drop_down(table, heading, all, document) {
            let last_row = (table.rows.len() as u32 + SPARE_ROWS).min(LAST_ROW);
            // It offers, and does not forbid: `check` knows `@home`, and what other files declare.
            tab.add_data_validation(1, column, last_row, column, &list.show_error_message(false))?;
        }
    }
    Ok(())
}

/// None also where the words are too many for a list.
fn drop_down(table: &Table, heading: &str, all: &[Table], document: &Value) -> Option<DataValidation> {
    let built_in = || ACTIVITY_TABLE.iter().map(|activity| activity.id.as_str());
    let entities = |section: &str| document[section].as_array().into_iter().flatten();
    let words: Vec<&str> = match heading {
        "activity" => built_in().chain(entities("activities").filter_map(|it| it["id"].as_str())).collect(),
        "like" => built_in().collect(),
        "arrive_by" | "once" | "one_way" | "wait" | "portable" | "requires_reservation" | "endpoint:keeps_progress" => {
            vec!["yes", "no"]
        }
        "choose" => vec!["random", "nearest"],
        "yields_to_needs" => vec!["never", "critical", "always"],
        _ if let Some(fact) = heading.strip_prefix("fact:") => entities("facts").find(|it| it["id"] == fact)?["values"]
            .as_array()?
            .iter()
            .filter_map(Value::as_str)
            .collect(),
        _ => {
            let (_, title) = LISTED_IN.iter().find(|(headings, _)| headings.contains(&heading))?;
            let is_its_own = *title == table.title && table.headings[0] == heading;
            let rows = all.iter().find(|it| it.title == *title).filter(|_| !is_its_own)?.rows.len() as u32;
            let last = (rows + SPARE_ROWS).min(LAST_ROW);
            return Some(DataValidation::new().allow_list_formula(Formula::new(format!("{title}!$A$2:$A${last}"))));
        }
    };
    let words: Vec<&str> =
        words.into_iter().filter(|word| !word.contains([',', '"']) && as_a_cell(word) == *word).collect();
    DataValidation::new().allow_list_strings(&words).ok()
}
