//! Starting a server of the plain town, and editing it, beside the first release: `cargo bench --bench start`.
//! Words after `--` choose rows, out of `numbered`, `repeatable` and `million`. Linux only, and it needs `python3`.

#![allow(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark reports, and stops if it is wrong")]
#![allow(dead_code, reason = "it uses parts of what the benchmarks share")]

#[path = "scale/heap.rs"]
mod heap;
#[path = "../tests/service/differential/release.rs"]
mod release;
mod support;
#[path = "support/table.rs"]
mod table;
#[path = "scale/town.rs"]
mod town;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use support::{Client, Server, input, wire};
use table::{median, row};
use townclock::{BenchWorld, Town};

#[global_allocator]
static HEAP: heap::Counted = heap::Counted;

/// Seconds and bytes of one binary in one round.
#[derive(Default)]
struct Figures {
    first_start: f64,
    peak: f64,
    resident: f64,
    restart: f64,
    resident_again: f64,
    edit: f64,
    longest_advance: f64,
    adoption: f64,
}

/// With the seconds from before the process began until it had answered.
async fn start(binary: &Path, folder: &Path, npcs: usize) -> (Server, Client, f64) {
    let mut command = Command::new(binary);
    command.args(["serve", "--seeds", "seeds", "--db", "town.db"]).current_dir(folder);
    let (clock, server) = (Instant::now(), Server::start(command));
    let (client, subject) = (server.connect().await, format!("npc-{}", npcs - 1));
    let subject = Some(wire::resolve_activity_request::Subject::NpcId(subject));
    let request = wire::ResolveActivityRequest { subject, time: 9 * 3600, ..Default::default() };
    let answer: wire::ResolveActivityResponse =
        client.call("/townclock.v1.ScheduleService/ResolveActivity", request).await.unwrap();
    let seconds = clock.elapsed().as_secs_f64();
    assert_eq!(answer.block.unwrap().activity, "work");
    // What a server does after its first answer counts toward its memory.
    tokio::time::sleep(Duration::from_secs(2 + npcs as u64 / 100_000)).await;
    (server, client, seconds)
}

fn stop(mut server: Server) {
    kill_process(Pid::from_child(&server.process), Signal::TERM).unwrap();
    assert!(server.process.wait().unwrap().success());
}

/// An input makes it a commit.
async fn advance(client: &Client, world_id: &str) -> (i64, f64) {
    let (clock, inputs) = (Instant::now(), vec![input(wire::input::Kind::Resync(Default::default()))]);
    let reply =
        client.advance(wire::AdvanceRequest { world_id: world_id.to_owned(), inputs, ..Default::default() }).await;
    (reply.content_revision, clock.elapsed().as_secs_f64())
}

