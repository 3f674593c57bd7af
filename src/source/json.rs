//! JSON with comments and trailing commas, and nothing else that JSON lacks.

use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions};
use serde_json::{Map, Value};

use super::Source;
use crate::problem::{At, Code, Problem, are_out_of_proportion, quoted};

pub type Placed = (Problem, Range<usize>);

const STRICT: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

impl Source {
    /// The document, unless its syntax is broken, and the problems of its text.
    pub fn parse_json(&self) -> (Option<Value>, Vec<Problem>) {
        let mut problems = Vec::new();
        let document = parse(&self.text, At::ROOT, &mut problems);
        (document, self.place(problems))
    }

    /// The same for one value of the text, which is at that pointer. It adds to problems that have yet to be placed.
    pub fn parse_part(&self, part: Range<usize>, at: At, problems: &mut Vec<Placed>) -> Option<Value> {
        let known = problems.len();
        let value = parse(&self.text[part.clone()], at, problems);
        problems[known..].iter_mut().for_each(|(_, span)| *span = part.start + span.start..part.start + span.end);
        value
    }
}

/// JSON that stands inside something else, such as a table's cell. Its problems have pointers below `at`.
pub fn parse_fragment(text: &str, at: At) -> (Option<Value>, Vec<Problem>) {
    let mut problems = Vec::new();
    let document = parse(text, at, &mut problems);
    (document, problems.into_iter().map(|(problem, _)| problem).collect())
}

/// JSON Schema counts 2.0 as a whole number, so it is kept as one. None for infinity and NaN.
pub fn number(number: f64) -> Option<Value> {
    const LARGEST_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    if number.fract() == 0.0 && number.abs() <= LARGEST_EXACT {
        Some((number as i64).into())
    } else {
        serde_json::Number::from_f64(number).map(Value::Number)
    }
}

pub(super) fn syntax_tree(text: &str) -> Result<Option<ast::Value<'_>>, ParseError> {
    jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &STRICT).map(|parsed| parsed.value)
}

pub(super) fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

fn parse(text: &str, at: At, problems: &mut Vec<Placed>) -> Option<Value> {
    let known = problems.len();
    let document = match syntax_tree(text) {
        Ok(Some(tree)) => Some(convert(tree, at, problems)),
        Ok(None) => {
            problems.push((Problem::new(Code::Syntax, at, "there is no JSON here", "write at least `{}`"), 0..0));
            None
        }
        Err(error) => {
            problems.push(syntax_problem(&error, text, at));
            None
        }
    };
    let is_sound = problems[known..].iter().all(|(problem, _)| problem.code != Code::Syntax);
    document.filter(|_| is_sound)
}

fn has_room(problems: &[Placed]) -> bool {
    problems.last().is_none_or(|(last, _)| !are_out_of_proportion(problems.len(), problems.len() * last.pointer.len()))
}

fn convert(node: ast::Value, at: At, problems: &mut Vec<Placed>) -> Value {
    match node {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(flag) => flag.value.into(),
        ast::Value::StringLit(text) => text.value.into(),
        ast::Value::NumberLit(digits) => digits.value.parse().ok().and_then(number).unwrap_or_else(|| {
            let message = format!("the number {} is too large", quoted(digits.value));
            // The first is what keeps the document from being used.
            if has_room(problems) || problems.last().is_some_and(|(last, _)| last.code != Code::Syntax) {
                problems.push((Problem::new(Code::Syntax, at, message, "write a smaller one"), span(&digits)));
            }
            Value::Null
        }),
        ast::Value::Array(list) => list
            .elements
            .into_iter()
            .enumerate()
            .map(|(index, entry)| convert(entry, at.index(index), problems))
            .collect(),
        ast::Value::Object(object) => {
            let mut keys = Map::with_capacity(object.properties.len());
            for ast::ObjectProp { name, value, .. } in object.properties {
                let key = name.as_str();
                if keys.insert(key.to_owned(), convert(value, at.key(key), problems)).is_some() && has_room(problems) {
                    let message = format!("the key {} is here twice", quoted(key));
                    let problem = Problem::new(Code::DuplicateKey, at.key(key), message, "keep the one that is meant");
                    problems.push((problem.on_key(), span(&name)));
                }
            }
            Value::Object(keys)
        }
    }
}

fn syntax_problem(error: &ParseError, text: &str, at: At) -> Placed {
    let span = error.range().start..error.range().end;
    let is_at_curly_quote = text.get(span.start..).is_some_and(|rest| rest.starts_with(['“', '”', '„', '‘', '’']));
    let hint = match error.kind() {
        _ if is_at_curly_quote => "replace the curly quotes with straight double ones",
        ParseErrorKind::ExpectedComma => "put a comma between the two entries, and text or times in double quotes",
        ParseErrorKind::ExpectedColonAfterObjectKey => "put a colon after the key",
        ParseErrorKind::SingleQuotedStringsNotAllowed
        | ParseErrorKind::ExpectedStringObjectProperty
        | ParseErrorKind::UnexpectedWord => "put keys and text in double quotes",
        ParseErrorKind::UnterminatedArray => "close it with `]`",
        ParseErrorKind::UnterminatedObject => "close it with `}`",
        ParseErrorKind::MultipleRootJsonValues => "look for a bracket that closes too early, or one too many",
        ParseErrorKind::NestingDepthExceeded => "the limit is 512 levels, of which an object takes two",
        _ => "look for a stray or missing quote, comma or bracket here or just before",
    };
    let mut cause = error.kind().to_string();
    if let Some(first) = cause.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    (Problem::new(Code::Syntax, at, format!("this is not valid JSON: {cause}"), hint), span)
}
