//! Adding content revisions to PostgreSQL, which has no content tables: seeds and edits always run in SQLite.

use crate::check::Depth;
use crate::store::link::{Db, Purpose, Value};
use crate::store::{
    Database, Edit, Edited, Fault, Receipt, Replay, Revision, Seeds, Store, StoreError, receipts, revisions,
};
use crate::town::Town;

/// When content that differs from the newest revision is still not published.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unless {
    Nothing,
    /// The newest revision was written by RPC.
    Edited,
    /// That, or the database has had this content before: a replica that starts again must not turn the others back.
    EditedOrKnown,
    /// The database has any content: trying the sample town must not replace a real one.
    Occupied,
}

pub enum Published {
    New(Revision),
    /// With the newest revision's number.
    Already(i64),
}

/// The newest revision's number, checksum, and whether it is an edit.
async fn newest(db: &mut Db<'_>) -> Result<(i64, Vec<u8>, bool), Fault> {
    let sql = "SELECT id, checksum, is_edit FROM content_revisions ORDER BY id DESC LIMIT 1";
    Ok(db.rows(sql, &[]).await?.pop().unwrap_or_default())
}

/// False if another writer was first. No lock is held while the document is on its way, which may take minutes.
async fn insert(db: &mut Db<'_>, revision: &Revision, document: &str, is_edit: bool) -> Result<bool, Fault> {
    let sql = "INSERT INTO content_revisions (id, checksum, is_edit, document) SELECT $1, $2, $3, $4 \
        WHERE $1 = (SELECT coalesce(max(id), 0) + 1 FROM content_revisions) ON CONFLICT (id) DO NOTHING";
    let values =
        [Value::Int(revision.number), Value::Bytes(&revision.checksum), Value::Flag(is_edit), Value::Text(document)];
    Ok(db.run(sql, &values).await? > 0)
}

async fn publish(db: &mut Db<'_>, town: Town, unless: Unless) -> Result<Published, Fault> {
    let (document, checksum) = revisions::written(&town)?;
    let mut revision = Revision { number: 0, checksum, town };
    loop {
        let (newest, stored, is_edit) = newest(db).await?;
        let copies = "SELECT count(*) FROM content_revisions WHERE checksum = $1";
        let copies = db.number(copies, &[Value::Bytes(&revision.checksum)]).await?;
        if stored == revision.checksum {
            // The seeds have caught up with the edits.
            let confirm = "UPDATE content_revisions SET is_edit = FALSE WHERE id = $1 AND is_edit";
            return db.run(confirm, &[Value::Int(newest)]).await.map(|_| Published::Already(newest));
        } else if copies > 0 && matches!(unless, Unless::EditedOrKnown | Unless::Occupied) {
            return Ok(Published::Already(newest));
        } else if newest > 0 && unless == Unless::Occupied {
            let cause = "it has other content than the sample town; leave out --demo, or the database";
            return Err(Fault::Unusable(cause.to_owned()));
        } else if is_edit && unless != Unless::Nothing {
            let cure = "keep them with `townclock export URL`, then `townclock publish --overwrite`";
            return Err(Fault::Unusable(format!(
                "revision {newest} has edits made by RPC, which this would undo; {cure}"
            )));
        }
        revision.number = newest + 1;
        if insert(db, &revision, &document, false).await? {
            return Ok(Published::New(revision));
        }
    }
}

impl Store {
    pub async fn publish(&mut self, town: Town, unless: Unless) -> Result<Published, StoreError> {
        let published = async { publish(&mut self.link.db()?, town, unless).await }.await;
        published.map_err(|fault| fault.in_database(&self.database))
    }

    /// Tries the edit on a copy of that revision in memory, and stores the outcome unless another replica was first.
    pub(in crate::store) async fn edit_shared(
        &mut self,
        edit: Edit,
        on: &Revision,
        is_trial: bool,
        receipt: impl FnOnce(&Revision) -> Option<Receipt>,
    ) -> Result<Edited, StoreError> {
        let name = self.database.clone();
        let (document, _) = revisions::written(&on.town).map_err(|fault| fault.in_database(&name))?;
        let seeds = Seeds::of_a_revision(on.number, document);
        let (mut copy, migrated) =
            crate::store::migrate(&Database::Memory, &seeds, Replay::Pending, Depth::Errors).await?;
        let edited = copy.edit_tables(edit, migrated.revision.number, true, |_| None).await;
        copy.close().await;
        let Edited::Done(Revision { town, .. }) = edited? else { return Ok(Edited::NotInTheTables) };

        let store = async {
            let (document, checksum) = revisions::written(&town)?;
            let is_new = !is_trial && checksum != on.checksum;
            let revision = Revision { number: on.number + i64::from(is_new), checksum, town };
            let (receipt, mut db) = (receipt(&revision), self.link.db()?);
            db.begin(Purpose::Write).await?;
            let stored = async {
                if newest(&mut db).await?.0 != on.number
                    || (is_new && !insert(&mut db, &revision, &document, true).await?)
                {
                    return Ok(Edited::Overtaken);
                }
                if let Some(receipt) = &receipt {
                    receipts::store(&mut db, receipt).await?;
                }
                Ok(Edited::Done(revision))
            };
            let stored = stored.await;
            db.end(stored).await
        };
        store.await.map_err(|fault| fault.in_database(&name))
    }
}
