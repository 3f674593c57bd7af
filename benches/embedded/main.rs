//! The C library beside a server: `cargo bench --bench embedded`. Linux only.

#![allow(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark reports, and stops if it is wrong")]

mod frames;
mod library;
#[allow(dead_code, reason = "no server is weighed here")]
#[path = "../support/mod.rs"]
mod support;
#[path = "../support/table.rs"]
mod table;
#[allow(dead_code, reason = "one kind of town is enough here")]
#[path = "../scale/town.rs"]
mod town;

use std::process::Command;
use std::time::Instant;

use frames::Extra;
use library::Library;
use sha2::{Digest, Sha256};
use support::{Server, townclock, wire};
use table::{HEADING, median, row, timed};
use tempfile::TempDir;

/// A plain town's seeds, and their pack.
struct Project(TempDir);

impl Project {
    fn new(npcs: usize) -> Self {
        let project = Self(TempDir::new().unwrap());
        std::fs::create_dir(project.0.path().join("seeds")).unwrap();
        std::fs::write(project.0.path().join("seeds/0001_town.json"), town::text(npcs, town::Kind::Plain)).unwrap();
        assert!(project.command(&["build", "seeds"]).output().unwrap().status.success());
        project
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = townclock(arguments);
        command.current_dir(self.0.path());
        command
    }

    fn pack(&self) -> Vec<u8> {
        std::fs::read(self.0.path().join("town.pack")).unwrap()
    }
}

/// As if another build had written it.
fn with_a_foreign_image(mut pack: Vec<u8>) -> Vec<u8> {
    let build = env!("TOWNCLOCK_BUILD").as_bytes();
    let start = pack.windows(build.len()).position(|it| it == build).unwrap();
    pack[start] = b'-';
    let checksum = Sha256::new().chain_update(&pack[..28]).chain_update(&pack[60..]).finalize();
    pack[28..60].copy_from_slice(&checksum);
    pack
}

/// Each side is timed up to its first answer. The server is given no seeds to look at.
async fn opening(library: Library, npcs: usize) {
    let project = Project::new(npcs);
    assert!(project.command(&["migrate", "--db", "town.db", "--seeds", "seeds"]).output().unwrap().status.success());
    let subject = Some(wire::resolve_activity_request::Subject::NpcId(format!("npc-{}", npcs - 1)));
    let question = wire::ResolveActivityRequest { subject, ..Default::default() };
    let open = |pack: &[u8]| {
        let host = library.open(pack);
        let answer: wire::ResolveActivityResponse =
            host.call(c"townclock.v1.ScheduleService/ResolveActivity", &question);
        (host, answer)
    };
    let (foreign, mut seconds) = (with_a_foreign_image(project.pack()), <[Vec<f64>; 3]>::default());
    for _ in 0..7 {
        let ((_host, answer), opened) = timed(|| open(&project.pack()));
        let clock = Instant::now();
        let server = Server::start(project.command(&["serve", "--db", "town.db"]));
        let served =
            server.connect().await.call("/townclock.v1.ScheduleService/ResolveActivity", question.clone()).await;
        let restarted = clock.elapsed().as_secs_f64();
        assert_eq!(answer, served.unwrap());
        drop(server);
        let (_, compiled) = timed(|| open(&foreign));
        seconds.iter_mut().zip([opened, restarted, compiled]).for_each(|(all, one)| all.push(one));
    }
    let [opened, restarted, compiled] = seconds.map(median);
    let (figure, beside) = (
        format!("{opened:.3} s, {:.1} MB", foreign.len() as f64 / 1e6),
        format!("a server's restart: {restarted:.3} s"),
    );
    row(&format!("opening a pack of {npcs} NPCs: share"), &figure, &beside, opened / restarted);
    row("the same from another release: times", &format!("{compiled:.3} s"), &beside, compiled / restarted);
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let library = Library::build();
    println!("{HEADING}");
    let project = Project::new(2400);
    let (host, server) =
        (library.open(&project.pack()), Server::start(project.command(&["serve", "--seeds", "seeds"])));
    for extra in [Extra::Nothing, Extra::EveryPosition] {
        frames::measure(&host, &server, extra).await;
    }
    drop(server);
    for npcs in [10_000, 100_000] {
        opening(library, npcs).await;
    }
}