/// One world is pinned, so that its calls show only waiting. The other adopts the edit afterwards.
async fn edit(server: &Server, client: &Client, figures: &mut Figures) {
    for (world_id, pinned_revision) in [("pinned", 1), ("following", 0)] {
        let request = wire::CreateWorldRequest { world_id: world_id.to_owned(), pinned_revision, ..Default::default() };
        client.call::<wire::CreateWorldResponse>("/townclock.v1.WorldService/CreateWorld", request).await.unwrap();
    }
    let json = r#"{"id": "npc-5", "name": "Ada", "schedule": "shift-1", "home": "home-1", "work": "shop-1", "places": {"inn": "inn-1"}}"#;
    let request =
        wire::PutEntityRequest { kind: wire::EntityKind::Npc.into(), json: json.to_owned(), ..Default::default() };
    let editor = server.connect().await;
    let put = tokio::spawn(async move {
        let clock = Instant::now();
        editor.call::<wire::PutEntityResponse>("/townclock.v1.ContentService/PutEntity", request).await.unwrap();
        clock.elapsed().as_secs_f64()
    });
    while !put.is_finished() {
        figures.longest_advance = figures.longest_advance.max(advance(client, "pinned").await.1);
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    figures.edit = put.await.unwrap();
    let (revision, seconds) = advance(client, "following").await;
    assert_eq!(revision, 2);
    figures.adoption = seconds;
}

async fn measure(binary: &Path, folder: &Path, npcs: usize, edits: bool) -> Figures {
    _ = std::fs::remove_file(folder.join("town.db"));
    let (server, _, first_start) = start(binary, folder, npcs).await;
    let (peak, resident) = (server.bytes("VmHWM"), server.bytes("VmRSS"));
    stop(server);
    let (server, client, restart) = start(binary, folder, npcs).await;
    let resident_again = server.bytes("VmRSS");
    let mut figures = Figures { first_start, peak, resident, restart, resident_again, ..Figures::default() };
    if edits {
        edit(&server, &client, &mut figures).await;
    }
    drop(client);
    stop(server);
    figures
}

/// The parse alone, with the text in memory already.
fn python_reads(seed: &Path) -> f64 {
    let script = "import json, sys, time\ntext = open(sys.argv[1]).read()\nstart = time.perf_counter()\n\
        town = json.loads(text)\nprint(time.perf_counter() - start)";
    let output = Command::new("python3").args(["-c", script]).arg(seed).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().parse().unwrap()
}

async fn print_rows(title: &str, npcs: usize, file_name: &str, rounds: usize, binaries: &[PathBuf; 2]) {
    let folder = tempfile::tempdir().unwrap();
    let seed = folder.path().join("seeds").join(file_name);
    std::fs::create_dir(folder.path().join("seeds")).unwrap();
    std::fs::write(&seed, town::text(npcs, town::Kind::Plain)).unwrap();
    // Only an entity of a numbered seed can be edited.
    let edits = npcs <= 100_000 && file_name.starts_with('0');
    let (mut reads, mut all) = (Vec::new(), [Vec::new(), Vec::new()]);
    for _ in 0..rounds {
        reads.push(python_reads(&seed));
        for (binary, figures) in binaries.iter().zip(&mut all) {
            figures.push(measure(binary, folder.path(), npcs, edits).await);
        }
    }
    let (read, of) =
        (median(reads), |figure: fn(&Figures) -> f64| all.each_ref().map(|it| median(it.iter().map(figure).collect())));
    let faster = |measure: &str, [ours, its]: [f64; 2]| {
        row(
            &format!("{measure}: times faster"),
            &format!("{ours:.3} s"),
            &format!("the release: {its:.2} s"),
            its / ours,
        );
    };
    let beside_the_read = |[ours, _]: [f64; 2]| {
        row("the same: times that read", "", &format!("`json.loads`: {read:.2} s"), ours / read);
    };
    let megabytes = |bytes: f64| format!("{:.0} MB", bytes / 1e6);
    faster(&format!("{title}, a first start"), of(|it| it.first_start));
    beside_the_read(of(|it| it.first_start));
    let [ours, its] = of(|it| it.peak);
    row("its peak memory: share", &megabytes(ours), &format!("the release: {}", megabytes(its)), ours / its);
    faster("a restart", of(|it| it.restart));
    beside_the_read(of(|it| it.restart));
    let ([first, its], [again, _]) = (of(|it| it.resident), of(|it| it.resident_again));
    let (figure, beside) =
        (format!("after a restart: {}", megabytes(again)), format!("the release: {}", megabytes(its)));
    row("resident after a first start: MB", &figure, &beside, first / 1e6);
    if edits {
        faster("`PutEntity` of one NPC", of(|it| it.edit));
        faster("the longest `Advance` meanwhile", of(|it| it.longest_advance));
        faster("the `Advance` that adopts it", of(|it| it.adoption));
    }
}

/// With the indexes that the first world builds, and all worlds share.
fn print_the_size_of_content(npcs: usize) {
    let (text, before) = (town::text(npcs, town::Kind::Plain), heap::in_use());
    let town = Town::from_json("town.json", &text).unwrap();
    drop(BenchWorld::new(&town, 0));
    row("compiled content: bytes an NPC", "", "", (heap::in_use() - before) / npcs as f64);
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| word == name);
    let binaries = [support::townclock(&[]).get_program().into(), release::binary().unwrap()];
    println!("{}", table::HEADING);
    if is_wanted("numbered") {
        print_the_size_of_content(100_000);
        print_rows("100,000 NPCs in a numbered seed", 100_000, "0001_town.json", 5, &binaries).await;
    }
    if is_wanted("repeatable") {
        print_rows("100,000 in a repeatable file", 100_000, "town.json", 3, &binaries).await;
    }
    if is_wanted("million") {
        print_rows("1,000,000 in a numbered seed", 1_000_000, "0001_town.json", 1, &binaries).await;
    }
}
