//! An edit made by RPC. It is checked with no lock held, so no world's commit waits for that.

use rusqlite::Connection as Direct;
use sqlx::{Connection, SqliteConnection};

use super::link::Db;
use super::revisions::{self, Composed, Storable};
use super::seed::repeatables;
use super::tables::{self, Mirror, change_count, directly, lowest_seed, stop_counting_changes};
use super::{Database, Fault, Receipt, Revision, Store, StoreError, end, receipts};
use crate::content::document::Section;
use crate::project::{Amendment, Builder, Built, Change, Edit, Seeds, Workers};

pub enum Edited {
    /// For a trial, the revision as it would be, under the number that it was tried on.
    Done(Box<Revision>),
    /// Another process has stored a newer revision than the one that the edit was meant for.
    Overtaken,
    /// A repeatable file declares the entity.
    NotInTheTables,
}

impl Store {
    /// `receipt` sees the outcome before it is committed, and what it gives is committed too.
    pub async fn edit(
        &mut self,
        edit: Edit,
        on: &Revision,
        is_trial: bool,
        receipt: impl FnMut(&Revision) -> Option<Receipt>,
    ) -> Result<Edited, StoreError> {
        let edited = match self.database {
            Database::Postgres(_) => self.edit_shared(&edit, on, is_trial, receipt).await,
            _ => async { edit_tables(self.link.sqlite()?, &edit, on, is_trial, receipt).await }.await,
        };
        edited.map_err(|fault| fault.in_database(&self.database))
    }

    pub async fn receipt(&mut self, scope: &str, request_id: &str) -> Result<Option<Receipt>, StoreError> {
        async { receipts::find(&mut self.link.db()?, scope, request_id).await }
            .await
            .map_err(|fault| fault.in_database(&self.database))
    }
}

/// An edit that has passed the checks.
struct Tried {
    built: Built,
    change: Change,
    /// As `Composed` has them.
    files: String,
    /// It holds while this does.
    standing: Standing,
}

/// What any other write would change.
#[derive(PartialEq, Eq)]
struct Standing {
    changes: i64,
    next_revision: i64,
}

impl Standing {
    fn of(db: &Direct) -> Result<Self, Fault> {
        Ok(Self { changes: change_count(db)?, next_revision: revisions::next_number(db)? })
    }
}

async fn edit_tables(
    connection: &mut SqliteConnection,
    edit: &Edit,
    on: &Revision,
    is_trial: bool,
    mut receipt: impl FnMut(&Revision) -> Option<Receipt>,
) -> Result<Edited, Fault> {
    loop {
        let Tried { built, change, files, standing } = match try_out(connection, edit, on).await? {
            Ok(tried) => tried,
            Err(outcome) => return Ok(outcome),
        };
        let note = Composed::note(&built.composition, files);
        let is_new = !is_trial && built.project.content.checksum != on.checksum();
        let revision = Revision::new(if is_new { standing.next_revision } else { on.number }, built);
        let (content, receipt) = (Storable::of(&revision.project)?, receipt(&revision));
        if is_trial {
            return Ok(Edited::Done(revision.into()));
        }
        let mut writing = connection.begin_with("BEGIN IMMEDIATE").await?;
        let write = |db: &mut Direct| {
            if Standing::of(db)? != standing {
                return Ok(None);
            }
            stop_counting_changes(db)?;
            tables::write(db, &[change])?;
            note.store(db, &content).map(Some)
        };
        if directly(&mut writing, write).await?.is_none() {
            continue;
        }
        let stored = match receipt {
            Some(receipt) => receipts::store(&mut Db::Sqlite(&mut writing), &receipt).await,
            None => Ok(()),
        };
        return end(writing, stored.map(|()| Edited::Done(revision.into())), true).await;
    }
}

