//! What a world costs on three replicas and a PostgreSQL of the benchmark's own: `cargo bench --bench replicas`. Linux only.

#![allow(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark reports, and stops if it is wrong")]

#[path = "support/load.rs"]
mod load;
#[path = "../tests/service/support/postgres.rs"]
mod postgres;
mod support;
#[allow(dead_code, reason = "one kind of town is enough here")]
#[path = "scale/town.rs"]
mod town;

use std::time::{Duration, Instant};

use load::{Game, all, resident_mib};
use postgres::Postgres;
use support::{Server, cpu_seconds, percentile, townclock};

const WORLDS: u32 = 100;
const NPCS: usize = 2400;
const EMBODIED: usize = 70;
const SECONDS: u64 = 30;
const PERIOD: Duration = Duration::from_millis(100);
/// 20 game seconds for each real one.
const GAME_SECONDS_A_CALL: i64 = 2;

/// The CPU seconds of the replicas and of the database, the bytes of its log, and the calls.
fn meters(replicas: &[Server], postgres: &Postgres, games: &[Game]) -> [f64; 4] {
    let postmaster =
        std::fs::read_to_string(postgres.path("data/postmaster.pid")).unwrap().lines().next().unwrap().parse().unwrap();
    [
        replicas.iter().map(|it| cpu_seconds(it.process.id(), false)).sum(),
        cpu_seconds(postmaster, true),
        postgres.sql("SELECT pg_current_wal_lsn() - '0/0'").parse().unwrap(),
        games.iter().map(|game| game.request.request_number as f64).sum(),
    ]
}

async fn play(name: &str, games: Vec<Game>, replicas: &[Server], postgres: &Postgres) -> Vec<Game> {
    let (before, start) = (meters(replicas, postgres, &games), Instant::now());
    let play = move |(mut game, index): (Game, u32)| async move {
        let (mut times, mut beat) =
            (Vec::new(), tokio::time::interval_at((start + PERIOD * index / WORLDS).into(), PERIOD));
        while start.elapsed().as_secs() < SECONDS {
            beat.tick().await;
            times.push(game.turn(GAME_SECONDS_A_CALL).await);
        }
        (game, times)
    };
    let (games, times): (Vec<_>, Vec<_>) = all(games.into_iter().zip(0..).map(play)).await.into_iter().unzip();
    let after = meters(replicas, postgres, &games);
    let [ours, theirs, log, calls] =
        std::array::from_fn(|index| (after[index] - before[index]) / SECONDS as f64 / f64::from(WORLDS));
    let [median, worst] = [0.5, 0.99].map(|share| percentile(times.concat(), share));
    println!(
        "| {name} | {calls:.1} calls a second, median {median:.1} ms, p99 {worst:.0} ms; {:.1} millicores of a replica and {:.1} of the database; {:.1} kB of its log a second |",
        ours * 1e3,
        theirs * 1e3,
        log / 1e3
    );
    games
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let postgres = Postgres::new();
    let content = postgres.path("town.json");
    std::fs::write(&content, town::text(NPCS, town::Kind::Plain)).unwrap();
    assert!(
        townclock(&["publish", content.to_str().unwrap(), "--to", &postgres.url()]).output().unwrap().status.success()
    );
    let mut replicas: Vec<Server> =
        (0..3).map(|_| Server::start(townclock(&["serve", "--db", &postgres.url()]))).collect();
    let clients = [replicas[0].connect().await, replicas[1].connect().await, replicas[2].connect().await];
    let memory = |replicas: &[Server]| replicas.iter().map(resident_mib).sum::<f64>();
    let (empty, mut games) = (memory(&replicas), Vec::new());
    let owner = |game: &Game| game.request.world_id.parse::<usize>().unwrap() % 3;
    // Their clocks are spread over the waking day.
    for index in 0..WORLDS {
        let embodied = (0..EMBODIED).map(|npc| format!("npc-{}", npc * 31));
        games.push(
            Game::start(&clients[index as usize % 3], index.to_string(), 6 * 3600 + i64::from(index) * 600, embodied)
                .await,
        );
    }

    println!("| For each world | Cost |\n| --- | --- |");
    games = play("calls that come to its owner", games, &replicas, &postgres).await;
    games.iter_mut().for_each(|game| game.client = clients[if owner(game) == 1 { 2 } else { 1 }].clone());
    games = play("calls that are all passed on", games, &replicas, &postgres).await;
    println!(
        "| memory | {:.1} MiB, beside {:.0} MiB for an empty replica |",
        (memory(&replicas) - empty) / f64::from(WORLDS),
        empty / 3.0
    );
    let tables = "SELECT sum(pg_total_relation_size(it::regclass)) FROM unnest('{journal,commands,snapshot_parts,worlds}'::text[]) AS it";
    println!(
        "| tables, after that minute | {:.0} kB |",
        postgres.sql(tables).parse::<f64>().unwrap() / 1e3 / f64::from(WORLDS)
    );

    drop(replicas.remove(0));
    let killed_at = Instant::now();
    let until_an_answer = |mut game: Game| async move { (game.turn(1).await, killed_at.elapsed().as_secs_f64()).1 };
    let waits = all(games.into_iter().map(until_an_answer)).await;
    println!("| from a replica's SIGKILL until every world has answered | {:.1} s |", percentile(waits, 1.0));
}
