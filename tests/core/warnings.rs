//! Each warning comes once, with a case that shows it, and sound content gets none.

use serde_json::{Value, json};
use townclock::Town;

use crate::support::*;

fn codes(town: &Town) -> Vec<&'static str> {
    town.warnings().iter().map(|it| it.code.as_str()).collect()
}

/// The blocks lie over one that fills the day. `expected` is the one warning's code and words from it, or empty.
#[track_caller]
fn check(blocks: &[Value], more: Value, expected: &str) {
    check_alone(
        &[&[block("home", "00:00-24:00", json!({"priority": -1, "allow": ["never_active"]}))], blocks].concat(),
        more,
        expected,
    );
}

#[track_caller]
fn check_alone(blocks: &[Value], more: Value, expected: &str) {
    let facts = json!({"facts": [
        {"id": "weather", "values": ["sun", "rain", "snow"], "default": "sun"}, {"id": "hearts", "default": 0}, {"id": "fled", "default": false},
    ]});
    let (content, (code, words)) = (merged(facts, more), expected.split_once(' ').unwrap_or_default());
    let found = town(blocks, content.clone());
    assert_eq!(codes(&found), Vec::from_iter(Some(code).filter(|it| !it.is_empty())), "{:#?}", found.warnings());
    if let [warning] = found.warnings() {
        assert!(warning.to_string().contains(words), "{warning}");
        let allowing: Vec<Value> =
            blocks.iter().map(|it| merged(it.clone(), json!({"allow": [code, "never_active"]}))).collect();
        assert!(!codes(&town(&allowing, content)).contains(&code), "`allow` does not silence {warning}");
    }
}

fn when(facts: Value) -> Value {
    json!({"when": {"facts": facts}})
}

#[test]
fn gaps() {
    let (night, none) = (block("night", "20:00-08:00", json!({})), json!({}));
    let by_day = |keys: &[Value]| {
        [night.clone()]
            .into_iter()
            .chain(keys.iter().enumerate().map(|(it, keys)| block(&it.to_string(), "08:00-20:00", keys.clone())))
            .collect::<Vec<_>>()
    };
    check_alone(&by_day(&[]), none.clone(), "gap from 08:00 to 20:00");
    check_alone(
        &by_day(&[json!({"when": {"days": ["mon", "tue", "wed", "thu", "fri"]}})]),
        none.clone(),
        "gap on day 5 (sat",
    );
    check_alone(
        &by_day(&[when(json!({"weather": "sun"})), when(json!({"weather": "rain"}))]),
        none.clone(),
        "gap with `weather` at `snow`",
    );
    check_alone(
        &by_day(&[when(json!({"weather": "sun"})), when(json!({"weather": {"not": "sun"}}))]),
        none.clone(),
        "",
    );
    check_alone(
        &by_day(&[when(json!({"hearts": {"min": 0, "max": 3}})), when(json!({"hearts": {"min": 4}}))]),
        none.clone(),
        "",
    );
    check_alone(
        &by_day(&[when(json!({"hearts": {"max": 3}})), when(json!({"hearts": {"min": 5}}))]),
        none.clone(),
        "gap `hearts` at 4",
    );
    let but_in_a_leap_year = [
        json!({"when": {"dates": (1..29).chain(30..32).collect::<Vec<_>>()}}),
        json!({"when": {"dates": [29], "seasons": ["jan", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]}}),
    ];
    check_alone(&by_day(&but_in_a_leap_year), none, "gap 2004-02-29");
}

#[test]
fn sixty_facts_are_no_more_trouble_than_one() {
    let facts: Vec<Value> = (0..60).map(|it| json!({"id": format!("quest{it}"), "default": true})).collect();
    let quests = (0..60).map(|it| {
        block(
            &format!("q{it}"),
            "00:00-24:00",
            merged(when(json!({format!("quest{it}"): true})), json!({"priority": it})),
        )
    });
    check_alone(&quests.collect::<Vec<_>>(), json!({"facts": facts}), "gap and `quest59` at false");
}

