//! Proto3 JSON in and out of gRPC calls, by the descriptors alone.

use std::collections::BTreeMap;

use bytes::Bytes;
use http::header::{self, HeaderValue};
use http_body_util::BodyExt;
use prost::Message;
use prost_reflect::{DescriptorError, DescriptorPool, DynamicMessage, MethodDescriptor};
use serde_json::{Value, json};
use tonic::{Code, Status};

use super::Response;
use super::bodies::{AS_PROTOBUF, FRAME_HEADER, LARGEST_MESSAGE, framed};
use crate::problem::{quoted, suggest};
use crate::server::errors::status;
use crate::server::tasks::off_the_executor;

/// Anything smaller takes less time than handing it to another thread would.
const LARGE: usize = 32 * 1024;

pub struct Transcoder {
    pool: DescriptorPool,
    by_path: BTreeMap<String, MethodDescriptor>,
}

impl Transcoder {
    pub fn new(descriptor_sets: &[&[u8]]) -> Result<Self, DescriptorError> {
        let mut pool = DescriptorPool::global();
        descriptor_sets.iter().try_for_each(|set| pool.decode_file_descriptor_set(*set))?;
        let rpcs = pool.services().flat_map(|service| service.methods().collect::<Vec<_>>());
        let by_path = rpcs.map(|rpc| (format!("/{}/{}", rpc.parent_service().full_name(), rpc.name()), rpc)).collect();
        Ok(Self { pool, by_path })
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.by_path.keys().map(String::as_str)
    }

    pub(super) fn knows(&self, path: &str) -> bool {
        self.by_path.contains_key(path)
    }

    pub(super) fn is_a_stream(&self, path: &str) -> bool {
        self.by_path.get(path).is_some_and(MethodDescriptor::is_server_streaming)
    }

    pub(super) fn find(&self, path: &str) -> Result<MethodDescriptor, Status> {
        match self.by_path.get(path) {
            Some(rpc) if rpc.is_server_streaming() || rpc.is_client_streaming() => {
                let message = format!(
                    "{} is a stream, which needs gRPC or gRPC-Web; for commands, call ReadCommands",
                    rpc.name()
                );
                Err(status(Code::Unimplemented, "STREAM_UNSUPPORTED", message))
            }
            Some(rpc) => Ok(rpc.clone()),
            None => {
                let name = path.rsplit('/').next().unwrap_or_default();
                let elsewhere = self.paths().find(|known| known.rsplit('/').next() == Some(name));
                let hint =
                    elsewhere.map(|known| format!("did you mean `{known}`?")).or_else(|| suggest(path, self.paths()));
                let hint = hint.as_deref().unwrap_or("write it like /townclock.v1.WorldService/Advance");
                Err(status(Code::NotFound, "PATH_NOT_FOUND", format!("there is no RPC {}; {hint}", quoted(path))))
            }
        }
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
    by_size(text.len(), move || {
        let message = parse(&rpc, &text)?.encode_to_vec();
        if message.len() > LARGEST_MESSAGE { Err(AS_PROTOBUF.too_large()) } else { Ok(framed(&message)) }
    })
    .await
}

/// Each value takes some hundred bytes once it is read, however short its text.
fn require_few_values(text: &[u8]) -> Result<(), Status> {
    const MOST_VALUES: usize = 500_000;
    let (mut values, mut is_in_a_string, mut bytes) = (0, false, text.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_a_string = !is_in_a_string,
            b',' | b'{' | b'[' if !is_in_a_string => values += 1,
            _ => {}
        }
    }
    let too_many = || {
        status(
            Code::OutOfRange,
            "REQUEST_TOO_LARGE",
            format!("a request may have {MOST_VALUES} values as JSON; split it"),
        )
    };
    if values > MOST_VALUES { Err(too_many()) } else { Ok(()) }
}

/// .NET's writers put a byte order mark first.
pub fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text)
}

fn parse(rpc: &MethodDescriptor, text: &[u8]) -> Result<DynamicMessage, Status> {
    let text = without_bom(text);
    let mut reader = serde_json::Deserializer::from_slice(if text.trim_ascii().is_empty() { b"{}" } else { text });
    require_few_values(text)?;
    let mut track = serde_path_to_error::Track::new();
    let message =
        DynamicMessage::deserialize(rpc.input(), serde_path_to_error::Deserializer::new(&mut reader, &mut track));
    let message = message.and_then(|it| reader.end().map(|()| it));
    message.map_err(|error| {
        const LONGEST_CAUSE: usize = 200;
        let field = Some(track.path().to_string()).filter(|it| it != ".").map(|it| format!(", in {}", quoted(&it)));
        let place = format!(" at line {} column {}", error.line(), error.column());
        let cause = error.to_string();
        let cause = cause.strip_suffix(&place).unwrap_or(&cause);
        let cause = &cause[..cause.floor_char_boundary(LONGEST_CAUSE)];
        status(
            Code::InvalidArgument,
            "JSON_INVALID",
            format!("the body is no {}: {cause}{place}{}", rpc.input().name(), field.unwrap_or_default()),
        )
    })
}

pub async fn from_grpc(rpc: &MethodDescriptor, response: Response) -> Result<Vec<u8>, Status> {
    let (head, body) = response.into_parts();
    let body = body.collect().await?;
    if let Some(error) =
        Status::from_header_map(body.trailers().unwrap_or(&head.headers)).filter(|it| it.code() != Code::Ok)
    {
        return Err(error);
    }
    let (frame, kind) = (body.to_bytes(), rpc.output());
    by_size(frame.len(), move || {
        let broken =
            |cause: String| status(Code::Internal, "INTERNAL", format!("the reply cannot be put as JSON: {cause}"));
        let bytes = frame.get(FRAME_HEADER..).ok_or_else(|| broken("it is empty".to_owned()))?;
        let message = DynamicMessage::decode(kind, bytes).map_err(|error| broken(error.to_string()))?;
        serde_json::to_vec(&message).map_err(|error| broken(error.to_string()))
    })
    .await
}
