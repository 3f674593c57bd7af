//! The towns. Households of 4, workshops of 20, inns of 50, and districts of 500 joined in a grid. Everyone has six
//! blocks a day, staggered over an hour, and every bed, seat and station is a real claim.

use serde_json::{Value, json};

const DISTRICT: usize = 500;
pub const SHIFTS: usize = 60;
/// The hours, activity, place and tag of each.
pub const BLOCKS: [(usize, usize, &str, &str, &str); 6] = [
    (6, 7, "eat", "@home", "Seat"),
    (7, 12, "work", "@work", "Workstation"),
    (12, 13, "eat", "@inn", "Seat"),
    (13, 18, "work", "@work", "Workstation"),
    (18, 22, "social", "@inn", "Seat"),
    (22, 6, "sleep", "@home", "Bed"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    /// Needs, work as a looping chain, inns with 40 seats, half the people working two districts away, and weather.
    Hard,
    /// The same, with nothing added but `"edition": 2`.
    HardInEdition2,
    /// Work is in any district, so every journey to it needs a search.
    City,
    /// Each workshop has a count of its coal, and its people a job of three duties. Every evening is a fair for everyone.
    Jobs,
}

impl Kind {
    pub fn is_hard(self) -> bool {
        matches!(self, Self::Hard | Self::HardInEdition2)
    }
}

pub fn shift_of(npc: usize) -> usize {
    npc * 7 % SHIFTS
}

fn schedule(shift: usize, kind: Kind) -> Value {
    let block = |(start, end, activity, location, tag): (usize, usize, &str, &str, &str)| {
        let clock = |hour: usize| format!("{hour:02}:{shift:02}");
        json!({"start": clock(start), "end": clock(end), "activity": activity, "location": location, "interaction_tag": tag})
    };
    let mut blocks = BLOCKS.map(block).to_vec();
    if kind.is_hard() {
        [1, 3].into_iter().for_each(|work| blocks[work]["chain"] = "craft".into());
        let mut stay_in = block((18, 22, "social", "@home", "Seat"));
        (stay_in["id"], stay_in["priority"], stay_in["when"]) =
            (json!("stay_in"), json!(1), json!({"facts": {"weather": "rain"}}));
        blocks.push(stay_in);
    }
    json!({"id": format!("shift-{shift}"), "blocks": blocks})
}

/// A workshop's count, chains and schedule. Its people use up coal, or else fetch some from the square, or else sweep.
fn job(shop: usize) -> (Value, [Value; 3], Value) {
    let (id, district) = (|word: &str| format!("{word}-{shop}"), shop * 20 / DISTRICT);
    let stay = |minutes: u32| json!({"duration_seconds": minutes * 60});
    let duties = [
        json!({"id": id("forge"), "when": {"facts": {id("coal"): {"min": 4}}}, "otherwise": id("fetch"), "actions": [
            {"action": "locate", "endpoint": stay(50), "consumes": {"name": "coal"}},
        ]}),
        json!({"id": id("fetch"), "when": {"chance": 0.7}, "otherwise": id("sweep"), "actions": [
            {"action": "location_entrance", "location": format!("square-{district}"), "endpoint": stay(10), "output": {"name": "coal", "cap": 1000}},
            {"action": "location_entrance", "endpoint": stay(5)},
        ]}),
        json!({"id": id("sweep"), "actions": [{"action": "location_entrance", "endpoint": stay(30)}]}),
    ];
    let mut day = schedule(shop % SHIFTS, Kind::Jobs);
    day["id"] = id("smith").into();
    [1, 3].into_iter().for_each(|work| day["blocks"][work]["chain"] = id("forge").into());
    (json!({"id": id("coal"), "counts": {"location": id("shop"), "items": {"name": "coal"}}}), duties, day)
}

fn add_jobs(rules: &mut Value, shops: usize) {
    let fair = json!({"id": "fair", "start": "19:00", "end": "21:00", "activity": "idle", "location": "@square", "priority": 1});
    let (mut facts, mut chains, mut schedules) = (
        Vec::new(),
        Vec::new(),
        vec![json!({"id": "fair", "for": "everyone", "jitter_minutes": 20, "blocks": [fair]})],
    );
    for (count, duties, day) in (0..shops).map(job) {
        facts.push(count);
        chains.extend(duties);
        schedules.push(day);
    }
    (rules["facts"], rules["chains"], rules["schedules"]) = (facts.into(), chains.into(), schedules.into());
}

/// A million NPCs as one `Value` would take gigabytes.
#[derive(Default)]
struct List(String);

impl List {
    fn push(&mut self, entry: Value) {
        self.0 += if self.0.is_empty() { "" } else { "," };
        self.0 += &entry.to_string();
    }
}

pub fn text(npcs: usize, kind: Kind) -> String {
    let districts = npcs.div_ceil(DISTRICT);
    let side = (districts as f64).sqrt().ceil() as usize;
    let [mut locations, mut links, mut items, mut people] = <[List; 4]>::default();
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
            ("inn", 50, vec![("Seat.Bench", if kind.is_hard() { 8 } else { 10 }, 5)]),
        ];
        for (name, size, furniture) in buildings {
            for number in district * DISTRICT / size..(district + 1) * DISTRICT / size {
                let id = format!("{name}-{number}");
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
    for index in 0..npcs {
        // Neighbours at home are spread over a district's workshops and inns.
        let (home, place) = (index / DISTRICT, index * 131 % DISTRICT);
        let district = match kind {
            // Districts swap with the one that is diagonally next to them, if there is one.
            Kind::Hard | Kind::HardInEdition2 if place % 2 == 0 => {
                Some(((home / side) ^ 1) * side + ((home % side) ^ 1))
                    .filter(|it| (home % side) ^ 1 < side && *it < districts)
            }
            Kind::City => Some((home + place * 37) % districts),
            _ => None,
        };
        let mixed = district.unwrap_or(home) * DISTRICT + place;
        let mut npc = json!({
            "id": format!("npc-{index}"), "schedule": format!("shift-{}", shift_of(index)), "home": format!("home-{}", index / 4),
            "work": format!("shop-{}", mixed / 20), "places": {"inn": format!("inn-{}", mixed / 50)},
        });
        if kind == Kind::Jobs {
            (npc["schedule"], npc["places"]["square"]) =
                (format!("smith-{}", mixed / 20).into(), format!("square-{home}").into());
        }
        people.push(npc);
    }
    let mut rest = rules(kind);
    rest["schedules"] = (0..SHIFTS).map(|shift| schedule(shift, kind)).collect();
    if kind == Kind::Jobs {
        add_jobs(&mut rest, districts * DISTRICT / 20);
    }
    let rest = rest.to_string();
    format!(
        r#"{{"locations":[{}],"links":[{}],"items":[{}],"npcs":[{}],{}"#,
        locations.0,
        links.0,
        items.0,
        people.0,
        &rest[1..]
    )
}

fn rules(kind: Kind) -> Value {
    let stay = |minutes: u32| json!({"duration_seconds": minutes * 60});
    let craft = json!({"id": "craft", "actions": [{"action": "locate", "endpoint": stay(25)}, {"action": "location_entrance", "endpoint": stay(5)}]});
    let fetch = json!({"id": "fetch", "actions": [{"action": "locate_random", "endpoint": stay(1)}]});
    let mut rules =
        json!({"calendar": {"time_scale": if kind == Kind::City { 0.1 } else { 5.0 }}, "chains": [craft, fetch]});
    if kind.is_hard() {
        let need = |id, activity, tag, restore| {
            let way =
                json!({"activity": activity, "location": "@home", "interaction_tag": tag, "restore_per_hour": restore});
            json!({"id": id, "drain_per_hour": if restore > 50 { 8 } else { 4 }, "threshold": 35, "met_by": [way]})
        };
        rules["needs"] = json!([need("hunger", "eat", "Seat", 120), need("tiredness", "sleep", "Bed", 12)]);
        rules["facts"] = json!([{"id": "weather", "default": "sun", "values": ["sun", "rain"]}]);
    }
    if kind == Kind::HardInEdition2 {
        rules["edition"] = 2.into();
    }
    rules
}
