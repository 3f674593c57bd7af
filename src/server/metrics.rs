//! `/metrics`. No label comes from a request, so the number of series is bounded.

use std::sync::Arc;
use std::time::Instant;

use prometheus_client::encoding::text::{encode_eof, encode_registry};
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::Registry;
use rustc_hash::FxHashMap;
use tonic::Code;

use super::connections::Connections;
use super::worlds::Host;

const PREFIX: &str = "townclock";
#[rustfmt::skip]
const CODES: [&str; 17] = [
    "OK", "CANCELLED", "UNKNOWN", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED", "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION", "ABORTED", "OUT_OF_RANGE", "UNIMPLEMENTED", "INTERNAL", "UNAVAILABLE",
    "DATA_LOSS", "UNAUTHENTICATED",
];

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Protocol {
    Grpc,
    GrpcWeb,
    Json,
}

type Calls = Family<[(&'static str, Label); 3], Counter>;
type Label = &'static str;

fn labels(method: Label, protocol: Protocol, code: Code) -> [(Label, Label); 3] {
    [("method", method), ("protocol", protocol.into()), ("code", CODES[code as usize])]
}

/// The figures of one RPC.
pub struct Meter {
    method: Label,
    calls: Calls,
    /// The usual one of `calls`, which then needs no look-up.
    successes_over_grpc: Counter,
    seconds: Histogram,
}

impl Meter {
    pub fn note(&self, protocol: Protocol, code: Code, began: Instant) {
        match (protocol, code) {
            (Protocol::Grpc, Code::Ok) => self.successes_over_grpc.inc(),
            _ => self.calls.get_or_create(&labels(self.method, protocol, code)).inc(),
        };
        self.seconds.observe(began.elapsed().as_secs_f64());
    }
}

pub struct Metrics {
    registry: Registry,
    by_path: FxHashMap<String, Meter>,
    other: Meter,
    pub passed_on: Counter,
    connections: Arc<Connections>,
}

impl Metrics {
    pub const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

    pub fn new<'a>(paths: impl Iterator<Item = &'a str>, connections: Arc<Connections>) -> Self {
        let calls = Calls::default();
        let seconds: Family<[(Label, Label); 1], Histogram> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.000_25, 4.0, 9)));
        let mut registry = Registry::with_prefix(PREFIX);
        registry.register("build", "The release", Info::new([("version", env!("CARGO_PKG_VERSION"))]));
        registry.register("calls", "RPCs answered", calls.clone());
        registry.register("call_seconds", "The time until an RPC's reply began", seconds.clone());
        let passed_on = Counter::default();
        registry.register(
            "calls_passed_on",
            "Tries at passing a call to the replica that holds its world",
            passed_on.clone(),
        );
        let meter = |method| Meter {
            method,
            calls: calls.clone(),
            successes_over_grpc: calls.get_or_create_owned(&labels(method, Protocol::Grpc, Code::Ok)),
            seconds: seconds.get_or_create_owned(&[("method", method)]),
        };
        // The names are few, and needed for as long as the process lives.
        let name = |path: &str| &*path.rsplit('/').next().unwrap_or_default().to_owned().leak();
        Self {
            by_path: paths.map(|path| (path.to_owned(), meter(name(path)))).collect(),
            other: meter("other"),
            passed_on,
            connections,
            registry,
        }
    }

    pub fn meter(&self, path: &str) -> &Meter {
        self.by_path.get(path).unwrap_or(&self.other)
    }

    pub fn render(&self, host: &Host) -> String {
        let (mut now, newest, load) = (Registry::with_prefix(PREFIX), host.revisions.newest(), host.load());
        for (name, help, value) in [
            ("worlds", "Worlds that this server holds", load.worlds as i64),
            ("streams", "Open command streams", load.streams as i64),
            ("connections", "Open connections", self.connections.count() as i64),
            ("memory_bytes", "Resident memory", host.memory.resident() as i64),
            ("memory_limit_bytes", "What --max-memory-mib allows", host.memory.ceiling.try_into().unwrap_or(i64::MAX)),
            ("content_revision", "The newest content revision", newest.number),
            ("content_npcs", "NPCs in the newest content", newest.town.content.npcs.rows.len() as i64),
            (
                "content_refused",
                "1 while the watched seeds cannot be applied",
                host.revisions.findings().is_some_and(|it| it.refusal.is_some()).into(),
            ),
        ] {
            now.register(name, help, ConstGauge::new(value));
        }
        let commits = host.journal.tally();
        for (name, help, value) in [
            ("events", "Times that a world woke an NPC", load.events),
            ("commits", "Transactions of worlds that were stored", commits.stored),
            ("commit_failures", "Transactions of worlds that failed", commits.failed),
        ] {
            now.register(name, help, ConstCounter::new(value));
        }
        let mut text = String::new();
        // Writing to a string cannot fail.
        _ = [&self.registry, &now]
            .into_iter()
            .try_for_each(|it| encode_registry(&mut text, it))
            .and_then(|()| encode_eof(&mut text));
        text
    }
}
