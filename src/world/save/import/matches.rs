//! What each of a save's refs is in the content that it is loaded under, and whether that has been edited.

use std::sync::Arc;

use super::changes::{Change, Fate, Kind};
use crate::content::{
    ChainId, Content, FINALLY_SCHEDULE, FactId, Fingerprints, Id, ItemId, LocationId, NeedId, ScheduleId,
};
use crate::world::queries::prints::{ItemChange, ItemPrints};
use crate::world::rules::upsets::same_block;
use crate::world::save::error::Unreadable;
use crate::world::save::format::{self, Ref};
use crate::world::tables::{Map, Source, Tables};

#[derive(Clone, Copy)]
pub struct LocationMatch {
    /// One that is gone has an index too, past the content's, until everyone has left it.
    pub id: LocationId,
    pub is_gone: bool,
    pub has_the_same_interior: bool,
    /// It was gone when the save was made, too.
    pub was_gone: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ItemMatch {
    /// Nothing has changed that its holders would notice, such as a new name or more seats.
    Same(ItemId),
    /// Its holders keep their claims, but must go to it again.
    Rearranged(ItemId),
    /// Its holders lose it.
    Evicting(ItemId),
    Gone,
}

impl ItemMatch {
    pub fn id(self) -> Option<ItemId> {
        match self {
            Self::Same(id) | Self::Rearranged(id) | Self::Evicting(id) => Some(id),
            Self::Gone => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct ChainMatch {
    pub id: Option<ChainId>,
    pub is_same: bool,
}

/// A block that is as it was.
#[derive(Clone, Copy)]
pub struct BlockMatch {
    pub source: Source,
    pub index: u32,
    pub chain: Option<ChainMatch>,
}

pub struct InterruptMatch {
    pub id: Id,
    pub chain: Option<ChainMatch>,
    /// It has lost its chain or its target.
    pub is_over: bool,
}

/// The matches of one kind, in the order of their records.
pub struct List<T>(Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> List<T> {
    pub fn push(&mut self, entry: T) {
        self.0.push(entry);
    }

    pub fn all(&self) -> &[T] {
        &self.0
    }

    pub fn required(&self, number: Ref) -> Result<&T, Unreadable> {
        self.0.get((number as usize).wrapping_sub(1)).ok_or(Unreadable::Senseless)
    }

    pub fn optional(&self, number: Ref) -> Result<Option<&T>, Unreadable> {
        (number != 0).then(|| self.required(number)).transpose()
    }
}

pub struct Matches {
    pub content: Arc<Content>,
    pub prints: Fingerprints,
    pub locations: List<LocationMatch>,
    pub items: List<ItemMatch>,
    pub chains: List<ChainMatch>,
    pub schedules: List<Option<ScheduleId>>,
    pub facts: List<Option<FactId>>,
    pub needs: List<Option<NeedId>>,
    pub blocks: List<Option<BlockMatch>>,
    pub interrupts: List<InterruptMatch>,
    pub changes: Vec<Change>,
}

impl Matches {
    pub fn new(content: Arc<Content>, prints: Fingerprints) -> Self {
        Self {
            content,
            prints,
            locations: List::default(),
            items: List::default(),
            chains: List::default(),
            schedules: List::default(),
            facts: List::default(),
            needs: List::default(),
            blocks: List::default(),
            interrupts: List::default(),
            changes: Vec::new(),
        }
    }

    pub fn note(&mut self, kind: Kind, id: &str, fate: Fate) {
        self.changes.push(Change { kind, id: id.into(), fate });
    }

    /// `is_same` is None for what is gone.
    fn note_unless_same(&mut self, kind: Kind, id: &str, is_same: Option<bool>) {
        match is_same {
            Some(true) => {}
            Some(false) => self.note(kind, id, Fate::Edited),
            None => self.note(kind, id, Fate::Removed),
        }
    }

    /// One that the world lacks is gone if the content declares its locations. If not, the game has named it.
    pub fn add_location(&mut self, map: &mut Map, saved: &format::Named) {
        let id = map.find(&saved.id).unwrap_or_else(|| map.add(&saved.id));
        let is_gone = map.is_gone(id);
        let has_the_same_interior = !is_gone && self.prints.interior(map.roads().declared(id)) == saved.fingerprint;
        if !saved.is_gone {
            self.note_unless_same(Kind::Location, &saved.id, (!is_gone).then_some(has_the_same_interior));
        }
        self.locations.push(LocationMatch { id, is_gone, has_the_same_interior, was_gone: saved.is_gone });
    }

    /// One that the content or an edit defines.
    pub fn authored_item(&mut self, tables: &Tables, record: &format::Item) -> ItemMatch {
        let of_an_edit = || tables.items.find(&record.id).filter(|item| tables.items.is_edited(*item));
        let id = if record.is_edited { of_an_edit() } else { self.content.items.names.find(&record.id) };
        let saved =
            ItemPrints { terms: record.terms_fingerprint, shape: record.shape_fingerprint, slots: record.slots };
        let found = id.map_or(ItemMatch::Gone, |id| match saved.change_to(tables, self.prints, tables.items.get(id)) {
            ItemChange::Harmless => ItemMatch::Same(id),
            ItemChange::Rearranging => ItemMatch::Rearranged(id),
            ItemChange::Evicting => ItemMatch::Evicting(id),
        });
        self.note_unless_same(Kind::Item, &record.id, found.id().map(|id| found == ItemMatch::Same(id)));
        found
    }

    pub fn add_chain(&mut self, format::Named { id: name, fingerprint, .. }: &format::Named) {
        let id = self.content.chains.names.find(name);
        let is_same = id.map(|id| self.prints.chain(&self.content, id) == *fingerprint);
        self.note_unless_same(Kind::Chain, name, is_same);
        self.chains.push(ChainMatch { id, is_same: is_same == Some(true) });
    }

    pub fn add_schedule(&mut self, tables: &Tables, name: &str) {
        let id = tables.schedules.find_present(name);
        self.note_unless_same(Kind::Schedule, name, id.map(|_| true));
        self.schedules.push(id);
    }

    pub fn add_fact(&mut self, name: &str) {
        let id = self.content.facts.names.find(name);
        self.note_unless_same(Kind::Fact, name, id.map(|_| true));
        self.facts.push(id);
    }

    pub fn add_need(&mut self, name: &str) {
        let id = self.content.needs.names.find(name);
        self.note_unless_same(Kind::Need, name, id.map(|_| true));
        self.needs.push(id);
    }

    pub fn add_block(&mut self, tables: &Tables, record: &format::Block) -> Result<(), Unreadable> {
        let content = self.content.clone();
        let owner = match self.needs.optional(record.need)? {
            Some(need) => need.map(|it| (Source::Need(it), &content.needs[it].ways, &content.needs.names[it])),
            None if record.schedule == 0 => content
                .chains
                .names
                .find(&record.id)
                .and_then(|chain| Some((Source::Finally(chain), content.closing_block(chain)?, FINALLY_SCHEDULE))),
            None => {
                let schedule = self.schedules.required(record.schedule)?;
                schedule.map(|it| (Source::Schedule(it), &tables.schedules[it], tables.schedules.name(it)))
            }
        };
        // The removal of a whole schedule or need has been noted already.
        let Some((source, schedule, owner)) = owner else {
            self.blocks.push(None);
            return Ok(());
        };
        let found = same_block(&content, self.prints, schedule, (record.index, &record.id, record.fingerprint));
        let same = found.ok();
        self.note_unless_same(
            Kind::Block,
            &format!("{owner}/{}", record.id),
            (found.err() != Some(false)).then_some(same.is_some()),
        );
        let chain = self.chains.optional(record.chain)?.copied();
        self.blocks.push(same.map(|block| BlockMatch { source, index: block.listed as u32, chain }));
        Ok(())
    }
}
