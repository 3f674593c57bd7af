//! What an NPC should do at one moment.

use super::query::{Bound, require_time};
use super::{Query, QueryError, Town};
use crate::activity::{self, ActiveBlock, Circumstances, DutyEvidence, Gate, Status, Step};
use crate::problem::{Problem, quoted};
use crate::route::Route;
use crate::schedule::{Agenda, BlockEvidence, Occurrence};
use crate::time::{Clock, DAY, Time};

/// The answer to a [`Query`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Resolution {
    /// Where the NPC stands with its schedule.
    pub status: Status,
    /// The active block, if there is one.
    pub block: Option<ActiveBlock>,
    /// The way there, when navigating from a known location.
    pub route: Option<Route>,
    /// Empty unless the status is ready.
    pub steps: Vec<Step>,
    /// Only if ready, and the query asked for it.
    pub command: Option<Command>,
    /// Only if the query asked for it.
    pub evidence: Option<Evidence>,
    /// What is wrong with the schedule.
    pub issues: Vec<Problem>,
    /// The answer holds until this time, unless a fact or the location changes. At most 24 hours ahead.
    pub next_change_time: Time,
}

/// An order to carry out the answer's block and steps.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Command {
    /// `<npc>/<schedule>/<block>/<active_from>`: the same for every query within one stint. If the block's chain has a
    /// requirement, `:<chain>` follows the block, and names the duty.
    pub id: String,
}

/// Why the answer is what it is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Evidence {
    /// Every block of the schedule, as listed.
    pub blocks: Vec<BlockEvidence>,
    /// The active block's chain and its `otherwise` chains, if any of them has a requirement.
    pub duties: Vec<DutyEvidence>,
    /// Which link is shut, or that there is none.
    pub no_route_reason: Option<String>,
    /// Whether the NPC is early, the location closed, or a link yet to open.
    pub waiting_reason: Option<String>,
}

impl Town {
    /// The active block, the arrival gate and the steps. A faulty inline schedule is an answer, not an error.
    pub fn resolve(&self, query: &Query) -> Result<Resolution, QueryError> {
        require_time(query.time, "/time")?;
        let bound = Bound::new(query, &self.content)?;
        let resolution = match bound.agenda() {
            Some(agenda) => follow(&agenda, &bound, query),
            None => Resolution::bare(Status::Invalid, query.time + DAY),
        };
        Ok(Resolution { issues: bound.issues, ..resolution })
    }
}

impl Resolution {
    pub(crate) fn bare(status: Status, next_change_time: Time) -> Self {
        let (steps, issues) = Default::default();
        Self { status, block: None, route: None, steps, command: None, evidence: None, issues, next_change_time }
    }
}

fn duties_in(Occurrence { block, day, .. }: Occurrence, agenda: &Agenda) -> Vec<DutyEvidence> {
    let situation = agenda.traveller.situation;
    let of =
        |first| activity::duties(first, situation.content.first_possible(first, day, situation), None, day, situation);
    block.chain.map(of).unwrap_or_default()
}

fn follow(agenda: &Agenda, bound: &Bound, query: &Query) -> Resolution {
    let (time, content) = (query.time, bound.content);
    let stretch = agenda.stretch_at(time);
    let mut answer = Resolution::bare(Status::NoActiveBlock, stretch.until.min(time + DAY));
    answer.evidence = query.explain.then(|| Evidence {
        blocks: agenda.evidence(time, stretch.occurrence),
        duties: stretch.occurrence.map(|it| duties_in(it, agenda)).unwrap_or_default(),
        no_route_reason: None,
        waiting_reason: None,
    });
    let Some((occurrence, there)) = stretch.occurrence.and_then(|it| Some((it, agenda.location(it)?))) else {
        return answer;
    };

    let gate = agenda.gate(occurrence, (bound.here, there), time, stretch.until);
    answer.status = gate.status();
    answer.next_change_time = agenda.next_gate_change(occurrence, (bound.here, there), time, stretch.until);
    let block = ActiveBlock::of(
        occurrence,
        &stretch,
        agenda.schedule_of(occurrence),
        bound.interner[there].into(),
        content,
        |npc| &content.npcs.names[npc],
    );
    match (gate, &mut answer.evidence) {
        (Gate::Open, _) => {
            let locate = |place: &_| agenda.places_on(occurrence.day).get(place).map(|it| bound.interner[it].into());
            let circumstances =
                Circumstances { day: occurrence.day, situation: agenda.traveller.situation, locate: &locate };
            answer.steps = activity::steps(occurrence.block, &block, circumstances);
            let npc = bound.npc.map_or("", |npc| &content.npcs.names[npc]);
            answer.command = query.issue_command.then(|| Command { id: block.command_id(npc, &answer.steps) });
        }
        (Gate::Away(path), _) => answer.route = bound.here.map(|here| Route::of(here, &path, &bound.interner)),
        (Gate::Crossing { to, opens_at }, Some(evidence)) => {
            evidence.waiting_reason =
                Some(format!("the link to {} opens at {}", quoted(&bound.interner[to]), Clock::of(opens_at)));
        }
        (Gate::NoRoute { from }, Some(evidence)) => {
            evidence.no_route_reason =
                Some(agenda.traveller.explain_no_path(from, there, time, |it| &bound.interner[it]));
        }
        (Gate::Early, Some(evidence)) => {
            evidence.waiting_reason = Some(format!("the block starts at {}", Clock::of(occurrence.start)));
        }
        (Gate::Closed, Some(evidence)) => {
            evidence.waiting_reason = Some(format!("{} is closed at {}", quoted(&block.location_id), Clock::of(time)));
        }
        _ => {}
    }
    Resolution { block: Some(block), ..answer }
}
