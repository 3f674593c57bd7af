//! A seed folder, read whole into memory.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use include_dir::{Dir, include_dir};

use crate::problem::{Code, Problem, quoted};
use crate::source::{Shape, Source};
use crate::store::{LARGEST_TEXT, StoreError};

static SAMPLE_TOWN: Dir = include_dir!("$CARGO_MANIFEST_DIR/migrations/seeds");

/// Notes, what editors and merge tools leave behind, and what Unity, Godot and Unreal put beside a project's files.
const IGNORED_ENDINGS: [&str; 12] =
    [".md", "~", ".bak", ".orig", ".rej", ".swp", ".tmp", ".meta", ".import", ".translation", ".uid", ".uasset"];

/// Repeatable files count as numbered from here on, in the order of their names.
const FIRST_REPEATABLE: i64 = 10_i64.pow(18);

#[derive(Debug)]
pub struct Seed {
    pub number: i64,
    pub file_name: String,
    pub source: Source,
}

fn ending(file_name: &str) -> String {
    file_name.rsplit_once('.').map_or_else(String::new, |(_, ending)| ending.to_lowercase())
}

pub fn is_sheet(file_name: &str) -> bool {
    ["csv", "tsv"].contains(&ending(file_name).as_str())
}

impl Seed {
    pub fn is_sql(&self) -> bool {
        ending(&self.file_name) == "sql"
    }

    pub fn is_repeatable(&self) -> bool {
        self.number >= FIRST_REPEATABLE
    }

    /// What `migrate new` writes.
    pub fn template(file_name: &str) -> &'static str {
        match ending(file_name).as_str() {
            "sql" => {
                "-- INSERT, UPDATE and DELETE in the content tables. This file is not applied until it is edited.\n"
            }
            "json" => {
                "// Entities here replace those with the same ids. This file is not applied until it is edited.\n{}\n"
            }
            _ => "schedule,id,start,end,activity,location,interaction_tag,days\n",
        }
    }
}

/// It differs whenever a seed has been saved, added or removed.
pub type Stamp = Vec<(String, Option<(u64, SystemTime)>)>;

/// In number order, with the repeatable files last.
#[derive(Clone, Debug)]
pub struct Seeds {
    pub folder: String,
    pub seeds: Arc<[Seed]>,
    /// About files that are no seeds, but look as if they were meant to be.
    pub warnings: Vec<Problem>,
}

impl Seeds {
    pub fn read(folder: &Path) -> Result<Self, StoreError> {
        let files = files_in(folder)?.into_iter().map(|(name, path)| Ok((name, read_file(&path)?)));
        Ok(Self { warnings: unread_sheets(folder), ..Self::from_files(folder, files)? })
    }

    pub fn stamp(folder: &Path) -> Stamp {
        let stamp = |path: PathBuf| path.metadata().ok().and_then(|file| Some((file.len(), file.modified().ok()?)));
        files_in(folder).unwrap_or_default().into_iter().map(|(name, path)| (name, stamp(path))).collect()
    }

    /// The highest number of a seed there.
    pub fn last_number(folder: &Path) -> Option<i64> {
        files_in(folder).ok()?.iter().filter_map(|(name, _)| number_of(name)).max()
    }

    pub fn sample_town() -> Result<Self, StoreError> {
        let files = SAMPLE_TOWN.files().map(|file| (file.path().display().to_string(), file.contents().to_vec()));
        let mut files: Vec<_> = files.filter(|(name, _)| is_meant_as_a_seed(name)).collect();
        files.sort();
        Self::from_files(Path::new("(the sample town of --demo)"), files.into_iter().map(Ok))
    }

    /// One SQL file or sheet as if it were alone in a folder.
    pub fn lone(name: &str, bytes: &[u8]) -> Result<Self, StoreError> {
        let is_sql = ending(name) == "sql";
        let source = if is_sql { Source::decode(name, bytes) } else { Source::decode_sheet(name, bytes) }?;
        let seed = Seed { number: if is_sql { 1 } else { FIRST_REPEATABLE }, file_name: name.to_owned(), source };
        Ok(Self { folder: name.to_owned(), seeds: [seed].into(), warnings: Vec::new() })
    }

