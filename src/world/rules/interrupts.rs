//! Interrupts outlast blocks. When one ends, the one below resumes, or the schedule is resolved afresh.

use std::collections::BTreeSet;

use super::{state, stop};
use crate::content::{Id, NpcId};
use crate::world::tables::{Interrupt, InterruptTarget, Occasion, Purpose, Tables};

/// Hands out one mark each, in NPC order, passing over those that another interrupt holds.
pub fn start(tables: &mut Tables, name: Id, interrupt: Interrupt, members: BTreeSet<NpcId>) {
    let marks: Vec<usize> = match &interrupt.target {
        Some(target @ InterruptTarget::Marks(location, group)) => {
            let count = tables.map.marks(*location, group).map_or(0, <[_]>::len);
            tables.interrupts.free_marks(target, count).take(members.len()).collect()
        }
        _ => Vec::new(),
    };
    tables.interrupts.start(name.clone(), interrupt);
    for (index, id) in members.into_iter().enumerate() {
        tables.interrupts.join(&name, id, marks.get(index).copied());
        state::review_soon(&mut tables.clock, &tables.npcs, id);
    }
}

pub fn end(tables: &mut Tables, name: &Id) {
    for npc in tables.interrupts.members(name).collect::<Vec<_>>() {
        leave(tables, npc, name);
    }
}

pub fn leave(tables: &mut Tables, id: NpcId, name: &Id) {
    if tables.npcs[id].interrupt() == Some(name) {
        stop::drop_everything(tables, id, "the interrupt ended");
        let npc = tables.npcs.edit(id);
        npc.set_purpose(Purpose::None);
        npc.forget_patrols(|it| it.occasion == Occasion::Interrupt);
        state::review_soon(&mut tables.clock, &tables.npcs, id);
    }
    if let Some(mark) = tables.interrupts.leave(name, id) {
        pass_on_mark(tables, name, mark);
    }
}

/// To the first member who has none.
pub fn pass_on_mark(tables: &mut Tables, name: &Id, mark: usize) {
    let Some(heir) = tables.interrupts.first_without_a_mark(name) else { return };
    tables.interrupts.join(name, heir, Some(mark));
    if tables.npcs[heir].interrupt() == Some(name) {
        stop::choose_again(tables, heir, "a mark came free");
    }
}
