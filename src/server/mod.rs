//! gRPC. This is the only module that knows wire types.

mod content;
mod convert;
mod errors;
mod paging;
mod revisions;
mod schedule_service;
mod verify;
mod watch;
mod worlds;

use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic_health::ServingStatus;

use content::ContentHandler;
pub use convert::{command as command_to_wire, resolution as resolution_to_wire};
pub use revisions::Revisions;
use schedule_service::ScheduleHandler;
pub use watch::{Watch, log_problems};
use wire::content_service_server::{self, ContentServiceServer};
use wire::schedule_service_server::{self, ScheduleServiceServer};
use wire::world_service_server::{self, WorldServiceServer};
use worlds::Worlds;

#[allow(clippy::all, reason = "generated")]
mod wire {
    include!(concat!(env!("OUT_DIR"), "/townclock.v1.rs"));
    include!(concat!(env!("OUT_DIR"), "/townclock.v1.serde.rs"));

    pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
}

/// How long calls in flight get to finish. A health watch or reflection stream would otherwise stay for ever.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
/// Finds clients that vanished. The long timeout lets a game sit in a debugger.
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(60);
const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(600);

#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    #[error("the server failed: {0}")]
    Transport(#[from] tonic::transport::Error),
    #[error("reflection cannot start: {0}")]
    Reflection(#[from] tonic_reflection::server::Error),
}

/// Serves until `stop` completes.
pub async fn serve(
    listener: TcpListener,
    revisions: Revisions,
    watch: Option<Watch>,
    verifies_contracts: bool,
    stop: impl Future<Output = ()>,
) -> Result<(), ServerError> {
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
    report(ServingStatus::Serving).await;
    let revisions = Arc::new(revisions);
    let worlds = Arc::new(Worlds::new(revisions.clone()));
    let reflection = || {
        let descriptors =
            [wire::DESCRIPTORS, tonic_health::pb::FILE_DESCRIPTOR_SET, tonic_types::pb::FILE_DESCRIPTOR_SET];
        let builder = tonic_reflection::server::Builder::configure();
        descriptors.into_iter().fold(builder, |builder, set| builder.register_encoded_file_descriptor_set(set))
    };
    let (stopping, stopped) = tokio::sync::oneshot::channel();
    let server = Server::builder()
        .http2_keepalive_interval(Some(KEEPALIVE_INTERVAL))
        .http2_keepalive_timeout(Some(KEEPALIVE_TIMEOUT))
        .add_service(ScheduleServiceServer::new(ScheduleHandler { revisions: revisions.clone(), verifies_contracts }))
        .add_service(WorldServiceServer::from_arc(worlds.clone()))
        .add_service(ContentServiceServer::new(ContentHandler { revisions: revisions.clone(), worlds }))
        .add_service(health_service)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?)
        // The builder's own `tcp_nodelay` does not reach a listener that is passed in.
        .serve_with_incoming_shutdown(TcpIncoming::from(listener).with_nodelay(Some(true)), async {
            let _ = stopped.await;
        });
    let deadline = async {
        stop.await;
        report(ServingStatus::NotServing).await;
        let _ = stopping.send(());
        tokio::time::sleep(SHUTDOWN_GRACE).await;
    };
    let watching = async {
        match watch {
            Some(watch) => watch.run(&revisions).await,
            None => std::future::pending().await,
        }
    };
    let result = tokio::select! {
        () = watching => Ok(()),
        result = server => result,
        () = deadline => Ok(()),
        () = revisions.follow() => Ok(()),
    };
    revisions.close().await;
    Ok(result?)
}
