//! Whatever a browser could have sent: pages, probes, JSON and gRPC-Web.

use std::convert::Infallible;
use std::sync::Arc;

use http::{Method, StatusCode, Version, header};
use tonic::{Code, Status};
use tower::{Layer, ServiceExt};

use super::deadline::Deadline;
use super::relay::{self, Call};
use super::replies::{JSON, TEXT, refusal, refusal_with, reply};
use super::{Front, Request, Response, bodies, browsers, is_a_probe, protocol_of};
use crate::problem::quoted;
use crate::server::connections::Share;
use crate::server::console;
use crate::server::errors::status;
use crate::server::metrics::{Metrics, Protocol};

impl Front {
    pub(super) async fn web(&self, request: Request, deadline: Option<Deadline>, share: &Arc<Share>) -> Response {
        // A page cannot send a header of ours to another site, nor speak HTTP/2 to a name that is not in the certificate.
        let is_a_replica = request.version() == Version::HTTP_2 && relay::is_passed_on(request.headers());
        // A token is no use to a page that has only borrowed our address.
        let checks_host = self.tokens.is_empty() && !is_a_probe(&request) && !is_a_replica;
        if let Err(error) = self.browsers.admit(&request, checks_host) {
            return refusal(&self.transcoder, &error);
        }
        let is_a_preflight = request.method() == Method::OPTIONS;
        let by_method = tower::service_fn(async |request: Request| {
            Ok::<_, Infallible>(match *request.method() {
                Method::GET | Method::HEAD => self.get(&request),
                Method::POST => self.post(request, deadline, share).await,
                _ => self.wrong_method(),
            })
        });
        let Ok(mut response) = self.browsers.cors.layer(by_method).oneshot(request).await;
        if is_a_preflight {
            *response.status_mut() = StatusCode::NO_CONTENT;
        }
        browsers::protect(response.headers_mut());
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

    async fn post(&self, request: Request, deadline: Option<Deadline>, share: &Arc<Share>) -> Response {
        let answer = match protocol_of(&request) {
            Some(Protocol::GrpcWeb) => {
                let grpc = tower::service_fn(async |request| {
                    Ok::<_, Infallible>(self.grpc(request, Protocol::GrpcWeb, deadline, share).await)
                });
                let Ok(response) = tonic_web::GrpcWebLayer::new().layer(grpc).oneshot(request).await;
                return response;
            }
            Some(Protocol::Json) if request.uri().path().starts_with(console::API) => {
                self.ask_the_console(request, share).await
            }
            Some(Protocol::Json) => self.json(request, deadline, share).await.map(|json| reply(JSON, json)),
            // Any page may post a form or plain text without asking first.
            Some(Protocol::Grpc) | None => {
                let message = "send `content-type: application/json`, or use gRPC over HTTP/2 or gRPC-Web";
                let error = status(Code::InvalidArgument, "CONTENT_TYPE_UNSUPPORTED", message);
                return refusal_with(StatusCode::UNSUPPORTED_MEDIA_TYPE, &self.transcoder, &error);
            }
        };
        answer.unwrap_or_else(|error| refusal(&self.transcoder, &error))
    }

    async fn ask_the_console(&self, request: Request, share: &Arc<Share>) -> Result<Response, Status> {
        self.tokens.admit_a_reader(request.headers())?;
        share.require_room()?;
        let (head, body) = request.into_parts();
        let body = bodies::read_json(&head.headers, body, share).await?;
        let call = Call { uri: head.uri, headers: head.headers, body, deadline: None };
        let here = || async {
            let answer = self.console.answer(call.uri.path(), &call.body).await;
            answer.map_or_else(Status::into_http, |json| reply(JSON, json))
        };
        let response = match console::world_in(&call.body) {
            Some(world) => self.relay(&world, &call, here).await?,
            None => here().await,
        };
        share.hold(http_body::Body::size_hint(response.body()).lower() as usize)?;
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
