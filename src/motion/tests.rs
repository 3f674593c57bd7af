//! Expected numbers are worked out from the formulas in `docs/movement.md`.

use super::*;

const RATES: [f64; 4] = [10.0, 30.0, 60.0, 144.0];

fn at(x: f64, y: f64) -> Point {
    Point { x, y, z: 0.0 }
}

fn frame(rate: f64) -> Frame {
    Frame { seconds: 1.0 / rate, units_per_metre: 1.0, ..Frame::default() }
}

fn seek(target: Point) -> Seek {
    Seek { target: Some(target), speed: 3.0, stop_radius: 1.0, vel_lerp: 0.2, follow: false }
}

fn patrol(waypoints: &[Point], loops: bool) -> Patrol {
    Patrol { waypoints: waypoints.into(), index: 0, speed: 2.0, arrive_radius: 1.0, loops }
}

#[track_caller]
fn assert_near(found: Point, expected: Point) {
    assert!(found.distance(expected) < 1e-9 && found.z == expected.z, "{found:?}, not {expected:?}");
}

/// Steers until it is done, and gives the real seconds that took. `watch` sees each position.
fn run(mut steering: Steering, mut frame: Frame, mut watch: impl FnMut(Point, Motion)) -> f64 {
    for frames in 0..1_000_000 {
        let motion = steering.steer(frame);
        let (position, velocity) = (frame.position, motion.velocity);
        let step = motion.displacement.unwrap_or(at(velocity.x * frame.seconds, velocity.y * frame.seconds));
        (frame.position, frame.velocity) =
            (Point { x: position.x + step.x, y: position.y + step.y, ..position }, velocity);
        watch(frame.position, motion);
        if motion.is_done {
            return f64::from(frames) * frame.seconds;
        }
        if let Steering::Patrol(patrol) = &mut steering {
            patrol.index = motion.waypoint_index;
        }
    }
    panic!("{steering:?} never arrives from {frame:?}");
}

#[test]
fn seek_matches_its_formula() {
    // d = 10, zone = 3, arrive = 1: a fifth of the way from rest to (1.8, 2.4), then a fifth of what is left.
    let first = seek(at(6.0, 8.0)).steer(frame(10.0));
    assert_near(first.velocity, at(0.36, 0.48));
    assert_near(first.displacement.unwrap(), at(0.036, 0.048));
    assert_near(seek(at(6.0, 8.0)).steer(Frame { velocity: first.velocity, ..frame(10.0) }).velocity, at(0.648, 0.864));
    // d = 2.5: arrive = 1.5 / 3.
    assert_near(Seek { vel_lerp: 1.0, ..seek(at(2.5, 0.0)) }.steer(frame(10.0)).velocity, at(1.5, 0.0));
    // r = 0: zone = 1, arrive = 0.25.
    let to_the_spot = Seek { vel_lerp: 1.0, stop_radius: 0.0, ..seek(at(0.0, -0.25)) };
    assert_near(to_the_spot.steer(frame(10.0)).velocity, at(0.0, -0.75));
}

#[test]
fn patrol_matches_its_formula() {
    // r = 1: zone = 3, arrive = 1.5 / 3. r = 0.5: zone = 2, arrive = 0.5 / 2.
    assert_near(patrol(&[at(2.5, 0.0)], true).steer(frame(10.0)).velocity, at(1.0, 0.0));
    assert_near(
        Patrol { arrive_radius: 0.5, ..patrol(&[at(0.0, 1.0)], true) }.steer(frame(10.0)).velocity,
        at(0.0, 0.5),
    );
}

#[test]
fn the_closed_form_matches_its_formula() {
    // From 10 away: 6 at full speed, then 3 x ln(3 / 0.05), all at speed 3.
    let curve = seek(at(10.0, 0.0)).curve(1.0);
    assert_near(curve.stop_point(at(0.0, 0.0), at(10.0, 0.0)).unwrap(), at(8.95, 0.0));
    assert!((curve.seconds(8.95) - 6.094_344_562).abs() < 1e-8);
    // One second into the zone, 3 / e is left to the radius.
    assert!((curve.covered(8.95, 3.0) - 7.896_361_676).abs() < 1e-8);
    assert_eq!((curve.covered(8.95, 1.0), curve.seconds(0.0)), (3.0, 0.0));
}

#[test]
fn arrival_is_a_twentieth_of_a_metre_outside_the_radius_in_any_units() {
    for metre in [1.0, 100.0] {
        let steer = |distance: f64, follow| {
            let seek = Seek { stop_radius: metre, follow, ..seek(at(distance * metre, 0.0)) };
            let motion = seek.steer(Frame { units_per_metre: metre, velocity: at(1.0, 0.0), ..frame(60.0) });
            (motion.has_arrived, motion.is_done, motion.velocity.x > 0.0)
        };
        assert_eq!(steer(1.051, false), (false, false, true));
        assert_eq!(steer(1.049, false), (true, true, false));
        assert_eq!(steer(1.049, true), (true, false, false));
    }
}

