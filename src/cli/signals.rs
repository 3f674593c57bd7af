//! Being told to stop.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::task::JoinHandle;
use waitpid_any::WaitHandle;

use crate::cli::Failure;

#[cfg(unix)]
const SIGXFSZ: i32 = 25;

/// The first process of a container ignores any signal that it has no handler for.
pub fn let_them_end_the_first_process() {
    const AS_IF_TERMINATED: i32 = 128 + 15;
    if let Some(Ok(signal)) = (std::process::id() == 1).then(stop_signal) {
        tokio::spawn(async {
            signal.await;
            std::process::exit(AS_IF_TERMINATED)
        });
    }
}

/// Hears a signal, or the end of the game's process, from the server's first moment on.
pub struct Stop {
    is_serving: Arc<AtomicBool>,
    heard: JoinHandle<()>,
}

impl Stop {
    pub fn on_a_signal_or_the_end_of(pid: Option<i32>) -> Result<Self, Failure> {
        let signal = stop_signal().map_err(|error| Failure::Other(format!("cannot watch for signals: {error}")))?;
        let (parent_ends, is_serving) = (end_of(pid)?, Arc::new(AtomicBool::new(false)));
        let has_begun = is_serving.clone();
        let heard = tokio::spawn(async move {
            tokio::select! {
                () = signal => {}
                () = parent_ends => {}
            }
            // Loading cannot be interrupted, and stores nothing until it commits.
            if !has_begun.load(Ordering::SeqCst) {
                tracing::info!("stopped while loading");
                std::process::exit(0);
            }
        });
        Ok(Self { is_serving, heard })
    }

    /// From this call on, the server is left to stop by itself once the result completes.
    pub fn cleanly(self) -> impl Future<Output = ()> {
        self.is_serving.store(true, Ordering::SeqCst);
        async { _ = self.heard.await }
    }
}

/// The handlers are in place once this returns.
#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    // A limit on file size is then a failed write, like a full disk, and not the end of the process.
    drop(signal(SignalKind::from_raw(SIGXFSZ))?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};
    // Another program can send a child only Ctrl+Break. After the last two, Windows waits some seconds for the exit.
    let (mut interrupt, mut request, mut close, mut shutdown) =
        (ctrl_c()?, ctrl_break()?, ctrl_close()?, ctrl_shutdown()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = request.recv() => {}
            _ = close.recv() => {}
            _ = shutdown.recv() => {}
        }
    })
}

/// Completes when that process ends. Without one it never does.
fn end_of(pid: Option<i32>) -> Result<impl Future<Output = ()>, Failure> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    if let Some(pid) = pid {
        let cannot = |error| Failure::Other(format!("--exit-with-pid {pid}: cannot watch that process: {error}"));
        let mut process = WaitHandle::open(pid).map_err(cannot)?;
        let wait = move || {
            // A signal to this process cuts the wait short.
            while process.wait().is_err_and(|error| error.kind() == std::io::ErrorKind::Interrupted) {}
            tracing::info!("process {pid} has ended");
            _ = sender.send(());
        };
        std::thread::Builder::new().spawn(wait).map_err(cannot)?;
    }
    Ok(async {
        if receiver.await.is_err() {
            std::future::pending::<()>().await;
        }
    })
}
