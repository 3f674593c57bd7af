//! The flags for logs.

use std::io::IsTerminal;

use tracing_subscriber::EnvFilter;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::prelude::*;

use crate::cli::Failure;

#[derive(clap::Args)]
pub struct Logging {
    /// What to log: error, warn, info, debug or a tracing filter
    #[arg(long, env = "TOWNCLOCK_LOG", value_name = "FILTER", default_value = "info")]
    log: String,
    /// JSON has one object a line
    #[arg(long, env = "TOWNCLOCK_LOG_FORMAT", value_enum, default_value = "text")]
    log_format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Logging {
    pub fn start(&self) -> Result<(), Failure> {
        let filter =
            EnvFilter::try_new(&self.log).map_err(|error| Failure::Other(format!("--log {}: {error}", self.log)))?;
        let logs = tracing_subscriber::fmt()
            .with_env_filter(filter)
            .with_writer(std::io::stderr)
            .with_target(false)
            .log_internal_errors(false);
        // sqlx would quote a password file's line, and repeat at each start that a table exists.
        let discreet = filter_fn(|event| {
            !["sqlx_postgres::options", "sqlx::postgres::notice"].iter().any(|it| event.target().starts_with(it))
        });
        match self.log_format {
            Format::Text => logs.with_ansi(std::io::stderr().is_terminal()).finish().with(discreet).init(),
            Format::Json => {
                logs.json().flatten_event(true).finish().with(discreet).init();
                std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
            }
        }
        Ok(())
    }

    /// A collector of JSON lines would drop the usual last words.
    pub fn report(&self, failure: Failure) -> Failure {
        let logs_json = self.log_format == Format::Json && tracing::enabled!(tracing::Level::ERROR);
        match failure {
            Failure::Content(problems) if logs_json => {
                crate::server::log_problems(&problems);
                Failure::Shown
            }
            Failure::Other(message) if logs_json => {
                tracing::error!("{message}");
                Failure::Logged
            }
            other => other,
        }
    }
}
