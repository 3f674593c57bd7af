//! `townclock init`.

use std::path::PathBuf;

use super::{Failure, output, workbook};
use crate::check::{Depth, SCHEMA_ENDING, SCHEMAS};
use crate::project::{Builder, Seeds, Workers};
use crate::source::document_of;
use crate::store::StoreError;

macro_rules! starter {
    ($($path:literal from $file:literal,)*) => { [$(($path, include_str!(concat!("../../starter/", $file)))),*] };
}

const FILES: [(&str, &str); 5] = starter![
    "seeds/town.json" from "seeds/town.json",
    "seeds/schedules.csv" from "seeds/schedules.csv",
    "scenarios/a_day.json" from "scenarios/a_day.json",
    ".vscode/settings.json" from "vscode-settings.json",
    ".github/workflows/townclock.yml" from "github-workflow.yml",
];

#[derive(clap::Args)]
pub struct Arguments {
    /// Where to put the files. It may have others, and none is written over
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Keep the town in one workbook, rather than in JSON and CSV
    #[arg(long)]
    workbook: bool,
}

fn is_a_seed(path: &str) -> bool {
    path.starts_with("seeds/")
}

fn starter_workbook() -> Result<Vec<u8>, Failure> {
    let files = FILES.iter().filter(|(path, _)| is_a_seed(path)).map(|(path, text)| ((*path).into(), (*text).into()));
    let built =
        Seeds::without_sql(files).and_then(|it| Builder::build(&it, Depth::Errors, u64::MAX, Workers::THIS_THREAD));
    workbook::of(&document_of(&built.map_err(StoreError::Content)?.project.document.definitions()))
}

pub fn run(Arguments { folder, workbook }: Arguments) -> Result<(), Failure> {
    let workbook = workbook.then(starter_workbook).transpose()?;
    // A game's repository may well have editor settings of its own.
    let is_kept = |path: &str| path.starts_with(".vscode") && folder.join(path).exists();
    let is_wanted = |path: &str| !(is_kept(path) || is_a_seed(path) && workbook.is_some());
    let town = workbook.iter().map(|bytes| (folder.join("seeds").join(workbook::NAME), &bytes[..]));
    let own = FILES.iter().filter(|(path, _)| is_wanted(path)).map(|(path, text)| (folder.join(path), text.as_bytes()));
    let for_editors =
        |name| Some((folder.join(format!("schemas/{name}{SCHEMA_ENDING}")), SCHEMAS.text(name)?.as_bytes()));
    let schemas = ["content", "scenario"].into_iter().filter_map(for_editors);
    output::create_all(&town.chain(own).chain(schemas).collect::<Vec<_>>())?;
    output::to_stdout("In that folder, try `townclock check seeds` and `townclock timeline seeds --npc ada`.\n")
}
