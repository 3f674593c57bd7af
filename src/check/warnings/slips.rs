//! What is plain from one block, chain or NPC: `no_effect`, `accidental_override`, `no_schedule` and
//! `unused_schedule`.

use std::collections::HashSet;

use super::{Warnings, is_allowed, pointer_of, some_of};
use crate::content::defs::{Action, ActionKind};
use crate::content::{ActivityKind, Block, Chain, Npc, NpcId, Schedule, ScheduleId};
use crate::problem::{Code, Problem, quoted};
use crate::time::{Clock, DailySpan, HOUR};

pub fn in_schedule(schedule: &Schedule, warnings: &mut Warnings) {
    for block in &schedule.blocks {
        let name = quoted(&block.id);
        let is_idle = matches!(block.kind, ActivityKind::Idle | ActivityKind::Travel);
        let has_a_spot = block.position.is_some() || block.radius > 0.0;
        if block.kind == ActivityKind::Away && block.chain.is_some() && warnings.wants(Code::NoEffect, schedule, block)
        {
            let message = format!("block {name} takes the NPC out of the world, so its chain never runs");
            let cure = "remove the `chain`, or give it a block of its own before this one";
            warnings.add(Code::NoEffect, block, format!("{}/chain", block.pointer), message, cure);
        }
        if block.is_once && warnings.wants(Code::NoEffect, schedule, block) {
            let fault = match block.chain.map(|chain| &warnings.content.chains[chain]) {
                None => Some(("it has no chain".to_owned(), "give it a `chain`, or remove `once`")),
                Some(chain) => endless_action(chain).map(|index| {
                    let action: &str = chain.actions[index].action.into();
                    (format!("the `{action}` of chain {} has no end", quoted(&chain.id)), GIVE_IT_AN_END)
                }),
            };
            if let Some((why, cure)) = fault {
                let message = format!("block {name} has `once`, but never finishes a lap, because {why}");
                warnings.add(Code::NoEffect, block, format!("{}/once", block.pointer), message, cure);
            }
        }
        if has_a_spot && is_idle && block.chain.is_some() && warnings.wants(Code::NoEffect, schedule, block) {
            let message = format!("block {name} has a chain, so a world makes no use of its `position` or `radius`");
            warnings.add(
                Code::NoEffect,
                block,
                format!("{}/chain", block.pointer),
                message,
                "start the chain with a `seek` of that point",
            );
        }
    }
}

/// A block that is meant to replace another is like it: it has its activity, or takes most of its time.
pub fn in_overrides(schedule: &Schedule, warnings: &mut Warnings) {
    let content = warnings.content;
    let Some(parent) = schedule.parent.map(|it| &content.schedules[it]) else { return };
    let first_hours = |it: &Block| DailySpan { length: 3 * HOUR, ..it.span };
    // A block that replaces another takes its place in the list.
    let pairs = schedule.written().zip(parent.written()).map(|(own, old)| (&own[0], &old[0]));
    for (own, old) in pairs.filter(|(own, old)| own.pointer != old.pointer) {
        let takes_its_time = match own.has_open_end || old.has_open_end {
            true => first_hours(own).shared_with(first_hours(old)) > 0,
            false => 2 * own.span.shared_with(old.span) >= old.span.length,
        };
        let is_rarer = !old.when.is_written() && own.when.is_written();
        let is_unlike = own.activity != old.activity && (!takes_its_time || is_rarer);
        if is_unlike && own.id == old.id && warnings.wants(Code::AccidentalOverride, schedule, own) {
            let what = |it: &Block| {
                format!("{} from {}", quoted(&content.activities.names[it.activity]), Clock::of(it.span.start))
            };
            let message = format!(
                "block {} ({}) has the id of a block of schedule {} ({}), and so replaces it{}",
                quoted(&own.id),
                what(own),
                quoted(&parent.id),
                what(old),
                if is_rarer { " even when its own conditions do not hold" } else { "" },
            );
            warnings.add(
                Code::AccidentalOverride,
                own,
                format!("{}/id", own.pointer),
                message,
                "to keep both, give it another `id`",
            );
        }
    }
}

