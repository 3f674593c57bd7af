//! The command line, with one file for each subcommand.

mod backup;
mod baseline;
mod build;
mod check;
mod ci;
mod completions;
mod diff;
mod export;
mod init;
mod load;
mod markdown;
mod migrate;
mod output;
mod publish;
mod resolve;
mod serve;
mod signals;
mod simulate;
mod test;
mod timeline;
mod trust;
mod workbook;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::problem::Problem;
use crate::store::{Database, StoreError};

/// Daily schedules for a game's NPCs.
#[derive(Parser)]
#[command(name = "townclock", version, after_help = "Exit codes: 0 fine, 1 a problem in the content, 2 anything else.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Answer games over gRPC and HTTP, and show the town in a browser
    Serve(Box<serve::Arguments>),
    /// Start a project: seeds, a scenario, editor schemas and a CI workflow
    Init(init::Arguments),
    /// Apply a seed folder's new seeds to a database, all or nothing
    Migrate(migrate::Arguments),
    /// Check content, and store it in PostgreSQL as a revision that every replica picks up
    Publish(publish::Arguments),
    /// Report every problem in content
    Check(check::Arguments),
    /// Say whose day an edit changes, and which warnings came and went
    Diff(diff::Arguments),
    /// Show what an NPC does at one moment, and why
    Resolve(resolve::Arguments),
    /// Draw or list the days of NPCs, or of a location
    Timeline(timeline::Arguments),
    /// Write content as JSON, a sheet or an SQL seed
    Export(export::Arguments),
    /// Write content as a pack: one file for a game that runs its worlds itself
    Build(build::Arguments),
    /// Run scenarios against content
    Test(test::Arguments),
    /// Let a town live for some days, and sum up lateness, waits and failures
    Simulate(simulate::Arguments),
    /// Copy a database with its worlds, even while it is being served
    Backup(backup::Arguments),
    /// Print a shell's completions for this command
    Completions(completions::Arguments),
}

enum Failure {
    /// Problems in the content that are still to be shown.
    Content(Vec<Problem>),
    /// Problems in the content that the command's own output has shown.
    Shown,
    /// Anything else, which the log has shown.
    Logged,
    Other(String),
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Content(invalid) => Self::Content(invalid.problems),
            StoreError::Damaged { .. } => Self::Other(format!(
                "{error}; restore a backup. If it is townclock's, `serve` without --seeds may still let you save its worlds"
            )),
            other => Self::Other(other.to_string()),
        }
    }
}

/// Runs the `townclock` command with this process's arguments.
pub fn run() -> ExitCode {
    let command = match Arguments::try_parse() {
        Ok(arguments) => arguments.command,
        Err(error) => return refuse(&error),
    };
    // SAFETY: no other thread has been started.
    #[allow(unsafe_code)]
    unsafe {
        trust::prepare(words());
    }
    crate::store::machine::give_back_memory_promptly();
    let result = match start_threads() {
        Ok(runtime) => {
            let result = runtime.block_on(dispatch(command));
            // Work that outlived the server's grace period must not hold up the exit.
            runtime.shutdown_background();
            result
        }
        Err(error) => Err(Failure::Other(format!("cannot start threads: {error}"))),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Shown) => ExitCode::from(1),
        Err(Failure::Logged) => ExitCode::from(2),
        Err(Failure::Content(problems)) => {
            output::to_stderr(&format!("{}{}\n", output::render(&problems), output::tally(&problems)));
            ExitCode::from(1)
        }
        Err(Failure::Other(message)) => {
            output::to_stderr(&format!("error: {message}\n"));
            ExitCode::from(2)
        }
    }
}

fn start_threads() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(crate::server::STACK_BYTES)
        // The memory that a thread has freed goes back to the system when it ends.
        .thread_keep_alive(std::time::Duration::from_secs(1))
        .max_blocking_threads(crate::server::most_threads())
        .build()
}

/// The arguments, with `--flag=value` as its value.
fn words() -> impl Iterator<Item = String> {
    let arguments = std::env::args_os().map(|it| it.to_string_lossy().into_owned());
    arguments
        .map(|it| it.strip_prefix("--").and_then(|it| it.split_once('=')).map_or(&*it, |(_, value)| value).to_owned())
}

/// The parser quotes the argument that it did not expect, which may be a URL with a password.
fn refuse(error: &clap::Error) -> ExitCode {
    let hide = |text: String, word: String| match Database::from(std::path::PathBuf::from(&word)) {
        Database::Postgres(url) if word.contains(['@', '=']) => text.replace(&word, &url.to_string()),
        _ => text,
    };
    let discreet = words().fold(error.to_string(), hide);
    if discreet == error.to_string() {
        error.exit()
    }
    output::to_stderr(&discreet);
    ExitCode::from(2)
}

async fn dispatch(command: Command) -> Result<(), Failure> {
    if !matches!(command, Command::Serve(_)) {
        signals::let_them_end_the_first_process();
    }
    match command {
        Command::Serve(arguments) => serve::run(*arguments).await,
        Command::Migrate(arguments) => migrate::run(arguments).await,
        Command::Publish(arguments) => publish::run(arguments).await,
        Command::Check(arguments) => check::run(arguments).await,
        Command::Diff(arguments) => diff::run(arguments).await,
        Command::Resolve(arguments) => resolve::run(arguments).await,
        Command::Init(arguments) => init::run(arguments),
        Command::Timeline(arguments) => timeline::run(arguments).await,
        Command::Export(arguments) => export::run(arguments).await,
        Command::Build(arguments) => build::run(arguments).await,
        Command::Backup(arguments) => backup::run(arguments).await,
        Command::Completions(arguments) => completions::run(arguments),
        Command::Test(arguments) => test::run(arguments).await,
        Command::Simulate(arguments) => simulate::run(arguments).await,
    }
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("write it like weather=rain")
}
