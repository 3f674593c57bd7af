//! How a follower keeps to a leader who is outdoors. Beside its leader it takes the leader's timetable for its own.
//! Apart, it works out the second in which their timetables cross.

use super::actor::Actor;
use super::outdoors::{map_position, position_of_a_journey};
use super::schedule::traveller;
use super::way::{self, Way};
use crate::content::{Ends, LocationId};
use crate::time::{NEVER, Time, whole_seconds};
use crate::world::tables::{Journey, Stage, Stop, Stops};

/// A follower that is so many real seconds from its leader is beside it.
const BESIDE: f64 = 5.0;

pub enum Move {
    /// Be where the leader is, under way or halted.
    Join(Journey),
    /// Stay put. The leader comes by then, if ever.
    Stand(Time),
    /// Go on as before. They meet then, if ever.
    GoOn(Time),
    /// Take this way, which passes the leader.
    Go(Stops),
    /// Take the usual way to where the leader's road ends.
    HeadFor(LocationId),
}

pub fn next_move(actor: Actor, leader: &Journey) -> Move {
    let (npc, now, destination) = (actor.npc, actor.now(), leader.destination());
    let joined = as_its_own(actor, leader);
    // A leader's body may be late. One who joined it from its destination would arrive and join again for ever.
    let is_over = npc.is_at(destination) && joined.set_out_at().is_some() && joined.arrival().1 <= now;
    let beside_at = beside_at(actor, leader).filter(|_| !is_over && !way::is_shut_ahead(actor, &joined));
    let meeting = npc.journey_under_way().and_then(|own| meeting(&pieces(own, now), leader, now));
    let passing = || match npc.journey() {
        Some(own) => self::meeting(&[Piece::standing(own, now)], leader, now),
        None => {
            let stops = leader.set_out_at().map(|_| leader.stops_ahead(now))?;
            stops.iter().find(|(stop, time)| npc.is_at(*stop) && *time > now).map(|(_, time)| *time)
        }
    };
    // They may come to be beside each other where either enters another road.
    let next_stop = |journey: &Journey| pieces(journey, now).first().map(|it| it.times.1).filter(|time| *time > now);
    let next_road = npc.journey().into_iter().chain([leader]).filter_map(next_stop).min().unwrap_or(NEVER);
    match (beside_at, meeting) {
        (Some(time), _) if time <= now => Move::Join(joined),
        (Some(time), _) => Move::Stand(time),
        (None, Some(time)) => Move::GoOn(time.min(next_road)),
        _ if let Some(time) = passing() => Move::Stand(time.min(next_road)),
        _ if let Some(stops) = past_the_leader(actor, leader) => Move::Go(stops),
        _ if npc.is_at(destination) => Move::Stand(next_road),
        _ if is_bound_for(actor, destination) => Move::GoOn(next_road),
        _ => Move::HeadFor(destination),
    }
}

/// Whether the action's journey leads there, with or without a wait on the way.
pub fn is_bound_for(actor: Actor, location: LocationId) -> bool {
    let is_travelling = actor.npc.stage() == Some(Stage::Travel);
    match &actor.npc.variables().bound_for {
        Some(name) => is_travelling && *name == actor.tables.map.name(location),
        None => is_travelling && actor.npc.destination() == Some(location),
    }
}

/// The rest of the leader's journey, as one that begins now.
fn as_its_own(actor: Actor, leader: &Journey) -> Journey {
    let now = actor.now();
    if leader.set_out_at().is_none() {
        return leader.clone();
    }
    let point = leader.off_road_at(now).and_then(|_| position_of_a_journey(actor.tables.map.roads(), leader, now));
    // A journey whose first stop is left now says that the NPC was there, so it keeps the way that leads to this second.
    let stops = leader.stops();
    let behind = &stops[..=stops.len() - leader.stops_ahead(now).len()];
    let first = behind.iter().rposition(|(stop, time)| *time < now || actor.npc.is_at(*stop)).unwrap_or(0);
    Journey::under_way(stops[first..].into(), now).from(point)
}

