//! The replies to calls with a `request_id`, each committed with what its call did.

use sqlx::{SqliteConnection, query, query_as};

use super::Fault;

const KEPT_FOR_EACH_SCOPE: i64 = 64;
/// This bounds those of deleted worlds.
const KEPT_IN_ALL: i64 = 100_000;

#[derive(Clone)]
pub struct Receipt {
    pub scope: String,
    pub request_id: String,
    /// Of the request.
    pub digest: Vec<u8>,
    pub reply: Vec<u8>,
}

pub(super) async fn find(db: &mut SqliteConnection, scope: &str, request_id: &str) -> Result<Option<Receipt>, Fault> {
    let find =
        query_as("SELECT digest, reply FROM receipts WHERE scope = ? AND request_id = ?").bind(scope).bind(request_id);
    let (scope, request_id) = (scope.to_owned(), request_id.to_owned());
    Ok(find.fetch_optional(db).await?.map(|(digest, reply)| Receipt { scope, request_id, digest, reply }))
}

pub(super) async fn store(db: &mut SqliteConnection, receipt: Receipt) -> Result<(), Fault> {
    let insert = query("INSERT OR REPLACE INTO receipts (scope, request_id, digest, reply) VALUES (?, ?, ?, ?)");
    let insert = insert.bind(&receipt.scope).bind(receipt.request_id).bind(receipt.digest).bind(receipt.reply);
    let id = insert.execute(&mut *db).await?.last_insert_rowid();
    query("DELETE FROM receipts WHERE id <= ?").bind(id - KEPT_IN_ALL).execute(&mut *db).await?;
    let trim = query(
        "DELETE FROM receipts WHERE id IN (SELECT id FROM receipts WHERE scope = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
    );
    trim.bind(receipt.scope).bind(KEPT_FOR_EACH_SCOPE).execute(db).await?;
    Ok(())
}