    /// A revision's document as the one numbered seed of a folder.
    pub fn of_a_revision(number: i64, document: String) -> Self {
        let file_name = format!("revision {number}");
        let seed = Seed { number: 1, source: Source::new(&file_name, &document), file_name };
        Self { folder: String::new(), seeds: [seed].into(), warnings: Vec::new() }
    }

    /// From the names and texts of repeatable files, in the order of their names, and a seed to go before them.
    pub fn stored(first: Option<Seed>, files: Vec<(String, String)>) -> Self {
        let seed = |((file_name, text), number): ((String, String), i64)| {
            let shape = if is_sheet(&file_name) { Shape::Sheet { guessed: None } } else { Shape::Whole };
            Seed { number, source: Source { name: file_name.clone(), text, shape }, file_name }
        };
        Self {
            folder: String::new(),
            seeds: first.into_iter().chain(files.into_iter().zip(FIRST_REPEATABLE..).map(seed)).collect(),
            warnings: Vec::new(),
        }
    }

    pub fn numbered(&self) -> &[Seed] {
        &self.seeds[..self.seeds.partition_point(|seed| !seed.is_repeatable())]
    }

    pub fn repeatable(&self) -> &[Seed] {
        &self.seeds[self.numbered().len()..]
    }

    pub fn get(&self, number: i64) -> Option<&Seed> {
        self.seeds.binary_search_by_key(&number, |seed| seed.number).ok().map(|index| &self.seeds[index])
    }

    /// They come in the order of their names, and each is decoded before the next is read.
    fn from_files(
        folder: &Path,
        files: impl Iterator<Item = Result<(String, Vec<u8>), StoreError>>,
    ) -> Result<Self, StoreError> {
        let mut seeds = Vec::new();
        let mut problems = Vec::new();
        for (file, place) in files.zip(FIRST_REPEATABLE..) {
            let (file_name, bytes) = file?;
            match read_seed(&folder.join(&file_name).display().to_string(), file_name, &bytes, place) {
                Ok(seed) => seeds.push(seed),
                Err(found) => problems.extend(found),
            }
        }
        seeds.sort_by_key(|seed| seed.number);
        for [first, second] in seeds.array_windows().filter(|[first, second]| first.number == second.number) {
            let message =
                format!("this seed has the number {}, and so has {}", second.number, quoted(&first.file_name));
            let hint = "renumber the one that is not applied yet; timestamps as numbers never clash between branches";
            problems.push(Problem::new(Code::SeedName, "", message, hint).in_file(&second.source.name));
        }
        let folder = folder.display().to_string();
        if seeds.is_empty() && problems.is_empty() {
            let hint = "name the folder that holds files such as `town.json`, `schedules.csv` or `0001_mill.sql`";
            problems.push(Problem::new(Code::SeedName, "", "this folder has no seeds", hint).in_file(&folder));
        }
        if problems.is_empty() {
            Ok(Self { folder, seeds: seeds.into(), warnings: Vec::new() })
        } else {
            Err(problems.into())
        }
    }
}

/// A misnamed seed must get a message: skipping it would leave its content out in silence.
fn is_meant_as_a_seed(file_name: &str) -> bool {
    let name = file_name.to_lowercase();
    let looks_like_one = name.starts_with(|first: char| first.is_ascii_digit())
        || [".sql", ".json", ".jsonc", ".csv", ".tsv"].iter().any(|ending| name.ends_with(ending));
    let is_ignored = name.starts_with(['.', '#', '~'])
        || name.ends_with(".schema.json")
        || IGNORED_ENDINGS.iter().any(|ending| name.ends_with(ending));
    looks_like_one && !is_ignored
}

