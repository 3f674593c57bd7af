//! What the game tells a world. Races are normal, so each input gets its own outcome.

mod interrupts;
mod items;
pub mod kinds;
mod limits;
mod npcs;
mod objects;
mod settings;

use serde::Deserialize;

use super::World;
use crate::content::defs::{FARTHEST, Point};
use crate::content::{ItemId, LocationId, NpcId, normalised};
use crate::problem::Problem;
use crate::time::{TIME_LIMIT, Time};

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    /// When it applies, if that is before the end of its advance.
    pub at: Option<Time>,
    pub kind: InputKind,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputKind {
    Embody(kinds::Npc),
    Release(kinds::Npc),
    Report(kinds::Report),
    Moved(kinds::Moved),
    SetFact(kinds::SetFact),
    AssignSchedule(kinds::AssignSchedule),
    Spawn(kinds::Spawn),
    Despawn(kinds::Npc),
    Suspend(kinds::Npc),
    Resume(kinds::Npc),
    AddItem(kinds::AddItem),
    RemoveItem(kinds::RemoveItem),
    ClaimSlot(kinds::PlayerSlot),
    FreeSlot(kinds::PlayerSlot),
    Interrupt(kinds::Interrupt),
    EndInterrupt(kinds::EndInterrupt),
    Subscribe(kinds::Subscribe),
    Resync(kinds::Resync),
    RemoveObject(kinds::RemoveObject),
    SetNeed(kinds::SetNeed),
    ResetPatrol(kinds::Npc),
}

#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Applied,
    /// It was sound, but came too late or changes nothing.
    Ignored(String),
    /// It names something that does not exist, or asks for something that cannot be.
    Rejected(String),
    /// The advance stopped before its time. Send it again.
    NotReached,
}

/// An input that is not applied changes nothing.
type Applied = Result<(), Outcome>;

impl From<InputKind> for Input {
    fn from(kind: InputKind) -> Self {
        Self { at: None, kind }
    }
}

impl From<Box<Problem>> for Outcome {
    fn from(problem: Box<Problem>) -> Self {
        Self::Rejected(problem.to_string())
    }
}

fn ignored<T>(why: &str) -> Result<T, Outcome> {
    Err(Outcome::Ignored(why.to_owned()))
}

fn rejected<T>(why: impl Into<String>) -> Result<T, Outcome> {
    Err(Outcome::Rejected(why.into()))
}

fn given(name: &str) -> Option<&str> {
    Some(name).filter(|name| !name.trim().is_empty())
}

impl World {
    pub(super) fn apply(&mut self, input: InputKind) -> Outcome {
        if let Err(refusal) = self.require_room_for(&input) {
            return refusal;
        }
        let applied = match input {
            InputKind::Embody(input) => self.on_embody(&input),
            InputKind::Release(input) => self.on_release(&input),
            InputKind::Report(input) => self.on_report(input),
            InputKind::Moved(input)
                if [&input.npc_id, &input.item_id, &input.object_id].into_iter().filter_map(|it| given(it)).count()
                    != 1 =>
            {
                rejected("name exactly one of `npc_id`, `item_id` and `object_id`")
            }
            InputKind::Moved(input) if given(&input.object_id).is_some() => self.on_object_moved(&input),
            InputKind::RemoveObject(input) => self.on_remove_object(&input),
            InputKind::SetNeed(input) => self.on_set_need(&input),
            InputKind::ResetPatrol(input) => self.on_reset_patrol(&input),
            InputKind::Moved(input) if given(&input.item_id).is_some() => self.on_item_moved(&input),
            InputKind::Moved(input) => self.on_npc_moved(&input),
            InputKind::SetFact(input) => self.on_set_fact(&input),
            InputKind::AssignSchedule(input) => self.on_assign_schedule(&input),
            InputKind::Spawn(input) => self.on_spawn(&input),
            InputKind::Despawn(input) => self.on_despawn(&input),
            InputKind::Suspend(input) => self.on_suspend(&input),
            InputKind::Resume(input) => self.on_resume(&input),
            InputKind::AddItem(input) => self.on_add_item(&input),
            InputKind::RemoveItem(input) => self.require_item(&input.item_id).map(|item| self.remove_item(item)),
            InputKind::ClaimSlot(input) => self.on_claim_slot(&input),
            InputKind::FreeSlot(input) => self.on_free_slot(&input),
            InputKind::Interrupt(input) => self.on_interrupt(&input),
            InputKind::EndInterrupt(input) => self.on_end_interrupt(&input),
            InputKind::Subscribe(input) => self.on_subscribe(&input),
            InputKind::Resync(_) => {
                self.embodied().into_iter().for_each(|npc| self.present_afresh(npc));
                Ok(())
            }
        };
        applied.err().unwrap_or(Outcome::Applied)
    }

    pub fn require_npc(&self, name: &str) -> Result<NpcId, Box<Problem>> {
        self.content.npcs.names.require(name, "/npc_id")
    }

    fn require_item(&self, name: &str) -> Result<ItemId, Outcome> {
        match (self.find_item(name), self.content.items.names.require(name, "/item_id")) {
            (Some(item), _) => Ok(item),
            (None, Ok(_)) => ignored("the item has been removed"),
            (None, Err(unknown)) => Err(unknown.into()),
        }
    }

    /// None for a name that is new to content which takes locations as they come.
    pub fn find_location(&self, name: &str) -> Result<Option<LocationId>, Box<Problem>> {
        let names = &self.content.locations.names;
        if self.content.declares_locations {
            return names.require(name, "/location_id").map(Some);
        }
        let met = || self.state.met_locations.iter().position(|met| met.as_str() == normalised(name));
        Ok(names.find(name).or_else(|| Some(LocationId((names.count() + met()?) as u32))))
    }

    fn meet_location(&mut self, name: &str) -> Result<LocationId, Outcome> {
        if let Some(known) = self.find_location(name)? {
            return Ok(known);
        }
        self.require_room_to_meet(name)?;
        self.state.met_locations.push(name.into());
        Ok(LocationId((self.content.locations.names.count() + self.state.met_locations.len() - 1) as u32))
    }

    fn require_future(&self, time: Option<Time>) -> Applied {
        match time {
            Some(time) if !(-TIME_LIMIT..=TIME_LIMIT).contains(&time) => {
                rejected(format!("the time {time} is more than {TIME_LIMIT} seconds from day 0"))
            }
            Some(time) if time <= self.now() => ignored("it would be over already"),
            _ => Ok(()),
        }
    }
}

fn require_finite(position: Option<Point>) -> Applied {
    if position.is_none_or(Point::is_sound) {
        Ok(())
    } else {
        rejected(format!("a position's numbers must be within {FARTHEST} of 0"))
    }
}
