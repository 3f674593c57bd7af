//! An operator's load on a real server and a synced database file: `cargo bench --bench operator`. Linux only.
//! Words after `--` choose rows, out of `memory`, `million`, `10` and `30`.
//!
//! Every world is the sample town with five NPCs embodied, whose orders are reported when they are due.

#![allow(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark reports, and stops if it is wrong")]

#[path = "support/load.rs"]
mod load;
mod support;
#[allow(dead_code, reason = "one kind of town is enough here")]
#[path = "scale/town.rs"]
mod town;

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
    let cpu_seconds = || [server.process.id(), std::process::id()].map(|id| support::cpu_seconds(id, false));
    let cpu_before = cpu_seconds();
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
    let [median, worst, slowest] = [0.5, 0.99, 1.0].map(|share| percentile(times.clone(), share));
    println!(
        "500 worlds, {calls_a_second:>2} Hz asked  {} calls a second, median {median:.1} ms, p99 {worst:.1} ms, at most {slowest:.0} ms",
        times.len() / 30
    );
    let [of_the_server, of_the_client] =
        [0, 1].map(|it| (cpu_seconds()[it] - cpu_before[it]) * 1e6 / times.len() as f64);
    println!(
        "                       CPU a call: {of_the_server:.0} µs of the server, {of_the_client:.0} of the client"
    );
    println!("                       {decade}; {}", sizes(server, database));
}

/// One world that hears of everyone, for ten days.
async fn unread_streams() {
    const STREAMS: usize = 10_000;
    let mut gained = Vec::new();
    for count in [0, STREAMS] {
        let server = Server::start(townclock(&["serve", "--demo"]));
        let (client, deaf) = (server.connect().await, server.connect().await);
        let mut game = Game::start(&client, "w".to_owned(), 0, std::iter::empty::<&str>()).await;
        game.request.inputs.push(input(Kind::Subscribe(wire::Subscribe { everyone: true, ..Default::default() })));
        let (before, mut streams) = (resident_mib(&server), Vec::new());
        for _ in 0..count {
            streams.push(deaf.watch("w").await);
        }
        for _ in 0..10 {
            game.turn(86_400).await;
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        gained.push(resident_mib(&server) - before);
    }
    println!("{STREAMS} unread streams   {:.0} KiB resident each", (gained[1] - gained[0]) * 1024.0 / STREAMS as f64);
}

async fn unused_slots(folder: &Path) {
    const WORLDS: usize = 1000;
    let item = |index| serde_json::json!({"id": format!("hall{index}"), "location": "city", "slots": 10_000});
    let town = serde_json::json!({"items": Vec::from_iter((0..2000).map(item)), "npcs": [{"id": "ada"}]});
    std::fs::write(folder.join("town.json"), town.to_string()).unwrap();
    let server = Server::start(townclock(&["serve", "--seeds", folder.to_str().unwrap()]));
    let (client, before) = (server.connect().await, resident_mib(&server));
    for index in 0..WORLDS {
        client.create(&format!("w{index}"), 0).await;
    }
    println!(
        "2,000 × 10,000 slots   {:.0} KiB resident a world",
        (resident_mib(&server) - before) * 1024.0 / WORLDS as f64
    );
}

/// As many worlds as it takes, which then hear of everyone for four days, a game hour a call.
async fn a_full_server(folder: &Path) {
    let [seeds, database] = ["full", "full.db"].map(|name| folder.join(name));
    std::fs::create_dir(&seeds).unwrap();
    std::fs::write(seeds.join("1_town.json"), town::text(2000, town::Kind::Plain)).unwrap();
    let mut command = townclock(&["serve", "--max-memory-mib", "120"]);
    command.arg("--seeds").arg(seeds).arg("--db").arg(database);
    let server = Server::start(command);
    let (client, mut worlds) = (server.connect().await, 0);
    let create = async |index: usize| {
        let request = wire::CreateWorldRequest { world_id: format!("w{index}"), ..Default::default() };
        client.call::<wire::CreateWorldResponse>("/townclock.v1.WorldService/CreateWorld", request).await
    };
    while create(worlds).await.is_ok() {
        worlds += 1;
    }
    let (mut most, mut refused) = (0.0_f64, 0);
    for (hour, index) in (1..=96).flat_map(|hour| (0..worlds).map(move |index| (hour, index))) {
        let inputs = vec![input(Kind::Subscribe(wire::Subscribe { everyone: true, ..Default::default() }))];
        let request =
            wire::AdvanceRequest { world_id: format!("w{index}"), to_time: hour * 3600, inputs, ..Default::default() };
        let reply = client.call::<wire::AdvanceResponse>("/townclock.v1.WorldService/Advance", request).await;
        refused += usize::from(reply.is_err());
        most = most.max(resident_mib(&server));
    }
    println!(
        "full at 120 MiB        {worlds} worlds, at most {most:.0} MiB resident, {refused} of {} calls refused",
        worlds * 96
    );
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let folder = tempfile::tempdir().unwrap();
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| word == name);
    if is_wanted("memory") {
        unread_streams().await;
        unused_slots(folder.path()).await;
        a_full_server(folder.path()).await;
    }
    for calls_a_second in [None, Some(10), Some(30)] {
        if !is_wanted(&calls_a_second.map_or("million".to_owned(), |rate: u32| rate.to_string())) {
            continue;
        }
        let database = folder.path().join(format!("{}.db", calls_a_second.unwrap_or(0)));
        let server = Server::start(townclock(&["serve", "--demo", "--db", database.to_str().unwrap()]));
        match calls_a_second {
            None => a_million_calls(&server, &database).await,
            Some(rate) => five_hundred_worlds(&server, &database, rate).await,
        }
    }
}
