//! A real server in another process, and a gRPC client that knows only the descriptors.

use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{
    DescriptorPool, DynamicMessage, MessageDescriptor, MethodDescriptor, ReflectMessage, SerializeOptions,
};
use serde_json::Value;
use tokio::runtime::Runtime;
use tonic::client::Grpc;
use tonic::codec::{Codec, CompressionEncoding, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::Channel;
use tonic::{Request, Status, Streaming};

use super::breaches;

pub const SMALL_WINDOW: usize = 65_535;

pub fn descriptors() -> &'static DescriptorPool {
    static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
        DescriptorPool::decode(&include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"))[..]).unwrap()
    });
    &POOL
}

pub fn rpcs() -> impl Iterator<Item = MethodDescriptor> {
    descriptors().services().flat_map(|service| service.methods().collect::<Vec<_>>())
}

pub struct Server {
    pub address: String,
    pub stdout: BufReader<ChildStdout>,
    pub channel: Channel,
    pub runtime: Runtime,
    /// Sent with every call.
    pub token: Option<String>,
    process: Process,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Server {
    pub fn start(mut command: Command) -> Self {
        command.env("TOWNCLOCK_LISTEN", "127.0.0.1:0").env("TOWNCLOCK_LOG", "off").stdout(Stdio::piped());
        if !command.get_envs().any(|(name, value)| name == "TOWNCLOCK_VERIFY_CONTRACTS" && value.is_some()) {
            command.env("TOWNCLOCK_VERIFY_CONTRACTS", "true");
        }
        let mut process = Process(command.spawn().unwrap());
        let mut stdout = BufReader::new(process.0.stdout.take().unwrap());
        let mut line = String::new();
        stdout.read_line(&mut line).unwrap();
        let address = line.strip_prefix("listening on ").unwrap().trim().to_owned();
        let runtime = Runtime::new().unwrap();
        let channel =
            runtime.block_on(async { Channel::from_shared(format!("http://{address}")).unwrap().connect_lazy() });
        Self { address, stdout, channel, runtime, token: None, process }
    }

    /// A call that takes longer then fails.
    pub fn with_a_timeout(mut self, limit: std::time::Duration) -> Self {
        let endpoint = Channel::from_shared(format!("http://{}", self.address)).unwrap().timeout(limit);
        self.channel = self.runtime.block_on(async { endpoint.connect_lazy() });
        self
    }

    /// A reply that is not read then stays with the server, but for its first bytes.
    pub fn connect_with_a_small_window(&self) -> Channel {
        let endpoint = Channel::from_shared(format!("http://{}", self.address)).unwrap();
        let endpoint = endpoint.initial_stream_window_size(SMALL_WINDOW as u32).initial_connection_window_size(1 << 30);
        self.runtime.block_on(endpoint.connect()).unwrap()
    }

    pub fn call_with_gzip(&self, method: &str, request: Value) -> Result<Value, Status> {
        let grpc = Grpc::new(self.channel.clone()).send_compressed(CompressionEncoding::Gzip);
        let reply = self.runtime.block_on(send(grpc, prepared(method, request, None)))?;
        Ok(serde_json::to_value(reply).unwrap())
    }

    /// Sends SIGTERM, and gives the exit code.
    #[cfg(unix)]
    pub fn terminate(&mut self) -> Option<i32> {
        Command::new("sh").args(["-c", &format!("kill -TERM {}", self.process.0.id())]).status().unwrap();
        self.wait()
    }

    /// Gives the exit code.
    pub fn wait(&mut self) -> Option<i32> {
        self.process.0.wait().unwrap().code()
    }

    pub fn id(&self) -> u32 {
        self.process.0.id()
    }

    #[cfg(unix)]
    pub fn pid(&self) -> rustix::process::Pid {
        rustix::process::Pid::from_child(&self.process.0)
    }

    /// Like a full disk, it makes every write to a file fail.
    #[cfg(target_os = "linux")]
    pub fn set_disk_full(&self, is_full: bool) {
        use rustix::process::{Resource, Rlimit, prlimit};
        prlimit(Some(self.pid()), Resource::Fsize, Rlimit { current: is_full.then_some(0), maximum: None }).unwrap();
    }

    pub fn resolve(&self, request: Value) -> Value {
        assert_eq!(breaches("request", &request), [""; 0]);
        self.call("ResolveActivity", request).unwrap()
    }

    /// Gives a function that waits for the stream's next message.
    pub fn stream(&self, method: &str, request: Value) -> Result<impl FnMut() -> Result<Value, Status>, Status> {
        let call = prepared(method, request, self.token.as_deref());
        let mut stream = self.runtime.block_on(begin(Grpc::new(self.channel.clone()), call))?;
        Ok(move || Ok(serde_json::to_value(self.runtime.block_on(stream.message())?.unwrap()).unwrap()))
    }

    /// The server holds a reply to its contract as it writes it. Here it is held with its default fields written too,
    /// and so is a request of which the server refused no part.
    pub fn call(&self, method: &str, request: Value) -> Result<Value, Status> {
        let call = prepared(method, request, self.token.as_deref());
        let asked = call.0.get_ref().clone();
        let reply = self.runtime.block_on(send(Grpc::new(self.channel.clone()), call))?;
        let terse = serde_json::to_value(&reply).unwrap();
        let entries = || ["results", "responses"].into_iter().filter_map(|key| terse[key].as_array()).flatten();
        let is_refused = |it: &Value| {
            it["error"].is_string()
                || it["status"] == "ACTIVITY_STATUS_INVALID"
                || it.get("outcome").is_some_and(|outcome| outcome != "INPUT_OUTCOME_APPLIED")
        };
        assert_within_contract(&reply);
        if !entries().any(is_refused) {
            assert_within_contract(&asked);
        }
        Ok(terse)
    }
}

type Call = (Request<DynamicMessage>, PathAndQuery, Dynamic);

async fn send(mut grpc: Grpc<Channel>, (request, path, codec): Call) -> Result<DynamicMessage, Status> {
    grpc.ready().await.unwrap();
    Ok(grpc.unary(request, path, codec).await?.into_inner())
}

async fn begin(mut grpc: Grpc<Channel>, (request, path, codec): Call) -> Result<Streaming<DynamicMessage>, Status> {
    grpc.ready().await.unwrap();
    Ok(grpc.server_streaming(request, path, codec).await?.into_inner())
}

/// A call that can be dropped, or run beside others.
pub async fn unary(channel: Channel, method: &str, request: Value) -> Result<Value, Status> {
    Ok(serde_json::to_value(send(Grpc::new(channel), prepared(method, request, None)).await?).unwrap())
}

/// Makes any call, and reads no more of its reply than the head.
pub async fn open(channel: Channel, method: &str, request: Value) -> Result<Streaming<DynamicMessage>, Status> {
    begin(Grpc::new(channel), prepared(method, request, None)).await
}

fn assert_within_contract(message: &DynamicMessage) {
    let options = SerializeOptions::new().skip_default_fields(false);
    let json = message.serialize_with_options(serde_json::value::Serializer, &options).unwrap();
    let kind = message.descriptor();
    let short_name = match kind.name() {
        "ResolveActivityResponse" => Some("result".to_owned()),
        "GetTimelineResponse" => Some("timeline".to_owned()),
        _ => None,
    };
    for contract in short_name.into_iter().chain([format!("rpc/{}", kind.name())]) {
        assert_eq!(breaches(&contract, &json), [""; 0], "{contract}");
    }
}

fn prepared(method: &str, request: Value, token: Option<&str>) -> Call {
    let rpc = rpcs().find(|rpc| rpc.name() == method).unwrap();
    let path = format!("/{}/{method}", rpc.parent_service().full_name()).parse().unwrap();
    let mut request = Request::new(DynamicMessage::deserialize(rpc.input(), request).unwrap());
    token
        .into_iter()
        .for_each(|it| _ = request.metadata_mut().insert("authorization", format!("Bearer {it}").parse().unwrap()));
    (request, path, Dynamic(rpc.output()))
}

#[derive(Clone)]
struct Dynamic(MessageDescriptor);

impl Codec for Dynamic {
    type Encode = DynamicMessage;
    type Decode = DynamicMessage;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        self.clone()
    }

    fn decoder(&mut self) -> Self {
        self.clone()
    }
}

impl Encoder for Dynamic {
    type Item = DynamicMessage;
    type Error = Status;

    fn encode(&mut self, message: DynamicMessage, buffer: &mut EncodeBuf) -> Result<(), Status> {
        message.encode(buffer).map_err(|error| Status::internal(error.to_string()))
    }
}

impl Decoder for Dynamic {
    type Item = DynamicMessage;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf) -> Result<Option<DynamicMessage>, Status> {
        Ok(Some(DynamicMessage::decode(self.0.clone(), buffer).unwrap()))
    }
}
