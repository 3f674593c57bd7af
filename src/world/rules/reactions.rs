//! Needs, meetings and targets depend on what an NPC, or another, has come to in a second. So whoever changed reacts once
//! the second's turns are over, and so do those who watch them.
//!
//! An NPC to whom nothing has happened does nothing when it reacts.

use super::{meetings, needs, parties, schedule, targets};
use crate::content::NpcId;
use crate::world::api::view::NpcState;
use crate::world::tables::{State, Subject, Tables};

/// Replaces `due` with those who react in the next round, in order.
pub fn take_round(tables: &mut Tables, due: &mut Vec<NpcId>) {
    tables.npcs.take_dirty(due);
    if tables.content.indexes().has_targets {
        let sought = due.iter().filter(|npc| tables.npcs[**npc].is_sought());
        due.extend(sought.flat_map(|npc| tables.watchers.of(Subject::Npc(*npc))).collect::<Vec<_>>());
    }
    if !tables.parties.is_empty() {
        due.extend(due.iter().flat_map(|npc| tables.parties.of(Subject::Npc(*npc))).collect::<Vec<_>>());
    }
    meetings::add_hosts_with_news(tables, due);
    due.sort();
    due.dedup();
}

/// Tells the tables what the NPC hosts and watches now.
#[inline]
pub fn register(tables: &mut Tables, id: NpcId) {
    if tables.npcs.has_guests() {
        meetings::register(tables, id);
    }
    if matches!(tables.npcs[id].state(), State::Gathering(_)) || !tables.parties.is_empty() {
        parties::register(tables, id);
    }
    if tables.content.indexes().has_targets {
        targets::register(tables, id);
    }
}

#[inline]
pub fn react(tables: &mut Tables, id: NpcId) {
    register(tables, id);
    if tables.npcs[id].is_held() {
        return needs::react(tables, id);
    }
    if !tables.parties.is_empty()
        && let Some(party) = parties::ready_to_go(tables, id)
    {
        schedule::set_out_together(tables, &party);
    }
    // One who is between states will be marked again.
    let is_settled =
        |tables: &Tables| tables.npcs[id].phase() != NpcState::Undecided && !tables.npcs[id].is_about_to_act();
    if is_settled(tables) {
        meetings::react(tables, id);
    }
    if tables.content.indexes().has_targets {
        for check in [targets::check_branches, targets::check_pursuits] {
            if is_settled(tables) {
                check(tables, id);
            }
        }
    }
    if is_settled(tables) {
        needs::react(tables, id);
    }
}
