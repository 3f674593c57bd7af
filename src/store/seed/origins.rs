//! Which seed, and which place in it, last wrote each row.

use std::collections::HashMap;

use sqlx::{QueryBuilder, SqliteConnection};

use crate::store::Fault;
use crate::store::tables::{ROWS_PER_STATEMENT, RowId, Table};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    pub seed: i64,
    /// For JSON, the pointer of the list that the row came from.
    pub list: Option<String>,
    /// The row's index in that list; for SQL, the statement's byte offset.
    pub position: i64,
    pub is_sheet: bool,
}

/// Rows that follow each other from one statement or list, so that a million NPCs cost one entry.
#[derive(Debug)]
struct Run {
    first: RowId,
    last_seq: i64,
    origin: Origin,
}

impl Run {
    fn origin_of(&self, seq: i64) -> Origin {
        let steps = if self.origin.list.is_some() { seq - self.first.seq } else { 0 };
        Origin { position: self.origin.position + steps, ..self.origin.clone() }
    }
}

/// In the order of writing.
#[derive(Debug, Default)]
pub struct Origins {
    runs: Vec<Run>,
    /// For each row, the last run that covers it. Filled on loading.
    last_runs: HashMap<RowId, usize>,
}

impl Origins {
    pub fn push(&mut self, row: RowId, origin: Origin) {
        let continues = |run: &&mut Run| {
            run.first.table == row.table
                && run.last_seq.checked_add(1) == Some(row.seq)
                && run.origin_of(row.seq) == origin
        };
        match self.runs.last_mut().filter(continues) {
            Some(run) => run.last_seq = row.seq,
            None => self.runs.push(Run { first: row, last_seq: row.seq, origin }),
        }
    }

    /// None for a row that no seed wrote.
    pub fn of(&self, row: RowId) -> Option<Origin> {
        self.last_runs.get(&row).map(|&run| self.runs[run].origin_of(row.seq))
    }

    /// The same, with the position of the first row of its run.
    pub fn run_of(&self, row: RowId) -> Option<&Origin> {
        self.last_runs.get(&row).map(|&run| &self.runs[run].origin)
    }

    pub(in crate::store) async fn save(self, connection: &mut SqliteConnection) -> Result<(), Fault> {
        for runs in self.runs.chunks(ROWS_PER_STATEMENT) {
            let mut insert = QueryBuilder::new(
                "INSERT INTO row_origins (table_name, first_seq, last_seq, seed, pointer, position, is_sheet) ",
            );
            insert.push_values(runs, |mut values, Run { first, last_seq, origin }| {
                values.push_bind(first.table.name).push_bind(first.seq).push_bind(last_seq);
                values
                    .push_bind(origin.seed)
                    .push_bind(&origin.list)
                    .push_bind(origin.position)
                    .push_bind(origin.is_sheet);
            });
            insert.build().execute(&mut *connection).await?;
        }
        Ok(())
    }

    pub(in crate::store) async fn load(connection: &mut SqliteConnection) -> Result<Self, Fault> {
        type Row = (String, i64, i64, i64, Option<String>, i64, bool);
        let stored: Vec<Row> = sqlx::query_as(
            "SELECT table_name, first_seq, last_seq, seed, pointer, position, is_sheet FROM row_origins ORDER BY id",
        )
        .fetch_all(connection)
        .await?;
        let mut origins = Self::default();
        for (table, first_seq, last_seq, seed, list, position, is_sheet) in stored {
            let Some(table) = Table::named(&table) else { continue };
            origins.last_runs.extend((first_seq..=last_seq).map(|seq| (RowId { table, seq }, origins.runs.len())));
            let origin = Origin { seed, list, position, is_sheet };
            origins.runs.push(Run { first: RowId { table, seq: first_seq }, last_seq, origin });
        }
        Ok(origins)
    }
}
