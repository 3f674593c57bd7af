//! Why a whole call is refused. The world is then as it was.

use crate::time::{DAY, TIME_LIMIT, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the time {0} is more than {TIME_LIMIT} seconds from day 0")]
    TimeOutOfRange(Time),
    #[error("an order's grace is from 0 to {DAY} seconds, not {0}")]
    GraceOutOfRange(Time),
    #[error("a world has {MOST_CLIENTS} clients at most; send `drop_client` for those that have left")]
    TooManyClients,
}

pub fn require_time(time: Time) -> Result<(), Error> {
    if (-TIME_LIMIT..=TIME_LIMIT).contains(&time) { Ok(()) } else { Err(Error::TimeOutOfRange(time)) }
}

pub const MOST_CLIENTS: usize = 1000;
