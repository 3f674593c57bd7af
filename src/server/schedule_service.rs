//! `townclock.v1.ScheduleService`.

use std::sync::Arc;

use prost::Message;
use sha2::{Digest, Sha256};
use tonic::{Code, Request, Response, Status};

use super::errors::status;
use super::paging::{ENTRY_OVERHEAD, LARGEST_REPLY, bad_page_token, page_size, size_in_a_list};
use super::revisions::Revisions;
use super::tasks::{Worker, off_the_executor, panicked};
use super::wire::resolve_activity_request::Subject;
use super::wire::schedule_service_server::ScheduleService;
use super::{convert, wire};
use crate::activity::Status as ActivityStatus;
use crate::store::Revision;
use crate::time::DAY;
use crate::town::{QueryError, Resolution, require_range};
use std::sync::LazyLock;

/// A batch is shared out among the cores, unless a thread would cost more than it saves.
const SMALLEST_SHARE: usize = 250;
static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));

pub struct ScheduleHandler {
    pub revisions: Arc<Revisions>,
}

/// Answers one call from one revision.
struct Schedules {
    revision: Arc<Revision>,
}

#[tonic::async_trait]
impl ScheduleService for ScheduleHandler {
    async fn resolve_activity(
        &self,
        request: Request<wire::ResolveActivityRequest>,
    ) -> Result<Response<wire::ResolveActivityResponse>, Status> {
        let request = request.into_inner();
        if matches!(request.subject, Some(Subject::ScheduleJson(_))) {
            self.off_the_executor(move |service| service.single(request)).await
        } else {
            // A stored schedule takes less time than handing it to another thread would.
            self.now().single(request).map(Response::new)
        }
    }

    async fn batch_resolve_activity(
        &self,
        request: Request<wire::BatchResolveActivityRequest>,
    ) -> Result<Response<wire::EncodedBatch>, Status> {
        let mut requests = request.into_inner().requests;
        let service = Arc::new(self.now());
        let count = requests.len();
        let share = count.div_ceil(*CORES).max(SMALLEST_SHARE);
        let mut shares = Vec::new();
        while !requests.is_empty() {
            let rest = requests.split_off(share.min(requests.len()));
            let (service, own) = (service.clone(), std::mem::replace(&mut requests, rest));
            shares.push(Worker::next_free().await.run(move || service.batch(own)));
        }
        let (mut responses, mut bytes) = (Vec::with_capacity(count), 0);
        for share in shares {
            for response in share.await.map_err(panicked)? {
                bytes += response.len() + ENTRY_OVERHEAD;
                if bytes > LARGEST_REPLY {
                    return Err(too_large(&format!(
                        "the first {} answers fit, so send smaller batches",
                        responses.len()
                    )));
                }
                responses.push(response);
            }
        }
        Ok(Response::new(wire::EncodedBatch { responses }))
    }

    async fn get_timeline(
        &self,
        request: Request<wire::GetTimelineRequest>,
    ) -> Result<Response<wire::GetTimelineResponse>, Status> {
        self.off_the_executor(move |service| service.timeline(request.into_inner())).await
    }

    async fn steer(&self, request: Request<wire::SteerRequest>) -> Result<Response<wire::SteerResponse>, Status> {
        let frames = request.into_inner().frames;
        let metre = self.revisions.newest().town.content.units_per_metre;
        let steer =
            |frame| convert::motion(convert::frame(frame, metre).map(|(steering, frame)| steering.steer(frame)));
        Ok(Response::new(wire::SteerResponse { results: frames.into_iter().map(steer).collect() }))
    }
}

impl ScheduleHandler {
    fn now(&self) -> Schedules {
        Schedules { revision: self.revisions.newest() }
    }

    async fn off_the_executor<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Schedules) -> Result<T, Status> + Send + 'static,
    ) -> Result<Response<T>, Status> {
        let service = self.now();
        off_the_executor(move || work(&service)).await.map(Response::new)
    }
}

impl Schedules {
    fn resolve(&self, request: wire::ResolveActivityRequest) -> Result<Resolution, QueryError> {
        self.revision.town.resolve(&convert::resolve_query(request)?)
    }

    fn reply(&self, resolution: Resolution) -> wire::ResolveActivityResponse {
        convert::resolution(resolution, self.revision.number)
    }

    fn single(&self, request: wire::ResolveActivityRequest) -> Result<wire::ResolveActivityResponse, Status> {
        let reply = self.reply(self.resolve(request)?);
        if reply.encoded_len() > LARGEST_REPLY {
            return Err(too_large("leave out `explain` or `issue_command`, or shorten the block's `meta`"));
        }
        Ok(reply)
    }

    /// Each answer, encoded. It stops once they are too large for a reply.
    fn batch(&self, requests: Vec<wire::ResolveActivityRequest>) -> Vec<Vec<u8>> {
        let (mut responses, mut bytes) = (Vec::with_capacity(requests.len()), 0);
        for request in requests {
            let tomorrow = request.time.saturating_add(DAY);
            let response = self.reply(self.resolve(request).unwrap_or_else(|error| Resolution {
                issues: vec![*error.problem],
                ..Resolution::bare(ActivityStatus::Invalid, tomorrow)
            }));
            let response = response.encode_to_vec();
            bytes += response.len() + ENTRY_OVERHEAD;
            responses.push(response);
            if bytes > LARGEST_REPLY {
                break;
            }
        }
        responses
    }

    fn timeline(&self, request: wire::GetTimelineRequest) -> Result<wire::GetTimelineResponse, Status> {
        let end_time = request.end_time;
        let mark = mark_of(&request);
        let (page_start, page_size) = page(&request, &mark)?;
        let timeline = self.revision.town.timeline_within(
            LARGEST_REPLY,
            &convert::timeline_query(request, page_start)?,
            end_time,
            page_size,
        )?;
        let issues = timeline.issues.into_iter().map(convert::issue).collect();
        let mut reply =
            wire::GetTimelineResponse { issues, content_revision: self.revision.number, ..Default::default() };
        let mut bytes = reply.encoded_len();
        for stint in timeline.stints.into_iter().map(convert::stint) {
            bytes += size_in_a_list(&stint);
            if bytes > LARGEST_REPLY && reply.stints.is_empty() {
                return Err(too_large("shorten the block's `meta`"));
            } else if bytes > LARGEST_REPLY {
                break;
            }
            reply.next_page_token =
                if stint.end_time < end_time { format!("{mark}{}", stint.end_time) } else { String::new() };
            reply.stints.push(stint);
        }
        Ok(reply)
    }
}

/// Starts each page token, and ties it to its request.
fn mark_of(request: &wire::GetTimelineRequest) -> String {
    let unpaged = wire::GetTimelineRequest { page_size: 0, page_token: String::new(), ..request.clone() };
    Sha256::digest(unpaged.encode_to_vec())[..4].iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The time at which the page starts, and the most stints on it.
fn page(request: &wire::GetTimelineRequest, mark: &str) -> Result<(i64, usize), QueryError> {
    require_range(request.start_time, request.end_time)?;
    let size = page_size(request.page_size)?;
    if request.page_token.is_empty() {
        return Ok((request.start_time, size));
    }
    let start = request.page_token.strip_prefix(mark).and_then(|time| time.parse().ok());
    let start = start.filter(|start| (request.start_time..request.end_time).contains(start));
    Ok((start.ok_or_else(|| bad_page_token(&request.page_token))?, size))
}

fn too_large(cure: &str) -> Status {
    status(Code::ResourceExhausted, "REPLY_TOO_LARGE", format!("the reply would pass the limit of 4 MiB; {cure}"))
}
