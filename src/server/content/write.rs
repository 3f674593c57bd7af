//! One write, from its `request_id` to the new revision.

use std::sync::Arc;

use prost::Message;
use tonic::{Code, Response, Status};

use crate::problem::Problem;
use crate::project::Edit;
use crate::server::errors::{status, stopping};
use crate::server::revisions::Revisions;
use crate::store::{Edited, Revision, Store, StoreError};
use crate::wire::tickets::Ticket;

pub struct Write<P, F, A> {
    pub ticket: Option<Ticket>,
    pub is_trial: bool,
    /// Sees the very revision that the edit is applied to.
    pub prepare: P,
    pub refuse: F,
    /// From the revisions before and after.
    pub reply: A,
}

impl<P, F, A, R> Write<P, F, A>
where
    P: Fn(&Revision) -> Result<Edit, Status> + Send + 'static,
    F: Fn(&[Problem]) -> Status + Send + 'static,
    A: Fn(&Revision, &Revision) -> R + Send + 'static,
    R: Message + Default + 'static,
{
    pub async fn run(self, revisions: &Arc<Revisions>) -> Result<Response<R>, Status> {
        let written = revisions.with_store(async move |store, revisions| self.write(store, revisions).await);
        written.await.unwrap_or_else(|| Err(stopping())).map(Response::new)
    }

    async fn write(&self, store: &mut Store, revisions: &Revisions) -> Result<R, Status> {
        let ticket = self.ticket.as_ref().filter(|_| !self.is_trial);
        loop {
            // Another process may have written, and may even have answered this very call.
            revisions.catch_up(store).await?;
            if let Some(ticket) = ticket
                && let Some(reply) = ticket.first_reply(store.receipt(&ticket.0.scope, &ticket.0.request_id).await?)?
            {
                return Ok(reply);
            }
            let (before, mut reply) = (revisions.newest(), R::default());
            let receipt = |after: &Revision| {
                reply = (self.reply)(&before, after);
                ticket.map(|ticket| ticket.answered(&reply))
            };
            match store.edit((self.prepare)(&before)?, &before, self.is_trial, receipt).await {
                Ok(Edited::Done(after)) => {
                    revisions.publish(after.into());
                    return Ok(reply);
                }
                Ok(Edited::Overtaken) if store.newest_number().await? > before.number => {}
                Ok(Edited::Overtaken) => {
                    return Err(status(
                        Code::Unavailable,
                        "STORAGE_UNAVAILABLE",
                        "the database was replaced; restart the server",
                    ));
                }
                Ok(Edited::NotInTheTables) => return Err(super::in_a_file("a repeatable file")),
                Err(StoreError::Content(invalid)) => return Err((self.refuse)(&invalid.problems)),
                Err(other) => return Err(other.into()),
            }
        }
    }
}
