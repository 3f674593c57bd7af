//! `townclock build`, and what opens its packs.

use prost_reflect::{FieldDescriptor, Kind};
use serde_json::{Value, json};
use townclock::{Code, Host, Town, World};

use crate::support::*;

fn built(project: &Project, path: &str) -> Vec<u8> {
    project.run(&format!("build {path} --out game/town.pack")).expect(0, "wrote game/town.pack: ");
    project.read("game/town.pack")
}

#[test]
fn a_pack_has_the_content_of_its_seeds_and_is_a_path_itself() {
    let project = Project::new(&[("1_all.json", EVERY_KEY)]);
    for path in ["--demo", "seeds"] {
        let pack = built(&project, path);
        assert_eq!(project.run("export game/town.pack").stdout, project.run(&format!("export {path}")).stdout);
        assert_eq!(built(&project, path), pack, "it is the same each time");
    }
    let codes = |path: &str| {
        let mut codes = column(&project.issues(path).into(), "code");
        codes.sort();
        codes
    };
    assert!(!codes("seeds").is_empty());
    assert_eq!(codes("game/town.pack"), codes("seeds"));
    assert_eq!(project.path("game").read_dir().unwrap().count(), 1);
}

#[test]
fn build_writes_over_nothing_but_a_pack_and_writes_none_for_content_with_errors() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    project.run("build seeds --out seeds/1_smith.json").expect(2, "is no pack");
    project.run("build seeds --out seeds").expect(2, "is no pack");
    assert_eq!(project.read("seeds/1_smith.json"), SMITH.as_bytes());
    let pack = built(&project, "seeds");
    project.seed("2_typo.json", r#"{"npcs": [{"id": "bo", "schedule": "smiht"}]}"#);
    project.run("build seeds --out game/town.pack").expect(1, "2_typo.json:1:");
    assert_eq!(project.read("game/town.pack"), pack);
}

#[test]
fn an_sql_seed_is_refused_as_files_and_opens_as_a_pack() {
    let seeds = [("1_smith.json", SMITH), ("2_mill.sql", MILL)];
    let refusal = Town::from_files(seeds).unwrap_err().to_string();
    assert!(refusal.starts_with("2_mill.sql: ") && refusal.contains("townclock build"), "{refusal}");
    let without_the_mill = Town::from_files([seeds[0]]).unwrap().npc_ids().count();
    assert!(Town::from_pack(built(&Project::new(&seeds), "seeds")).unwrap().npc_ids().count() > without_the_mill);
}

#[test]
fn a_damaged_or_newer_pack_is_refused_with_its_cause() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let pack = built(&project, "seeds");
    let refusal = |bytes: &[u8]| {
        let problem = Town::from_pack(bytes).unwrap_err().problems.remove(0);
        assert_eq!(problem.code, Code::PackUnreadable);
        problem.message
    };
    for at in 0..pack.len() {
        assert!(refusal(&pack[..at]).contains("cut short"));
        let mut flipped = pack.clone();
        flipped[at] ^= 1 << (at % 8);
        refusal(&flipped);
    }
    assert!(refusal(&[&pack[..], b"\n"].concat()).contains("corrupt"));
    assert!(refusal(SMITH.as_bytes()).contains("not one of townclock's"));
    let newer = [&pack[..8], &[2], &pack[9..]].concat();
    assert!(refusal(&newer).contains("has format 2, and this release reads up to 1; upgrade"));
    project.write("newer.pack", newer);
    project.run("check newer.pack").expect(1, "upgrade townclock");
}

#[test]
fn each_stored_pack_opens_and_takes_every_stored_save() {
    let packs: Vec<_> = stored_formats().iter().filter_map(|it| std::fs::read(it.join("town.pack")).ok()).collect();
    assert!(!packs.is_empty());
    for (pack, folder) in packs.iter().flat_map(|pack| stored_formats().into_iter().map(move |it| (pack, it))) {
        let read = |name| std::fs::read(folder.join(name)).unwrap();
        let (world, _) = World::from_save(&Town::from_pack(pack).unwrap(), read("world.save")).unwrap();
        let expected: Value = serde_json::from_slice(&read("expected.json")).unwrap();
        assert_eq!(world.time(), number(&expected["time"]));
        for stored in expected["npcs"].as_array().unwrap() {
            let stored: Value = serde_json::from_str(stored.as_str().unwrap()).unwrap();
            let location = world.npc(stored[0].as_str().unwrap()).unwrap().placement.location_id;
            assert_eq!(json!(location), stored[3]["locationId"]);
        }
    }
}

