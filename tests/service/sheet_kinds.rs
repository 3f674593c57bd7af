//! Each kind of sheet, and sheets as people write them.

use serde_json::{Value, json};

use crate::support::*;

fn content(seeds: &[(&str, &str)]) -> Value {
    Project::new(seeds).run("export seeds").expect(0, "").json()
}

/// Each as `code: message; hint`.
fn said(seeds: &[(&str, &str)]) -> Vec<String> {
    Project::new(seeds).said("seeds")
}

#[track_caller]
fn only(seeds: &[(&str, &str)], words: &str) {
    let said = said(seeds);
    assert!(said.len() == 1 && said[0].contains(words), "wanted {words:?}, got {said:#?}");
}

/// Of the first schedule, each as `days start-end activity location`.
fn blocks(sheet: &str) -> Vec<String> {
    let line = |block: &Value| {
        let text = |key: &str| block[key].as_str().unwrap_or("");
        let day = block["when"]["days"][0].as_str().unwrap_or("");
        format!("{day} {}-{} {} {}", text("start"), text("end"), text("activity"), text("location")).trim().to_owned()
    };
    content(&[("s.csv", sheet)])["schedules"][0]["blocks"].as_array().unwrap().iter().map(line).collect()
}

pub const TOWN: [(&str, &str); 11] = [
    (
        "Schedules",
        "Schedule,Start,End,Activity,Location,Tag,Chain,Seasons,fact:sky\nday,0:00,24:00,Idle,@home,,,,\nday,9am,5pm,Fish,pier,,cast,thaw-Heat,not Rain",
    ),
    ("Grid", "Who,06:00,12:00,22:00\nbo,hut,pier,sleep at hut (Bed)"),
    (
        "People",
        "Id,Name,Schedule,Home,Count,place:Haunt,Fact:Sky,fact:met,Needs,Notes\nada,Ada L,day,hut,2,pier,RAIN,yes,rest,hi\nbo,,,hut,,,,,,",
    ),
    (
        "Places",
        "Id,Name,X,Y,Hours\nhut,The Hut,0,0,\npier,,\"1,5\",-2,\"Mon-Tue 9:00-12:00, 1pm to 11pm; wed 09:00-01:00\"",
    ),
    ("Roads", "From,To,Minutes,One way,Days\nhut,pier,5,no,all"),
    ("Furniture", "Id,Location,Tags,Slots,Seats,Owner\nbed,hut,\"Bed, Soft\",,4,\nnet,pier,Net,3,,bo"),
    ("Facts", "Id,Default,Values\nsky,Sun,sun|rain\nmet,FALSE,\nhearts,0,\nact,1,1|2"),
    ("Activities", "Id,Like,Tag\nfish,Work,Net"),
    ("Chains", "Chain,Otherwise,Action,Item tag,Seconds,Output\ncast,,Locate,Net,60,\ncast,,idle,,5,cod"),
    (
        "Needs",
        "Need,Drain per hour,Activity,Location,Tag,Restore per hour\nrest,1,sleep,@home,Bed,20\nrest,,idle,@home,,5",
    ),
    ("Seasons", "Season,Days\nthaw,10\nheat,20"),
];
pub const SETTINGS: (&str, &str) =
    ("Settings", "Setting,Value\nWeekdays,\"mon, tue, wed\"\nTime scale,30\nunits_per_metre,2");

pub fn the_town() -> Value {
    let files: Vec<_> = TOWN.iter().chain([&SETTINGS]).map(|(name, text)| (format!("{name}.csv"), *text)).collect();
    content(&files.iter().map(|(name, text)| (name.as_str(), *text)).collect::<Vec<_>>())
}

