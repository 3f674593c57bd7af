//! A sheet gives an NPC its schedule, and declares the NPC only if nothing else does.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Seed;
use super::compose::{Composed, keep_one};
use super::file::File;
use super::provenance::Stretch;
use super::report::Report;
use super::rows::{Origin, Rows, Writing};
use crate::content::defs::NpcDef;
use crate::content::document::{Head, Section, Writer, parsed};
use crate::content::{Id, json_text};
use crate::problem::{Code, Problem, quoted};
use crate::source::overruled;

type Files<'a> = [(&'a Seed, File)];

/// The schedules that numbered sheets give to NPCs which a repeatable file declares.
pub(super) struct Followers(Vec<(Id, Option<Id>)>);

impl Followers {
    /// Takes their rows out of the table of NPCs.
    pub fn take_from(rows: &mut Rows, files: &Files) -> Self {
        let is_of_a_sheet =
            |origin: &Option<Origin>| origin.as_ref().is_some_and(|origin| origin.writing == Writing::Sheet);
        let mut found = Vec::new();
        if !files.is_empty() && rows.runs.values().any(|run| is_of_a_sheet(&run.origin)) {
            let heads = files.iter().flat_map(|(_, file)| file.document.sections[Section::Npcs].parsed::<Head>());
            let declared: HashSet<Id> = heads.map(|head| head.id).collect();
            rows.each(|seq, run, json| {
                let head = is_of_a_sheet(&run.origin).then(|| Head::of(Section::Npcs, json));
                found.extend(head.filter(|head| declared.contains(&head.id)).map(|head| (seq, head)));
            });
        }
        found.iter().for_each(|(seq, _)| _ = rows.remove(*seq));
        Self(
            found.into_iter().filter(|(_, head)| head.schedule.is_some()).map(|(_, it)| (it.id, it.schedule)).collect(),
        )
    }

    /// Gives out these, then those of the repeatable sheets among the files.
    pub fn hand_out_schedules(self, files: &Files, composed: &mut Composed, report: &mut Report) {
        let sheets = || files.iter().filter(|(_, file)| file.followers.count() > 0);
        if self.0.is_empty() && sheets().next().is_none() {
            return;
        }
        let npcs = std::mem::take(&mut composed.document.sections[Section::Npcs]);
        let heads = npcs.parsed::<Head>().enumerate();
        let declared: HashMap<Id, (usize, Option<Id>)> =
            heads.map(|(index, it)| (it.id, (index, it.schedule))).collect();
        let mut schedules: BTreeMap<usize, Option<Id>> =
            self.0.into_iter().filter_map(|(id, schedule)| Some((declared.get(&id)?.0, schedule))).collect();

        let (mut given, mut undeclared) = (HashMap::<Id, (Option<Id>, &str)>::new(), Vec::new());
        for (seed, file) in sheets() {
            file.followers.each(|index, json| {
                let position = file.document.sections[Section::Npcs].count() + index;
                let (Head { id, schedule, .. }, pointer) = (parsed(json), Section::Npcs.pointer(position));
                match (given.insert(id.clone(), (schedule.clone(), &seed.file_name)), declared.get(&id)) {
                    // With one schedule in two sheets, it is the schedule that is there twice.
                    (Some((other, _)), _) if other == schedule => {}
                    (Some((_, file)), _) => {
                        let message = format!("two sheets give {} a schedule", quoted(&id));
                        report.add_in_seed(
                            seed.number,
                            Problem::new(Code::DuplicateId, pointer, message, keep_one(Some(file))),
                        );
                    }
                    (None, Some((index, written))) => {
                        let own = schedules.insert(*index, schedule.clone()).unwrap_or_else(|| written.clone());
                        if let Some(own) = own.filter(|own| Some(own) != schedule.as_ref()) {
                            report.add_in_seed(seed.number, overruled(&id, &own, pointer));
                        }
                    }
                    (None, None) => undeclared.push((seed.number, position, json.to_owned())),
                }
            });
        }

        let (mut all, mut reader) = (Writer::default(), npcs.reader());
        for (index, schedule) in schedules {
            all.copy(&mut reader, all.count()..index);
            all.push(&json_text(&NpcDef { schedule, ..parsed(reader.get_next(index).unwrap_or("{}")) }));
        }
        all.copy(&mut reader, all.count()..npcs.count());
        for (seed, position, json) in undeclared {
            let origin = Some(Origin::first_in(Section::Npcs, seed, Writing::Sheet).after(position));
            let stretches = &mut composed.composition.sections[Section::Npcs];
            if stretches.last().is_none_or(|last| last.origin_of(all.count()) != origin) {
                stretches.push(Stretch { first: all.count(), first_seq: None, origin });
            }
            all.push(&json);
        }
        composed.document.sections[Section::Npcs] = all.finish();
    }
}