/// Whether the NPC has the rest of that timetable already, or stands in that very place.
pub fn is_in_step(actor: Actor, joined: &Journey) -> bool {
    let has_its_times =
        |own: &Journey| own.set_out_at().is_some() && own.stops_ahead(actor.now()) == joined.stops_ahead(actor.now());
    actor
        .npc
        .journey()
        .is_some_and(|own| if joined.set_out_at().is_some() { has_its_times(own) } else { own == joined })
}

/// From when the NPC counts as beside its leader, if both stay as near as they are. A leader who stands off the road is
/// reached from the nearest point of that, in the time that the walk takes.
fn beside_at(actor: Actor, leader: &Journey) -> Option<Time> {
    let (npc, now, roads) = (actor.npc, actor.now(), actor.tables.map.roads());
    let slack = whole_seconds(BESIDE * actor.tables.time_scale()).max(2);
    let (theirs, is_halted) = (Piece::standing(leader, now), leader.set_out_at().is_none());
    let is_near_on_the_road = match npc.journey() {
        Some(own) => {
            let standing = Piece::standing(own, now);
            // By the pace of the quicker.
            let most = i128::from(slack) * standing.seconds.max(theirs.seconds);
            !are_closing_in(own, leader, now) && standing.gap(&theirs, now).is_some_and(|gap| gap.abs() <= most)
        }
        None => {
            let (stops, moment) = (leader.stops(), leader.halted_at().unwrap_or(now));
            // The way out of a ruin has the refuge as both its ends.
            let has_just_left = |[(stop, time), (next, _)]: &[Stop; 2]| {
                npc.is_at(*stop) && stop != next && (moment - slack..=moment).contains(time)
            };
            let (from, to) = theirs.ends;
            stops.array_windows().any(has_just_left) || (is_halted && from == to && npc.is_at(to))
        }
    };
    let ends = map_position(roads, npc, now).zip(position_of_a_journey(roads, leader, now));
    let is_off_road = leader.off_road_at(now).or(npc.journey().and_then(|own| own.off_road_at(now))).is_some();
    let has_not_moved_yet = |journey: &Journey| journey.set_out_at().is_none_or(|time| time == now);
    let seconds_for = |distance: f64| whole_seconds(distance / actor.definition().speed * actor.tables.time_scale());
    // The game steers a body to a leader who stands, and keeps it there.
    let is_following = npc.journey().is_some() && npc.stage() == Some(Stage::Follow);
    if npc.is_embodied() && is_halted && (is_following || is_near_on_the_road) {
        return Some(now);
    }
    match ends.filter(|_| is_off_road).map(|(here, there)| seconds_for(here.distance(there))) {
        Some(walk) if walk <= slack && npc.journey().into_iter().chain([leader]).all(has_not_moved_yet) => Some(now),
        Some(walk) if is_near_on_the_road && is_halted => {
            let is_standing = npc.stage() == Some(Stage::Stopped);
            Some(npc.stage_since().filter(|_| is_standing).unwrap_or(now) + walk)
        }
        _ => is_near_on_the_road.then_some(now),
    }
}

/// Such a pair is left to meet, so that it does not matter in which second the follower happens to look.
fn are_closing_in(own: &Journey, leader: &Journey, now: Time) -> bool {
    let (own, theirs) = (pieces(own, now), pieces(leader, now));
    own.first().zip(theirs.first()).is_some_and(|(own, theirs)| own.seconds_until_level(theirs, now) > Some(0))
}