#[test]
fn a_town_needs_no_json() {
    let mut town = the_town();
    let schedules = town.as_object_mut().unwrap().shift_remove("schedules").unwrap();
    let mon_tue = json!({"days": ["mon", "tue"]});
    let expected = json!({
        "format": 1, "units_per_metre": 2,
        "calendar": {"weekdays": ["mon", "tue", "wed"], "seasons": [{"id": "thaw", "days": 10}, {"id": "heat", "days": 20}], "time_scale": 30},
        "facts": [{"id": "sky", "default": "sun", "values": ["sun", "rain"]}, {"id": "met", "default": false}, {"id": "hearts", "default": 0},
                  {"id": "act", "default": "1", "values": ["1", "2"]}],
        "locations": [{"id": "hut", "name": "The Hut", "position": [0, 0]}, {"id": "pier", "position": [1.5, -2], "hours": [
            {"start": "09:00", "end": "12:00", "when": mon_tue}, {"start": "13:00", "end": "23:00", "when": mon_tue},
            {"start": "09:00", "end": "01:00", "when": {"days": ["wed"]}}]}],
        "links": [{"from": "hut", "to": "pier", "minutes": 5, "one_way": false}],
        "items": [{"id": "bed", "location": "hut", "tags": ["Bed", "Soft"], "seats": 4},
                  {"id": "net", "location": "pier", "tags": ["Net"], "slots": 3, "owner": {"npc": "bo"}}],
        "activities": [{"id": "fish", "like": "work", "interaction_tag": "Net"}],
        "chains": [{"id": "cast", "actions": [{"action": "locate", "item": {"tag": "Net"}, "endpoint": {"duration_seconds": 60}},
                                              {"action": "idle", "endpoint": {"duration_seconds": 5}, "output": {"name": "cod"}}]}],
        "needs": [{"id": "rest", "drain_per_hour": 1, "met_by": [
            {"activity": "sleep", "location": "@home", "interaction_tag": "Bed", "restore_per_hour": 20},
            {"activity": "idle", "location": "@home", "restore_per_hour": 5}]}],
        "npcs": [{"id": "ada", "name": "Ada L", "count": 2, "schedule": "day", "home": "hut", "places": {"Haunt": "pier"}, "needs": ["rest"],
                  "facts": {"sky": "rain", "met": true}}, {"id": "bo", "schedule": "bo", "home": "hut"}],
    });
    assert_eq!(town, expected);
    assert_eq!(
        schedules[1]["blocks"][1]["when"],
        json!({"seasons": ["thaw", "heat"], "facts": {"sky": {"not": "rain"}}})
    );
    assert_eq!(schedules[0]["blocks"][2]["interaction_tag"], "Bed");
}

