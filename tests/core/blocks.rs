//! Which block is active.

use serde_json::{Value, json};
use townclock::{Status, Town, Verdict};

use crate::support::*;

fn plain(blocks: &[(&str, &str)]) -> Town {
    town(&blocks.iter().map(|(id, times)| block(id, times, json!({}))).collect::<Vec<_>>(), json!({}))
}

#[test]
fn shifts_that_touch_midnight_last_as_long_on_day_0_as_on_day_400() {
    for day in [0, 400, -400] {
        assert_eq!(
            stint(&plain(&[("late", "16:00-00:00")]), at(day, "23:59")),
            ("late".into(), at(day, "16:00"), at(day, "24:00"))
        );
        assert_eq!(active(&plain(&[("late", "16:00-00:00")]), at(day, "00:00"), &[]), "-");
        assert_eq!(
            stint(&plain(&[("all", "00:00-24:00")]), at(day, "00:00")),
            ("all".into(), day * DAY, (day + 1) * DAY)
        );
    }
}

#[test]
fn fridays_night_runs_into_saturday_and_not_friday_morning() {
    for times in ["22:00-06:00", "25:00-26:00", "24:30-02:00"] {
        let town = town(&[block("sleep", times, json!({"when": {"days": ["fri"]}}))], json!({}));
        assert_eq!(active(&town, at(4, "01:00"), &[]), "-", "{times}");
        assert_eq!(active(&town, at(5, "01:00"), &[]), "sleep", "{times}");
    }
}

#[test]
fn last_nights_block_is_active_on_day_0() {
    assert_eq!(stint(&plain(&[("night", "22:00-06:00")]), HOUR), ("night".into(), -2 * HOUR, 6 * HOUR));
}

#[test]
fn lunch_needs_no_priority_and_work_resumes_after_it() {
    let town = plain(&[("background", "00:00-24:00"), ("work", "08:00-18:00"), ("lunch", "12:00-13:00")]);
    assert_eq!(stint(&town, at(0, "09:00")), ("work".into(), at(0, "08:00"), at(0, "12:00")));
    assert_eq!(stint(&town, at(0, "12:00")), ("lunch".into(), at(0, "12:00"), at(0, "13:00")));
    assert_eq!(stint(&town, at(0, "13:00")), ("work".into(), at(0, "13:00"), at(0, "18:00")));
    assert_eq!(stint(&town, at(0, "18:00")), ("background".into(), at(0, "18:00"), DAY));
}

#[test]
fn ties_go_to_priority_then_length_then_the_later_start_then_the_first_listed() {
    let noon = at(0, "12:00");
    let ranked = town(
        &[block("short", "11:00-13:00", json!({})), block("high", "06:00-20:00", json!({"priority": 1}))],
        json!({}),
    );
    assert_eq!(active(&ranked, noon, &[]), "high");
    assert_eq!(active(&plain(&[("long", "11:30-15:00"), ("short", "11:00-13:00")]), noon, &[]), "short");
    assert_eq!(active(&plain(&[("early", "10:00-13:00"), ("late", "11:00-14:00")]), noon, &[]), "late");
    assert_eq!(active(&plain(&[("first", "11:00-13:00"), ("second", "11:00-13:00")]), noon, &[]), "first");
}

#[test]
fn an_open_end_is_over_for_good_when_the_next_priority_0_block_starts() {
    let blocks = [
        block("open", "08:00-", json!({})),
        block("urgent", "09:00-10:00", json!({"priority": 1})),
        block("monday_lunch", "12:00-13:00", json!({"when": {"days": ["mon"]}})),
    ];
    let town = town(&blocks, json!({}));
    assert_eq!(stint(&town, at(0, "10:00")), ("open".into(), at(0, "10:00"), at(0, "12:00")));
    assert_eq!(active(&town, at(0, "13:00"), &[]), "-");
    assert_eq!(stint(&town, at(1, "13:00")), ("open".into(), at(1, "10:00"), at(2, "08:00")));
}

