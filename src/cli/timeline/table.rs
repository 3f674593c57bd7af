//! Every stint as data. It is printed one NPC at a time, so a town of any size fits.

use serde_json::json;

use super::{View, end_of};
use crate::cli::{Failure, markdown, output};
use crate::source::as_a_cell;
use crate::time::{Clock, DAY};
use crate::wire::convert;

const HEADINGS: [&str; 10] =
    ["npc", "day", "weekday", "start", "end", "block", "activity", "location", "from", "arrives"];

/// One for each stint of each day.
fn rows(view: &View, npc: &str) -> Result<Vec<[String; HEADINGS.len()]>, Failure> {
    let (calendar, mut rows) = (&view.town.content.calendar, Vec::new());
    for day in view.days.clone() {
        for stint in view.stints_on(npc, day)?.iter().filter(|stint| view.shows(stint)) {
            let names = stint.block.as_ref().map(|it| [&it.id, &it.activity, &it.location_id].map(ToString::to_string));
            let [block, activity, location] = names.unwrap_or_default();
            let journey = stint.journey.as_ref().filter(|it| it.arrive_time >= stint.start_time);
            let arrives = journey.map(|it| match it.route {
                Some(_) => Clock::of(it.arrive_time).to_string(),
                None => "no route".to_owned(),
            });
            rows.push([
                npc.to_owned(),
                day.to_string(),
                calendar.weekdays()[calendar.weekday(day)].clone(),
                Clock::of(stint.start_time).to_string(),
                end_of(stint),
                block,
                activity,
                location,
                journey.map(|it| it.from_location_id.to_string()).unwrap_or_default(),
                arrives.unwrap_or_default(),
            ]);
        }
    }
    Ok(rows)
}

/// The head is held back until the first NPC is done, so that a wrong fact prints nothing but its error.
fn print(view: &View, head: String, mut of_npc: impl FnMut(&str) -> Result<String, Failure>) -> Result<(), Failure> {
    const CHUNK: usize = 64 * 1024;
    let mut text = head;
    for npc in &view.npcs {
        text += &of_npc(npc)?;
        if text.len() > CHUNK {
            output::verbatim_to_stdout(&std::mem::take(&mut text))?;
        }
    }
    output::verbatim_to_stdout(&text)
}

pub fn as_csv(view: &View) -> Result<(), Failure> {
    let head = output::BOM.to_owned() + &output::as_csv([HEADINGS])?;
    print(view, head, |npc| output::as_csv(rows(view, npc)?.iter().map(|row| row.each_ref().map(|it| as_a_cell(it)))))
}

pub fn as_markdown(view: &View) -> Result<(), Failure> {
    print(view, markdown::heading_row(&HEADINGS), |npc| {
        Ok(rows(view, npc)?.iter().map(|it| markdown::row(it)).collect())
    })
}

pub fn as_json(view: &View) -> Result<(), Failure> {
    let mut separator = "\n";
    print(view, r#"{"npcs": ["#.to_owned(), |npc| {
        let stints = view.stints(npc, view.days.start * DAY, view.days.end * DAY)?;
        let stints: Vec<_> = stints.into_iter().filter(|stint| view.shows(stint)).map(convert::stint).collect();
        if stints.is_empty() {
            return Ok(String::new());
        }
        Ok(format!("{}{}", std::mem::replace(&mut separator, ",\n"), json!({"id": npc, "stints": stints})))
    })?;
    output::verbatim_to_stdout("\n]}\n")
}
