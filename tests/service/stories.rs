//! Jobs and stories in sheets, SQL, the commands and a served world.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::*;

const FACTS: &str = r#"{"facts": [{"id": "weather", "values": ["sun", "rain"], "default": "sun"}, {"id": "festival", "default": false}]}"#;

fn exported(project: &Project) -> Value {
    project.run("export seeds").expect(0, "").json()
}

/// That of Ann's evening, which has this cell under this heading.
fn when_of(heading: &str, cell: &str) -> Result<Value, String> {
    let sheet =
        format!("npc,start,end,activity,location,{heading}\nann,00:00,24:00,idle,a,\nann,18:00,20:00,idle,b,{cell}\n");
    let project = Project::new(&[("s.csv", &sheet), ("t.json", FACTS)]);
    match project.said("seeds").pop() {
        Some(problem) => Err(problem),
        None => Ok(exported(&project)["schedules"][0]["blocks"][1]["when"].take()),
    }
}

#[test]
fn conditions_in_cells() {
    let either = json!({"any": [{"days": ["sat"]}, {"facts": {"festival": true}}]});
    for (heading, cell, when) in [
        ("days", "sat or festival", either.clone()),
        ("any", "Saturday OR Festival", either),
        (
            "when",
            "weekend and weather = Rain",
            json!({"any": [{"days": ["sat", "sun"], "facts": {"weather": "rain"}}]}),
        ),
        ("unless", "dec", json!({"not": {"seasons": ["dec"]}})),
        ("chance", "30%", json!({"chance": 0.3})),
        ("chance", "1 in 4", json!({"chance": 0.25})),
        ("dates", "-3..-2|last", json!({"dates": [-3, -2, -1]})),
    ] {
        assert_eq!(when_of(heading, cell), Ok(when), "{cell}");
    }
    for (heading, cell, words) in [
        ("chance", "30", "write it like 30%"),
        ("any", "sat or festivl", "did you mean `festival`?"),
        ("any", "sta or festival", "did you mean `sat`?"),
        ("not", "weather = rian", "did you mean `rain`?"),
        ("days", "not sat or sun", "`not sat and not sun`"),
        ("any", "not (sat or sun)", "it has no brackets"),
    ] {
        let problem = when_of(heading, cell).unwrap_err();
        assert!(problem.contains("cell F3") && problem.contains(words), "{problem}");
    }
}

#[test]
fn parts_of_the_day_are_declared_once() {
    let project = Project::new(&[(
        "parts.csv",
        "npc,start,activity,location\nada,Morning,idle,dock\nada,evening - 30m,idle,hut\n",
    )]);
    project.run("check seeds").expect(1, "cell B2").expect(1, "a sheet `Times`, with the headings `name,time`");
    project.seed("times.csv", "name,time,season:Dec\nmorning,6am,8:00\nevening,18:00,\n");
    project.seed("grid.csv", "npc,time:morning,12:00,time:evening\nbo,dock,inn,hut\n");
    project.seed("places.csv", "id,hours\ndock,morning-evening\nhut,\ninn,mon-sun morning+1h to 22:00\n");
    project.run("check --deny-warnings seeds").expect(0, "no problems");
    assert_eq!(
        exported(&project)["calendar"]["times"],
        json!({"morning": {"default": "06:00", "dec": "08:00"}, "evening": "18:00"})
    );
    let blocks = ["07:00", "2001-12-03 07:00", "17:30"].map(|time| project.active("seeds", "ada", time));
    assert_eq!(blocks, ["idle-morning", "idle-evening-0030", "idle-evening-0030"]);
    assert_eq!(
        ["morning", "noon", "03:00"].map(|time| project.active("seeds", "bo", time)),
        ["idle-morning", "idle-1200", "idle-evening"]
    );
    project.seed("times.csv", "name,season,time\nmorning,,6:00\nmorning,dce,8:00\nevening,,18:00\n");
    project.run("check seeds").expect(1, "did you mean `dec`?").expect(1, "times.csv:3");
}

#[test]
fn a_winter_plan_replaces_the_ordinary_one() {
    let usual = "ada,0,,06:00,hut\nada,0,,08:00,wood\nada,0,,14:00,mill\nada,0,,20:00,hut\n";
    let winter = "ada,5,dec,07:00,hut\nada,5,dec,13:00,cafe\nada,5,dec,19:00,hut\n";
    let project = Project::new(&[("plans.csv", &format!("npc,priority,seasons,start,location\n{usual}{winter}"))]);
    project.run("check --deny-warnings seeds").expect(0, "no problems");
    let blocks = ["2001-12-03 15:00", "2001-12-04 06:30", "2002-01-01 05:59", "2002-01-01 06:00"]
        .map(|it| project.active("seeds", "ada", it));
    assert_eq!(blocks, ["idle-1300", "idle-1900", "idle-1900", "idle-0600"]);
}

