//! `townclock check`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use serde_json::json;

use super::ci::{as_annotation, as_junit, junit_case};
use super::{Failure, baseline, load, output};
use crate::check::{Baseline, Depth};
use crate::problem::{Code, Problem, counted};
use crate::source::Source;
use crate::store::StoreError;
use crate::traffic::{Payload, START_OF_A_LINE};

#[derive(clap::Args)]
pub struct Arguments {
    /// Content files, sheets, workbooks, seed folders, databases or packs. Each is checked as a whole town of its own
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// How to print the problems
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Exit with 1 on warnings too
    #[arg(long)]
    deny_warnings: bool,
    /// Leave out the warnings that this file accepts
    #[arg(long, value_name = "FILE", conflicts_with = "contract")]
    baseline: Option<PathBuf>,
    /// Accept every warning there is now, by writing it to this file. Keep the file outside the seed folder
    #[arg(long, value_name = "FILE", conflicts_with_all = ["contract", "baseline"])]
    write_baseline: Option<PathBuf>,
    /// Hold each PATH, a payload, a list of them or a .jsonl file, to one JSON contract and nothing else: recording,
    /// any message such as AdvanceResponse, content, scenario, baseline, request, result, command, step or timeline
    #[arg(long, value_name = "NAME", value_parser = Payload::named)]
    contract: Option<Payload>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
    Junit,
}

/// What was found at one path.
struct Finding {
    path: String,
    problems: Vec<Problem>,
    /// What was checked, unless errors kept it from being loaded.
    subject: Option<String>,
    /// Follows the count of problems.
    note: String,
}

pub async fn run(arguments: Arguments) -> Result<(), Failure> {
    if let Some(file) = &arguments.write_baseline {
        baseline::require_outside(file, &arguments.paths)?;
    }
    if let Some(folder) = arguments.paths.iter().find(|path| arguments.contract.is_some() && path.is_dir()) {
        return Err(Failure::Other(format!(
            "{} is a folder, and --contract takes files; name those in it",
            folder.display()
        )));
    }
    let mut baseline = arguments.baseline.as_deref().map(baseline::read).transpose()?;
    let (mut findings, mut unreadable) = (Vec::new(), Vec::new());
    for path in &arguments.paths {
        let found = match &arguments.contract {
            Some(payload) => check_payloads(path, payload),
            None => load::content_at(path, Depth::DryRun)
                .await
                .map(|it| (it.town.warnings().to_vec(), load::summary(&it.town))),
        };
        let (problems, subject) = match found {
            Ok((problems, subject)) => (problems, Some(subject)),
            Err(StoreError::Content(invalid)) => (invalid.problems, None),
            Err(other) => {
                unreadable.push(other.to_string());
                continue;
            }
        };
        let note = mistaken_for_a_payload(path, arguments.contract.as_ref(), &problems);
        let note = note.unwrap_or_else(|| load::checked_alone(path, &problems)).to_owned();
        findings.push(Finding { path: load::name_of(path), problems, subject, note });
    }
    // Errors hide warnings, so a town that has some says nothing about what a baseline should hold.
    let is_whole = unreadable.is_empty() && findings.iter().all(|it| it.subject.is_some());
    match &arguments.write_baseline {
        Some(path) if is_whole => {
            let written = baseline.insert(Baseline::of(findings.iter().flat_map(|it| &it.problems)));
            baseline::write(path, written)?;
            output::to_stderr(&format!("wrote {} to {}\n", counted(written.count(), "warning"), path.display()));
        }
        Some(path) => output::to_stderr(&format!("{} is not written until the errors are mended\n", path.display())),
        None => {}
    }
    let gone = baseline.map_or(0, |baseline| baseline.count() - leave_out(&baseline, &mut findings));
    if gone > 0 && is_whole {
        let gone = counted(gone, "warning");
        output::to_stderr(&format!(
            "note: {gone} in the baseline no longer came up; write it again with --write-baseline\n"
        ));
    }
    let issues: Vec<&Problem> = findings.iter().flat_map(|it| &it.problems).collect();
    let fails = |problem: &Problem| problem.is_error() || arguments.deny_warnings;
    let each = |render: fn(&[Problem]) -> String| {
        findings.iter().map(|it| format!("{}{}: {}\n", render(&it.problems), it.path, it.verdict())).collect::<String>()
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

/// Takes out the warnings that the baseline accepts. Gives how many there were.
fn leave_out(baseline: &Baseline, findings: &mut [Finding]) -> usize {
    let accepted = baseline.accepts(&findings.iter().flat_map(|it| &it.problems).collect::<Vec<_>>());
    let mut is_accepted = accepted.iter();
    for finding in findings {
        let count = finding.problems.extract_if(.., |_| is_accepted.next() == Some(&true)).count();
        if count > 0 {
            finding.note += &format!(" (and {} in the baseline)", counted(count, "warning"));
        }
    }
    accepted.into_iter().filter(|it| *it).count()
}

impl Finding {
    fn verdict(&self) -> String {
        let tally = if self.problems.is_empty() { "no problems".to_owned() } else { output::tally(&self.problems) };
        let subject = self.subject.as_ref().map(|subject| format!(" in {subject}")).unwrap_or_default();
        format!("{tally}{subject}{}", self.note)
    }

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
            .chain(self.problems.is_empty().then(|| junit_case(&self.verdict(), &self.path, &[])))
            .collect()
    }
}

fn check_payloads(path: &Path, payload: &Payload) -> Result<(Vec<Problem>, String), StoreError> {
    let (name, bytes, check) = (path.display().to_string(), load::read(path)?, |json| payload.problems(json));
    let (count, mut problems) = if payload.is_a_recording() || load::ends_in(path, &["jsonl", "ndjson"]) {
        Source::decode_lines(&name, &bytes)?.check_lines(&check)
    } else {
        Source::decode(&name, bytes)?.check_payloads(&check)
    };
    if count == 0 && problems.is_empty() {
        problems
            .push(Problem::new(Code::Contract, "", "this file has no payload", "record at least one").in_file(&name));
    }
    Ok((problems, counted(count, "payload")))
}

/// For a recording that was taken for something else.
fn mistaken_for_a_payload(path: &Path, payload: Option<&Payload>, problems: &[Problem]) -> Option<&'static str> {
    let is_mistaken = payload.is_none_or(|it| !it.is_a_recording()) && problems.iter().any(Problem::is_error);
    let is_a_recording =
        || path.is_file() && load::read(path).is_ok_and(|it| it.starts_with(START_OF_A_LINE.as_bytes()));
    (is_mistaken && is_a_recording()).then_some(" (this looks like a recording: give --contract recording)")
}
