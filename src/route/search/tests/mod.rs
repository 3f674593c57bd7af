//! Landmarks make a search quicker, and never change its route.

use serde_json::{Value, json};

use super::{Search, Ways, quickest};
use crate::content::{Cost, Leg, LocationId};
use crate::random::share;
use crate::town::Town;
use crate::work::rows_counted;

const SIDE: u32 = 20;

/// Few different times make many equal routes, and long ones make the landmarks round.
fn grid(seed: u64) -> Town {
    let link = |(from, to): (u32, u32)| {
        let draw = |which| share(seed, "", [from.into(), to.into(), which]);
        let minutes = (draw(0) * [3.0, 9.0, 300.0][seed as usize % 3]).floor();
        let mut link = json!({"from": from.to_string(), "to": to.to_string(), "minutes": minutes});
        link["one_way"] = (seed % 2 == 1 && draw(1) < 0.1).into();
        if draw(2) < 0.05 {
            link["hours"] = json!([{"start": "12:00", "end": "13:00"}]);
        }
        link
    };
    grid_of(link)
}

fn grid_of(link: impl Fn((u32, u32)) -> Value) -> Town {
    let ends = (0..SIDE * SIDE).flat_map(|from| [(from, from + 1), (from, from + SIDE)]);
    let content = json!({
        "locations": Value::from_iter((0..SIDE * SIDE).map(|it| json!({"id": it.to_string()}))),
        "links": Value::from_iter(ends.filter(|(from, to)| *to < SIDE * SIDE && (to % SIDE > 0 || to - from > 1)).map(link)),
    });
    Town::from_json("grid.json", content.to_string()).unwrap()
}

#[test]
fn landmarks_choose_the_route_that_beacons_alone_do() {
    for seed in 0..6 {
        let content = grid(seed).content;
        let (map, speed, mut narrowed) = (content.core_graph(), content.default_speed(), 0);
        for trip in 0..200 {
            let [from, to] =
                [0, 1].map(|end| LocationId((share(seed, "", [trip, end, 9]) * f64::from(SIDE * SIDE)) as u32));
            let is_open = |leg: &Leg| trip % 2 == 0 || leg.gate.is_none();
            let seconds = |leg: &Leg| is_open(leg).then(|| leg.length.seconds(speed, 1.0));
            let [start, goal] = [from, to].map(|end| map.index(end).unwrap());
            let by_beacons = |here| map.least_cost(here, goal, speed);
            let expected = Ways::starting_at(start, map.crossroads(), |ways| {
                let mut search = Search { map, seconds: |_, leg, _| seconds(map.leg(leg)), ways };
                search.find_the_first_way(start, goal, by_beacons, Cost::MAX)?;
                Some(ways.legs_to(goal))
            });
            assert_eq!(quickest(map, from, to, speed, |leg, _| seconds(leg)), expected, "seed {seed}, trip {trip}");
            narrowed += usize::from(map.landmarks_at(speed).unwrap().least_cost(start, goal) > by_beacons(start));
        }
        assert!(narrowed > 20, "seed {seed}: {narrowed}");
    }
}

#[test]
fn a_search_of_an_even_grid_stays_near_one_route() {
    let content = grid_of(|(from, to)| json!({"from": from.to_string(), "to": to.to_string(), "minutes": 1})).content;
    let (ends, speed) = ([SIDE + 1, SIDE * SIDE - SIDE - 2].map(LocationId), content.default_speed());
    let before = rows_counted();
    let legs = quickest(content.core_graph(), ends[0], ends[1], speed, |_, _| Some(60)).unwrap();
    assert_eq!(legs.len() as u32, 2 * (SIDE - 3));
    // Every crossroads between the ends is on some quickest route, and they have about 1,300 legs.
    assert!(rows_counted() - before < 300);
}
