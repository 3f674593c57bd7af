//! Tokens, roles, TLS and limits.

use serde_json::{Value, json};
use tonic::Code;
use tonic::transport::{Certificate, Channel, ClientTlsConfig};
use tonic_health::pb::health_client::HealthClient;

use crate::support::*;

/// Every RPC of every service must be here.
const NEEDS: [(&str, &str); 3] = [
    (
        "read",
        "ResolveActivity BatchResolveActivity GetTimeline Steer GetEntity ListEntities GetWorld ListWorlds ReadCommands WatchCommands GetNpc ListNpcs ListClaims ListPositions ListLocations Forecast",
    ),
    ("play", "CreateWorld DeleteWorld Advance Jump SaveWorld LoadWorld"),
    ("edit", "PutEntity DeleteEntity"),
];

#[test]
fn every_rpc_is_refused_without_its_role() {
    let project = Project::new(&[]);
    project.write("tokens", "\u{feff}# for the tools\r\nread read-0123456789abc\r\nEdit  edit-0123456789abc\r\n");
    let mut command = project.command(&["serve", "--demo", "--tokens-file", "tokens"]);
    command.env("TOWNCLOCK_TOKENS", "play play-0123456789abc; play, edit both-0123456789abc");
    let mut server = Server::start(command);
    for rpc in descriptors().services().flat_map(|service| service.methods().collect::<Vec<_>>()) {
        let (needed, _) = NEEDS
            .iter()
            .find(|(_, rpcs)| rpcs.split(' ').any(|it| it == rpc.name()))
            .unwrap_or_else(|| panic!("{} has no role", rpc.name()));
        for held in ["", "wrong", "read", "play", "edit", "both"] {
            server.token = (!held.is_empty()).then(|| format!("{held}-0123456789abc"));
            let code = server.stream(rpc.name(), json!({})).err().map(|status| status.code());
            let expected = match held {
                "" | "wrong" => Some(Code::Unauthenticated),
                _ => (![held, "read"].contains(needed) && held != "both").then_some(Code::PermissionDenied),
            };
            let refusal = code.filter(|code| [Code::Unauthenticated, Code::PermissionDenied].contains(code));
            assert_eq!(refusal, expected, "{} as {held}", rpc.name());
            let path = format!("/{}/{}", rpc.parent_service().full_name(), rpc.name());
            let over_the_web = server.http("POST", &path, &[("content-type", "application/grpc-web")], [0; 5]);
            let mut codes = vec![over_the_web.header("grpc-status").parse().unwrap_or(0)];
            codes.extend(
                (!rpc.is_server_streaming())
                    .then(|| server.post(&path, json!({})).json()["code"].as_i64().unwrap_or(0)),
            );
            for code in codes.into_iter().map(|code| Code::from(code as i32)) {
                assert_eq!(
                    [Code::Unauthenticated, Code::PermissionDenied].into_iter().find(|it| *it == code),
                    expected,
                    "{path} as {held}"
                );
            }
        }
    }
    for (token, status) in [(None, 401), (Some("read-0123456789abc".to_owned()), 200)] {
        server.token = token;
        assert_eq!([server.get("/metrics").status, server.post("/console/api/scene", json!({})).status], [status; 2]);
        assert_eq!(["/", "/livez", "/readyz"].map(|path| server.get(path).status), [200; 3]);
    }
    server.token = None;
    let health = server
        .runtime
        .block_on(HealthClient::new(server.channel.clone()).check(tonic_health::pb::HealthCheckRequest::default()));
    assert!(health.is_ok());
}

#[test]
fn a_server_is_open_to_a_network_only_when_told_and_never_shows_a_token() {
    let project = Project::new(&[]);
    project.run("serve --demo --listen 0.0.0.0:0").expect(2, "--allow-unauthenticated");
    for (text, words) in [
        ("hush-0123456789abc play", "line 1: the roles come first"),
        ("\nplay hush", "line 2: a token is 16"),
        ("# hush", "no token"),
    ] {
        project.write("tokens", text);
        let run = project.run("serve --demo --listen 127.0.0.1:0 --tokens-file tokens").expect(2, words);
        assert!(!run.stderr.contains("hush"));
    }

    let mut command = project.command(&["serve", "--demo", "--log", "trace"]);
    command
        .env("TOWNCLOCK_TOKENS", "read hush-0123456789abc")
        .stderr(std::fs::File::create(project.path("log")).unwrap());
    let mut server = Server::start(command);
    for token in ["hush-0123456789abc", "hush-but-wrong"] {
        server.token = Some(token.to_owned());
        assert_eq!(server.call("ListWorlds", json!({})).is_ok(), token.ends_with("abc"));
    }
    let log = String::from_utf8(project.read("log")).unwrap();
    assert!(log.contains("TRACE") && !log.contains("hush"));
}

