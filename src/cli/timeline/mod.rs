//! `townclock timeline`.

mod bars;
mod chart;
mod table;

use std::ops::Range;

use clap::{ArgGroup, ValueEnum};

use super::{Failure, load, output};
use crate::problem::Problem;
use crate::time::{DAY, Time, day_of};
use crate::town::{Query, Stint, Subject, Town};

#[derive(clap::Args)]
#[command(group(ArgGroup::new("subject")))]
pub struct Arguments {
    #[command(flatten)]
    content: load::Content,
    /// An NPC whose days to show; may be repeated. Without it or --location, everyone is shown
    #[arg(long = "npc", group = "subject", value_name = "ID")]
    npcs: Vec<String>,
    /// The location whose comers to show
    #[arg(long, group = "subject", value_name = "ID")]
    location: Option<String>,
    /// The first day, such as "day 3", fri, "spring 5" or 2001-03-05
    #[arg(long, visible_alias = "date", default_value = "day 0", value_name = "DAY")]
    day: String,
    /// How many days to show
    #[arg(long, default_value = "1", value_parser = clap::value_parser!(u32).range(1..=366))]
    days: u32,
    /// Show a week of the calendar
    #[arg(long, conflicts_with = "days")]
    week: bool,
    /// A fact's value; may be repeated
    #[arg(long = "fact", value_name = "ID=VALUE", value_parser = super::key_and_value)]
    facts: Vec<(String, String)>,
    /// For jitter, chances and location choices, as a world's
    #[arg(long, default_value = "0")]
    seed: u64,
    /// Say why each block won or lost at this moment, and draw its day: a time of day, or a day and a time
    #[arg(long, value_name = "TIME", requires = "subject")]
    why: Option<String>,
    /// Text is a chart. The others list every stint, however many there are
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Csv,
    Markdown,
    Json,
}

/// Some NPCs on some days, under one set of facts.
struct View<'a> {
    town: &'a Town,
    arguments: &'a Arguments,
    npcs: Vec<&'a str>,
    /// If only what happens there is shown.
    location: Option<&'a str>,
    days: Range<i64>,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    if arguments.why.is_some() && arguments.format != Format::Text {
        return Err(Failure::Other(
            "--why is for the chart; for data, use `resolve --explain --format json`".to_owned(),
        ));
    }
    let town = arguments.content.load().await?.town;
    let calendar = &town.content.calendar;
    // A bare number is a day here, not game seconds.
    let day =
        if arguments.day.parse::<i64>().is_ok() { format!("day {}", arguments.day) } else { arguments.day.clone() };
    let first = day_of(calendar.parse_time(&day).map_err(Failure::Other)?);
    let count = if arguments.week { calendar.weekdays().len().min(366) as i64 } else { arguments.days.into() };
    let why = arguments.why.as_ref().map(|time| calendar.parse_time_after(time, first * DAY));
    let why = why.transpose().map_err(Failure::Other)?;
    let first = why.map(day_of).filter(|day| !(first..first + count).contains(day)).unwrap_or(first);
    let view = View::new(&town, &arguments, first..first + count).map_err(|it| Failure::Other(it.to_string()))?;
    match arguments.format {
        Format::Text => output::to_stdout(&chart::draw(&view, why)?),
        Format::Csv => table::as_csv(&view),
        Format::Markdown => table::as_markdown(&view),
        Format::Json => table::as_json(&view),
    }
}

impl<'a> View<'a> {
    fn new(town: &'a Town, arguments: &'a Arguments, days: Range<i64>) -> Result<Self, Box<Problem>> {
        let content = &town.content;
        let location = arguments.location.as_ref().map(|name| content.locations.names.require(name, "")).transpose()?;
        let mut npcs =
            arguments.npcs.iter().map(|it| content.npcs.names.require(it, "")).collect::<Result<Vec<_>, _>>()?;
        if npcs.is_empty() {
            let may_come = content.npcs.iter().filter(|(id, npc)| {
                let schedules = npc.schedule.into_iter().chain(content.shared_schedules_of(*id));
                let mut stops = schedules.flat_map(|it| content.schedules[it].stops());
                location.is_none()
                    || stops.any(|(_, place)| npc.all_places().any(|places| places.get(place) == location))
            });
            npcs.extend(may_come.map(|(id, _)| id));
        }
        let npcs = npcs.into_iter().map(|id| &content.npcs.names[id]).collect();
        Ok(Self { town, arguments, npcs, location: location.map(|it| &content.locations.names[it]), days })
    }

    fn query(&self, npc: &str, time: Time) -> Query {
        let (facts, seed) = (self.arguments.facts.iter().cloned().collect(), self.arguments.seed);
        Query { facts, seed, ..Query::new(Subject::Npc(npc.to_owned()), time) }
    }

    fn stints(&self, npc: &str, from: Time, until: Time) -> Result<Vec<Stint>, Failure> {
        let timeline = self.town.timeline(&self.query(npc, from), until, usize::MAX);
        Ok(timeline.map_err(|error| Failure::Other(error.to_string()))?.stints)
    }

    fn stints_on(&self, npc: &str, day: i64) -> Result<Vec<Stint>, Failure> {
        self.stints(npc, day * DAY, (day + 1) * DAY)
    }

    fn shows(&self, stint: &Stint) -> bool {
        self.location.is_none_or(|location| stint.block.as_ref().is_some_and(|block| block.location_id == location))
    }
}

/// The clock at a stint's end, which is `24:00` at midnight.
fn end_of(stint: &Stint) -> String {
    if stint.end_time % DAY == 0 { "24:00".to_owned() } else { crate::time::Clock::of(stint.end_time).to_string() }
}
