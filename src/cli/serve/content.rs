//! The content that a server starts with.

use super::Arguments;
use crate::check::Depth;
use crate::cli::{Failure, load};
use crate::project::{Project, Seeds};
use crate::server::{self, Revisions};
use crate::source::Source;
use crate::store::{self, Database, Published, Replay, Revision, Store, StoreError, Unless};

pub enum FirstContent {
    Database,
    Seeds(Seeds),
    /// Watched seeds that cannot even be read.
    Broken(StoreError),
}

impl FirstContent {
    pub fn of(arguments: &Arguments, database: &Database) -> Result<Self, Failure> {
        let refusal = |message: &str| Err(Failure::Other(message.to_owned()));
        match (&arguments.seeds, arguments.demo, database) {
            (Some(_), true, _) => refusal("--demo has seeds of its own; leave out --seeds"),
            (_, _, Database::Postgres(_)) if arguments.watch => {
                refusal("--watch is for SQLite; give replicas new content with `townclock publish`")
            }
            (Some(folder), false, _) => match Seeds::read(folder) {
                Err(error @ StoreError::Content(_)) if arguments.watch => Ok(Self::Broken(error)),
                seeds => Ok(Self::Seeds(seeds?)),
            },
            (None, true, _) => Ok(Self::Seeds(Seeds::sample_town()?)),
            (None, false, Database::Memory) => {
                refusal("there is nothing to serve; give --seeds DIR, --db FILE or --demo")
            }
            (None, false, _) => Ok(Self::Database),
        }
    }

    pub fn has_seeds(&self) -> bool {
        !matches!(self, Self::Database)
    }

    pub async fn load(self, arguments: &Arguments, database: &Database) -> Result<Revisions, StoreError> {
        let loaded = match (self, database) {
            (Self::Database, _) => newest(Store::open(database).await?).await,
            (Self::Seeds(seeds), Database::Postgres(_)) => publish(&seeds, database, arguments.demo).await,
            (Self::Seeds(seeds), _) => migrate(&seeds, database, arguments.watch).await,
            (Self::Broken(error), _) => Err(error),
        };
        match loaded {
            Ok((revision, store)) => {
                server::log_problems(revision.town.warnings());
                tracing::info!("serving revision {}: {}", revision.number, load::summary(&revision.town));
                Ok(Revisions::new(revision, store))
            }
            Err(error @ StoreError::Content(_)) if arguments.watch => {
                // A seed that is stuck past its budget keeps a file locked, and is then the cause to report.
                let (revision, store) = match last_sound(database).await {
                    Ok(loaded) => loaded,
                    Err(other) => {
                        tracing::error!("{other}");
                        return Err(error);
                    }
                };
                let revisions = Revisions::new(revision, store);
                server::note_refusal(error, &revisions);
                Ok(revisions)
            }
            Err(error) => Err(error),
        }
    }
}

type Loaded = Result<(Revision, Store), StoreError>;

async fn newest(mut store: Store) -> Loaded {
    Ok((store.newest(Depth::Warnings).await?, store))
}

async fn publish(seeds: &Seeds, database: &Database, is_the_demo: bool) -> Loaded {
    let (content, mut store) = (store::build(seeds, Depth::Warnings).await?, Store::open(database).await?);
    match store.publish(content, if is_the_demo { Unless::Occupied } else { Unless::EditedOrKnown }).await? {
        Published::New(revision) => Ok((*revision, store)),
        Published::Already(_) => newest(store).await,
    }
}

async fn migrate(seeds: &Seeds, database: &Database, is_watched: bool) -> Loaded {
    // Whoever watches is a designer, who wants all that `check` would say.
    let depth = if is_watched { Depth::DryRun } else { Depth::Warnings };
    let (store, migrated) = store::migrate(database, seeds, Replay::Pending, depth).await?;
    for name in &migrated.applied {
        tracing::info!("applied {name} to {database}");
    }
    Ok((migrated.revision, store))
}

/// An empty town, as revision 0, if the database has none.
async fn last_sound(database: &Database) -> Loaded {
    let mut store = Store::open_or_create(database).await?;
    match store.newest_number().await? {
        0 => Ok((Revision::new(0, Project::from_json(&Source::new("", "{}"), Depth::Errors, u64::MAX)?), store)),
        _ => newest(store).await,
    }
}
