//! Past a limit, and where two limits multiply.

use base64::prelude::*;
use sha2::{Digest, Sha256};

use super::*;

fn crowd(count: usize) -> Project {
    let block = json!({"start": "00:00", "end": "24:00", "activity": "idle", "location": "yard"});
    let town =
        json!({"schedules": [{"id": "s", "blocks": [block]}], "npcs": [{"id": "n", "schedule": "s", "count": count}]});
    Project::new(&[("town.json", &town.to_string())])
}

#[test]
fn timed_inputs_count_towards_the_work_of_an_advance_and_replay_as_they_ran() {
    for skip in [false, true] {
        let project = crowd(1000);
        let serve = || {
            let mut command = project.command(&["serve", "--seeds", "seeds", "--db", "town.db"]);
            command.env("TOWNCLOCK_VERIFY_CONTRACTS", "false");
            Server::start(command)
        };
        let server = serve();
        server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
        let embody = Value::from_iter((1..=1000).map(|number| json!({"embody": {"npcId": format!("n-{number}")}})));
        server.post(ADVANCE, json!({"worldId": "w", "inputs": embody}));
        let resyncs = Value::from_iter((1..=1000).map(|second| json!({"at": second, "resync": {}})));
        let reply =
            server.post(ADVANCE, json!({"worldId": "w", "toTime": 2000, "inputs": resyncs, "skip": skip})).json();

        let (reached, before) = (number(&reply["reachedTime"]) as usize, world(&server));
        let outcomes = column(&reply["results"], "outcome");
        assert_eq!(outcomes[reached - 1..=reached], ["INPUT_OUTCOME_APPLIED", "INPUT_OUTCOME_NOT_REACHED"]);
        assert!((50_000..62_000).contains(&number(&before["cursor"]["sequence"])), "{before}");
        drop(server);
        assert_eq!(world(&serve()), before);
    }
}

