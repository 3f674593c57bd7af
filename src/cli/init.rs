//! `townclock init`.

use std::path::PathBuf;

use super::{Failure, output};
use crate::check::{SCHEMA_ENDING, SCHEMAS};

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
}

pub fn run(Arguments { folder }: Arguments) -> Result<(), Failure> {
    // A game's repository may well have editor settings of its own.
    let is_wanted = |path: &str| !(path.starts_with(".vscode") && folder.join(path).exists());
    let own = FILES.iter().filter(|(path, _)| is_wanted(path)).map(|(path, text)| (folder.join(path), text.as_bytes()));
    let for_editors =
        |name| Some((folder.join(format!("schemas/{name}{SCHEMA_ENDING}")), SCHEMAS.text(name)?.as_bytes()));
    let schemas = ["content", "scenario"].into_iter().filter_map(for_editors);
    output::create_all(&own.chain(schemas).collect::<Vec<_>>())?;
    output::to_stdout("In that folder, try `townclock check seeds` and `townclock timeline seeds --npc ada`.\n")
}
