//! Puts the tables together as one content document.

use serde_json::{Map, Value};
use sqlx::SqliteConnection;

use super::forgive::Spellings;
use super::rows::{self, Entity};
use super::trace::{RowIndex, Traced};
use super::{BLOCKS, RowProblem, SCHEDULES, SECTIONS, SETTINGS, Table};
use crate::content::{Id, Names, ScheduleId};
use crate::problem::{Code, Problem};
use crate::store::Fault;
use crate::store::seed::Origins;

pub struct Assembly {
    pub document: Value,
    pub rows: RowIndex,
    /// What could not be read at all.
    pub problems: Vec<RowProblem>,
}

pub(in crate::store) async fn assemble(
    connection: &mut SqliteConnection,
    origins: &Origins,
) -> Result<Assembly, Fault> {
    let mut reader = Reader { connection, origins, spellings: Spellings::default(), problems: Vec::new() };
    let mut document = Map::from_iter([("format".to_owned(), 1.into())]);
    let mut index = RowIndex::default();

    for (row, mut setting) in reader.read(&SETTINGS).await? {
        if let (Some(Value::String(name)), Some(value)) = (setting.remove("id"), setting.remove("value")) {
            index.settings.insert(name.clone(), row);
            document.insert(name, value);
        }
    }
    reader.spellings.learn_calendar(document.get("calendar"));
    for table in SECTIONS {
        let (rows, mut entities): (Vec<Traced>, Vec<Map<String, Value>>) =
            reader.read(table).await?.into_iter().unzip();
        if table.name == "activities" {
            reader.spellings.learn_activities(&entities);
        }
        if *table == SCHEDULES {
            index.blocks = reader.read_blocks_into(&mut entities).await?;
        }
        index.sections.insert(table.name, rows);
        document.insert(table.name.to_owned(), entities.into());
    }
    Ok(Assembly { document: document.into(), rows: index, problems: reader.problems })
}

struct Reader<'a> {
    connection: &'a mut SqliteConnection,
    origins: &'a Origins,
    spellings: Spellings,
    problems: Vec<RowProblem>,
}

impl Reader<'_> {
    async fn read(&mut self, table: &'static Table) -> Result<Vec<(Traced, Map<String, Value>)>, Fault> {
        let mut entities = Vec::new();
        let take = |Entity { row, mut keys, problems }| {
            let is_from_json = self.origins.is_from_json(row);
            if !is_from_json {
                self.spellings.forgive(&mut keys);
            }
            let traced = Traced::new(row, (!is_from_json).then_some(&keys));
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
