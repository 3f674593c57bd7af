//! The memory and the cores that this process can have.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::project::Workers;

/// This process, with its memory as it is now.
pub fn refresh(system: &mut System) -> Option<&Process> {
    let id = Pid::from_u32(std::process::id());
    let memory_alone = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, memory_alone);
    system.process(id)
}

/// The least of the machine's memory, its container's, and half of `ulimit -v`, since address space runs out first.
pub fn memory() -> u64 {
    static BYTES: LazyLock<u64> = LazyLock::new(|| System::new().map_or(u64::MAX, least_limit));
    *BYTES
}

/// What this process does not hold of that yet.
pub fn free_memory() -> u64 {
    let resident = System::new().ok().and_then(|mut system| Some(refresh(&mut system)?.memory()));
    memory().saturating_sub(resident.unwrap_or(0))
}

/// This thread works too, so it does not matter if no other can be started.
pub const EVERY_CORE: Workers = Workers(|count, job| {
    const FEWEST_JOBS_FOR_A_THREAD: usize = 8;
    let next = AtomicUsize::new(0);
    let work =
        || std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|it| *it < count).for_each(job);
    std::thread::scope(|scope| {
        for _ in 1..std::thread::available_parallelism().map_or(1, usize::from).min(count / FEWEST_JOBS_FOR_A_THREAD) {
            _ = std::thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
});

/// By default mimalloc waits a second. What a load keeps then lands on pages that it has dirtied, and holds them all.
pub fn give_back_memory_promptly() {
    /// `mi_option_purge_delay`, which the bindings do not name.
    const PURGE_DELAY: libmimalloc_sys::mi_option_t = 15;
    const MILLISECONDS: std::ffi::c_long = 10;
    // SAFETY: it is called before any other thread runs.
    #[allow(unsafe_code)]
    unsafe {
        libmimalloc_sys::mi_option_set_default(PURGE_DELAY, MILLISECONDS);
    }
}

/// mimalloc keeps what was freed for good while nothing is allocated.
pub fn give_back_freed_memory() {
    // SAFETY: any thread may call it at any time, and it touches no block that is in use.
    #[allow(unsafe_code)]
    unsafe {
        libmimalloc_sys::mi_collect(true);
    }
    // SQLite allocates from the C library.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: the same holds.
    unsafe {
        libc::malloc_trim(0);
    }
}

fn least_limit(mut system: System) -> u64 {
    system.refresh_memory();
    let of_the_container = refresh(&mut system).and_then(|process| process.cgroup_limits()).or(system.cgroup_limits());
    #[cfg(unix)]
    let addresses = rlimit::Resource::AS.get().ok().map(|(soft, _)| soft / 2);
    #[cfg(not(unix))]
    let addresses = None;
    let limits = [Some(system.total_memory()), of_the_container.map(|it| it.total_memory), addresses];
    limits.into_iter().flatten().filter(|bytes| *bytes > 0).min().unwrap_or(u64::MAX)
}