#[test]
fn overlaps_are_crossing_or_the_same_and_not_nested() {
    let work = block("work", "08:00-17:00", json!({}));
    let beside = |times, keys| [work.clone(), block("other", times, keys)];
    check(&beside("16:00-19:00", json!({})), json!({}), "overlap `work` (08:00-17:00) overlaps `other` (16:00-19:00)");
    check(&beside("12:00-13:00", json!({})), json!({}), "");
    check(&beside("16:00-19:00", json!({"priority": 1})), json!({}), "");
    let on = |id, days: &[&str]| block(id, "08:00-17:00", json!({"when": {"days": days}}));
    check(&[on("a", &["mon", "tue"]), on("b", &["tue", "wed"])], json!({}), "overlap on day 1 (tue");
    check(&[on("a", &["mon"]), on("b", &["tue"])], json!({}), "");
}

#[test]
fn blocks_that_never_win() {
    let fair = |keys| [block("fair", "10:00-12:00", keys)];
    check(
        &fair(json!({"when": {"seasons": ["feb"], "dates": [30]}})),
        json!({}),
        "never_active no day of the calendar",
    );
    check(
        &fair(json!({"when": {"days": ["tue"], "every": {"days": 14}}})),
        json!({}),
        "never_active no day of the calendar",
    );
    check(
        &fair(json!({"when": {"days": ["tue"], "seasons": ["feb"], "dates": [29], "every": {"days": 11}}})),
        json!({}),
        "",
    );
    check(
        &fair(when(json!({"weather": {"not": ["sun", "rain", "snow"]}}))),
        json!({}),
        "never_active no value of the facts",
    );
    let above = |id, facts| block(id, "09:00-13:00", merged(when(facts), json!({"priority": 1})));
    check(
        &[above("a", json!({"fled": true})), above("b", json!({"fled": false})), fair(json!({}))[0].clone()],
        json!({}),
        "never_active another always wins",
    );
    // Only at 3.5 hearts, which is unlikely, but not impossible.
    check(
        &[
            above("a", json!({"hearts": {"max": 3}})),
            above("b", json!({"hearts": {"min": 4}})),
            fair(json!({}))[0].clone(),
        ],
        json!({}),
        "",
    );
}

#[test]
fn special_cases_that_lose() {
    let with_lunch =
        |when: Value| [block("day", "08:00-18:00", json!({"when": when})), block("lunch", "12:00-13:00", json!({}))];
    check(&with_lunch(json!({"dates": [21]})), json!({}), "special_case_loses the everyday `lunch` at 12:00 on day 20");
    check(&with_lunch(json!({"facts": {"weather": "snow"}})), json!({}), "special_case_loses with `weather` at `snow`");
    for routine in
        [json!({"days": ["mon"]}), json!({"seasons": ["jun"]}), json!({"facts": {"weather": {"not": "snow"}}})]
    {
        check(&with_lunch(routine), json!({}), "");
    }
}

fn map(inn: Value, link: Value) -> Value {
    json!({"locations": [{"id": "home"}, merged(json!({"id": "inn"}), inn)], "links": [merged(json!({"from": "home", "to": "inn", "minutes": 45}), link)]})
}

