//! Inputs that start and end interrupts.

use std::collections::BTreeMap;

use super::{Applied, Outcome, given, ignored, kinds, rejected};
use crate::content::Id;
use crate::content::defs::entries;
use crate::problem::{Problem, quoted};
use crate::time::{HOUR, Time};
use crate::world::World;
use crate::world::state::{Interrupt, InterruptTarget, Phase};

/// A game that forgets to end an interrupt must not freeze its NPCs for ever.
const DEFAULT_LENGTH: Time = HOUR;

impl World {
    pub(super) fn on_interrupt(&mut self, input: &kinds::Interrupt) -> Applied {
        let Some(name) = given(&input.interrupt_id).map(Id::from) else { return rejected("give the interrupt an id") };
        if input.npc_ids.is_empty() {
            return rejected("name the NPCs to interrupt");
        }
        let mut members = input
            .npc_ids
            .iter()
            .map(|npc| Ok((self.require_npc(npc)?, None)))
            .collect::<Result<BTreeMap<_, _>, Outcome>>()?;
        let chain =
            given(&input.chain_id).map(|chain| self.content.chains.names.require(chain, "/chain_id")).transpose()?;
        let target = self.interrupt_target(input)?;
        self.require_future(input.deadline)?;
        if self.state.interrupts.contains_key(&name) {
            return ignored("an interrupt with this id is running");
        }
        members.retain(|npc, _| self.npc(*npc).phase != Phase::Despawned);
        if members.is_empty() {
            return ignored("all of its NPCs are despawned");
        }
        let (rank, deadline) =
            ((input.priority, self.state.next_serial()), input.deadline.unwrap_or(self.now() + DEFAULT_LENGTH));
        self.start_interrupt(name, Interrupt { rank, chain, target, deadline, members });
        Ok(())
    }

    fn interrupt_target(&self, input: &kinds::Interrupt) -> Result<Option<InterruptTarget>, Outcome> {
        match (given(&input.item_id), given(&input.location_id), given(&input.mark_group_id)) {
            (None, None, None) => Ok(None),
            (Some(item), None, None) => Ok(Some(InterruptTarget::Item(self.require_item(item)?))),
            (None, Some(name), Some(group)) => {
                let location = self.find_location(name)?;
                let target = location.map(|location| InterruptTarget::Marks(location, group.into()));
                if target.as_ref().is_some_and(|target| self.marks(target).is_some()) {
                    return Ok(target);
                }
                let groups = location
                    .and_then(|it| self.content.interior(it))
                    .into_iter()
                    .flat_map(|it| entries(&it.mark_groups));
                let kind = format!("{} mark group", quoted(name));
                Err(Box::new(Problem::unknown("", &kind, group, groups.map(|(_, it)| it.id.as_str()))).into())
            }
            _ => rejected("a target is an `item_id`, or a `location_id` with a `mark_group_id`"),
        }
    }

    pub(super) fn on_end_interrupt(&mut self, input: &kinds::EndInterrupt) -> Applied {
        let name = Id::from(input.interrupt_id.as_str());
        let leaving = input.npc_ids.iter().map(|npc| self.require_npc(npc)).collect::<Result<Vec<_>, _>>()?;
        if !self.state.interrupts.contains_key(&name) {
            return ignored("no interrupt with this id is running");
        }
        if leaving.is_empty() {
            self.end_interrupt(&name);
        }
        leaving.into_iter().for_each(|npc| self.leave_interrupt(npc, &name));
        Ok(())
    }
}
