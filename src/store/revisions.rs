//! Content revisions: whole, checked content that never changes.

use sha2::{Digest, Sha256};
use sqlx::{Connection, SqliteConnection};

use super::{Database, Fault, StoreError};
use crate::check::Draft;
use crate::content::defs::Definitions;
use crate::town::Town;

#[derive(Debug)]
pub struct Revision {
    pub number: i64,
    pub town: Town,
}

pub async fn newest_revision(database: &Database) -> Result<Revision, StoreError> {
    read_newest(database).await.map_err(|fault| fault.in_database(database))
}

async fn read_newest(database: &Database) -> Result<Revision, Fault> {
    let mut connection = database.open_to_read().await?;
    let newest = sqlx::query_as("SELECT id, checksum, document FROM content_revisions ORDER BY id DESC LIMIT 1")
        .fetch_optional(&mut connection)
        .await;
    connection.close().await?;
    let Some((number, checksum, document)): Option<(i64, Vec<u8>, String)> = newest? else {
        return Err(Fault::Unusable("it has no content yet; run `townclock migrate`".to_owned()));
    };
    if Sha256::digest(&document)[..] != checksum {
        return Err(Fault::Unusable(format!("content revision {number} is damaged: its checksum does not match")));
    }
    let checked = Draft::read(serde_json::from_str(&document)?).finish();
    let name = database.to_string();
    let problems = checked.problems.into_iter().map(|problem| problem.in_file(&name)).collect();
    Ok(Revision { number, town: Town::unless_faulty(checked.content, problems)? })
}

/// The number of the revision that holds this content, and whether it had to be added.
pub(super) async fn store(connection: &mut SqliteConnection, defs: &Definitions) -> Result<(i64, bool), Fault> {
    let document = serde_json::to_string(defs)?;
    let checksum = Sha256::digest(&document).to_vec();
    let newest: Option<(i64, Vec<u8>)> =
        sqlx::query_as("SELECT id, checksum FROM content_revisions ORDER BY id DESC LIMIT 1")
            .fetch_optional(&mut *connection)
            .await?;
    if let Some((number, _)) = newest.filter(|(_, stored)| *stored == checksum) {
        return Ok((number, false));
    }
    let insert = sqlx::query("INSERT INTO content_revisions (checksum, document) VALUES (?, ?)");
    Ok((insert.bind(checksum).bind(document).execute(connection).await?.last_insert_rowid(), true))
}
