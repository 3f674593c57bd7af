//! Whatever a random game does, what a world says of it keeps to the contracts.

use serde_json::json;

use super::for_each_seed;
use super::play::Play;
use crate::time::DAY;
use crate::traffic::Payload;
use crate::wire::convert;

#[test]
fn every_command_and_view_keeps_to_its_contract() {
    for_each_seed(12, |seed| {
        let [command, npc] = ["WorldCommand", "Npc"].map(|name| Payload::named(name).unwrap());
        let mut play = Play::new(seed);
        play.world.watch_everyone();
        while play.world.now() < DAY {
            for it in play.turn_with_inputs(7) {
                let view = json!(convert::npc(play.world.view(play.world.tables.npcs.find(&it.npc_id).unwrap())));
                let it = json!(convert::command(it));
                assert_eq!(command.problems(it.clone()), [], "{it}");
                assert_eq!(npc.problems(view.clone()), [], "{view}");
            }
        }
    });
}
