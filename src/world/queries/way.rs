//! The quickest way from where an NPC stands, as a timetable.

use smallvec::smallvec;

use super::actor::Actor;
use super::outdoors::joining;
use super::schedule::{look_up, traveller};
use crate::content::defs::Point;
use crate::content::{Ends, Length, LocationId};
use crate::route::Traveller;
use crate::time::{HOUR, Time};
use crate::world::tables::{Journey, Source, Stops};

/// How long after it sets out to meet a need an NPC may arrive, if it must wait for a link.
pub const LONGEST_WAIT_FOR_A_NEED: Time = HOUR;

pub enum Way {
    /// To the destination, or to the first link that must be waited for.
    Go(Stops),
    /// That link starts here, and opens then.
    Wait(Time),
}

/// By when a way must be over for a wait to be worth it.
pub fn latest_arrival(actor: Actor) -> Time {
    match (actor.interrupt(), actor.npc.duty()) {
        (Some(interrupt), _) => interrupt.deadline,
        (_, Some(duty)) if !matches!(duty.source, Source::Schedule(_)) => duty.start + LONGEST_WAIT_FOR_A_NEED,
        _ => look_up(actor).map_or(actor.now(), |(stretch, _)| stretch.until),
    }
}

#[inline]
pub fn may_have_to_wait(actor: Actor) -> bool {
    let roads = actor.tables.map.roads();
    roads.has_gates() && roads.gates().any(|gate| gate.wait)
}

/// From a location, or from where it has halted outdoors.
#[inline]
pub fn to(actor: Actor, there: LocationId) -> Option<Way> {
    let (traveller, now) = (traveller(actor), actor.now());
    let latest = if may_have_to_wait(actor) { latest_arrival(actor) } else { now };
    if let Some(road) = actor.npc.journey() {
        let (outlook, stops) = from_outdoors(traveller, road, there, now, latest)?;
        return outlook.way(stops);
    }
    let mut stops = Stops::new();
    stops.push((actor.npc.location()?, now));
    let outlook = onward(&traveller, &mut stops, there, latest)?;
    outlook.way(stops)
}

/// When it would be there if it set out now, from wherever it is. It waits for a link only to arrive by `latest`.
pub fn arrival(actor: Actor, there: LocationId, latest: Time) -> Option<Time> {
    let (halted, now) = (actor.npc.journey_under_way().map(|journey| actor.halted(journey)), actor.now());
    let npc = halted.as_ref().map_or(actor.npc, |copy| &copy.npc);
    let outlook = match npc.journey() {
        Some(road) => from_outdoors(traveller(actor), road, there, now, latest)?.0,
        None => onward(&traveller(actor), &mut smallvec![(npc.location()?, now)], there, latest)?,
    };
    Some(outlook.arrival)
}

/// It goes on or turns back, whichever gets it there sooner.
fn from_outdoors(
    traveller: Traveller,
    road: &Journey,
    there: LocationId,
    now: Time,
    latest: Time,
) -> Option<(Outlook, Stops)> {
    let go_on = |mut stops| Some((onward(&traveller, &mut stops, there, latest)?, stops));
    let ways = off_the_road(traveller, road, there, now)?.into_iter().filter_map(go_on);
    ways.min_by_key(|(outlook, _)| outlook.arrival)
}

/// The first leg of each way that is open to one who has halted.
fn off_the_road(traveller: Traveller, road: &Journey, there: LocationId, now: Time) -> Option<Vec<Stops>> {
    let ((behind, left_at), (ahead, due_at)) = (road.stops()[0], road.arrival());
    let (gone, whole) = (road.halted_at()? - left_at, due_at - left_at);
    let (seconds_ahead, seconds_back) =
        (traveller.seconds_between(behind, ahead), traveller.seconds_between(ahead, behind));
    let may_turn = behind != ahead && (seconds_back.is_some() || seconds_ahead.is_none());
    if let Some(point) = road.off_road() {
        let ends = [(behind, if traveller.roads().has_links() { ahead } else { there }), (ahead, behind)];
        let count = 1 + usize::from(may_turn && traveller.roads().has_links());
        return Some(ends[..count].iter().map(|ends| first_leg_from(traveller, *ends, point, now)).collect());
    }
    // The road may have been edited since it was entered, and its two directions may differ.
    let along = |from, to, gone: Time, seconds: Option<Time>| -> Stops {
        let seconds = seconds.filter(|_| from != to).unwrap_or(whole).max(2);
        let gone = ((i128::from(gone) * i128::from(seconds) / i128::from(whole)) as Time).clamp(1, seconds - 1);
        smallvec![(from, now - gone), (to, now - gone + seconds)]
    };
    let back = may_turn.then(|| along(ahead, behind, whole - gone, seconds_back));
    Some([along(behind, ahead, gone, seconds_ahead)].into_iter().chain(back).collect())
}