#[test]
fn a_gap_has_no_block_and_says_when_it_ends() {
    let answer = ask(&plain(&[("day", "08:00-23:00")]), at(0, "02:00"), "home");
    assert_eq!((answer.status, answer.block, answer.next_change_time), (Status::NoActiveBlock, None, at(0, "08:00")));
    assert_eq!(ask(&plain(&[]), 5, "home").next_change_time, 5 + DAY);
}

fn days_that_hold(when: Value, calendar: Value) -> Vec<i64> {
    let town = town(&[block("b", "10:00-11:00", json!({"when": when}))], json!({"calendar": calendar}));
    (-10..40).filter(|&day| active(&town, at(day, "10:00"), &[]) == "b").collect()
}

#[test]
fn both_calendars_test_days_seasons_dates_and_cycles() {
    let custom = json!({"weekdays": ["a", "b", "c"], "seasons": [{"id": "wet", "days": 10}, {"id": "dry", "days": 5}]});
    assert_eq!(days_that_hold(json!({"seasons": ["dry"], "dates": [1, 5]}), custom.clone()), [-5, -1, 10, 14, 25, 29]);
    assert_eq!(days_that_hold(json!({"seasons": ["dry"], "days": ["a"]}), custom.clone()), [-3, 12, 27]);
    assert_eq!(days_that_hold(json!({"every": {"days": 20, "offset": 13}}), custom), [-7, 13, 33]);
    let leap_year = json!({"start_date": "2024-02-01"});
    assert_eq!(days_that_hold(json!({"dates": [29], "seasons": ["feb"]}), leap_year.clone()), [28]);
    assert_eq!(days_that_hold(json!({"days": ["thu"], "seasons": ["mar"]}), leap_year), [35]);
}

#[test]
fn facts_are_tested_by_value_list_range_and_negation() {
    let facts =
        json!([{"id": "sky", "default": "sun"}, {"id": "hearts", "default": 0}, {"id": "met", "default": false}]);
    for (test, fact, passing, failing) in [
        (json!("rain"), "sky", "rain", "sun"),
        (json!(["rain", "snow"]), "sky", "snow", "fog"),
        (json!({"not": ["rain", "snow"]}), "sky", "fog", "snow"),
        (json!({"min": 2, "max": 3}), "hearts", "3.0", "3.5"),
        (json!({"min": 2}), "hearts", "2", "-2"),
        (json!({"not": 1}), "hearts", "2", "1"),
        (json!(true), "met", "True", "false"),
    ] {
        let town =
            town(&[block("b", "00:00-24:00", json!({"when": {"facts": {fact: test}}}))], json!({"facts": facts}));
        assert_eq!(active(&town, 0, &[(fact, passing)]), "b", "{test}");
        assert_eq!(active(&town, 0, &[(fact, failing)]), "-", "{test}");
    }
}

/// Ada is due at the shop, 30 minutes from home and 10 from the inn, at 09:00.
fn shop_take_over(before: &[Value]) -> i64 {
    let shop = block("shop", "09:00-12:00", json!({"location": "shop", "arrive_by": true}));
    let links = json!([
        {"from": "home", "to": "inn", "minutes": 20},
        {"from": "inn", "to": "shop", "minutes": 10},
        {"from": "inn", "to": "island", "minutes": 1, "when": {"days": ["sun"]}},
    ]);
    stint(&town(&[before, &[shop]].concat(), json!({"links": links})), at(0, "09:00")).1
}

#[test]
fn arrive_by_takes_over_early_by_the_travel_time_from_the_predecessor() {
    assert_eq!(shop_take_over(&[block("inn", "06:00-09:00", json!({"location": "inn"}))]), at(0, "08:50"));
    assert_eq!(shop_take_over(&[]), at(0, "08:30"), "after a gap, from home");
}

#[test]
fn arrive_by_has_no_lead_past_a_higher_priority_or_without_a_route() {
    assert_eq!(shop_take_over(&[block("duty", "06:00-09:00", json!({"priority": 1}))]), at(0, "09:00"));
    assert_eq!(shop_take_over(&[block("stranded", "06:00-09:00", json!({"location": "island"}))]), at(0, "09:00"));
}

