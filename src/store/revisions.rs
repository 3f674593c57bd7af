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
    let mut reader = RevisionReader::open(database).await?;
    let newest = async {
        let number = reader.newest_number().await?;
        reader.numbered(number).await
    }
    .await;
    reader.close().await;
    newest?.ok_or_else(|| {
        Fault::Unusable("it has no content yet; run `townclock migrate`".to_owned()).in_database(database)
    })
}

pub struct RevisionReader {
    database: Database,
    connection: SqliteConnection,
}

impl RevisionReader {
    pub async fn open(database: &Database) -> Result<Self, StoreError> {
        let connection = database.open_to_read().await.map_err(|fault| fault.in_database(database))?;
        Ok(Self { database: database.clone(), connection })
    }

    /// 0 if there is none.
    pub async fn newest_number(&mut self) -> Result<i64, StoreError> {
        let number =
            sqlx::query_scalar("SELECT ifnull(max(id), 0) FROM content_revisions").fetch_one(&mut self.connection);
        number.await.map_err(|error| Fault::from(error).in_database(&self.database))
    }

    pub async fn numbered(&mut self, number: i64) -> Result<Option<Revision>, StoreError> {
        self.read(number).await.map_err(|fault| fault.in_database(&self.database))
    }

    pub async fn close(self) {
        // It has written nothing, so there is nothing to lose.
        _ = self.connection.close().await;
    }

    async fn read(&mut self, number: i64) -> Result<Option<Revision>, Fault> {
        let query = sqlx::query_as("SELECT checksum, document FROM content_revisions WHERE id = ?").bind(number);
        let Some((checksum, document)): Option<(Vec<u8>, String)> = query.fetch_optional(&mut self.connection).await?
        else {
            return Ok(None);
        };
        let name = self.database.to_string();
        let compile = tokio::task::spawn_blocking(move || {
            if Sha256::digest(&document)[..] != checksum {
                return Err(Fault::Unusable(format!(
                    "content revision {number} is damaged: its checksum does not match"
                )));
            }
            let checked = Draft::read(serde_json::from_str(&document)?).finish(crate::check::Depth::Warnings);
            let problems = checked.problems.into_iter().map(|problem| problem.in_file(&name)).collect();
            Ok(Some(Revision { number, town: Town::unless_faulty(checked.content, problems)? }))
        });
        compile.await.map_err(|error| Fault::Unusable(error.to_string()))?
    }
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
