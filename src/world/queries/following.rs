//! How a follower keeps to a leader who is outdoors. Beside its leader it takes the leader's timetable for its own.
//! Apart, it works out the second in which their timetables cross.

use super::actor::Actor;
use super::outdoors::{map_position, position_of_a_journey};
use super::schedule::traveller;
use super::way::{self, Way};
use crate::content::{Ends, LocationId};
use crate::time::{NEVER, Time, whole_seconds};
use crate::world::tables::{Journey, Stage, Stops};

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
    let beside_at = beside_at(actor, leader).filter(|_| !way::is_shut_ahead(actor, &joined));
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
    Journey::under_way(leader.stops_ahead(now), now).from(point)
}

/// Whether the NPC has the rest of that timetable already, or stands in that very place.
pub fn is_in_step(actor: Actor, joined: &Journey) -> bool {
    let has_its_times = |own: &Journey| own.set_out_at().is_some() && own.stops_ahead(actor.now()) == joined.stops();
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
            let seconds =
                |journey: &Journey| journey.stops_ahead(now).array_windows().next().map_or(1, |[a, b]| b.1 - a.1);
            let gap = Piece::standing(own, now).gap(&theirs, now);
            !are_closing_in(own, leader, now)
                && gap.is_some_and(|gap| gap.abs() * seconds(own).min(seconds(leader)) as f64 <= slack as f64)
        }
        None => {
            let (stops, moment) = (leader.stops(), leader.halted_at().unwrap_or(now));
            let has_just_left =
                |(stop, time): &(LocationId, Time)| npc.is_at(*stop) && (moment - slack..=moment).contains(time);
            let (from, to) = theirs.ends;
            stops[..stops.len() - 1].iter().any(has_just_left) || (is_halted && from == to && npc.is_at(to))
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
    /// Far less than a second's walk on any road, and far more than rounding.
    const NOISE: f64 = 1e-14;
    let (own, theirs) = (pieces(own, now), pieces(leader, now));
    let gap = |time| own.first()?.gap(theirs.first()?, time);
    gap(now).zip(gap(now + 1)).is_some_and(|(gap, next)| gap.abs() > NOISE && gap.signum() * (next - gap) < -NOISE)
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
    /// Of one who stands still.
    share: Option<f64>,
}

impl Piece {
    fn standing(journey: &Journey, now: Time) -> Self {
        let (from, to, share) = journey.road(now);
        Self { ends: (from, to), times: (now, NEVER), share: Some(share) }
    }

    fn share_at(&self, time: Time) -> f64 {
        self.share.unwrap_or_else(|| (time - self.times.0) as f64 / (self.times.1 - self.times.0).max(1) as f64)
    }

    /// How far it is ahead of the other, as a share of the road. None unless they are on the same one.
    fn gap(&self, other: &Self, time: Time) -> Option<f64> {
        match (self.share_at(time), other.share_at(time)) {
            (own, theirs) if self.ends == other.ends => Some(own - theirs),
            (own, theirs) => (self.ends == (other.ends.1, other.ends.0)).then_some(own + theirs - 1.0),
        }
    }
}

fn pieces(journey: &Journey, now: Time) -> Vec<Piece> {
    if journey.set_out_at().is_none() {
        return vec![Piece::standing(journey, now)];
    }
    let piece = |&[(from, start), (to, end)]: &[_; 2]| Piece { ends: (from, to), times: (start, end), share: None };
    journey.stops_ahead(now).array_windows().map(piece).collect()
}

/// The first second after now by which they have come level.
fn meeting(own: &[Piece], leader: &Journey, now: Time) -> Option<Time> {
    let theirs = pieces(leader, now);
    let level_at = |(own, theirs): (&Piece, &Piece)| {
        let (first, last) = (own.times.0.max(theirs.times.0).max(now), own.times.1.min(theirs.times.1));
        let (before, after) = (own.gap(theirs, first)?, own.gap(theirs, last)?);
        let share = if before == 0.0 { 0.0 } else { before / (before - after) };
        let time = || first + ((last - first) as f64 * share).ceil() as Time;
        (first <= last && last < NEVER && before * after <= 0.0).then(time).filter(|time| *time > now)
    };
    own.iter().flat_map(|own| theirs.iter().map(move |theirs| (own, theirs))).filter_map(level_at).min()
}
