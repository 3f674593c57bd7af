//! `carried_off`: a block can end while its NPC has an item in hand that another NPC will pick up in vain.
//!
//! A *tool* is an authored item that a chain picks up, and that nothing uses up.

use std::collections::{BTreeMap, HashMap};

use super::Warnings;
use super::matches::may_use;
use crate::check::Subject;
use crate::check::sites::{chains_of, locations_of, named, plans};
use crate::content::defs::{Action, ActionKind, ItemFilter};
use crate::content::{Block, ChainId, Content, ItemId, LocationId, NpcId, Schedule, json_text};
use crate::problem::{Code, quoted};
use crate::time::DAY;

/// The NPCs of one entry, who pick a tool up in one block.
#[derive(Clone, Copy)]
struct User<'a> {
    schedule: &'a Schedule,
    block: &'a Block,
    chain: ChainId,
    /// The index of the `pick_up`.
    action: usize,
    npc: NpcId,
}

/// The tools of one location that fit one filter.
#[derive(Clone, Copy)]
struct Tools {
    first: ItemId,
    count: usize,
}

pub fn check(subject: Subject, warnings: &mut Warnings) {
    let content = warnings.content;
    if !content.actions().any(|action| action.action == ActionKind::PickUp) {
        return;
    }
    for (tools, users) in users_of_tools(subject).into_values() {
        let entries: BTreeMap<NpcId, u32> = users.iter().map(|it| (it.npc, size_of_entry(content, it.npc))).collect();
        if entries.values().sum::<u32>() as usize <= tools.count {
            continue;
        }
        let careless = users.iter().filter(|it| can_carry_off(content, it));
        let mut is_explained = false;
        for user in careless {
            is_explained = true;
            if warnings.wants(Code::CarriedOff, user.schedule, user.block) {
                // In a crowd, the next NPC is of the same entry.
                let other = entries.keys().copied().find(|npc| *npc != user.npc).unwrap_or(NpcId(user.npc.0 + 1));
                warn(user, other, tools.first, warnings);
                users
                    .iter()
                    .filter(|it| it.chain == user.chain)
                    .for_each(|it| warnings.count_as_given(Code::CarriedOff, it.block));
            }
        }
        users.iter().filter(|_| is_explained).for_each(|it| warnings.count_as_given(Code::CarriedOff, it.block));
    }
}

fn warn(user: &User, other: NpcId, tool: ItemId, warnings: &mut Warnings) {
    let content = warnings.content;
    let [npc, other] = [user.npc, other].map(|npc| quoted(&content.npcs.names[npc]));
    let (chain, tool) = (quoted(&content.chains.names[user.chain]), quoted(&content.items.names[tool]));
    let message = format!(
        "if {} ends in the middle of a lap of {chain}, {npc} carries off {tool}, which {other} needs",
        named(user.schedule, user.block),
    );
    let cure = "give the chain a `finally`: another chain, which goes to where the item belongs and has a `drop_off`";
    warnings.push(Code::CarriedOff, format!("/chains/{}/actions/{}", user.chain.0, user.action), message, cure);
}

fn size_of_entry(content: &Content, npc: NpcId) -> u32 {
    content.npcs[npc].traits().crowd.as_ref().map_or(1, |(_, size)| *size)
}

/// Unless it is put down at once, or some `finally` is there to see to it.
fn can_carry_off(content: &Content, user: &User) -> bool {
    let actions = &content.chains[user.chain].actions;
    let is_put_down_at_once = actions[user.action].endpoint.is_none()
        && actions.get(user.action + 1).is_some_and(|it| it.action == ActionKind::DropOff && it.location.is_none());
    let puts_down = |chain: ChainId| {
        let mut actions = content.chains[chain].actions.iter();
        actions.any(|it| it.action == ActionKind::DropOff || it.branches().next().is_some())
    };
    let has_a_finally = |chain| content.finally(chain).is_some_and(|it| content.alternatives(it).any(puts_down));
    !is_put_down_at_once
        // Its lap ends the block, rather than the other way round.
        && !user.block.is_once
        && !has_a_finally(user.chain)
        && !user.block.chain.is_some_and(has_a_finally)
        && content.closing_block(user.chain).is_none()
        // One who has nothing else to do keeps at it.
        && (user.schedule.id.starts_with('@') || user.schedule.blocks.len() > 1 || user.block.span.length < DAY)
}

/// By the first of the tools.
fn users_of_tools(subject: Subject<'_>) -> BTreeMap<ItemId, (Tools, Vec<User<'_>>)> {
    let (content, mut all, mut known) = (subject.content, BTreeMap::<_, (Tools, Vec<_>)>::new(), HashMap::new());
    let consumed: BTreeMap<String, &ItemFilter> =
        content.actions().filter_map(|it| it.consumes.as_ref()).map(|it| (json_text(it), it)).collect();
    for (schedule, npcs) in plans(subject) {
        for (block, chain) in
            schedule.blocks.iter().flat_map(|it| chains_of(it, content).into_iter().map(move |chain| (it, chain)))
        {
            let actions = &content.chains[chain].actions;
            for (action, _) in actions.iter().enumerate().filter(|(_, it)| it.action == ActionKind::PickUp) {
                let (filter, location) = wanted_by(&actions[..=action]);
                let places =
                    location.map_or_else(|| block.places.to_vec(), |it| Vec::from_iter(content.place_named(it)));
                let text = json_text(&filter);
                for (npc, there) in places.iter().flat_map(|place| locations_of(place, block, &npcs, content)) {
                    let tools = *known
                        .entry((there, text.clone()))
                        .or_insert_with(|| tools_at(content, there, filter, &consumed));
                    let Some((npc, tools)) = npc.zip(tools) else { continue };
                    if may_use(content, npc, block, &content.items[tools.first]) {
                        let (most, users) = all.entry(tools.first).or_insert((tools, Vec::new()));
                        most.count = most.count.max(tools.count);
                        users.push(User { schedule, block, chain, action, npc });
                    }
                }
            }
        }
    }
    all
}

/// For actions that end in a `pick_up`: what that takes, and where, if not at the block's location. It takes only what
/// is in reach, so the action before has a say in both.
fn wanted_by(actions: &[Action]) -> (Option<&ItemFilter>, Option<&str>) {
    let last_two = || actions.iter().rev().take(2);
    (last_two().find_map(|it| it.item.as_ref()), last_two().find_map(|it| it.location.as_deref()))
}

fn tools_at(
    content: &Content,
    location: LocationId,
    filter: Option<&ItemFilter>,
    consumed: &BTreeMap<String, &ItemFilter>,
) -> Option<Tools> {
    let fits = |item: &&ItemId| {
        content.items[**item].is_portable() && filter.is_none_or(|it| content.items[**item].kind.passes(it))
    };
    let mut fitting = content.indexes().items.get(location.0).iter().filter(fits);
    let first = *fitting.next()?;
    let is_stock = consumed.values().any(|it| content.items[first].kind.passes(it));
    (!is_stock).then(|| Tools { first, count: 1 + fitting.count() })
}
