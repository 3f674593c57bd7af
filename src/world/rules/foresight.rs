//! Meeting a need before a journey, if it would otherwise turn the NPC back on the way.

use smallvec::SmallVec;

use super::ways::{self, Outing, drained};
use crate::content::{Level, LocationId, NeedId};
use crate::time::Time;
use crate::world::queries::actor::Actor;
use crate::world::queries::needs::{level_to_leave_at, needs_of};
use crate::world::queries::under_way::seconds_to_close;
use crate::world::queries::way;
use crate::world::tables::{Duty, Source};

/// For an action that is about to take the NPC there.
#[inline]
pub fn before_an_errand(actor: Actor, there: LocationId) -> Option<NeedId> {
    let duty = actor.npc.duty().filter(|_| actor.content().edition.meets_needs_before_journeys)?;
    before_a_journey(actor, duty, there, way::latest_arrival).map(|outing| outing.need)
}

/// What to do before going there for the duty. `latest` is when the NPC must arrive, for a wait at a link to be worth it.
///
/// Meeting one need drains the others. Unless meeting each once lets all of them last the journey, the NPC leaves at
/// once, or they could keep it at home in turns.
pub fn before_a_journey(actor: Actor, duty: Duty, there: LocationId, latest: impl Fn(Actor) -> Time) -> Option<Outing> {
    let now = actor.now();
    let may_be_met = |need: &NeedId| actor.tables.needs.gauge(actor.id, *need).put_off_until <= now;
    let with_its_limit = |need| Some((need, level_to_leave_at(actor, need, Some(duty))?));
    let mut limits: SmallVec<[(NeedId, Level); 4]> =
        needs_of(actor).filter(may_be_met).filter_map(with_its_limit).collect();
    if limits.is_empty() || actor.npc.is_at(there) {
        return None;
    }
    let journey = way::arrival(actor, there, if way::may_have_to_wait(actor) { latest(actor) } else { now })? - now;
    let (mut outings, mut seconds) = (SmallVec::<[(Outing, Level); 2]>::new(), seconds_to_close(actor) + journey);
    while let Some(index) = limits.iter().position(|(need, limit)| drained(actor, *need, seconds) <= *limit) {
        let (need, limit) = limits.remove(index);
        // One that is met at the journey's end turns nobody back.
        if let Some(outing) = ways::first_available(actor, need, 0).ok().filter(|it| it.duty.location != there) {
            seconds += outing.seconds_in_all(actor);
            outings.push((outing, limit));
        }
    }
    let needs = &actor.content().needs;
    let would_last = |(outing, limit): &(Outing, Level)| {
        let afterwards = seconds - outing.seconds_in_all(actor) + outing.seconds_back(actor);
        needs[outing.need].drained(needs[outing.need].satisfied, afterwards) > *limit
    };
    let can_wait = match duty.source {
        Source::Need(need) => drained(actor, need, seconds) > needs[need].critical,
        _ => true,
    };
    outings.first().map(|(outing, _)| *outing).filter(|_| can_wait && outings.iter().all(would_last))
}
