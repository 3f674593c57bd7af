//! A diff as text and as Markdown.

use crate::cli::markdown;
use crate::diff::Group;
use crate::diff::wording::{Wording, cells, jitter, names, place};
use crate::problem::Problem;

/// GitHub takes 65,536 characters in a comment.
const LONGEST_MARKDOWN: usize = 60_000;

pub fn as_text(wording: &Wording) -> String {
    let mut text = wording.summary().iter().map(|line| format!("{line}\n")).collect::<String>();
    for Group { npcs, news } in &wording.diff.changed {
        text += &format!("\n{}\n", names(npcs));
        text.extend(news.jitter.map(jitter).map(|[old, new]| format!("  was {old}, now {new}\n")));
        for changes in news.changes.chunk_by(|one, other| (&one.case, &one.also_on) == (&other.case, &other.also_on)) {
            text += &format!("  on {}\n", wording.days(&changes[0]));
            text.extend(
                changes.iter().map(cells).map(|[time, old, new]| format!("    {time}  was {old}, now {new}\n")),
            );
        }
    }
    for (heading, warnings) in wording.warnings() {
        text += &format!("\n{heading}\n");
        text.extend(warnings.iter().map(|it| format!("  {} [{}] {}\n", place(it), it.code.as_str(), it.message)));
    }
    // Names have no control characters, but a fact's value or an animation may.
    text.replace(|letter: char| letter.is_control() && letter != '\n', " ")
}

pub fn as_markdown(wording: &Wording) -> String {
    let summary = wording.summary().into_iter().map(|line| format!("\n{}\n", markdown::text(&line)));
    let mut days = Vec::new();
    for Group { npcs, news } in &wording.diff.changed {
        let heading = markdown::heading_row(&["On", "Time", "Was", "Now"]);
        let jitter = news.jitter.map(jitter).map(|[old, new]| markdown::row(&["every day", "", &old, &new]));
        let rows = news.changes.iter().map(|change| {
            let [time, old, new] = cells(change);
            markdown::row(&[wording.days(change), time, old, new])
        });
        days.extend(headed(
            format!("\n### {}\n\n{heading}", markdown::text(&names(npcs))),
            jitter.into_iter().chain(rows),
        ));
    }
    let warnings = wording.warnings().flat_map(|(heading, warnings)| {
        let heading = format!("\n### {heading}\n\n{}", markdown::heading_row(&["Where", "Code", "Warning"]));
        let row = |it: &&Problem| {
            format!("| {} | {} | {} |\n", markdown::text(&place(it)), it.code.as_str(), markdown::message(&it.message))
        };
        headed(heading, warnings.iter().map(row))
    });
    let warnings = as_many_as_fit(warnings.collect(), LONGEST_MARKDOWN / 3);
    let head = format!("## What changes in the town\n{}", summary.collect::<String>());
    let days = as_many_as_fit(days, LONGEST_MARKDOWN.saturating_sub(head.len() + warnings.len()));
    head + &days + &warnings
}

/// The heading goes with the first row, so that it never stands alone.
fn headed(mut heading: String, rows: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    rows.map(move |row| std::mem::take(&mut heading) + &row)
}

fn as_many_as_fit(rows: Vec<String>, room: usize) -> String {
    let mut text = String::new();
    for (index, row) in rows.iter().enumerate() {
        if text.len() + row.len() > room {
            return format!("{text}\nAnd {} more, which the text and JSON formats list.\n", rows.len() - index);
        }
        text += row;
    }
    text
}