#[test]
fn a_second_sheet_for_a_schedule_is_told_of_for() {
    let quest = |first: &str| {
        format!("schedule,for:schedules,start,end,location,priority,fact:festival\n{first},20:00,23:00,ruins,10,yes\n")
    };
    let days = "npc,schedule,start,end,location\nwick,thief,00:00,24:00,docks\n";
    let project = Project::new(&[("days.csv", days), ("quest.csv", &quest("thief,")), ("t.json", FACTS)]);
    project.run("check seeds").expect(1, "duplicate_id").expect(1, "another id and a `for`");
    project.seed("quest.csv", &quest("heist,thief"));
    project.run("check --deny-warnings seeds").expect(0, "no problems");
    project
        .run("timeline seeds --location ruins --fact festival=true --why 21:00")
        .expect(0, "here  wick has idle-2000 at ruins");
}

#[test]
fn a_job_and_a_move_are_the_same_in_sheets_and_in_sql() {
    let sheets = Project::new(&[
        ("facts.csv", "id,default,counts:location,counts:name\ncoal,,forge,coal\nwed,no,,\n"),
        (
            "chains.csv",
            "chain,fact:coal,otherwise,action,location,consumes,output\nforge,>=1,dig,idle,,coal,\ndig,,,idle,pit,,coal\n",
        ),
        ("items.csv", "id,location,facing\nanvil,forge,90\n"),
        ("npcs.csv", "id,home,move:when,move:home\nbrom,forge,wed,farm\n"),
        (
            "schedules.csv",
            "schedule,for,start,activity,location,chain\nall,Everyone,06:00,idle,forge,forge\nall,,20:00,Away,@home,\n",
        ),
    ]);
    let sql = r#"
        INSERT INTO facts (id, default_value, counts) VALUES ('coal', NULL, '{"location": "forge", "items": {"name": "coal"}}'), ('wed', 'false', NULL);
        INSERT INTO chains (id, requirement, otherwise_id, actions) VALUES
            ('forge', '{"facts": {"coal": {"min": 1}}}', 'dig', '[{"action": "idle", "consumes": {"name": "coal"}}]'),
            ('dig', NULL, NULL, '[{"action": "idle", "location": "pit", "output": {"name": "coal"}}]');
        INSERT INTO items (id, location_id, facing) VALUES ('anvil', 'forge', 90);
        INSERT INTO npcs (id, home_id, moves) VALUES ('brom', 'forge', '[{"when": {"facts": {"wed": true}}, "home": "farm"}]');
        INSERT INTO schedules (id, for_whom) VALUES ('all', 'everyone');
        INSERT INTO blocks (schedule_id, start_time, activity, location_id, chain_id) VALUES
            ('all', '06:00', 'idle', 'forge', 'forge'), ('all', '20:00', 'Away', '@home', NULL);"#;
    assert_eq!(exported(&sheets), exported(&Project::new(&[("1_job.sql", sql)])));
    let why = sheets.run("timeline seeds --npc brom --why 09:00").expect(0, "dig    chosen: it has no requirement");
    why.expect(0, "forge  not:    it needs `coal` to be at least 1, and that is 0");
}

#[test]
fn what_the_first_release_read_is_not_refused_for_the_new_names_and_columns() {
    let sql = "INSERT INTO facts VALUES ('weather', 'sun', NULL, NULL, NULL);
        insert into \"links\" SELECT 'a', 'b', 7, 1, NULL, NULL, NULL, NULL;
        INSERT INTO chains VALUES ('rest', '[{\"action\": \"idle\"}]', NULL, NULL, NULL);
        INSERT INTO schedules VALUES ('empty', NULL, 5, '[\"gap\"]', NULL, NULL);
        INSERT INTO items VALUES ('bed', 'a', NULL, NULL, NULL, 1, 2, NULL, NULL, NULL, 3, NULL, NULL, NULL, NULL);
        INSERT INTO npcs VALUES ('bo', 'Bo', 'empty', 'a', NULL, NULL, 2, NULL, NULL, NULL, NULL, NULL);
        SELECT conditions FROM blocks, chains;";
    let sheet = "npc,time,location\nann,midnight-noon,a\nann,noon - 6pm,a\n";
    let town = exported(&Project::new(&[("1_old.sql", sql), ("days.csv", sheet)]));
    assert_eq!(town["links"], json!([{"from": "a", "to": "b", "minutes": 7, "one_way": true}]));
    assert_eq!(
        [&town["items"][0]["slots"], &town["npcs"][0]["speed"], &town["schedules"][0]["jitter_minutes"]],
        [3, 2, 5]
    );
    assert_eq!(column(&town["schedules"][1]["blocks"], "end"), ["12:00", "18:00"]);
}

