//! The content tables: how a row is an entity of the content format, and back.

use crate::content::document::Section;
use crate::problem::{quoted, suggest};
use Form::{Axis, Flag, Json, JsonOrText, Plain};

#[derive(Debug)]
pub struct Table {
    /// Also the section of the content format, but for `settings` and `blocks`.
    pub name: &'static str,
    pub columns: &'static [Column],
}

#[derive(Debug)]
pub struct Column {
    pub name: &'static str,
    /// The entity's key that it holds.
    pub key: &'static str,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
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

pub static SETTINGS: Table = Table { name: "settings", columns: &[ID, same("value", Json)] };

static FACTS: Table = Table {
    name: "facts",
    columns: &[
        ID,
        holds("default_value", "default", JsonOrText),
        holds("allowed_values", "values", Json),
        same("counts", Json),
        META,
    ],
};

#[rustfmt::skip]
static LOCATIONS: Table = Table { name: "locations", columns: &[
    ID, same("name", Plain), X, Y, Z, same("hours", Json), same("staffed_by", Plain), same("entrance", Json),
    same("zones", Json), same("routes", Json), same("waypoints", Json), same("mark_groups", Json), META,
] };

#[rustfmt::skip]
static LINKS: Table = Table { name: "links", columns: &[
    holds("from_id", "from", Plain), holds("to_id", "to", Plain), same("one_way", Flag), same("minutes", Plain),
    CONDITIONS, same("hours", Json), same("wait", Flag), same("points", Json), META,
] };

#[rustfmt::skip]
static ITEMS: Table = Table { name: "items", columns: &[
    ID, holds("location_id", "location", Plain), same("name", Plain), same("type", Plain), same("tags", Json), X, Y, Z,
    same("owner", Json), same("portable", Flag), same("slots", Plain), same("seats", Json),
    same("points_of_interest", Json),
    same("facing", Plain), META,
] };

#[rustfmt::skip]
static ACTIVITIES: Table = Table { name: "activities", columns: &[
    ID, holds("like_id", "like", Plain), same("interaction_tag", Plain), same("animation_tag", Plain),
    same("requires_reservation", Flag), same("steps", Json), META,
] };

static CHAINS: Table = Table {
    name: "chains",
    columns: &[
        ID,
        same("actions", Json),
        holds("requirement", "when", Json),
        holds("otherwise_id", "otherwise", Plain),
        holds("finally_id", "finally", Plain),
        META,
    ],
};

#[rustfmt::skip]
static NEEDS: Table = Table { name: "needs", columns: &[
    ID, same("drain_per_hour", Plain), same("threshold", Plain), same("critical", Plain), same("satisfied", Plain),
    same("met_by", Json), META,
] };

#[rustfmt::skip]
static SCHEDULES: Table = Table { name: "schedules", columns: &[
    ID, holds("extend_id", "extend", Plain), holds("for_whom", "for", JsonOrText), same("jitter_minutes", Plain), same("allow", Json), META,
] };

#[rustfmt::skip]
pub static BLOCKS: Table = Table { name: "blocks", columns: &[
    ID, holds("schedule_id", "schedule", Plain), holds("start_time", "start", Plain), holds("end_time", "end", Plain),
    same("activity", Plain), holds("location_id", "location", Plain), same("location_choices", Json), same("choose", Plain),
    same("interaction_tag", Plain), same("animation_tag", Plain), same("priority", Plain), CONDITIONS,
    same("arrive_by", Flag), holds("chain_id", "chain", Plain), same("once", Flag), holds("with_npcs", "with", Json),
    same("yields_to_needs", Plain), X, Y, Z, same("radius", Plain), same("allow", Json), META,
] };

#[rustfmt::skip]
static NPCS: Table = Table { name: "npcs", columns: &[
    ID, same("name", Plain), holds("schedule_id", "schedule", Plain), holds("home_id", "home", Plain),
    holds("work_id", "work", Plain), same("places", Json), same("speed", Plain), same("needs", Json),
    same("count", Plain), same("facts", Json),
    same("moves", Json), META,
] };

pub static TABLES: [&Table; 11] =
    [&SETTINGS, &FACTS, &LOCATIONS, &LINKS, &ITEMS, &ACTIVITIES, &CHAINS, &NEEDS, &SCHEDULES, &BLOCKS, &NPCS];

impl Table {
    pub fn named(name: &str) -> Option<&'static Self> {
        TABLES.iter().copied().find(|table| table.name == name)
    }

    pub fn of(section: Section) -> &'static Self {
        Self::named(section.name()).unwrap_or(&SETTINGS)
    }

    /// The sections whose entities its rows are, or are part of.
    pub fn sections(&self) -> impl Iterator<Item = Section> {
        Section::ALL
            .into_iter()
            .filter(move |it| Self::of(*it) == self || (*self == BLOCKS && *it == Section::Schedules))
    }

    /// A setting is all in one column, so none is named for it.
    pub fn columns_holding(&self, key: &str) -> Vec<&'static str> {
        self.columns.iter().filter(|column| column.key == key && *self != SETTINGS).map(|column| column.name).collect()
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
