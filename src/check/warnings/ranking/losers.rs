//! `never_active` for a block that always loses. With shared schedules it is in several routines, and may win in one.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::check::warnings::Warnings;
use crate::content::Block;
use crate::problem::Code;

/// By each block's pointer: what to say of it. None once it has won among shared blocks.
#[derive(Default)]
pub struct Losers(BTreeMap<Arc<str>, Option<String>>);

impl Losers {
    pub(super) fn note(&mut self, block: &Block, message: Option<String>) {
        let known = self.0.entry(block.pointer.clone()).or_insert_with(|| message.clone());
        known.take_if(|_| message.is_none());
    }

    pub fn report(self, warnings: &mut Warnings) {
        for (pointer, message) in self.0.into_iter().filter_map(|(pointer, message)| Some((pointer, message?))) {
            let is_new = |code| !warnings.given.contains(&(code, pointer.clone()));
            if is_new(Code::NeverActive) && is_new(Code::SpecialCaseLoses) {
                warnings.push(Code::NeverActive, pointer, message, "raise its `priority`, or remove it");
            }
        }
    }
}
