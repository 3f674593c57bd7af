//! `townclock serve`.

mod logging;
mod replica;
mod security;
mod signals;

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use clap::builder::BoolishValueParser;
use tokio::net::TcpListener;

use super::{Failure, load, output};
use crate::check::Depth;
use crate::server::{self, Door, Host, Limits, Options, Revisions, Watch};
use crate::store::journal::Journal;
use crate::store::{self, Database, Published, Replay, Revision, Seeds, Store, Unless};
use crate::traffic::Recorder;

#[derive(clap::Args)]
pub struct Arguments {
    /// An SQLite file, :memory:, or the postgres:// URL that replicas share. Without it, nothing is stored
    #[arg(long, env = "TOWNCLOCK_DB", hide_env_values = true, value_name = "FILE")]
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
    /// The most worlds to hold
    #[arg(long, env = "TOWNCLOCK_MAX_WORLDS", value_name = "N", default_value = "10000")]
    max_worlds: usize,
    /// The most NPCs to hold, over all worlds
    #[arg(long, env = "TOWNCLOCK_MAX_NPCS", value_name = "N", default_value = "20000000")]
    max_npcs: usize,
    /// The most command streams to hold open
    #[arg(long, env = "TOWNCLOCK_MAX_STREAMS", value_name = "N", default_value = "10000")]
    max_streams: usize,
    /// How many commands each world keeps for readers that are behind
    #[arg(long, env = "TOWNCLOCK_KEEP_COMMANDS", value_name = "N", default_value = "20000")]
    keep_commands: u64,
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

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    arguments.logging.start()?;
    serve(&arguments).await.map_err(|failure| arguments.logging.report(failure))
}

async fn serve(arguments: &Arguments) -> Result<(), Failure> {
    let parent_ends = signals::end_of(arguments.exit_with_pid)?;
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
    let (tokens, browsers, tls) = arguments.security.prepare(address)?;
    let database = arguments.db.clone().map_or(Database::Memory, Database::from);
    let is_a_replica = matches!(database, Database::Postgres(_));
    if is_a_replica && arguments.no_sync {
        return Err(Failure::Other(
            "--no-sync is for SQLite; replicas outlive a crash of PostgreSQL, so it must forget nothing".to_owned(),
        ));
    }
    let contact = if is_a_replica { arguments.replica.contact(address, tls.as_ref())? } else { Default::default() };
    let seeds = seeds(arguments, &database)?;
    let _lock = database.lock_for_serving(seeds.is_some())?;
    let recorder = arguments.record.as_deref().map(open_recording).transpose()?;
    let (url, door) = (url_of(address, tls.is_some()), Door::open(listener, tls));
    tracing::info!("loading the content");
    let (revision, store) = content(arguments, &database, seeds).await?;
    server::log_problems(revision.town.warnings());
    tracing::info!("serving revision {}: {}", revision.number, load::summary(&revision.town));
    let limits = Limits {
        worlds: arguments.max_worlds,
        npcs: arguments.max_npcs,
        streams: arguments.max_streams,
        commands_kept: arguments.keep_commands,
    };
    let journal = Journal::open(&database, !arguments.no_sync).await?;
    let tenures = arguments.replica.tenures(&journal, contact)?;
    let host = Host::open(Revisions::new(revision, store).into(), journal, tenures, limits).await?;
    let signal =
        signals::stop_signal().map_err(|error| Failure::Other(format!("cannot watch for signals: {error}")))?;
    let stop = async {
        tokio::select! {
            () = signal => {}
            () = parent_ends => {}
        }
    };
    let invitation = if arguments.demo { invitation(address, &url) } else { String::new() };
    tracing::info!("the console is at {url}");
    output::to_stdout(&format!("listening on {address}\n{invitation}"))?;
    let options = Options { watch, verifies_contracts: arguments.verify_contracts, recorder, tokens, browsers };
    server::serve(door, host, options, stop).await.map_err(|error| Failure::Other(error.to_string()))?;
    tracing::info!("stopped");
    Ok(())
}

fn open_recording(path: &Path) -> Result<Recorder, Failure> {
    let refusal = |error| format!("cannot record to {}: {error}; give --record another file", path.display());
    Recorder::open(path).map_err(|error| Failure::Other(refusal(error)))
}

fn seeds(arguments: &Arguments, database: &Database) -> Result<Option<Seeds>, Failure> {
    match (&arguments.seeds, arguments.demo, database) {
        (Some(_), true, _) => Err(Failure::Other("--demo has seeds of its own; leave out --seeds".to_owned())),
        (_, _, Database::Postgres(_)) if arguments.watch => {
            Err(Failure::Other("--watch is for SQLite; give replicas new content with `townclock publish`".to_owned()))
        }
        (Some(folder), false, _) => Ok(Some(Seeds::read(folder)?)),
        (None, true, _) => Ok(Some(Seeds::sample_town()?)),
        (None, false, Database::Memory) => {
            Err(Failure::Other("there is nothing to serve; give --seeds DIR, --db FILE or --demo".to_owned()))
        }
        (None, false, _) => Ok(None),
    }
}

async fn content(
    arguments: &Arguments,
    database: &Database,
    seeds: Option<Seeds>,
) -> Result<(Revision, Store), Failure> {
    let Some(seeds) = seeds else {
        let mut store = Store::open(database).await?;
        return Ok((store.newest(Depth::Warnings).await?, store));
    };
    if let Database::Postgres(_) = database {
        let (town, mut store) = (load::in_memory(&seeds, Depth::Warnings).await?.town, Store::open(database).await?);
        return match store.publish(town, if arguments.demo { Unless::Occupied } else { Unless::EditedOrKnown }).await? {
            Published::New(revision) => Ok((revision, store)),
            Published::Already(_) => Ok((store.newest(Depth::Warnings).await?, store)),
        };
    }
    // Whoever watches is a designer, who wants all that `check` would say.
    let depth = if arguments.watch { Depth::DryRun } else { Depth::Warnings };
    let (store, migrated) = store::migrate(database, &seeds, Replay::Pending, depth).await?;
    for name in &migrated.applied {
        tracing::info!("applied {name} to {database}");
    }
    Ok((migrated.revision, store))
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
