//! Jobs, chances and shared schedules, as a stateless question sees them.

use serde_json::{Value, json};
use townclock::{DutyVerdict, Town, Verdict};

use crate::support::*;

fn rest() -> Value {
    block("rest", "00:00-24:00", json!({}))
}

#[test]
fn a_count_is_an_ordinary_fact_that_picks_the_duty() {
    let duty = |id: &str, fact: &str, more| {
        merged(json!({"id": id, "when": {"facts": {fact: {"min": 1}}}, "actions": [{"action": "locate"}]}), more)
    };
    let count = |id: &str| json!({"id": id, "counts": {"location": "home", "items": {"name": id}}});
    let chains = [duty("forge", "coal", json!({"otherwise": "saw"})), duty("saw", "logs", json!({}))];
    let town = town(
        &[block("work", "00:00-24:00", json!({"chain": "forge"}))],
        json!({"facts": [count("coal"), count("logs")], "chains": chains}),
    );
    let answer = |facts: &[_]| town.resolve(&query(HOUR, "home", facts)).unwrap();
    let chain = |facts: &[_]| answer(facts).steps[0].chain_id.as_ref().map(ToString::to_string);
    assert_eq!(
        [chain(&[("coal", "1")]), chain(&[("logs", "2")]), chain(&[])],
        [Some("forge".into()), Some("saw".into()), None]
    );
    assert_ne!(answer(&[("coal", "1")]).command.unwrap().id, answer(&[("logs", "2")]).command.unwrap().id);
    let duties = answer(&[("logs", "2")]).evidence.unwrap().duties;
    assert_eq!(duties.iter().map(|it| it.verdict).collect::<Vec<_>>(), [DutyVerdict::Unmet, DutyVerdict::Chosen]);
    assert_eq!(
        (duties[0].reason.as_str(), &duties[1].facts[..]),
        ("it needs `coal` to be at least 1, and that is 0", &[("logs".into(), "2".to_owned())][..])
    );
}

#[test]
fn a_chance_is_drawn_for_each_seed_npc_and_day_but_a_door_once_for_everyone() {
    let npcs =
        json!([{"id": "ada", "schedule": "day", "home": "home"}, {"id": "bo", "schedule": "day", "home": "home"}]);
    let links = json!([{"from": "home", "to": "inn", "minutes": 1, "when": {"chance": 0.5}}]);
    let blocks = [
        rest(),
        block("out", "18:00-20:00", json!({"when": {"chance": 0.3}})),
        block("lunch", "12:00-13:00", json!({"location": "inn"})),
    ];
    let town = town(&blocks, json!({"npcs": npcs, "links": links}));
    let days = |npc: &str, seed, hour: i64, is_so: fn(townclock::Resolution) -> bool| -> Vec<i64> {
        let on = |day: &i64| {
            let mut query = query(day * DAY + hour * HOUR, "home", &[]);
            (query.subject, query.seed) = (townclock::Subject::Npc(npc.into()), seed);
            is_so(town.resolve(&query).unwrap())
        };
        (0..1000).filter(on).collect()
    };
    let out = |npc, seed, hour| days(npc, seed, hour, |it| it.evidence.unwrap().blocks[1].verdict != Verdict::Unlucky);
    assert!((260..340).contains(&out("ada", 0, 18).len()));
    assert!(
        out("ada", 0, 18) == out("ada", 0, 19)
            && out("ada", 0, 18) != out("bo", 0, 18)
            && out("ada", 0, 18) != out("ada", 1, 18)
    );
    let open = |npc, seed| days(npc, seed, 12, |it| it.route.is_some());
    assert!(
        (450..550).contains(&open("ada", 0).len())
            && open("ada", 0) == open("bo", 0)
            && open("ada", 0) != open("ada", 1)
    );
}

#[test]
fn the_sunday_before_a_months_first_monday() {
    let eve = block("eve", "08:00-20:00", json!({"when": {"days": ["sun"], "dates": [-1, 1, 2, 3, 4, 5, 6]}}));
    let town = town(&[rest(), eve], json!({"calendar": {"start_date": "2024-02-01"}}));
    // 4 February, 3 March and 31 March.
    assert_eq!(Vec::from_iter((0..65).filter(|day| active(&town, at(*day, "12:00"), &[]) == "eve")), [3, 31, 59]);
}

