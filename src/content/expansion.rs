//! The memory that content takes beyond its text. `count`, `extend` and `like` each turn a few bytes into a copy of much more.

use std::collections::HashMap;

use super::compile::Roster;
use super::defs::{ActivityDef, BlockDef, NamedTimeDef, RuleDefs, ScheduleDef, TimeOfDay, entries};
use super::{Activities, Block, Id, Npc, StepTemplate};
use crate::problem::{Code, Problem};

/// A crowd's number in an id, and the id's entry in a table of names.
const A_NAME: usize = 24;

/// What one entry's copies take, and the key that asks for them.
struct Copies {
    bytes: u64,
    section: &'static str,
    index: usize,
    key: &'static str,
}

/// It is told from the definitions, before any copy is made, and is placed at the entry that takes the most.
pub fn too_large(defs: &RuleDefs, roster: &Roster, room: u64) -> Option<Problem> {
    let copies: Vec<Copies> =
        crowds(roster).chain(inherited_blocks(defs)).chain(borrowed_steps(defs)).chain(timings(defs)).collect();
    let bytes = copies.iter().fold(0, |all: u64, it| all.saturating_add(it.bytes));
    let Copies { section, index, key, .. } = copies.into_iter().max_by_key(|it| it.bytes).filter(|_| bytes > room)?;
    let message = format!(
        "with every `count`, `extend` and `like` the content takes about {} MiB of memory, and there is room for {} MiB",
        bytes >> 20,
        room >> 20
    );
    let hint = "each makes copies: shorten a crowd's id, or what many others inherit";
    Some(Problem::new(Code::TooLarge, format!("/{section}/{index}/{key}"), message, hint))
}

fn crowds(roster: &Roster) -> impl Iterator<Item = Copies> {
    roster.entries.iter().enumerate().filter(|(_, entry)| entry.count.is_some()).map(|(index, entry)| {
        let bytes = roster.size_of(entry) as u64 * (entry.id.len() + A_NAME + size_of::<Npc>()) as u64;
        Copies { bytes, section: "npcs", index, key: "count" }
    })
}

fn borrowed_steps(defs: &RuleDefs) -> impl Iterator<Item = Copies> {
    let bytes_of = |def: &ActivityDef| {
        let steps = entries(&def.steps).map(|(_, step)| step.animation_tag.as_ref().map_or(0, String::len));
        let last_animation = def.animation_tag.as_ref().map_or(0, String::len);
        (steps.map(|text| size_of::<StepTemplate>() + text).sum::<usize>() + last_animation) as u64
    };
    let models: HashMap<&str, u64> = defs.activities.iter().map(|def| (def.id.as_str(), bytes_of(def))).collect();
    defs.activities.iter().enumerate().filter(|(_, def)| def.steps.is_none()).filter_map(move |(index, def)| {
        let bytes = *models.get(Activities::spelling(def.like.as_deref().unwrap_or("custom")))?;
        Some(Copies { bytes, section: "activities", index, key: "like" })
    })
}

/// At most: each time that a name has may begin or end a timing, and so may the night before it.
fn timing_count(block: &BlockDef, defs: &RuleDefs) -> u64 {
    let times = defs.calendar.as_ref().and_then(|calendar| calendar.times.as_ref());
    let seasons = |time: &TimeOfDay| match times?.get(time.name()?.as_str())? {
        NamedTimeDef::BySeason(clocks) => Some(clocks.len() as u64),
        NamedTimeDef::AllYear(_) => None,
    };
    1 + 2 * block.start.iter().chain(&block.end).filter_map(seasons).sum::<u64>()
}

fn timings(defs: &RuleDefs) -> impl Iterator<Item = Copies> {
    let seasons = defs.calendar.as_ref().and_then(|it| it.seasons.as_ref()).map_or(12, Vec::len) as u64;
    let bytes_of = move |block| match timing_count(block, defs) {
        1 => 0,
        count => count * bytes_of_a_copy(block) + 2 * seasons * size_of::<usize>() as u64,
    };
    let schedules = defs.schedules.iter().map(move |def| def.blocks.iter().map(bytes_of).sum());
    let copies = schedules.enumerate().filter(|(_, bytes)| *bytes > 0);
    copies.map(|(index, bytes)| Copies { bytes, section: "schedules", index, key: "blocks" })
}

/// Copies share its `meta`. Its other lists and texts take about as much as their JSON.
fn bytes_of_a_copy(block: &BlockDef) -> u64 {
    let own = (&block.when, &block.location_choices, &block.with, &block.animation_tag, &block.allow);
    (size_of::<Block>() + serde_json::to_vec(&own).map_or(0, |json| json.len())) as u64
}

