//! One call's sole use of a world.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use prost::Message;
use tokio::sync::{OwnedMutexGuard, oneshot, watch};
use tokio::task::JoinError;
use tonic::{Code, Status};

use super::Hosted;
use super::host::Host;
use super::ledger::Ledger;
use crate::problem::quoted;
use crate::server::errors::status;
use crate::server::tasks::Worker;
use crate::store::StoreError;
use crate::store::journal::{Batch, Writer};
use crate::wire::tickets::Ticket;
use crate::wire::worlds::log::Log;

pub struct Slot {
    pub id: String,
    /// False while it is only being created or looked for.
    pub exists: bool,
    /// The host no longer knows it by its id.
    pub is_forgotten: bool,
    /// Of the lease under which it was read. 0 in SQLite.
    pub fence: i64,
    pub log: Arc<watch::Sender<Log>>,
    /// With epoch 0 until the world has been read from the store.
    pub ledger: Ledger,
    /// None also after a failed commit or a panic, when it is read back.
    pub hosted: Option<Box<Hosted>>,
    pub is_flush_planned: bool,
    /// How many more NPCs it had than its content, when it was last in memory.
    pub added_npcs: Arc<AtomicUsize>,
}

impl Slot {
    pub fn new(id: &str, exists: bool) -> Self {
        let (log, ledger) = Default::default();
        Self {
            id: id.to_owned(),
            exists,
            is_forgotten: false,
            fence: 0,
            log,
            ledger,
            hosted: None,
            is_flush_planned: false,
            added_npcs: Arc::default(),
        }
    }
}

pub struct Session {
    slot: OwnedMutexGuard<Slot>,
    pub host: Arc<Host>,
    /// It closes when the caller leaves. The server's own work has none.
    pub caller: Option<oneshot::Sender<()>>,
}

impl Session {
    pub fn new(slot: OwnedMutexGuard<Slot>, host: Arc<Host>) -> Self {
        Self { slot, host, caller: None }
    }

    pub fn writer(&self) -> Writer {
        Writer { world: self.id.clone(), fence: self.fence }
    }

    pub async fn fresh_number(&mut self) -> Result<i64, Status> {
        Ok(self.host.journal.fresh_number(&self.writer()).await?)
    }

    /// PostgreSQL may have stored a commit whose answer was lost. A replica then takes the world anew, which waits for that
    /// commit to end, and reads what there is, as after a crash.
    pub fn note_commit(&mut self, outcome: Result<(), StoreError>) -> Result<(), Status> {
        if matches!(outcome, Err(StoreError::InDoubt { .. })) {
            self.abandon();
        }
        Ok(outcome?)
    }

    /// A replica forgets the world once this session ends.
    pub fn abandon(&mut self) {
        self.host.held_leases.iter().for_each(|held_leases| held_leases.drop_one(&self.id, self.fence));
        self.exists = false;
        // A reader that is behind would keep the commands in memory. It hears that the world has moved.
        self.log.send_modify(Log::note_the_move);
        self.replace(None);
    }

    pub async fn load(&mut self) -> Result<(), Status> {
        match (self.exists, &self.hosted) {
            (false, _) => Err(self.host.not_found(&self.id)),
            (true, None) => self.recover().await,
            (true, Some(_)) => Ok(()),
        }
    }

    /// The world is out of its slot until the caller has committed what it did, and puts it back.
    pub async fn take(&mut self) -> Result<Box<Hosted>, Status> {
        self.load().await?;
        self.hosted.take().ok_or_else(|| self.host.not_found(&self.id))
    }

    /// For work that changes nothing.
    pub async fn run<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Hosted) -> Result<T, Status> + Send + 'static,
    ) -> Result<T, Status> {
        self.run_unstored(|hosted| work(hosted)).await
    }

    /// For work that changes nothing that is stored, such as an index.
    pub async fn run_unstored<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Hosted) -> Result<T, Status> + Send + 'static,
    ) -> Result<T, Status> {
        let (result, hosted) = self.work_on(work).await?;
        self.hosted = Some(hosted);
        result
    }

    /// Takes the world to a worker thread. A panic there loses it, and it is read back.
    pub async fn work_on<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Hosted) -> T + Send + 'static,
    ) -> Result<(T, Box<Hosted>), Status> {
        self.load().await?;
        let worker = self.free_worker().await?;
        let mut hosted = self.take().await?;
        worker.run(move || (work(&mut hosted), hosted)).await.map_err(|panic| self.failure(&panic))
    }

    /// For the first work of a call, which is not begun for a caller that has left.
    pub async fn begin<T: Send + 'static>(&mut self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, Status> {
        self.free_worker().await?.run(work).await.map_err(|panic| self.failure(&panic))
    }

    /// For work that must be done whoever waits.
    pub async fn go_on<T: Send + 'static>(&mut self, work: impl FnOnce() -> T + Send + 'static) -> Result<T, Status> {
        Worker::next_free().await.run(work).await.map_err(|panic| self.failure(&panic))
    }

    async fn free_worker(&mut self) -> Result<Worker, Status> {
        let Some(caller) = &mut self.caller else { return Ok(Worker::next_free().await) };
        tokio::select! {
            biased;
            () = caller.closed() => Err(Status::cancelled("the caller has left")),
            worker = Worker::next_free() => Ok(worker),
        }
    }

    fn failure(&self, panic: &JoinError) -> Status {
        let message = format!("world {} failed, and is as it was before this call: {panic}", quoted(&self.id));
        tracing::error!("{message}");
        status(Code::Internal, "INTERNAL", message)
    }

    pub async fn first_reply<R: Message + Default>(&mut self, ticket: Option<&Ticket>) -> Result<Option<R>, Status> {
        let Some(ticket) = ticket else { return Ok(None) };
        Ok(ticket.first_reply(self.host.journal.receipt(&ticket.0.scope, &ticket.0.request_id).await?)?)
    }

    /// For commands that have been committed.
    pub fn keep_commands(&self, batch: Batch) {
        let bytes = batch.bytes.len();
        self.log.send_modify(|log| log.append(batch, self.host.limits.commands_kept));
        self.count_if_full(bytes);
    }

    /// For bytes that the log has just gained.
    pub fn count_if_full(&self, bytes: usize) {
        if !self.host.memory.has_room_for(0) {
            self.host.spill.add(&self.log, bytes);
        }
    }

    /// Freeing a million NPCs takes a moment.
    pub fn replace(&mut self, hosted: Option<Box<Hosted>>) {
        self.added_npcs.store(hosted.as_ref().map_or(0, |it| it.added_npc_count()), Ordering::Relaxed);
        let old = std::mem::replace(&mut self.hosted, hosted);
        tokio::task::spawn_blocking(move || drop(old));
    }
}

impl Deref for Session {
    type Target = Slot;

    fn deref(&self) -> &Slot {
        &self.slot
    }
}

impl DerefMut for Session {
    fn deref_mut(&mut self) -> &mut Slot {
        &mut self.slot
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if !self.exists {
            self.is_forgotten = true;
            self.host.forget(&self.slot.id);
        }
    }
}
