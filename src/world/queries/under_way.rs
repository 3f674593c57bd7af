//! How much of an action has been done before, and how much would be kept or lost if it were stopped now.

use super::actor::Actor;
use super::cursor::{actions_at, main_chain};
use super::scene::Scene;
use super::walk;
use crate::content::ActivityKind;
use crate::content::defs::{Action, ActionKind};
use crate::time::{MINUTE, Time};
use crate::world::api::waste::{Waste, WasteKind};
use crate::world::tables::{ActionList, Bookmark, Cursor, KeptStay, OpenLap, PatrolProgress, Stage};

/// For a `finally`, from when the NPC is due at the lap's location.
pub const LONGEST_CLOSING: Time = 10 * MINUTE;
/// Less than this is not worth telling of.
const LEAST_WASTE: Time = MINUTE;

/// None in an interrupt that has no chain.
pub fn list_at(actor: Actor, cursor: Cursor) -> Option<ActionList> {
    cursor.chain.map(ActionList::Chain).or_else(|| Some(ActionList::Step(actor.block()?.activity, cursor.step)))
}

/// With no seconds if it has not been begun. None unless the action keeps its progress, or exchanges goods beside one
/// that does: those are parts of one piece of work.
#[inline]
pub fn kept_stay(scene: &Scene) -> Option<KeptStay> {
    let is_beside_one = || actions_at(scene.actor, scene.cursor).iter().any(Action::keeps_progress);
    let is_a_part = scene.action.keeps_progress() || (scene.action.exchanges_goods() && is_beside_one());
    let list = is_a_part.then(|| list_at(scene.actor, scene.cursor))??;
    let (stays, action) = (scene.actor.npc.under_way().stays(), scene.cursor.action);
    let known = stays.iter().find(|it| (it.list, it.action) == (list, action));
    Some(known.copied().unwrap_or(KeptStay { list, action, seconds: 0, is_done: false }))
}

/// For a route that was broken off: how many of its points have been passed.
pub fn resumes_at(scene: &Scene) -> Option<usize> {
    let (npc, edition) = (scene.actor.npc, scene.actor.content().edition);
    let is_a_route = matches!(scene.action.action, ActionKind::FollowRoute | ActionKind::FollowRouteReverse);
    npc.under_way().next_point(scene.cursor, npc.occasion()).filter(|_| is_a_route && edition.resumes_routes)
}

/// Whether the lap was broken off on a route that comes after this action.
#[inline]
pub fn resumes_later(scene: &Scene) -> bool {
    !scene.actor.npc.under_way().patrols().is_empty() && later_scenes(scene).any(|it| resumes_at(&it).is_some())
}

/// Those after this one in its list.
fn later_scenes<'a>(scene: &Scene<'a>) -> impl Iterator<Item = Scene<'a>> + use<'a> {
    let Scene { actor, cursor, .. } = *scene;
    (cursor.action + 1..).map_while(move |action| Scene::at(actor, Cursor { action, ..cursor }))
}

/// Whether the piece of work goes on after this part: to another stay that keeps its progress, or to its output.
pub fn has_a_later_part(scene: &Scene) -> bool {
    let awaits_its_output = scene.action.output.is_none();
    later_scenes(scene).any(|it| it.action.keeps_progress() || (awaits_its_output && it.action.output.is_some()))
}

/// The lap that the action opens, if its chain has a `finally` and none is open.
#[inline]
pub fn lap_opened_by(scene: &Scene) -> Option<OpenLap> {
    let actor = scene.actor;
    let chain = scene.cursor.chain.filter(|chain| actor.content().chains[*chain].finally.is_some())?;
    let is_open = actor.npc.under_way().laps().iter().any(|lap| lap.chain == chain);
    let site = scene.usual_site().ok().filter(|_| !is_open && !actor.npc.is_closing_a_lap())?;
    Some(OpenLap {
        chain,
        main_chain: main_chain(actor),
        location: actor.tables.map.name(site).into(),
        interaction_tag: scene.blocks_tag().cloned(),
        is_work: actor.block().is_some_and(|block| block.kind == ActivityKind::Work),
        is_given_up: false,
    })
}

/// How long it may take to close its open laps, before it can begin anything else.
pub fn seconds_to_close(actor: Actor) -> Time {
    actor.npc.under_way().laps().len() as Time * LONGEST_CLOSING
}

/// Of the stay that it is at. Neither a hold counts, nor the time by which a game's report is late.
fn seconds_stayed(actor: Actor) -> Time {
    let (now, ends_at) = actor.hold().map_or((actor.now(), actor.ends_at()), |hold| (hold.since, hold.stage_ends_at));
    let task = actor.npc.task().filter(|task| task.stage == Stage::Dwell);
    task.map_or(0, |task| (now.min(ends_at) - task.since).max(0))
}

pub fn bookmark(actor: Actor) -> Bookmark {
    let Some(scene) = Scene::current(actor) else { return Bookmark::default() };
    let stay = kept_stay(&scene).map(|stay| KeptStay { seconds: stay.seconds + seconds_stayed(actor), ..stay });
    Bookmark {
        route: point_ahead(&scene),
        stay: stay.filter(|_| seconds_stayed(actor) > 0 && scene.action.keeps_progress()),
    }
}

/// At the end of its route, the last point.
fn point_ahead(&Scene { actor, cursor, .. }: &Scene) -> Option<PatrolProgress> {
    let via = actor.npc.aim().via.filter(|_| actor.content().edition.resumes_routes)?;
    let own_position = usize::from(actor.npc.position().is_some());
    let last = walk::points(actor).count().checked_sub(1)?;
    let ahead = match actor.npc.stage()? {
        Stage::Approach => walk::progress(actor, actor.now())?.1.min(last),
        _ => last,
    };
    let next = u16::try_from(ahead.saturating_sub(own_position)).ok()?.checked_add(via.points_done)?;
    Some(PatrolProgress { cursor: cursor.identity(), next, occasion: actor.npc.occasion() })
}

/// The stays toward the next output that would have to be done again.
pub fn work_at_stake(actor: Actor) -> Option<Waste> {
    let (scene, content) = (Scene::current(actor)?, actor.content());
    let (done, to_come) = actions_at(actor, scene.cursor).split_at(scene.cursor.action as usize);
    let output = to_come.iter().find_map(|action| action.output.as_ref())?;
    let length = |action: &Action| action.endpoint.as_ref().and_then(|it| it.duration_seconds).map_or(0, Time::from);
    let (list, stays) = (list_at(actor, scene.cursor)?, actor.npc.under_way().stays());
    let is_kept = |index| stays.iter().any(|it| it.is_done && (it.list, it.action as usize) == (list, index));
    let earlier = done.iter().enumerate().rev().take_while(|(_, action)| action.output.is_none());
    let earlier = earlier.filter(|(index, _)| !is_kept(*index)).map(|(_, action)| action);
    let seconds =
        earlier.map(length).sum::<Time>() + if scene.action.keeps_progress() { 0 } else { seconds_stayed(actor) };
    let chain_or_activity = match list {
        ActionList::Chain(chain) => content.chains.names[chain].into(),
        ActionList::Step(activity, _) => content.activities.names[activity].into(),
    };
    let kind = WasteKind::Work { chain_or_activity, output: output.name.clone() };
    (seconds >= LEAST_WASTE).then(|| Waste { npc_id: actor.name().into(), time: actor.now(), seconds, kind })
}
