//! The library, through its public interface. These tests also run with default features off.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod blocks;
mod common_sense;
mod crowds;
mod gate;
mod layering;
mod mistakes;
mod occasions;
mod oracle;
mod robustness;
mod routes;
mod steps;
mod stories;
mod support;
mod timeline;
mod warnings;
mod worlds;