/// For one who is at that point of the map now. It walks to the leg's link, and goes on along that.
pub fn first_leg_from(traveller: Traveller, ends @ (from, to): Ends, point: Point, now: Time) -> Stops {
    let joining = joining(traveller.roads(), ends, point);
    let across_country = Length::along(Some(point), &[], joining.points.get(1).copied());
    let walk = across_country.seconds(traveller.speed, traveller.situation.content.time_scale);
    let whole = joining.share.and_then(|_| traveller.seconds_between(from, to)).unwrap_or(0);
    let gone = (whole as f64 * joining.share.unwrap_or(0.0)).round() as Time;
    smallvec![(from, now - gone.max(1)), (to, now + (walk + whole - gone).max(1))]
}

/// What lies beyond the stops of a way.
struct Outlook {
    /// At the destination, after any waits.
    arrival: Time,
    /// When the link opens that the stops end at, if it must be waited for.
    opens_at: Option<Time>,
}

impl Outlook {
    #[inline]
    fn way(self, stops: Stops) -> Option<Way> {
        if stops.len() > 1 { Some(Way::Go(stops)) } else { self.opens_at.map(Way::Wait) }
    }
}

/// Goes on from the last of the stops. They are filled in place, since each move of them shows in a day's time.
#[inline]
fn onward(traveller: &Traveller, stops: &mut Stops, there: LocationId, latest: Time) -> Option<Outlook> {
    /// Enough for most long routes, so that they grow only once.
    const ROOM_FOR_STOPS: usize = 32;
    if traveller.roads().has_gates() {
        return onward_past_gates(traveller, stops, there, latest);
    }
    let (from, departure) = *stops.last()?;
    traveller.follow_open_roads(from, there, departure, |leg, arrival| {
        if stops.len() == stops.inline_size() {
            stops.reserve(ROOM_FOR_STOPS - stops.len());
        }
        stops.push((leg.to, arrival));
    })?;
    Some(Outlook { arrival: stops.last()?.1, opens_at: None })
}

fn onward_past_gates(traveller: &Traveller, stops: &mut Stops, there: LocationId, latest: Time) -> Option<Outlook> {
    let (from, mut time) = *stops.last()?;
    let path = traveller.path(from, there, time, latest)?;
    let (arrival, (open_legs, opens_at)) = (time + path.seconds, path.waits.first().copied().unzip());
    for leg in &path.legs[..open_legs.unwrap_or(path.legs.len())] {
        time += traveller.seconds(leg);
        stops.push((leg.to, time));
    }
    Some(Outlook { arrival, opens_at })
}

/// Whether the journey would start the NPC along a link that is shut by then.
pub fn is_shut_ahead(actor: Actor, journey: &Journey) -> bool {
    let (traveller, now) = (traveller(actor), actor.now());
    let is_shut = |&[(from, time), (to, _)]: &[_; 2]| time >= now && !traveller.may_start(from, to, time);
    traveller.roads().has_gates()
        && journey.set_out_at().is_some()
        && journey.stops_ahead(now).array_windows().any(is_shut)
}

pub fn has_a_gate(actor: Actor, journey: &Journey) -> bool {
    let roads = actor.tables.map.roads();
    let has_one = |&[(from, _), (to, _)]: &[_; 2]| roads.leg((from, to)).is_some_and(|leg| leg.gate.is_some());
    roads.has_gates() && journey.stops().array_windows().any(has_one)
}
