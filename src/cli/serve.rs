//! `townclock serve`.

use std::io::{ErrorKind, IsTerminal};
use std::net::SocketAddr;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use tokio::net::TcpListener;
use tracing_subscriber::EnvFilter;

use super::{Failure, load, output};
use crate::check::Depth;
use crate::server::{self, Revisions, Watch};
use crate::store::{self, Database, Replay, Revision, Seeds, Store};

#[derive(clap::Args)]
pub struct Arguments {
    /// The SQLite database, or :memory:. Without it, nothing is stored
    #[arg(long, env = "TOWNCLOCK_DB", value_name = "FILE")]
    db: Option<PathBuf>,
    /// A seed folder whose new seeds are applied first
    #[arg(long, env = "TOWNCLOCK_SEEDS", value_name = "DIR")]
    seeds: Option<PathBuf>,
    /// Apply the seed folder again whenever a file in it is saved
    #[arg(long, env = "TOWNCLOCK_WATCH", value_parser = BoolishValueParser::new())]
    watch: bool,
    /// The address to listen on. Port 0 takes a free one
    #[arg(long, env = "TOWNCLOCK_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:50051")]
    listen: String,
    /// Serve the built-in sample town, and print a call to try
    #[arg(long, env = "TOWNCLOCK_DEMO", value_parser = BoolishValueParser::new())]
    demo: bool,
    /// Hold every reply to its JSON contract before it is sent
    #[arg(long, env = "TOWNCLOCK_VERIFY_CONTRACTS", value_parser = BoolishValueParser::new())]
    verify_contracts: bool,
    /// What to log: error, warn, info, debug or a tracing filter
    #[arg(long, env = "TOWNCLOCK_LOG", value_name = "FILTER", default_value = "info")]
    log: String,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    start_logging(&arguments.log)?;
    // The port comes first, so that a server which cannot start leaves the database alone.
    let cannot_listen = |error: std::io::Error| {
        let cure = match error.kind() {
            ErrorKind::AddrInUse => "; stop what is using it, or choose another with --listen",
            ErrorKind::InvalidInput => "; write it like 127.0.0.1:50051",
            _ => "",
        };
        Failure::Other(format!("cannot listen on {}: {error}{cure}", arguments.listen))
    };
    let listener = TcpListener::bind(&arguments.listen).await.map_err(cannot_listen)?;
    let address = listener.local_addr().map_err(cannot_listen)?;

    let watch = match (&arguments.seeds, arguments.watch) {
        (None, true) => return Err(Failure::Other("--watch needs a folder to watch; give --seeds DIR".to_owned())),
        (folder, watches) => {
            folder.clone().filter(|_| watches).map(|folder| Watch { stamp: Seeds::stamp(&folder), folder })
        }
    };
    let (revision, store) = content(&arguments).await?;
    server::log_problems(revision.town.warnings());
    tracing::info!("serving revision {}: {}", revision.number, load::summary(&revision.town));
    let stop = stop_signal().map_err(|error| Failure::Other(format!("cannot watch for signals: {error}")))?;
    let invitation = if arguments.demo { invitation(address) } else { String::new() };
    output::to_stdout(&format!("listening on {address}\n{invitation}"))?;
    server::serve(listener, Revisions::new(revision, store), watch, arguments.verify_contracts, stop)
        .await
        .map_err(|error| Failure::Other(error.to_string()))?;
    tracing::info!("stopped");
    Ok(())
}

async fn content(arguments: &Arguments) -> Result<(Revision, Store), Failure> {
    let database = arguments.db.clone().map_or(Database::Memory, Database::from);
    let seeds = match (&arguments.seeds, arguments.demo) {
        (Some(_), true) => return Err(Failure::Other("--demo has seeds of its own; leave out --seeds".to_owned())),
        (Some(folder), false) => Seeds::read(folder)?,
        (None, true) => Seeds::sample_town()?,
        (None, false) if database == Database::Memory => {
            return Err(Failure::Other("there is nothing to serve; give --seeds DIR, --db FILE or --demo".to_owned()));
        }
        (None, false) => {
            let mut store = Store::open(&database).await?;
            return Ok((store.newest(Depth::Warnings).await?, store));
        }
    };
    let (store, migrated) = store::migrate(&database, &seeds, Replay::Pending, Depth::Warnings).await?;
    for name in &migrated.applied {
        tracing::info!("applied {name} to {database}");
    }
    Ok((migrated.revision, store))
}

fn start_logging(filter: &str) -> Result<(), Failure> {
    let filter = EnvFilter::try_new(filter).map_err(|error| Failure::Other(format!("--log {filter}: {error}")))?;
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .with_target(false)
        .log_internal_errors(false)
        .init();
    Ok(())
}

/// The handlers are in place once this returns, so a signal just after `listening on` is not fatal.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

fn invitation(address: SocketAddr) -> String {
    format!(
        r#"
This is Alder Ford, the sample town. What is Brann the smith doing at 09:00, once he is at the forge?

  grpcurl -plaintext -d '{{"npc_id": "brann", "time": 32400, "current_location_id": "forge"}}' \
    {address} townclock.v1.ScheduleService/ResolveActivity

Or ask without a gRPC client (in a checkout, `cargo run --` stands for `townclock`):

  townclock resolve --demo --npc brann --time 09:00 --location forge --explain
"#
    )
}
