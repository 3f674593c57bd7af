//! Small replies that are ready together go out in one write. h2 flushes after each, and a write costs the kernel more
//! than most replies cost us.

use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, BufWriter, ReadBuf};

/// One packet. With more, the client has nothing to work on while the next replies are made.
const BYTES_A_WRITE: usize = 1400;

/// A socket that puts off flushing until its connection has nothing more to do.
pub struct Gathering<S>(Arc<Mutex<BufWriter<S>>>);

/// Runs a connection over the socket until it ends, or the socket fails. One that ends in good order shuts the socket
/// down, which flushes it.
pub async fn with_gathered_writes<S: AsyncWrite + Unpin, F: Future>(
    socket: S,
    converse: impl FnOnce(Gathering<S>) -> F,
) {
    let socket = Gathering(Arc::new(Mutex::new(BufWriter::with_capacity(BYTES_A_WRITE, socket))));
    let mut conversation = pin!(converse(Gathering(socket.0.clone())));
    let flush = |context: &mut Context| socket.with(|socket| socket.poll_flush(context));
    poll_fn(|context| match (conversation.as_mut().poll(context), flush(context)) {
        (Poll::Ready(_), _) | (_, Poll::Ready(Err(_))) => Poll::Ready(()),
        _ => Poll::Pending,
    })
    .await;
}

impl<S: Unpin> Gathering<S> {
    fn with<T>(&self, work: impl FnOnce(Pin<&mut BufWriter<S>>) -> T) -> T {
        work(Pin::new(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncRead for Gathering<S> {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context<'_>, into: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        self.with(|socket| socket.poll_read(context, into))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Gathering<S> {
    fn poll_write(self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.with(|socket| socket.poll_write(context, bytes))
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        pieces: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.with(|socket| socket.poll_write_vectored(context, pieces))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.with(|socket| socket.poll_shutdown(context))
    }
}
