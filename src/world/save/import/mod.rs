//! Records as a world, under whatever content there is now. This is the one engine for changed content.
//!
//! It works in two steps:
//! 1. `Importer` reads the records. It leaves out what the content no longer has, and notes whom that upsets
//!    (`reader.rs`). It trusts nothing, and an NPC whose state makes no sense starts afresh (`soundness.rs`).
//! 2. `resume` stops those who are upset by the world's own rules, and lets everyone go on.
//!
//! Under the same content nobody is upset, and nothing changes.

mod changes;
mod common;
mod departed;
mod edits;
mod imported;
mod link;
mod matches;
mod npc;
mod reader;
mod resume;
mod soundness;
mod under_way;
mod values;

use std::sync::Arc;

pub use changes::{Change, Fate};
pub use imported::Imported;
use matches::Matches;
pub use resume::resume;

use self::values::LARGEST_COUNT;
use super::error::{Unreadable, require};
use super::format::{self, Record};
use super::numbers::Numbered;
use crate::content::{Content, Fingerprints, MOST_NEEDS, MOST_NPCS};
use crate::world::actions::are_holders_watched;
use crate::world::api::error::require_time;
use crate::world::api::settings::{Settings, StuckPolicy};
use crate::world::game::link::Link;
use crate::world::inputs::{Checks, LARGEST_TIME_SCALE};
use crate::world::tables::Tables;

pub struct Importer {
    content: Arc<Content>,
    prints: Fingerprints,
    checks: Checks,
    /// Until the edits have been read.
    head: Option<(format::Header, Vec<format::Edit>)>,
    /// From then on.
    imported: Option<Imported>,
    npc_count: usize,
    has_ended: bool,
}

fn require_at_most(most: usize, count: usize, things: &'static str) -> Result<(), Unreadable> {
    (count <= most).then_some(()).ok_or(Unreadable::TooMany { things, count, most })
}

impl Importer {
    pub fn new(content: Arc<Content>, prints: Fingerprints, checks: Checks) -> Self {
        Self { content, prints, checks, head: None, imported: None, npc_count: 0, has_ended: false }
    }

    pub fn take(&mut self, record: Record) -> Result<(), Unreadable> {
        require(!self.has_ended)?;
        let record = match (record, self.head.take()) {
            (Record::Header(header), None) if self.imported.is_none() => {
                self.head = Some((header, Vec::new()));
                return Ok(());
            }
            (Record::Edit(edit), Some((header, mut edits))) => {
                edits.push(edit);
                self.head = Some((header, edits));
                return Ok(());
            }
            (record, Some((header, edits))) => {
                self.imported = Some(self.begin(header, &edits)?);
                record
            }
            (record, None) => record,
        };
        let imported = self.imported.as_mut().ok_or(Unreadable::Senseless)?;
        let Imported { tables, matches, .. } = imported;
        match record {
            Record::Header(_) | Record::Edit(_) => return Err(Unreadable::Senseless),
            Record::Location(named) => matches.add_location(&mut tables.map, &named),
            Record::Chain(named) => matches.add_chain(&named),
            Record::Schedule(named) => matches.add_schedule(tables, &named.id),
            Record::Fact(named) => matches.add_fact(&named.id),
            Record::Block(block) => matches.add_block(tables, &block)?,
            Record::Item(item) => common::take_item(tables, matches, item)?,
            Record::Removals(it) => it.hashes.into_iter().for_each(|hash| tables.items.remember_removal(hash)),
            Record::WorldFact(setting) => common::take_fact(tables, matches, None, setting)?,
            Record::Count(count) => common::take_count(tables, matches, count)?,
            Record::Object(object) => common::take_object(tables, matches, object)?,
            Record::PlayerClaim(claim) => common::take_player_claim(tables, matches, claim)?,
            Record::Interrupt(interrupt) => common::take_interrupt(tables, matches, interrupt)?,
            Record::Npc(record) => {
                self.npc_count += 1;
                require_at_most(MOST_NPCS, self.npc_count, "NPCs")?;
                npc::take(imported, record)?;
            }
            Record::End(count) => {
                require(count == self.npc_count as u64)?;
                self.has_ended = true;
            }
        }
        Ok(())
    }

    fn begin(&self, header: format::Header, edits: &[format::Edit]) -> Result<Imported, Unreadable> {
        require_at_most(MOST_NEEDS, header.needs.len(), "needs")?;
        let policy = StuckPolicy::numbered(header.policy)?;
        let settings = Settings { seed: header.seed, policy, order_grace_seconds: header.order_grace_seconds };
        require(require_time(header.now).and(settings.validate()).is_ok())?;
        require(header.last_serial < LARGEST_COUNT && header.items_added < u32::MAX / 2)?;
        let mut tables = Tables::new(self.content.clone(), settings, header.now, are_holders_watched(&self.content));
        tables.clock.skip_serials_to(header.last_serial);
        tables.items.skip_numbers_to(header.items_added);

        require(header.time_scale.is_none_or(|scale| scale > 0.0 && scale <= LARGEST_TIME_SCALE))?;
        tables.own_time_scale = header.time_scale;
        let faulty = if header.is_edited { edits::take(&mut tables, self.checks, edits)? } else { Vec::new() };
        let is_under_the_same_content = header.content_checksum == self.content.checksum;
        let (has_a_link, mut link) = (header.link.is_some(), Link::default());
        let watched_and_gone =
            header.link.map(|record| self::link::take(&mut tables, &mut link, record)).transpose()?;
        let mut matches = Matches::new(self.content.clone(), self.prints);
        header.needs.iter().for_each(|need| matches.add_need(need));
        faulty
            .iter()
            .filter(|_| !is_under_the_same_content)
            .for_each(|(kind, id)| matches.note(*kind, id, Fate::Edited));
        Ok(Imported {
            is_under_the_same_content,
            is_known: tables.npcs.ids().map(|id| tables.npcs.is_removed(id)).collect(),
            first_location_met: tables.map.locations().next_key(),
            watched_and_gone: watched_and_gone.unwrap_or_default(),
            pending: imported::Pending::default(),
            tables,
            link,
            matches,
            has_a_link,
        })
    }

    pub fn finish(self) -> Result<Imported, Unreadable> {
        self.imported.filter(|_| self.has_ended).ok_or(Unreadable::Senseless)
    }
}
