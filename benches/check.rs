//! How long `townclock check` takes on some content, and on ten times as much: `cargo bench --bench check [-- PATH]`.
//!
//! Without a path it is the sample town. The copies share a calendar, facts and needs, and have everything else to themselves.

#![allow(clippy::print_stdout, clippy::unwrap_used, reason = "a benchmark reports, and stops if it is wrong")]

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use serde_json::{Value, json};

const RUNS: usize = 7;
const COPIED: [&str; 6] = ["locations", "links", "items", "chains", "schedules", "npcs"];
/// Keys whose values name something that is copied.
const REFERENCES: [&str; 17] = [
    "location",
    "location_choices",
    "from",
    "to",
    "home",
    "work",
    "npc",
    "with",
    "schedule",
    "extend",
    "chain",
    "otherwise",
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

fn rename(value: &mut Value, is_a_name: bool, copy: usize) {
    match value {
        Value::String(name) if is_a_name && !name.starts_with('@') => *name = format!("{name}~{copy}"),
        Value::Array(entries) => entries.iter_mut().for_each(|entry| rename(entry, is_a_name, copy)),
        Value::Object(keys) => {
            for (key, value) in
                keys.iter_mut().filter(|(key, _)| !["meta", "facts", "waypoints"].contains(&key.as_str()))
            {
                match (key.as_str(), value) {
                    ("places", Value::Object(places)) => {
                        places.values_mut().for_each(|place| rename(place, true, copy))
                    }
                    (key, value) => rename(value, REFERENCES.contains(&key), copy),
                }
            }
        }
        _ => {}
    }
}

/// The first copy keeps its names, which the shared sections may use.
fn multiplied(content: &Value, copies: usize) -> Value {
    let mut all = content.clone();
    for (section, copy) in COPIED.into_iter().flat_map(|section| (1..copies).map(move |copy| (section, copy))) {
        for mut entity in content[section].as_array().cloned().unwrap_or_default() {
            rename(&mut entity, false, copy);
            entity.get_mut("id").into_iter().for_each(|id| rename(id, true, copy));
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

/// As a numbered seed, so that it goes through the tables too.
fn seconds_to_check(content: &Value, folder: &Path) -> f64 {
    std::fs::write(folder.join("1_town.json"), content.to_string()).unwrap();
    let time = |_| {
        let clock = Instant::now();
        (townclock(&["check", folder.to_str().unwrap()]), clock.elapsed().as_secs_f64())
    };
    let mut runs: Vec<(Vec<u8>, f64)> = (0..RUNS).map(time).collect();
    runs.sort_by(|one, other| one.1.total_cmp(&other.1));
    let (output, seconds) = &runs[RUNS / 2];
    println!(
        "{seconds:.3} s  {}",
        String::from_utf8_lossy(output).lines().last().unwrap().rsplit_once(": ").unwrap().1
    );
    *seconds
}

fn main() {
    let path = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or("--demo".to_owned());
    let content: Value = serde_json::from_slice(&townclock(&["export", &path])).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [once, tenfold] = [1, 10].map(|copies| seconds_to_check(&multiplied(&content, copies), folder.path()));
    println!("ten times the content takes {:.1} times as long (medians of {RUNS})", tenfold / once);
}
