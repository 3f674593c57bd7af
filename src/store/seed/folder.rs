//! A seed folder, read whole into memory.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use include_dir::{Dir, include_dir};

use crate::problem::{Code, Problem};
use crate::project::{Seeds, ending, is_meant_as_a_seed, number_of};
use crate::source::Source;
use crate::store::{LARGEST_TEXT, StoreError};

static SAMPLE_TOWN: Dir = include_dir!("$CARGO_MANIFEST_DIR/migrations/seeds");

/// It differs whenever a seed has been saved, added or removed.
pub type Stamp = Vec<(String, Option<(u64, SystemTime)>)>;

impl Seeds {
    pub fn read(folder: &Path) -> Result<Self, StoreError> {
        let files = files_in(folder)?.into_iter().map(|(name, path)| Ok((name, read_file(&path)?)));
        Ok(Self { warnings: unread_sheets(folder), ..Self::from_files::<StoreError>(folder, files)? })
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
