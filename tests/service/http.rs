//! JSON over HTTP/1.1, gRPC-Web, and what a web page may do.

use prost::Message;
use prost_reflect::DynamicMessage;
use serde_json::{Value, json};

use crate::support::*;

const RESOLVE: &str = "/townclock.v1.ScheduleService/ResolveActivity";
const CREATE: &str = "/townclock.v1.WorldService/CreateWorld";

fn demo(flags: &[&str]) -> Server {
    Server::start(Project::new(&[]).command(&[&["serve", "--demo"], flags].concat()))
}

fn path_of(method: &str) -> String {
    let service = descriptors().services().find(|service| service.methods().any(|rpc| rpc.name() == method));
    format!("/{}/{method}", service.unwrap().full_name())
}

#[test]
fn every_unary_rpc_answers_as_it_does_over_grpc() {
    let [over_grpc, over_http] = [(); 2].map(|()| demo(&[]));
    let rpcs = descriptors().services().flat_map(|service| service.methods().collect::<Vec<_>>());
    for rpc in rpcs.filter(|rpc| !rpc.is_server_streaming()) {
        let page = over_http.post(&path_of(rpc.name()), json!({}));
        match over_grpc.call(rpc.name(), json!({})) {
            Ok(reply) => assert_eq!((page.status, page.json()), (200, reply)),
            Err(status) => assert_eq!(
                [&page.json()["code"], &page.json()["message"]],
                [&json!(status.code() as i32), &json!(status.message())]
            ),
        }
    }

    let play = |call: &dyn Fn(&str, Value) -> Value| {
        let mut game = Game::new("w", true);
        (0..30).for_each(|_| game.take_a_turn(&call));
        game.finish(&call);
        game.transcript
    };
    assert_eq!(
        play(&|method, request| over_http.post(&path_of(method), request).json()),
        play(&|method, request| over_grpc.call(method, request).unwrap())
    );
}

#[test]
fn an_error_is_a_google_rpc_status() {
    let page = demo(&[]).post(RESOLVE, json!({"npc_id": "bran"}));
    assert_eq!((page.refusal().as_str(), &page.json()["code"]), ("404 NPC_NOT_FOUND", &json!(5)));
    assert_eq!(page.json()["details"][0]["@type"], "type.googleapis.com/google.rpc.ErrorInfo");
    assert!(page.text().contains("brann"));
}

