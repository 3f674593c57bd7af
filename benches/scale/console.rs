//! The console in a real browser, which needs Node.js, Chromium and `npm ci` in `console/`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::load::Game;
use crate::support::wire::input::Kind;
use crate::support::{Server, input, townclock, wire};
use crate::{median, release, row, town};

const NPCS: usize = 20_000;
const HOUR: i64 = 3600;

fn browser(niceness: &str, task: &str, url: &str) -> (Child, String) {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/console/bench.js");
    let mut command = Command::new("nice");
    command.args(["-n", niceness, "node", script, task, url]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let (mut child, mut line) = (command.spawn().unwrap(), String::new());
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(!line.is_empty(), "the browser has failed");
    (child, line)
}

/// With no database, so that no wait for the disk hides what the console costs.
fn serve(mut command: Command, seeds: &Path) -> Server {
    command.arg("serve").arg("--seeds").arg(seeds);
    Server::start(command)
}

fn week(seeds: &Path) {
    let mut seconds: [[Vec<f64>; 4]; 2] = Default::default();
    for _ in 0..5 {
        for (command, seconds) in
            [townclock(&[]), Command::new(release::binary().unwrap())].into_iter().zip(&mut seconds)
        {
            let server = serve(command, seeds);
            let (mut child, line) = browser("0", "week", &format!("http://{}/", server.address));
            child.wait().unwrap();
            seconds.iter_mut().zip(line.split_whitespace()).for_each(|(all, it)| all.push(it.parse().unwrap()));
        }
    }
    let [ours, theirs] = seconds.map(|it| it.map(median));
    let measures = [
        "A week's first rows, whole",
        "its last rows, after a long scroll",
        "after a new seed, its first bars",
        "after a new seed, all of the week",
    ];
    for (index, measure) in measures.into_iter().enumerate() {
        let (figure, beside) = (format!("{:.2} s", ours[index]), format!("the first release: {:.2} s", theirs[index]));
        row(&format!("{measure}: times sooner"), &figure, &beside, theirs[index] / ours[index]);
    }
}

/// Gives each call's milliseconds, for each game. Every frame has an input, so a forecast is always out of date.
async fn play(games: &mut [Game; 2]) -> [Vec<f64>; 2] {
    const FRAMES: usize = 1200;
    const SECONDS_A_FRAME: i64 = 6;
    let (mut times, mut frames) = ([Vec::new(), Vec::new()], tokio::time::interval(Duration::from_secs(1) / 120));
    for turn in (0..2).cycle().take(2 * FRAMES) {
        frames.tick().await;
        let viewer = wire::SetViewer { viewer_id: "player".into(), location_id: "inn-0".into(), ..Default::default() };
        games[turn].request.inputs.push(input(Kind::SetViewer(viewer)));
        times[turn].push(games[turn].turn(SECONDS_A_FRAME).await);
    }
    times
}

/// Four worlds live the same hours. Two do so side by side while a page looks at one of them, and two while none is open.
async fn live(server: &Server, view: &str, address: &str) {
    let client = server.connect().await;
    let start = |name| Game::start(&client, format!("{name}-{view}"), 6 * HOUR, (0..50).map(|it| format!("npc-{it}")));
    let (mut with_a_page, mut without) =
        ([start("seen").await, start("twin").await], [start("one").await, start("two").await]);
    let mut times: [Vec<f64>; 4] = Default::default();
    for _ in 0..5 {
        // A user's browser does not share the server's cores.
        let (mut page, _) = browser("19", "look", &format!("http://{}/#world=seen-{view}&{address}", server.address));
        let first = play(&mut with_a_page).await;
        page.wait().unwrap();
        let all = first.into_iter().chain(play(&mut without).await);
        times.iter_mut().zip(all).for_each(|(times, more)| times.extend(more));
    }
    let [seen, twin, one, two] = times.map(|all| all.iter().sum::<f64>() / all.len() as f64);
    let (figure, alone) = (format!("{seen:.2} ms"), f64::midpoint(one, two));
    let measure = format!("A frame's call, with its {view} on show: times");
    row(&measure, &figure, &format!("a twin in the same frames: {twin:.2} ms"), seen / twin);
    row("the same: times", &figure, &format!("with no page open: {alone:.2} ms"), seen / alone);
}

/// All that is left of a call's cost is the world's own work, and the record of its stints.
async fn skips(server: &Server) {
    const DAYS: usize = 28;
    let (client, mut games, mut times) = (server.connect().await, Vec::new(), [0.0; 2]);
    for number in 0..6 {
        games.push(Game::start(&client, format!("skip-{number}"), 0, std::iter::empty::<String>()).await);
        if number % 2 == 0 {
            browser("0", "look", &format!("http://{}/#world=skip-{number}", server.address)).0.wait().unwrap();
        }
    }
    for _ in 0..DAYS * 24 {
        for (number, game) in games.iter_mut().enumerate() {
            times[number % 2] += game.turn(HOUR).await / (3 * DAYS) as f64;
        }
    }
    let [figure, beside] = [format!("{:.0} ms", times[0]), format!("never seen: {:.0} ms", times[1])];
    row("A day of a recorded world, an hour a call: times", &figure, &beside, times[0] / times[1]);
}

pub fn print_rows() {
    let seeds = tempfile::tempdir().unwrap();
    std::fs::write(seeds.path().join("town.json"), town::text(NPCS, town::Kind::Plain)).unwrap();
    week(seeds.path());
    let server = || serve(townclock(&[]), seeds.path());
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        live(&server(), "map", "view=map").await;
        live(&server(), "week", "view=timeline&span=week").await;
        skips(&server()).await;
    });
}
