//! The services' messages as JSON: the contract of each, the ways to spell one, and recordings of them.

mod recording;
mod spelling;

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};
use prost_reflect::{DescriptorPool, MessageDescriptor, MethodDescriptor};
use serde_json::Value;

pub use recording::{Call, Outcome, Recorder, START_OF_A_LINE};

use crate::check::{self, Contract, SCHEMA_ENDING, SCHEMAS, Schemas};
use crate::problem::{Problem, nearest, quoted};

pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

static PROTOS: LazyLock<DescriptorPool> = LazyLock::new(|| {
    #[expect(clippy::expect_used, reason = "the build wrote them, and every test of a server reads them")]
    DescriptorPool::decode(DESCRIPTORS).expect("the descriptors are whole")
});

static RPC_SCHEMAS: LazyLock<Schemas> = LazyLock::new(|| {
    static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/contracts/rpc");
    let named = FOLDER.files().map(|file| (file.path().to_str(), file.contents_utf8()));
    Schemas::new(named.filter_map(|(name, text)| name?.strip_suffix(SCHEMA_ENDING).zip(text)))
});

const RECORDING: &str = "recording";
const FILES: [&str; 3] = ["content", "scenario", "baseline"];
/// The messages that also have a schema at the top of `contracts/`.
const SHORT_NAMES: [(&str, &str); 5] = [
    ("request", "ResolveActivityRequest"),
    ("result", "ResolveActivityResponse"),
    ("command", "Command"),
    ("step", "Step"),
    ("timeline", "GetTimelineResponse"),
];

/// A kind of JSON that has a contract.
#[derive(Clone)]
pub struct Payload {
    contract: &'static Contract,
    form: Form,
}

#[derive(Clone)]
enum Form {
    /// It has one spelling.
    File,
    Message(MessageDescriptor),
    LineOfARecording,
}

impl Payload {
    /// The error says which names there are.
    pub fn named(name: &str) -> Result<Self, String> {
        let short = SHORT_NAMES.iter().find(|(short, _)| *short == name);
        let message = PROTOS.get_message_by_name(&format!("townclock.v1.{}", short.map_or(name, |(_, long)| long)));
        let (schemas, form) = match message {
            Some(message) if short.is_some() => (&SCHEMAS, Form::Message(message)),
            Some(message) => (&RPC_SCHEMAS, Form::Message(message)),
            None if name == RECORDING => (&RPC_SCHEMAS, Form::LineOfARecording),
            None => (&SCHEMAS, Form::File),
        };
        schemas.contract(name).map(|contract| Self { contract, form }).ok_or_else(|| unknown(name))
    }

    pub fn is_a_recording(&self) -> bool {
        matches!(self.form, Form::LineOfARecording)
    }

    /// What is wrong with one, however it is spelt.
    pub fn problems(&self, json: Value) -> Vec<Problem> {
        match &self.form {
            Form::File => check::against(self.contract, json),
            Form::Message(message) => check::against(self.contract, spelling::canonical(json, message)),
            Form::LineOfARecording => recording::problems(json, self.contract),
        }
    }
}

fn unknown(name: &str) -> String {
    let words = || FILES.into_iter().chain([RECORDING]).chain(SHORT_NAMES.map(|(short, _)| short));
    let messages: Vec<_> = PROTOS.all_messages().filter(|it| !it.is_map_entry()).collect();
    let guess = match find_rpc(name) {
        Some(rpc) => Some(format!("`{}` or `{}`", rpc.input().name(), rpc.output().name())),
        None => nearest(name, words().chain(messages.iter().map(MessageDescriptor::name))).map(quoted),
    };
    format!(
        "there is no contract {}; {}name a message, such as `AdvanceResponse`, or one of {}",
        quoted(name),
        guess.map(|guess| format!("did you mean {guess}? Or ")).unwrap_or_default(),
        crate::problem::listed(words())
    )
}

/// What is wrong with a message that is in its canonical spelling.
pub fn breaches(message: &MessageDescriptor, json: Value) -> Vec<Problem> {
    RPC_SCHEMAS.contract(message.name()).map(|contract| check::against(contract, json)).unwrap_or_default()
}

/// One of our own RPCs: `Advance`, `WorldService/Advance`, or with the package too, as in a path.
pub fn find_rpc(name: &str) -> Option<MethodDescriptor> {
    let (service, method) = name.trim_start_matches('/').split_once('/').unwrap_or(("", name));
    let mut services = PROTOS.services().filter(|it| ["", it.name(), it.full_name()].contains(&service));
    services.find_map(|service| service.methods().find(|rpc| rpc.name() == method))
}
