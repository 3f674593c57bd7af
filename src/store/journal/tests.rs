//! One suite for both databases.

#[cfg(unix)]
#[path = "../../../tests/service/support/postgres.rs"]
mod real;

use std::collections::BTreeSet;
use std::time::Duration;

use super::{Batch, Change, Contact, Holder, Journal, WorldRow, Writer};
use crate::check::Depth;
use crate::content::document::Section;
use crate::project::{Edit, Seeds};
use crate::source::Source;
use crate::store::{self, Database, Edited, Receipt, Replay, Store, Unless, migrate};

const TERM: Duration = Duration::from_secs(600);

macro_rules! on_both {
    ($($test:ident),*) => {
        mod sqlite {
            $(#[tokio::test]
            async fn $test() {
                let folder = tempfile::tempdir().unwrap();
                super::$test(&folder.path().join("town.db").into()).await;
            })*
        }

        #[cfg(unix)]
        mod postgres {
            $(#[tokio::test]
            #[ignore = "needs PostgreSQL"]
            async fn $test() {
                let postgres = super::real::Postgres::new();
                super::$test(&std::path::PathBuf::from(postgres.url()).into()).await;
            })*
        }
    };
}

on_both!(
    a_world_reads_back_as_it_was_committed,
    a_snapshot_trims_and_a_late_one_does_nothing,
    a_commit_is_all_or_nothing,
    a_new_epoch_or_a_deletion_leaves_nothing_behind,
    numbers_never_repeat,
    the_last_64_receipts_are_kept,
    an_edit_is_a_revision_unless_it_is_overtaken
);

async fn open(database: &Database, world: &str) -> (Journal, Writer) {
    let journal = Journal::open(database, true).await.unwrap();
    let fence = match journal.leases(Contact::default(), TERM).unwrap() {
        Some(leases) => leases.take(world).await.unwrap().unwrap(),
        None => 0,
    };
    (journal, Writer { world: world.to_owned(), fence })
}

fn row(epoch: i64, snapshot: i64, position: i64) -> WorldRow {
    WorldRow { epoch, is_pinned: true, snapshot, revision: 3, position }
}

async fn begin(journal: &Journal, writer: &Writer, epoch: i64, bytes: &[u8]) {
    journal.commit_with_snapshot(writer, epoch, bytes, vec![Change::Begin(row(epoch, epoch, 0))]).await.unwrap();
}

fn call(epoch: i64, position: i64) -> Vec<Change> {
    let batch = Batch { first_sequence: position as u64, count: 1, bytes: vec![0, position as u8] };
    vec![Change::Record { epoch, position, revision: 4, bytes: vec![position as u8] }, Change::Commands(epoch, batch)]
}

async fn count(journal: &Journal, sql: &'static str) -> i64 {
    journal.sweep().await.unwrap();
    journal.reader.lock().await.db().unwrap().number(sql, &[]).await.unwrap()
}

async fn a_world_reads_back_as_it_was_committed(database: &Database) {
    let (name, snapshot) = ("Älder's; --", Vec::from_iter((0..700_000_u32).map(|it| (it % 251) as u8)));
    let (journal, writer) = open(database, name).await;
    begin(&journal, &writer, 10, &snapshot).await;
    let (first, second) = tokio::join!(journal.commit(&writer, call(10, 1)), journal.commit(&writer, call(10, 2)));
    first.and(second).unwrap();
    journal.close().await;

    let journal = Journal::open(database, true).await.unwrap();
    let stored = journal.read(name).await.unwrap();
    assert!(stored.snapshot == snapshot && stored.row.is_pinned && !stored.is_restored);
    assert_eq!(stored.records, [(1, 4, vec![1]), (2, 4, vec![2])]);
    assert_eq!(stored.commands[1], Batch { first_sequence: 2, count: 1, bytes: vec![0, 2] });
    assert_eq!(journal.world_ids().await.unwrap(), BTreeSet::from([name.to_owned()]));
    assert_eq!(journal.revisions_in_use().await.unwrap(), BTreeSet::from([3, 4]));
}