/// Workbooks, and what Excel saves as text, unless a CSV file of the same name stands for them.
fn unread_sheets(folder: &Path) -> Vec<Problem> {
    let has_headings = |path: &Path| {
        let source = read_file(path).ok().and_then(|bytes| Source::decode_sheet("", &bytes).ok());
        source.is_some_and(|it| it.parse_content().0.is_some())
    };
    let is_unread = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_a_sheet = match ending(&name).as_str() {
            "xlsx" | "xls" | "ods" => true,
            ending => ending == "txt" && has_headings(path),
        };
        is_a_sheet && !name.starts_with(['.', '~']) && !path.with_extension("csv").exists()
    };
    let mut paths: Vec<PathBuf> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).filter(is_unread).collect();
    paths.sort();
    let warning =
        Problem::new(Code::NoEffect, "", "this sheet is not read", "save it beside this as CSV UTF-8, or move it away");
    paths.iter().map(|path| warning.clone().in_file(&path.display().to_string())).collect()
}

pub fn read_file(path: &Path) -> Result<Vec<u8>, StoreError> {
    let too_large = || std::io::Error::other(format!("a file may have {LARGEST_TEXT} bytes at most"));
    let read = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if size > LARGEST_TEXT as u64 {
            return Err(too_large());
        }
        // A pipe or a device has no size to go by.
        let mut bytes = Vec::with_capacity(size as usize);
        if file.take(LARGEST_TEXT as u64 + 1).read_to_end(&mut bytes)? > LARGEST_TEXT {
            Err(too_large())
        } else {
            Ok(bytes)
        }
    };
    read().map_err(unreadable(path))
}

fn unreadable(path: &Path) -> impl FnOnce(std::io::Error) -> StoreError + use<> {
    // It may be a URL with a password.
    let path = PathBuf::from(crate::store::Database::from(path.to_owned()).to_string());
    move |source| StoreError::File { path, source }
}

/// By name.
fn files_in(folder: &Path) -> Result<Vec<(String, PathBuf)>, StoreError> {
    if folder.is_file() {
        return Err(unreadable(folder)(std::io::Error::other("it is a file; name the folder that holds the seeds")));
    }
    let mut files = Vec::new();
    for entry in folder.read_dir().map_err(unreadable(folder))? {
        let path = entry.map_err(unreadable(folder))?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !path.is_dir() && is_meant_as_a_seed(&name) {
            files.push((name, path));
        }
    }
    files.sort();
    Ok(files)
}

fn number_of(file_name: &str) -> Option<i64> {
    let digits = file_name.split(['_', '.']).next().filter(|digits| digits.bytes().all(|digit| digit.is_ascii_digit()));
    digits?.parse().ok().filter(|number| *number < FIRST_REPEATABLE)
}

/// `place` is its number if it is repeatable.
fn read_seed(path: &str, file_name: String, bytes: &[u8], place: i64) -> Result<Seed, Vec<Problem>> {
    let misnamed = |message: &str, hint: &str| vec![Problem::new(Code::SeedName, "", message, hint).in_file(path)];
    let ending = ending(&file_name);
    if !["sql", "json"].contains(&ending.as_str()) && !is_sheet(&file_name) {
        return Err(misnamed("a seed is a `.sql`, `.json` or `.csv` file", "rename it, or move it out of the folder"));
    }
    let is_repeatable = ending != "sql" && !file_name.starts_with(|first: char| first.is_ascii_digit());
    let Some(number) = is_repeatable.then_some(place).or_else(|| number_of(&file_name)) else {
        let or_none = if ending == "sql" { "" } else { ", or start its name with a letter to make it repeatable" };
        let hint = format!(
            "name it like `0001_town.{ending}`, with a number of up to 18 digits that gives its order{or_none}"
        );
        return Err(misnamed("a seed's name starts with a number and `_`", &hint));
    };
    let source = if is_sheet(&file_name) { Source::decode_sheet(path, bytes) } else { Source::decode(path, bytes) }?;
    Ok(Seed { number, source, file_name })
}
