//! Actions and chains.

use super::Compiler;
use crate::content::Chain;
use crate::content::defs::{Action, ActionKind, ChainDef, Selector, Target};
use crate::problem::At;

const DEFAULT_OUTPUT_CAP: u32 = 10;

impl Compiler<'_, '_> {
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
        with_defaults(def.clone(), content.units_per_metre)
    }
}

fn with_defaults(mut action: Action, metre: f64) -> Action {
    if let Some(output) = &mut action.output {
        output.cap.get_or_insert(DEFAULT_OUTPUT_CAP);
    }
    match action.action {
        ActionKind::LocationEntrance => {
            action.ownership.get_or_insert_default();
        }
        ActionKind::FollowRoute | ActionKind::FollowRouteReverse => {
            action.route.get_or_insert(Selector::Number(1));
        }
        ActionKind::Seek => {
            action.speed.get_or_insert(3.0 * metre);
            action.stop_radius.get_or_insert(metre);
            action.vel_lerp.get_or_insert(0.2);
            action.follow.get_or_insert(false);
            action.physics.get_or_insert_default();
        }
        ActionKind::Patrol => {
            action.speed.get_or_insert(2.0 * metre);
            action.arrive_radius.get_or_insert(metre);
            action.r#loop.get_or_insert(true);
            action.physics.get_or_insert_default();
        }
        _ => {}
    }
    action
}
