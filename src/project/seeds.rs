//! The files of a seed folder: which are seeds, and in what order.

use std::path::Path;
use std::sync::Arc;

use crate::problem::{Code, InvalidContent, Problem, quoted};
use crate::source::{Shape, Source};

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

pub fn ending(file_name: &str) -> String {
    file_name.rsplit_once('.').map_or_else(String::new, |(_, ending)| ending.to_lowercase())
}

pub fn is_sheet(file_name: &str) -> bool {
    ["csv", "tsv"].contains(&ending(file_name).as_str())
}

pub fn is_workbook(file_name: &str) -> bool {
    ["xlsx", "ods"].contains(&ending(file_name).as_str())
}

/// Folders keep other workbooks beside the CSV files that were saved from them.
fn is_named_for_a_town(file_name: &str) -> bool {
    is_workbook(file_name) && file_name.rsplit_once('.').is_some_and(|(stem, _)| ending(stem) == "town")
}

fn decode(path: &str, bytes: Vec<u8>) -> Result<Source, Vec<Problem>> {
    match ending(path).as_str() {
        "sql" | "json" => Source::decode(path, bytes),
        "xlsx" | "xlsm" | "xls" | "ods" => Source::decode_workbook(path, &bytes),
        _ => Source::decode_sheet(path, &bytes),
    }
}

impl Seed {
    pub fn is_sql(&self) -> bool {
        ending(&self.file_name) == "sql"
    }

    pub fn is_repeatable(&self) -> bool {
        self.number >= FIRST_REPEATABLE
    }

    /// Applying a file that `migrate new` has only just made would forbid its first edit.
    pub fn is_blank(&self) -> bool {
        self.source.text == Self::template(&self.file_name)
    }

