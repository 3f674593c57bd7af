//! Actions and chains.

use std::collections::BTreeMap;

use super::Compiler;
use crate::content::defs::{Action, ActionKind, BlockDef, ChainDef, Ownership, Target, TimeOfDay, YieldsToNeeds};
use crate::content::{Bearer, Chain, ChainId, Condition, FINALLY_SCHEDULE, Id, Schedule, json_text};
use crate::problem::{At, Code, Problem};
use crate::time::Clock;

impl Compiler<'_> {
    pub(super) fn chain(&mut self, def: &ChainDef, at: At) -> Chain {
        for (key, chain) in [("otherwise", &def.otherwise), ("finally", &def.finally)] {
            if let Some(chain) = chain {
                self.find(&self.content.chains.names, chain, at.key(key));
            }
        }
        Chain {
            id: def.id.clone(),
            actions: self.actions(&def.actions, at),
            when_json: def.when.as_ref().map(json_text),
            is_ruled_out: false,
            otherwise: def.otherwise.clone(),
            finally: def.finally.clone(),
            meta: def.meta.clone().unwrap_or_default(),
        }
    }

    /// By the chain that each runs. Its location is set as it is taken up.
    pub(super) fn closing_blocks(&mut self, defs: &[ChainDef]) -> BTreeMap<ChainId, Schedule> {
        // Any fault of this block's would be one of the activity `idle`, and is no news of the chain's.
        let mut compiler = Compiler { content: self.content, scope: self.scope, problems: &mut Vec::new() };
        let block_for = |name: &Id| {
            let def = BlockDef {
                id: Some(name.clone()),
                start: Some(TimeOfDay::Clock(Clock::of(0))),
                activity: "idle".into(),
                location: Some("@home".into()),
                chain: Some(name.clone()),
                once: Some(true),
                yields_to_needs: Some(YieldsToNeeds::Never),
                ..BlockDef::default()
            };
            let block = compiler.block(&def, FINALLY_SCHEDULE, 0, At::ROOT)?.pop()?;
            Some((block.chain?, Schedule::new(FINALLY_SCHEDULE.into(), vec![block])))
        };
        defs.iter().filter_map(|def| def.finally.as_ref()).filter_map(block_for).collect()
    }

    pub(super) fn requirement(&mut self, def: &ChainDef, at: At) -> Option<Condition> {
        def.when.as_ref().map(|when| self.condition(Some(when), Bearer::Chain(&def.id), at))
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
        if let Some(location) = &def.location {
            self.place(location, at.key("location"));
            self.problems.extend(second_destination(def).map(|why| {
                let message = format!("this action goes {why}, so it cannot have a `location` too");
                let hint = r#"put an action before it, such as {"action": "location_entrance", "location": "mill"}"#;
                Problem::new(Code::Contract, at.key("location"), message, hint).on_key()
            }));
        }
        def.clone().with_defaults(content.units_per_metre)
    }
}

/// Where the action leads by itself, whatever its `location` says.
fn second_destination(action: &Action) -> Option<&'static str> {
    match action.action {
        ActionKind::Seek if action.target.as_ref().is_some_and(|it| it.point.is_none()) => Some("to its `target`"),
        ActionKind::GoToInterruptTarget => Some("to the interrupt's target"),
        _ if action.ownership.is_some_and(|it| it != Ownership::All) => Some("where its `ownership` says"),
        _ => None,
    }
}
