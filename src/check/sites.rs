//! Where each action runs. A chain names no location: the blocks that lead to it do.

use std::collections::{BTreeMap, BTreeSet};

use super::Subject;
use crate::content::defs::{Action, entries};
use crate::content::{Activities, ActivityId, Block, ChainId, Content, Id, LocationId, Npc, NpcId, Place, Schedule};
use crate::problem::{At, quoted};

pub type Sites<'a> = BTreeMap<LocationId, Site<'a>>;

/// One block that runs an action at a location.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub schedule: &'a Schedule,
    pub block: &'a Block,
    /// One who follows it.
    pub npc: Option<&'a Npc>,
}

/// "block `lunch` of schedule `smith`", or "need `hunger`".
pub fn named(schedule: &Schedule, block: &Block) -> String {
    match schedule.id.strip_prefix('@') {
        Some(need) => format!("need {}", quoted(need)),
        None => format!("block {} of schedule {}", quoted(&block.id), quoted(&schedule.id)),
    }
}

impl Site<'_> {
    pub fn describe(&self, location: LocationId, content: &Content) -> String {
        describe_site(&content.locations.names[location], self.schedule, self.block)
    }
}

pub fn describe_site(location: &str, schedule: &Schedule, block: &Block) -> String {
    format!("at {}, where {} runs this", quoted(location), named(schedule, block))
}

/// Where actions are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum List {
    Chain(ChainId),
    Steps(ActivityId),
}

/// Visits each wanted action of the content's chains and activities.
pub fn each_action(
    Subject { content, rules, .. }: Subject,
    is_wanted: impl Fn(&Action) -> bool,
    mut visit: impl FnMut(&Action, &Sites, At),
) {
    let (sites, nowhere) = (sites(content, &is_wanted), Sites::new());
    let mut visit_all = |list, actions: &[Action], owner: String| {
        let (sites, at) = (sites.get(&list).unwrap_or(&nowhere), owner + "/actions");
        for (index, action) in actions.iter().enumerate().filter(|(_, action)| is_wanted(action)) {
            visit(action, sites, At::Text(&at).index(index));
        }
    };
    for (id, chain) in content.chains.iter() {
        visit_all(List::Chain(id), &chain.actions, format!("/chains/{}", id.0));
    }
    for (index, activity) in rules.activities.iter().enumerate() {
        let Some(id) = content.activities.names.find(Activities::spelling(&activity.id)) else { continue };
        for (step, def) in entries(&activity.steps) {
            visit_all(List::Steps(id), &def.actions, format!("/activities/{index}/steps/{step}"));
        }
    }
}

/// Each schedule, and each need's ways, with one NPC of each entry that follows them.
pub fn plans(content: &Content) -> impl Iterator<Item = (&Schedule, Vec<NpcId>)> {
    let followers = &content.indexes().followers;
    let schedules =
        content.schedules.iter().map(|(id, schedule)| (schedule, content.one_of_each(followers.get(id.0)).collect()));
    let needs = content.needs.iter().map(|(id, need)| {
        let needy: Vec<_> = content.npcs.iter().filter(|(_, npc)| npc.has_need(id)).map(|(npc, _)| npc).collect();
        (&need.ways, content.one_of_each(&needy).collect())
    });
    schedules.chain(needs)
}

/// Those that the block can come to, and that have a wanted action.
fn lists_of(block: &Block, content: &Content, is_wanted: &impl Fn(&Action) -> bool) -> Vec<List> {
    let own = || content.activities[block.activity].steps.iter().flat_map(|step| &*step.actions);
    let find = |name: &Id| content.chains.names.find(name);
    let mut lists = Vec::from_iter(own().any(is_wanted).then_some(List::Steps(block.activity)));
    let mut fresh: Vec<ChainId> = own().flat_map(Action::branches).filter_map(find).chain(block.chain).collect();
    let mut seen = BTreeSet::new();
    while let Some(chain) = fresh.pop() {
        if seen.insert(chain) {
            lists.extend(content.chains[chain].actions.iter().any(is_wanted).then_some(List::Chain(chain)));
            fresh.extend(content.chains[chain].leads_to().filter_map(find));
        }
    }
    lists
}

/// The wanted actions that the block can come to.
pub fn actions_of<'a>(
    block: &Block,
    content: &'a Content,
    is_wanted: &impl Fn(&Action) -> bool,
) -> impl Iterator<Item = &'a Action> {
    let actions = |list| match list {
        List::Chain(chain) => Vec::from_iter(&content.chains[chain].actions),
        List::Steps(activity) => content.activities[activity].steps.iter().flat_map(|step| &*step.actions).collect(),
    };
    lists_of(block, content, is_wanted).into_iter().flat_map(actions).filter(|action| is_wanted(action))
}

fn sites<'a>(content: &'a Content, is_wanted: &impl Fn(&Action) -> bool) -> BTreeMap<List, Sites<'a>> {
    let mut sites: BTreeMap<List, Sites> = BTreeMap::new();
    for (schedule, npcs) in plans(content) {
        let npcs = || npcs.iter().map(|npc| &content.npcs[*npc]);
        for (block, place) in schedule.blocks.iter().flat_map(|block| block.places.iter().map(move |it| (block, it))) {
            for list in lists_of(block, content, is_wanted) {
                let bound = npcs().filter_map(|npc| Some((npc.places.get(place)?, Some(npc))));
                let fixed = if let Place::At(location) = place { Some((*location, None)) } else { None };
                for (location, npc) in bound.chain(fixed) {
                    sites.entry(list).or_default().entry(location).or_insert(Site { schedule, block, npc });
                }
            }
        }
    }
    sites
}
