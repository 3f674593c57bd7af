//! The file of `check --baseline` and `--write-baseline`.

use std::path::{Path, PathBuf};

use super::{Failure, load, output};
use crate::check::Baseline;
use crate::problem::Problem;
use crate::source::Source;

pub fn read(path: &Path) -> Result<Baseline, Failure> {
    let cure = format!("`townclock check PATH --write-baseline {}` writes one", path.display());
    let bytes = load::read(path).map_err(|error| Failure::Other(format!("{error}; {cure}")))?;
    parse(path, &bytes).map_err(|problems| {
        output::to_stderr(&output::render(&problems[..1]));
        Failure::Other(format!("{} is not a baseline; mend it, or remove it, and {cure}", path.display()))
    })
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Baseline, Vec<Problem>> {
    let source = Source::decode(&path.display().to_string(), bytes)?;
    match source.parse_json() {
        (Some(document), problems) if problems.is_empty() => Baseline::read(document).map_err(|it| source.locate(it)),
        (_, problems) => Err(problems),
    }
}

pub fn require_outside(file: &Path, seed_folders: &[PathBuf]) -> Result<(), Failure> {
    let folder = Path::new(".").join(file).parent().and_then(|folder| folder.canonicalize().ok());
    if folder.is_some() && seed_folders.iter().any(|seeds| seeds.canonicalize().ok() == folder) {
        return Err(Failure::Other(format!(
            "{} would be read as a seed; put it beside the seed folder",
            file.display()
        )));
    }
    Ok(())
}

/// It writes over an earlier baseline, even one that a merge has broken, and over nothing else.
pub fn write(path: &Path, baseline: &Baseline) -> Result<(), Failure> {
    let is_something_else = |old: Vec<u8>| {
        let text = String::from_utf8_lossy(&old);
        !(text.trim().is_empty() || text.contains("\"accepted_warnings\"") || parse(path, &old).is_ok())
    };
    if path.is_file() && load::read(path).ok().is_none_or(is_something_else) {
        return Err(Failure::Other(format!(
            "{} is there already, and is not a baseline; choose another file",
            path.display()
        )));
    }
    let json = serde_json::to_string_pretty(baseline).map_err(|error| Failure::Other(error.to_string()))?;
    std::fs::write(path, json + "\n")
        .map_err(|error| Failure::Other(format!("cannot write {}: {error}", path.display())))
}
