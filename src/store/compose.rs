//! Content is the tables plus the repeatable files, put together afresh each time.

use std::collections::HashMap;

use serde_json::Value;
use sqlx::SqliteConnection;

use super::Fault;
use super::seed::{Origins, Report, Seed, Seeds};
use super::tables::RowProblem;
use super::tables::{self, Assembly};
use crate::check::{self, Depth, Draft};
use crate::content::Id;
use crate::problem::Focus;
use crate::problem::{Code, Problem, quoted, segments};
use crate::source::{Shape, Spellings};
use crate::town::Town;

/// A JSON seed or a sheet without what its contract refuses. None if its text cannot be read.
pub(super) fn read_document(seed: &Seed, spellings: &Spellings, report: &mut Report) -> Result<Option<Value>, Fault> {
    let (document, problems) = seed.source.parse_content();
    let Some(mut document) = document else {
        report.add_unapplied(seed, problems, &seed.source.text);
        return Ok(None);
    };
    if let Some(sections) = document.as_object_mut().filter(|_| seed.source.is_sheet()) {
        spellings.forgive(sections);
    }
    let origin =
        if matches!(seed.source.shape, Shape::Entity { .. }) { check::Origin::Request } else { check::Origin::File };
    let draft = Draft::read_from(origin, document);
    report.add_in_json(seed, problems, draft.problems, draft.refusals);
    Ok(Some(serde_json::to_value(draft.defs)?))
}

/// `room` is the memory that the content may expand to.
pub(super) async fn compose(
    connection: &mut SqliteConnection,
    seeds: &Seeds,
    mut report: Report<'_>,
    depth: Depth,
    room: u64,
) -> Result<Town, Fault> {
    let (sheets, plain): (Vec<&Seed>, Vec<&Seed>) = seeds.repeatable().iter().partition(|seed| seed.source.is_sheet());
    let mut documents = Vec::new();
    for seed in plain {
        documents.extend(read_document(seed, &Spellings::new(), &mut report)?.map(|document| (seed, document)));
    }
    let origins = Origins::load(connection).await?;
    let Assembly { document, rows, mut problems, spellings, followers } =
        tables::assemble(connection, &origins, seeds, &documents.iter().map(|(_, it)| it).collect::<Vec<_>>()).await?;
    for seed in sheets {
        documents.extend(read_document(seed, &spellings, &mut report)?.map(|document| (seed, document)));
    }
    let mut whole = Whole { document, places: HashMap::new() };
    whole.add_all(documents, followers, &mut report);

    let depth = if report.has_errors() || !problems.is_empty() { Depth::Errors } else { depth };
    let checked = Draft::read(whole.document).finish_within(room, depth);
    let mut in_rows = Vec::new();
    for problem in checked.problems {
        let path = segments(&problem.pointer);
        let place = [2, 1].into_iter().find_map(|keys| whole.places.get(path.get(..keys)?).map(|place| (keys, place)));
        let Some((keys, Place { seed, pointer, twin })) = place else {
            in_rows.push(rows.trace(problem));
            continue;
        };
        let rest = problem.pointer.match_indices('/').nth(keys).map_or("", |(at, _)| &problem.pointer[at..]);
        let is_its_id = problem.code == Code::DuplicateId && ["", "/id"].contains(&rest);
        let hint = if is_its_id && !problem.hint.contains("`count`") {
            keep_one(twin.as_deref())
        } else {
            problem.hint.clone()
        };
        report.add_in_seed(*seed, Problem { pointer: format!("{pointer}{rest}"), hint, ..problem });
    }
    for RowProblem { problem, .. } in &mut problems {
        let is_in_a_file = |id: &str| checked.content.schedules.names.find(id).is_some();
        if problem.pointer == "/schedule" && matches!(&problem.focus, Focus::Unknown(id) if is_in_a_file(id)) {
            problem.hint = "it is in a repeatable file, which SQL cannot change; add the block there".to_owned();
        }
    }
    report.add_in_rows(problems, in_rows, &origins);
    Ok(Town::unless_faulty(checked.content, report.into_problems())?)
}

fn keep_one(other_file: Option<&str>) -> String {
    let other = other_file.map_or("a numbered seed, or was written by RPC".to_owned(), quoted);
    format!("the other is in {other}; a repeatable file replaces nothing, so keep one of them")
}

/// Where something of a repeatable file came from.
struct Place {
    seed: i64,
    pointer: String,
    /// An earlier repeatable file that has the same id.
    twin: Option<String>,
}

