//! `WorldService`, from another process.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tonic::Code;

use crate::support::*;

fn demo() -> Server {
    let server = Server::start(Project::new(&[]).command(&["serve", "--demo"]));
    server.call("CreateWorld", json!({"worldId": "w", "time": 9 * HOUR})).unwrap();
    server
}

fn advance(server: &Server, to_time: i64, inputs: Value) -> Value {
    server.call("Advance", json!({"worldId": "w", "toTime": to_time, "inputs": inputs})).unwrap()
}

fn epoch(server: &Server) -> Value {
    server.call("GetWorld", json!({"worldId": "w"})).unwrap()["world"]["epoch"].take()
}

fn npc(server: &Server, id: &str) -> Value {
    server.call("GetNpc", json!({"worldId": "w", "npcId": id})).unwrap()["npc"].take()
}

fn list(value: &Value) -> Vec<Value> {
    value.as_array().cloned().unwrap_or_default()
}

#[test]
fn a_game_embodies_ten_npcs_and_plays_a_whole_day_through_advance_alone() {
    let server = demo();
    let first_epoch = epoch(&server);
    let ten = ["brann", "ida", "nell", "tilda", "maren", "hobb", "col", "piers", "runa", "oda"];
    let mut inputs: Vec<Value> = ten.iter().map(|id| json!({"embody": {"npcId": id}})).collect();
    // All that the game knows: where each NPC is, and the order that it is carrying out.
    let mut locations: BTreeMap<String, Value> = BTreeMap::new();
    let mut orders: BTreeMap<String, (i64, Value)> = BTreeMap::new();
    let mut begun: BTreeMap<String, usize> = BTreeMap::new();
    for (request_number, now) in (1..).zip((9 * HOUR..=33 * HOUR).step_by(60)) {
        for (id, (_, order)) in orders.extract_if(.., |_, (done_at, _)| *done_at <= now) {
            inputs.push(json!({"report": {"npcId": id, "sequence": order["sequence"]}}));
            locations.extend(order.get("navigate").map(|navigate| (id, navigate["locationId"].clone())));
        }
        let request = json!({"worldId": "w", "epoch": first_epoch, "requestNumber": request_number, "toTime": now, "inputs": std::mem::take(&mut inputs)});
        let reply = server.call("Advance", request).unwrap();
        assert_eq!(number(&reply["reachedTime"]), now);
        assert!(!column(&reply["results"], "outcome").contains(&"INPUT_OUTCOME_REJECTED".to_owned()));
        for command in list(&reply["commands"]) {
            let id = command["npcId"].as_str().unwrap().to_owned();
            if let Some(place) = command.get("place") {
                locations.insert(id, place["locationId"].clone());
            } else if let Some(activity) = command.get("beginActivity") {
                let facts = server.call("GetWorld", json!({"worldId": "w"})).unwrap()["facts"].take();
                let question = json!({"npcId": id, "time": command["time"], "facts": facts, "currentLocationId": locations[&id], "issueCommand": true});
                assert_eq!(
                    *activity,
                    server.resolve(question)["command"],
                    "only after arrival, and as ResolveActivity gives it"
                );
                *begun.entry(id).or_default() += 1;
            } else if let Some(navigate) = command.get("navigate") {
                orders.insert(id, (number(&list(&navigate["trip"]["stops"]).last().unwrap()["time"]), command));
            } else if command.get("perform").is_some_and(|perform| perform["holds"] != true) {
                orders.insert(id, (now + number(&command["perform"]["expectedSeconds"]), command));
            } else if command.get("face").is_none() {
                orders.remove(&id);
            }
        }
    }
    for id in ten {
        assert!(begun[id] >= 4, "{id}");
        assert_eq!(npc(&server, id).get("lastFailure"), None);
    }
    assert_eq!(npc(&server, "brann")["stepId"], "smith/work/WorkAtStation");
}