#[test]
fn a_batch_of_a_million_empty_entries_is_refused_by_its_count() {
    let server = demo(&Project::new(&[]), &[]);
    for (path, tag, words) in [
        ("/townclock.v1.ScheduleService/BatchResolveActivity", 0x0a, "10000%20requests,%20not%201000000"),
        ("/townclock.v1.ScheduleService/Steer", 0x0a, "10000%20frames,%20not%201000000"),
        (ADVANCE, 0x2a, "10000%20inputs,%20not%201000000"),
    ] {
        // The last byte is no field, so a server that decoded it all first would say that instead.
        let message = [[tag, 0].repeat(1_000_000), vec![0xff]].concat();
        let frame = [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat();
        let page = server.http("POST", path, &[("content-type", "application/grpc-web")], frame);
        assert!(page.header("grpc-message").contains(words), "{}", page.header("grpc-message"));
    }
}

#[test]
fn a_small_save_that_unpacks_to_more_than_the_memory_is_refused() {
    let seal = |format: u32, bytes: &[u8]| {
        let body = miniz_oxide::deflate::compress_to_vec(bytes, 1);
        let lengths = [bytes.len(), body.len()].map(|length| (length as u64).to_le_bytes());
        let fields = [&b"TCLKSAVE"[..], &format.to_le_bytes(), &lengths[0], &lengths[1]].concat();
        let checksum = Sha256::new().chain_update(&fields).chain_update(&body).finalize();
        BASE64_STANDARD.encode([&fields[..], &checksum, &body].concat())
    };
    let server = demo(&Project::new(&[]), &["--max-memory-mib", "300"]);
    // So many empty fields, and then a list of 2^25 entries that are a zero byte each.
    let load = |fields: usize, entries: usize| {
        let bytes = [&vec![0; fields][..], &[0x80, 0x80, 0x80, 0x10], &vec![0; entries]].concat();
        server.call("LoadWorld", json!({"worldId": "w", "data": seal(1, &bytes)})).unwrap_err().message().to_owned()
    };
    assert_eq!(load(1, 0), "the save has 33554432 NPCs, and a world may have 5000000");
    assert_eq!(load(2, 0), "the save has 33554432 needs, and a world may have 64");
    for catalogue_list in 4..10 {
        assert_eq!(load(catalogue_list, 1 << 10), "the save does not hold a world");
    }
    // The locations that the game has named.
    assert!(load(25, 1 << 25).contains("--max-memory-mib"));

    // In format 2, one NPC with 2^24 empty gauges, which are field 13.
    let mut npc = vec![0x80, 0x80, 0x80, 0x10];
    npc.extend([0x6a, 0].repeat(1 << 24));
    let refusal = server.call("LoadWorld", json!({"worldId": "w", "data": seal(2, &npc)})).unwrap_err();
    assert!(refusal.message().contains("--max-memory-mib"), "{refusal}");
}

#[test]
fn problems_stay_in_proportion_to_the_text_that_has_them() {
    let server = demo(&Project::new(&[]), &[]);
    let empty_blocks = json!({"id": "s", "blocks": vec![json!({}); 20_000]}).to_string();
    let status = server.call("PutEntity", json!({"kind": "ENTITY_KIND_SCHEDULE", "json": empty_blocks})).unwrap_err();
    assert!(status.message().contains("has no `start`") && !status.message().contains("000 more"), "{status}");

    let key = "k".repeat(100_000);
    let keys_twice = format!(r#"{{"meta": {{"{key}": {{{}"a": 1}}}}}}"#, r#""a": 1,"#.repeat(1000));
    let places = Value::from_iter((0..300).map(|index| json!({"start": "00:00", "activity": "idle", "id": format!("b{index}"), "location": format!("@p{index}")})));
    let unbound = json!({"schedules": [{"id": "s", "blocks": places}], "npcs": [{"id": "n", "schedule": "s"}]});
    let then_too_large = keys_twice.replace(r#""a": 1}"#, r#""a": 1e999}"#);
    for (text, code) in
        [(keys_twice, "duplicate_key"), (then_too_large, "syntax"), (unbound.to_string(), "unknown_reference")]
    {
        let codes = column(&Project::new(&[("town.json", &text)]).issues("seeds").into(), "code");
        assert!((1..20).contains(&codes.iter().filter(|it| *it == code).count()), "{code}");
    }

    // The allowance is the file's, not each entity's.
    let npc = format!(r#"{{"meta": {{"{}": {{{}"a": 1}}}}}}"#, &key[..5000], r#""a": 1,"#.repeat(100));
    let text = format!(r#"{{"npcs": [{}]}}"#, vec![npc; 50].join(","));
    let codes = column(&Project::new(&[("town.json", &text)]).issues("seeds").into(), "code");
    assert!((1..300).contains(&codes.iter().filter(|it| *it == "duplicate_key").count()));
}

#[test]
fn content_past_a_limit_is_refused_with_that_limit() {
    let project = Project::new(&[]);
    let crowds = Value::from_iter((0..51).map(|index| json!({"id": format!("c{index}"), "count": 100_000})));
    let seats = json!({"items": [{"id": "stand", "location": "arena", "seats": vec![json!({}); 65_536]}]});
    for (text, code, words) in [
        (json!({"npcs": crowds}).to_string(), 1, "more than 5000000 NPCs"),
        ("[".repeat(600), 1, "512 levels"),
        (seats.to_string(), 0, "only the first 65535 of these seats"),
    ] {
        project.write("town.json", text);
        project.run("check town.json").expect(code, words);
    }
    project.run("check /dev/zero").expect(2, "1000000000 bytes at most");
}

#[test]
fn an_npc_may_have_many_places() {
    let places = Value::from_iter((0..10).map(|index| (format!("p{index}"), format!("room{index}"))));
    let block =
        |index: i64| json!({"start": format!("{index:02}:00"), "activity": "idle", "location": format!("@p{index}")});
    let town = json!({
        "schedules": [{"id": "s", "blocks": Value::from_iter((0..10).map(block))}],
        "npcs": [{"id": "n", "schedule": "s", "count": 2, "places": places}],
    });
    let project = Project::new(&[("town.json", &town.to_string())]);
    let server = project.serve();
    for index in 0..10 {
        let at = |npc: &str, places: Value| {
            server.resolve(json!({"npcId": npc, "time": index * HOUR, "places": places}))["block"]["locationId"].take()
        };
        assert_eq!(at("n-1", json!({format!("p{index}"): "attic"})), "attic");
        assert_eq!(at("n-2", json!({})), format!("room{index}"));
    }
}

#[test]
fn content_that_would_expand_past_the_memory_is_refused_before_it_does() {
    let block = |id: usize| json!({"id": format!("b{id}"), "start": "08:00", "activity": "idle", "location": "yard"});
    let heir = |id: usize| json!({"id": format!("s{}", id + 1), "extend": format!("s{id}"), "blocks": [block(id + 1)]});
    let line = [json!({"id": "s0", "blocks": [block(0)]})].into_iter().chain((0..4000).map(heir));
    let step = json!({"action_type": "Wave", "animation_tag": "w".repeat(1 << 20), "actions": [{"action": "idle"}]});
    let likes = (0..3000).map(|id| json!({"id": format!("a{id}"), "like": "idle"}));
    let animated = [json!({"id": "idle", "animation_tag": "w".repeat(1 << 20)})].into_iter().chain(likes.clone());
    let activities = [json!({"id": "idle", "steps": [step]})].into_iter().chain(likes);
    let lenient = json!({"id": "s0", "allow": vec!["gap"; 50_000], "blocks": []});
    let sibling = |id: usize| json!({"id": format!("h{id}"), "extend": "s0", "blocks": []});
    for (town, pointer) in [
        (json!({"activities": Value::from_iter(animated)}), "/activities/3000/like"),
        (
            json!({"schedules": Value::from_iter([lenient].into_iter().chain((0..2000).map(sibling)))}),
            "/schedules/1/extend",
        ),
        (json!({"npcs": [{"id": "n".repeat(10_000), "count": 1_000_000}]}), "/npcs/0/count"),
        (json!({"schedules": Value::from_iter(line)}), "/schedules/4000/extend"),
        (json!({"activities": Value::from_iter(activities)}), "/activities/3000/like"),
    ] {
        let project = Project::new(&[("town.json", &town.to_string())]);
        for path in ["seeds", "seeds/town.json"] {
            let mut command = std::process::Command::new("sh");
            command.args(["-c", r#"ulimit -v 4000000; exec "$0" check --format json "$1""#]);
            command.arg(env!("CARGO_BIN_EXE_townclock")).arg(project.path(path));
            let issues = Run::of(&mut command).expect(1, "there is room for 1").json()["issues"].take();
            assert_eq!([column(&issues, "code"), column(&issues, "pointer")], [["too_large"], [pointer]]);
        }
    }
}