async fn a_snapshot_trims_and_a_late_one_does_nothing(database: &Database) {
    let (journal, writer) = open(database, "w").await;
    begin(&journal, &writer, 10, b"first").await;
    for position in 1..=4 {
        journal.commit(&writer, call(10, position)).await.unwrap();
    }
    for (snapshot, position, bytes) in [(12, 3, b"later"), (11, 1, b"stale")] {
        journal
            .commit_with_snapshot(&writer, snapshot, bytes, vec![Change::Rebase(row(10, snapshot, position), 3)])
            .await
            .unwrap();
    }
    let stored = journal.read("w").await.unwrap();
    assert_eq!((&stored.snapshot[..], stored.records.len(), stored.commands[0].first_sequence), (&b"later"[..], 1, 3));
    assert_eq!(count(&journal, "SELECT count(*) FROM journal").await, 1);
    assert_eq!(count(&journal, "SELECT count(*) FROM snapshot_parts WHERE snapshot = 10").await, 0);
}

async fn a_commit_is_all_or_nothing(database: &Database) {
    let (journal, writer) = open(database, "w").await;
    begin(&journal, &writer, 10, b"first").await;
    let mut faulty = call(10, 1);
    faulty.push(Change::Part { snapshot: 10, part: 0, bytes: vec![1] });
    assert!(journal.commit(&writer, faulty).await.is_err());
    assert_eq!(journal.read("w").await.unwrap().records, []);
    journal.commit(&writer, call(10, 1)).await.unwrap();
    assert_eq!((journal.read("w").await.unwrap().records.len(), journal.tally().failed), (1, 1));
}

async fn a_new_epoch_or_a_deletion_leaves_nothing_behind(database: &Database) {
    const ROWS: &str = "SELECT (SELECT count(*) FROM journal) + (SELECT count(*) FROM commands) + (SELECT count(*) FROM snapshot_parts)";
    let (journal, writer) = open(database, "w").await;
    for epoch in [10, 20] {
        begin(&journal, &writer, epoch, b"state").await;
        assert_eq!(count(&journal, ROWS).await, 1);
        journal.commit(&writer, call(epoch, 1)).await.unwrap();
    }
    journal.commit(&writer, vec![Change::Delete]).await.unwrap();
    assert_eq!((count(&journal, ROWS).await, journal.has_world("w").await.unwrap()), (0, false));
}

async fn numbers_never_repeat(database: &Database) {
    let (journal, writer) = open(database, "w").await;
    let (first, second) = (journal.fresh_number(&writer).await.unwrap(), journal.fresh_number(&writer).await.unwrap());
    let ahead_of_the_clock = second * 2;
    begin(&journal, &writer, ahead_of_the_clock, b"state").await;
    journal.commit(&writer, vec![Change::Delete]).await.unwrap();
    journal.close().await;
    let third = Journal::open(database, true).await.unwrap().fresh_number(&writer).await.unwrap();
    assert!(first < second && ahead_of_the_clock < third);
}

fn receipt(scope: &str, number: u8) -> Receipt {
    Receipt { scope: scope.to_owned(), request_id: format!("\0{number}"), digest: vec![1], reply: vec![number] }
}

async fn the_last_64_receipts_are_kept(database: &Database) {
    let (journal, writer) = open(database, "w").await;
    let all = [receipt("other", 0)].into_iter().chain((0..=64).map(|number| receipt("w", number)));
    journal.commit(&writer, all.map(Change::Receipt).collect()).await.unwrap();
    let reply = async |scope, id| journal.receipt(scope, id).await.unwrap().map(|it| it.reply);
    assert_eq!(
        [reply("w", "\u{0}0").await, reply("w", "\u{0}1").await, reply("other", "\u{0}0").await],
        [None, Some(vec![1]), Some(vec![0])]
    );
}

