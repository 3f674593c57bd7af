//! An *occasion* is a shared schedule, such as a festival or a quest, that has no block on an ordinary day.
//!
//! Judging a routine costs about the cube of its occasions. Where many routines have many, each is judged with only
//! some of them, and nothing is said of a time at which one of the others is on.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use crate::content::{Atom, Block, Content, Days, Routine, Routines, Schedule, ScheduleId, Situation};
use crate::time::{DAY, Time};

/// For the whole town, in the unit of `Load::work`. It takes a second or two.
const BUDGET: usize = 500_000;
/// Each routine has this much however many there are. It is enough for 25 festivals, or for 5 and as many quests.
const LEAST_FOR_ONE: usize = 1000;

/// A routine as it is judged.
pub struct Extract<'a> {
    pub schedule: Cow<'a, Schedule>,
    pub left_out: Vec<ScheduleId>,
}

/// Some occasions, by what brings them about.
#[derive(Clone, Copy, Default)]
struct Load {
    by_date: usize,
    by_facts: usize,
}

impl Load {
    /// None for a schedule that is no occasion.
    fn of(schedule: &Schedule, content: &Content) -> Option<Self> {
        let is_rare = |block: &Block| {
            let on_an_ordinary_day = block.when.decide(&mut |atom| match atom {
                Atom::Days(days) => (!days.dates.is_empty()).then_some(false),
                Atom::Facts(_) => Some(atom.holds(0, Situation::new(content, &[]))),
                Atom::Chance(_) => Some(false),
            });
            on_an_ordinary_day == Some(false)
        };
        let by_date = usize::from(schedule.blocks.iter().any(|it| it.when.calendar_parts().next().is_some()));
        let by_facts = usize::from(schedule.has_a_chance || schedule.facts_read().next().is_some());
        (schedule.participants.is_some() && schedule.blocks.iter().all(is_rare)).then_some(Self { by_date, by_facts })
    }

    fn plus(self, other: Self) -> Self {
        Self { by_date: self.by_date + other.by_date, by_facts: self.by_facts + other.by_facts }
    }

    /// Kinds of day, times sets of facts, times blocks. An ordinary routine has a few days and blocks of its own.
    fn work(self) -> usize {
        (self.by_date + 3).saturating_mul(self.by_facts + 1).saturating_mul(self.by_date + self.by_facts + 6)
    }
}

/// One for each routine. Every occasion is in at least one.
pub fn extracts<'a>(routines: &'a Routines, content: &'a Content) -> Vec<Extract<'a>> {
    let loads: Vec<Option<Load>> = content.schedules.rows.iter().map(|it| Load::of(it, content)).collect();
    let occasions_of =
        |routine: &'a Routine| routine.key.shared.iter().filter_map(|id| Some((*id, loads[id.0 as usize]?)));
    let works =
        routines.all.iter().map(|it| occasions_of(it).fold(Load::default(), |all, (_, it)| all.plus(it)).work());
    let (allowance, mut seen) = (fair_share(works.skip(loads.len()).collect()), HashSet::new());
    let extract = |routine: &'a Routine| {
        let own = routine.key.own.map_or(&[][..], |id| &content.schedules[id].blocks);
        let may_lose =
            |it: &Block| own.iter().any(|own| own.priority >= it.priority && own.span.shared_with(it.span) > 0);
        // For one who has such a fact of its own, or moves by it, the occasion may be everyday life.
        let npcs = routine.ids().take_while(|_| allowance < usize::MAX).map(|id| &content.npcs[id]);
        let personal: HashSet<_> =
            npcs.flat_map(|it| it.facts().iter().map(|(fact, _)| *fact).chain(it.facts_read())).collect();
        let is_personal = |id: ScheduleId| content.schedules[id].facts_read().any(|fact| personal.contains(&fact));
        let mut known: Vec<_> =
            occasions_of(routine).filter(|(id, _)| !seen.insert(*id) && !is_personal(*id)).collect();
        known.sort_by_cached_key(|(id, _)| !content.schedules[*id].blocks.iter().any(may_lose));
        let mut kept = Load::default();
        let over = known.into_iter().skip_while(|(_, load)| {
            kept = kept.plus(*load);
            kept.work() <= allowance
        });
        let mut left_out: Vec<ScheduleId> = over.map(|(id, _)| id).collect();
        left_out.sort_unstable();
        if left_out.is_empty() {
            return Extract { schedule: Cow::Borrowed(&*routine.schedule), left_out };
        }
        let mut key = routine.key.clone();
        key.shared.retain(|id| left_out.binary_search(id).is_err());
        Extract { schedule: content.routine(&key), left_out }
    };
    routines.all.iter().map(extract).collect()
}

/// Of any of them, in order.
pub fn all_left_out(extracts: &[Extract]) -> Vec<ScheduleId> {
    BTreeSet::from_iter(extracts.iter().flat_map(|it| &it.left_out).copied()).into_iter().collect()
}

/// The most that one routine may take. What the light ones leave of the budget goes to the others.
fn fair_share(mut works: Vec<usize>) -> usize {
    works.sort_unstable();
    let mut left = BUDGET;
    for (work, count) in works.iter().zip((1..=works.len()).rev()) {
        if *work > left / count {
            return LEAST_FOR_ONE.max(left / count);
        }
        left -= work;
    }
    usize::MAX
}

pub fn blocks<'a>(occasions: &[ScheduleId], content: &'a Content) -> impl Iterator<Item = &'a Block> {
    occasions.iter().flat_map(|id| &content.schedules[*id].blocks)
}

/// The days of those that go by the date.
pub fn dates_of(occasions: &[ScheduleId], content: &Content) -> Vec<Days> {
    let parts = blocks(occasions, content).flat_map(|block| block.when.calendar_parts());
    parts.filter(|days| !days.dates.is_empty()).cloned().collect()
}

/// All through that time.
pub fn are_off(occasions: &[ScheduleId], times: RangeInclusive<Time>, situation: Situation) -> bool {
    let days_of = |block: &Block| block.span.days_touching(*times.start(), times.end() + 1);
    !blocks(occasions, situation.content).any(|block| days_of(block).any(|day| block.when.holds(day, situation)))
}

/// On the day, and on those beside it.
pub fn are_off_around(occasions: &[ScheduleId], day: i64, situation: Situation) -> bool {
    are_off(occasions, (day - 1) * DAY..=(day + 2) * DAY - 1, situation)
}
