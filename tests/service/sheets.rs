//! Sheets as spreadsheets save them, and exports that load back.

use serde_json::{Value, json};

use crate::support::*;

const CLEAN: &str = "npc,start,end,activity,location,interaction_tag,days\n\
                     Søren,06:30,18:00,work,crème,Vat,mon|tue|wed\n\
                     Søren,18:00,06:30,sleep,loft,Bed,\n";

fn exported(project: &Project, path: &str) -> Value {
    project.run(&format!("export {path}")).expect(0, "").json()
}

fn content_of(sheet: impl AsRef<[u8]>) -> Value {
    let project = Project::new(&[]);
    project.write("seeds/days.csv", sheet);
    exported(&project, "seeds")
}

#[test]
fn an_ordinary_sheet_means_the_same_as_a_clean_one() {
    let tabbed = CLEAN.replace(',', "\t").replace('\n', "\r\n");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let sheets: [Vec<u8>; 9] = [
        CLEAN.replace(',', ";").replace(":30", ":30:00").replace('\n', "\r\n").chars().map(|letter| letter as u8).collect(),
        utf16(&format!("\u{feff}{tabbed}"), u16::to_le_bytes),
        utf16(&tabbed, u16::to_be_bytes),
        format!("sep=;\r{}", CLEAN.replace(',', ";").replace('\n', "\r").trim_end()).into(),
        "\u{feff}The dairy, spring draft,,\n,,\n\nNPC , Start Time,End Time (HH:MM),Activity,Location,Interaction Tag,Days,,\n# mornings\n\
         Søren\u{a0},6:30\u{202f}AM,6pm, WORK,cre\u{300}me,Vat,Mon–Wed\n\n\"Søren\",6 p.m.,6.30am,Sleep,loft,Bed,All\n,,,\n".into(),
        "npc_id;location_id;start_hour;end_hour;activity;tag;days\nSøren;crème;6,5;18;work;Vat;Monday, Tues., wed\nSøren;loft;18;6,5;sleep;Bed;any".into(),
        "npc|start_minute|end_minute|activity|location|tag|days\nSøren|390|1080|work|crème|Vat|mon..wed\nSøren|1080|390|sleep|loft|Bed|\n".into(),
        "npc,start_hour,start_minute,time_end,activity,where,tag,days\nSøren,6,30,18h,work,crème,Vat,\"mon,tue,wed\"\nSøren,18,0,６時３０分,sleep,loft,Bed".into(),
        format!("{CLEAN}{}", CLEAN.lines().next().unwrap()).into(),
    ];
    let clean = content_of(CLEAN);
    assert_eq!(clean["schedules"][0]["blocks"][0]["when"]["days"], json!(["mon", "tue", "wed"]));
    for sheet in sheets {
        assert_eq!(content_of(&sheet), clean, "{}", String::from_utf8_lossy(&sheet));
    }
}

