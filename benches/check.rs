//! How long `townclock check` and `townclock diff` take on some content, and on ten times as much:
//! `cargo bench --bench check [-- PATH]`.
//!
//! With `--sheets` it times `check` on the same rows as CSV and as a workbook.
//!
//! Without a path it is the sample town. The copies share a calendar, needs, the facts that are no counts, and the
//! schedules that are for everyone. They have everything else to themselves.

#![allow(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark reports, and stops if it is wrong")]

use std::process::Command;
use std::time::Instant;

use rust_xlsxwriter::{Format, Workbook};
use serde_json::{Value, json};
use tempfile::TempDir;

const RUNS: usize = 7;
const COPIED: [&str; 7] = ["facts", "locations", "links", "items", "chains", "schedules", "npcs"];
/// Keys whose values name something that is copied.
const REFERENCES: [&str; 20] = [
    "location",
    "location_choices",
    "from",
    "to",
    "home",
    "work",
    "npc",
    "npcs",
    "schedules",
    "with",
    "schedule",
    "extend",
    "chain",
    "otherwise",
    "finally",
    "near",
    "far",
    "table",
    "item",
    "places",
];

fn townclock(arguments: &[&str]) -> Vec<u8> {
    let output = Command::new(env!("CARGO_BIN_EXE_townclock")).args(arguments).output().unwrap();
    assert!(
        output.status.success(),
        "{}{}",
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

fn rename(value: &mut Value, is_a_name: bool, copy: usize, counts: &[&Value]) {
    match value {
        Value::String(name) if is_a_name && !name.starts_with('@') => *name = format!("{name}~{copy}"),
        Value::Array(entries) => entries.iter_mut().for_each(|entry| rename(entry, is_a_name, copy, counts)),
        Value::Object(keys) => {
            for (key, value) in keys.iter_mut().filter(|(key, _)| !["meta", "waypoints"].contains(&key.as_str())) {
                match (key.as_str(), value) {
                    ("places", Value::Object(places)) => {
                        places.values_mut().for_each(|place| rename(place, true, copy, counts))
                    }
                    ("facts", Value::Object(tests)) => {
                        let name = |fact: String| {
                            if counts.iter().any(|it| **it == fact) { format!("{fact}~{copy}") } else { fact }
                        };
                        *tests = std::mem::take(tests).into_iter().map(|(fact, test)| (name(fact), test)).collect();
                    }
                    (key, value) => rename(value, REFERENCES.contains(&key), copy, counts),
                }
            }
        }
        _ => {}
    }
}

/// The first copy keeps its names, which the shared sections may use.
fn multiplied(content: &Value, copies: usize) -> Value {
    let (mut all, is_a_count) = (content.clone(), |fact: &Value| fact.get("counts").is_some());
    let counts = Vec::from_iter(
        content["facts"].as_array().into_iter().flatten().filter(|it| is_a_count(it)).map(|it| &it["id"]),
    );
    for (section, copy) in COPIED.into_iter().flat_map(|section| (1..copies).map(move |copy| (section, copy))) {
        for mut entity in content[section].as_array().cloned().unwrap_or_default() {
            if entity["for"] == "everyone" || (section == "facts" && !is_a_count(&entity)) {
                continue;
            }
            rename(&mut entity, false, copy, &counts);
            entity.get_mut("id").into_iter().for_each(|id| rename(id, true, copy, &counts));
            all[section].as_array_mut().unwrap().push(entity);
        }
    }
    // A road joins each copy to the one before.
    if let Some(end) = content["links"][0]["from"].as_str() {
        let name = |copy| if copy == 0 { end.to_owned() } else { format!("{end}~{copy}") };
        all["links"]
            .as_array_mut()
            .unwrap()
            .extend((1..copies).map(|copy| json!({"from": name(copy - 1), "to": name(copy), "minutes": 1})));
    }
    all
}

/// By an hour. A named time stays.
fn move_later(block: &mut Value) {
    for key in ["start", "end"] {
        if let Some((hours, minutes)) = block[key].as_str().and_then(|clock| clock.split_once(':'))
            && let Ok(hours) = hours.parse::<u32>()
        {
            block[key] = format!("{:02}:{minutes}", (hours + 1) % 48).into();
        }
    }
}

fn blocks(content: &mut Value) -> impl Iterator<Item = &mut Vec<Value>> {
    content["schedules"].as_array_mut().unwrap().iter_mut().filter_map(|schedule| schedule["blocks"].as_array_mut())
}

type Edit = fn(&mut Value);

const EDITS: [(&str, Edit); 4] = [
    ("one block moved", |town| move_later(&mut blocks(town).max_by_key(|blocks| blocks.len()).unwrap()[0])),
    ("a block of each schedule moved", |town| blocks(town).filter_map(|it| it.first_mut()).for_each(move_later)),
    ("every block moved", |town| blocks(town).flatten().for_each(move_later)),
    // No journey can be taken for granted.
    ("the time scale changed", |town| town["calendar"]["time_scale"] = 7.into()),
];

/// As a numbered seed, so that it goes through the tables too.
fn seed_folder(content: &Value) -> TempDir {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("1_town.json"), content.to_string()).unwrap();
    folder
}

/// Its seconds, and what it prints.
fn timed(command: &str, folders: &[&TempDir]) -> (f64, String) {
    let arguments: Vec<&str> =
        [command].into_iter().chain(folders.iter().map(|it| it.path().to_str().unwrap())).collect();
    let clock = Instant::now();
    let output = townclock(&arguments);
    (clock.elapsed().as_secs_f64(), String::from_utf8(output).unwrap())
}

fn median(mut runs: Vec<(f64, String)>) -> (f64, String) {
    runs.sort_by(|one, other| one.0.total_cmp(&other.0));
    runs.swap_remove(RUNS / 2)
}

/// Gives the seconds that `check` takes. The commands take turns, because a machine's speed drifts.
fn measure(content: &Value) -> f64 {
    let old = seed_folder(content);
    let mut checks = Vec::new();
    let mut diffs = EDITS.map(|(name, edit)| {
        let mut edited = content.clone();
        edit(&mut edited);
        (name, seed_folder(&edited), Vec::new())
    });
    for _ in 0..RUNS {
        checks.push(timed("check", &[&old]));
        diffs.iter_mut().for_each(|(_, new, runs)| runs.push(timed("diff", &[&old, new])));
    }
    let (to_check, output) = median(checks);
    println!("{to_check:.3} s  check: {}", output.lines().last().unwrap().rsplit_once(": ").unwrap().1);
    for (name, _, runs) in diffs {
        let (seconds, output) = median(runs);
        let verdict = output.split('.').next().unwrap();
        println!("{seconds:.3} s  diff, {name}: {:.1} times check. {verdict}.", seconds / to_check);
    }
    to_check
}

/// 10,000 NPCs with ten blocks each. Times are typed cells in the workbook, as a spreadsheet saves them.
fn rows_of_a_sheet() -> impl Iterator<Item = [String; 6]> {
    (0..100_000).map(|row| {
        let (npc, hour) = (row / 10, 2 * (row % 10));
        let (activity, tag) = [("idle", ""), ("work", "Bench"), ("eat", "Seat")][row % 3];
        let end = if hour == 18 { 24 } else { hour + 2 };
        let location = format!("place_{}", (npc + row) % 500);
        [format!("npc_{npc}"), format!("{hour:02}:00"), format!("{end:02}:00"), activity.into(), location, tag.into()]
    })
}

fn sheet_folders(rows: usize, empty_rows: u32) -> [TempDir; 2] {
    let headings = ["npc", "start", "end", "activity", "location", "tag"];
    let (mut csv, mut book, folders) =
        (headings.join(",") + "\n", Workbook::new(), [(); 2].map(|()| TempDir::new().unwrap()));
    let (tab, time) = (book.add_worksheet().write_row(0, 0, headings).unwrap(), Format::new().set_num_format("[h]:mm"));
    for (row, cells) in (1..).zip(rows_of_a_sheet().take(rows)) {
        csv += &(cells.join(",") + "\n");
        tab.write_row(row, 0, &cells).unwrap();
        for column in [1, 2] {
            let hours: f64 = cells[usize::from(column)][..2].parse().unwrap();
            tab.write_number_with_format(row, column, hours / 24.0, &time).unwrap();
        }
    }
    (1..=empty_rows).for_each(|row| _ = tab.write_blank(rows as u32 + row, 1, &time).unwrap());
    std::fs::write(folders[0].path().join("days.csv"), csv).unwrap();
    book.save(folders[1].path().join("days.town.xlsx")).unwrap();
    folders
}

fn measure_sheets() {
    for (rows, empty_rows) in [(10_000, 0), (100_000, 0), (10_000, 1_000_000)] {
        let (folders, mut runs) = (sheet_folders(rows, empty_rows), [Vec::new(), Vec::new()]);
        (0..2 * RUNS).for_each(|turn| runs[turn % 2].push(timed("check", &[&folders[turn % 2]])));
        let [(csv, said), (workbook, also_said)] = runs.map(median);
        assert_eq!(said.rsplit_once(": ").unwrap().1, also_said.rsplit_once(": ").unwrap().1);
        println!(
            "{rows} rows and {empty_rows} empty ones: {csv:.3} s as CSV, {workbook:.3} s as a workbook, {:.2} times",
            workbook / csv
        );
    }
}

fn main() {
    if std::env::args().any(|argument| argument == "--sheets") {
        return measure_sheets();
    }
    let path = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or("--demo".to_owned());
    let content: Value = serde_json::from_slice(&townclock(&["export", &path])).unwrap();
    let [once, tenfold] = [1, 10].map(|copies| measure(&multiplied(&content, copies)));
    println!("ten times the content takes {:.1} times as long to check (medians of {RUNS})", tenfold / once);
}
