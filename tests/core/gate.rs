//! The arrival gate, routes and opening hours.

use serde_json::{Value, json};
use townclock::{Code, Reason, Status, Subject, Town};

use crate::support::*;

fn bound_for(location: &str, more: Value) -> Town {
    town(&[block("b", "00:00-24:00", json!({"location": location}))], more)
}

fn route(town: &Town, time: i64, from: &str) -> Option<(String, i64)> {
    let route = ask(town, time, from).route?;
    Some((route.location_ids.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(" "), route.travel_seconds))
}

#[test]
fn no_activity_gives_steps_or_a_command_before_arrival() {
    for activity in ["work", "eat", "sleep", "social", "idle", "travel", "custom"] {
        let more = json!({"activity": activity, "location": "shop", "interaction_tag": "Thing"});
        let town = town(&[block("b", "00:00-24:00", more)], json!({}));
        for elsewhere in ["home", "", "somewhere new"] {
            let answer = ask(&town, 0, elsewhere);
            assert_eq!((answer.status, answer.steps, answer.command), (Status::Navigating, vec![], None));
            assert_eq!(answer.route.is_some(), !elsewhere.is_empty());
        }
        assert_eq!(ask(&town, 0, "shop").status, Status::Ready);
    }
}

#[test]
fn an_early_arrival_waits_for_the_start() {
    let blocks = [block("shop", "09:00-12:00", json!({"location": "shop", "arrive_by": true}))];
    let town = town(&blocks, json!({"links": [{"from": "home", "to": "shop", "minutes": 30}]}));
    let early = ask(&town, at(0, "08:40"), "shop");
    assert_eq!((early.status, early.next_change_time, early.steps), (Status::Waiting, at(0, "09:00"), vec![]));
    assert_eq!(early.evidence.unwrap().waiting_reason.unwrap(), "the block starts at 09:00");
    assert_eq!(ask(&town, at(0, "09:00"), "shop").steps[0].duration_seconds, 3 * HOUR);
}

#[test]
fn a_closed_place_keeps_out_all_but_those_who_live_or_work_there() {
    let inn = json!({"id": "inn", "hours": [{"start": "17:00", "end": "01:00"}, {"start": "11:00", "end": "17:00", "when": {"days": ["sun"]}}]});
    let locations = json!({"locations": [{"id": "home"}, inn]});
    let visitor = bound_for("inn", locations.clone());
    let status_until = |time| {
        let answer = ask(&visitor, time, "inn");
        (answer.status, answer.next_change_time)
    };
    assert_eq!(status_until(at(0, "12:00")), (Status::Waiting, at(0, "17:00")));
    assert_eq!(status_until(at(0, "00:30")), (Status::Ready, at(0, "01:00")));
    assert_eq!(status_until(at(6, "12:00")), (Status::Ready, at(7, "00:00")), "two periods that touch are one");
    for place in ["home", "@work"] {
        let mut resident = query(at(0, "12:00"), "inn", &[]);
        resident.places.insert(place.into(), "inn".into());
        assert_eq!(visitor.resolve(&resident).unwrap().status, Status::Ready);
    }
    let cook = block("b", "00:00-24:00", json!({"location": "inn", "activity": "work", "interaction_tag": "Stove"}));
    assert_eq!(ask(&town(&[cook], locations), at(0, "12:00"), "inn").status, Status::Ready);
}

#[test]
fn travel_time_comes_from_minutes_or_from_distance_speed_and_time_scale() {
    let locations =
        json!([{"id": "home", "position": [0, 0, 900]}, {"id": "shop", "position": [30, 40]}, {"id": "void"}]);
    let direct = bound_for("shop", json!({"locations": locations, "calendar": {"time_scale": 20}}));
    assert_eq!(route(&direct, 0, "home"), Some(("home shop".into(), 667)));
    assert_eq!(route(&direct, 0, "void"), Some(("void shop".into(), 0)));
    let mut runner = query(0, "home", &[]);
    runner.speed = Some(5.0);
    assert_eq!(direct.resolve(&runner).unwrap().route.unwrap().travel_seconds, 200);

    let centimetres =
        bound_for("shop", json!({"locations": locations, "units_per_metre": 100, "calendar": {"time_scale": 30}}));
    assert_eq!(route(&centimetres, 0, "home").unwrap().1, 10);
    let timed =
        bound_for("shop", json!({"locations": locations, "links": [{"from": "shop", "to": "home", "minutes": 0.1}]}));
    assert_eq!(route(&timed, 0, "home").unwrap().1, 6);
}

