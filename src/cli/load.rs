//! A PATH is a content file, a seed folder, a database or a pack.

use std::path::{Path, PathBuf};

use crate::check::Depth;
use crate::problem::{Code, Problem, counted};
use crate::project::{Built, Project, Seeds, is_sheet};
use crate::source::Source;
use crate::store::{self, Database, Revision, Store, StoreError};
use crate::town::Town;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Content {
    /// A content file, sheet, workbook, seed folder, database or pack
    path: Option<PathBuf>,
    /// Use the built-in sample town
    #[arg(long)]
    demo: bool,
}

impl Content {
    /// For a command that shows no warnings.
    pub async fn load(&self) -> Result<Revision, StoreError> {
        self.load_to(Depth::Errors).await
    }

    pub async fn load_to(&self, depth: Depth) -> Result<Revision, StoreError> {
        match &self.path {
            Some(path) => content_at(path, depth).await,
            None => store::build(&Seeds::sample_town()?, depth).await,
        }
    }
}

/// A PATH as it may be shown, since a URL may hold a password.
pub fn name_of(path: &Path) -> String {
    Database::from(path.to_owned()).to_string()
}

pub fn ends_in(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|it| endings.iter().any(|ending| it.eq_ignore_ascii_case(ending)))
}

/// Writes nothing: seeds run in memory.
pub async fn content_at(path: &Path, depth: Depth) -> Result<Revision, StoreError> {
    if path.is_dir() {
        return store::build(&Seeds::read(path)?, depth).await;
    }
    let database = Database::from(path.to_owned());
    if matches!(database, Database::Postgres(_))
        || store::is_database_file(path)
        || ends_in(path, &["db", "sqlite", "sqlite3"])
    {
        let mut store = Store::open_to_read(&database).await?;
        let newest = store.newest(depth).await;
        store.close().await;
        return newest;
    }
    let (name, bytes) = (path.display().to_string(), read(path)?);
    if Project::is_a_pack(&bytes) || ends_in(path, &["pack"]) {
        let in_the_pack = |problems: Vec<Problem>| Vec::from_iter(problems.into_iter().map(|it| it.in_file(&name)));
        let project = Project::from_a_pack(&bytes, depth).map_err(|invalid| in_the_pack(invalid.problems))?;
        let warnings = in_the_pack(project.warnings.clone());
        Ok(Revision::new(1, Built { project, warnings, composition: Default::default() }))
    } else if is_sheet(&name) || ends_in(path, &["sql", "txt", "xlsx", "xlsm", "xls", "ods"]) {
        store::build(&Seeds::lone(&name, &bytes)?, depth).await
    } else {
        let source = Source::decode(&name, bytes)?;
        Ok(Revision::new(1, Project::from_json(&source, depth, store::machine::free_memory())?))
    }
}

pub use crate::store::read_file as read;

/// `14 NPCs, 12 schedules, 17 locations`.
pub fn summary(town: &Town) -> String {
    let content = &town.content;
    let counts = [
        (content.npcs.rows.len(), "NPC"),
        (content.schedules.rows.len(), "schedule"),
        (content.locations.rows.len(), "location"),
    ];
    counts.map(|(count, noun)| counted(count, noun)).join(", ")
}

/// A note for a file whose errors may only come of its being one of several.
pub fn checked_alone(path: &Path, problems: &[Problem]) -> &'static str {
    let is_numbered =
        path.file_name().is_some_and(|name| name.as_encoded_bytes().first().is_some_and(u8::is_ascii_digit));
    let is_a_part =
        is_numbered || ends_in(path, &["csv", "tsv"]) || path.parent().is_some_and(|it| it.ends_with("seeds"));
    if path.is_file() && is_a_part && problems.iter().any(|problem| problem.code == Code::UnknownReference) {
        " (checked alone: name its folder to check it with the other seeds)"
    } else {
        ""
    }
}
