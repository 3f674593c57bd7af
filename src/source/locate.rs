//! From a JSON pointer to its place in the text.

use std::collections::HashMap;
use std::ops::Range;

use jsonc_parser::ast;

use super::json::{span, syntax_tree};
use super::outline::Member;
use super::{Shape, Source};
use crate::problem::{Focus, Problem, segments};

impl Source {
    /// Places problems of JSON by their pointers. The text is parsed again, so that sound content keeps no positions.
    pub fn locate(&self, problems: Vec<Problem>) -> Vec<Problem> {
        if problems.is_empty() {
            return problems;
        }
        let root = match self.shape {
            Shape::Entity { section, is_listed } => format!("/{section}{}", if is_listed { "/0" } else { "" }),
            _ => String::new(),
        };
        let mut trees = Trees { source: self, outline: self.outline(), parsed: HashMap::new() };
        let with_span = |mut problem: Problem| {
            problem.pointer = problem.pointer.strip_prefix(&root).unwrap_or_default().to_owned();
            let span = trees.span_of(&problem);
            (problem, span)
        };
        self.place(problems.into_iter().map(with_span).collect())
    }
}

/// Syntax trees of parts of a text. One problem in a large file needs only that of its entity.
struct Trees<'a> {
    source: &'a Source,
    outline: Option<Vec<Member>>,
    parsed: HashMap<Range<usize>, Option<ast::Value<'a>>>,
}

impl Trees<'_> {
    fn span_of(&mut self, problem: &Problem) -> Range<usize> {
        let (text, path) = (&self.source.text, segments(&problem.pointer));
        let entity = || {
            let member = self.outline.as_ref()?.iter().find(|member| Some(&member.key) == path.first())?;
            member.entries.as_ref()?.get(path.get(1)?.parse::<usize>().ok()?).cloned()
        };
        let (part, path) = entity().map_or((0..text.len(), &path[..]), |entity| (entity, &path[2..]));
        let tree = self.parsed.entry(part.clone()).or_insert_with(|| syntax_tree(&text[part.clone()]).ok().flatten());
        let span = tree.as_ref().map_or(0..0, |tree| find(tree, path, problem));
        part.start + span.start..part.start + span.end
    }
}

/// The span of the problem's value or key, or of the nearest thing around it that exists.
fn find(mut node: &ast::Value, path: &[String], problem: &Problem) -> Range<usize> {
    let mut key = None;
    for segment in path {
        let child = match node {
            ast::Value::Object(object) => {
                let named = |is_it: &dyn Fn(&str) -> bool| object.properties.iter().rfind(|it| is_it(it.name.as_str()));
                // A payload's field may be spelt as in the proto.
                let property =
                    named(&|name| name == segment).or_else(|| named(&|name| lower_camel_case(name) == *segment));
                property.map(|property| (Some(&property.name), &property.value))
            }
            ast::Value::Array(list) => {
                segment.parse().ok().and_then(|index: usize| list.elements.get(index)).map(|entry| (None, entry))
            }
            _ => None,
        };
        let Some(child) = child else { return span(node) };
        (key, node) = child;
    }
    key.filter(|_| problem.focus == Focus::Key).map_or_else(|| span(node), span)
}

fn lower_camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |all, word| {
        let mut letters = word.chars();
        all + &letters.next().map(|it| it.to_ascii_uppercase().to_string()).unwrap_or_default() + letters.as_str()
    })
}
