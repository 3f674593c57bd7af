//! What becomes of one NPC when its block, item or place has been edited. Loading a save, adopting content and a world's
//! own edits all come here, so only those whom a change touches are disturbed, and always in the same way.

use super::{claims, facts, reactions, report, state, stop};
use crate::content::{Block, Content, Fingerprints, NpcId, Schedule};
use crate::time::NEVER;
use crate::world::api::view::NpcState;
use crate::world::queries::actor::Actor;
use crate::world::queries::schedule::{look_up, unbound_place};
use crate::world::queries::search::suits_step;
use crate::world::tables::{BodyChange, Leg, Purpose, Stage, Tables, Target, Task, UnderWay};

pub const EDITED: &str = "the content changed";

/// The block with that id and fingerprint. The error says whether some block has the id.
pub fn same_block<'a>(
    content: &Content,
    format: Fingerprints,
    schedule: &'a Schedule,
    (index, id, print): (u32, &str, u32),
) -> Result<&'a Block, bool> {
    // It is nearly always where it was, and a schedule may be long.
    let blocks = schedule.blocks.get(index as usize).into_iter().chain(&schedule.blocks);
    let mut namesakes = blocks.filter(|block| block.id == id).peekable();
    let exists = namesakes.peek().is_some();
    namesakes.find(|block| format.block(content, block) == print).ok_or(exists)
}

/// Whether its walk depends on the location's routes, zones or waypoints.
pub fn follows_the_interior(task: &Task) -> bool {
    task.aim.via.is_some() || task.aim.leg != Leg::Only || task.stage == Stage::Stopped
}

/// The step's claim and the seat stay, for the edited block to keep if it still wants them.
pub fn leave_the_edited_block(tables: &mut Tables, id: NpcId) {
    stop::stop_task(tables, id, EDITED);
    report::body(tables, id, BodyChange::ActivityEnded);
    let npc = &tables.npcs[id];
    if npc.location().into_iter().chain(npc.destination()).any(|location| tables.map.is_gone(location)) {
        claims::release_everything(tables, id);
        tables.npcs.edit(id).put_inside(None, None);
    }
    if tables.npcs[id].duty().is_some() {
        let npc = tables.npcs.edit(id);
        npc.set_purpose(Purpose::None);
        npc.forget(UnderWay::break_off_closing);
    }
}

/// It looks at its schedule and its claim again.
pub fn look_again(tables: &mut Tables, id: NpcId) {
    reactions::register(tables, id);
    if tables.npcs[id].is_absent() {
        return tables.clock.set_review(id, NEVER);
    }
    if tables.assignments.current(id).is_some_and(|it| unbound_place(Actor::of(tables, id), *it).is_some()) {
        facts::assign(tables, id, None, None);
    }
    let (actor, npc) = (Actor::of(tables, id), &tables.npcs[id]);
    let holds_an_unwanted_claim =
        npc.duty().is_some() && actor.step_claim().is_some_and(|it| !suits_step(actor, it.item));
    let has_nothing_to_do = npc.phase() == NpcState::Undecided
        && !npc.is_held()
        && npc.need().is_none()
        && !npc.is_closing_a_lap()
        && look_up(actor).is_none_or(|(_, duty)| duty.is_none());
    // The location's objects were the game's, and are now the content's.
    let has_items_to_claim = npc.stage() == Some(Stage::Hold)
        && actor.step_claim().is_none()
        && npc.aim().target == Some(Target::GamesOwn)
        && npc.location().is_some_and(|it| !tables.items.has_no_authored_items(it));
    if holds_an_unwanted_claim || has_nothing_to_do || has_items_to_claim {
        stop::drop_everything(tables, id, EDITED);
    }
    state::review_soon(&mut tables.clock, &tables.npcs, id);
}
