//! `townclock backup`.

use std::path::PathBuf;

use super::{Failure, output};
use crate::problem::counted;
use crate::store::{Database, Store};

#[derive(clap::Args)]
pub struct Arguments {
    /// The database, which a server may be using
    #[arg(long, env = "TOWNCLOCK_DB", value_name = "FILE")]
    db: PathBuf,
    /// The copy to write. No file is written over
    #[arg(value_name = "COPY")]
    copy: PathBuf,
}

pub async fn run(Arguments { db, copy }: Arguments) -> Result<(), Failure> {
    if copy.symlink_metadata().is_ok() {
        return Err(Failure::Other(format!("{} is there already; name a new file", copy.display())));
    }
    let mut store = Store::open(&Database::File(db)).await?;
    let worlds = store.back_up(&copy).await;
    store.close().await;
    output::to_stdout(&format!(
        "wrote {}, with the content and {}\n",
        copy.display(),
        counted(worlds? as usize, "world")
    ))
}
