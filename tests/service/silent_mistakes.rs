//! Mistakes that leave a town that runs, and what looks like them but is meant.

use serde_json::{Value, json};

use crate::support::*;

/// `expected` is words from the one warning, or empty for none.
#[track_caller]
fn check(sheet: &str, rest: Value, expected: &str) {
    let said = Project::new(&[("s.csv", sheet), ("t.json", &rest.to_string())]).said("seeds");
    let is_right = if expected.is_empty() { said.is_empty() } else { said.len() == 1 && said[0].contains(expected) };
    assert!(is_right, "wanted {expected:?} of\n{sheet}\ngot {said:#?}");
}

fn day(rows: &str) -> String {
    format!("npc,start,end,activity,location,tag,chain,days,allow\n{rows}")
}

fn over_a_base(rows: &str) -> String {
    day(&format!("ann,00:00,24:00,idle,home\n{rows}"))
}

#[test]
fn a_long_wrap_is_warned_of_where_it_overlaps_or_lacks_its_pm() {
    for (rows, expected) in [
        (
            "ann,06:00,2:00,work,shop,Oven",
            "long_wrap: cell C3: block `work-0600` runs from 06:00 past midnight to 02:00, which is 20 h; if 02:00 is pm, write 14:00",
        ),
        ("ann,9:00,5:00,work,shop,Oven", "write 17:00"),
        ("ann,12:00,1:00,eat,inn,Seat", "write 13:00"),
        ("ann,18:00,9:00,social,inn,Seat", "write 21:00"),
        (
            "ann,10:00,6:00,sleep,home,Bed",
            "cell B3: block `sleep-1000` runs from 10:00 past midnight to 06:00, which is 20 h; if 10:00 is pm, write 22:00",
        ),
        ("ann,16:50,16:00,idle,inn", "write another hour"),
        (
            "ann,8:00,12:00,work,shop,Oven\nann,1:00,5:00,work,shop,Oven",
            "cell B4: block `work-0100` starts at 01:00 in the night",
        ),
        ("ann,11:00,01:00,work,inn,Bar", ""),
        ("ann,18:00,09:00,idle,inn", ""),
        ("ann,9:00,5:00,work,shop,Oven,,,long_wrap", ""),
    ] {
        check(&over_a_base(rows), json!({}), expected);
    }
    check(
        &day("ann,7:00,,idle,inn\nann,9:00,,work,shop,Oven\nann,5:00,,idle,home"),
        json!({}),
        "if 05:00 is pm, write 17:00",
    );
    check(&day("ann,9:00,5:00,work,shop,Oven\nann,5:00,9:00,idle,inn"), json!({}), "write 17:00");
    let filler = "ann,13:00,14:00,idle,inn\nann,14:00,13:00,idle,home";
    check(&day(filler), json!({}), "");
    check(&day("ann,08:00,09:00,idle,inn\nann,09:00,08:00,work,shop,Oven"), json!({}), "");
    check(&day(&format!("{filler}\nann,18:00,19:00,idle,inn")), json!({}), "which is 23 h");
    for (start, end, expected) in
        [("09:00", "05:00", "`shop` is open from 09:00 past midnight"), ("09:00", "29:00", ""), ("06:00", "02:00", "")]
    {
        check(
            &over_a_base(""),
            json!({"locations": [{"id": "home"}, {"id": "shop", "hours": [{"start": start, "end": end}]}]}),
            expected,
        );
    }
}

