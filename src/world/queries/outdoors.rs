//! Where on the map a journey has got to.

use crate::content::defs::Point;
use crate::content::{Ends, LocationId, Roads};
use crate::time::Time;
use crate::world::geometry;
use crate::world::tables::{Journey, Npc};

/// How one who is at a point of the map gets to the end of a leg.
pub struct Joining {
    /// How far along the leg's link it steps onto that. None if there is no link, and it goes straight to the end.
    pub share: Option<f64>,
    /// From the point on. The second is where it leaves the open country.
    pub points: Vec<Point>,
}

pub fn joining(roads: Roads, ends: Ends, point: Point) -> Joining {
    let (share, rest) = roads.leg(ends).and_then(|_| geometry::join(&roads.course(ends), point)).unzip();
    let rest = rest.unwrap_or_else(|| Vec::from_iter(roads.position(ends.1)));
    Joining { share, points: [point].into_iter().chain(rest).collect() }
}

/// From where the journey is to the end of that leg. Empty if the leg cannot be drawn.
pub fn rest_of_the_leg(roads: Roads, journey: &Journey, now: Time) -> Vec<Point> {
    let (from, to, share) = journey.road(now);
    let (course, share) = match journey.off_road_at(now) {
        Some(point) => {
            let share = |since: Time| (now - since).max(0) as f64 / (journey.stops()[1].1 - since).max(1) as f64;
            (joining(roads, (from, to), point).points, journey.set_out_at().map_or(0.0, share))
        }
        None => (roads.course((from, to)), share),
    };
    let Some((here, passed)) = geometry::along(course.iter().copied(), share) else { return Vec::new() };
    [here].into_iter().chain(course[passed..].iter().copied()).collect()
}

pub fn position_of_a_journey(roads: Roads, journey: &Journey, now: Time) -> Option<Point> {
    rest_of_the_leg(roads, journey, now).first().copied()
}

/// One who is inside a location is where that is.
pub fn map_position(roads: Roads, npc: &Npc, now: Time) -> Option<Point> {
    match npc.journey() {
        Some(journey) => position_of_a_journey(roads, journey, now),
        None => roads.position(npc.inside()?),
    }
}

/// Each leg from where the journey is to its end, with its seconds. Empty if some of it cannot be drawn.
pub fn rest_of_the_way(roads: Roads, journey: &Journey, now: Time) -> Vec<(Vec<Point>, Time)> {
    let leg = |(index, &[(from, start), (to, end)]): (usize, &[(LocationId, Time); 2])| {
        let points = if index == 0 { rest_of_the_leg(roads, journey, now) } else { roads.course((from, to)) };
        (!points.is_empty()).then(|| (points, end - start.max(now)))
    };
    journey.stops_ahead(now).array_windows().enumerate().map(leg).collect::<Option<_>>().unwrap_or_default()
}

/// As `Journey::stopped`, and one who is still off the road stays there.
pub fn stopped(roads: Roads, journey: &Journey, time: Time, is_embodied: bool) -> (LocationId, Option<Journey>) {
    let time = journey.off_road().and(journey.set_out_at()).map_or(time, |set_out_at| time.max(set_out_at));
    let (behind, road) = journey.stopped(time, is_embodied);
    let point = || journey.off_road_at(time).and_then(|_| position_of_a_journey(roads, journey, time));
    (behind, road.map(|road| road.from(point())))
}
