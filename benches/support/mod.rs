//! A real server in another process, and a typed client for it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use tonic::transport::Channel;
use tonic::{Request, Status, Streaming};
use tonic_prost::ProstCodec;

#[allow(clippy::all, dead_code, missing_docs, reason = "generated")]
pub mod wire {
    include!(concat!(env!("OUT_DIR"), "/townclock.v1.rs"));
}

pub struct Server {
    pub process: Child,
    pub address: String,
}

impl Server {
    pub fn start(mut command: Command) -> Self {
        let mut process = command
            .env("TOWNCLOCK_LISTEN", "127.0.0.1:0")
            .env("TOWNCLOCK_LOG", "warn")
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { address: line.strip_prefix("listening on ").unwrap().trim().to_owned(), process }
    }

    /// A line of `/proc/PID/status`, such as `VmRSS`.
    #[allow(dead_code, reason = "not every benchmark weighs a server")]
    pub fn bytes(&self, line: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        status.split_once(&format!("{line}:")).unwrap().1.split_whitespace().next().unwrap().parse::<f64>().unwrap()
            * 1024.0
    }

    pub async fn connect(&self) -> Client {
        Client(Channel::from_shared(format!("http://{}", self.address)).unwrap().connect().await.unwrap())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Of a process, or of its children.
pub fn cpu_seconds(pid: u32, of_children: bool) -> f64 {
    let stats = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        // `self` is this process once more.
        .filter(|entry| !entry.path().is_symlink())
        .filter_map(|entry| std::fs::read_to_string(entry.path().join("stat")).ok());
    let ticks = stats.filter_map(|stat| {
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let owner = if of_children { fields[1] } else { stat.split(' ').next()? };
        (owner == pid.to_string()).then(|| fields[11].parse::<f64>().unwrap() + fields[12].parse::<f64>().unwrap())
    });
    ticks.sum::<f64>() / 100.0
}

/// `TOWNCLOCK_BINARY` names another build to measure.
pub fn townclock(arguments: &[&str]) -> Command {
    let mut command =
        Command::new(std::env::var_os("TOWNCLOCK_BINARY").unwrap_or(env!("CARGO_BIN_EXE_townclock").into()));
    command.args(arguments);
    command
}

#[derive(Clone)]
pub struct Client(Channel);

impl Client {
    async fn ready(&self) -> tonic::client::Grpc<Channel> {
        let mut grpc = tonic::client::Grpc::new(self.0.clone());
        grpc.ready().await.unwrap();
        grpc
    }

    /// `path` is such as `/townclock.v1.WorldService/Advance`.
    pub async fn call<R: prost::Message + Default + 'static>(
        &self,
        path: &'static str,
        request: impl prost::Message + 'static,
    ) -> Result<R, Status> {
        Ok(self
            .ready()
            .await
            .unary(Request::new(request), path.parse().unwrap(), ProstCodec::default())
            .await?
            .into_inner())
    }

    pub async fn create(&self, world_id: &str, time: i64) {
        let request = wire::CreateWorldRequest { world_id: world_id.to_owned(), time, ..Default::default() };
        self.call::<wire::CreateWorldResponse>("/townclock.v1.WorldService/CreateWorld", request).await.unwrap();
    }

    /// It is sent again for as long as its world is unavailable.
    pub async fn advance(&self, request: wire::AdvanceRequest) -> wire::AdvanceResponse {
        loop {
            match self.call("/townclock.v1.WorldService/Advance", request.clone()).await {
                Err(status) if status.code() == tonic::Code::Unavailable => {
                    tokio::time::sleep(std::time::Duration::from_millis(100)).await
                }
                reply => return reply.unwrap(),
            }
        }
    }

    #[allow(dead_code, reason = "not every benchmark streams")]
    pub async fn watch(&self, world_id: &str) -> Streaming<wire::WatchCommandsResponse> {
        let request = Request::new(wire::WatchCommandsRequest { world_id: world_id.to_owned(), ..Default::default() });
        let path = "/townclock.v1.WorldService/WatchCommands".parse().unwrap();
        self.ready().await.server_streaming(request, path, ProstCodec::default()).await.unwrap().into_inner()
    }
}

pub fn input(kind: wire::input::Kind) -> wire::Input {
    wire::Input { at: 0, kind: Some(kind) }
}

/// The value below which that share of them lies.
pub fn percentile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share) as usize]
}
