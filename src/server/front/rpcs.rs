//! An RPC's way in: it is admitted, read whole, and answered here or by another replica.

use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use tonic::{Code, Status};
use tower::ServiceExt;

use super::deadline::{self, Deadline};
use super::{Front, Request, Response, bodies, json, relay};
use crate::server::access::{bearer_token, only_reads};
use crate::server::connections::{SHARE, Share};
use crate::server::metrics::Protocol;
use crate::wire::batches::require_few_entries;

/// The others are health and reflection.
fn is_ours(path: &str) -> bool {
    path.starts_with("/townclock.")
}

/// The reply of a call that has changed something is never refused: a repeat might change it again.
fn holder_of_the_reply<'a>(path: &str, share: &'a Share) -> impl Fn(usize) -> Result<(), Status> + use<'a> {
    let may_be_refused = only_reads(path);
    move |bytes| {
        if may_be_refused {
            return share.hold(bytes);
        }
        share.hold_anyway(bytes);
        Ok(())
    }
}

impl Front {
    fn require_ready_for(&self, path: &str, share: &Share) -> Result<(), Status> {
        if is_ours(path) {
            self.host.revisions.require_content()?;
        }
        if path == "/grpc.health.v1.Health/Check" { Ok(()) } else { share.require_room() }
    }

    pub(super) async fn grpc(
        &self,
        request: Request,
        protocol: Protocol,
        deadline: Option<Deadline>,
        share: &Arc<Share>,
    ) -> Response {
        let (meter, began) = (self.metrics.meter(request.uri().path()), Instant::now());
        let call = async {
            self.tokens.admit(request.uri().path(), request.headers())?;
            self.require_ready_for(request.uri().path(), share)?;
            if !is_ours(request.uri().path()) {
                if self.transcoder.is_a_stream(request.uri().path()) {
                    share.become_a_side_stream()?;
                }
                return Ok(self.answer_here(request).await);
            }
            let hold = holder_of_the_reply(request.uri().path(), share);
            let (is_a_stream, (mut head, body)) =
                (self.transcoder.is_a_stream(request.uri().path()), request.into_parts());
            let message = bodies::read_grpc(&mut head.headers, body, share).await?;
            let response = SHARE.scope(share.clone(), self.dispatch(head, message, deadline)).await?;
            if is_a_stream {
                share.only_keep_the_connection();
                Ok(response)
            } else {
                bodies::counted(response, hold).await
            }
        };
        let response = deadline::within(deadline, call).await.unwrap_or_else(Status::into_http);
        // Only an error has its status among the headers.
        let code = response.headers().get(Status::GRPC_STATUS).map_or(Code::Ok, |it| Code::from_bytes(it.as_bytes()));
        meter.note(protocol, code, began);
        response
    }

    pub(super) async fn json(
        &self,
        request: Request,
        deadline: Option<Deadline>,
        share: &Arc<Share>,
    ) -> Result<Vec<u8>, Status> {
        let (meter, began) = (self.metrics.meter(request.uri().path()), Instant::now());
        let call = async {
            let rpc = self.transcoder.rpcs.unary(request.uri().path())?;
            self.tokens.admit(request.uri().path(), request.headers())?;
            let hold = holder_of_the_reply(request.uri().path(), share);
            let (mut head, body) = request.into_parts();
            let text = bodies::read_json(&head.headers, body, share).await?;
            // After the body, since HTTP/1.1 closes a connection on which one is left unread.
            self.require_ready_for(head.uri.path(), share)?;
            let message = json::as_grpc(&rpc, &mut head, text.clone()).await;
            if let (Err(refusal), Some(tap)) = (&message, &self.tap) {
                tap.record_unread(&rpc, bearer_token(&head.headers), text, refusal).await;
            }
            let response = SHARE.scope(share.clone(), self.dispatch(head, message?, deadline)).await?;
            let response = bodies::counted(response, &hold).await?;
            let reply = json::from_grpc(&rpc, response).await?;
            hold(reply.len()).map(|()| reply)
        };
        let answer = deadline::within(deadline, call).await;
        meter.note(Protocol::Json, answer.as_ref().map_or_else(Status::code, |_| Code::Ok), began);
        answer
    }

    async fn dispatch(
        &self,
        head: http::request::Parts,
        message: Bytes,
        deadline: Option<Deadline>,
    ) -> Result<Response, Status> {
        let counted = require_few_entries(head.uri.path(), message.get(bodies::FRAME_HEADER..).unwrap_or_default());
        let answer = async |request| match counted {
            Ok(()) => self.answer(request, deadline).await,
            Err(refusal) => Status::from(refusal).into_http(),
        };
        let request = bodies::with_a_body(head, message);
        match &self.tap {
            Some(tap) => Box::pin(tap.pass(request, answer)).await,
            None => Ok(answer(request).await),
        }
    }

    async fn answer(&self, request: Request, deadline: Option<Deadline>) -> Response {
        if self.host.journal.is_shared() && relay::is_for_a_world(request.uri().path()) {
            Box::pin(self.relay_an_rpc(request, deadline)).await.unwrap_or_else(Status::into_http)
        } else {
            self.answer_here(request).await
        }
    }

    pub(super) async fn answer_here(&self, request: Request) -> Response {
        let Ok(response) = self.services.clone().oneshot(request).await;
        response
    }
}
