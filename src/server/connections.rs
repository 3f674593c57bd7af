//! How many connections are open, and how much memory their calls hold. A server with too many of either sheds load.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tonic::Status;

use super::errors::busy;

/// Of requests that are not yet answered, and replies that are not yet sent.
const MOST_BYTES: usize = 256 << 20;
/// One client that sends too much, or reads nothing, leaves room for the others.
const MOST_BYTES_A_CONNECTION: usize = MOST_BYTES / 2;
/// What a call counts for beside its messages.
const BYTES_A_CALL: usize = 16 << 10;
/// So many connections that have not yet made a call are taken to be about to.
const NEWCOMERS_SPARED: usize = 8;

pub struct Connections {
    most: usize,
    open: Mutex<BTreeMap<u64, Weak<Connection>>>,
    /// Counts connections and calls, to tell which came last.
    clock: AtomicU64,
    bytes: AtomicUsize,
    /// For streams of health and reflection, which no other limit counts.
    side_streams: Arc<Semaphore>,
}

pub struct Connection {
    all: Arc<Connections>,
    opened_at: u64,
    used_at: AtomicU64,
    /// 0 while it is idle.
    bytes: AtomicUsize,
    /// It came when all the others were busy, and is open only in case it is a probe.
    is_surplus: AtomicBool,
    eviction: Notify,
}

/// One call's part of the memory. Its connection is in use for as long as it lives.
pub struct Share {
    connection: Arc<Connection>,
    bytes: AtomicUsize,
    side_stream: OnceLock<OwnedSemaphorePermit>,
}

tokio::task_local! {
    /// That of the RPC which is being answered.
    pub static SHARE: Arc<Share>;
}

/// For a call whose turn has come. While it waited, replies that nobody reads may have taken the room for its own.
pub fn require_room_for_the_reply() -> Result<(), Status> {
    SHARE.try_with(|share| share.require_room()).unwrap_or(Ok(()))
}

impl Connections {
    pub fn new(most: usize) -> Arc<Self> {
        let side_streams = Arc::new(Semaphore::new(most.saturating_mul(2).min(Semaphore::MAX_PERMITS)));
        Arc::new(Self { most, open: Mutex::default(), clock: 0.into(), bytes: 0.into(), side_streams })
    }

    fn open(&self) -> MutexGuard<'_, BTreeMap<u64, Weak<Connection>>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count(&self) -> usize {
        self.open().len()
    }

    pub fn most(&self) -> usize {
        self.most
    }

    pub fn add(self: &Arc<Self>, is_surplus: bool) -> Arc<Connection> {
        let now = self.clock.fetch_add(1, Relaxed);
        let connection = Arc::new(Connection {
            all: self.clone(),
            opened_at: now,
            used_at: now.into(),
            bytes: 0.into(),
            is_surplus: is_surplus.into(),
            eviction: Notify::new(),
        });
        self.open().insert(now, Arc::downgrade(&connection));
        connection
    }

    /// Closes the one that has been idle longest, but first those that never made a call, unless they are few.
    /// False if there is none to close.
    pub fn close_an_idle_one(&self) -> bool {
        let mut idle: Vec<_> = self.open().values().filter_map(Weak::upgrade).collect();
        idle.retain(|connection| connection.bytes.load(Relaxed) == 0);
        let (silent, used): (Vec<_>, Vec<_>) = idle.iter().partition(|it| it.used_at.load(Relaxed) == it.opened_at);
        let candidates = if silent.len() > NEWCOMERS_SPARED { silent } else { used };
        let Some(connection) = candidates.into_iter().min_by_key(|it| it.used_at.load(Relaxed)) else { return false };
        self.open().remove(&connection.opened_at);
        connection.eviction.notify_one();
        true
    }
}

impl Connection {
    pub async fn evicted(&self) {
        self.eviction.notified().await;
    }

    pub fn begin_a_call(self: &Arc<Self>) -> Arc<Share> {
        self.used_at.store(self.all.clock.fetch_add(1, Relaxed), Relaxed);
        let share = Share { connection: self.clone(), bytes: 0.into(), side_stream: OnceLock::new() };
        share.resize(BYTES_A_CALL);
        Arc::new(share)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.all.open().remove(&self.opened_at);
    }
}

impl Share {
    /// Its own bytes do not count, so that any one call fits.
    pub fn require_room(&self) -> Result<(), Status> {
        let Connection { all, bytes, is_surplus, .. } = &*self.connection;
        if is_surplus.load(Relaxed) {
            if all.count() > all.most {
                let most = all.most;
                return Err(
                    busy(&format!("all {most} connections of --max-connections, or `ulimit -n`, are in use")).into()
                );
            }
            is_surplus.store(false, Relaxed);
        }
        for (held, most, whose) in
            [(bytes, MOST_BYTES_A_CONNECTION, "this connection"), (&all.bytes, MOST_BYTES, "this server")]
        {
            if held.load(Relaxed) - self.bytes.load(Relaxed) >= most {
                return Err(
                    busy(&format!("the calls under way on {whose} hold the limit of {} MiB", most >> 20)).into()
                );
            }
        }
        Ok(())
    }

    /// In place of the message that it held. One that is no larger than a call always fits.
    pub fn hold(&self, message_bytes: usize) -> Result<(), Status> {
        if message_bytes > BYTES_A_CALL {
            self.require_room()?;
        }
        self.hold_anyway(message_bytes);
        Ok(())
    }

    pub fn hold_anyway(&self, message_bytes: usize) {
        self.resize(BYTES_A_CALL + message_bytes);
    }

    pub fn become_a_side_stream(&self) -> Result<(), Status> {
        let too_many = |_| busy("there are twice as many streams of health and reflection as --max-connections");
        _ = self.side_stream.set(self.connection.all.side_streams.clone().try_acquire_owned().map_err(too_many)?);
        self.only_keep_the_connection();
        Ok(())
    }

    /// For a stream that has a limit of its own.
    pub fn only_keep_the_connection(&self) {
        self.resize(1);
    }

    fn resize(&self, bytes: usize) {
        let change = bytes.wrapping_sub(self.bytes.swap(bytes, Relaxed));
        self.connection.bytes.fetch_add(change, Relaxed);
        self.connection.all.bytes.fetch_add(change, Relaxed);
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.resize(0);
    }
}
