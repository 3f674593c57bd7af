//! A hold stops an NPC for a talk. It keeps all that it has, nothing wakes it, and its own deadlines wait.

use super::{deferral, queues, report, state, stop};
use crate::content::{Id, NpcId};
use crate::time::{NEVER, Time};
use crate::world::tables::{BodyChange, Hold, Stage, State, Tables};

const HELD: &str = "it is held";

/// A hold that is on already gets the new deadline and object.
pub fn begin(tables: &mut Tables, id: NpcId, faces: Option<Id>, deadline: Time) {
    if let Some(hold) = tables.holds.get(id).cloned() {
        tables.holds.set(id, Hold { faces, deadline, ..hold });
        return report::body(tables, id, BodyChange::OrderInvalid(HELD));
    }
    deferral::catch_up(tables, id);
    // A link may shut meanwhile, so a journey is planned afresh.
    let npc = &tables.npcs[id];
    if matches!(npc.state(), State::Travelling | State::Gathering(_) | State::Claiming)
        || npc.stage() == Some(Stage::Travel)
    {
        stop::break_off_the_journey(tables, id, HELD);
    }
    report::body(tables, id, BodyChange::OrderInvalid(HELD));
    report::change_of_company(tables, id);
    tables.holds.set(id, Hold { since: tables.now(), deadline, faces, stage_ends_at: tables.clock.ends_at(id) });
    tables.clock.set_end(id, NEVER);
    tables.npcs.set_held(id, true);
    report::activity(tables, id);
}

pub fn end(tables: &mut Tables, id: NpcId) {
    let Some(hold) = tables.holds.remove(id) else { return };
    let (now, waited) = (tables.now(), tables.now() - hold.since);
    tables.npcs.set_held(id, false);
    tables.npcs.edit(id).edit_task(|task| {
        task.since = now.min(task.since + waited);
        task.lap_since = now.min(task.lap_since + waited);
    });
    // Another NPC may have ended its wait meanwhile.
    tables.clock.set_end(id, tables.clock.ends_at(id).min(hold.stage_ends_at.saturating_add(waited)));
    if let Some(need) = tables.npcs[id].need() {
        tables.needs.give_up_at(id, need, tables.needs.gauge(id, need).gives_up_at.saturating_add(waited));
    }
    if let Some((lap, until)) = tables.npcs[id].under_way().closing().map(|(lap, until)| (lap.clone(), until)) {
        tables.npcs.edit(id).under_way_mut().begin_closing(lap, until + waited);
    }
    if tables.npcs[id].is_about_to_act() {
        tables.clock.give_turn(id);
    }
    tables.clock.set_review(id, NEVER);
    state::review_soon(&mut tables.clock, &tables.npcs, id);
    queues::look_again(tables, id);
    report::body(tables, id, BodyChange::OrderInvalid("the hold is over"));
    report::change_of_company(tables, id);
    if !matches!(tables.npcs[id].state(), State::Undecided) {
        report::activity(tables, id);
    }
}
