//! `townclock backup`.

use std::path::PathBuf;

use super::{Failure, output};
use crate::problem::counted;
use crate::store::{Database, Store};

#[derive(clap::Args)]
pub struct Arguments {
    /// The database, which a server may be using
    #[arg(long, env = "TOWNCLOCK_DB", hide_env_values = true, value_name = "FILE")]
    db: PathBuf,
    /// The copy to write. No file is written over
    #[arg(value_name = "COPY")]
    copy: PathBuf,
}

pub async fn run(Arguments { db, copy }: Arguments) -> Result<(), Failure> {
    if copy.symlink_metadata().is_ok() {
        return Err(Failure::Other(format!("{} is there already; name a new file", copy.display())));
    }
    if let Database::Postgres(_) = Database::from(db.clone()) {
        return Err(Failure::Other(
            "this copies an SQLite file; back up PostgreSQL with its own tools, such as pg_dump".to_owned(),
        ));
    }
    let mut store = Store::open_to_read(&Database::File(db)).await?;
    let worlds = store.back_up(&copy).await;
    store.close().await;
    output::to_stdout(&format!(
        "wrote {}, with the content and {}\n",
        copy.display(),
        counted(worlds? as usize, "world")
    ))
}