#[test]
fn a_sheet_that_is_not_unicode_shows_how_a_name_was_read() {
    use encoding_rs::{MACINTOSH, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252, WINDOWS_1257};
    for (encoding, name, place, is_read_rightly) in [
        (WINDOWS_1251, "Мария Ивановна", "большая мельница", true),
        (WINDOWS_1252, "Søren", "crème", true),
        (SHIFT_JIS, "かじやのさくら", "むらのひろば", true),
        (MACINTOSH, "María", "montaña", false),
        (WINDOWS_1257, "Rūta", "kalvė", false),
    ] {
        let (sheet, project) =
            (format!("location;npc;start;end;activity\n{place};{name};00:00;24:00;idle\n"), Project::new(&[]));
        project.write("seeds/days.csv", encoding.encode(&sheet).0);
        let content = exported(&project, "seeds");
        let shown = format!("which gives `{}`", content["npcs"][0]["id"].as_str().unwrap());
        project
            .run("check seeds --deny-warnings")
            .expect(1, "guessed_encoding")
            .expect(1, &shown)
            .expect(1, "CSV UTF-8");
        assert!(!is_read_rightly || content == content_of(sheet), "{name}");
    }
    let project = Project::new(&[]);
    project.write("seeds/days.csv", CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert!(!column(&project.issues("seeds").into(), "code").contains(&"guessed_encoding".to_owned()));
}

#[test]
fn cells_are_read_by_the_calendar_and_facts_of_any_file() {
    let town = json!({
        "calendar": {"weekdays": ["moon-day", "star", "sun"], "seasons": [{"id": "Thaw", "days": 30}]}, "activities": [{"id": "pray", "like": "idle"}],
        "facts": [{"id": "sky", "default": "sun", "values": ["sun", "rain"]}, {"id": "hearts", "default": 0}, {"id": "met", "default": false}, {"id": "code", "default": "0"}],
    });
    let sheet = "schedule;start;activity;location;days;seasons;dates;every;fact:sky;fact:hearts;fact:met;fact:code;meta:Line;x;y;arrive_by\n\
                 s;08:00;Pray;'@home;sun-Moon-Day;thaw;1-3|15;10+2;not Rain;>=0,5;WAHR;007;\"a; \"\"b\"\"\";1,5;-2;x\n";
    let expected = json!({
        "id": "pray-0800", "start": "08:00", "activity": "pray", "location": "@home", "arrive_by": true, "position": [1.5, -2], "meta": {"Line": "a; \"b\""},
        "when": {"days": ["sun", "moon-day"], "seasons": ["Thaw"], "dates": [1, 2, 3, 15], "every": {"days": 10, "offset": 2},
                 "facts": {"sky": {"not": "rain"}, "hearts": {"min": 0.5}, "met": true, "code": "007"}},
    });
    for (sheet_name, town_name) in
        [("a.csv", "z.json"), ("a.csv", "1_town.json"), ("1_a.csv", "2_town.json"), ("1_a.csv", "z.json")]
    {
        let project = Project::new(&[(sheet_name, sheet), (town_name, &town.to_string())]);
        assert_eq!(exported(&project, "seeds")["schedules"][0]["blocks"][0], expected, "{sheet_name} {town_name}");
    }
}

#[test]
fn what_is_ambiguous_or_would_be_dropped_gets_one_message_with_its_cell() {
    let head = "npc,start,end,activity,location";
    for (sheet, line, words) in [
        (format!("{head}\nada,360,20:00,idle,a\nada,720,21:00,idle,a"), 2, "cell B2: `360` is a bare number"),
        (format!("{head}\nada,08:00,8.30,idle,a"), 2, "`end_hour` for 7.5"),
        (format!("{head}\n\nada,08:00,25:61,idle,a"), 3, "cell C3: `25:61` is not a time"),
        (
            format!("{head},Mood\nada,08:00,,idle,a,hi"),
            1,
            "If it is a fact, head it `fact:Mood`. Only if it should have no effect on the town, head it `#Mood`",
        ),
        ("npc,strat,end,activity,location\nada,08:00,,idle,a".into(), 1, "did you mean `start`?"),
        ("npc,start,end,activity\nada,08:00,,idle".into(), 1, "no column `location`"),
        (format!("{head},from\nada,08:00,,idle,a,09:00"), 1, "says the same as `start`"),
        (format!("{head},days\nada,08:00,,idle,a,mon,tue"), 2, "cell G2: `tue` is in a column without a heading"),
        (format!("{head},days\nada,08:00,,idle,a,mon|tus"), 2, "cell F2: there is no weekday `tus`"),
        (format!("{head}\nada,08:00,,idle,a\n,09:00,,idle,a"), 3, "cell A3: this row does not say whose it is"),
        (format!("{head}\nada,08:00,,idle,a\nWeekend"), 3, "start the cell with `#`"),
        (format!("{head}\nada,08:00,,idle,"), 2, "cell E2"),
        (format!("{head},meta:x\nada,08:00,,idle,a,\"hi\nada,09:00,,idle,a,"), 2, "cell F2: its opening quote"),
        (format!("{head},priority\nada,08:00,09:00,idle,a,\"1,000\""), 2, "decimal comma or a thousands one"),
        (format!("{head},fact:x\nada,08:00,,idle,a,\"0,5\""), 2, "write `0.5` for one number, or `0|5` for two"),
        (format!("{head},jitter\nada,08:00,,idle,a,5\nada,09:00,,idle,a,6"), 3, "another value"),
        (format!("ada,07:00,08:00,idle,a\n{head}\nada,08:00,,idle,a"), 1, "above the headings"),
        ("ada,07:00,08:00,idle,a".into(), 1, "no row of headings"),
        (String::new(), 1, "no row of headings"),
        ("PK\u{3}\u{4}".into(), 0, "workbook"),
    ] {
        for name in ["days.csv", "1_days.csv"] {
            let issues = Project::new(&[(name, &sheet)]).issues("seeds");
            let said = format!("{}; {}", issues[0]["message"].as_str().unwrap(), issues[0]["hint"].as_str().unwrap());
            assert!(
                issues.len() == 1 && issues[0]["line"] == line && said.contains(words),
                "{name} {sheet}: {issues:#?}"
            );
        }
    }
}

#[test]
fn a_sheet_declares_an_npc_only_if_nothing_else_does() {
    let people = r#"{"npcs": [{"id": "Søren", "home": "loft"}]}"#;
    for names in [
        ["a.csv", "b.json"],
        ["a.csv", "1_b.json"],
        ["1_a.csv", "b.json"],
        ["1_a.csv", "2_b.json"],
        ["2_a.csv", "1_b.json"],
    ] {
        let project = Project::new(&[(names[0], CLEAN), (names[1], people)]);
        assert_eq!(
            exported(&project, "seeds")["npcs"],
            json!([{"id": "Søren", "schedule": "Søren", "home": "loft"}]),
            "{names:?}"
        );
    }
}

#[test]
fn every_export_loads_back_to_the_same_content_and_its_text_stays_text() {
    let nasty =
        ["=SUM(A1)", "+1", "-x", "'=quoted", "a'); DROP TABLE npcs; --", "a|b, c", "all", "#", "\"q\"", "3-5", "not x"];
    let block = |(index, text): (usize, &&str)| {
        json!({
            "id": text, "start": "08:00", "end": "09:00", "priority": -(index as i64), "activity": "idle", "location_choices": [text, "@home"],
            "animation_tag": format!(" {text}\r\n"), "meta": {*text: text, "": "", "multi": "a\nb"}, "when": {"days": [text], "facts": {"word": text}},
        })
    };
    let content = json!({
        "calendar": {"weekdays": nasty}, "facts": [{"id": "word", "default": "7"}], "npcs": [{"id": "n", "name": "a\u{0}b\r\n'"}],
        "schedules": [{"id": "=s", "blocks": nasty.iter().enumerate().map(block).collect::<Vec<_>>()}, {"id": "#empty", "blocks": []}],
    });
    let project = Project::new(&[]);
    project.write("nasty.json", content.to_string());
    project.write("every_key.json", EVERY_KEY);
    for (index, path) in ["nasty.json", "every_key.json", "--demo"].into_iter().enumerate() {
        for format in ["json", "csv", "sql"] {
            project.run(&format!("export {path} --format {format} --out {format}{index}")).expect(0, "created");
            assert_eq!(exported(&project, &format!("{format}{index}")), exported(&project, path), "{path} as {format}");
        }
    }
    let sheet = project.read("csv0/schedules.csv");
    for row in csv::Reader::from_reader(&sheet[..]).records() {
        assert!(row.unwrap().iter().all(|cell| !cell.starts_with(['=', '+', '-', '@']) || cell.parse::<i64>().is_ok()));
    }
    project.run("export nasty.json --format csv --out csv0").expect(2, "is there already");
    project.run("export nasty.json --format csv").expect(0, "holds only the schedules");
}
