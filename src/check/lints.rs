//! Warnings: content that works, but probably not as meant.

use crate::content::defs::{BlockDef, ScheduleDef};
use crate::problem::{At, Code, Problem, quoted};
use crate::time::{DailySpan, HOUR, Time, describe_duration};

/// No night is this long, so a wrap past it is more likely an end that was typed too early.
const LONGEST_LIKELY_WRAP: Time = 20 * HOUR;

pub fn in_schedule(schedule: &ScheduleDef, at: At, problems: &mut Vec<Problem>) {
    let at = at.key("blocks");
    for (index, block) in schedule.blocks.iter().enumerate() {
        let is_allowed = |code: Code| schedule.allow.iter().chain(&block.allow).flatten().any(|it| it == code.as_str());
        problems.extend(long_wrap(block, at.index(index)).filter(|problem| !is_allowed(problem.code)));
    }
}

fn long_wrap(block: &BlockDef, at: At) -> Option<Problem> {
    let (start, end) = (block.start?, block.end?);
    let span = DailySpan::between(start, end).ok().filter(|span| end < start && span.length > LONGEST_LIKELY_WRAP)?;
    let (id, length) = (quoted(&block.effective_id()), describe_duration(span.length));
    Some(Problem::new(
        Code::LongWrap,
        at.key("end"),
        format!("block {id} runs from {start} past midnight to {end}, which is {length}"),
        "correct the hour, or list `long_wrap` under `allow` if it is meant",
    ))
}
