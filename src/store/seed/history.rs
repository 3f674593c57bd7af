//! Which seeds a database has applied, and whether the folder still agrees.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use sqlx::SqliteConnection;

use super::{Seed, Seeds};
use crate::problem::{Code, Problem, quoted};
use crate::store::Fault;

const OR_REBUILD: &str =
    "or run `townclock migrate --rebuild` to apply every seed afresh, without what was written by RPC";

/// The text has no BOM and LF endings by now, so neither counts.
fn checksum(seed: &Seed) -> Vec<u8> {
    Sha256::digest(&seed.source.text).to_vec()
}

/// Each one's number, name and checksum, in order.
async fn applied(connection: &mut SqliteConnection) -> Result<Vec<(i64, String, Vec<u8>)>, Fault> {
    Ok(sqlx::query_as("SELECT number, name, checksum FROM applied_seeds ORDER BY number").fetch_all(connection).await?)
}

pub(in crate::store) async fn pending<'a>(
    connection: &mut SqliteConnection,
    seeds: &'a Seeds,
) -> Result<Vec<&'a Seed>, Fault> {
    let applied = applied(connection).await?;
    let mut problems = Vec::new();
    let mut disagree = |file: &str, message: String, cure: String| {
        problems.push(Problem::new(Code::SeedHistory, "", message, format!("{cure}, {OR_REBUILD}")).in_file(file));
    };
    for (number, name, stored) in &applied {
        match seeds.get(*number) {
            Some(seed) if checksum(seed) == *stored => {}
            Some(seed) if seed.file_name == *name => disagree(
                &seed.source.name,
                "this seed was edited after it was applied".to_owned(),
                "undo the edit and put the change in a new seed".to_owned(),
            ),
            _ => disagree(
                &seeds.folder,
                format!("the database has applied {}, which is not in this folder", quoted(name)),
                "put it back".to_owned(),
            ),
        }
    }
    let is_applied = |seed: &&Seed| applied.binary_search_by_key(&seed.number, |(number, ..)| *number).is_ok();
    // Applying a file that `migrate new` has only just made would forbid its first edit.
    let is_untouched = |seed: &&Seed| seed.source.text == Seed::template(&seed.file_name);
    let pending: Vec<&Seed> = seeds.numbered().iter().filter(|seed| !is_applied(seed) && !is_untouched(seed)).collect();
    if let Some((last, name, _)) = applied.last() {
        for late in pending.iter().filter(|seed| seed.number < *last) {
            let message = format!("this seed comes before {}, which is already applied", quoted(name));
            disagree(&late.source.name, message, format!("give it a number above {last}"));
        }
    }
    if problems.is_empty() { Ok(pending) } else { Err(Fault::Content(problems)) }
}

pub(in crate::store) async fn record(connection: &mut SqliteConnection, seed: &Seed) -> Result<(), Fault> {
    let insert = sqlx::query("INSERT INTO applied_seeds (number, name, checksum) VALUES (?, ?, ?)");
    insert.bind(seed.number).bind(&seed.file_name).bind(checksum(seed)).execute(connection).await?;
    Ok(())
}

pub(in crate::store) async fn stored_repeatables(
    connection: &mut SqliteConnection,
) -> Result<Vec<(String, String)>, Fault> {
    Ok(sqlx::query_as("SELECT name, text FROM repeatable_files ORDER BY name").fetch_all(connection).await?)
}

/// Gives the names of those that are new or have changed.
pub(in crate::store) async fn store_repeatables(
    connection: &mut SqliteConnection,
    seeds: &Seeds,
) -> Result<Vec<String>, Fault> {
    let mut stored: BTreeMap<String, String> = stored_repeatables(connection).await?.into_iter().collect();
    let mut changed = Vec::new();
    for seed in
        seeds.repeatable().iter().filter(|seed| stored.remove(&seed.file_name).as_ref() != Some(&seed.source.text))
    {
        let replace = sqlx::query("INSERT OR REPLACE INTO repeatable_files (name, text) VALUES (?, ?)");
        replace.bind(&seed.file_name).bind(&seed.source.text).execute(&mut *connection).await?;
        changed.push(seed.file_name.clone());
    }
    for name in stored.into_keys() {
        sqlx::query("DELETE FROM repeatable_files WHERE name = ?").bind(name).execute(&mut *connection).await?;
    }
    Ok(changed)
}

/// How a folder stands to a database.
pub struct Standing {
    /// Each file's name, and a word for its state.
    pub files: Vec<(String, &'static str)>,
    /// What would stop a migration before it began.
    pub conflicts: Vec<Problem>,
}

pub(in crate::store) async fn standing(connection: &mut SqliteConnection, seeds: &Seeds) -> Result<Standing, Fault> {
    let conflicts = match pending(connection, seeds).await {
        Err(Fault::Content(problems)) => problems,
        other => other.map(|_| Vec::new())?,
    };
    let applied = applied(connection).await?;
    let numbered = seeds.numbered().iter().map(|seed| {
        let state = match applied.iter().find(|(number, ..)| *number == seed.number) {
            Some((.., stored)) if *stored == checksum(seed) => "applied",
            Some(_) => "edited",
            None if seed.source.text == Seed::template(&seed.file_name) => "blank",
            None if applied.last().is_some_and(|(last, ..)| seed.number < *last) => "too late",
            None => "pending",
        };
        (seed.file_name.clone(), state)
    });
    let mut files: Vec<_> = numbered.collect();
    files.extend(
        applied.into_iter().filter(|(number, ..)| seeds.get(*number).is_none()).map(|(_, name, _)| (name, "missing")),
    );
    let mut stored: BTreeMap<String, String> = stored_repeatables(connection).await?.into_iter().collect();
    for seed in seeds.repeatable() {
        let state = stored
            .remove(&seed.file_name)
            .map_or("new", |text| if text == seed.source.text { "current" } else { "changed" });
        files.push((seed.file_name.clone(), state));
    }
    files.extend(stored.into_keys().map(|name| (name, "removed")));
    Ok(Standing { files, conflicts })
}