/// For a leader who has halted: the way that passes it soonest.
fn past_the_leader(actor: Actor, leader: &Journey) -> Option<Stops> {
    let ((one, other), now) = (Piece::standing(leader, leader.halted_at()?).ends, actor.now());
    let halted = actor.npc.journey_under_way().map(|own| actor.halted(own));
    let actor = Actor::with(actor.tables, actor.id, halted.as_ref());
    let traveller = traveller(actor);
    let through = |(from, to): Ends| {
        let mut stops = match way::to(actor, from) {
            _ if actor.npc.is_at(from) => Stops::from_elem((from, now), 1),
            Some(Way::Go(stops)) if stops.last()?.0 == from => stops,
            _ => return None,
        };
        let meets = |stops: &Stops| meeting(&pieces(&Journey::under_way(stops.clone(), now), now), leader, now);
        if stops.len() == 1 || meets(&stops).is_none() {
            let reached_at = stops.last()?.1;
            let seconds = traveller.seconds_between(from, to).filter(|_| traveller.may_start(from, to, reached_at))?;
            stops.push((to, reached_at + seconds));
        }
        Some((meets(&stops)?, stops))
    };
    [(one, other), (other, one)]
        .into_iter()
        .filter(|_| one != other)
        .filter_map(through)
        .min_by_key(|(time, _)| *time)
        .map(|(_, stops)| stops)
}

/// A time on one road, in which the share of the way changes evenly.
struct Piece {
    ends: Ends,
    times: (Time, Time),
    /// When its timetable enters the road, and how long that takes.
    left_at: Time,
    seconds: i128,
    /// For one who stands still, the moment of that timetable.
    stands_at: Option<Time>,
}

impl Piece {
    fn moving([(from, left_at), (to, due_at)]: [Stop; 2]) -> Self {
        let seconds = (due_at - left_at).max(1).into();
        Self { ends: (from, to), times: (left_at, due_at), left_at, seconds, stands_at: None }
    }

    fn standing(journey: &Journey, now: Time) -> Self {
        let (leg, moment) = journey.leg(now);
        Self { times: (now, NEVER), stands_at: Some(moment), ..Self::moving(leg) }
    }

    /// How far it is ahead of the other, if they are on the same road. That is as long as their `seconds` multiplied, so
    /// nothing is rounded, and the second in which they meet does not depend on when it is worked out.
    fn gap(&self, other: &Self, time: Time) -> Option<i128> {
        let gone = |piece: &Self| i128::from(piece.stands_at.unwrap_or(time) - piece.left_at);
        match (gone(self) * other.seconds, gone(other) * self.seconds) {
            (own, theirs) if self.ends == other.ends => Some(own - theirs),
            (own, theirs) => {
                (self.ends == (other.ends.1, other.ends.0)).then_some(own + theirs - self.seconds * other.seconds)
            }
        }
    }

    /// The seconds after `time` until they are level, if they draw nearer and keep on so.
    fn seconds_until_level(&self, other: &Self, time: Time) -> Option<Time> {
        let gap = self.gap(other, time)?;
        let gain = gap.signum() * (gap - self.gap(other, time + 1)?);
        let seconds =
            if gap == 0 { 0 } else { gap.unsigned_abs().div_ceil(u128::try_from(gain).ok().filter(|it| *it > 0)?) };
        seconds.try_into().ok()
    }
}

fn pieces(journey: &Journey, now: Time) -> Vec<Piece> {
    if journey.set_out_at().is_none() {
        return vec![Piece::standing(journey, now)];
    }
    journey.stops_ahead(now).array_windows().copied().map(Piece::moving).collect()
}

/// The first second after now by which they have come level.
fn meeting(own: &[Piece], leader: &Journey, now: Time) -> Option<Time> {
    let theirs = pieces(leader, now);
    let level_at = |(own, theirs): (&Piece, &Piece)| {
        let (first, last) = (own.times.0.max(theirs.times.0).max(now), own.times.1.min(theirs.times.1));
        Some(first.saturating_add(own.seconds_until_level(theirs, first)?))
            .filter(|time| (now + 1..=last).contains(time))
    };
    own.iter().flat_map(|own| theirs.iter().map(move |theirs| (own, theirs))).filter_map(level_at).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_second_of_a_meeting_is_the_same_whenever_it_is_worked_out() {
        let road = [(LocationId(0), 0), (LocationId(1), 300)];
        let own = Journey::under_way(road[..].into(), 0);
        for stands_at in 1..300 {
            let leader = Journey::halted(road.map(|(stop, time)| (stop, time - 1000)), stands_at - 1000);
            (0..stands_at).for_each(|now| assert_eq!(meeting(&pieces(&own, now), &leader, now), Some(stands_at)));
        }
    }
}
