//! An HTTP call with JSON, turned into a gRPC call and back.

use bytes::Bytes;
use http::header::{self, HeaderValue};
use http_body_util::BodyExt;
use prost_reflect::{DescriptorError, DescriptorPool, DynamicMessage, MethodDescriptor};
use serde_json::{Value, json};
use tonic::{Code, Status};

use super::Response;
use super::bodies::{FRAME_HEADER, framed};
use crate::server::tasks::off_the_executor;
use crate::wire::Refusal;
use crate::wire::json::{Rpcs, reply_as_json, request_as_protobuf};

/// Anything smaller takes less time than handing it to another thread would.
const LARGE: usize = 32 * 1024;

pub struct Transcoder {
    pool: DescriptorPool,
    pub rpcs: Rpcs,
}

impl Transcoder {
    pub fn new(descriptor_sets: &[&[u8]]) -> Result<Self, DescriptorError> {
        let mut pool = DescriptorPool::global();
        descriptor_sets.iter().try_for_each(|set| pool.decode_file_descriptor_set(*set))?;
        Ok(Self { rpcs: Rpcs::of(&pool), pool })
    }

    pub(super) fn knows(&self, path: &str) -> bool {
        self.rpcs.get(path).is_some()
    }

    pub(super) fn is_a_stream(&self, path: &str) -> bool {
        self.rpcs.get(path).is_some_and(MethodDescriptor::is_server_streaming)
    }

    /// A `google.rpc.Status`, which is also what gRPC carries as the details.
    pub(super) fn status_as_json(&self, error: &Status) -> Value {
        let whole = self.pool.get_message_by_name("google.rpc.Status").filter(|_| !error.details().is_empty());
        let whole =
            whole.and_then(|kind| serde_json::to_value(DynamicMessage::decode(kind, error.details()).ok()?).ok());
        whole.unwrap_or_else(|| json!({"code": error.code() as i32, "message": error.message(), "details": []}))
    }
}

pub async fn by_size<T: Send + 'static>(
    size: usize,
    work: impl FnOnce() -> Result<T, Status> + Send + 'static,
) -> Result<T, Status> {
    if size < LARGE { work() } else { off_the_executor(work).await }
}

/// Gives the gRPC message, and makes the head one of gRPC's.
pub async fn as_grpc(rpc: &MethodDescriptor, head: &mut http::request::Parts, text: Bytes) -> Result<Bytes, Status> {
    let authorization = head.headers.remove(header::AUTHORIZATION);
    head.headers.clear();
    head.headers.extend(authorization.map(|it| (header::AUTHORIZATION, it)));
    head.headers.insert(header::CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    let rpc = rpc.clone();
    by_size(text.len(), move || Ok(framed(&request_as_protobuf(&rpc, &text)?))).await
}

pub async fn from_grpc(rpc: &MethodDescriptor, response: Response) -> Result<Vec<u8>, Status> {
    let (head, body) = response.into_parts();
    let body = body.collect().await?;
    if let Some(error) =
        Status::from_header_map(body.trailers().unwrap_or(&head.headers)).filter(|it| it.code() != Code::Ok)
    {
        return Err(error);
    }
    let (frame, rpc) = (body.to_bytes(), rpc.clone());
    by_size(frame.len(), move || {
        let reply = frame.get(FRAME_HEADER..).ok_or_else(|| Refusal::internal("the reply is empty".to_owned()))?;
        Ok(reply_as_json(&rpc, reply)?.into_bytes())
    })
    .await
}
