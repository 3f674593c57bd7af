//! `townclock completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Failure, output};

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell to print them for
    shell: Shell,
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut super::Arguments::command(), "townclock", &mut script);
    output::to_stdout(&String::from_utf8_lossy(&script))
}
