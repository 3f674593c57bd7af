//! `townclock export`.

use std::path::PathBuf;

use clap::ValueEnum;
use serde_json::Value;

use super::{Failure, load, output};
use crate::source::{as_json, as_rows, document_of};
use crate::store::as_sql;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    content: load::Content,
    /// A sheet holds only the schedules
    #[arg(long, value_enum, default_value = "json")]
    format: Format,
    /// Write a seed folder with all of the content, rather than print. Beside a sheet, the rest is JSON
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Json,
    Csv,
    Sql,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    let mut document = document_of(&arguments.content.load().await?.project.document.definitions());
    let files = match arguments.format {
        Format::Json => vec![("town.json", as_json(&document))],
        Format::Sql => vec![("0001_town.sql", as_sql(&document).map_err(|error| Failure::Other(error.to_string()))?)],
        Format::Csv => {
            let schedules = document.as_object_mut().and_then(|sections| sections.shift_remove("schedules"));
            let sheet =
                output::as_csv(as_rows(schedules.as_ref().and_then(Value::as_array).map_or(&[], Vec::as_slice)))?;
            vec![("schedules.csv", output::BOM.to_owned() + &sheet), ("town.json", as_json(&document))]
        }
    };
    if let Some(folder) = arguments.out {
        return output::create_all(
            &files.iter().map(|(name, text)| (folder.join(name), text.as_bytes())).collect::<Vec<_>>(),
        );
    }
    if files.len() > 1 && document.as_object().is_some_and(|rest| rest.len() > 1) {
        output::to_stderr("note: a sheet holds only the schedules; --out DIR writes the rest beside it\n");
    }
    output::verbatim_to_stdout(&files[0].1)
}