#[test]
fn a_perform_has_its_item_seat_and_points_filled_in() {
    let server = demo();
    server.call("Jump", json!({"worldId": "w", "time": 7 * HOUR})).unwrap();
    let commands = list(&advance(&server, 7 * HOUR + 30, json!([{"embody": {"npcId": "col"}}]))["commands"]);
    let perform = &commands[2]["perform"];
    assert_eq!(
        [&perform["action"]["action"], &perform["part"], &perform["itemId"]],
        ["mount", "PERFORM_PART_APPROACH", "cart"]
    );
    assert_eq!(
        [&perform["slot"], &perform["sits"], &perform["points"]],
        [&json!(2), &json!(true), &json!([{"x": 9.0, "y": -8.0}])]
    );
    assert_eq!(
        [&perform["seatPosition"], &perform["animationTag"]],
        [&json!({"x": 9.0, "y": -6.0}), &json!("Animation.Town.ClimbUp")]
    );
    assert_eq!(number(&perform["deadline"]), 7 * HOUR + 30 + 2 * 90 + 1200);
}

#[test]
fn each_input_gets_its_own_result_at_its_own_time() {
    let server = demo();
    let inputs = json!([
        {"suspend": {"npcId": "brann"}, "at": 12 * HOUR + 60},
        {"resume": {"npcId": "ida"}},
        {"despawn": {"npcId": "bran"}},
        {"despawn": {"npcId": "ida"}, "at": 20 * HOUR},
        {"moved": {"npcId": "ida", "position": {"x": "NaN"}}},
        {"addItem": {"itemJson": "{\"id\": \"x\", \"location\": \"froge\"}"}},
    ]);
    let results = advance(&server, 13 * HOUR, inputs)["results"].take();
    let outcomes =
        ["APPLIED", "IGNORED", "REJECTED", "REJECTED", "REJECTED", "REJECTED"].map(|it| format!("INPUT_OUTCOME_{it}"));
    assert_eq!(column(&results, "outcome"), outcomes);
    assert!(column(&results, "reason")[2].contains("`brann`") && column(&results, "reason")[5].contains("`forge`"));
    let road = npc(&server, "brann")["placement"]["road"].take();
    assert_eq!((&road["toLocationId"], &road["progress"]), (&json!("square"), &json!(60.0 / 422.0)));

    let malformed =
        server.call("Advance", json!({"worldId": "w", "toTime": DAY, "inputs": [{"resume": {"npcId": "brann"}}, {}]}));
    assert_eq!(refusal(malformed), (Code::InvalidArgument, "INVALID_FIELD".into()));
    assert_eq!(npc(&server, "brann")["doing"]["state"], "NPC_STATE_SUSPENDED");
}

#[test]
fn each_turn_gives_the_time_scale_that_it_ends_with() {
    let server = demo();
    let after = |inputs| advance(&server, 0, inputs)["timeScale"].take();
    let set = |scale| json!([{"setTimeScale": {"timeScale": scale}}]);
    assert_eq!([json!([]), set(60), json!([]), set(0)].map(after), [20.0, 60.0, 60.0, 20.0]);
}

#[test]
fn the_budget_stops_an_advance_short_and_the_end_state_is_the_same() {
    let server = demo();
    server.call("CreateWorld", json!({"worldId": "slow", "time": 9 * HOUR})).unwrap();
    advance(&server, 3 * DAY, json!([{"subscribe": {"everyone": true}}]));
    let cut_short = server
        .call("Advance", json!({"worldId": "slow", "toTime": DAY, "maxEvents": 1, "inputs": [{"resync": {}}]}))
        .unwrap();
    assert_eq!(column(&cut_short["results"], "outcome"), ["INPUT_OUTCOME_NOT_REACHED"]);
    let step = || {
        number(
            &server.call("Advance", json!({"worldId": "slow", "toTime": 3 * DAY, "maxEvents": 50})).unwrap()["reachedTime"],
        )
    };
    assert!(std::iter::repeat_with(step).take_while(|reached| *reached < 3 * DAY).count() > 5);
    let hash = |id| server.call("GetWorld", json!({"worldId": id})).unwrap()["stateHash"].take();
    assert_eq!(hash("slow"), hash("w"));
    advance(&server, 0, json!([{"setFact": {"factId": "alarm", "value": "1"}}]));
    assert_ne!(hash("slow"), hash("w"));
}