/// The inner error says why there is nothing to store.
async fn try_out(
    connection: &mut SqliteConnection,
    edit: &Edit,
    on: &Revision,
) -> Result<Result<Tried, Edited>, Fault> {
    let mut reading = connection.begin().await?;
    if revisions::newest_number(&mut Db::Sqlite(&mut reading)).await? != on.number {
        return Ok(Err(Edited::Overtaken));
    }
    let look = |db: &mut Direct| {
        // No two writes may share a number, or one's problems would be looked for in the other's text.
        let number = lowest_seed(db)? - 1;
        let seeds = Seeds::stored(edit.seed(number), repeatables::stored(db)?);
        Ok((number, seeds, Composed::load(db, on.number), Standing::of(db)?))
    };
    let (number, seeds, composed, standing) = directly(&mut reading, look).await?;
    let mut mirror = Mirror::new(Builder::new(&seeds, Some(number), Workers::THIS_THREAD));
    let begin = |Composed { files, composition }| {
        Some((Amendment::begin(&on.project, composition, edit.section(), &mut mirror.builder)?, files))
    };
    let (amendment, files) = composed.and_then(begin).unzip();
    if amendment.is_none() {
        directly(&mut reading, |db| mirror.hand_in(db, &Section::ALL)).await?;
    }
    reading.rollback().await?;
    let files = files.unwrap_or_else(|| Composed::files_of(&seeds));
    let tried = edit.apply(mirror.builder, amendment)?.map(|(built, change)| Tried { built, change, files, standing });
    Ok(tried.ok_or(Edited::NotInTheTables))
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::check::Depth;
    use crate::content::document::{Head, parsed};
    use crate::random;
    use crate::source::{Shape, Source};
    use crate::store::{Replay, migrate};

    /// All that an edit may have kept from the content before it.
    fn compiled(revision: &Revision) -> String {
        let content = &revision.town.content;
        let names = [
            content.locations.names.ids().collect(),
            content.items.names.ids().collect(),
            Vec::from_iter(content.npcs.names.ids()),
        ];
        let rows = (
            &content.locations.rows,
            content.links.all(),
            &content.links.gates,
            &content.items.rows,
            &content.npcs.rows,
        );
        format!("{names:?} {rows:?} {:?}", revision.project.warnings)
    }

    /// Deletes an entity, copies it, or gives it one key of another.
    fn random_edit(revision: &Revision, turn: u64) -> Option<Edit> {
        let below = |count: usize, draw| (random::share(1, "", [turn, draw, 0]) * count as f64) as usize;
        let section = Section::ALL[4 + below(9, 0)];
        let entities = &revision.project.document.sections[section];
        let [one, other] = [1, 2].map(|draw| entities.get(below(entities.count(), draw)));
        let (mut entity, other): (Value, Value) = (parsed(one.as_ref()?), parsed(&other?));
        match below(4, 3) {
            0 => return Some(Edit::Delete { section, name: Head::of(section, &one?).name(section) }),
            1 if section != Section::Links => entity["id"] = format!("copy{turn}").into(),
            _ => {
                let (key, value) = other.as_object()?.iter().nth(below(other.as_object()?.len(), 4))?;
                entity[key] = value.clone();
            }
        }
        let shape = Shape::Entity { section: section.name(), is_listed: true };
        Some(Edit::Put { section, source: Source { shape, ..Source::new("json", entity.to_string()) }, room: u64::MAX })
    }

    #[tokio::test]
    async fn an_edit_gives_what_reading_and_compiling_all_the_tables_would() {
        let seeds = Seeds::sample_town().unwrap();
        let (mut store, migrated) = migrate(&Database::Memory, &seeds, Replay::Pending, Depth::Warnings).await.unwrap();
        let (mut newest, mut refused) = (migrated.revision, 0);
        for turn in 0..120 {
            let Some(edit) = random_edit(&newest, turn) else { continue };
            let without_tables = edit.apply_to(&newest.project).map(|it| Revision::new(0, it.unwrap()));
            let Ok(Edited::Done(edited)) = store.edit(edit, &newest, false, |_| None).await else {
                assert!(without_tables.is_err(), "{turn}");
                refused += 1;
                continue;
            };
            store.link.db().unwrap().run("DELETE FROM composition", &[]).await.unwrap();
            let afresh = store.migrate(&seeds, Replay::Pending, Depth::Warnings, u64::MAX).await.unwrap();
            assert!(!afresh.is_new_revision, "{turn}");
            let from_its_image =
                crate::project::Project::from_an_image(edited.project.image().unwrap(), Depth::Warnings);
            let from_its_image =
                Built { project: from_its_image.unwrap(), warnings: Vec::new(), composition: Default::default() };
            for other in [afresh.revision, without_tables.unwrap(), Revision::new(0, from_its_image)] {
                let [one, other] = [&other, &*edited].map(compiled);
                let first_difference =
                    one.split_inclusive('}').zip(other.split_inclusive('}')).find(|(one, other)| one != other);
                assert!(one == other, "{turn}: {first_difference:?}");
            }
            newest = *edited;
        }
        assert!(newest.number > 30 && refused > 5, "{} {refused}", newest.number);
    }
}