#[test]
fn a_night_ends_at_the_next_days_sunrise() {
    let times = json!({"sunrise": {"jan": "08:00", "default": "06:00"}, "sunset": "18:00"});
    let blocks = [block("work", "sunrise+00:30-sunset", json!({})), block("night", "sunset-sunrise", json!({}))];
    let town = town(&blocks, json!({"calendar": {"times": times}}));
    assert_eq!(stint(&town, at(30, "12:00")), ("work".into(), at(30, "08:30"), at(30, "18:00")));
    assert_eq!(stint(&town, at(30, "23:00")), ("night".into(), at(30, "18:00"), at(31, "06:00")));
}

#[test]
fn a_shared_block_keeps_its_schedules_id_and_jitter_and_reaches_heirs_and_crowds() {
    let fair = json!({"id": "fair", "for": {"schedules": ["base"], "npcs": ["mob"]}, "jitter_minutes": 20, "blocks": [block("fair", "10:00-16:00", json!({}))]});
    let schedules = json!([{"id": "base", "blocks": [rest()]}, {"id": "heir", "extend": "base"}, {"id": "other", "blocks": [rest()]}, fair]);
    let npc = |id: &str, schedule: &str| json!({"id": id, "schedule": schedule, "home": "home"});
    let npcs = [npc("ada", "heir"), npc("bo", "other"), merged(npc("mob", "other"), json!({"count": 2}))];
    let town = town(&[], json!({"schedules": schedules, "npcs": npcs}));
    let block = |npc: &str| {
        town.resolve(&townclock::Query::new(townclock::Subject::Npc(npc.into()), 12 * HOUR)).unwrap().block.unwrap()
    };
    assert_eq!(["ada", "bo", "mob-2"].map(|npc| block(npc).schedule_id.to_string()), ["fair", "other", "fair"]);
    assert!(block("ada").start_time != block("mob-2").start_time && block("bo").start_time == 0);
}

#[test]
fn a_bad_value_has_its_place_and_an_example() {
    let in_a_block = |keys| json!({"schedules": [{"id": "s", "blocks": [block("b", "08:00-09:00", keys)]}]});
    let chain = |action| json!({"chains": [{"id": "c", "actions": [action]}]});
    let deep = (0..200).fold(json!({}), |inner, _| json!({"not": inner}));
    for (content, pointer, words) in [
        (in_a_block(json!({"when": {"chance": 30}})), "/when/chance", "0.3"),
        (in_a_block(json!({"when": {"dates": [0]}})), "/when/dates/0", "write it like"),
        (in_a_block(json!({"when": {"any": {"days": ["sat"]}}})), "/when/any", "write it like"),
        (
            in_a_block(json!({"when": {"any": [{"not": {"days": ["sta"]}}]}})),
            "/any/0/not/days/0",
            "did you mean `sat`?",
        ),
        (in_a_block(json!({"start": "sunrise"})), "/start", r#"{"times": {"sunrise": "06:00"}}"#),
        (in_a_block(json!({"when": deep})), "", "deep"),
        (json!({"calendar": {"times": {"dawn": {"jan": "08:00"}}}}), "/times/dawn", r#""default": "06:00""#),
        (json!({"schedules": [{"id": "s", "for": "all", "blocks": []}]}), "/for", "everyone"),
        (json!({"facts": [{"id": "f", "counts": {"location": "a"}}]}), "/counts", "exactly one of"),
        (json!({"items": [{"id": "i", "location": "a", "facing": "north"}]}), "/facing", "write it like 90"),
        (json!({"npcs": [{"id": "n", "moves": [{"home": "a"}]}]}), "/moves/0", "add `when`"),
        (
            json!({"npcs": [{"id": "n", "places": {"haunt": "a"}, "moves": [{"when": {}, "places": {"huant": "b"}}]}]}),
            "/huant",
            "did you mean `haunt`?",
        ),
        (chain(json!({"action": "idle", "consumes": "coal"})), "/consumes", "write it like"),
    ] {
        let problem = Town::from_json("bad.json", content.to_string()).unwrap_err().problems.remove(0);
        assert!(
            problem.pointer.ends_with(pointer) && problem.line > 0 && problem.to_string().contains(words),
            "{} {problem}",
            problem.pointer
        );
    }
}
