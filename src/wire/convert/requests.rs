use crate::time::Time;
use crate::town::{Query, QueryError, Subject};
use crate::wire::{self, get_timeline_request, resolve_activity_request};

pub fn resolve_query(request: wire::ResolveActivityRequest) -> Result<Query, QueryError> {
    use resolve_activity_request::Subject::{NpcId, ScheduleId, ScheduleJson};
    let wire::ResolveActivityRequest {
        subject,
        time,
        current_location_id,
        issue_command,
        facts,
        places,
        speed,
        seed,
        explain,
    } = request;
    let subject = match subject.ok_or_else(no_subject)? {
        NpcId(id) => Subject::Npc(id),
        ScheduleId(id) => Subject::Schedule(id),
        ScheduleJson(text) => Subject::ScheduleJson(text),
    };
    let (current_location_id, speed) = (Some(current_location_id), given(speed));
    Ok(Query { subject, time, current_location_id, facts, places, speed, seed, issue_command, explain })
}

pub fn timeline_query(request: wire::GetTimelineRequest, page_start: Time) -> Result<Query, QueryError> {
    use get_timeline_request::Subject::{NpcId, ScheduleId, ScheduleJson};
    let subject = match request.subject.ok_or_else(no_subject)? {
        NpcId(id) => Subject::Npc(id),
        ScheduleId(id) => Subject::Schedule(id),
        ScheduleJson(text) => Subject::ScheduleJson(text),
    };
    Ok(Query {
        facts: request.facts,
        places: request.places,
        speed: given(request.speed),
        seed: request.seed,
        ..Query::new(subject, page_start)
    })
}

fn given(speed: f64) -> Option<f64> {
    (speed != 0.0).then_some(speed)
}

fn no_subject() -> QueryError {
    QueryError::field("", "the request names no NPC or schedule", "set `npc_id`, `schedule_id` or `schedule_json`")
}
