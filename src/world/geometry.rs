//! Zones and paths inside a location.

use std::borrow::Cow;

use crate::content::defs::{Point, ZoneDef};

fn corners(zone: &ZoneDef) -> Cow<'_, [Point]> {
    match (&zone.rectangle, &zone.polygon) {
        (Some([a, b]), _) => vec![*a, Point { x: b.x, ..*a }, *b, Point { x: a.x, ..*b }].into(),
        (None, polygon) => polygon.as_deref().unwrap_or_default().into(),
    }
}

fn edges(corners: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    corners.iter().copied().zip(corners.iter().copied().cycle().skip(1))
}

/// Where the outline crosses the line at `y`, from left to right. The zone lies between each pair.
fn crossings(corners: &[Point], y: f64) -> Vec<f64> {
    let crossing = edges(corners).filter(|(a, b)| (a.y <= y) != (b.y <= y));
    let mut xs: Vec<f64> = crossing.map(|(a, b)| a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x)).collect();
    xs.sort_by(f64::total_cmp);
    xs
}

/// The outline counts as inside.
pub fn contains(zone: &ZoneDef, point: Point) -> bool {
    let corners = corners(zone);
    let is_on = |(a, b): (Point, Point)| a.distance(point) + point.distance(b) <= a.distance(b) * (1.0 + 1e-12);
    crossings(&corners, point.y).iter().filter(|&&x| x < point.x).count() % 2 == 1 || edges(&corners).any(is_on)
}

/// The point of the zone that lies these shares, from 0 to 1, up it and then across it.
pub fn point_inside(zone: &ZoneDef, up: f64, across: f64) -> Option<Point> {
    let corners = corners(zone);
    let first = *corners.first()?;
    let (low, high) = corners.iter().fold((first.y, first.y), |(low, high), it| (low.min(it.y), high.max(it.y)));
    let y = low + (high - low) * up;
    let xs = crossings(&corners, y);
    let spans = xs.as_chunks::<2>().0;
    let mut rest = spans.iter().map(|[left, right]| right - left).sum::<f64>() * across;
    for [left, right] in spans {
        if rest <= right - left {
            return Some(Point { x: left + rest, y, z: first.z });
        }
        rest -= right - left;
    }
    Some(first)
}

/// The point of a disc that these shares, from 0 to 1, stand for. Even shares fall evenly on it.
pub fn point_around(centre: Point, radius: f64, out: f64, round: f64) -> Point {
    let (distance, angle) = (radius * out.sqrt(), round * std::f64::consts::TAU);
    Point { x: centre.x + distance * libm::cos(angle), y: centre.y + distance * libm::sin(angle), ..centre }
}

fn nearest_on_line(a: Point, b: Point, point: Point) -> Point {
    let (x, y) = (b.x - a.x, b.y - a.y);
    let share = ((point.x - a.x) * x + (point.y - a.y) * y) / (x * x + y * y).max(f64::MIN_POSITIVE);
    a.toward(b, share.clamp(0.0, 1.0))
}

pub fn nearest_on_outlines(zones: &[ZoneDef], point: Point) -> Option<Point> {
    let nearest_on = |(a, b): (Point, Point)| Point { z: point.z, ..nearest_on_line(a, b, point) };
    let candidates = zones.iter().flat_map(|zone| edges(&corners(zone)).map(nearest_on).collect::<Vec<_>>());
    candidates.min_by_key(|candidate| candidate.distance(point).to_bits())
}

pub fn length(path: impl Iterator<Item = Point> + Clone) -> f64 {
    path.clone().zip(path.skip(1)).map(|(from, to)| from.distance(to)).sum()
}

/// The point this share of the way along the path, and how many of its points have been passed.
pub fn along(path: impl Iterator<Item = Point> + Clone, share: f64) -> Option<(Point, usize)> {
    let mut rest = length(path.clone()) * share;
    for (passed, (from, to)) in path.clone().zip(path.clone().skip(1)).enumerate() {
        let step = from.distance(to);
        if rest < step && share < 1.0 {
            return Some((from.toward(to, rest / step), passed + 1));
        }
        rest -= step;
    }
    path.enumerate().last().map(|(index, last)| (last, index + 1))
}

/// The nearest point of the path, as a share of its length, and what is left of the path from there.
pub fn join(path: &[Point], point: Point) -> Option<(f64, Vec<Point>)> {
    let pieces = path.array_windows().map(|[a, b]| nearest_on_line(*a, *b, point)).enumerate();
    let (index, nearest) = pieces.min_by_key(|(_, nearest)| nearest.distance(point).to_bits())?;
    let rest: Vec<Point> = [nearest].into_iter().chain(path[index + 1..].iter().copied()).collect();
    let whole = length(path.iter().copied()).max(f64::MIN_POSITIVE);
    Some(((1.0 - length(rest.iter().copied()) / whole).clamp(0.0, 1.0), rest))
}

/// In degrees from the x axis toward the y axis, from 0 up to 360. None if they are the same on the ground.
pub fn heading(from: Point, to: Point) -> Option<f64> {
    (from.distance(to) > 0.0).then(|| libm::atan2(to.y - from.y, to.x - from.x).to_degrees().rem_euclid(360.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(x: f64, y: f64) -> Point {
        Point { x, y, z: 0.0 }
    }

    #[test]
    fn random_points_stay_out_of_a_zones_notch() {
        let outline = [(0., 0.), (9., 0.), (9., 9.), (6., 9.), (6., 2.), (3., 2.), (3., 9.), (0., 9.)];
        let zone = ZoneDef { polygon: Some(outline.map(|(x, y)| at(x, y)).into()), ..ZoneDef::default() };
        assert!(!contains(&zone, at(4.5, 5.0)) && contains(&zone, at(9.0, 9.0)) && contains(&zone, at(1.0, 5.0)));
        for (up, across) in
            (0..20).flat_map(|up| (0..20).map(move |across| (f64::from(up) / 20.0, f64::from(across) / 20.0)))
        {
            assert!(contains(&zone, point_inside(&zone, up, across).unwrap()), "{up} {across}");
        }
    }

    #[test]
    fn a_share_of_a_path_is_measured_round_its_corners() {
        let path = [at(0.0, 0.0), at(3.0, 0.0), at(3.0, 1.0)];
        assert_eq!(along(path.into_iter(), 0.875), Some((at(3.0, 0.5), 2)));
        assert_eq!(along(path.into_iter(), 1.0), Some((at(3.0, 1.0), 3)));
    }
}
