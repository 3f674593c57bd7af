//! Towns whose cost could grow as the square of their size. `growth.rs` counts the work of each, and the `scale`
//! benchmark, which includes this file, times it.

use serde_json::{Value, json};

const HOUR: i64 = 3600;
pub const DAY: i64 = 24 * HOUR;

/// One `Advance`: its time, and inputs that must all be applied.
pub type Call = (i64, Vec<Value>);

pub struct Case {
    pub name: &'static str,
    /// The smaller of the two that the benchmark compares.
    pub size: usize,
    pub make: fn(usize) -> Game,
}

/// It starts at midnight.
pub struct Game {
    pub town: Value,
    pub setting_up: Vec<Call>,
    pub measured: Vec<Call>,
    /// At least so many begin in the measured calls.
    pub activities: usize,
}

pub const CASES: [Case; 19] = [
    Case {
        name: "NPCs and as many seats in one location",
        size: 1000,
        make: |n| a_day(hall(n, seats(n, 1), meal()), n),
    },
    Case { name: "NPCs in one location who each own a seat", size: 1000, make: owned_seats },
    Case { name: "NPCs at one item with as many seats", size: 1000, make: |n| a_day(hall(n, seats(1, n), meal()), n) },
    Case { name: "NPCs in a queue, and items that move past it", size: 100, make: queue_and_loot },
    Case { name: "guests of one meeting", size: 40, make: big_meeting },
    Case { name: "NPCs with an interrupt each", size: 1500, make: many_interrupts },
    Case { name: "interrupts that share one group of marks", size: 1000, make: shared_marks },
    Case { name: "NPCs who turn for a nearer seat", size: 100, make: trackers },
    Case { name: "NPCs with a fact each, and changes of a fact that one reads", size: 500, make: unread_changes },
    Case { name: "blocks in a day", size: 48, make: many_blocks },
    Case { name: CROWD, size: 500, make: crowd_with_a_chain },
    Case { name: "NPCs who each pick up an item in one location", size: 500, make: gatherers },
    Case { name: "NPCs who each choose a seat at random in one location", size: 500, make: random_seats },
    Case { name: "items that are added, moved, claimed and removed", size: 300, make: added_items },
    Case { name: "NPCs with a fact each, which ends by itself", size: 1000, make: passing_facts },
    Case { name: "NPCs whose duties read and change one count", size: 300, make: one_stock },
    Case { name: "NPCs who travel in pairs by one shared schedule each", size: 300, make: pairs },
    Case { name: "NPCs who all travel with one", size: 300, make: procession },
    Case { name: GRID, size: 1000, make: route_grid },
];

pub const CROWD: &str = "NPCs whose chain competes for a tenth as many seats";
/// Its routes grow too, to three times the length.
pub const GRID: &str = "locations in a grid of uneven links, and half as many NPCs";

/// Calls whose cost must not depend on the size of the benchmark's plain town.
pub struct LocalCase {
    pub name: &'static str,
    pub start: i64,
    /// Gives each call by its number.
    pub call: fn(usize) -> Call,
}

pub const LOCAL_CASES: [LocalCase; 4] = [
    LocalCase {
        name: "an edit that adds an NPC with a house",
        start: 10 * HOUR,
        call: |it| (10 * HOUR, vec![settler(it)]),
    },
    LocalCase {
        name: "an edit that razes a house, or builds it again",
        start: 10 * HOUR,
        call: |it| (10 * HOUR, vec![ruin(it)]),
    },
    LocalCase {
        name: "an `Advance` of a second with a moving viewer, while everyone works",
        start: 10 * HOUR,
        call: |it| (10 * HOUR + it as i64, vec![viewer(it)]),
    },
    LocalCase {
        name: "the same with the clock held, while they walk to lunch",
        start: LUNCH_RUSH,
        call: |it| (LUNCH_RUSH, vec![viewer(it)]),
    },
];
const LUNCH_RUSH: i64 = 12 * HOUR + 1800;

fn settler(index: usize) -> Value {
    let (name, house) = (format!("settler-{index}"), format!("cabin-{index}"));
    let item = |tag: &str| json!({"id": format!("{house}-{tag}"), "location": house, "tags": [tag], "position": [2, 2], "seats": 1});
    let content = json!({
        "locations": [{"id": house, "position": [10 + index % 150, 170], "entrance": [0, 0]}],
        "links": [{"from": "square-0", "to": house}],
        "items": [item("Bed"), item("Seat"), item("Workstation")],
        "npcs": [{"id": name, "schedule": "shift-0", "home": house, "work": house, "places": {"inn": "inn-0"}}],
    });
    json!({"edit_world": {"content_json": content.to_string()}})
}

