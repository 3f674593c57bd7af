//! A random town, an unreliable game, and a twin of the world that must do exactly the same.

use super::fake_game::{CLIENTS, FakeGame};
use super::promised_values::PromisedValues;
use super::{Dice, audit, towns};
use crate::time::{HOUR, MINUTE, Time};
use crate::town::Town;
use crate::world::{Advance, Command, Input, InputKind, NpcState, Outcome, Saved, Settings, StuckPolicy, World};

pub fn audited(seed: u64) -> World {
    start(&towns::town(seed, 0), seed)
}

pub fn start(town: &Town, seed: u64) -> World {
    audit::turn_on();
    let policy = if seed.is_multiple_of(3) { StuckPolicy::Teleport } else { StuckPolicy::Idle };
    // With a minute's grace, orders time out in the same second as retries and blocks begin.
    let order_grace_seconds = if seed % 5 < 3 { MINUTE } else { 0 };
    town.start_world(Settings { seed, policy, order_grace_seconds }, 0).unwrap()
}

/// Inputs for a world without bodies, each with its time.
pub fn script(seed: u64, until: Time) -> Vec<Input> {
    let mut dice = Dice::new(!seed);
    let mut times: Vec<Time> = (0..until / HOUR).map(|_| 1 + dice.below(until / 600) * 600).collect();
    times.sort_unstable();
    times.into_iter().map(|time| Input { at: Some(time), kind: towns::input(&mut dice, time) }).collect()
}

/// Releases every body and ends every viewer and hold, as a load does.
pub fn let_everyone_go(world: &mut World) {
    let held = world.npc_ids().filter(|npc| world.glance(*npc).phase == NpcState::Held);
    let unholds: Vec<_> = held.map(|npc| InputKind::Unhold(world.npc_name(npc).into())).collect();
    send(world, CLIENTS.map(|client| InputKind::DropClient(client.into())).into_iter().chain(unholds));
}

pub fn send(world: &mut World, inputs: impl IntoIterator<Item = InputKind>) -> Vec<Outcome> {
    let inputs = inputs.into_iter().map(Input::from).collect();
    world.advance(Advance { inputs, ..Advance::to(world.now()) }).unwrap().outcomes
}

pub struct Play {
    pub seed: u64,
    pub world: World,
    pub game: FakeGame,
    pub dice: Dice,
    /// It gets the same calls as the world.
    pub twin: Option<World>,
    promised: PromisedValues,
}

impl Play {
    pub fn new(seed: u64) -> Self {
        let (game, promised) = Default::default();
        Self { seed, world: audited(seed), game, dice: Dice::new(seed), twin: None, promised }
    }

    /// At some moment of the first day.
    pub fn under_way(seed: u64) -> Self {
        let mut play = Self::new(seed);
        let until = play.dice.below(24 * HOUR);
        while play.world.now() < until {
            play.turn_with_inputs(15);
        }
        play
    }

    /// With a random input in this many of a hundred turns, and now and then a second one.
    pub fn turn_with_inputs(&mut self, percent: i64) -> Vec<Command> {
        let count = usize::from(self.dice.chance(percent)) * self.dice.pick(&[1, 1, 2]);
        let inputs = (0..count).map(|_| towns::input(&mut self.dice, self.world.now())).collect();
        self.turn(inputs)
    }

    /// One turn of the game loop, to the next moment at which anything is due.
    pub fn turn(&mut self, more: Vec<InputKind>) -> Vec<Command> {
        let Self { world, game, dice, .. } = self;
        let (client, mut inputs) = game.inputs(world.now(), dice);
        inputs.extend(more.into_iter().map(Input::from));
        let next = world.next_event_time().min(game.next_report().unwrap_or(Time::MAX)).min(world.now() + HOUR);
        let (to_time, skip) = (if inputs.is_empty() { next } else { world.now() }, !game.is_reliable && dice.chance(1));
        let outcomes = self.on_both(|world| {
            world
                .advance(Advance { inputs: inputs.clone(), client: client.clone(), skip, ..Advance::to(to_time) })
                .unwrap()
                .outcomes
        });
        for (input, outcome) in inputs.iter().zip(&outcomes) {
            self.game.learn(input, outcome);
            self.promised.learn(input, outcome);
        }
        self.hear()
    }

    /// Faults, inputs, a frozen clock, jumps, edits of the content, and twins that are loaded or copied at any moment.
    pub fn misbehave_until(&mut self, time: Time) -> Vec<Command> {
        let (mut commands, mut edition) = (Vec::new(), 0);
        while self.world.now() < time {
            commands.extend(self.turn_with_inputs(7));
            match self.dice.below(400) {
                0 => {
                    let time = self.world.now() + self.dice.below(12 * HOUR) - 4 * HOUR;
                    self.on_both(|world| world.jump(time).map(|()| Vec::new()).unwrap());
                }
                1 | 2 => {
                    edition += 1;
                    let content = towns::town(self.seed, edition).content;
                    self.on_both(|world| world.adopt(content.clone()).map(|()| Vec::new()).unwrap());
                    self.promised.forget_items();
                }
                3..=5 => self.game.frozen_for = 30,
                6..=11 => self.load_a_twin(),
                12 | 13 => self.copy_a_twin(),
                _ => continue,
            }
            commands.extend(self.hear());
        }
        commands
    }

    fn load_a_twin(&mut self) {
        self.compare_states();
        let town = Town::new(self.world.content().clone(), Vec::new());
        let loaded = town.load_world(Saved::of_this_release(&self.world.snapshot())).unwrap();
        assert_eq!(loaded.changes, []);
        self.twin = Some(loaded.world);
        self.compare_states();
    }

    fn copy_a_twin(&mut self) {
        self.compare_states();
        assert!(!self.twin.insert(self.world.clone()).is_recording_stints());
    }

    pub fn compare_states(&self) {
        if let Some(twin) = &self.twin {
            self.world.npc_ids().for_each(|npc| assert_eq!(self.world.view(npc), twin.view(npc)));
            assert_eq!(self.world.state_hash(), twin.state_hash());
        }
    }

    fn on_both(&mut self, call: impl Fn(&mut World) -> Vec<Outcome>) -> Vec<Outcome> {
        let outcomes = call(&mut self.world);
        self.twin.iter_mut().for_each(|twin| assert_eq!(call(twin), outcomes));
        outcomes
    }

    fn hear(&mut self) -> Vec<Command> {
        let commands = self.world.take_commands();
        self.twin.iter_mut().for_each(|twin| assert_eq!(twin.take_commands(), commands));
        commands.iter().for_each(|command| self.game.hear(command.clone(), &mut self.dice));
        let embodied = self.world.embodied().into_iter().map(|npc| self.world.tables.npcs.name(npc).into());
        self.game.forget_all_but(&embodied.collect::<Vec<_>>());
        audit::at_rest(&self.world);
        self.promised.check(&self.world);
        // Only the world keeps the index, so its twin shows that this changes nothing.
        if self.dice.chance(3) {
            audit::the_index_of_places(&mut self.world, &mut self.dice);
        }
        commands
    }
}
