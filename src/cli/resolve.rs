//! `townclock resolve`.

use std::path::PathBuf;

use clap::ArgGroup;

use super::output::{self, Format};
use super::{Failure, load};
use crate::activity::{ActiveBlock, DutyVerdict, Status, Step};
use crate::problem::Problem;
use crate::schedule::{BlockEvidence, Verdict};
use crate::source::Source;
use crate::store::StoreError;
use crate::time::{Calendar, Clock, DailySpan, describe_duration};
use crate::town::{Query, Resolution, Subject};
use crate::wire::convert;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("subject").required(true)))]
pub struct Arguments {
    #[command(flatten)]
    content: load::Content,
    /// The NPC to ask about
    #[arg(long, group = "subject", value_name = "ID")]
    npc: Option<String>,
    /// A stored schedule to ask about
    #[arg(long, group = "subject", value_name = "ID")]
    schedule: Option<String>,
    /// A file with one `schedules` entry to ask about
    #[arg(long, group = "subject", value_name = "FILE")]
    schedule_file: Option<PathBuf>,
    /// Such as 14:30, "day 3 14:30", "fri 2:30pm", "spring 5 09:00", 2001-03-05, or game seconds
    #[arg(long, allow_negative_numbers = true)]
    time: String,
    /// Where the NPC is now
    #[arg(long, value_name = "ID")]
    location: Option<String>,
    /// A fact's value; may be repeated
    #[arg(long = "fact", value_name = "ID=VALUE", value_parser = super::key_and_value)]
    facts: Vec<(String, String)>,
    /// What @NAME means; may be repeated
    #[arg(long = "place", value_name = "NAME=LOCATION", value_parser = super::key_and_value)]
    places: Vec<(String, String)>,
    /// Units for each real second, over the NPC's own
    #[arg(long)]
    speed: Option<f64>,
    /// For jitter, chances and location choices, as a world's
    #[arg(long, default_value = "0")]
    seed: u64,
    /// Include the command that a ready NPC gets
    #[arg(long)]
    issue_command: bool,
    /// Say why each block won or lost, and which duty is chosen
    #[arg(long)]
    explain: bool,
    /// JSON is the reply of ResolveActivity
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    let revision = arguments.content.load().await?;
    let calendar = &revision.town.content.calendar;
    let schedule_file = arguments.schedule_file.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
    let subject = match (arguments.npc, arguments.schedule, arguments.schedule_file) {
        (Some(npc), ..) => Subject::Npc(npc),
        (_, _, Some(path)) => {
            Subject::ScheduleJson(Source::decode(&schedule_file, load::read(&path)?).map_err(StoreError::from)?.text)
        }
        (_, schedule, _) => Subject::Schedule(schedule.unwrap_or_default()),
    };
    let query = Query {
        subject,
        time: calendar.parse_time(&arguments.time).map_err(Failure::Other)?,
        current_location_id: arguments.location,
        facts: arguments.facts.into_iter().collect(),
        places: arguments.places.into_iter().collect(),
        speed: arguments.speed,
        seed: arguments.seed,
        issue_command: arguments.issue_command,
        explain: arguments.explain,
    };
    let mut answer = revision.town.resolve(&query).map_err(|error| Failure::Other(error.to_string()))?;
    for Problem { file, .. } in answer.issues.iter_mut().filter(|problem| !problem.file.is_empty()) {
        file.clone_from(&schedule_file);
    }
    let is_invalid = answer.status == Status::Invalid;
    match arguments.format {
        Format::Json => output::json_to_stdout(&convert::resolution(answer, revision.number))?,
        Format::Text => output::to_stdout(&(output::render(&answer.issues) + &describe(&answer, &query, calendar)))?,
    }
    if is_invalid { Err(Failure::Shown) } else { Ok(()) }
}

pub fn describe(answer: &Resolution, query: &Query, calendar: &Calendar) -> String {
    let mut text = String::new();
    let mut section = |label: &str, lines: &mut dyn Iterator<Item = String>| {
        for (index, line) in lines.enumerate() {
            text += &format!("{:9}{line}\n", if index == 0 { label } else { "" });
        }
    };
    let note = match (answer.status, &query.current_location_id) {
        (Status::Navigating, None) => " (give --location for a route, or for the steps on arrival)",
        _ => "",
    };
    section("time", &mut [calendar.describe(query.time)].into_iter());
    section("status", &mut [format!("{}{note}", <&str>::from(answer.status))].into_iter());
    section("block", &mut answer.block.iter().map(describe_block));
    let route = answer.route.iter().map(|route| {
        let stops: Vec<&str> = route.location_ids.iter().map(|id| id.as_str()).collect();
        format!("{} ({})", stops.join(" > "), describe_duration(route.travel_seconds))
    });
    section("route", &mut { route });
    let waits = answer.route.iter().flat_map(|route| &route.waits);
    section("waits", &mut waits.map(|wait| format!("at {} until {}", wait.location_id, Clock::of(wait.until_time))));
    section("steps", &mut answer.steps.iter().map(describe_step));
    section("command", &mut answer.command.iter().map(|command| command.id.clone()));
    if answer.status != Status::Invalid {
        section("until", &mut [calendar.describe(answer.next_change_time)].into_iter());
    }
    if let Some(evidence) = &answer.evidence {
        let name = |it: &BlockEvidence| {
            it.shared_schedule_id.as_ref().map_or(it.block_id.to_string(), |shared| format!("{shared}/{}", it.block_id))
        };
        let width = evidence.blocks.iter().map(|block| name(block).chars().count()).max().unwrap_or(0).min(40);
        let blocks = evidence.blocks.iter().map(|block| {
            let mark = if block.verdict == Verdict::Active { "won: " } else { "lost:" };
            format!("{:width$}  {mark} {}", name(block), block.reason)
        });
        let nothing = evidence.blocks.is_empty().then(|| "there is no schedule, or it has no blocks".to_owned());
        let reasons = [&nothing, &evidence.no_route_reason, &evidence.waiting_reason];
        section("why", &mut reasons.into_iter().flatten().cloned().chain(blocks));
        let width = evidence.duties.iter().map(|duty| duty.chain_id.chars().count()).max().unwrap_or(0).min(40);
        let duties = evidence.duties.iter().map(|duty| {
            let mark = if duty.verdict == DutyVerdict::Chosen { "chosen:" } else { "not:   " };
            format!("{:width$}  {mark} {}", duty.chain_id, duty.reason)
        });
        section("duties", &mut { duties });
    }
    text
}

fn describe_block(block: &ActiveBlock) -> String {
    let span = DailySpan::describe;
    let (authored, stint) = (span(block.start_time, block.end_time), span(block.active_from, block.active_until));
    let stint = if stint == authored { String::new() } else { format!(" (this stint {stint})") };
    let once = if block.is_once { ", unless its one lap is done, which only a world knows" } else { "" };
    format!("{}/{}: {} at {}, {authored}{stint}{once}", block.schedule_id, block.id, block.activity, block.location_id)
}

fn describe_step(step: &Step) -> String {
    let actions: Vec<&str> = step.actions.iter().map(|action| action.action.into()).collect();
    let object = step.interaction_tag.as_ref().map(|tag| format!(" on {tag}")).unwrap_or_default();
    let length =
        if step.blocking { String::new() } else { format!(" for {}", describe_duration(step.duration_seconds)) };
    format!("{}{object}{length}: {}", step.action_type, actions.join(", "))
}
