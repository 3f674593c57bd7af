//! The records of what an NPC has under way.

use prost::Message;

use super::things::Ref;

#[derive(Clone, Message)]
pub struct UnderWay {
    #[prost(message, repeated, tag = "1")]
    pub stays: Vec<KeptStay>,
    #[prost(message, repeated, tag = "2")]
    pub laps: Vec<OpenLap>,
    /// While the last lap's `finally` runs.
    #[prost(sint64, optional, tag = "3")]
    pub closing_until: Option<i64>,
    #[prost(message, repeated, tag = "4")]
    pub passed: Vec<Passed>,
    #[prost(message, optional, tag = "5")]
    pub chosen_for: Option<Occurrence>,
    #[prost(string, tag = "6")]
    pub chosen_location: String,
    /// These two are among the header's.
    #[prost(uint32, tag = "7")]
    pub next_need: Ref,
    #[prost(uint32, repeated, tag = "8")]
    pub needs_broken_off: Vec<Ref>,
}

/// Of a chain, or without one, of a step of an activity.
#[derive(Clone, Message)]
pub struct KeptStay {
    #[prost(uint32, tag = "1")]
    pub chain: Ref,
    #[prost(string, tag = "2")]
    pub activity: String,
    #[prost(uint32, tag = "3")]
    pub step: u32,
    #[prost(uint32, tag = "4")]
    pub action: u32,
    #[prost(uint32, tag = "5")]
    pub seconds: u32,
    #[prost(bool, tag = "6")]
    pub is_done: bool,
    /// The fingerprint of the step's actions.
    #[prost(fixed32, tag = "7")]
    pub step_print: u32,
}

#[derive(Clone, Message)]
pub struct OpenLap {
    #[prost(uint32, tag = "1")]
    pub chain: Ref,
    #[prost(uint32, tag = "2")]
    pub main_chain: Ref,
    #[prost(string, tag = "3")]
    pub location: String,
    #[prost(string, optional, tag = "4")]
    pub interaction_tag: Option<String>,
    #[prost(bool, tag = "5")]
    pub is_work: bool,
    #[prost(bool, tag = "6")]
    pub is_given_up: bool,
}

#[derive(Clone, Message)]
pub struct Occurrence {
    #[prost(string, tag = "1")]
    pub schedule: String,
    #[prost(string, tag = "2")]
    pub block: String,
    #[prost(sint64, tag = "3")]
    pub day: i64,
}

#[derive(Clone, Message)]
pub struct Passed {
    #[prost(message, required, tag = "1")]
    pub occurrence: Occurrence,
    /// If not, it has been done.
    #[prost(bool, tag = "2")]
    pub is_too_late: bool,
    #[prost(sint64, tag = "3")]
    pub since: i64,
    #[prost(sint64, tag = "4")]
    pub until: i64,
}
