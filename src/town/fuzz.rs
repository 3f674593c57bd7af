//! What `.ci/fuzz/` and the seeded tests feed with bytes. Each panics on a fault. It is no part of the public interface.

#![allow(clippy::unwrap_used, missing_docs, reason = "a fuzz target fails by panicking")]

use std::sync::LazyLock;

use super::Town;
use crate::source::{Source, statements};
use crate::time::{Calendar, Clock, HOUR, TIME_LIMIT, parse_clock};
use crate::world::{Advance, InputKind, Loaded, Saved, Settings};

pub fn times(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Some(clock) = parse_clock(&text).and_then(Clock::after_midnight) {
        assert_eq!(parse_clock(&clock.to_string()).and_then(Clock::after_midnight), Some(clock));
    }
    let calendar = Calendar::default();
    for time in [calendar.parse_time(&text), calendar.parse_time_after(&text, TIME_LIMIT - HOUR)].into_iter().flatten()
    {
        assert!(time.abs() <= TIME_LIMIT && !calendar.describe(time).is_empty(), "{text}");
    }
}

/// As a workbook, as a whole CSV file, and as rows under every form of column.
pub fn sheet(bytes: &[u8]) {
    let headings = [
        "",
        "npc,start,activity,location,days,dates,every,fact:a,position,end_hour,arrive_by,json\n",
        "npcs,time,location\n",
        "npc,mon 06:00,mon 22:00,wed 06:00\n",
        "place,hours,x,y,zones\n",
        "fact,default,values\n",
        "setting,value\n",
    ];
    let files = headings.map(|it| Source::decode_sheet("a.csv", &[it.as_bytes(), bytes].concat()));
    for source in files.into_iter().chain([Source::decode_workbook("a.xlsx", bytes)]).flatten() {
        let (document, problems) = source.parse_sheet();
        assert!(document.is_some() || !problems.is_empty());
        assert!(problems.iter().all(|problem| problem.line > 0 && !problem.hint.is_empty()));
    }
}

pub fn sql(bytes: &[u8]) {
    let (script, mut end) = (String::from_utf8_lossy(bytes), 0);
    for span in statements(&script) {
        assert!(std::mem::replace(&mut end, span.end) <= span.start);
        // What lies between statements is blank, and a statement is one statement.
        assert_eq!(statements(&script[span.clone()]).len(), 1);
    }
    assert!(statements(&script[end..]).is_empty());
}

/// Each three bytes overwrite one of a sound save, behind its checksum.
pub fn save(patches: &[u8]) {
    static SOUND: LazyLock<(Town, Vec<u8>)> = LazyLock::new(|| {
        let town = Town::from_json("town.json", include_str!("../../tests/fixtures/every_key.json")).unwrap();
        let mut world = town.start_world(Settings::default(), 0).unwrap();
        world.live_until(9 * HOUR).unwrap();
        (town, world.save())
    });
    let (town, mut bytes) = (&SOUND.0, SOUND.1.clone());
    for [low, high, value] in patches.as_chunks().0 {
        bytes[usize::from(u16::from_le_bytes([*low, *high])) % SOUND.1.len()] = *value;
    }
    let Ok(Loaded { mut world, .. }) = town.load_world(Saved::of_this_release(&bytes)) else {
        return assert!(!patches.is_empty());
    };
    world.npc_ids().for_each(|npc| drop(world.view(npc)));
    let embody = town.npc_ids().step_by(2).map(|id| InputKind::Embody(id.into()).into());
    world.advance(Advance { inputs: embody.collect(), ..Advance::to(world.now()) }).unwrap();
    world.live_until((world.now() + 6 * HOUR).min(TIME_LIMIT)).unwrap();
}