#[test]
fn the_route_is_the_quickest_over_the_links_open_at_departure() {
    let links = json!([
        {"from": "home", "to": "hill", "minutes": 20},
        {"from": "hill", "to": "market", "minutes": 20},
        {"from": "home", "to": "market", "minutes": 5, "when": {"days": ["sat"]}},
        {"from": "market", "to": "dock", "minutes": 1, "one_way": true},
    ]);
    let town = bound_for("market", json!({"links": links}));
    assert_eq!(route(&town, at(4, "23:59"), "home"), Some(("home hill market".into(), 40 * MINUTE)));
    assert_eq!(route(&town, at(5, "00:00"), "home"), Some(("home market".into(), 5 * MINUTE)));
    let stranded = ask(&town, 0, "dock");
    assert_eq!(stranded.status, Status::NoRoute);
    assert_eq!(stranded.evidence.unwrap().no_route_reason.unwrap(), "no links lead from `dock` to `market`");
}

#[test]
fn a_night_gate_gives_no_route_until_it_opens() {
    let town = bound_for(
        "farm",
        json!({"links": [{"from": "home", "to": "farm", "hours": [{"start": "06:00", "end": "21:00"}]}]}),
    );
    let shut = ask(&town, at(0, "03:00"), "home");
    assert_eq!((shut.status, shut.next_change_time), (Status::NoRoute, at(0, "06:00")));
    assert_eq!(
        shut.evidence.unwrap().no_route_reason.unwrap(),
        "the link from `home` to `farm` is shut: it is not open at 03:00"
    );
    assert_eq!(ask(&town, at(0, "06:00"), "home").next_change_time, at(0, "21:00"));
}

#[test]
fn an_unbound_place_is_invalid_and_a_request_can_bind_it() {
    let town = bound_for("@home", json!({}));
    let mut query = query(0, "attic", &[]);
    query.subject = Subject::Schedule("day".into());
    let unbound = town.resolve(&query).unwrap();
    assert_eq!((unbound.status, unbound.issues[0].code), (Status::Invalid, Code::UnknownReference));
    assert_eq!(unbound.issues[0].pointer, "/places/home");
    query.places.insert("home".into(), "attic".into());
    assert_eq!(town.resolve(&query).unwrap().command.unwrap().id, "/day/b/0");
}

#[test]
fn values_that_cannot_be_are_refused() {
    let town = bound_for("home", json!({"facts": [{"id": "hearts", "default": 0}, {"id": "met", "default": false}]}));
    for fact in [("hearts", "NaN"), ("hearts", "inf"), ("hearts", "lots"), ("hearts", ""), ("met", "maybe")] {
        assert_eq!(town.resolve(&query(0, "", &[fact])).unwrap_err().reason, Reason::InvalidFactValue, "{fact:?}");
    }
    for time in [i64::MIN, i64::MAX, 1_000_000_000_001] {
        assert_eq!(town.resolve(&query(time, "", &[])).unwrap_err().problem.pointer, "/time");
    }
    for time in [-1_000_000_000_000, 1_000_000_000_000] {
        assert_eq!(ask(&town, time, "home").status, Status::Ready);
    }
    for speed in [f64::NAN, f64::INFINITY, -1.0, 0.0] {
        let mut query = query(0, "", &[]);
        query.speed = Some(speed);
        assert_eq!(town.resolve(&query).unwrap_err().problem.pointer, "/speed");
    }
}

#[test]
fn a_misspelt_place_in_a_request_is_a_warning_and_an_unused_one_is_not() {
    let mut query = query(0, "home", &[]);
    query.places = [("Home".into(), "farm".into()), ("haunt".into(), "inn".into())].into();
    let answer = bound_for("@home", json!({})).resolve(&query).unwrap();
    assert_eq!((answer.status, answer.issues.len(), answer.issues[0].code), (Status::Ready, 1, Code::SimilarIds));
}
