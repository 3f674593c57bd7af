//! One NPC as a question sees it: as the tables have it, or as a copy that is being fast-forwarded.

use crate::content::defs::MarkDef;
use crate::content::{self, Activity, Block, Content, ItemId, NpcId, Schedule};
use crate::time::Time;
use crate::world::tables::{Duty, Interrupt, InterruptTarget, Npc, Posture, Slot, Source, Tables};

/// All that an NPC's own actions can change without affecting anybody else.
#[derive(Debug)]
pub struct NpcCopy {
    pub npc: Npc,
    pub posture: Posture,
    pub ends_at: Time,
    pub now: Time,
}

#[derive(Clone, Copy)]
pub struct Actor<'a> {
    pub tables: &'a Tables,
    pub id: NpcId,
    pub npc: &'a Npc,
    copy: Option<&'a NpcCopy>,
}

#[inline]
pub fn blocks_of(content: &Content, source: Source) -> &Schedule {
    match source {
        Source::Schedule(schedule) => &content.schedules[schedule],
        Source::Need(need) => &content.needs[need].ways,
    }
}

#[inline]
pub fn block_of(content: &Content, duty: Duty) -> &Block {
    &blocks_of(content, duty.source).blocks[duty.block as usize]
}

impl<'a> Actor<'a> {
    #[inline]
    pub fn of(tables: &'a Tables, id: NpcId) -> Self {
        Self::with(tables, id, None)
    }

    #[inline]
    pub fn with(tables: &'a Tables, id: NpcId, copy: Option<&'a NpcCopy>) -> Self {
        Self { tables, id, npc: copy.map_or_else(|| &tables.npcs[id], |copy| &copy.npc), copy }
    }

    #[inline]
    pub fn other(self, id: NpcId) -> Self {
        Self::of(self.tables, id)
    }

    #[inline]
    pub fn content(self) -> &'a Content {
        &self.tables.content
    }

    #[inline]
    pub fn now(self) -> Time {
        self.copy.map_or(self.tables.now(), |copy| copy.now)
    }

    #[inline]
    pub fn ends_at(self) -> Time {
        self.copy.map_or_else(|| self.tables.clock.ends_at(self.id), |copy| copy.ends_at)
    }

    #[inline]
    pub fn posture(self) -> Posture {
        self.copy.map_or_else(|| self.tables.claims.posture(self.id), |copy| copy.posture)
    }

    #[inline]
    pub fn step_claim(self) -> Option<Slot> {
        self.tables.claims.step_claim(self.id)
    }

    /// The last is the one in hand.
    pub fn carried(self) -> &'a [ItemId] {
        self.tables.items.carried_by(self.id)
    }

    pub fn name(self) -> &'a str {
        self.tables.npcs.name(self.id)
    }

    #[inline]
    pub fn definition(self) -> &'a content::Npc {
        self.tables.npcs.definition(self.id)
    }

    #[inline]
    pub fn block(self) -> Option<&'a Block> {
        self.npc.duty().map(|duty| block_of(self.content(), duty))
    }

    #[inline]
    pub fn activity(self) -> Option<&'a Activity> {
        self.block().map(|block| &self.content().activities[block.activity])
    }

    /// The one that it is following.
    #[inline]
    pub fn interrupt(self) -> Option<&'a Interrupt> {
        self.tables.interrupts.get(self.npc.interrupt()?)
    }

    /// Where that interrupt has it stand.
    pub fn mark(self) -> Option<&'a MarkDef> {
        let InterruptTarget::Marks(location, group) = self.interrupt()?.target.as_ref()? else { return None };
        self.tables.map.marks(*location, group)?.get(self.tables.interrupts.mark_of(self.npc.interrupt()?, self.id)?)
    }
}
