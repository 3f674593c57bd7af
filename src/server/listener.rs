//! Connections, in the clear or through TLS.

use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::Server;
use tonic::transport::server::Connected;

use super::front::Port;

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

/// tonic's own offers HTTP/2 alone.
pub struct Tls(TlsAcceptor);

impl Tls {
    pub fn from_pem(chain: &[u8], key: &[u8]) -> Result<Self, String> {
        let chain =
            CertificateDer::pem_slice_iter(chain).collect::<Result<Vec<_>, _>>().ok().filter(|it| !it.is_empty());
        let chain = chain.ok_or("the first has no certificate in PEM")?;
        let key = PrivateKeyDer::from_pem_slice(key).map_err(|_| "the second has no private key in PEM")?;
        let mut config = ServerConfig::builder_with_provider(Arc::new(cryptography()))
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
            .map_err(|error| error.to_string())?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Self(Arc::new(config).into()))
    }
}

/// Ends once `stop` has, and the calls in flight.
pub async fn serve(
    listener: TcpListener,
    tls: Option<Tls>,
    port: Port,
    stop: impl Future<Output = ()>,
) -> Result<(), tonic::transport::Error> {
    let server = Server::builder()
        .accept_http1(true)
        .http2_keepalive_interval(Some(KEEPALIVE_INTERVAL))
        .http2_keepalive_timeout(Some(KEEPALIVE_TIMEOUT));
    match tls {
        None => {
            server.serve_with_incoming_shutdown(port, connections(listener, |plain| async { Ok(plain) }), stop).await
        }
        Some(Tls(tls)) => {
            server.serve_with_incoming_shutdown(port, connections(listener, move |it| tls.accept(it)), stop).await
        }
    }
}

/// Each handshake has a task of its own, so that a silent client holds up nobody.
fn connections<C: Connected + Send + 'static, F: Future<Output = std::io::Result<C>> + Send + 'static>(
    listener: TcpListener,
    shake_hands: impl Fn(TcpStream) -> F + Send + 'static,
) -> ReceiverStream<std::io::Result<C>> {
    let (sender, receiver) = mpsc::channel(1);
    tokio::spawn(async move {
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                () = sender.closed() => return,
            };
            let Ok((connection, _)) = accepted else {
                tokio::time::sleep(PAUSE_AFTER_AN_ERROR).await;
                continue;
            };
            _ = connection.set_nodelay(true);
            let (handshake, sender) = (shake_hands(connection), sender.clone());
            tokio::spawn(async move {
                if let Ok(Ok(connection)) = tokio::time::timeout(HANDSHAKE_TIMEOUT, handshake).await {
                    _ = sender.send(Ok(connection)).await;
                }
            });
        }
    });
    ReceiverStream::new(receiver)
}
