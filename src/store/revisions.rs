//! Content revisions: whole, checked content that never changes.

use sha2::{Digest, Sha256};
use sqlx::SqliteConnection;

use super::{Fault, Store, StoreError};
use crate::check::{Depth, Draft};
use crate::town::Town;
use std::collections::BTreeSet;

#[derive(Debug)]
pub struct Revision {
    pub number: i64,
    /// Of its document, so the same in every database.
    pub checksum: Vec<u8>,
    pub town: Town,
}

impl Store {
    pub async fn newest(&mut self, depth: Depth) -> Result<Revision, StoreError> {
        let number = self.newest_number().await?;
        let empty = || Fault::Unusable("it has no content yet; run `townclock migrate`".to_owned());
        self.read(number, depth)
            .await
            .and_then(|it| it.ok_or_else(empty))
            .map_err(|fault| fault.in_database(&self.database))
    }

    /// 0 if there is none.
    pub async fn newest_number(&mut self) -> Result<i64, StoreError> {
        newest_number(&mut self.connection).await.map_err(|fault| fault.in_database(&self.database))
    }

    pub async fn numbered(&mut self, number: i64) -> Result<Option<Revision>, StoreError> {
        self.read(number, Depth::Warnings).await.map_err(|fault| fault.in_database(&self.database))
    }

    /// Deletes all but those, and the newest few, which a world may still be pinned to.
    pub async fn trim_revisions(&mut self, in_use: &BTreeSet<i64>) -> Result<(), StoreError> {
        const NEWEST_KEPT: i64 = 20;
        let trim = sqlx::query(
            "DELETE FROM content_revisions WHERE id NOT IN (SELECT value FROM json_each(?)) \
             AND id <= (SELECT max(id) FROM content_revisions) - ?",
        );
        let trimmed =
            trim.bind(serde_json::json!(in_use).to_string()).bind(NEWEST_KEPT).execute(&mut self.connection).await;
        trimmed.map(drop).map_err(|error| Fault::from(error).in_database(&self.database))
    }

    async fn read(&mut self, number: i64, depth: Depth) -> Result<Option<Revision>, Fault> {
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
            let checked = Draft::read(serde_json::from_str(&document)?).finish(depth);
            let problems = checked.problems.into_iter().map(|problem| problem.in_file(&name)).collect();
            Ok(Some(Revision { number, checksum, town: Town::unless_faulty(checked.content, problems)? }))
        });
        compile.await.map_err(|error| Fault::Unusable(error.to_string()))?
    }
}

pub(super) async fn newest_number(connection: &mut SqliteConnection) -> Result<i64, Fault> {
    Ok(sqlx::query_scalar("SELECT ifnull(max(id), 0) FROM content_revisions").fetch_one(connection).await?)
}

/// The revision that holds this content, and whether it had to be added.
pub(super) async fn store(connection: &mut SqliteConnection, town: Town) -> Result<(Revision, bool), Fault> {
    let document = serde_json::to_string(&town.content.defs)?;
    let checksum = Sha256::digest(&document).to_vec();
    let newest: Option<(i64, Vec<u8>)> =
        sqlx::query_as("SELECT id, checksum FROM content_revisions ORDER BY id DESC LIMIT 1")
            .fetch_optional(&mut *connection)
            .await?;
    if let Some((number, _)) = newest.filter(|(_, stored)| *stored == checksum) {
        return Ok((Revision { number, checksum, town }, false));
    }
    let insert = sqlx::query("INSERT INTO content_revisions (checksum, document) VALUES (?, ?)");
    let number = insert.bind(&checksum).bind(document).execute(connection).await?.last_insert_rowid();
    Ok((Revision { number, checksum, town }, true))
}
