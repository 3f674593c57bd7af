//! Actions and chains.

use super::Compiler;
use crate::content::Chain;
use crate::content::defs::{Action, ChainDef, Target};
use crate::problem::At;

impl Compiler<'_> {
    pub(super) fn chain(&mut self, def: &ChainDef, at: At) -> Chain {
        if let Some(otherwise) = &def.otherwise {
            self.find(&self.content.chains.names, otherwise, at.key("otherwise"));
        }
        Chain {
            id: def.id.clone(),
            actions: self.actions(&def.actions, at),
            otherwise: def.otherwise.clone(),
            meta: def.meta.clone().unwrap_or_default(),
        }
    }

    /// The `actions` of the thing at `owner`.
    pub(super) fn actions(&mut self, defs: &[Action], owner: At) -> Vec<Action> {
        let at = owner.key("actions");
        defs.iter().enumerate().map(|(index, def)| self.action(def, at.index(index))).collect()
    }

    fn action(&mut self, def: &Action, at: At) -> Action {
        let content = self.content;
        for (key, chain) in [("near", &def.near), ("far", &def.far)] {
            if let Some(chain) = chain {
                self.find(&content.chains.names, chain, at.key(key));
            }
        }
        if let Some(Target { item: Some(item), .. }) = &def.target {
            self.find(&content.items.names, item, at.key("target").key("item"));
        }
        if let Some(Target { npc: Some(npc), .. }) = &def.target {
            self.find(&content.npcs.names, npc, at.key("target").key("npc"));
        }
        if let Some(table) = &def.table {
            self.find(&content.items.names, table, at.key("table"));
        }
        def.clone().with_defaults(content.units_per_metre)
    }
}
