//! The messages that a world's journal and snapshots hold. Their tags are a stored format: add, and never change.

use std::collections::BTreeMap;

use prost::Message;

use crate::wire;
use crate::wire::worlds::replies::Reply;

pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// One call that had inputs or commands, and the quiet ones before it.
#[derive(Clone, Message)]
pub struct Record {
    #[prost(string, tag = "1")]
    pub release: String,
    /// Where the quiet calls left the clock.
    #[prost(int64, tag = "2")]
    pub from_time: i64,
    /// None in a record of quiet calls alone.
    #[prost(message, optional, tag = "3")]
    pub request: Option<wire::AdvanceRequest>,
    #[prost(int64, tag = "4")]
    pub reached_time: i64,
    /// A replay is held to it.
    #[prost(bytes = "vec", tag = "5")]
    pub commands_digest: Vec<u8>,
    #[prost(message, repeated, tag = "6")]
    pub replies: Vec<Reply>,
    /// How much the server let the call's edits add, which a replay must not work out afresh.
    #[prost(uint64, optional, tag = "7")]
    pub room_for_npcs: Option<u64>,
    #[prost(uint64, optional, tag = "8")]
    pub room_in_bytes: Option<u64>,
}

#[derive(Clone, Message)]
pub struct Snapshot {
    #[prost(bytes = "vec", tag = "1")]
    pub world: Vec<u8>,
    #[prost(message, repeated, tag = "2")]
    pub replies: Vec<Reply>,
    /// The number of all clients' commands before the epoch.
    #[prost(uint64, tag = "3")]
    pub epoch_start: u64,
    /// Each client's last sequence before the epoch. Without any, `epoch_start` is that of the client without an id.
    #[prost(btree_map = "string, uint64", tag = "4")]
    pub client_starts: BTreeMap<String, u64>,
}

#[derive(Clone, Message)]
pub struct Summary {
    #[prost(message, optional, tag = "1")]
    pub world: Option<wire::World>,
    /// Those that deleting from the content would take from an NPC.
    #[prost(string, repeated, tag = "2")]
    pub assigned_schedule_ids: Vec<String>,
}