#[test]
fn an_npc_that_is_misnamed_or_has_no_schedule() {
    let npcs = |schedule: &str| json!({"npcs": [{"id": "brom", "name": "Old Tom the Smith", "schedule": schedule}]});
    let both = day("ann,00:00,24:00,idle,a\nold tom the smith,00:00,24:00,idle,a");
    check(
        &both,
        npcs("ann"),
        "similar_ids: cell A3: `old tom the smith` is the name of NPC `brom`, but counts as the id of another; write `brom`",
    );
    check(
        &over_a_base(""),
        json!({"npcs": [{"id": "odo"}, {"id": "mob", "count": 50}]}),
        "no_schedule: `odo`, `mob` have no schedule",
    );
    check(
        &over_a_base(""),
        json!({"npcs": [{"id": "odo", "schedule": "none"}], "schedules": [{"id": "none", "blocks": [], "allow": ["gap"]}]}),
        "",
    );
    assert_eq!(Project::new(&[("t.json", r#"{"npcs": [{"id": "odo"}]}"#)]).said("seeds"), [""; 0]);
}

#[test]
fn a_schedule_that_has_lost_its_last_follower() {
    let sheet = |allow: &str| {
        format!("schedule,npc,start,location,allow\na,ann,00:00,x\nb,bob,00:00,x\nwatch,,00:00,x,{allow}")
    };
    check(&sheet(""), json!({}), "unused_schedule: cell A4: no NPC follows schedule `watch`");
    check(&sheet("unused_schedule"), json!({}), "");
}

#[test]
fn a_block_that_replaces_an_unlike_one() {
    for (row, expected) in [
        (
            "18:00,22:00,social,inn,Seat",
            "accidental_override: cell C4: block `night` (`social` from 18:00) has the id of a block of schedule `folk` (`sleep` from 22:00)",
        ),
        ("22:00,04:00,social,inn,Seat,sat", "even when its own conditions do not hold"),
        ("07:00,14:00,sleep,home,Bed", ""),
        ("21:00,05:00,work,gate,Post", ""),
        ("18:00,22:00,social,inn,Seat,,accidental_override", ""),
    ] {
        let base = "schedule,extend,id,start,end,activity,location,tag,days,allow\nfolk,,home,00:00,24:00,idle,home\nfolk,,night,22:00,06:00,sleep,home,Bed";
        check(&format!("{base}\nfisher,folk,night,{row}"), json!({}), expected);
    }
}

#[test]
fn a_location_that_has_lost_its_last_item() {
    let rows = "schedule,start,activity,location,tag\ns,22:00,sleep,@home,Bed\ns,06:00,work,shop,Till";
    let npcs = ["hut", "loft"].map(|home| json!({"id": format!("of_{home}"), "home": home, "schedule": "s"}));
    let till = json!([{"id": "till", "location": "shop", "tags": ["Till"], "slots": 2}]);
    check(
        rows,
        json!({"npcs": npcs, "items": till}),
        "no_matching_item: cell E2: `hut` has no items at all, and so none with the tag `Bed`",
    );
    check(rows, json!({"npcs": npcs, "items": till}), "likewise at `loft`");
    check(rows, json!({"npcs": npcs}), "");
}

#[test]
fn whatever_fails_or_is_missed_in_a_dry_run() {
    let town = |action: Value| {
        json!({
            "items": [{"id": "anvil", "location": "smithy", "tags": ["Anvil"]}, {"id": "heap", "location": "yard", "tags": ["Coal"]}],
            "chains": [{"id": "fetch", "otherwise": "sweep", "actions": [action]}, {"id": "sweep", "actions": [{"action": "idle", "endpoint": {"duration_seconds": 900}}]}],
        })
    };
    let elsewhere = town(json!({"action": "locate", "item": {"tag": "Coal"}}));
    let words = "no_matching_item: cell G3: in block `work-0800` of schedule `ann`, `ann` fails at `locate`";
    check(&over_a_base("ann,08:00,17:00,work,smithy,Anvil,fetch"), elsewhere.clone(), words);
    check(&over_a_base("ann,08:00,17:00,work,smithy,Anvil,fetch,,no_matching_item"), elsewhere.clone(), "");
    let on_a_feast = "npc,start,end,activity,location,tag,chain,dates\nann,00:00,24:00,idle,home\nann,08:00,17:00,work,smithy,Anvil,fetch,20";
    check(on_a_feast, elsewhere, "on day 19");
    // No check of its own knows that an anvil cannot be carried.
    check(
        &over_a_base("ann,08:00,17:00,work,smithy,Anvil,fetch"),
        town(json!({"action": "pick_up", "item": {"tag": "Anvil"}})),
        "fails at `pick_up`",
    );

    // On paper the way takes a minute, but a need has taken her far off.
    let far = json!({
        "links": [{"from": "home", "to": "inn", "minutes": 1}, {"from": "home", "to": "well", "minutes": 170}],
        "needs": [{"id": "thirst", "drain_per_hour": 9, "met_by": [{"activity": "custom", "interaction_tag": "Well", "location": "well", "restore_per_hour": 600}]}],
    });
    let rows: Vec<String> = (1..24).step_by(2).map(|hour| format!("ann,{hour}:00,{hour}:30,idle,inn")).collect();
    let project = Project::new(&[("s.csv", &over_a_base(&rows.join("\n"))), ("t.json", &far.to_string())]);
    project.run("simulate seeds --days 7 --quiet --deny-failures").expect(1, "never reached inn");
    project.run("check seeds --deny-warnings").expect(1, "`ann` never reached inn before it ended");
}

#[test]
fn a_post_that_is_left_empty() {
    let gate = |hours: Value| {
        let mut gate = json!({"id": "gate", "staffed_by": "Post"});
        gate.as_object_mut().unwrap().extend(hours.as_object().unwrap().clone());
        json!({"locations": [{"id": "home"}, gate], "items": [{"id": "p", "location": "gate", "tags": ["Post"], "slots": 2}]})
    };
    let shifts = |times: &[&str]| {
        let shift =
            |(npc, times): (usize, &&str)| format!("n{npc},00:00,24:00,idle,home\nn{npc},{times},work,gate,Post\n");
        day(&times.iter().enumerate().map(shift).collect::<String>())
    };
    for (times, expected) in [
        (
            &["06:00,14:00", "15:00,22:00"][..],
            "unstaffed: cell E3: nobody works at `Post` in `gate` from 14:00 to 15:00",
        ),
        (&["06:00,14:00", "14:00,22:00", "22:00,03:00"], "from 03:00 to 06:00"),
        (&["06:00,14:00", "14:00,22:00", "22:00,06:00"], ""),
        (&["06:00,14:00", "14:00,22:00"], ""),
    ] {
        check(&shifts(times), gate(json!({})), expected);
    }
    let shut_for_lunch = json!({"hours": [{"start": "06:00", "end": "14:00"}, {"start": "15:00", "end": "22:00"}]});
    check(&shifts(&["06:00,14:00", "15:00,22:00"]), gate(shut_for_lunch), "");
    let all_day = || gate(json!({"hours": [{"start": "00:00", "end": "24:00"}]}));
    check(&shifts(&["06:00,14:00", "14:00,22:00"]), all_day(), "from 00:00 to 06:00");
    check(&shifts(&["06:00,14:00", "14:00,01:00"]), gate(json!({})), "");
    check(&over_a_base(""), gate(json!({})), "nobody ever works at `Post` in `gate`");
}

#[test]
fn a_need_that_leads_to_an_empty_kitchen() {
    let town = json!({
        "locations": [{"id": "home"}, {"id": "inn", "staffed_by": "Stove"}],
        "items": [{"id": "table", "location": "inn", "tags": ["Seat"], "seats": 4}, {"id": "stove", "location": "inn", "tags": ["Stove"]}],
        "needs": [{"id": "hunger", "drain_per_hour": 4, "met_by": [{"activity": "eat", "location": "inn", "interaction_tag": "Seat", "restore_per_hour": 100}]}],
        "npcs": [{"id": "cook", "needs": []}],
    });
    let with_a_cook = |shift: &str| over_a_base(&format!("cook,00:00,24:00,idle,home,,,,never_active\ncook,{shift}"));
    check(&with_a_cook("08:00,09:00,idle,home"), town.clone(), "unstaffed: nobody ever works at `Stove` in `inn`");
    check(
        &with_a_cook("08:00,12:00,work,inn,Stove"),
        town.clone(),
        "in need `hunger`, `ann` is in `inn` while nobody works at `Stove`",
    );
    check(&over_a_base("cook,00:00,24:00,work,inn,Stove"), town, "");
}

#[test]
fn an_output_that_takes_longer_than_its_block() {
    let town = |hours: i64| json!({"chains": [{"id": "make", "actions": [{"action": "idle", "endpoint": {"duration_seconds": hours * HOUR}, "output": {"name": "coat"}}]}]});
    let (short, broken) =
        ("ann,08:00,13:00,work,shop,Bench,make", "ann,07:00,18:00,work,shop,Bench,make\nann,12:00,13:00,idle,inn");
    check(
        &over_a_base(short),
        town(9),
        "never_finishes: cell G3: block `work-0800` of schedule `ann` lasts 5 h at most without a break, but `coat` takes 9 h",
    );
    check(&over_a_base(broken), town(9), "lasts 5 h at most");
    check(&over_a_base(short), town(4), "");
}

#[test]
fn an_npc_has_its_own_key() {
    let town = |has_key: bool| {
        json!({
            "facts": [{"id": "has_key", "default": false}], "npcs": [{"id": "ann", "facts": {"has_key": has_key}}],
            "links": [{"from": "home", "to": "cell", "minutes": 1, "when": {"facts": {"has_key": true}}}],
        })
    };
    let round = over_a_base("ann,12:00,13:00,idle,cell");
    check(&round, town(true), "");
    Project::new(&[("s.csv", &round), ("t.json", &town(false).to_string())])
        .run("check seeds")
        .expect(0, "no way from `home` to `cell` is open");
}
