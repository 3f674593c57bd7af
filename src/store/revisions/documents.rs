//! A revision's document: whole JSON, or in SQLite and when it is large, parts that revisions share.

use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension};
use sha2::{Digest, Sha256};

use crate::check::Depth;
use crate::content::document::{Document, Part, Section};
use crate::project::Project;
use crate::source::Source;
use crate::store::link::{Db, Value};
use crate::store::{Fault, LARGEST_TEXT, on_another_thread};

const LARGEST_WHOLE: usize = 256 << 10;
/// More than the keys and brackets around the entities take.
const FRAME: usize = 200;

/// Content that is within the limit, with all that can be worked out before the database is locked.
pub(in crate::store) struct Storable<'a>(&'a Project);

impl<'a> Storable<'a> {
    pub fn require_room_for(project: &Project) -> Result<(), Fault> {
        if project.document.size() + FRAME > LARGEST_TEXT { Err(Fault::too_large()) } else { Ok(()) }
    }

    pub fn of(project: &'a Project) -> Result<Self, Fault> {
        Self::require_room_for(project)?;
        project.document.parts().for_each(|(_, part)| _ = part.digest());
        Ok(Self(project))
    }

    pub fn checksum(&self) -> &[u8] {
        &self.0.content.checksum
    }

    /// Gives the new revision's number.
    pub(super) fn insert(&self, db: &Connection) -> Result<i64, Fault> {
        let document = &self.0.document;
        let json = if document.size() <= LARGEST_WHOLE { document.json() } else { String::new() };
        db.execute("INSERT INTO content_revisions (checksum, document) VALUES (?, ?)", (self.checksum(), &json))?;
        let number = db.last_insert_rowid();
        if json.is_empty() {
            self.list_parts(db, number)?;
        }
        Ok(number)
    }

    fn list_parts(&self, db: &Connection, number: i64) -> Result<(), Fault> {
        let mut find = db.prepare("SELECT id FROM content_parts WHERE digest = ?")?;
        let mut add = db.prepare("INSERT INTO content_parts (digest, count, size, bytes) VALUES (?, ?, ?, ?)")?;
        let mut list =
            db.prepare("INSERT INTO revision_parts (revision, position, section, part) VALUES (?, ?, ?, ?)")?;
        for ((section, part), position) in self.0.document.parts().zip(0_i64..) {
            let id = match find.query_one([part.digest()], |row| row.get(0)).optional()? {
                Some(id) => id,
                None => add.insert((part.digest(), part.count as i64, part.size as i64, &*part.packed))?,
            };
            list.execute((number, position, section.name(), id))?;
        }
        Ok(())
    }

    /// Before this content is stored: a part that revisions share must not hand its damage on. The newest revision, if
    /// it is this content, may have been cut into other parts, and so takes these.
    pub fn mend_its_parts(&self, db: &Connection) -> Result<(), Fault> {
        let mut mend = db.prepare(
            "UPDATE content_parts SET count = ?2, size = ?3, bytes = ?4 \
            WHERE digest = ?1 AND (count, size, bytes) IS NOT (?2, ?3, ?4)",
        )?;
        for (_, part) in self.0.document.parts() {
            mend.execute((part.digest(), part.count as i64, part.size as i64, &*part.packed))?;
        }
        if let Some((number, _)) = super::newest_in(db)?.filter(|(_, checksum)| checksum == self.checksum())
            && db.execute("DELETE FROM revision_parts WHERE revision = ?", [number])? > 0
        {
            self.list_parts(db, number)?;
        }
        Ok(())
    }
}

/// It is checked as any file is, since another release may have stored it.
pub(super) async fn read(db: &mut Db<'_>, number: i64, checksum: Vec<u8>, depth: Depth) -> Result<Project, Fault> {
    let id = [Value::Int(number)];
    let size = "SELECT CAST(octet_length(document) AS BIGINT) FROM content_revisions WHERE id = $1";
    let size = db.number(size, &id).await? as usize;
    let sql = "SELECT document FROM content_revisions WHERE id = $1";
    let whole = db.large_rows::<(String,)>(sql, &id, size).await?.pop().filter(|_| size > 0);
    let parts = if whole.is_some() || db.is_postgres() { Vec::new() } else { db.rows(PARTS, &id).await? };
    on_another_thread(move || {
        let is_in_parts = !parts.is_empty();
        let text = whole.map(|(json,)| json).or_else(|| put_together(parts));
        let Some(text) = text.filter(|text| Sha256::digest(text)[..] == checksum) else {
            let cure = if is_in_parts { " (first try `townclock migrate`, which writes the newest anew)" } else { "" };
            return Err(Fault::Damaged(format!("content revision {number} does not match its checksum{cure}")));
        };
        Ok(Project::from_a_revision(&Source::new("", text), depth)?)
    })
    .await
}

/// A part that is missing has no digest.
const PARTS: &str = "SELECT section, ifnull(digest, x''), ifnull(count, 0), ifnull(size, 0), ifnull(bytes, x'') \
    FROM revision_parts LEFT JOIN content_parts ON id = part WHERE revision = $1 ORDER BY position";

type PartRow = (String, Vec<u8>, i64, i64, Vec<u8>);

fn unless_damaged((section, digest, count, size, bytes): PartRow) -> Option<(Section, Part)> {
    let part = Some(Part::stored(count as usize, size as usize, bytes.into())).filter(|it| it.digest() == digest)?;
    Some((section.parse().ok()?, part))
}

/// An image would hide damage until the day that it is of no use.
pub(in crate::store) async fn has_sound_parts(db: &mut Db<'_>, number: i64) -> bool {
    let rows = db.rows(PARTS, &[Value::Int(number)]).await;
    rows.is_ok_and(|rows| rows.into_iter().all(|row| unless_damaged(row).is_some()))
}

fn put_together(parts: Vec<PartRow>) -> Option<String> {
    let mut document = Document { states_its_format: true, ..Document::default() };
    for row in parts {
        let (section, part) = unless_damaged(row)?;
        document.sections[section].push_part(Arc::new(part));
    }
    Some(document.json())
}

/// Deletes the parts that only deleted revisions had.
pub(super) async fn trim(db: &mut Db<'_>) -> Result<(), Fault> {
    db.run("DELETE FROM revision_parts WHERE revision NOT IN (SELECT id FROM content_revisions)", &[]).await?;
    // The index alone has the ids, so the parts that stay are not read.
    let unused =
        "DELETE FROM content_parts WHERE id IN (SELECT id FROM content_parts EXCEPT SELECT part FROM revision_parts)";
    db.run(unused, &[]).await.map(drop)
}
