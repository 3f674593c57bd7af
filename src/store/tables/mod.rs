//! The content tables: how a row is an entity of the content format, and back.

mod assemble;
mod export;
mod rows;
mod trace;
mod write;

pub(super) use assemble::{Assembly, assemble};
pub use export::as_sql;
pub use trace::RowProblem;
pub(super) use write::{delete, write};

use crate::problem::{quoted, suggest};
use Form::{Axis, Flag, Json, JsonOrText, Plain};

/// Far quicker than one row a statement, and well under SQLite's limit on parameters.
pub const ROWS_PER_STATEMENT: usize = 500;

#[derive(Debug)]
pub struct Table {
    /// Also the section of the content format, but for `settings` and `blocks`.
    pub name: &'static str,
    columns: &'static [Column],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RowId {
    pub table: &'static Table,
    pub seq: i64,
}

#[derive(Debug)]
struct Column {
    name: &'static str,
    /// The entity's key that it holds.
    key: &'static str,
    form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    /// Text or a number.
    Plain,
    Flag,
    Json,
    /// JSON if it parses, else text: `'sun'` needs no second pair of quotes.
    JsonOrText,
    /// One number of a position.
    Axis(usize),
}

const fn same(name: &'static str, form: Form) -> Column {
    Column { name, key: name, form }
}

const fn holds(name: &'static str, key: &'static str, form: Form) -> Column {
    Column { name, key, form }
}

const ID: Column = same("id", Plain);
const META: Column = same("meta", Json);
const X: Column = holds("x", "position", Axis(0));
const Y: Column = holds("y", "position", Axis(1));
const Z: Column = holds("z", "position", Axis(2));
const CONDITIONS: Column = holds("conditions", "when", Json);

/// The sections that are one value, and so one row of `settings`.
const SETTING_NAMES: [&str; 3] = ["calendar", "units_per_metre", "vocabulary"];

static SETTINGS: Table = Table { name: "settings", columns: &[ID, same("value", Json)] };

static FACTS: Table = Table {
    name: "facts",
    columns: &[ID, holds("default_value", "default", JsonOrText), holds("allowed_values", "values", Json), META],
};

#[rustfmt::skip]
static LOCATIONS: Table = Table { name: "locations", columns: &[
    ID, same("name", Plain), X, Y, Z, same("hours", Json), same("staffed_by", Plain), same("entrance", Json),
    same("zones", Json), same("routes", Json), same("waypoints", Json), same("mark_groups", Json), META,
] };

#[rustfmt::skip]
static LINKS: Table = Table { name: "links", columns: &[
    holds("from_id", "from", Plain), holds("to_id", "to", Plain), same("one_way", Flag), same("minutes", Plain),
    CONDITIONS, same("hours", Json), META,
] };

#[rustfmt::skip]
static ITEMS: Table = Table { name: "items", columns: &[
    ID, holds("location_id", "location", Plain), same("name", Plain), same("type", Plain), same("tags", Json), X, Y, Z,
    same("owner", Json), same("portable", Flag), same("slots", Plain), same("seats", Json),
    same("points_of_interest", Json), META,
] };

#[rustfmt::skip]
static ACTIVITIES: Table = Table { name: "activities", columns: &[
    ID, holds("like_id", "like", Plain), same("interaction_tag", Plain), same("animation_tag", Plain),
    same("requires_reservation", Flag), same("steps", Json), META,
] };

static CHAINS: Table =
    Table { name: "chains", columns: &[ID, same("actions", Json), holds("otherwise_id", "otherwise", Plain), META] };

#[rustfmt::skip]
static NEEDS: Table = Table { name: "needs", columns: &[
    ID, same("drain_per_hour", Plain), same("threshold", Plain), same("critical", Plain), same("satisfied", Plain),
    same("met_by", Json), META,
] };

#[rustfmt::skip]
static SCHEDULES: Table = Table { name: "schedules", columns: &[
    ID, holds("extend_id", "extend", Plain), same("jitter_minutes", Plain), same("allow", Json), META,
] };