async fn an_edit_is_a_revision_unless_it_is_overtaken(database: &Database) {
    let is_shared = matches!(database, Database::Postgres(_));
    let seeded = if is_shared { &Database::Memory } else { database };
    let (mut store, migrated) =
        migrate(seeded, &Seeds::sample_town().unwrap(), Replay::Pending, Depth::Errors).await.unwrap();
    if is_shared {
        store = Store::open(database).await.unwrap();
        store
            .publish(store::build(&Seeds::sample_town().unwrap(), Depth::Errors).await.unwrap(), Unless::Edited)
            .await
            .unwrap();
    }
    let first = store.newest(Depth::Errors).await.unwrap();
    assert_eq!(first.checksum(), migrated.revision.checksum());
    let put = || Edit::Put {
        section: Section::Npcs,
        source: Source::new("json", r#"{"npcs": [{"id": "new", "needs": []}]}"#),
        room: 0,
    };
    for (is_trial, newest) in [(true, 1), (false, 2)] {
        let edited = store.edit(put(), &first, is_trial, |_| (!is_trial).then(|| receipt("", 7))).await.unwrap();
        assert!(matches!(edited, Edited::Done(it) if it.town.npc_ids().count() == 22));
        assert_eq!(store.newest_number().await.unwrap(), newest);
    }
    assert!(matches!(store.edit(put(), &first, false, |_| None).await.unwrap(), Edited::Overtaken));
    assert!(store.receipt("", "\u{0}7").await.unwrap().is_some());

    let second = store.newest(Depth::Errors).await.unwrap();
    let delete = Edit::Delete { section: Section::Npcs, name: "new".into() };
    assert!(
        matches!(store.edit(delete, &second, false, |_| None).await.unwrap(), Edited::Done(it) if it.checksum() == first.checksum())
    );
    store.trim_revisions(&BTreeSet::new()).await.unwrap();
    assert_eq!(store.numbered(1).await.unwrap().unwrap().checksum(), first.checksum());
}

#[cfg(unix)]
#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn on_postgres_a_lease_has_one_holder_and_an_old_fence_commits_nothing() {
    let postgres = real::Postgres::new();
    let database = std::path::PathBuf::from(postgres.url()).into();
    let ((old, old_writer), new) = (open(&database, "w").await, Journal::open(&database, true).await.unwrap());
    let contact = Contact { address: "new:1".to_owned(), certificate: vec![7] };
    let [old_leases, new_leases] = [(&old, Contact::default()), (&new, contact.clone())]
        .map(|(it, contact)| it.leases(contact, TERM).unwrap().unwrap());
    let run_out = || postgres.sql("UPDATE leases SET expires_at = now()");
    begin(&old, &old_writer, 10, b"state").await;
    assert_eq!(new_leases.take("w").await.unwrap(), None);
    run_out();
    assert_eq!(old_leases.renew(&[old_writer.fence]).await.unwrap(), [old_writer.fence]);
    assert_eq!(new_leases.take("w").await.unwrap(), None);

    run_out();
    let fence = new_leases.take("w").await.unwrap().unwrap();
    assert_eq!(old_leases.holder("w").await.unwrap(), Holder::Other(contact));
    assert_eq!(old_leases.renew(&[old_writer.fence]).await.unwrap(), [0; 0]);
    old_leases.release(old_writer.fence).await.unwrap();
    assert!(old.commit(&old_writer, call(10, 1)).await.unwrap_err().to_string().contains("another replica"));
    assert_eq!(new.read("w").await.unwrap().records, []);

    // Taking it anew also fences off the replica's own commits that are still on their way.
    let writer = Writer { fence: new_leases.take("w").await.unwrap().unwrap(), ..old_writer };
    assert!(new.commit(&Writer { fence, ..writer.clone() }, call(10, 1)).await.is_err());
    new.commit(&writer, call(10, 1)).await.unwrap();
    new_leases.release(writer.fence).await.unwrap();
    assert_eq!(old_leases.holder("w").await.unwrap(), Holder::Nobody);
}
