//! The services, over gRPC and HTTP.

mod access;
mod connections;
mod console;
mod content;
mod errors;
mod front;
mod gather;
mod listener;
mod memory;
mod metrics;
mod revisions;
mod schedule_service;
mod tasks;
mod tls;
mod watch;
mod worlds;

use std::sync::Arc;
use std::time::Duration;

pub use access::Tokens;
use console::Console;
use content::ContentHandler;
pub use front::{Browsers, read_host, read_origin};
use front::{Front, Peers, Tap, Transcoder};
pub use listener::Listener;
use metrics::Metrics;
pub use revisions::Revisions;
use schedule_service::ScheduleHandler;
use stubs::content_service_server::{self, ContentServiceServer};
use stubs::schedule_service_server::{self, ScheduleServiceServer};
use stubs::world_service_server::{self, WorldServiceServer};
pub use tasks::{STACK_BYTES, most_threads};
pub use tls::{Tls, cryptography};
use tonic::codec::CompressionEncoding::Gzip;
use tonic::service::Routes;
use tonic_health::ServingStatus;
pub use watch::{Watch, log_problems, note_refusal};
use worlds::WorldHandler;
pub use worlds::{HeldLeases, Host, Limits};

use crate::traffic::{self, Recorder};

#[allow(clippy::all, dead_code, reason = "generated")]
mod stubs {
    include!(concat!(env!("OUT_DIR"), "/stubs/townclock.v1.rs"));
}

/// How long calls in flight get to finish. A health watch or reflection stream would otherwise stay for ever.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
const DESCRIPTOR_SETS: [&[u8]; 3] =
    [traffic::DESCRIPTORS, tonic_health::pb::FILE_DESCRIPTOR_SET, tonic_types::pb::FILE_DESCRIPTOR_SET];

#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    #[error("reflection cannot start: {0}")]
    Reflection(#[from] tonic_reflection::server::Error),
    #[error("the descriptors cannot be read: {0}")]
    Descriptors(#[from] prost_reflect::DescriptorError),
}

pub struct Options {
    pub watch: Option<Watch>,
    pub verifies_contracts: bool,
    pub recorder: Option<Recorder>,
    pub tokens: Tokens,
    pub browsers: Browsers,
}

fn services(host: &Arc<Host>) -> Result<Routes, ServerError> {
    let reflection = || {
        let builder = tonic_reflection::server::Builder::configure();
        DESCRIPTOR_SETS.into_iter().fold(builder, |builder, set| builder.register_encoded_file_descriptor_set(set))
    };
    Ok(Routes::new(ScheduleServiceServer::new(ScheduleHandler { revisions: host.revisions.clone() }))
        .add_service(WorldServiceServer::new(WorldHandler(host.clone())))
        .add_service(ContentServiceServer::new(ContentHandler {
            revisions: host.revisions.clone(),
            host: host.clone(),
        }))
        .add_service(reflection().build_v1()?.accept_compressed(Gzip))
        .add_service(reflection().build_v1alpha()?.accept_compressed(Gzip)))
}

/// Serves until `stop` completes. `announce` is called once probes and calls are answered.
pub async fn serve<E: From<ServerError>>(
    listener: Listener,
    host: Host,
    options: Options,
    announce: impl FnOnce() -> Result<(), E>,
    stop: impl Future<Output = ()>,
) -> Result<(), E> {
    let Options { watch, verifies_contracts, recorder, tokens, browsers } = options;
    let (health, health_service) = tonic_health::server::health_reporter();
    let report = async |status| {
        for service in [
            "",
            schedule_service_server::SERVICE_NAME,
            world_service_server::SERVICE_NAME,
            content_service_server::SERVICE_NAME,
        ] {
            health.set_service_status(service, status).await;
        }
    };
    let (revisions, host) = (host.revisions.clone(), Arc::new(host));
    if watch.is_some() {
        revisions.keep_the_first();
    }
    let report_the_content =
        || report(if revisions.require_content().is_ok() { ServingStatus::Serving } else { ServingStatus::NotServing });
    report_the_content().await;
    let transcoder = Arc::new(Transcoder::new(&DESCRIPTOR_SETS).map_err(ServerError::from)?);
    let is_tapped = verifies_contracts || recorder.is_some();
    let console = Arc::new(Console::new(host.clone()));
    let front = Front {
        services: services(&host)?.add_service(health_service.accept_compressed(Gzip)).prepare(),
        metrics: Metrics::new(transcoder.rpcs.paths(), listener.connections.clone()),
        console: console.clone(),
        host: host.clone(),
        peers: Peers::default(),
        tap: is_tapped.then(|| Arc::new(Tap { verifies_contracts, recorder, transcoder: transcoder.clone() })),
        transcoder,
        tokens,
        browsers,
    };
    listener.lead_to(front);
    announce()?;
    let watching = async {
        match watch {
            Some(watch) => watch.run(&revisions, &host.memory).await,
            None => std::future::pending().await,
        }
    };
    let first_content = async {
        if revisions.require_content().is_err() {
            revisions.first_content().await;
            report_the_content().await;
        }
        std::future::pending().await
    };
    // It has a task of its own, so that it is never cut off in the middle of a write.
    tokio::spawn({
        let host = host.clone();
        async move { host.keep_tidy().await }
    });
    tokio::spawn({
        let revisions = revisions.clone();
        async move { revisions.keep_images().await }
    });
    let leasing = tokio::spawn(host.clone().keep_leases());
    tokio::select! {
        () = watching => {}
        () = first_content => {}
        () = revisions.follow() => {}
        () = console.keep_tidy() => {}
        () = stop => {}
    }
    report(ServingStatus::NotServing).await;
    // It still listens meanwhile, so that probes and other replicas learn why calls are refused.
    host.put_worlds_away().await;
    leasing.abort();
    _ = tokio::time::timeout(SHUTDOWN_GRACE, listener.close()).await;
    let is_shared = host.journal.is_shared();
    let close = async {
        host.close().await;
        _ = tokio::time::timeout(SHUTDOWN_GRACE, revisions.store_missing_images()).await;
        revisions.close(SHUTDOWN_GRACE).await;
    };
    // SQLite tidies its files as it closes. PostgreSQL needs no goodbye, and may be silent.
    _ = tokio::time::timeout(if is_shared { SHUTDOWN_GRACE } else { Duration::MAX }, close).await;
    Ok(())
}
