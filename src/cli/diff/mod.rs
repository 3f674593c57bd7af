//! `townclock diff`.

mod json;
mod report;

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::{Failure, load, output};
use crate::check::Depth;
use crate::diff::Diff;
use crate::diff::wording::Wording;
use crate::problem::counted;
use crate::store::{Revision, StoreError};

#[derive(clap::Args)]
#[command(
    after_help = "Exit codes: 0 compared, 1 they differ under --exit-code, 2 a side has errors or cannot be read."
)]
pub struct Arguments {
    /// The town before the edit: a content file, sheet, workbook, seed folder, database or pack
    old: PathBuf,
    /// The town after it
    new: PathBuf,
    /// Markdown is for a pull request or a job's summary
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Exit with 1 if somebody's day or a warning differs
    #[arg(long)]
    exit_code: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    let (path, runtime) = (arguments.old.clone(), tokio::runtime::Handle::current());
    let old = tokio::task::spawn_blocking(move || runtime.block_on(load::content_at(&path, Depth::DryRun)));
    let new = load::content_at(&arguments.new, Depth::DryRun).await;
    let old = old.await.map_err(|error| Failure::Other(error.to_string()))?;
    let (old, new) = match [sound("OLD", &arguments.old, old), sound("NEW", &arguments.new, new)] {
        [Ok(old), Ok(new)] => (old, new),
        sides => {
            return Err(Failure::Other(
                sides.into_iter().filter_map(Result::err).collect::<Vec<_>>().join("\nerror: "),
            ));
        }
    };
    let diff = Diff::between([&old.town, &new.town], [&old.project.document, &new.project.document]);
    let wording = Wording { diff: &diff, calendars: [&old, &new].map(|it| &it.town.content.calendar) };
    match arguments.format {
        Format::Text => output::to_stdout(&report::as_text(&wording))?,
        Format::Markdown => output::to_stdout(&report::as_markdown(&wording))?,
        Format::Json => output::json_to_stdout(&json::of(&diff))?,
    }
    if arguments.exit_code && !diff.is_empty() { Err(Failure::Shown) } else { Ok(()) }
}

/// Shows the errors of a side that has some.
fn sound(side: &str, path: &Path, loaded: Result<Revision, StoreError>) -> Result<Revision, String> {
    loaded.map_err(|error| match error {
        StoreError::Content(mut invalid) => {
            invalid.problems.retain(|problem| problem.is_error());
            output::to_stderr(&output::render(&invalid.problems));
            let note = load::checked_alone(path, &invalid.problems);
            let errors = counted(invalid.problems.len(), "error");
            format!(
                "{side}, {}, has {errors}, so it has no days to compare; mend it as the hints say{note}",
                load::name_of(path)
            )
        }
        other => format!("{side}: {other}"),
    })
}
