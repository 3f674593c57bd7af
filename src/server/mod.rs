//! gRPC. This is the only module that knows wire types.

mod access;
mod content;
mod convert;
mod errors;
mod paging;
mod retry;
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

pub use access::Tokens;
use content::ContentHandler;
pub use convert::{command as command_to_wire, resolution as resolution_to_wire};
pub use revisions::Revisions;
use schedule_service::ScheduleHandler;
use tonic::transport::{Identity, ServerTlsConfig};
pub use watch::{Watch, log_problems};
use wire::content_service_server::{self, ContentServiceServer};
use wire::schedule_service_server::{self, ScheduleServiceServer};
use wire::world_service_server::{self, WorldServiceServer};
use worlds::WorldHandler;
pub use worlds::{Host, Limits};

#[allow(clippy::all, dead_code, reason = "generated")]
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
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    #[error("the server failed: {0}")]
    Transport(#[from] tonic::transport::Error),
    #[error("reflection cannot start: {0}")]
    Reflection(#[from] tonic_reflection::server::Error),
}

pub struct Options {
    pub watch: Option<Watch>,
    pub verifies_contracts: bool,
    pub tokens: Tokens,
    /// From `transport`.
    pub transport: Server,
}

/// With a certificate chain and its key, both in PEM, it speaks TLS.
pub fn transport(tls: Option<(Vec<u8>, Vec<u8>)>) -> Result<Server, tonic::transport::Error> {
    let server = Server::builder()
        .http2_keepalive_interval(Some(KEEPALIVE_INTERVAL))
        .http2_keepalive_timeout(Some(KEEPALIVE_TIMEOUT));
    let Some((chain, key)) = tls else { return Ok(server) };
    server.tls_config(ServerTlsConfig::new().identity(Identity::from_pem(chain, key)).timeout(HANDSHAKE_TIMEOUT))
}

/// Serves until `stop` completes.
pub async fn serve(
    listener: TcpListener,
    host: Host,
    options: Options,
    stop: impl Future<Output = ()>,
) -> Result<(), ServerError> {
    let Options { watch, verifies_contracts, tokens, transport } = options;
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
    let (revisions, host, tokens) = (host.revisions.clone(), Arc::new(host), Arc::new(tokens));
    let reflection = || {
        let descriptors =
            [wire::DESCRIPTORS, tonic_health::pb::FILE_DESCRIPTOR_SET, tonic_types::pb::FILE_DESCRIPTOR_SET];
        let builder = tonic_reflection::server::Builder::configure();
        descriptors.into_iter().fold(builder, |builder, set| builder.register_encoded_file_descriptor_set(set))
    };
    let (stopping, stopped) = tokio::sync::oneshot::channel();
    let server = transport
        .layer(tower::layer::layer_fn(move |inner| access::Guard { inner, tokens: tokens.clone() }))
        .add_service(ScheduleServiceServer::new(ScheduleHandler { revisions: revisions.clone(), verifies_contracts }))
        .add_service(WorldServiceServer::new(WorldHandler(host.clone())))
        .add_service(ContentServiceServer::new(ContentHandler { revisions: revisions.clone(), host: host.clone() }))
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
        host.begin_stopping();
        let _ = stopping.send(());
        tokio::time::sleep(SHUTDOWN_GRACE).await;
    };
    let watching = async {
        match watch {
            Some(watch) => watch.run(&revisions).await,
            None => std::future::pending().await,
        }
    };
    // It has a task of its own, so that it is never cut off in the middle of a write.
    tokio::spawn({
        let host = host.clone();
        async move { host.keep_tidy().await }
    });
    let result = tokio::select! {
        () = watching => Ok(()),
        result = server => result,
        () = deadline => Ok(()),
        () = revisions.follow() => Ok(()),
    };
    host.stop().await;
    revisions.close().await;
    Ok(result?)
}
