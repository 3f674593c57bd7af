//! Adding content revisions to PostgreSQL, which has no content tables.

use crate::project::Edit;
use crate::store::link::{Db, Purpose, Value};
use crate::store::revisions::Storable;
use crate::store::{Edited, Fault, Receipt, Revision, Store, StoreError, receipts};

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
    New(Box<Revision>),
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
        [Value::Int(revision.number), Value::Bytes(revision.checksum()), Value::Flag(is_edit), Value::Text(document)];
    Ok(db.run(sql, &values).await? > 0)
}

async fn publish(db: &mut Db<'_>, mut revision: Revision, unless: Unless) -> Result<Published, Fault> {
    Storable::require_room_for(&revision.project)?;
    let mut document = None;
    loop {
        let (newest, stored, is_edit) = newest(db).await?;
        let copies = "SELECT count(*) FROM content_revisions WHERE checksum = $1";
        let copies = db.number(copies, &[Value::Bytes(revision.checksum())]).await?;
        if stored == revision.checksum() {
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
        if insert(db, &revision, document.get_or_insert_with(|| revision.project.document.json()), false).await? {
            return Ok(Published::New(revision.in_another_database().into()));
        }
    }
}

impl Store {
    pub async fn publish(&mut self, content: Revision, unless: Unless) -> Result<Published, StoreError> {
        let published = async { publish(&mut self.link.db()?, content, unless).await }.await;
        published.map_err(|fault| fault.in_database(&self.database))
    }

    /// Stores the outcome unless another replica was first.
    pub(in crate::store) async fn edit_shared(
        &mut self,
        edit: &Edit,
        on: &Revision,
        is_trial: bool,
        receipt: impl FnOnce(&Revision) -> Option<Receipt>,
    ) -> Result<Edited, Fault> {
        let Some(built) = edit.apply_to(&on.project)? else { return Ok(Edited::NotInTheTables) };
        Storable::require_room_for(&built.project)?;
        let document =
            (!is_trial && built.project.content.checksum != on.checksum()).then(|| built.project.document.json());
        let revision = Revision::new(on.number + i64::from(document.is_some()), built);
        let (receipt, mut db) = (receipt(&revision), self.link.db()?);
        db.begin(Purpose::Write).await?;
        let stored = async {
            if newest(&mut db).await?.0 != on.number {
                return Ok(Edited::Overtaken);
            } else if let Some(document) = &document
                && !insert(&mut db, &revision, document, true).await?
            {
                return Ok(Edited::Overtaken);
            }
            if let Some(receipt) = &receipt {
                receipts::store(&mut db, receipt).await?;
            }
            Ok(Edited::Done(revision.into()))
        };
        let stored = stored.await;
        db.end(stored).await
    }
}
