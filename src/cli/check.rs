//! `townclock check`.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::output::{self, Format};
use super::{Failure, load};
use crate::problem::{Code, Problem};
use crate::store::StoreError;

#[derive(clap::Args)]
pub struct Arguments {
    /// Content files, seed folders or databases. Each is checked as a whole town of its own
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the problems
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    let mut issues = Vec::new();
    let mut unreadable = Vec::new();
    for path in &arguments.paths {
        let (problems, verdict) = match load::content_at(path).await {
            Ok(revision) => {
                let warnings = revision.town.warnings().to_vec();
                let verdict = if warnings.is_empty() { "no problems".to_owned() } else { output::tally(&warnings) };
                (warnings, format!("{verdict} in {}", load::summary(&revision.town)))
            }
            Err(StoreError::Content(invalid)) => {
                let verdict = output::tally(&invalid.problems) + checked_alone(path, &invalid.problems);
                (invalid.problems, verdict)
            }
            Err(other) => {
                unreadable.push(other.to_string());
                continue;
            }
        };
        if arguments.format == Format::Text {
            output::to_stdout(&format!("{}{}: {verdict}\n", output::render(&problems), path.display()))?;
        }
        issues.extend(problems);
    }
    // An empty list would say that all is well.
    if arguments.format == Format::Json && (unreadable.is_empty() || !issues.is_empty()) {
        output::json_to_stdout(&json!({"issues": issues}))?;
    }
    if !unreadable.is_empty() {
        return Err(Failure::Other(unreadable.join("\nerror: ")));
    }
    let fails = issues.iter().any(|problem| problem.is_error() || arguments.deny_warnings);
    if fails { Err(Failure::Shown) } else { Ok(()) }
}

fn checked_alone(path: &Path, problems: &[Problem]) -> &'static str {
    let is_numbered =
        path.file_name().is_some_and(|name| name.as_encoded_bytes().first().is_some_and(u8::is_ascii_digit));
    if path.is_file() && is_numbered && problems.iter().any(|problem| problem.code == Code::UnknownReference) {
        " (checked alone: name its folder to check it with the other seeds)"
    } else {
        ""
    }
}
