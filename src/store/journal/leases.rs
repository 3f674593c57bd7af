//! Which replica may write which world. Only the database's clock ends a lease.

use std::time::Duration;

use tokio::sync::Mutex;

use super::Journal;
use crate::store::link::Link;
use crate::store::link::Value::{Bytes, Int, Ints, Text};
use crate::store::{Database, Fault, StoreError};
use crate::world::SAVE_FORMAT;

/// How to reach a replica.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Contact {
    pub address: String,
    /// The SHA-256 of its certificate. Empty if it speaks in the clear.
    pub certificate: Vec<u8>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Holder {
    /// With the fence.
    This(i64),
    Other(Contact),
    /// Its lease is over, or it has none.
    Nobody,
}

pub struct Leases {
    database: Database,
    replica: i64,
    contact: Contact,
    pub term: Duration,
    link: Mutex<Link>,
    /// However many calls are looking for their worlds, renewals do not wait.
    renewing: Mutex<Link>,
}

impl Journal {
    /// None unless it is shared.
    pub fn leases(&self, contact: Contact, term: Duration) -> Result<Option<Leases>, StoreError> {
        const PATIENCE_SECONDS: u64 = 3;
        let Database::Postgres(url) = &self.database else { return Ok(None) };
        let link = || self.named(url.link("townclock", PATIENCE_SECONDS).map(Mutex::new));
        Ok(Some(Leases {
            database: self.database.clone(),
            replica: self.replica,
            contact,
            term,
            link: link()?,
            renewing: link()?,
        }))
    }
}

impl Leases {
    fn named<T>(&self, result: Result<T, Fault>) -> Result<T, StoreError> {
        result.map_err(|fault| fault.in_database(&self.database))
    }

    fn term(&self) -> crate::store::link::Value<'static> {
        Int(self.term.as_millis() as i64)
    }

    pub async fn holder(&self, world: &str) -> Result<Holder, StoreError> {
        let sql =
            "SELECT owner, fence, address, certificate FROM leases WHERE world = $1 AND expires_at > clock_timestamp()";
        let row = self
            .named(async { self.link.lock().await.db()?.rows::<(i64, _, _, _)>(sql, &[Text(world)]).await }.await)?
            .pop();
        Ok(row.map_or(Holder::Nobody, |(owner, fence, address, certificate)| {
            if owner == self.replica { Holder::This(fence) } else { Holder::Other(Contact { address, certificate }) }
        }))
    }

    /// Gives a new fence, unless another replica's lease is running. It waits for any commit under the old fence to end, and
    /// no later one can succeed.
    pub async fn take(&self, world: &str) -> Result<Option<i64>, StoreError> {
        // An owner that froze during a long upload would keep the fence locked for as long as that upload was allowed.
        let end_its_commits = "SELECT pg_terminate_backend(pid) FROM leases AS it, pg_locks \
            WHERE world = $1 AND NOT EXISTS (SELECT FROM leases WHERE owner = it.owner AND expires_at > clock_timestamp()) \
            AND locktype = 'advisory' AND (classid::bigint << 32 | objid::bigint) = owner AND owner <> $2 \
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
        // A role that may not do it has to wait.
        _ = async { self.link.lock().await.db()?.run(end_its_commits, &[Text(world), Int(self.replica)]).await }.await;
        let sql = "INSERT INTO leases VALUES ($1, nextval('fences'), $2, $3, $4, clock_timestamp() + $5 * interval '1 ms', $6) \
            ON CONFLICT (world) DO UPDATE SET fence = excluded.fence, owner = excluded.owner, address = excluded.address, \
                certificate = excluded.certificate, expires_at = excluded.expires_at, format = excluded.format \
            WHERE leases.expires_at <= clock_timestamp() OR leases.owner = excluded.owner RETURNING fence";
        let values = [
            Text(world),
            Int(self.replica),
            Text(&self.contact.address),
            Bytes(&self.contact.certificate),
            self.term(),
            Int(SAVE_FORMAT.into()),
        ];
        Ok(self.named(async { self.link.lock().await.db()?.column(sql, &values).await }.await)?.pop())
    }

    /// Gives those that still stand. One that ran out does too, if nobody took it: the world is then as it was left.
    pub async fn renew(&self, fences: &[i64]) -> Result<Vec<i64>, StoreError> {
        let sql = "UPDATE leases SET expires_at = clock_timestamp() + $3 * interval '1 ms' WHERE fence = ANY($1) AND owner = $2 RETURNING fence";
        self.named(
            async {
                self.renewing.lock().await.db()?.column(sql, &[Ints(fences), Int(self.replica), self.term()]).await
            }
            .await,
        )
    }

    pub async fn release(&self, fence: i64) -> Result<(), StoreError> {
        let sql = "DELETE FROM leases WHERE fence = $1 AND owner = $2";
        self.named(
            async { self.link.lock().await.db()?.run(sql, &[Int(fence), Int(self.replica)]).await.map(drop) }.await,
        )
    }

    /// Those that dead replicas left, for worlds that nobody has asked for since.
    pub async fn clear_away_old_ones(&self) -> Result<(), StoreError> {
        let sql = "DELETE FROM leases WHERE expires_at < clock_timestamp() - interval '1 hour'";
        self.named(async { self.link.lock().await.db()?.run(sql, &[]).await.map(drop) }.await)
    }

    pub async fn close(&self) {
        for link in [&self.link, &self.renewing] {
            link.lock().await.close().await;
        }
    }
}