#[test]
fn a_host_answers_every_unary_rpc_of_both_services_and_says_why_not_the_others() {
    let mut host = Host::new(Town::from_json("town.json", SMITH).unwrap());
    for rpc in rpcs() {
        let method = format!("{}/{}", rpc.parent_service().full_name(), rpc.name());
        let reasons = [host.call(&method, &[]).err(), host.call_json(&method, "").err()]
            .map(|it| it.map(|it| it.reason().to_owned()));
        assert_eq!(reasons[0], reasons[1]);
        let unserved = ["STREAM_UNSUPPORTED", "SERVER_REQUIRED"].iter().any(|it| reasons[0].as_deref() == Some(it));
        assert_eq!(unserved, rpc.is_server_streaming() || method.contains("ContentService"), "{method}");
    }
    assert!(host.call("Advance", &[]).unwrap_err().to_string().contains("`/townclock.v1.WorldService/Advance`"));
    assert_eq!(host.call("townclock.v1.WorldService/Advance", &[0xff]).unwrap_err().reason(), "PROTOBUF_INVALID");
}

#[test]
fn of_two_faults_in_a_request_a_host_names_the_one_that_a_server_does() {
    let project = Project::new(&[("town.json", SMITH)]);
    let server = project.serve();
    let mut host = Host::new(Town::from_json("town.json", SMITH).unwrap());
    let mut reason_of = |name: &str, request: Value| {
        let path = format!("/townclock.v1.WorldService/{name}");
        let served = server.http("POST", &path, &[JSON], request.to_string()).json()["details"][0]["reason"].clone();
        let hosted = json!(host.call_json(&path, request.to_string()).err().map(|it| it.reason().to_owned()));
        (served, hosted)
    };
    assert_eq!(reason_of("CreateWorld", json!({"worldId": "w"})), (Value::Null, Value::Null));
    let mut differences = Vec::new();
    for rpc in rpcs().filter(|rpc| rpc.parent_service().name() == "WorldService" && !rpc.is_server_streaming()) {
        let input = rpc.input();
        let has = |key: &String| input.get_field_by_json_name(key).is_some();
        let is_a_second_fault = |field: &FieldDescriptor| !field.is_list() && field.name() != "world_id";
        for field in input.fields().filter(is_a_second_fault) {
            let faulty = match field.kind() {
                Kind::Int32 => json!(-1),
                Kind::Int64 => json!(i64::MIN.to_string()),
                Kind::String => json!("x".repeat(300)),
                _ => continue,
            };
            for mut request in [json!({"worldId": "gone"}), json!({"worldId": "w", "epoch": 999_999})] {
                request.as_object_mut().unwrap().retain(|key, _| has(key));
                request[field.json_name()] = faulty.clone();
                let (served, hosted) = reason_of(rpc.name(), request.clone());
                if served != hosted {
                    differences.push(format!("{} {request}: {served} and {hosted}", rpc.name()));
                }
            }
        }
    }
    assert!(differences.is_empty(), "{differences:#?}");
    assert_eq!(reason_of("ReadCommands", json!({"worldId": "gone", "pageSize": -1})).0, "INVALID_FIELD");
}

#[test]
fn locations_are_listed_page_by_page_with_the_worlds_own_edits() {
    let town = json!({"locations": [{"id": "a", "position": [1, 2], "entrance": [0, -3]}, {"id": "b"}, {"id": "c"}]});
    let project = Project::new(&[("town.json", &town.to_string())]);
    let server = project.serve();
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let added = json!({"locations": [{"id": "d", "position": [9, 0]}]}).to_string();
    let edit = json!({"editWorld": {"contentJson": added, "remove": [{"kind": "location", "id": "b"}]}});
    server.call("Advance", json!({"worldId": "w", "inputs": [edit]})).unwrap();
    let list = |ids: &[&str], token: &Value| {
        server
            .call("ListLocations", json!({"worldId": "w", "locationIds": ids, "pageSize": 2, "pageToken": token}))
            .unwrap()
    };
    for ids in [&[][..], &["d", "b", "c", "nowhere", "a", "a"]] {
        let first = list(ids, &json!(""));
        let a = json!({"id": "a", "mapPosition": {"x": 1.0, "y": 2.0}, "entrance": {"y": -3.0}});
        assert_eq!(first["locations"], json!([a, {"id": "c"}]));
        assert_eq!(list(ids, &first["nextPageToken"]), json!({"locations": [{"id": "d", "mapPosition": {"x": 9.0}}]}));
    }
    assert_eq!(list(&["c"], &json!("")), json!({"locations": [{"id": "c"}]}));
}
