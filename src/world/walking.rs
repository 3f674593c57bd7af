//! Walks inside a location. Only their ends are events; any point between is worked out when asked for.

use super::actions::Plan;
use super::search::Search;
use super::state::{Npc, Stage};
use super::{World, geometry};
use crate::content::NpcId;
use crate::content::defs::{ActionKind, Point};
use crate::time::{Time, whole_seconds};

impl World {
    /// Where the walk began, if that is known, then the points that the action aims for.
    pub(super) fn walk_of<'a>(&'a self, npc: &'a Npc) -> impl Iterator<Item = Point> + Clone + 'a {
        let aim = &npc.task.aim;
        let route = aim
            .via
            .and_then(|(index, _)| self.content.interior(npc.location?)?.routes.as_ref()?.get(usize::from(index)));
        let points = route.map_or(aim.goal.as_slice(), |route| &route.points);
        let is_reversed = aim.via.is_some_and(|(_, is_reversed)| is_reversed);
        let in_order =
            (0..points.len()).map(move |index| points[if is_reversed { points.len() - 1 - index } else { index }]);
        npc.position.into_iter().chain(in_order)
    }

    pub(super) fn walk_seconds(&self, id: NpcId, npc: &Npc) -> Time {
        whole_seconds(geometry::length(self.walk_of(npc)) / self.content.npcs[id].speed * self.content.time_scale)
    }

    /// How far along its walk the NPC is, and how many of the walk's points it has passed.
    pub(super) fn progress(&self, npc: &Npc) -> Option<(Point, usize)> {
        let (gone, whole) = (self.now() - npc.task.since, npc.ends_at.saturating_sub(npc.task.since));
        geometry::along(self.walk_of(npc), if whole > 0 { (gone as f64 / whole as f64).min(1.0) } else { 0.0 })
    }

    pub(super) fn position_now(&self, npc: &Npc) -> Option<Point> {
        if npc.stage() == Some(Stage::Approach) { self.progress(npc).map(|(point, _)| point) } else { npc.position }
    }

    pub(super) fn stop_walking(&mut self, id: NpcId) {
        self.npc_mut(id).position = self.position_now(self.npc(id));
    }

    /// For an NPC on its way to an item: whether that has moved, or a nearer one has come free.
    pub(super) fn would_aim_elsewhere(&self, id: NpcId) -> bool {
        let npc = self.npc(id);
        let (Some(scene), Some(slot)) = (self.current_scene(id), npc.task.aim.claim()) else { return false };
        let sits = Some(npc.task.aim.sits);
        if matches!(scene.go_to(slot, sits), Plan::Walk(aim) if aim.goal != npc.task.aim.goal) {
            return true;
        }
        let is_choosing = scene.step_claim().is_none()
            && matches!(scene.action.action, ActionKind::Locate | ActionKind::LocateInZone | ActionKind::Mount);
        let here = self.position_now(npc);
        let search = scene.search().ok().filter(|_| is_choosing).map(|search| Search { from: here, ..search });
        search.is_some_and(|search| search.all().into_iter().any(|other| search.is_better(other, slot)))
    }
}
