//! Adopting a revision and loading a save follow the same rules, and under the same content neither changes anything.

use serde_json::{Value, json};

use crate::support::*;

/// One who walks for an hour from 08:00, and then works at a bench. `keys` are laid over the block for that.
fn schedule(keys: Value) -> Value {
    let mut work = json!({
        "id": "work", "start": "08:00", "end": "20:00", "activity": "work", "location": "shop", "interaction_tag": "Bench",
    });
    work.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    json!({"id": "s", "blocks": [{"id": "night", "start": "20:00", "end": "08:00", "activity": "idle", "location": "home"}, work]})
}

fn bench(key: &str, value: Value) -> Value {
    let mut bench = json!({"id": "bench", "location": "shop", "tags": ["Bench"], "position": [0, 0]});
    bench[key] = value;
    bench
}

fn project() -> Project {
    let town = json!({
        "locations": [{"id": "home"}, {"id": "shop", "entrance": [0, 90]}, {"id": "shed"}],
        "links": [{"from": "home", "to": "shop", "minutes": 60}],
        "items": [bench("slots", json!(1))],
        "chains": [{"id": "rest", "actions": [{"action": "idle"}]}],
        "schedules": [schedule(json!({}))],
        "npcs": [{"id": "n", "schedule": "s", "home": "home"}],
    });
    Project::new(&[("1_town.json", &town.to_string())])
}

struct Play(Server);

impl Play {
    fn from_seven(project: &Project) -> Self {
        let server = project.serve();
        server.call("CreateWorld", json!({"worldId": "w", "time": 7 * HOUR})).unwrap();
        Self(server)
    }

    /// The kinds of the commands.
    fn advance(&self, time: i64, inputs: Value) -> Vec<String> {
        let reply = self.0.call("Advance", json!({"worldId": "w", "toTime": time, "inputs": inputs})).unwrap();
        let keys = reply["commands"].as_array().into_iter().flatten().flat_map(|it| it.as_object().unwrap().keys());
        keys.filter(|key| !["sequence", "time", "npcId"].contains(&key.as_str())).cloned().collect()
    }

    fn put(&self, kind: &str, entity: Value) {
        self.0.call("PutEntity", json!({"kind": format!("ENTITY_KIND_{kind}"), "json": entity.to_string()})).unwrap();
    }

    fn save(&self) -> Value {
        self.0.call("SaveWorld", json!({"worldId": "w"})).unwrap()["data"].take()
    }

    /// As the world `twin`. Gives the changes.
    fn load(&self, save: &Value) -> Vec<String> {
        let reply = self.0.call("LoadWorld", json!({"worldId": "twin", "data": save})).unwrap();
        let said = |it: &Value| {
            format!("{} {} {}", it["kind"], it["id"], it["fate"]).replace('"', "").replace("SAVE_FATE_", "")
        };
        reply["changes"].as_array().into_iter().flatten().map(said).collect()
    }

    fn world(&self, id: &str) -> Value {
        self.0.call("GetWorld", json!({"worldId": id})).unwrap()
    }

    fn npc(&self, world: &str) -> Value {
        self.0.call("GetNpc", json!({"worldId": world, "npcId": "n"})).unwrap()["npc"].take()
    }

    fn twins_have_one_hash(&self) -> bool {
        self.world("w")["stateHash"] == self.world("twin")["stateHash"]
    }
}

#[test]
fn a_save_has_the_hash_of_its_world_though_a_body_is_late_or_has_given_up() {
    let project = project();
    let play = Play::from_seven(&project);
    play.advance(7 * HOUR, json!([{"embody": {"npcId": "n"}}]));
    let states = [8 * HOUR + 300, 9 * HOUR + 100, 10 * HOUR + 70, 16 * HOUR].map(|time| {
        play.advance(time, json!([]));
        assert!(play.load(&play.save()).is_empty() && play.twins_have_one_hash(), "at {time}");
        play.npc("w")["doing"]["state"].as_str().unwrap()["NPC_STATE_".len()..].to_owned()
    });
    assert_eq!(states, ["TRAVELLING", "TRAVELLING", "RETRYING", "GAVE_UP"]);
}

