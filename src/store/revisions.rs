//! Content revisions: whole, checked content that never changes.

use std::collections::BTreeSet;

use bytes::BufMut;
use sha2::{Digest, Sha256};
use sqlx::SqliteConnection;

use super::link::{Db, Value};
use super::{Database, Fault, LARGEST_TEXT, Store, StoreError};
use crate::check::{Depth, Draft};
use crate::town::Town;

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
        let cure = if matches!(self.database, Database::Postgres(_)) { "publish" } else { "migrate" };
        let empty = || Fault::Unusable(format!("it has no content yet; run `townclock {cure}`"));
        self.read(number, depth)
            .await
            .and_then(|it| it.ok_or_else(empty))
            .map_err(|fault| fault.in_database(&self.database))
    }

    /// 0 if there is none.
    pub async fn newest_number(&mut self) -> Result<i64, StoreError> {
        async { newest_number(&mut self.link.db()?).await }.await.map_err(|fault| fault.in_database(&self.database))
    }

    pub async fn numbered(&mut self, number: i64) -> Result<Option<Revision>, StoreError> {
        self.read(number, Depth::Warnings).await.map_err(|fault| fault.in_database(&self.database))
    }

    /// Deletes all but those, and the newest few, which a world may still be pinned to.
    pub async fn trim_revisions(&mut self, in_use: &BTreeSet<i64>) -> Result<(), StoreError> {
        const NEWEST_KEPT: i64 = 20;
        const IN_SQLITE: &str = "DELETE FROM content_revisions WHERE id NOT IN (SELECT value FROM json_each($1)) \
             AND id <= (SELECT max(id) FROM content_revisions) - $2";
        // A replica that has fallen behind may be about to name one that was the newest a moment ago.
        const IN_POSTGRES: &str = "DELETE FROM content_revisions WHERE id <> ALL($1) \
             AND id <= (SELECT max(id) FROM content_revisions WHERE created_at < now() - interval '1 hour') - $2";
        let trim = async {
            let (mut db, in_use) = (self.link.db()?, Vec::from_iter(in_use.iter().copied()));
            db.run(
                if db.is_postgres() { IN_POSTGRES } else { IN_SQLITE },
                &[Value::Ints(&in_use), Value::Int(NEWEST_KEPT)],
            )
            .await
        };
        trim.await.map(drop).map_err(|fault| fault.in_database(&self.database))
    }

    async fn read(&mut self, number: i64, depth: Depth) -> Result<Option<Revision>, Fault> {
        let (mut db, id) = (self.link.db()?, [Value::Int(number)]);
        let size = "SELECT CAST(octet_length(document) AS BIGINT) FROM content_revisions WHERE id = $1";
        let size = db.column::<i64>(size, &id).await?.pop().unwrap_or(0) as usize;
        let sql = "SELECT checksum, document FROM content_revisions WHERE id = $1";
        let Some((checksum, document)) = db.large_rows::<(Vec<u8>, String)>(sql, &id, size).await?.pop() else {
            return Ok(None);
        };
        let name = self.database.to_string();
        let compile = tokio::task::spawn_blocking(move || {
            if Sha256::digest(&document)[..] != checksum {
                return Err(Fault::Damaged(format!("content revision {number} does not match its checksum")));
            }
            let checked = Draft::read(serde_json::from_str(&document)?).finish(depth);
            let problems = checked.problems.into_iter().map(|problem| problem.in_file(&name)).collect();
            Ok(Some(Revision { number, checksum, town: Town::unless_faulty(checked.content, problems)? }))
        });
        compile.await.map_err(|error| Fault::Unusable(error.to_string()))?
    }
}

pub(super) async fn newest_number(db: &mut Db<'_>) -> Result<i64, Fault> {
    db.number("SELECT coalesce(max(id), 0) FROM content_revisions", &[]).await
}

/// Its document and checksum.
pub(super) fn written(town: &Town) -> Result<(String, Vec<u8>), Fault> {
    // Escapes make text up to six times as long, so the writing stops at the limit.
    let mut writer = Vec::new().limit(LARGEST_TEXT).writer();
    serde_json::to_writer(&mut writer, &town.content.defs).map_err(|_| Fault::too_large())?;
    let document = String::from_utf8(writer.into_inner().into_inner()).map_err(|it| Fault::Unusable(it.to_string()))?;
    let checksum = Sha256::digest(&document).to_vec();
    Ok((document, checksum))
}

/// The revision that holds this content, and whether it had to be added.
pub(super) async fn store(connection: &mut SqliteConnection, town: Town) -> Result<(Revision, bool), Fault> {
    let (document, checksum) = written(&town)?;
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
