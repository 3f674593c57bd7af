//! The `townclock` command.

/// It asks for huge pages, which large worlds need, and frees what another thread allocated without a lock.
#[global_allocator]
static HEAP: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    townclock::run_command_line()
}
