//! The one port. Every request is sorted here, and every RPC meets the same checks whichever way it came.

mod bodies;
mod browsers;
mod deadline;
mod json;
mod peers;
mod relay;
mod replies;
mod rpcs;
mod tap;
mod web;

use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};

use http::{StatusCode, Version, header};
use tokio::sync::SetOnce;
use tonic::body::Body;
use tonic::codegen::BoxFuture;
use tonic::service::Routes;
use tower::Service;

use super::access::Tokens;
use super::connections::Connection;
use super::console::Console;
use super::metrics::{Metrics, Protocol};
use super::worlds::Host;
pub use browsers::{Browsers, read_host, read_origin};
use deadline::Deadline;
pub use json::Transcoder;
pub use peers::Peers;
use replies::{JSON, TEXT, reply};
pub use tap::Tap;

type Request = http::Request<Body>;
type Response = http::Response<Body>;

pub struct Front {
    pub services: Routes,
    pub transcoder: Arc<Transcoder>,
    pub tap: Option<Arc<Tap>>,
    pub tokens: Tokens,
    pub browsers: Browsers,
    pub metrics: Metrics,
    pub console: Arc<Console>,
    pub host: Arc<Host>,
    pub peers: Peers,
}

/// As one connection sees it.
#[derive(Clone)]
pub struct Port {
    pub front: Arc<SetOnce<Front>>,
    pub connection: Arc<Connection>,
}

impl Service<Request> for Port {
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<Response, Infallible>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let (front, share) = (self.front.clone(), self.connection.begin_a_call());
        let deadline = Deadline::of(request.headers());
        // A browser names the origin of every POST, so this is no page's request.
        let is_plain_grpc = request.version() == Version::HTTP_2
            && protocol_of(&request) == Some(Protocol::Grpc)
            && !request.headers().contains_key(header::ORIGIN);
        if is_plain_grpc {
            Box::pin(async move {
                let response = front.wait().await.grpc(request, Protocol::Grpc, deadline, &share).await;
                Ok(bodies::until_sent(response, share))
            })
        } else if !front.initialized() && is_a_probe(&request) {
            let is_liveness = request.uri().path() == "/livez";
            let mut response = reply(TEXT, if is_liveness { "ok\n" } else { "the content is loading\n" });
            *response.status_mut() = if is_liveness { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
            Box::pin(std::future::ready(Ok(response)))
        } else {
            Box::pin(async move {
                let response = front.wait().await.web(request, deadline, &share).await;
                Ok(bodies::until_sent(response, share))
            })
        }
    }
}

fn is_a_probe(request: &Request) -> bool {
    matches!(request.uri().path(), "/livez" | "/readyz")
}

fn protocol_of(request: &Request) -> Option<Protocol> {
    let media_type = request.headers().get(header::CONTENT_TYPE)?.to_str().ok()?;
    match media_type.strip_suffix("+proto").unwrap_or(media_type) {
        "application/grpc" => Some(Protocol::Grpc),
        "application/grpc-web" | "application/grpc-web-text" => Some(Protocol::GrpcWeb),
        _ => media_type.split(';').next()?.trim().eq_ignore_ascii_case(JSON).then_some(Protocol::Json),
    }
}
