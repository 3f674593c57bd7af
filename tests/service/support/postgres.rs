//! A real PostgreSQL of one test's own, on loopback, with a password and TLS.

#![allow(dead_code, clippy::unwrap_used, reason = "the store's tests and a benchmark use parts of it")]

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub const PASSWORD: &str = "hush-hush";
/// PostgreSQL will not run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    folder: TempDir,
    port: u16,
}

/// Debian keeps the server's programs off the PATH.
fn program(name: &str) -> Command {
    let of_debian = std::fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .map(|version| version.unwrap().path().join("bin").join(name));
    let mut command = Command::new(of_debian.filter(|path| path.exists()).max().unwrap_or(name.into()));
    if rustix::process::geteuid().is_root() {
        command.uid(NOBODY).gid(NOBODY).env("HOME", "/nonexistent");
    }
    command.current_dir("/");
    command
}

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

impl Postgres {
    pub fn new() -> Self {
        let (folder, identity) =
            (TempDir::new().unwrap(), rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap());
        let owner = rustix::process::geteuid().is_root().then_some(NOBODY);
        std::os::unix::fs::chown(folder.path(), owner, owner).unwrap();
        for (name, text) in [
            ("password", PASSWORD.to_owned()),
            ("cert.pem", identity.cert.pem()),
            ("key.pem", identity.signing_key.serialize_pem()),
        ] {
            let path = folder.path().join(name);
            std::fs::write(&path, text).unwrap();
            std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
            std::os::unix::fs::chown(path, owner, owner).unwrap();
        }
        // Below the ports that the system hands out, so that nobody takes it while the database is away.
        static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
        let ports = std::iter::repeat_with(|| {
            (20_000 + (std::process::id() * 50 + NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)) % 10_000)
                as u16
        });
        let port = ports.take(10_000).find(|port| std::net::TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap();
        let postgres = Self { folder, port };
        let flags =
            ["--username=town", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync", "--pwfile"];
        run(program("initdb").args(flags).args([postgres.path("password"), postgres.path("data")]));
        postgres.start();
        postgres
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn url(&self) -> String {
        format!(
            "postgres://town:{PASSWORD}@localhost:{}/postgres?sslmode=verify-full&sslrootcert={}",
            self.port,
            self.path("cert.pem").display()
        )
    }

    fn control(&self) -> Command {
        let mut command = program("pg_ctl");
        command.arg("--pgdata").arg(self.path("data"));
        command
    }

    pub fn start(&self) {
        let options = format!(
            "-p {} -h 127.0.0.1 -k '' -c ssl=on -c ssl_cert_file=../cert.pem -c ssl_key_file=../key.pem",
            self.port
        );
        run(self.control().args(["start", "--options", &options, "--log"]).arg(self.path("log")));
    }

    /// With no checkpoint, so the next start has to recover.
    pub fn crash(&self) {
        run(self.control().args(["stop", "--mode=immediate"]));
    }

    /// Gives the rows, a line each.
    pub fn sql(&self, sql: &str) -> String {
        run(program("psql").args(["--no-psqlrc", "--no-align", "--tuples-only", "--command", sql, &self.url()]))
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        _ = self.control().args(["stop", "--mode=immediate"]).output();
    }
}
