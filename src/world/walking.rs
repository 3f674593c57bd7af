//! Walks inside a location. Only their ends are events; any point between is worked out when asked for.

use super::actions::Plan;
use super::search::Search;
use super::state::{Haunt, Leg, NEVER, Npc, Stage};
use super::{World, geometry};
use crate::content::NpcId;
use crate::content::defs::{ActionKind, Point};
use crate::motion::{Gait, Pace, Patrol, Seek};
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

    pub(super) fn pace_of(&self, id: NpcId) -> Pace {
        self.pace(self.npc(id), self.content.npcs[id].speed)
    }

    pub(super) fn pace(&self, npc: &Npc, own_speed: f64) -> Pace {
        let (cursor, metre) = (npc.task.cursor, self.content.units_per_metre);
        let action = || &self.actions_at(npc, cursor)[cursor.action as usize];
        match npc.task.aim.leg {
            Leg::Only | Leg::Roam => Pace::Steady { gait: Gait::Normal, own_speed },
            Leg::Wander { to: Haunt::Store, .. } => Pace::Slowing { own_speed, metre },
            Leg::Wander { .. } => Pace::Steady { gait: Gait::Sprint, own_speed },
            Leg::Chase => Pace::Braking(Seek::of(action(), None).curve(metre)),
            Leg::Waypoint { .. } => Pace::Braking(Patrol::of(action(), Vec::new(), 0).curve(metre)),
        }
    }

    /// One leg of many takes a second at least, or an action could go round for ever within one.
    pub(super) fn walk_seconds(&self, id: NpcId, npc: &Npc) -> Time {
        let length = match npc.task.aim.via {
            Some(_) => geometry::length(self.walk_of(npc)),
            None => npc.position.zip(npc.task.aim.goal).map_or(0.0, |(from, to)| from.distance(to)),
        };
        let seconds = self.pace(npc, self.content.npcs[id].speed).seconds(length);
        whole_seconds(seconds * self.content.time_scale)
            .max((!matches!(npc.task.aim.leg, Leg::Only | Leg::Chase)).into())
    }

    pub(super) fn is_walking(&self, npc: &Npc) -> bool {
        matches!(npc.stage(), Some(Stage::Approach | Stage::Follow)) && (self.now() + 1..NEVER).contains(&npc.ends_at)
    }

    /// How far along its walk the NPC is at that time, and how many of the walk's points it has passed.
    pub(super) fn progress(&self, npc: &Npc, time: Time) -> Option<(Point, usize)> {
        let (gone, whole) = (time - npc.task.since, npc.ends_at.saturating_sub(npc.task.since));
        let share = match whole {
            ..=0 => 0.0,
            _ if gone >= whole => 1.0,
            // The shape of a walk does not depend on the NPC's speed.
            _ => self.pace(npc, 1.0).share_covered(geometry::length(self.walk_of(npc)), gone as f64 / whole as f64),
        };
        geometry::along(self.walk_of(npc), share)
    }

    pub(super) fn position_at(&self, npc: &Npc, time: Time) -> Option<Point> {
        let is_under_way = matches!(npc.stage(), Some(Stage::Approach | Stage::Follow));
        if is_under_way { self.progress(npc, time).map(|(point, _)| point) } else { npc.position }
    }

    pub(super) fn position_now(&self, npc: &Npc) -> Option<Point> {
        self.position_at(npc, self.now())
    }

    /// None unless it is walking inside a location.
    pub(super) fn gait(&self, npc: &Npc) -> Option<Gait> {
        let left = self.position_now(npc).zip(npc.task.aim.goal).map_or(0.0, |(here, goal)| here.distance(goal));
        (npc.stage() == Some(Stage::Approach) || self.is_walking(npc)).then(|| self.pace(npc, 1.0).gait(left))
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