#[test]
fn a_body_as_clients_really_send_it_is_understood_and_a_bad_one_is_placed() {
    let server = demo(&[]);
    let send = |body: &[u8]| server.http("POST", RESOLVE, &[("content-type", "Application/JSON; charset=utf-8")], body);
    for body in [
        "\u{feff}{\"npcId\": \"brann\", \"time\": \"32400\"}\r\n",
        r#"{"npc_id": "brann", "time": 32400.0, "facts": null}"#,
    ] {
        assert_eq!(send(body.as_bytes()).json()["block"]["id"], "work", "{body}");
    }
    assert_eq!(server.http("POST", &path_of("ListWorlds"), &[JSON], "").json(), json!({}));
    let (deep, long_key) = ("[".repeat(100_000), format!("{{\"{}\": 1}}", "é".repeat(100_000)));
    for (body, words) in [
        (&b"{\n \"npc\": 1}"[..], "'npc' at line 2"),
        (br#"{"time": 1.5}"#, "line 1 column 12, in `time`"),
        (br#"{"facts": {"weather": true}}"#, "in `facts.weather`"),
        (br#"{"time": "99999999999999999999"}"#, "line 1 column"),
        (br#"{"npcId": "brann"} {}"#, "trailing"),
        (b"{\"npcId\": \"\xff\"}", "line 1 column"),
        (deep.as_bytes(), "no ResolveActivityRequest"),
        (long_key.as_bytes(), "line 1 column"),
    ] {
        let page = send(body);
        assert_eq!(page.refusal(), "400 JSON_INVALID");
        assert!(page.text().contains(words) && page.body.len() < 1000, "{}", page.text());
    }
    assert_eq!(server.post(RESOLVE, json!({"npcId": "x".repeat(5 << 20)})).refusal(), "400 REQUEST_TOO_LARGE");
    assert_eq!(send(format!("[{}0]", "0,".repeat(500_000)).as_bytes()).refusal(), "400 REQUEST_TOO_LARGE");
    assert_eq!(server.post(RESOLVE, json!({"npcId": "\",".repeat(600_000)})).status, 404);
    assert_eq!(send(&vec![b' '; (16 << 20) + 1]).refusal(), "400 REQUEST_TOO_LARGE");
}

#[test]
fn a_packed_request_means_the_same_and_is_held_to_the_same_limit() {
    let (server, request) = (demo(&[]), json!({"npcId": "brann", "time": 32400}));
    let gzip = |text: &[u8]| {
        let mut packed = Vec::new();
        std::io::Read::read_to_end(&mut flate2::read::GzEncoder::new(text, Default::default()), &mut packed).unwrap();
        packed
    };
    let send = |encoding, body: &[u8]| server.http("POST", RESOLVE, &[JSON, ("content-encoding", encoding)], body);
    let (plain, packed) = (server.resolve(request.clone()), gzip(request.to_string().as_bytes()));
    assert_eq!(server.call_with_gzip("ResolveActivity", request.clone()).unwrap(), plain);
    assert_eq!(send("gzip", &packed).json(), plain);
    assert_eq!(send("UTF-8", request.to_string().as_bytes()).json(), plain);
    assert_eq!(send("gzip", &packed[..20]).refusal(), "400 BODY_INCOMPLETE");
    assert_eq!(send("br", &packed).refusal(), "501 ENCODING_UNSUPPORTED");
    assert_eq!(send("gzip", &gzip(&vec![b' '; 17 << 20])).refusal(), "400 REQUEST_TOO_LARGE");
    let too_large = server.call_with_gzip("ResolveActivity", json!({"npcId": "x".repeat(5 << 20)}));
    assert_eq!(refusal(too_large), (tonic::Code::OutOfRange, "REQUEST_TOO_LARGE".into()));
}

#[test]
fn a_wrong_path_or_method_says_what_to_do() {
    let server = demo(&[]);
    let misplaced = server.post("/townclock.v1.ScheduleService/Advance", json!({}));
    assert!(misplaced.status == 404 && misplaced.text().contains("WorldService/Advance"));
    assert_eq!(server.post(&path_of("WatchCommands"), json!({})).refusal(), "501 STREAM_UNSUPPORTED");
    assert_eq!(server.get(RESOLVE).refusal(), "405 METHOD_NOT_ALLOWED");
    assert_eq!(server.get("/console/../Cargo.toml").refusal(), "404 PATH_NOT_FOUND");
}

#[test]
fn grpc_web_carries_calls_and_errors() {
    let server = demo(&[]);
    let kind = |name: &str| descriptors().get_message_by_name(&format!("townclock.v1.ResolveActivity{name}")).unwrap();
    let send = |npc: &str| {
        let bytes = DynamicMessage::deserialize(kind("Request"), json!({"npcId": npc})).unwrap().encode_to_vec();
        server.http(
            "POST",
            RESOLVE,
            &[("content-type", "application/grpc-web+proto")],
            [&[0, 0, 0, 0, bytes.len() as u8], &bytes[..]].concat(),
        )
    };
    let body = send("brann").body;
    let (message, trailers) = body[5..].split_at(u32::from_be_bytes(body[1..5].try_into().unwrap()) as usize);
    let reply = serde_json::to_value(DynamicMessage::decode(kind("Response"), message).unwrap()).unwrap();
    assert_eq!(reply, server.resolve(json!({"npcId": "brann"})));
    assert!(String::from_utf8_lossy(trailers).contains("grpc-status:0"));
    assert_eq!(send("nobody").header("grpc-status"), "5");
}

#[test]
fn grpc_web_carries_a_stream_as_text() {
    use base64::prelude::*;
    let server = demo(&[]);
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    server.call("Advance", json!({"worldId": "w", "inputs": [{"embody": {"npcId": "brann"}}]})).unwrap();
    let text = [("content-type", "application/grpc-web-text"), ("accept", "application/grpc-web-text")];
    let body = std::thread::scope(|scope| {
        let stream = scope.spawn(|| {
            server.http("POST", &path_of("WatchCommands"), &text, BASE64_STANDARD.encode(b"\0\0\0\0\x03\x0a\x01w"))
        });
        eventually(|| server.get("/metrics").text().contains(r#"method="WatchCommands",protocol="grpc_web""#));
        std::thread::sleep(std::time::Duration::from_millis(500));
        server.call("DeleteWorld", json!({"worldId": "w"})).unwrap();
        stream.join().unwrap().body
    });
    let frames: Vec<u8> = body.chunks(4).flat_map(|quad| BASE64_STANDARD.decode(quad).unwrap()).collect();
    assert!(["brann", "cottage", "grpc-status:5"].iter().all(|word| String::from_utf8_lossy(&frames).contains(word)));
}

#[test]
fn a_page_of_another_site_cannot_drive_the_server() {
    let server = demo(&[]);
    let create = |headers: &[(&str, &str)]| server.http("POST", CREATE, headers, r#"{"worldId": "w"}"#);
    for media_type in [
        "text/plain",
        "text/plain; application/json",
        "application/x-www-form-urlencoded",
        "multipart/form-data",
        "application/grpc",
    ] {
        assert_eq!(create(&[("content-type", media_type)]).refusal(), "415 CONTENT_TYPE_UNSUPPORTED");
    }
    assert_eq!(create(&[]).status, 415);
    for origin in ["https://other.example", "null", "http://127.0.0.1:1"] {
        for page in [create(&[JSON, ("origin", origin)]), server.http("OPTIONS", CREATE, &[("origin", origin)], [])] {
            assert_eq!(
                (page.refusal().as_str(), page.header("access-control-allow-origin")),
                ("403 ORIGIN_NOT_ALLOWED", "")
            );
        }
    }
    // A site that has pointed its own name at this machine.
    for host in ["other.example", "localhost.other.example", "127.0.0.1.other.example:80"] {
        assert_eq!(
            create(&[JSON, ("host", host), ("origin", &format!("http://{host}"))]).refusal(),
            "403 HOST_NOT_ALLOWED"
        );
        assert_eq!(server.http("GET", "/metrics", &[("host", host)], []).status, 403);
    }
    assert_eq!(server.call("ListWorlds", json!({})).unwrap(), json!({}));
    assert_eq!(create(&[JSON, ("host", "localhost:9"), ("origin", "http://localhost:9")]).status, 200);
}

#[test]
fn named_origins_and_hosts_are_let_in() {
    let server = demo(&["--allow-origin", "HTTPS://Game.example:443/", "--allow-host", "town.example"]);
    let origin = ("origin", "https://game.example");
    let preflight = server.http("OPTIONS", CREATE, &[origin], []);
    assert!(preflight.status == 204 && preflight.header("access-control-allow-headers").contains("content-type"));
    let error = server.http("POST", CREATE, &[JSON, origin, ("host", "Town.example:80")], "{}");
    assert_eq!((error.status, error.header("access-control-allow-origin")), (400, origin.1));
    assert_eq!(server.http("POST", CREATE, &[JSON, ("origin", "http://game.example")], "{}").status, 403);
    for origin in ["*", "game.example", "https://game.example/play"] {
        Project::new(&[])
            .run(&format!("serve --demo --allow-origin {origin}"))
            .expect(2, "write it like https://game.example");
    }
}
