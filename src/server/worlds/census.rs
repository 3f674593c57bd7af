//! Questions about all worlds. A replica answers them from the summaries that owners commit, and so takes no lease.

use std::sync::Arc;

use prost::Message;
use tonic::{Code, Status};

use super::Hosted;
use super::host::Host;
use super::stored::Summary;
use crate::server::errors::is_busy;
use crate::store::journal::Change;
use crate::wire;

type Counted = Result<Summary, Status>;

impl Hosted {
    fn summary(&self) -> Summary {
        let assigned = self.world.assigned_schedules().filter(|_| !self.is_pinned);
        Summary { world: Some(self.describe()), assigned_schedule_ids: assigned.map(ToString::to_string).collect() }
    }
}

impl Host {
    /// What a commit of that world should add.
    pub(super) fn summary_change(&self, hosted: &Hosted) -> Option<Change> {
        self.journal.is_shared().then(|| Change::Summary(hosted.summary().encode_to_vec()))
    }

    /// By id, from that one on. A world that a full server could not read has the refusal in place of its summary.
    async fn census(self: &Arc<Self>, from: &str, most: usize) -> Result<Vec<(String, Counted)>, Status> {
        if self.journal.is_shared() {
            self.require_the_database()?;
            let stored = self.journal.summaries(from, most).await?.into_iter();
            let read = |(id, bytes): (String, Vec<u8>)| {
                // As below, one that cannot be read is listed by its id alone.
                let summary = Summary::decode(&bytes[..]).unwrap_or_else(|error| {
                    tracing::error!(world = id, "its summary cannot be read until its next commit: {error}");
                    Summary::default()
                });
                (id, Ok(summary))
            };
            return Ok(stored.map(read).collect());
        }
        let mut all = Vec::new();
        for id in self.ids(from, most) {
            match self.with_world(&id, async |mut session| session.run(|it| Ok(it.summary())).await).await {
                Ok(summary) => all.push((id, Ok(summary))),
                // One that cannot be read must not hide the others.
                Err(error) if matches!(error.code(), Code::DataLoss | Code::Internal) => {
                    all.push((id, Ok(Summary::default())))
                }
                Err(error) if error.code() == Code::NotFound => {}
                Err(error) if is_busy(&error) => all.push((id, Err(error))),
                Err(error) => return Err(error),
            }
        }
        Ok(all)
    }

    /// The worlds from that id on, and the id that follows them.
    pub(super) async fn list(self: &Arc<Self>, from: &str, most: usize) -> Result<wire::ListWorldsResponse, Status> {
        let next_page_token = self.world_ids(from, most + 1).await?.into_iter().nth(most).unwrap_or_default();
        let page = self
            .census(from, most)
            .await?
            .into_iter()
            .filter(|(id, _)| next_page_token.is_empty() || *id < next_page_token);
        let describe = |(world_id, summary): (_, Counted)| {
            summary.ok().and_then(|it| it.world).unwrap_or(wire::World { world_id, ..Default::default() })
        };
        Ok(wire::ListWorldsResponse { worlds: page.map(describe).collect(), next_page_token })
    }

    /// It reads no world into memory.
    pub async fn world_ids(&self, from: &str, most: usize) -> Result<Vec<String>, Status> {
        if self.journal.is_shared() {
            self.require_the_database()?;
            Ok(self.journal.summaries(from, most).await?.into_iter().map(|(id, _)| id).collect())
        } else {
            Ok(self.ids(from, most))
        }
    }

    /// The id of a world that would lose an NPC's schedule with this one.
    pub async fn one_that_assigned(self: &Arc<Self>, schedule: &str) -> Result<Option<String>, Status> {
        for (id, summary) in self.census("", usize::MAX).await? {
            if summary?.assigned_schedule_ids.iter().any(|it| it == schedule) {
                return Ok(Some(id));
            }
        }
        Ok(None)
    }
}