fn ruin(index: usize) -> Value {
    let house = format!("home-{}", index / 2 % 100);
    let content =
        json!({"locations": [{"id": house, "position": [5, 5]}], "links": [{"from": "square-0", "to": house}]});
    let edits = [json!({"remove": [{"kind": "location", "id": house}]}), json!({"content_json": content.to_string()})];
    json!({"edit_world": edits[index % 2]})
}

/// It goes to and fro through the first district.
fn viewer(index: usize) -> Value {
    let along = 20 + 2 * (index % 120).abs_diff(60);
    json!({"set_viewer": {"viewer_id": "camera", "map_position": [along, along], "radius": 40}})
}

fn a_day(town: Value, npcs: usize) -> Game {
    Game { town, setting_up: Vec::new(), measured: vec![(DAY, Vec::new())], activities: 2 * npcs }
}

fn npc(index: usize) -> String {
    format!("n-{}", index + 1)
}

fn seats(items: usize, seats_each: usize) -> Vec<Value> {
    let seat = |index: usize| json!({"id": format!("i{index}"), "location": "hall", "tags": ["Seat"], "position": [index % 100, index / 100], "seats": seats_each});
    (0..items).map(seat).collect()
}

fn block(start: &str, end: &str, location: &str) -> Value {
    json!({"start": start, "end": end, "activity": "idle", "location": location})
}

fn meal() -> Value {
    json!({"start": "08:00", "end": "16:00", "activity": "eat", "location": "hall", "interaction_tag": "Seat"})
}

fn hall(npcs: usize, items: Vec<Value>, by_day: Value) -> Value {
    json!({
        "locations": [{"id": "home"}, {"id": "hall", "entrance": [0, 0]}],
        "links": [{"from": "home", "to": "hall", "minutes": 5}],
        "items": items,
        "schedules": [{"id": "s", "blocks": [by_day, block("16:00", "08:00", "home")]}],
        "npcs": [{"id": "n", "count": npcs, "schedule": "s", "home": "home"}],
    })
}

fn hall_with_a_chain(npcs: usize, items: Vec<Value>, actions: Value) -> Game {
    let mut town = hall(npcs, items, block("08:00", "16:00", "hall"));
    town["schedules"][0]["blocks"][0]["chain"] = "c".into();
    town["schedules"][0]["jitter_minutes"] = 30.into();
    town["chains"] = json!([{"id": "c", "actions": actions}]);
    a_day(town, npcs)
}

fn stay(action: &str, tag: &str, seconds: i64) -> Value {
    json!({"action": action, "item": {"tag": tag}, "endpoint": {"duration_seconds": seconds}})
}

fn owned_seats(n: usize) -> Game {
    let mut items = seats(n, 1);
    items.iter_mut().enumerate().for_each(|(index, item)| item["owner"] = json!({"npc": npc(index)}));
    a_day(hall(n, items, meal()), n)
}

fn loot(count: usize, input: impl Fn(String) -> Value) -> Vec<Value> {
    (0..count).map(|index| input(format!("loot{index}"))).collect()
}

fn add_item(id: String) -> Value {
    json!({"add_item": {"item_json": json!({"id": id, "location": "hall"}).to_string()}})
}

fn move_item(id: String) -> Value {
    json!({"moved": {"item_id": id, "position": [1, 0]}})
}

fn queue_and_loot(n: usize) -> Game {
    Game {
        town: hall(5 + n, seats(5, 1), meal()),
        setting_up: vec![(9 * HOUR, loot(5 * n, add_item))],
        measured: vec![(9 * HOUR, loot(5 * n, move_item))],
        activities: 0,
    }
}

fn big_meeting(n: usize) -> Game {
    let mut town = hall(n, seats(1, n), meal());
    town["schedules"][0]["blocks"][0]["with"] = (0..n).map(npc).collect();
    town["schedules"][0]["jitter_minutes"] = 30.into();
    a_day(town, n)
}

