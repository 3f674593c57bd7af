//! A tonic server that does no work: an empty echo, and a batch of replies that it has only to encode.

use std::convert::Infallible;
use std::task::{Context, Poll};

use prost::Message;
use tonic::body::Body;
use tonic::codec::{Codec, EncodeBuf, Encoder};
use tonic::codegen::{BoxFuture, Service, http};
use tonic::server::{Grpc, NamedService};
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};
use tonic_prost::{ProstCodec, ProstDecoder};

use crate::support::wire::{BatchResolveActivityRequest as Batch, BatchResolveActivityResponse as Replies};

/// The benchmark starts itself with this word and the file of the replies.
pub const WORD: &str = "bare-server";
pub const ECHO: &str = "/bare/Echo";
pub const READY_MADE: &str = "/bare/ReadyMade";

#[derive(Clone)]
struct Bare(&'static Replies);

impl NamedService for Bare {
    const NAME: &'static str = "bare";
}

impl Codec for Bare {
    type Encode = &'static Replies;
    type Decode = Batch;
    type Encoder = Self;
    type Decoder = ProstDecoder<Batch>;

    fn encoder(&mut self) -> Self {
        self.clone()
    }

    fn decoder(&mut self) -> Self::Decoder {
        ProstCodec::<(), Batch>::default().decoder()
    }
}

impl Encoder for Bare {
    type Item = &'static Replies;
    type Error = Status;

    fn encode(&mut self, replies: Self::Item, buffer: &mut EncodeBuf) -> Result<(), Status> {
        replies.encode(buffer).map_err(|error| Status::internal(error.to_string()))
    }
}

impl Service<http::Request<Body>> for Bare {
    type Response = http::Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<Self::Response, Infallible>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: http::Request<Body>) -> Self::Future {
        let replies = self.0;
        let echo = tower::service_fn(async |_: Request<()>| Ok(Response::new(())));
        let ready_made = tower::service_fn(move |_: Request<Batch>| async move { Ok(Response::new(replies)) });
        Box::pin(async move {
            Ok(match request.uri().path() {
                ECHO => Grpc::new(ProstCodec::<(), ()>::default()).unary(echo, request).await,
                _ => Grpc::new(Bare(replies)).unary(ready_made, request).await,
            })
        })
    }
}

#[tokio::main]
pub async fn serve(replies: &str) {
    let replies = Box::leak(Box::new(Replies::decode(&std::fs::read(replies).unwrap()[..]).unwrap()));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    println!("listening on {}", listener.local_addr().unwrap());
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    tonic::transport::Server::builder().add_service(Bare(replies)).serve_with_incoming(incoming).await.unwrap();
}
