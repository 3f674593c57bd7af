//! Whatever befalls a replica or the database, games that retry end where they would have on SQLite with no trouble at all.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use rustix::process::{Signal, kill_process};
use serde_json::{Value, json};
use tonic::Code;

use super::*;

const WORLDS: usize = 100;
const PLAYERS: usize = 10;
/// The database itself notes who wrote each record, and whose the world was at that moment.
const AUDIT: &str = "
    CREATE TABLE audit (id serial, epoch bigint, position bigint, writer text, owner text);
    CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO audit (epoch, position, writer, owner) VALUES (NEW.epoch, NEW.position, current_setting('application_name'),
            (SELECT 'townclock ' || owner FROM leases JOIN worlds ON id = world WHERE epoch = NEW.epoch));
        RETURN NEW;
    END $$;
    CREATE TRIGGER audit BEFORE INSERT ON journal FOR EACH ROW EXECUTE FUNCTION audit()";

struct Scene<'a> {
    postgres: &'a Postgres,
    replicas: &'a [Server; 3],
    turns: &'a [AtomicUsize],
}

impl Scene<'_> {
    fn wait_until_every_world_has_played_on(&self) {
        let before: Vec<usize> = self.turns.iter().map(|it| it.load(Relaxed)).collect();
        self.turns.iter().zip(before).for_each(|(turns, before)| eventually(|| turns.load(Relaxed) >= before + 2));
    }

    fn leases_of_the_first(&self) -> usize {
        self.postgres
            .sql(&format!("SELECT count(*) FROM leases WHERE address = '{}'", self.replicas[0].address))
            .parse()
            .unwrap()
    }
}

