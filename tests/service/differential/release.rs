//! Finds or builds the release's binary. It uses only `std`, so that a benchmark can include this file.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

pub const COMMIT: &str = "3f50ec7";

/// The binary that `TOWNCLOCK_RELEASE` names, or else the one under `target/releases/`, which is built if need be.
pub fn binary() -> io::Result<PathBuf> {
    if let Some(named) = env::var_os("TOWNCLOCK_RELEASE") {
        return std::path::absolute(named);
    }
    let folder = source()?;
    let binary = folder.join(format!("target/release/townclock{}", env::consts::EXE_SUFFIX));
    if !binary.exists() {
        let build = ["build", "--release", "--locked", "--target-dir", "target"];
        run(Command::new(env!("CARGO")).args(build).current_dir(&folder))?;
    }
    Ok(binary)
}

/// The folder under `target/releases/` that has the release's files, which are taken from git if need be.
pub fn source() -> io::Result<PathBuf> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    let target = repository.join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()));
    let folder = target.join("releases").join(COMMIT);
    if !folder.join("Cargo.toml").exists() {
        fs::create_dir_all(&folder)?;
        let archive = folder.join("source.tar");
        run(Command::new("git").args(["archive", COMMIT, "--output"]).arg(&archive).current_dir(repository))?;
        run(Command::new("tar").args(["-xf", "source.tar"]).current_dir(&folder))?;
    }
    Ok(folder)
}

fn run(command: &mut Command) -> io::Result<()> {
    let status = command.status()?;
    if status.success() { Ok(()) } else { Err(io::Error::other(format!("{command:?} ended with {status}"))) }
}
