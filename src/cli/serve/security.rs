//! The flags for tokens, TLS and browsers.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use clap::builder::BoolishValueParser;

use crate::cli::{Failure, load};
use crate::server::{self, Browsers, Tls, Tokens};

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
    /// Let the pages of this site call the server, such as https://game.example; may be repeated
    #[arg(long, env = "TOWNCLOCK_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = server::read_origin)]
    allow_origin: Vec<String>,
    /// With no tokens, answer HTTP requests to this name too, beside localhost and IP addresses; may be repeated
    #[arg(long, env = "TOWNCLOCK_ALLOW_HOST", value_name = "NAME", value_delimiter = ',', value_parser = server::read_host)]
    allow_host: Vec<String>,
}

impl Security {
    pub fn prepare(&self, address: SocketAddr) -> Result<(Tokens, Browsers, Option<Tls>), Failure> {
        let (tokens, is_exposed) = (self.tokens()?, !address.ip().to_canonical().is_loopback());
        if is_exposed && tokens.is_empty() && !self.allow_unauthenticated {
            let cure = "give --tokens-file FILE, or --allow-unauthenticated if the network is trusted";
            return Err(Failure::Other(format!("anyone who can reach {address} could change every world; {cure}")));
        } else if is_exposed && !tokens.is_empty() && self.tls_cert.is_none() {
            tracing::warn!(
                "tokens cross the network in the clear; give --tls-cert and --tls-key, or put a TLS proxy in front"
            );
        }
        let tls =
            self.tls_cert.as_deref().zip(self.tls_key.as_deref()).map(|(chain, key)| tls(chain, key)).transpose()?;
        Ok((tokens, Browsers::new(self.allow_origin.clone(), self.allow_host.clone()), tls))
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

fn tls(chain: &Path, key: &Path) -> Result<Tls, Failure> {
    Tls::from_pem(&load::read(chain)?, &load::read(key)?).map_err(|cause| {
        Failure::Other(format!(
            "cannot use the certificate {} with the key {}: {cause}",
            chain.display(),
            key.display()
        ))
    })
}
