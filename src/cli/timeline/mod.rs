//! `townclock timeline`.

mod bars;

use clap::ArgGroup;

use super::{Failure, load, output, resolve};
use crate::content::{Id, LocationId};
use crate::time::{Clock, DAY, Time, day_of, describe_duration};
use crate::town::{Query, Resolution, Stint, Subject, Town};
use bars::{bar, legend, ruler};

const MOST_NPCS_SHOWN: usize = 60;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("subject").required(true)))]
pub struct Arguments {
    #[command(flatten)]
    content: load::Content,
    /// The NPC whose days to show
    #[arg(long, group = "subject", value_name = "ID")]
    npc: Option<String>,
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
    /// For jitter and location choices, as a world's
    #[arg(long, default_value = "0")]
    seed: u64,
    /// Say why each block won or lost at this moment: a time of day on the first day, or a day and a time
    #[arg(long, value_name = "TIME")]
    why: Option<String>,
}

/// The town under one set of facts.
struct View<'a> {
    town: &'a Town,
    arguments: &'a Arguments,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    let town = arguments.content.load().await?.town;
    let (calendar, view) = (&town.content.calendar, View { town: &town, arguments: &arguments });
    // A bare number is a day here, not game seconds.
    let day =
        if arguments.day.parse::<i64>().is_ok() { format!("day {}", arguments.day) } else { arguments.day.clone() };
    let first = day_of(calendar.parse_time(&day).map_err(Failure::Other)?);
    let count = if arguments.week { calendar.weekdays().len().min(366) as i64 } else { arguments.days.into() };
    let why = arguments
        .why
        .as_ref()
        .map(|time| calendar.parse_time_after(time, first * DAY).map_err(Failure::Other))
        .transpose()?;
    let days: Vec<i64> = (first..first + count).collect();
    output::to_stdout(&match (&arguments.npc, &arguments.location) {
        (Some(npc), _) => view.of_npc(npc, &days, why)?,
        (_, location) => {
            let found = town.content.locations.names.require(location.as_deref().unwrap_or_default(), "");
            view.of_location(found.map_err(|problem| Failure::Other(problem.to_string()))?, &days, why)?
        }
    })
}

impl View<'_> {
    fn query(&self, npc: &str, time: Time) -> Query {
        let (facts, seed) = (self.arguments.facts.iter().cloned().collect(), self.arguments.seed);
        Query { facts, seed, ..Query::new(Subject::Npc(npc.to_owned()), time) }
    }

    fn stints(&self, npc: &str, from: Time, until: Time) -> Result<Vec<Stint>, Failure> {
        let timeline = self.town.timeline(&self.query(npc, from), until, usize::MAX);
        Ok(timeline.map_err(|error| Failure::Other(error.to_string()))?.stints)
    }

    fn of_npc(&self, npc: &str, days: &[i64], why: Option<Time>) -> Result<String, Failure> {
        let (mut text, mut all) = (ruler(), Vec::new());
        for &day in days {
            all = self.stints(npc, day * DAY, (day + 1) * DAY)?;
            text += &format!("{}  {}\n", bar(&all, day, |_| true), self.town.content.calendar.describe_day(day));
        }
        text += &legend();
        if days.len() == 1 {
            text += &format!("\n{}", all.iter().map(describe).collect::<String>());
        }
        Ok(text + &why.map(|time| self.explain(npc, time)).transpose()?.unwrap_or_default())
    }

    fn of_location(&self, location: LocationId, days: &[i64], why: Option<Time>) -> Result<String, Failure> {
        let content = &self.town.content;
        let name = &content.locations.names[location];
        let may_come = content.npcs.iter().filter(|(_, npc)| {
            npc.schedule.is_some_and(|it| {
                content.schedules[it].stops().any(|(_, place)| npc.places.get(place) == Some(location))
            })
        });
        let npcs: Vec<&Id> = may_come.map(|(id, _)| &content.npcs.names[id]).collect();
        let is_here = |stint: &Stint| stint.block.as_ref().is_some_and(|block| block.location_id == *name);
        let mut text = String::new();
        for &day in days {
            text += &format!("{name} on {}\n{}", content.calendar.describe_day(day), ruler());
            let mut comers = 0;
            for npc in &npcs {
                let stints = self.stints(npc, day * DAY, (day + 1) * DAY)?;
                comers += usize::from(stints.iter().any(is_here));
                if stints.iter().any(is_here) && comers <= MOST_NPCS_SHOWN {
                    text += &format!("{}  {npc}\n", bar(&stints, day, is_here));
                }
            }
            text += &match comers {
                0 => "nobody has a block here\n".to_owned(),
                1..=MOST_NPCS_SHOWN => String::new(),
                _ => format!("and {} more\n", comers - MOST_NPCS_SHOWN),
            };
        }
        text += &legend();
        if let Some(time) = why {
            text += &format!("\nat {}\n", content.calendar.describe(time));
            for npc in npcs.iter().take(MOST_NPCS_SHOWN) {
                text += &self.presence(npc, name, time)?;
            }
        }
        Ok(text)
    }

    fn resolve(&self, npc: &str, time: Time) -> Result<(Query, Resolution), Failure> {
        let stint = self.stints(npc, time, time + 1)?.pop();
        let on_the_way = stint.as_ref().and_then(|it| it.journey.as_ref()).filter(|journey| time < journey.arrive_time);
        let there = stint.as_ref().and_then(|it| it.block.as_ref()).map(|block| &block.location_id);
        let location = on_the_way.map(|journey| &journey.from_location_id).or(there);
        let query = Query { explain: true, current_location_id: location.map(Id::to_string), ..self.query(npc, time) };
        let answer = self.town.resolve(&query).map_err(|error| Failure::Other(error.to_string()))?;
        Ok((query, answer))
    }

    fn explain(&self, npc: &str, time: Time) -> Result<String, Failure> {
        let (query, answer) = self.resolve(npc, time)?;
        Ok(format!("\n{}", resolve::describe(&answer, &query, &self.town.content.calendar)))
    }

    /// Whether the NPC is meant to be there, and by which block.
    fn presence(&self, npc: &str, location: &Id, time: Time) -> Result<String, Failure> {
        let (_, answer) = self.resolve(npc, time)?;
        let Some(block) = answer.block else { return Ok(format!("  away  {npc} has no block\n")) };
        let won = answer.evidence.into_iter().flat_map(|it| it.blocks).find(|it| it.block_id == block.id);
        let mark = if block.location_id == *location { "here" } else { "away" };
        Ok(format!(
            "  {mark}  {npc} has {} at {}: {}\n",
            block.id,
            block.location_id,
            won.map(|it| it.reason).unwrap_or_default()
        ))
    }
}

fn describe(stint: &Stint) -> String {
    let end = if stint.end_time % DAY == 0 { "24:00".to_owned() } else { Clock::of(stint.end_time).to_string() };
    let what = stint
        .block
        .as_ref()
        .map_or("no block".to_owned(), |it| format!("{}: {} at {}", it.id, it.activity, it.location_id));
    let journey = stint.journey.as_ref().filter(|it| it.arrive_time > stint.start_time).map(|it| match &it.route {
        Some(route) if it.arrive_time < stint.end_time => {
            format!(", {} from {}", describe_duration(route.travel_seconds), it.from_location_id)
        }
        Some(_) => format!(", still on the way from {}", it.from_location_id),
        None => format!(", with no route from {}", it.from_location_id),
    });
    format!("{:17}  {what}{}\n", format!("{}-{end}", Clock::of(stint.start_time)), journey.unwrap_or_default())
}
