//! An NPC's state as a sentence.

use crate::activity::{DutyEvidence, DutyVerdict};
use crate::problem::{listed, quoted};
use crate::schedule::PassReason;
use crate::time::Clock;
use crate::world::actions::behaviour_of;
use crate::world::api::failure::Cause;
use crate::world::queries::actor::Actor;
use crate::world::queries::cursor::{first_of_step, has_fallen_back};
use crate::world::queries::scene::Scene;
use crate::world::queries::search::{Search, describe};
use crate::world::queries::sight::sight;
use crate::world::queries::way::latest_arrival;
use crate::world::queries::{duties, meetings, parties, schedule};
use crate::world::tables::{Stage, State};

/// Of a party, for one of them who waits for somebody.
const MOST_ASKED: usize = 8;
pub const DESPAWNED: &str = "despawned, until it is spawned";

pub const STANDS_BY: &str = "it idles until a duty can be done";

pub fn why(actor: Actor) -> String {
    match (actor.hold(), skipped_block(actor)) {
        (Some(hold), _) => format!("held, until it is let go or until {}", Clock::of(hold.deadline)),
        (None, Some(skipped)) => format!("{}; {skipped}", of_its_state(actor)),
        (None, None) => of_its_state(actor),
    }
}

/// The block that would be active now, if an edit had not left the NPC without a place for it.
fn skipped_block(actor: Actor) -> Option<String> {
    schedule::schedule_of(actor).filter(|it| !actor.npc.is_absent() && schedule::skips_blocks(actor, *it))?;
    let (block, why) = schedule::agenda(actor)?.skipped_at(actor.now())?;
    Some(format!("block {} is skipped, because {why}", quoted(&block.id)))
}

