//! Errors as gRPC statuses, each with an `ErrorInfo` whose reason is stable.

use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::store::StoreError;
use crate::town::QueryError;
use crate::wire::Refusal;
use crate::world;

const SERVER_BUSY: &str = "SERVER_BUSY";

/// Damage to a table spreads as the table is written, so what is stored there afterwards may be lost too.
pub const LEAVE_THE_DATABASE: &str =
    "keep what can still be read with SaveWorld, then restore a backup or start a new database";

pub fn status(code: Code, reason: &'static str, message: impl Into<String>) -> Status {
    Refusal::new(code, reason, message).into()
}

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        Self::with_details(Code::from_i32(refusal.code()), refusal.to_string(), refusal.to_protobuf().into())
    }
}

impl From<QueryError> for Status {
    fn from(error: QueryError) -> Self {
        Refusal::from(error).into()
    }
}

impl From<world::Error> for Status {
    fn from(error: world::Error) -> Self {
        Refusal::from(error).into()
    }
}

impl From<StoreError> for Status {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Damaged { .. } => {
                status(Code::DataLoss, "STORAGE_DAMAGED", format!("{error}; {LEAVE_THE_DATABASE}"))
            }
            _ => status(Code::Unavailable, "STORAGE_UNAVAILABLE", format!("{error}; send the same request again")),
        }
    }
}

pub fn stopping() -> Status {
    status(Code::Unavailable, "SERVER_STOPPING", "the server is stopping; try again once it is back")
}

pub fn moving() -> Status {
    Refusal::moving().into()
}

pub fn replica_full() -> Status {
    let message = "this replica is at --max-worlds, --max-npcs or --max-memory-mib; connect again, to reach another";
    status(Code::Unavailable, "REPLICA_FULL", message)
}

/// The call has changed nothing.
pub fn busy(cause: &str) -> Refusal {
    let message = format!("{cause}; wait a moment, and send the same request again");
    Refusal::new(Code::Unavailable, SERVER_BUSY, message)
}

pub fn is_busy(error: &Status) -> bool {
    error.get_details_error_info().is_some_and(|info| info.reason == SERVER_BUSY)
}

pub fn limit_reached(message: String) -> Status {
    Refusal::limit_reached(message).into()
}
