//! A module imports only from those above it, and the core does no I/O.

use std::path::{Path, PathBuf};

const CORE: [&str; 15] = [
    "problem", "random", "time", "content", "route", "schedule", "activity", "motion", "world", "check", "source",
    "project", "town", "diff", "scenario",
];
const EDGE: [&str; 4] = ["store", "traffic", "server", "cli"];
const NOT_IN_THE_CORE: [&str; 12] = [
    "tokio",
    "tonic",
    "prost_",
    "sqlx",
    "async ",
    "std::fs",
    "std::io",
    "std::net",
    "std::env",
    "std::time",
    "std::thread",
    "std::process",
];

fn source() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn files(path: &Path) -> Vec<(PathBuf, String)> {
    match path.read_dir() {
        // A module's own tests may load content through the front door.
        Ok(_) if path.ends_with("tests") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => vec![(path.to_owned(), std::fs::read_to_string(path).unwrap())],
    }
}

#[test]
fn imports_point_one_way() {
    let order = [&CORE[..], &EDGE].concat();
    for folder in source().read_dir().unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        let rank = order.iter().position(|name| folder.ends_with(name)).unwrap();
        for (path, text) in files(&folder) {
            for import in text.split("crate::").skip(1) {
                let is_above = order[..=rank].iter().any(|name| import.starts_with(name));
                assert!(is_above, "{} imports crate::{}", path.display(), import.lines().next().unwrap());
            }
        }
    }
}

#[test]
fn the_core_has_no_io_clock_async_or_wire_types() {
    for (path, text) in CORE.iter().flat_map(|module| files(&source().join(module))) {
        for banned in NOT_IN_THE_CORE {
            assert!(!text.contains(banned), "{} has {banned}", path.display());
        }
    }
}
