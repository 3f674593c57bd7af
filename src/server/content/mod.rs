//! `townclock.v1.ContentService`.

mod entities;
mod write;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use entities::{Kind, REQUEST};
use tonic::{Code, Request, Response, Status};
use tonic_types::{ErrorDetails, FieldViolation, StatusExt};
use write::Write;

use super::errors::{limit_reached, status};
use super::revisions::Revisions;
use super::stubs::content_service_server::ContentService;
use super::tasks::off_the_executor;
use super::worlds::Host;
use crate::content::Id;
use crate::content::document::Section;
use crate::problem::{Problem, counted, quoted, suggest};
use crate::project::Edit;
use crate::store::Revision;
use crate::wire;
use crate::wire::convert;
use crate::wire::paging::{LARGEST_REPLY, bad_page_token, fill, page_size};
use crate::wire::refusal::DOMAIN;
use crate::wire::tickets::Ticket;

/// An error's details travel in a header, of which clients take 8 KiB.
const MOST_VIOLATIONS: usize = 8;
const LONGEST_VIOLATION: usize = 300;
const MOST_WARNINGS: usize = 100;

pub struct ContentHandler {
    pub revisions: Arc<Revisions>,
    pub host: Arc<Host>,
}

type Reply<T> = Result<Response<T>, Status>;

/// The scope of receipts that are no world's.
const CONTENT: &str = "";

#[tonic::async_trait]
impl ContentService for ContentHandler {
    async fn get_entity(&self, request: Request<wire::GetEntityRequest>) -> Reply<wire::GetEntityResponse> {
        let (request, revision) = (request.into_inner(), self.revisions.newest());
        let get = move || {
            let entity = require(Kind::read(request.kind)?, &revision, &request.id.into())?;
            Ok(wire::GetEntityResponse { entity: Some(entity), content_revision: revision.number })
        };
        off_the_executor(get).await.map(Response::new)
    }

    async fn list_entities(&self, request: Request<wire::ListEntitiesRequest>) -> Reply<wire::ListEntitiesResponse> {
        let (request, revision) = (request.into_inner(), self.revisions.newest());
        let list = move || {
            let (kind, size, token) = (Kind::read(request.kind)?, page_size(request.page_size)?, &request.page_token);
            let mark = format!("{}/", kind.section.name());
            let first =
                if token.is_empty() { "" } else { token.strip_prefix(&mark).ok_or_else(|| bad_page_token(token))? };
            let names = revision.project.directory().names(kind.section).into_iter().zip(0..);
            let mut rest: Vec<(Id, usize)> = names.filter(|(id, _)| id.as_str() >= first).collect();
            if rest.len() > size + 1 {
                rest.select_nth_unstable_by(size, |one, other| one.0.cmp(&other.0));
                rest.truncate(size + 1);
            }
            rest.sort_by(|one, other| one.0.cmp(&other.0));
            let mut reader = revision.project.document.sections[kind.section].reader();
            let entities = rest.into_iter().filter_map(|(id, index)| Some((id, kind.entity(reader.get(index)?))));
            let (entities, next) = fill(entities, size, LARGEST_REPLY);
            let next_page_token = next.map(|id| mark + &id).unwrap_or_default();
            Ok(wire::ListEntitiesResponse { entities, next_page_token, content_revision: revision.number })
        };
        off_the_executor(list).await.map(Response::new)
    }

    async fn put_entity(&self, request: Request<wire::PutEntityRequest>) -> Reply<wire::PutEntityResponse> {
        self.host.require_the_database()?;
        let ticket = Ticket::of(request.get_ref(), CONTENT, &request.get_ref().request_id)?;
        let wire::PutEntityRequest { kind, json, etag, create_only, validate_only, request_id: _ } =
            request.into_inner();
        let kind = Kind::read(kind)?;
        let source = kind.source(&json);
        // Text without an id is refused by the checks, with its place.
        let id = kind.id_in(&source);
        let (wanted, host) = (id.clone(), self.host.clone());
        let prepare = move |revision: &Revision| {
            let room = host.memory.room().ok_or_else(|| host.memory.refusal_of("this content"))?;
            let stored = wanted.as_ref().map(|id| (id, kind.find(&revision.project, id)));
            match stored {
                Some((id, stored))
                    if create_only
                        && (stored.is_some() || kind.replaces_the_way_back(&source, id, &revision.project)) =>
                {
                    return Err(status(
                        Code::AlreadyExists,
                        "ENTITY_EXISTS",
                        format!("there is a {} {} already", kind.noun, quoted(id)),
                    ));
                }
                Some((_, stored)) => require_etag(stored.as_ref(), &etag)?,
                None => {}
            }
            Ok(Edit::Put { section: kind.section, source: source.clone(), room })
        };
        let reply = move |before: &Revision, after: &Revision| wire::PutEntityResponse {
            entity: id.as_ref().and_then(|id| kind.find(&after.project, id)),
            issues: warnings(before, after),
            content_revision: after.number,
        };
        Write { ticket, is_trial: validate_only, prepare, refuse: refuse_put, reply }.run(&self.revisions).await
    }

