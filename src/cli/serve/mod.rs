//! `townclock serve`.

mod content;
mod limits;
mod logging;
mod replica;
mod security;

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::builder::BoolishValueParser;
use tokio::net::TcpListener;

use super::signals::Stop;
use super::{Failure, output};
use crate::project::Seeds;
use crate::server::{self, Host, Listener, Options, Watch};
use crate::store::Database;
use crate::store::journal::Journal;
use crate::traffic::Recorder;

/// When a game quits and starts again at once, its last server is still storing its worlds.
const WAIT_FOR_THE_LAST_SERVER: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Arguments {
    /// An SQLite file, :memory:, or the postgres:// URL that replicas share. Without it, nothing is stored
    #[arg(long, env = "TOWNCLOCK_DB", hide_env_values = true, value_name = "FILE")]
    db: Option<PathBuf>,
    /// A seed folder whose new seeds are applied first, or a workbook
    #[arg(long, env = "TOWNCLOCK_SEEDS", value_name = "DIR")]
    seeds: Option<PathBuf>,
    /// Apply the seed folder again whenever a file in it is saved
    #[arg(long, env = "TOWNCLOCK_WATCH", value_parser = BoolishValueParser::new())]
    watch: bool,
    /// The address to listen on. Port 0 takes a free one
    #[arg(long, env = "TOWNCLOCK_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:50051")]
    listen: String,
    /// Serve the built-in sample town, and print where to watch it and a call to try
    #[arg(long, env = "TOWNCLOCK_DEMO", value_parser = BoolishValueParser::new())]
    demo: bool,
    /// Hold every reply to its JSON contract before it is sent
    #[arg(long, env = "TOWNCLOCK_VERIFY_CONTRACTS", value_parser = BoolishValueParser::new())]
    verify_contracts: bool,
    /// Add every call and its reply to this file, as JSON Lines that `check` can hold to the contracts
    #[arg(long, env = "TOWNCLOCK_RECORD", value_name = "FILE")]
    record: Option<PathBuf>,
    /// Reply before a commit is synced. A power cut, though not a crash of the server, may then lose the last calls
    #[arg(long, env = "TOWNCLOCK_NO_SYNC", value_parser = BoolishValueParser::new())]
    no_sync: bool,
    #[command(flatten)]
    limits: limits::LimitFlags,
    #[command(flatten)]
    security: security::Security,
    #[command(flatten)]
    logging: logging::Logging,
    /// Stop cleanly when this process ends, as a game's child should
    #[arg(long, env = "TOWNCLOCK_EXIT_WITH_PID", value_name = "PID", value_parser = clap::value_parser!(i32).range(1..))]
    exit_with_pid: Option<i32>,
    #[command(flatten)]
    replica: replica::Replica,
}

impl From<server::ServerError> for Failure {
    fn from(error: server::ServerError) -> Self {
        Self::Other(error.to_string())
    }
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    arguments.logging.start()?;
    serve(&arguments).await.map_err(|failure| arguments.logging.report(failure))
}

async fn serve(arguments: &Arguments) -> Result<(), Failure> {
    let stop = Stop::on_a_signal_or_the_end_of(arguments.exit_with_pid)?;
    // The port comes first, so that a server which cannot start leaves the database alone.
    let (socket, address) = bind(arguments).await?;

    let watch = match (&arguments.seeds, arguments.watch) {
        (None, true) => return Err(Failure::Other("--watch needs a folder to watch; give --seeds DIR".to_owned())),
        (folder, watches) => {
            folder.clone().filter(|_| watches).map(|folder| Watch { stamp: Seeds::stamp(&folder), folder })
        }
    };
    let (tokens, browsers, tls) = arguments.security.prepare(address)?;
    let database = arguments.db.clone().map_or(Database::Memory, Database::from);
    let is_a_replica = matches!(database, Database::Postgres(_));
    if is_a_replica && arguments.no_sync {
        return Err(Failure::Other(
            "--no-sync is for SQLite; replicas outlive a crash of PostgreSQL, so it must forget nothing".to_owned(),
        ));
    }
    let contact = if is_a_replica { arguments.replica.contact(address, tls.as_ref())? } else { Default::default() };
    let first_content = content::FirstContent::of(arguments, &database)?;
    let _lock = database.lock_for_serving(first_content.has_seeds(), WAIT_FOR_THE_LAST_SERVER).await?;
    let recorder = arguments.record.as_deref().map(open_recording).transpose()?;
    let url = url_of(address, tls.is_some());
    let listener = Listener::open(socket, tls, arguments.limits.max_connections as usize);
    tracing::info!("loading the content");
    let revisions = first_content.load(arguments, &database).await?;
    let journal = Journal::open(&database, !arguments.no_sync).await?;
    let held_leases = arguments.replica.held_leases(&journal, contact)?;
    let host = Host::open(revisions.into(), journal, held_leases, arguments.limits.of_worlds()).await?;
    let stop = stop.cleanly();
    let invitation = if arguments.demo { invitation(address, &url) } else { String::new() };
    tracing::info!("the console is at {url}");
    let announce = || output::to_stdout(&format!("listening on {address}\n{invitation}"));
    let options = Options { watch, verifies_contracts: arguments.verify_contracts, recorder, tokens, browsers };
    server::serve(listener, host, options, announce, stop).await?;
    tracing::info!("stopped");
    Ok(())
}

async fn bind(arguments: &Arguments) -> Result<(TcpListener, SocketAddr), Failure> {
    let began = Instant::now();
    let may_wait = || arguments.exit_with_pid.is_some() && began.elapsed() < WAIT_FOR_THE_LAST_SERVER;
    loop {
        let error = match TcpListener::bind(&arguments.listen).await.and_then(|it| Ok((it.local_addr()?, it))) {
            Ok((address, socket)) => return Ok((socket, address)),
            Err(error) => error,
        };
        let cure = match error.kind() {
            ErrorKind::AddrInUse if may_wait() => {
                tokio::time::sleep(Duration::from_millis(20)).await;
                continue;
            }
            ErrorKind::AddrInUse => "; stop what is using it, or choose another with --listen",
            ErrorKind::InvalidInput => "; write it like 127.0.0.1:50051",
            _ => "",
        };
        return Err(Failure::Other(format!("cannot listen on {}: {error}{cure}", arguments.listen)));
    }
}

fn open_recording(path: &Path) -> Result<Recorder, Failure> {
    let refusal = |error| format!("cannot record to {}: {error}; give --record another file", path.display());
    Recorder::open(path).map_err(|error| Failure::Other(refusal(error)))
}

fn url_of(address: SocketAddr, has_tls: bool) -> String {
    let host =
        if address.ip().is_unspecified() { format!("localhost:{}", address.port()) } else { address.to_string() };
    format!("{}://{host}/", if has_tls { "https" } else { "http" })
}

fn invitation(address: SocketAddr, url: &str) -> String {
    format!(
        r#"
This is Alder Ford, the sample town. Watch its day go by:

  {url}

What is Brann the smith doing at 09:00, once he is at the forge? Ask over HTTP, or gRPC:

  curl {url}townclock.v1.ScheduleService/ResolveActivity \
    -H 'content-type: application/json' -d '{{"npcId": "brann", "time": 32400, "currentLocationId": "forge"}}'

  grpcurl -plaintext -d '{{"npc_id": "brann", "time": 32400, "current_location_id": "forge"}}' \
    {address} townclock.v1.ScheduleService/ResolveActivity

Or ask without a server (in a checkout, `cargo run --` stands for `townclock`):

  townclock resolve --demo --npc brann --time 09:00 --location forge --explain
"#
    )
}
