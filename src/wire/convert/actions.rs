use super::{each, text, text_or_empty, word};
use crate::activity::{DutyEvidence, DutyVerdict};
use crate::content::Chain;
use crate::content::defs::{Action, Endpoint, ItemFilter, Output, Point, Selector, Target, Waypoint};
use crate::wire;

pub fn chain(Chain { id, actions, when_json, is_ruled_out, otherwise, finally, meta }: Chain) -> wire::Chain {
    wire::Chain {
        id: text(id),
        actions: each(actions, action),
        when_json: when_json.unwrap_or_default(),
        ruled_out: is_ruled_out,
        otherwise: text_or_empty(otherwise),
        finally: text_or_empty(finally),
        meta,
    }
}

pub fn duty(DutyEvidence { chain_id, verdict, reason, facts }: DutyEvidence) -> wire::Duty {
    let verdict = match verdict {
        DutyVerdict::Chosen => wire::DutyVerdict::Chosen,
        DutyVerdict::Unmet => wire::DutyVerdict::Unmet,
        DutyVerdict::Failed => wire::DutyVerdict::Failed,
        DutyVerdict::Possible => wire::DutyVerdict::Possible,
        DutyVerdict::NotNeeded => wire::DutyVerdict::NotNeeded,
    };
    let facts = facts.into_iter().map(|(fact, value)| (text(fact), value)).collect();
    wire::Duty { chain_id: text(chain_id), verdict: verdict.into(), reason, facts }
}

pub fn action(action: Action) -> wire::Action {
    #[rustfmt::skip]
    let Action {
        action, item, look, mount, update_each_loop, endpoint: at_target, output: product, ownership, zone, route,
        target: aim, threshold, near, far, speed, stop_radius, vel_lerp, follow, physics, waypoints, arrive_radius,
        r#loop, hub, store, table, meta, location, consumes,
    } = action;
    wire::Action {
        action: word(action),
        item: item.map(item_filter),
        location: text_or_empty(location),
        consumes: consumes.map(item_filter),
        look: word(look),
        mount: word(mount),
        update_each_loop,
        endpoint: at_target.map(endpoint),
        output: product.map(output),
        ownership: ownership.map(word).unwrap_or_default(),
        zone: zone.map(selector),
        route: route.map(selector),
        target: aim.map(target),
        threshold: threshold.unwrap_or_default(),
        near: text_or_empty(near),
        far: text_or_empty(far),
        speed: speed.unwrap_or_default(),
        stop_radius: stop_radius.unwrap_or_default(),
        vel_lerp: vel_lerp.unwrap_or_default(),
        follow: follow.unwrap_or_default(),
        physics: physics.map(word).unwrap_or_default(),
        waypoints: waypoints.into_iter().flatten().flatten().map(waypoint).collect(),
        arrive_radius: arrive_radius.unwrap_or_default(),
        r#loop: r#loop.unwrap_or_default(),
        hub: text_or_empty(hub),
        store: text_or_empty(store),
        table: text_or_empty(table),
        meta: meta.unwrap_or_default(),
    }
}

pub fn point(Point { x, y, z }: Point) -> wire::Point {
    wire::Point { x, y, z }
}

/// Adding 0 turns -0 into 0, as encoding a request for the journal does.
pub fn wire_point(wire::Point { x, y, z }: wire::Point) -> Point {
    Point { x: x + 0.0, y: y + 0.0, z: z + 0.0 }
}

fn item_filter(filter: ItemFilter) -> wire::ItemFilter {
    let ItemFilter { name, r#type, tag, ownership, reserved, in_use, needs_slot, point_of_interest } = filter;
    wire::ItemFilter {
        name: text_or_empty(name),
        r#type: text_or_empty(r#type),
        tag: text_or_empty(tag),
        ownership: word(ownership),
        reserved: requirement(reserved).into(),
        in_use: requirement(in_use).into(),
        needs_slot,
        point_of_interest: text_or_empty(point_of_interest),
    }
}

fn requirement(wanted: Option<bool>) -> wire::Requirement {
    match wanted {
        None => wire::Requirement::Unspecified,
        Some(true) => wire::Requirement::Yes,
        Some(false) => wire::Requirement::No,
    }
}

fn endpoint(Endpoint { action, animation_tag, duration_seconds, keeps_progress }: Endpoint) -> wire::Endpoint {
    wire::Endpoint {
        action: text_or_empty(action),
        animation_tag: animation_tag.unwrap_or_default(),
        duration_seconds: duration_seconds.unwrap_or_default().into(),
        keeps_progress,
    }
}

fn output(Output { name, r#type, tags, cap }: Output) -> wire::Output {
    wire::Output {
        name: text(name),
        r#type: text_or_empty(r#type),
        tags: each(tags, text),
        cap: cap.unwrap_or_default() as i32,
    }
}

fn selector(selector: Selector) -> wire::Selector {
    match selector {
        Selector::Number(number) => wire::Selector { id: String::new(), number: number as i32 },
        Selector::Id(id) => wire::Selector { id: text(id), number: 0 },
    }
}

fn target(Target { point: position, item, npc, object }: Target) -> wire::Target {
    wire::Target {
        point: position.map(point),
        item: text_or_empty(item),
        npc: text_or_empty(npc),
        object: text_or_empty(object),
    }
}

fn waypoint(waypoint: Waypoint) -> wire::Waypoint {
    match waypoint {
        Waypoint::Name(name) => wire::Waypoint { name: text(name), point: None },
        Waypoint::Point(position) => wire::Waypoint { name: String::new(), point: Some(point(position)) },
    }
}
