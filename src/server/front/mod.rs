//! The one port. Every request is sorted here, and every RPC meets the same checks whichever way it came.

mod browsers;
mod json;
mod peers;
mod relay;
mod replies;
mod tap;

use std::convert::Infallible;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Instant;

use http::{Method, StatusCode, Version, header};
use tokio::sync::SetOnce;
use tonic::body::Body;
use tonic::codegen::BoxFuture;
use tonic::service::Routes;
use tonic::{Code, Status};
use tower::{Layer, Service, ServiceExt};

use super::access::{Tokens, bearer_token};
use super::console::{self, Console};
use super::errors::status;
use super::metrics::{Metrics, Protocol};
use super::worlds::Host;
use crate::problem::quoted;
pub use browsers::{Browsers, read_host, read_origin};
pub use json::Transcoder;
pub use peers::Peers;
use relay::Call;
use replies::{JSON, TEXT, refusal, refusal_with, reply};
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
    pub console: Console,
    pub host: Arc<Host>,
    pub peers: Peers,
}

#[derive(Clone)]
pub struct Port(pub Arc<SetOnce<Front>>);

impl Service<Request> for Port {
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<Response, Infallible>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let front = self.0.clone();
        // A browser names the origin of every POST, so this is no page's request.
        let is_plain_grpc = request.version() == Version::HTTP_2
            && protocol_of(&request) == Some(Protocol::Grpc)
            && !request.headers().contains_key(header::ORIGIN);
        if is_plain_grpc {
            Box::pin(async move { Ok(front.wait().await.grpc(request, Protocol::Grpc).await) })
        } else if !front.initialized() && is_a_probe(&request) {
            let is_liveness = request.uri().path() == "/livez";
            let mut response = reply(TEXT, if is_liveness { "ok\n" } else { "the content is loading\n" });
            *response.status_mut() = if is_liveness { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
            Box::pin(std::future::ready(Ok(response)))
        } else {
            Box::pin(async move { Ok(front.wait().await.web(request).await) })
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

impl Front {
    /// A call is refused before its body is read.
    async fn grpc(&self, request: Request, protocol: Protocol) -> Response {
        let (meter, began) = (self.metrics.meter(request.uri().path()), Instant::now());
        let response = match self.tokens.admit(request.uri().path(), request.headers()) {
            Ok(()) => self.dispatch(request).await,
            Err(refusal) => refusal.into_http(),
        };
        // Only an error has its status among the headers.
        let code = response.headers().get(Status::GRPC_STATUS).map_or(Code::Ok, |it| Code::from_bytes(it.as_bytes()));
        meter.note(protocol, code, began);
        response
    }

    async fn dispatch(&self, request: Request) -> Response {
        match &self.tap {
            Some(tap) => Box::pin(tap.pass(request, |it| self.answer(it))).await.unwrap_or_else(Status::into_http),
            None => self.answer(request).await,
        }
    }

    async fn answer(&self, request: Request) -> Response {
        if self.host.journal.is_shared() && relay::is_for_a_world(request.uri().path()) {
            Box::pin(self.relay_an_rpc(request)).await.unwrap_or_else(Status::into_http)
        } else {
            self.answer_here(request).await
        }
    }

    async fn answer_here(&self, request: Request) -> Response {
        let Ok(response) = self.services.clone().oneshot(request).await;
        response
    }

    async fn web(&self, request: Request) -> Response {
        // A page cannot send a header of ours to another site, nor speak HTTP/2 to a name that is not in the certificate.
        let is_a_replica = request.version() == Version::HTTP_2 && relay::is_passed_on(request.headers());
        // A token is no use to a page that has only borrowed our address.
        let origin =
            match self.browsers.admit(&request, self.tokens.is_empty() && !is_a_probe(&request) && !is_a_replica) {
                Ok(origin) => origin,
                Err(error) => return refusal(&self.transcoder, &error),
            };
        let mut response = match *request.method() {
            Method::OPTIONS => browsers::preflight(),
            Method::GET | Method::HEAD => self.get(&request),
            Method::POST => self.post(request).await,
            _ => self.wrong_method(),
        };
        browsers::protect(response.headers_mut(), origin);
        response
    }

    fn get(&self, request: &Request) -> Response {
        let answer = match request.uri().path() {
            "/readyz" => self.host.require_ready().map(|()| reply(TEXT, "ok\n")),
            "/livez" => Ok(reply(TEXT, "ok\n")),
            "/metrics" => (self.tokens.admit_a_reader(request.headers()))
                .map(|()| reply(Metrics::MEDIA_TYPE, self.metrics.render(&self.host))),
            path if self.transcoder.knows(path) => return self.wrong_method(),
            path => console::file(path).map(|(media_type, bytes)| reply(media_type, bytes)).ok_or_else(|| {
                status(Code::NotFound, "PATH_NOT_FOUND", format!("there is nothing at {}", quoted(path)))
            }),
        };
        answer.unwrap_or_else(|error| refusal(&self.transcoder, &error))
    }

    async fn post(&self, request: Request) -> Response {
        let answer = match protocol_of(&request) {
            Some(Protocol::GrpcWeb) => {
                let grpc =
                    tower::service_fn(async |request| Ok::<_, Infallible>(self.grpc(request, Protocol::GrpcWeb).await));
                let Ok(response) = tonic_web::GrpcWebLayer::new().layer(grpc).oneshot(request).await;
                return response;
            }
            Some(Protocol::Json) if request.uri().path().starts_with(console::API) => {
                return self.ask_the_console(request).await.unwrap_or_else(|error| refusal(&self.transcoder, &error));
            }
            Some(Protocol::Json) => self.json(request).await,
            // Any page may post a form or plain text without asking first.
            Some(Protocol::Grpc) | None => {
                let message = "send `content-type: application/json`, or use gRPC over HTTP/2 or gRPC-Web";
                let error = status(Code::InvalidArgument, "CONTENT_TYPE_UNSUPPORTED", message);
                return refusal_with(StatusCode::UNSUPPORTED_MEDIA_TYPE, &self.transcoder, &error);
            }
        };
        answer.map_or_else(|error| refusal(&self.transcoder, &error), |json| reply(JSON, json))
    }

    async fn json(&self, request: Request) -> Result<Vec<u8>, Status> {
        let (meter, began) = (self.metrics.meter(request.uri().path()), Instant::now());
        let call = async {
            let rpc = self.transcoder.find(request.uri().path())?;
            self.tokens.admit(request.uri().path(), request.headers())?;
            let (head, body) = request.into_parts();
            let (text, token) =
                (json::read_body(body).await?, self.tap.as_ref().and_then(|_| bearer_token(&head.headers)));
            let request = json::as_grpc(&rpc, head, text.clone()).await;
            if let (Err(refusal), Some(tap)) = (&request, &self.tap) {
                tap.record_unread(&rpc, token, text, refusal).await;
            }
            json::from_grpc(&rpc, self.dispatch(request?).await).await
        };
        let answer = call.await;
        meter.note(Protocol::Json, answer.as_ref().map_or_else(Status::code, |_| Code::Ok), began);
        answer
    }

    async fn ask_the_console(&self, request: Request) -> Result<Response, Status> {
        self.tokens.admit_a_reader(request.headers())?;
        let call = Call::read(request).await?;
        let here = || async {
            self.console
                .answer(call.uri.path(), &call.body)
                .await
                .map_or_else(Status::into_http, |json| reply(JSON, json))
        };
        let response = match console::world_in(&call.body) {
            Some(world) => self.relay(&world, &call, here).await?,
            None => here().await,
        };
        Status::from_header_map(response.headers()).filter(|_| !call.is_passed_on()).map_or(Ok(response), Err)
    }

    fn wrong_method(&self) -> Response {
        let error =
            status(Code::Unimplemented, "METHOD_NOT_ALLOWED", "call an RPC with POST, and fetch a page with GET");
        let mut response = refusal_with(StatusCode::METHOD_NOT_ALLOWED, &self.transcoder, &error);
        response.headers_mut().insert(header::ALLOW, header::HeaderValue::from_static("POST, OPTIONS"));
        response
    }
}
