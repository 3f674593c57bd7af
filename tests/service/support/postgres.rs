//! A real PostgreSQL of one test's own, on loopback, with a password and TLS.

#![allow(dead_code, clippy::unwrap_used, reason = "the store's tests and a benchmark use parts of it")]

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use tempfile::TempDir;

pub const PASSWORD: &str = "hush-hush";
/// PostgreSQL will not run as root.
const NOBODY: u32 = 65534;

pub struct Postgres {
    folder: TempDir,
    pub port: u16,
}

/// A process that ends with this.
pub struct Guest(Child);

impl Drop for Guest {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Pooler(u16, Guest);

impl Pooler {
    pub fn url(&self) -> String {
        format!("postgres://town:{PASSWORD}@127.0.0.1:{}/postgres", self.0)
    }
}

/// Below the ports that the system hands out, so that nobody takes it while the database is away.
fn free_port() -> u16 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let next = || (20_000 + (std::process::id() * 50 + NEXT.fetch_add(1, Ordering::Relaxed)) % 10_000) as u16;
    std::iter::repeat_with(next).take(10_000).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

fn wait_until(mut is_so: impl FnMut() -> bool) {
    assert!((0..3000).inspect(|_| std::thread::sleep(Duration::from_millis(20))).any(|_| is_so()));
}

/// Debian keeps the server's programs off the PATH.
fn program(name: &str) -> Command {
    let of_debian = std::fs::read_dir("/usr/lib/postgresql")
        .into_iter()
        .flatten()
        .map(|version| version.unwrap().path().join("bin").join(name))
        .chain([PathBuf::from("/usr/sbin").join(name)]);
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
        let postgres = Self { folder, port: free_port() };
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
        self.url_at(self.port)
    }

    pub fn url_at(&self, port: u16) -> String {
        format!(
            "postgres://town:{PASSWORD}@localhost:{port}/postgres?sslmode=verify-full&sslrootcert={}",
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
        run(self.psql(&self.url()).args(["--command", sql]))
    }

    /// As plain statements, which `sql` can run.
    pub fn dump(&self) -> String {
        let dump = run(program("pg_dump").args(["--inserts", "--no-owner", "--dbname", &self.url()]));
        let statements = dump.lines().filter(|line| !line.is_empty() && !line.starts_with(['-', '\\']));
        statements.flat_map(|line| [line, "\n"]).collect()
    }

    pub fn psql(&self, url: &str) -> Command {
        let mut command = program("psql");
        command.args(["--no-psqlrc", "--no-align", "--tuples-only", "--dbname", url]);
        command
    }

    /// Holds a table against everyone until the result is dropped.
    pub fn lock(&self, table: &str) -> Guest {
        let arguments = ["--quiet", "--command", &format!("BEGIN; LOCK {table}"), "--file", "-"];
        let psql = Guest(self.psql(&self.url()).args(arguments).stdin(Stdio::piped()).spawn().unwrap());
        let held = format!(
            "SELECT granted FROM pg_locks WHERE relation = '{table}'::regclass AND mode = 'AccessExclusiveLock'"
        );
        wait_until(|| self.sql(&held) == "t");
        psql
    }

    pub fn restart_with(&self, file: &str, text: &str) {
        std::fs::write(self.path(file), text).unwrap();
        self.crash();
        self.start();
    }

    /// With its default settings, but that it keeps no prepared statements, which newer versions would.
    pub fn pgbouncer(&self, mode: &str) -> Pooler {
        let (port, users, settings) = (free_port(), self.path("users.txt"), self.path("pgbouncer.ini"));
        let is_newer = run(program("pgbouncer").arg("--version")).as_str() >= "PgBouncer 1.21";
        let text = format!(
            "[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
             unix_socket_dir =\nauth_type = scram-sha-256\nauth_file = {}\npool_mode = {mode}\n{}",
            self.port,
            users.display(),
            if is_newer { "max_prepared_statements = 0" } else { "" }
        );
        std::fs::write(users, format!("\"town\" \"{PASSWORD}\"")).and(std::fs::write(&settings, text)).unwrap();
        let process = Guest(program("pgbouncer").arg("--quiet").arg(settings).spawn().unwrap());
        wait_until(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
        Pooler(port, process)
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        _ = self.control().args(["stop", "--mode=immediate"]).output();
    }
}
