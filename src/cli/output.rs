//! Printing and writing, and problems as a terminal shows them.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use clap::ValueEnum;

use super::Failure;
use crate::problem::{Problem, counted};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// A reader that has gone, as `head` does, is no failure.
pub fn to_stdout(text: &str) -> Result<(), Failure> {
    print(anstream::stdout().lock(), text)
}

/// For data, from which nothing may be taken for a colour code.
pub fn verbatim_to_stdout(text: &str) -> Result<(), Failure> {
    print(std::io::stdout().lock(), text)
}

fn print(mut stdout: impl Write, text: &str) -> Result<(), Failure> {
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::Other(format!("cannot print: {error}"))),
        _ => Ok(()),
    }
}

/// Refuses if any of the files is there, so that none is written over, and a refusal leaves nothing half made.
pub fn create_all(files: &[(PathBuf, &[u8])]) -> Result<(), Failure> {
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Failure::Other(format!("{} is there already; remove it, or choose another place", path.display())));
    }
    files.iter().try_for_each(|(path, bytes)| create(path, bytes))
}

pub fn create(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    let written =
        path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| File::create_new(path)?.write_all(bytes));
    written.map_err(|error| Failure::Other(format!("cannot write {}: {error}", path.display())))?;
    to_stdout(&format!("created {}\n", path.display().to_string().replace(std::path::MAIN_SEPARATOR, "/")))
}

pub fn to_stderr(text: &str) {
    // There is nowhere left to report a failure to.
    let _ = anstream::stderr().write_all(text.as_bytes());
}

pub fn json_to_stdout(value: &impl serde::Serialize) -> Result<(), Failure> {
    let json = serde_json::to_string_pretty(value).map_err(|error| Failure::Other(error.to_string()))?;
    to_stdout(&(json + "\n"))
}

/// Tells Excel that a sheet is UTF-8.
pub const BOM: &str = "\u{feff}";

pub fn as_csv(rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<[u8]>>>) -> Result<String, Failure> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| writer.write_record(row)).map_err(|error| Failure::Other(error.to_string()))?;
    let bytes = writer.into_inner().map_err(|error| Failure::Other(error.to_string()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Each problem with its file, line, snippet and hint.
pub fn render(problems: &[Problem]) -> String {
    let mut text = String::new();
    for problem in problems {
        // The place is drawn apart from the snippet, which may be cut from a long line. That leaves an empty heading.
        let is_empty_heading = |line: &str| anstream::adapter::strip_str(line).to_string().trim() == ":::";
        let drawn = Renderer::styled().render(&[group(problem)]);
        text.extend(drawn.lines().filter(|line| !is_empty_heading(line)).flat_map(|line| [line, "\n"]));
        text.push('\n');
    }
    text
}

fn group(problem: &Problem) -> Group<'_> {
    let level = if problem.is_error() { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(&problem.message).id(problem.code.as_str()));
    match &problem.snippet {
        Some(snippet) => {
            let place = Origin::path(&problem.file).line(problem.line as usize).char_column(problem.column as usize);
            let source = Snippet::source(&snippet.text).line_start(problem.line as usize);
            group = group.element(place).element(source.annotation(AnnotationKind::Primary.span(snippet.span.clone())));
        }
        None if problem.file.is_empty() => {}
        None if problem.pointer.is_empty() => group = group.element(Origin::path(&problem.file)),
        None => group = group.element(Origin::path(format!("{} at {}", problem.file, problem.pointer))),
    }
    group.element(Level::HELP.with_name("hint").message(&problem.hint))
}

/// `2 errors, 1 warning`.
pub fn tally(problems: &[Problem]) -> String {
    let errors = problems.iter().filter(|problem| problem.is_error()).count();
    format!("{}, {}", counted(errors, "error"), counted(problems.len() - errors, "warning"))
}
