//! A chain's requirement. Before each lap the NPC takes the first alternative whose `when` holds, or stands by.

use super::{counts, laps, report, state, stop};
use crate::content::{ChainId, Condition, NpcId};
use crate::time::{DAY, NEVER, Time, day_of};
use crate::world::queries::actor::Actor;
use crate::world::queries::duties::{first_possible, requirements};
use crate::world::tables::{Choice, Cursor, Stage, Subject, Tables};

pub enum Chosen {
    /// The task is at the start of it.
    AChain,
    Nothing,
}

/// For an NPC at the start of a chain that has a requirement.
pub fn choose(tables: &mut Tables, id: NpcId, may_wait: bool) -> Chosen {
    let (now, Some(first)) = (tables.now(), tables.npcs[id].cursor().chain) else { return Chosen::Nothing };
    // A smith who has just used the last coal must not begin another lap by the old count.
    counts::tally(tables);
    let is_behind = |when: &Condition| when.facts_read().any(|fact| tables.counts.is_behind(fact));
    if may_wait && requirements(&tables.content, first).any(is_behind) {
        enter(tables, id, Stage::Recount, now + 1);
        return Chosen::Nothing;
    }

    let chain = first_possible(Actor::of(tables, id), first);
    if laps::give_up_for(tables, id, first, chain) {
        return Chosen::Nothing;
    }
    let (actor, variables) = (Actor::of(tables, id), tables.npcs[id].variables());
    let last = variables.choice;
    // One whose last errand has led elsewhere goes back to wait, and chooses afresh when it is there.
    let is_elsewhere = actor.npc.duty().is_some_and(|duty| !actor.npc.is_at(duty.location));
    if chain.is_none() && is_elsewhere && variables.branches.is_empty() {
        stop::choose_again(tables, id, "no duty can be done");
        return Chosen::Nothing;
    }
    let outermost = variables.branches.first().map_or(chain, |frame| frame.cursor.chain);
    // Only an interrupt's day changes while it lasts.
    let changes_at_midnight =
        actor.npc.duty().is_none() && requirements(actor.content(), first).any(Condition::depends_on_the_day);
    let (is_a_new_lap, failed) = (variables.branches.is_empty(), last.and_then(|it| it.failed));
    let npc = tables.npcs.edit(id);
    npc.edit_variables(|it| {
        it.choice = Some(Choice { duty: outermost, made_at: now, is_current: chain.is_some(), failed })
    });
    npc.edit_task(|task| {
        task.cursor = Cursor { chain: chain.or(Some(first)), ..task.cursor };
        task.lap_since = if is_a_new_lap { now } else { task.lap_since };
    });
    match chain {
        Some(_) => enter(tables, id, Stage::Begin, NEVER),
        None => enter(tables, id, Stage::Standby, if changes_at_midnight { (day_of(now) + 1) * DAY } else { NEVER }),
    }
    register(tables, id);
    if chain.is_none() {
        laps::give_up_closing(tables, id);
    }
    if last.is_none_or(|it| it.duty != outermost) {
        report::activity(tables, id);
    }
    chain.map_or(Chosen::Nothing, |_| Chosen::AChain)
}

fn enter(tables: &mut Tables, id: NpcId, stage: Stage, ends_at: Time) {
    let now = tables.now();
    tables.npcs.edit(id).edit_task(|task| task.enter(stage, now));
    state::end_stage_at(tables, id, ends_at);
}

/// The chain that it stands by for.
#[inline]
fn awaited(tables: &Tables, id: NpcId) -> Option<ChainId> {
    tables.npcs[id].task().filter(|task| task.stage == Stage::Standby)?.cursor.chain
}

/// Tells the table which facts the NPC stands by for now.
pub fn register(tables: &mut Tables, id: NpcId) {
    let conditions = awaited(tables, id).into_iter().flat_map(|first| requirements(&tables.content, first));
    tables.standing_by.watch(id, conditions.flat_map(Condition::facts_read).map(Subject::Fact).collect());
}

/// Whether it stands by, and has a duty to begin now.
#[inline]
pub fn can_go_on(tables: &Tables, id: NpcId) -> bool {
    awaited(tables, id).is_some_and(|first| first_possible(Actor::of(tables, id), first).is_some())
}
