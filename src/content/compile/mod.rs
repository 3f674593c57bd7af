//! Definitions become `Content`. Every reference is looked up, and every fault is reported and stepped over.

mod actions;
mod activities;
mod conditions;
mod map;
mod needs;
mod npcs;
mod schedules;
mod settings;

use std::collections::HashSet;
use std::fmt::Display;
use std::sync::Arc;

use super::defs::{ActivityDef, Definitions, ItemDef, ScheduleDef};
use super::names::Key;
use super::{Atlas, Content, DeclaredTags, Id, Item, Location, LocationId, Names, Schedule};
use crate::problem::Code;
use crate::problem::{At, Problem};

pub(super) use npcs::largest_crowd;

/// Looks names up in content that may be only partly built.
struct Compiler<'a, 'c> {
    content: &'c Content,
    atlas: &'a mut Atlas<'c>,
    problems: &'a mut Vec<Problem>,
}

/// The result is fit to use only if no error was added to `problems`.
pub fn content(defs: Definitions, built_in: &[ActivityDef], problems: &mut Vec<Problem>) -> Content {
    let mut content = declare(&defs, problems);
    content.activities =
        Compiler { content: &content, atlas: &mut content.atlas(), problems }.activities(built_in, &defs.activities);

    let mut atlas = content.atlas();
    let mut compiler = Compiler { content: &content, atlas: &mut atlas, problems };
    let mut locations = compiler.each("locations", &defs.locations, Compiler::location);
    let links = compiler.links(&defs.links, &locations);
    let mut tag_lists = HashSet::new();
    let items = compiler.each("items", &defs.items, |compiler, item, at| compiler.item(item, &mut tag_lists, at));
    let chains = compiler.each("chains", &defs.chains, Compiler::chain);
    let needs = compiler.each("needs", &defs.needs, Compiler::need);
    let schedules = compiler.schedules(&defs.schedules);
    let npcs = compiler.npcs(&defs.npcs, &schedules, &needs);

    for name in atlas.into_added() {
        content.locations.names.push(name);
        locations.push(Location::default());
    }
    content.locations.rows = locations;
    content.links = links;
    content.items.rows = items.into_iter().flatten().collect();
    problems.extend(too_many_slots(&content.items.rows));
    content.chains.rows = chains;
    content.needs.rows = needs;
    content.schedules.rows = schedules;
    content.npcs.rows = npcs;
    content.chain_prints_in_format_1 = defs.chains.iter().map(super::fingerprint::of_a_chain_in_format_1).collect();
    content.checksum = <sha2::Sha256 as sha2::Digest>::digest(super::json_text(&defs)).to_vec();
    content.defs = defs;
    content
}

/// Every world holds four bytes for each.
fn too_many_slots(items: &[Item]) -> Option<Problem> {
    const MOST_SLOTS: u64 = 100_000_000;
    let slots: u64 = items.iter().map(|item| u64::from(item.slots)).sum();
    let message = format!("the items have {slots} slots and seats in all, and the limit is {MOST_SLOTS}");
    (slots > MOST_SLOTS)
        .then(|| Problem::new(Code::Contract, "/items/0", message, "lower the `slots` or `seats` of some"))
}

/// One schedule against finished content. Its problems point into the schedule itself.
pub fn schedule<'c>(
    def: &ScheduleDef,
    content: &'c Content,
    atlas: &mut Atlas<'c>,
    problems: &mut Vec<Problem>,
) -> Schedule {
    let parent = def.extend.as_ref().and_then(|name| content.schedules.names.find(name));
    Compiler { content, atlas, problems }.schedule(def, parent.map(|it| &content.schedules[it]), At::ROOT)
}

/// One item against finished content. Its problems point into the item itself.
pub fn item<'c>(
    def: ItemDef,
    content: &'c Content,
    atlas: &mut Atlas<'c>,
    problems: &mut Vec<Problem>,
) -> Option<Item> {
    Compiler { content, atlas, problems }.item(&Arc::new(def), &mut HashSet::new(), At::ROOT)
}

/// Everything that the other sections refer to.
fn declare(defs: &Definitions, problems: &mut Vec<Problem>) -> Content {
    let mut content = Content {
        calendar: defs.calendar.as_ref().map(|calendar| settings::calendar(calendar, problems)).unwrap_or_default(),
        time_scale: defs.calendar.as_ref().and_then(|calendar| calendar.time_scale).unwrap_or(1.0),
        units_per_metre: defs.units_per_metre.unwrap_or(1.0),
        declared_tags: defs.vocabulary.as_ref().map(DeclaredTags::of).unwrap_or_default(),
        declares_locations: !defs.locations.is_empty(),
        ..Content::default()
    };
    content.facts.names = defs.facts.iter().map(|fact| &fact.id).collect();
    content.facts.rows = settings::facts(&defs.facts, problems);
    content.locations.names = defs.locations.iter().map(|location| &location.id).collect();
    content.items.names = defs.items.iter().map(|item| &item.id).collect();
    content.chains.names = defs.chains.iter().map(|chain| &chain.id).collect();
    content.needs.names = defs.needs.iter().map(|need| &need.id).collect();
    content.schedules.names = defs.schedules.iter().map(|schedule| &schedule.id).collect();
    content.npcs.names = npcs::names(&defs.npcs, problems);
    content
}

impl Compiler<'_, '_> {
    fn each<D, T>(&mut self, section: &str, defs: &[D], mut compile: impl FnMut(&mut Self, &D, At) -> T) -> Vec<T> {
        let section = At::ROOT.key(section);
        defs.iter().enumerate().map(|(index, def)| compile(self, def, section.index(index))).collect()
    }

    fn accept<T>(&mut self, result: Result<T, Box<Problem>>) -> Option<T> {
        result.map_err(|problem| self.problems.push(*problem)).ok()
    }

    /// An empty name stands for a value that the contract has already refused.
    fn find<K: Key>(&mut self, names: &Names<K>, name: &str, at: impl Display) -> Option<K> {
        if name.is_empty() { None } else { self.accept(names.require(name, at)) }
    }

    fn find_location(&mut self, name: &Id, at: impl Display) -> Option<LocationId> {
        let found = (!name.is_empty()).then(|| self.atlas.require(name, at))?;
        self.accept(found)
    }
}
