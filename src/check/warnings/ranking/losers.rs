//! `never_active` for a block that always loses. With shared schedules it is in several routines, and may win in one.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::check::warnings::Warnings;
use crate::content::Block;
use crate::problem::Code;

/// By each block's pointer: what to say of a shared one. None once it has won among shared blocks.
#[derive(Default)]
pub struct Losers(BTreeMap<Arc<str>, Option<String>>);

impl Losers {
    pub(super) fn note(&mut self, block: &Block, message: Option<String>) {
        let known = self.0.entry(block.pointer.clone()).or_insert_with(|| message.clone());
        known.take_if(|_| message.is_none());
    }

    /// For one that may win in a routine which was judged without it.
    pub fn excuse(&mut self, block: &Block) {
        if self.0.contains_key(&block.pointer) {
            self.note(block, None);
        }
    }

    /// It also takes back what was said of a block for losing in its schedule alone.
    pub fn report(self, warnings: &mut Warnings) {
        let has_won = |pointer: &str| self.0.get(pointer).is_some_and(Option::is_none);
        warnings.found.retain(|it| it.code != Code::NeverActive || !has_won(&it.pointer));
        for (pointer, message) in self.0.into_iter().filter_map(|(pointer, message)| Some((pointer, message?))) {
            let is_new = |code| !warnings.given.contains(&(code, pointer.clone()));
            if is_new(Code::NeverActive) && is_new(Code::SpecialCaseLoses) {
                warnings.push(Code::NeverActive, pointer, message, "raise its `priority`, or remove it");
            }
        }
    }
}
