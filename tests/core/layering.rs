//! A module imports only from those above it, and the core does no I/O.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

const CORE: [&str; 18] = [
    "work", "fetch", "uncopied", "problem", "random", "time", "content", "route", "schedule", "activity", "motion",
    "world", "check", "source", "project", "town", "diff", "scenario",
];
const EDGE: [&str; 5] = ["wire", "store", "traffic", "server", "cli"];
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
            let code = text.lines().filter(|line| !line.trim_start().starts_with("///")).collect::<Vec<_>>().join("\n");
            for import in code.split("crate::").skip(1) {
                let is_above = order[..=rank].iter().any(|name| import.starts_with(name));
                assert!(is_above, "{} imports crate::{}", path.display(), import.lines().next().unwrap());
            }
        }
    }
}

#[test]
fn the_core_has_no_io_clock_async_or_wire_types() {
    for (path, text) in CORE.iter().flat_map(|module| files(&source().join(module))) {
        // A workbook is unpacked from bytes into bytes, through the traits that the ZIP library asks for.
        let text = text.replace("use std::io::{Cursor, Read, Write};", "");
        for banned in NOT_IN_THE_CORE {
            assert!(!text.contains(banned), "{} has {banned}", path.display());
        }
    }
}

#[test]
fn what_a_host_runs_has_no_io_clock_or_async_either() {
    for (path, text) in files(&source().join("wire")) {
        for banned in NOT_IN_THE_CORE.iter().filter(|it| **it != "prost_") {
            assert!(!text.contains(banned), "{} has {banned}", path.display());
        }
    }
}

/// A module of `world/`, by its path below that.
type Module = Vec<String>;

/// Each path that begins the text, with groups such as `a::{b, c::d}` spelt out, and the rest of the text.
fn paths(text: &str) -> (Vec<Module>, &str) {
    if let Some(mut rest) = text.strip_prefix('{') {
        let mut all = Vec::new();
        while !rest.trim_start().starts_with('}') {
            let (more, after) = paths(rest.trim_start());
            all.extend(more);
            rest = after[after.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return (all, &rest.trim_start()[1..]);
    }
    let (name, rest) = text.split_at(text.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap());
    let (tails, rest) = rest.strip_prefix("::").map_or((vec![Vec::new()], rest), paths);
    (tails.into_iter().map(|tail| [vec![name.to_owned()], tail].concat()).collect(), rest)
}

/// The modules that each one names. What a `mod.rs` passes on counts as its own.
fn imports(sources: &BTreeMap<Module, String>) -> BTreeMap<Module, BTreeSet<Module>> {
    let named_by = |module: &Module, text: &str| {
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code = code.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        let children = sources.keys().filter(|it| it.len() == module.len() + 1 && it.starts_with(module));
        let parent = module[..module.len().saturating_sub(1)].to_vec();
        let mut named: BTreeSet<Module> = children.cloned().collect();
        for (start, base) in [("crate::world::", Vec::new()), ("super::", parent)] {
            for path in code.split(start).skip(1).flat_map(|rest| paths(rest).0).filter(|path| path[0] != "tests") {
                let mut whole = [&base[..], &path].concat();
                while !sources.contains_key(&whole) {
                    whole.pop();
                }
                named.insert(whole);
            }
        }
        named.remove(module);
        named
    };
    sources.iter().map(|(module, text)| (module.clone(), named_by(module, text))).collect()
}

/// The modules that are in a cycle, or import from one.
fn tangled(sources: &BTreeMap<Module, String>) -> Vec<String> {
    let mut left = imports(sources);
    while let Some(free) = left.iter().find(|(_, named)| named.iter().all(|it| !left.contains_key(it))) {
        left.remove(&free.0.clone());
    }
    left.into_keys().map(|module| module.join("::")).collect()
}

fn modules_of_the_world() -> BTreeMap<Module, String> {
    let root = source().join("world");
    let module = |path: PathBuf| {
        let path = path.strip_prefix(&root).unwrap().with_extension("");
        path.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect()
    };
    files(&root).into_iter().map(|(path, text)| (module(path), text)).collect()
}

#[test]
fn no_module_of_the_world_is_in_a_cycle() {
    let mut modules = modules_of_the_world();
    assert_eq!(tangled(&modules), [""; 0]);

    modules.get_mut(&vec!["rules".into(), "travel".into()]).unwrap().push_str("use super::{report, schedule};\n");
    assert!(tangled(&modules).contains(&"rules::travel".into()));
}

/// A method needs no import, so one that was added from another file would hide a cycle.
#[test]
fn a_type_of_the_world_has_its_methods_in_its_own_file() {
    for (module, text) in modules_of_the_world() {
        for line in text.lines().filter(|line| line.starts_with("impl") && !line.contains(" for ")) {
            let after_generics = line.strip_prefix("impl ").unwrap_or_else(|| line.split_once("> ").unwrap().1);
            let name = &paths(after_generics).0[0][0];
            let is_defined_here = ["struct", "enum"].iter().any(|kind| text.contains(&format!("{kind} {name}")));
            assert!(is_defined_here, "{} has {line}", module.join("::"));
        }
    }
}

#[test]
fn a_part_of_the_world_imports_only_from_those_declared_before_it() {
    let modules = modules_of_the_world();
    let rank = |module: &Module| modules[&Vec::new()].find(&format!("\nmod {};", module[0])).unwrap();
    for (module, named) in imports(&modules).into_iter().filter(|(module, _)| !module.is_empty()) {
        named.iter().for_each(|other| assert!(rank(other) <= rank(&module), "{module:?} imports {other:?}"));
    }
}
