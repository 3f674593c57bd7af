//! An NPC's stage as the command that tells the game to carry it out.

use super::actions::Scene;
use super::state::{Leg, Phase, Stage};
use super::{CommandKind, Part, Perform, World};
use crate::activity;
use crate::content::NpcId;
use crate::content::defs::{Action, ActionKind, ItemFilter, Look, Point};
use crate::motion::{Seek, Steering};
use crate::time::Time;

impl World {
    /// The block and its steps as `ResolveActivity` gives them, once the NPC has passed the gate.
    pub(super) fn activity_announcement(&self, id: NpcId, was_just_placed: bool) -> Option<CommandKind> {
        let npc = self.npc(id);
        // A chain's first action may lead away, but the game has not been told to go yet.
        let is_leaving = |location| {
            !was_just_placed && npc.journey.as_ref().is_some_and(|journey| journey.stops[0] == (location, self.now()))
        };
        let is_there = |location| npc.is_at(location) || is_leaving(location);
        let duty =
            npc.duty.filter(|duty| matches!(npc.phase, Phase::Active | Phase::Queued) && is_there(duty.location))?;
        let block = self.active_block(id)?;
        let steps = activity::steps(self.block_of(duty), &block, &self.content);
        Some(CommandKind::BeginActivity { id: block.command_id(self.npc_name(id)), block: Box::new(block), steps })
    }

    pub(super) fn stage_order(&self, id: NpcId) -> Option<CommandKind> {
        let npc = self.npc(id);
        let seconds_left = npc.ends_at.saturating_sub(self.now()).max(0);
        if npc.is_moving_between_locations() {
            return Some(CommandKind::Navigate { trip: self.trip(npc)?, deadline: self.deadline_after(seconds_left) });
        }
        let (part, expected_seconds) = match npc.stage()? {
            Stage::Approach => (Part::Approach, Some(seconds_left)),
            Stage::Dwell => (Part::Endpoint, Some(seconds_left)),
            Stage::Hold | Stage::Await => (Part::Endpoint, None),
            Stage::Follow => (Part::Approach, None),
            Stage::Meet => return self.waiting_order(id),
            Stage::Claim | Stage::Begin | Stage::Travel | Stage::Pause | Stage::Stopped => return None,
        };
        let scene = self.current_scene(id)?;
        let (aim, is_approach) = (npc.task.aim, part == Part::Approach);
        let mut action = scene.action.clone();
        if let Some(tag) = scene.search().ok().and_then(|search| search.tag).filter(|_| aim.target.is_some()) {
            action.item.get_or_insert_with(|| ItemFilter { tag: Some(tag.clone()), ..ItemFilter::default() });
        }
        let passed =
            self.progress(npc, self.now()).map_or(0, |(_, passed)| if npc.position.is_some() { passed } else { 0 });
        let points: Vec<_> = self.walk_of(npc).collect();
        let seat = aim.claim().filter(|_| aim.sits);
        let steering = match aim.leg {
            Leg::Chase => Some(Steering::Seek(Seek::of(&action, npc.rare().last_seen))),
            Leg::Waypoint { .. } => Some(Steering::Patrol(scene.patrol())),
            _ => None,
        };
        let faces_mark = action.look == Look::FaceInterruptTarget;
        let looks_at_item = action.look == Look::AtTarget || faces_mark;
        Some(CommandKind::Perform(Box::new(Perform {
            part,
            step_id: self.step_id(npc),
            item_id: aim.item().map(|item| self.item_name(item)),
            slot: aim.slot.map_or(0, |index| u32::from(index) + 1),
            // The goal stays on the list, even when the timetable has the NPC there already.
            points: if is_approach && aim.goal.is_some() {
                points[passed.min(points.len() - 1)..].to_vec()
            } else {
                Vec::new()
            },
            sits: aim.sits && is_approach,
            seat_position: seat.and_then(|seat| self.seat_position(seat)),
            animation_tag: match part {
                Part::Approach => seat.and_then(|seat| self.item(seat.item).seat(seat.index)?.mount_animation.clone()),
                Part::Endpoint => self.endpoint_animation(id, &action),
            },
            look_at: self.point_of_attention(&scene).filter(|_| looks_at_item || action.action == ActionKind::LookAt),
            facing_degrees: self.mark_of(id).and_then(|mark| mark.facing).filter(|_| faces_mark),
            expected_seconds,
            deadline: expected_seconds.map(|seconds| self.deadline_after(seconds)).or_else(|| self.gives_way_at(id))?,
            carried_item_ids: self.placement(npc).carried_item_ids,
            steering: steering.filter(|_| is_approach),
            strides: self.pace_of(id).strides().filter(|_| is_approach && aim.goal.is_some()).collect(),
            variables: npc.rare().purchase.as_ref().map(|purchase| purchase.variables()).unwrap_or_default(),
            action,
        })))
    }

    fn gives_way_at(&self, id: NpcId) -> Option<Time> {
        self.interrupt_of(self.npc(id)).map(|it| it.deadline).or_else(|| Some(self.active_block(id)?.active_until))
    }

    /// The action's item or target, else the goods that it is shopping for.
    fn point_of_attention(&self, scene: &Scene) -> Option<Point> {
        let goods = || self.find_item(&scene.npc.rare().purchase.as_ref()?.item);
        match scene.action.target {
            Some(_) => scene.sight().ok()?.position,
            None => self.point_of(scene.npc.task.aim.item().or_else(goods)?, None),
        }
    }

    /// One who waits for company idles where it is, seated or not.
    fn waiting_order(&self, id: NpcId) -> Option<CommandKind> {
        Some(CommandKind::Perform(Box::new(Perform {
            part: Part::Endpoint,
            deadline: self.gives_way_at(id)?,
            carried_item_ids: self.placement(self.npc(id)).carried_item_ids,
            ..Perform::default()
        })))
    }

    /// The endpoint's own, else the block's, else the point of interest's, else the step's.
    fn endpoint_animation(&self, id: NpcId, action: &Action) -> Option<String> {
        let (npc, endpoint) = (self.npc(id), action.endpoint.as_ref());
        let point =
            || self.item(npc.task.aim.item()?).point_of_interest(endpoint?.action.as_ref()?)?.animation_tag.clone();
        let block = npc.duty.map(|duty| self.block_of(duty));
        let steps = block.map_or(&[][..], |block| &self.content.activities[block.activity].steps);
        let step = npc.task.cursor.step as usize;
        (endpoint.and_then(|endpoint| endpoint.animation_tag.clone()))
            .or_else(|| block?.animation_tag.clone().filter(|_| step + 1 == steps.len()))
            .or_else(point)
            .or_else(|| steps.get(step)?.animation_tag.clone().filter(|_| npc.task.cursor.chain.is_none()))
    }
}