#[test]
fn journeys_that_do_not_fit() {
    let lunch = |times, keys| [block("lunch", times, merged(json!({"location": "inn"}), keys))];
    let plain = map(json!({}), json!({}));
    check(
        &lunch("12:00-12:30", json!({})),
        plain.clone(),
        "travel_too_long it lasts 30 min, and the way from `home` to `inn` takes 45 min",
    );
    check(&lunch("12:00-13:00", json!({})), plain.clone(), "");
    check(&lunch("12:00-12:30", json!({"arrive_by": true})), plain.clone(), "");
    let hurried = [block("nap", "11:30-12:00", json!({})), lunch("12:00-14:00", json!({"arrive_by": true}))[0].clone()];
    check(&hurried, plain.clone(), "travel_too_long cannot be reached by 12:00");
    let early = |priority| {
        [
            block("nap", "09:00-12:00", json!({"priority": priority})),
            lunch("12:00-14:00", json!({"arrive_by": true}))[0].clone(),
        ]
    };
    check(&early(0), plain.clone(), "");
    check(&early(1), plain.clone(), "travel_too_long `nap` has a higher priority until then");
    let cut_short =
        [lunch("12:00-13:00", json!({}))[0].clone(), block("nap", "13:00-15:00", json!({"arrive_by": true}))];
    check(&cut_short, plain.clone(), "travel_too_long it lasts 15 min until it is time to set out for `nap`");
    let split = [lunch("12:00-14:00", json!({}))[0].clone(), block("nap", "12:30-13:30", json!({}))];
    check(&split, plain.clone(), "travel_too_long block `lunch` is over");
    let choices = json!({"id": "lunch", "start": "12:00", "end": "12:30", "activity": "idle", "location_choices": ["home", "inn"]});
    check(&[choices], plain, "travel_too_long to `inn`");
    check(
        &lunch("12:00-14:00", json!({})),
        map(json!({}), when(json!({"weather": {"not": "snow"}}))),
        "travel_too_long no way from `home` to `inn` is open",
    );
}

#[test]
fn doors_that_are_shut() {
    let lunch = [block("lunch", "12:00-15:00", json!({"location": "inn"}))];
    let open = |hours: Value| map(json!({"hours": [hours]}), json!({}));
    check(&lunch, open(json!({"start": "12:30", "end": "15:00"})), "");
    check(&lunch, open(json!({"start": "10:00", "end": "14:00"})), "closed_destination closed from 14:00 to 15:00");
    check(
        &lunch,
        open(json!({"start": "10:00", "end": "18:00", "when": {"days": ["mon", "tue"]}})),
        "closed_destination day 2 (wed",
    );
    check(
        &lunch,
        open(json!({"start": "10:00", "end": "18:00", "when": {"facts": {"fled": false}}})),
        "closed_destination `fled` at true",
    );
    let lodger = json!({"npcs": [{"id": "ada", "schedule": "day", "home": "home", "work": "inn"}]});
    check(&lunch, merged(open(json!({"start": "18:00", "end": "23:00"})), lodger), "");
}

#[test]
fn items_that_are_not_there() {
    let eat = |tag| [block("lunch", "12:00-13:00", json!({"activity": "eat", "interaction_tag": tag}))];
    let stool = |keys| json!({"items": [merged(json!({"id": "stool", "location": "home", "name": "stool", "tags": ["Seat.Stool"]}), keys)]});
    check(&eat("Seat"), stool(json!({})), "");
    check(&eat("Saet"), stool(json!({})), "no_matching_item did you mean `Seat`?");
    check(&eat("Seat"), stool(json!({"owner": {"work": "far_away"}})), "no_matching_item `ada` may use no item");
    let running = |action: Value| merged(stool(json!({})), json!({"chains": [{"id": "c", "actions": [action]}]}));
    let chore = [block("chore", "12:00-13:00", json!({"chain": "c"}))];
    check(
        &chore,
        running(json!({"action": "locate", "item": {"name": "stol"}})),
        "no_matching_item did you mean `stool`?",
    );
    check(
        &chore,
        running(json!({"action": "random_location_in_zone", "zone": "yard"})),
        "no_matching_item no zone `yard` at `home`",
    );
}

/// Bo's day beside Ada's, which `check` puts together.
#[track_caller]
fn check_with_bo(adas: Value, bos: Value, inn: Value, expected: &[&str]) {
    let day = |id, block: Value| json!({"id": id, "blocks": [self::block("home", "00:00-24:00", json!({})), block]});
    let content = json!({
        "facts": [{"id": "fled", "default": false}], "locations": [{"id": "home"}, merged(json!({"id": "inn"}), inn)],
        "schedules": [day("a", adas), day("b", bos)],
        "npcs": [{"id": "ada", "schedule": "a", "home": "home", "count": 3}, {"id": "bo", "schedule": "b", "home": "home"}],
    });
    let town = Town::from_json("two.json", content.to_string()).unwrap();
    let found: Vec<String> = town.warnings().iter().map(|it| format!("{} {}", it.code.as_str(), it.message)).collect();
    assert!(
        found.len() == expected.len().min(1) && expected.iter().all(|words| found[0].contains(words)),
        "{found:#?}"
    );
}