enum Visit {
    /// With the bytes of the `allow` that the schedule inherits.
    Enter(usize, u64),
    /// With the blocks that the schedule put in, and the bytes of those that they replaced.
    Leave(Vec<(Id, u64)>),
}

/// For each schedule, those that extend it; and the schedules with heirs at which the lines begin. A line that leads
/// back to itself, or to an unknown id, is compiled too.
fn family_trees(schedules: &[ScheduleDef]) -> (Vec<Vec<usize>>, Vec<usize>) {
    let by_id: HashMap<&Id, usize> = schedules.iter().enumerate().rev().map(|(index, def)| (&def.id, index)).collect();
    let parent = |index: usize| by_id.get(schedules[index].extend.as_ref()?).copied();
    let (mut heirs, mut roots) = (vec![Vec::new(); schedules.len()], Vec::new());
    // For each schedule, the one from which the climb began that met it.
    let mut met_from = vec![None; schedules.len()];
    for first in 0..schedules.len() {
        let mut next = Some(first);
        while let Some(index) = next.filter(|index| met_from[*index].is_none()) {
            met_from[index] = Some(first);
            next = parent(index).filter(|parent| met_from[*parent] != Some(first));
            next.map_or(&mut roots, |parent| &mut heirs[parent]).push(index);
        }
    }
    roots.retain(|root| !heirs[*root].is_empty());
    (heirs, roots)
}

/// It walks down each line, with the blocks so far by id.
fn inherited_blocks(defs: &RuleDefs) -> Vec<Copies> {
    let schedules = &defs.schedules;
    let (heirs, roots) = family_trees(schedules);
    let mut visits: Vec<Visit> = roots.into_iter().map(|root| Visit::Enter(root, 0)).collect();
    let (mut blocks, mut bytes, mut copies) = (HashMap::new(), 0, Vec::new());
    let mut put = |bytes: &mut u64, id: Id, size: u64| {
        let replaced = blocks.insert(id.clone(), size).unwrap_or(0);
        *bytes = *bytes + size - replaced;
        (id, replaced)
    };
    while let Some(visit) = visits.pop() {
        match visit {
            Visit::Enter(index, allowed) => {
                let def = &schedules[index];
                copies.push(Copies { bytes: bytes + allowed, section: "schedules", index, key: "extend" });
                let own = def.blocks.iter().map(|block| {
                    put(&mut bytes, block.effective_id(), timing_count(block, defs) * bytes_of_a_copy(block))
                });
                visits.push(Visit::Leave(own.collect()));
                let allowed =
                    allowed + entries(&def.allow).map(|(_, code)| (size_of_val(code) + code.len()) as u64).sum::<u64>();
                visits.extend(heirs[index].iter().map(|heir| Visit::Enter(*heir, allowed)));
            }
            Visit::Leave(replaced) => replaced.into_iter().rev().for_each(|(id, size)| _ = put(&mut bytes, id, size)),
        }
    }
    copies
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_schedule_is_charged_for_what_it_inherits_and_a_replaced_block_counts_once() {
        let schedule = |id: &str, parent: Option<&str>, blocks: &str| {
            let blocks = Vec::from_iter(blocks.chars().map(|id| json!({"id": id})));
            serde_json::from_value(json!({"id": id, "extend": parent, "blocks": blocks})).unwrap()
        };
        let schedules = [
            schedule("grandchild", Some("child"), "z"),
            schedule("base", None, "abc"),
            schedule("child", Some("base"), "cde"),
            schedule("sibling", Some("base"), "f"),
            schedule("nephew", Some("sibling"), ""),
            schedule("alone", None, "abc"),
            schedule("orphan", Some("typo"), "ab"),
            schedule("heir", Some("orphan"), ""),
            schedule("egg", Some("hen"), "a"),
            schedule("hen", Some("egg"), "b"),
        ];
        let a_block = bytes_of_a_copy(&BlockDef::default());
        let defs = RuleDefs { schedules: schedules.into(), ..RuleDefs::default() };
        let mut counts: Vec<_> = inherited_blocks(&defs).iter().map(|it| (it.index, it.bytes / a_block)).collect();
        counts.sort_unstable();
        assert_eq!(counts, [(0, 5), (1, 0), (2, 3), (3, 3), (4, 4), (6, 0), (7, 2), (8, 1), (9, 0)]);
    }
}
