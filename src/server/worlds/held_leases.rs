//! The leases that this replica holds. It trusts one only until the earliest that the database could end it.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::store::StoreError;
use crate::store::journal::{Holder, Leases};

#[derive(Clone, Copy)]
pub struct Tenure {
    pub fence: i64,
    pub last_used: Instant,
    /// From before the database was asked.
    confirmed_at: Instant,
}

pub struct HeldLeases {
    pub leases: Leases,
    /// A world that is not used for so long is unloaded.
    pub longest_idle: Duration,
    held: Mutex<BTreeMap<String, Tenure>>,
    /// Two calls for one world would otherwise each take a fence, and the second would undo the first.
    taking: tokio::sync::Mutex<()>,
    last_renewal: Mutex<Instant>,
}

impl HeldLeases {
    pub fn new(leases: Leases, longest_idle: Duration) -> Self {
        Self {
            leases,
            longest_idle,
            held: Mutex::default(),
            taking: Default::default(),
            last_renewal: Instant::now().into(),
        }
    }

    fn held(&self) -> MutexGuard<'_, BTreeMap<String, Tenure>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The tenth allows for clocks that run at different speeds.
    fn is_recent(&self, moment: Instant) -> bool {
        moment.elapsed() < self.leases.term * 9 / 10
    }

    pub fn is_in_touch(&self) -> bool {
        self.is_recent(*self.last_renewal.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// With those that have lapsed, and may yet be renewed.
    pub fn all(&self) -> Vec<(String, Tenure)> {
        self.held().clone().into_iter().collect()
    }

    pub fn get(&self, world: &str) -> Option<Tenure> {
        self.held().get(world).copied()
    }

    /// None unless the world is surely this replica's now.
    pub fn fence_of(&self, world: &str) -> Option<i64> {
        self.get(world).filter(|it| self.is_recent(it.confirmed_at)).map(|it| it.fence)
    }

    /// As `fence_of`, for a call.
    pub fn use_for_a_call(&self, world: &str) -> Option<i64> {
        let mut held = self.held();
        let tenure = held.get_mut(world).filter(|it| self.is_recent(it.confirmed_at))?;
        tenure.last_used = Instant::now();
        Some(tenure.fence)
    }

    /// The lease is left to run out, unless this replica takes the world anew.
    pub fn drop_one(&self, world: &str, fence: i64) {
        let mut held = self.held();
        if held.get(world).is_some_and(|it| it.fence == fence) {
            held.remove(world);
        }
    }

    pub async fn renew(&self) -> Result<(), StoreError> {
        let (asked_at, mut asked) = (Instant::now(), Vec::from_iter(self.held().values().map(|it| it.fence)));
        let mut standing = self.leases.renew(&asked).await?;
        asked.sort_unstable();
        standing.sort_unstable();
        self.held().retain(|_, tenure| {
            let stands = standing.binary_search(&tenure.fence).is_ok();
            if stands {
                tenure.confirmed_at = tenure.confirmed_at.max(asked_at);
            }
            stands || asked.binary_search(&tenure.fence).is_err()
        });
        *self.last_renewal.lock().unwrap_or_else(PoisonError::into_inner) = asked_at;
        Ok(())
    }

    /// Takes the world if it is free and `may_take`, or if its lease is still this replica's.
    pub async fn find(&self, world: &str, may_take: bool) -> Result<Holder, StoreError> {
        let _turn = self.taking.lock().await;
        // After an outage, a world that nobody else has taken need not be read again.
        if self.get(world).is_some() && self.fence_of(world).is_none() {
            self.renew().await?;
        }
        if let Some(fence) = self.use_for_a_call(world) {
            return Ok(Holder::This(fence));
        }
        match self.leases.holder(world).await? {
            Holder::Nobody if !may_take => return Ok(Holder::Nobody),
            Holder::Other(contact) => return Ok(Holder::Other(contact)),
            Holder::Nobody | Holder::This(_) => {}
        }
        let now = Instant::now();
        let Some(fence) = self.leases.take(world).await? else { return self.leases.holder(world).await };
        self.held().insert(world.to_owned(), Tenure { fence, last_used: now, confirmed_at: now });
        Ok(Holder::This(fence))
    }
}