#[test]
fn arrive_by_never_reaches_past_the_predecessors_own_take_over() {
    let night = block("night", "00:00-08:45", json!({}));
    assert_eq!(shop_take_over(&[night.clone(), block("wash", "08:45-09:00", json!({}))]), at(0, "08:45"));
    assert_eq!(shop_take_over(&[night]), at(0, "08:45"), "nor past the start of a gap");
}

#[test]
fn a_block_without_an_id_is_named_by_activity_and_start() {
    let visit = json!({"start": "8:00", "activity": "visit", "location": "inn", "interaction_tag": "Seat"});
    let block = ask(&town(&[visit], json!({})), at(0, "09:00"), "").block.unwrap();
    assert_eq!((block.id.as_str(), block.activity.as_str()), ("social-0800", "social"));
}

#[test]
fn ids_are_trimmed_and_normalised_wherever_they_come_from() {
    let town = town(
        &[block("b", "00:00-24:00", json!({"location": " cafe\u{301}"}))],
        json!({"locations": [{"id": "café "}, {"id": "home"}]}),
    );
    let answer = ask(&town, 0, "cafe\u{301} ");
    assert_eq!((answer.status, answer.block.unwrap().location_id.as_str()), (Status::Ready, "café"));
}

#[test]
fn a_fact_may_be_spelt_in_several_ways_in_one_query() {
    let blocks = [block("shelter", "00:00-24:00", json!({"when": {"facts": {"rain": true}}}))];
    let town = town(&blocks, json!({"facts": [{"id": "rain", "default": false}]}));
    let asked = query(0, "home", &[("rain", "true"), ("rain ", "true"), (" rain", "true")]);
    assert_eq!(town.resolve(&asked).unwrap().block.unwrap().id, "shelter");
}

#[test]
fn evidence_says_why_each_block_won_or_lost() {
    let blocks = [
        block("work", "08:00-18:00", json!({})),
        block("lunch", "12:00-13:00", json!({})),
        block("night", "22:00-06:00", json!({})),
        block("fair", "10:00-16:00", json!({"when": {"days": ["sat", "sun"]}})),
        block("shelter", "10:00-16:00", json!({"when": {"facts": {"sky": "rain"}}})),
        block("dawn", "06:00-", json!({})),
    ];
    let town = town(&blocks, json!({"facts": [{"id": "sky", "default": "sun"}]}));
    let evidence = ask(&town, at(0, "12:30"), "home").evidence.unwrap().blocks;
    let found: Vec<_> = evidence.iter().map(|block| (block.verdict.clone(), block.reason.as_str())).collect();
    assert_eq!(
        found,
        [
            (Verdict::Outranked("lunch".into()), "`lunch` has the same priority and is shorter"),
            (Verdict::Active, "it covers 12:00-13:00, and no block outranks it"),
            (Verdict::NotNow, "it covers 22:00-06:00, not 12:30"),
            (Verdict::WrongDay, "it is for sat, sun, not day 0 (mon, 2001-01-01)"),
            (Verdict::FactMismatch("sky".into()), "it needs `sky` to be `rain`, and that is `sun`"),
            (Verdict::NotNow, "it starts at 06:00, and ended when the next block started"),
        ]
    );
}

#[test]
fn a_block_without_an_end_that_starts_later_today_is_judged_by_today() {
    let on = |day: &str| json!({"when": {"days": [day]}});
    let blocks = [
        block("dawn", "06:00-", json!({})),
        block("noon", "12:00-", json!({})),
        block("today", "14:00-", on("tue")),
        block("yesterday", "16:00-", on("mon")),
        block("mass", "08:00-09:00", on("sun")),
    ];
    let evidence = ask(&town(&blocks, json!({})), at(1, "10:00"), "home").evidence.unwrap().blocks;
    let found: Vec<_> = evidence[1..].iter().map(|block| (block.verdict.clone(), block.reason.as_str())).collect();
    assert_eq!(
        found,
        [
            (Verdict::NotNow, "it does not start until 12:00"),
            (Verdict::NotNow, "it does not start until 14:00"),
            (Verdict::WrongDay, "it is for mon, not day 1 (tue, 2001-01-02)"),
            (Verdict::NotNow, "it covers 08:00-09:00, not 10:00, and it is for sun, not day 1 (tue, 2001-01-02)"),
        ]
    );
}
