//! Games that report their orders when they are due, and what a process uses. Linux only.

use std::time::Instant;

use crate::support::wire::input::Kind;
use crate::support::wire::world_command::Kind as Command;
use crate::support::{Client, Server, input, wire};

pub struct Game {
    pub client: Client,
    pub request: wire::AdvanceRequest,
    /// Each with when it is due.
    reports: Vec<(i64, wire::Report)>,
}

impl Game {
    pub async fn start(
        client: &Client,
        world_id: String,
        time: i64,
        embodied: impl Iterator<Item = impl ToString>,
    ) -> Self {
        client.create(&world_id, time).await;
        let embody = embodied.map(|id| input(Kind::Embody(wire::NpcRef { npc_id: id.to_string() })));
        let request = wire::AdvanceRequest { world_id, to_time: time, inputs: embody.collect(), ..Default::default() };
        Self { client: client.clone(), request, reports: Vec::new() }
    }

    /// Gives the call's milliseconds.
    pub async fn turn(&mut self, seconds: i64) -> f64 {
        self.request.to_time += seconds;
        self.request.request_number += 1;
        let due = self
            .reports
            .extract_if(.., |(time, _)| *time <= self.request.to_time)
            .map(|(_, it)| input(Kind::Report(it)));
        let inputs = std::mem::take(&mut self.request.inputs).into_iter().chain(due).collect();
        let clock = Instant::now();
        let reply = self.client.advance(wire::AdvanceRequest { inputs, ..self.request.clone() }).await;
        for wire::WorldCommand { sequence, time, npc_id, kind, .. } in reply.commands {
            let due = match kind {
                Some(Command::Navigate(order)) => order.trip.unwrap().stops.last().unwrap().time,
                Some(Command::Perform(order)) if !order.holds => time + order.expected_seconds,
                _ => continue,
            };
            self.reports.push((due, wire::Report { npc_id, sequence, ..Default::default() }));
        }
        clock.elapsed().as_secs_f64() * 1e3
    }
}

pub async fn all<T: Send + 'static>(tasks: impl Iterator<Item = impl Future<Output = T> + Send + 'static>) -> Vec<T> {
    tasks.collect::<tokio::task::JoinSet<T>>().join_all().await
}

pub fn resident_mib(server: &Server) -> f64 {
    server.bytes("VmRSS") / 1024.0 / 1024.0
}
