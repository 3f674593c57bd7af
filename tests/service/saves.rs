//! `SaveWorld` and `LoadWorld`, and what earlier versions stored.

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use serde_json::{Value, json};
use tonic::Code;

use crate::support::*;

fn bytes(data: &Value) -> Vec<u8> {
    BASE64.decode(data.as_str().unwrap()).unwrap()
}

fn save(server: &Server) -> Vec<u8> {
    bytes(&server.call("SaveWorld", json!({"worldId": "w"})).unwrap()["data"])
}

fn load(server: &Server, world: &str, save: &[u8]) -> Result<Value, tonic::Status> {
    server.call("LoadWorld", json!({"worldId": world, "data": BASE64.encode(save)}))
}

fn hash(server: &Server, world: &str) -> Value {
    server.call("GetWorld", json!({"worldId": world})).unwrap()["stateHash"].take()
}

fn smithy(project: &Project, time: i64) -> Server {
    let server = project.serve();
    server.call("CreateWorld", json!({"worldId": "w", "time": time})).unwrap();
    server
}

#[test]
fn a_save_in_chunks_is_of_one_instant_and_each_chunk_may_be_repeated() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let server = smithy(&project, 9 * HOUR);
    let (whole, saved_hash) = (save(&server), hash(&server, "w"));
    let (mut chunks, mut token) = (Vec::new(), Value::Null);
    while chunks.is_empty() || !token.is_null() {
        let request = json!({"worldId": "w", "pageSize": 50, "pageToken": token});
        let mut reply = server.call("SaveWorld", request.clone()).unwrap();
        assert_eq!(server.call("SaveWorld", request).unwrap(), reply);
        chunks.push(bytes(&reply["data"]));
        token = reply["nextPageToken"].take();
        server.call("Advance", json!({"worldId": "w", "toTime": (10 + chunks.len()) * 3600})).unwrap();
    }
    assert!(chunks.len() > 2 && chunks.concat() == whole);

    let send = |index: usize| {
        let (data, has_more) = (BASE64.encode(&chunks[index]), index + 1 < chunks.len());
        server.call(
            "LoadWorld",
            json!({"worldId": "w", "requestId": "r", "offset": 50 * index, "data": data, "hasMore": has_more}),
        )
    };
    assert_eq!(refusal(send(1)), (Code::FailedPrecondition, "TRANSFER_EXPIRED".into()));
    for index in 0..chunks.len() {
        assert_eq!(send(index).unwrap(), send(index).unwrap());
        send(index / 2).unwrap();
    }
    assert_eq!(hash(&server, "w"), saved_hash);
}

#[test]
fn a_truncated_corrupt_or_newer_save_is_refused_and_the_world_is_untouched() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let server = smithy(&project, 0);
    let whole = save(&server);
    server.call("Advance", json!({"worldId": "w", "toTime": 9 * HOUR})).unwrap();
    let before = server.call("GetWorld", json!({"worldId": "w"})).unwrap();
    let with = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    for (save, reason, words) in [
        (whole[..whole.len() - 1].to_vec(), "SAVE_INVALID", "cut short"),
        (Vec::new(), "SAVE_INVALID", "cut short"),
        (with(80, !whole[80]), "SAVE_INVALID", "checksum"),
        (SMITH.into(), "SAVE_INVALID", "not one of townclock's"),
        (with(8, 99), "SAVE_TOO_NEW", "format 99"),
    ] {
        assert!(load(&server, "new", &save).unwrap_err().message().contains(words));
        assert_eq!(refusal(load(&server, "w", &save)).1, reason);
    }
    let trial = server.call("LoadWorld", json!({"worldId": "w", "data": BASE64.encode(&whole), "validateOnly": true}));
    assert_eq!(trial.unwrap()["world"]["npcCount"], 1);
    assert_eq!(server.call("GetWorld", json!({"worldId": "w"})).unwrap(), before);
    assert_eq!(column(&server.call("ListWorlds", json!({})).unwrap()["worlds"], "worldId"), ["w"]);
}

