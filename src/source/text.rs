//! A file's text, however it was saved, and positions in it.

use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde_json::{Value, json};

use super::workbook;
use crate::problem::{Code, Problem, Snippet};

/// How much of a long line a snippet shows on each side of its span's start.
const SNIPPET_REACH: usize = 160;

/// Text without a BOM, whose lines end in LF.
#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    pub shape: Shape,
}

/// How the text becomes a content document.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    /// JSON, or no document at all.
    #[default]
    Whole,
    /// JSON for one entry of a section, or for a setting.
    Entity { section: &'static str, is_listed: bool },
    /// With the encoding that it was read in, unless that is Unicode.
    Sheet { guessed: Option<&'static str> },
    /// The text that `workbook` makes of one.
    Workbook,
}

impl Source {
    pub fn new(name: &str, text: impl Into<String>) -> Self {
        let mut text: String = text.into();
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self { name: name.to_owned(), text, shape: Shape::Whole }
    }

    /// Reads UTF-8, or UTF-16 with a BOM. Any other encoding would be a guess, so it is refused.
    pub fn decode(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Self, Vec<Problem>> {
        let bytes: Vec<u8> = bytes.into();
        let (encoding, bom_length) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
        // A large file is not copied. No BOM of UTF-16 is valid UTF-8.
        let (text, is_damaged) = String::from_utf8(bytes).map(|text| (text, false)).unwrap_or_else(|other| {
            let (text, is_damaged) = encoding.decode_without_bom_handling(&other.as_bytes()[bom_length..]);
            (text.into_owned(), is_damaged)
        });
        let source = Self::new(name, text);
        let damage = source.text.find('\0').or_else(|| source.text.find('\u{fffd}').filter(|_| is_damaged));
        let Some(offset) = damage else { return source.unless_in_conflict() };
        let message = format!("this is not {} text", encoding.name());
        Err(source.place(vec![(Problem::new(Code::Syntax, "", message, "save the file as UTF-8"), offset..offset + 1)]))
    }

    fn unless_in_conflict(self) -> Result<Self, Vec<Problem>> {
        const MARK: &str = "<<<<<<< ";
        let starts_a_line = |at: &usize| *at == 0 || self.text[..*at].ends_with('\n');
        let mut marks = self.text.match_indices('<').map(|(at, _)| at).filter(|at| self.text[*at..].starts_with(MARK));
        let first = marks.find(starts_a_line);
        let Some(at) = first.filter(|at| self.text[*at..].contains("\n>>>>>>> ")) else { return Ok(self) };
        let problem = Problem::new(
            Code::Syntax,
            "",
            "a merge left a conflict here",
            "keep the lines that are meant, and remove the marks",
        );
        Err(self.place(vec![(problem, at..at + MARK.len())]))
    }

    /// Spreadsheets still save in old code pages, so those are detected too.
    pub fn decode_sheet(name: &str, bytes: &[u8]) -> Result<Self, Vec<Problem>> {
        if workbook::is_one(bytes) {
            let hint = "give it the ending that it had, as in `main.town.xlsx`, or save its sheet as CSV UTF-8";
            return Err(vec![Problem::new(Code::Syntax, "", "this is a workbook, not text", hint).in_file(name)]);
        }
        let zeros = |parity| bytes.iter().skip(parity).step_by(2).take(200).filter(|byte| **byte == 0).count();
        let encoding = match (Encoding::for_bom(bytes), zeros(0), zeros(1)) {
            (Some(_), ..) => None,
            (_, even, odd) if even.max(odd) > 10 => Some(if odd > even { UTF_16LE } else { UTF_16BE }),
            _ if std::str::from_utf8(bytes).is_ok() => None,
            // Taking damaged UTF-8 for a code page would garble the letters that are whole.
            _ if is_mostly_utf8(bytes) => None,
            _ => {
                let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                detector.feed(bytes, true);
                Some(detector.guess(None, Utf8Detection::Deny))
            }
        };
        let text = encoding.map(|it| it.decode_without_bom_handling(bytes).0);
        let source = Self::decode(name, text.as_ref().map_or(bytes, |text| text.as_bytes()))?;
        let guessed = encoding.filter(|it| ![UTF_16LE, UTF_16BE].contains(it)).map(Encoding::name);
        Ok(Self { shape: Shape::Sheet { guessed }, ..source })
    }

    pub fn decode_workbook(name: &str, bytes: &[u8]) -> Result<Self, Vec<Problem>> {
        let text = workbook::as_text(bytes).map_err(|problem| vec![problem.in_file(name)])?;
        Ok(Self { name: name.to_owned(), text, shape: Shape::Workbook })
    }

    /// A workbook counts as one.
    pub fn is_sheet(&self) -> bool {
        matches!(self.shape, Shape::Sheet { .. } | Shape::Workbook)
    }

    /// The content document of JSON, unless the text is beyond reading, and the problems of the text.
    pub fn parse_content(&self) -> (Option<Value>, Vec<Problem>) {
        let (value, problems) = self.parse_json();
        let Shape::Entity { section, is_listed } = self.shape else { return (value, problems) };
        (value.map(|it| if is_listed { json!({section: [it]}) } else { json!({section: it}) }), problems)
    }

    /// Gives each problem this file's name and the line, column and snippet of its bytes, in the order of the text.
    pub fn place(&self, mut problems: Vec<(Problem, Range<usize>)>) -> Vec<Problem> {
        problems.sort_by_key(|(_, span)| span.start);
        let (mut reached, mut line, mut column) = (0, 1, 1);
        let place = |(problem, span): (Problem, Range<usize>)| {
            let start = self.text.floor_char_boundary(span.start);
            for letter in self.text[reached..start].chars() {
                column += 1;
                if letter == '\n' {
                    (line, column) = (line + 1, 1);
                }
            }
            reached = start;
            let snippet = Some(Box::new(self.snippet(start..span.end)));
            Problem { line, column, snippet, ..problem.in_file(&self.name) }
        };
        problems.into_iter().map(place).collect()
    }

    pub(super) fn snippet(&self, span: Range<usize>) -> Snippet {
        let span = self.text.floor_char_boundary(span.start)..span.end;
        let reach = self.text.ceil_char_boundary(span.start.saturating_sub(SNIPPET_REACH));
        let first = self.text[reach..span.start].rfind('\n').map_or(reach, |at| reach + at + 1);
        let shown = &self.text[first..self.text.floor_char_boundary(span.start + SNIPPET_REACH)];
        let text = shown.split('\n').next().unwrap_or_default();
        let end = text.ceil_char_boundary(span.end.max(span.start) - first);
        Snippet { text: text.to_owned(), span: span.start - first..end, tab: 0, cell: None }
    }
}

fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let count = |(whole, broken), chunk: std::str::Utf8Chunk| {
        (whole + chunk.valid().chars().filter(|it| !it.is_ascii()).count(), broken + chunk.invalid().len())
    };
    let (whole, broken): (usize, usize) = bytes.utf8_chunks().fold((0, 0), count);
    whole >= broken
}
