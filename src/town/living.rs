//! The public `World`: the part of a world that one Rust game needs.

use super::Town;
use crate::content::{Id, LocationId};
use crate::time::Time;
use crate::world::{
    self, Advance, Command, Envelope, Fate, Input, Loaded, LocationView, NpcView, Saved, Settings, Unopened, Unreadable,
};

/// A living town: a [`Town`] with a clock, facts, claims and each NPC's place in its day.
///
/// The game owns the clock. Each turn it calls [`advance`](Self::advance) with the time and what has happened, and
/// carries out the commands that come back. Times are whole game seconds since 00:00 on day 0. The types are in
/// [`game`](crate::game).
///
/// ```
/// use townclock::game::{CommandKind, Input, Settings};
/// use townclock::{Town, World};
///
/// let town = Town::from_json("town.json", r#"{
///     "locations": [{"id": "cottage", "position": [0, 0]}, {"id": "forge", "position": [45, 0]}],
///     "links": [{"from": "cottage", "to": "forge"}],
///     "schedules": [{"id": "smith", "blocks": [{"start": "08:00", "end": "18:00", "activity": "idle", "location": "forge"},
///                                              {"start": "18:00", "end": "08:00", "activity": "idle", "location": "cottage"}]}],
///     "npcs": [{"id": "brann", "schedule": "smith"}]
/// }"#)?;
/// let mut world = World::new(&town, Settings::default(), 7 * 3600)?;
///
/// // With a body in the game, Brann gets orders. At eight he is told to walk to the forge.
/// world.advance(7 * 3600, [Input::embody("brann")])?;
/// let order = world.advance(8 * 3600, [])?.commands.pop().unwrap();
/// let CommandKind::Navigate(way) = &order.kind else { panic!() };
/// assert_eq!(way.points.last().unwrap().x, 45.0);
///
/// // The game walks him there, and says so.
/// world.advance(8 * 3600 + 30, [Input::done("brann", order.sequence)])?;
/// assert_eq!(world.npc("brann").unwrap().placement.location_id.unwrap(), "forge");
///
/// // A save is the same as a server's.
/// let (twin, _changes) = World::from_save(&town, world.save()?)?;
/// assert_eq!(twin.state_hash()?, world.state_hash()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct World(world::World);

/// What came of moving a world's clock.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Turn {
    /// To be carried out in order.
    pub commands: Vec<Command>,
    /// One for each input, in order.
    pub results: Vec<InputResult>,
}

/// What became of one input. Only one that is applied changes anything.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputResult {
    /// It took effect.
    Applied,
    /// It came too late or changes nothing. That is normal.
    #[non_exhaustive]
    Ignored {
        /// Why, as a sentence.
        reason: String,
    },
    /// It names something that does not exist, or asks for something that cannot be.
    #[non_exhaustive]
    Rejected {
        /// Why, as a sentence.
        reason: String,
    },
}

/// Something that a save depends on, and that the content has changed since.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SaveChange {
    /// Such as `npc`, `location`, `item` or `block`.
    pub kind: &'static str,
    /// For a block, `<schedule>/<block>`.
    pub id: Id,
    /// What became of it.
    pub fate: Fate,
}

/// Why a world has refused a call, and is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WorldError {
    /// A time or a setting is past its limit, or the world is too large to save.
    #[error("{message}")]
    #[non_exhaustive]
    OutOfRange {
        /// A sentence for people.
        message: String,
    },
    /// The bytes are cut short, are corrupt, or are no save.
    #[error("{message}")]
    #[non_exhaustive]
    SaveInvalid {
        /// A sentence for people.
        message: String,
    },
    /// A later release wrote the save.
    #[error("{message}")]
    #[non_exhaustive]
    SaveTooNew {
        /// A sentence for people.
        message: String,
    },
    /// A fault of townclock's own.
    #[error("{message}")]
    #[non_exhaustive]
    Internal {
        /// A sentence for people.
        message: String,
    },
}

fn out_of_range(error: world::Error) -> WorldError {
    WorldError::OutOfRange { message: error.to_string() }
}

fn uncopied(fault: Unreadable) -> WorldError {
    WorldError::Internal { message: format!("a copy of the world {fault}") }
}

fn unopened(fault: Unopened) -> WorldError {
    let message = format!("the save {fault}");
    if matches!(fault, Unopened::Newer { .. }) {
        WorldError::SaveTooNew { message }
    } else {
        WorldError::SaveInvalid { message }
    }
}

/// Making a world, and moving it on.
impl World {
    /// Everyone starts simulated, where their schedule has them at that time.
    pub fn new(town: &Town, settings: Settings, time: Time) -> Result<Self, WorldError> {
        town.start_world(settings, time).map(Self).map_err(out_of_range)
    }

    /// Lives through the time up to `to_time`, and applies the inputs then. A time that has passed counts as now.
    ///
    /// It takes as long as the events in between do, so spread a long stretch over several frames.
    pub fn advance(&mut self, to_time: Time, inputs: impl IntoIterator<Item = Input>) -> Result<Turn, WorldError> {
        self.run(to_time, inputs.into_iter().collect(), false)
    }

    /// As [`advance`](Self::advance), for a player who sleeps: embodied NPCs are simulated meanwhile, and placed at the
    /// end.
    pub fn skip(&mut self, to_time: Time, inputs: impl IntoIterator<Item = Input>) -> Result<Turn, WorldError> {
        self.run(to_time, inputs.into_iter().collect(), true)
    }

