//! The stand-in for a game, which answers the orders of a scenario's embodied NPCs.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::content::Id;
use crate::time::{MINUTE, Time};
use crate::world::{Command, CommandKind, InputKind, OrderResult, Report};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Manner {
    #[default]
    Obedient,
    Failing,
    Silent,
}

#[derive(Default)]
pub struct Game {
    pub manners: BTreeMap<Id, Manner>,
    orders: BTreeMap<Id, Order>,
}

struct Order {
    sequence: u64,
    given_at: Time,
    done_at: Time,
}

impl Game {
    pub fn hear(&mut self, command: &Command) {
        let done_at = match &command.kind {
            CommandKind::Navigate { trip, .. } => trip.0.last().map(|(_, time)| *time),
            CommandKind::Perform(perform) => perform.expected_seconds.map(|seconds| command.time + seconds),
            CommandKind::Place(_) | CommandKind::Cancel { .. } => None,
            _ => return,
        };
        let order = done_at.map(|done_at| Order { sequence: command.sequence, given_at: command.time, done_at });
        _ = match order {
            Some(order) => self.orders.insert(command.npc_id.clone(), order),
            None => self.orders.remove(&command.npc_id),
        };
    }

    fn manner(&self, npc: &Id) -> Manner {
        self.manners.get(npc).copied().unwrap_or_default()
    }

    fn report_time(&self, npc: &Id, order: &Order) -> Option<Time> {
        match self.manner(npc) {
            Manner::Obedient => Some(order.done_at),
            Manner::Failing => Some(order.given_at + MINUTE),
            Manner::Silent => None,
        }
    }

    pub fn next_report(&self) -> Option<Time> {
        self.orders.iter().filter_map(|(npc, order)| self.report_time(npc, order)).min()
    }

    pub fn reports_due(&mut self, now: Time) -> Vec<InputKind> {
        let is_due = |(npc, order): &(&Id, &Order)| self.report_time(npc, order).is_some_and(|time| time <= now);
        let due: Vec<(Id, u64)> =
            self.orders.iter().filter(is_due).map(|(npc, order)| (npc.clone(), order.sequence)).collect();
        let report = |(npc, sequence): (Id, u64)| {
            self.orders.remove(&npc);
            let failed = self.manner(&npc) == Manner::Failing;
            let result = if failed { OrderResult::Failed { reason: None } } else { OrderResult::Done };
            InputKind::Report(Report { npc: npc.clone(), sequence, result })
        };
        due.into_iter().map(report).collect()
    }
}
