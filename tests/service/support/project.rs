//! A scratch folder with `seeds/` in it, and the binary run there.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, Row};
use tempfile::TempDir;

use super::Server;

pub struct Project(TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new(seeds: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        std::fs::create_dir(project.path("seeds")).unwrap();
        seeds.iter().for_each(|(name, text)| project.seed(name, text));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn seed(&self, name: &str, text: &str) {
        self.write(&format!("seeds/{name}"), text);
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_townclock"));
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("TOWNCLOCK_")) {
            command.env_remove(name);
        }
        command.args(arguments).current_dir(self.0.path()).env("NO_COLOR", "1");
        command
    }

    pub fn run_with(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.command(arguments))
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.run_with(&arguments.split(' ').collect::<Vec<_>>())
    }

    pub fn migrate(&self) -> Run {
        self.run("migrate --db town.db --seeds seeds")
    }

    pub fn issues(&self, path: &str) -> Vec<Value> {
        self.run(&format!("check {path} --format json")).json()["issues"].as_array().unwrap().clone()
    }

    /// Each problem as `code: message; hint`.
    pub fn said(&self, path: &str) -> Vec<String> {
        let said = |issue: &Value| {
            let [code, message, hint] = ["code", "message", "hint"].map(|key| issue[key].as_str().unwrap());
            format!("{code}: {message}; {hint}")
        };
        self.issues(path).iter().map(said).collect()
    }

    /// The id of an NPC's active block.
    pub fn active(&self, path: &str, npc: &str, time: &str) -> String {
        let run = self.run_with(&["resolve", path, "--npc", npc, "--time", time, "--format", "json"]).expect(0, "");
        run.json()["block"]["id"].as_str().unwrap_or("-").to_owned()
    }

    pub fn serve(&self) -> Server {
        Server::start(self.command(&["serve", "--db", "town.db", "--seeds", "seeds"]))
    }

    /// The sample town, in `town.db`.
    pub fn serve_demo(&self) -> Server {
        Server::start(self.command(&["serve", "--demo", "--db", "town.db"]))
    }

    /// Runs SQL on `town.db`, and gives the first column.
    pub fn sql(&self, sql: &'static str) -> Vec<String> {
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let options = SqliteConnectOptions::new().filename(self.path("town.db")).create_if_missing(true);
            let mut connection = options.connect().await.unwrap();
            let rows = sqlx::raw_sql(sql).fetch_all(&mut connection).await.unwrap();
            connection.close().await.unwrap();
            rows.iter().map(|row| row.get_unchecked(0)).collect()
        })
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    pub fn expect(self, code: i32, words: &str) -> Self {
        let says_so = self.stdout.contains(words) || self.stderr.contains(words);
        assert!(
            self.code == code && says_so,
            "wanted {code} and {words:?}, got {}:\n{}{}",
            self.code,
            self.stdout,
            self.stderr
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}
