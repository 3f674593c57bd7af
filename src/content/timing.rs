//! When a block or a period of opening hours is. With a named time, that may differ from season to season.

use std::collections::BTreeMap;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::defs::TimeOfDay;
use super::{Condition, SeasonDays};
use crate::time::{Calendar, Clock, DAY, DailySpan, SpanError, Time};

/// The span that a block or period has on some days.
pub struct Timing {
    pub span: DailySpan,
    /// None for all.
    pub days: Option<Arc<SeasonDays>>,
}

impl Timing {
    /// The condition, on these days alone.
    pub fn limit(&self, mut when: Condition) -> Condition {
        when.days.timed_for = self.days.clone();
        when
    }
}

/// A start and an end, with their names looked up.
#[derive(Clone, Copy)]
pub struct Bounds<'a> {
    pub start: &'a TimeOfDay,
    /// None for an open end.
    pub end: Option<&'a TimeOfDay>,
    pub calendar: &'a Calendar,
}

/// In seconds after midnight. None for a name that the calendar lacks.
pub fn seconds_in(season: usize, time: &TimeOfDay, calendar: &Calendar) -> Option<Time> {
    match time {
        TimeOfDay::Clock(clock) => Some(clock.seconds()),
        TimeOfDay::Named { name, offset } => Some(calendar.times().get(name.as_str())?.in_season(season) + offset),
    }
}

impl Bounds<'_> {
    pub fn vary_by_season(self) -> bool {
        let named = [self.start].into_iter().chain(self.end).filter_map(TimeOfDay::name);
        named.filter_map(|name| self.calendar.times().get(name.as_str())).any(|it| !it.by_season.is_empty())
    }

    /// None if either is no time of day.
    pub fn clocks_in(self, season: usize) -> Option<(Clock, Option<Clock>)> {
        let clock = |time| Clock::after_midnight(seconds_in(season, time, self.calendar)?);
        Some((clock(self.start)?, if let Some(end) = self.end { Some(clock(end)?) } else { None }))
    }

    /// On a day of that season which is followed by one of `next`.
    fn span_in(self, season: usize, next: usize) -> Result<DailySpan, SpanError> {
        let (start, end) = self.clocks_in(season).ok_or(SpanError::Empty)?;
        let Some(end) = end else { return Ok(DailySpan::whole_day_from(start)) };
        let span = DailySpan::between(start, end)?;
        match self.clocks_in(next).and_then(|(_, end)| end).filter(|_| end < start) {
            Some(tomorrows) => {
                let length = (span.length + tomorrows.seconds() - end.seconds()).min(DAY);
                (length > 0).then_some(DailySpan { length, ..span }).ok_or(SpanError::Empty)
            }
            None => Ok(span),
        }
    }

    /// Each different span once. Days on which it covers no time have none, which is an error only if all are so.
    pub fn timings(self) -> Result<SmallVec<[Timing; 1]>, SpanError> {
        if !self.vary_by_season() {
            return self.span_in(0, 0).map(|span| smallvec![Timing { span, days: None }]);
        }
        let (count, mut by_span) = (self.calendar.seasons().len(), BTreeMap::new());
        for (season, is_last) in (0..count).flat_map(|season| [(season, false), (season, true)]) {
            match self.span_in(season, if is_last { (season + 1) % count } else { season }) {
                Ok(span) => {
                    let days: &mut SeasonDays = by_span.entry((span.start, span.length)).or_default();
                    if is_last { &mut days.the_last_day_of } else { &mut days.but_the_last_day_of }.push(season);
                }
                Err(SpanError::Empty) => {}
                Err(error) => return Err(error),
            }
        }
        let timing = |((start, length), days)| Timing { span: DailySpan { start, length }, days: Some(Arc::new(days)) };
        if by_span.is_empty() { Err(SpanError::Empty) } else { Ok(by_span.into_iter().map(timing).collect()) }
    }
}
