//! `--verify-contracts` and `--record`. Both look at the messages of every RPC as they pass, whatever the protocol.

use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use http::HeaderMap;
use http_body::Frame;
use http_body_util::{BodyExt, StreamBody};
use prost_reflect::{DynamicMessage, MethodDescriptor};
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::body::Body;
use tonic::{Code, Status};

use super::bodies::{FRAME_HEADER, in_hand, with_a_body};
use super::json::by_size;
use super::{Request, Response, Transcoder, relay};
use crate::server::access::bearer_token;
use crate::server::errors::status;
use crate::server::tasks::off_the_executor;
use crate::traffic::{self, Call, Outcome, Recorder};
use crate::wire::json::without_bom;
use crate::wire::sizes::AS_PROTOBUF;

pub struct Tap {
    pub verifies_contracts: bool,
    pub recorder: Option<Recorder>,
    pub transcoder: Arc<Transcoder>,
}

/// One call on its way through.
struct Passage {
    tap: Arc<Tap>,
    rpc: MethodDescriptor,
    /// If it is recorded.
    call: Option<Call>,
}

impl Tap {
    pub(super) async fn pass<F: Future<Output = Response>>(
        self: &Arc<Self>,
        request: Request,
        answer: impl FnOnce(Request) -> F,
    ) -> Result<Response, Status> {
        let Some(rpc) = traffic::find_rpc(request.uri().path()) else { return Ok(answer(request).await) };
        // A call that another replica passed on is in that one's recording.
        let (request, call) = if self.recorder.is_some() && !relay::is_passed_on(request.headers()) {
            let (head, body) = request.into_parts();
            let (frame, token, rpc) = (in_hand(body).await?, bearer_token(&head.headers), rpc.clone());
            let request = with_a_body(head, frame.clone());
            (request, Some(by_size(frame.len(), move || Ok(read_call(&rpc, &frame, token.as_deref()))).await?))
        } else {
            (request, None)
        };
        let passage = Arc::new(Passage { tap: self.clone(), rpc, call });
        let (head, body) = answer(request).await.into_parts();
        let body = if let Some(refusal) = error_in(&head.headers) {
            passage.record(refusal).await;
            body
        } else if passage.rpc.is_server_streaming() {
            let (frames, passed) = mpsc::channel(1);
            tokio::spawn(passage.follow(body, frames));
            Body::new(StreamBody::new(ReceiverStream::new(passed)))
        } else {
            passage.whole(body).await?
        };
        Ok(Response::from_parts(head, body))
    }

    /// A JSON body that is no request never becomes a call, but is what a studio most wants to find.
    pub(super) async fn record_unread(
        self: &Arc<Self>,
        rpc: &MethodDescriptor,
        token: Option<String>,
        text: Bytes,
        refusal: &Status,
    ) {
        if self.recorder.is_none() {
            return;
        }
        let (tap, rpc, refusal) = (self.clone(), rpc.clone(), refusal.clone());
        let record = move || {
            // One that was refused for its size is not read here either.
            let json = Some(without_bom(&text)).filter(|_| refusal.code() == Code::InvalidArgument);
            let request = json.and_then(|json| serde_json::from_slice(json).ok()).unwrap_or_else(|| unread(&text));
            let call = Call::new(&rpc, &request, token.as_deref());
            tap.write(Some(&call), Outcome::Error(tap.transcoder.status_as_json(&refusal)));
            Ok(())
        };
        _ = off_the_executor(record).await;
    }

    fn write(&self, call: Option<&Call>, outcome: Outcome) {
        if let Some((recorder, call)) = self.recorder.as_ref().zip(call) {
            recorder.write(call, outcome);
        }
    }
}

fn error_in(headers: &HeaderMap) -> Option<Status> {
    Status::from_header_map(headers).filter(|status| status.code() != Code::Ok)
}

/// Stands for a request that is no message, and fits no contract.
fn unread(bytes: &[u8]) -> Value {
    format!("{} bytes that could not be read", bytes.len()).into()
}

fn read_call(rpc: &MethodDescriptor, frame: &[u8], token: Option<&str>) -> Call {
    let bytes = frame.get(FRAME_HEADER..).filter(|bytes| bytes.len() <= AS_PROTOBUF.bytes);
    match bytes.and_then(|bytes| DynamicMessage::decode(rpc.input(), bytes).ok()) {
        Some(request) => Call::new(rpc, &request, token),
        None => Call::new(rpc, &unread(frame), token),
    }
}

impl Passage {
    async fn whole(self: &Arc<Self>, body: Body) -> Result<Body, Status> {
        let body = body.collect().await?;
        let trailers = body.trailers().cloned().unwrap_or_default();
        let frame = body.to_bytes();
        match error_in(&trailers) {
            Some(refusal) => self.record(refusal).await,
            None => self.inspect(frame.clone()).await?,
        }
        Ok(Body::new(StreamBody::new(tokio_stream::iter(
            [Frame::data(frame), Frame::trailers(trailers)].map(Ok::<_, Status>),
        ))))
    }

