//! `townclock.v1.WorldService`. One call at a time owns a world, on a thread of its own.

mod hosted;
mod log;
mod reads;

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Code, Request, Response, Status};

use super::errors::{off_the_executor, status};
use super::paging::{LARGEST_REPLY, page_size};
use super::revisions::Revisions;
use super::wire::{self, world_service_server::WorldService};
use crate::content::normalised;
use crate::problem::{quoted, suggest};
use crate::time::DAY;
use crate::town::{QueryError, require_time};
use crate::world::{Policy, Settings};
use hosted::Hosted;
use log::Log;

const LONGEST_WORLD_ID: usize = 200;
const COMMANDS_A_STREAM_MESSAGE: usize = 1000;

#[derive(Clone)]
struct Entry {
    hosted: Arc<tokio::sync::Mutex<Hosted>>,
    log: watch::Receiver<Log>,
}

pub struct Worlds {
    revisions: Arc<Revisions>,
    entries: Mutex<BTreeMap<String, Entry>>,
    last_epoch: Arc<AtomicU64>,
}

type Reply<T> = Result<Response<T>, Status>;

impl Worlds {
    pub fn new(revisions: Arc<Revisions>) -> Self {
        Self { revisions, entries: Mutex::default(), last_epoch: Arc::default() }
    }

    fn entries(&self) -> MutexGuard<'_, BTreeMap<String, Entry>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn entry(&self, id: &str) -> Result<Entry, Status> {
        let entries = self.entries();
        entries.get(normalised(id).as_ref()).cloned().ok_or_else(|| {
            let hint = suggest(id, entries.keys().map(String::as_str).take(1000))
                .unwrap_or_else(|| "create it first".to_owned());
            status(Code::NotFound, "WORLD_NOT_FOUND", format!("there is no world {}; {hint}", quoted(id)))
        })
    }

    /// Once the work has begun it runs to its end, even if the caller hangs up.
    async fn with_world<T: Send + 'static>(
        &self,
        id: &str,
        work: impl FnOnce(&mut Hosted) -> Result<T, Status> + Send + 'static,
    ) -> Reply<T> {
        let mut hosted = self.entry(id)?.hosted.lock_owned().await;
        off_the_executor(move || work(&mut hosted)).await.map(Response::new)
    }

    /// The id of a world that would lose an NPC's schedule with this one.
    pub async fn one_that_assigned(&self, schedule: &str) -> Option<String> {
        let entries: Vec<Entry> = self.entries().values().cloned().collect();
        for entry in entries {
            let hosted = entry.hosted.lock().await;
            if !hosted.is_pinned && hosted.world.has_assigned(schedule) {
                return Some(hosted.id.clone());
            }
        }
        None
    }

    fn new_epoch(&self) -> impl FnOnce() -> u64 + use<> {
        let last_epoch = self.last_epoch.clone();
        move || last_epoch.fetch_add(1, Ordering::Relaxed) + 1
    }
}

fn read_settings(request: &wire::CreateWorldRequest) -> Result<Settings, QueryError> {
    require_time(request.time, "/time")?;
    let id = normalised(&request.world_id);
    if id.is_empty() || id.len() > LONGEST_WORLD_ID || id.contains(|letter: char| letter.is_control() || letter == '/')
    {
        let hint = format!("give text of at most {LONGEST_WORLD_ID} bytes, without `/`");
        return Err(QueryError::field("/world_id", format!("{} cannot be a world's id", quoted(&id)), hint));
    }
    if !(0..=DAY).contains(&request.order_grace_seconds) {
        return Err(QueryError::field(
            "/order_grace_seconds",
            "the grace of an order is from 0 to 86400",
            "give 0 for the default",
        ));
    }
    let policy = match wire::StuckPolicy::try_from(request.policy) {
        Ok(wire::StuckPolicy::Teleport) => Policy::Teleport,
        Ok(_) => Policy::Idle,
        Err(_) => return Err(QueryError::field("/policy", "there is no such policy", "give IDLE or TELEPORT")),
    };
    Ok(Settings { seed: request.seed, policy, order_grace_seconds: request.order_grace_seconds })
}

fn exists_already(id: &str) -> Status {
    status(
        Code::AlreadyExists,
        "WORLD_EXISTS",
        format!("there is a world {} already; delete it, or choose another id", quoted(id)),
    )
}

#[tonic::async_trait]
impl WorldService for Worlds {
    async fn create_world(&self, request: Request<wire::CreateWorldRequest>) -> Reply<wire::CreateWorldResponse> {
        let request = request.into_inner();
        let (settings, id) = (read_settings(&request)?, normalised(&request.world_id).into_owned());
        if self.entries().contains_key(&id) {
            return Err(exists_already(&id));
        }
        let revision = match request.pinned_revision {
            0 => self.revisions.newest(),
            number => (self.revisions.numbered(number).await)
                .map_err(|error| status(Code::Unavailable, "STORAGE_UNAVAILABLE", error.to_string()))?
                .ok_or_else(|| {
                    status(Code::NotFound, "REVISION_NOT_FOUND", format!("there is no content revision {number}"))
                })?,
        };
        let number = revision.number;
        let world = off_the_executor(move || Ok(revision.town.start_world(settings, request.time))).await?;
        let (sender, log) = watch::channel(Log::new(self.new_epoch()()));
        let is_pinned = request.pinned_revision != 0;
        let hosted =
            Hosted { id: id.clone(), world, revision: number, is_pinned, log: sender, replies: Default::default() };
        let world = Some(hosted.describe());
        let mut entries = self.entries();
        if entries.contains_key(&id) {
            return Err(exists_already(&id));
        }
        entries.insert(id, Entry { hosted: Arc::new(hosted.into()), log });
        Ok(Response::new(wire::CreateWorldResponse { world }))
    }

