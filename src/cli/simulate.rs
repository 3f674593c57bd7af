//! `townclock simulate`.

use std::io::IsTerminal;

use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::{Failure, load, output};
use crate::content::Id;
use crate::scenario::{Oddities, Summary, describe};
use crate::time::{Clock, DAY, HOUR, TIME_LIMIT, day_of};
use crate::wire::convert;
use crate::world::{Advance, Settings};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    content: load::Content,
    /// How many game days to run
    #[arg(long, default_value = "1", value_parser = clap::value_parser!(u32).range(1..=36_600))]
    days: u32,
    /// When to start, written as for `resolve --time`
    #[arg(long, default_value = "0", allow_negative_numbers = true)]
    start: String,
    /// The world's seed
    #[arg(long, default_value = "0")]
    seed: u64,
    /// A fact's value; may be repeated
    #[arg(long = "fact", value_name = "ID=VALUE", value_parser = super::key_and_value)]
    facts: Vec<(String, String)>,
    /// Log only this NPC; may be repeated. The summary still covers everyone
    #[arg(long = "npc", value_name = "ID")]
    npcs: Vec<String>,
    /// Print only the summary
    #[arg(long)]
    quiet: bool,
    /// Exit with 1 if an action failed or a block was missed
    #[arg(long)]
    deny_failures: bool,
    /// JSON Lines has one WorldCommand a line, and then the summary
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Jsonl,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    let town = arguments.content.load().await?.town;
    let calendar = &town.content.calendar;
    let start = calendar.parse_time(&arguments.start).map_err(Failure::Other)?;
    let end = (start + i64::from(arguments.days) * DAY).min(TIME_LIMIT);
    let logged =
        arguments.npcs.iter().map(|npc| town.content.npcs.names.require(npc, "").map(|_| Id::from(npc.as_str())));
    let logged: Vec<Id> = logged.collect::<Result<_, _>>().map_err(|problem| Failure::Other(problem.to_string()))?;

    let settings = Settings { seed: arguments.seed, ..Settings::default() };
    let mut world = town.start_world_under(arguments.facts, settings, start).map_err(Failure::Other)?;
    world.watch_everyone();
    world.place_everyone();
    world.watch_for_waste();

    // A log that scrolls by is its own sign of progress.
    let shows_progress = arguments.quiet || !std::io::stdout().is_terminal();
    let progress = if shows_progress { ProgressBar::new(((end - start) / HOUR) as u64) } else { ProgressBar::hidden() };
    if let Ok(style) = ProgressStyle::with_template("{wide_bar} {pos}/{len} game hours, {eta} to go") {
        progress.set_style(style);
    }
    let width = town.npc_ids().map(|npc| npc.chars().count()).max().unwrap_or(0).min(24);
    let (mut summary, mut oddities, mut last_day) = (Summary::default(), Oddities::default(), None);
    loop {
        let mut text = String::new();
        world.take_waste().into_iter().for_each(|waste| oddities.add(waste));
        for command in world.take_commands() {
            summary.add(&command);
            oddities.hear(&command);
            if arguments.quiet || !(logged.is_empty() || logged.contains(&command.npc_id)) {
                continue;
            }
            if arguments.format == Format::Jsonl {
                text += &format!("{}\n", json!(convert::command(command)));
            } else if let Some(line) = describe(&command) {
                let day = day_of(command.time);
                if last_day.replace(day) != Some(day) {
                    text += &format!("{}\n", calendar.describe_day(day));
                }
                text += &format!("  {:8}  {:width$}  {line}\n", Clock::of(command.time).to_string(), command.npc_id);
            }
        }
        output::to_stdout(&text)?;
        progress.set_position(((world.now() - start) / HOUR) as u64);
        if world.now() >= end - 1 {
            break;
        }
        world
            .advance(Advance::to((world.now() + HOUR).min(end - 1)))
            .map_err(|error| Failure::Other(error.to_string()))?;
    }
    progress.finish_and_clear();
    summary.finish(end);
    world.lasting_waste().for_each(|waste| oddities.add(waste));
    oddities.finish();
    output::to_stdout(&match arguments.format {
        Format::Jsonl => format!("{}\n", json!({"summary": summary.rows(), "oddities": oddities.rows()})),
        Format::Text => {
            format!("{}{}{}", if arguments.quiet { "" } else { "\n" }, summary.as_text(), oddities.as_text())
        }
    })?;
    if arguments.deny_failures && summary.has_failures() { Err(Failure::Shown) } else { Ok(()) }
}
