//! The server's certificate.

use std::sync::Arc;

use sha2::{Digest, Sha256};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};

#[allow(deprecated, reason = "it has no post-quantum key exchange, but the other provider is a far longer build")]
pub fn cryptography() -> crypto::CryptoProvider {
    crypto::ring::default_provider()
}

pub struct Tls {
    pub(super) acceptor: TlsAcceptor,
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
