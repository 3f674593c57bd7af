//! The one rule by which a seed, an edit or a scenario is laid over content: an entity replaces the whole of the one with
//! its id, and takes that one's place in the order. A link replaces each link that shares a direction with it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::Value;

use super::rows::{Origin, Rows, Run, Writing};
use crate::content::compile::duplicate;
use crate::content::defs::NpcDef;
use crate::content::document::{Entities, Head, Section, parsed};
use crate::content::{Id, ItemId, Names, json_text};
use crate::problem::Problem;

/// What laying entities over a table has done to it, for a database to do too.
pub struct Change {
    pub section: Section,
    pub removed: BTreeSet<i64>,
    pub entities: Entities,
    /// Those of the entities that became rows, in runs, each with the `seq` of its first.
    pub placed: Vec<(i64, Range<usize>)>,
    /// That of the first entity.
    pub origin: Origin,
    /// The rows of NPCs that a sheet has given another schedule.
    pub rescheduled: Vec<(i64, Option<Id>)>,
}

/// The identities of entities that are to be laid.
struct Incoming {
    identities: Names<ItemId>,
    /// For each identity, the index of its entity.
    owners: Vec<u32>,
    /// Those that repeat an earlier one, and are left out.
    repeats: BTreeSet<usize>,
}

impl Incoming {
    fn of(section: Section, entities: &Entities, problems: &mut Vec<Problem>) -> Self {
        let (mut identities, mut owners, mut repeats) =
            (Names::with_capacity(entities.count()), Vec::new(), BTreeSet::new());
        entities.each(|index, json| {
            let head = Head::brief(section, json);
            if head.identities(section).any(|identity| identities.find(&identity).is_some()) {
                repeats.insert(index);
                problems.extend(duplicate(section, index, &head));
                return;
            }
            for identity in head.identities(section) {
                identities.push(&identity);
                owners.push(index as u32);
            }
        });
        Self { identities, owners, repeats }
    }

    /// The first that replaces a row with that head.
    fn replacing(&self, section: Section, head: &Head) -> Option<usize> {
        let found = head.identities(section).filter_map(|identity| self.identities.find(&identity));
        found.map(|key| self.owners[key.0 as usize] as usize).min()
    }
}

impl Change {
    fn new(section: Section, entities: Entities, origin: Origin) -> Self {
        Self { section, removed: BTreeSet::new(), entities, placed: Vec::new(), origin, rescheduled: Vec::new() }
    }

    fn place(&mut self, seq: i64, index: usize) {
        match self.placed.last_mut() {
            Some((first, run)) if run.end == index && first.checked_add(run.len() as i64) == Some(seq) => run.end += 1,
            _ => self.placed.push((seq, index..index + 1)),
        }
    }
}

impl Rows {
    /// New rows follow `last_seq`. An entity that repeats an earlier one of the same list adds a problem.
    pub(super) fn lay(
        &mut self,
        (section, entities, origin): (Section, Entities, Origin),
        mut last_seq: i64,
        problems: &mut Vec<Problem>,
    ) -> Change {
        let incoming = Incoming::of(section, &entities, problems);
        // For an entity, the rows that it replaces, each with whether it is an NPC that follows a schedule of its own id.
        let mut replaced: BTreeMap<usize, Vec<(i64, bool)>> = BTreeMap::new();
        self.each(|seq, _, json| {
            let head = Head::brief(section, json);
            if let Some(index) = incoming.replacing(section, &head) {
                replaced.entry(index).or_default().push((seq, Head::of(section, json).schedule == Some(head.id)));
            }
        });

        let mut change = Change::new(section, entities, origin);
        let only_reschedules = section == Section::Npcs && change.origin.writing == Writing::Sheet;
        if only_reschedules {
            self.reschedule(&replaced, &mut change);
        } else if section == Section::Npcs && change.origin.seed >= 0 {
            keep_schedules_of_sheets(&replaced, &mut change.entities);
        }
        for index in (0..change.entities.count()).filter(|index| !incoming.repeats.contains(index)) {
            match replaced.get(&index) {
                Some(_) if only_reschedules => {}
                Some(rows) => {
                    change.removed.extend(rows.iter().map(|(seq, _)| *seq));
                    change.place(rows[0].0, index);
                }
                None => {
                    last_seq = last_seq.saturating_add(1);
                    change.place(last_seq, index);
                }
            }
        }

        change.removed.iter().for_each(|seq| _ = self.remove(*seq));
        // The words of a sheet's rows are yet to be forgiven. Its settings have none such.
        let is_checked = change.origin.writing == Writing::JsonOrSql || !section.is_a_list();
        let batch = self.add_batch(change.entities.clone(), is_checked);
        for (seq, indexes) in change.placed.iter().cloned() {
            self.runs.insert(seq, Run { batch, origin: Some(change.origin.after(indexes.start)), indexes });
        }
        change
    }

    /// A sheet gives an NPC that is there already its schedule, and changes nothing else of it.
    fn reschedule(&mut self, replaced: &BTreeMap<usize, Vec<(i64, bool)>>, change: &mut Change) {
        let mut reader = change.entities.reader();
        let schedules = replaced
            .iter()
            .map(|(index, rows)| (rows[0].0, parsed::<Head>(reader.get(*index).unwrap_or("{}")).schedule));
        let schedules: BTreeMap<i64, Option<Id>> = schedules.collect();
        let mut rewritten = Vec::new();
        self.each(|seq, _, json| {
            if let Some(schedule) = schedules.get(&seq) {
                let mut keys: serde_json::Map<String, Value> = parsed(json);
                keys.shift_remove("schedule");
                keys.extend(schedule.as_ref().map(|id| ("schedule".to_owned(), id.as_str().into())));
                rewritten.push(json_text(&keys));
            }
        });
        let batch = self.add_batch(rewritten.into_iter().collect(), false);
        for (index, seq) in schedules.keys().copied().enumerate() {
            let unread = self.unread.remove(&seq);
            let origin = self.remove(seq).and_then(|run| run.origin);
            self.runs.insert(seq, Run { batch, indexes: index..index + 1, origin });
            self.unread.extend(unread.map(|problems| (seq, problems)));
        }
        change.rescheduled = schedules.into_iter().collect();
    }

    /// Removes the row with that identity. None if there is none.
    pub(super) fn delete(&mut self, section: Section, identity: &str) -> Option<Change> {
        let origin = Origin { seed: 0, list: None, position: 0, writing: Writing::JsonOrSql };
        let mut change = Change::new(section, Entities::default(), origin);
        self.each(|seq, _, json| {
            if !section.is_a_list() || Head::brief(section, json).identities(section).any(|it| it == identity) {
                change.removed.insert(seq);
            }
        });
        change.removed.iter().for_each(|seq| _ = self.remove(*seq));
        Some(change).filter(|change| !change.removed.is_empty())
    }
}

/// A sheet names an NPC's own schedule after it. A later seed that describes the NPC and names no schedule keeps that one.
fn keep_schedules_of_sheets(replaced: &BTreeMap<usize, Vec<(i64, bool)>>, npcs: &mut Entities) {
    let has_its_own = |index: usize| replaced.get(&index).is_some_and(|rows| rows[0].1);
    if replaced.keys().copied().any(has_its_own) {
        let kept = npcs.parsed().enumerate().map(|(index, mut npc): (usize, NpcDef)| {
            npc.schedule = npc.schedule.or_else(|| has_its_own(index).then(|| npc.id.clone()));
            json_text(&npc)
        });
        *npcs = kept.collect();
    }
}
