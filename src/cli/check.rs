//! `townclock check`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde_json::json;

use super::ci::{as_annotation, as_junit, junit_case};
use super::{Failure, load, output};
use crate::check::{Contract, Depth};
use crate::problem::{Code, Problem, counted};
use crate::source::Source;
use crate::store::StoreError;

#[derive(clap::Args)]
pub struct Arguments {
    /// Content files, sheets, seed folders or databases. Each is checked as a whole town of its own
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the problems
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Hold each PATH, a payload, a list of them or a .jsonl file, to this JSON contract and nothing else
    #[arg(long, value_enum, value_name = "NAME")]
    contract: Option<ContractName>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
    Junit,
}

#[derive(Clone, Copy, ValueEnum)]
enum ContractName {
    Content,
    Scenario,
    Request,
    Step,
    Command,
    Result,
    Timeline,
}

/// What was found at one path.
struct Finding {
    path: String,
    problems: Vec<Problem>,
    verdict: String,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    let (mut findings, mut unreadable) = (Vec::new(), Vec::new());
    for path in &arguments.paths {
        let found = match arguments.contract {
            Some(name) => check_payloads(path, name),
            None => load::content_at(path, Depth::DryRun)
                .await
                .map(|it| (it.town.warnings().to_vec(), load::summary(&it.town))),
        };
        let (problems, verdict) = match found {
            Ok((problems, subject)) if problems.is_empty() => (problems, format!("no problems in {subject}")),
            Ok((problems, subject)) => (problems.clone(), format!("{} in {subject}", output::tally(&problems))),
            Err(StoreError::Content(invalid)) => {
                let verdict = output::tally(&invalid.problems) + checked_alone(path, &invalid.problems);
                (invalid.problems, verdict)
            }
            Err(other) => {
                unreadable.push(other.to_string());
                continue;
            }
        };
        findings.push(Finding { path: load::name_of(path), problems, verdict });
    }
    let issues: Vec<&Problem> = findings.iter().flat_map(|it| &it.problems).collect();
    let fails = |problem: &Problem| problem.is_error() || arguments.deny_warnings;
    let each = |render: fn(&[Problem]) -> String| {
        findings.iter().map(|it| format!("{}{}: {}\n", render(&it.problems), it.path, it.verdict)).collect::<String>()
    };
    match arguments.format {
        Format::Text => output::to_stdout(&each(output::render))?,
        Format::Github => output::to_stdout(&each(|problems| problems.iter().map(as_annotation).collect()))?,
        // An empty report would say that all is well.
        _ if !unreadable.is_empty() && issues.is_empty() => {}
        Format::Json => output::json_to_stdout(&json!({"issues": issues}))?,
        Format::Junit => output::to_stdout(&as_junit("content", findings.iter().flat_map(|it| it.as_cases(fails)))?)?,
    }
    if !unreadable.is_empty() {
        return Err(Failure::Other(unreadable.join("\nerror: ")));
    }
    if issues.into_iter().any(fails) { Err(Failure::Shown) } else { Ok(()) }
}

impl Finding {
    /// One for each problem, or one that passes. A warning that is not denied passes, and shows its text.
    fn as_cases(&self, fails: impl Fn(&Problem) -> bool) -> Vec<quick_junit::TestCase> {
        let case = |problem: &Problem| {
            let name = format!("{} at {}:{}", problem.code.as_str(), problem.line, problem.column);
            let mut case =
                junit_case(&name, &problem.file, if fails(problem) { std::slice::from_ref(problem) } else { &[] });
            case.set_system_out(problem.to_string());
            case
        };
        self.problems
            .iter()
            .map(case)
            .chain(self.problems.is_empty().then(|| junit_case(&self.verdict, &self.path, &[])))
            .collect()
    }
}

fn check_payloads(path: &Path, name: ContractName) -> Result<(Vec<Problem>, String), StoreError> {
    let contract = match name {
        ContractName::Content => Contract::Content,
        ContractName::Scenario => Contract::Scenario,
        ContractName::Request => Contract::Request,
        ContractName::Step => Contract::Step,
        ContractName::Command => Contract::Command,
        ContractName::Result => Contract::Result,
        ContractName::Timeline => Contract::Timeline,
    };
    let source = Source::decode(&path.display().to_string(), &load::read(path)?)?;
    let (count, mut problems) = source.check_payloads(contract, load::ends_in(path, &["jsonl", "ndjson"]));
    if count == 0 && problems.is_empty() {
        problems.push(
            Problem::new(Code::Contract, "", "this file has no payload", "record at least one").in_file(&source.name),
        );
    }
    Ok((problems, counted(count, "payload")))
}

fn checked_alone(path: &Path, problems: &[Problem]) -> &'static str {
    let is_numbered =
        path.file_name().is_some_and(|name| name.as_encoded_bytes().first().is_some_and(u8::is_ascii_digit));
    let is_a_part =
        is_numbered || load::ends_in(path, &["csv", "tsv"]) || path.parent().is_some_and(|it| it.ends_with("seeds"));
    if path.is_file() && is_a_part && problems.iter().any(|problem| problem.code == Code::UnknownReference) {
        " (checked alone: name its folder to check it with the other seeds)"
    } else {
        ""
    }
}