#[test]
fn numbered_sheets_give_the_same_town_also_when_applied_one_by_one() {
    let (project, mut expected) = (Project::new(&[]), the_town());
    let order = [10, 11, 6, 7, 3, 4, 8, 9, 1, 0, 2, 5];
    for (number, index) in order.into_iter().enumerate() {
        let (name, text) = TOWN.get(index).unwrap_or(&SETTINGS);
        project.seed(&format!("{number}_{name}.csv"), text);
        // Between these two, the schedules are given no NPC that has their places.
        if ![1, 0].contains(&index) {
            project.migrate().expect(0, "applied");
        }
    }
    expected["npcs"].as_array_mut().unwrap().reverse();
    for path in ["seeds", "town.db"] {
        assert_eq!(project.run(&format!("export {path}")).expect(0, "").json(), expected, "{path}");
    }
    // The roster's rows declare their NPCs, and do not give way as those of a sheet of blocks do.
    project.seed("more.json", r#"{"npcs": [{"id": "bo"}]}"#);
    project.migrate().expect(1, "duplicate_id");
}

#[test]
fn a_setting_may_be_in_several_sheets_but_each_key_only_once() {
    let seasons = ("seasons.csv", "season,days\nwet,3");
    only(
        &[seasons, ("a.json", r#"{"calendar": {"seasons": [{"id": "x", "days": 1}]}}"#)],
        "`seasons` is given twice; the other is in `a.json`",
    );
    only(&[seasons, ("settings.csv", "setting,value\nweekdays,a|a")], "cell B2");
    assert_eq!(said(&[("1_seasons.csv", seasons.1), ("a.json", r#"{"calendar": {"time_scale": 2}}"#)]), [""; 0]);
    only(
        &[("settings.csv", "setting,value\ntime scal,3")],
        "cell A2: there is no setting `time scal`; did you mean `time_scale`?",
    );
    only(&[("settings.csv", "setting,value\ntime_scale,3\nTime Scale,4")], "cell A3: `Time Scale` is set twice");
}

#[test]
fn the_headings_tell_the_kind_or_else_the_name() {
    let roster = "id,Name,Schedule,Home,Work,Count\nbrom,Brom the Smith,,hut,forge,";
    assert_eq!(
        content(&[("x.csv", roster)])["npcs"][0],
        json!({"id": "brom", "name": "Brom the Smith", "home": "hut", "work": "forge"})
    );
    assert_eq!(content(&[("npcs.csv", "npc,start,location\nada,06:00,hut")])["schedules"][0]["id"], "ada");
    assert_eq!(content(&[("town-places.csv", "id,name\na,A")])["locations"][0]["name"], "A");
    assert_eq!(
        content(&[("Places.csv", "My places\n\nName\nhut\ninn")])["locations"],
        json!([{"id": "hut"}, {"id": "inn"}])
    );
    only(&[("x.csv", "id,name\na,A")], "fit more than one kind of sheet: `NPCs`, `Locations`");
    only(&[("x.csv", "Wer,Wann,Wo\nada,06:00,hut")], "the headings `Wer`, `Wann`, `Wo` are not those of any kind");
    only(&[("links.csv", "a,b,5\nfrom,to,minutes\nb,c,5")], "cell A1: this row is above the headings");
}

#[test]
fn no_row_is_lost_or_made_up_in_silence() {
    for (name, sheet, words) in [
        (
            "map.csv",
            "from,to,minutes\nmill,inn,45\n\nid,name,x,y,hours\nmill,Mill,0,0",
            "cell A1: this row is above the headings, and is skipped with the table",
        ),
        (
            "npcs.csv",
            "ada,Ada,hut\nid,name,home,work,count\nzed,Zed,hut",
            "cell A1: this row is above the headings, and is skipped, although it looks like data",
        ),
        (
            "facts.csv",
            "id,default\nrain,no\n\nsetting,value\ntime_scale,60",
            "cell A4: this row has the headings of a second table",
        ),
        (
            "places.csv",
            "id,name\ninn,The Inn\nHouses to add later\nhut",
            "cell A3: `Houses to add later` is read as an id",
        ),
        ("grid.csv", "Saturday\nnpc,06:00,18:00\nada,hut,inn", "so its weekday has no effect"),
        ("links.csv", "from,to,Wait for it?\na,b,yes", "did you mean `wait`?"),
        ("links.csv", "from,to,Timetable\na,b,9:00-10:00", "the headings left are `minutes`, `one_way`, `hours`"),
        ("s.csv", "Name,schedule,start,location\nada,s,00:00,a", "head it `npc` if it holds NPCs"),
    ] {
        only(&[(name, sheet)], words);
    }
    assert_eq!(blocks("notes,npc,start,location\n# 1 shift,ada,06:00,hut"), ["06:00- idle hut"]);
    let roster = content(&[("npcs.csv", "id,home,work,count\nada,hut,-,\nTotal people,,,6")]);
    assert_eq!(roster["npcs"], json!([{"id": "ada", "home": "hut"}]));
    let desk = ("t.json", r#"{"activities": [{"id": "work", "interaction_tag": "Desk"}]}"#);
    assert_eq!(said(&[("villagers.csv", "schedule,start,activity,location\nvillager,8:00,work,home"), desk]), [""; 0]);
    let hours = |cell: &str| content(&[("places.csv", &format!("id,open\na,{cell}"))]);
    assert_eq!(hours("9:00-17:00 (Mon-Sat)"), hours("mon-sat 9:00-17:00; sun closed"));
    let misnamed = [("npcs.csv", "id,home,schedule\ngran,hut,Gran"), ("s.csv", "npc,start,location\nGran,00:00,@home")];
    only(
        &misnamed,
        "NPC `Gran` has no place `@home`, where block `idle-0000` of schedule `Gran` happens; did you mean `gran`?",
    );
}

#[test]
fn headings_have_their_usual_synonyms() {
    for sheet in [
        "npc,time,location,activity\nada,06:00,hut,idle",
        "npc,Hour,location,activity\nada,6,hut,idle",
        "CharacterID,Hour,Minute,AreaID,Action\nada,6,0,hut,idle",
        "Name,start_hhmm,area_id,action_type\nada,0600,hut,idle",
        "npc,start,location\nada,06:00,hut",
        "#,npc,start,location,Notes,Comment (old),#todo\n1,ada,06:00,hut,#REF!,b,c\n2,,,,only a note",
        "npc,start,location,priority,Arrive by\nada,06:00,hut,,\n,,,,FALSE\nTotal:,06:00,,3,",
    ] {
        assert_eq!(blocks(sheet), ["06:00- idle hut"], "{sheet}");
    }
    assert_eq!(blocks("npc,Time,Where\nada,6am – 13:30,hut"), ["06:00-13:30 idle hut"]);
    let spot = content(&[("s.csv", "npc,start,location,pos_x,pos_y\nada,06:00,hut,1,2")]);
    assert_eq!(spot["schedules"][0]["blocks"][0]["position"], json!([1, 2]));
    only(
        &[("s.csv", "npc,activity,priority\nada,idle,1")],
        "no column `start`, and no column `location` or `location_choices`",
    );
    only(&[("s.csv", "npc,start,duration,location\nada,06:00,60,hut")], "give the time that it ends under `end`");
}

#[test]
fn a_released_sheet_keeps_its_meaning_and_is_warned_of() {
    let day = |heading: &str, times: [&str; 2]| {
        format!("npc,{heading},activity,location\nada,{},idle,a\nada,{},idle,b", times[0], times[1])
    };
    assert_eq!(blocks(&day("start_hhmm", ["0715", "2030"])), ["07:15- idle a", "20:30- idle b"]);
    assert_eq!(blocks(&day("start_minute", ["0715", "0830"])), ["11:55- idle a", "13:50- idle b"]);
    only(&[("s.csv", &day("start", ["0715", "0830"]))], "`start_hhmm` for 0730");
    only(&[("s.csv", &day("start_hhmm", ["7", "0830"]))], "could be an hour, or minutes after midnight");
    only(&[("s.csv", &day("start_hhmm", ["0775", "0830"]))], "`0775` is not a time");
    for times in [["0715", "0830"], ["715", "1100"], ["610", "2030"]] {
        only(
            &[("s.csv", &day("start_minute", times))],
            "ambiguous_cell: cell B1: this column is read as minutes after midnight",
        );
    }
    assert_eq!(said(&[("s.csv", &day("start_minute", ["600", "1230"]))]), [""; 0]);

    let marked = "npc,start,activity,location,#end\nada,00:00,idle,a,24:00";
    assert_eq!(blocks(marked), ["00:00-24:00 idle a"]);
    only(&[("s.csv", marked)], "the column `#end` is read, although it starts with `#`");

    let pair = |heading: &str| format!("{heading},start,activity,location\n\"ada, bo\",00:00,idle,a");
    assert_eq!(column(&content(&[("s.csv", &pair("npcs"))])["npcs"], "schedule"), ["ada", "bo"]);
    for heading in ["npc", "NPC(s)"] {
        assert_eq!(column(&content(&[("s.csv", &pair(heading))])["npcs"], "id"), ["ada, bo"]);
        only(&[("s.csv", &pair(heading))], "`ada, bo` is read as the id of one NPC; head the column `npcs`");
    }
}

#[test]
fn a_grid_cell_lasts_until_the_next_column() {
    assert_eq!(
        blocks("npc,06:00,07:00,08:00,09:00\nada,hut,mill,mill,travel at inn"),
        ["06:00-07:00 idle hut", "07:00-09:00 idle mill", "09:00-06:00 travel inn"]
    );
    assert_eq!(blocks(",6am,noon,10pm,01:00\nada,hut,mill,,hut"), ["12:00-22:00 idle mill", "01:00-12:00 idle hut"]);
    assert_eq!(blocks("npc,06:00,18:00\nada,hut,hut"), ["00:00-24:00 idle hut"]);
    assert_eq!(
        blocks("npc,days,06:00,22:00,02:00\nada,sat,hut,inn,hut"),
        ["sat 06:00-22:00 idle hut", "sat 22:00-02:00 idle inn", "sat 26:00-30:00 idle hut"]
    );
    let week = blocks("npc,Fri 08:00,Fri 20:00,Sat 08:00,Mon 08:00\nada,mill,hut,fair,mill");
    let expected = [
        "fri 20:00-08:00 idle hut",
        "sat 08:00-24:00 idle fair",
        "sun 00:00-24:00 idle fair",
        "mon 00:00-08:00 idle fair",
        "mon 08:00-24:00 idle mill",
        "tue 00:00-24:00 idle mill",
        "wed 00:00-24:00 idle mill",
        "thu 00:00-24:00 idle mill",
        "fri 00:00-20:00 idle mill",
    ];
    assert_eq!(week, expected);
    assert_eq!(said(&[("s.csv", "npc,days,00:00,12:00\nada,weekdays,hut,mill\nada,weekend,hut,inn")]), [""; 0]);
    for (headings, words) in [
        ("11:00,12:00,1:00", "cell D1: `1:00` is not later than the time before it"),
        ("00:00,12:00,24:00", "cell D1: `24:00` is a day or more after the first"),
        ("6,7,8", "cell B1: `6` is a bare number"),
        ("mon 06:00,07:00,08:00", "give every time a weekday, or none"),
        ("weekdays 06:00,sat 07:00,sun 08:00", "unclear which days"),
    ] {
        only(&[("s.csv", &format!("npc,{headings}\nada,a,b,c"))], words);
    }
    let shuffled = "npc,18:00,06:00,22:00,12:00\nada,inn,hut,loft,travel\u{a0}At mill";
    assert_eq!(blocks(shuffled)[..2], ["06:00-12:00 idle hut", "12:00-18:00 travel mill"]);
    only(&[("s.csv", shuffled)], "ambiguous_cell: cell D1: `22:00` is a day or more after the first");
    assert_eq!(blocks("npc,06:00,12:00\nada,travel @ inn,-"), ["06:00-12:00 travel inn"]);
    only(
        &[("s.csv", "npc,06:00,22:00\nada,hut,sleep at hut")],
        "cell C2: block `sleep-2200` does not say which object to use for `sleep`; name the tag",
    );
}

#[test]
fn each_cause_has_one_message_in_a_designers_words() {
    let head = "npc,start,end,activity,location";
    let places = (
        "t.json",
        r#"{"locations": [{"id": "a"}, {"id": "tavern", "name": "The Drowned Rat"}], "npcs": [{"id": "brom", "name": "Brom the Smith"}]}"#,
    );
    let seasons = ("t.csv", "season,days\nspring,28\nsummer,28\nautumn,28");
    let errors = |seeds: &[(&str, &str)], words: &str| {
        let errors: Vec<String> = said(seeds).into_iter().filter(|it| !it.starts_with("no_schedule")).collect();
        assert!(errors.len() == 1 && errors[0].contains(words), "wanted {words:?}, got {errors:#?}");
    };
    for (rows, words) in [
        (
            "\nann,00:00,24:00,idle,a\n,12:00,13:00,idle,a\n,14:00,15:00,idle,a",
            "cell A3: this row does not say whose it is (likewise A4); repeat",
        ),
        ("\nann,,24:00,idle,a", "cell B2: this row has no `start`; fill in `start`"),
        ("\nann,00:00,24:00,idle,The Drowned Rat", "that is a display name; write its id, `tavern`"),
        (",tag,with\nann,00:00,24:00,visit,a,Seat,Brom the Smith", "write its id, `brom`"),
        (
            "\nann,00:00,12:00,fishing,a\nann,12:00,24:00,mending nets,a",
            "there is no activity `fishing` (likewise D3 `mending nets`)",
        ),
        (
            "\nann,00:00,24:00,fishing,a",
            "or declare it in a sheet `Activities`, with the headings `id,like,interaction_tag`",
        ),
        (",season\nann,00:00,24:00,idle,a,spring", "declare all the seasons of your own year in a sheet `Seasons`"),
        (",fact:sky\nann,00:00,12:00,idle,a,x\nann,12:00,24:00,idle,a,y", "cell F1: there is no fact `sky`;"),
        ("\n#REF!,00:00,24:00,idle,a", "cell A2: `#REF!` is a spreadsheet's error"),
    ] {
        errors(&[("s.csv", &format!("{head}{rows}")), places], words);
    }
    for range in ["spring-fall", "fall to Summer", "not fall"] {
        errors(
            &[("s.csv", &format!("{head},seasons\nann,00:00,24:00,idle,a,{range}")), seasons],
            "there is no season `fall`; use one of `spring`",
        );
    }
    let row_ids = "schedule_id,npc_id,start,activity,location\nada_morning,ada,06:00,idle,dock\nada_noon,ada,12:00,idle,inn\nada_evening,ada,18:00,idle,hut";
    errors(&[("s.csv", row_ids)], "if those name the rows, head that column `id`");
    assert_eq!(blocks(&row_ids.replace("schedule_id", "id")).len(), 3);
    errors(&[("places.csv", "id,x,y\na,1,1\n-----")], "cell A3: this row has nothing else");
    let split =
        [("chains.csv", "chain,action\ncast,idle\nCast,idle"), ("s.csv", "npc,start,location,chain\nann,00:00,a,cast")];
    errors(&split, "similar_ids: cell A3: chain `Cast` is very like `cast`");
    errors(&[("places.csv", "id,x,y\na,1,")], "cell B2: a position needs both `x` and `y`");
    errors(&[("places.csv", "id,hours\na,9-17")], "cell B2: `9-17` is not opening hours");
    errors(&[("chains.csv", "chain,action,item\na,locate,Net")], "say which part it is: `item:tag`, `item:name`");
}

#[test]
fn a_file_in_another_format_is_called_what_it_is() {
    let project = Project::new(&[]);
    for (name, text, words) in [
        ("day.yaml", "ada:\n  - start: \"06:30\"\n", "this is YAML, which townclock does not read"),
        ("day.tres", "[gd_resource type=\"Resource\" format=3]\n\n[resource]\nhour = 9\n", "this is a Godot resource"),
        ("patch.json", r#"{"Format": "2.0.0", "Changes": [{"Action": "EditData"}]}"#, "this is a Content Patcher file"),
    ] {
        project.write(name, text);
        project.run(&format!("check {name}")).expect(1, words).expect(1, "1 error");
    }
    project.write("town.yaml", SMITH);
    project.run("check town.yaml").expect(0, "no problems");
}

#[test]
fn a_subfolder_is_not_read_and_says_so() {
    let project = Project::new(&[("s.csv", "npc,start,location\nann,00:00,a")]);
    for (folder, file) in [("quests/act1", "q.csv"), ("#old", "q.csv"), (".git", "q.json"), ("art", "map.png")] {
        std::fs::create_dir_all(project.path(&format!("seeds/{folder}"))).unwrap();
        project.seed(&format!("{folder}/{file}"), "npc,start,location\nbob,00:00,nowhere");
    }
    let said = project.said("seeds");
    assert!(
        said.len() == 1
            && said[0].starts_with("no_effect: subfolders are not read, and this one holds `quests/act1/q.csv`"),
        "{said:?}"
    );
    assert_eq!(column(&project.run("export seeds").json()["npcs"], "id"), ["ann"]);
}
