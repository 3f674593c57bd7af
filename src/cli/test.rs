//! `townclock test`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::ci::{as_annotation, as_junit, junit_case};
use super::{Failure, load, output};
use crate::check::Depth;
use crate::problem::counted;
use crate::scenario::{self, Verdict};
use crate::source::Source;
use crate::store::StoreError;

#[derive(clap::Args)]
pub struct Arguments {
    /// A content file, sheet, workbook, seed folder, database or pack
    content: PathBuf,
    /// Scenario files, or folders to search for .json files
    #[arg(required = true, value_name = "SCENARIO")]
    scenarios: Vec<PathBuf>,
    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Github,
    Junit,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    let mut files = Vec::new();
    for path in &arguments.scenarios {
        let before = files.len();
        find_scenarios(path, &mut files)?;
        if files.len() == before {
            return Err(Failure::Other(format!("{} has no .json scenarios", path.display())));
        }
    }
    let mut verdicts = Vec::new();
    match load::content_at(&arguments.content, Depth::Errors).await {
        Ok(revision) => {
            for path in files {
                let name = path.display().to_string();
                let verdict = match Source::decode(&name, load::read(&path)?) {
                    Ok(source) => scenario::run(&revision.project, &source, crate::store::machine::free_memory()),
                    Err(problems) => Verdict { name: name.clone(), expectations: 0, problems },
                };
                verdicts.push((name, verdict));
            }
        }
        // In the asked format, so that CI shows why no scenario ran.
        Err(StoreError::Content(invalid)) => {
            let verdict =
                Verdict { name: "the content is sound".to_owned(), expectations: 0, problems: invalid.problems };
            verdicts.push((load::name_of(&arguments.content), verdict));
        }
        Err(other) => return Err(other.into()),
    }
    let failed = verdicts.iter().filter(|(_, verdict)| !verdict.problems.is_empty()).count();
    let tally = format!("{} passed, {failed} failed\n", verdicts.len() - failed);
    output::to_stdout(&match arguments.format {
        Format::Text => verdicts.iter().map(|(_, verdict)| as_text(verdict)).collect::<String>() + &tally,
        Format::Github => {
            verdicts.iter().flat_map(|(_, it)| &it.problems).map(as_annotation).collect::<String>() + &tally
        }
        Format::Junit => as_junit(
            "scenarios",
            verdicts.iter().map(|(file, verdict)| {
                let mut case = junit_case(&verdict.name, file, &verdict.problems);
                case.set_assertions(verdict.expectations);
                case
            }),
        )?,
    })?;
    if failed > 0 { Err(Failure::Shown) } else { Ok(()) }
}

fn find_scenarios(path: &Path, files: &mut Vec<PathBuf>) -> Result<(), StoreError> {
    if !path.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    let entries =
        path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, _>>());
    let mut entries = entries.map_err(|source| StoreError::File { path: path.to_owned(), source })?;
    entries.sort();
    let is_wanted = |path: &&PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_scenario = name.ends_with(".json") && !name.ends_with(".schema.json");
        !name.starts_with('.') && (is_scenario || (path.is_dir() && !path.is_symlink()))
    };
    entries.iter().filter(is_wanted).try_for_each(|entry| find_scenarios(entry, files))
}

fn as_text(verdict: &Verdict) -> String {
    if verdict.problems.is_empty() {
        format!("ok      {} ({})\n", verdict.name, counted(verdict.expectations, "expectation"))
    } else {
        format!("FAILED  {}\n\n{}", verdict.name, output::render(&verdict.problems))
    }
}
