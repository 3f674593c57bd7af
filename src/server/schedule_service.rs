//! `townclock.v1.ScheduleService`: which thread answers.

use std::sync::{Arc, LazyLock};

use tonic::{Request, Response, Status};

use super::revisions::Revisions;
use super::stubs::schedule_service_server::ScheduleService;
use super::tasks::{Worker, off_the_executor, panicked};
use crate::wire::resolve_activity_request::Subject;
use crate::wire::{self, schedules};

/// A batch is shared out among the cores, unless a thread would cost more than it saves.
const SMALLEST_SHARE: usize = 250;
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

pub struct ScheduleHandler {
    pub revisions: Arc<Revisions>,
}

#[tonic::async_trait]
impl ScheduleService for ScheduleHandler {
    async fn resolve_activity(
        &self,
        request: Request<wire::ResolveActivityRequest>,
    ) -> Result<Response<wire::ResolveActivityResponse>, Status> {
        let (request, revision) = (request.into_inner(), self.revisions.newest());
        let is_inline = matches!(request.subject, Some(Subject::ScheduleJson(_)));
        let resolve = move || Ok(Response::new(schedules::resolve(&*revision, request)?));
        // A stored schedule takes less time than handing it to another thread would.
        if is_inline { off_the_executor(resolve).await } else { resolve() }
    }

    async fn batch_resolve_activity(
        &self,
        request: Request<wire::BatchResolveActivityRequest>,
    ) -> Result<Response<wire::EncodedBatch>, Status> {
        let (mut requests, revision) = (request.into_inner().requests, self.revisions.newest());
        let mut responses = Vec::with_capacity(requests.len());
        let share = requests.len().div_ceil(*CORES).max(SMALLEST_SHARE);
        let mut shares = Vec::new();
        while !requests.is_empty() {
            let rest = requests.split_off(share.min(requests.len()));
            let (revision, own) = (revision.clone(), std::mem::replace(&mut requests, rest));
            shares.push(Worker::next_free().await.run(move || schedules::resolve_each(&*revision, own)));
        }
        for share in shares {
            responses.extend(share.await.map_err(panicked)?);
        }
        Ok(Response::new(schedules::batch_reply(responses)?))
    }

    async fn get_timeline(
        &self,
        request: Request<wire::GetTimelineRequest>,
    ) -> Result<Response<wire::GetTimelineResponse>, Status> {
        let (request, revision) = (request.into_inner(), self.revisions.newest());
        off_the_executor(move || Ok(Response::new(schedules::timeline(&*revision, request)?))).await
    }

    async fn steer(&self, request: Request<wire::SteerRequest>) -> Result<Response<wire::SteerResponse>, Status> {
        Ok(Response::new(schedules::steer(&*self.revisions.newest(), request.into_inner())))
    }
}
