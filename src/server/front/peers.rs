//! Connections to the other replicas, and which of them had each world when last asked.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use tokio_rustls::rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use tokio_rustls::rustls::crypto::{self, WebPkiSupportedAlgorithms};
use tokio_rustls::rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use tokio_rustls::rustls::{CertificateError, DigitallySignedStruct, Error, SignatureScheme};
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};

use crate::store::journal::Contact;

const LONGEST_CONNECT: Duration = Duration::from_secs(1);
/// A frozen replica's sockets stay open, so only its silence gives it away.
const PING_INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_SILENCE: Duration = Duration::from_secs(3);
/// A stream that nobody reads holds its window, so the connection has room for very many of those.
const STREAM_WINDOW: u32 = 64 * 1024;
const CONNECTION_WINDOW: u32 = i32::MAX as u32;
/// A wrong owner says so, and is forgotten at once. This only bounds the memory.
const LONGEST_UNUSED: Duration = Duration::from_secs(60);

pub struct Peer {
    pub address: String,
    pub channel: Channel,
}

#[derive(Default)]
pub struct Peers(Mutex<Known>);

#[derive(Default)]
struct Known {
    owners: BTreeMap<String, (Contact, Instant)>,
    channels: BTreeMap<Contact, Channel>,
    tidied_at: Option<Instant>,
}

impl Peers {
    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn owner_of(&self, world: &str) -> Option<Peer> {
        let Known { owners, channels, .. } = &mut *self.known();
        let (contact, used_at) = owners.get_mut(world)?;
        *used_at = Instant::now();
        Some(Peer { address: contact.address.clone(), channel: channels.get(contact)?.clone() })
    }

    pub(super) fn forget(&self, world: &str) {
        self.known().owners.remove(world);
    }

    pub(super) fn learn(&self, world: &str, contact: Contact) -> Result<Peer, tonic::transport::Error> {
        let Known { owners, channels, tidied_at } = &mut *self.known();
        if tidied_at.is_none_or(|moment| moment.elapsed() > LONGEST_UNUSED) {
            owners.retain(|_, (_, used_at)| used_at.elapsed() < LONGEST_UNUSED);
            channels.retain(|contact, _| owners.values().any(|(owner, _)| owner == contact));
            *tidied_at = Some(Instant::now());
        }
        let channel = channels.get(&contact).cloned().map_or_else(|| connect(&contact), Ok)?;
        channels.insert(contact.clone(), channel.clone());
        owners.insert(world.to_owned(), (contact.clone(), Instant::now()));
        Ok(Peer { address: contact.address, channel })
    }
}

fn connect(Contact { address, certificate }: &Contact) -> Result<Channel, tonic::transport::Error> {
    let endpoint = if certificate.is_empty() {
        Endpoint::from_shared(format!("http://{address}"))?
    } else {
        let pinned = Pinned(certificate.clone(), crate::server::tls::cryptography().signature_verification_algorithms);
        let tls = ClientTlsConfig::new().domain_name("replica").timeout(LONGEST_SILENCE);
        Endpoint::from_shared(format!("https://{address}"))?.tls_config_with_verifier(tls, Arc::new(pinned))?
    };
    Ok(endpoint
        .connect_timeout(LONGEST_CONNECT)
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .http2_keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(LONGEST_SILENCE)
        .connect_lazy())
}

/// A replica's address is seldom in its certificate. It must show the very one that its lease names, and prove that it has the key.
#[derive(Debug)]
struct Pinned(Vec<u8>, WebPkiSupportedAlgorithms);

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if Sha256::digest(shown)[..] == self.0 {
            Ok(ServerCertVerified::assertion())
        } else {
            Err(CertificateError::ApplicationVerificationFailure.into())
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, shown, signature, &self.1)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, shown, signature, &self.1)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.1.supported_schemes()
    }
}
