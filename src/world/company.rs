//! Who is whose partner, and who faces whom. Both follow from where everyone sits.

use super::state::Stage;
use super::{Company, World};
use crate::content::{ActivityKind, NpcId};

impl World {
    pub(super) fn company(&self, id: NpcId) -> Company {
        let circle = self.circle(id);
        let place = circle.iter().position(|npc| *npc == id);
        // Neighbours pair off, and one left over turns to the pair beside it.
        let faced = place.and_then(|place| circle.get(place ^ 1).or_else(|| circle.get(place.checked_sub(1)?)));
        Company {
            partner_ids: circle.iter().filter(|npc| **npc != id).map(|npc| self.npc_name(*npc).into()).collect(),
            faces_id: faced.map(|npc| self.npc_name(*npc).into()),
            look_at: faced.and_then(|npc| self.position_now(&self.caught_up(*npc))),
        }
    }

    /// The NPC and its partners, in the order of their seats.
    fn circle(&self, id: NpcId) -> Vec<NpcId> {
        let is_settled = |npc: &NpcId| self.venue(*npc).is_some() && self.is_at_its_activity(*npc);
        if !is_settled(&id) {
            return Vec::new();
        }
        let mut circle: Vec<NpcId> = match self.npc(id).step_claim.filter(|_| self.is_open_to_all(id)) {
            Some(claim) => {
                let sits_here = |npc: &NpcId| self.npc(*npc).step_claim.is_some_and(|it| it.item == claim.item);
                let holders = self.holders(claim.item).npcs();
                holders.filter(sits_here).filter(|npc| self.is_open_to_all(*npc)).collect()
            }
            None => self.companions(id).into_iter().filter(is_settled).chain([id]).collect(),
        };
        circle.sort_unstable_by_key(|npc| (self.npc(*npc).step_claim, *npc));
        circle.dedup();
        circle
    }

    /// Whether it is socialising at its item, with nobody in particular.
    fn is_open_to_all(&self, id: NpcId) -> bool {
        let npc = self.npc(id);
        let is_social = npc
            .duty
            .is_some_and(|duty| self.content.activities[self.block_of(duty).activity].kind == ActivityKind::Social);
        is_social
            && npc.stage() == Some(Stage::Hold)
            && npc.task.cursor.chain.is_none()
            && self.guests(id).all(|guest| self.npc(guest).is_absent())
            && self.companions(id).is_empty()
    }

    /// The NPC is about to join or leave a circle, and the game may have to turn the others.
    pub(super) fn note_change_of_company(&mut self, id: NpcId) {
        if self.bodies.is_empty() || self.venue(id).is_none() {
            return;
        }
        let beside = self.npc(id).step_claim.into_iter().flat_map(|claim| self.holders(claim.item).npcs());
        let others: Vec<NpcId> = beside.chain(self.companions(id)).collect();
        others.into_iter().for_each(|npc| self.sync_soon(npc));
    }
}
