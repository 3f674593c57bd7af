//! Inputs about one NPC's presence and body.

use super::{Applied, Outcome, given, ignored, kinds, rejected, require_finite};
use crate::content::{LocationId, NpcId};
use crate::problem::quoted;
use crate::world::World;
use crate::world::actions::Miss;
use crate::world::state::{Cause, Leg, NEVER, Phase, Posture, Stage};

impl World {
    fn living(&self, name: &str) -> Result<NpcId, Outcome> {
        let id = self.require_npc(name)?;
        if self.npc(id).phase == Phase::Despawned { ignored("the NPC is despawned") } else { Ok(id) }
    }

    pub(super) fn on_embody(&mut self, input: &kinds::Npc) -> Applied {
        let id = self.living(&input.npc_id)?;
        if self.npc(id).is_embodied {
            return ignored("the NPC is embodied already");
        }
        self.embody(id);
        Ok(())
    }

    pub(super) fn on_release(&mut self, input: &kinds::Npc) -> Applied {
        let id = self.require_npc(&input.npc_id)?;
        if !self.npc(id).is_embodied {
            return ignored("the NPC is not embodied");
        }
        self.release_body(id);
        Ok(())
    }

    pub(super) fn on_report(&mut self, input: kinds::Report) -> Applied {
        let id = self.require_npc(&input.npc_id)?;
        if !(1..=self.last_sequence).contains(&input.sequence) {
            return rejected(format!("no command has the sequence {}", input.sequence));
        } else if input.sequence < self.first_sequence {
            return rejected(format!("command {} is from before the world was loaded", input.sequence));
        }
        let detail = given(&input.reason)
            .map_or("the game said so".to_owned(), |reason| format!("the game said {}", quoted(reason)));
        let is_taken = self.take_report(id, input.sequence, input.failed.then(|| Miss::new(Cause::Reported, detail)));
        if is_taken { Ok(()) } else { ignored("that is not the NPC's open order") }
    }

    pub(super) fn on_npc_moved(&mut self, input: &kinds::Moved) -> Applied {
        let id = self.living(&input.npc_id)?;
        require_finite(input.position)?;
        let location = given(&input.location_id).map(|name| self.meet_location(name)).transpose()?;
        let npc = self.npc(id);
        let elsewhere = location.filter(|&location| !npc.is_at(location));
        match elsewhere {
            None if npc.journey.is_some() => return ignored("the NPC is on a road; name a location"),
            Some(location) if npc.is_embodied && self.note_progress(id, location) => {}
            None if self.npc(id).is_embodied && self.npc(id).posture != Posture::Standing => {
                return ignored("the NPC is seated; `suspend` it to take it off its seat");
            }
            // The game says where an embodied NPC is all the time, and that must not disturb it.
            None if self.npc(id).is_embodied => self.follow_body(id, input),
            _ => {
                self.drop_everything(id, "it was moved");
                if let Some(location) = elsewhere {
                    self.put_at(id, location);
                }
                let npc = self.npc_mut(id);
                (npc.position, npc.beside, npc.failed_orders) = (input.position.or(npc.position), None, 0);
                self.forgive_dismount(id);
                self.review_soon(id);
            }
        }
        Ok(())
    }

    /// A location on its route is progress, and the order stands; the last is its arrival. False for any other.
    fn note_progress(&mut self, id: NpcId, location: LocationId) -> bool {
        let now = self.now();
        let npc = self.npc_mut(id);
        let Some(journey) = npc.journey.as_mut().filter(|journey| journey.halted_at == NEVER) else { return false };
        let Some(passed) = journey.stops.iter().rposition(|(stop, _)| *stop == location) else { return false };
        if passed + 1 == journey.stops.len() {
            self.finish_stage(id);
            return true;
        }
        journey.delay(now - journey.stops[passed].1);
        journey.stops = journey.stops[passed..].into();
        npc.location = Some(journey.stops[0].0);
        let arrival = journey.arrival().1;
        self.set_end(id, arrival);
        true
    }

