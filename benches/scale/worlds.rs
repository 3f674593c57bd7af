//! The rows that need no server: one thread, and the heap as the allocator counts it.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use townclock::{BenchWorld, Town};

use crate::town::{self, Kind};
use crate::{heap, median, release, rivals, row, timed};

const HOUR: i64 = 3600;
const START: i64 = 3 * HOUR;
pub const NPCS: usize = 100_000;

/// Seconds, and the most bytes that were in use beyond those before.
#[derive(Clone, Copy)]
struct Cost(f64, f64);

fn cost<T>(work: impl FnOnce() -> T) -> (T, Cost) {
    heap::take_peak();
    let before = heap::in_use();
    let (result, seconds) = timed(work);
    (result, Cost(seconds, heap::take_peak() - before))
}

struct Run {
    load: Cost,
    /// Its memory is the whole world's.
    day: Cost,
    save: Cost,
    events: u64,
    content_bytes: f64,
}

fn live_until(world: &mut BenchWorld, kind: Kind, time: i64) {
    world.run_until(time);
    if kind.is_hard() && time % HOUR == 0 {
        world.set_fact("weather", if time / HOUR % 2 == 0 { "rain" } else { "sun" });
    }
}

/// One more day, which is not timed, with a look at everyone every ten minutes.
fn verify(world: &mut BenchWorld, kind: Kind, start: i64) {
    let (mut blocks_done, mut queued, mut needy) = (vec![0_u8; world.census().count()], 0, 0);
    for look in 1..=144 {
        live_until(world, kind, start + look * 600);
        for (done, (block, is_queued, has_a_need)) in blocks_done.iter_mut().zip(world.census()) {
            *done |= block.map_or(0, |block| 1 << block);
            (queued, needy) = (queued + usize::from(is_queued), needy + usize::from(has_a_need));
        }
    }
    if kind.is_hard() {
        // Some find no seat, or are elsewhere for a need. The seventh block is that for rain.
        let doers = [1, 3, 5, 6].map(|block| blocks_done.iter().filter(|done| *done & 1 << block != 0).count());
        assert!(
            queued > 0 && needy > 0 && doers.iter().all(|count| *count > blocks_done.len() / 2),
            "{queued} {needy} {doers:?}"
        );
    } else if kind == Kind::Jobs {
        // All eat and sleep. Only the duty that uses up coal takes a workstation.
        let doers = [0, 2, 5, 1, 3].map(|block| blocks_done.iter().filter(|done| *done & 1 << block != 0).count());
        let (all, forgers) = (blocks_done.len(), doers[3].min(doers[4]));
        assert!(queued == 0 && doers[..3] == [all; 3] && forgers > all / 2, "{queued} {doers:?}");
    } else {
        assert_eq!((blocks_done.iter().position(|done| *done != 0b11_1111), queued), (None, 0));
    }
}

/// The first world builds the indexes that all worlds share, and those count as content.
fn load(text: &str) -> (Town, Cost) {
    cost(|| Town::from_json("bench.json", text).inspect(|town| drop(BenchWorld::new(town, START))).unwrap())
}

/// The benchmark starts itself with this word, a number of NPCs, and `plain` or `jobs`.
pub const LOAD_WORD: &str = "load-afresh";

pub fn print_a_load(npcs: &str, kind: &str) {
    let kind = if kind == "jobs" { Kind::Jobs } else { Kind::Plain };
    let (town, Cost(seconds, bytes)) = load(&town::text(npcs.parse().unwrap(), kind));
    println!("{seconds} {bytes}");
    std::mem::forget(town);
}

/// With this word, a number of NPCs and an edition, it prints the hard town, for `townclock simulate`.
pub const HARD_TOWN_WORD: &str = "print-hard-town";

pub fn print_the_hard_town(npcs: &str, edition: &str) {
    println!("{}", town::text(npcs.parse().unwrap(), if edition == "2" { Kind::HardInEdition2 } else { Kind::Hard }));
}

/// In new processes, as a server loads. Memory that a process has used before is quicker, which would favour the small town.
fn load_afresh(npcs: usize, kind: &str, times: usize) -> Cost {
    let once = |_| {
        let output =
            Command::new(std::env::current_exe().unwrap()).args([LOAD_WORD, &npcs.to_string(), kind]).output().unwrap();
        let (seconds, bytes) = std::str::from_utf8(&output.stdout).unwrap().trim().split_once(' ').unwrap();
        (seconds.parse::<f64>().unwrap(), bytes.parse::<f64>().unwrap())
    };
    let (seconds, bytes) = (0..times).map(once).unzip();
    Cost(median(seconds), median(bytes))
}

