//! A block's chain and its `otherwise` chains are the *duties* of a job. This says which is done, and why not the others.

use crate::content::{ChainId, Id, Situation};
use crate::problem::quoted;

/// Why a duty is being done or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DutyVerdict {
    /// It is the one being done.
    Chosen,
    /// Its `when` does not hold.
    Unmet,
    /// One of its actions failed in this lap.
    Failed,
    /// Its `when` holds by now, so it may be chosen for the next lap.
    Possible,
    /// A duty before it was chosen.
    NotNeeded,
}

/// Why one chain of a job is being done or not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DutyEvidence {
    /// The chain.
    pub chain_id: Id,
    /// The kind of reason.
    pub verdict: DutyVerdict,
    /// The reason as a sentence.
    pub reason: String,
    /// The facts that its `when` reads, each with its value now.
    pub facts: Vec<(Id, String)>,
}

/// The chain and its alternatives, in order. It is empty unless one of them has a requirement. `failed` is the duty
/// that failed last in this lap, with what went wrong.
pub fn duties(
    first: ChainId,
    chosen: Option<ChainId>,
    failed: Option<(ChainId, &str)>,
    day: i64,
    situation: Situation,
) -> Vec<DutyEvidence> {
    let (content, mut is_past_the_choice) = (situation.content, false);
    let judge = |chain: ChainId| {
        let when = content.requirement(chain);
        let read = std::collections::BTreeSet::from_iter(when.into_iter().flat_map(|it| it.facts_read()));
        let values = || read.iter().filter_map(|fact| Some((&content.facts[*fact].id, situation.fact(*fact)?)));
        let standing: Vec<String> = values().map(|(fact, value)| format!("{} is {value}", quoted(fact))).collect();
        let standing = if standing.is_empty() { String::new() } else { format!(" ({})", standing.join(", ")) };
        let unmet = when.and_then(|when| Some(when.describe(when.failure(day, situation)?, day, situation)));
        let (verdict, reason) = match (unmet, failed) {
            (unmet, _) if chosen == Some(chain) => {
                is_past_the_choice = true;
                let reason = match (when, unmet) {
                    (None, _) => "it has no requirement".to_owned(),
                    (_, None) => format!("its requirement holds{standing}"),
                    (_, Some(_)) => format!("its requirement held as this lap began{standing}"),
                };
                (DutyVerdict::Chosen, reason)
            }
            _ if is_past_the_choice => (DutyVerdict::NotNeeded, "a duty before it was chosen".to_owned()),
            (_, Some((it, failure))) if it == chain => (DutyVerdict::Failed, format!("it failed: {failure}")),
            (Some(unmet), _) => (DutyVerdict::Unmet, format!("it {unmet}")),
            (None, _) => (DutyVerdict::Possible, format!("it is tried again when this lap is over{standing}")),
        };
        let facts = values().map(|(fact, value)| (fact.clone(), value.as_request_text())).collect();
        DutyEvidence { chain_id: content.chains[chain].id.clone(), verdict, reason, facts }
    };
    let is_a_job = content.alternatives(first).any(|chain| content.requirement(chain).is_some());
    content.alternatives(first).take_while(|_| is_a_job).map(judge).collect()
}
