//! Interrupts outlast blocks. When one ends, the one below resumes, or the schedule is resolved afresh.

use std::collections::BTreeSet;

use super::World;
use super::state::{Expiry, Interrupt, InterruptTarget, Npc, Occasion, Phase};
use crate::content::defs::{MarkDef, entries};
use crate::content::{Id, LocationId, NpcId};

impl World {
    pub(super) fn interrupt_of(&self, npc: &Npc) -> Option<&Interrupt> {
        self.state.interrupts.get(npc.rare().interrupt.as_ref()?)
    }

    pub(super) fn interrupt_site(&self, npc: &Npc) -> Option<LocationId> {
        match *self.interrupt_of(npc)?.target.as_ref()? {
            InterruptTarget::Marks(location, _) => Some(location),
            InterruptTarget::Item(item) => self.lies_at(item),
        }
    }

    pub(super) fn marks(&self, target: &InterruptTarget) -> Option<&[MarkDef]> {
        let InterruptTarget::Marks(location, name) = target else { return None };
        let groups = &self.content.interior(*location)?.mark_groups;
        entries(groups).find(|(_, group)| group.id == *name).map(|(_, group)| &group.marks[..])
    }

    pub(super) fn mark_of(&self, id: NpcId) -> Option<&MarkDef> {
        let interrupt = self.interrupt_of(self.npc(id))?;
        self.marks(interrupt.target.as_ref()?)?.get((*interrupt.members.get(&id)?)?)
    }

    /// Hands out one mark each, in NPC order, passing over those that another interrupt holds.
    pub(super) fn start_interrupt(&mut self, name: Id, mut interrupt: Interrupt) {
        let marks = interrupt.target.as_ref().and_then(|target| self.marks(target)).map_or(0, <[_]>::len);
        let mut taken: BTreeSet<usize> = BTreeSet::new();
        if marks > 0 {
            let sharing = self.state.interrupts.values().filter(|other| other.target == interrupt.target);
            taken.extend(sharing.flat_map(|other| other.members.values().flatten()));
        }
        let mut free = (0..marks).filter(|mark| !taken.contains(mark));
        for (&id, mark) in &mut interrupt.members {
            *mark = free.next();
            self.npc_mut(id).rare_mut().interrupts.push(name.clone());
            self.review_soon(id);
        }
        self.state.expiries.insert((interrupt.deadline, Expiry::Interrupt(name.clone())));
        self.state.interrupts.insert(name, interrupt);
    }

    pub(super) fn end_interrupt(&mut self, name: &Id) {
        let members = self.state.interrupts.get(name).map(|it| it.members.keys().copied().collect::<Vec<_>>());
        members.into_iter().flatten().for_each(|npc| self.leave_interrupt(npc, name));
    }

    pub(super) fn end_interrupts_where(&mut self, is_over: impl Fn(&Interrupt) -> bool) {
        let over: Vec<Id> =
            self.state.interrupts.iter().filter(|(_, it)| is_over(it)).map(|(name, _)| name.clone()).collect();
        over.iter().for_each(|name| self.end_interrupt(name));
    }

    /// The interrupt is over when its last member leaves.
    pub(super) fn leave_interrupt(&mut self, id: NpcId, name: &Id) {
        if self.npc(id).rare().interrupt.as_ref() == Some(name) {
            self.drop_everything(id, "the interrupt ended");
            let rare = self.npc_mut(id).rare_mut();
            rare.interrupt = None;
            rare.bookmarks.retain(|it| it.occasion != Occasion::Interrupt);
            self.review_soon(id);
        }
        self.npc_mut(id).rare_mut().interrupts.retain(|other| other != name);
        let Some(interrupt) = self.state.interrupts.get_mut(name) else { return };
        let freed_mark = interrupt.members.remove(&id).flatten();
        if interrupt.members.is_empty() {
            self.state.expiries.remove(&(interrupt.deadline, Expiry::Interrupt(name.clone())));
            self.state.interrupts.remove(name);
        } else if let Some(mark) = freed_mark {
            self.pass_on_mark(name, mark);
        }
    }

    /// To the first member who has none.
    pub(super) fn pass_on_mark(&mut self, name: &Id, mark: usize) {
        let Some(interrupt) = self.state.interrupts.get_mut(name) else { return };
        let Some((&heir, its_mark)) = interrupt.members.iter_mut().find(|(_, mark)| mark.is_none()) else { return };
        *its_mark = Some(mark);
        if self.npc(heir).rare().interrupt.as_ref() == Some(name) {
            self.choose_again(heir, "a mark came free");
        }
    }

    /// Switches to the strongest of the NPC's interrupts. False if it has none.
    pub(super) fn follow_top_interrupt(&mut self, id: NpcId) -> bool {
        let rare = self.npc(id).rare();
        let Some(top) = rare.interrupts.iter().max_by_key(|name| self.state.interrupts.get(*name).map(|it| it.rank))
        else {
            return false;
        };
        if rare.interrupt.as_ref() != Some(top) {
            let top = top.clone();
            self.drop_everything(id, "it was interrupted");
            let npc = self.npc_mut(id);
            (npc.duty, npc.setbacks, npc.failed_orders, npc.is_being_placed) = (None, 0, 0, false);
            npc.rare_mut().interrupt = Some(top);
        }
        match self.npc(id).phase {
            Phase::Undecided => self.pursue(id),
            _ if self.npc(id).journey.is_none() => self.go_on_after_journey(id),
            _ => {}
        }
        true
    }
}
