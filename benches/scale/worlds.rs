//! The rows that need no server: one thread, and the heap as the allocator counts it.

use townclock::{BenchWorld, Town};

use crate::town::{self, Kind};
use crate::{Reach, heap, median, rivals, row, timed};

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

/// `between` runs after each day.
fn run(npcs: usize, kind: Kind, days: i64, mut between: impl FnMut(i64)) -> Run {
    let (text, before) = (town::text(npcs, kind), heap::in_use());
    let (town, load) = cost(|| Town::from_json("bench.json", &text).unwrap());
    // The first world builds the indexes that all worlds share, and those count as content.
    drop(BenchWorld::new(&town, START));
    let content_bytes = heap::in_use() - before;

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
            between(day);
            seconds
        };
        let seconds = median((0..days).map(live).collect());
        (world, seconds)
    });
    let saves: Vec<Cost> = (0..3).map(|_| cost(|| world.save()).1).collect();
    let save = Cost(median(saves.iter().map(|it| it.0).collect()), saves[0].1);
    Run { load, day: Cost(seconds, bytes), save, events, content_bytes }
}

fn each(bytes: f64) -> String {
    format!("{:.0} bytes an NPC", bytes / NPCS as f64)
}

pub fn print_rows(is_wanted: &dyn Fn(&str) -> bool) {
    if !["day", "rivals", "million"].into_iter().any(is_wanted) {
        return hard_town(is_wanted);
    }
    // The trees' day is spread between ours, so that a machine whose speed drifts treats both alike.
    let forest = |loops| (cost(|| rivals::trees(if is_wanted("rivals") { NPCS } else { 0 }, loops)), 0, 0.0);
    let mut forests = [true, false].map(forest);
    let small = run(NPCS, Kind::Plain, 6, |day| {
        for ((trees, _), begun, seconds) in &mut forests {
            let sixth = timed(|| rivals::tick_trees(trees, day as usize * 240..(day as usize + 1) * 240));
            (*begun, *seconds) = (*begun + sixth.0, *seconds + sixth.1);
        }
    });
    let day = format!("{:.2} s, {} events", small.day.0, small.events);
    if is_wanted("rivals") {
        let names = [
            ("a day of 100,000 NPCs: times faster", "a looping tree", Reach::AtLeast(10.0)),
            ("the same", "a sequence reset by hand", Reach::Any),
        ];
        for (((_, Cost(_, bytes)), begun, seconds), (measure, shape, reach)) in forests.into_iter().zip(names) {
            assert_eq!(begun, 6 * NPCS);
            row(
                measure,
                &day,
                &format!("bonsai-bt, {shape}: {seconds:.2} s, {}", each(bytes)),
                seconds / small.day.0,
                reach,
            );
        }
        let polls = [(); 3].map(|()| timed(|| rivals::poll(NPCS)));
        assert_eq!(polls[0].0, 6 * NPCS);
        let seconds = median(polls.map(|it| it.1).into());
        row("the same", "", &format!("a polling loop: {seconds:.2} s"), seconds / small.day.0, Reach::Any);
    }
    let content = format!("shared content: {}", each(small.content_bytes));
    row("world state at its peak: bytes an NPC", &day, &content, small.day.1 / NPCS as f64, Reach::AtMost(300.0));
    hard_town(is_wanted);
    if is_wanted("million") {
        let large = run(10 * NPCS, Kind::Plain, 3, drop);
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
        let hard = run(NPCS, Kind::Hard, 3, drop);
        row(
            "a day of the hard town: seconds",
            &format!("{} events, {}", hard.events, each(hard.day.1)),
            "",
            hard.day.0,
            Reach::Any,
        );
    }
}
