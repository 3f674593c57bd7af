//! `never_active` for a shared block, which is so only if it wins for none of those whom it is for.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::check::warnings::Warnings;
use crate::content::Block;
use crate::problem::Code;

/// By each block's pointer: what to say of it. None once it has won for somebody, or is meant not to.
#[derive(Default)]
pub struct SharedDefeats(BTreeMap<Arc<str>, Option<String>>);

impl SharedDefeats {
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
