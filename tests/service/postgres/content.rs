//! Publishing and editing content, and what is said about the database.

use serde_json::json;

use super::*;
use crate::support::postgres::PASSWORD;

#[test]
#[ignore = "needs PostgreSQL"]
fn every_replica_picks_up_what_is_published_or_written() {
    let (postgres, project) = (Postgres::new(), Project::new(&[("1_smith.json", SMITH)]));
    let run = |arguments: &str| project.run(&arguments.replace("URL", &postgres.url()));
    run("serve --db URL --listen 127.0.0.1:0").expect(2, "run `townclock publish`");
    run("publish seeds --to URL").expect(0, "is now at revision 1");
    run("publish seeds --to URL").expect(0, "is up to date at revision 1");
    let [one, two] = [(); 2].map(|()| Server::start(project.command(&["serve", "--db", &postgres.url()])));
    one.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    let all_reach = |revision: &str| {
        for replica in [&one, &two] {
            eventually(|| {
                replica.call("GetTimeline", json!({"npcId": "brann", "endTime": 1})).unwrap()["contentRevision"]
                    == revision
            });
        }
        assert_eq!(two.call("Advance", json!({"worldId": "w"})).unwrap()["contentRevision"], revision);
    };

    project.seed("more.csv", "npc,start,end,activity,location\nbo,00:00,24:00,idle,froge\n");
    run("publish seeds --to URL").expect(1, "more.csv:2");
    project.seed("more.csv", "npc,start,end,activity,location\nbo,00:00,24:00,idle,forge\n");
    run("publish seeds --to URL").expect(0, "revision 2");
    all_reach("2");

    let put = |id: &str| json!({"kind": "ENTITY_KIND_SCHEDULE", "requestId": id, "createOnly": true, "json": json!({"id": id, "blocks": [{"start": "00:00", "end": "24:00", "activity": "idle", "location": "forge"}]}).to_string()});
    let replies = std::thread::scope(|scope| {
        [(&one, "a"), (&two, "a"), (&one, "b"), (&two, "c")]
            .map(|(replica, id)| scope.spawn(move || replica.call("PutEntity", put(id))))
            .map(|it| it.join().unwrap().unwrap())
    });
    assert_eq!(replies[0], replies[1]);
    all_reach("5");
    one.call("Advance", json!({"worldId": "w", "inputs": [{"assignSchedule": {"npcId": "bo", "scheduleId": "a"}}]}))
        .unwrap();
    let delete = |id| two.call("DeleteEntity", json!({"kind": "ENTITY_KIND_SCHEDULE", "id": id}));
    assert_eq!(refusal(delete("a")).1, "ENTITY_IN_USE");
    delete("b").unwrap();

    run("serve --demo --db URL --listen 127.0.0.1:0").expect(2, "has other content");
    run("export URL").expect(0, r#""id": "c""#);
    run("publish seeds --to URL").expect(2, "--overwrite");
    let restarted = Server::start(project.command(&["serve", "--db", &postgres.url(), "--seeds", "seeds"]));
    restarted.call("GetEntity", json!({"kind": "ENTITY_KIND_SCHEDULE", "id": "c"})).unwrap();
    // The replicas see the revision's number, and for a while cannot read it.
    postgres.sql("INSERT INTO content_revisions SELECT 7, checksum, now(), TRUE, 'unreadable' FROM content_revisions WHERE id = 6");
    std::thread::sleep(std::time::Duration::from_secs(1));
    postgres.sql(
        "UPDATE content_revisions SET document = (SELECT document FROM content_revisions WHERE id = 6) WHERE id = 7",
    );
    all_reach("7");
    run("publish seeds --to URL --overwrite").expect(0, "revision 8");
    all_reach("8");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_database_is_verified_and_its_password_is_never_shown() {
    let (postgres, project) = (Postgres::new(), Project::new(&[("1_smith.json", SMITH)]));
    let mut serve = command(&postgres, &["--log", "trace"]);
    serve.stderr(std::fs::File::create(project.path("log")).unwrap());
    let server = Server::start(serve);
    server.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    assert_eq!(postgres.sql("SELECT bool_and(ssl) FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name LIKE 'townclock%'"), "t");

    let url = postgres.url();
    let mut shown = String::from_utf8(command(&postgres, &["--help"]).output().unwrap().stdout).unwrap();
    for (arguments, code, words) in [
        (format!("check {url}"), 0, "postgres://localhost"),
        (format!("check {url} --format junit"), 0, "postgres://localhost"),
        (format!("check {url} --contract request"), 2, "error"),
        (format!("check {}", url.split('&').next().unwrap()), 2, "certificate"),
        (format!("check {}", url.replace("localhost", "127.0.0.1")), 2, "certificate"),
        (format!("publish seeds --to {}", url.replace("@", "x@")), 2, "password authentication failed"),
        (format!("publish seeds --to {}", url.replace("@", "/@")), 2, "percent-encoded"),
        (format!("publish seeds {url}"), 2, "unexpected argument"),
        (format!("serve --db {url} --no-sync --listen 127.0.0.1:0"), 2, "--no-sync is for SQLite"),
        (
            format!("check {}", url.replace("sslmode", "ssl_mode")),
            2,
            "parameter `ssl_mode` of its URL is not known; did you mean `sslmode`?",
        ),
        (format!("check {url}&pasword={PASSWORD}"), 2, "`pasword`"),
        (format!("check {url}&password=a&{PASSWORD}"), 2, "parameter 4"),
        (format!("migrate --db {url}"), 2, "townclock publish"),
        (format!("migrate status --db {url}"), 2, "townclock publish"),
        (format!("backup --db {url} copy"), 2, "pg_dump"),
        (format!("serve --db {url} --seeds seeds --watch --listen 127.0.0.1:0"), 2, "townclock publish"),
        (format!("serve --db {url} --listen 127.0.0.1:0 --advertise 0.0.0.0"), 2, "give --advertise"),
    ] {
        let run = project.run(&arguments).expect(code, words);
        shown += &(run.stdout + &run.stderr);
    }
    postgres.sql("UPDATE townclock_migrations SET checksum = 'other'");
    project.run(&format!("publish seeds --to {url}")).expect(2, "has been modified");
    postgres.sql("INSERT INTO townclock_migrations SELECT 999, description, installed_on, success, checksum, 0 FROM townclock_migrations LIMIT 1");
    project.run(&format!("publish seeds --to {url}")).expect(2, "a newer townclock wrote it");

    postgres.crash();
    shown += server.call("Jump", json!({"worldId": "w"})).unwrap_err().message();
    eventually(|| String::from_utf8_lossy(&project.read("log")).contains("no lease can be renewed"));
    assert!(!(shown + &String::from_utf8_lossy(&project.read("log"))).contains(PASSWORD));
}
