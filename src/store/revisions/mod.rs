//! Content revisions: whole, checked content that never changes.

mod composition;
mod documents;
mod images;

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;

pub(super) use composition::Composed;
pub(super) use documents::{Storable, has_sound_parts};
use rusqlite::{Connection, OptionalExtension};

use super::link::{Db, Value};
use super::{Database, Fault, Store, StoreError};
use crate::check::Depth;
use crate::problem::Problem;
use crate::project::{BUILD, Built, Project};
use crate::town::Town;
use crate::wire::NumberedTown;

/// It shows a cache that is damaged.
fn crc(bytes: &[u8]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

#[derive(Debug)]
pub struct Revision {
    pub number: i64,
    pub town: Town,
    pub project: Project,
    /// Whether its image was read, or has been offered to the database.
    has_image: AtomicBool,
}

impl Revision {
    pub fn new(number: i64, Built { project, warnings, .. }: Built) -> Self {
        Self { number, town: Town::new(project.content.clone(), warnings), project, has_image: false.into() }
    }

    pub(super) fn in_another_database(self) -> Self {
        Self { has_image: false.into(), ..self }
    }

    /// Of its document, so the same in every database.
    pub fn checksum(&self) -> &[u8] {
        &self.town.content.checksum
    }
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
            let sql = if db.is_postgres() { IN_POSTGRES } else { IN_SQLITE };
            if db.run(sql, &[Value::Ints(&in_use), Value::Int(NEWEST_KEPT)]).await? > 0 && !db.is_postgres() {
                documents::trim(&mut db).await?;
            }
            Ok(())
        };
        trim.await.map_err(|fault: Fault| fault.in_database(&self.database))
    }

    async fn read(&mut self, number: i64, depth: Depth) -> Result<Option<Revision>, Fault> {
        let name = self.database.to_string();
        let in_the_database = |problems: Vec<Problem>| problems.into_iter().map(|it| it.in_file(&name)).collect();
        let place = |project: Project| Built {
            warnings: in_the_database(project.warnings.clone()),
            project,
            composition: Default::default(),
        };
        match read(&mut self.link.db()?, number, depth, place).await {
            Err(Fault::Content(problems)) => Err(Fault::Content(in_the_database(problems))),
            other => other,
        }
    }
}

/// `place` gives its warnings their files and lines.
pub(super) async fn read(
    db: &mut Db<'_>,
    number: i64,
    depth: Depth,
    place: impl FnOnce(Project) -> Built,
) -> Result<Option<Revision>, Fault> {
    let sql = "SELECT checksum FROM content_revisions WHERE id = $1";
    let Some(checksum) = db.column::<Vec<u8>>(sql, &[Value::Int(number)]).await?.pop() else { return Ok(None) };
    let cached = images::read(db, number, &checksum, depth).await;
    let has_image = cached.is_some().into();
    let project = match cached {
        Some(project) => project,
        None => documents::read(db, number, checksum, depth).await?,
    };
    Ok(Some(Revision { has_image, ..Revision::new(number, place(project)) }))
}

pub(super) async fn newest_number(db: &mut Db<'_>) -> Result<i64, Fault> {
    db.number("SELECT coalesce(max(id), 0) FROM content_revisions", &[]).await
}

/// The newest revision's number and checksum.
pub(super) fn newest_in(db: &Connection) -> Result<Option<(i64, Vec<u8>)>, Fault> {
    let sql = "SELECT id, checksum FROM content_revisions ORDER BY id DESC LIMIT 1";
    Ok(db.query_one(sql, [], |row| row.try_into()).optional()?)
}

/// A number is never used twice, even if the newest revision was deleted by hand.
pub(super) fn next_number(db: &Connection) -> Result<i64, Fault> {
    let sql = "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'content_revisions'";
    Ok(db.query_one(sql, [], |row| row.get(0))?)
}

/// The number of the revision that holds this content, and whether it had to be added.
pub(super) fn store(db: &Connection, content: &Storable) -> Result<(i64, bool), Fault> {
    match newest_in(db)? {
        Some((number, checksum)) if checksum == content.checksum() => Ok((number, false)),
        _ => Ok((content.insert(db)?, true)),
    }
}

impl NumberedTown for Revision {
    fn number(&self) -> i64 {
        self.number
    }

    fn town(&self) -> &Town {
        &self.town
    }
}
