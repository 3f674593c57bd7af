//! `gap`, `overlap`, `special_case_loses` and `never_active`.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::{Followers, Losers};
use crate::check::reasoning::cases::{Facts, describe, stretches};
use crate::check::reasoning::contest::{Contest, Entrant};
use crate::check::reasoning::days::DayClasses;
use crate::check::reasoning::possibility::Possibility;
use crate::check::reasoning::requirement::Requirement;
use crate::check::reasoning::solver::{Answer, Solver};
use crate::check::warnings::occasions::are_off;
use crate::check::warnings::{NEVER_HOLDS, Warnings, is_allowed};
use crate::content::{ActivityKind, Atom, Block, Condition, Content, FactTest, Schedule, Situation};
use crate::problem::{Code, quoted};
use crate::schedule::Occurrence;
use crate::time::{Clock, DAY, Time, describe_duration};

/// One block beating another, and a case in which it does.
struct Defeat<'a> {
    winner: &'a Block,
    time: Time,
    facts: Facts,
}

pub struct Judge<'a> {
    schedule: &'a Schedule,
    at: &'a str,
    followers: Followers<'a>,
    solver: &'a Solver,
    may_win: Vec<bool>,
    /// By the loser.
    defeats: BTreeMap<(usize, Loss), Defeat<'a>>,
    /// As times of day, which may run past 24:00.
    gaps: Vec<Range<Time>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Loss {
    Any,
    AsASpecialCase,
    InAnOverlap,
}

impl<'a> Judge<'a> {
    pub fn new(schedule: &'a Schedule, at: &'a str, followers: Followers<'a>, solver: &'a Solver) -> Self {
        let may_win = vec![false; schedule.blocks.len()];
        Self { schedule, at, followers, solver, may_win, defeats: BTreeMap::new(), gaps: Vec::new() }
    }

    /// Gives facts for each way in which the contest can go.
    pub fn hear(&mut self, contest: &Contest<'a>, time: Time, warnings: &mut Warnings) -> Vec<Facts> {
        let (mut found, mut requirements) = (Vec::new(), Vec::new());
        for (rank, entrant) in contest.0.iter().enumerate() {
            requirements.extend(entrant.covers());
            let answer = self.solver.solve(&requirements);
            self.may_win[entrant.occurrence.block.listed] |= !matches!(answer, Answer::Impossible);
            if let Some(facts) = answer.facts() {
                found.push(facts);
                for loser in &contest.0[rank + 1..] {
                    if entrant.occurrence.block.is_once {
                        let covers = self.solver.solve(&Vec::from_iter(loser.covers()));
                        self.may_win[loser.occurrence.block.listed] |= !matches!(covers, Answer::Impossible);
                    } else {
                        self.note_defeat(entrant.occurrence, loser, &mut requirements, time, warnings.content);
                    }
                }
            }
            if entrant.always_covers() {
                return found;
            }
            requirements.truncate(rank);
            requirements.push(entrant.is_absent());
        }
        if let Some(facts) = self.solver.solve(&requirements).facts() {
            let own = self.followers.own_facts.iter();
            if let Some(facts) = own.filter_map(|own| self.solver.solve_with(own, &requirements).facts()).next() {
                self.note_gap(time, &facts, warnings);
            }
            found.push(facts);
        }
        found
    }

    /// `requirements` make the winner win.
    fn note_defeat(
        &mut self,
        winner: Occurrence<'a>,
        loser: &Entrant<'a>,
        requirements: &mut Vec<Requirement<'a>>,
        time: Time,
        content: &Content,
    ) {
        let beaten = loser.occurrence;
        let are_equals = winner.block.priority == beaten.block.priority;
        // A festival must outrank the day's work, but may well yield to a night's sleep.
        let is_passed_over = beaten.block.shared_by.is_some()
            && beaten.block.priority >= 0
            && winner.block.kind == ActivityKind::Work
            && !is_allowed(Code::SpecialCaseLoses, self.schedule, Some(winner.block));
        let kinds = [
            (Loss::Any, !self.may_win[beaten.block.listed]),
            (
                Loss::AsASpecialCase,
                (are_equals || is_passed_over)
                    && self.is_special(beaten.block, content)
                    && !self.is_special(winner.block, content),
            ),
            (Loss::InAnOverlap, are_equals && overlap(winner, beaten)),
        ];
        let keys = kinds.into_iter().filter(|(_, is_so)| *is_so).map(|(kind, _)| (beaten.block.listed, kind));
        let keys: Vec<_> = keys.filter(|key| !self.defeats.contains_key(key)).collect();
        if keys.is_empty() {
            return;
        }
        let count = requirements.len();
        requirements.extend(loser.covers());
        let is_true = |facts: &Facts| are_off(self.followers.left_out, time..=time, Situation::new(content, facts));
        if let Some(facts) = self.solver.solve(requirements).facts().filter(is_true) {
            self.defeats
                .extend(keys.into_iter().map(|key| (key, Defeat { winner: winner.block, time, facts: facts.clone() })));
        }
        requirements.truncate(count);
    }