#[test]
fn guests_without_staff_and_hosts_without_guests() {
    let at_the_inn = |times, activity, tag, keys| {
        block("b", times, merged(json!({"location": "inn", "activity": activity, "interaction_tag": tag}), keys))
    };
    let (drink, bar) = (at_the_inn("18:00-22:00", "social", "Seat", json!({})), json!({"staffed_by": "Bar"}));
    check_with_bo(drink.clone(), at_the_inn("17:00-23:00", "work", "Bar.Tap", json!({})), bar.clone(), &[]);
    check_with_bo(
        drink.clone(),
        at_the_inn("17:00-21:00", "work", "Bar", json!({})),
        bar.clone(),
        &["unstaffed", "from 21:00 to 22:00"],
    );
    check_with_bo(
        drink.clone(),
        at_the_inn("17:00-23:00", "work", "Bar", when(json!({"fled": false}))),
        bar,
        &["unstaffed", "`fled` at true"],
    );

    let roving = json!({"id": "b", "start": "17:00", "end": "23:00", "activity": "work", "interaction_tag": "Bar", "location_choices": ["inn", "home"]});
    check_with_bo(drink.clone(), roving, json!({"staffed_by": "Bar"}), &["unstaffed"]);

    let date = merged(drink.clone(), json!({"with": ["bo"]}));
    check_with_bo(date.clone(), drink.clone(), json!({}), &[]);
    check_with_bo(
        date.clone(),
        merged(drink, json!({"when": {"days": ["mon"]}})),
        json!({}),
        &["one_sided_meeting", "has block `home`", "day 1 (tue"],
    );
    check_with_bo(
        date,
        at_the_inn("18:00-22:00", "work", "Bar", json!({})),
        json!({}),
        &["one_sided_meeting", "neither social nor eat"],
    );
}

#[test]
fn names_that_are_slips_and_names_that_are_not() {
    let places = |one, other| {
        [block("a", "08:00-09:00", json!({"location": one})), block("b", "09:00-10:00", json!({"location": other}))]
    };
    for (one, other) in [
        ("tavern", "tavren"),
        ("old_mill", "Old Mill"),
        ("café", "cafe"),
        ("barracks", "baracks"),
        ("harbour", "harbor"),
    ] {
        check(&places(one, other), json!({}), "similar_ids is very like");
    }
    for (one, other) in [
        ("shop", "ship"),
        ("house1", "house2"),
        ("room_a", "room_b"),
        ("plot-1-11", "plot-11-1"),
        ("東町", "西町"),
        ("inn", "inner"),
    ] {
        check(&places(one, other), json!({}), "");
    }
}

#[test]
fn keys_and_actions_that_can_do_nothing() {
    let chains = |actions: Value| json!({"chains": [{"id": "c", "actions": actions}]});
    check(
        &[block("b", "08:00-09:00", json!({"chain": "c", "radius": 3}))],
        chains(json!([{"action": "idle"}])),
        "no_effect makes no use",
    );
    for actions in [
        json!([{"action": "patrol", "waypoints": [[0, 0]]}, {"action": "idle"}]),
        json!([{"action": "patrol", "waypoints": [null]}]),
    ] {
        assert_eq!(codes(&town(&[block("all", "00:00-24:00", json!({}))], chains(actions))), ["no_effect"]);
    }
}

