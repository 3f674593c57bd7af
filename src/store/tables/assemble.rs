//! Puts the tables together as one content document.

use std::collections::HashSet;

use serde_json::{Map, Value};
use sqlx::SqliteConnection;

use super::rows::{self, Entity};
use super::trace::{RowIndex, Traced};
use super::{BLOCKS, NPCS, RowProblem, SCHEDULES, SECTIONS, SETTINGS, Table};
use crate::content::{Id, Names, ScheduleId};
use crate::problem::{Code, Problem};
use crate::source::Spellings;
use crate::store::Fault;
use crate::store::seed::{Origins, Seeds};

pub struct Assembly {
    pub document: Value,
    pub rows: RowIndex,
    /// What could not be read at all.
    pub problems: Vec<RowProblem>,
    pub spellings: Spellings,
    /// The schedules that numbered sheets give to NPCs which a repeatable file declares.
    pub followers: Vec<(Id, Value)>,
}

/// `repeatable` are the documents that will be added, whose words the rows may use.
pub(in crate::store) async fn assemble(
    connection: &mut SqliteConnection,
    origins: &Origins,
    seeds: &Seeds,
    repeatable: &[&Value],
) -> Result<Assembly, Fault> {
    let mut reader = Reader { connection, origins, seeds, spellings: Spellings::new(), problems: Vec::new() };
    for (section, value) in repeatable.iter().filter_map(|document| document.as_object()).flatten() {
        reader.spellings.learn(section, value);
    }
    let declared = repeatable.iter().filter_map(|document| document["npcs"].as_array()).flatten();
    let declared: HashSet<Id> = declared.filter_map(|npc| npc["id"].as_str().map(Id::from)).collect();
    let mut followers = Vec::new();
    let mut document = Map::from_iter([("format".to_owned(), 1.into())]);
    let mut index = RowIndex::default();

    for (row, mut setting) in reader.read(&SETTINGS).await? {
        if let (Some(Value::String(name)), Some(value)) = (setting.remove("id"), setting.remove("value")) {
            index.settings.insert(name.clone(), row);
            reader.spellings.learn(&name, &value);
            document.insert(name, value);
        }
    }
    for table in SECTIONS {
        let mut read = reader.read(table).await?;
        // A sheet declares an NPC only if nothing else does.
        let id = |keys: &Map<String, Value>| {
            keys.get("id").and_then(Value::as_str).map(Id::from).filter(|id| declared.contains(id))
        };
        let is_implied = |(traced, keys): &mut (Traced, _)| {
            *table == NPCS && origins.run_of(traced.row).is_some_and(|origin| origin.is_sheet) && id(keys).is_some()
        };
        followers.extend(
            read.extract_if(.., is_implied).filter_map(|(_, mut keys)| Some((id(&keys)?, keys.remove("schedule")?))),
        );
        let (rows, mut entities): (Vec<Traced>, Vec<Map<String, Value>>) = read.into_iter().unzip();
        if *table == SCHEDULES {
            index.blocks = reader.read_blocks_into(&mut entities).await?;
        }
        index.sections.insert(table.name, rows);
        let entities = entities.into();
        reader.spellings.learn(table.name, &entities);
        document.insert(table.name.to_owned(), entities);
    }
    Ok(Assembly {
        document: document.into(),
        rows: index,
        problems: reader.problems,
        spellings: reader.spellings,
        followers,
    })
}

struct Reader<'a> {
    connection: &'a mut SqliteConnection,
    origins: &'a Origins,
    seeds: &'a Seeds,
    spellings: Spellings,
    problems: Vec<RowProblem>,
}

impl Reader<'_> {
    async fn read(&mut self, table: &'static Table) -> Result<Vec<(Traced, Map<String, Value>)>, Fault> {
        let mut entities = Vec::new();
        let take = |Entity { row, mut keys, problems }| {
            let listed = self.origins.run_of(row).filter(|origin| origin.list.is_some());
            if listed.is_none_or(|origin| origin.is_sheet) {
                self.spellings.forgive(&mut keys);
            }
            let has_a_line = listed.is_some_and(|origin| self.seeds.get(origin.seed).is_some());
            let traced = Traced::new(row, (!has_a_line).then_some(&keys));
            self.problems.extend(problems.into_iter().map(|problem| traced.with("", problem)));
            entities.push((traced, keys));
        };
        rows::read(self.connection, table, None, take).await?;
        Ok(entities)
    }

    async fn read_blocks_into(&mut self, schedules: &mut [Map<String, Value>]) -> Result<Vec<Vec<Traced>>, Fault> {
        let ids: Vec<Id> =
            schedules.iter().map(|it| it.get("id").and_then(Value::as_str).unwrap_or("").into()).collect();
        let names: Names<ScheduleId> = ids.iter().collect();
        let mut lists: Vec<(Vec<Traced>, Vec<Value>)> = ids.iter().map(|_| Default::default()).collect();
        for (row, mut block) in self.read(&BLOCKS).await? {
            let found = match block.shift_remove("schedule") {
                Some(Value::String(id)) => names.require(&id, "/schedule").map_err(|problem| *problem),
                _ => Err(Problem::new(
                    Code::Contract,
                    "/schedule",
                    "this block has no schedule",
                    "give it a `schedule_id`",
                )),
            };
            match found {
                Ok(ScheduleId(index)) => {
                    let (rows, blocks) = &mut lists[index as usize];
                    rows.push(row);
                    blocks.push(block.into());
                }
                Err(problem) => self.problems.push(row.with("", problem)),
            }
        }
        let traced = schedules.iter_mut().zip(lists).map(|(schedule, (rows, blocks))| {
            schedule.insert("blocks".to_owned(), blocks.into());
            rows
        });
        Ok(traced.collect())
    }
}
