//! `ContentService`, from another process.

use serde_json::{Value, json};
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::support::*;

fn kind(word: &str) -> String {
    format!("ENTITY_KIND_{}", word.to_uppercase())
}

fn get(server: &Server, word: &str, id: &str) -> Result<Value, Status> {
    server.call("GetEntity", json!({"kind": kind(word), "id": id})).map(|mut reply| reply["entity"].take())
}

fn with(mut request: Value, more: Value) -> Value {
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    request
}

fn put(server: &Server, word: &str, entity: Value, more: Value) -> Result<Value, Status> {
    server.call("PutEntity", with(json!({"kind": kind(word), "json": entity.to_string()}), more))
}

fn delete(server: &Server, word: &str, id: &str, more: Value) -> Result<Value, Status> {
    server.call("DeleteEntity", with(json!({"kind": kind(word), "id": id}), more))
}

fn all_day(id: &str, location: &str) -> Value {
    json!({"id": id, "blocks": [{"start": "00:00", "end": "24:00", "activity": "idle", "location": location}]})
}

#[test]
fn a_write_is_served_at_once_and_lasts_until_a_rebuild() {
    let project = Project::new(&[
        ("1_smith.json", SMITH),
        ("bo.csv", "npc,start,end,activity,location\nbo,00:00,24:00,idle,forge"),
    ]);
    project.migrate().expect(0, "");
    // This server has never seen the folder, and still keeps its repeatable file.
    let server = Server::start(project.command(&["serve", "--db", "town.db"]));
    let location = |npc| server.resolve(json!({"npcId": npc}))["block"]["locationId"].clone();
    let trial = put(&server, "schedule", all_day("smith", "forge"), json!({"validateOnly": true})).unwrap();
    assert_eq!((number(&trial["contentRevision"]), location("brann")), (1, json!("cottage")));
    let written = put(&server, "schedule", all_day("smith", "forge"), json!({})).unwrap();
    assert_eq!(
        (number(&written["contentRevision"]), location("brann"), location("bo")),
        (2, json!("forge"), json!("forge"))
    );
    assert_eq!([&written["entity"], &trial["entity"]], [&get(&server, "schedule", "smith").unwrap(); 2]);

    project.migrate().expect(0, "up to date at revision 2");
    project.run("migrate --db town.db --rebuild").expect(0, "revision 3");
    put(&server, "npc", json!({"id": "cy"}), json!({})).unwrap();
    assert_eq!(location("brann"), "cottage");
    assert_eq!(refusal(delete(&server, "npc", "bo", json!({}))), (Code::FailedPrecondition, "ENTITY_IN_FILE".into()));
    assert_eq!(refusal(put(&server, "schedule", all_day("bo", "tavern"), json!({}))).1, "ENTITY_IN_FILE");
    put(&server, "npc", json!({"id": "bo", "name": "Bo"}), json!({})).unwrap();
    assert_eq!(refusal(delete(&server, "npc", "bo", json!({}))).1, "ENTITY_IN_FILE");
}

#[test]
fn every_kind_reads_writes_back_unchanged_and_pages() {
    let server = Server::start(Project::new(&[("1_all.json", EVERY_KEY)]).command(&["serve", "--seeds", "seeds"]));
    for kind in descriptors().get_enum_by_name("townclock.v1.EntityKind").unwrap().values().skip(1) {
        let (mut ids, mut token) = (Vec::new(), json!(""));
        while let Some(page_token) = token.as_str() {
            let mut page = server
                .call("ListEntities", json!({"kind": kind.name(), "pageSize": 1, "pageToken": page_token}))
                .unwrap();
            let entity = &page["entities"][0];
            let reply = server
                .call("PutEntity", json!({"kind": kind.name(), "json": entity["json"], "etag": entity["etag"]}))
                .unwrap();
            assert_eq!((&reply["entity"], number(&reply["contentRevision"])), (entity, 1));
            ids.extend(column(&page["entities"], "id"));
            token = page["nextPageToken"].take();
        }
        assert_eq!(ids, column(&server.call("ListEntities", json!({"kind": kind.name()})).unwrap()["entities"], "id"));
        assert!(ids.is_sorted() && !ids.is_empty());
    }
    assert_eq!(refusal(server.call("ListEntities", json!({}))).0, Code::InvalidArgument);
    assert_eq!(
        refusal(server.call("ListEntities", json!({"kind": kind("npc"), "pageToken": "items/a"}))).0,
        Code::InvalidArgument
    );
}

#[test]
fn a_faulty_or_stale_write_is_refused_and_changes_nothing() {
    let server = Server::start(Project::new(&[("1_smith.json", SMITH)]).command(&["serve", "--seeds", "seeds"]));
    let refused = put(&server, "schedule", all_day("smith", "froge"), json!({"validateOnly": true})).unwrap_err();
    assert!(refused.message().contains("json:1:") && refused.message().contains("did you mean `forge`?"), "{refused}");
    let violation = &refused.get_details_bad_request().unwrap().field_violations[0];
    assert_eq!((&*violation.field, &*violation.reason), ("/blocks/0/location", "UNKNOWN_REFERENCE"));
    for text in ["", "[]", "{}", r#"{"id": "s", "blocks": [], "x": 1}"#] {
        let reply = server.call("PutEntity", json!({"kind": kind("schedule"), "json": text}));
        assert_eq!(refusal(reply), (Code::InvalidArgument, "CONTENT_INVALID".into()), "{text}");
    }
    assert!(get(&server, "npc", "bran").unwrap_err().message().contains("did you mean `brann`?"));
    assert_eq!(
        refusal(put(&server, "npc", json!({"id": "brann"}), json!({"createOnly": true}))).0,
        Code::AlreadyExists
    );

    let etag = json!({"etag": get(&server, "link", "forge/cottage").unwrap()["etag"]});
    let slower = put(&server, "link", json!({"from": "cottage", "to": "forge", "minutes": 600}), etag.clone()).unwrap();
    assert_eq!(number(&slower["contentRevision"]), 2);
    assert!(column(&slower["issues"], "code").contains(&"travel_too_long".to_owned()));
    assert_eq!(refusal(delete(&server, "link", "cottage/forge", etag)), (Code::Aborted, "ETAG_MISMATCH".into()));
    assert!(
        put(&server, "fact", json!({"id": "cy", "default": 0}), json!({})).unwrap()["issues"].is_null(),
        "those warnings are old"
    );
}

#[test]
fn a_schedule_in_use_cannot_be_deleted() {
    let server = Server::start(Project::new(&[("1_smith.json", SMITH)]).command(&["serve", "--seeds", "seeds"]));
    let in_use = (Code::FailedPrecondition, "ENTITY_IN_USE".to_owned());
    assert!(delete(&server, "schedule", "smith", json!({})).unwrap_err().message().contains("`brann`"));
    assert_eq!(refusal(delete(&server, "location", "forge", json!({}))), in_use);

    put(&server, "schedule", all_day("quest", "forge"), json!({})).unwrap();
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let assign = |id| {
        server.call(
            "Advance",
            json!({"worldId": "w", "inputs": [{"assignSchedule": {"npcId": "brann", "scheduleId": id}}]}),
        )
    };
    assign("quest").unwrap();
    assert_eq!(refusal(delete(&server, "schedule", "quest", json!({}))), in_use);
    assign("").unwrap();
    delete(&server, "schedule", "quest", json!({"validateOnly": true})).unwrap();
    delete(&server, "schedule", "quest", json!({})).unwrap();
    assert_eq!(refusal(get(&server, "schedule", "quest")), (Code::NotFound, "ENTITY_NOT_FOUND".into()));
}
