//! The rows that need no server: one thread, and the heap as the allocator counts it.

use townclock::{BenchWorld, Town};

use crate::town::{self, Kind};
use crate::{HEAP, Reach, median, rivals, row, timed};

const HOUR: i64 = 3600;
const START: i64 = 3 * HOUR;
pub const NPCS: usize = 100_000;

/// Seconds, and the most bytes that were in use beyond those before.
#[derive(Clone, Copy)]
struct Cost(f64, f64);

fn cost<T>(work: impl FnOnce() -> T) -> (T, Cost) {
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage();
    let (result, seconds) = timed(work);
    (result, Cost(seconds, (HEAP.peak_usage() - before) as f64))
}

struct Run {
    load: Cost,
    /// Its memory is the whole world's.
    day: Cost,
    save: Cost,
    events: u64,
    content_bytes: f64,
}

fn run(npcs: usize, kind: Kind, days: i64) -> Run {
    let (text, heap) = (town::text(npcs, kind), HEAP.current_usage());
    let (town, load) = cost(|| Town::from_json("bench.json", &text).unwrap());
    // The first world builds the indexes that all worlds share, and those count as content.
    drop(BenchWorld::new(&town, START));
    let content_bytes = (HEAP.current_usage() - heap) as f64;

    let mut events = 0;
    let ((world, seconds), Cost(_, bytes)) = cost(|| {
        let mut world = BenchWorld::new(&town, START);
        let live = |day: i64| {
            let before = (world.events(), world.activities_reached());
            let ((), seconds) = timed(|| {
                for hour in day * 24 + 1..=day * 24 + 24 {
                    world.run_until(START + hour * HOUR);
                    if kind == Kind::Hard {
                        world.set_fact("weather", if hour % 2 == 0 { "rain" } else { "sun" });
                    }
                }
            });
            let reached = (world.activities_reached() - before.1) as usize;
            // In the hard town work never ends in one activity, and some find no seat.
            assert!(if kind == Kind::Plain { reached == 6 * npcs } else { reached > 3 * npcs }, "{reached} activities");
            events = world.events() - before.0;
            seconds
        };
        let seconds = median((0..days).map(live).collect());
        (world, seconds)
    });
    let saves: Vec<Cost> = (0..3).map(|_| cost(|| world.save()).1).collect();
    let save = Cost(median(saves.iter().map(|it| it.0).collect()), saves[0].1);
    if std::env::var_os("HASH").is_some() {
        eprintln!("hash {:016x}", world.state_hash());
    }
    Run { load, day: Cost(seconds, bytes), save, events, content_bytes }
}

fn each(bytes: f64) -> String {
    format!("{:.0} bytes an NPC", bytes / NPCS as f64)
}

pub fn print_rows(is_wanted: &dyn Fn(&str) -> bool) {
    let Some(small) = ["day", "rivals", "million"].into_iter().any(is_wanted).then(|| run(NPCS, Kind::Plain, 5)) else {
        return hard_town(is_wanted);
    };
    let day = format!("{:.2} s, {} events", small.day.0, small.events);
    if is_wanted("rivals") {
        let (mut trees, Cost(_, bytes)) = cost(|| rivals::trees(NPCS));
        let (begun, seconds) = timed(|| rivals::tick_trees(&mut trees));
        let beside = format!("bonsai-bt: {seconds:.2} s, {}", each(bytes));
        row("a day of 100,000 NPCs: times faster", &day, &beside, seconds / small.day.0, Reach::AtLeast(10.0));
        let polls = [(); 3].map(|()| timed(|| rivals::poll(NPCS)));
        assert_eq!([begun, polls[0].0], [6 * NPCS; 2]);
        let seconds = median(polls.map(|it| it.1).into());
        row("the same", "", &format!("a polling loop: {seconds:.2} s"), seconds / small.day.0, Reach::Any);
    }
    let content = format!("shared content: {}", each(small.content_bytes));
    row("world state at its peak: bytes an NPC", &day, &content, small.day.1 / NPCS as f64, Reach::AtMost(300.0));
    hard_town(is_wanted);
    if is_wanted("million") {
        let large = run(10 * NPCS, Kind::Plain, 3);
        for (name, large, small) in [
            ("a day", large.day, small.day),
            ("loading content", large.load, small.load),
            ("saving", large.save, small.save),
        ] {
            let [time, beside] = [large, small].map(|it| format!("{:.2} s", it.0));
            row(
                &format!("1,000,000 beside 100,000, {name}: time"),
                &time,
                &beside,
                large.0 / small.0,
                Reach::AtMost(15.0),
            );
            let [memory, beside] = [large, small].map(|it| format!("{:.0} MB", it.1 / 1e6));
            row("its peak memory", &memory, &beside, large.1 / small.1, Reach::AtMost(11.0));
        }
    }
}

fn hard_town(is_wanted: &dyn Fn(&str) -> bool) {
    if is_wanted("hard") {
        let hard = run(NPCS, Kind::Hard, 3);
        row(
            "a day of the hard town: seconds",
            &format!("{} events, {}", hard.events, each(hard.day.1)),
            "",
            hard.day.0,
            Reach::Any,
        );
    }
}
