use std::ops::RangeInclusive;

use super::actions::{point, wire_point};
use super::each;
use crate::content::defs::{Action, ActionKind, FARTHEST, Physics, Point};
use crate::motion::{Frame, Motion, Patrol, Seek, Steering};
use crate::problem::quoted;
use crate::wire;
use crate::wire::patrol::Ending;
use crate::wire::seek::Radius;
use crate::wire::steer_frame::Steering as Wanted;

/// Fills in the defaults. An error names the field that is out of range.
pub fn frame(frame: wire::SteerFrame, units_per_metre: f64) -> Result<(Steering, Frame), String> {
    let wire::SteerFrame { position, velocity, seconds, physics, steering } = frame;
    let defaults = |action| Action { action, ..Action::default() };
    let steering = match steering.ok_or("give the frame a `seek` or a `patrol`")? {
        Wanted::Seek(wire::Seek { target, speed, radius, vel_lerp, follow }) => {
            let action = Action {
                speed: unless_zero("speed", speed, 0.01..=FARTHEST)?,
                stop_radius: radius
                    .map(|Radius::StopRadius(it)| within("stop_radius", it, 0.0..=FARTHEST))
                    .transpose()?,
                vel_lerp: unless_zero("vel_lerp", vel_lerp, 0.01..=1.0)?,
                follow: Some(follow),
                ..defaults(ActionKind::Seek)
            };
            let target = target.map(|target| sound("target", target)).transpose()?;
            Steering::Seek(Seek::of(&action.with_defaults(units_per_metre), target))
        }
        Wanted::Patrol(wire::Patrol { waypoints, waypoint_index, speed, arrive_radius, ending }) => {
            let action = Action {
                speed: unless_zero("speed", speed, 0.01..=FARTHEST)?,
                arrive_radius: unless_zero("arrive_radius", arrive_radius, 0.1..=FARTHEST)?,
                r#loop: ending.map(|Ending::Loop(loops)| loops),
                ..defaults(ActionKind::Patrol)
            };
            within("waypoint_index", waypoint_index.into(), 0.0..=waypoints.len() as f64)?;
            let waypoints = waypoints.into_iter().map(|it| sound("waypoints", it)).collect::<Result<_, _>>()?;
            Steering::Patrol(Patrol::of(&action.with_defaults(units_per_metre), waypoints, waypoint_index as usize))
        }
    };
    let physics = match physics.as_str() {
        "" | "character" => Physics::Character,
        "dynamic" => Physics::Dynamic,
        other => return Err(format!("`physics` is `character` or `dynamic`, not {}", quoted(other))),
    };
    let frame = Frame {
        position: sound("position", position.unwrap_or_default())?,
        velocity: sound("velocity", velocity.unwrap_or_default())?,
        seconds: within("seconds", seconds, 0.0..=FARTHEST)?,
        physics,
        units_per_metre,
    };
    Ok((steering, frame))
}

fn within(field: &str, number: f64, range: RangeInclusive<f64>) -> Result<f64, String> {
    if range.contains(&number) {
        return Ok(number);
    }
    Err(format!("`{field}` must be from {} to {}, not {number:?}", range.start(), range.end()))
}

fn unless_zero(field: &str, number: f64, range: RangeInclusive<f64>) -> Result<Option<f64>, String> {
    (number != 0.0).then(|| within(field, number, range)).transpose()
}

fn sound(field: &str, point: wire::Point) -> Result<Point, String> {
    let point = wire_point(point);
    point.is_sound().then_some(point).ok_or_else(|| format!("the numbers of `{field}` must be within {FARTHEST} of 0"))
}

pub fn motion(motion: Result<Motion, String>) -> wire::SteerResult {
    match motion {
        Ok(Motion { velocity, displacement, has_arrived, is_done, waypoint_index, why }) => wire::SteerResult {
            velocity: Some(point(velocity)),
            displacement: displacement.map(point),
            arrived: has_arrived,
            done: is_done,
            waypoint_index: waypoint_index as u32,
            why: why.unwrap_or_default().to_owned(),
            error: String::new(),
        },
        Err(error) => wire::SteerResult { error, ..Default::default() },
    }
}

pub fn steering(steering: Steering) -> wire::perform::Steering {
    match steering {
        Steering::Seek(Seek { target, speed, stop_radius, vel_lerp, follow }) => {
            let (target, radius) = (target.map(point), Some(Radius::StopRadius(stop_radius)));
            wire::perform::Steering::Seek(wire::Seek { target, speed, radius, vel_lerp, follow })
        }
        Steering::Patrol(Patrol { waypoints, index, speed, arrive_radius, loops }) => {
            let (waypoints, ending) = (each(waypoints, point), Some(Ending::Loop(loops)));
            wire::perform::Steering::Patrol(wire::Patrol {
                waypoints,
                waypoint_index: index as u32,
                speed,
                arrive_radius,
                ending,
            })
        }
    }
}
