//! One NPC as a question sees it: as the tables have it, or as a copy that is being fast-forwarded.

use super::outdoors;
use crate::content::defs::MarkDef;
use crate::content::{self, Activity, Block, Content, ItemId, NpcId, Places, Schedule};
use crate::motion::Gait;
use crate::time::{NEVER, Time};
use crate::world::tables::{
    Duty, Hold, Interrupt, InterruptTarget, Journey, Npc, OpenLap, Posture, Slot, Source, Tables,
};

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
pub fn blocks_of(tables: &Tables, source: Source) -> &Schedule {
    match source {
        Source::Schedule(schedule) => &tables.schedules[schedule],
        Source::Need(need) => &tables.content.needs[need].ways,
        #[expect(clippy::expect_used, reason = "such a source is made only of a chain that has the block")]
        Source::Finally(chain) => tables.content.closing_block(chain).expect("a `finally` has its block"),
    }
}

#[inline]
pub fn block_of(tables: &Tables, duty: Duty) -> &Block {
    &blocks_of(tables, duty.source).blocks[duty.block as usize]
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

    /// As it would be if it stopped here, on its journey.
    pub fn halted(self, journey: &Journey) -> NpcCopy {
        let mut npc = self.npc.clone();
        match outdoors::stopped(self.tables.map.roads(), journey, self.now(), npc.is_embodied()) {
            (_, Some(road)) => npc.put_on_road(road),
            (behind, None) => npc.put_inside(Some(behind), None),
        }
        NpcCopy { npc, posture: self.posture(), ends_at: NEVER, now: self.now() }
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

    /// With the move that is in force.
    #[inline]
    pub fn places(self) -> &'a Places {
        match self.npc.move_in_force() {
            None => &self.definition().places,
            in_force => self.definition().places_after(in_force),
        }
    }

    #[inline]
    pub fn block(self) -> Option<&'a Block> {
        self.npc.duty().map(|duty| block_of(self.tables, duty))
    }

    #[inline]
    pub fn activity(self) -> Option<&'a Activity> {
        self.block().map(|block| &self.content().activities[block.activity])
    }

    /// The one whose `finally` it runs.
    #[inline]
    pub fn lap_being_closed(self) -> Option<&'a OpenLap> {
        self.npc.is_closing_a_lap().then(|| self.npc.under_way().closing())?.map(|(lap, _)| lap)
    }

    /// The one that it is following.
    #[inline]
    pub fn interrupt(self) -> Option<&'a Interrupt> {
        self.tables.interrupts.get(self.npc.interrupt()?)
    }

    #[inline]
    pub fn hold(self) -> Option<&'a Hold> {
        if self.npc.is_held() { self.tables.holds.get(self.id) } else { None }
    }

    /// How fast its interrupt has it go.
    #[inline]
    pub fn gait(self) -> Gait {
        self.interrupt().map_or(Gait::Normal, |interrupt| interrupt.gait)
    }

    /// Where that interrupt has it stand.
    pub fn mark(self) -> Option<&'a MarkDef> {
        let InterruptTarget::Marks(location, group) = self.interrupt()?.target.as_ref()? else { return None };
        self.tables.map.marks(*location, group)?.get(self.tables.interrupts.mark_of(self.npc.interrupt()?, self.id)?)
    }
}
