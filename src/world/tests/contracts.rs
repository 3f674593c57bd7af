//! Whatever a random game does, what a world says of it keeps to the contracts.

use serde_json::json;

use super::fake_game::FakeGame;
use super::promises::{audited, turn};
use super::{Dice, for_each_seed, towns};
use crate::server::{command_to_wire, npc_to_wire};
use crate::time::DAY;
use crate::traffic::Payload;

#[test]
fn every_command_and_view_keeps_to_its_contract() {
    for_each_seed(12, |seed| {
        let [command, npc] = ["WorldCommand", "Npc"].map(|name| Payload::named(name).unwrap());
        let (mut world, mut game, mut dice) = (audited(seed), FakeGame::default(), Dice::new(seed));
        world.watch_everyone();
        while world.now() < DAY {
            let more = (0..dice.below(40) - 37).map(|_| towns::input(&mut dice, world.now())).collect();
            for it in turn(&mut world, &mut game, &mut dice, more) {
                let view = json!(npc_to_wire(world.view(world.require_npc(&it.npc_id).unwrap())));
                let it = json!(command_to_wire(it));
                assert_eq!(command.problems(it.clone()), [], "{it}");
                assert_eq!(npc.problems(view.clone()), [], "{view}");
            }
        }
    });
}