    fn note_gap(&mut self, time: Time, facts: &Facts, warnings: &mut Warnings) {
        let (content, schedule, of_day) = (warnings.content, self.schedule, time.rem_euclid(DAY));
        if self.followers.may_have_gaps
            || self.gaps.iter().any(|gap| gap.contains(&of_day) || gap.contains(&(of_day + DAY)))
        {
            return;
        }
        let stretch_at = |time| stretches(schedule, Situation::new(content, facts), time, time).next();
        let Some(gap) = stretch_at(time).filter(|it| it.occurrence.is_none()) else { return };
        if !are_off(self.followers.left_out, gap.from - 1..=gap.until, Situation::new(content, facts)) {
            return;
        }
        let [before, after] =
            [gap.from - 1, gap.until].map(|time| stretch_at(time).and_then(|it| it.occurrence).map(|it| it.block));
        // One who is away stays so until its next block.
        if before.is_some_and(|block| block.kind == ActivityKind::Away) {
            return;
        }
        let has_no_neighbour = before.is_none() && after.is_none();
        let others = schedule.blocks.iter().filter(|_| has_no_neighbour).map(Some);
        if [before, after].into_iter().chain(others).any(|block| is_allowed(Code::Gap, schedule, block)) {
            return;
        }
        let (start, length) = (gap.from.rem_euclid(DAY), gap.until - gap.from);
        self.gaps.push(start..start + length);
        let extent = match length {
            ..DAY => format!("from {} to {}", Clock::of(gap.from), Clock::of(gap.until)),
            _ if before.is_some() && after.is_some() => {
                format!("for {} from {}", describe_duration(length), Clock::of(gap.from))
            }
            _ => "for days on end".to_owned(),
        };
        let subject = match self.followers.npcs.first().filter(|(npc, _)| content.npcs[*npc].schedule.is_none()) {
            Some((npc, _)) => format!("{}, who has only shared schedules,", quoted(content.id_of_entry(*npc))),
            None => format!("schedule {}", quoted(&schedule.id)),
        };
        let message = format!("{subject} has no block {extent}, as {}", describe(content, time, facts));
        let cure = "the NPC stands still meanwhile, so add a block, or an all-day one as a background";
        match before {
            Some(block) if warnings.has_given(Code::Gap, block) => {}
            Some(block) => warnings.add(Code::Gap, block, format!("{}/end", block.pointer), message, cure),
            None => warnings.push(Code::Gap, format!("{}/id", self.at), message, cure),
        }
    }

