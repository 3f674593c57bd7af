//! A document becomes `Content`. Every reference is looked up, and every fault is reported and stepped over.
//!
//! Locations, links, items and NPCs are read one by one, so their definitions are never all in memory.

mod actions;
mod activities;
mod company;
mod conditions;
mod duplicates;
pub mod edit;
mod items;
mod map;
mod needs;
mod npcs;
mod roster;
mod schedules;
mod scope;
mod settings;
mod tables;
mod times;

use std::fmt::Display;
use std::sync::Arc;

use self::scope::Scope;
use super::defs::{ActivityDef, RuleDefs, ScheduleDef};
use super::document::{Document, Section};
use super::names::Key;
use super::{
    Content, DeclaredTags, Edition, Id, Location, LocationId, LocationInterner, Names, Schedule, Table, fingerprint,
};
use crate::content::{NpcId, ScheduleId};
use crate::problem::{At, Problem};
pub use duplicates::duplicate;
pub use roster::Roster;
pub use tables::Tables;

/// Looks names up in content that may be only partly built.
struct Compiler<'a> {
    content: &'a Content,
    scope: &'a mut dyn Scope,
    problems: &'a mut Vec<Problem>,
}

/// What content is compiled from.
pub struct Input<'a> {
    pub document: &'a Document,
    pub rules: &'a RuleDefs,
    /// It is not read if the table of NPCs is given.
    pub roster: &'a Roster,
    pub built_in_activities: &'a [ActivityDef],
    pub tables: Tables,
}

/// The result is fit to use only if no error was added to `problems`. It has no checksum yet.
pub fn content(input: Input, problems: &mut Vec<Problem>) -> Content {
    let Input { document: Document { sections, .. }, rules, roster, built_in_activities, tables } = input;
    let outdated = |wanted| {
        let (section, index) = tables.outdated.filter(|(section, _)| *section == wanted)?;
        Some((index, sections[section].get(index)?))
    };
    let mut content = declare(rules, problems);
    content.declares_locations = sections[Section::Locations].count() > 0;
    content.npcs = match (&tables.npcs, outdated(Section::Npcs)) {
        (Some(npcs), None) => npcs.clone(),
        (Some(npcs), Some((entry, json))) => Arc::new(npcs::with_room_for(npcs, entry, &json)),
        (None, _) => Arc::new(Table { names: roster.names(problems), rows: Vec::new() }),
    };
    content.locations = tables.locations.clone().unwrap_or_else(|| {
        let mut compiler = Compiler { content: &content, scope: &mut content.location_interner(), problems };
        Arc::new(compiler.locations(&sections[Section::Locations]))
    });

    // Each step reads what the ones before it have put into the content.
    let declared = content.locations.clone();
    let mut interner = LocationInterner::new(&declared.names, !content.declares_locations);
    let mut compiler = Compiler { content: &content, scope: &mut interner, problems };
    let counts = compiler.each("facts", &rules.facts, |it, def, at| it.count(def.counts.as_ref()?, at.key("counts")));
    content.facts.rows.iter_mut().zip(counts).for_each(|(fact, count)| fact.count = count);
    let mut compiler = Compiler { content: &content, scope: &mut interner, problems };
    // Links that have a warning are compiled again, to give it.
    let kept_links = tables.links.clone().filter(|links| !links.gates.iter().any(|gate| gate.has_a_pointless_wait()));
    let links = kept_links.unwrap_or_else(|| Arc::new(compiler.links(&sections[Section::Links])));
    let mut items = tables.items.clone().unwrap_or_else(|| Arc::new(compiler.items(&sections[Section::Items])));
    if let Some((index, json)) = outdated(Section::Items) {
        compiler.put_item(Arc::make_mut(&mut items), index, &json, &mut Default::default());
    }
    // A table that is kept has no errors, but its warnings must be found again.
    let list = At::ROOT.key(Section::Items.name());
    problems.extend(items.rows.iter().enumerate().filter_map(|(index, it)| items::unused_seats(it, list.index(index))));
    problems.extend(items::too_many_slots(&items.rows));
    content.links = links;
    content.items = items;

    content.activities = Compiler { content: &content, scope: &mut interner, problems }
        .activities(built_in_activities, &rules.activities);

    let mut compiler = Compiler { content: &content, scope: &mut interner, problems };
    let chains = compiler.each("chains", &rules.chains, Compiler::chain);
    let requirements = compiler.each("chains", &rules.chains, Compiler::requirement);
    let closing_blocks = compiler.closing_blocks(&rules.chains);
    let needs = compiler.each("needs", &rules.needs, Compiler::need);
    let schedules = compiler.schedules(&rules.schedules);
    content.fallbacks = chains.iter().map(|it| content.chains.names.find(it.otherwise.as_ref()?)).collect();
    content.chains.rows = chains;
    content.requirements = requirements;
    content.closing_blocks = closing_blocks;
    let shared = Arc::make_mut(&mut content.shared);
    schedules.iter().zip(0..).for_each(|(schedule, id)| shared.put(ScheduleId(id), schedule));
    content.chain_prints_in_format_1 = rules.chains.iter().map(fingerprint::of_a_chain_in_format_1).collect();
    content.needs.rows = needs;
    Arc::make_mut(&mut content.schedules).rows = schedules;

    let mut compiler = Compiler { content: &content, scope: &mut interner, problems };
    if tables.npcs.is_none() {
        let rows = compiler.npcs(&sections[Section::Npcs], roster);
        Arc::make_mut(&mut content.npcs).rows = rows;
    } else if let Some((id, row)) = compiler.kept_npcs(outdated(Section::Npcs)) {
        Arc::make_mut(&mut content.npcs).rows[id.index()] = row;
    }

    let met = interner.into_added();
    drop(declared);
    for name in met.ids() {
        Arc::make_mut(&mut content.locations).put(usize::MAX, name, Location::new(None, None, None));
    }
    duplicates::in_content(&content, rules, problems);
    content
}

