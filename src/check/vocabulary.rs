//! Holds tags to the content's `vocabulary`: those that the engine has.

use std::sync::LazyLock;

use super::tags::{Mention, Role, Walker};
use super::{ACTIVITY_TABLE, Subject};
use crate::content::defs::{Definitions, ScheduleDef};
use crate::content::{Content, DISPLAY_TABLE, ItemKind, TRADING_TABLE, normalised};
use crate::problem::{At, Problem, quoted};

/// The tags that content uses without writing them.
pub static BUILT_IN: LazyLock<Vec<(Role, &str)>> = LazyLock::new(|| {
    let mut tags = vec![(Role::Sought, DISPLAY_TABLE), (Role::Sought, TRADING_TABLE)];
    Walker::new(|it| tags.push((it.role, it.tag))).activities(&ACTIVITY_TABLE);
    tags
});

pub fn in_content(Subject { content, rules, .. }: Subject, problems: &mut Vec<Problem>) {
    if rules.vocabulary.is_some() {
        Walker::new(|mention| problems.extend(stranger(content, &mention))).content(content, rules);
    }
}

pub fn in_schedule(schedule: &ScheduleDef, content: &Content, problems: &mut Vec<Problem>) {
    Walker::new(|mention| problems.extend(stranger(content, &mention))).schedule(schedule, At::ROOT);
}

pub fn in_an_edit(defs: &Definitions, content: &Content, problems: &mut Vec<Problem>) {
    if content.declared_tags.animations.is_none() && content.declared_tags.interactions.is_none() {
        return;
    }
    let kinds: Vec<ItemKind> = defs.items.iter().cloned().map(ItemKind::from).collect();
    let mut walker = Walker::new(|mention| problems.extend(stranger(content, &mention)));
    for (index, location) in defs.locations.iter().enumerate() {
        walker.sought(&location.staffed_by, At::Text("/locations").index(index).key("staffed_by"));
    }
    kinds.iter().enumerate().for_each(|(index, kind)| walker.item(kind, At::Text("/items").index(index)));
    defs.schedules.iter().enumerate().for_each(|(index, it)| walker.schedule(it, At::Text("/schedules").index(index)));
}

fn stranger(content: &Content, &Mention { tag, role, at, .. }: &Mention) -> Option<Problem> {
    if BUILT_IN.iter().any(|(its_role, it)| *it == tag && (*its_role == Role::Animation) == (role == Role::Animation)) {
        return None;
    }
    let declared = &content.declared_tags;
    let (list, found) = match role {
        Role::Animation => ("animation_tags", declared.animations.as_ref()?.require(tag, at).map(drop)),
        Role::Sought if declared.families.contains(tag) => return None,
        Role::Sought | Role::Carried => {
            ("interaction_tags", declared.interactions.as_ref()?.require(tag, at).map(drop))
        }
    };
    let mut problem = match found {
        // An animation tag reaches the engine as it is written.
        Ok(()) if tag.trim() == tag => return None,
        Ok(()) => Problem::unknown(at, "animation tag", tag, [normalised(tag).as_ref()]),
        Err(problem) => *problem,
    };
    problem.message += " in the vocabulary";
    problem.hint = format!("if the engine has it, add it to {}; if not, {}", quoted(list), problem.hint);
    Some(problem)
}
