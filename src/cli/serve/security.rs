//! The flags for tokens and TLS.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use clap::builder::BoolishValueParser;
use tonic::transport::Server;

use crate::cli::{Failure, load};
use crate::server::{self, Tokens};

/// It has no flag, since every user of a machine can read a command line.
const TOKENS_VARIABLE: &str = "TOWNCLOCK_TOKENS";

#[derive(clap::Args)]
pub struct Security {
    /// A file of lines such as `play SECRET`, with the roles read, play or edit. TOWNCLOCK_TOKENS may hold such lines too
    #[arg(long, env = "TOWNCLOCK_TOKENS_FILE", value_name = "FILE")]
    tokens_file: Option<PathBuf>,
    /// Listen beyond loopback with no tokens, so that anyone who can connect may do anything
    #[arg(long, env = "TOWNCLOCK_ALLOW_UNAUTHENTICATED", value_parser = BoolishValueParser::new())]
    allow_unauthenticated: bool,
    /// Speak TLS, with this certificate chain in PEM
    #[arg(long, env = "TOWNCLOCK_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's private key in PEM
    #[arg(long, env = "TOWNCLOCK_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

impl Security {
    pub fn prepare(&self, address: SocketAddr) -> Result<(Tokens, Server), Failure> {
        let (tokens, is_exposed) = (self.tokens()?, !address.ip().to_canonical().is_loopback());
        if is_exposed && tokens.is_empty() && !self.allow_unauthenticated {
            let cure = "give --tokens-file FILE, or --allow-unauthenticated if the network is trusted";
            return Err(Failure::Other(format!("anyone who can reach {address} could change every world; {cure}")));
        } else if is_exposed && !tokens.is_empty() && self.tls_cert.is_none() {
            tracing::warn!(
                "tokens cross the network in the clear; give --tls-cert and --tls-key, or put a TLS proxy in front"
            );
        }
        let files = self.tls_cert.as_deref().zip(self.tls_key.as_deref());
        let pems = files.map(|(chain, key)| Ok::<_, Failure>((load::read(chain)?, load::read(key)?))).transpose()?;
        let transport = server::transport(pems).map_err(|error| {
            let [chain, key] = <[&Path; 2]>::from(files.unwrap_or((Path::new(""), Path::new("")))).map(Path::display);
            let cause = std::error::Error::source(&error).map_or_else(|| error.to_string(), ToString::to_string);
            Failure::Other(format!("cannot use the certificate {chain} with the key {key}: {cause}"))
        })?;
        Ok((tokens, transport))
    }

    fn tokens(&self) -> Result<Tokens, Failure> {
        let mut tokens = Tokens::default();
        let mut add = |origin: &str, bytes: &[u8]| {
            let text = encoding_rs::UTF_8.decode(bytes).0;
            tokens.add(&text).map_err(|fault| Failure::Other(format!("cannot use the tokens of {origin}: {fault}")))
        };
        if let Some(path) = &self.tokens_file {
            add(&path.display().to_string(), &load::read(path)?)?;
        }
        // A secret that is missing often expands to nothing, which must not open the server.
        if let Some(text) = std::env::var_os(TOKENS_VARIABLE) {
            add(TOKENS_VARIABLE, text.as_encoded_bytes())?;
        }
        Ok(tokens)
    }
}
