//! `serve --watch`: a saved seed becomes a revision, and a broken one is reported while the last good one serves.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::memory::Memory;
use super::revisions::{Findings, Revisions};
use crate::check::Depth;
use crate::problem::{Code, Problem};
use crate::project::Seeds;
use crate::store::{Database, Migrated, Replay, Stamp, Store, StoreError};

/// Looking at sizes and times works on network and container mounts too, where notices of changes often do not.
const INTERVAL: Duration = Duration::from_millis(100);

/// A program that saves by renaming takes the old file away before the new one has its name.
const PATIENCE_FOR_A_MISSING_FILE: u32 = 10;

pub struct Watch {
    pub folder: PathBuf,
    /// From before the seeds were first read.
    pub stamp: Stamp,
}

impl Watch {
    /// Never ends.
    pub async fn run(self, revisions: &Arc<Revisions>, memory: &Memory) {
        let (mut handled, mut last, mut is_stuck) = (self.stamp.clone(), self.stamp, false);
        let mut times_the_same = 0_u32;
        loop {
            tokio::time::sleep(INTERVAL).await;
            let stamp = Seeds::stamp(&self.folder);
            // A file that is still being written has not been the same twice.
            let is_the_same = std::mem::replace(&mut last, stamp.clone()) == stamp;
            times_the_same = if is_the_same { times_the_same.saturating_add(1) } else { 0 };
            let has_lost_a_file = handled.keys().any(|path| !stamp.contains_key(path));
            if stamp == handled || times_the_same < if has_lost_a_file { PATIENCE_FOR_A_MISSING_FILE } else { 1 } {
                continue;
            }
            let (folder, room) = (self.folder.clone(), memory.free());
            let unless_stuck = async move |store: &mut Store, revisions: &Revisions| {
                let is_stuck = store.is_stuck();
                if !is_stuck {
                    report(reload(store, &folder, room).await, revisions);
                }
                is_stuck
            };
            let was_stuck = std::mem::replace(&mut is_stuck, revisions.with_store(unless_stuck).await == Some(true));
            if !is_stuck {
                handled = stamp;
            } else if !was_stuck {
                tracing::error!(
                    "the seeds are read once the refused SQL statement has ended; a restart ends it at once"
                );
            }
        }
    }
}

async fn reload(store: &mut Store, folder: &Path, room: u64) -> Result<Migrated, StoreError> {
    let seeds = Seeds::read(folder)?;
    match store.migrate(&seeds, Replay::Pending, Depth::DryRun, room).await {
        // With no file there is no history to protect, so numbered seeds may be edited too.
        Err(StoreError::Content(invalid))
            if *store.database() == Database::Memory
                && invalid.problems.iter().any(|it| it.code == Code::SeedHistory) =>
        {
            tracing::info!("a numbered seed has changed, so all are applied afresh, without what was written by RPC");
            store.migrate(&seeds, Replay::All, Depth::DryRun, room).await
        }
        other => other,
    }
}

fn report(result: Result<Migrated, StoreError>, revisions: &Revisions) {
    match result {
        Ok(Migrated { revision, is_new_revision, .. }) => {
            log_problems(revision.town.warnings());
            if !is_new_revision {
                tracing::info!("the seeds are sound, and still give revision {}", revision.number);
            }
            revisions.note_findings(Findings {
                refusal: None,
                problems: revision.town.warnings().to_vec(),
                revision: revision.number,
            });
            revisions.publish(Arc::new(revision));
        }
        Err(error) => note_refusal(error, revisions),
    }
}

/// For the log and the console.
pub fn note_refusal(error: StoreError, revisions: &Revisions) {
    match &error {
        StoreError::Content(invalid) => log_problems(&invalid.problems),
        other => tracing::error!("{other}"),
    }
    let (refusal, revision) = (Some(error.to_string()), revisions.newest().number);
    match revision {
        0 => tracing::error!("no call is answered until the seeds are mended"),
        _ => tracing::error!("still serving revision {revision}"),
    }
    let problems = if let StoreError::Content(invalid) = error { invalid.problems } else { Vec::new() };
    revisions.note_findings(Findings { refusal, problems, revision });
}

pub fn log_problems(problems: &[Problem]) {
    for problem in problems {
        if problem.is_error() {
            tracing::error!(code = problem.code.as_str(), "{problem}");
        } else {
            tracing::warn!(code = problem.code.as_str(), "{problem}");
        }
    }
}