fn of_its_state(actor: Actor) -> String {
    let (tables, npc) = (actor.tables, actor.npc);
    let name = |location| quoted(tables.map.name(location));
    let cause = match (npc.interrupt(), npc.need(), actor.block()) {
        (Some(interrupt), ..) => format!("interrupt {}", quoted(interrupt)),
        (_, Some(need), _) => format!("need {}", quoted(&tables.content.needs.names[need])),
        _ if let Some(lap) = actor.lap_being_closed() => {
            format!("the `finally` of {}", quoted(&tables.content.chains.names[lap.chain]))
        }
        (_, _, Some(block)) => format!("block {}", quoted(&block.id)),
        _ => "the last block".to_owned(),
    };
    let failure = npc.last_failure().map(|it| format!("{} failed: {}", it.action, it.detail)).unwrap_or_default();
    let retry_time = || Clock::of(actor.ends_at());
    match (npc.state(), npc.duty()) {
        (State::Despawned, _) => DESPAWNED.to_owned(),
        (State::Suspended, _) => "suspended, until it is resumed".to_owned(),
        (State::Away, Some(_)) => format!("away, for {cause}"),
        (State::Away, None) => "away, until its next block".to_owned(),
        (State::Gathering(gathering), Some(duty)) => {
            let awaited = parties::members(actor).take(MOST_ASKED).find_map(|member| {
                let names: Vec<&str> = parties::awaited(member).map(|it| tables.npcs.name(it)).collect();
                (!names.is_empty()).then(|| listed(names))
            });
            let (awaited, until) = (awaited.unwrap_or_else(|| "its company".to_owned()), Clock::of(gathering.until));
            format!("waiting for {awaited} until {until}, to go to {} together for {cause}", name(duty.location))
        }
        (State::Travelling, _) => {
            format!("on the way to {} for {cause}", npc.destination().map(name).unwrap_or_default())
        }
        (State::NoRoute, Some(duty)) => {
            let from = npc.location().unwrap_or(duty.location);
            schedule::traveller(actor).explain_no_path(from, duty.location, actor.now(), |it| tables.map.name(it))
        }
        (State::AtACrossing, Some(duty)) => {
            let path = npc.inside().and_then(|here| {
                schedule::traveller(actor).path(here, duty.location, actor.now(), latest_arrival(actor))
            });
            let wait = path.and_then(|path| {
                Some(format!(
                    " to {}, which opens at {},",
                    name(path.legs.first()?.to),
                    Clock::of(path.starts_with_a_wait()?)
                ))
            });
            format!(
                "waiting for the link{} on the way to {} for {cause}",
                wait.unwrap_or_default(),
                name(duty.location)
            )
        }
        (State::Running(task), _) if task.stage == Stage::Travel && npc.journey().is_none() => {
            format!("{cause} is active; waiting for a link, which opens at {}", retry_time())
        }
        (State::Waiting, Some(duty)) if actor.now() < duty.start => {
            format!("early for {cause}, which starts at {}", Clock::of(duty.start))
        }
        (State::Waiting, Some(duty)) => format!("{} is closed", name(duty.location)),
        (State::Queued, _) => {
            let ahead = tables.queues.ticket(actor.id).map_or(0, |ticket| tables.queues.count_ahead(ticket));
            let taken = Search::for_step(actor).map(|search| describe(&search, Cause::NoFreeSlot)).unwrap_or_default();
            format!("{taken}; number {} in the queue there", ahead + 1)
        }
        (State::Retrying(_), _) => format!("{failure}; trying again by {}", retry_time()),
        (State::GaveUp, _) => format!("{failure}; gave up on {cause}"),
        (State::Running(task), _) if task.stage == Stage::Pause => {
            format!("a lap of {cause} took no time; trying again by {}", retry_time())
        }
        (State::Running(task), _) if task.stage == Stage::Meet => {
            let awaited: Vec<&str> = meetings::awaited(actor).map(|guest| tables.npcs.name(guest)).collect();
            format!("waiting for {} to come to {cause}", listed(awaited.into_iter()))
        }
        (State::Running(_), _)
            if npc.variables().choice.is_some()
                && let Some(duty) = of_its_duty(actor) =>
        {
            format!("{cause} is active; {duty}")
        }
        (State::Running(_), _) if has_fallen_back(actor) => {
            format!("{failure}; falling back on another chain for {cause}")
        }
        (State::Claiming | State::Running(_) | State::DeferredSteps { .. } | State::DeferredLoop(_), _) => {
            remark(actor).map_or_else(|| format!("{cause} is active"), |remark| format!("{cause} is active; {remark}"))
        }
        _ if let Some(passed) =
            npc.under_way().passed().iter().rfind(|it| it.until > actor.now() && it.reason == PassReason::TooLate) =>
        {
            format!("block {} would be over before it got there", quoted(&passed.occurrence.block))
        }
        _ if schedule::schedule_of(actor).is_none() => "it has no schedule".to_owned(),
        _ => "no block is active".to_owned(),
    }
}

/// Which duty it does, and why none of those before it.
fn of_its_duty(actor: Actor) -> Option<String> {
    let duties = Some(duties::evidence(actor)).filter(|all| !all.is_empty())?;
    let chosen = duties.iter().position(|it| it.verdict == DutyVerdict::Chosen);
    let about = |it: &DutyEvidence| it.reason.replacen("it", &quoted(&it.chain_id), 1);
    let others = duties[..chosen.unwrap_or(duties.len())].iter().map(about).collect::<Vec<_>>().join("; ");
    Some(match chosen.map(|index| &duties[index]) {
        None => format!("{STANDS_BY}: {others}"),
        Some(it) if others.is_empty() => format!("its duty is {}: {}", quoted(&it.chain_id), it.reason),
        Some(it) => format!("its duty is {}: {others}", quoted(&it.chain_id)),
    })
}

fn remark(actor: Actor) -> Option<String> {
    let scene = Scene::current(actor).or_else(|| Scene::at(actor, first_of_step(actor, 0)));
    let own = scene.and_then(|scene| behaviour_of(scene.action).remark(&scene));
    let mut branches = actor.npc.variables().branches.iter().filter_map(|frame| Scene::at(actor, frame.cursor));
    own.or_else(|| branches.find_map(|scene| sight(&scene).err()).map(|why| format!("{why}, so it counts as far")))
}
