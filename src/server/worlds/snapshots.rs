//! Snapshots: in the background, to bound the journal, and as the commit of a new epoch.

use prost::Message;
use tonic::Status;

use super::Hosted;
use super::ledger::Ledger;
use super::session::Session;
use super::stored::Snapshot;
use crate::server::errors::limit_reached;
use crate::server::tasks::off_the_executor;
use crate::store::Receipt;
use crate::store::journal::{Batch, Change, WorldRow};
use crate::world::Envelope;

/// A snapshot is due when replay would cost about as much as writing one.
const LEAST_BACKLOG: u64 = 1 << 20;
const BACKLOG_AN_NPC: u64 = 200;

impl Hosted {
    fn row(&self, snapshot: i64, position: i64) -> WorldRow {
        let Self { epoch, is_pinned, revision, .. } = self;
        WorldRow { epoch: *epoch, is_pinned: *is_pinned, snapshot, revision: revision.number, position }
    }
}

fn sealed(snapshot: &Snapshot) -> Result<Vec<u8>, Status> {
    Envelope::Snapshot.seal(&snapshot.encode_to_vec()).map_err(|error| limit_reached(format!("the world {error}")))
}

impl Session {
    /// One after a content change lets go of the old revision.
    pub fn plan_snapshot(&mut self, has_adopted: bool) {
        let npcs = self.hosted.as_ref().map_or(0, |hosted| hosted.world.npc_count() as u64);
        if !has_adopted && self.ledger.backlog < LEAST_BACKLOG.max(npcs * BACKLOG_AN_NPC) {
            return;
        }
        self.ledger.backlog = 1;
        let (host, id) = (self.host.clone(), self.id.clone());
        tokio::spawn(async move {
            let _turn = host.snapshots.acquire().await;
            if let Ok(session) = host.enter(&id).await {
                session.snapshot_if_changed().await;
            }
        });
    }

    /// The world waits only while its state is copied. If this fails, the journal still has everything.
    pub async fn snapshot_if_changed(mut self) {
        if self.ledger.backlog == 0 && self.ledger.is_all_stored() {
            return;
        }
        let (host, id, epoch, position) = (self.host.clone(), self.id.clone(), self.ledger.epoch, self.ledger.position);
        let (writer, replies, backlog) =
            (self.writer(), self.ledger.replies.all().cloned().collect(), self.ledger.backlog);
        let (epoch_start, client_starts, first_kept) = {
            let log = self.log.borrow();
            (log.epoch_start(), log.client_starts(), log.first_kept())
        };
        let copied = match self.fresh_number().await {
            Ok(key) => self.run(move |hosted| Ok((hosted.row(key, position), hosted.world.snapshot()))).await,
            Err(error) => Err(error),
        };
        drop(self);
        let write = async {
            let (row, world) = copied?;
            let bytes =
                off_the_executor(move || sealed(&Snapshot { world, replies, epoch_start, client_starts })).await?;
            Ok::<_, Status>(
                host.journal
                    .commit_with_snapshot(&writer, row.snapshot, &bytes, vec![Change::Rebase(row, first_kept)])
                    .await?,
            )
        };
        match write.await {
            Ok(()) => {
                if let Some(mut session) = host.enter(&id).await.ok().filter(|it| it.ledger.epoch == epoch) {
                    session.ledger.backlog = session.ledger.backlog.saturating_sub(backlog);
                }
            }
            Err(error) => tracing::warn!(world = id, "no snapshot was written: {}", error.message()),
        }
    }

    /// Commits a world that has a fresh epoch, with the commands that open it, and puts it in the slot.
    pub async fn begin_epoch(
        &mut self,
        hosted: Box<Hosted>,
        batch: Option<Batch>,
        receipt: Option<Receipt>,
    ) -> Result<(), Status> {
        let kept = batch.clone();
        let (hosted, committed) = self.commit_epoch(hosted, batch, receipt).await?;
        committed.map(|()| self.install(hosted, kept))
    }

    /// For an epoch that no call asked for. While it cannot be stored, the world can still be read.
    pub async fn begin_own_epoch(&mut self, hosted: Box<Hosted>) -> Result<(), Status> {
        let (hosted, committed) = self.commit_epoch(hosted, None, None).await?;
        if self.exists {
            self.install(hosted, None);
            self.ledger.is_epoch_unstored = committed.is_err();
        }
        committed
    }

    async fn commit_epoch(
        &mut self,
        hosted: Box<Hosted>,
        batch: Option<Batch>,
        receipt: Option<Receipt>,
    ) -> Result<(Box<Hosted>, Result<(), Status>), Status> {
        let (log, key) = (hosted.log_before(batch.as_ref()), self.fresh_number().await?);
        let (epoch_start, client_starts) = (log.epoch_start(), log.client_starts());
        let seal = move || {
            (
                sealed(&Snapshot { world: hosted.world.snapshot(), replies: Vec::new(), epoch_start, client_starts }),
                hosted,
            )
        };
        let (bytes, hosted) = self.go_on(seal).await?;
        let mut changes = vec![Change::Begin(hosted.row(key, 0))];
        changes.extend(
            batch.map(|batch| Change::Commands(hosted.epoch, batch)).into_iter().chain(receipt.map(Change::Receipt)),
        );
        changes.extend(self.host.summary_change(&hosted));
        let outcome = self.host.journal.commit_with_snapshot(&self.writer(), key, &bytes?, changes).await;
        Ok((hosted, self.note_commit(outcome)))
    }

    fn install(&mut self, hosted: Box<Hosted>, batch: Option<Batch>) {
        let (epoch, clock) = (hosted.epoch, hosted.world.now());
        self.log.send_replace(hosted.log_before(batch.as_ref()));
        if let Some(batch) = batch {
            self.keep_commands(batch);
        }
        (self.exists, self.ledger) = (true, Ledger { epoch, clock, stored_clock: clock, ..Ledger::default() });
        self.replace(Some(hosted));
    }
}
