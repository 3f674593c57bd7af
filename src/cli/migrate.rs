//! `townclock migrate`, with `new` and `status`.

use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use chrono::{DateTime, Datelike, Timelike};

use super::{Failure, load, output};
use crate::check::Depth;
use crate::problem::quoted;
use crate::project::{Seed, Seeds};
use crate::store::{self, Database, Replay};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// The SQLite database, which is created if it is missing
    #[arg(long, global = true, env = "TOWNCLOCK_DB", hide_env_values = true, value_name = "FILE")]
    db: Option<PathBuf>,
    /// The seed folder
    #[arg(long, global = true, env = "TOWNCLOCK_SEEDS", value_name = "DIR", default_value = "seeds")]
    seeds: PathBuf,
    /// Empty the content tables and apply every seed afresh
    #[arg(long)]
    rebuild: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Start a seed whose number is the time now
    New {
        /// Such as `harvest_fair`. It is SQL unless it ends in .json or .csv
        name: String,
    },
    /// List which seeds the database has applied, and change nothing
    Status,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    let database =
        arguments.db.map(Database::from).ok_or_else(|| Failure::Other("name the database with --db FILE".to_owned()));
    match arguments.command {
        Some(_) if arguments.rebuild => Err(Failure::Other("--rebuild does not go with `new` or `status`".to_owned())),
        Some(Command::New { name }) => start_seed(&arguments.seeds, &name),
        Some(Command::Status) => show_status(&database?, &Seeds::read(&arguments.seeds)?).await,
        None => {
            apply(
                &database?,
                &Seeds::read(&arguments.seeds)?,
                if arguments.rebuild { Replay::All } else { Replay::Pending },
            )
            .await
        }
    }
}

async fn apply(database: &Database, seeds: &Seeds, replay: Replay) -> Result<(), Failure> {
    let (mut store, migrated) = store::migrate(database, seeds, replay, Depth::Warnings).await?;
    store.keep_the_image_of(&migrated.revision).await;
    store.close().await;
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

async fn show_status(database: &Database, seeds: &Seeds) -> Result<(), Failure> {
    let standing = store::standing(database, seeds).await?;
    output::to_stdout(&standing.files.iter().map(|(name, state)| format!("{state:9} {name}\n")).collect::<String>())?;
    if standing.conflicts.is_empty() { Ok(()) } else { Err(Failure::Content(standing.conflicts)) }
}

fn start_seed(folder: &Path, name: &str) -> Result<(), Failure> {
    let has_an_ending = load::ends_in(Path::new(name), &["sql", "json", "csv"]);
    let (stem, ending) = name.rsplit_once('.').filter(|_| has_an_ending).unwrap_or((name, "sql"));
    let words: Vec<&str> =
        stem.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() {
        return Err(Failure::Other(format!("{} has no letters; name the change, such as harvest_fair", quoted(name))));
    }
    // A clock that is behind must not put it before a seed that may be applied.
    let number = timestamp().max(Seeds::last_number(folder).map_or(0, |last| last + 1));
    let file_name = format!("{number}_{}.{ending}", words.join("_"));
    output::create(&folder.join(&file_name), Seed::template(&file_name).as_bytes())
}

/// The time in UTC, as digits from the year to the second.
fn timestamp() -> i64 {
    #[expect(clippy::disallowed_methods, reason = "it names a file, and is no game time")]
    let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let now = DateTime::from_timestamp(seconds as i64, 0).unwrap_or_default();
    [now.month(), now.day(), now.hour(), now.minute(), now.second()]
        .into_iter()
        .fold(now.year().into(), |all: i64, part| all * 100 + i64::from(part))
}
