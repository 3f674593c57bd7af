//! Runs an SQL seed, and says what SQLite's errors mean for a designer.

use std::ops::Range;

use sqlx::{AssertSqlSafe, SqliteConnection};

use super::budget::{Meter, Watchdog, over_budget};
use super::positional::with_its_columns;
use super::sandbox::{Failure, Sandbox};
use crate::problem::{Code, Problem, quoted, suggest};
use crate::project::columns::{TABLES, Table};
use crate::project::{Origin, Seed, Writing};
use crate::source::{first_word, statements};
use crate::store::Fault;
use crate::store::tables::Origins;

/// The authorizer is the guard. These get their message first, since SQLite may trip over them before asking it.
const FORBIDDEN_WORDS: [&str; 16] = [
    "ALTER",
    "ANALYZE",
    "ATTACH",
    "BEGIN",
    "COMMIT",
    "CREATE",
    "DETACH",
    "DROP",
    "END",
    "EXPLAIN",
    "PRAGMA",
    "REINDEX",
    "RELEASE",
    "ROLLBACK",
    "SAVEPOINT",
    "VACUUM",
];
const WHAT_A_SEED_MAY_DO: &str =
    "a seed may only INSERT, UPDATE and DELETE in the content tables; it already runs in a transaction";

const ALLOW_NO_EFFECT: &str = "allow: no_effect";

pub struct SqlOutcome {
    pub problems: Vec<Problem>,
    pub written: Origins,
    /// The tables that it may have changed.
    pub touched: Vec<&'static Table>,
    /// The text of the statements that failed.
    pub unapplied: String,
    pub ended_the_transaction: bool,
}

pub(in crate::store) async fn run_sql(
    connection: &mut SqliteConnection,
    seed: &Seed,
    watchdog: &Watchdog,
) -> Result<SqlOutcome, Fault> {
    const ANY_NUMBER: i64 = 4_294_967_294;
    let most_pages = |pages: i64| sqlx::raw_sql(AssertSqlSafe(format!("PRAGMA max_page_count = {pages}")));
    let pages = sqlx::query_scalar("SELECT page_count + ? / page_size FROM pragma_page_count, pragma_page_size");
    most_pages(pages.bind(watchdog.budget.bytes).fetch_one(&mut *connection).await?).execute(&mut *connection).await?;
    let outcome = run_in(Sandbox::new(connection, Meter::start(watchdog.budget)).await?, seed, watchdog);
    most_pages(ANY_NUMBER).execute(connection).await?;
    outcome
}

fn run_in(mut sandbox: Sandbox, seed: &Seed, watchdog: &Watchdog) -> Result<SqlOutcome, Fault> {
    let mut problems = Vec::new();
    let mut written = Origins::default();
    let mut unapplied = String::new();
    let mut last_end = 0;
    for span in statements(&seed.source.text) {
        let sql = &seed.source.text[span.clone()];
        let comments = &seed.source.text[std::mem::replace(&mut last_end, span.end)..span.start];
        let verb = first_word(sql).to_uppercase();
        let meter = sandbox.meter();
        let run = || {
            let first = forbidden_at_sight(sql).map_or_else(|| sandbox.run(sql), Err);
            first.or_else(|failure| with_its_columns(sql, &failure).map_or(Err(failure), |sql| sandbox.run(&sql)))
        };
        let given_up = || Fault::Unusable("nobody waits for this seed any more".to_owned());
        match watchdog.watch(seed.number, span.clone(), meter, run).ok_or_else(given_up)? {
            Ok(_)
                if sandbox.has_changed_nothing()
                    && ["UPDATE", "DELETE"].contains(&verb.as_str())
                    && !comments.contains(ALLOW_NO_EFFECT) =>
            {
                let hint = format!(
                    "look for a misspelt id, or one in a repeatable file, which SQL cannot see; put `-- {ALLOW_NO_EFFECT}` above it if this is meant"
                );
                problems.push((Problem::new(Code::NoEffect, "", format!("this {verb} matches no row"), hint), span));
            }
            Ok(rows) => {
                let origin =
                    Origin { seed: seed.number, list: None, position: span.start as i64, writing: Writing::JsonOrSql };
                rows.into_iter().for_each(|row| written.push(row.table, row.seq..=row.seq, origin.clone()));
            }
            Err(failure) => {
                let is_over_budget = matches!(failure, Failure::OverBudget(_));
                unapplied += sql;
                problems.push(explain(failure, sql, span)?);
                if is_over_budget || !sandbox.is_in_transaction() {
                    break;
                }
            }
        }
    }
    Ok(SqlOutcome {
        problems: seed.source.place(problems),
        written,
        touched: sandbox.touched(),
        unapplied,
        ended_the_transaction: !sandbox.is_in_transaction(),
    })
}

fn forbidden_at_sight(sql: &str) -> Option<Failure> {
    FORBIDDEN_WORDS.iter().any(|word| word.eq_ignore_ascii_case(first_word(sql))).then_some(Failure::ForbiddenStatement)
}

