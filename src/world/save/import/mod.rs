//! Records as a world, under whatever content there is now. This is the one engine for changed content.
//!
//! It works in three steps:
//! 1. `Importer` reads the records. It leaves out what the content no longer has, and notes whom that upsets (`npc.rs`).
//! 2. `finish` fills in what follows from the rest, and trusts nothing (`soundness.rs`).
//! 3. `resume` stops those who are upset by the world's own rules, and lets everyone go on (`resume.rs`).
//!
//! Under the same content nobody is upset, and nothing changes.

mod body;
mod changes;
mod common;
mod departed;
mod matches;
mod npc;
mod resume;
mod soundness;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::format::{self, Record};
use super::numbers::Numbered;
use super::{Handover, Unreadable};
use crate::content::defs::Point;
use crate::content::{Content, Fingerprints, Id, MOST_NEEDS, MOST_NPCS, NpcId};
use crate::time::{DAY, TIME_LIMIT};
use crate::world::state::{Policy, Settings};
use crate::world::{Counters, ReadItem, World};
pub use changes::{Change, Fate};
use departed::Departed;
use matches::Matches;
use npc::Upset;

pub struct Loaded {
    pub world: World,
    pub changes: Vec<Change>,
}

pub struct Importer {
    content: Arc<Content>,
    read_item: ReadItem,
    prints: Fingerprints,
    /// From the header on.
    imported: Option<Imported>,
    has_ended: bool,
}

/// A world that has been read, and has not yet reacted to what has changed.
pub struct Imported {
    pub world: World,
    matches: Matches,
    is_under_the_same_content: bool,
    has_a_link: bool,
    npc_count: usize,
    /// For each of the content's NPCs.
    is_known: Vec<bool>,
    upsets: Vec<(NpcId, Upset)>,
    /// Each traveller, with the fingerprint of its roads.
    roads: Vec<(NpcId, Option<u32>)>,
    /// Each traveller whose journey is cut short, with the entrance that it is at if it is in no road.
    halts: Vec<(NpcId, Option<Point>)>,
    departed: Vec<Departed>,
    /// The NPCs that the game has subscribed to, and that the content no longer has.
    watched_and_gone: BTreeSet<Id>,
    /// Those whose state makes no sense.
    pub misfits: Vec<NpcId>,
}

impl From<format::Point> for Point {
    fn from(format::Point { x, y, z }: format::Point) -> Self {
        Self { x, y, z }
    }
}

fn ids(texts: Vec<String>) -> Vec<Id> {
    texts.into_iter().map(Id::from).collect()
}

fn require(is_sound: bool) -> Result<(), Unreadable> {
    is_sound.then_some(()).ok_or(Unreadable::Senseless)
}

fn require_at_most(most: usize, count: usize, things: &'static str) -> Result<(), Unreadable> {
    (count <= most).then_some(()).ok_or(Unreadable::TooMany { things, count, most })
}

impl Importer {
    pub fn new(content: Arc<Content>, read_item: ReadItem, prints: Fingerprints) -> Self {
        Self { content, read_item, prints, imported: None, has_ended: false }
    }

    pub fn take(&mut self, record: Record) -> Result<(), Unreadable> {
        require(!self.has_ended)?;
        let Some(imported) = &mut self.imported else {
            let Record::Header(header) = record else { return Err(Unreadable::Senseless) };
            self.imported = Some(self.begin(header)?);
            return Ok(());
        };
        match record {
            Record::Header(_) => return Err(Unreadable::Senseless),
            Record::Location(named) => imported.matches.add_location(&named),
            Record::Chain(named) => imported.matches.add_chain(&named),
            Record::Schedule(named) => imported.matches.add_schedule(&named.id),
            Record::Fact(named) => imported.matches.add_fact(&named.id),
            Record::Block(block) => imported.matches.add_block(&block)?,
            Record::Item(item) => imported.take_item(item)?,
            Record::WorldFact(setting) => imported.take_world_fact(setting)?,
            Record::Object(object) => imported.take_object(object)?,
            Record::PlayerClaim(claim) => imported.take_player_claim(claim)?,
            Record::Interrupt(interrupt) => imported.take_interrupt(interrupt)?,
            Record::Npc(npc) => {
                imported.npc_count += 1;
                require_at_most(MOST_NPCS, imported.npc_count, "NPCs")?;
                imported.take_npc(npc)?;
            }
            Record::End(count) => {
                require(count == imported.npc_count as u64)?;
                self.has_ended = true;
            }
        }
        Ok(())
    }

    fn begin(&self, header: format::Header) -> Result<Imported, Unreadable> {
        // A counter must have room to go on counting.
        const LARGEST_COUNT: u64 = u64::MAX / 2;
        require_at_most(MOST_NEEDS, header.needs.len(), "needs")?;
        require((-TIME_LIMIT..=TIME_LIMIT).contains(&header.now) && (0..=DAY).contains(&header.order_grace_seconds))?;
        require(header.last_serial < LARGEST_COUNT && header.items_added < u32::MAX / 2)?;
        let policy = Policy::numbered(header.policy)?;
        let settings = Settings { seed: header.seed, policy, order_grace_seconds: header.order_grace_seconds };
        let mut world = World::blank(self.content.clone(), settings, header.now, self.read_item);
        world.state.last_serial = header.last_serial;
        world.state.stock.next_id += header.items_added;

        let (has_a_link, mut watched_and_gone) = (header.link.is_some(), BTreeSet::new());
        if let Some(link) = header.link {
            require(link.last_sequence.max(link.events).max(link.activities_reached) < LARGEST_COUNT)?;
            let watched_npcs = ids(link.watched_npcs);
            let is_gone = |id: &&Id| self.content.npcs.names.find(id).is_none();
            watched_and_gone.extend(watched_npcs.iter().filter(is_gone).cloned());
            world.take_over(Handover {
                last_sequence: link.last_sequence,
                watches_everyone: link.watches_everyone,
                watched_npcs,
                watched_locations: ids(link.watched_locations),
            });
            world.first_sequence = link.first_sequence;
            world.counters = Counters { events: link.events, activities_reached: link.activities_reached };
        }
        let mut matches = Matches::new(self.content.clone(), self.prints);
        header.needs.iter().for_each(|need| matches.add_need(need));
        Ok(Imported {
            matches,
            is_under_the_same_content: header.content_checksum == self.content.checksum,
            has_a_link,
            npc_count: 0,
            is_known: vec![false; world.state.npcs.len()],
            upsets: Vec::new(),
            roads: Vec::new(),
            halts: Vec::new(),
            departed: Vec::new(),
            watched_and_gone,
            misfits: Vec::new(),
            world,
        })
    }

    pub fn finish(self) -> Result<Imported, Unreadable> {
        let mut imported = self.imported.filter(|_| self.has_ended).ok_or(Unreadable::Senseless)?;
        imported.index();
        Ok(imported)
    }
}
