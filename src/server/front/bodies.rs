//! Whole messages, in and out. Each counts towards its call's share of the memory for as long as it is held.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use bytes::{Bytes, BytesMut};
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use http::{HeaderMap, HeaderValue, header};
use http_body::Frame;
use http_body_util::{BodyExt, Full, StreamBody};
use smallvec::SmallVec;
use tonic::body::Body;
use tonic::{Code, Status};

use super::{Request, Response};
use crate::problem::quoted;
use crate::server::connections::Share;
use crate::server::errors::status;
use crate::server::tasks::off_the_executor;
use crate::wire::sizes::{self, SizeLimit};

/// A flag and a length come before each gRPC message.
pub const FRAME_HEADER: usize = 5;
const GRPC_ENCODING: &str = "grpc-encoding";

/// What a request's body may be.
#[derive(Clone, Copy)]
pub struct Form {
    limit: SizeLimit,
    most_bytes: usize,
    longest_upload: Duration,
}

pub const AS_PROTOBUF: Form = Form {
    limit: sizes::AS_PROTOBUF,
    most_bytes: sizes::AS_PROTOBUF.bytes + FRAME_HEADER,
    longest_upload: Duration::from_secs(600),
};
const AS_JSON: Form =
    Form { limit: sizes::AS_JSON, most_bytes: sizes::AS_JSON.bytes, longest_upload: Duration::from_secs(60) };

impl Form {
    pub fn too_large(self) -> Status {
        self.limit.refusal().into()
    }
}

pub fn framed(message: &[u8]) -> Bytes {
    [&[0][..], &(message.len() as u32).to_be_bytes(), message].concat().into()
}

fn cut_off(cause: &str) -> Status {
    status(Code::InvalidArgument, "BODY_INCOMPLETE", format!("the body did not arrive: {cause}"))
}

async fn read(mut body: Body, form: Form, share: &Share) -> Result<Bytes, Status> {
    let read = async {
        let mut whole = BytesMut::new();
        while let Some(frame) = body.frame().await {
            let Ok(piece) = frame.map_err(|error| cut_off(error.message()))?.into_data() else { continue };
            if whole.len() + piece.len() > form.most_bytes {
                return Err(form.too_large());
            }
            share.hold(whole.len() + piece.len())?;
            whole.extend_from_slice(&piece);
        }
        Ok(whole.freeze())
    };
    let too_slow = |_| cut_off(&format!("it may take {} seconds", form.longest_upload.as_secs()));
    tokio::time::timeout(form.longest_upload, read).await.map_err(too_slow)?
}

/// It stops at the limit, however much the bytes would give.
async fn unpack(packed: Bytes, encoding: &HeaderValue, form: Form, share: &Share) -> Result<Vec<u8>, Status> {
    let encoding = String::from_utf8_lossy(encoding.as_bytes()).to_ascii_lowercase();
    let unpack = move || {
        let decoder: Box<dyn Read> = match encoding.as_str() {
            "gzip" => Box::new(MultiGzDecoder::new(&packed[..])),
            "deflate" => Box::new(ZlibDecoder::new(&packed[..])),
            _ => {
                let message = format!("a request cannot be packed as {}; use gzip or deflate", quoted(&encoding));
                let mut refusal = status(Code::Unimplemented, "ENCODING_UNSUPPORTED", message);
                refusal.metadata_mut().insert(
                    "grpc-accept-encoding",
                    tonic::metadata::MetadataValue::from_static("gzip,deflate,identity"),
                );
                return Err(refusal);
            }
        };
        let mut bytes = Vec::new();
        match decoder.take(form.most_bytes as u64 + 1).read_to_end(&mut bytes) {
            Ok(length) if length > form.most_bytes => Err(form.too_large()),
            Ok(_) => Ok(bytes),
            Err(error) => Err(cut_off(&format!("it is not sound {encoding}: {error}"))),
        }
    };
    let bytes = off_the_executor(unpack).await?;
    share.hold(bytes.len()).map(|()| bytes)
}

pub async fn read_json(headers: &HeaderMap, body: Body, share: &Share) -> Result<Bytes, Status> {
    let text = read(body, AS_JSON, share).await?;
    // Some clients name the character set here, which means nothing.
    match headers.get(header::CONTENT_ENCODING).filter(|_| !text.trim_ascii_start().starts_with(b"{")) {
        Some(encoding) if !text.is_empty() && !text.starts_with(b"\xef\xbb\xbf") => {
            Ok(unpack(text, encoding, AS_JSON, share).await?.into())
        }
        _ => Ok(text),
    }
}

/// Gives the one message of a gRPC request, unpacked and with its header.
pub async fn read_grpc(headers: &mut HeaderMap, body: Body, share: &Share) -> Result<Bytes, Status> {
    let frame = read(body, AS_PROTOBUF, share).await?;
    match (frame.first(), headers.remove(GRPC_ENCODING)) {
        (Some(1), Some(encoding)) if frame.len() >= FRAME_HEADER => {
            Ok(framed(&unpack(frame.slice(FRAME_HEADER..), &encoding, AS_PROTOBUF, share).await?))
        }
        _ => Ok(frame),
    }
}

pub fn with_a_body(head: http::request::Parts, bytes: Bytes) -> Request {
    Request::from_parts(head, Body::new(Full::new(bytes)))
}

/// Of a request that has been read already.
pub async fn in_hand(body: Body) -> Result<Bytes, Status> {
    Ok(body.collect().await?.to_bytes())
}

/// Encodes a unary reply now. Left to wait for a client that does not read, it would hold memory that nobody counts.
pub async fn counted(response: Response, hold: impl Fn(usize) -> Result<(), Status>) -> Result<Response, Status> {
    let (head, mut body) = response.into_parts();
    let mut frames = SmallVec::<[_; 2]>::new();
    while let Some(frame) = body.frame().await {
        frames.push(frame?);
    }
    if frames.is_empty() {
        return Ok(Response::from_parts(head, Body::empty()));
    }
    hold(frames.iter().filter_map(Frame::data_ref).map(Bytes::len).sum())?;
    let frames = tokio_stream::iter(frames.into_iter().map(Ok::<_, Status>));
    Ok(Response::from_parts(head, Body::new(StreamBody::new(frames))))
}

/// Keeps the share until the last byte has been written to the socket.
pub fn until_sent(response: Response, share: Arc<Share>) -> Response {
    struct Held {
        bytes: Bytes,
        _share: Arc<Share>,
    }
    impl AsRef<[u8]> for Held {
        fn as_ref(&self) -> &[u8] {
            &self.bytes
        }
    }
    let hold = move |bytes| Bytes::from_owner(Held { bytes, _share: share.clone() });
    response.map(|body| Body::new(body.map_frame(move |frame| frame.map_data(&hold))))
}