#[test]
fn a_save_loads_under_new_content_as_its_world_adopts_that() {
    let (on_the_road, on_the_way_in, at_work) = (8 * HOUR + 600, 9 * HOUR + 20, 10 * HOUR);
    let (block, item, npc) = ("block s/work EDITED", "item bench EDITED", "npc n EDITED");
    let cases: [(_, _, _, &[&str], _, Value); 7] = [
        (on_the_road, "LOCATION", json!({"id": "other"}), &[], "/trip/stops/1/time", json!("32400")),
        (
            on_the_road,
            "SCHEDULE",
            schedule(json!({"animation_tag": "X"})),
            &[block, npc],
            "/trip/stops/1/time",
            json!("32400"),
        ),
        // It has come a sixth of the way.
        (
            on_the_road,
            "LINK",
            json!({"from": "home", "to": "shop", "minutes": 6}),
            &[npc],
            "/trip/stops/1/time",
            json!("29700"),
        ),
        (on_the_way_in, "ITEM", bench("position", json!([30, 0])), &[item, npc], "/placement/position/y", json!(60.0)),
        (
            at_work,
            "ITEM",
            bench("tags", json!(["Stool"])),
            &[item, npc],
            "/lastFailure/cause",
            json!("FAILURE_CAUSE_NO_MATCH"),
        ),
        (at_work, "ITEM", bench("name", json!("oak")), &[], "/claims/0/itemId", json!("bench")),
        (at_work, "ITEM", bench("slots", json!(2)), &[], "/claims/0/itemId", json!("bench")),
    ];
    for (time, kind, entity, changes, pointer, expected) in cases {
        let project = project();
        let play = Play::from_seven(&project);
        play.advance(time, json!([]));
        let save = play.save();
        play.put(kind, entity.clone());
        play.advance(time, json!([]));
        assert_eq!(play.load(&save), changes, "{entity}");
        assert!(play.twins_have_one_hash() && play.npc("w") == play.npc("twin"), "{entity}");
        assert_eq!(play.npc("twin").pointer(pointer), Some(&expected), "{entity}");
    }
}

#[test]
fn whoever_and_whatever_is_in_a_location_that_is_removed_goes_back_where_it_belongs() {
    let project = project();
    let play = Play::from_seven(&project);
    let crate_json = json!({"id": "crate", "location": "shop"}).to_string();
    let moved = |key: &str, id: &str| json!({"moved": {key: id, "locationId": "shed"}});
    let inputs = json!([
        {"addItem": {"itemJson": crate_json}}, moved("itemId", "crate"), moved("itemId", "bench"), moved("npcId", "n"),
    ]);
    play.advance(10 * HOUR, inputs);
    let save = play.save();
    play.0.call("DeleteEntity", json!({"kind": "ENTITY_KIND_LOCATION", "id": "shed"})).unwrap();
    play.advance(10 * HOUR, json!([]));
    assert_eq!(play.load(&save), ["location shed REMOVED", "item crate REMOVED", "npc n PLACED"]);
    assert!(play.twins_have_one_hash());
    assert_eq!(play.npc("twin")["claims"][0]["itemId"], "bench");
}

#[test]
fn notes_on_a_block_a_chain_or_an_action_restart_nobody() {
    let note = json!({"note": "x"});
    let chain = |keys: Value| json!({"id": "rest", "actions": [{"action": "idle", "meta": keys}], "meta": keys});
    for (kind, entity) in [
        ("SCHEDULE", schedule(json!({"chain": "rest", "allow": ["overlap"]}))),
        ("SCHEDULE", schedule(json!({"chain": "rest", "meta": note}))),
        ("CHAIN", chain(note.clone())),
    ] {
        let project = project();
        let play = Play::from_seven(&project);
        play.put("SCHEDULE", schedule(json!({"chain": "rest"})));
        play.advance(8 * HOUR + 600, json!([]));
        let on_the_road = play.save();
        play.advance(10 * HOUR, json!([{"embody": {"npcId": "n"}}]));
        play.put(kind, entity.clone());
        assert_eq!(play.advance(10 * HOUR + 1, json!([])), [""; 0], "{entity}");
        assert_eq!(play.load(&on_the_road), [""; 0], "{entity}");
        assert_eq!(play.npc("twin")["doing"]["state"], "NPC_STATE_TRAVELLING");
    }
}

#[test]
fn one_who_last_stood_at_an_item_that_is_gone_stays_there_over_a_load_and_a_restart() {
    let project = project();
    let mut play = Play::from_seven(&project);
    let mut day = schedule(json!({"end": "10:00", "interaction_tag": "Lathe"}));
    let rest = json!({"id": "rest", "start": "10:00", "end": "20:00", "activity": "idle", "location": "shop"});
    day["blocks"].as_array_mut().unwrap().push(rest);
    play.put("SCHEDULE", day);
    let lathe = json!({"id": "lathe", "location": "shop", "tags": ["Lathe"], "position": [9, 9]}).to_string();
    play.advance(7 * HOUR, json!([{"addItem": {"itemJson": lathe}}]));
    play.advance(11 * HOUR, json!([{"removeItem": {"itemId": "lathe"}}]));
    assert!(play.load(&play.save()).is_empty() && play.twins_have_one_hash());
    let before = (play.world("w"), play.npc("w"));
    assert_eq!(before.1["placement"]["position"], json!({"x": 9.0, "y": 9.0}));
    play.0.terminate();
    let play = Play(project.serve());
    assert_eq!((play.world("w"), play.npc("w")), before);
}
