//! The console in a real browser, which needs Node.js, Chromium and `npm ci` in `console/`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::load::Game;
use crate::support::wire::input::Kind;
use crate::support::{Server, input, percentile, townclock, wire};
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
    let mut seconds: [[Vec<f64>; 3]; 2] = Default::default();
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
    let measures = ["A week's first rows", "those rows, for all of the week", "the last rows, after a long scroll"];
    for (index, measure) in measures.into_iter().enumerate() {
        let (figure, beside) = (format!("{:.2} s", ours[index]), format!("the first release: {:.2} s", theirs[index]));
        row(&format!("{measure}: times sooner"), &figure, &beside, theirs[index] / ours[index]);
    }
}

/// Gives each call's milliseconds. Every frame has an input, so the console's forecast is always out of date.
async fn play(game: &mut Game, frames: usize) -> Vec<f64> {
    const SECONDS_A_FRAME: i64 = 6;
    let (mut times, mut frame) = (Vec::new(), tokio::time::interval(Duration::from_secs(1) / 60));
    for _ in 0..frames {
        frame.tick().await;
        let viewer = wire::SetViewer { viewer_id: "player".into(), location_id: "inn-0".into(), ..Default::default() };
        game.request.inputs.push(input(Kind::SetViewer(viewer)));
        times.push(game.turn(SECONDS_A_FRAME).await);
    }
    times
}

/// Two worlds live the same hours in turns. A page looks at one of them throughout its turns.
async fn live(server: &Server, view: &str, address: &str) {
    let (client, ids) = (server.connect().await, [format!("seen-{view}"), format!("unseen-{view}")]);
    let start = |id: &String| Game::start(&client, id.clone(), 6 * HOUR, (0..50).map(|it| format!("npc-{it}")));
    let (mut seen, mut unseen) = (start(&ids[0]).await, start(&ids[1]).await);
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..6 {
        // A user's browser does not share the server's cores.
        let (mut page, _) = browser("19", "look", &format!("http://{}/#world={}&{address}", server.address, ids[0]));
        times[0].extend(play(&mut seen, 1200).await);
        page.wait().unwrap();
        times[1].extend(play(&mut unseen, 1200).await);
    }
    let means = times.each_ref().map(|all| all.iter().sum::<f64>() / all.len() as f64);
    let tails = times.map(|all| percentile(all, 0.99));
    for (measure, [seen, unseen]) in
        [(format!("A frame's call, with its {view} on show"), means), ("its 99th percentile".into(), tails)]
    {
        row(&format!("{measure}: times"), &format!("{seen:.3} ms"), &format!("unseen: {unseen:.3} ms"), seen / unseen);
    }
}

/// All that is left of a call's cost is the world's own work, and the record of its stints.
async fn skips(server: &Server) {
    let client = server.connect().await;
    let start = |id: &str| Game::start(&client, id.to_owned(), 0, std::iter::empty::<String>());
    let (mut games, mut times) = ([start("recorded").await, start("unrecorded").await], [0.0; 2]);
    browser("0", "look", &format!("http://{}/#world=recorded", server.address)).0.wait().unwrap();
    for _ in 0..28 * 24 {
        for (game, time) in games.iter_mut().zip(&mut times) {
            *time += game.turn(HOUR).await / 28.0;
        }
    }
    let [figure, beside] = [format!("{:.0} ms", times[0]), format!("never seen: {:.0} ms", times[1])];
    row("A day of a recorded world, an hour a call: times", &figure, &beside, times[0] / times[1]);
}

pub fn print_rows() {
    let seeds = tempfile::tempdir().unwrap();
    std::fs::write(seeds.path().join("town.json"), town::text(NPCS, town::Kind::Plain)).unwrap();
    week(seeds.path());
    let server = serve(townclock(&[]), seeds.path());
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        live(&server, "map", "view=map").await;
        live(&server, "week", "view=timeline&span=week").await;
        skips(&server).await;
    });
}
