//! Replicas on a real PostgreSQL: `cargo test postgres -- --ignored`.

#![cfg(unix)]

mod content;
mod links;
mod sharing;
pub mod stored;
mod troubles;
mod urls;

use std::process::Command;

use crate::support::postgres::Postgres;
use crate::support::*;

fn command(postgres: &Postgres, flags: &[&str]) -> Command {
    let mut command = Project::new(&[]).command(&[&["serve", "--demo"], flags].concat());
    command.env("TOWNCLOCK_DB", postgres.url()).current_dir(postgres.path(""));
    command
}

/// All at once, so that they race for the schema and the first revision.
fn replicas<const COUNT: usize>(postgres: &Postgres, flags: &[&str]) -> [Server; COUNT] {
    std::thread::scope(|scope| {
        [(); COUNT].map(|()| scope.spawn(|| Server::start(command(postgres, flags)))).map(|it| it.join().unwrap())
    })
}

fn owner_of(postgres: &Postgres, world: &str) -> String {
    postgres.sql(&format!("SELECT address FROM leases WHERE world = '{world}'"))
}