/// `between` runs after each day.
fn run(npcs: usize, kind: Kind, days: i64, mut between: impl FnMut(i64)) -> Run {
    let (text, before) = (town::text(npcs, kind), heap::in_use());
    let (town, load) = load(&text);
    let content_bytes = heap::in_use() - before;

    let mut events = 0;
    let ((mut world, seconds), Cost(_, bytes)) = cost(|| {
        let mut world = BenchWorld::new(&town, START);
        let live = |day: i64| {
            let before = (world.events(), world.activities_begun());
            let ((), seconds) = timed(|| {
                for hour in day * 24 + 1..=day * 24 + 24 {
                    live_until(&mut world, kind, START + hour * HOUR);
                }
            });
            let begun = (world.activities_begun() - before.1) as usize;
            // The fair is one more, and splits the evening of those who reached the inn before it.
            let expected = if kind == Kind::Jobs { 7 * npcs..=8 * npcs } else { 6 * npcs..=6 * npcs };
            assert!(kind.is_hard() || expected.contains(&begun), "{begun} activities");
            events = world.events() - before.0;
            between(day);
            seconds
        };
        let seconds = median((0..days).map(live).collect());
        (world, seconds)
    });
    let saves: Vec<Cost> = (0..3).map(|_| cost(|| world.save()).1).collect();
    let save = Cost(median(saves.iter().map(|it| it.0).collect()), saves[0].1);
    verify(&mut world, kind, START + days * 24 * HOUR);
    Run { load, day: Cost(seconds, bytes), save, events, content_bytes }
}

fn each(bytes: f64) -> String {
    format!("{:.0} bytes an NPC", bytes / NPCS as f64)
}

pub fn print_rows(is_wanted: &dyn Fn(&str) -> bool) {
    if !["day", "million"].into_iter().any(is_wanted) {
        return other_towns(is_wanted);
    }
    // The trees' day is spread between ours, so that a machine whose speed drifts treats both alike.
    let forest = |loops| (cost(|| rivals::trees(if is_wanted("day") { NPCS } else { 0 }, loops)), 0, 0.0);
    let mut forests = [true, false].map(forest);
    let small = run(NPCS, Kind::Plain, 6, |day| {
        for ((trees, _), begun, seconds) in &mut forests {
            let sixth = timed(|| rivals::tick_trees(trees, day as usize * 240..(day as usize + 1) * 240));
            (*begun, *seconds) = (*begun + sixth.0, *seconds + sixth.1);
        }
    });
    let day = format!("{:.2} s, {} events", small.day.0, small.events);
    if is_wanted("day") {
        let names =
            [("a day of 100,000 NPCs: times faster", "a looping tree"), ("the same", "a sequence reset by hand")];
        for (((_, Cost(_, bytes)), begun, seconds), (measure, shape)) in forests.into_iter().zip(names) {
            assert_eq!(begun, 6 * NPCS);
            row(measure, &day, &format!("bonsai-bt, {shape}: {seconds:.2} s, {}", each(bytes)), seconds / small.day.0);
        }
        let polls = [(); 3].map(|()| timed(|| rivals::poll(NPCS)));
        assert_eq!(polls[0].0, 6 * NPCS);
        let seconds = median(polls.map(|it| it.1).into());
        row("the same", "", &format!("a polling loop: {seconds:.2} s"), seconds / small.day.0);
    }
    let content = format!("shared content: {}", each(small.content_bytes));
    row("world state at its peak: bytes an NPC", &day, &content, small.day.1 / NPCS as f64);
    other_towns(is_wanted);
    if is_wanted("million") {
        print_a_million_in_the_city();
        let large = run(10 * NPCS, Kind::Plain, 3, drop);
        for (name, large, small) in [
            ("a day", large.day, small.day),
            ("loading content", load_afresh(10 * NPCS, "plain", 1), load_afresh(NPCS, "plain", 5)),
            ("saving", large.save, small.save),
        ] {
            let [time, beside] = [large, small].map(|it| format!("{:.2} s", it.0));
            row(&format!("1,000,000 beside 100,000, {name}: time"), &time, &beside, large.0 / small.0);
            let [memory, beside] = [large, small].map(|it| format!("{:.0} MB", it.1 / 1e6));
            row("its peak memory", &memory, &beside, large.1 / small.1);
        }
    }
}