fn many_interrupts(n: usize) -> Game {
    let interrupt = |index| json!({"interrupt": {"interrupt_id": format!("i{index}"), "npc_ids": [npc(index)]}});
    let measured = vec![(1, (0..n).map(interrupt).collect()), (2 * HOUR, Vec::new())];
    Game { measured, activities: n, ..a_day(hall(n, Vec::new(), meal()), n) }
}

fn shared_marks(n: usize) -> Game {
    let mut game = many_interrupts(n);
    let marks = Value::from_iter((0..n).map(|index| json!({"position": [index, 0]})));
    game.town["locations"][1]["mark_groups"] = json!([{"id": "m", "marks": marks}]);
    for input in &mut game.measured[0].1 {
        input["interrupt"]["location_id"] = "hall".into();
        input["interrupt"]["mark_group_id"] = "m".into();
    }
    game
}

/// The seats are all in one place, so that a larger crowd has no farther to walk.
fn trackers(n: usize) -> Game {
    let (mut items, mut walk) = (seats(n, 1), stay("locate", "Seat", HOUR));
    items.iter_mut().for_each(|item| item["position"] = json!([30, 0]));
    walk["update_each_loop"] = true.into();
    let mut game = hall_with_a_chain(n, items, json!([walk, {"action": "location_entrance"}]));
    game.town["schedules"][0]["jitter_minutes"] = 1.into();
    game
}

fn unread_changes(n: usize) -> Game {
    let mut game = passing_facts(n);
    let mut dance = block("00:00", "24:00", "hall");
    dance["when"] = json!({"facts": {"rain": false}});
    for (section, entry) in [
        ("facts", json!({"id": "rain", "default": false})),
        ("schedules", json!({"id": "dancer", "blocks": [dance]})),
        ("npcs", json!({"id": "dancer", "schedule": "dancer"})),
    ] {
        game.town[section].as_array_mut().unwrap().push(entry);
    }
    let change = |index: usize| json!({"set_fact": {"fact_id": "rain", "value": index.is_multiple_of(2).to_string()}});
    let setting_up = vec![game.measured.remove(0)];
    Game { setting_up, measured: vec![(2, (0..n).map(change).collect())], activities: 0, ..game }
}

fn many_blocks(n: usize) -> Game {
    const NPCS: usize = 300;
    let clock = |index: usize| format!("{:02}:{:02}", index * 1440 / n / 60, index * 1440 / n % 60);
    let blocks = (0..n).map(|index| block(&clock(index), &clock(index + 1), ["a", "b"][index % 2]));
    let town = json!({
        "locations": [{"id": "a"}, {"id": "b"}],
        "schedules": [{"id": "s", "blocks": Value::from_iter(blocks)}],
        "npcs": [{"id": "n", "count": NPCS, "schedule": "s"}],
    });
    Game { activities: NPCS * n, ..a_day(town, NPCS) }
}

fn crowd_with_a_chain(n: usize) -> Game {
    let rest = json!({"action": "idle", "endpoint": {"duration_seconds": 2 * HOUR}});
    hall_with_a_chain(n, seats(n / 10, 1), json!([stay("mount", "Seat", 900), {"action": "dismount"}, rest]))
}

fn gatherers(n: usize) -> Game {
    let apple = |index: usize| json!({"id": format!("i{index}"), "location": "hall", "tags": ["Apple"], "position": [index % 100, index / 100], "portable": true});
    let actions = json!([stay("locate", "Apple", 60), stay("pick_up", "Apple", HOUR), {"action": "drop_off"}]);
    hall_with_a_chain(n, (0..2 * n).map(apple).collect(), actions)
}

fn random_seats(n: usize) -> Game {
    hall_with_a_chain(n, seats(2 * n, 1), json!([stay("locate_random", "Seat", HOUR)]))
}

fn added_items(n: usize) -> Game {
    let claim = |id| json!({"claim_slot": {"player_id": "p", "item_id": id}});
    let remove = |id| json!({"remove_item": {"item_id": id}});
    let measured = [loot(n, add_item), loot(n, move_item), loot(n, claim), loot(n, remove)].map(|inputs| (1, inputs));
    Game { measured: measured.into(), activities: 0, ..a_day(hall(1, seats(10 * n, 1), meal()), 1) }
}

