//! A seed folder, read whole into memory.

use std::path::Path;

use include_dir::{Dir, include_dir};

use crate::problem::{Code, Problem, quoted};
use crate::source::Source;
use crate::store::StoreError;

static SAMPLE_TOWN: Dir = include_dir!("$CARGO_MANIFEST_DIR/migrations/seeds");

/// Notes, and what editors and merge tools leave behind.
const IGNORED_ENDINGS: [&str; 7] = [".md", "~", ".bak", ".orig", ".rej", ".swp", ".tmp"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Sql,
    Json,
}

#[derive(Debug)]
pub struct Seed {
    pub number: i64,
    pub file_name: String,
    pub language: Language,
    pub source: Source,
}

/// In number order.
#[derive(Debug)]
pub struct Seeds {
    pub folder: String,
    pub seeds: Vec<Seed>,
}

impl Seeds {
    pub fn read(folder: &Path) -> Result<Self, StoreError> {
        let unreadable = |path: &Path| {
            let path = path.to_owned();
            move |source| StoreError::File { path, source }
        };
        if folder.is_file() {
            return Err(unreadable(folder)(std::io::Error::other(
                "it is a file; name the folder that holds the seeds",
            )));
        }
        let mut files = Vec::new();
        for entry in folder.read_dir().map_err(unreadable(folder))? {
            let path = entry.map_err(unreadable(folder))?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if !path.is_dir() && is_meant_as_a_seed(&name) {
                files.push((name, std::fs::read(&path).map_err(unreadable(&path))?));
            }
        }
        Ok(Self::from_files(folder, files)?)
    }

    pub fn sample_town() -> Result<Self, StoreError> {
        let files = SAMPLE_TOWN.files().map(|file| (file.path().display().to_string(), file.contents().to_vec()));
        Ok(Self::from_files(
            Path::new("(the sample town of --demo)"),
            files.filter(|(name, _)| is_meant_as_a_seed(name)).collect(),
        )?)
    }

    /// One SQL file as if it were alone in a folder.
    pub fn lone_script(name: &str, bytes: &[u8]) -> Result<Self, StoreError> {
        let source = Source::decode(name, bytes)?;
        let seed = Seed { number: 1, file_name: name.to_owned(), language: Language::Sql, source };
        Ok(Self { folder: name.to_owned(), seeds: vec![seed] })
    }

    pub fn get(&self, number: i64) -> Option<&Seed> {
        self.seeds.binary_search_by_key(&number, |seed| seed.number).ok().map(|index| &self.seeds[index])
    }

    fn from_files(folder: &Path, mut files: Vec<(String, Vec<u8>)>) -> Result<Self, Vec<Problem>> {
        files.sort();
        let mut seeds = Vec::new();
        let mut problems = Vec::new();
        for (file_name, bytes) in files {
            match read_seed(&folder.join(&file_name).display().to_string(), file_name, &bytes) {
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
            let hint = "name the folder that holds files such as `0001_town.json` or `0002_mill.sql`";
            problems.push(Problem::new(Code::SeedName, "", "this folder has no seeds", hint).in_file(&folder));
        }
        if problems.is_empty() { Ok(Self { folder, seeds }) } else { Err(problems) }
    }
}

/// A misnamed seed must get a message: skipping it would leave its content out in silence.
fn is_meant_as_a_seed(file_name: &str) -> bool {
    let name = file_name.to_lowercase();
    let looks_like_one = name.starts_with(|first: char| first.is_ascii_digit())
        || [".sql", ".json", ".jsonc", ".csv"].iter().any(|ending| name.ends_with(ending));
    let is_ignored = name.starts_with(['.', '#', '~'])
        || name.ends_with(".schema.json")
        || IGNORED_ENDINGS.iter().any(|ending| name.ends_with(ending));
    looks_like_one && !is_ignored
}

fn read_seed(path: &str, file_name: String, bytes: &[u8]) -> Result<Seed, Vec<Problem>> {
    let misnamed = |message: &str, hint: &str| vec![Problem::new(Code::SeedName, "", message, hint).in_file(path)];
    let (stem, ending) = file_name.rsplit_once('.').unwrap_or((&file_name, ""));
    let language = match ending.to_lowercase().as_str() {
        "sql" => Language::Sql,
        "json" => Language::Json,
        _ => return Err(misnamed("a seed is a `.sql` or `.json` file", "rename it, or move it out of the folder")),
    };
    let digits = stem.split('_').next().filter(|digits| digits.bytes().all(|digit| digit.is_ascii_digit()));
    let Some(number) = digits.and_then(|digits| digits.parse().ok()) else {
        let hint = format!("name it like `0001_town.{ending}`, with a number of up to 18 digits that gives its order");
        return Err(misnamed("a seed's name starts with a number and `_`", &hint));
    };
    Ok(Seed { number, language, source: Source::decode(path, bytes)?, file_name })
}