    /// Hands on each message once it has been seen, until the stream ends or its reader leaves.
    async fn follow(self: Arc<Self>, mut body: Body, frames: mpsc::Sender<Result<Frame<Bytes>, Status>>) {
        let (mut pending, mut has_a_line) = (BytesMut::new(), false);
        let forward = async {
            while let Some(frame) = body.frame().await {
                match frame?.into_data() {
                    Ok(bytes) => pending.extend_from_slice(&bytes),
                    Err(last) => return Ok(last.into_trailers().unwrap_or_default()),
                }
                while let Some(message) = first_message(&mut pending) {
                    has_a_line = true;
                    self.inspect(message.clone()).await?;
                    _ = frames.send(Ok(Frame::data(message))).await;
                }
            }
            Ok(HeaderMap::new())
        };
        let ending: Option<Result<HeaderMap, Status>> = tokio::select! {
            ending = forward => Some(ending),
            () = frames.closed() => None,
        };
        let trailers = match ending {
            Some(Ok(trailers)) => {
                if let Some(refusal) = error_in(&trailers) {
                    self.record(refusal).await;
                }
                trailers
            }
            Some(Err(breach)) => breach.into_http::<()>().into_parts().0.headers,
            None if has_a_line => return,
            None => return self.record(Status::cancelled("the reader left before the first message")).await,
        };
        _ = frames.send(Ok(Frame::trailers(trailers))).await;
    }

    /// Records a reply, and refuses one that breaks its contract. The recording shows what was held back.
    async fn inspect(self: &Arc<Self>, frame: Bytes) -> Result<(), Status> {
        let passage = self.clone();
        off_the_executor(move || {
            let unreadable =
                |cause: String| status(Code::Internal, "INTERNAL", format!("the reply cannot be read: {cause}"));
            let bytes = frame.get(FRAME_HEADER..).unwrap_or_default();
            let reply = DynamicMessage::decode(passage.rpc.output(), bytes).map_err(|it| unreadable(it.to_string()))?;
            passage.tap.write(passage.call.as_ref(), Outcome::Response(&reply));
            if !passage.tap.verifies_contracts {
                return Ok(());
            }
            let json = serde_json::to_value(&reply).map_err(|it| unreadable(it.to_string()))?;
            let Some(first) = traffic::breaches(&passage.rpc.output(), json).into_iter().next() else { return Ok(()) };
            let breach = format!("{}: {}", first.subject(), first.message);
            tracing::error!(breach, "a reply of {} breaks its contract", passage.rpc.name());
            Err(status(Code::Internal, "CONTRACT_BREACH", format!("the reply breaks its contract at {breach}")))
        })
        .await
    }

    async fn record(self: &Arc<Self>, refusal: Status) {
        let passage = self.clone();
        let record = move || {
            let Self { tap, call, .. } = &*passage;
            tap.write(call.as_ref(), Outcome::Error(tap.transcoder.status_as_json(&refusal)));
            Ok(())
        };
        _ = off_the_executor(record).await;
    }
}

/// With its header. None until all of it has come.
fn first_message(pending: &mut BytesMut) -> Option<Bytes> {
    let [_, length @ ..] = *pending.first_chunk::<FRAME_HEADER>()?;
    let whole = FRAME_HEADER + u32::from_be_bytes(length) as usize;
    (pending.len() >= whole).then(|| pending.split_to(whole).freeze())
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use tonic_types::StatusExt;

    use super::*;
    use crate::wire;

    fn framed(message: &impl Message) -> Vec<u8> {
        super::super::bodies::framed(&message.encode_to_vec()).into()
    }

    /// The bytes come three at a time, as they may from another replica.
    async fn pass(method: &str, reply: &[u8]) -> Result<Response, Status> {
        let transcoder = Arc::new(Transcoder::new(&[traffic::DESCRIPTORS]).unwrap());
        let tap = Arc::new(Tap { verifies_contracts: true, recorder: None, transcoder });
        let request = http::Request::post(format!("/townclock.v1.{method}")).body(Body::empty()).unwrap();
        let pieces: Vec<_> = reply.chunks(3).map(|it| Ok::<_, Status>(Frame::data(Bytes::from(it.to_vec())))).collect();
        tap.pass(request, async |_| Response::new(Body::new(StreamBody::new(tokio_stream::iter(pieces))))).await
    }

    fn is_a_breach_at(status: &Status, place: &str) -> bool {
        status.get_details_error_info().unwrap().reason == "CONTRACT_BREACH" && status.message().contains(place)
    }

    #[tokio::test]
    async fn a_reply_of_any_service_that_breaks_its_contract_is_held_back() {
        let mut idle = wire::ResolveActivityResponse::default();
        idle.set_status(wire::ActivityStatus::NoActiveBlock);
        let passed = pass("ScheduleService/ResolveActivity", &framed(&idle)).await.unwrap();
        assert_eq!(passed.into_body().collect().await.unwrap().to_bytes(), framed(&idle));
        idle.ready = true;
        for (method, reply, place) in [
            ("ScheduleService/ResolveActivity", framed(&idle), "/ready"),
            ("WorldService/GetNpc", framed(&wire::GetNpcResponse::default()), "/npc"),
            ("ContentService/GetEntity", framed(&wire::GetEntityResponse::default()), "/entity"),
        ] {
            assert!(is_a_breach_at(&pass(method, &reply).await.unwrap_err(), place), "{method}");
        }
    }

    #[tokio::test]
    async fn a_stream_ends_at_its_first_breach() {
        let sound = wire::WatchCommandsResponse { commands: Vec::new(), cursor: Some(Default::default()) };
        let of_no_kind = wire::WorldCommand { sequence: 1, npc_id: "ada".into(), ..Default::default() };
        let broken = wire::WatchCommandsResponse { commands: vec![of_no_kind], ..sound.clone() };
        let stream = [&sound, &sound, &broken, &sound].map(framed).concat();
        let passed = pass("WorldService/WatchCommands", &stream).await.unwrap().into_body().collect().await.unwrap();
        assert!(is_a_breach_at(&error_in(passed.trailers().unwrap()).unwrap(), "/commands/0"));
        assert_eq!(passed.to_bytes(), framed(&sound).repeat(2));
    }
}
