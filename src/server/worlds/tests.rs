//! What no request from outside can bring about.

use std::sync::Arc;

use tonic::Code;

use super::session::Session;
use super::{Host, Limits};
use crate::check::Depth;
use crate::project::Seeds;
use crate::server::Revisions;
use crate::store::journal::Journal;
use crate::store::{Database, Replay, migrate};
use crate::wire;
use crate::world::Advance;

async fn hash(host: &Arc<Host>, id: &str) -> String {
    host.with_world(id, async |mut session| session.run(|it| Ok(it.get_world()?.state_hash)).await).await.unwrap()
}

#[tokio::test]
async fn a_panic_in_one_world_is_one_error_and_changes_nothing() {
    let (store, migrated) =
        migrate(&Database::Memory, &Seeds::sample_town().unwrap(), Replay::Pending, Depth::Errors).await.unwrap();
    let (revisions, journal) =
        (Revisions::new(migrated.revision, store), Journal::open(&Database::Memory, true).await.unwrap());
    let limits = Limits { worlds: 2, npcs: 100, streams: 1, commands_kept: 100, memory: None };
    let host = Arc::new(Host::open(revisions.into(), journal, None, limits).await.unwrap());
    let advance_both = async |to_time| {
        for id in ["a", "b"] {
            host.with_world(id, move |it| it.advance(wire::AdvanceRequest { to_time, ..Default::default() }))
                .await
                .unwrap();
        }
        assert_eq!(hash(&host, "a").await, hash(&host, "b").await);
    };
    for id in ["a", "b"] {
        host.with_world(id, |session| session.create(Default::default())).await.unwrap();
    }
    advance_both(30_000).await;

    let fail_halfway = async |mut session: Session| {
        session
            .work_on(|hosted| assert!(hosted.world.advance(Advance::to(50_000)).unwrap().reached_time < 0))
            .await
            .map(drop)
    };
    assert_eq!(host.with_world("a", fail_halfway).await.unwrap_err().code(), Code::Internal);
    assert_eq!(hash(&host, "a").await, hash(&host, "b").await);
    advance_both(40_000).await;
}

#[test]
fn a_request_means_the_same_once_it_has_been_through_the_journal() {
    use prost::Message;
    let moved = wire::Moved { position: Some(wire::Point { x: -0.0, y: 1.0, z: -0.0 }), ..Default::default() };
    let sent = wire::Input { at: 0, kind: Some(wire::input::Kind::Moved(moved)) };
    let stored = wire::Input::decode(&sent.encode_to_vec()[..]).unwrap();
    let [sent, stored] = [sent, stored].map(|input| format!("{:?}", crate::wire::convert::input(input)));
    assert_eq!(sent, stored);
}
