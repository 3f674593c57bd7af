//! `townclock.v1.WorldService`: the steps of each call, on one world in memory.

pub mod client_log;
pub mod encoder;
pub mod epochs;
pub mod forecasts;
pub mod hosted;
pub mod log;
mod positions;
mod reads;
pub mod replies;
pub mod saves;
pub mod transfers;
pub mod turns;

/// The commands of one call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    pub first_sequence: u64,
    pub count: u64,
    pub bytes: Vec<u8>,
}

/// Long enough to tell two messages apart, and short enough to store for every call.
pub fn digest(bytes: &[u8]) -> Vec<u8> {
    use sha2::Digest;
    sha2::Sha256::digest(bytes)[..12].to_vec()
}
