//! Where each action runs: at its own `location`, or else at those of the blocks that lead to it.

use std::collections::{BTreeMap, BTreeSet};

use super::Subject;
use super::reasoning::possibility::places_during;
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
        None => format!(
            "block {} of schedule {}",
            quoted(&block.id),
            quoted(block.shared_by.as_ref().unwrap_or(&schedule.id))
        ),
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
    subject @ Subject { content, rules, .. }: Subject,
    is_wanted: impl Fn(&Action) -> bool,
    mut visit: impl FnMut(&Action, &Sites, At),
) {
    let (sites, nowhere) = (sites(subject, &is_wanted), Sites::new());
    let mut visit_all = |list, actions: &[Action], owner: String| {
        let at = owner + "/actions";
        for (index, action) in actions.iter().enumerate().filter(|(_, action)| is_wanted(action)) {
            visit(action, sites.get(&(list, action.location.as_ref())).unwrap_or(&nowhere), At::Text(&at).index(index));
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

/// Each routine, and each need's ways, with one NPC of each entry that follows them.
pub fn plans(Subject { content, routines, .. }: Subject<'_>) -> impl Iterator<Item = (&Schedule, Vec<NpcId>)> {
    let schedules = routines.all.iter().map(|routine| (&*routine.schedule, routine.ids().collect()));
    let needs = content.needs.iter().map(|(id, need)| {
        let needy: Vec<_> = content.npcs.iter().filter(|(_, npc)| npc.has_need(id)).map(|(npc, _)| npc).collect();
        (&need.ways, content.one_of_each(&needy).collect())
    });
    schedules.chain(needs)
}

impl List {
    fn actions(self, content: &Content) -> Vec<&Action> {
        match self {
            Self::Chain(chain) => Vec::from_iter(&content.chains[chain].actions),
            Self::Steps(activity) => {
                content.activities[activity].steps.iter().flat_map(|step| &*step.actions).collect()
            }
        }
    }
}

/// Those that the block can come to.
pub fn chains_of(block: &Block, content: &Content) -> Vec<ChainId> {
    let own = content.activities[block.activity].steps.iter().flat_map(|step| &*step.actions);
    let find = |name: &Id| content.chains.names.find(name);
    let mut fresh: Vec<ChainId> = own.flat_map(Action::branches).filter_map(find).chain(block.chain).collect();
    let (mut chains, mut seen) = (Vec::new(), BTreeSet::new());
    while let Some(chain) = fresh.pop() {
        if seen.insert(chain) {
            chains.push(chain);
            fresh.extend(content.chains[chain].leads_to().filter_map(find));
        }
    }
    chains
}

fn lists_of(block: &Block, content: &Content) -> impl Iterator<Item = List> + use<> {
    [List::Steps(block.activity)].into_iter().chain(chains_of(block, content).into_iter().map(List::Chain))
}

/// The wanted actions that the block can come to.
pub fn actions_of<'a>(
    block: &Block,
    content: &'a Content,
    is_wanted: &impl Fn(&Action) -> bool,
) -> impl Iterator<Item = &'a Action> {
    lists_of(block, content).flat_map(|list| list.actions(content)).filter(|action| is_wanted(action))
}

/// Each location that the place may be during the block, with the NPC for whom it is that. A fixed one is last.
pub fn locations_of<'a>(
    place: &'a Place,
    block: &'a Block,
    npcs: &'a [NpcId],
    content: &'a Content,
) -> impl Iterator<Item = (Option<NpcId>, LocationId)> + Clone {
    let of_one = move |id: &'a NpcId| {
        let all = places_during(block, &content.npcs[*id], content);
        all.filter_map(move |places| Some((Some(*id), places.get(place)?)))
    };
    npcs.iter().flat_map(of_one).chain(if let Place::At(location) = place { Some((None, *location)) } else { None })
}

/// By the list and the action's `location`.
fn sites<'a>(
    subject: Subject<'a>,
    is_wanted: &impl Fn(&Action) -> bool,
) -> BTreeMap<(List, Option<&'a Id>), Sites<'a>> {
    let (content, mut sites) = (subject.content, BTreeMap::<_, Sites>::new());
    for (schedule, npcs) in plans(subject) {
        for (block, list) in schedule.blocks.iter().flat_map(|it| lists_of(it, content).map(move |list| (it, list))) {
            let wanted = list.actions(content).into_iter().filter(|action| is_wanted(action));
            for name in BTreeSet::from_iter(wanted.map(|action| action.location.as_ref())) {
                let places =
                    name.map_or_else(|| block.places.to_vec(), |name| Vec::from_iter(content.place_named(name)));
                for (npc, location) in places.iter().flat_map(|place| locations_of(place, block, &npcs, content)) {
                    let site = Site { schedule, block, npc: npc.map(|id| &content.npcs[id]) };
                    sites.entry((list, name)).or_default().entry(location).or_insert(site);
                }
            }
        }
    }
    sites
}