#[test]
fn any_not_and_chance_are_reasoned_about() {
    let night = block("night", "20:00-08:00", json!({}));
    let by_day = |id, when: Value| block(id, "08:00-20:00", json!({"when": when}));
    let off = json!({"any": [{"days": ["sat"]}, {"facts": {"weather": "snow"}}]});
    check_alone(&[night.clone(), by_day("off", off.clone()), by_day("on", json!({"not": off}))], json!({}), "");
    let on = by_day("on", json!({"not": {"any": [off, {"facts": {"fled": true}}]}}));
    check_alone(&[night.clone(), by_day("off", off), on], json!({}), "gap with `fled` at true");
    check_alone(&[night, by_day("on", json!({"not": {"chance": 0.1}}))], json!({}), "gap a `chance` that comes up");
    let fair = |when: Value| [block("fair", "10:00-12:00", json!({"when": when}))];
    check(&fair(json!({"days": ["sat"], "not": {"days": ["sat", "sun"]}})), json!({}), "never_active no day");
    check(&fair(json!({"dates": [-32]})), json!({}), "never_active no day");
    check(&fair(json!({"chance": 0})), json!({}), "never_active no value");
    check(
        &fair(json!({"facts": {"fled": true}, "not": {"facts": {"fled": true}}})),
        json!({}),
        "never_active no value",
    );
}

#[test]
fn named_times_that_turn_a_block_inside_out() {
    let times = json!({"calendar": {"times": {"dusk": {"jun": "22:30", "jul": "22:00", "default": "18:00"}}}});
    let evening = |end: &str, keys| [merged(block("evening", "dusk-", keys), json!({"end": end}))];
    check(&evening("22:15", json!({})), times.clone(), "inside_out in `jun`: 22:30 to 22:15 is 23 h 45 min");
    check(
        &evening("22:00", json!({"when": {"seasons": ["jul", "aug"]}})),
        times.clone(),
        "inside_out no time in `jul`",
    );
    check(&evening("22:15", json!({"when": {"seasons": ["jul", "aug"]}})), times.clone(), "");
    check(&evening("02:00", json!({})), times.clone(), "");
    let plan =
        [block("day", "06:00-", json!({})), block("home", "dusk-", json!({})), block("bed", "22:15-", json!({}))];
    check_alone(&plan, times.clone(), "inside_out follows `home`, but in `jun` it starts at 22:15 and that at 22:30");
    let inn = json!({"locations": [{"id": "home", "hours": [{"start": "dusk", "end": "22:15"}]}]});
    assert_eq!(codes(&town(&[block("all", "00:00-24:00", json!({}))], merged(times, inn))), ["inside_out"]);
}

/// A smith's day, with a count of the coal at home.
fn job(chains: Value, items: Value) -> Value {
    let items: Vec<Value> =
        items.as_array().unwrap().iter().map(|name| json!({"id": name, "name": name, "location": "home"})).collect();
    let facts =
        ["coal", "iron"].map(|name| json!({"id": name, "counts": {"location": "home", "items": {"name": name}}}));
    json!({"facts": facts, "chains": chains, "items": items})
}

fn duty(id: &str, facts: Value, action: Value) -> Value {
    json!({"id": id, "when": {"facts": facts}, "actions": [merged(json!({"action": "idle"}), action)]})
}

#[test]
fn duties_that_never_run_and_goods_that_run_out() {
    let (work, both) =
        (|keys| [block("work", "08:00-12:00", merged(json!({"chain": "forge"}), keys))], json!(["coal", "iron"]));
    let forge = |facts, action| json!([duty("forge", facts, action)]);
    let has_coal = json!({"coal": {"min": 1}});
    check(&work(json!({})), job(forge(has_coal.clone(), json!({})), both.clone()), "");
    check(
        &work(json!({})),
        job(forge(json!({"coal": {"max": -1}}), json!({})), both.clone()),
        "never_active chain `forge` never runs",
    );
    check(
        &work(json!({})),
        job(forge(json!({"coal": {"min": 0.2, "max": 0.8}}), json!({})), both.clone()),
        "never_active a whole number",
    );
    check(
        &work(json!({})),
        job(forge(has_coal.clone(), json!({})), json!(["cole", "iron"])),
        "never_active `coal` is always 0",
    );
    check(
        &work(when(json!({"coal": 0}))),
        job(forge(has_coal.clone(), json!({})), both.clone()),
        "never_active together with that of block `work`",
    );
    check(
        &work(json!({})),
        job(forge(has_coal.clone(), json!({"consumes": {"name": "coal"}})), both.clone()),
        "never_made the town runs out",
    );
    check(
        &work(json!({})),
        job(forge(has_coal.clone(), json!({"consumes": {"name": "caol"}})), both.clone()),
        "never_made did you mean `coal`?",
    );
    check(&work(json!({})), job(forge(has_coal, json!({"location": "@mine"})), both), "missing_place fails for `ada`");
}