#[test]
fn epochs_and_request_numbers_keep_old_and_repeated_requests_out() {
    let server = demo();
    let first_epoch = epoch(&server);
    let request = |number: i64, time: i64| json!({"worldId": "w", "epoch": first_epoch, "requestNumber": number, "toTime": time, "inputs": [{"embody": {"npcId": "brann"}}]});
    let first = server.call("Advance", request(5, 10 * HOUR)).unwrap();
    server.call("Advance", request(6, 11 * HOUR)).unwrap();
    assert_eq!(server.call("Advance", request(5, 10 * HOUR)).unwrap(), first);
    assert_eq!(refusal(server.call("Advance", request(5, 12 * HOUR))).1, "REQUEST_NUMBER_REUSED");
    assert_eq!(refusal(server.call("Advance", request(4, 12 * HOUR))).1, "REQUEST_NUMBER_TOO_OLD");

    let jumped = server.call("Jump", json!({"worldId": "w", "epoch": first_epoch, "time": -HOUR})).unwrap();
    assert_eq!(jumped["commands"][0]["place"]["seat"]["itemId"], "cottage_bed");
    assert_eq!(
        refusal(server.call("Advance", request(7, 12 * HOUR))),
        (Code::FailedPrecondition, "STALE_EPOCH".into())
    );
    assert_eq!(
        refusal(server.call("ReadCommands", json!({"worldId": "w", "cursor": first["cursor"]}))).1,
        "RESYNC_REQUIRED"
    );

    assert_eq!(refusal(server.call("CreateWorld", json!({"worldId": "w"}))).0, Code::AlreadyExists);
    server.call("DeleteWorld", json!({"worldId": "w"})).unwrap();
    assert_eq!(refusal(server.call("GetWorld", json!({"worldId": "w"}))), (Code::NotFound, "WORLD_NOT_FOUND".into()));
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    assert!([&first_epoch, &jumped["world"]["epoch"], &epoch(&server)].map(number).is_sorted_by(|a, b| a < b));
    for bad in [
        json!({}),
        json!({"worldId": "a/b"}),
        json!({"worldId": "x", "time": i64::MAX}),
        json!({"worldId": "x", "policy": 9}),
    ] {
        assert_eq!(refusal(server.call("CreateWorld", bad)).0, Code::InvalidArgument);
    }
}

#[test]
fn commands_that_overflow_a_reply_are_read_on_and_a_stream_gives_the_same() {
    let server = demo();
    let mut next_message = server.stream("WatchCommands", json!({"worldId": "w"})).unwrap();
    advance(&server, 0, json!([{"subscribe": {"everyone": true}}]));
    let mut page = advance(&server, 260 * DAY, json!([]));
    assert_eq!(page["hasMore"], true);
    let mut commands = list(&page["commands"]);
    while page["hasMore"] == true {
        page = server.call("ReadCommands", json!({"worldId": "w", "cursor": page["cursor"]})).unwrap();
        commands.extend(list(&page["commands"]));
    }
    assert!(commands.iter().zip(1..).all(|(command, sequence)| number(&command["sequence"]) == sequence));
    let streamed =
        [next_message().unwrap(), next_message().unwrap()].map(|message| list(&message["commands"])).concat();
    assert_eq!(streamed, commands[..streamed.len()]);

    let mut at_the_end = server.stream("WatchCommands", json!({"worldId": "w", "cursor": page["cursor"]})).unwrap();
    server.call("DeleteWorld", json!({"worldId": "w"})).unwrap();
    assert_eq!(at_the_end().unwrap_err().code(), Code::NotFound);
}

#[test]
fn a_subscriber_hears_only_of_its_npcs_and_locations() {
    let server = demo();
    advance(&server, 0, json!([{"subscribe": {"locationIds": ["forge"]}}]));
    let commands = list(&advance(&server, 10 * HOUR + 1800, json!([]))["commands"]);
    assert_eq!(
        commands.iter().map(|it| (it["npcId"].as_str().unwrap(), it.get("departed").is_some())).next(),
        Some(("ida", true))
    );
    assert!(commands.iter().all(|command| command["npcId"] == "ida"), "she passes the forge on her way to the bakery");
}

