//! `request_id`: a call that is repeated gets its first reply, and does nothing.

use prost::{Message, Name};
use sha2::{Digest, Sha256};

use super::refusal::{Code, Refusal};
use crate::problem::quoted;
use crate::town::QueryError;

const LONGEST_REQUEST_ID: usize = 200;

/// The reply to a call with a `request_id`.
#[derive(Clone)]
pub struct Receipt {
    pub scope: String,
    pub request_id: String,
    /// Of the request.
    pub digest: Vec<u8>,
    pub reply: Vec<u8>,
}

/// A receipt that lacks only its reply.
#[derive(Clone)]
pub struct Ticket(pub Receipt);

impl Ticket {
    /// None for a call without an id.
    pub fn of<M: Name>(request: &M, scope: &str, request_id: &str) -> Result<Option<Self>, QueryError> {
        if request_id.len() > LONGEST_REQUEST_ID {
            let message = format!("a request id may have {LONGEST_REQUEST_ID} bytes");
            return Err(QueryError::field("/request_id", message, "give one such as a UUID"));
        }
        Ok((!request_id.is_empty()).then(|| {
            let digest = Sha256::new().chain_update(M::NAME).chain_update(request.encode_to_vec()).finalize().to_vec();
            Self(Receipt { scope: scope.to_owned(), request_id: request_id.to_owned(), digest, reply: Vec::new() })
        }))
    }

    pub fn first_reply<R: Message + Default>(&self, stored: Option<Receipt>) -> Result<Option<R>, Refusal> {
        let Some(stored) = stored else { return Ok(None) };
        let reply = R::decode(&stored.reply[..]).ok().filter(|_| stored.digest == self.0.digest);
        reply.map(Some).ok_or_else(|| {
            let message = format!("another request had the id {}; give each its own", quoted(&stored.request_id));
            Refusal::new(Code::FailedPrecondition, "REQUEST_ID_REUSED", message)
        })
    }

    pub fn answered(&self, reply: &impl Message) -> Receipt {
        Receipt { reply: reply.encode_to_vec(), ..self.0.clone() }
    }
}
