//! One day of a town of simulated NPCs, on one thread: `cargo bench --bench world [-- NPCS]`.
//!
//! Households of 4, workshops of 20, inns of 50, and districts of 500 joined in a grid. Everyone has six blocks a
//! day, staggered over an hour, and every bed, seat and station is a real claim.

#![allow(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark reports, and stops if it is wrong")]

use std::time::Instant;

use peak_alloc::PeakAlloc;
use serde_json::{Value, json};
use townclock::{BenchWorld, Town};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

const DISTRICT: usize = 500;
const SHIFTS: usize = 60;
const DAY: i64 = 86_400;
const START: i64 = 3 * 3600;
const RUNS: i64 = 5;

fn schedule(shift: usize) -> Value {
    let blocks = [
        (6, 7, "eat", "@home", "Seat"),
        (7, 12, "work", "@work", "Workstation"),
        (12, 13, "eat", "@inn", "Seat"),
        (13, 18, "work", "@work", "Workstation"),
        (18, 22, "social", "@inn", "Seat"),
        (22, 6, "sleep", "@home", "Bed"),
    ];
    let blocks = blocks.map(|(start, end, activity, location, tag)| {
        let clock = |hour: usize| format!("{hour:02}:{shift:02}");
        json!({"start": clock(start), "end": clock(end), "activity": activity, "location": location, "interaction_tag": tag})
    });
    json!({"id": format!("shift-{shift}"), "blocks": blocks})
}

fn town(npcs: usize) -> Value {
    let districts = npcs.div_ceil(DISTRICT);
    let side = (districts as f64).sqrt().ceil() as usize;
    let (mut locations, mut links, mut items) = (Vec::new(), Vec::new(), Vec::new());
    for district in 0..districts {
        let (square, x, y) = (format!("square-{district}"), district % side * 400, district / side * 400);
        locations.push(json!({"id": square, "position": [x, y]}));
        for neighbour in [(x > 0).then(|| district - 1), district.checked_sub(side)].into_iter().flatten() {
            links.push(json!({"from": square, "to": format!("square-{neighbour}")}));
        }
        // Each kind of building: how many people it is for, and its items with the seats of each.
        let buildings = [
            ("home", 4, vec![("Bed", 4, 1), ("Seat.Table", 1, 4)]),
            ("shop", 20, vec![("Workstation", 20, 0)]),
            ("inn", 50, vec![("Seat.Bench", 10, 5)]),
        ];
        for (kind, people, furniture) in buildings {
            for number in district * DISTRICT / people..(district + 1) * DISTRICT / people {
                let id = format!("{kind}-{number}");
                locations.push(json!({"id": id, "position": [x + 10 + number * 37 % 150, y + 10 + number * 91 % 150], "entrance": [0, 0]}));
                links.push(json!({"from": square, "to": id}));
                for (tag, place, seats) in
                    furniture.iter().flat_map(|&(tag, count, seats)| (0..count).map(move |it| (tag, it, seats)))
                {
                    let mut item = json!({"id": format!("{id}-{tag}-{place}"), "location": id, "tags": [tag], "position": [2 + place % 5, 1 + seats + place / 5]});
                    item[if seats > 0 { "seats" } else { "slots" }] = seats.max(1).into();
                    items.push(item);
                }
            }
        }
    }
    let npc = |index: usize| {
        // Neighbours at home are spread over their district's workshops and inns.
        let mixed = index / DISTRICT * DISTRICT + index * 131 % DISTRICT;
        json!({
            "id": format!("npc-{index}"), "schedule": format!("shift-{}", index * 7 % SHIFTS), "home": format!("home-{}", index / 4),
            "work": format!("shop-{}", mixed / 20), "places": {"inn": format!("inn-{}", mixed / 50)},
        })
    };
    json!({
        "calendar": {"time_scale": 5}, "locations": locations, "links": links, "items": items,
        "schedules": (0..SHIFTS).map(schedule).collect::<Vec<_>>(), "npcs": (0..npcs).map(npc).collect::<Vec<_>>(),
    })
}

fn main() {
    let npcs: usize = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(100_000);
    let text = town(npcs).to_string();
    let (heap_before, clock) = (HEAP.current_usage(), Instant::now());
    let town = Town::from_json("bench.json", &text).unwrap();
    let load_seconds = clock.elapsed().as_secs_f64();
    // The first world builds the indexes that all worlds share, and those count as content.
    drop(BenchWorld::new(&town, START));
    let heap_with_content = HEAP.current_usage();

    HEAP.reset_peak_usage();
    let mut world = BenchWorld::new(&town, START);
    let mut days = Vec::new();
    for day in 1..=RUNS {
        let (events, activities, clock) = (world.events(), world.activities_reached(), Instant::now());
        world.run_until(START + day * DAY);
        days.push((clock.elapsed().as_secs_f64(), world.events() - events));
        assert_eq!(world.activities_reached() - activities, 6 * npcs as u64, "everyone does their six activities");
    }
    days.sort_by(|one, other| one.0.total_cmp(&other.0));
    let (seconds, events) = days[days.len() / 2];
    let each = |bytes: usize| bytes / npcs;
    println!("{npcs} NPCs");
    println!(
        "one day          {seconds:.3} s (median of {RUNS}), {events} events, {:.0} ns an event",
        seconds * 1e9 / events as f64
    );
    println!(
        "world state      {} bytes an NPC at night, {} at its peak",
        each(HEAP.current_usage() - heap_with_content),
        each(HEAP.peak_usage() - heap_with_content)
    );
    println!(
        "shared content   {} bytes an NPC, loaded and checked in {load_seconds:.1} s",
        each(heap_with_content - heap_before)
    );
}