#[rustfmt::skip]
static BLOCKS: Table = Table { name: "blocks", columns: &[
    ID, holds("schedule_id", "schedule", Plain), holds("start_time", "start", Plain), holds("end_time", "end", Plain),
    same("activity", Plain), holds("location_id", "location", Plain), same("location_choices", Json),
    same("interaction_tag", Plain), same("animation_tag", Plain), same("priority", Plain), CONDITIONS,
    same("arrive_by", Flag), holds("chain_id", "chain", Plain), holds("with_npcs", "with", Json),
    same("yields_to_needs", Plain), X, Y, Z, same("radius", Plain), same("allow", Json), META,
] };

#[rustfmt::skip]
static NPCS: Table = Table { name: "npcs", columns: &[
    ID, same("name", Plain), holds("schedule_id", "schedule", Plain), holds("home_id", "home", Plain),
    holds("work_id", "work", Plain), same("places", Json), same("speed", Plain), same("needs", Json),
    same("count", Plain), same("facts", Json), META,
] };

/// The tables that are a section each. The calendar and activities come before whatever names them.
static SECTIONS: [&Table; 9] = [&FACTS, &ACTIVITIES, &LOCATIONS, &LINKS, &ITEMS, &CHAINS, &NEEDS, &SCHEDULES, &NPCS];

pub static TABLES: [&Table; 11] =
    [&SETTINGS, &FACTS, &LOCATIONS, &LINKS, &ITEMS, &ACTIVITIES, &CHAINS, &NEEDS, &SCHEDULES, &BLOCKS, &NPCS];

impl Table {
    pub fn named(name: &str) -> Option<&'static Self> {
        TABLES.iter().copied().find(|table| table.name == name)
    }

    pub fn column_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.columns.iter().map(|column| column.name)
    }

    /// A hint for a column that is not there, which is often the JSON key's name.
    pub fn suggest_column(&self, wrong: &str) -> Option<String> {
        let holder = self.columns.iter().find(|column| column.key == wrong);
        holder
            .map(|column| format!("did you mean {}?", quoted(column.name)))
            .or_else(|| suggest(wrong, self.column_names()))
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Table {}

impl std::hash::Hash for Table {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::store::Database;
    use crate::store::database::migrate_schema;

    #[tokio::test]
    async fn the_mapping_names_every_column_of_the_schema() {
        let mut connection = Database::Memory.open_to_write().await.unwrap();
        migrate_schema(&mut connection).await.unwrap();
        for table in TABLES {
            let query = sqlx::query_scalar("SELECT name FROM pragma_table_info(?) WHERE name <> 'seq'");
            let stored: Vec<String> = query.bind(table.name).fetch_all(&mut connection).await.unwrap();
            assert_eq!(table.column_names().collect::<BTreeSet<_>>(), stored.iter().map(String::as_str).collect());
        }
    }

    #[test]
    fn every_key_of_the_content_format_has_a_column() {
        let schema: serde_json::Value =
            serde_json::from_str(include_str!("../../../contracts/content.schema.json")).unwrap();
        for (section, list) in schema["properties"].as_object().unwrap() {
            let Some(entity) = list["items"]["$ref"].as_str() else { continue };
            let keys = schema.pointer(&entity[1..]).unwrap()["properties"].as_object().unwrap();
            let table = SECTIONS.iter().find(|table| table.name == section).unwrap();
            let stored: BTreeSet<_> = table.columns.iter().map(|column| column.key).collect();
            assert_eq!(stored, keys.keys().map(String::as_str).filter(|&key| key != "blocks").collect());
        }
        let keys = schema["$defs"]["block"]["properties"].as_object().unwrap();
        let stored: BTreeSet<_> = BLOCKS.columns.iter().map(|column| column.key).collect();
        assert_eq!(stored, keys.keys().map(String::as_str).chain(["schedule"]).collect());
    }
}
