//! Stints and journeys between two times.

use serde_json::json;
use townclock::{Stint, Town};

use crate::support::*;

fn stints(town: &Town, from: i64, until: i64) -> Vec<Stint> {
    town.timeline(&query(from, "", &[]), until, usize::MAX).unwrap().stints
}

#[test]
fn a_journey_starts_where_the_last_block_was_even_across_a_gap_and_before_the_range() {
    let blocks = [
        block("inn", "18:00-22:00", json!({"location": "inn"})),
        block("shop", "08:00-12:00", json!({"location": "shop"})),
    ];
    let town = town(&blocks, json!({"links": [{"from": "inn", "to": "shop", "minutes": 15}]}));
    let day = stints(&town, at(0, "06:00"), at(0, "19:00"));
    let spans: Vec<_> =
        day.iter().map(|stint| (stint.start_time / HOUR, stint.end_time / HOUR, stint.block.is_some())).collect();
    assert_eq!(spans, [(6, 8, false), (8, 12, true), (12, 18, false), (18, 19, true)]);
    let journey = day[1].journey.as_ref().unwrap();
    assert_eq!(
        (journey.from_location_id.as_str(), journey.depart_time, journey.arrive_time),
        ("inn", at(0, "08:00"), at(0, "08:15"))
    );
    assert_eq!(day[3].block.as_ref().unwrap().active_until, at(0, "22:00"));
}

#[test]
fn a_journey_waits_for_a_shut_link_or_has_no_route() {
    let blocks = [block("farm", "04:00-20:00", json!({"location": "farm"})), block("night", "20:00-04:00", json!({}))];
    let gate = json!({"from": "home", "to": "farm", "minutes": 5, "hours": [{"start": "06:00", "end": "19:00"}]});
    let day = stints(&town(&blocks, json!({"links": [gate]})), at(0, "04:00"), at(1, "04:00"));
    assert_eq!(day[0].journey.as_ref().unwrap().depart_time, at(0, "06:00"));
    assert_eq!(day[1].journey.as_ref().unwrap().route, None);
}

#[test]
fn a_gap_of_a_year_is_one_stint() {
    let town = town(&[block("fair", "10:00-12:00", json!({"when": {"seasons": ["jan"], "dates": [1]}}))], json!({}));
    let year = stints(&town, at(0, "11:00"), at(365, "11:00"));
    assert_eq!(year.len(), 3);
    assert_eq!((year[1].start_time, year[1].end_time), (at(0, "12:00"), at(365, "10:00")));
}