fn figure(Run { day: Cost(seconds, bytes), events, .. }: &Run, npcs: usize) -> String {
    format!("{seconds:.2} s, {events} events, {:.0} bytes an NPC", bytes / npcs as f64)
}

/// The first row that the release's own benchmark prints for this word: its events and bytes, and its seconds.
fn day_of_the_release(word: &str) -> (String, f64) {
    let build = ["bench", "--locked", "--no-default-features", "--bench=scale", "--no-run", "--message-format=json"];
    let mut cargo = Command::new(env!("CARGO"));
    let built = cargo.args(build).arg("--target-dir=target").current_dir(release::source().unwrap()).output().unwrap();
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<serde_json::Value>().flatten();
    let program = messages.filter_map(|message| Some(message["executable"].as_str()?.to_owned())).last().unwrap();

    let mut benchmark = Command::new(program).arg(word).stdout(Stdio::piped()).spawn().unwrap();
    let first_row = BufReader::new(benchmark.stdout.take().unwrap()).lines().nth(2).unwrap().unwrap();
    benchmark.kill().and_then(|()| benchmark.wait()).unwrap();
    let cells: Vec<&str> = first_row.split('|').map(str::trim).collect();
    assert_eq!(cells[1], format!("a day of the {word} town of {NPCS}: seconds"));
    (cells[2].to_owned(), cells[4].parse().unwrap())
}

/// The two sides take turns, and each gives its median.
fn other_towns(is_wanted: &dyn Fn(&str) -> bool) {
    const TURNS: usize = 5;
    if is_wanted("jobs") {
        let turns: Vec<[Run; 2]> =
            (0..TURNS).map(|_| [NPCS / 10, NPCS].map(|npcs| run(npcs, Kind::Jobs, 3, drop))).collect();
        let [small, large] = [0, 1].map(|size| median(turns.iter().map(|turn| turn[size].day.0).collect()));
        let [beside, figure] =
            [(0, small), (1, large)].map(|(size, day)| format!("{day:.3} s, {} events", turns[0][size].events));
        row("a day of the town with jobs, 100,000 beside 10,000: times", &figure, &beside, large / small);
        let [small, large] = [NPCS / 10, NPCS].map(|npcs| load_afresh(npcs, "jobs", TURNS));
        let [figure, beside] =
            [large, small].map(|Cost(seconds, bytes)| format!("{seconds:.2} s, {:.0} MB", bytes / 1e6));
        row("loading it: times", &figure, &beside, large.0 / small.0);
    }
    if is_wanted("editions") {
        let turns = [(); TURNS].map(|()| [Kind::Hard, Kind::HardInEdition2].map(|kind| run(NPCS, kind, 3, drop)));
        let [first, second] = [0, 1].map(|edition| median(turns.iter().map(|it| it[edition].day.0).collect()));
        let [beside, figure] =
            [(0, first), (1, second)].map(|(edition, day)| format!("{day:.2} s, {} events", turns[0][edition].events));
        row("a day of the hard town of 100,000, edition 2 beside 1: times", &figure, &beside, second / first);
    }
    for (name, kind) in [("hard", Kind::Hard), ("city", Kind::City)].into_iter().filter(|(name, _)| is_wanted(name)) {
        let (mut its_turns, mut our_turns): (Vec<_>, Vec<_>) =
            (0..TURNS).map(|_| (day_of_the_release(name), run(NPCS, kind, 3, drop))).unzip();
        its_turns.sort_by(|a, b| a.1.total_cmp(&b.1));
        our_turns.sort_by(|a, b| a.day.0.total_cmp(&b.day.0));
        let ((its_figure, its_seconds), ours) = (&its_turns[TURNS / 2], &our_turns[TURNS / 2]);
        row(
            &format!("a day of the {name} town of 100,000: times faster"),
            &figure(ours, NPCS),
            &format!("the first release: {its_seconds:.2} s, {its_figure}"),
            its_seconds / ours.day.0,
        );
    }
}

fn print_a_million_in_the_city() {
    let city = run(10 * NPCS, Kind::City, 1, drop);
    let loading = format!("loading it: {:.1} s", city.load.0);
    row("a day of the city town of 1,000,000: seconds", &figure(&city, 10 * NPCS), &loading, city.day.0);
}
