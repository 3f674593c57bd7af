//! A Rust game with a living world, and no server: `cargo run --example world --no-default-features`.

#![allow(clippy::print_stdout, reason = "it shows what happens")]

use townclock::game::{CommandKind, Input, Settings};
use townclock::{Town, World};

const HOUR: i64 = 3600;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let town = Town::from_files([
        ("town.json", include_str!("../starter/seeds/town.json")),
        ("schedules.csv", include_str!("../starter/seeds/schedules.csv")),
    ])?;
    let mut world = World::new(&town, Settings::default(), 5 * HOUR)?;
    // Each report waits here until the walk or the animation would be over.
    let mut reports: Vec<(i64, Input)> = town.npc_ids().map(|npc| (0, Input::embody(npc))).collect();

    for time in (5 * HOUR..9 * HOUR).step_by(60) {
        let due: Vec<Input> = reports.extract_if(.., |(at, _)| *at <= time).map(|(_, input)| input).collect();
        for command in world.advance(time, due)?.commands {
            let (npc, clock) = (&command.npc_id, format!("{:02}:{:02}", time / HOUR, time / 60 % 60));
            let done = Input::done(npc, command.sequence);
            match command.kind {
                CommandKind::Navigate(order) => {
                    let Some((location, arrival)) = order.trip.stops.last() else { continue };
                    println!("{clock} {npc} walks to {location}");
                    reports.push((*arrival, done));
                }
                CommandKind::Perform(order) => reports.extend(order.expected_seconds.map(|it| (time + it, done))),
                CommandKind::BeginActivity { block, .. } => println!("{clock} {npc} begins {}", block.id),
                _ => {}
            }
        }
    }

    let save = world.save()?;
    world.skip(30 * HOUR, [])?;
    world.load(&save)?;
    println!("back at {}:{:02}, from a save of {} bytes", world.time() / HOUR, world.time() / 60 % 60, save.len());
    Ok(())
}
