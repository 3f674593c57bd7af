//! Shopping actions that read what no action before them has set.

use crate::content::defs::{Action, ActionKind, RuleDefs, entries};
use crate::problem::{At, Code, Problem};

pub fn in_content(rules: &RuleDefs, problems: &mut Vec<Problem>) {
    for (index, chain) in rules.chains.iter().enumerate() {
        Shopper::default().follow(&chain.actions, At::Text("/chains").index(index), problems);
    }
    for (index, activity) in rules.activities.iter().enumerate() {
        let (mut shopper, at) = (Shopper::default(), format!("/activities/{index}/steps"));
        for (index, step) in entries(&activity.steps) {
            shopper.follow(&step.actions, At::Text(&at).index(index), problems);
        }
    }
}

#[derive(Default)]
struct Shopper {
    has_found_an_item: bool,
    has_grabbed_it: bool,
    is_at_the_trading_table: bool,
}

impl Shopper {
    fn follow(&mut self, actions: &[Action], owner: At, problems: &mut Vec<Problem>) {
        let list = owner.key("actions");
        for (index, action) in actions.iter().enumerate() {
            let (at, name) = (list.index(index), <&str>::from(action.action));
            let mut lacks = |what: &str, cure: &str| {
                let hint = format!("put {cure} before it, in the same chain");
                problems.push(Problem::new(Code::UnknownReference, at.key("action"), format!("`{name}` {what}"), hint));
            };
            let variable = match action.action {
                ActionKind::GoToStore | ActionKind::LookAt => Some("Table"),
                ActionKind::GrabItem | ActionKind::TradeItem => Some("Item"),
                _ => None,
            };
            match (action.action, variable) {
                (_, Some(variable)) if !self.has_found_an_item => {
                    lacks(
                        &format!("reads the variable `{variable}`, which nothing has set"),
                        "a `wander` with a `store`",
                    );
                    // The actions after it would only say the same.
                    self.has_found_an_item = true;
                }
                (ActionKind::TradeItem, _) if !self.has_grabbed_it => lacks("has no item in hand", "`grab_item`"),
                (ActionKind::TradeItem, _) if !self.is_at_the_trading_table => {
                    lacks("has no trading table", "`go_to_trade`")
                }
                _ => {}
            }
            match action.action {
                ActionKind::Wander => *self = Self { has_found_an_item: action.store.is_some(), ..Self::default() },
                ActionKind::GrabItem => self.has_grabbed_it = true,
                ActionKind::GoToTrade => self.is_at_the_trading_table = true,
                ActionKind::TradeItem => *self = Self::default(),
                _ => {}
            }
        }
    }
}