    /// A world stops short when it has many commands, and is then sent on.
    fn run(&mut self, to_time: Time, inputs: Vec<Input>, skip: bool) -> Result<Turn, WorldError> {
        let mut turn = Turn { commands: self.0.take_commands(), results: vec![InputResult::Applied; inputs.len()] };
        let mut waiting: Vec<_> = inputs.into_iter().enumerate().collect();
        loop {
            let inputs = waiting.iter().map(|(_, input)| input.clone()).collect();
            let advanced = self.0.advance(Advance { inputs, skip, ..Advance::to(to_time) }).map_err(out_of_range)?;
            turn.commands.extend(self.0.take_commands());
            for ((index, input), outcome) in std::mem::take(&mut waiting).into_iter().zip(advanced.outcomes) {
                match outcome {
                    world::Outcome::Applied => {}
                    world::Outcome::Ignored(why) => {
                        turn.results[index] = InputResult::Ignored { reason: why.to_string() }
                    }
                    world::Outcome::Rejected(why) => {
                        turn.results[index] = InputResult::Rejected { reason: why.to_string() }
                    }
                    world::Outcome::NotReached => waiting.push((index, input)),
                }
            }
            if waiting.is_empty() && advanced.reached_time >= to_time {
                return Ok(turn);
            }
        }
    }

    /// Sets the clock, earlier too, without living through the time. Interrupts, holds and claims end; facts and items
    /// stay.
    /// The commands place each embodied NPC.
    pub fn jump(&mut self, time: Time) -> Result<Vec<Command>, WorldError> {
        self.0.jump(time).map_err(out_of_range)?;
        Ok(self.0.take_commands())
    }

    /// Moves on to patched content. Those whom the patch does not touch go on exactly as they were.
    ///
    /// ```
    /// # use townclock::{Town, World};
    /// let first = Town::from_json("town.json", r#"{"npcs": [{"id": "ada"}]}"#)?;
    /// let mut world = World::new(&first, Default::default(), 0)?;
    /// world.adopt(&Town::from_json("town.json", r#"{"npcs": [{"id": "ada"}, {"id": "bo"}]}"#)?)?;
    /// assert_eq!(world.npc_ids().collect::<Vec<_>>(), ["ada", "bo"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn adopt(&mut self, town: &Town) -> Result<Vec<Command>, WorldError> {
        self.0.adopt(town.content.clone()).map_err(uncopied)?;
        Ok(self.0.take_commands())
    }
}

/// Saving and loading. A save loads on a server, through any binding, in any later release, and under patched content.
impl World {
    /// This instant, as bytes for the game's own save file.
    pub fn save(&self) -> Result<Vec<u8>, WorldError> {
        Envelope::Save
            .seal(&self.0.save())
            .map_err(|fault| WorldError::OutOfRange { message: format!("the world {fault}") })
    }

    /// A world in which nobody is embodied yet, and what the content has changed since the save.
    pub fn from_save(town: &Town, save: impl AsRef<[u8]>) -> Result<(Self, Vec<SaveChange>), WorldError> {
        let sealed = Envelope::Save.check(save.as_ref()).map_err(unopened)?;
        let saved = Saved { format: sealed.format, bytes: &sealed.inflate().map_err(unopened)? };
        let Loaded { world, changes } =
            town.load_world(saved).map_err(|fault| WorldError::SaveInvalid { message: format!("the save {fault}") })?;
        let change = |world::Change { kind, id, fate }| SaveChange { kind: kind.into(), id, fate };
        Ok((Self(world), changes.into_iter().map(change).collect()))
    }

    /// As [`from_save`](Self::from_save), in this world's place. Subscriptions stay, and sequences run on, so that a
    /// late report of an old order is rejected.
    pub fn load(&mut self, save: impl AsRef<[u8]>) -> Result<Vec<SaveChange>, WorldError> {
        let (mut loaded, changes) = Self::from_save(&Town::new(self.0.content().clone(), Vec::new()), save)?;
        loaded.0.take_over(self.0.handover());
        *self = loaded;
        Ok(changes)
    }

    /// Equal states have equal hashes on every machine, under one release. It costs a pass over every NPC. A server
    /// writes it as 16 hexadecimal digits.
    pub fn state_hash(&self) -> Result<u64, WorldError> {
        self.0.state_hash().map_err(uncopied)
    }
}

/// Looking, which changes nothing.
impl World {
    /// The clock.
    pub fn time(&self) -> Time {
        self.0.now()
    }

    /// Game seconds for each real second.
    pub fn time_scale(&self) -> f64 {
        self.0.time_scale()
    }

    /// Every fact, with the world's value.
    pub fn facts(&self) -> impl Iterator<Item = (Id, String)> + use<> {
        self.0.facts().into_iter()
    }

    /// In the order of the content, then those that edits have added.
    pub fn npc_ids(&self) -> impl Iterator<Item = &str> {
        self.0.npc_ids().map(|id| self.0.npc_name(id))
    }

    /// Where the NPC is, what it is doing, and why.
    pub fn npc(&self, id: &str) -> Option<NpcView> {
        self.0.require_npc(id).ok().map(|id| self.0.view(id))
    }

    /// In the order of the content, then those that edits have added.
    pub fn locations(&self) -> impl Iterator<Item = LocationView> {
        self.0.location_ids_from(LocationId(0)).filter_map(|id| self.0.location(id))
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("World").field("time", &self.time()).finish_non_exhaustive()
    }
}
