//! A day as one line. Each activity has a letter as well as a colour, so that it reads in a log too.

use clap::builder::styling::{AnsiColor, Style};

use crate::content::ActivityKind;
use crate::time::{DAY, MINUTE, Time};
use crate::town::Stint;

const CELL: Time = 20 * MINUTE;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    At(ActivityKind),
    OnTheWay,
    Stuck,
    Nothing,
}

const KEY: [(Mark, char, &str, Option<AnsiColor>); 11] = [
    (Mark::At(ActivityKind::Work), 'W', "work", Some(AnsiColor::Yellow)),
    (Mark::At(ActivityKind::Eat), 'E', "eat", Some(AnsiColor::Green)),
    (Mark::At(ActivityKind::Sleep), 'z', "sleep", Some(AnsiColor::Blue)),
    (Mark::At(ActivityKind::Social), 'S', "social", Some(AnsiColor::Magenta)),
    (Mark::At(ActivityKind::Idle), '-', "idle", Some(AnsiColor::White)),
    (Mark::At(ActivityKind::Travel), 'T', "travel", Some(AnsiColor::BrightCyan)),
    (Mark::At(ActivityKind::Custom), 'C', "custom", Some(AnsiColor::Cyan)),
    (Mark::At(ActivityKind::Away), '_', "away", Some(AnsiColor::BrightBlue)),
    (Mark::OnTheWay, '>', "on the way", Some(AnsiColor::BrightBlack)),
    (Mark::Stuck, '!', "no route", Some(AnsiColor::Red)),
    (Mark::Nothing, '.', "none", None),
];

fn paint(mark: Mark, count: usize) -> String {
    let (_, letter, _, colour) = KEY.into_iter().find(|(known, ..)| *known == mark).unwrap_or(KEY[10]);
    let style = colour.map_or(Style::new(), |colour| AnsiColor::Black.on(colour));
    format!("{style}{}{style:#}", letter.to_string().repeat(count))
}

pub fn ruler() -> String {
    (0..24).step_by(3).map(|hour| format!("{:9}", format!("{hour:02}:00"))).collect::<String>().trim_end().to_owned()
        + "\n"
}

pub fn legend() -> String {
    KEY.map(|(mark, _, word, _)| format!("{} {word}", paint(mark, 1))).join("  ") + "\n"
}

/// Each cell shows the moment in its middle.
pub fn bar(stints: &[Stint], day: i64, is_shown: impl Fn(&Stint) -> bool) -> String {
    let mark_at = |time: Time| {
        let stint = stints.iter().find(|it| time < it.end_time).filter(|it| is_shown(it))?;
        Some(match &stint.journey {
            Some(journey) if time < journey.depart_time => Mark::Stuck,
            Some(journey) if time < journey.arrive_time => Mark::OnTheWay,
            _ => Mark::At(stint.block.as_ref()?.base_activity),
        })
    };
    let marks: Vec<Mark> =
        (0..DAY / CELL).map(|cell| mark_at(day * DAY + cell * CELL + CELL / 2).unwrap_or(Mark::Nothing)).collect();
    marks.chunk_by(|one, other| one == other).map(|run| paint(run[0], run.len())).collect()
}
