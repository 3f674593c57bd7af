//! The replies to calls with a `request_id`, each committed with what its call did.

use super::Fault;
use super::link::Db;
use super::link::Value::{Bytes, Int, Name};
use crate::wire::tickets::Receipt;

const KEPT_FOR_EACH_SCOPE: i64 = 64;
/// This bounds those of deleted worlds.
const KEPT_IN_ALL: i64 = 100_000;

pub(super) async fn find(db: &mut Db<'_>, scope: &str, request_id: &str) -> Result<Option<Receipt>, Fault> {
    let found = db
        .rows(
            "SELECT digest, reply FROM receipts WHERE scope = $1 AND request_id = $2",
            &[Name(scope), Name(request_id)],
        )
        .await?
        .pop();
    Ok(found.map(|(digest, reply)| Receipt {
        scope: scope.to_owned(),
        request_id: request_id.to_owned(),
        digest,
        reply,
    }))
}

pub(super) async fn store(
    db: &mut Db<'_>,
    Receipt { scope, request_id, digest, reply }: &Receipt,
) -> Result<(), Fault> {
    let insert = "INSERT INTO receipts (scope, request_id, digest, reply) VALUES ($1, $2, $3, $4) \
        ON CONFLICT (scope, request_id) DO UPDATE SET digest = excluded.digest, reply = excluded.reply RETURNING id";
    let id = db.number(insert, &[Name(scope), Name(request_id), Bytes(digest), Bytes(reply)]).await?;
    let trim = "DELETE FROM receipts WHERE scope = $1 AND id <= (SELECT id FROM receipts WHERE scope = $1 ORDER BY id DESC LIMIT 1 OFFSET $2)";
    db.run(trim, &[Name(scope), Int(KEPT_FOR_EACH_SCOPE)]).await?;
    // Seldom, so that the commits of different replicas do not wait for each other's rows.
    if id % 1000 == 0 {
        db.run("DELETE FROM receipts WHERE id <= $1", &[Int(id - KEPT_IN_ALL)]).await?;
    }
    Ok(())
}
