//! `townclock migrate`.

use std::path::PathBuf;

use super::{Failure, load, output};
use crate::store::{self, Database, Replay, Seeds};

#[derive(clap::Args)]
pub struct Arguments {
    /// The SQLite database, which is created if it is missing
    #[arg(long, env = "TOWNCLOCK_DB", value_name = "FILE")]
    db: PathBuf,
    /// The folder of numbered .sql and .json seeds
    #[arg(long, env = "TOWNCLOCK_SEEDS", value_name = "DIR")]
    seeds: PathBuf,
    /// Empty the content tables and apply every seed afresh
    #[arg(long)]
    rebuild: bool,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    let database = Database::from(arguments.db);
    let replay = if arguments.rebuild { Replay::All } else { Replay::Pending };
    let migrated = store::migrate(&database, &Seeds::read(&arguments.seeds)?, replay).await?;
    let town = &migrated.revision.town;
    output::to_stderr(&output::render(town.warnings()));
    let applied: String = migrated.applied.iter().map(|name| format!("applied {name}\n")).collect();
    let state = if migrated.is_new_revision { "is now at" } else { "is up to date at" };
    output::to_stdout(&format!(
        "{applied}{database} {state} revision {}: {}\n",
        migrated.revision.number,
        load::summary(town)
    ))
}
