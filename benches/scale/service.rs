//! The rows that go through a real server on loopback, with a synced database file. The client shares its cores.
//!
//! The two sides of a ratio take turns, so that a machine whose speed drifts treats them alike.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::LazyLock;
use std::time::Instant;

use prost::Message;
use sqlx::ConnectOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use tokio::task::JoinSet;

use crate::bare_server::{self, ECHO, READY_MADE};
use crate::support::wire::input::Kind;
use crate::support::wire::world_command::Kind as Command;
use crate::support::{Client, Server, input, percentile, townclock, wire};
use crate::worlds::NPCS;
use crate::{median, row, town};

const RESOLVE: &str = "/townclock.v1.ScheduleService/ResolveActivity";
const BATCH: &str = "/townclock.v1.ScheduleService/BatchResolveActivity";
const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

fn serve(folder: &Path, npcs: usize) -> Server {
    let [seeds, database] = ["seeds", "db"].map(|it| folder.join(format!("{npcs}.{it}")));
    std::fs::create_dir(&seeds).unwrap();
    std::fs::write(seeds.join("town.json"), town::text(npcs, town::Kind::Plain)).unwrap();
    Server::start(townclock(&["serve", "--seeds", seeds.to_str().unwrap(), "--db", database.to_str().unwrap()]))
}

async fn seconds<T>(work: impl Future<Output = T>) -> f64 {
    let clock = Instant::now();
    work.await;
    clock.elapsed().as_secs_f64()
}

/// Any NPC at any time, asked at home: some are ready and get steps and a command, and the others a route.
fn question(index: usize) -> wire::ResolveActivityRequest {
    let npc = index * 7919 % NPCS;
    wire::ResolveActivityRequest {
        subject: Some(wire::resolve_activity_request::Subject::NpcId(format!("npc-{npc}"))),
        time: index as i64 * 6007 % DAY,
        current_location_id: format!("home-{}", npc / 4),
        issue_command: true,
        ..Default::default()
    }
}

const CALLS: usize = 16_000;
static QUESTIONS: LazyLock<Vec<wire::ResolveActivityRequest>> = LazyLock::new(|| (0..CALLS).map(question).collect());

async fn calls_a_second<F: Future<Output = ()> + Send>(
    client: &Client,
    call: impl Fn(Client, usize) -> F + Copy + Send + 'static,
) -> f64 {
    const IN_FLIGHT: usize = 16;
    let caller = |first: usize| {
        let client = client.clone();
        async move {
            for index in (first..CALLS).step_by(IN_FLIGHT) {
                call(client.clone(), index).await;
            }
        }
    };
    CALLS as f64 / seconds((0..IN_FLIGHT).map(caller).collect::<JoinSet<()>>().join_all()).await
}

async fn resolving(servers: [&Server; 2], ours: &Client, bare: &Client, batch: &wire::BatchResolveActivityRequest) {
    const ROUNDS: usize = 9;
    let cpu_seconds = || servers.map(|server| crate::support::cpu_seconds(server.process.id(), false));
    let (mut resolves, mut echoes, cpu_before) = (Vec::new(), Vec::new(), cpu_seconds());
    for _ in 0..ROUNDS {
        let resolve = async |client: Client, index: usize| {
            assert!(
                client
                    .call::<wire::ResolveActivityResponse>(RESOLVE, QUESTIONS[index].clone())
                    .await
                    .unwrap()
                    .block
                    .is_some()
            )
        };
        resolves.push(calls_a_second(ours, resolve).await);
        echoes.push(calls_a_second(bare, async |client: Client, _| client.call::<()>(ECHO, ()).await.unwrap()).await);
    }
    let [resolves, echoes] = [resolves, echoes].map(median);
    let (figure, beside) = (format!("{resolves:.0} a second"), format!("an empty echo: {echoes:.0}"));
    row("`ResolveActivity`, 16 in flight: share", &figure, &beside, resolves / echoes);
    let [ours_took, echo_took] = [0, 1].map(|it| (cpu_seconds()[it] - cpu_before[it]) * 1e6 / (ROUNDS * CALLS) as f64);
    let (figure, beside) = (format!("{ours_took:.1} µs"), format!("the echo's server: {echo_took:.1} µs"));
    row("the same, by the server's CPU time a call: share", &figure, &beside, echo_took / ours_took);

    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..300 {
        for ((client, path), times) in [(ours, BATCH), (bare, READY_MADE)].into_iter().zip(&mut times) {
            let (request, clock) = (batch.clone(), Instant::now());
            let replies: wire::BatchResolveActivityResponse = client.call(path, request).await.unwrap();
            times.push(clock.elapsed().as_secs_f64() * 1e3);
            assert_eq!(replies.responses.len(), batch.requests.len());
        }
    }
    let [made, ready] = times.map(median);
    let (figure, beside) = (format!("{made:.2} ms"), format!("the same replies ready-made: {ready:.2} ms"));
    row("`BatchResolveActivity` of 1,000: share", &figure, &beside, ready / made);
}