fn explain(failure: Failure, sql: &str, mut span: Range<usize>) -> Result<(Problem, Range<usize>), Fault> {
    let contract = |message: String, hint: &str| Problem::new(Code::Contract, "", message, hint);
    let problem = match failure {
        Failure::Database(cause) => return Err(Fault::Unusable(cause)),
        Failure::ForbiddenStatement => {
            contract(format!("{} is not allowed in a seed", first_word(sql).to_uppercase()), WHAT_A_SEED_MAY_DO)
        }
        Failure::ForbiddenTable(table) => {
            contract(format!("{} is not a content table", quoted(&table)), WHAT_A_SEED_MAY_DO)
        }
        Failure::ForbiddenFunction(function) => contract(
            format!("the function {} is not allowed in a seed", quoted(&function)),
            "write the value out: a seed must give the same town on every machine",
        ),
        Failure::OverBudget(limit) => over_budget(&limit),
        Failure::Parameter(name) => {
            Problem::new(Code::Syntax, "", format!("{} is not in quotes", quoted(&name)), "put text in single quotes")
        }
        Failure::Duplicate { message, rows_written } => {
            let table = message.rsplit(' ').next().and_then(|column| column.split('.').next()).unwrap_or_default();
            let message = format!("row {} of this statement repeats an id in {}", rows_written + 1, quoted(table));
            Problem::new(Code::DuplicateId, "", message, "use another id, or UPDATE the row that is there")
        }
        Failure::Sql { message, offset } => {
            if let Some(rest) = offset.and_then(|offset| sql.get(offset..)) {
                span.start = span.end - rest.len();
                span.end = span.start + first_word(rest).len().max(1);
            }
            explain_sqlite(&message)
        }
    };
    Ok((problem, span))
}

fn explain_sqlite(message: &str) -> Problem {
    let unknown = |kind: &str, name: &str, hint: Option<String>| {
        Problem::new(Code::Contract, "", format!("there is no {kind} {}", quoted(name)), hint.unwrap_or_default())
    };
    if let Some(table) = message.strip_prefix("no such table: ") {
        return unknown("table", table, suggest(table, TABLES.iter().map(|table| table.name)));
    }
    if let Some((table, column)) =
        message.strip_prefix("table ").and_then(|rest| rest.split_once(" has no column named "))
    {
        return unknown(
            "column",
            column,
            Table::named(&table.to_lowercase()).and_then(|table| table.suggest_column(column)),
        );
    }
    if let Some(column) = message.strip_prefix("no such column: ") {
        let column = column.split(" - should this be").next().unwrap_or(column).trim_matches('"');
        if column.starts_with(['‘', '’', '“', '”', '„']) {
            return unknown("column", column, Some("replace the curly quotes with straight single ones".to_owned()));
        }
        let nearest = suggest(column, TABLES.iter().flat_map(|table| table.column_names()));
        return unknown(
            "column",
            column,
            nearest.map(|hint| format!("if it is text, put it in single quotes; else {hint}")),
        );
    }
    let is_syntax =
        ["syntax error", "unrecognized token", "incomplete input"].iter().any(|sign| message.contains(sign));
    if is_syntax {
        let hint =
            "look for a missing `;`, comma, quote or `*/` here or just before; a quote inside text is written twice";
        Problem::new(Code::Syntax, "", format!("this is not valid SQL: {}", quoted(message)), hint)
    } else {
        Problem::new(
            Code::Contract,
            "",
            format!("SQLite refused this statement: {}", quoted(message)),
            "write it like INSERT INTO facts (id, default_value) VALUES ('weather', 'sun');",
        )
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::project::Seeds;
    use crate::store::Database;
    use crate::store::database::migrate_schema;
    use crate::store::seed::Budget;

    const BUDGET: Budget = Budget::USUAL;

    async fn in_a_transaction() -> SqliteConnection {
        let mut connection = Database::Memory.open_to_write().await.unwrap();
        migrate_schema(&mut connection).await.unwrap();
        sqlx::raw_sql("BEGIN").execute(&mut connection).await.unwrap();
        connection
    }

    #[tokio::test]
    async fn an_endless_statement_is_cut_off_by_whichever_limit_comes_first() {
        let endless = |row: &str| {
            format!(
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) INSERT INTO npcs (id) SELECT {row} FROM n"
            )
        };
        for (sql, budget, limit) in [
            (endless("i"), Budget { steps: 50_000, ..BUDGET }, "50000 SQLite steps"),
            (endless("i"), Budget { time: Duration::ZERO, ..BUDGET }, "0 seconds"),
            ("SELECT 1;".to_owned(), Budget { time: Duration::ZERO, ..BUDGET }, "0 seconds"),
            (endless("i || hex(zeroblob(100000))"), Budget { bytes: 20 << 20, ..BUDGET }, "20 MiB of memory"),
            (endless("i || zeroblob(500000000)"), BUDGET, "8 MiB for one value"),
        ] {
            let (seeds, mut connection) =
                (Seeds::lone("endless.sql", sql.as_bytes()).unwrap(), in_a_transaction().await);
            let sandbox = Sandbox::new(&mut connection, Meter::start(budget)).await.unwrap();
            let outcome = run_in(sandbox, &seeds.seeds[0], &Watchdog::new(budget)).unwrap();
            assert!(outcome.problems[0].message.contains(limit), "{}", outcome.problems[0]);
        }
    }

    #[tokio::test]
    async fn the_authorizer_needs_no_help_from_the_word_list() {
        let mut connection = in_a_transaction().await;
        let mut sandbox = Sandbox::new(&mut connection, Meter::start(BUDGET)).await.unwrap();
        for sql in [
            "DROP TABLE npcs",
            "CREATE TEMP TABLE t (a)",
            "COMMIT",
            "PRAGMA user_version = 2",
            "ATTACH ':memory:' AS m",
        ] {
            let refused = sandbox.run(sql);
            assert!(
                matches!(refused, Err(Failure::ForbiddenStatement | Failure::ForbiddenTable(_))),
                "{sql}: {refused:?}"
            );
        }
    }
}
