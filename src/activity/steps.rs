//! A block's steps, each with the actions underneath.

use std::collections::HashSet;

use super::ActiveBlock;
use crate::content::defs::{Action, ActionKind, ItemFilter};
use crate::content::{Block, Chain, Content, Id, Place, Situation, StepTemplate};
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
    /// The chain that `actions` come from: the block's, or the first `otherwise` whose requirement holds. They then
    /// repeat until the block gives way. If no requirement holds, the one action is `idle`.
    pub chain_id: Option<Id>,
    /// The block's chain and every chain that the actions can lead to.
    pub chains: Vec<Chain>,
}

/// What a step depends on beside its block.
#[derive(Clone, Copy)]
pub struct Circumstances<'a> {
    /// The one that the block is written for.
    pub day: i64,
    pub situation: Situation<'a>,
    /// The location of one of the NPC's places, by its id.
    pub locate: &'a dyn Fn(&Place) -> Option<Id>,
}

pub fn steps(block: &Block, active: &ActiveBlock, circumstances: Circumstances) -> Vec<Step> {
    let seconds = active.active_until - active.start_time.max(active.active_from);
    steps_lasting(seconds.max(0), block, &active.schedule_id, circumstances.situation.content, Some(circumstances))
}

/// As they are on any day, in any schedule, for anybody.
pub fn timeless_steps(block: &Block, content: &Content) -> Vec<Step> {
    steps_lasting(0, block, "", content, None)
}

fn steps_lasting(
    seconds: Time,
    block: &Block,
    schedule_id: &str,
    content: &Content,
    now: Option<Circumstances>,
) -> Vec<Step> {
    let activity = &content.activities[block.activity];
    let step = |(index, template): (usize, &StepTemplate)| {
        let is_last = index + 1 == activity.steps.len();
        let first = block.chain.filter(|_| is_last);
        let chosen =
            first.and_then(|first| now.map_or(Some(first), |it| content.first_possible(first, it.day, it.situation)));
        let [first, chain] = [first, chosen].map(|chain| chain.map(|it| &content.chains[it]));
        let animation_tag = block.animation_tag.clone().filter(|_| is_last).or_else(|| template.animation_tag.clone());
        let mut actions = match (chain, first) {
            (Some(chain), _) => aimed(&chain.actions, block, now),
            (None, Some(_)) => vec![Action::default()],
            (None, None) => aimed(&template.actions, block, now),
        };
        if chain.is_none() {
            for endpoint in actions.iter_mut().filter_map(|action| action.endpoint.as_mut()) {
                endpoint.animation_tag = endpoint.animation_tag.take().or_else(|| animation_tag.clone());
            }
        }
        let first_chains = first.map(|chain| &chain.id).into_iter().chain(actions.iter().flat_map(Action::branches));
        Step {
            id: format!("{schedule_id}/{}/{}", block.id, template.action_type),
            action_type: template.action_type.clone(),
            interaction_tag: block.interaction_tag.clone(),
            animation_tag,
            duration_seconds: if is_last { seconds } else { 0 },
            requires_reservation: activity.requires_reservation,
            blocking: !is_last,
            chain_id: chain.map(|chain| chain.id.clone()),
            chains: reachable_chains(first_chains.collect(), block, content, now),
            actions,
        }
    };
    activity.steps.iter().enumerate().map(step).collect()
}

/// The actions, with the block's tag on those that look for an item and name none, and with locations for places.
fn aimed(actions: &[Action], block: &Block, now: Option<Circumstances>) -> Vec<Action> {
    let aim = |mut action: Action| {
        let looks_for_item = matches!(
            action.action,
            ActionKind::Locate | ActionKind::LocateRandom | ActionKind::LocateInZone | ActionKind::Mount
        );
        if looks_for_item && action.item.is_none() && block.interaction_tag.is_some() {
            action.item = Some(ItemFilter { tag: block.interaction_tag.clone(), ..ItemFilter::default() });
        }
        let place = action.location.as_ref().and_then(|it| it.strip_prefix('@')).map(Place::named);
        action.location = place.zip(now).and_then(|(place, now)| (now.locate)(&place)).or(action.location);
        action
    };
    actions.iter().cloned().map(aim).collect()
}

fn reachable_chains<'a>(
    mut wanted: Vec<&'a Id>,
    block: &Block,
    content: &'a Content,
    now: Option<Circumstances>,
) -> Vec<Chain> {
    let mut seen = HashSet::new();
    let mut chains = Vec::new();
    let mut next = 0;
    while let Some(name) = wanted.get(next) {
        next += 1;
        if let Some(key) = content.chains.names.find(name).filter(|&key| seen.insert(key)) {
            let chain = &content.chains[key];
            wanted.extend(chain.leads_to());
            let is_ruled_out =
                content.requirement(key).zip(now).is_some_and(|(when, it)| !when.holds(it.day, it.situation));
            chains.push(Chain { actions: aimed(&chain.actions, block, now), is_ruled_out, ..chain.clone() });
        }
    }
    chains
}