#[test]
fn with_a_certificate_it_speaks_tls_and_nothing_else() {
    let project = Project::new(&[]);
    let [own, other] = [(); 2].map(|()| rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
    project.write("cert.pem", own.cert.pem());
    project.write("key.pem", other.signing_key.serialize_pem());
    let arguments = ["serve", "--demo", "--tls-cert", "cert.pem", "--tls-key", "key.pem"];
    project
        .run(&format!("{} --listen 127.0.0.1:0", arguments.join(" ")))
        .expect(2, "cannot use the certificate cert.pem");

    project.write("key.pem", own.signing_key.serialize_pem());
    let mut server = Server::start(project.command(&arguments));
    assert!(server.call("ListWorlds", json!({})).is_err());
    let tls = ClientTlsConfig::new().domain_name("localhost").ca_certificate(Certificate::from_pem(own.cert.pem()));
    let endpoint = Channel::from_shared(format!("https://{}", server.address)).unwrap().tls_config(tls).unwrap();
    server.channel = server.runtime.block_on(endpoint.connect()).unwrap();
    assert_eq!(server.call("ListWorlds", json!({})).unwrap(), json!({}));

    let roots =
        ureq::tls::RootCerts::new_with_certs(&[ureq::tls::Certificate::from_pem(own.cert.pem().as_bytes()).unwrap()]);
    let config =
        ureq::Agent::config_builder().proxy(None).tls_config(ureq::tls::TlsConfig::builder().root_certs(roots).build());
    let url = format!("https://{}/readyz", server.address.replace("127.0.0.1", "localhost"));
    assert_eq!(config.build().new_agent().get(url).call().unwrap().status(), 200);
}

#[test]
fn past_a_limit_the_refusal_names_it() {
    let project = Project::new(&[]);
    for (flag, most) in [("--max-worlds", "2"), ("--max-npcs", "45")] {
        let server = Server::start(project.command(&["serve", "--demo", "--max-streams", "1", flag, most]));
        let create = |id| server.call("CreateWorld", json!({"worldId": id}));
        assert!(create("a").and(create("b")).is_ok() && create("c").unwrap_err().message().contains(flag));
        server.call("DeleteWorld", json!({"worldId": "b"})).and(create("c")).unwrap();

        let watch = || server.stream("WatchCommands", json!({"worldId": "a"}));
        let open = watch().unwrap();
        assert!(
            watch().is_err_and(|it| it.code() == Code::ResourceExhausted && it.message().contains("--max-streams"))
        );
        drop(open);
        eventually(|| watch().is_ok());
    }
}

#[test]
fn extreme_numbers_and_long_texts_are_refused_and_never_wrapped() {
    let server = Server::start(Project::new(&[]).command(&["serve", "--demo"]));
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let outcome = |input: Value| {
        server.call("Advance", json!({"worldId": "w", "inputs": [input]})).unwrap()["results"][0]["outcome"].take()
    };
    for time in [i64::MIN, i64::MAX].map(|it| it.to_string()) {
        for (method, request) in [
            ("CreateWorld", json!({"worldId": "x", "time": time})),
            ("CreateWorld", json!({"worldId": "x", "orderGraceSeconds": time})),
            ("Jump", json!({"worldId": "w", "time": time})),
            ("Advance", json!({"worldId": "w", "toTime": time})),
            ("Advance", json!({"worldId": "w", "inputs": [{"at": time, "resync": {}}]})),
            ("ResolveActivity", json!({"npcId": "brann", "time": time})),
        ] {
            assert_eq!(refusal(server.call(method, request)).0, Code::InvalidArgument, "{method}");
        }
        assert_eq!(
            outcome(json!({"setFact": {"factId": "river_high", "value": "true", "until": time}})),
            "INPUT_OUTCOME_REJECTED"
        );
        assert_eq!(
            outcome(json!({"interrupt": {"interruptId": "i", "npcIds": ["brann"], "deadline": time}})),
            "INPUT_OUTCOME_REJECTED"
        );
    }
    for number in ["NaN", "Infinity"] {
        assert_eq!(outcome(json!({"moved": {"npcId": "brann", "position": {"x": number}}})), "INPUT_OUTCOME_REJECTED");
        assert_eq!(
            refusal(server.call("ResolveActivity", json!({"npcId": "brann", "speed": number}))).0,
            Code::InvalidArgument
        );
    }
    assert_eq!(
        outcome(json!({"claimSlot": {"playerId": "p".repeat(2000), "itemId": "anvil"}})),
        "INPUT_OUTCOME_REJECTED"
    );
    let nested = json!({"kind": "ENTITY_KIND_NPC", "json": format!("{{\"id\": \"a\", \"meta\": {}{}}}", "[".repeat(500), "]".repeat(500))});
    assert_eq!(refusal(server.call("PutEntity", nested)).1, "CONTENT_INVALID");
    assert_eq!(outcome(json!({"addItem": {"itemJson": "[".repeat(60_000)}})), "INPUT_OUTCOME_REJECTED");
}
