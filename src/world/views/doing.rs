//! What an NPC is doing, and for which block.

use super::placement::last_location;
use super::why::{DESPAWNED, why};
use crate::activity::{self, ActiveBlock, Circumstances, Step};
use crate::schedule::{Occurrence, Stretch};
use crate::time::{Time, day_of};
use crate::world::api::view::{Doing, NpcState};
use crate::world::queries::actor::{Actor, block_of, blocks_of};
use crate::world::queries::{cursor, duties, meetings, needs, parties, schedule};
use crate::world::tables::{Npc, Source, Stage};

/// A host who waits for its guests counts as waiting.
pub fn phase(npc: &Npc) -> NpcState {
    match npc.stage() {
        _ if npc.is_held() => NpcState::Held,
        Some(Stage::Meet) => NpcState::Waiting,
        _ => npc.phase(),
    }
}

pub fn doing(actor: Actor) -> Doing {
    let (tables, npc) = (actor.tables, actor.npc);
    let awaited = (npc.stage() == Some(Stage::Meet))
        .then(|| meetings::awaited(actor))
        .into_iter()
        .flatten()
        .chain(parties::awaited(actor));
    Doing {
        state: phase(npc),
        need_id: npc.need().map(|need| tables.content.needs.names[need].into()),
        awaited_ids: awaited.map(|guest| tables.npcs.name(guest).into()).collect(),
        block: active_block(actor),
        duty_id: npc.variables().choice.and_then(|it| it.duty).map(|chain| tables.content.chains[chain].id.clone()),
        interrupt_id: npc.interrupt().cloned(),
        location_id: last_location(npc, actor.now()).map(|location| tables.map.name(location).into()),
        item_id: actor.step_claim().map(|claim| tables.items.name(claim.item)),
        why: why(actor),
    }
}

/// For an NPC that the content no longer has.
pub fn despawned() -> Doing {
    Doing {
        state: NpcState::Despawned,
        block: None,
        interrupt_id: None,
        need_id: None,
        duty_id: None,
        awaited_ids: Vec::new(),
        location_id: None,
        item_id: None,
        why: DESPAWNED.to_owned(),
    }
}

pub fn active_block(actor: Actor) -> Option<ActiveBlock> {
    let duty = actor.npc.duty()?;
    let lasting_until = |end: Time| {
        let (block, start, end) = (block_of(actor.tables, duty), duty.start, end.max(actor.now() + 1));
        let occurrence = Occurrence { block, shared_id: None, day: day_of(start), start, end, stint_start: start };
        Stretch { occurrence: Some(occurrence), from: start, until: end }
    };
    let stretch = match duty.source {
        Source::Need(need) => lasting_until(needs::satisfied_at(actor, need)),
        Source::Finally(_) => lasting_until(actor.npc.under_way().closing().map_or(duty.start, |(_, until)| until)),
        Source::Schedule(_) => schedule::look_up(actor).filter(|(_, active)| *active == Some(duty))?.0,
    };
    let (content, location) = (actor.content(), actor.tables.map.name(duty.location).into());
    let mut active = ActiveBlock::of(
        stretch.occurrence?,
        &stretch,
        blocks_of(actor.tables, duty.source),
        location,
        content,
        |npc| actor.tables.npcs.name(npc),
    );
    if let Some(lap) = actor.lap_being_closed() {
        active.interaction_tag = lap.interaction_tag.clone();
    }
    Some(active)
}

/// Its active block and the steps of that, whether it has arrived or not.
pub fn block_with_steps(actor: Actor) -> Option<(ActiveBlock, Vec<Step>)> {
    let active = active_block(actor)?;
    let locate = |place: &_| actor.places().get(place).map(|location| actor.tables.map.name(location).into());
    let circumstances =
        Circumstances { day: duties::day(actor), situation: schedule::situation(actor), locate: &locate };
    let steps = activity::steps(actor.block()?, &active, circumstances);
    Some((active, steps))
}

pub fn step_id(actor: Actor) -> Option<String> {
    let duty = actor.npc.duty().filter(|_| matches!(actor.npc.phase(), NpcState::Active | NpcState::Queued))?;
    let step = cursor::steps(actor).get(actor.npc.cursor().step as usize)?;
    Some(format!("{}/{}/{}", blocks_of(actor.tables, duty.source).id, actor.block()?.id, step.action_type))
}
