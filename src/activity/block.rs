//! The active block as a game sees it.

use super::Step;
use crate::content::defs::{Meta, Point, YieldsToNeeds};
use crate::content::{ActivityKind, Content, Id, NpcId, Schedule};
use crate::schedule::{Occurrence, Stretch};
use crate::time::Time;

/// One day's occurrence of a block. Times are game seconds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActiveBlock {
    /// Unique within its schedule.
    pub id: Id,
    /// The schedule it belongs to.
    pub schedule_id: Id,
    /// A built-in activity, or a word of the content's own.
    pub activity: Id,
    /// The built-in activity that it behaves as.
    pub base_activity: ActivityKind,
    /// With `@home` and the like resolved.
    pub location_id: Id,
    /// The tag of the object to use.
    pub interaction_tag: Option<Id>,
    /// The authored start.
    pub start_time: Time,
    /// The authored end. For an open end, when the block is over for good.
    pub end_time: Time,
    /// When this unbroken stint began.
    pub active_from: Time,
    /// When this stint gives way.
    pub active_until: Time,
    /// A spot inside the location.
    pub position: Option<Point>,
    /// Room to roam around `position`.
    pub radius: f64,
    /// NPCs to meet, or to travel with.
    pub with_npc_ids: Vec<Id>,
    /// Which needs may take the NPC away.
    pub yields_to_needs: YieldsToNeeds,
    /// In a world it gives way once its chain has done one lap. An answer without a world cannot know whether it has.
    pub is_once: bool,
    /// The designer's own strings.
    pub meta: Meta,
}

impl ActiveBlock {
    pub(crate) fn of<'n>(
        occurrence: Occurrence,
        stretch: &Stretch,
        schedule: &Schedule,
        location_id: Id,
        content: &Content,
        npc_name: impl Fn(NpcId) -> &'n str,
    ) -> Self {
        let block = occurrence.block;
        Self {
            id: block.id.clone(),
            schedule_id: schedule.id.clone(),
            activity: content.activities.names[block.activity].into(),
            base_activity: content.activities[block.activity].kind,
            location_id,
            interaction_tag: block.interaction_tag.clone(),
            start_time: occurrence.start,
            end_time: occurrence.end,
            active_from: stretch.from,
            active_until: stretch.until,
            position: block.position,
            radius: block.radius,
            with_npc_ids: block.with.iter().map(|npc| npc_name(*npc).into()).collect(),
            yields_to_needs: block.yields_to_needs,
            is_once: block.is_once,
            meta: block.meta.as_deref().cloned().unwrap_or_default(),
        }
    }

    /// The same for every poll within one stint, and one duty.
    pub(crate) fn command_id(&self, npc: &str, steps: &[Step]) -> String {
        let is_a_job = |step: &&Step| step.chains.first().is_some_and(|chain| chain.when_json.is_some());
        let job = steps.last().filter(is_a_job).filter(|it| it.chain_id.is_some() || it.chains[0].is_ruled_out);
        let duty = job.map(|step| format!(":{}", step.chain_id.as_deref().unwrap_or_default())).unwrap_or_default();
        format!("{npc}/{}/{}{duty}/{}", self.schedule_id, self.id, self.active_from)
    }
}
