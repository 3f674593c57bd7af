//! Connections, in the clear or through TLS.

use std::sync::Arc;
use std::time::Duration;

use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto;
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use hyper_util::service::TowerToHyperService;
use sha2::{Digest, Sha256};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::sync::{SetOnce, oneshot};
use tokio::task::JoinHandle;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};
use tonic::body::Body;
use tower::ServiceExt;

use super::front::{Front, Port};

/// Finds clients that vanished. The long timeout lets a game sit in a debugger.
const KEEPALIVE_INTERVAL: Duration = Duration::from_secs(60);
const KEEPALIVE_TIMEOUT: Duration = Duration::from_secs(600);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
/// Accepting fails when the process has run out of files, and would fail again at once.
const PAUSE_AFTER_AN_ERROR: Duration = Duration::from_millis(50);

#[allow(deprecated, reason = "it has no post-quantum key exchange, but the other provider is a far longer build")]
pub fn cryptography() -> crypto::CryptoProvider {
    crypto::ring::default_provider()
}

pub struct Tls {
    acceptor: TlsAcceptor,
    /// The SHA-256 of its certificate.
    pub fingerprint: Vec<u8>,
}

impl Tls {
    pub fn from_pem(chain: &[u8], key: &[u8]) -> Result<Self, String> {
        let chain =
            CertificateDer::pem_slice_iter(chain).collect::<Result<Vec<_>, _>>().ok().filter(|it| !it.is_empty());
        let chain = chain.ok_or("the first has no certificate in PEM")?;
        let fingerprint = Sha256::digest(&chain[0]).to_vec();
        let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| "the second has no private key in PEM")?;
        let mut config = ServerConfig::builder_with_provider(Arc::new(cryptography()))
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
            .map_err(|error| error.to_string())?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Self { acceptor: Arc::new(config).into(), fingerprint })
    }
}

/// Takes connections from the start, so that a probe is answered while the content loads.
pub struct Door {
    front: Arc<SetOnce<Front>>,
    close: oneshot::Sender<()>,
    closed: JoinHandle<()>,
}

impl Door {
    pub fn open(listener: TcpListener, tls: Option<Tls>) -> Self {
        let (front, (close, closing)) = (Arc::new(SetOnce::new()), oneshot::channel());
        let (port, connections) = (Port(front.clone()), GracefulShutdown::new());
        let closed = tokio::spawn(async move {
            tokio::select! {
                () = accept(listener, tls, port, &connections) => {}
                _ = closing => {}
            }
            connections.shutdown().await;
        });
        Self { front, close, closed }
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

/// Never ends. Each handshake is in its connection's task, so that a silent client holds up nobody.
async fn accept(listener: TcpListener, tls: Option<Tls>, port: Port, connections: &GracefulShutdown) {
    loop {
        let Ok((plain, _)) = listener.accept().await else {
            tokio::time::sleep(PAUSE_AFTER_AN_ERROR).await;
            continue;
        };
        _ = plain.set_nodelay(true);
        let (port, watcher) = (port.clone(), connections.watcher());
        match tls.as_ref().map(|tls| tls.acceptor.clone()) {
            None => tokio::spawn(converse(plain, port, watcher)),
            Some(tls) => tokio::spawn(async move {
                if let Ok(Ok(secure)) = tokio::time::timeout(HANDSHAKE_TIMEOUT, tls.accept(plain)).await {
                    converse(secure, port, watcher).await;
                }
            }),
        };
    }
}

async fn converse(connection: impl AsyncRead + AsyncWrite + Send + Unpin + 'static, port: Port, watcher: Watcher) {
    let mut http = auto::Builder::new(TokioExecutor::new());
    // hyper's timeout for a request's head would also close a connection that a paused game keeps open.
    http.http1().timer(TokioTimer::new()).header_read_timeout(KEEPALIVE_TIMEOUT);
    http.http2()
        .timer(TokioTimer::new())
        .max_concurrent_streams(None)
        .keep_alive_interval(KEEPALIVE_INTERVAL)
        .keep_alive_timeout(KEEPALIVE_TIMEOUT);
    let service = TowerToHyperService::new(port.map_request(|request: http::Request<_>| request.map(Body::new)));
    _ = watcher.watch(http.serve_connection(TokioIo::new(connection), service)).await;
}
