//! Accepting connections, in the clear or through TLS, and speaking HTTP on them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{SetOnce, oneshot};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tonic::body::Body;
use tower::ServiceExt;

use super::connections::Connections;
use super::front::{Front, Port};
use super::gather::with_gathered_writes;
use super::tasks;
use super::tls::Tls;

/// Finds clients that vanished. The long timeout lets a game sit in a debugger.
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(60);
const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(600);
/// For a connection's first byte, or its TLS handshake.
const LONGEST_GREETING: Duration = Duration::from_secs(10);
/// Accepting fails when the process has run out of files, and would fail again at once.
const PAUSE_AFTER_AN_ERROR: Duration = Duration::from_millis(50);
const PAUSE_BETWEEN_WARNINGS: Duration = Duration::from_secs(60);
/// Open files that are kept for databases, other replicas and probes.
const SPARE_FILES: usize = 128;
/// On one connection. Calls are refused in words long before.
const MOST_STREAMS: u32 = 100_000;
/// h2 closes a connection that has more small messages unread than a 512th of its window.
const CONNECTION_WINDOW: u32 = 8 << 20;
/// What a stream may queue for a reader that is behind.
const SEND_BUFFER: usize = 16 << 10;

/// Takes connections from the start, so that a probe is answered while the content loads.
pub struct Listener {
    front: Arc<SetOnce<Front>>,
    pub(super) connections: Arc<Connections>,
    close: oneshot::Sender<()>,
    closed: JoinHandle<()>,
}

impl Listener {
    pub fn open(socket: TcpListener, tls: Option<Tls>, most_connections: usize) -> Self {
        let (front, (close, closing)) = (Arc::new(SetOnce::new()), oneshot::channel());
        let connections = Connections::new(within_the_open_files(most_connections));
        let mut acceptor = Acceptor {
            tls: tls.map(|tls| tls.acceptor),
            front: front.clone(),
            connections: connections.clone(),
            shutdown: GracefulShutdown::new(),
            warned_at: None,
        };
        let closed = tokio::spawn(async move {
            tokio::select! {
                () = acceptor.accept(socket) => {}
                _ = closing => {}
            }
            acceptor.shutdown.shutdown().await;
        });
        Self { front, connections, close, closed }
    }

    pub(super) fn lead_to(&self, front: Front) {
        _ = self.front.set(front);
    }

    /// Ends once the calls in flight have.
    pub(super) async fn close(self) {
        drop(self.close);
        _ = self.closed.await;
    }
}

/// Raises the limit on open files as far as is allowed, and gives the number of connections that then fit.
fn within_the_open_files(wanted: usize) -> usize {
    let files = rlimit::increase_nofile_limit(u64::MAX).ok().and_then(|files| usize::try_from(files).ok());
    let fit = files.map_or(wanted, |files| files.saturating_sub(SPARE_FILES).max(files / 2));
    if fit < wanted {
        tracing::info!("the limit on open files leaves room for {fit} connections; `ulimit -Hn` raises it");
    }
    fit.min(wanted)
}

struct Acceptor {
    tls: Option<TlsAcceptor>,
    front: Arc<SetOnce<Front>>,
    connections: Arc<Connections>,
    shutdown: GracefulShutdown,
    warned_at: Option<Instant>,
}

impl Acceptor {
    /// Never ends. Each handshake is in its connection's task, so that a silent client holds up nobody.
    async fn accept(&mut self, listener: TcpListener) {
        loop {
            let socket = match listener.accept().await {
                Ok((socket, _)) => socket,
                Err(error) => {
                    self.warn(&format!("a connection cannot be accepted: {error}"));
                    self.connections.close_an_idle_one();
                    tokio::time::sleep(PAUSE_AFTER_AN_ERROR).await;
                    continue;
                }
            };
            let is_surplus = !self.make_room().await;
            let connection = self.connections.add(is_surplus);
            let port = Port { front: self.front.clone(), connection: connection.clone() };
            let conversation = greet(socket, self.tls.clone(), port, self.shutdown.watcher());
            tokio::spawn(async move {
                tokio::select! {
                    biased;
                    () = conversation => {}
                    () = connection.evicted() => {}
                }
            });
        }
    }

    /// False if all the connections are busy.
    async fn make_room(&mut self) -> bool {
        let most = self.connections.most();
        while self.connections.count() >= most {
            self.warn(&format!("{most} connections are open, which is the limit, so idle ones are being closed"));
            if !self.connections.close_an_idle_one() {
                return false;
            }
            // Its task gives the file back.
            tokio::task::yield_now().await;
        }
        true
    }

    fn warn(&mut self, message: &str) {
        if self.warned_at.is_none_or(|moment| moment.elapsed() > PAUSE_BETWEEN_WARNINGS) {
            self.warned_at = Some(Instant::now());
            tracing::warn!("{message}");
        }
    }
}

async fn greet(plain: TcpStream, tls: Option<TlsAcceptor>, port: Port, watcher: Watcher) {
    _ = plain.set_nodelay(true);
    if let Some(tls) = tls {
        if let Ok(Ok(secure)) = timeout(LONGEST_GREETING, tls.accept(plain)).await {
            Box::pin(converse(secure, port, watcher)).await;
        }
    } else if timeout(LONGEST_GREETING, plain.peek(&mut [0])).await.is_ok() {
        converse(plain, port, watcher).await;
    }
}

async fn converse(socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static, port: Port, watcher: Watcher) {
    let mut http = auto::Builder::new(AtOnce);
    // hyper's timeout for a request's head would also close a connection that a paused game keeps open.
    http.http1().timer(TokioTimer::new()).header_read_timeout(KEEPALIVE_TIMEOUT);
    http.http2()
        .timer(TokioTimer::new())
        .auto_date_header(false)
        .max_concurrent_streams(MOST_STREAMS)
        // By default a few calls that time out during a stall count as an attack, which closes the whole connection.
        .max_pending_accept_reset_streams(MOST_STREAMS as usize)
        .max_local_error_reset_streams(None)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_send_buf_size(SEND_BUFFER)
        .keep_alive_interval(KEEPALIVE_INTERVAL)
        .keep_alive_timeout(KEEPALIVE_TIMEOUT);
    let service = TowerToHyperService::new(port.map_request(|request: http::Request<_>| request.map(Body::new)));
    with_gathered_writes(socket, |socket| watcher.watch(http.serve_connection(TokioIo::new(socket), service))).await;
}

/// Runs each call on its connection's task, until the call first has to wait.
#[derive(Clone)]
struct AtOnce;

impl<F: Future<Output = ()> + Send + 'static> hyper::rt::Executor<F> for AtOnce {
    fn execute(&self, call: F) {
        tasks::start(call);
    }
}
