//! `missing_place`, and `no_effect` for a schedule that is `for` nobody.

use std::collections::{BTreeMap, HashSet};

use super::{Warnings, is_allowed, pointer_of, some_of};
use crate::check::Subject;
use crate::check::sites::{actions_of, named, plans};
use crate::content::defs::Action;
use crate::content::{NpcId, ScheduleId};
use crate::problem::{Code, quoted};

pub fn check(subject: Subject, warnings: &mut Warnings) {
    in_shared_schedules(subject, warnings);
    if subject.content.actions().any(|action| action.location.is_some()) {
        in_actions(subject, warnings);
    }
}

fn in_shared_schedules(Subject { content, routines, .. }: Subject, warnings: &mut Warnings) {
    let (mut reached, mut skippers) = (HashSet::new(), BTreeMap::<(ScheduleId, usize), Vec<NpcId>>::new());
    for routine in routines.all.iter().filter(|it| !it.npcs.is_empty()) {
        reached.extend(routine.key.own.iter().chain(&routine.key.shared).copied());
        routine.key.skipped.iter().for_each(|block| skippers.entry(*block).or_default().extend(routine.ids()));
    }
    for ((id, listed), npcs) in skippers {
        let (schedule, block) = (&content.schedules[id], &content.schedules[id].blocks[listed]);
        if warnings.wants(Code::MissingPlace, schedule, block) {
            let (names, place) = (some_of(npcs.iter().map(|npc| content.id_of_entry(*npc))), &block.places[0]);
            let message = format!(
                "{} is at {}, and so is skipped by those who have none: {names}",
                named(schedule, block),
                quoted(&place.to_string())
            );
            warnings.add(
                Code::MissingPlace,
                block,
                block.pointer_to(place),
                message,
                "give them that place, or leave them out of `for`",
            );
        }
    }
    for (id, schedule) in content.schedules.iter().filter(|(id, it)| it.participants.is_some() && !reached.contains(id))
    {
        if !content.npcs.rows.is_empty() && !is_allowed(Code::NoEffect, schedule, None) {
            let message =
                format!("schedule {} is for nobody: no NPC follows the schedules that it names", quoted(&schedule.id));
            warnings.push(
                Code::NoEffect,
                pointer_of(id) + "/for",
                message,
                r#"name a schedule that some NPC has, or write "everyone""#,
            );
        }
    }
}

fn in_actions(subject: Subject, warnings: &mut Warnings) {
    let (content, is_elsewhere) = (subject.content, |action: &Action| action.location.is_some());
    for (schedule, npcs) in plans(subject) {
        for block in &schedule.blocks {
            let mut places =
                actions_of(block, content, &is_elsewhere).filter_map(|it| content.place_named(it.location.as_ref()?));
            let lacking = places.find_map(|place| {
                Some((*npcs.iter().find(|id| content.npcs[**id].places.get(&place).is_none())?, place))
            });
            if let Some((npc, place)) = lacking.filter(|_| warnings.wants(Code::MissingPlace, schedule, block)) {
                let (npc, name) = (quoted(content.id_of_entry(npc)), quoted(&place.to_string()));
                let message = format!(
                    "{} has an action at {name}, which fails for {npc}, who has no such place",
                    named(schedule, block)
                );
                let cure = format!("give the NPC that place, as in \"places\": {{\"{}\": \"mill\"}}", place.name());
                warnings.add(Code::MissingPlace, block, format!("{}/chain", block.pointer), message, &cure);
            }
        }
    }
}
