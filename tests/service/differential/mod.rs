//! Holds the work tree to what the release does.
//!
//! `games/` plays a seeded random game against the release, and records it. `replay` sends the same calls to the work
//! tree, `compare` finds where the replies differ, and `corrections` lists the differences that are meant.

mod cache;
mod client;
mod compare;
mod content;
mod corrections;
mod fixtures;
mod games;
mod history;
mod hosts;
mod incidents;
mod protocol;
mod recording;
mod release;
mod replay;
mod tally;

use std::collections::BTreeMap;
use std::env;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Instant;

use cache::Cache;
use corrections::{CORRECTIONS, Correction, Effect};
use recording::Recording;
use replay::replay;
use tally::Tally;

/// A shorter run need not reach everything.
const LONG_RUN: usize = 200;

fn work_tree() -> PathBuf {
    env::var_os("TOWNCLOCK_BINARY").unwrap_or_else(|| env!("CARGO_BIN_EXE_townclock").into()).into()
}

/// Checks the games on every core, and stops at the first that differs unless `ALL` is set.
fn check_each<Game: Ord + Send + std::fmt::Debug>(
    games: impl Iterator<Item = Game> + Send,
    check: impl Fn(&Game) -> Result<Tally, String> + Sync,
) -> (BTreeMap<Game, Tally>, Tally) {
    let (games, tallies, failures) = (Mutex::new(games), Mutex::new(BTreeMap::new()), Mutex::new(BTreeMap::new()));
    let next =
        || games.lock().unwrap().next().filter(|_| env::var_os("ALL").is_some() || failures.lock().unwrap().is_empty());
    let work = || {
        while let Some(game) = next() {
            let outcome = catch_unwind(AssertUnwindSafe(|| check(&game)));
            match outcome.unwrap_or_else(|_| Err(format!("game {game:?} could not be played"))) {
                Ok(tally) => _ = tallies.lock().unwrap().insert(game, tally),
                Err(words) => _ = failures.lock().unwrap().insert(game, words),
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let failures: Vec<String> = failures.into_inner().unwrap().into_values().collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
    let (tallies, mut total) = (tallies.into_inner().unwrap(), Tally::default());
    tallies.values().for_each(|tally| total.add(tally));
    (tallies, total)
}

/// `SEEDS` is one seed or a range such as `0..2000`. `RECORD=1` writes the fixtures anew.
#[test]
#[ignore = "builds the release from git, and takes minutes"]
#[allow(clippy::print_stdout, reason = "the counts are for whoever runs it")]
fn random_games_hold_against_the_release() {
    let seeds = env::var("SEEDS").unwrap_or_else(|_| format!("0..{LONG_RUN}"));
    let seeds: std::ops::Range<u64> = match seeds.split_once("..") {
        Some((first, end)) => first.parse().unwrap()..end.parse().unwrap(),
        None => seeds.parse().map(|seed| seed..seed + 1).unwrap(),
    };
    let games = Cache::open(&release::binary().unwrap());
    let start = Instant::now();
    let (tallies, total) = check_each(seeds, |seed| {
        let recording = games.game(*seed);
        hosts::replay(&recording, &work_tree())?;
        replay(&recording, &work_tree(), CORRECTIONS).map_err(|words| {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("game-{seed}.json"));
            std::fs::write(&path, serde_json::to_vec_pretty(&recording).unwrap()).unwrap();
            format!("{words}\nthe town and every call are in {}", path.display())
        })
    });
    println!("{}\n{} games in {:.0?}", total.report(), tallies.len(), start.elapsed());
    if tallies.len() >= LONG_RUN {
        assert_eq!(total.never_seen(), [], "no game showed these");
    }
    if env::var_os("RECORD").is_some() {
        fixtures::record(&games, tallies);
    }
}

#[test]
fn the_recorded_games_of_the_release_play_the_same() {
    let (_, total) = check_each(fixtures::paths().into_iter(), |path| {
        replay(&Recording::read(path).unwrap(), &work_tree(), CORRECTIONS)
    });
    assert_eq!(total.never_seen(), [], "no fixture shows these; record them anew");
}

#[test]
fn the_recorded_games_play_the_same_on_a_host_and_a_server() {
    check_each(fixtures::paths().into_iter(), |path| {
        hosts::replay(&Recording::read(path).unwrap(), &work_tree()).map(|()| Tally::default())
    });
}

#[test]
fn a_replay_names_a_difference_unless_a_correction_explains_it() {
    let mut recording = Recording::read(&fixtures::paths()[0]).unwrap();
    let first_turn = recording.calls.iter().position(|call| call.method == "Advance").unwrap();
    recording.calls.truncate(first_turn + 2);
    recording.calls[first_turn].reply["reachedTime"] = "-7".into();
    let with =
        |applies, effect| replay(&recording, &work_tree(), &[Correction { name: "", reason: "", applies, effect }]);

    let words = with(|case| case.difference.path == "/hasMore", Effect::PassOver).err().unwrap();
    let heading = format!("seed {}, call {first_turn}: Advance differs at /reachedTime", recording.seed);
    assert!(words.starts_with(&heading), "{words}");
    assert_eq!(with(|case| case.difference.release == "-7", Effect::PassOver).unwrap().uncompared, 0);
    assert_eq!(with(|case| case.difference.release == "-7", Effect::Part).unwrap().uncompared, 1);
}
