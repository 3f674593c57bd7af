//! The `townclock` command.

fn main() -> std::process::ExitCode {
    townclock::run_command_line()
}
