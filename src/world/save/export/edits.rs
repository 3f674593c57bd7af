//! A world's own edits as records. They say what it has now, and not how it came to that.

use std::collections::BTreeSet;

use crate::content::defs::ItemDef;
use crate::content::{Edited, Key, OwnLeg, Rows, json_text};
use crate::world::queries::prints::{owner_by_name, owning_npcs};
use crate::world::save::format::Edit;
use crate::world::save::numbers::{EditKind, Numbered};
use crate::world::tables::Tables;

fn record(kind: EditKind, id: &str, json: Option<String>) -> Edit {
    Edit { kind: kind.number(), id: id.to_owned(), json, ..Edit::default() }
}

pub fn write(tables: &Tables, write: &mut dyn FnMut(Edit)) {
    if !tables.is_edited {
        return;
    }
    let (map, items) = (&tables.map, &tables.items);
    write_rows(EditKind::Location, map.locations(), write);
    write_rows(EditKind::Schedule, &tables.schedules, write);
    write_rows(EditKind::Npc, tables.npcs.definitions(), write);
    for ((from, to), leg) in map.own().links.edits() {
        let link = |json| record(EditKind::Link, &format!("{}/{}", map.name(from), map.name(to)), json);
        match leg {
            OwnLeg::Link(own, Some(json)) if own.from == from => write(link(Some(json.to_string()))),
            OwnLeg::Link(..) => {}
            OwnLeg::Removed => write(Edit { is_removed: true, ..link(None) }),
        }
    }
    for item in items.edited() {
        let (row, id) = (items.get(item), items.name(item));
        let def = ItemDef {
            id: id.clone(),
            location: map.name(row.location).into(),
            owner: owner_by_name(tables, row),
            ..row.without_names()
        };
        write(Edit {
            number: items.rows().number_among_added(item),
            ..record(EditKind::Item, &id, Some(json_text(&def)))
        });
    }
    for item in items.passed_on() {
        let mut owners = owning_npcs(tables, items.get(item)).map(str::to_owned);
        write(Edit {
            heir: owners.next(),
            co_heirs: owners.collect(),
            ..record(EditKind::Owner, &items.name(item), None)
        });
    }
    for (npc, places) in tables.npcs.own_places() {
        write(record(EditKind::Places, tables.npcs.name(npc), Some(json_text(places))));
    }
    items.furnished().for_each(|location| write(record(EditKind::Furnished, map.name(location), None)));
}

fn write_rows<K: Key + Ord, T>(kind: EditKind, rows: &Rows<K, T>, write: &mut dyn FnMut(Edit)) {
    for key in BTreeSet::from_iter(rows.edits().map(|(key, _)| key).chain(rows.added_keys())) {
        let json = if let Some(Edited::Defined(json)) = rows.edited(key) { Some(json.to_string()) } else { None };
        write(Edit { is_removed: rows.edited(key) == Some(&Edited::Removed), ..record(kind, rows.name(key), json) });
    }
}
