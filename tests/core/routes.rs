//! On maps large enough for the search to be led by bounds, a route is still the quickest, with the fewest legs.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use townclock::{Query, Subject, Town};

const SIDE: usize = 10;
const SPEEDS: [f64; 3] = [1.5, 0.7, 4.0];

/// A road's kind decides whether it is missing, shut, one-way or of a fixed time.
fn roads(kinds: &[u8], has_fixed_times: bool) -> Vec<Value> {
    let pairs = (0..SIDE * SIDE)
        .flat_map(|from| [(from, from + 1, from % SIDE + 1 < SIDE), (from, from + SIDE, from + SIDE < SIDE * SIDE)]);
    let road = |((from, to, _), kind): ((usize, usize, bool), &u8)| {
        let mut road = json!({"from": from.to_string(), "to": to.to_string()});
        match kind {
            0 => return None,
            1 => road["hours"] = json!([{"start": "12:00", "end": "13:00"}]),
            2 => road["one_way"] = true.into(),
            3 if has_fixed_times => road["minutes"] = (from % 3).into(),
            _ => {}
        }
        Some(road)
    };
    pairs.filter(|(.., exists)| *exists).zip(kinds).filter_map(road).collect()
}

proptest! {
    #![proptest_config(Config {
        cases: std::env::var("PROPTEST_CASES").map_or(24, |more| more.parse().unwrap()),
        rng_seed: RngSeed::Fixed(2001), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn a_route_costs_what_trying_every_road_gives(
        kinds in proptest::collection::vec(0..12_u8, 180), has_fixed_times: bool, skew in 0..3_usize, start in 0..SIDE * SIDE,
    ) {
        let position = |place: usize| [place % SIDE * 10 + place * skew % 7, place / SIDE * 10].map(|it| it as f64);
        let (links, places) = (roads(&kinds, has_fixed_times), 0..SIDE * SIDE);
        let content = json!({
            "calendar": {"time_scale": 7},
            "locations": Value::from_iter(places.clone().map(|it| json!({"id": it.to_string(), "position": position(it)}))),
            "links": links,
            "schedules": [{"id": "go", "blocks": [{"start": "00:00", "end": "24:00", "activity": "idle", "location": "@goal"}]}],
        });
        let town = Town::from_json("town.json", content.to_string()).unwrap();
        for speed in SPEEDS {
            let mut best: Vec<Option<(i64, usize)>> = places.clone().map(|it| (it == start).then_some((0, 0))).collect();
            for link in std::iter::repeat_n(&links, 40).flatten().filter(|it| it["hours"].is_null()) {
                let [from, to] = ["from", "to"].map(|end| link[end].as_str().unwrap().parse::<usize>().unwrap());
                let [across, up] = [0, 1].map(|axis| position(from)[axis] - position(to)[axis]);
                let walk = ((across * across + up * up).sqrt() / speed * 7.0 - 1e-7).ceil() as i64;
                let seconds = link["minutes"].as_i64().map_or(walk, |minutes| minutes * 60);
                for (from, to) in [(from, to), (to, from)].into_iter().take(if link["one_way"] == true { 1 } else { 2 }) {
                    best[to] = best[from].map(|(time, legs)| (time + seconds, legs + 1)).into_iter().chain(best[to]).min();
                }
            }
            for goal in places.clone().filter(|it| *it != start) {
                let mut query = Query::new(Subject::Schedule("go".into()), 0);
                (query.current_location_id, query.speed) = (Some(start.to_string()), Some(speed));
                query.places.insert("goal".into(), goal.to_string());
                let route = town.resolve(&query).unwrap().route;
                prop_assert_eq!(route.map(|it| (it.travel_seconds, it.location_ids.len() - 1)), best[goal], "to {} at {}", goal, speed);
            }
        }
    }
}
