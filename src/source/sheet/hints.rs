//! The cure for a heading that is not known.

use super::columns::{Column, squeezed};
use super::kinds::Kind;
use crate::problem::{listed, nearest, quoted};

/// `taken` are the names of the columns that the sheet has.
pub fn for_a_heading(text: &str, kind: Kind, taken: &[&str]) -> String {
    if let Some((name, _)) = text.split_once('(').filter(|(name, _)| Column::headed(kind, name).is_some()) {
        return format!(
            "head it {}, with jitter and links in minutes, cycles in days and actions in seconds",
            quoted(name.trim())
        );
    }
    let mut free: Vec<&str> = Vec::new();
    for (name, ..) in kind.about().tables.iter().copied().flatten() {
        let is_of_this_kind = Column::headed(kind, name).is_some_and(|it| !it.path.is_empty());
        free.extend((is_of_this_kind && !taken.contains(name) && !free.contains(name)).then_some(name));
    }
    let own = |prefix: &str| Some(format!("{prefix}{text}")).filter(|it| Column::headed(kind, it).is_some());
    let first = meant(text, kind, &free).unwrap_or_else(|| format!("the headings left are {}.", listed(free)));
    let fact = own("fact:").map_or(String::new(), |it| format!(" If it is a fact, head it {}.", quoted(&it)));
    let named = match kind {
        Kind::Times => format!(" If it is a season, head it {}.", quoted(&format!("season:{text}"))),
        Kind::Grid if !text.contains(|it: char| it.is_ascii_digit()) => {
            format!(" If it is a named time, head it {}.", quoted(&format!("time:{text}")))
        }
        _ => String::new(),
    };
    let meta =
        own("meta:").map_or(String::new(), |it| format!(", or {} to pass it on to the game's code", quoted(&it)));
    format!(
        "{first}{fact}{named} Only if it should have no effect on the town, head it {}{meta}",
        quoted(&format!("#{text}"))
    )
}

fn meant(text: &str, kind: Kind, free: &[&str]) -> Option<String> {
    let word = squeezed(text);
    let parts: Vec<&str> =
        free.iter().copied().filter(|name| name.split_once(':').is_some_and(|it| it.0 == word)).collect();
    let is_free = |column: &Column| free.contains(&column.name);
    let of_a_word = || text.split([' ', '_', '(', ')']).filter_map(|word| Column::headed(kind, word)).find(is_free);
    Some(match (kind, word.as_str()) {
        (Kind::Blocks, "duration" | "length" | "minutes" | "hours") => {
            "a block has no length: give the time that it ends under `end`.".to_owned()
        }
        (Kind::Blocks, "name") if free.contains(&"npc") => {
            "head it `npc` if it holds NPCs, or `id` if it names the blocks.".to_owned()
        }
        (Kind::Grid, _) if text.contains(|letter: char| letter.is_ascii_digit()) => {
            "write the time that the column starts, like `06:00` or `mon 06:00`.".to_owned()
        }
        _ if !parts.is_empty() => format!("say which part it is: {}.", listed(parts)),
        _ => {
            let near = nearest(&text.replace(' ', "_"), free.iter().copied()).or_else(|| Some(of_a_word()?.name))?;
            format!("did you mean {}?", quoted(near))
        }
    })
}
