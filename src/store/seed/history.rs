//! Which seeds a database has applied, and whether the folder still agrees.

use rusqlite::Connection;
use sha2::{Digest, Sha256};

use super::repeatables::Difference;
use crate::problem::{Code, Problem, quoted};
use crate::project::{Seed, Seeds};
use crate::store::Fault;

const OR_REBUILD: &str =
    "or run `townclock migrate --rebuild` to apply every seed afresh, without what was written by RPC";

/// The text has no BOM and LF endings by now, so neither counts.
fn checksum(seed: &Seed) -> Vec<u8> {
    Sha256::digest(&seed.source.text).to_vec()
}

/// Each one's number, name and checksum, in order.
fn applied(db: &Connection) -> Result<Vec<(i64, String, Vec<u8>)>, Fault> {
    let mut select = db.prepare("SELECT number, name, checksum FROM applied_seeds ORDER BY number")?;
    Ok(select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
}

pub(in crate::store) fn pending<'a>(db: &Connection, seeds: &'a Seeds) -> Result<Vec<&'a Seed>, Fault> {
    let applied = applied(db)?;
    let mut problems = Vec::new();
    let mut disagree = |file: &str, message: String, cure: String| {
        problems.push(Problem::new(Code::SeedHistory, "", message, format!("{cure}, {OR_REBUILD}")).in_file(file));
    };
    for (number, name, stored) in &applied {
        match seeds.get(*number) {
            Some(seed) if checksum(seed) == *stored => {}
            Some(seed) if seed.file_name == *name => disagree(
                &seed.source.name,
                "this seed was edited after it was applied".to_owned(),
                "undo the edit and put the change in a new seed".to_owned(),
            ),
            _ => disagree(
                &seeds.folder,
                format!("the database has applied {}, which is not in this folder", quoted(name)),
                "put it back".to_owned(),
            ),
        }
    }
    let is_applied = |seed: &&Seed| applied.binary_search_by_key(&seed.number, |(number, ..)| *number).is_ok();
    let pending: Vec<&Seed> = seeds.numbered().iter().filter(|seed| !is_applied(seed) && !seed.is_blank()).collect();
    if let Some((last, name, _)) = applied.last() {
        for late in pending.iter().filter(|seed| seed.number < *last) {
            let message = format!("this seed comes before {}, which is already applied", quoted(name));
            disagree(&late.source.name, message, format!("give it a number above {last}"));
        }
    }
    if problems.is_empty() { Ok(pending) } else { Err(Fault::Content(problems)) }
}

pub(in crate::store) fn record(db: &Connection, seeds: &[&Seed]) -> Result<(), Fault> {
    let mut insert = db.prepare("INSERT INTO applied_seeds (number, name, checksum) VALUES (?, ?, ?)")?;
    seeds.iter().try_for_each(|seed| Ok(insert.execute((seed.number, &seed.file_name, checksum(seed))).map(drop)?))
}

/// How a folder stands to a database.
pub struct Standing {
    /// Each file's name, and a word for its state.
    pub files: Vec<(String, &'static str)>,
    /// What would stop a migration before it began.
    pub conflicts: Vec<Problem>,
}

pub(in crate::store) fn standing(db: &Connection, seeds: &Seeds) -> Result<Standing, Fault> {
    let conflicts = match pending(db, seeds) {
        Err(Fault::Content(problems)) => problems,
        other => other.map(|_| Vec::new())?,
    };
    let applied = applied(db)?;
    let numbered = seeds.numbered().iter().map(|seed| {
        let state = match applied.iter().find(|(number, ..)| *number == seed.number) {
            Some((.., stored)) if *stored == checksum(seed) => "applied",
            Some(_) => "edited",
            None if seed.is_blank() => "blank",
            None if applied.last().is_some_and(|(last, ..)| seed.number < *last) => "too late",
            None => "pending",
        };
        (seed.file_name.clone(), state)
    });
    let mut files: Vec<_> = numbered.collect();
    files.extend(
        applied.into_iter().filter(|(number, ..)| seeds.get(*number).is_none()).map(|(_, name, _)| (name, "missing")),
    );
    let Difference { states, removed } = Difference::of(db, seeds)?;
    files.extend(states.into_iter().map(|(seed, state)| (seed.file_name.clone(), state.into())));
    files.extend(removed.into_iter().map(|name| (name, "removed")));
    Ok(Standing { files, conflicts })
}