    /// `mill.town.xlsx` for `mill.xlsx`.
    pub fn name_for_a_workbook(file_name: &str) -> String {
        let (stem, ending) = file_name.rsplit_once('.').unwrap_or((file_name, "xlsx"));
        format!("{stem}.town.{ending}")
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

/// In number order, with the repeatable files last.
#[derive(Clone, Debug)]
pub struct Seeds {
    pub folder: String,
    pub seeds: Arc<[Seed]>,
    /// About files that are no seeds, but look as if they were meant to be.
    pub warnings: Vec<Problem>,
}

impl Seeds {
    /// One SQL file, sheet or workbook as if it were alone in a folder.
    pub fn lone(name: &str, bytes: &[u8]) -> Result<Self, Vec<Problem>> {
        let (is_sql, source) = (ending(name) == "sql", decode(name, bytes.to_vec())?);
        let file_name = name.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        let seed = Seed { number: if is_sql { 1 } else { FIRST_REPEATABLE }, file_name, source };
        Ok(Self { folder: name.to_owned(), seeds: [seed].into(), warnings: Vec::new() })
    }

    /// From the names and texts of repeatable files, in the order of their names, and a seed to go before them.
    pub fn stored(first: Option<Seed>, files: Vec<(String, String)>) -> Self {
        let seed = |((file_name, text), number): ((String, String), i64)| {
            let shape = match () {
                () if is_sheet(&file_name) => Shape::Sheet { guessed: None },
                () if is_workbook(&file_name) => Shape::Workbook,
                () => Shape::Whole,
            };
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

    pub fn has_sql(&self) -> bool {
        self.seeds.iter().any(Seed::is_sql)
    }

    pub fn get(&self, number: i64) -> Option<&Seed> {
        self.seeds.binary_search_by_key(&number, |seed| seed.number).ok().map(|index| &self.seeds[index])
    }

    /// From a folder's files in any order, for a caller that has no database. A name may be a path.
    pub fn without_sql(files: impl Iterator<Item = (String, Vec<u8>)>) -> Result<Self, InvalidContent> {
        let file_name = |path: &str| path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        let mut files: Vec<_> =
            files.map(|(path, bytes)| (file_name(&path), bytes)).filter(|(name, _)| is_meant_as_a_seed(name)).collect();
        files.sort();
        let seeds = Self::from_files(Path::new(""), files.into_iter().map(Ok))
            .map_err(|problems| InvalidContent { problems })?;
        let hint = "run `townclock build` on the folder, and load the pack with `Town::from_pack`";
        let refusal = Problem::new(Code::SeedName, "", "an SQL seed needs a database, and the library has none", hint);
        let sql = seeds.seeds.iter().filter(|seed| seed.is_sql() && !seed.is_blank());
        let problems: Vec<_> = sql.map(|seed| refusal.clone().in_file(&seed.file_name)).collect();
        if problems.is_empty() { Ok(seeds) } else { Err(InvalidContent { problems }) }
    }

    /// They come in the order of their names, and each is decoded before the next is read.
    pub fn from_files<E: From<Vec<Problem>>>(
        folder: &Path,
        files: impl Iterator<Item = Result<(String, Vec<u8>), E>>,
    ) -> Result<Self, E> {
        let mut seeds = Vec::new();
        let mut problems = Vec::new();
        for file in files {
            let (file_name, bytes) = file?;
            // As `stored` counts them.
            let place =
                seeds.iter().rfind(|it: &&Seed| it.is_repeatable()).map_or(FIRST_REPEATABLE, |it| it.number + 1);
            match read_seed(&folder.join(&file_name).display().to_string(), file_name, bytes, place) {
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
        let books: Vec<&Seed> = seeds.iter().filter(|it| it.is_repeatable() && is_workbook(&it.file_name)).collect();
        let stem = |seed: &Seed| seed.file_name.rsplit_once('.').map(|(stem, _)| stem.to_owned());
        for [first, second] in books.array_windows().filter(|[first, second]| stem(first) == stem(second)) {
            let message = format!("this workbook is in the folder twice, also as {}", quoted(&first.file_name));
            let hint = "keep the one that you edit, and move the other away";
            problems.push(Problem::new(Code::SeedName, "", message, hint).in_file(&second.source.name));
        }
        let folder = folder.display().to_string();
        if seeds.is_empty() && problems.is_empty() {
            let hint = "name the folder that holds files such as `main.town.xlsx`, `town.json`, `schedules.csv` or `0001_mill.sql`";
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
pub fn is_meant_as_a_seed(file_name: &str) -> bool {
    let name = file_name.to_lowercase();
    let looks_like_one = name.starts_with(|first: char| first.is_ascii_digit())
        || [".sql", ".json", ".jsonc", ".csv", ".tsv"].iter().any(|ending| name.ends_with(ending))
        || is_named_for_a_town(&name);
    // While Excel saves, the old and the new workbook each have a name of eight hex digits.
    let is_being_saved = (7..=8).contains(&name.len()) && name.bytes().all(|digit| digit.is_ascii_hexdigit());
    let is_ignored = name.starts_with(['.', '#', '~'])
        || is_being_saved
        || name.ends_with(".schema.json")
        || IGNORED_ENDINGS.iter().any(|ending| name.ends_with(ending));
    looks_like_one && !is_ignored
}

pub fn number_of(file_name: &str) -> Option<i64> {
    let digits = file_name.split(['_', '.']).next().filter(|digits| digits.bytes().all(|digit| digit.is_ascii_digit()));
    digits?.parse().ok().filter(|number| *number < FIRST_REPEATABLE)
}

/// `place` is its number if it is repeatable.
fn read_seed(path: &str, file_name: String, bytes: Vec<u8>, place: i64) -> Result<Seed, Vec<Problem>> {
    let misnamed = |message: &str, hint: &str| vec![Problem::new(Code::SeedName, "", message, hint).in_file(path)];
    let ending = ending(&file_name);
    if is_workbook(&file_name) && !is_named_for_a_town(&file_name) {
        let hint =
            format!("rename it {}, or move it out of the folder", quoted(&Seed::name_for_a_workbook(&file_name)));
        return Err(misnamed("a workbook is a seed only if its name has `.town` before the ending", &hint));
    } else if !["sql", "json"].contains(&ending.as_str()) && !is_sheet(&file_name) && !is_workbook(&file_name) {
        let message = "a seed is a `.sql`, `.json`, `.csv`, `.town.xlsx` or `.town.ods` file";
        return Err(misnamed(message, "rename it, or move it out of the folder"));
    }
    let is_repeatable = ending != "sql" && !file_name.starts_with(|first: char| first.is_ascii_digit());
    let Some(number) = is_repeatable.then_some(place).or_else(|| number_of(&file_name)) else {
        let or_none = if ending == "sql" { "" } else { ", or start its name with a letter to make it repeatable" };
        let hint = format!(
            "name it like `0001_town.{ending}`, with a number of up to 18 digits that gives its order{or_none}"
        );
        return Err(misnamed("a seed's name starts with a number and `_`", &hint));
    };
    Ok(Seed { number, source: decode(path, bytes)?, file_name })
}
