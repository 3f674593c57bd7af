//! The flags for a replica on PostgreSQL.

use std::net::SocketAddr;
use std::time::Duration;

use crate::cli::Failure;
use crate::server::{HeldLeases, Tls};
use crate::store::journal::{Contact, Journal};

#[derive(clap::Args)]
#[command(next_help_heading = "On PostgreSQL")]
pub struct Replica {
    /// Where the other replicas reach this one, as HOST or HOST:PORT. By default, where it listens
    #[arg(long, env = "TOWNCLOCK_ADVERTISE", value_name = "ADDR")]
    advertise: Option<String>,
    /// How long the worlds of a dead replica wait before another may take them
    #[arg(long, env = "TOWNCLOCK_LEASE_SECONDS", value_name = "N", default_value = "5", value_parser = clap::value_parser!(u64).range(3..=3600))]
    lease_seconds: u64,
    /// Unload a world that has had no call and no stream for so long
    #[arg(long, env = "TOWNCLOCK_IDLE_SECONDS", value_name = "N", default_value = "300", value_parser = clap::value_parser!(u64).range(1..))]
    idle_seconds: u64,
}

impl Replica {
    pub fn contact(&self, listening: SocketAddr, tls: Option<&Tls>) -> Result<Contact, Failure> {
        let address = match self.advertise.as_deref().map(str::trim) {
            None => Some(listening.to_string()).filter(|_| !listening.ip().is_unspecified()),
            Some(text) => with_a_port(text, listening.port()),
        };
        let cure =
            "give --advertise with the address at which they reach this one, such as 10.0.0.7 or town-2.example:50051";
        let address =
            address.ok_or_else(|| Failure::Other(format!("the other replicas could not pass calls on; {cure}")))?;
        Ok(Contact { address, certificate: tls.map(|it| it.fingerprint.clone()).unwrap_or_default() })
    }

    pub fn held_leases(&self, journal: &Journal, contact: Contact) -> Result<Option<HeldLeases>, Failure> {
        let leases = journal.leases(contact, Duration::from_secs(self.lease_seconds))?;
        Ok(leases.map(|leases| HeldLeases::new(leases, Duration::from_secs(self.idle_seconds))))
    }
}

fn with_a_port(text: &str, port: u16) -> Option<String> {
    if let Some(address) = text.parse().ok().or_else(|| Some(SocketAddr::new(text.parse().ok()?, port))) {
        return (!address.ip().is_unspecified()).then(|| address.to_string());
    }
    let authority = text.parse::<http::uri::Authority>().ok().filter(|_| !text.contains('@'))?;
    if authority.host() == text {
        Some(format!("{text}:{port}"))
    } else {
        authority.port_u16().map(|_| text.to_owned())
    }
}