    fn follow_body(&mut self, id: NpcId, input: &kinds::Moved) {
        let npc = self.npc(id);
        // The rest of a route cannot be told from one position, so that walk keeps its timetable.
        let is_fixed = npc.stage() == Some(Stage::Approach) && npc.task.aim.via.is_some();
        if is_fixed || input.position.is_none() {
            return;
        }
        let (stage, now) = (npc.stage(), self.now());
        self.npc_mut(id).position = input.position;
        if matches!(stage, Some(Stage::Approach | Stage::Follow)) {
            self.npc_mut(id).task.since = now;
            self.set_end(id, now + self.walk_seconds(id, self.npc(id)));
        }
        if stage == Some(Stage::Follow) {
            self.take_aim(id);
        }
    }

    pub(super) fn on_reset_patrol(&mut self, input: &kinds::Npc) -> Applied {
        let id = self.living(&input.npc_id)?;
        self.stop_coasting(id);
        if self.npc(id).rare().bookmarks.is_empty() {
            return ignored("no patrol of the NPC's is past its first waypoint");
        }
        if matches!(self.npc(id).task.aim.leg, Leg::Waypoint { .. }) {
            self.cancel_action(id, "the patrol was reset");
        }
        self.npc_mut(id).rare_mut().bookmarks.clear();
        if self.npc(id).stage() == Some(Stage::Begin) {
            self.begin_soon(id);
        }
        Ok(())
    }

    pub(super) fn on_suspend(&mut self, input: &kinds::Npc) -> Applied {
        let id = self.living(&input.npc_id)?;
        if self.npc(id).phase == Phase::Suspended {
            return ignored("the NPC is suspended already");
        }
        self.withdraw(id, Phase::Suspended, "it was suspended");
        Ok(())
    }

    pub(super) fn on_resume(&mut self, input: &kinds::Npc) -> Applied {
        let id = self.living(&input.npc_id)?;
        if self.npc(id).phase != Phase::Suspended {
            return ignored("the NPC is not suspended");
        }
        self.forgive_dismount(id);
        self.set_phase(id, Phase::Undecided);
        self.review_soon(id);
        Ok(())
    }

    pub(super) fn on_despawn(&mut self, input: &kinds::Npc) -> Applied {
        let id = self.living(&input.npc_id)?;
        self.despawn(id);
        Ok(())
    }

    /// What it carried falls where it stood.
    fn despawn(&mut self, id: NpcId) {
        let reason = "it was despawned";
        self.cancel_open_order(id, reason);
        self.withdraw(id, Phase::Despawned, reason);
        for name in self.npc(id).rare().interrupts.clone() {
            self.leave_interrupt(id, &name);
        }
        for item in self.npc(id).rare().carried.clone() {
            self.put_down(id, item);
        }
        self.release_body(id);
    }

    pub(super) fn on_spawn(&mut self, input: &kinds::Spawn) -> Applied {
        let id = self.require_npc(&input.npc_id)?;
        require_finite(input.position)?;
        if self.npc(id).phase != Phase::Despawned {
            return ignored("the NPC is not despawned");
        }
        let location = given(&input.location_id).map(|name| self.meet_location(name)).transpose()?;
        self.place_by_schedule(id);
        if let Some(location) = location {
            self.put_at(id, location);
            let npc = self.npc_mut(id);
            (npc.position, npc.is_being_placed) = (input.position.or(npc.position), false);
        }
        Ok(())
    }

    fn withdraw(&mut self, id: NpcId, phase: Phase, reason: &'static str) {
        self.drop_everything(id, reason);
        let npc = self.npc_mut(id);
        (npc.duty, npc.beside, npc.review_at, npc.is_being_placed) = (None, None, NEVER, false);
        if let Some(rare) = &mut npc.rare {
            rare.interrupt = None;
        }
        self.set_phase(id, phase);
    }
}
