//! Which seeds a database has applied, and whether the folder still agrees.

use sha2::{Digest, Sha256};
use sqlx::SqliteConnection;

use super::{Seed, Seeds};
use crate::problem::{Code, Problem, quoted};
use crate::store::Fault;

const OR_REBUILD: &str = "or run `townclock migrate --rebuild` to apply every seed afresh";

/// The text has no BOM and LF endings by now, so neither counts.
fn checksum(seed: &Seed) -> Vec<u8> {
    Sha256::digest(&seed.source.text).to_vec()
}

pub(in crate::store) async fn pending<'a>(
    connection: &mut SqliteConnection,
    seeds: &'a Seeds,
) -> Result<Vec<&'a Seed>, Fault> {
    let applied: Vec<(i64, String, Vec<u8>)> =
        sqlx::query_as("SELECT number, name, checksum FROM applied_seeds ORDER BY number")
            .fetch_all(connection)
            .await?;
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
    let pending: Vec<&Seed> = seeds.seeds.iter().filter(|seed| !is_applied(seed)).collect();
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