#[test]
fn jobs_and_moves_that_can_do_nothing() {
    let work = [block("work", "08:00-12:00", json!({"chain": "dig"}))];
    let dig = |most| json!([duty("dig", json!({"coal": {"max": most}}), json!({"output": {"name": "coal"}}))]);
    check(&work, job(dig(9), json!(["iron"])), "");
    check(&work, job(dig(19), json!(["iron"])), "no_effect makes no `coal` while 10 exist");
    let all_day = [block("all", "00:00-24:00", json!({}))];
    let errand = json!([{"action": "locate", "location": "pit"}, {"action": "pick_up"}, {"action": "drop_off"}]);
    assert_eq!(codes(&town(&all_day, json!({"chains": [{"id": "c", "actions": errand}]}))), ["no_effect"]);
    let moves = [json!({"days": ["sat", "sun"]}), json!({"days": ["sun"]}), json!({"dates": [32]})]
        .map(|when| json!({"when": when, "home": "farm"}));
    let mover = json!({"npcs": [{"id": "ada", "schedule": "day", "home": "home", "moves": moves}]});
    assert_eq!(codes(&town(&all_day, mover)), ["never_active"; 2]);
}

#[test]
fn counts_that_feed_themselves() {
    let work = [block("work", "08:00-12:00", json!({"chain": "a"}))];
    let makes = |id, needed: &str, name: &str| duty(id, json!({needed: {"min": 1}}), json!({"output": {"name": name}}));
    check(&work, job(json!([makes("a", "coal", "coal")]), json!(["iron"])), "count_feeds_itself `coal` stays 0");
    check(&work, job(json!([makes("a", "coal", "coal")]), json!(["iron", "coal"])), "");
    let circle = json!([makes("a", "iron", "coal"), makes("b", "coal", "iron")]);
    check(&work, job(circle.clone(), json!([])), "count_feeds_itself waits for `iron`, which waits for `coal` in turn");
    check(&work, job(circle, json!(["iron"])), "");

    let post = |hours: Value| {
        json!({
            "facts": [{"id": "guards", "counts": {"location": "tower", "working_at": "Post"}}],
            "locations": [{"id": "home"}, merged(json!({"id": "tower"}), hours)],
        })
    };
    let watch = |keys| {
        block(
            "watch",
            "08:00-18:00",
            merged(json!({"activity": "work", "location": "tower", "interaction_tag": "Post"}), keys),
        )
    };
    check(&[watch(when(json!({"guards": 0})))], post(json!({})), "count_feeds_itself by arriving its NPC makes that 1");
    check(&[watch(when(json!({"guards": {"min": 1}})))], post(json!({})), "count_feeds_itself `guards` stays 0");
    let rest = block("rest", "12:00-13:00", when(json!({"guards": {"min": 2}})));
    check(&[watch(json!({})), rest], post(json!({})), "count_feeds_itself by leaving its NPC makes that 1");
    let while_kept = json!({"hours": [{"start": "00:00", "end": "24:00", "when": {"facts": {"guards": {"min": 1}}}}]});
    check(&[watch(json!({})), block("visit", "19:00-20:00", json!({"location": "tower"}))], post(while_kept), "");
}