/// In a town with no schedules at all, it is the game that gives them.
pub fn in_npcs(warnings: &mut Warnings) {
    let content = warnings.content;
    let is_idle = |(id, npc): &(NpcId, &Npc)| npc.schedule.is_none() && content.shared_schedules_of(*id).is_empty();
    let idle: Vec<_> = content.npc_entries().filter(is_idle).collect();
    if let Some((_, first)) = idle.first().filter(|_| !content.schedules.rows.is_empty()) {
        let names = some_of(idle.iter().map(|(id, _)| content.id_of_entry(*id)));
        let message =
            format!("{names} {} no schedule, and so will stand still", if idle.len() == 1 { "has" } else { "have" });
        let hint =
            "name a `schedule`; if the game gives one later, name one that has no blocks and has `gap` under `allow`";
        warnings.found.push(Problem::new(Code::NoSchedule, format!("/npcs/{}/schedule", first.entry), message, hint));
    }
}

/// Where most have no follower, it is the game that gives them out.
pub fn in_unused_schedules(warnings: &mut Warnings) {
    let content = warnings.content;
    let parents: HashSet<_> = content.schedules.rows.iter().filter_map(|it| it.parent).collect();
    let is_unused = |id: &ScheduleId| content.indexes().followers.get(id.0).is_empty() && !parents.contains(id);
    let unused: Vec<_> =
        content.schedules.iter().filter(|(id, it)| is_unused(id) && it.participants.is_none()).collect();
    let misnamed: HashSet<String> =
        warnings.found.iter().filter(|it| it.code == Code::SimilarIds).map(|it| it.pointer.clone()).collect();
    let are_few = 2 * unused.len() < content.schedules.rows.len();
    for (id, schedule) in unused.into_iter().filter(|_| are_few) {
        let is_meant =
            schedule.blocks.iter().map(Some).chain([None]).any(|it| is_allowed(Code::UnusedSchedule, schedule, it));
        let at = pointer_of(id) + "/id";
        if !is_meant && !misnamed.contains(&at) {
            let message = format!("no NPC follows schedule {}, and no schedule extends it", quoted(&schedule.id));
            warnings.push(Code::UnusedSchedule, at, message, "give it to an NPC, or remove it");
        }
    }
}

const GIVE_IT_AN_END: &str = "give that an end: `loop` false, no `follow`, or a `store`";

/// The index of the first. A chain with a requirement gives such an action an end.
fn endless_action(chain: &Chain) -> Option<usize> {
    let has_no_end = |action: &Action| match action.action {
        ActionKind::Patrol => action.r#loop == Some(true),
        ActionKind::Seek => action.follow == Some(true),
        ActionKind::Wander => action.store.is_none(),
        _ => false,
    };
    chain.actions.iter().position(has_no_end).filter(|_| chain.when_json.is_none())
}

pub fn in_actions(warnings: &mut Warnings) {
    for (id, chain) in warnings.content.chains.iter() {
        let mut warn = |index: usize, message: String, hint: &str| {
            warnings.found.push(Problem::new(
                Code::NoEffect,
                format!("/chains/{}/actions/{index}", id.0),
                message,
                hint,
            ));
        };
        if let Some(endless) = endless_action(chain).filter(|index| index + 1 < chain.actions.len()) {
            let before: &str = chain.actions[endless].action.into();
            let hint = &format!("remove it, or {GIVE_IT_AN_END}");
            warn(
                endless + 1,
                format!("this action is never reached, because the `{before}` before it has no end"),
                hint,
            );
        }
        for (index, action) in chain.actions.iter().enumerate() {
            let before = &chain.actions[..index];
            let has_not_moved =
                action.location.is_none() && before.last().is_some_and(|it| it.action == ActionKind::PickUp);
            if action.action == ActionKind::DropOff && has_not_moved && before.iter().any(|it| it.location.is_some()) {
                let message =
                    "this `drop_off` is done wherever the NPC is, and so puts the item back where it was".to_owned();
                warn(index, message, r#"say where to, as in "location": "@work""#);
            }
            if action.endpoint.as_ref().is_some_and(|it| it.keeps_progress) && !action.keeps_progress() {
                let message = "this endpoint has `keeps_progress`, but no length to make progress in".to_owned();
                warn(index, message, "give it `duration_seconds`");
            }
            if action.waypoints.as_ref().is_some_and(|waypoints| waypoints.iter().all(Option::is_none)) {
                warn(index, "this `patrol` has no waypoint, so the NPC stands still".to_owned(), "give it two or more");
            }
        }
    }
}
