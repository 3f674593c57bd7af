//! `serve --record`, and `check --contract` on what games send and get.

use serde_json::{Value, json};

use crate::support::*;

const ADVANCE: &str = "/townclock.v1.WorldService/Advance";

fn recorder(project: &Project) -> Server {
    Server::start(project.command(&["serve", "--demo", "--record", "calls.jsonl"]))
}

fn lines(project: &Project) -> Vec<Value> {
    let text = String::from_utf8(project.read("calls.jsonl")).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The messages of `check --contract`, each after its line.
fn faults(project: &Project, contract: &str, text: impl ToString) -> Vec<String> {
    project.write("p.jsonl", text.to_string());
    let issues = project.issues(&format!("--contract {contract} p.jsonl"));
    issues.iter().map(|it| format!("{}: {}", it["line"], it["message"].as_str().unwrap())).collect()
}

#[test]
fn every_service_protocol_stream_and_refusal_is_recorded_and_passes() {
    let project = Project::new(&[]);
    let server = recorder(&project);
    let created = server.call("CreateWorld", json!({"worldId": "w", "time": 8 * HOUR})).unwrap();
    let mut next = server.stream("WatchCommands", json!({"worldId": "w"})).unwrap();
    let turn = json!({"world_id": "w", "to_time": 9 * HOUR, "inputs": [{"embody": {"npc_id": "brann"}}]});
    let advanced = server.post(ADVANCE, turn).json();
    let streamed = next().unwrap();
    server.call("GetEntity", json!({"kind": "ENTITY_KIND_NPC", "id": "nobody"})).unwrap_err();
    server.resolve(json!({"npcId": "brann"}));
    server.call("DeleteWorld", json!({"worldId": "w"})).unwrap();
    let ending = std::iter::repeat_with(next).find_map(Result::err).unwrap();
    assert_eq!(server.post("/grpc.health.v1.Health/Check", json!({})).status, 200);

    let lines = lines(&project);
    let of = |method: &str| Vec::from_iter(lines.iter().filter(|it| it["method"] == format!("townclock.v1.{method}")));
    let request = json!({"worldId": "w", "time": "28800"});
    assert_eq!(
        lines[0],
        json!({"method": "townclock.v1.WorldService/CreateWorld", "request": request, "response": created})
    );
    assert_eq!(of("WorldService/Advance")[0]["response"], advanced);
    assert_eq!(of("ContentService/GetEntity")[0]["error"]["code"], 5);
    let watched = of("WorldService/WatchCommands");
    assert_eq!(watched[0]["response"], streamed);
    assert_eq!(watched.last().unwrap()["error"]["message"], ending.message());
    assert_eq!(lines.len(), 5 + watched.len());
    project
        .run("check --contract recording calls.jsonl")
        .expect(0, &format!("no problems in {} payloads", lines.len()));
}

#[test]
fn a_game_s_faults_are_named_by_line_method_and_field() {
    let project = Project::new(&[]);
    let server = recorder(&project);
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    server.post(ADVANCE, json!({"worldId": "w", "inputs": [{"resync": {}}, {"report": {"sequence": 1}}]}));
    server.post(ADVANCE, json!({"worldID": "w"}));
    server.http("POST", ADVANCE, &[JSON], "{\"worldId\"");
    server
        .call("Advance", json!({"worldId": "w", "inputs": [{"setNeed": {"npcId": "a", "needId": "b", "level": 101}}]}))
        .unwrap();
    assert_eq!(
        faults(&project, "recording", String::from_utf8(project.read("calls.jsonl")).unwrap()),
        [
            "2: Advance, `request.inputs[1].report.npcId`: `report` has no `npcId`",
            "3: Advance, `request.worldID`: unknown key `worldID`",
            "4: Advance, `request`: the server could not read it",
            "5: Advance, `request.inputs[0].setNeed.level`: `level` is 101, but must be at most 100",
        ]
    );
    let line = |method: &str| json!({"method": method, "request": {"world_id": "w"}});
    assert_eq!(faults(&project, "recording", line("Advance")), [""; 0]);
    assert_eq!(faults(&project, "recording", line("Advanse")).len(), 1);
}

#[test]
fn messages_say_what_a_descriptor_cannot() {
    let project = Project::new(&[]);
    let command = |kind: Value| {
        let mut command = json!({"sequence": "1", "time": "43200", "npcId": "brom"});
        command.as_object_mut().unwrap().extend(kind.as_object().unwrap().clone());
        command
    };
    assert_eq!(faults(&project, "WorldCommand", command(json!({"place": {"locationId": "smithy"}}))), [""; 0]);
    let walking = json!({"id": "a", "doing": {"state": "NPC_STATE_TRAVELLING"}, "placement": {}, "stepId": "s/b/Work"});
    let both = json!({"action": {"action": "idle"}, "part": 1, "seek": {}, "patrol": {}});
    for (contract, payload, words) in [
        ("command", json!({}), "the document has no `id`"),
        ("scenario", json!({}), "the document has no `steps`"),
        ("WorldCommand", command(json!({})), "exactly one of `place`, `navigate`"),
        ("WorldCommand", command(json!({"place": {}, "face": {}})), "exactly one of `place`, `navigate`"),
        ("WorldCommand", command(json!({"navigate": {"locationId": "inn"}})), "`navigate` has no `trip`"),
        ("WorldCommand", command(json!({"cancel": {"sequence": "0", "reason": "x"}})), "a whole number from 1 up"),
        ("WorldCommand", command(json!({"perform": both})), "at most one of `seek`, `patrol`"),
        ("Moved", json!({"npcId": "a", "itemId": "b", "objectId": ""}), "exactly one of `npcId`, `itemId`"),
        ("JumpRequest", json!({"worldId": "w", "time": "1000000000001"}), "from -1000000000000 to 1000000000000"),
        ("GetNpcResponse", json!({"npc": walking}), "`stepId` is `s/b/Work`, but the arrival gate"),
        ("ResolveActivityResponse", json!({"status": 2, "ready": true}), "`ready` is true, but the arrival gate"),
    ] {
        let found = faults(&project, contract, &payload);
        assert!(found.first().is_some_and(|it| it.contains(words)), "{payload}: {found:?}");
    }
}

#[test]
fn check_takes_a_spelling_exactly_if_the_server_does() {
    let project = Project::new(&[]);
    let server = recorder(&project);
    let numbers =
        ["7", "7.0", "7e0", r#""7""#, r#""+7""#, r#""007""#, r#""7.0""#, r#"" 7""#, r#""-0""#, "null", "true", "[7]"];
    let each = |pattern: &str, values: &[&str]| Vec::from_iter(values.iter().map(|it| pattern.replace('?', it)));
    let bodies = [
        ("ScheduleService/ResolveActivity", each(r#"{"npc_id": "brann", "schedule_id": null, "time": ?}"#, &numbers)),
        ("ScheduleService/ResolveActivity", each(r#"{"npcId": "brann", "speed": ?}"#, &numbers)),
        ("ScheduleService/ResolveActivity", each(r#"{"npcId": "brann", "seed": ?}"#, &numbers)),
        (
            "ScheduleService/ResolveActivity",
            each(r#"{"npcId": "brann", "seed": ?}"#, &["18446744073709551615", "1e19", "1e20"]),
        ),
        (
            "ScheduleService/ResolveActivity",
            each(r#"{"npcId": "brann", "facts": ?}"#, &["null", r#"{"a_b": "1"}"#, r#"{"a": null}"#]),
        ),
        ("ScheduleService/Steer", each(r#"{"frames": [{"patrol": {"waypoint_index": ?}}]}"#, &numbers)),
        ("ContentService/ListEntities", each(r#"{"kind": 2, "page_size": ?}"#, &numbers)),
        ("ContentService/ListEntities", each(r#"{"kind": ?}"#, &["2", r#""2""#, r#""ENTITY_KIND_NPC""#, r#""NPC""#])),
        (
            "WorldService/LoadWorld",
            each(r#"{"worldId": "w", "data": "?"}"#, &["", "QQ", "QQ=", "QQ==", "+/8", "-_8=", "Q", "Q Q", "+_8"]),
        ),
    ];
    for (method, bodies) in bodies {
        let refuses = |body: &String| {
            server.http("POST", &format!("/townclock.v1.{method}"), &[JSON], body).text().contains("JSON_INVALID")
        };
        let by_the_server: Vec<&String> = bodies.iter().filter(|body| refuses(body)).collect();
        project.write("p.jsonl", bodies.join("\n"));
        let issues = project.issues(&format!("--contract {}Request p.jsonl", method.split('/').nth(1).unwrap()));
        let by_check: Vec<&String> =
            issues.iter().map(|it| &bodies[it["line"].as_u64().unwrap() as usize - 1]).collect();
        assert_eq!(by_check, by_the_server);
        assert!(!by_check.is_empty() && by_check.len() < bodies.len());
    }
}

#[test]
fn a_wrong_name_and_a_torn_line_get_their_cure() {
    let project = Project::new(&[]);
    project.run("check --contract AdvanceRespons p.json").expect(2, "did you mean `AdvanceResponse`?");
    project.run("check --contract Advance p.json").expect(2, "`AdvanceRequest` or `AdvanceResponse`");

    recorder(&project).call("CreateWorld", json!({"worldId": "wö"})).unwrap();
    let whole = project.read("calls.jsonl");
    let inside_a_letter = whole.iter().position(|byte| *byte == 0xc3).unwrap() + 1;
    for length in [1, inside_a_letter, whole.len() - 2] {
        project.write("calls.jsonl", [&whole[..], &whole[..length]].concat());
        let run = project.run("check --contract recording calls.jsonl").expect(1, "this line is cut off");
        run.expect(1, "calls.jsonl:2:").expect(1, "remove the line").expect(1, "1 error, 0 warnings in 1 payload");
    }
    project.run("check --contract AdvanceResponse calls.jsonl").expect(1, "give --contract recording");
    project.write("spread.json", format!("{:#}", serde_json::from_slice::<Value>(&whole).unwrap()));
    project.run("check --contract recording spread.json").expect(0, "no problems in 1 payload");
    project.write("calls.jsonl", [&whole[..], &whole[..inside_a_letter], &[0; 9]].concat());
    recorder(&project).call("ListWorlds", json!({})).unwrap();
    project.run("check --contract recording calls.jsonl").expect(1, "1 error, 0 warnings in 2 payloads");

    project.write("town.json", "{}");
    project.run("serve --demo --listen 127.0.0.1:0 --record town.json").expect(2, "is not a recording");
    project.run("serve --demo --listen 127.0.0.1:0 --record nowhere/calls.jsonl").expect(2, "cannot record to");
    assert_eq!(project.read("town.json"), b"{}");
}

#[test]
fn a_recording_holds_no_token() {
    const READER: &str = "another-secret-for-reading";
    const TOKEN: &str = "a-\"secret\\-of-some-length";
    let project = Project::new(&[]);
    project.write("tokens", format!("play {TOKEN}; read {READER}"));
    let mut server =
        Server::start(project.command(&["serve", "--demo", "--record", "calls.jsonl", "--tokens-file", "tokens"]));
    server.post(ADVANCE, json!({"token": TOKEN}));
    server.token = Some(TOKEN.to_owned());
    server.call("CreateWorld", json!({"worldId": format!("{TOKEN}-1")})).unwrap();
    server.post(ADVANCE, json!({"worldId": "w", "token": TOKEN}));
    server.post(ADVANCE, json!({"worldId": TOKEN}));
    server.post(ADVANCE, json!({"toTime": [], "worldId": "w", "skip": TOKEN}));
    server.post(ADVANCE, json!({"skip": TOKEN}));
    server.token = Some(READER.to_owned());
    server.call("ListWorlds", json!({})).unwrap();
    assert_eq!(lines(&project).len(), 6);
    assert!(!String::from_utf8(project.read("calls.jsonl")).unwrap().contains("secret"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_loses_whole_lines_and_no_call() {
    use rustix::process::{Resource, Rlimit, prlimit};
    let project = Project::new(&[]);
    let server = recorder(&project);
    let ask = |hour: i64| server.resolve(json!({"npcId": "brann", "time": hour * HOUR}));
    ask(1);
    let room_for_half_a_line = project.read("calls.jsonl").len() as u64 * 3 / 2;
    prlimit(Some(server.pid()), Resource::Fsize, Rlimit { current: Some(room_for_half_a_line), maximum: None })
        .unwrap();
    assert_eq!(ask(2)["block"], ask(3)["block"]);
    server.set_disk_full(false);
    ask(4);
    assert_eq!(Vec::from_iter(lines(&project).iter().map(|line| number(&line["request"]["time"]) / HOUR)), [1, 4]);
}
