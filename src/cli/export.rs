//! `townclock export`.

use std::path::PathBuf;

use clap::ValueEnum;

use super::{Failure, load, output, workbook};
use crate::source::{as_a_cell, as_json, document_of, tables_of};
use crate::store::as_sql;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    content: load::Content,
    /// `csv` holds only the schedules
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
    /// Write a seed folder with all of the content, rather than print. Beside a CSV, the rest is JSON. For `xlsx` it
    /// may name the workbook itself
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Json,
    Csv,
    Sql,
    Xlsx,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    let mut document = document_of(&arguments.content.load().await?.project.document.definitions());
    let files = match arguments.format {
        Format::Xlsx => {
            let Some(out) = arguments.out else {
                return Err(Failure::Other("a workbook is not printed; give --out DIR, or --out FILE.xlsx".to_owned()));
            };
            let path = if load::ends_in(&out, &["xlsx"]) { out } else { out.join(workbook::NAME) };
            return output::create_all(&[(path, &workbook::of(&document)?)]);
        }
        Format::Json => vec![("town.json", as_json(&document))],
        Format::Sql => vec![("0001_town.sql", as_sql(&document).map_err(|error| Failure::Other(error.to_string()))?)],
        Format::Csv => {
            let schedules = tables_of(&document).take(1).flat_map(|it| [it.headings].into_iter().chain(it.rows));
            let sheet = output::as_csv(schedules.map(|row| row.into_iter().map(|cell| as_a_cell(&cell))))?;
            document.as_object_mut().map(|sections| sections.shift_remove("schedules"));
            vec![("schedules.csv", output::BOM.to_owned() + &sheet), ("town.json", as_json(&document))]
        }
    };
    if let Some(folder) = arguments.out {
        return output::create_all(
            &files.iter().map(|(name, text)| (folder.join(name), text.as_bytes())).collect::<Vec<_>>(),
        );
    }
    if files.len() > 1 && document.as_object().is_some_and(|rest| rest.len() > 1) {
        output::to_stderr("note: a CSV holds only the schedules; --out DIR writes the rest beside it\n");
    }
    output::verbatim_to_stdout(&files[0].1)
}
