//! A problem with all its parts, for a cache that only this build reads.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Code, Focus, Gist, Problem, Snippet};

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct StoredProblem {
    code: usize,
    message: String,
    pointer: String,
    hint: String,
    line: u32,
    column: u32,
    focus: Focus,
    snippet: Option<Box<Snippet>>,
    gist: Option<Box<Gist>>,
}

impl From<&Problem> for StoredProblem {
    /// Without its file, which may have moved by the time that it is read.
    fn from(problem: &Problem) -> Self {
        let Problem { code, message, pointer, hint, line, column, focus, snippet, gist, severity: _, file: _ } =
            problem.clone();
        Self { code: code as usize, message, pointer, hint, line, column, focus, snippet, gist }
    }
}

impl From<StoredProblem> for Problem {
    fn from(StoredProblem { code, message, pointer, hint, line, column, focus, snippet, gist }: StoredProblem) -> Self {
        Self { line, column, focus, snippet, gist, ..Self::new(Code::VARIANTS[code], pointer, message, hint) }
    }
}
