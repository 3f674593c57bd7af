//! Save format 2: a stream of protobuf records, each after its length. These types are the format, and no rule uses them.
//!
//! Add fields and kinds of record freely, since a reader passes over those that it does not know. Never change or reuse
//! a tag, and let a new field's absence mean what saves meant without it.
//!
//! Content is named by id. A location, item, chain, schedule, fact, block or interrupt has one record, which comes before
//! its first use. A `Ref` counts the records of its kind from 1, and 0 is none. `numbers.rs` has the enumerations.

mod link;
mod npc;
mod things;
mod under_way;

pub use link::*;
pub use npc::*;
use prost::{Message, Oneof};
pub use things::*;
pub use under_way::*;

/// The format that is written.
pub const SAVE_FORMAT: u32 = 2;

#[derive(Clone, Message)]
pub struct Entry {
    #[prost(oneof = "Record", tags = "1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16")]
    pub record: Option<Record>,
}

/// The header is first and the end is last. Items, then interrupts, come before any NPC that is about them.
#[derive(Clone, Oneof)]
#[expect(clippy::large_enum_variant, reason = "one record exists at a time, and most are NPCs")]
pub enum Record {
    #[prost(message, tag = "1")]
    Header(Header),
    #[prost(message, tag = "2")]
    Location(Named),
    #[prost(message, tag = "3")]
    Item(Item),
    #[prost(message, tag = "4")]
    Chain(Named),
    #[prost(message, tag = "5")]
    Schedule(Named),
    #[prost(message, tag = "6")]
    Fact(Named),
    #[prost(message, tag = "7")]
    Block(Block),
    #[prost(message, tag = "8")]
    WorldFact(Setting),
    #[prost(message, tag = "9")]
    Object(Object),
    #[prost(message, tag = "10")]
    PlayerClaim(PlayerClaim),
    #[prost(message, tag = "11")]
    Interrupt(Interrupt),
    #[prost(message, tag = "12")]
    Npc(Npc),
    /// With the number of NPCs.
    #[prost(uint64, tag = "13")]
    End(u64),
    #[prost(message, tag = "14")]
    Removals(Removals),
    #[prost(message, tag = "15")]
    Edit(Edit),
    #[prost(message, tag = "16")]
    Count(Count),
}

/// A counted fact as its readers see it. The tally follows from the other records.
#[derive(Clone, Copy, Message)]
pub struct Count {
    #[prost(uint32, tag = "1")]
    pub fact: Ref,
    #[prost(uint32, tag = "2")]
    pub value: u32,
}

/// Something that the world's own edits have laid over the content. These come straight after the header, and the added
/// things of a kind are in their order. With no `json` and not removed, it only keeps a place for an id.
#[derive(Clone, Message)]
pub struct Edit {
    #[prost(uint32, tag = "1")]
    pub kind: u32,
    /// For a link, `<from>/<to>`.
    #[prost(string, tag = "2")]
    pub id: String,
    /// As an entry of the content; for places, as an NPC's `places`.
    #[prost(string, optional, tag = "3")]
    pub json: Option<String>,
    #[prost(bool, tag = "4")]
    pub is_removed: bool,
    /// Of an item that replaces none: how many were added before it.
    #[prost(uint32, optional, tag = "5")]
    pub number: Option<u32>,
    /// Of an item whose owner was removed.
    #[prost(string, optional, tag = "6")]
    pub heir: Option<String>,
    /// Its other owners, if it has several.
    #[prost(string, repeated, tag = "7")]
    pub co_heirs: Vec<String>,
}

/// Added items that have been removed, the oldest first, each as the 64-bit FNV-1a hash of its id.
#[derive(Clone, Message)]
pub struct Removals {
    #[prost(fixed64, repeated, tag = "1")]
    pub hashes: Vec<u64>,
}

#[derive(Clone, Message)]
pub struct Header {
    /// Of the content that it was saved under.
    #[prost(bytes = "vec", tag = "1")]
    pub content_checksum: Vec<u8>,
    #[prost(sint64, tag = "2")]
    pub now: i64,
    #[prost(uint64, tag = "3")]
    pub seed: u64,
    #[prost(uint32, tag = "4")]
    pub policy: u32,
    #[prost(sint64, tag = "5")]
    pub order_grace_seconds: i64,
    /// The last ticket or interrupt number given out.
    #[prost(uint64, tag = "6")]
    pub last_serial: u64,
    /// How many items were ever added.
    #[prost(uint32, tag = "7")]
    pub items_added: u32,
    /// All of the content's, in the order of each NPC's gauges.
    #[prost(string, repeated, tag = "8")]
    pub needs: Vec<String>,
    /// Only in a snapshot.
    #[prost(message, optional, tag = "9")]
    pub link: Option<Link>,
    /// In place of the content's.
    #[prost(double, optional, tag = "10")]
    pub time_scale: Option<f64>,
    /// Whether it has ever had an edit of its own.
    #[prost(bool, tag = "11")]
    pub is_edited: bool,
}
