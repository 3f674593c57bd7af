//! Files of payloads: one JSON value, a list of them, or one on each line.

use serde::de::IgnoredAny;
use serde_json::Value;

use super::Source;
use crate::problem::{Code, Problem};

impl Source {
    /// For JSON Lines, whose writer may have been stopped in the middle of a letter, or have left zeros behind.
    pub fn decode_lines(name: &str, bytes: &[u8]) -> Result<Self, Vec<Problem>> {
        fn whole_letters(line: &[u8]) -> &[u8] {
            let line = &line[..line.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)];
            let torn_at = str::from_utf8(line).err().filter(|it| it.error_len().is_none()).map(|it| it.valid_up_to());
            &line[..torn_at.unwrap_or(line.len())]
        }
        Self::decode(name, bytes).or_else(|problems| {
            let lines: Vec<&[u8]> = bytes.split(|byte| *byte == b'\n').map(whole_letters).collect();
            Self::decode(name, lines.join(&b'\n')).map_err(|_| problems)
        })
    }

    /// Gives how many payloads the lines have, and their problems.
    pub fn check_lines(&self, check: &impl Fn(Value) -> Vec<Problem>) -> (usize, Vec<Problem>) {
        // One payload may also be spread over many lines.
        if serde_json::from_str::<IgnoredAny>(&self.text).is_ok() {
            return self.check_payloads(check);
        }
        let (mut count, mut all) = (0, Vec::new());
        for (text, before) in self.text.lines().zip(0..).filter(|(text, _)| !text.trim().is_empty()) {
            let line = Self::new(&self.name, text);
            let (more, mut problems) = line.check_payloads(check);
            if !problems.is_empty() && serde_json::from_str::<IgnoredAny>(text).is_err_and(|it| it.is_eof()) {
                let hint = "its writer was stopped, or the file was copied too early; remove the line";
                let end = line.text.len();
                problems = line.place(vec![(Problem::new(Code::Syntax, "", "this line is cut off", hint), end..end)]);
            }
            all.extend(problems.into_iter().map(|problem| Problem { line: problem.line + before, ..problem }));
            count += more;
        }
        (count, all)
    }

    /// The text is one payload or a list of them. Gives how many there are, and their problems.
    pub fn check_payloads(&self, check: &impl Fn(Value) -> Vec<Problem>) -> (usize, Vec<Problem>) {
        let (document, mut problems) = self.parse_json();
        let payloads: Vec<(String, Value)> = match document {
            Some(Value::Array(list)) => {
                list.into_iter().enumerate().map(|(index, it)| (format!("/{index}"), it)).collect()
            }
            single => single.map(|it| (String::new(), it)).into_iter().collect(),
        };
        let count = payloads.len();
        let found = payloads.into_iter().flat_map(|(at, payload)| {
            check(payload).into_iter().map(move |it| Problem { pointer: format!("{at}{}", it.pointer), ..it })
        });
        problems.extend(self.locate(found.collect()));
        (count, problems)
    }
}
