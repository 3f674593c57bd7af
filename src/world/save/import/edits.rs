//! Lays a save's own edits over the content, before any state is read. What no longer fits is left out, and reported.

use std::collections::BTreeMap;

use super::changes::{Fate, Kind as ChangeKind};
use super::matches::Matches;
use crate::content::compile::edit::{Editor, Kind, NewPlaces, Removal, Request};
use crate::content::document::Section;
use crate::content::{Id, Item};
use crate::problem::{Problem, segments};
use crate::world::inputs::Checks;
use crate::world::rules::{edits, items, own_items};
use crate::world::save::error::{Unreadable, require};
use crate::world::save::format::Edit;
use crate::world::save::numbers::{EditKind, Numbered};
use crate::world::tables::{Tables, Whereabouts};

/// The kinds that have entries.
const SECTIONS: [(EditKind, Kind, Section, ChangeKind); 5] = [
    (EditKind::Location, Kind::Location, Section::Locations, ChangeKind::Location),
    (EditKind::Link, Kind::Link, Section::Links, ChangeKind::Link),
    (EditKind::Schedule, Kind::Schedule, Section::Schedules, ChangeKind::Schedule),
    (EditKind::Npc, Kind::Npc, Section::Npcs, ChangeKind::Npc),
    (EditKind::Item, Kind::Item, Section::Items, ChangeKind::Item),
];

fn of_kind(records: &[Edit], kind: EditKind) -> impl Iterator<Item = &Edit> {
    records.iter().filter(move |record| record.kind == kind.number())
}

/// Gives the entries that have a problem under this content.
pub fn take(tables: &mut Tables, checks: Checks, records: &[Edit]) -> Result<Vec<(ChangeKind, Id)>, Unreadable> {
    let read_places = |it: &Edit| Some((Id::from(it.id.as_str()), serde_json::from_str(it.json.as_ref()?).ok()?));
    let places: Vec<(Id, NewPlaces)> =
        of_kind(records, EditKind::Places).map(read_places).collect::<Option<_>>().ok_or(Unreadable::Senseless)?;
    let (mut editor, mut removals, mut sections) = (Editor::for_a_load(tables.own_rows()), Vec::new(), Vec::new());
    for (saved_kind, kind, section, _) in SECTIONS {
        for record in of_kind(records, saved_kind) {
            editor.remember(kind, &record.id);
            removals.extend(record.is_removed.then(|| Removal { kind, id: record.id.as_str().into(), heir: None }));
        }
        let entries: Vec<&str> = of_kind(records, saved_kind).filter_map(|it| it.json.as_deref()).collect();
        sections.push(format!(r#""{}":[{}]"#, section.name(), entries.join(",")));
    }
    let problems = (checks.read_edit)(
        &format!("{{{}}}", sections.join(",")),
        &mut editor,
        &Request { removals: &removals, places: &places },
    );
    let edit = editor.finish();
    let items = edits::lay_down(tables, edit);
    for (npc, places) in places {
        tables.npcs.find(&npc).into_iter().for_each(|id| tables.npcs.note_places(id, places.clone()));
    }
    take_items(tables, records, items)?;
    Ok(faulty(records, &problems))
}

fn faulty(records: &[Edit], problems: &[Problem]) -> Vec<(ChangeKind, Id)> {
    let of_a_section = |(saved_kind, _, section, kind): (EditKind, Kind, Section, ChangeKind)| {
        let entries: Vec<&Edit> = of_kind(records, saved_kind).filter(|it| it.json.is_some()).collect();
        problems.iter().filter_map(move |problem| match &segments(&problem.pointer)[..] {
            [name, index, ..] if name == section.name() => {
                Some((kind, entries.get(index.parse::<usize>().ok()?)?.id.as_str().into()))
            }
            _ => None,
        })
    };
    SECTIONS.into_iter().flat_map(of_a_section).collect()
}

fn take_items(tables: &mut Tables, records: &[Edit], items: Vec<(Id, Item)>) -> Result<(), Unreadable> {
    let numbers: BTreeMap<&str, u32> =
        of_kind(records, EditKind::Item).filter_map(|it| Some((it.id.as_str(), it.number?))).collect();
    for (name, row) in items {
        let (number, rows) = (numbers.get(name.as_str()).copied(), tables.items.rows());
        require(
            row.location != Item::NOWHERE
                && number.is_none_or(|it| it < rows.ever_added() && rows.get(rows.added_key(it)).is_none()),
        )?;
        if let Some(namesake) = tables.items.find(&name).filter(|_| number.is_some()) {
            tables.items.move_to(namesake, Whereabouts::Removed);
        }
        if !tables.map.is_gone(row.location) {
            let lies = Whereabouts::At(row.location, row.position());
            let item = own_items::define(tables, name, row, number);
            tables.items.move_to(item, lies);
        }
    }
    for record in of_kind(records, EditKind::Owner) {
        let heirs = record.heir.iter().chain(&record.co_heirs);
        if let Some(item) = tables.items.find(&record.id) {
            tables.items.set_owners(item, heirs.filter_map(|it| tables.npcs.definitions().find_present(it)).collect());
        }
    }
    for location in of_kind(records, EditKind::Furnished).filter_map(|it| tables.map.find(&it.id)).collect::<Vec<_>>() {
        tables.items.set_furnished(location, true);
    }
    Ok(())
}

/// The content may have gained items in a location that this world has removed, or for an NPC that it has.
/// For when all of a save's items have been read.
pub fn take_away_what_came_since(tables: &mut Tables, matches: &mut Matches) {
    let removed = tables.map.locations().edits().map(|(location, _)| location).filter(|it| tables.map.is_gone(*it));
    for item in removed.flat_map(|location| tables.items.originating_in(location)).collect::<Vec<_>>() {
        matches.note(ChangeKind::Item, &tables.items.name(item), Fate::Removed);
        items::remove(tables, item);
    }
    let removed = tables.npcs.definitions().edits().map(|(npc, _)| npc).filter(|it| tables.npcs.is_removed(*it));
    removed.collect::<Vec<_>>().into_iter().for_each(|npc| own_items::pass_on(tables, npc, None));
}
