//! A file's text, however it was saved, and positions in it.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};

use crate::problem::{Code, Problem, Snippet};

/// How much of a long line a snippet shows on each side of its span's start.
const SNIPPET_REACH: usize = 160;

/// Text without a BOM, whose lines end in LF.
#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() };
        Self { name: name.to_owned(), text }
    }

    /// Reads UTF-8, or UTF-16 with a BOM. Any other encoding would be a guess, so it is refused.
    pub fn decode(name: &str, bytes: &[u8]) -> Result<Self, Vec<Problem>> {
        let (encoding, bom_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (text, is_damaged) = encoding.decode_without_bom_handling(&bytes[bom_length..]);
        let source = Self::new(name, &text);
        let damage = source.text.find('\0').or_else(|| source.text.find('\u{fffd}').filter(|_| is_damaged));
        let Some(offset) = damage else { return Ok(source) };
        let message = format!("this is not {} text", encoding.name());
        Err(source.place(vec![(Problem::new(Code::Syntax, "", message, "save the file as UTF-8"), offset..offset + 1)]))
    }

    /// Gives each problem this file's name and the line, column and snippet of its bytes, in the order of the text.
    pub fn place(&self, mut problems: Vec<(Problem, Range<usize>)>) -> Vec<Problem> {
        problems.sort_by_key(|(_, span)| span.start);
        let (mut reached, mut line, mut column, mut line_start) = (0, 1, 1, 0);
        let place = |(problem, span): (Problem, Range<usize>)| {
            let start = self.text.floor_char_boundary(span.start);
            for (offset, letter) in self.text[reached..start].char_indices() {
                column += 1;
                if letter == '\n' {
                    (line, column, line_start) = (line + 1, 1, reached + offset + 1);
                }
            }
            reached = start;
            let snippet = Some(Box::new(self.snippet(line_start, start..span.end)));
            Problem { line, column, snippet, ..problem.in_file(&self.name) }
        };
        problems.into_iter().map(place).collect()
    }

    fn snippet(&self, line_start: usize, span: Range<usize>) -> Snippet {
        let first = self.text.ceil_char_boundary(span.start.saturating_sub(SNIPPET_REACH).max(line_start));
        let shown = &self.text[first..self.text.floor_char_boundary(span.start + SNIPPET_REACH)];
        let text = shown.split('\n').next().unwrap_or_default();
        let end = text.ceil_char_boundary(span.end.max(span.start) - first);
        Snippet { text: text.to_owned(), span: span.start - first..end }
    }
}