#[test]
fn shared_schedules_and_moves_are_judged_with_each_npcs_own_day() {
    let said = |work: Value, fair: Value, npc: Value| {
        let work = block("work", "08:00-18:00", merged(json!({"activity": "work", "interaction_tag": "Anvil"}), work));
        let fair = block("fair", "10:00-22:00", merged(json!({"location": "green", "when": {"dates": [21]}}), fair));
        let content = json!({
            "facts": [{"id": "wed", "default": false}],
            "locations": [{"id": "home"}, {"id": "green"}, {"id": "isle"}],
            "links": [{"from": "home", "to": "green", "minutes": 5}, {"from": "home", "to": "isle", "minutes": 800}],
            "schedules": [{"id": "day", "blocks": [block("rest", "00:00-24:00", json!({})), work]}, {"id": "feast", "for": "everyone", "blocks": [fair]}],
            "npcs": [merged(json!({"id": "ada", "schedule": "day", "home": "home"}), npc)],
        });
        let town = Town::from_json("fair.json", content.to_string()).unwrap();
        town.warnings()
            .iter()
            .map(|it| format!("{} {} {it}", it.code.as_str(), it.pointer))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let (none, above) = (|| json!({}), || json!({"priority": 1}));
    assert_eq!(said(none(), above(), none()), "");
    for (found, words) in [
        (
            said(none(), none(), none()),
            ["special_case_loses /schedules/1/blocks/0", "loses to the everyday `work` of schedule `day`"],
        ),
        (said(json!({"priority": 5}), above(), none()), ["special_case_loses", "that has priority 5"]),
        (said(none(), json!({"priority": -1}), none()), ["never_active /schedules/1/blocks/0", "another always wins"]),
        (
            said(none(), json!({"priority": 1, "location": "@stall"}), none()),
            ["missing_place", "skipped by those who have none: `ada`"],
        ),
        (
            said(none(), above(), json!({"moves": [{"when": {"facts": {"wed": true}}, "home": "isle"}]})),
            ["travel_too_long", "with `wed` at true"],
        ),
    ] {
        assert!(words.iter().all(|it| found.contains(it)), "{found}");
    }
    assert_eq!(said(json!({"priority": 5, "allow": ["special_case_loses"]}), above(), none()), "");
}

#[test]
fn company_that_does_not_come_along() {
    let walk = |times, keys| block("b", times, merged(json!({"location": "inn", "activity": "travel"}), keys));
    let with_bo = walk("18:00-22:00", json!({"with": ["bo"]}));
    check_with_bo(with_bo.clone(), walk("18:10-22:00", json!({})), json!({}), &[]);
    check_with_bo(
        with_bo.clone(),
        walk("18:11-22:00", json!({})),
        json!({}),
        &["one_sided_meeting", "who sets out at 18:11"],
    );
    check_with_bo(with_bo, walk("18:00-22:00", json!({"location": "home"})), json!({}), &["goes to `inn` with `bo`"]);
}

#[test]
fn what_is_inherited_is_reported_once_and_an_error_hides_no_warning_elsewhere() {
    let blocks = [block("a", "00:00-14:00", json!({})), block("b", "12:00-24:00", json!({}))];
    let heir = |id| json!({"id": id, "extend": "base"});
    let mut content = json!({"schedules": [{"id": "base", "blocks": blocks}, heir("one"), heir("other")]});
    assert_eq!(codes(&Town::from_json("t", content.to_string()).unwrap()), ["overlap"]);
    content["schedules"][1]["extend"] = "bsae".into();
    let problems = Town::from_json("t", content.to_string()).unwrap_err().problems;
    assert_eq!(problems.iter().map(|it| it.code.as_str()).collect::<Vec<_>>(), ["overlap", "unknown_reference"]);
}

#[test]
fn an_npc_whose_schedule_is_misspelt_is_not_said_to_have_only_shared_ones() {
    let found = |npc: Value| {
        let day = json!({"id": "day", "blocks": [block("rest", "00:00-24:00", json!({}))]});
        let feast = json!({"id": "feast", "for": "everyone", "blocks": [block("fair", "10:00-22:00", json!({}))]});
        let content =
            json!({"schedules": [day, feast], "npcs": [npc, {"id": "bo", "schedule": "day", "home": "home"}]});
        match Town::from_json("t", content.to_string()) {
            Ok(town) => codes(&town),
            Err(refusal) => refusal.problems.iter().map(|it| it.code.as_str()).collect(),
        }
    };
    assert_eq!(found(json!({"id": "ada", "home": "home"})), ["gap"]);
    assert_eq!(found(json!({"id": "ada", "schedule": "dya", "home": "home"})), ["unknown_reference"]);
}
