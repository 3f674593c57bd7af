//! Writes the entities of a JSON seed or a sheet over those with the same ids.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde_json::{Map, Value, json};
use sqlx::{AssertSqlSafe, QueryBuilder, SqliteConnection};

use super::{
    BLOCKS, Column, Form, LINKS, NPCS, ROWS_PER_STATEMENT, RowId, SCHEDULES, SECTIONS, SETTING_NAMES, SETTINGS, Table,
    rows,
};
use crate::content::Id;
use crate::content::defs::{BlockDef, directions};
use crate::store::Fault;
use crate::store::seed::{Origin, Origins};

/// An id, or one direction of a link.
type Identity = (Id, Id);

struct NewRow {
    seq: i64,
    entity: Value,
    origin: Origin,
}

pub(in crate::store) async fn write(
    connection: &mut SqliteConnection,
    mut document: Value,
    seed: i64,
    is_sheet: bool,
) -> Result<Origins, Fault> {
    let mut writer = Writer { connection, written: Origins::default() };
    let listed = |list: String, entities: Value| {
        let entities = if let Value::Array(entities) = entities { entities } else { Vec::new() };
        entities
            .into_iter()
            .zip(0..)
            .map(move |(entity, position)| (entity, Origin { seed, list: Some(list.clone()), position, is_sheet }))
    };

    let settings = SETTING_NAMES.into_iter().filter_map(|name| {
        Some((
            json!({"id": name, "value": document.get(name)?}),
            Origin { seed, list: Some(String::new()), position: 0, is_sheet },
        ))
    });
    let rows = writer.make_room(&SETTINGS, settings.collect()).await?;
    writer.insert(&SETTINGS, &rows).await?;

    for table in SECTIONS {
        let mut rows =
            writer.make_room(table, listed(format!("/{}", table.name), document[table.name].take()).collect()).await?;
        writer.insert(table, &rows).await?;
        if *table == SCHEDULES {
            // A trigger removed the blocks of replaced schedules, but SQL may have written some before their schedule.
            let ids = json!(rows.iter().map(|row| &row.entity["id"]).collect::<Vec<_>>()).to_string();
            let delete = sqlx::query("DELETE FROM blocks WHERE trim(schedule_id) IN (SELECT value FROM json_each(?))");
            if !rows.is_empty() {
                delete.bind(ids).execute(&mut *writer.connection).await?;
            }
            let mut blocks = Vec::new();
            for NewRow { entity, origin, .. } in &mut rows {
                for (mut block, origin) in
                    listed(format!("/schedules/{}/blocks", origin.position), entity["blocks"].take())
                {
                    // Stored with the id it goes by, so that later SQL can name it.
                    let id = serde_json::from_value::<BlockDef>(block.clone())?.effective_id();
                    block["id"] = Some(id.as_str()).filter(|id| !id.is_empty()).into();
                    block["schedule"] = entity["id"].clone();
                    blocks.push((block, origin));
                }
            }
            let blocks = writer.make_room(&BLOCKS, blocks).await?;
            writer.insert(&BLOCKS, &blocks).await?;
        }
    }
    Ok(writer.written)
}

/// Removes the row that an entity with these keys would replace. False if there is none.
pub(in crate::store) async fn delete(
    connection: &mut SqliteConnection,
    section: &str,
    keys: Value,
) -> Result<bool, Fault> {
    let (table, keys) = match Table::named(section) {
        Some(table) => (table, keys),
        None => (&SETTINGS, json!({"id": section})),
    };
    let origin = Origin { seed: 0, list: None, position: 0, is_sheet: false };
    let mut writer = Writer { connection, written: Origins::default() };
    let last_seq = writer.last_seq(table).await?;
    Ok(writer.make_room(table, vec![(keys, origin)]).await?.iter().any(|row| row.seq <= last_seq))
}

struct Writer<'a> {
    connection: &'a mut SqliteConnection,
    written: Origins,
}

