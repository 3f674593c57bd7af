//! Days drawn as bars, and what `--why` says below them.

use super::bars::{bar, legend, ruler};
use super::{View, end_of};
use crate::cli::{Failure, resolve};
use crate::schedule::Verdict;
use crate::time::{Clock, Time, describe_duration};
use crate::town::{Query, Resolution, Stint};

const MOST_NPCS_SHOWN: usize = 60;

pub fn draw(view: &View, why: Option<Time>) -> Result<String, Failure> {
    let mut text = if view.arguments.npcs.len() == 1 { of_one(view, view.npcs[0])? } else { of_many(view)? };
    let Some(time) = why else { return Ok(text) };
    let calendar = &view.town.content.calendar;
    if view.location.is_some() {
        text += &format!("\nat {}\n", calendar.describe(time));
    }
    for npc in view.npcs.iter().take(MOST_NPCS_SHOWN) {
        let (query, answer) = resolve_on_the_way(view, npc, time)?;
        text += &match view.location {
            Some(location) => presence(npc, location, answer),
            None if view.npcs.len() == 1 => format!("\n{}", resolve::describe(&answer, &query, calendar)),
            None => format!("\nnpc      {npc}\n{}", resolve::describe(&answer, &query, calendar)),
        };
    }
    Ok(text)
}

fn of_one(view: &View, npc: &str) -> Result<String, Failure> {
    let (mut text, mut stints) = (ruler(), Vec::new());
    for day in view.days.clone() {
        stints = view.stints_on(npc, day)?;
        text += &format!("{}  {}\n", bar(&stints, day, |_| true), view.town.content.calendar.describe_day(day));
    }
    text += &legend();
    if view.days.clone().count() == 1 {
        text += &format!("\n{}", stints.iter().map(describe).collect::<String>());
    }
    Ok(text)
}

fn of_many(view: &View) -> Result<String, Failure> {
    let (mut text, place) = (String::new(), view.location.map(|it| format!("{it} on ")).unwrap_or_default());
    for day in view.days.clone() {
        text += &format!("{place}{}\n{}", view.town.content.calendar.describe_day(day), ruler());
        let mut count = 0;
        for npc in &view.npcs {
            let stints = view.stints_on(npc, day)?;
            let is_shown = stints.iter().any(|stint| view.shows(stint));
            count += usize::from(is_shown);
            if is_shown && count <= MOST_NPCS_SHOWN {
                text += &format!("{}  {npc}\n", bar(&stints, day, |stint| view.shows(stint)));
            }
        }
        text += &match count {
            0 => "nobody has a block here\n".to_owned(),
            1..=MOST_NPCS_SHOWN => String::new(),
            _ => format!("and {} more; --format csv has them all\n", count - MOST_NPCS_SHOWN),
        };
    }
    Ok(text + &legend())
}

/// Asks from where the NPC set out, if it has not arrived.
fn resolve_on_the_way(view: &View, npc: &str, time: Time) -> Result<(Query, Resolution), Failure> {
    let stint = view.stints(npc, time, time + 1)?.pop();
    let on_the_way = stint.as_ref().and_then(|it| it.journey.as_ref()).filter(|journey| time < journey.arrive_time);
    let there = stint.as_ref().and_then(|it| it.block.as_ref()).map(|block| &block.location_id);
    let location = on_the_way.map(|journey| &journey.from_location_id).or(there);
    let query =
        Query { explain: true, current_location_id: location.map(ToString::to_string), ..view.query(npc, time) };
    let answer = view.town.resolve(&query).map_err(|error| Failure::Other(error.to_string()))?;
    Ok((query, answer))
}

/// Whether the NPC is meant to be there, and by which block.
fn presence(npc: &str, location: &str, answer: Resolution) -> String {
    let Some(block) = answer.block else { return format!("  away  {npc} has no block\n") };
    let won = answer.evidence.into_iter().flat_map(|it| it.blocks).find(|it| it.verdict == Verdict::Active);
    let mark = if block.location_id == location { "here" } else { "away" };
    let reason = won.map(|it| it.reason).unwrap_or_default();
    format!("  {mark}  {npc} has {} at {}: {reason}\n", block.id, block.location_id)
}

fn describe(stint: &Stint) -> String {
    let end = end_of(stint);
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
    let once = if stint.block.as_ref().is_some_and(|it| it.is_once) { ", until its one lap is done" } else { "" };
    format!("{:17}  {what}{}{once}\n", format!("{}-{end}", Clock::of(stint.start_time)), journey.unwrap_or_default())
}
