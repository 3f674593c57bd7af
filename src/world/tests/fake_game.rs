//! A game whose reports are late, failed, repeated or missing, and which knows only what it was told.

use std::collections::BTreeMap;

use super::Dice;
use super::towns::NPCS;
use crate::content::Id;
use crate::time::Time;
use crate::world::api::input::Movable;
use crate::world::{Command, CommandKind, Input, InputKind, OrderResult, Outcome, Report};

const FAILED: OrderResult = OrderResult::Failed { reason: None };

#[derive(Default)]
pub struct FakeGame {
    /// For so many more orders it holds its clock still, and reports each as done at once.
    pub frozen_for: usize,
    pub is_reliable: bool,
    pub activities_begun: usize,
    /// By when they are sent.
    reports: Vec<(Time, Report)>,
    /// Where the game last put each NPC, if it is sure.
    locations: BTreeMap<Id, Option<Id>>,
    /// Each NPC's open order, and where a `navigate` leads.
    orders: BTreeMap<Id, (u64, Option<Id>)>,
    last_sequence: u64,
}

impl FakeGame {
    pub fn hear(&mut self, command: Command, dice: &mut Dice) {
        let Command { sequence, time, npc_id, kind } = command;
        assert_eq!(std::mem::replace(&mut self.last_sequence, sequence) + 1, sequence);
        let (done_at, destination) = match kind {
            CommandKind::Place(place) => {
                self.orders.remove(&npc_id);
                self.locations
                    .insert(npc_id, place.location_id.filter(|_| place.road.is_none_or(|road| road.progress == 0.0)));
                return;
            }
            CommandKind::Cancel { sequence, .. } => {
                return assert_eq!(self.orders.remove(&npc_id).unwrap().0, sequence);
            }
            CommandKind::BeginActivity { block, .. } => {
                self.activities_begun += 1;
                assert!(block.start_time <= time);
                return assert_eq!(
                    self.locations[&npc_id],
                    Some(block.location_id),
                    "{npc_id} began before it arrived"
                );
            }
            CommandKind::Navigate { trip, deadline } => {
                let (destination, due) = trip.0.last().unwrap().clone();
                assert!(deadline > due.max(time));
                (Some(due), Some(destination))
            }
            CommandKind::Perform(perform) => {
                assert!(perform.deadline > time);
                (perform.expected_seconds.map(|seconds| time + seconds), None)
            }
            _ => return,
        };
        assert_eq!(self.orders.insert(npc_id.clone(), (sequence, destination)), None, "one order at a time");
        let report = Report { npc: npc_id, sequence, result: OrderResult::Done };
        let Some(done_at) = done_at else { return };
        if self.frozen_for > 0 {
            self.frozen_for -= 1;
            return self.reports.push((time, report));
        }
        match if self.is_reliable { 9 } else { dice.below(10) } {
            0 => {}
            1 | 2 => self.reports.push((time + dice.below(300), Report { result: FAILED, ..report })),
            3 => self.reports.push((done_at + dice.below(4000), report)),
            4 => self.reports.extend([(done_at, report.clone()), (done_at + dice.below(600), report)]),
            _ => self.reports.push((done_at, report)),
        }
    }

    pub fn inputs(&mut self, now: Time, dice: &mut Dice) -> Vec<Input> {
        let mut inputs: Vec<InputKind> =
            self.reports.extract_if(.., |(time, _)| *time <= now).map(|(_, it)| InputKind::Report(it)).collect();
        if !self.is_reliable && dice.chance(15) {
            let npc = Id::from(dice.pick(&NPCS));
            let choices = [
                InputKind::Embody(npc.clone()),
                InputKind::Embody(npc.clone()),
                InputKind::Release(npc),
                InputKind::Resync,
            ];
            inputs.push(dice.pick(&choices));
        }
        inputs.into_iter().map(Input::from).collect()
    }

    /// Keeps up with what its own inputs did.
    pub fn learn(&mut self, input: &Input, outcome: &Outcome) {
        match (&input.kind, outcome) {
            (InputKind::Report(report), Outcome::Applied) => {
                let (sequence, destination) = self.orders.remove(&report.npc).unwrap();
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
        self.reports.iter().map(|(time, _)| *time).min()
    }

    pub fn forget_all_but(&mut self, embodied: &[Id]) {
        self.orders.retain(|npc, _| embodied.contains(npc));
    }
}