impl Writer<'_> {
    /// Deletes the rows that the entities replace. Each entity takes the place in the order of the one it replaces.
    async fn make_room(&mut self, table: &'static Table, entities: Vec<(Value, Origin)>) -> Result<Vec<NewRow>, Fault> {
        if entities.is_empty() {
            return Ok(Vec::new());
        }
        let mut existing: HashMap<Identity, i64> = HashMap::new();
        // The NPCs that a sheet has given a schedule of their own.
        let mut self_named = HashSet::new();
        let ids: Vec<&str> =
            entities.iter().flat_map(|(it, _)| ["id", "from", "to"].map(|key| it[key].as_str())).flatten().collect();
        if *table != BLOCKS {
            rows::read(self.connection, table, Some(&ids), |entity| {
                existing.extend(identities(table, &entity.keys).into_iter().map(|identity| (identity, entity.row.seq)));
                if *table == NPCS && entity.keys.get("id") == entity.keys.get("schedule") {
                    self_named.insert(entity.row.seq);
                }
            })
            .await?;
        }
        let mut last_seq = self.last_seq(table).await?;

        let mut seen = HashSet::new();
        let mut replaced = BTreeSet::new();
        let mut rows = Vec::new();
        for (mut entity, origin) in entities {
            let identities = entity.as_object().map(|keys| identities(table, keys)).unwrap_or_default();
            // A repeat within the file has been reported already.
            if identities.iter().any(|identity| seen.contains(identity)) {
                continue;
            }
            let npc = identities.first().and_then(|identity| existing.get(identity)).filter(|_| *table == NPCS);
            if let Some(seq) = npc.filter(|_| origin.is_sheet) {
                let update =
                    sqlx::query("UPDATE npcs SET schedule_id = ? WHERE seq = ?").bind(entity["schedule"].as_str());
                update.bind(seq).execute(&mut *self.connection).await?;
                continue;
            } else if npc.is_some_and(|seq| self_named.contains(seq))
                && entity.get("schedule").is_none()
                && origin.seed >= 0
            {
                entity["schedule"] = entity["id"].clone();
            }
            let freed =
                identities.iter().filter_map(|identity| existing.get(identity)).filter(|&&seq| replaced.insert(seq));
            let seq = freed.min().copied().unwrap_or_else(|| {
                last_seq = last_seq.saturating_add(1);
                last_seq
            });
            seen.extend(identities);
            rows.push(NewRow { seq, entity, origin });
        }
        let delete = format!("DELETE FROM {} WHERE seq IN (SELECT value FROM json_each(?))", table.name);
        sqlx::query(AssertSqlSafe(delete)).bind(json!(replaced).to_string()).execute(&mut *self.connection).await?;
        Ok(rows)
    }

    async fn last_seq(&mut self, table: &Table) -> Result<i64, Fault> {
        let last = AssertSqlSafe(format!("SELECT ifnull(max(seq), 0) FROM {}", table.name));
        Ok(sqlx::query_scalar(last).fetch_one(&mut *self.connection).await?)
    }

    async fn insert(&mut self, table: &'static Table, rows: &[NewRow]) -> Result<(), Fault> {
        let names = table.column_names().collect::<Vec<_>>().join(", ");
        for rows in rows.chunks(ROWS_PER_STATEMENT) {
            let mut insert = QueryBuilder::new(format!("INSERT INTO {} (seq, {names}) ", table.name));
            insert.push_values(rows, |mut values, row| {
                values.push_bind(row.seq);
                for column in table.columns {
                    match cell(column, &row.entity) {
                        Value::Number(number) => values.push_bind(number.as_f64()),
                        Value::Bool(flag) => values.push_bind(flag),
                        Value::String(text) => values.push_bind(text),
                        _ => values.push_bind(None::<String>),
                    };
                }
            });
            insert.build().execute(&mut *self.connection).await?;
        }
        rows.iter().for_each(|row| self.written.push(RowId { table, seq: row.seq }, row.origin.clone()));
        Ok(())
    }
}

fn identities(table: &Table, keys: &Map<String, Value>) -> Vec<Identity> {
    let id = |key| Id::from(keys.get(key).and_then(Value::as_str).unwrap_or_default());
    if *table == LINKS {
        directions(id("from"), id("to"), keys.get("one_way") == Some(&Value::Bool(true))).collect()
    } else {
        vec![(id("id"), if *table == BLOCKS { id("schedule") } else { Id::default() })]
    }
}

pub(super) fn cell(column: &Column, entity: &Value) -> Value {
    match (&entity[column.key], column.form) {
        (Value::Null, _) => Value::Null,
        (position, Form::Axis(axis)) => position[axis].clone(),
        (value, Form::Json | Form::JsonOrText) => value.to_string().into(),
        (value, Form::Plain | Form::Flag) => value.clone(),
    }
}