    /// A block gets the one warning that says most.
    pub fn conclude(
        self,
        has_seen_every_day: bool,
        losers: &mut Losers,
        classes: &mut DayClasses,
        warnings: &mut Warnings,
    ) {
        let (content, own_blocks) = (warnings.content, format!("{}/blocks/", self.at));
        let mut pairs = HashSet::new();
        for timings in self.schedule.written() {
            let block = &timings[0];
            let defeat = |kind| {
                let mut all = timings.iter().filter_map(|it| Some((it, self.defeats.get(&(it.listed, kind))?)));
                all.find(|(_, it)| !warnings.has_doubted_the_times_of(it.winner))
            };
            let (name, case) = (quoted(&block.id), |it: &Defeat| describe(content, it.time, &it.facts));
            let rival = |it: &Defeat| match it.winner.shared_by.as_ref() {
                other if other == block.shared_by.as_ref() => quoted(&it.winner.id),
                other => {
                    format!("{} of schedule {}", quoted(&it.winner.id), quoted(other.unwrap_or(&self.schedule.id)))
                }
            };
            let always_loses = || {
                let such_as = defeat(Loss::Any).map(|(_, it)| format!(", as {} does {}", rival(it), case(it)));
                format!("block {name} is never active: another always wins{}", such_as.unwrap_or_default())
            };
            let never_wins = timings.iter().all(|it| !self.may_win[it.listed]);
            let is_alone = self.schedule.blocks.last().is_some_and(|it| it.shared_by.is_none());
            let is_written_here = block.pointer.starts_with(&own_blocks);
            if !is_alone && (is_written_here || block.shared_by.is_some()) && !(never_wins && has_seen_every_day) {
                losers.note(block, None);
            }
            // A schedule may outrank what it inherits on purpose, and so may one that is for its NPCs.
            let never_wins = never_wins && (block.shared_by.is_some() || (is_alone && is_written_here));
            let (code, key, message, cure) = if warnings.has_doubted_the_times_of(block) {
                continue;
            } else if let Some((_, it)) = defeat(Loss::AsASpecialCase) {
                let message = format!(
                    "block {name} is for special days or facts, but loses to the everyday {} {}",
                    rival(it),
                    case(it)
                );
                let cure = match it.winner.priority {
                    same if same == block.priority => {
                        "at equal priority the shorter block wins, so give this one a higher `priority`".to_owned()
                    }
                    higher => format!(
                        "that has priority {higher}, so give this one a higher `priority`, such as {}",
                        higher + 1
                    ),
                };
                let is_like_a_move =
                    block.span.length == DAY && block.shared_by.is_none() && block.when.facts_read().next().is_some();
                let other_cure = if is_like_a_move {
                    "; for a new home and the same days, give the NPC `moves` instead"
                } else {
                    ""
                };
                (Code::SpecialCaseLoses, "", message, cure + other_cure)
            } else if never_wins && let Some(why) = impossibility(timings, content, classes) {
                (Code::NeverActive, "/when", format!("block {name} is never active: {why}"), NEVER_HOLDS.to_owned())
            } else if never_wins && has_seen_every_day && is_alone {
                (Code::NeverActive, "", always_loses(), "raise its `priority`, or remove it".to_owned())
            } else if never_wins && has_seen_every_day {
                losers.note(block, (!is_allowed(Code::NeverActive, self.schedule, Some(block))).then(always_loses));
                continue;
            } else if let Some((block, it)) = defeat(Loss::InAnOverlap).filter(|(block, it)| {
                pairs.insert((block.listed.min(it.winner.listed), block.listed.max(it.winner.listed)))
            }) {
                if is_allowed(Code::Overlap, self.schedule, Some(it.winner)) {
                    continue;
                }
                let (other, spans) = (rival(it), (block.span, it.winner.span));
                let message = format!(
                    "block {name} ({}) overlaps {other} ({}) at equal priority, and loses to it {}",
                    spans.0,
                    spans.1,
                    case(it)
                );
                (
                    Code::Overlap,
                    "",
                    message,
                    "end one where the other starts, or give the one that should win a higher `priority`".to_owned(),
                )
            } else {
                continue;
            };
            if warnings.wants(code, self.schedule, block) {
                warnings.add(code, block, format!("{}{key}", block.pointer), message, &cure);
            }
        }
    }

    /// Weekdays, seasons, defaults and NPCs' own facts make the ordinary routine, in which a short block is meant to win.
    /// For a shared block, any condition is special.
    fn is_special(&self, block: &Block, content: &Content) -> bool {
        let is_usual = |(fact, test): &(_, FactTest)| {
            let own = self.followers.own_facts.iter().copied().flatten().filter(|(it, _)| it == fact);
            own.map(|(_, value)| value).chain(&content.facts[*fact].default).any(|it| test.passes(it))
        };
        let on_an_ordinary_day = block.when.decide(&mut |atom| match atom {
            Atom::Days(days) => (!days.dates.is_empty() || days.every.is_some()).then_some(false),
            Atom::Facts(tests) => Some(tests.iter().all(is_usual)),
            Atom::Chance(chance) => Some(chance.odds > 0.5),
        });
        on_an_ordinary_day == Some(false) || (block.shared_by.is_some() && block.when.is_written())
    }
}

fn impossibility(timings: &[Block], content: &Content, classes: &mut DayClasses) -> Option<&'static str> {
    let mut why_not = |when: &Condition| Possibility::of(&[(when, true)], &[], content, classes).why_not();
    timings.iter().map(|it| why_not(&it.when)).collect::<Option<Vec<_>>>()?.into_iter().max()
}

/// Crossing or the same, as against nested. Open ends make way for each other, and a whole day is a background.
fn overlap(one: Occurrence, other: Occurrence) -> bool {
    let is_within = |inner: Occurrence, outer: Occurrence| outer.start <= inner.start && inner.end <= outer.end;
    let are_the_same =
        (one.start, one.end, one.block.has_open_end) == (other.start, other.end, other.block.has_open_end);
    are_the_same
        || !([one, other].iter().any(|it| it.end - it.start == DAY) || is_within(one, other) || is_within(other, one))
}