/// The embodied run a looping chain, so that every report brings an order. The others are in the morning rush.
async fn durable_advance(ours: &Client, bare: &Client, folder: &Path) {
    let options = SqliteConnectOptions::new().filename(folder.join("bare.db")).create_if_missing(true);
    let mut database =
        options.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full).connect().await.unwrap();
    sqlx::raw_sql("CREATE TABLE calls (bytes BLOB)").execute(&mut database).await.unwrap();

    ours.create("game", 7 * HOUR).await;
    let npc_ids: Vec<String> = (0..1000).map(|index| format!("npc-{}", index * 100)).collect();
    let embody = npc_ids.iter().map(|id| input(Kind::Embody(wire::NpcRef { npc_id: id.clone() })));
    let interrupt = wire::Interrupt {
        interrupt_id: "i".into(),
        npc_ids: npc_ids.clone(),
        chain_id: "fetch".into(),
        deadline: DAY,
        ..Default::default()
    };
    let mut inputs: Vec<_> = embody.chain([input(Kind::Interrupt(interrupt))]).collect();
    let (mut orders, mut advances, mut floors) = (VecDeque::new(), Vec::new(), Vec::new());
    for turn in 1..=2000 {
        let request = wire::AdvanceRequest {
            world_id: "game".into(),
            request_number: turn,
            to_time: 7 * HOUR + turn as i64,
            inputs,
            ..Default::default()
        };
        let (bytes, clock) = (request.encode_to_vec(), Instant::now());
        let reply = ours.advance(request).await;
        advances.push(clock.elapsed().as_secs_f64() * 1e3);
        assert!(reply.results.iter().all(|result| result.outcome() == wire::InputOutcome::Applied));
        let given =
            reply.commands.into_iter().filter(|it| matches!(it.kind, Some(Command::Perform(_) | Command::Navigate(_))));
        orders.extend(given.map(|it| {
            input(Kind::Report(wire::Report { npc_id: it.npc_id, sequence: it.sequence, ..Default::default() }))
        }));
        inputs = orders.drain(..100).collect();

        let commit = sqlx::query("INSERT INTO calls VALUES (?)").bind(bytes).execute(&mut database);
        floors.push(seconds(async { (bare.call::<()>(ECHO, ()).await.unwrap(), commit.await.unwrap()) }).await * 1e3);
    }
    let [usual, worst] = [0.5, 0.99].map(|share| percentile(advances[1..].to_vec(), share));
    let floor = median(floors);
    let (figure, beside) =
        (format!("{usual:.2} ms, p99 {worst:.2} ms"), format!("an echo and a synced commit: {floor:.2} ms"));
    row("a durable `Advance` with 100 reports: times", &figure, &beside, usual / floor);
}

async fn two_cores(client: &Client) {
    let live = async |world_id: &str, days: i64| {
        let request =
            wire::AdvanceRequest { world_id: world_id.into(), to_time: 3 * HOUR + days * DAY, ..Default::default() };
        while client.advance(request.clone()).await.reached_time < request.to_time {}
    };
    for id in ["alone", "one", "other"] {
        client.create(id, 3 * HOUR).await;
    }
    let (mut alone, mut together) = (Vec::new(), Vec::new());
    for round in 1..=5 {
        alone.push(seconds(live("alone", 3 * round)).await / 3.0);
        together.push(seconds(async { tokio::join!(live("one", 3 * round), live("other", 3 * round)) }).await / 3.0);
    }
    let [alone, together] = [alone, together].map(median);
    let (figure, beside) = (format!("a day of both: {together:.2} s"), format!("of one: {alone:.2} s"));
    row("two worlds on two cores: throughput", &figure, &beside, 2.0 * alone / together);
}

