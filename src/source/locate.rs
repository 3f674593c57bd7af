//! From a JSON pointer to its place in the text.

use std::ops::Range;

use jsonc_parser::ast;

use super::Source;
use super::json::{span, syntax_tree};
use crate::problem::{Focus, Problem, segments};

impl Source {
    /// Places problems by their pointers. The text is parsed again, so that sound content keeps no positions.
    pub fn locate(&self, problems: Vec<Problem>) -> Vec<Problem> {
        if problems.is_empty() {
            return problems;
        }
        let tree = syntax_tree(&self.text).ok().flatten();
        let with_span = |problem: Problem| {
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
                let property = object.properties.iter().rfind(|property| property.name.as_str() == segment);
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
