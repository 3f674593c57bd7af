//! `edit_world` and `set_places`. Each is compiled and checked on trial, and either applied whole or rejected.

use super::items::{self, MOST_PROBLEMS_TOLD};
use super::lookup::{self, Applied, Call, LONGEST_TEXT, require, require_at_most};
use super::npcs::take_out_of_the_world;
use crate::content::compile::edit::{Edit, Editor, Kind, NewPlaces, Removal, Request, Swap};
use crate::content::{Id, ItemId, OwnLeg};
use crate::problem::Problem;
use crate::world::api::outcome::{Outcome, Rejection};
use crate::world::api::view::NpcState;
use crate::world::game::link::Link;
use crate::world::rules::edits::{self, Touched};
use crate::world::tables::Tables;

const LONGEST_EDIT: usize = 1 << 20;
const MOST_REMOVALS: usize = 10_000;
/// Of locations, of schedules, and of the directions of links.
const MOST_OWN_ROWS: usize = 5_000_000;
const MOST_PLACES: usize = 1000;

pub fn edit_world(tables: &mut Tables, link: &mut Link, call: &mut Call, json: &str, removals: &[Removal]) -> Applied {
    require_at_most(LONGEST_EDIT, json.len(), "bytes of `content_json`")?;
    require_at_most(MOST_REMOVALS, removals.len(), "removals in one edit")?;
    require(
        !(json.trim().is_empty() && removals.is_empty()),
        Rejection::Malformed("give `content_json`, `remove` or both"),
    )?;
    let (removed_items, unknown_items) = items_to_remove(tables, removals);
    let edit = compile(tables, call, json, &Request { removals, places: &[] }, unknown_items)?;
    require_room(tables, &edit)?;
    call.room = edit.room;
    for (id, row) in Touched::by(&edit, tables)
        .npcs
        .into_iter()
        .filter(|(id, _)| (id.0 as usize) < tables.npcs.count())
        .collect::<Vec<_>>()
    {
        tables.npcs.forget_places(id);
        if row.is_none() && tables.npcs[id].phase() != NpcState::Despawned {
            take_out_of_the_world(tables, link, None, id, "it was removed");
        }
    }
    edits::apply(tables, edit, removed_items);
    Ok(())
}

pub fn set_places(tables: &mut Tables, call: &mut Call, npc: Id, places: NewPlaces) -> Applied {
    let id = lookup::npc(tables, &npc)?;
    require(!places.is_empty(), Rejection::Malformed("name a place, such as `home`"))?;
    require(!places.contains_key(""), Rejection::Malformed("a place needs a name"))?;
    let longest = places.iter().map(|(name, location)| name.len().max(location.len())).max();
    require_at_most(LONGEST_TEXT, longest.unwrap_or(0), "bytes of a place's name or location")?;
    require_at_most(MOST_PLACES, tables.npcs.place_count_with(id, &places), "places set for one NPC")?;
    let places = [(npc, places)];
    let edit = compile(tables, call, "", &Request { removals: &[], places: &places }, Vec::new())?;
    require_room(tables, &edit)?;
    let [(_, places)] = places;
    tables.npcs.note_places(id, places);
    edits::apply(tables, edit, Vec::new());
    Ok(())
}

/// One that has been removed already is no fault.
fn items_to_remove(tables: &Tables, removals: &[Removal]) -> (Vec<ItemId>, Vec<Problem>) {
    let (mut items, mut problems) = (Vec::new(), Vec::new());
    for (index, Removal { id, .. }) in removals.iter().enumerate().filter(|(_, it)| it.kind == Kind::Item) {
        match tables.items.find(id) {
            Some(item) => items.push(item),
            None if tables.items.was_removed(id) => {}
            None => problems.extend(tables.items.rows().require(id, format!("/remove/{index}/id")).err().map(|it| *it)),
        }
    }
    items.sort_unstable();
    items.dedup();
    (items, problems)
}

fn compile(
    tables: &mut Tables,
    call: &mut Call,
    json: &str,
    request: &Request,
    known: Vec<Problem>,
) -> Result<Edit, Outcome> {
    call.require_time_for_more()?;
    let mut editor = Editor::new(tables.own_rows(), call.room);
    let problems = (call.checks.read_edit)(json, &mut editor, request);
    let edit = editor.finish();
    call.rows_touched += edit.swaps.len();
    tables.map.forget_stale_routes();
    let problems: Vec<Problem> = problems.into_iter().chain(known).take(MOST_PROBLEMS_TOLD).collect();
    if problems.is_empty() { Ok(edit) } else { Err(Rejection::Problems(problems).into()) }
}

fn require_room(tables: &Tables, edit: &Edit) -> Applied {
    let count = |is_meant: &dyn Fn(&Swap) -> bool| edit.swaps.iter().filter(|swap| is_meant(swap)).count();
    let (locations, schedules) = (tables.map.locations(), &tables.schedules);

    let limits = [
        (
            locations.ever_added() as usize,
            count(&|it| matches!(it, Swap::Location(id, _) if *id >= locations.next_key())),
            "locations added to one world",
        ),
        (
            schedules.ever_added() as usize,
            count(&|it| matches!(it, Swap::Schedule(id, _) if *id >= schedules.next_key())),
            "schedules added to one world",
        ),
        (
            tables.map.own().links.edit_count(),
            count(&|it| matches!(it, Swap::Leg(_, Some(OwnLeg::Link(..))))),
            "directions of links edited in one world",
        ),
    ];
    for (before, more, things) in limits.into_iter().filter(|(_, more, _)| *more > 0) {
        require_at_most(MOST_OWN_ROWS, before + more, things)?;
    }
    items::require_room(tables, edit.items.iter().filter(|(name, _)| tables.items.rows().find(name).is_none()).count())
}
