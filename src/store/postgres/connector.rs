//! Making a connection as libpq would for the same URL, and saying in words why none could be made.

use std::error::Error;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::{ConnectOptions, PgConnection};
use tokio_rustls::rustls::{self, CertificateError};

use super::parameters::Parameters;
use super::{Url, silent};
use crate::store::Fault;

const USUAL_TIMEOUT: Duration = Duration::from_secs(5);
/// sqlx reads these from the URL itself.
const PASSED_ON: [&str; 9] = ["host", "hostaddr", "port", "dbname", "user", "password", "options", "sslcert", "sslkey"];
/// PostgreSQL's answer when no line of `pg_hba.conf` lets the connection in.
const NOT_ADMITTED: &str = "28000";

pub struct Connector {
    options: PgConnectOptions,
    /// Tried if the server does not admit the first.
    second_mode: Option<PgSslMode>,
    timeout: Duration,
    /// The URL asks for channel binding, which sqlx lacks. A verified certificate keeps out the same impostor.
    verifies_in_place_of_binding: bool,
    has_a_certificate: bool,
}

fn parameters_of(url: &Url) -> Result<(url::Url, Parameters), String> {
    let parsed = url.parsed().ok_or_else(unreadable)?;
    let parameters = Parameters::of(&parsed)?.completed(&parsed)?;
    Ok((parsed, parameters))
}

/// The parsers' own errors quote parts of it.
fn unreadable() -> String {
    let example = "postgres://user:password@host:5432/name?sslmode=verify-full";
    format!("its URL cannot be read; write it like {example}, with one host, and signs in a password percent-encoded")
}

fn mode_of(parameters: &Parameters) -> Result<PgSslMode, String> {
    let needs_binding = parameters.get("channel_binding") == Some("require");
    Ok(match (parameters.get("sslmode").unwrap_or("prefer"), parameters.get("sslrootcert")) {
        ("disable", _) if needs_binding => return Err("`channel_binding=require` needs TLS; change `sslmode`".into()),
        ("disable", _) => PgSslMode::Disable,
        ("verify-full", _) | (_, Some("system")) => PgSslMode::VerifyFull,
        _ if needs_binding => PgSslMode::VerifyFull,
        ("verify-ca", _) | ("require", Some(_)) => PgSslMode::VerifyCa,
        ("require", None) => PgSslMode::Require,
        ("allow", _) => PgSslMode::Allow,
        _ => PgSslMode::Prefer,
    })
}

impl Url {
    /// Whether it needs the system's authorities to be trusted, or needs them not to be. Where the host's name is not
    /// checked, they would let in the owner of any public certificate beside those that `sslrootcert` vouches for.
    pub fn trusts_the_system(&self) -> Option<bool> {
        let (_, parameters) = parameters_of(self).ok()?;
        match mode_of(&parameters).ok()? {
            PgSslMode::VerifyCa => Some(parameters.get("sslrootcert").is_none()),
            PgSslMode::VerifyFull => Some(true),
            _ => None,
        }
    }
}

