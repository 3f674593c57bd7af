//! What is wrong with content or a request, where, and what to do about it.

mod lexicon;
mod pointer;
mod wording;

use std::fmt;
use std::ops::Range;

use serde::Serialize;
use strum::IntoStaticStr;

pub use lexicon::Lexicon;
pub use pointer::{At, segments};
pub use wording::{counted, listed, nearest, quoted, suggest};

/// The stable name of a kind of problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr, Serialize)]
#[serde(into = "&'static str")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// The text is not JSON or SQL.
    Syntax,
    /// A key, value or statement that the format does not allow.
    Contract,
    /// Two things of one kind have the same id.
    DuplicateId,
    /// One object has the same key twice.
    DuplicateKey,
    /// A name that nothing declares.
    UnknownReference,
    /// A block uses an object but does not say which.
    MissingInteractionTag,
    /// A block, or a period of opening hours, covers no time.
    EmptyBlock,
    /// No links join the locations of one schedule.
    NoRoute,
    /// A chain leads back to itself.
    ChainCycle,
    /// A file in a seed folder has no usable number or ending.
    SeedName,
    /// A seed folder disagrees with what its database has applied.
    SeedHistory,
    /// A scenario expected something else.
    ExpectationFailed,
    /// A block wraps midnight and lasts nearly all day, which is usually a mistyped hour.
    LongWrap,
    /// Two names are so alike that one is probably a slip.
    SimilarIds,
    /// An SQL `UPDATE` matches no row.
    NoEffect,
}

impl Code {
    /// The name as it is printed, such as `unknown_reference`.
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    fn severity(self) -> Severity {
        match self {
            Self::LongWrap | Self::SimilarIds | Self::NoEffect => Severity::Warning,
            _ => Severity::Error,
        }
    }
}

/// How bad a problem is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, Serialize)]
#[serde(into = "&'static str")]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// The content cannot be used.
    Error,
    /// The content works, but probably not as meant.
    Warning,
}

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
    /// From 1; 0 if it has no place in a text.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// What to do about it.
    pub hint: String,
    #[serde(skip)]
    pub(crate) focus: Focus,
    #[serde(skip)]
    pub(crate) snippet: Option<Box<Snippet>>,
}

/// The part of the thing at `pointer` that a problem is about.
#[derive(Clone, Debug, PartialEq)]
pub enum Focus {
    Value,
    Key,
    /// A key that the object lacks.
    Missing(String),
    /// A value that is this unknown name.
    Unknown(String),
}

/// The source line of a problem, and the bytes of it to underline.
#[derive(Clone, Debug, PartialEq)]
pub struct Snippet {
    pub text: String,
    pub span: Range<usize>,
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
