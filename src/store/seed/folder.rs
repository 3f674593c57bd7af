//! A seed folder, read whole into memory.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use include_dir::{Dir, include_dir};

use super::unread;
use crate::project::{Seeds, is_meant_as_a_seed, is_workbook, number_of};
use crate::store::{LARGEST_TEXT, StoreError};

static SAMPLE_TOWN: Dir = include_dir!("$CARGO_MANIFEST_DIR/migrations/seeds");

/// It differs whenever a seed has been saved, added or removed.
pub type Stamp = BTreeMap<PathBuf, (u64, SystemTime)>;

impl Seeds {
    /// A workbook may stand for a folder.
    pub fn read(folder: &Path) -> Result<Self, StoreError> {
        if is_a_lone_workbook(folder) {
            return Ok(Self::lone(&folder.display().to_string(), &read_file(folder)?)?);
        }
        let (files, warnings) = (files_in(folder)?, unread::in_folder(folder));
        let is_empty = files.is_empty();
        match Self::from_files::<StoreError>(
            folder,
            files.into_iter().map(|(name, path)| Ok((name, read_file(&path)?))),
        ) {
            // What is there may only need another name.
            Err(StoreError::Content(invalid)) if is_empty => Err([invalid.problems, warnings].concat().into()),
            seeds => Ok(Self { warnings, ..seeds? }),
        }
    }

    pub fn stamp(folder: &Path) -> Stamp {
        let stamp = |path: &Path| path.metadata().ok().and_then(|file| Some((file.len(), file.modified().ok()?)));
        let seeds = files_in(folder).unwrap_or_default().into_iter().map(|(_, path)| path);
        let lone = is_a_lone_workbook(folder).then(|| folder.to_owned());
        let files = seeds.chain(unread::sheets_in(folder)).chain(lone);
        files.filter_map(|path| Some((stamp(&path)?, path))).map(|(stamp, path)| (path, stamp)).collect()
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

fn is_a_lone_workbook(path: &Path) -> bool {
    is_workbook(&path.to_string_lossy()) && !path.is_dir()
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
        return Err(unreadable(folder)(std::io::Error::other(
            "it is a file; name a workbook, or the folder that holds the seeds",
        )));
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
