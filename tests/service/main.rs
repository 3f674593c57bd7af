//! The built binary, with real files, databases and sockets.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod command_line;
mod contracts;
mod databases;
mod lifecycle;
mod manual;
mod resolving;
mod sample_town;
mod scenarios;
mod seeds;
mod sql_seeds;
mod steering;
mod support;
mod worlds;
