//! The levels of needs. They are never ticked: each has a rate, which changes with what the NPC is doing.

use super::World;
use super::state::{Gauge, Leg, Npc, Phase, Source, Stage};
use crate::content::{Level, NeedId, NpcId};
use crate::time::Time;

impl World {
    pub(super) fn needs_of(&self, id: NpcId) -> impl Iterator<Item = NeedId> {
        self.content.needs.iter().map(|(need, _)| need).filter(move |need| self.content.npcs[id].has_need(*need))
    }

    pub(super) fn gauge(&self, id: NpcId, need: NeedId) -> &Gauge {
        &self.state.gauges[id.0 as usize * self.content.needs.rows.len() + need.0 as usize]
    }

    pub(super) fn gauge_mut(&mut self, id: NpcId, need: NeedId) -> &mut Gauge {
        &mut self.state.gauges[id.0 as usize * self.content.needs.rows.len() + need.0 as usize]
    }

    pub(super) fn level(&self, id: NpcId, need: NeedId) -> Level {
        self.gauge(id, need).level(self.now())
    }

    /// Whether it is doing what its block is for, as against getting ready, waiting or falling back.
    pub(super) fn is_at_its_activity(&self, id: NpcId) -> bool {
        let npc = self.npc(id);
        let Some(stage) = npc.stage().filter(|stage| !matches!(stage, Stage::Claim | Stage::Meet)) else {
            return false;
        };
        let is_lasting = self.main_chain(npc).is_some()
            || stage == Stage::Hold
            || npc.task.aim.leg != Leg::Only
            || !npc.rare().checks.is_empty();
        is_lasting && self.is_last_step(npc, npc.task.cursor.step) && !self.is_getting_nowhere(id)
    }

    /// Whether it runs a fallback, has lost its target, or has found the store empty.
    pub(super) fn is_getting_nowhere(&self, id: NpcId) -> bool {
        let npc = self.npc(id);
        let is_lost = || self.current_scene(id).is_some_and(|scene| scene.sight().is_err());
        npc.stage().is_some_and(|stage| {
            self.fallback_depth(npc).is_some()
                || matches!(npc.task.aim.leg, Leg::Wander { is_in_vain: true, .. })
                || (stage == Stage::Stopped && is_lost())
        })
    }

    /// What the NPC's block or way would restore of the need in a second.
    pub(super) fn restoring_rate(&self, npc: &Npc, need: NeedId) -> Option<i32> {
        let (duty, row) = (npc.duty?, &self.content.needs[need]);
        if duty.source == Source::Need(need) {
            Some(row.restores[duty.block as usize])
        } else {
            row.restored_by(self.block_of(duty), &self.content.activities)
        }
    }

    pub(super) fn update_rates(&mut self, id: NpcId) {
        let now = self.now();
        for need in (0..self.content.needs.rows.len() as u32).map(NeedId) {
            let npc = self.npc(id);
            let rate = match self.restoring_rate(npc, need).filter(|_| self.is_at_its_activity(id)) {
                _ if npc.phase == Phase::Despawned || !self.content.npcs[id].has_need(need) => 0,
                Some(rate) => rate,
                None => -self.content.needs[need].drain,
            };
            self.gauge_mut(id, need).set_rate(now, rate);
        }
    }

    /// For a jump, in which no time is lived.
    pub(super) fn carry_levels_to(&mut self, time: Time) {
        let now = self.now();
        self.state.gauges.iter_mut().for_each(|gauge| gauge.set_level(time, gauge.level(now)));
    }
}
