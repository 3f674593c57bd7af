//! What is plain from one block or chain: `long_wrap` and `no_effect`.

use super::Warnings;
use crate::content::defs::{Action, ActionKind};
use crate::content::{ActivityKind, Schedule};
use crate::problem::{Code, Problem, quoted};
use crate::time::{Clock, HOUR, Time, describe_duration};

/// No night is this long, so a wrap past it is more likely an end that was typed too early.
const LONGEST_LIKELY_WRAP: Time = 20 * HOUR;

pub fn in_schedule(schedule: &Schedule, warnings: &mut Warnings) {
    for block in &schedule.blocks {
        let (span, name) = (block.span, quoted(&block.id));
        if block.wraps && span.length > LONGEST_LIKELY_WRAP && warnings.wants(Code::LongWrap, schedule, block) {
            let (start, end, length) =
                (Clock::of(span.start), Clock::of(span.start + span.length), describe_duration(span.length));
            let message = format!("block {name} runs from {start} past midnight to {end}, which is {length}");
            warnings.add(Code::LongWrap, block, format!("{}/end", block.pointer), message, "correct the hour");
        }
        let is_idle =
            matches!(warnings.content.activities[block.activity].kind, ActivityKind::Idle | ActivityKind::Travel);
        let has_a_spot = block.position.is_some() || block.radius > 0.0;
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

pub fn in_actions(warnings: &mut Warnings) {
    let has_no_end = |action: &Action| match action.action {
        ActionKind::Patrol => action.r#loop == Some(true),
        ActionKind::Seek => action.follow == Some(true),
        ActionKind::Wander => action.store.is_none(),
        _ => false,
    };
    for (id, chain) in warnings.content.chains.iter() {
        let mut warn = |index: usize, message: String, hint: &str| {
            warnings.found.push(Problem::new(
                Code::NoEffect,
                format!("/chains/{}/actions/{index}", id.0),
                message,
                hint,
            ));
        };
        if let Some(endless) = chain.actions.iter().position(has_no_end).filter(|index| index + 1 < chain.actions.len())
        {
            let before: &str = chain.actions[endless].action.into();
            let hint = "remove it, or give that an end: `loop` false, no `follow`, or a `store`";
            warn(
                endless + 1,
                format!("this action is never reached, because the `{before}` before it has no end"),
                hint,
            );
        }
        for (index, action) in chain.actions.iter().enumerate() {
            if action.waypoints.as_ref().is_some_and(|waypoints| waypoints.iter().all(Option::is_none)) {
                warn(index, "this `patrol` has no waypoint, so the NPC stands still".to_owned(), "give it two or more");
            }
        }
    }
}
