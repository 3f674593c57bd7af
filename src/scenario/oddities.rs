//! What breaks no rule, but would look stupid to a player.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::content::{FINALLY_SCHEDULE, Id};
use crate::problem::counted;
use crate::time::{Clock, MINUTE, Time, day_of, describe_duration};
use crate::world::{Command, CommandKind, Doing, NpcState, Trip, Waste, WasteKind};

const MOST_LINES_OF_A_KIND: usize = 5;
/// Less time than this at an activity is no stay. Nor is less than the way there took.
const SHORTEST_STAY: Time = 15 * MINUTE;
/// One who gives up each of two things twice in a row, for the other, goes to and fro.
const TURNS_OF_A_BOUT: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    TurnedBack,
    WorkThrownAway,
    NeedAtZero,
    ToAndFro,
}

const HEADINGS: [(Kind, &str, &str); 4] = [
    (Kind::TurnedBack, "journey", "turned back"),
    (Kind::WorkThrownAway, "piece", "of work thrown away"),
    (Kind::NeedAtZero, "need", "at 0"),
    (Kind::ToAndFro, "bout", "of going to and fro"),
];

#[derive(Clone, Copy, Default)]
struct Tally {
    count: usize,
    seconds: Time,
    /// The length and the time of the longest.
    longest: (Time, Reverse<Time>),
}

impl Tally {
    fn add(&mut self, other: Self) {
        self.longest = if self.count == 0 { other.longest } else { self.longest.max(other.longest) };
        self.count += other.count;
        self.seconds += other.seconds;
    }
}

type ByNpc = BTreeMap<Id, Tally>;

/// One oddity with one cause, however many NPCs and days it came up for.
#[derive(Debug, Serialize)]
pub struct Row<'a> {
    kind: Kind,
    detail: &'a str,
    count: usize,
    total_seconds: Time,
    /// Whom it cost the most time.
    worst_npc_id: &'a Id,
    /// Of that NPC's longest.
    worst_time: Time,
}

impl<'a> Row<'a> {
    fn of(kind: Kind, detail: &'a str, npcs: &'a ByNpc) -> Option<Self> {
        let (worst_npc_id, worst) = npcs.iter().min_by_key(|(_, tally)| Reverse((tally.seconds, tally.count)))?;
        let count = npcs.values().map(|it| it.count).sum();
        let total_seconds = npcs.values().map(|it| it.seconds).sum();
        Some(Self { kind, detail, count, total_seconds, worst_npc_id, worst_time: worst.longest.1.0 })
    }

    fn pointer(&self) -> String {
        let (day, clock) = (day_of(self.worst_time), Clock::of(self.worst_time));
        format!(
            "{} in all; worst {}, on day {day} at {clock}",
            describe_duration(self.total_seconds),
            self.worst_npc_id
        )
    }
}

/// What an NPC is making for, and where.
#[derive(Clone, Default, PartialEq)]
struct Goal {
    name: String,
    location: Option<Id>,
}

#[derive(Default)]
struct Watched {
    /// The journey that it is on, and when it set out.
    trip: Option<(Trip, Time)>,
    /// A turn whose cause has yet to be heard of: its time, and how long it had walked.
    turn: Option<(Time, Time)>,
    goal: Goal,
    last_goal: Goal,
    goal_since: Time,
    /// When it began the goal's activity.
    active_since: Option<Time>,
    /// How often in a row it has gone back to the last goal without a stay, and since when.
    bout: (u32, Time),
}

#[derive(Default)]
pub struct Oddities {
    tallies: BTreeMap<(Kind, String), ByNpc>,
    npcs: HashMap<Id, Watched>,
}

fn goal_of(doing: &Doing) -> Goal {
    let name = match (&doing.interrupt_id, &doing.need_id, &doing.block) {
        (Some(interrupt), ..) => format!("interrupt {interrupt}"),
        (_, Some(need), _) => format!("need {need}"),
        (.., Some(block)) => format!("{}/{}", block.schedule_id, block.id),
        _ => "a gap".to_owned(),
    };
    Goal { name, location: doing.block.as_ref().map(|block| block.location_id.clone()) }
}

/// Whether the new trip leads first to a location that the old one has left behind.
fn turns_back(old: &Trip, new: &Trip, now: Time) -> bool {
    let mut behind = old.stops.iter().filter(|(_, time)| *time < now);
    new.stops.get(1).is_some_and(|(next, _)| behind.any(|(location, _)| location == next))
}

