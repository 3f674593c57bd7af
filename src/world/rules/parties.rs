//! `with` on a travel block. Those who set out from one place wait for each other, and then share one timetable.

use super::state;
use crate::content::NpcId;
use crate::world::queries::actor::Actor;
use crate::world::queries::parties::{
    LONGEST_WAIT_FOR_COMPANY, awaited, gathering, is_here_or_coming, may_have_company, members, partners,
};
use crate::world::tables::{Gathering, State, Subject, Tables};

#[derive(PartialEq)]
pub enum Company {
    Awaited,
    None,
}

/// For an NPC who could set out for its block now.
pub fn gather(tables: &mut Tables, id: NpcId) -> Company {
    let actor = Actor::of(tables, id);
    let duty = actor.npc.duty().filter(|duty| actor.npc.inside().is_some() && may_have_company(actor, *duty));
    let Some(duty) = duty else { return Company::None };
    // One who has waited for a link, or is half way, goes on with those who can go in this very second.
    let until = match actor.npc.state() {
        State::Gathering(_) => return Company::Awaited,
        State::Undecided => actor.now() + LONGEST_WAIT_FOR_COMPANY,
        _ => actor.now(),
    };
    let partners = partners(actor, duty, until);
    if !partners.iter().any(|partner| is_here_or_coming(actor, *partner)) {
        return Company::None;
    }
    state::enter(tables, id, State::Gathering(Box::new(Gathering { until, partners })));
    register(tables, id);
    Company::Awaited
}

/// Tells the table whom the NPC is gathering with now.
pub fn register(tables: &mut Tables, id: NpcId) {
    // It watches itself too, so that the table knows of one whose partners have all been removed.
    let own = gathering(Actor::of(tables, id)).map(|it| [&it.partners[..], &[id]].concat());
    let partners = own.unwrap_or_default();
    let subjects: Vec<Subject> = partners.iter().copied().map(Subject::Npc).collect();
    if subjects == tables.parties.watched_by(id) {
        return;
    }
    // Those whom it was with may have waited only for its sake.
    for subject in tables.parties.watched_by(id) {
        if let Subject::Npc(partner) = subject {
            tables.npcs.mark_dirty(*partner);
        }
    }
    partners.into_iter().for_each(|npc| tables.npcs.note_its_changes(npc));
    tables.npcs.mark_dirty(id);
    tables.parties.watch(id, subjects);
}

/// The NPC's party in order, if nobody is awaited any more or this one has waited long enough.
pub fn ready_to_go(tables: &mut Tables, id: NpcId) -> Option<Vec<NpcId>> {
    let actor = Actor::of(tables, id);
    let until = gathering(actor)?.until;
    if until > actor.now() && members(actor).any(|member| awaited(member).next().is_some()) {
        tables.clock.set_review(id, until.min(tables.clock.review_at(id)));
        return None;
    }
    let mut party: Vec<NpcId> = members(actor).map(|member| member.id).collect();
    party.sort_unstable();
    Some(party)
}
