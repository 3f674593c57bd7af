//! What no request from outside can bring about, and the typed `World` beside a host.

use std::num::NonZeroU32;

use prost::Message;
use serde_json::json;

use super::*;
use crate::content::compile::edit::Removal;
use crate::content::defs::Point;
use crate::town::living::World;
use crate::wire::{self, convert};
use crate::world::{CommandKind, Input, Interrupt, InterruptTarget, Movable, SetFact, Settings, Subscription};

fn town() -> Town {
    Town::from_json("town.json", include_str!("../../../tests/fixtures/smith.json")).unwrap()
}

fn call<R: Message + Default>(host: &mut Host, method: &str, request: serde_json::Value) -> R {
    let method = format!("/townclock.v1.WorldService/{method}");
    let request = request_as_protobuf(&RPCS.unary(&method).unwrap(), request.to_string().as_bytes()).unwrap();
    R::decode(&host.call(&method, &request).unwrap()[..]).unwrap()
}

#[test]
fn a_panic_is_one_error_and_costs_only_the_world_that_was_changing() {
    let mut host = Host::new(town());
    for id in ["a", "b"] {
        call::<wire::CreateWorldResponse>(&mut host, "CreateWorld", json!({"worldId": id}));
    }
    let failure = without_panics(|| host.worlds.change::<()>("a", |_| panic!("out of step"))).unwrap_err();
    assert_eq!((failure.reason(), failure.to_string().contains("out of step")), ("INTERNAL", true));
    assert_eq!(["a", "b"].map(|id| host.worlds.get(id).is_ok()), [false, true]);
}

#[test]
fn a_typed_world_gives_a_hosts_commands_hashes_and_saves() {
    let (mut host, mut world) = (Host::new(town()), World::new(&town(), Settings::default(), 0).unwrap());
    call::<wire::CreateWorldResponse>(&mut host, "CreateWorld", json!({"worldId": "w"}));
    let (mut inputs, mut orders) = (Vec::new(), 0);
    for turn in 0..300 {
        if turn % 100 == 0 {
            let save: wire::SaveWorldResponse = call(&mut host, "SaveWorld", json!({"worldId": "w"}));
            assert_eq!(save.data, world.save().unwrap());
            let load = wire::LoadWorldRequest { world_id: "w".into(), data: save.data, ..Default::default() };
            host.worlds.load(&load).unwrap();
            world.load(load.data).unwrap();
            inputs = vec![(Input::embody("brann"), json!({"embody": {"npcId": "brann"}}))];
        }
        let (time, skip, (typed, written)): (_, _, (Vec<_>, Vec<_>)) =
            (turn * 600, turn % 70 == 69, inputs.drain(..).unzip());
        let reply: wire::AdvanceResponse =
            call(&mut host, "Advance", json!({"worldId": "w", "toTime": time, "skip": skip, "inputs": written}));
        let commands = if skip { world.skip(time, typed) } else { world.advance(time, typed) }.unwrap().commands;
        for order in commands.iter().filter(|it| matches!(it.kind, CommandKind::Navigate(_) | CommandKind::Perform(_)))
        {
            orders += 1;
            inputs.push((
                Input::done("brann", order.sequence),
                json!({"report": {"npcId": "brann", "sequence": order.sequence}}),
            ));
        }
        assert_eq!(Vec::from_iter(commands.into_iter().map(convert::command)), reply.commands);
        let hash = host.worlds.get("w").unwrap().hosted.get_world().unwrap().state_hash;
        assert_eq!(format!("{:016x}", world.state_hash().unwrap()), hash);
    }
    assert!(orders > 10, "{orders}");
}

