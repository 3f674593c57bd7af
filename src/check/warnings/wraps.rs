//! `long_wrap`: a time that crosses midnight only because an hour was mistyped, or lacks its "pm".

use super::Warnings;
use crate::check::Subject;
use crate::content::defs::{LocationDef, TimeOfDay, entries};
use crate::content::document::{Section, parsed};
use crate::content::{ActivityKind, Block, Condition, Schedule};
use crate::problem::{Code, Problem, quoted};
use crate::time::{Clock, DAY, DailySpan, HOUR, Time, describe_duration};

/// No night is this long.
const LONGEST_LIKELY_WRAP: Time = 20 * HOUR;
const NOON: Time = 12 * HOUR;

fn described(span: DailySpan) -> String {
    let (start, end) = (Clock::of(span.start), Clock::of(span.start + span.length));
    format!("from {start} past midnight to {end}, which is {}", describe_duration(span.length))
}

fn in_the_evening(clock: Clock) -> String {
    let meaning = if clock.seconds() < NOON { "pm" } else { "at night" };
    format!("if {clock} is {meaning}, write {}", Clock::of(clock.seconds() + NOON))
}

pub fn in_schedule(schedule: &Schedule, warnings: &mut Warnings) {
    too_long(schedule, warnings);
    back_before_dawn(schedule, warnings);
}

/// `8:00-12:00` and then `1:00-5:00`, or the starts `9:00` and then `5:00`.
fn back_before_dawn(schedule: &Schedule, warnings: &mut Warnings) {
    for [before, block] in
        schedule.blocks.array_windows().filter(|[one, next]| one.when == next.when && !next.has_a_named_time)
    {
        let (start, reached) = (block.span.start, before.span.start + before.span.length);
        let follows_as_pm = match before.has_open_end {
            true => block.has_open_end,
            false => reached <= 13 * HOUR && (0..=HOUR).contains(&(start + NOON - reached)),
        };
        let is_awake = warnings.content.activities[block.activity].kind != ActivityKind::Sleep;
        let is_back = (7 * HOUR..13 * HOUR).contains(&before.span.start) && (HOUR..7 * HOUR).contains(&start);
        if is_back
            && follows_as_pm
            && is_awake
            && [before, block].iter().all(|it| warnings.wants(Code::LongWrap, schedule, it))
        {
            let (start, earlier) = (Clock::of(start), Clock::of(before.span.start));
            let message = format!(
                "block {} starts at {start} in the night, but is listed after one that starts at {earlier}",
                quoted(&block.id)
            );
            warnings.add(Code::LongWrap, block, format!("{}/start", block.pointer), message, &in_the_evening(start));
        }
    }
}

fn too_long(schedule: &Schedule, warnings: &mut Warnings) {
    for block in schedule.blocks.iter().filter(|block| block.wraps && block.span.length > NOON) {
        let (span, kind) = (block.span, warnings.content.activities[block.activity].kind);
        let end = Clock::of(span.start + span.length);
        // An all-day block is there to be covered, and one of another priority or other days is no rival.
        let others = || {
            schedule.blocks.iter().filter(|it| it.listed != block.listed && (it.has_open_end || it.span.length < DAY))
        };
        let is_a_rival = |it: &&Block| {
            it.priority == block.priority
                && (it.when == block.when || block.when != Condition::default() && it.when == Condition::default())
        };
        let extent = |it: &Block| if it.has_open_end { DailySpan { length: 1, ..it.span } } else { it.span };
        let overlaps = others().filter(is_a_rival).any(|it| span.shared_with(extent(it)) > 0);
        let meets_the_next = others().any(|it| Clock::of(it.span.start) == end);

        let is_too_long = span.length > LONGEST_LIKELY_WRAP && (overlaps || !meets_the_next);
        let longest = match kind {
            ActivityKind::Idle if meets_the_next => DAY,
            ActivityKind::Idle => 18 * HOUR,
            ActivityKind::Eat | ActivityKind::Travel => NOON,
            _ if meets_the_next && overlaps => 18 * HOUR,
            // Whoever leaves out one "pm" leaves it out of the next start too. Nearly a whole day is more likely meant.
            _ if meets_the_next && span.length <= 21 * HOUR && span.start < 13 * HOUR => 18 * HOUR,
            _ if meets_the_next => DAY,
            _ => 15 * HOUR,
        };
        let lacks_its_pm = end.seconds() < NOON && span.length >= longest;
        if (is_too_long || lacks_its_pm) && warnings.wants(Code::LongWrap, schedule, block) {
            let (key, cure) = match kind {
                ActivityKind::Sleep if lacks_its_pm && span.start <= NOON => {
                    ("start", in_the_evening(Clock::of(span.start)))
                }
                _ if lacks_its_pm && kind != ActivityKind::Sleep => ("end", in_the_evening(end)),
                _ => ("end", "write another hour, or swap the start and the end".to_owned()),
            };
            let message = format!("block {} runs {}", quoted(&block.id), described(span));
            warnings.add(Code::LongWrap, block, format!("{}/{key}", block.pointer), message, &cure);
        }
    }
}

/// `9:00-5:00`. An inn may well be open from six in the morning until two.
pub fn in_hours(Subject { content, document, .. }: Subject, warnings: &mut Warnings) {
    let is_suspect = |span: DailySpan| {
        (19 * HOUR..DAY).contains(&span.length) && (3 * HOUR..NOON).contains(&(span.start + span.length - DAY))
    };
    let mut reader = document.sections[Section::Locations].reader();
    for (id, _) in content.locations.iter().filter(|(_, it)| it.hours().0.iter().any(|(span, _)| is_suspect(*span))) {
        let location: LocationDef = reader.get(id.0 as usize).map(parsed).unwrap_or_default();
        for (index, period) in entries(&location.hours) {
            let clocks = [&period.start, &period.end].map(|time| time.as_ref().and_then(TimeOfDay::clock));
            let Some((start, end)) = clocks[0].zip(clocks[1]).filter(|(start, end)| end < start) else { continue };
            let Some(span) = DailySpan::between(start, end).ok().filter(|span| is_suspect(*span)) else { continue };
            let message = format!("{} is open {}", quoted(&location.id), described(span));
            let [pm, next_day] = [NOON, DAY].map(|later| Clock::after_midnight(end.seconds() + later).unwrap_or(end));
            let hint = format!("if {end} is pm, write {pm}; if it is meant, write {next_day}");
            warnings.found.push(Problem::new(
                Code::LongWrap,
                format!("/locations/{}/hours/{index}/end", id.0),
                message,
                hint,
            ));
        }
    }
}
