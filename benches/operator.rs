//! An operator's load on a real server and a synced database file: `cargo bench --bench operator`. Linux only.
//!
//! Every world is the sample town with five NPCs embodied, whose orders are reported when they are due.

#![allow(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark reports, and stops if it is wrong")]

#[path = "support/load.rs"]
mod load;
mod support;

use std::path::Path;
use std::time::{Duration, Instant};

use load::{Game, all, resident_mib};
use support::wire::input::Kind;
use support::{Server, input, percentile, townclock, wire};

const EMBODIED: [&str; 5] = ["brann", "ida", "nell", "tilda", "maren"];

fn sizes(server: &Server, database: &Path) -> String {
    let on_disk: u64 = ["db", "db-wal"].iter().map(|it| database.with_extension(it).metadata().unwrap().len()).sum();
    format!("{:.0} MiB resident, {:.0} MiB on disk", resident_mib(server), on_disk as f64 / 1024.0 / 1024.0)
}

/// Ten worlds that hear of everyone, a game minute a call, each with a stream that is never read.
async fn a_million_calls(server: &Server, database: &Path) {
    let (client, deaf) = (server.connect().await, server.connect().await);
    let (mut games, mut streams) = (Vec::new(), Vec::new());
    for id in (0..10).map(|index| format!("w{index}")) {
        let mut game = Game::start(&client, id.clone(), 0, EMBODIED.iter()).await;
        game.request.inputs.push(input(Kind::Subscribe(wire::Subscribe { everyone: true, ..Default::default() })));
        streams.push(deaf.watch(&id).await);
        games.push(game);
    }
    for fifth in 1..=5 {
        let play = async |mut game: Game| {
            for _ in 0..20_000 {
                game.turn(60).await;
            }
            game
        };
        games = all(games.into_iter().map(play)).await;
        println!("after {:>7} calls    {}", fifth * 200_000, sizes(server, database));
    }
}

/// For 30 seconds, a game second a call. Meanwhile one more world goes through ten years, and a backup is taken.
async fn five_hundred_worlds(server: &Server, database: &Path, calls_a_second: u32) {
    let client = server.connect().await;
    let mut games = Vec::new();
    for index in 0..500 {
        games.push((
            index,
            Game::start(&client, format!("w{index}"), 6 * 3600 + i64::from(index) * 100, EMBODIED.iter()).await,
        ));
    }
    let (start, period) = (Instant::now(), Duration::from_secs(1) / calls_a_second);
    let play = move |(index, mut game): (u32, Game)| async move {
        let (mut times, mut beat) =
            (Vec::new(), tokio::time::interval_at((start + period * index / 500).into(), period));
        beat.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Skip);
        while start.elapsed().as_secs() < 30 {
            beat.tick().await;
            times.push(game.turn(1).await);
        }
        times
    };
    let decade = async {
        let (request, mut calls) =
            (wire::AdvanceRequest { world_id: "old".to_owned(), to_time: 3650 * 86_400, ..Default::default() }, 1);
        client.create(&request.world_id, 0).await;
        while client.advance(request.clone()).await.reached_time < request.to_time {
            calls += 1;
        }
        format!("ten years in {calls} calls and {:.1} s", start.elapsed().as_secs_f64())
    };
    let mut backup =
        townclock(&["backup", "--db", database.to_str().unwrap(), database.with_extension("copy").to_str().unwrap()]);
    let backup = async {
        tokio::time::sleep(Duration::from_secs(15)).await;
        assert!(tokio::task::spawn_blocking(move || backup.output()).await.unwrap().unwrap().status.success());
    };
    let (times, decade, ()) = tokio::join!(all(games.into_iter().map(play)), decade, backup);
    let times = times.concat();
    let [median, worst] = [0.5, 0.99].map(|share| percentile(times.clone(), share));
    println!(
        "500 worlds, {calls_a_second:>2} Hz asked  {} calls a second, median {median:.1} ms, p99 {worst:.1} ms",
        times.len() / 30
    );
    println!("                       {decade}; {}", sizes(server, database));
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let folder = tempfile::tempdir().unwrap();
    for calls_a_second in [None, Some(10), Some(30)] {
        let database = folder.path().join(format!("{}.db", calls_a_second.unwrap_or(0)));
        let server = Server::start(townclock(&["serve", "--demo", "--db", database.to_str().unwrap()]));
        match calls_a_second {
            None => a_million_calls(&server, &database).await,
            Some(rate) => five_hundred_worlds(&server, &database, rate).await,
        }
    }
}