#[test]
fn a_dry_run_finds_those_who_answer_each_others_counts_and_errands_without_a_road() {
    let day = |id: &str, other: &str| {
        let rest = json!({"start": "00:00", "end": "24:00", "activity": "idle", "location": "inn"});
        let visit = json!({"start": "08:00", "end": "12:00", "activity": "idle", "location": "mill", "when": {"facts": {other: 0}}});
        json!({"id": id, "blocks": [rest, visit]})
    };
    let mut town = json!({
        "facts": (["a", "z"].map(|id| json!({"id": id, "counts": {"location": "mill", "npcs": [id]}}))),
        "links": [{"from": "inn", "to": "mill", "minutes": 5}],
        "schedules": [day("a", "z"), day("z", "a")],
        "npcs": (["a", "z"].map(|id| json!({"id": id, "schedule": id}))),
    });
    let check = |town: &Value| Project::new(&[("town.json", &town.to_string())]).run("check seeds");
    check(&town).expect(0, "warning[count_feeds_itself]").expect(0, "goes back and forth");
    town["npcs"].as_array_mut().unwrap().pop();
    town["facts"][1] = json!({"id": "z", "default": 0});
    town["chains"] =
        json!([{"id": "c", "actions": [{"action": "idle", "location": "yard", "consumes": {"name": "coal"}}]}]);
    (town["schedules"][0]["blocks"][1]["chain"], town["schedules"][0]["allow"]) = (json!("c"), json!(["never_made"]));
    check(&town).expect(0, "no route to `yard`");
}

#[test]
fn a_diff_names_those_whom_a_festival_or_a_move_touches() {
    let project = Project::new(&[]);
    let town = |fair: Value, moves: Value| {
        let day = json!({"id": "day", "blocks": [{"start": "00:00", "end": "24:00", "activity": "idle", "location": "@home"}]});
        let dance = json!({"start": "10:00", "end": "12:00", "activity": "idle", "location": "green", "when": {"chance": 0.01}});
        let npcs = json!([{"id": "mob", "count": 5, "schedule": "day", "home": "a"}, {"id": "rose", "schedule": "day", "home": "a", "moves": moves}]);
        json!({"schedules": [day, {"id": "fair", "for": {"npcs": fair}, "blocks": [dance]}], "npcs": npcs}).to_string()
    };
    project.write("old.json", town(json!(["mob-1"]), json!([])));
    project.write("new.json", town(json!(["mob-1", "mob-3"]), json!([{"when": {"seasons": ["jun"]}, "home": "b"}])));
    let run = project.run("diff old.json new.json").expect(0, "The day of 2 NPCs changes").expect(0, "\nmob-3\n");
    run.expect(0, "with seed ")
        .expect(0, "was idle at a, now idle at green")
        .expect(0, "2001-06-01")
        .expect(0, "now idle at b");
}

#[test]
fn the_sample_towns_stocks_neither_run_away_nor_stay_empty_in_a_year() {
    let project = Project::new(&[]);
    project.run("build --demo --out town.pack").expect(0, "");
    let town = townclock::Town::from_pack(project.read("town.pack")).unwrap();
    let mut world = townclock::World::new(&town, Default::default(), 0).unwrap();
    let mut levels: BTreeMap<String, Vec<u32>> = BTreeMap::new();
    for hour in 1..=112 * 24 {
        world.advance(hour * HOUR, Vec::new()).unwrap();
        for (fact, value) in world.facts().filter(|(fact, _)| fact.contains('_') && *fact != "river_high") {
            levels.entry(fact.to_string()).or_default().push(value.parse().unwrap());
        }
    }
    assert_eq!(levels.len(), 7);
    for (stock, levels) in levels {
        assert!(levels.iter().all(|level| *level <= 5), "{stock} runs away");
        for week in levels.chunks(7 * 24) {
            assert!(
                week.iter().any(|level| *level > 0) && week.iter().any(|level| *level != week[0]),
                "{stock} stands still"
            );
        }
    }
}

#[test]
fn get_npc_says_which_duty_was_chosen_and_why_the_others_were_not() {
    let project = Project::new(&[]);
    let server = project.serve_demo();
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let inputs = json!([{"despawn": {"npcId": "col"}}]);
    server.call("Advance", json!({"worldId": "w", "inputs": inputs})).unwrap();
    server.call("Advance", json!({"worldId": "w", "toTime": 17 * HOUR})).unwrap();
    drop(server);
    let brann = project.serve_demo().call("GetNpc", json!({"worldId": "w", "npcId": "brann"})).unwrap()["npc"].take();
    assert_eq!(brann["doing"]["dutyId"], "sweep");
    assert_eq!(
        column(&brann["duties"], "verdict"),
        ["DUTY_VERDICT_UNMET", "DUTY_VERDICT_UNMET", "DUTY_VERDICT_CHOSEN"]
    );
    assert_eq!(brann["duties"][0]["facts"], json!({"forge_ore": "0", "forge_horseshoes": "0"}));
}
