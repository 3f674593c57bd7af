//! Warnings about what is in a seed folder and is not read, but looks as if it were meant to be.

use std::path::{Path, PathBuf};

use super::folder::read_file;
use crate::problem::{Code, Problem, quoted};
use crate::project::{Seed, ending, is_meant_as_a_seed, is_sheet, is_workbook};
use crate::source::Source;

/// How many entries of a subfolder are looked at, since it may hold a whole game.
const MOST_ENTRIES: usize = 10_000;

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Without those that are hidden, are lock files or are marked as being for people.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let all = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    all.filter(|path| !name_of(path).starts_with(['.', '~', '#']))
}

pub fn in_folder(folder: &Path) -> Vec<Problem> {
    let sheets = sheets_in(folder).filter_map(|path| Some((unread_sheet(&path)?, path)));
    let subfolders = entries(folder).filter(|path| path.is_dir()).filter_map(|path| Some((subfolder(&path)?, path)));
    let mut all: Vec<_> = sheets.chain(subfolders).collect();
    all.sort_by(|(_, one), (_, other)| one.cmp(other));
    let warning = |((message, hint), path): ((String, String), PathBuf)| {
        Problem::new(Code::NoEffect, "", message, hint).in_file(&path.display().to_string())
    };
    all.into_iter().map(warning).collect()
}

/// The workbooks that are no seeds, and what Excel saves as text.
pub fn sheets_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).filter(|path| {
        let name = name_of(path);
        ["xlsx", "xlsm", "xls", "ods", "txt"].contains(&ending(&name).as_str()) && !is_meant_as_a_seed(&name)
    })
}

fn text_sheet(path: &Path) -> Option<Source> {
    Source::decode_sheet(&name_of(path), &read_file(path).ok()?).ok()
}

/// The message and the hint. None if it is no sheet, or if a CSV file of its name stands for it.
fn unread_sheet(path: &Path) -> Option<(String, String)> {
    let (name, csv) = (name_of(path), path.with_extension("csv"));
    if !is_workbook(&name) {
        let is_a_sheet = ending(&name) != "txt" || text_sheet(path).is_some_and(|it| it.parse_sheet().0.is_some());
        let hint = "save it beside this as CSV UTF-8 or as a workbook named like `main.town.xlsx`, or move it away";
        return (is_a_sheet && !csv.exists()).then(|| ("this sheet is not read".to_owned(), hint.to_owned()));
    }
    let rename = format!("rename it {}", quoted(&Seed::name_for_a_workbook(&name)));
    if !csv.exists() {
        let hint = format!("to have it read, {rename}; if it is only for people, start its name with `#`");
        return Some(("this workbook is not read".to_owned(), hint));
    }
    // What cannot be read cannot be known to differ.
    let workbook = Source::decode_workbook(&name, &read_file(path).ok()?).ok()?;
    let is_fresh = workbook.has_a_tab_like(&text_sheet(&csv)?);
    let csv = quoted(&name_of(&csv));
    let hint = format!("if the workbook is right, save it as {csv} again, or {rename} and delete {csv}");
    (!is_fresh).then(|| (format!("this workbook is not read, and differs from {csv}, which is"), hint))
}

/// The message and the hint, if it holds a file that would be a seed.
fn subfolder(folder: &Path) -> Option<(String, String)> {
    let (mut open, mut seeds, mut seen) = (vec![folder.to_owned()], Vec::new(), 0);
    while let Some(next) = open.pop() {
        for path in entries(&next).take(MOST_ENTRIES - seen) {
            let name = name_of(&path);
            seen += 1;
            if path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                open.push(path);
            } else if is_meant_as_a_seed(&name)
                && (is_sheet(&name) || is_workbook(&name) || ["json", "sql"].contains(&ending(&name).as_str()))
            {
                seeds.push(path);
            }
        }
    }
    let first = seeds.iter().min()?.strip_prefix(folder.parent()?).ok()?;
    let first = quoted(&first.display().to_string().replace(std::path::MAIN_SEPARATOR, "/"));
    let hint = "move its seeds up into the seed folder; if they are not meant to be read, start its name with `#`";
    Some((format!("subfolders are not read, and this one holds {first}"), hint.to_owned()))
}
