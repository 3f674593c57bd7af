//! A replica's worlds come and go: leases are renewed, and worlds that are lost, idle or left behind at a stop are let go.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tonic::Status;

use super::held_leases::{HeldLeases, Tenure};
use super::host::Host;
use crate::server::errors::{replica_full, stopping};
use crate::store::journal::Holder;
use crate::wire::worlds::hosted::bytes_to_make;

const RENEWALS_A_TERM: u32 = 5;
const LET_GO_AT_ONCE: usize = 4;
/// For a world that does not exist.
const SHORT_IDLE: Duration = Duration::from_secs(1);
const ROUNDS_BETWEEN_CLEARINGS: u64 = 600;

impl Host {
    /// Who answers for a world, which this replica takes if it is free and `may_take`.
    pub async fn holder_of(&self, id: &str, may_take: bool) -> Result<Holder, Status> {
        let Some(held_leases) = self.tenures_for(id) else { return Ok(Holder::This(0)) };
        if let Some(fence) = held_leases.use_for_a_call(id) {
            return Ok(Holder::This(fence));
        }
        let is_stopping = *self.is_stopping.borrow();
        // One that does not exist takes no room, and creating it has a check of its own.
        let newest = self.revisions.newest();
        let has_room = self.require_room_for(1, newest.town.content.npcs.rows.len()).is_ok()
            && self.memory.has_room_for(bytes_to_make(&*newest));
        let is_crowded_out = !has_room && self.journal.has_world(id).await?;
        match held_leases.find(id, may_take && !is_crowded_out && !is_stopping).await? {
            Holder::Nobody if may_take && is_stopping => Err(stopping()),
            Holder::Nobody if may_take && is_crowded_out => Err(replica_full()),
            holder => Ok(holder),
        }
    }

    /// Ends once the world may be another replica's, which on SQLite is never.
    pub(super) async fn lapse_of(&self, id: &str) {
        let Some(held_leases) = &self.held_leases else { return std::future::pending().await };
        while held_leases.fence_of(id).is_some() {
            tokio::time::sleep(held_leases.leases.term / RENEWALS_A_TERM).await;
        }
    }

    /// Never ends.
    pub async fn keep_leases(self: Arc<Self>) {
        let Some(held_leases) = &self.held_leases else { return std::future::pending().await };
        let pause = || tokio::time::sleep(held_leases.leases.term / RENEWALS_A_TERM);
        let renewing = async {
            let mut is_away = false;
            loop {
                pause().await;
                let renewed = held_leases.renew().await;
                match (std::mem::replace(&mut is_away, renewed.is_err()), renewed) {
                    (false, Err(error)) => tracing::error!("no lease can be renewed: {error}"),
                    (true, Ok(())) => tracing::info!("the database is back"),
                    _ => {}
                }
            }
        };
        // Neither of these may hold up the other, or a renewal.
        let evicting = async {
            loop {
                pause().await;
                self.evict_those_lost(held_leases);
            }
        };
        let unloading = async {
            for round in 0_u64.. {
                pause().await;
                self.let_go_of_all(Self::is_idle).await;
                if round.is_multiple_of(ROUNDS_BETWEEN_CLEARINGS) {
                    _ = held_leases.leases.clear_away_old_ones().await;
                }
            }
        };
        tokio::join!(renewing, evicting, unloading);
    }

    fn is_idle(&self, id: &str, tenure: Tenure) -> bool {
        let longest = match (self.streams_of(id), &self.held_leases) {
            (Some(1..), _) | (_, None) => return false,
            _ if self.transfers.has_any_of(id) => return false,
            (None, _) => SHORT_IDLE,
            (_, Some(held_leases)) => held_leases.longest_idle,
        };
        tenure.last_used.elapsed() > longest
    }

    /// Other replicas can take each world as soon as it is stored.
    pub(super) async fn hand_over(self: &Arc<Self>) {
        self.let_go_of_all(|_, _, _| true).await;
    }

    async fn let_go_of_all(self: &Arc<Self>, is_due: fn(&Self, &str, Tenure) -> bool) {
        let mut tasks = JoinSet::new();
        for (id, tenure) in self.held_leases.iter().flat_map(HeldLeases::all) {
            if is_due(self, &id, tenure) {
                tasks.spawn(self.clone().let_go(id, tenure.last_used));
            }
            if tasks.len() >= LET_GO_AT_ONCE {
                tasks.join_next().await;
            }
        }
        tasks.join_all().await;
    }

    /// If any of it fails, the journal has all that was acknowledged, and the lease runs out.
    async fn let_go(self: Arc<Self>, id: String, last_used: Instant) -> Option<()> {
        let held_leases = self.held_leases.as_ref()?;
        let mut session = self.enter(&id).await.ok()?;
        session.store_any_quiet_calls().await.ok()?;
        session.snapshot_if_changed().await;

        let mut session = self.enter(&id).await.ok()?;
        // A call may have come while the snapshot was written.
        let tenure = held_leases.get(&id).filter(|it| it.last_used == last_used || *self.is_stopping.borrow())?;
        session.store_any_quiet_calls().await.ok()?;
        session.abandon();
        drop(session);
        held_leases.leases.release(tenure.fence).await.ok()
    }
}