#[test]
fn lists_page_and_filter() {
    let server = demo();
    server.call("CreateWorld", json!({"worldId": "a"})).unwrap();
    advance(&server, 0, json!([{"claimSlot": {"playerId": "hero", "itemId": "pews"}}]));
    let all = |method: &str, key: &str, request: Value| {
        let page = |token: &Value| {
            let mut request = request.clone();
            (request["pageSize"], request["pageToken"]) = (json!(1), token.clone());
            server.call(method, request).ok()
        };
        let pages = std::iter::successors(page(&json!("")), |last| page(last.get("nextPageToken")?));
        Value::from(pages.flat_map(|page| list(&page[key])).collect::<Vec<_>>())
    };
    assert_eq!(column(&all("ListWorlds", "worlds", json!({})), "worldId"), ["a", "w"]);
    assert_eq!(column(&all("ListNpcs", "npcs", json!({"worldId": "w"})), "id").len(), 21);
    assert_eq!(
        column(&all("ListNpcs", "npcs", json!({"worldId": "w", "locationId": "chapel"})), "id"),
        ["nell", "osric"]
    );
    let claims = all("ListClaims", "claims", json!({"worldId": "w", "locationId": "chapel"}));
    assert_eq!([column(&claims, "npcId"), column(&claims, "playerId")], [["osric", "nell", ""], ["", "", "hero"]]);
    assert_eq!(refusal(server.call("ListNpcs", json!({"worldId": "w", "locationId": "chapl"}))).1, "UNKNOWN_LOCATION");
    assert_eq!(refusal(server.call("GetNpc", json!({"worldId": "w", "npcId": "bran"}))).1, "NPC_NOT_FOUND");
}

#[test]
fn a_migration_reaches_a_running_world_at_its_next_advance_unless_it_is_pinned() {
    let project = Project::new(&[("1_smith.json", SMITH)]);
    let server = project.serve();
    server.call("CreateWorld", json!({"worldId": "w", "time": 9 * HOUR})).unwrap();
    project.seed("2_early_lunch.sql", "UPDATE blocks SET start_time = '08:30' WHERE id = 'lunch'");
    project.migrate().expect(0, "revision 2");
    let is_served = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        server.resolve(json!({"npcId": "brann"}))["contentRevision"] == "2"
    };
    assert!((0..3000).any(is_served));
    assert_eq!(npc(&server, "brann")["doing"]["block"]["id"], "work");
    assert_eq!(advance(&server, 0, json!([]))["contentRevision"], "2");
    assert_eq!(npc(&server, "brann")["doing"]["why"], "on the way to `tavern` for block `lunch`");

    server.call("CreateWorld", json!({"worldId": "old", "pinnedRevision": 1})).unwrap();
    assert_eq!(server.call("Advance", json!({"worldId": "old", "toTime": DAY})).unwrap()["contentRevision"], "1");
    assert_eq!(
        refusal(server.call("CreateWorld", json!({"worldId": "x", "pinnedRevision": 9}))).1,
        "REVISION_NOT_FOUND"
    );
}

#[test]
fn under_a_held_clock_random_choices_still_vary() {
    let item = |index: i64| json!({"id": format!("i{index}"), "location": "yard", "position": [index * 5, 9]});
    let block = json!({"start": "00:00", "end": "24:00", "activity": "idle", "location": "yard", "chain": "c"});
    let town = json!({
        "items": Value::from_iter((0..9).map(item)),
        "chains": [{"id": "c", "actions": [{"action": "locate_random", "endpoint": {"duration_seconds": 60}}]}],
        "schedules": [{"id": "s", "blocks": [block]}],
        "npcs": [{"id": "ada", "schedule": "s"}],
    });
    let project = Project::new(&[("town.json", &town.to_string())]);
    let server = project.serve();
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let (mut input, mut items) = (json!({"embody": {"npcId": "ada"}}), std::collections::BTreeSet::new());
    for _ in 0..40 {
        let reply = server.call("Advance", json!({"worldId": "w", "inputs": [input]})).unwrap();
        let order = reply["commands"].as_array().unwrap().last().unwrap();
        items.insert(order["perform"]["itemId"].as_str().unwrap().to_owned());
        input = json!({"report": {"npcId": "ada", "sequence": order["sequence"]}});
    }
    assert!(items.len() > 4, "{items:?}");
}
