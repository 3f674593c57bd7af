//! A game's frames, each sent to the library and to a server, in protobuf and in JSON.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::time::Instant;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};

use crate::library::Host;
use crate::support::wire::input::Kind;
use crate::support::wire::world_command::Kind as Command;
use crate::support::{Server, input, percentile, wire};
use crate::table::{row, timed};

const EMBODIED: usize = 70;
const FRAME_MICROSECONDS: f64 = 1e6 / 60.0;
/// A frame is a game second.
const WAKING_DAY: std::ops::Range<i64> = 6 * 3600..23 * 3600;

/// What a frame tells the world beside the time and the reports that are due.
#[derive(Clone, Copy, PartialEq)]
pub enum Extra {
    Nothing,
    EveryPosition,
}

/// Reports each order when its walk or stay would be over.
struct Game {
    reports: BTreeMap<String, (i64, u64)>,
    extra: Extra,
}

impl Game {
    fn inputs(&mut self, time: i64) -> Vec<wire::Input> {
        let bodies = (0..EMBODIED).map(|body| format!("npc-{}", body * 31));
        if time == WAKING_DAY.start {
            return bodies.map(|npc_id| input(Kind::Embody(wire::NpcRef { npc_id }))).collect();
        }
        let report =
            |(npc_id, (_, sequence))| input(Kind::Report(wire::Report { npc_id, sequence, ..Default::default() }));
        let position = Some(wire::Point { x: 1.0 + time as f64 / 1e5, y: 2.5, z: 0.0 });
        let moved = |npc_id| input(Kind::Moved(wire::Moved { npc_id, position, ..Default::default() }));
        let mut inputs: Vec<_> = bodies.filter(|_| self.extra == Extra::EveryPosition).map(moved).collect();
        inputs.extend(self.reports.extract_if(.., |_, (due, _)| *due <= time).map(report));
        inputs
    }

    fn obey(&mut self, command: &wire::WorldCommand) {
        let due = match command.kind.as_ref().unwrap() {
            Command::Navigate(order) => order.trip.as_ref().unwrap().stops.last().unwrap().time,
            Command::Perform(order) if !order.holds => command.time + order.expected_seconds,
            _ => return,
        };
        self.reports.insert(command.npc_id.clone(), (due, command.sequence));
    }
}

pub async fn measure(host: &Host, server: &Server, extra: Extra) {
    let pool = DescriptorPool::decode(&include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"))[..]).unwrap();
    let as_json = |request: &wire::AdvanceRequest| {
        let kind = pool.get_message_by_name("townclock.v1.AdvanceRequest").unwrap();
        serde_json::to_string(&DynamicMessage::decode(kind, &request.encode_to_vec()[..]).unwrap()).unwrap()
    };
    let (client, http) = (server.connect().await, ureq::Agent::config_builder().proxy(None).build().new_agent());
    let url = format!("http://{}/townclock.v1.WorldService/Advance", server.address);
    let [in_protobuf, in_json] = ["protobuf", "json"].map(|name| format!("{name}-{}", extra as u8));
    for world_id in [&in_protobuf, &in_json] {
        let request =
            wire::CreateWorldRequest { world_id: world_id.clone(), time: WAKING_DAY.start, ..Default::default() };
        host.call::<wire::CreateWorldResponse>(c"townclock.v1.WorldService/CreateWorld", &request);
        client.create(world_id, WAKING_DAY.start).await;
    }

    let (mut game, mut seconds, mut commands) =
        (Game { reports: BTreeMap::new(), extra }, <[Vec<f64>; 4]>::default(), 0);
    for (to_time, request_number) in WAKING_DAY.zip(1..) {
        let inputs = game.inputs(to_time);
        let request = wire::AdvanceRequest {
            world_id: in_protobuf.clone(),
            request_number,
            to_time,
            inputs,
            ..Default::default()
        };
        let text = as_json(&wire::AdvanceRequest { world_id: in_json.clone(), ..request.clone() });
        let c_text = CString::new(text.clone()).unwrap();

        let method = c"townclock.v1.WorldService/Advance";
        let (hosted, own): (wire::AdvanceResponse, _) = timed(|| host.call(method, &request));
        let clock = Instant::now();
        let served = client.advance(request).await;
        let over_grpc = clock.elapsed().as_secs_f64();
        let (_, own_json) = timed(|| host.call_json(method, &c_text));
        let post =
            || http.post(&url).content_type("application/json").send(text).unwrap().body_mut().read_to_vec().unwrap();
        let (_, over_http) = timed(post);

        assert_eq!((&hosted.commands, &hosted.results), (&served.commands, &served.results));
        seconds.iter_mut().zip([own, over_grpc, own_json, over_http]).for_each(|(all, one)| all.push(one));
        hosted.commands.iter().for_each(|command| game.obey(command));
        commands += hosted.commands.len();
    }
    assert!(commands > EMBODIED * 20, "{commands}");

    let [own, over_grpc, own_json, over_http] =
        seconds.map(|all| [0.5, 0.99, 1.0].map(|share| percentile(all.clone(), share) * 1e6));
    let what = if extra == Extra::Nothing { "a frame" } else { "with all 70 positions in each" };
    for (name, own, rival, served) in [("protobuf", own, "gRPC", over_grpc), ("JSON", own_json, "HTTP", over_http)] {
        let figure = format!("median {:.1} µs, p99 {:.1} µs, longest {:.0} µs", own[0], own[1], own[2]);
        row(&format!("{what}, {name}: percent of 16.7 ms at p99"), &figure, "", own[1] / FRAME_MICROSECONDS * 100.0);
        let beside = format!("{rival}: median {:.0} µs, p99 {:.0} µs", served[0], served[1]);
        row(
            "the same beside loopback: share at p99",
            &format!("{:.3} at the median", own[0] / served[0]),
            &beside,
            own[1] / served[1],
        );
    }
}
