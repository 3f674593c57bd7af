//! A PATH is a content file, a seed folder or a database.

use std::path::Path;

use crate::problem::{Code, Problem, counted};
use crate::store::{self, Database, Replay, Revision, Seeds, StoreError};
use crate::town::Town;

/// Writes nothing: seeds run in memory.
pub async fn content_at(path: &Path) -> Result<Revision, StoreError> {
    let ends_in = |endings: &[&str]| {
        path.extension().is_some_and(|it| endings.iter().any(|ending| it.eq_ignore_ascii_case(ending)))
    };
    if path.is_dir() {
        return in_memory(&Seeds::read(path)?).await;
    }
    if store::is_database_file(path) || ends_in(&["db", "sqlite", "sqlite3"]) {
        return store::newest_revision(&Database::File(path.to_owned())).await;
    }
    let name = path.display().to_string();
    let bytes = read(path)?;
    if ends_in(&["csv", "tsv", "xlsx"]) {
        let problem = Problem::new(Code::Syntax, "", "spreadsheets cannot be read", "write the content as JSON or SQL");
        return Err(vec![problem.in_file(&name)].into());
    }
    if ends_in(&["sql"]) {
        in_memory(&Seeds::lone_script(&name, &bytes)?).await
    } else {
        Ok(Revision { number: 1, town: Town::from_json_checked_to(crate::check::Depth::DryRun, &name, &bytes)? })
    }
}

pub async fn content_or_sample(path: Option<&Path>) -> Result<Revision, StoreError> {
    match path {
        Some(path) => content_at(path).await,
        None => in_memory(&Seeds::sample_town()?).await,
    }
}

async fn in_memory(seeds: &Seeds) -> Result<Revision, StoreError> {
    Ok(store::migrate(&Database::Memory, seeds, Replay::Pending).await?.revision)
}

pub fn read(path: &Path) -> Result<Vec<u8>, StoreError> {
    std::fs::read(path).map_err(|source| StoreError::File { path: path.to_owned(), source })
}

/// `14 NPCs, 12 schedules, 17 locations`.
pub fn summary(town: &Town) -> String {
    let content = &town.content;
    let counts = [
        (content.npcs.rows.len(), "NPC"),
        (content.schedules.rows.len(), "schedule"),
        (content.locations.rows.len(), "location"),
    ];
    counts.map(|(count, noun)| counted(count, noun)).join(", ")
}
