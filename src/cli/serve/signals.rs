//! Being told to stop.

use waitpid_any::WaitHandle;

use crate::cli::Failure;

#[cfg(unix)]
const SIGXFSZ: i32 = 25;

/// The handlers are in place once this returns, so a signal just after `listening on` is not fatal.
#[cfg(unix)]
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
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
pub fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

/// Completes when that process ends. Without one it never does.
pub fn end_of(pid: Option<i32>) -> Result<impl Future<Output = ()>, Failure> {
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
