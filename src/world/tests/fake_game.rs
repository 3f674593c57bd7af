//! Two game servers whose reports are late, failed, repeated or missing, and which knows only what it was told.

use std::collections::BTreeMap;

use serde_json::json;

use super::Dice;
use super::towns::{LOCATIONS, NPCS, map_point};
use crate::content::Id;
use crate::time::Time;
use crate::world::api::input_kind::Movable;
use crate::world::{Command, CommandKind, Input, InputKind, OrderResult, Outcome, Report};

pub const CLIENTS: [&str; 2] = ["", "east"];
const FAILED: OrderResult = OrderResult::Failed { reason: None };

#[derive(Default)]
pub struct FakeGame {
    /// For so many more orders it holds its clock still, and reports each as done at once.
    pub frozen_for: usize,
    pub is_reliable: bool,
    pub activities_begun: usize,
    /// By when they are sent.
    reports: Vec<(Time, Id, Report)>,
    /// Where the game last put each NPC, if it is sure.
    locations: BTreeMap<Id, Option<Id>>,
    /// Each NPC's open order, with its client, and where a `navigate` leads.
    orders: BTreeMap<Id, (Id, u64, Option<Id>)>,
    last_sequences: BTreeMap<Id, u64>,
}

impl FakeGame {
    pub fn hear(&mut self, command: Command, dice: &mut Dice) {
        let Command { client, sequence, time, npc_id, kind } = command;
        assert_eq!(self.last_sequences.insert(client.clone(), sequence).unwrap_or(0) + 1, sequence);
        let (done_at, destination) = match kind {
            CommandKind::Place(place) => {
                self.orders.remove(&npc_id);
                self.locations
                    .insert(npc_id, place.location_id.filter(|_| place.road.is_none_or(|road| road.progress == 0.0)));
                return;
            }
            CommandKind::Cancel { sequence, .. } => {
                let (its_client, open, _) = self.orders.remove(&npc_id).unwrap();
                return assert_eq!((its_client, open), (client, sequence));
            }
            CommandKind::Released { .. } => return drop(self.orders.remove(&npc_id)),
            CommandKind::BeginActivity { block, .. } => {
                self.activities_begun += 1;
                assert!(block.start_time <= time);
                return assert_eq!(
                    self.locations[&npc_id],
                    Some(block.location_id),
                    "{npc_id} began before it arrived"
                );
            }
            CommandKind::Navigate(order) => {
                let (destination, due) = order.trip.stops.last().unwrap().clone();
                assert!(order.deadline > due.max(time) && order.speed > 0.0 && order.speed.is_finite());
                (Some(due), Some(destination))
            }
            CommandKind::Perform(perform) => {
                assert!(perform.deadline > time);
                (perform.expected_seconds.map(|seconds| time + seconds), None)
            }
            _ => return,
        };
        assert_eq!(
            self.orders.insert(npc_id.clone(), (client.clone(), sequence, destination)),
            None,
            "one order at a time"
        );
        let report = Report { npc: npc_id, sequence, result: OrderResult::Done };
        let Some(done_at) = done_at else { return };
        let reports = match if self.is_reliable { 9 } else { dice.below(10) } {
            _ if self.frozen_for > 0 => {
                self.frozen_for -= 1;
                vec![(time, report)]
            }
            0 => Vec::new(),
            1 | 2 => vec![(time + dice.below(300), Report { result: FAILED, ..report })],
            3 => vec![(done_at + dice.below(4000), report)],
            4 => vec![(done_at, report.clone()), (done_at + dice.below(600), report)],
            _ => vec![(done_at, report)],
        };
        self.reports.extend(reports.into_iter().map(|(time, report)| (time, client.clone(), report)));
    }

    /// The client whose turn it is, and what it says.
    pub fn inputs(&mut self, now: Time, dice: &mut Dice) -> (Id, Vec<Input>) {
        let with_a_report = self.reports.iter().find(|(time, ..)| *time <= now).map(|(_, client, _)| client.clone());
        let client = with_a_report.unwrap_or_else(|| CLIENTS[usize::from(!self.is_reliable && dice.chance(30))].into());
        let due = self.reports.extract_if(.., |(time, its_client, _)| *time <= now && *its_client == client);
        let mut inputs: Vec<InputKind> = due.map(|(.., it)| InputKind::Report(it)).collect();
        if !self.is_reliable && dice.chance(15) {
            let (npc, location) = (json!({"npc_id": dice.pick(&NPCS)}), dice.pick(&LOCATIONS));
            let input = match dice.below(20) {
                0..=7 => json!({"embody": npc}),
                8..=11 => json!({"release": npc}),
                12..=14 => json!({"resync": {}}),
                15 => json!({"set_viewer": {"viewer_id": "v", "location_id": location}}),
                16 => {
                    json!({"set_viewer": {"viewer_id": "v", "map_position": map_point(dice), "radius": 1 + dice.below(40)}})
                }
                17 => json!({"remove_viewer": {"viewer_id": "v"}}),
                18 => {
                    json!({"subscribe": {"location_ids": [location], "stations": true, "unsubscribe": dice.chance(50)}})
                }
                _ => json!({"drop_client": {"client_id": "east"}}),
            };
            inputs.push(serde_json::from_value(input).unwrap());
        }
        (client, inputs.into_iter().map(Input::from).collect())
    }

    /// Keeps up with what its own inputs did.
    pub fn learn(&mut self, input: &Input, outcome: &Outcome) {
        match (&input.kind, outcome) {
            (InputKind::Report(report), Outcome::Applied) => {
                let (_, sequence, destination) = self.orders.remove(&report.npc).unwrap();
                assert_eq!(sequence, report.sequence, "a stale report was applied");
                if destination.is_some() && report.result == OrderResult::Done {
                    self.locations.insert(report.npc.clone(), destination);
                }
            }
            (InputKind::Moved { what: Movable::Npc(npc), location: Some(location), .. }, Outcome::Applied) => {
                self.locations.insert(npc.clone(), Some(location.clone()));
            }
            _ => {}
        }
    }

    pub fn next_report(&self) -> Option<Time> {
        self.reports.iter().map(|(time, ..)| *time).min()
    }

    pub fn forget_all_but(&mut self, embodied: &[Id]) {
        self.orders.retain(|npc, _| embodied.contains(npc));
    }
}
