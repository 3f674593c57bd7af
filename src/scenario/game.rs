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
    client: Id,
    sequence: u64,
    given_at: Time,
    done_at: Time,
}

impl Game {
    pub fn hear(&mut self, command: &Command) {
        let done_at = match &command.kind {
            CommandKind::Navigate(navigate) => navigate.trip.stops.last().map(|(_, time)| *time),
            CommandKind::Perform(perform) => perform.expected_seconds.map(|seconds| command.time + seconds),
            CommandKind::Place(_) | CommandKind::Cancel { .. } => None,
            // Another client may have been given an order since.
            CommandKind::Released { .. }
                if self.orders.get(&command.npc_id).is_some_and(|it| it.client == command.client) =>
            {
                None
            }
            _ => return,
        };
        let order = done_at.map(|done_at| Order {
            client: command.client.clone(),
            sequence: command.sequence,
            given_at: command.time,
            done_at,
        });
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

    /// Those of one client. The others' stay due.
    pub fn reports_due(&mut self, now: Time) -> (Id, Vec<InputKind>) {
        let is_due = |(npc, order): &(&Id, &Order)| self.report_time(npc, order).is_some_and(|time| time <= now);
        let client = self.orders.iter().find(is_due).map(|(_, order)| order.client.clone()).unwrap_or_default();
        let of_that_one = self.orders.iter().filter(is_due).filter(|(_, order)| order.client == client);
        let due: Vec<(Id, u64)> = of_that_one.map(|(npc, order)| (npc.clone(), order.sequence)).collect();
        let report = |(npc, sequence): (Id, u64)| {
            self.orders.remove(&npc);
            let failed = self.manner(&npc) == Manner::Failing;
            let result = if failed { OrderResult::Failed { reason: None } } else { OrderResult::Done };
            InputKind::Report(Report { npc: npc.clone(), sequence, result })
        };
        (client, due.into_iter().map(report).collect())
    }
}