/// One schedule against finished content. Its problems point into the schedule itself.
pub fn schedule(
    def: &ScheduleDef,
    content: &Content,
    interner: &mut LocationInterner,
    problems: &mut Vec<Problem>,
) -> Schedule {
    let parent = def.extend.as_ref().and_then(|name| content.schedules.names.find(name));
    Compiler { content, scope: interner, problems }.schedule(def, parent.map(|it| &content.schedules[it]), At::ROOT)
}

/// The settings and facts, and the names of the other rules.
fn declare(defs: &RuleDefs, problems: &mut Vec<Problem>) -> Content {
    let mut content = Content {
        edition: Edition::numbered(defs.edition),
        calendar: defs.calendar.as_ref().map(|calendar| settings::calendar(calendar, problems)).unwrap_or_default(),
        time_scale: defs.calendar.as_ref().and_then(|calendar| calendar.time_scale).unwrap_or(1.0),
        units_per_metre: defs.units_per_metre.unwrap_or(1.0),
        declared_tags: defs.vocabulary.as_ref().map(DeclaredTags::of).unwrap_or_default(),
        ..Content::default()
    };
    content.facts.names = defs.facts.iter().map(|fact| &fact.id).collect();
    content.facts.rows = settings::facts(&defs.facts, problems);
    content.chains.names = defs.chains.iter().map(|chain| &chain.id).collect();
    content.needs.names = defs.needs.iter().map(|need| &need.id).collect();
    Arc::make_mut(&mut content.schedules).names = defs.schedules.iter().map(|schedule| &schedule.id).collect();
    content
}

impl Compiler<'_> {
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
        let found = (!name.is_empty()).then(|| self.scope.location(name, &at))?;
        self.accept(found)
    }

    fn find_npc(&mut self, name: &Id, at: impl Display) -> Option<NpcId> {
        let found = (!name.is_empty()).then(|| self.scope.npc(self.content, name, &at))?;
        self.accept(found)
    }

    fn find_schedule(&mut self, name: &Id, at: impl Display) -> Option<ScheduleId> {
        let found = (!name.is_empty()).then(|| self.scope.schedule_id(self.content, name, &at))?;
        self.accept(found)
    }
}