#[test]
fn a_report_from_before_a_load_is_refused() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let server = smithy(&project, 9 * HOUR);
    let advance = |epoch: &Value, input: Value| {
        server.call("Advance", json!({"worldId": "w", "epoch": epoch, "inputs": [input]}))
    };
    let cursor = advance(&json!(0), json!({"embody": {"npcId": "brann"}})).unwrap()["cursor"].take();
    let report = json!({"report": {"npcId": "brann", "sequence": cursor["sequence"]}});
    load(&server, "w", &save(&server)).unwrap();
    assert_eq!(refusal(advance(&cursor["epoch"], report.clone())).1, "STALE_EPOCH");
    assert!(
        advance(&json!(0), report).unwrap()["results"][0]["reason"].to_string().contains("before the world was loaded")
    );
    assert_eq!(
        server.call("GetNpc", json!({"worldId": "w", "npcId": "brann"})).unwrap()["npc"]["embodied"],
        Value::Null
    );
}

#[test]
fn a_save_loads_on_another_server_after_a_patch_and_says_what_changed() {
    let people = |ids: &[&str]| {
        json!({"facts": [{"id": "mood", "default": ids[0], "values": ids}], "npcs": ids.iter().map(|id| json!({"id": id})).collect::<Value>()}).to_string()
    };
    let old = Project::new(&[("1_smith.json", SMITH), ("2_more.json", &people(&["cut", "dead"]))]);
    let server = smithy(&old, 9 * HOUR);
    server.call("Advance", json!({"worldId": "w", "inputs": [{"despawn": {"npcId": "dead"}}, {"setFact": {"factId": "mood", "value": "cut", "npcId": "brann"}}]})).unwrap();
    let save = save(&server);

    let new = Project::new(&[
        ("0_more.json", &people(&["dead", "new"])),
        ("1_smith.json", &SMITH.replace("\"anvil\"", "\"new_anvil\"")),
    ]);
    let server = new.serve();
    let changes = load(&server, "w", &save).unwrap()["changes"].take();
    let said: Vec<String> = changes
        .as_array()
        .unwrap()
        .iter()
        .map(|it| format!("{} {} {}", it["kind"], it["id"], it["fate"]).replace('"', ""))
        .collect();
    assert_eq!(
        said,
        [
            "item anvil SAVE_FATE_REMOVED",
            "fact mood SAVE_FATE_EDITED",
            "npc brann SAVE_FATE_EDITED",
            "npc cut SAVE_FATE_REMOVED",
            "npc new SAVE_FATE_ADDED"
        ]
    );
    let npcs = server.call("ListNpcs", json!({"worldId": "w"})).unwrap()["npcs"].take();
    assert_eq!(npcs[0]["doing"]["state"], "NPC_STATE_DESPAWNED");
    assert_eq!(npcs[2]["claims"][0]["itemId"], "new_anvil");
}

/// The first release saved the sample town at these times, 3000 seconds after creating it.
#[test]
fn a_save_of_format_1_stops_a_walk_where_it_is_and_takes_no_road_that_is_gone() {
    let project = Project::new(&[]);
    let server = project.serve_demo();
    let npc = |id: &str| server.call("GetNpc", json!({"worldId": "w", "npcId": id})).unwrap()["npc"].take();
    let at_night = include_bytes!("../fixtures/format_1_at_80000.save");
    load(&server, "w", at_night).unwrap();
    let on_the_wall = npc("gerrit")["placement"]["position"].take();
    let chain = json!({"id": "walk_the_wall", "actions": [{"action": "idle"}]}).to_string();
    server.call("PutEntity", json!({"kind": "ENTITY_KIND_CHAIN", "json": chain})).unwrap();
    load(&server, "w", at_night).unwrap();
    assert_eq!(npc("gerrit")["placement"]["position"], on_the_wall);

    let stops_of_brann = || {
        load(&server, "w", include_bytes!("../fixtures/format_1_at_43260.save")).unwrap();
        column(&npc("brann")["trip"]["stops"], "locationId").join(" ")
    };
    assert!(stops_of_brann().contains("square tavern"));
    server.call("DeleteEntity", json!({"kind": "ENTITY_KIND_LINK", "id": "square/tavern"})).unwrap();
    assert!(stops_of_brann().ends_with("bakery tavern"));
}

