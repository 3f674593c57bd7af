//! A block's steps, each with the actions underneath.

use std::collections::HashSet;

use super::ActiveBlock;
use crate::content::defs::{Action, ActionKind, ItemFilter};
use crate::content::{Block, Chain, Content, Id, StepTemplate};
use crate::time::Time;

/// One stage of an activity.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// `<schedule>/<block>/<action type>`.
    pub id: String,
    /// Such as `ReserveWorkstation`.
    pub action_type: Id,
    /// The tag of the object to use.
    pub interaction_tag: Option<Id>,
    /// What to play.
    pub animation_tag: Option<String>,
    /// In game time. 0 means until done.
    pub duration_seconds: Time,
    /// Whether the object must be held.
    pub requires_reservation: bool,
    /// Whether it must finish before the next step. True on all but the last.
    pub blocking: bool,
    /// What is done, in order.
    pub actions: Vec<Action>,
    /// The block's chain, if `actions` come from it. They then repeat until the block gives way.
    pub chain_id: Option<Id>,
    /// That chain and every chain that the actions can lead to.
    pub chains: Vec<Chain>,
}

pub fn steps(block: &Block, active: &ActiveBlock, content: &Content) -> Vec<Step> {
    let seconds = active.active_until - active.start_time.max(active.active_from);
    steps_lasting(seconds.max(0), block, &active.schedule_id, content)
}

/// As they are on any day, in any schedule.
pub fn timeless_steps(block: &Block, content: &Content) -> Vec<Step> {
    steps_lasting(0, block, "", content)
}

fn steps_lasting(seconds: Time, block: &Block, schedule_id: &str, content: &Content) -> Vec<Step> {
    let activity = &content.activities[block.activity];
    let step = |(index, template): (usize, &StepTemplate)| {
        let is_last = index + 1 == activity.steps.len();
        let chain = block.chain.filter(|_| is_last).map(|chain| &content.chains[chain]);
        let animation_tag = block.animation_tag.clone().filter(|_| is_last).or_else(|| template.animation_tag.clone());
        let mut actions = aimed(chain.map_or(&*template.actions, |chain| &chain.actions), block);
        if chain.is_none() {
            for endpoint in actions.iter_mut().filter_map(|action| action.endpoint.as_mut()) {
                endpoint.animation_tag = endpoint.animation_tag.take().or_else(|| animation_tag.clone());
            }
        }
        let first_chains = chain.map(|chain| &chain.id).into_iter().chain(actions.iter().flat_map(Action::branches));
        Step {
            id: format!("{schedule_id}/{}/{}", block.id, template.action_type),
            action_type: template.action_type.clone(),
            interaction_tag: block.interaction_tag.clone(),
            animation_tag,
            duration_seconds: if is_last { seconds } else { 0 },
            requires_reservation: activity.requires_reservation,
            blocking: !is_last,
            chain_id: chain.map(|chain| chain.id.clone()),
            chains: reachable_chains(first_chains.collect(), block, content),
            actions,
        }
    };
    activity.steps.iter().enumerate().map(step).collect()
}

/// The actions, with the block's tag on those that look for an item and name none.
fn aimed(actions: &[Action], block: &Block) -> Vec<Action> {
    let aim = |mut action: Action| {
        let looks_for_item = matches!(
            action.action,
            ActionKind::Locate | ActionKind::LocateRandom | ActionKind::LocateInZone | ActionKind::Mount
        );
        if looks_for_item && action.item.is_none() && block.interaction_tag.is_some() {
            action.item = Some(ItemFilter { tag: block.interaction_tag.clone(), ..ItemFilter::default() });
        }
        action
    };
    actions.iter().cloned().map(aim).collect()
}

fn reachable_chains<'a>(mut wanted: Vec<&'a Id>, block: &Block, content: &'a Content) -> Vec<Chain> {
    let mut seen = HashSet::new();
    let mut chains = Vec::new();
    let mut next = 0;
    while let Some(name) = wanted.get(next) {
        next += 1;
        if let Some(key) = content.chains.names.find(name).filter(|&key| seen.insert(key)) {
            let chain = &content.chains[key];
            wanted.extend(chain.leads_to());
            chains.push(Chain { actions: aimed(&chain.actions, block), ..chain.clone() });
        }
    }
    chains
}
