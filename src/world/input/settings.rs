//! Inputs that set facts, needs, schedules and subscriptions.

use super::{Applied, given, kinds, rejected};
use crate::content::{FactId, FactValue, Level, NpcId, Place, ScheduleId};
use crate::problem::quoted;
use crate::time::Time;
use crate::world::World;
use crate::world::state::{Expiry, Layered};
use std::collections::BTreeSet;

impl World {
    pub(super) fn on_set_fact(&mut self, input: &kinds::SetFact) -> Applied {
        let fact = self.content.facts.names.require(&input.fact_id, "/fact_id")?;
        let npc = given(&input.npc_id).map(|name| self.require_npc(name)).transpose()?;
        let value = (!input.clear).then(|| self.content.facts[fact].read(&input.value, "/value")).transpose()?;
        self.require_future(input.until)?;
        self.edit_fact(npc, fact, |layers| layers.set(value, input.until));
        Ok(())
    }

    pub(in crate::world) fn edit_fact(
        &mut self,
        npc: Option<NpcId>,
        fact: FactId,
        edit: impl FnOnce(&mut Layered<FactValue>),
    ) {
        let before = self.world_fact(fact).cloned();
        let book = match npc {
            Some(npc) => &mut self.npc_mut(npc).rare_mut().facts,
            None => &mut self.state.facts,
        };
        let old_until = book.until(fact);
        book.edit(fact, edit);
        let new_until = book.until(fact);
        self.move_expiry(Expiry::Fact(npc, fact), old_until, new_until);
        match npc {
            Some(npc) => self.review_soon(npc),
            None if self.world_fact(fact) != before.as_ref() => self.wake_readers(fact),
            None => {}
        }
    }

    /// A fact change wakes only those who read it.
    fn wake_readers(&mut self, fact: FactId) {
        let indexes = self.content.indexes();
        let schedules = indexes.schedules_reading.get(fact.0);
        let as_authored = schedules
            .iter()
            .flat_map(|schedule| indexes.followers.get(schedule.0))
            .chain(indexes.visitors_reading.get(fact.0));
        let reads_it = |npc: &&NpcId| {
            indexes.read_by_hours.contains(&fact) || self.schedule_of(**npc).is_some_and(|it| schedules.contains(&it))
        };
        let stranded = self.state.stranded.iter().filter(|_| indexes.read_by_links.contains(&fact));
        let has_own_value = |npc: &NpcId| self.npc(*npc).rare().facts.current().iter().any(|(own, _)| *own == fact);
        let readers = as_authored.chain(self.state.reassigned.iter().filter(reads_it)).chain(stranded);
        let readers: Vec<NpcId> = readers.copied().filter(|npc| !has_own_value(npc)).collect();
        readers.into_iter().for_each(|npc| self.review_soon(npc));
    }

    pub(super) fn on_set_need(&mut self, input: &kinds::SetNeed) -> Applied {
        let id = self.require_npc(&input.npc_id)?;
        let need = self.content.needs.names.require(&input.need_id, "/need_id")?;
        if !self.content.npcs[id].has_need(need) {
            return rejected(format!("{} is not among the NPC's `needs`", quoted(&input.need_id)));
        } else if !(0.0..=100.0).contains(&input.level) {
            return rejected(format!("a level is from 0 to 100, not {:?}", input.level));
        }
        let now = self.now();
        self.gauge_mut(id, need).set_level(now, Level::of(input.level));
        self.stir(id);
        Ok(())
    }

    pub(super) fn on_assign_schedule(&mut self, input: &kinds::AssignSchedule) -> Applied {
        let id = self.require_npc(&input.npc_id)?;
        let schedule = given(&input.schedule_id)
            .map(|name| self.content.schedules.names.require(name, "/schedule_id"))
            .transpose()?;
        if let Some(place) = schedule.and_then(|schedule| self.unbound_place(id, schedule)) {
            return rejected(format!("the schedule uses {}, which the NPC does not have", quoted(&place.to_string())));
        }
        self.require_future(input.until)?;
        self.edit_assignment(id, |layers| layers.set(schedule, input.until));
        Ok(())
    }

    /// Whether the game has given some NPC this schedule, now or for when a passing one ends.
    pub fn assigned_schedules(&self) -> impl Iterator<Item = &str> {
        let assigned = self.state.reassigned.iter().flat_map(|npc| self.npc(*npc).rare().assignment.values());
        BTreeSet::from_iter(assigned).into_iter().map(|schedule| &self.content.schedules.names[*schedule])
    }

    pub(in crate::world) fn unbound_place(&self, id: NpcId, schedule: ScheduleId) -> Option<&Place> {
        let mut places = self.content.schedules[schedule].stops().map(|(_, place)| place);
        places.find(|place| self.content.npcs[id].places.get(place).is_none())
    }

    pub(in crate::world) fn edit_assignment(&mut self, id: NpcId, edit: impl FnOnce(&mut Layered<ScheduleId>)) {
        let assignment = &mut self.npc_mut(id).rare_mut().assignment;
        let old_until = assignment.until();
        edit(assignment);
        let (new_until, is_assigned) = (assignment.until(), assignment.current().is_some());
        self.move_expiry(Expiry::Assignment(id), old_until, new_until);
        _ = if is_assigned { self.state.reassigned.insert(id) } else { self.state.reassigned.remove(&id) };
        self.review_soon(id);
    }

    fn move_expiry(&mut self, expiry: Expiry, from: Option<Time>, to: Option<Time>) {
        if let Some(time) = from {
            self.state.expiries.remove(&(time, expiry.clone()));
        }
        self.state.expiries.extend(to.map(|time| (time, expiry)));
    }

    pub(super) fn on_subscribe(&mut self, input: &kinds::Subscribe) -> Applied {
        let npcs = input.npc_ids.iter().map(|name| self.require_npc(name)).collect::<Result<Vec<_>, _>>()?;
        if self.content.declares_locations {
            input.location_ids.iter().try_for_each(|name| self.find_location(name).map(|_| ()))?;
        }
        let locations = input.location_ids.iter().map(|name| crate::content::Id::from(name.as_str()));
        let subscriptions = &mut self.subscriptions;
        if input.unsubscribe {
            npcs.iter().for_each(|npc| _ = subscriptions.npcs.remove(npc));
            locations.for_each(|location| _ = subscriptions.locations.remove(&location));
            subscriptions.everyone &= !input.everyone;
        } else {
            subscriptions.npcs.extend(npcs);
            subscriptions.locations.extend(locations);
            subscriptions.everyone |= input.everyone;
        }
        Ok(())
    }
}
