//! From a JSON pointer to its place in the text.

use std::ops::Range;

use jsonc_parser::ast;

use super::json::{span, syntax_tree};
use super::{Shape, Source};
use crate::problem::{Focus, Problem, segments};

impl Source {
    /// Places problems by their pointers. The text is parsed again, so that sound content keeps no positions.
    pub fn locate(&self, problems: Vec<Problem>) -> Vec<Problem> {
        if problems.is_empty() {
            return problems;
        }
        let root = match self.shape {
            Shape::Whole => String::new(),
            Shape::Entity { section, is_listed } => format!("/{section}{}", if is_listed { "/0" } else { "" }),
            Shape::Sheet { .. } => return self.locate_in_sheet(problems),
        };
        let tree = syntax_tree(&self.text).ok().flatten();
        let with_span = |mut problem: Problem| {
            problem.pointer = problem.pointer.strip_prefix(&root).unwrap_or_default().to_owned();
            let span = tree.as_ref().map_or(0..0, |tree| find(tree, &problem));
            (problem, span)
        };
        self.place(problems.into_iter().map(with_span).collect())
    }
}

/// The span of the problem's value or key, or of the nearest thing around it that exists.
fn find(mut node: &ast::Value, problem: &Problem) -> Range<usize> {
    let mut key = None;
    for segment in segments(&problem.pointer) {
        let child = match node {
            ast::Value::Object(object) => {
                let named = |is_it: &dyn Fn(&str) -> bool| object.properties.iter().rfind(|it| is_it(it.name.as_str()));
                // A payload's field may be spelt as in the proto.
                let property =
                    named(&|name| name == segment).or_else(|| named(&|name| lower_camel_case(name) == segment));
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