fn passing_facts(n: usize) -> Game {
    let mut town = hall(n, Vec::new(), block("08:00", "16:00", "hall"));
    town["facts"] = json!([{"id": "ill", "default": false}]);
    town["schedules"][0]["blocks"][0]["when"] = json!({"facts": {"ill": false}});
    let fall_ill = |index| json!({"set_fact": {"fact_id": "ill", "npc_id": npc(index), "value": "true", "until": 9 * HOUR + index as i64}});
    Game { measured: vec![(1, (0..n).map(fall_ill).collect()), (DAY, Vec::new())], ..a_day(town, n) }
}

fn one_stock(n: usize) -> Game {
    let work =
        |key: &str, goods: Value| json!([{"action": "idle", "endpoint": {"duration_seconds": HOUR}, key: goods}]);
    let mut game = hall_with_a_chain(n, Vec::new(), work("output", json!({"name": "coal", "cap": 10_000})));
    game.town["facts"] = json!([{"id": "coal", "counts": {"location": "hall", "items": {"name": "coal"}}}]);
    game.town["chains"][0]["when"] = json!({"facts": {"coal": {"max": n / 2}}});
    game.town["chains"][0]["otherwise"] = "burn".into();
    game.town["chains"]
        .as_array_mut()
        .unwrap()
        .push(json!({"id": "burn", "actions": work("consumes", json!({"name": "coal"}))}));
    game
}

fn journey_with(index: usize) -> Value {
    json!({"start": "08:00", "end": "16:00", "activity": "travel", "location": "hall", "priority": 1, "with": [npc(index)]})
}

fn pairs(n: usize) -> Game {
    let mut town = hall(n, Vec::new(), block("08:00", "16:00", "home"));
    let pair = |index: usize| json!({"id": format!("pair{index}"), "for": {"npcs": [npc(index), npc(index + 1)]}, "jitter_minutes": 2, "blocks": [journey_with(index)]});
    town["schedules"].as_array_mut().unwrap().extend((0..n).step_by(2).map(pair));
    a_day(town, n)
}

fn procession(n: usize) -> Game {
    let mut town = hall(n, Vec::new(), journey_with(0));
    town["schedules"][0]["jitter_minutes"] = 4.into();
    a_day(town, n)
}

/// For the checks: so many NPCs with a schedule each, and as many festivals for everyone.
pub fn festive_town(n: usize) -> String {
    let mut town = hall(1, Vec::new(), block("08:00", "16:00", "home"));
    let own = |index| json!({"id": npc(index), "blocks": town["schedules"][0]["blocks"]});
    let festival = |index: usize| {
        let mut fair = block("10:00", "12:00", "hall");
        (fair["priority"], fair["when"]) = (json!(1), json!({"dates": [index + 1]}));
        json!({"id": format!("fair{index}"), "for": "everyone", "blocks": [fair]})
    };
    town["schedules"] = (0..n).map(own).chain((0..n).map(festival)).collect();
    town["npcs"] = (0..n).map(|index| json!({"id": npc(index), "schedule": npc(index), "home": "home"})).collect();
    town["calendar"] = json!({"seasons": [{"id": "year", "days": 2 * n}]});
    town.to_string()
}

fn route_grid(n: usize) -> Game {
    let (side, mut state) = (n.isqrt(), 1_u64);
    let mut share = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    };
    let name = |index: usize| format!("p{index}");
    let neighbours = |index: usize| [(index % side + 1 < side).then_some(index + 1), Some(index + side)];
    let ends = (0..side * side).flat_map(|from| neighbours(from).into_iter().flatten().map(move |to| (from, to)));
    let links = Value::from_iter(
        ends.filter(|(_, to)| *to < side * side)
            .map(|(from, to)| json!({"from": name(from), "to": name(to), "minutes": 0.1 + 0.9 * share()})),
    );
    let mut anywhere = || name((share() * (side * side) as f64) as usize);
    let commuter = |index| json!({"id": npc(index), "schedule": "s", "home": anywhere(), "work": anywhere()});
    let town = json!({
        "locations": Value::from_iter((0..side * side).map(|index| json!({"id": name(index)}))),
        "links": links,
        "schedules": [{"id": "s", "blocks": [block("08:00", "16:00", "@work"), block("16:00", "08:00", "@home")]}],
        "npcs": Value::from_iter((0..n / 2).map(commuter)),
    });
    a_day(town, n / 2)
}
