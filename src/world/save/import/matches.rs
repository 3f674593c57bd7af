//! What each of a save's refs is in the content that it is loaded under, and whether that has been edited.

use std::sync::Arc;

use super::changes::{Change, Fate, Kind};
use crate::content::{ChainId, Content, FactId, Fingerprints, Id, ItemId, LocationId, NeedId, ScheduleId, item_shape};
use crate::world::save::error::Unreadable;
use crate::world::save::format::{self, Ref};
use crate::world::tables::{Map, Source};

#[derive(Clone, Copy)]
pub struct LocationMatch {
    /// One that is gone has an index too, past the content's, until everyone has left it.
    pub id: LocationId,
    pub is_gone: bool,
    pub has_the_same_interior: bool,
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
    content: Arc<Content>,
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

    /// One that the content lacks is gone if the content declares its locations. If not, the game has named it.
    pub fn add_location(&mut self, map: &mut Map, format::Named { id: name, fingerprint }: &format::Named) {
        let (content, id) = (&self.content, map.find(name).unwrap_or_else(|| map.add(name)));
        let is_gone = map.is_gone(id);
        let has_the_same_interior = !is_gone && self.prints.interior(content, id) == *fingerprint;
        self.note_unless_same(Kind::Location, name, (!is_gone).then_some(has_the_same_interior));
        self.locations.push(LocationMatch { id, is_gone, has_the_same_interior });
    }

    pub fn authored_item(&mut self, record: &format::Item) -> ItemMatch {
        let content = &self.content;
        let found = content.items.names.find(&record.id).map_or(ItemMatch::Gone, |id| {
            let slots = u16::try_from(record.slots).ok().filter(|slots| *slots <= content.items[id].slots());
            match slots.filter(|_| self.prints.item_terms(content, id) == record.terms_fingerprint) {
                None => ItemMatch::Evicting(id),
                Some(_) if self.prints == Fingerprints::Format1 => ItemMatch::Same(id),
                Some(slots) if item_shape(content, id, slots) == record.shape_fingerprint => ItemMatch::Same(id),
                Some(_) => ItemMatch::Rearranged(id),
            }
        });
        self.note_unless_same(Kind::Item, &record.id, found.id().map(|id| found == ItemMatch::Same(id)));
        found
    }

    pub fn add_chain(&mut self, format::Named { id: name, fingerprint }: &format::Named) {
        let id = self.content.chains.names.find(name);
        let is_same = id.map(|id| self.prints.chain(&self.content, id) == *fingerprint);
        self.note_unless_same(Kind::Chain, name, is_same);
        self.chains.push(ChainMatch { id, is_same: is_same == Some(true) });
    }

    pub fn add_schedule(&mut self, name: &str) {
        let id = self.content.schedules.names.find(name);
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

    pub fn add_block(&mut self, record: &format::Block) -> Result<(), Unreadable> {
        let content = self.content.clone();
        let owner = match self.needs.optional(record.need)? {
            Some(need) => need.map(|it| (Source::Need(it), &content.needs[it].ways, &content.needs.names[it])),
            None => {
                let schedule = self.schedules.required(record.schedule)?;
                schedule.map(|it| (Source::Schedule(it), &content.schedules[it], &content.schedules.names[it]))
            }
        };
        // The removal of a whole schedule or need has been noted already.
        let Some((source, schedule, owner)) = owner else {
            self.blocks.push(None);
            return Ok(());
        };
        // It is nearly always where it was, and a schedule may be long.
        let blocks = schedule.blocks.get(record.index as usize).into_iter().chain(&schedule.blocks);
        let mut namesakes = blocks.filter(|block| block.id == record.id.as_str()).peekable();
        let exists = namesakes.peek().is_some();
        let same = namesakes.find(|block| self.prints.block(&content, block) == record.fingerprint);
        self.note_unless_same(Kind::Block, &format!("{owner}/{}", record.id), exists.then_some(same.is_some()));
        let chain = self.chains.optional(record.chain)?.copied();
        self.blocks.push(same.map(|block| BlockMatch { source, index: block.listed as u32, chain }));
        Ok(())
    }
}