    async fn get_world(&self, request: Request<wire::GetWorldRequest>) -> Reply<wire::GetWorldResponse> {
        self.with_world(&request.get_ref().world_id, |hosted| Ok(hosted.get_world())).await
    }

    async fn list_worlds(&self, request: Request<wire::ListWorldsRequest>) -> Reply<wire::ListWorldsResponse> {
        let (size, first) = (page_size(request.get_ref().page_size)?, request.get_ref().page_token.as_str());
        let from = (Bound::Included(first), Bound::Unbounded);
        let mut entries: Vec<_> =
            self.entries().range::<str, _>(from).take(size + 1).map(|(id, it)| (id.clone(), it.clone())).collect();
        let next_page_token = entries.drain(size.min(entries.len())..).next().map(|(id, _)| id).unwrap_or_default();
        let mut worlds = Vec::new();
        for (_, entry) in entries {
            worlds.push(entry.hosted.lock().await.describe());
        }
        Ok(Response::new(wire::ListWorldsResponse { worlds, next_page_token }))
    }

    async fn delete_world(&self, request: Request<wire::DeleteWorldRequest>) -> Reply<wire::DeleteWorldResponse> {
        let entry = self.entry(&request.get_ref().world_id)?;
        self.entries().remove(normalised(&request.get_ref().world_id).as_ref());
        // Freeing a million NPCs takes a moment.
        tokio::task::spawn_blocking(move || drop(entry));
        Ok(Response::new(wire::DeleteWorldResponse {}))
    }

    async fn advance(&self, request: Request<wire::AdvanceRequest>) -> Reply<wire::AdvanceResponse> {
        let (request, revisions) = (request.into_inner(), self.revisions.clone());
        self.with_world(&request.world_id.clone(), move |hosted| hosted.advance(request, &revisions.newest())).await
    }

    async fn jump(&self, request: Request<wire::JumpRequest>) -> Reply<wire::JumpResponse> {
        let (request, new_epoch) = (request.into_inner(), self.new_epoch());
        self.with_world(&request.world_id.clone(), move |hosted| hosted.jump(&request, new_epoch)).await
    }

    async fn read_commands(&self, request: Request<wire::ReadCommandsRequest>) -> Reply<wire::ReadCommandsResponse> {
        let request = request.into_inner();
        let most = page_size(request.page_size)
            .map(|_| if request.page_size == 0 { usize::MAX } else { request.page_size as usize })?;
        let log = self.entry(&request.world_id)?.log;
        let page = off_the_executor(move || log.borrow().read(request.cursor.unwrap_or_default(), most, LARGEST_REPLY))
            .await?;
        Ok(Response::new(wire::ReadCommandsResponse {
            commands: page.commands,
            cursor: Some(page.cursor),
            has_more: page.has_more,
        }))
    }

    type WatchCommandsStream = ReceiverStream<Result<wire::WatchCommandsResponse, Status>>;

    async fn watch_commands(&self, request: Request<wire::WatchCommandsRequest>) -> Reply<Self::WatchCommandsStream> {
        let log = self.entry(&request.get_ref().world_id)?.log;
        let cursor = log.borrow().read(request.get_ref().cursor.unwrap_or_default(), 0, 0)?.cursor;
        let (sender, receiver) = mpsc::channel(1);
        tokio::spawn(async move {
            tokio::select! {
                error = stream(log, cursor, &sender) => drop(sender.send(Err(error)).await),
                () = sender.closed() => {}
            }
        });
        Ok(Response::new(ReceiverStream::new(receiver)))
    }

    async fn get_npc(&self, request: Request<wire::GetNpcRequest>) -> Reply<wire::GetNpcResponse> {
        self.with_world(&request.get_ref().world_id.clone(), move |hosted| hosted.get_npc(request.get_ref())).await
    }

    async fn list_npcs(&self, request: Request<wire::ListNpcsRequest>) -> Reply<wire::ListNpcsResponse> {
        self.with_world(&request.get_ref().world_id.clone(), move |hosted| hosted.list_npcs(request.get_ref())).await
    }

    async fn list_claims(&self, request: Request<wire::ListClaimsRequest>) -> Reply<wire::ListClaimsResponse> {
        self.with_world(&request.get_ref().world_id.clone(), move |hosted| hosted.list_claims(request.get_ref())).await
    }
}

/// Sends commands as they come, until it has a reason to stop.
async fn stream(
    mut log: watch::Receiver<Log>,
    mut cursor: wire::Cursor,
    sender: &mpsc::Sender<Result<wire::WatchCommandsResponse, Status>>,
) -> Status {
    loop {
        let page = match log.borrow_and_update().read(cursor, COMMANDS_A_STREAM_MESSAGE, LARGEST_REPLY) {
            Ok(page) => page,
            Err(error) => return error,
        };
        cursor = page.cursor;
        if !page.commands.is_empty() {
            // A reader that has gone is noticed by the caller.
            _ = sender.send(Ok(wire::WatchCommandsResponse { commands: page.commands, cursor: Some(cursor) })).await;
        } else if log.changed().await.is_err() {
            return status(Code::NotFound, "WORLD_NOT_FOUND", "the world was deleted");
        }
    }
}
