//! `inside_out`: in some seasons a named time passes the time that it is meant to come before.

use super::Warnings;
use crate::check::Subject;
use crate::content::defs::{HoursDef, LinkDef, LocationDef, entries};
use crate::content::document::Section;
use crate::content::timing::Bounds;
use crate::content::{Block, Schedule, SeasonDays};
use crate::problem::{Code, Problem, listed, quoted};
use crate::time::{Calendar, Clock, DAY, DailySpan, describe_duration};

const CURE: &str = "use times that keep their order all year, such as `sunset` to `sunset+02:00`, or give it `seasons`";

/// The span in each season that `is_for` accepts. A season in which it covers no time has none.
fn by_season<'a>(
    timings: impl Iterator<Item = (DailySpan, Option<&'a SeasonDays>)> + Clone,
    is_for: impl Fn(usize) -> bool,
    calendar: &Calendar,
) -> Vec<(usize, Option<DailySpan>)> {
    let span_in = |season: usize| {
        let mut fitting =
            timings.clone().filter(|(_, days)| days.is_none_or(|it| it.but_the_last_day_of.contains(&season)));
        fitting.next().map(|(span, _)| span)
    };
    (0..calendar.seasons().len()).filter(|season| is_for(*season)).map(|season| (season, span_in(season))).collect()
}

fn of_a_block(timings: &[Block], calendar: &Calendar) -> Vec<(usize, Option<DailySpan>)> {
    let seasons = &timings[0].when.days.seasons;
    let spans = timings.iter().map(|it| (it.span, it.when.days.timed_for.as_deref()));
    by_season(spans, |season| seasons.is_empty() || seasons.contains(&season), calendar)
}

/// "in `summer` runs from …", if it does.
fn fault(spans: &[(usize, Option<DailySpan>)], calendar: &Calendar) -> Option<String> {
    let shortest = spans.iter().filter_map(|(_, span)| *span).min_by_key(|span| span.length);
    let is_turned = |span: DailySpan| shortest.is_some_and(|it| span.length - it.length > DAY / 2);
    let wrong: Vec<_> = spans.iter().filter(|(_, span)| span.is_none_or(is_turned)).collect();
    let (_, span) = wrong.first()?;
    let seasons =
        listed(wrong.iter().filter(|(_, it)| it == span).map(|(it, _)| calendar.seasons()[*it].as_str()).take(12));
    Some(match span.zip(shortest) {
        None => format!("covers no time in {seasons}"),
        Some((span, usual)) => {
            let (start, end) = (Clock::of(span.start), Clock::of(span.start + span.length));
            let (length, usual) = (describe_duration(span.length), describe_duration(usual.length));
            format!(
                "ends before it starts in {seasons}: {start} to {end} is {length}, against {usual} in another season"
            )
        }
    })
}

pub fn in_schedule(schedule: &Schedule, warnings: &mut Warnings) {
    let calendar = &warnings.content.calendar;
    let is_seasonal = |timings: &[Block]| timings[0].when.days.timed_for.is_some();
    let mut before: Option<&[Block]> = None;
    for timings in schedule.written() {
        let (block, last) = (&timings[0], before.replace(timings));
        let is_in_its_plan = |it: &&[Block]| it[0].has_open_end && it[0].priority == block.priority;
        let last = last.filter(is_in_its_plan).filter(|last| is_seasonal(last) || is_seasonal(timings));
        let own = is_seasonal(timings).then(|| fault(&of_a_block(timings, calendar), calendar)).flatten();
        let found = own.map(|fault| ("end", fault)).or_else(|| Some(("start", overtaking(last?, timings, calendar)?)));
        if let Some((key, fault)) = found.filter(|_| warnings.wants(Code::InsideOut, schedule, block)) {
            let message = format!("block {} {fault}", quoted(&block.id));
            warnings.add(Code::InsideOut, block, format!("{}/{key}", block.pointer), message, CURE);
        }
    }
}

/// For a block that follows one without an end.
fn overtaking(before: &[Block], timings: &[Block], calendar: &Calendar) -> Option<String> {
    let (earlier, later) = (of_a_block(before, calendar), of_a_block(timings, calendar));
    let starts = later.iter().filter_map(|(season, span)| {
        let (_, first) = earlier.iter().find(|(it, _)| it == season)?;
        Some((*season, (*first)?.start, (*span)?.start))
    });
    let mut turned = starts.clone().filter(|(_, first, next)| (0..DAY / 2).contains(&(first - next)));
    let (season, first, next) = turned.next().filter(|_| starts.clone().any(|(_, first, next)| first < next))?;
    let (name, season) = (quoted(&before[0].id), quoted(&calendar.seasons()[season]));
    Some(format!("follows {name}, but in {season} it starts at {} and that at {}", Clock::of(next), Clock::of(first)))
}

pub fn in_hours(Subject { content, document, .. }: Subject, warnings: &mut Warnings) {
    let calendar = &content.calendar;
    if calendar.times().values().all(|time| time.by_season.is_empty()) {
        return;
    }
    let of_locations = document.sections[Section::Locations].parsed::<LocationDef>().map(|it| it.hours).enumerate();
    let of_links = document.sections[Section::Links].parsed::<LinkDef>().map(|it| it.hours).enumerate();
    for (section, (owner, hours)) in of_locations.map(|it| ("locations", it)).chain(of_links.map(|it| ("links", it))) {
        for (index, fault) in
            entries(&hours).filter_map(|(index, period)| Some((index, of_a_period(period, calendar)?)))
        {
            let at = format!("/{section}/{owner}/hours/{index}/end");
            warnings.found.push(Problem::new(
                Code::InsideOut,
                at,
                format!("this period of opening hours {fault}"),
                CURE,
            ));
        }
    }
}

fn of_a_period(period: &HoursDef, calendar: &Calendar) -> Option<String> {
    let timings = Bounds { start: period.start.as_ref()?, end: period.end.as_ref(), calendar }.timings().ok()?;
    let seasons = period.when.as_ref().and_then(|when| when.seasons.as_ref());
    let is_for =
        |season: usize| seasons.is_none_or(|all| all.iter().any(|it| it.as_str() == calendar.seasons()[season]));
    fault(&by_season(timings.iter().map(|it| (it.span, it.days.as_deref())), is_for, calendar), calendar)
}