/// The parts of a world that every later version must show as they were stored.
fn essentials(server: &Server, world: &str) -> Value {
    let [world, npcs, claims] =
        ["GetWorld", "ListNpcs", "ListClaims"].map(|it| server.call(it, json!({"worldId": world})).unwrap());
    let brief = |npc: &Value| {
        let doing = ["state", "interruptId", "needId"].map(|key| &npc["doing"][key]);
        let mut brief = json!([
            npc["id"],
            doing,
            npc["doing"]["block"]["id"],
            npc["placement"],
            npc["needs"],
            npc["facts"],
            npc["chainId"]
        ]);
        brief.sort_all_objects();
        brief.to_string()
    };
    let npcs: Vec<String> = npcs["npcs"].as_array().unwrap().iter().map(brief).collect();
    json!({"time": world["world"]["time"], "facts": world["facts"], "npcs": npcs, "claims": claims["claims"].to_string()})
}

#[test]
fn what_each_stored_format_holds_opens_whole() {
    for folder in stored_formats() {
        let (project, read) = (Project::new(&[]), |name| std::fs::read(folder.join(name)).unwrap());
        project.write("town.db", read("town.db"));
        let server = Server::start(project.command(&["serve", "--db", "town.db"]));
        assert_eq!(load(&server, "loaded", &read("world.save")).unwrap()["changes"], Value::Null);
        let expected: Value = serde_json::from_slice(&read("expected.json")).unwrap();
        for world in ["w", "loaded"] {
            assert_eq!(essentials(&server, world), expected, "{}", folder.display());
        }
        assert!(server.call("ReadCommands", json!({"worldId": "w"})).is_ok());
        server.call("Advance", json!({"worldId": "w", "toTime": 9 * DAY})).unwrap();
    }
}

/// A snapshot, a journal after it, and a save of the same instant, with as many kinds of state as the town has.
#[test]
#[cfg(unix)]
#[ignore = "it writes the fixture of a new format: FORMAT=2 cargo test --test service -- --ignored write_the"]
fn write_the_stored_fixture() {
    let (project, mut game) = (Project::new(&[]), Game::new("w", false));
    let server = project.serve_demo();
    (0..54).for_each(|_| game.take_a_turn(&|method, request| server.call(method, request).unwrap()));
    let inputs = ["brann", "ida", "nell", "tilda", "maren", "hobb"].map(|id| json!({"release": {"npcId": id}}));
    let more = [
        json!({"despawn": {"npcId": "col"}}),
        json!({"suspend": {"npcId": "piers"}}),
        json!({"claimSlot": {"playerId": "p", "itemId": "armchair"}}),
        json!({"setFact": {"factId": "river_high", "value": "true", "npcId": "runa", "until": DAY}}),
    ];
    server
        .call("Advance", json!({"worldId": "w", "toTime": 12 * HOUR + 90, "inputs": ([&inputs[..], &more].concat())}))
        .unwrap();
    let (folder, expected, save) =
        (std::path::Path::new(STORED).join(std::env::var("FORMAT").unwrap()), essentials(&server, "w"), save(&server));
    drop(server);
    project.sql("PRAGMA journal_mode = DELETE; VACUUM");
    project.run("build town.db").expect(0, "wrote");
    std::fs::create_dir_all(&folder).unwrap();
    for (name, bytes) in [
        ("town.db", project.read("town.db")),
        ("world.save", save),
        ("town.pack", project.read("town.pack")),
        ("postgres.sql", crate::postgres::stored::dump_of_a_killed_replica().into()),
        ("expected.json", format!("{expected:#}\n").into()),
    ] {
        std::fs::write(folder.join(name), bytes).unwrap();
    }
    assert_ne!(project.sql("SELECT CAST(position AS TEXT) FROM worlds"), ["0"]);
}
