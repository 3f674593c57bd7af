//! An edit's schedules. Those that extend one follow it when it is replaced or removed.

use std::collections::{BTreeMap, BTreeSet};

use super::{Editor, defined};
use crate::content::compile::schedules::extends_itself;
use crate::content::defs::ScheduleDef;
use crate::content::{Block, Schedule, ScheduleId};
use crate::problem::At;

/// With the lists and texts of a usual one.
const BYTES_A_BLOCK: usize = 2 * size_of::<Block>();

impl Editor<'_> {
    pub(super) fn remove_schedule(&mut self, name: &str, at: At) {
        if let Some(id) = self.remove_row(name, at) {
            self.pass_down(BTreeSet::from([id]), at);
        }
    }

    pub(super) fn put_schedules(&mut self, defs: &[ScheduleDef]) {
        let defs = || defs.iter().enumerate().filter(|(_, def)| !def.id.is_empty());
        // They may extend each other in any order, so each is first compiled with its own blocks alone.
        defs().for_each(|(_, def)| _ = self.draft.put::<ScheduleId>(&def.id, Schedule::default(), defined(def)));
        let mut indexes: BTreeMap<ScheduleId, usize> = BTreeMap::new();
        for (index, def) in defs() {
            let schedule = self.compiler().schedule(def, None, At::Text("/schedules").index(index));
            indexes.insert(self.draft.put(&def.id, schedule, defined(def)), index);
        }
        let mut without_circles = BTreeSet::new();
        for &id in indexes.keys() {
            let (rows, mut line) = (&*self.draft.own.schedules, BTreeSet::new());
            let mut ancestors =
                std::iter::successors(Some(id), |it| rows[*it].parent).take_while(|it| !without_circles.contains(it));
            match ancestors.find(|it| !line.insert(*it)) {
                Some(met_again) => {
                    // The world had no circle, so one of those in it is the edit's.
                    let mut circle = std::iter::successors(Some(met_again), |it| rows[*it].parent).take(line.len());
                    let blamed = circle.find(|it| indexes.contains_key(it)).unwrap_or(id);
                    self.problems
                        .push(extends_itself(rows.name(blamed), At::Text("/schedules").index(indexes[&blamed])));
                    let mut orphan = rows[met_again].clone();
                    orphan.parent = None;
                    self.draft.revise(met_again, orphan);
                }
                None => without_circles.append(&mut line),
            }
        }
        self.new_schedules.extend(indexes.keys());
        let changed = self.pass_down(indexes.into_keys().collect(), At::Text("/schedules"));
        self.new_schedules.extend(changed);
    }

    /// Lays these schedules and all their heirs over their parents anew, the parents first. Gives them all.
    fn pass_down(&mut self, mut changed: BTreeSet<ScheduleId>, at: At) -> BTreeSet<ScheduleId> {
        let (own, mut fresh) = (&self.draft.own, Vec::from_iter(changed.iter().copied()));
        while let Some(id) = fresh.pop() {
            let is_one = |heir: &ScheduleId| own.schedules[*heir].parent == Some(id) && changed.insert(*heir);
            fresh.extend(own.references.heirs(own.content, id).into_iter().filter(is_one));
        }
        let mut waiting = changed.clone();
        while let Some(first) = waiting.first().copied() {
            let line = std::iter::successors(Some(first), |it| self.draft.own.schedules[*it].parent);
            for id in line.take_while(|it| waiting.remove(it)).collect::<Vec<_>>().into_iter().rev() {
                let rows = &self.draft.own.schedules;
                let Some(parent) = rows[id].parent else { continue };
                let schedule = rows[id].rebased(&rows[parent]);
                if !self.take_room(0, schedule.blocks.len() * BYTES_A_BLOCK, at) {
                    return changed;
                }
                self.draft.revise(id, schedule);
            }
        }
        changed
    }
}
