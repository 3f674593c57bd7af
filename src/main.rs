//! The `townclock` command.

mod heap;

#[global_allocator]
static HEAP: heap::Heap = heap::Heap;

fn main() -> std::process::ExitCode {
    townclock::run_command_line()
}