fn play_through(trouble: impl FnOnce(&Scene)) {
    let postgres = Postgres::new();
    let replicas = replicas::<3>(&postgres, &[]).map(|it| it.with_a_timeout(Duration::from_secs(5)));
    postgres.sql(AUDIT);
    let (is_over, failures, next) = (AtomicBool::new(false), AtomicUsize::new(0), AtomicUsize::new(0));
    let (turns, is_shunned) = ([const { AtomicUsize::new(0) }; WORLDS], [const { AtomicBool::new(false) }; 3]);
    // Like a load balancer, it gives each call to the next replica, and tries one that has not answered only now and then.
    let call = |method: &str, request: Value| loop {
        let count = next.fetch_add(1, Relaxed);
        if is_shunned[count % 3].load(Relaxed) && count % 700 != 0 {
            continue;
        }
        let reply = replicas[count % 3].call(method, request.clone());
        is_shunned[count % 3].store(reply.as_ref().is_err_and(|it| it.details().is_empty()), Relaxed);
        match reply {
            Ok(reply) => break reply,
            Err(status) if is_worth_a_retry(&status) => assert!(failures.fetch_add(1, Relaxed) < 50_000, "{status}"),
            Err(status) => panic!("{method}: {status}"),
        }
        std::thread::sleep(Duration::from_millis(50));
    };
    let mut all: Vec<_> = (0..WORLDS).map(|it| (it, Game::new(&format!("w{it}"), true))).collect();
    all.iter_mut().skip(PLAYERS).for_each(|(_, game)| game.padding = 0);
    // Some are far enough ahead to be saving, jumping and loading when the trouble comes.
    for ((_, game), turns) in all.iter_mut().zip([5, 12, 13, 20, 21]) {
        (0..turns).for_each(|_| game.take_a_turn(&call));
    }
    let play = |games: &mut [(usize, Game)]| {
        while !is_over.load(Relaxed) {
            for (index, game) in games.iter_mut() {
                game.take_a_turn(&call);
                turns[*index].fetch_add(1, Relaxed);
            }
        }
        games.iter_mut().for_each(|(_, game)| game.finish(&call));
    };
    std::thread::scope(|scope| {
        all.chunks_mut(WORLDS / PLAYERS).for_each(|games| _ = scope.spawn(move || play(games)));
        let scene = Scene { postgres: &postgres, replicas: &replicas, turns: &turns };
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            scene.wait_until_every_world_has_played_on();
            assert!(scene.leases_of_the_first() > 10);
            trouble(&scene);
            scene.wait_until_every_world_has_played_on();
        }));
        is_over.store(true, Relaxed);
        outcome.unwrap();
    });
    assert!(failures.into_inner() > 0);
    assert_eq!(postgres.sql("SELECT count(*) > 400, bool_and(writer IS NOT DISTINCT FROM owner), count(*) = count(DISTINCT (epoch, position)) FROM audit"), "t|t|t");
    assert_same_as_an_untroubled_run(all.into_iter().map(|(_, game)| game).collect());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_replica_is_killed() {
    play_through(|scene| kill_process(scene.replicas[0].pid(), Signal::KILL).unwrap());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_replica_freezes_past_its_lease_and_wakes() {
    play_through(|scene| {
        kill_process(scene.replicas[0].pid(), Signal::STOP).unwrap();
        scene.wait_until_every_world_has_played_on();
        let left = scene.leases_of_the_first();
        kill_process(scene.replicas[0].pid(), Signal::CONT).unwrap();
        assert_eq!(left, 0);
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_database_crashes_and_comes_back() {
    play_through(|scene| {
        scene.postgres.crash();
        for replica in scene.replicas {
            eventually(|| replica.get("/readyz").status == 503);
            assert_eq!(replica.get("/livez").status, 200);
            for (method, request) in [
                ("GetWorld", json!({"worldId": "w1"})),
                ("CreateWorld", json!({"worldId": "x"})),
                ("ListWorlds", json!({})),
            ] {
                eventually(|| replica.call(method, request.clone()).is_err_and(|it| it.code() == Code::Unavailable));
            }
        }
        scene.postgres.start();
        scene.replicas.iter().for_each(|replica| eventually(|| replica.get("/readyz").status == 200));
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_commit_whose_answer_is_lost_is_applied_once() {
    let postgres = Postgres::new();
    let [replica] = replicas(&postgres, &["--lease-seconds", "3600"]);
    let mut game = Game::new("w", false);
    let call = |method: &str, request| replica.call(method, request).unwrap();
    game.take_a_turn(&call);
    // With a standby that never answers, a commit is stored and then waits.
    let wait_for = |standby| ["ALTER SYSTEM SET synchronous_standby_names = '", standby, "'"].concat();
    let set = |sql: String| [sql, "SELECT pg_reload_conf()".to_owned()].map(|it| postgres.sql(&it));
    let waiting = "FROM pg_stat_activity WHERE wait_event = 'SyncRep' AND application_name LIKE 'townclock %'";
    game.take_a_turn(&|method, request: Value| {
        if request["inputs"][0].is_object() {
            // The quiet call before it must be stored first, or that commit would be the one to wait.
            let time_in = |reply: Value, pointer| reply.pointer(pointer).cloned();
            let now = time_in(call("GetWorld", json!({"worldId": "w"})), "/world/time");
            eventually(|| time_in(call("ListWorlds", json!({})), "/worlds/0/time") == now);
            set(wait_for("absent"));
            std::thread::sleep(Duration::from_secs(2));
            std::thread::scope(|scope| {
                let lost = scope.spawn(|| replica.call(method, request.clone()));
                eventually(|| postgres.sql(&format!("SELECT pg_terminate_backend(pid) {waiting}")) == "t");
                assert_eq!(refusal(lost.join().unwrap()), (Code::Unavailable, "STORAGE_UNAVAILABLE".into()));
            });
            set(wait_for(""));
            assert_eq!(call("GetWorld", json!({"worldId": "w"}))["world"]["time"], request["toTime"].to_string());
        }
        call(method, request)
    });
    game.finish(&call);
    assert_same_as_an_untroubled_run(vec![game]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_owner_that_is_cut_off_from_the_database_is_left_behind() {
    let postgres = Postgres::new();
    postgres.sql(&format!("CREATE ROLE unlucky LOGIN SUPERUSER PASSWORD '{}'", crate::support::postgres::PASSWORD));
    let ([heir, bystander], mut unlucky) = (replicas(&postgres, &[]), command(&postgres, &[]));
    unlucky.env("TOWNCLOCK_DB", postgres.url().replace("//town:", "//unlucky:"));
    let (owner, world) = (Server::start(unlucky), json!({"worldId": "w"}));
    owner.call("CreateWorld", world.clone()).unwrap();
    bystander.call("GetWorld", world.clone()).unwrap();
    let mut next = owner.stream("WatchCommands", world.clone()).unwrap();

    postgres.sql("ALTER ROLE unlucky NOLOGIN");
    postgres.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'unlucky'");
    assert_eq!(next().unwrap_err().code(), Code::Unavailable);
    for replica in [heir, bystander].iter() {
        eventually(|| replica.call("Jump", world.clone()).is_ok());
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_short_outage_keeps_reads_and_the_clock_and_lost_records_leave_no_hole() {
    let postgres = Postgres::new();
    let [replica] = replicas(&postgres, &["--lease-seconds", "3600"]);
    let time = || replica.call("GetWorld", json!({"worldId": "w"})).map(|reply| number(&reply["world"]["time"]));
    let with_an_input =
        |time: i64| replica.call("Advance", json!({"worldId": "w", "toTime": time, "inputs": [{"resync": {}}]}));
    replica.call("CreateWorld", json!({"worldId": "w"})).unwrap();
    postgres.crash();
    replica.call("Advance", json!({"worldId": "w", "toTime": 3000})).unwrap();
    eventually(|| !replica.get("/metrics").text().contains("commit_failures_total 0"));
    assert_eq!((time().unwrap(), with_an_input(3001).unwrap_err().code()), (3000, Code::Unavailable));
    postgres.start();
    eventually(|| postgres.sql("SELECT count(*) FROM journal") == "1");
    assert_eq!(time().unwrap(), 3000);

    with_an_input(4000).unwrap();
    postgres.sql("DELETE FROM journal WHERE position > 1");
    assert_eq!(with_an_input(5000).unwrap_err().code(), Code::Unavailable);
    assert_eq!(time().unwrap(), 3000);
}
