//! `townclock.v1.ScheduleService`, which answers from a town and keeps no state.

use prost::Message;
use sha2::{Digest, Sha256};

use super::paging::{ENTRY_OVERHEAD, LARGEST_REPLY, bad_page_token, page_size, size_in_a_list};
use super::refusal::{Code, Refusal};
use crate::activity::Status;
use crate::time::DAY;
use crate::town::{QueryError, Resolution, require_range};
use crate::wire::{self, NumberedTown, convert};

fn resolution(revision: &impl NumberedTown, request: wire::ResolveActivityRequest) -> Result<Resolution, QueryError> {
    revision.town().resolve(&convert::resolve_query(request)?)
}

pub fn resolve(
    revision: &impl NumberedTown,
    request: wire::ResolveActivityRequest,
) -> Result<wire::ResolveActivityResponse, Refusal> {
    let reply = convert::resolution(resolution(revision, request)?, revision.number());
    if reply.encoded_len() > LARGEST_REPLY {
        return Err(too_large("leave out `explain` or `issue_command`, or shorten the block's `meta`"));
    }
    Ok(reply)
}

/// Each answer, encoded, for a batch or one share of it. It stops once they are too large for a reply.
pub fn resolve_each(revision: &impl NumberedTown, requests: Vec<wire::ResolveActivityRequest>) -> Vec<Vec<u8>> {
    let (mut responses, mut bytes) = (Vec::with_capacity(requests.len()), 0);
    for request in requests {
        let tomorrow = request.time.saturating_add(DAY);
        let answer = resolution(revision, request).unwrap_or_else(|error| Resolution {
            issues: vec![*error.problem],
            ..Resolution::bare(Status::Invalid, tomorrow)
        });
        let response = convert::resolution(answer, revision.number()).encode_to_vec();
        bytes += response.len() + ENTRY_OVERHEAD;
        responses.push(response);
        if bytes > LARGEST_REPLY {
            break;
        }
    }
    responses
}

/// From what `resolve_each` gave.
pub fn batch_reply(responses: Vec<Vec<u8>>) -> Result<wire::EncodedBatch, Refusal> {
    let mut bytes = 0;
    for (count, response) in responses.iter().enumerate() {
        bytes += response.len() + ENTRY_OVERHEAD;
        if bytes > LARGEST_REPLY {
            return Err(too_large(&format!("the first {count} answers fit, so send smaller batches")));
        }
    }
    Ok(wire::EncodedBatch { responses })
}

pub fn steer(revision: &impl NumberedTown, request: wire::SteerRequest) -> wire::SteerResponse {
    let metre = revision.town().content.units_per_metre;
    let steer = |frame| convert::motion(convert::frame(frame, metre).map(|(steering, frame)| steering.steer(frame)));
    wire::SteerResponse { results: request.frames.into_iter().map(steer).collect() }
}

pub fn timeline(
    revision: &impl NumberedTown,
    request: wire::GetTimelineRequest,
) -> Result<wire::GetTimelineResponse, Refusal> {
    let end_time = request.end_time;
    let mark = mark_of(&request);
    let (page_start, page_size) = page(&request, &mark)?;
    let timeline = revision.town().timeline_within(
        LARGEST_REPLY,
        &convert::timeline_query(request, page_start)?,
        end_time,
        page_size,
    )?;
    let issues = timeline.issues.into_iter().map(convert::issue).collect();
    let mut reply = wire::GetTimelineResponse { issues, content_revision: revision.number(), ..Default::default() };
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

fn too_large(cure: &str) -> Refusal {
    Refusal::new(Code::ResourceExhausted, "REPLY_TOO_LARGE", format!("the reply would pass the limit of 4 MiB; {cure}"))
}