#[test]
fn seek_arrives_at_every_frame_rate_and_never_passes_the_radius() {
    let target = at(12.0, -5.0);
    for (rate, physics) in RATES.into_iter().flat_map(|rate| [(rate, Physics::Character), (rate, Physics::Dynamic)]) {
        for (speed, stop_radius) in [(3.0, 1.0), (0.5, 0.0), (400.0, 0.0), (400.0, 2.5)] {
            for (vel_lerp, velocity) in
                [(1.0, at(0.0, 0.0)), (0.2, at(-9.0, 9.0)), (0.01, at(0.0, 0.0)), (0.01, at(9.0, 0.0))]
            {
                let seek = Seek { speed, stop_radius, vel_lerp, ..seek(target) };
                run(Steering::Seek(seek), Frame { velocity, physics, ..frame(rate) }, |position, _| {
                    assert!(position.distance(target) >= stop_radius - 1e-9, "{seek:?} at {rate}");
                    assert!(velocity != at(0.0, 0.0) || position.x <= target.x + 1e-9, "{seek:?} at {rate}");
                });
            }
        }
    }
}

#[test]
fn patrol_visits_each_waypoint_in_order_at_every_frame_rate() {
    let corners = [at(9.0, 0.0), at(9.0, 9.0), at(0.0, 9.0), at(0.0, 0.0)];
    for (rate, speed) in RATES.into_iter().flat_map(|rate| [(rate, 2.0), (rate, 400.0)]) {
        let mut passed = Vec::new();
        run(Steering::Patrol(Patrol { speed, ..patrol(&corners, false) }), frame(rate), |position, motion| {
            assert!(corners.get(motion.waypoint_index).is_none_or(|it| position.distance(*it) >= 1.0 - 1e-9));
            passed.extend(motion.has_arrived.then_some(motion.waypoint_index));
        });
        assert_eq!(passed, [1, 2, 3, 4]);
    }
}

#[test]
fn a_loop_wraps_and_no_waypoint_or_target_is_no_error() {
    let wrapping = Patrol { index: 1, ..patrol(&[at(9.0, 0.0), at(0.0, 0.0)], true) }.steer(frame(60.0));
    assert_eq!(
        (wrapping.waypoint_index, wrapping.has_arrived, wrapping.is_done, wrapping.velocity.x),
        (0, true, false, 2.0)
    );
    let running = Frame { velocity: at(3.0, 0.0), ..frame(60.0) };
    for motion in [patrol(&[], false).steer(running), Seek { target: None, ..seek(at(0.0, 0.0)) }.steer(running)] {
        assert!(motion.velocity == at(0.0, 0.0) && motion.why.is_some() && !motion.is_done);
    }
}

#[test]
fn without_inertia_60_frames_a_second_agree_with_the_closed_form_within_5_percent() {
    for (distance, speed, radius) in
        [(2.0, 3.0, 1.0), (10.0, 3.0, 1.0), (50.0, 2.0, 0.1), (7.0, 4.0, 1.5), (1.5, 2.0, 1.0)]
    {
        let seek = Seek { speed, stop_radius: radius, vel_lerp: 1.0, ..seek(at(distance, 0.0)) };
        let patrol = Patrol { speed, arrive_radius: radius, ..patrol(&[at(distance, 0.0)], false) };
        for (curve, steering) in
            [(seek.curve(1.0), Steering::Seek(seek)), (patrol.curve(1.0), Steering::Patrol(patrol))]
        {
            let ratio = run(steering, frame(60.0), |_, _| {}) / curve.seconds(distance - radius - 0.05);
            assert!((ratio - 1.0).abs() < 0.05, "{ratio} for {curve:?}");
        }
    }
}

#[test]
fn height_changes_nothing_and_a_dynamic_body_keeps_its_fall() {
    let aloft = Point { z: 40.0, ..at(3.0, 0.0) };
    let falling = Frame {
        position: Point { z: -7.0, ..at(0.0, 0.0) },
        velocity: Point { z: -9.8, ..at(0.0, 0.0) },
        ..frame(60.0)
    };
    assert_eq!(seek(aloft).steer(falling), seek(at(3.0, 0.0)).steer(frame(60.0)));
    assert_eq!(patrol(&[aloft], true).steer(falling), patrol(&[at(3.0, 0.0)], true).steer(frame(60.0)));
    let dynamic = seek(aloft).steer(Frame { physics: Physics::Dynamic, ..falling });
    assert_near(dynamic.velocity, Point { z: -9.8, ..at(0.4, 0.0) });
    assert_eq!(dynamic.displacement, None);
}

#[test]
fn toward_a_store_a_sprint_slows_to_a_walk() {
    // 4 m at 2 m/s, 3 m at 1 and 2 m at 0.5, in centimetres.
    let pace = Pace::Slowing { own_speed: 100.0, metre: 100.0 };
    assert_eq!((pace.seconds(900.0), pace.seconds(100.0)), (9.0, 2.0));
    assert!((pace.share_covered(900.0, 4.0 / 9.0) - 6.0 / 9.0).abs() < 1e-12);
    assert_eq!(
        [500.0, 499.0, 200.0, 199.0].map(|left| pace.gait(left)),
        [Gait::Sprint, Gait::Normal, Gait::Normal, Gait::Walk]
    );
}
