//! Why a call is refused, as a `google.rpc.Status` whose `ErrorInfo` has a stable reason.

use prost::Message;
use serde_json::json;

use crate::problem::{quoted, segments};
use crate::town::{QueryError, Reason};
use crate::world::{self, Unreadable};

pub const DOMAIN: &str = "townclock";
const ERROR_INFO: &str = "type.googleapis.com/google.rpc.ErrorInfo";
const BAD_REQUEST: &str = "type.googleapis.com/google.rpc.BadRequest";

/// The gRPC codes that these steps give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    InvalidArgument = 3,
    NotFound = 5,
    AlreadyExists = 6,
    ResourceExhausted = 8,
    FailedPrecondition = 9,
    OutOfRange = 11,
    Unimplemented = 12,
    Internal = 13,
    Unavailable = 14,
}

impl From<Code> for i32 {
    fn from(code: Code) -> Self {
        code as Self
    }
}

/// The error of an RPC, as a server would give it.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    code: i32,
    reason: &'static str,
    message: String,
    violation: Option<FieldViolation>,
}

#[derive(Message)]
struct Status {
    #[prost(int32, tag = "1")]
    code: i32,
    #[prost(string, tag = "2")]
    message: String,
    #[prost(message, repeated, tag = "3")]
    details: Vec<Any>,
}

#[derive(Message)]
struct Any {
    #[prost(string, tag = "1")]
    type_url: String,
    #[prost(bytes = "vec", tag = "2")]
    value: Vec<u8>,
}

#[derive(Message)]
struct ErrorInfo {
    #[prost(string, tag = "1")]
    reason: String,
    #[prost(string, tag = "2")]
    domain: String,
}

#[derive(Message)]
struct BadRequest {
    #[prost(message, repeated, tag = "1")]
    field_violations: Vec<FieldViolation>,
}

#[derive(Clone, Message)]
struct FieldViolation {
    #[prost(string, tag = "1")]
    field: String,
    #[prost(string, tag = "2")]
    description: String,
}

impl Refusal {
    /// The gRPC code, such as 5 for `NOT_FOUND`.
    pub fn code(&self) -> i32 {
        self.code
    }

    /// The stable name of the cause, such as `WORLD_NOT_FOUND`.
    pub fn reason(&self) -> &str {
        self.reason
    }

    /// The body that HTTP would give.
    pub fn to_json(&self) -> String {
        let info = json!({"@type": ERROR_INFO, "reason": self.reason, "domain": DOMAIN});
        let violation = self.violation.as_ref().map(|FieldViolation { field, description }| {
            json!({"@type": BAD_REQUEST, "fieldViolations": [{"field": field, "description": description}]})
        });
        let details: Vec<_> = [info].into_iter().chain(violation).collect();
        json!({"code": self.code(), "message": self.message, "details": details}).to_string()
    }

    /// An encoded `google.rpc.Status`.
    pub fn to_protobuf(&self) -> Vec<u8> {
        let info = ErrorInfo { reason: self.reason.to_owned(), domain: DOMAIN.to_owned() };
        let mut details = vec![Any { type_url: ERROR_INFO.to_owned(), value: info.encode_to_vec() }];
        if let Some(violation) = self.violation.clone() {
            let value = BadRequest { field_violations: vec![violation] }.encode_to_vec();
            details.push(Any { type_url: BAD_REQUEST.to_owned(), value });
        }
        Status { code: self.code, message: self.message.clone(), details }.encode_to_vec()
    }

    /// For a binding whose own arguments are wrong, such as a null pointer.
    #[doc(hidden)]
    pub fn bad_argument(message: &str) -> Self {
        Self::new(Code::InvalidArgument, "ARGUMENT_INVALID", message)
    }

    /// A server may give any of gRPC's codes.
    pub(crate) fn new(code: impl Into<i32>, reason: &'static str, message: impl Into<String>) -> Self {
        Self { code: code.into(), reason, message: message.into(), violation: None }
    }

    pub(crate) fn internal(message: String) -> Self {
        Self::new(Code::Internal, "INTERNAL", message)
    }

    pub(crate) fn limit_reached(message: String) -> Self {
        Self::new(Code::ResourceExhausted, "LIMIT_REACHED", message)
    }

    /// The call has not been carried out.
    pub(crate) fn moving() -> Self {
        Self::new(Code::Unavailable, "WORLD_MOVING", "the world is passing from one replica to another; try again")
    }

    pub(crate) fn no_revision(number: i64) -> Self {
        Self::new(Code::NotFound, "REVISION_NOT_FOUND", format!("there is no content revision {number}"))
    }

    pub(crate) fn no_world<'a>(id: &str, others: impl Iterator<Item = &'a str>) -> Self {
        let hint = crate::problem::suggest(id, others.filter(|other| *other != id));
        let message = format!("there is no world {}; {}", quoted(id), hint.as_deref().unwrap_or("create it first"));
        Self::new(Code::NotFound, "WORLD_NOT_FOUND", message)
    }

    pub(crate) fn world_exists(id: &str) -> Self {
        let message = format!("there is a world {} already; delete it, or choose another id", quoted(id));
        Self::new(Code::AlreadyExists, "WORLD_EXISTS", message)
    }

    /// Only a fault of townclock's own can keep a world from reading its own records.
    pub(crate) fn uncopied(fault: Unreadable) -> Self {
        Self::internal(format!("a copy of the world {fault}"))
    }
}

impl From<QueryError> for Refusal {
    fn from(error: QueryError) -> Self {
        let code = match error.reason {
            Reason::NpcNotFound | Reason::ScheduleNotFound => Code::NotFound,
            _ => Code::InvalidArgument,
        };
        // Only the field's name: a map key may be longer than a header can carry.
        let field = segments(&error.problem.pointer).into_iter().next();
        let violation = field.map(|field| FieldViolation { field, description: error.problem.message.clone() });
        Self { code: code.into(), reason: error.reason.into(), message: error.to_string(), violation }
    }
}

/// Requests are checked first, with an error that names the field, so a world seldom refuses one.
impl From<world::Error> for Refusal {
    fn from(error: world::Error) -> Self {
        match error {
            world::Error::TooManyClients => Self::limit_reached(error.to_string()),
            _ => QueryError::field("", error.to_string(), "send a value in that range").into(),
        }
    }
}
