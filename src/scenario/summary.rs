//! Lateness, waits and failures, added up from a subscriber's commands.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::check::missed::Attempts;
use crate::content::Id;
use crate::problem::counted;
use crate::time::{HOUR, Time, describe_duration};
use crate::world::{Command, CommandKind, Doing, NpcState};

const MOST_LINES_OF_A_KIND: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Trouble {
    /// An arrive-by block was reached after its start.
    Late,
    /// A block that the NPC took up was over before it was worked at all.
    Missed,
    Wait,
    Failure,
}

/// One trouble of one block, however many NPCs and days it came up for.
#[derive(Debug, Serialize)]
pub struct Row {
    kind: Trouble,
    block: String,
    detail: String,
    count: u64,
    total_seconds: Time,
    first_npc_id: Id,
    first_time: Time,
}

#[derive(Default)]
pub struct Summary {
    rows: BTreeMap<(Trouble, String, String), Row>,
    /// Each NPC's state, and since when.
    states: HashMap<Id, (Box<Doing>, Time)>,
    attempts: HashMap<Id, Attempts>,
}

fn block_of(doing: &Doing) -> String {
    doing.block.as_ref().map(|block| format!("{}/{}", block.schedule_id, block.id)).unwrap_or_default()
}

impl Summary {
    pub fn add(&mut self, command: &Command) {
        let (npc, time) = (&command.npc_id, command.time);
        let block = || self.states.get(npc).map(|(doing, _)| block_of(doing)).unwrap_or_default();
        match &command.kind {
            CommandKind::Arrived { location_id, late_seconds } if *late_seconds > 0 => {
                self.note((Trouble::Late, block(), format!("at {location_id}")), npc, time, *late_seconds);
            }
            CommandKind::ActionFailed(failure) => {
                self.note((Trouble::Failure, block(), format!("{}: {}", failure.action, failure.detail)), npc, time, 0);
            }
            CommandKind::ActivityChanged(doing) => {
                self.close_attempts(npc, time);
                self.attempts.entry(npc.clone()).or_default().note(doing);
                let Some((before, since)) = self.states.insert(npc.clone(), (doing.clone(), time)) else { return };
                // Waiting for somebody who then comes is no trouble.
                if before.awaited_ids.is_empty() || block_of(&before) != block_of(doing) {
                    self.close_wait(npc, &before, since, time);
                }
            }
            _ => {}
        }
    }

    fn close_attempts(&mut self, npc: &Id, now: Time) {
        for missed in self.attempts.get_mut(npc).map(|it| it.take_missed(now)).unwrap_or_default() {
            let block = format!("{}/{}", missed.schedule_id, missed.block_id);
            self.note((Trouble::Missed, block, missed.obstacle()), npc, missed.end_time, 0);
        }
    }

    fn close_wait(&mut self, npc: &Id, doing: &Doing, since: Time, until: Time) {
        let Some(block) = &doing.block else { return };
        let detail = match doing.state {
            NpcState::Queued => format!("queued at {}", block.location_id),
            NpcState::NoRoute => format!("no route to {}", block.location_id),
            NpcState::Waiting if !doing.awaited_ids.is_empty() => {
                format!("{} did not come", doing.awaited_ids.iter().map(Id::as_str).collect::<Vec<_>>().join(" and "))
            }
            NpcState::Waiting if doing.location_id.as_ref() != Some(&block.location_id) => {
                let Some(pier) = doing.location_id.as_ref().filter(|_| until - since > HOUR) else { return };
                format!("more than an hour at {pier} for a crossing")
            }
            // Arriving early is no trouble.
            NpcState::Waiting if until > block.start_time.max(since) => format!("{} is closed", block.location_id),
            _ => return,
        };
        let since = if doing.state == NpcState::Waiting { since.max(block.start_time) } else { since };
        if until > since {
            self.note((Trouble::Wait, block_of(doing), detail), npc, since, until - since);
        }
    }

    /// Counts the waits that are still going on, and the blocks that ended unnoticed.
    pub fn finish(&mut self, end: Time) {
        for (npc, (doing, since)) in std::mem::take(&mut self.states).into_iter().collect::<BTreeMap<_, _>>() {
            self.close_attempts(&npc, end);
            if doing.awaited_ids.is_empty() {
                self.close_wait(&npc, &doing, since, end);
            }
        }
    }

    fn note(&mut self, key: (Trouble, String, String), npc: &Id, time: Time, seconds: Time) {
        let row = self.rows.entry(key).or_insert_with_key(|(kind, block, detail)| Row {
            kind: *kind,
            block: block.clone(),
            detail: detail.clone(),
            count: 0,
            total_seconds: 0,
            first_npc_id: npc.clone(),
            first_time: time,
        });
        if time < row.first_time {
            row.first_npc_id = npc.clone();
            row.first_time = time;
        }
        row.count += 1;
        row.total_seconds += seconds;
    }

    /// Whether an action failed or a block was missed.
    pub fn has_failures(&self) -> bool {
        self.rows.values().any(|row| matches!(row.kind, Trouble::Missed | Trouble::Failure))
    }

    /// By kind, the worst first.
    pub fn rows(&self) -> Vec<&Row> {
        let mut rows: Vec<&Row> = self.rows.values().collect();
        rows.sort_by_key(|row| (row.kind, std::cmp::Reverse((row.total_seconds, row.count))));
        rows
    }

    pub fn as_text(&self) -> String {
        let mut text = String::new();
        let headings = [
            (Trouble::Late, "late arrival"),
            (Trouble::Missed, "missed block"),
            (Trouble::Wait, "wait"),
            (Trouble::Failure, "failure"),
        ];
        for (kind, heading) in headings {
            let rows: Vec<&Row> = self.rows().into_iter().filter(|row| row.kind == kind).collect();
            text += &format!("{}\n", counted(rows.iter().map(|row| row.count as usize).sum(), heading));
            for row in rows.iter().take(MOST_LINES_OF_A_KIND) {
                let total = if row.total_seconds > 0 {
                    format!(", {} in all", describe_duration(row.total_seconds))
                } else {
                    String::new()
                };
                let first = format!(
                    "{} on day {} at {}",
                    row.first_npc_id,
                    crate::time::day_of(row.first_time),
                    crate::time::Clock::of(row.first_time)
                );
                text += &format!(
                    "  {}: {} ({}{total}; first {first})\n",
                    row.block,
                    row.detail,
                    counted(row.count as usize, "time")
                );
            }
            if rows.len() > MOST_LINES_OF_A_KIND {
                text += &format!("  and {} more; --format jsonl has them all\n", rows.len() - MOST_LINES_OF_A_KIND);
            }
        }
        text
    }
}
