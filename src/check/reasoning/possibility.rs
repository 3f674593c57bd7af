//! Whether there is a day, with some facts, on which a few conditions all come out as wanted.

use super::cases::Facts;
use super::days::DayClasses;
use super::requirement::Requirement;
use super::solver::{Answer, Solver};
use crate::content::{Block, Condition, Content, FactId, FactValue, Npc, Places};

pub enum Possibility {
    On(i64, Facts),
    NoDay,
    NoFacts,
    /// There were too many days or facts to try, or it takes a value that the game probably never sets.
    Unsure,
}

impl Possibility {
    /// Each condition has whether it must hold. The `fixed` facts keep their values.
    pub fn of(
        wanted: &[(&Condition, bool)],
        fixed: &[(FactId, FactValue)],
        content: &Content,
        classes: &mut DayClasses,
    ) -> Self {
        let (conditions, calendar) = (|| wanted.iter().map(|(condition, _)| *condition), &content.calendar);
        let (days, solver) = (classes.days_for(conditions()), Solver::new(content, conditions()));
        // The first day of a lone rare part is always among those listed.
        let is_every_day_known = days.is_complete || matches!(wanted, [(only, true)] if only.parts.is_empty());
        let mut found = if is_every_day_known { Self::NoDay } else { Self::Unsure };
        let fits = |day: &&i64| wanted.iter().all(|(it, holds)| it.on_the_day(**day, calendar) != Some(!holds));
        for &day in days.list.iter().filter(fits) {
            let requirements: Vec<_> =
                wanted.iter().map(|(it, holds)| Requirement::on(day, calendar, it, *holds)).collect();
            match solver.solve_with(fixed, &requirements) {
                Answer::Found(facts) => return Self::On(day, facts),
                Answer::Impossible if !matches!(found, Self::Unsure) => found = Self::NoFacts,
                _ => found = Self::Unsure,
            }
        }
        found
    }

    pub fn is_ruled_out(&self) -> bool {
        self.why_not().is_some()
    }

    /// For a lone `when`.
    pub fn why_not(&self) -> Option<&'static str> {
        match self {
            Self::NoDay => Some("no day of the calendar fits its `when`"),
            Self::NoFacts => Some("no value of the facts fits its `when`"),
            Self::On(..) | Self::Unsure => None,
        }
    }
}

/// The places that the NPC may have on a day with that block: its own, or those after a move.
pub fn places_during<'a>(block: &Block, npc: &'a Npc, content: &Content) -> impl Iterator<Item = &'a Places> + Clone {
    let is_open = npc.moves().is_empty() || !block.when.is_written();
    let may_be = move |in_force: &Option<usize>| {
        is_open || {
            let tested = npc.moves().iter().enumerate().take(in_force.map_or(usize::MAX, |index| index + 1));
            let moves = tested.map(|(index, it)| (&it.when, Some(index) == *in_force));
            let wanted: Vec<_> = moves.chain([(&block.when, true)]).collect();
            !Possibility::of(&wanted, &[], content, &mut DayClasses::new(&content.calendar)).is_ruled_out()
        }
    };
    [None].into_iter().chain((0..npc.moves().len()).map(Some)).filter(may_be).map(|it| npc.places_after(it))
}
