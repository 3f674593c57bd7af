//! `--verify-contracts`: a reply that breaks its contract is never sent.

use serde::Serialize;
use tonic::{Code, Status};

use super::errors::status;
use crate::check::Contract;

pub fn verify(reply: &impl Serialize, contract: Contract) -> Result<(), Status> {
    let breach = match serde_json::to_value(reply) {
        Ok(json) => contract
            .validator()
            .validate(&json)
            .err()
            .map(|error| format!("{}: {}", error.instance_path(), error.masked())),
        Err(error) => Some(error.to_string()),
    };
    breach.map_or(Ok(()), |breach| {
        tracing::error!(breach, "a reply breaks its contract");
        Err(status(Code::Internal, "CONTRACT_BREACH", format!("the reply breaks its contract at {breach}")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::wire;

    #[test]
    fn a_reply_that_is_ready_without_steps_is_held_back() {
        let mut reply = wire::ResolveActivityResponse::default();
        reply.set_status(wire::ActivityStatus::NoActiveBlock);
        assert!(verify(&reply, Contract::Result).is_ok());
        reply.ready = true;
        assert!(verify(&reply, Contract::Result).unwrap_err().message().contains("/ready"));
    }
}
