//! Where work runs: at once, in a task of its own, or on a worker thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::task::{Context, Poll, Waker};

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::task::{JoinError, JoinHandle};
use tonic::{Code, Status};

use super::errors::{busy, status};

/// The deepest JSON that is allowed takes about the default 2 MiB in a debug build.
pub const STACK_BYTES: usize = 16 << 20;
/// For what does not wait its turn, such as reading a revision.
const SPARE_THREADS: usize = 4;

/// Calls wait here and not in tokio's queue, so that one whose caller has gone leaves without running.
static WORKERS: LazyLock<Semaphore> = LazyLock::new(|| Semaphore::new(most_threads() - SPARE_THREADS));

/// Each keeps some MiB of heap for itself, and under load none is ever idle for long enough to end.
pub fn most_threads() -> usize {
    std::thread::available_parallelism().map_or(0, |cores| 4 * cores.get()).max(24)
}

/// The right to one thread.
pub struct Worker(Option<SemaphorePermit<'static>>);

impl Worker {
    pub async fn next_free() -> Self {
        Self(WORKERS.acquire().await.ok())
    }

    pub fn run<T: Send + 'static>(self, work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
        tokio::task::spawn_blocking(move || {
            let _permit = self.0;
            work()
        })
    }
}

/// Runs work that may take seconds at a low priority, so that it leaves the cores to calls that a frame waits for. It
/// needs a thread of its own, since a priority cannot be raised again. Only on Linux does a thread have its own.
pub fn at_leisure<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Status> {
    let lowered = || {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::nice(10);
        work()
    };
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, lowered);
        let outcome = thread.map_err(|error| busy(&format!("no thread can be started: {error}")))?.join();
        Ok(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

pub fn panicked(error: JoinError) -> Status {
    status(Code::Internal, "INTERNAL", error.to_string())
}

/// For work that may take a while. A panic there is one call's error.
pub async fn off_the_executor<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Status> + Send + 'static,
) -> Result<T, Status> {
    Worker::next_free().await.run(work).await.map_err(panicked)?
}

pub enum Started<T> {
    Done(T),
    Spawned(JoinHandle<T>),
}

/// As `tokio::spawn`, but the future runs here until it first has to wait. Most calls never do, and handing one to
/// another thread costs more than answering it.
pub fn start<T: Send + 'static>(future: impl Future<Output = T> + Send + 'static) -> Started<T> {
    let mut future = Box::pin(future);
    match catch_unwind(AssertUnwindSafe(|| future.as_mut().poll(&mut Context::from_waker(Waker::noop())))) {
        Ok(Poll::Ready(output)) => Started::Done(output),
        // The task polls it again, with a real waker.
        Ok(Poll::Pending) => Started::Spawned(tokio::spawn(future)),
        Err(panic) => Started::Spawned(tokio::spawn(async { std::panic::resume_unwind(panic) })),
    }
}

impl<T> Started<T> {
    pub async fn output(self) -> Result<T, Status> {
        match self {
            Self::Done(output) => Ok(output),
            Self::Spawned(task) => task.await.map_err(panicked),
        }
    }
}