#[test]
fn each_typed_input_is_its_message_and_only_drop_client_has_none() {
    let (point, at, two) = (Point::new(1.0, 2.0, 3.0), json!({"x": 1, "y": 2, "z": 3}), NonZeroU32::new(2));
    let whom = Subscription { npcs: vec!["n".into()], stations: true, ..Subscription::default() };
    let fire = Interrupt { target: Some(InterruptTarget::Item("i".into())), ..Interrupt::new("x", &["n"]) };
    let removals = [
        Removal::npc("n", Some("h")),
        Removal::location("l"),
        Removal::link("a", "b"),
        Removal::item("i"),
        Removal::schedule("s"),
    ];
    let removed = json!([
        {"kind": "npc", "id": "n", "heirId": "h"}, {"kind": "location", "id": "l"}, {"kind": "link", "id": "a/b"},
        {"kind": "item", "id": "i"}, {"kind": "schedule", "id": "s"},
    ]);
    let npc = json!({"npcId": "n"});
    let pairs = [
        (Input::embody("n").at(5), json!({"at": 5, "embody": npc})),
        (Input::release("n"), json!({"release": npc})),
        (Input::despawn("n"), json!({"despawn": npc})),
        (Input::suspend("n"), json!({"suspend": npc})),
        (Input::resume("n"), json!({"resume": npc})),
        (Input::unhold("n"), json!({"unhold": npc})),
        (Input::reset_patrol("n"), json!({"resetPatrol": npc})),
        (Input::resync(), json!({"resync": {}})),
        (Input::done("n", 4), json!({"report": {"npcId": "n", "sequence": 4}})),
        (Input::failed("n", 4, "r"), json!({"report": {"npcId": "n", "sequence": 4, "failed": true, "reason": "r"}})),
        (
            Input::moved(Movable::Item("i".into()), Some("l"), Some(point)),
            json!({"moved": {"itemId": "i", "locationId": "l", "position": at}}),
        ),
        (Input::moved_outdoors(Movable::Npc("n".into()), point), json!({"moved": {"npcId": "n", "mapPosition": at}})),
        (
            Input::set_viewer("v", Some("l"), Some(point), 9.0),
            json!({"setViewer": {"viewerId": "v", "locationId": "l", "mapPosition": at, "radius": 9}}),
        ),
        (Input::remove_viewer("v"), json!({"removeViewer": {"viewerId": "v"}})),
        (Input::subscribe(whom.clone()), json!({"subscribe": {"npcIds": ["n"], "stations": true}})),
        (Input::unsubscribe(whom), json!({"subscribe": {"npcIds": ["n"], "stations": true, "unsubscribe": true}})),
        (Input::hold("n", Some("p"), Some(7)), json!({"hold": {"npcId": "n", "faceObjectId": "p", "deadline": 7}})),
        (
            Input::spawn("n", Some("l"), Some(point)),
            json!({"spawn": {"npcId": "n", "locationId": "l", "position": at}}),
        ),
        (
            Input::assign_schedule("n", Some("s"), Some(7)),
            json!({"assignSchedule": {"npcId": "n", "scheduleId": "s", "until": 7}}),
        ),
        (Input::set_places("n", &[("@home", "l")]), json!({"setPlaces": {"npcId": "n", "places": {"home": "l"}}})),
        (Input::set_need("n", "e", 3.0), json!({"setNeed": {"npcId": "n", "needId": "e", "level": 3}})),
        (Input::interrupt(fire), json!({"interrupt": {"interruptId": "x", "npcIds": ["n"], "itemId": "i"}})),
        (Input::end_interrupt("x", &["n"]), json!({"endInterrupt": {"interruptId": "x", "npcIds": ["n"]}})),
        (Input::set_fact("f", "v"), json!({"setFact": {"factId": "f", "value": "v"}})),
        (
            SetFact { until: Some(7), ..SetFact::new("f", "v") }.into(),
            json!({"setFact": {"factId": "f", "value": "v", "until": 7}}),
        ),
        (Input::add_item("{}"), json!({"addItem": {"itemJson": "{}"}})),
        (Input::remove_item("i"), json!({"removeItem": {"itemId": "i"}})),
        (Input::remove_object("o"), json!({"removeObject": {"objectId": "o"}})),
        (Input::claim_slot("p", "i", two), json!({"claimSlot": {"playerId": "p", "itemId": "i", "slot": 2}})),
        (Input::free_slot("p", Some("i"), two), json!({"freeSlot": {"playerId": "p", "itemId": "i", "slot": 2}})),
        (Input::edit_world("{}", &removals), json!({"editWorld": {"contentJson": "{}", "remove": removed}})),
        (Input::set_time_scale(Some(2.0)), json!({"setTimeScale": {"timeScale": 2}})),
    ];
    let rpc = RPCS.unary("/townclock.v1.WorldService/Advance").unwrap();
    for (typed, message) in &pairs {
        let request = request_as_protobuf(&rpc, json!({"inputs": [message]}).to_string().as_bytes()).unwrap();
        let sent = wire::AdvanceRequest::decode(&request[..]).unwrap().inputs.remove(0);
        assert_eq!(convert::input(sent).as_ref(), Some(typed));
    }
    let input = rpc.parent_pool().get_message_by_name("townclock.v1.Input").unwrap();
    let untyped =
        input.fields().filter(|field| pairs.iter().all(|(_, message)| message.get(field.json_name()).is_none()));
    assert_eq!(Vec::from_iter(untyped.map(|field| field.name().to_owned())), ["drop_client"]);
}