impl Connector {
    /// The name is what `pg_stat_activity` shows, unless the URL gives one.
    pub fn new(url: &Url, name: &str) -> Result<Self, Fault> {
        let (mut parsed, parameters) = parameters_of(url).map_err(Fault::Unusable)?;
        let passed_on: Vec<_> =
            parsed.query_pairs().into_owned().filter(|(key, _)| PASSED_ON.contains(&&**key)).collect();
        parsed.query_pairs_mut().clear().extend_pairs(passed_on);
        let mut options = PgConnectOptions::from_url(&parsed)
            .map_err(|_| Fault::Unusable(unreadable()))?
            .application_name(parameters.get("application_name").unwrap_or(name))
            // PgBouncer refuses a connection that sets it.
            .extra_float_digits(None)
            .disable_statement_logging();

        let is_local = options.get_socket().is_some() || options.get_host().starts_with('/');
        let mode = if is_local { PgSslMode::Disable } else { mode_of(&parameters).map_err(Fault::Unusable)? };
        if let (PgSslMode::VerifyCa | PgSslMode::VerifyFull, Some(root)) = (mode, parameters.get("sslrootcert")) {
            options = options.ssl_root_cert_from_pem(authorities_in(root)?);
        }
        let timeout = match parameters.get("connect_timeout").and_then(|seconds| seconds.parse::<i64>().ok()) {
            None => USUAL_TIMEOUT,
            Some(..=0) => Duration::MAX,
            Some(seconds) => Duration::from_secs(seconds.unsigned_abs()),
        };
        let second_mode = match mode {
            PgSslMode::Allow => Some(PgSslMode::Require),
            PgSslMode::Prefer => Some(PgSslMode::Disable),
            _ => None,
        };
        let verifies_in_place_of_binding = parameters.get("channel_binding") == Some("require");
        let has_a_certificate = parameters.get("sslcert").is_some();
        Ok(Self {
            options: options.ssl_mode(mode),
            second_mode,
            timeout,
            verifies_in_place_of_binding,
            has_a_certificate,
        })
    }

    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    pub async fn connect(&self) -> Result<PgConnection, Fault> {
        let connect = async {
            match (self.options.connect().await, self.second_mode) {
                (Err(sqlx::Error::Database(refusal)), Some(mode))
                    if refusal.code().as_deref() == Some(NOT_ADMITTED) =>
                {
                    match self.options.clone().ssl_mode(mode).connect().await {
                        Err(sqlx::Error::Tls(_)) => Err(sqlx::Error::Database(refusal)),
                        second => second,
                    }
                }
                (first, _) => first,
            }
        };
        match tokio::time::timeout(self.timeout, connect).await {
            Ok(connected) => connected.map_err(|error| self.explain(error)),
            Err(_) => Err(Fault::Unusable(format!("{}; `connect_timeout` gives it longer", silent(self.timeout)))),
        }
    }

    fn explain(&self, error: sqlx::Error) -> Fault {
        if self.has_a_certificate && matches!(error, sqlx::Error::Tls(_) | sqlx::Error::Configuration(_)) {
            let cure = "`sslcert` must be X.509 v3 in PEM, and `sslkey` its key in PEM, not encrypted";
            return Fault::Unusable(format!("{error}; {cure}"));
        }
        let sqlx::Error::Io(inner) = &error else { return error.into() };
        let Some(rustls::Error::InvalidCertificate(fault)) = inner.get_ref().and_then(|it| it.downcast_ref()) else {
            return error.into();
        };
        let binding = "`channel_binding=require` cannot be honoured, so the certificate is verified in its place, and ";
        let preface = if self.verifies_in_place_of_binding { binding } else { "" };
        Fault::Unusable(format!("{preface}its certificate {}", in_words(fault)))
    }
}

/// As PEM. The system's need no adding.
fn authorities_in(root: &str) -> Result<Vec<u8>, Fault> {
    const PEM: &str = "-----BEGIN CERTIFICATE-----";
    let unusable = |cause: String| Fault::Unusable(format!("cannot use the `sslrootcert` {root}: {cause}"));
    match root {
        "system" => Ok(Vec::new()),
        _ if root.trim_start().starts_with(PEM) => Ok(root.into()),
        _ => match std::fs::read(root) {
            Ok(bytes) if String::from_utf8_lossy(&bytes).contains(PEM) => Ok(bytes),
            Ok(_) => Err(unusable("it has no certificate in PEM".to_owned())),
            Err(error) => Err(unusable(error.to_string())),
        },
    }
}

fn in_words(fault: &CertificateError) -> String {
    let detail = match fault {
        CertificateError::Other(other) => (&*other.0 as &dyn Error).downcast_ref::<webpki::Error>(),
        _ => None,
    };
    match (fault, detail) {
        (_, Some(webpki::Error::UnsupportedCertVersion)) => {
            "is of the old kind X.509 v1, which cannot be read in any `sslmode` that uses TLS; issue it again as v3, \
             as openssl does when given a `subjectAltName`, or on a network that you trust give `sslmode=disable`"
                .to_owned()
        }
        (_, Some(webpki::Error::CaUsedAsEndEntity)) => {
            "is marked as an authority's, and so cannot be verified as a server's; issue it again with \
             `basicConstraints=CA:FALSE`"
                .to_owned()
        }
        (CertificateError::UnknownIssuer | CertificateError::BadSignature, _) => {
            "is not from an authority that is trusted; name the file of the one that issued it in `sslrootcert`"
                .to_owned()
        }
        (CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. }, _) => {
            format!("does not have this host in its `subjectAltName` ({fault}); connect by a name that it has")
        }
        _ => format!("is refused: {fault}"),
    }
}
