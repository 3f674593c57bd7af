//! An operator's load on a real server and a synced database file: `cargo bench --bench operator`. Linux only.
//!
//! Every world is the sample town with five NPCs embodied, whose orders are reported when they are due.

#![allow(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark reports, and stops if it is wrong")]

mod support;

use std::path::Path;
use std::time::{Duration, Instant};

use support::wire::input::Kind;
use support::wire::world_command::Kind as Command;
use support::{Client, Server, input, percentile, townclock, wire};

struct Game {
    client: Client,
    request: wire::AdvanceRequest,
    /// Each with when it is due.
    reports: Vec<(i64, wire::Report)>,
}

impl Game {
    async fn start(client: &Client, world_id: String, time: i64) -> Self {
        client.create(&world_id, time).await;
        let embody = ["brann", "ida", "nell", "tilda", "maren"]
            .map(|id| input(Kind::Embody(wire::NpcRef { npc_id: id.to_owned() })));
        let request = wire::AdvanceRequest { world_id, to_time: time, inputs: embody.into(), ..Default::default() };
        Self { client: client.clone(), request, reports: Vec::new() }
    }

    /// Gives the call's milliseconds.
    async fn turn(&mut self, seconds: i64) -> f64 {
        self.request.to_time += seconds;
        self.request.request_number += 1;
        let due = self
            .reports
            .extract_if(.., |(time, _)| *time <= self.request.to_time)
            .map(|(_, it)| input(Kind::Report(it)));
        let inputs = std::mem::take(&mut self.request.inputs).into_iter().chain(due).collect();
        let clock = Instant::now();
        let reply = self.client.advance(wire::AdvanceRequest { inputs, ..self.request.clone() }).await;
        for wire::WorldCommand { sequence, time, npc_id, kind } in reply.commands {
            let due = match kind {
                Some(Command::Navigate(order)) => order.trip.unwrap().stops.last().unwrap().time,
                Some(Command::Perform(order)) if !order.holds => time + order.expected_seconds,
                _ => continue,
            };
            self.reports.push((due, wire::Report { npc_id, sequence, ..Default::default() }));
        }
        clock.elapsed().as_secs_f64() * 1e3
    }
}

fn sizes(server: &Server, database: &Path) -> String {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
    let resident: f64 = status.split_once("VmRSS:").unwrap().1.split_whitespace().next().unwrap().parse().unwrap();
    let on_disk: u64 = ["db", "db-wal"].iter().map(|it| database.with_extension(it).metadata().unwrap().len()).sum();
    format!("{:.0} MiB resident, {:.0} MiB on disk", resident / 1024.0, on_disk as f64 / 1024.0 / 1024.0)
}

async fn all<T: Send + 'static>(tasks: impl Iterator<Item = impl Future<Output = T> + Send + 'static>) -> Vec<T> {
    tasks.collect::<tokio::task::JoinSet<T>>().join_all().await
}

/// Ten worlds that hear of everyone, a game minute a call, each with a stream that is never read.
async fn a_million_calls(server: &Server, database: &Path) {
    let (client, deaf) = (server.connect().await, server.connect().await);
    let (mut games, mut streams) = (Vec::new(), Vec::new());
    for id in (0..10).map(|index| format!("w{index}")) {
        let mut game = Game::start(&client, id.clone(), 0).await;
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
        games.push((index, Game::start(&client, format!("w{index}"), 6 * 3600 + i64::from(index) * 100).await));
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
