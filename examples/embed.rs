//! A Rust game that asks the library itself, with no server: `cargo run --example embed --no-default-features`.

#![allow(clippy::print_stdout, reason = "it shows what happens")]

use townclock::{Query, Status, Subject, Town};

const CONTENT: &str = r#"{
  "locations": [{"id": "cottage", "position": [0, 0]}, {"id": "forge", "position": [45, 0]}],
  "links": [{"from": "cottage", "to": "forge"}],
  "schedules": [{"id": "smith", "blocks": [
    {"start": "08:00", "end": "18:00", "activity": "work", "location": "forge", "interaction_tag": "Anvil", "arrive_by": true},
    {"start": "18:00", "end": "08:00", "activity": "sleep", "location": "@home", "interaction_tag": "Bed"}
  ]}],
  "npcs": [{"id": "brann", "schedule": "smith", "home": "cottage"}]
}"#;
const DAY: i64 = 24 * 3600;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let town = Town::from_json("town.json", CONTENT)?;
    let (mut time, mut location) = (0, "cottage".to_owned());
    // An answer says how long it holds, so nobody is asked about every frame.
    while time < DAY {
        let mut query = Query::new(Subject::Npc("brann".into()), time);
        query.current_location_id = Some(location.clone());
        let answer = town.resolve(&query)?;
        let clock = format!("{:02}:{:02}", time / 3600, time / 60 % 60);
        match (answer.status, answer.block, answer.route) {
            (Status::Navigating, Some(block), Some(route)) => {
                println!("{clock} brann walks to {}", block.location_id);
                (time, location) = (time + route.travel_seconds, block.location_id.to_string());
                continue;
            }
            (Status::Ready, ..) => {
                let steps: Vec<&str> = answer.steps.iter().map(|step| step.action_type.as_str()).collect();
                println!("{clock} brann is at {location}: {}", steps.join(", "));
            }
            _ => println!("{clock} brann waits at {location}"),
        }
        time = answer.next_change_time;
    }
    Ok(())
}