impl Oddities {
    pub fn hear(&mut self, Command { npc_id, time, kind, .. }: &Command) {
        let mut npc = self.npcs.remove(npc_id).unwrap_or_default();
        match kind {
            CommandKind::Departed(trip) => {
                self.close_turn(npc_id, &mut npc, None);
                let old = npc.trip.replace((trip.clone(), *time));
                npc.turn = old.filter(|(old, _)| turns_back(old, trip, *time)).map(|(_, since)| (*time, time - since));
            }
            CommandKind::Arrived { .. } => npc.trip = None,
            CommandKind::ActivityChanged(doing) => {
                let goal = goal_of(doing);
                let is_the_cause = npc.turn.is_some_and(|(turned_at, _)| turned_at == *time);
                self.close_turn(npc_id, &mut npc, is_the_cause.then_some(&goal));
                let is_closing = doing.block.as_ref().is_some_and(|it| it.schedule_id == FINALLY_SCHEDULE);
                if goal != npc.goal && !is_closing {
                    self.change_goal(npc_id, &mut npc, goal, *time);
                }
                if matches!(doing.state, NpcState::Active | NpcState::Away | NpcState::Idle) {
                    npc.active_since.get_or_insert(*time);
                }
            }
            _ => {}
        }
        self.npcs.insert(npc_id.clone(), npc);
    }

    fn close_turn(&mut self, id: &Id, npc: &mut Watched, cause: Option<&Goal>) {
        if let Some((time, seconds)) = npc.turn.take() {
            let cause = cause.filter(|it| **it != npc.goal).map(|it| format!(", for {}", it.name)).unwrap_or_default();
            self.note((Kind::TurnedBack, format!("{}{cause}", npc.goal.name)), id, time, seconds);
        }
    }

    fn change_goal(&mut self, id: &Id, npc: &mut Watched, goal: Goal, now: Time) {
        let began_at = npc.active_since.take().unwrap_or(now);
        let has_stayed = now - began_at >= SHORTEST_STAY.max(began_at - npc.goal_since);
        if has_stayed || goal != npc.last_goal {
            self.close_bout(id, npc);
            npc.bout = (0, if has_stayed { now } else { npc.goal_since });
        }
        npc.bout.0 += u32::from(!has_stayed);
        npc.last_goal = std::mem::replace(&mut npc.goal, goal);
        npc.goal_since = now;
    }

    fn close_bout(&mut self, id: &Id, npc: &Watched) {
        if let (TURNS_OF_A_BOUT.., since) = npc.bout {
            let mut names = [npc.goal.name.as_str(), &npc.last_goal.name];
            names.sort_unstable();
            self.note((Kind::ToAndFro, names.join(" and ")), id, since, npc.goal_since - since);
        }
    }

    pub fn add(&mut self, Waste { npc_id, time, seconds, kind }: Waste) {
        let key = match kind {
            WasteKind::Work { chain_or_activity, output } => {
                (Kind::WorkThrownAway, format!("{output}, in {chain_or_activity}"))
            }
            WasteKind::EmptyNeed(need) => (Kind::NeedAtZero, need.to_string()),
        };
        self.note(key, &npc_id, time, seconds);
    }

    fn note(&mut self, key: (Kind, String), npc: &Id, time: Time, seconds: Time) {
        let tally = self.tallies.entry(key).or_default().entry(npc.clone()).or_default();
        tally.add(Tally { count: 1, seconds, longest: (seconds, Reverse(time)) });
    }

    /// Counts what is still going on.
    pub fn finish(&mut self) {
        for (id, mut npc) in std::mem::take(&mut self.npcs).into_iter().collect::<BTreeMap<_, _>>() {
            self.close_turn(&id, &mut npc, None);
            self.close_bout(&id, &npc);
        }
    }

    /// By kind, the worst first.
    pub fn rows(&self) -> Vec<Row<'_>> {
        let mut rows: Vec<Row> =
            self.tallies.iter().filter_map(|((kind, detail), npcs)| Row::of(*kind, detail, npcs)).collect();
        rows.sort_by_key(|row| (row.kind, Reverse(row.total_seconds)));
        rows
    }

    pub fn as_text(&self) -> String {
        let (mut text, rows) = (String::new(), self.rows());
        for (kind, noun, rest) in HEADINGS {
            let rows: Vec<&Row> = rows.iter().filter(|row| row.kind == kind).collect();
            text += &format!("{} {rest}\n", counted(rows.iter().map(|row| row.count).sum(), noun));
            for row in rows.iter().take(MOST_LINES_OF_A_KIND) {
                text += &format!("  {} ({}, {})\n", row.detail, counted(row.count, "time"), row.pointer());
            }
            if rows.len() > MOST_LINES_OF_A_KIND {
                text += &format!("  and {} more; --format jsonl has them all\n", rows.len() - MOST_LINES_OF_A_KIND);
            }
        }
        text
    }
}
