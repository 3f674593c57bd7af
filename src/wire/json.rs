//! RPCs by their paths, and proto3 JSON to protobuf and back, by the descriptors alone.

use std::collections::BTreeMap;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MethodDescriptor};

use super::refusal::{Code, Refusal};
use super::sizes::{AS_JSON, AS_PROTOBUF};
use crate::problem::{quoted, suggest};

/// By paths such as `/townclock.v1.WorldService/Advance`.
pub struct Rpcs(BTreeMap<String, MethodDescriptor>);

impl Rpcs {
    pub fn of(pool: &DescriptorPool) -> Self {
        let rpcs = pool.services().flat_map(|service| service.methods().collect::<Vec<_>>());
        Self(rpcs.map(|rpc| (format!("/{}/{}", rpc.parent_service().full_name(), rpc.name()), rpc)).collect())
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn get(&self, path: &str) -> Option<&MethodDescriptor> {
        self.0.get(path)
    }

    pub fn unary(&self, path: &str) -> Result<MethodDescriptor, Refusal> {
        match self.get(path) {
            Some(rpc) if rpc.is_server_streaming() || rpc.is_client_streaming() => {
                let message = format!(
                    "{} is a stream, which needs gRPC or gRPC-Web; for commands, call ReadCommands",
                    rpc.name()
                );
                Err(Refusal::new(Code::Unimplemented, "STREAM_UNSUPPORTED", message))
            }
            Some(rpc) => Ok(rpc.clone()),
            None => {
                let name = path.rsplit('/').next().unwrap_or_default();
                let elsewhere = self.paths().find(|known| known.rsplit('/').next() == Some(name));
                let hint =
                    elsewhere.map(|known| format!("did you mean `{known}`?")).or_else(|| suggest(path, self.paths()));
                let hint = hint.as_deref().unwrap_or("write it like /townclock.v1.WorldService/Advance");
                Err(Refusal::new(Code::NotFound, "PATH_NOT_FOUND", format!("there is no RPC {}; {hint}", quoted(path))))
            }
        }
    }
}

pub fn request_as_protobuf(rpc: &MethodDescriptor, text: &[u8]) -> Result<Vec<u8>, Refusal> {
    AS_JSON.require(text)?;
    let message = parse(rpc, text)?.encode_to_vec();
    AS_PROTOBUF.require(&message).map(|()| message)
}

pub fn reply_as_json(rpc: &MethodDescriptor, reply: &[u8]) -> Result<String, Refusal> {
    let broken = |cause: String| Refusal::internal(format!("the reply cannot be put as JSON: {cause}"));
    let message = DynamicMessage::decode(rpc.output(), reply).map_err(|error| broken(error.to_string()))?;
    serde_json::to_string(&message).map_err(|error| broken(error.to_string()))
}

/// Each value takes some hundred bytes once it is read, however short its text.
fn require_few_values(text: &[u8]) -> Result<(), Refusal> {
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
        Refusal::new(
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

fn parse(rpc: &MethodDescriptor, text: &[u8]) -> Result<DynamicMessage, Refusal> {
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
        Refusal::new(
            Code::InvalidArgument,
            "JSON_INVALID",
            format!("the body is no {}: {cause}{place}{}", rpc.input().name(), field.unwrap_or_default()),
        )
    })
}
