//! Recorded games of the release, which need neither its binary nor the generator.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use flate2::Compression;

use super::cache::Cache;
use super::tally::{Tally, wanted};

const MOST_BYTES: usize = 600_000;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/games")
}

pub fn paths() -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder()).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// Replaces the fixtures by the games that together show everything, and then by as many more as there is room for.
pub fn record(games: &Cache, mut tallies: BTreeMap<u64, Tally>) {
    paths().iter().for_each(|path| fs::remove_file(path).unwrap());
    let (wanted, mut chosen, mut bytes) = (wanted(), Tally::default(), 0);
    // The less often the chosen games show something, the more a game that shows it is worth.
    let worth = |game: &Tally, chosen: &Tally| -> u64 {
        let shown = wanted.iter().filter(|key| game.seen.contains_key(key));
        shown.map(|key| chosen.seen.get(key).map_or(100_000, |count| 1000 / count)).sum()
    };
    while let Some(seed) = tallies.iter().max_by_key(|(_, game)| worth(game, &chosen)).map(|(seed, _)| *seed) {
        let packed = games.game(seed).packed(Compression::best());
        bytes += packed.len();
        if bytes > MOST_BYTES {
            break;
        }
        fs::write(folder().join(format!("{seed}.json.gz")), packed).unwrap();
        chosen.add(&tallies.remove(&seed).unwrap());
    }
    assert_eq!(chosen.never_seen(), [], "the games that fit do not show these; record from more seeds");
}
