//! A call for a world is answered by the replica that holds it. It is passed on once at most, with its caller's own token.

use std::error::Error;
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::header::{self, HeaderMap};
use http::{Method, Uri, Version};
use http_body::Frame;
use http_body_util::{BodyExt, BodyStream, Full, StreamBody};
use prost::Message;
use tokio_stream::StreamExt;
use tonic::body::Body;
use tonic::{Code, Status};
use tonic_types::StatusExt;
use tower::ServiceExt;

use super::bodies::{FRAME_HEADER, in_hand};
use super::deadline::{Deadline, expired};
use super::peers::Peer;
use super::{Front, Request, Response};
use crate::content::normalised;
use crate::server::errors::{moving, status};
use crate::store::journal::Holder;

const PASSED_ON: &str = "townclock-passed-on";
/// A handover takes moments, and is waited out. A dead owner's lease takes longer, and the caller tries again.
const PATIENCE: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(40);

/// A test holds every request of `WorldService` to this, but that of `ListWorlds`.
#[derive(Message)]
struct ForAWorld {
    #[prost(string, tag = "1")]
    world_id: String,
}

/// A request that can be sent more than once.
pub struct Call {
    pub uri: Uri,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub deadline: Option<Deadline>,
}

impl Call {
    fn request(&self) -> Request {
        let mut request = Request::new(Body::new(Full::new(self.body.clone())));
        (*request.method_mut(), *request.version_mut(), *request.uri_mut()) =
            (Method::POST, Version::HTTP_2, self.uri.clone());
        let kept = [header::AUTHORIZATION, header::CONTENT_TYPE];
        request
            .headers_mut()
            .extend(kept.into_iter().filter_map(|name| Some((name.clone(), self.headers.get(name)?.clone()))));
        request
    }

    pub fn is_passed_on(&self) -> bool {
        is_passed_on(&self.headers)
    }
}

pub fn is_passed_on(headers: &HeaderMap) -> bool {
    headers.contains_key(PASSED_ON)
}

pub fn is_for_a_world(path: &str) -> bool {
    path.strip_prefix("/townclock.v1.WorldService/").is_some_and(|method| method != "ListWorlds")
}

fn unanswered() -> Status {
    status(
        Code::Unavailable,
        "OWNER_UNREACHABLE",
        "the replica that holds this world did not answer; send the same request again",
    )
}

/// Whether the call was turned away before anything was done.
fn is_worth_another_try(refusal: &Status) -> bool {
    refusal.get_details_error_info().is_some_and(|it| ["WORLD_MOVING", "SERVER_STOPPING"].contains(&it.reason.as_str()))
}

impl Front {
    pub(super) async fn relay_an_rpc(&self, request: Request, deadline: Option<Deadline>) -> Result<Response, Status> {
        let (head, body) = request.into_parts();
        let call = Call { uri: head.uri, headers: head.headers, body: in_hand(body).await?, deadline };
        // The service itself says what is wrong with a message that has no world.
        let message = call.body.get(FRAME_HEADER..).and_then(|bytes| ForAWorld::decode(bytes).ok());
        self.relay(&message.unwrap_or_default().world_id, &call, || self.answer_here(call.request())).await
    }

    /// `here` must give its refusals as gRPC does.
    pub(super) async fn relay<F: Future<Output = Response>>(
        &self,
        world: &str,
        call: &Call,
        here: impl Fn() -> F,
    ) -> Result<Response, Status> {
        let (world, began) = (normalised(world), Instant::now());
        loop {
            let response = match self.peers.owner_of(&world).filter(|_| !call.is_passed_on()) {
                Some(owner) => self.pass_on(&world, owner, call, began).await?,
                None => match self.host.holder_of(&world, !call.is_passed_on()).await? {
                    Holder::This(_) => here().await,
                    Holder::Other(contact) if !call.is_passed_on() => {
                        self.pass_on(&world, self.peers.learn(&world, contact).map_err(|_| unanswered())?, call, began)
                            .await?
                    }
                    Holder::Other(_) | Holder::Nobody => moving().into_http(),
                },
            };
            let Some(refusal) = Status::from_header_map(response.headers()).filter(|it| it.code() == Code::Unavailable)
            else {
                return Ok(response);
            };
            // An owner that is cut off from the database cannot know that it has lost the world.
            self.peers.forget(&world);
            if !is_worth_another_try(&refusal) || call.is_passed_on() {
                return Ok(response);
            }
            if began.elapsed() > PATIENCE {
                return Err(moving());
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    async fn pass_on(&self, world: &str, owner: Peer, call: &Call, began: Instant) -> Result<Response, Status> {
        let mut request = call.request();
        request.headers_mut().insert(PASSED_ON, 1.into());
        if let Some(deadline) = call.deadline {
            deadline.pass_on(request.headers_mut());
        }
        self.metrics.passed_on.inc();
        let (head, body) = match owner.channel.oneshot(request).await {
            Ok(response) => response.into_parts(),
            Err(_) if call.deadline.is_some_and(Deadline::has_passed) => return Err(expired()),
            Err(error) => {
                self.peers.forget(world);
                let mut causes = std::iter::successors(error.source(), |cause| (*cause).source());
                let was_never_sent = causes.any(|cause| cause.is::<tonic::ConnectError>());
                if was_never_sent && began.elapsed() < PATIENCE / 2 {
                    return Ok(moving().into_http());
                }
                let cause =
                    std::iter::successors(error.source(), |cause| (*cause).source()).last().map(ToString::to_string);
                tracing::warn!(world, "its owner at {} did not answer: {}", owner.address, cause.unwrap_or_default());
                return Err(unanswered());
            }
        };
        // An owner that dies halfway through its reply must look no different from one that died before.
        let body = if head.headers.contains_key(Status::GRPC_STATUS) {
            Body::empty()
        } else if self.transcoder.is_a_stream(call.uri.path()) {
            let last_words = |_| Frame::trailers(unanswered().into_http::<()>().into_parts().0.headers);
            Body::new(StreamBody::new(
                BodyStream::new(body).map(move |frame| Ok::<_, Status>(frame.unwrap_or_else(last_words))),
            ))
        } else {
            Body::new(body.collect().await.map_err(|_| unanswered())?)
        };
        Ok(Response::from_parts(head, body))
    }
}
