//! Problems as CI systems read them.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::Failure;
use crate::problem::Problem;

/// A GitHub Actions workflow command.
pub fn as_annotation(problem: &Problem) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = data(&problem.file).replace(':', "%3A").replace(',', "%2C");
    let (line, column, code) = (problem.line.max(1), problem.column.max(1), problem.code.as_str());
    let level = <&str>::from(problem.severity);
    format!(
        "::{level} file={file},line={line},col={column},title={code}::{}\n",
        data(&format!("{}\n{}", problem.message, problem.hint))
    )
}

/// It fails if it has problems.
pub fn junit_case(name: &str, file: &str, problems: &[Problem]) -> TestCase {
    let status = problems.first().map_or_else(TestCaseStatus::success, |first| {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        let all: Vec<String> = problems.iter().map(Problem::to_string).collect();
        status.set_message(&first.message).set_type(first.code.as_str()).set_description(all.join("\n"));
        status
    });
    let mut case = TestCase::new(name, status);
    case.set_classname(file);
    case
}

pub fn as_junit(suite: &str, cases: impl IntoIterator<Item = TestCase>) -> Result<String, Failure> {
    let mut suite = TestSuite::new(suite);
    suite.add_test_cases(cases);
    let xml = Report::new("townclock").add_test_suite(suite).to_string();
    // XML has no way to write these two. quick-junit takes out only the control characters.
    Ok(xml.map_err(|error| Failure::Other(error.to_string()))?.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
}