    async fn delete_entity(&self, request: Request<wire::DeleteEntityRequest>) -> Reply<wire::DeleteEntityResponse> {
        self.host.require_the_database()?;
        let ticket = Ticket::of(request.get_ref(), CONTENT, &request.get_ref().request_id)?;
        let wire::DeleteEntityRequest { kind, id, etag, validate_only, request_id: _ } = request.into_inner();
        let (kind, id) = (Kind::read(kind)?, Id::from(id));
        let in_use = format!(
            "{} {} is in use",
            kind.noun,
            quoted(if kind.section.is_a_list() { &id } else { kind.section.name() })
        );
        let assigner = if kind.section == Section::Schedules { self.host.one_that_assigned(&id).await? } else { None };
        let is_assigned = assigner.map(|world| format!("{in_use}: world {} has assigned it to an NPC", quoted(&world)));
        let prepare = move |revision: &Revision| {
            let stored = require(kind, revision, &id)?;
            require_etag(Some(&stored), &etag)?;
            if let Some(message) = &is_assigned {
                return Err(status(Code::FailedPrecondition, "ENTITY_IN_USE", message));
            }
            Ok(Edit::Delete { section: kind.section, name: stored.id.into() })
        };
        let refuse = move |problems: &[Problem]| {
            refusal(Code::FailedPrecondition, "ENTITY_IN_USE", &format!("{in_use}; without it, "), problems)
        };
        let reply = |before: &Revision, after: &Revision| wire::DeleteEntityResponse {
            issues: warnings(before, after),
            content_revision: after.number,
        };
        Write { ticket, is_trial: validate_only, prepare, refuse, reply }.run(&self.revisions).await
    }
}

fn refuse_put(problems: &[Problem]) -> Status {
    if let Some(Problem { message, hint, .. }) = problems.iter().find(|it| it.code == crate::problem::Code::TooLarge) {
        return limit_reached(format!("{message}; {hint}, or raise --max-memory-mib"));
    }
    match problems.iter().find(|it| it.code == crate::problem::Code::DuplicateId && it.file != REQUEST) {
        Some(twin) => in_a_file(&format!("the repeatable file {}", quoted(&twin.file))),
        None => refusal(Code::InvalidArgument, "CONTENT_INVALID", "", problems),
    }
}

fn in_a_file(file: &str) -> Status {
    status(
        Code::FailedPrecondition,
        "ENTITY_IN_FILE",
        format!("it comes from {file} in the seed folder; change it there"),
    )
}

fn require(kind: Kind, revision: &Revision, id: &Id) -> Result<wire::Entity, Status> {
    const MOST_COMPARED: usize = 10_000;
    let id = &kind.whole_id(id);
    kind.find(&revision.project, id).ok_or_else(|| {
        let known = revision.project.directory().names(kind.section);
        let hint = suggest(id, known.iter().take(MOST_COMPARED).map(Id::as_str))
            .unwrap_or_else(|| "the content has none".to_owned());
        status(Code::NotFound, "ENTITY_NOT_FOUND", format!("there is no {} {}; {hint}", kind.noun, quoted(id)))
    })
}

fn require_etag(stored: Option<&wire::Entity>, etag: &str) -> Result<(), Status> {
    if etag.is_empty() || stored.is_some_and(|entity| entity.etag == etag) {
        return Ok(());
    }
    let fate = if stored.is_some() { "changed" } else { "been deleted" };
    Err(status(
        Code::Aborted,
        "ETAG_MISMATCH",
        format!("the entity has {fate} since it was read; get it again, and redo the edit"),
    ))
}

fn refusal(code: Code, reason: &str, preface: &str, problems: &[Problem]) -> Status {
    let errors: Vec<&Problem> = problems.iter().filter(|problem| problem.is_error()).collect();
    let shortened = |mut text: String| {
        text.truncate(text.floor_char_boundary(LONGEST_VIOLATION));
        text
    };
    let violation = |problem: &&Problem| FieldViolation {
        reason: problem.code.as_str().to_uppercase(),
        ..FieldViolation::new(shortened(problem.pointer.clone()), shortened(problem.to_string()))
    };
    let mut details = ErrorDetails::with_error_info(reason, DOMAIN, HashMap::new());
    details.set_bad_request(errors.iter().take(MOST_VIOLATIONS).map(violation).collect::<Vec<_>>());
    let first = errors.first().map(|problem| shortened(problem.to_string())).unwrap_or_default();
    let more =
        if errors.len() > 1 { format!(" (and {})", counted(errors.len() - 1, "more error")) } else { String::new() };
    Status::with_error_details(code, format!("{preface}{first}{more}"), details)
}

/// Those in the entity, and those that were not there before.
fn warnings(before: &Revision, after: &Revision) -> Vec<wire::Issue> {
    // The same warning names its cell or its row, according to how the content was loaded.
    fn gist(problem: &Problem) -> &str {
        problem.gist.as_ref().map_or(&problem.message, |gist| &gist.message)
    }
    let old: HashSet<&str> = before.town.warnings().iter().map(gist).collect();
    let is_wanted = |it: &&Problem| it.file == REQUEST || !old.contains(gist(it));
    after.town.warnings().iter().filter(is_wanted).take(MOST_WARNINGS).cloned().map(convert::issue).collect()
}
