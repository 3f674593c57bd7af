//! What is wrong with content or a request, where, and what to do about it.

mod code;
mod lexicon;
mod pointer;
mod stored;
mod wording;

use std::fmt;
use std::ops::Range;

use serde::Serialize;

pub use code::{Code, Severity};
pub use lexicon::Lexicon;
pub use pointer::{At, are_out_of_proportion, segments};
pub use stored::StoredProblem;
pub use wording::{counted, listed, nearest, quoted, suggest};

/// One problem, in a designer's words.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Problem {
    /// Its kind.
    pub code: Code,
    /// How bad it is.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// A JSON pointer to the value.
    pub pointer: String,
    /// The file it is in, or empty.
    pub file: String,
    /// From 1; 0 if it has no place in a text. In a workbook it is the row, and the message names the tab.
    pub line: u32,
    /// In characters, from 1. In a workbook it is the column.
    pub column: u32,
    /// What to do about it.
    pub hint: String,
    #[serde(skip)]
    pub(crate) focus: Focus,
    #[serde(skip)]
    pub(crate) snippet: Option<Box<Snippet>>,
    #[serde(skip)]
    pub(crate) gist: Option<Box<Gist>>,
}

/// The part of the thing at `pointer` that a problem is about.
#[derive(Clone, Debug, PartialEq, serde::Deserialize, Serialize)]
pub enum Focus {
    Value,
    Key,
    /// A key that the object lacks.
    Missing(String),
    /// A value that is this unknown name.
    Unknown(String),
}

/// The source line of a problem, and the bytes of it to underline.
#[derive(Clone, Debug, PartialEq, serde::Deserialize, Serialize)]
pub struct Snippet {
    pub text: String,
    pub span: Range<usize>,
    /// The index of its tab, in a workbook.
    pub tab: usize,
    /// In a workbook, the tab and the cell in words. The problem's message begins with them.
    pub cell: Option<String>,
}

/// A warning apart from where it is written, which may later add a cell or a row to its message.
#[derive(Clone, Debug, PartialEq, serde::Deserialize, Serialize)]
pub struct Gist {
    /// By its ids, as in `schedules/smith/blocks/work`.
    pub entity: String,
    pub message: String,
}

impl Problem {
    pub(crate) fn new(code: Code, at: impl fmt::Display, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            code,
            severity: code.severity(),
            message: message.into(),
            pointer: at.to_string(),
            file: String::new(),
            line: 0,
            column: 0,
            hint: hint.into(),
            focus: Focus::Value,
            snippet: None,
            gist: None,
        }
    }

    /// `name` is not among the `known` things of this `kind`.
    pub(crate) fn unknown<'a>(
        at: impl fmt::Display,
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let hint = suggest(name, known).unwrap_or_else(|| format!("no {kind} is declared; declare it first"));
        let problem = Self::new(Code::UnknownReference, at, format!("there is no {kind} {}", quoted(name)), hint);
        Self { focus: Focus::Unknown(name.to_owned()), ..problem }
    }

    pub(crate) fn on_key(self) -> Self {
        Self { focus: Focus::Key, ..self }
    }

    pub(crate) fn missing(self, key: &str) -> Self {
        Self { focus: Focus::Missing(key.to_owned()), ..self }
    }

    pub(crate) fn in_file(self, file: &str) -> Self {
        Self { file: file.to_owned(), ..self }
    }

    /// The pointer of the value at fault, even where that value is missing.
    pub(crate) fn subject(&self) -> String {
        match &self.focus {
            Focus::Missing(key) => At::Text(&self.pointer).key(key).to_string(),
            Focus::Value | Focus::Key | Focus::Unknown(_) => self.pointer.clone(),
        }
    }

    /// For putting the problems of one file in order.
    pub(crate) fn place(&self) -> (usize, u32, u32) {
        (self.snippet.as_ref().map_or(0, |snippet| snippet.tab), self.line, self.column)
    }

    /// Without its folder.
    pub(crate) fn file_name(&self) -> &str {
        self.file.rsplit(['/', '\\']).next().unwrap_or_default()
    }

    /// Whether it keeps the content from being used.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file.as_str(), self.line) {
            ("", _) => {}
            (file, 0) => write!(f, "{file}: ")?,
            (file, line) => write!(f, "{file}:{line}:{}: ", self.column)?,
        }
        write!(f, "{}; {}", self.message, self.hint)
    }
}

/// Every problem of content that could not be loaded. At least one is an error.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
#[non_exhaustive]
pub struct InvalidContent {
    /// In the order of their files and lines.
    pub problems: Vec<Problem>,
}
