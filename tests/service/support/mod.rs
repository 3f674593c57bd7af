mod client;
mod contracts;
mod game;
mod link;
#[cfg(unix)]
pub mod postgres;
mod project;
mod web;

pub use client::{SMALL_WINDOW, Server, descriptors, open, rpcs, unary};
pub use contracts::{breaches, contracts_folder, schema};
pub use game::{Game, assert_same_as_an_untroubled_run, without_epochs};
pub use link::slow_link_to;
pub use project::{Project, Run};
pub use web::JSON;

pub const HOUR: i64 = 3600;
pub const DAY: i64 = 86_400;
pub const SMITH: &str = include_str!("../../fixtures/smith.json");
pub const MILL: &str = include_str!("../../fixtures/mill.sql");
pub const EVERY_KEY: &str = include_str!("../../fixtures/every_key.json");
pub const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/stored");

/// The folder of each format that a version has stored.
pub fn stored_formats() -> Vec<std::path::PathBuf> {
    let folders: Vec<_> = std::fs::read_dir(STORED).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!folders.is_empty());
    folders
}

/// Proto3 JSON writes a 64-bit number as text, and leaves out 0.
pub fn number(value: &serde_json::Value) -> i64 {
    value.as_str().map_or(0, |text| text.parse().unwrap())
}

/// One key of each entry of a list, as text.
pub fn column(list: &serde_json::Value, key: &str) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|entry| entry[key].as_str().unwrap_or_default().to_owned()).collect()
}

/// Waits for something that another process does. The limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually(mut is_so: impl FnMut() -> bool) {
    let pause = || std::thread::sleep(std::time::Duration::from_millis(20));
    assert!((0..3000).inspect(|_| pause()).any(|_| is_so()), "it never happened");
}

/// The status code and the `ErrorInfo` reason of a call that must fail.
#[track_caller]
pub fn refusal(reply: Result<serde_json::Value, tonic::Status>) -> (tonic::Code, String) {
    let status = reply.unwrap_err();
    (status.code(), tonic_types::StatusExt::get_details_error_info(&status).unwrap().reason)
}

/// A refusal of ours has a reason, and a broken connection has none.
pub fn is_worth_a_retry(status: &tonic::Status) -> bool {
    status.details().is_empty() || status.code() == tonic::Code::Unavailable
}