struct Whole {
    document: Value,
    /// By the keys that lead to it in the document.
    places: HashMap<Vec<String>, Place>,
}

impl Whole {
    fn add_all(&mut self, documents: Vec<(&Seed, Value)>, followers: Vec<(Id, Value)>, report: &mut Report) {
        let mut files: HashMap<String, &str> = HashMap::new();
        let mut of_sheets = Vec::new();
        for (seed, document) in documents {
            let Value::Object(sections) = document else { continue };
            for (section, value) in sections.into_iter().filter(|(section, _)| section != "format") {
                let mut twin = |entity: &Value| {
                    let identity = format!("{section} {} {} {}", entity["id"], entity["from"], entity["to"]);
                    files.insert(identity, &seed.file_name).map(str::to_owned)
                };
                match value {
                    Value::Array(npcs) if section == "npcs" && seed.source.is_sheet() => {
                        of_sheets.extend(npcs.into_iter().enumerate().map(|(index, npc)| (seed, index, npc)));
                    }
                    Value::Array(entities) => {
                        for (index, entity) in entities.into_iter().enumerate() {
                            let place = Place {
                                seed: seed.number,
                                pointer: format!("/{section}/{index}"),
                                twin: twin(&entity),
                            };
                            self.push(&section, entity, place);
                        }
                    }
                    setting if self.document.get(&section).is_some() => {
                        let (message, hint) =
                            (format!("{} is given twice", quoted(&section)), keep_one(twin(&setting).as_deref()));
                        report.add_in_seed(
                            seed.number,
                            Problem::new(Code::DuplicateId, format!("/{section}"), message, hint).on_key(),
                        );
                    }
                    setting => {
                        let place = Place { seed: seed.number, pointer: format!("/{section}"), twin: twin(&setting) };
                        self.places.insert(vec![section.clone()], place);
                        self.document[&section] = setting;
                    }
                }
            }
        }
        if !followers.is_empty() || !of_sheets.is_empty() {
            self.hand_out_schedules(followers, of_sheets, report);
        }
    }

    fn push(&mut self, section: &str, entity: Value, place: Place) {
        if let Some(entities) = self.document[section].as_array_mut() {
            self.places.insert(vec![section.to_owned(), entities.len().to_string()], place);
            entities.push(entity);
        }
    }

    /// A sheet gives an NPC its schedule, and declares the NPC only if nothing else does.
    fn hand_out_schedules(
        &mut self,
        followers: Vec<(Id, Value)>,
        of_sheets: Vec<(&Seed, usize, Value)>,
        report: &mut Report,
    ) {
        let id_of = |npc: &Value| Id::from(npc["id"].as_str().unwrap_or_default());
        let declared: HashMap<Id, usize> =
            self.document["npcs"].as_array().into_iter().flatten().map(id_of).zip(0..).collect();
        for (index, schedule) in
            followers.into_iter().filter_map(|(id, schedule)| Some((*declared.get(&id)?, schedule)))
        {
            self.document["npcs"][index]["schedule"] = schedule;
        }
        let mut given: HashMap<Id, (Value, &str)> = HashMap::new();
        for (seed, index, npc) in of_sheets {
            let (id, pointer) = (id_of(&npc), format!("/npcs/{index}"));
            match (given.insert(id.clone(), (npc["schedule"].clone(), &seed.file_name)), declared.get(&id)) {
                // With one schedule in two sheets, it is the schedule that is there twice.
                (Some((schedule, _)), _) if schedule == npc["schedule"] => {}
                (Some((_, file)), _) => {
                    let message = format!("two sheets give {} a schedule", quoted(&id));
                    report.add_in_seed(
                        seed.number,
                        Problem::new(Code::DuplicateId, pointer, message, keep_one(Some(file))),
                    );
                }
                (None, Some(&index)) => {
                    let own = std::mem::replace(&mut self.document["npcs"][index]["schedule"], npc["schedule"].clone());
                    if let Some(own) = own.as_str().filter(|own| npc["schedule"] != *own) {
                        let message = format!(
                            "this sheet gives {} a schedule, so the {} of its entry has no effect",
                            quoted(&id),
                            quoted(own)
                        );
                        let hint = "remove one of them; to add to a schedule, `extend` it";
                        report.add_in_seed(seed.number, Problem::new(Code::NoEffect, pointer, message, hint));
                    }
                }
                (None, None) => self.push("npcs", npc, Place { seed: seed.number, pointer, twin: None }),
            }
        }
    }
}