/// The first world is left out, since it also builds the indexes that all share, and fills the server's caches.
async fn resident_memory(folder: &Path) {
    const WORLDS: usize = 8;
    let folder = folder.join("resident");
    std::fs::create_dir(&folder).unwrap();
    let server = serve(&folder, NPCS);
    let (client, mut bytes) = (server.connect().await, Vec::new());
    for world_id in (0..=WORLDS).map(|number| number.to_string()) {
        client.create(&world_id, 3 * HOUR).await;
        let request = wire::AdvanceRequest { world_id, to_time: DAY + 9 * HOUR, ..Default::default() };
        while client.advance(request.clone()).await.reached_time < request.to_time {}
        // Its snapshot is written meanwhile.
        tokio::time::sleep(std::time::Duration::from_secs(2)).await;
        bytes.push(server.bytes("VmRSS"));
    }
    let [figure, beside] = [WORLDS, 0].map(|index| format!("{} worlds: {:.0} MB", index + 1, bytes[index] / 1e6));
    let each = (bytes[WORLDS] - bytes[0]) / (WORLDS * NPCS) as f64;
    row("one more world in a server: resident bytes an NPC", &figure, &beside.replace("worlds", "world"), each);
}

async fn quiet_advance(folder: &Path) {
    let servers = [10 * NPCS, 1000].map(|npcs| serve(folder, npcs));
    let (clients, mut times) = ([servers[0].connect().await, servers[1].connect().await], [Vec::new(), Vec::new()]);
    for client in &clients {
        client.create("night", 0).await;
    }
    let events = async |client: &Client| {
        client.call::<wire::ListWorldsResponse>("/townclock.v1.WorldService/ListWorlds", ()).await.unwrap().worlds[0]
            .event_count
    };
    let events_before = events(&clients[0]).await;
    for turn in 1..=10_000 {
        for (client, times) in clients.iter().zip(&mut times) {
            let request = wire::AdvanceRequest {
                world_id: "night".into(),
                request_number: turn,
                to_time: turn as i64,
                ..Default::default()
            };
            times.push(seconds(client.advance(request)).await * 1e6);
        }
    }
    assert_eq!(events(&clients[0]).await, events_before);
    let [large, small] = times.map(median);
    let (figure, beside) = (format!("{large:.0} µs"), format!("1,000 NPCs: {small:.0} µs"));
    row("an `Advance` in which nothing happens, 1,000,000 NPCs: times", &figure, &beside, large / small);
}

#[tokio::main(flavor = "current_thread")]
pub async fn print_rows(is_wanted: &dyn Fn(&str) -> bool) {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    if is_wanted("resident") {
        resident_memory(folder.path()).await;
    }
    if ["resolve", "durable", "cores"].into_iter().any(is_wanted) {
        let server = serve(folder.path(), NPCS);
        let (ours, replies) = (server.connect().await, folder.path().join("replies"));
        let batch = wire::BatchResolveActivityRequest { requests: (0..1000).map(question).collect() };
        std::fs::write(
            &replies,
            ours.call::<wire::BatchResolveActivityResponse>(BATCH, batch.clone()).await.unwrap().encode_to_vec(),
        )
        .unwrap();
        let mut itself = std::process::Command::new(std::env::current_exe().unwrap());
        itself.arg(bare_server::WORD).arg(replies);
        let bare_server = Server::start(itself);
        let bare = bare_server.connect().await;
        if is_wanted("resolve") {
            resolving([&server, &bare_server], &ours, &bare, &batch).await;
        }
        if is_wanted("durable") {
            durable_advance(&ours, &bare, folder.path()).await;
        }
        if is_wanted("cores") {
            two_cores(&ours).await;
        }
    }
    if is_wanted("quiet") {
        quiet_advance(folder.path()).await;
    }
}
