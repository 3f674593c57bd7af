//! `townclock publish`.

use std::path::PathBuf;

use super::{Failure, load, output};
use crate::check::Depth;
use crate::store::{Database, Published, Store, Unless};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    content: load::Content,
    /// The replicas' database, as postgres://user@host/name
    #[arg(long, env = "TOWNCLOCK_DB", hide_env_values = true, value_name = "URL")]
    to: PathBuf,
    /// Publish although that undoes edits made by RPC
    #[arg(long)]
    overwrite: bool,
    /// Publish nothing if there are warnings
    #[arg(long)]
    deny_warnings: bool,
}

pub async fn run(Arguments { content, to, overwrite, deny_warnings }: Arguments) -> Result<(), Failure> {
    let database @ Database::Postgres(_) = Database::from(to) else {
        return Err(Failure::Other(
            "--to takes a postgres:// URL; for an SQLite file, run `townclock migrate`".to_owned(),
        ));
    };
    let content = content.load_to(Depth::DryRun).await?;
    let town = &content.town;
    if deny_warnings && !town.warnings().is_empty() {
        return Err(Failure::Content(town.warnings().to_vec()));
    }
    output::to_stderr(&output::render(town.warnings()));
    let (summary, mut store) = (load::summary(town), Store::open(&database).await?);
    let published = store.publish(content, if overwrite { Unless::Nothing } else { Unless::Edited }).await;
    if let Ok(Published::New(revision)) = &published {
        store.keep_the_image_of(revision).await;
    }
    store.close().await;
    let (state, number) = match published? {
        Published::New(revision) => ("is now at", revision.number),
        Published::Already(number) => ("is up to date at", number),
    };
    output::to_stdout(&format!("{database} {state} revision {number}: {summary}\n"))
}
