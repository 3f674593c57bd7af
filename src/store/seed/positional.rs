//! An `INSERT` that names no columns means those of the first release, although its table has since gained more.

use super::sandbox::Failure;

const FIRST_COLUMNS: [(&str, &str); 7] = [
    ("facts", "id, default_value, allowed_values, meta, seq"),
    ("links", "from_id, to_id, minutes, one_way, conditions, hours, meta, seq"),
    (
        "items",
        "id, location_id, name, type, tags, x, y, z, owner, portable, slots, seats, points_of_interest, meta, seq",
    ),
    ("chains", "id, actions, otherwise_id, meta, seq"),
    ("schedules", "id, extend_id, jitter_minutes, allow, meta, seq"),
    (
        "blocks",
        "schedule_id, id, start_time, end_time, activity, location_id, location_choices, interaction_tag, animation_tag, \
         priority, conditions, arrive_by, chain_id, with_npcs, yields_to_needs, x, y, z, radius, allow, meta, seq",
    ),
    ("npcs", "id, name, schedule_id, home_id, work_id, places, speed, needs, count, facts, meta, seq"),
];

/// The statement with those columns named, if SQLite has refused it for the lack of the others.
pub fn with_its_columns(sql: &str, failure: &Failure) -> Option<String> {
    let Failure::Sql { message, .. } = failure else { return None };
    let count: usize = message.strip_suffix(" values were supplied")?.rsplit(' ').next()?.parse().ok()?;
    let lower = sql.to_ascii_lowercase();
    let words = lower.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty());
    let mut words = words.skip_while(|word| *word != "into").skip(1).filter(|word| *word != "main");
    let table = words.next()?;
    let (_, columns) =
        FIRST_COLUMNS.into_iter().find(|(it, columns)| *it == table && columns.split(',').count() == count)?;
    let at = words.find(|word| ["values", "select", "with"].contains(word))?.as_ptr().addr() - lower.as_ptr().addr();
    Some(format!("{}({columns}) {}", &sql[..at], &sql[at..]))
}
