//! Waypoints and tables that an action needs, but that are not at a location where it runs.

use std::collections::{BTreeMap, BTreeSet};

use crate::content::defs::{Action, ActionKind, Waypoint, entries};
use crate::content::{
    ActivityId, Block, ChainId, Content, DISPLAY_TABLE, Id, LocationId, Place, Schedule, TRADING_TABLE, Vocabulary,
};
use crate::problem::{At, Code, Problem, quoted, suggest};

/// For each location, one block that runs some actions there.
type Sites<'a> = BTreeMap<LocationId, (&'a Schedule, &'a Block)>;

pub fn in_content(content: &Content, problems: &mut Vec<Problem>) {
    // Without `locations` the game owns the insides of places.
    if !content.declares_locations {
        return;
    }
    let mut sites = sites(content);
    let mut survey = |list| Survey { content, sites: sites.remove(&list).unwrap_or_default() };
    for (id, chain) in content.chains.iter() {
        survey(List::Chain(id)).check(&chain.actions, At::Text("/chains").index(id.0 as usize), problems);
    }
    for (index, activity) in content.defs.activities.iter().enumerate() {
        let Some(id) = content.activities.names.find(Vocabulary::spelling(&activity.id)) else { continue };
        let survey = survey(List::Steps(id));
        for (step, def) in entries(&activity.steps) {
            survey.check(&def.actions, At::Text(&format!("/activities/{index}/steps/{step}")), problems);
        }
    }
}

/// Where actions are written.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum List {
    Chain(ChainId),
    Steps(ActivityId),
}

/// Those that the block can come to, and that need landmarks.
fn lists_of(block: &Block, content: &Content) -> Vec<List> {
    let has_landmarks =
        |action: &Action| matches!(action.action, ActionKind::Patrol | ActionKind::Wander | ActionKind::GoToTrade);
    let own = || content.activities[block.activity].steps.iter().flat_map(|step| &step.actions);
    let find = |name: &Id| content.chains.names.find(name);
    let mut lists = Vec::from_iter(own().any(has_landmarks).then_some(List::Steps(block.activity)));
    let mut fresh: Vec<ChainId> = own().flat_map(Action::branches).filter_map(find).chain(block.chain).collect();
    let mut seen = BTreeSet::new();
    while let Some(chain) = fresh.pop() {
        if seen.insert(chain) {
            lists.extend(content.chains[chain].actions.iter().any(has_landmarks).then_some(List::Chain(chain)));
            fresh.extend(content.chains[chain].leads_to().filter_map(find));
        }
    }
    lists
}

fn sites<'a>(content: &'a Content) -> BTreeMap<List, Sites<'a>> {
    let mut sites: BTreeMap<List, Sites> = BTreeMap::new();
    let mut add = |schedule: &'a Schedule, locations_of: &dyn Fn(&Place) -> Vec<LocationId>| {
        for (block, list) in
            schedule.blocks.iter().flat_map(|block| lists_of(block, content).into_iter().map(move |it| (block, it)))
        {
            let locations =
                if let Place::At(location) = block.place { vec![location] } else { locations_of(&block.place) };
            for location in locations {
                sites.entry(list).or_default().entry(location).or_insert((schedule, block));
            }
        }
    };
    for (id, schedule) in content.schedules.iter() {
        let followers = || content.indexes().followers.get(id.0).iter();
        add(schedule, &|place| followers().filter_map(|npc| content.npcs[*npc].places.get(place)).collect());
    }
    for (id, need) in content.needs.iter() {
        let npcs = || content.npcs.rows.iter().filter(|npc| npc.has_need(id));
        add(&need.ways, &|place| npcs().filter_map(|npc| npc.places.get(place)).collect());
    }
    sites
}

struct Survey<'a> {
    content: &'a Content,
    sites: Sites<'a>,
}

impl Survey<'_> {
    fn check(&self, actions: &[Action], owner: At, problems: &mut Vec<Problem>) {
        let list = owner.key("actions");
        for (index, action) in actions.iter().enumerate() {
            let at = list.index(index);
            for (key, name) in [("hub", &action.hub), ("store", &action.store)] {
                problems.extend(name.as_ref().and_then(|name| self.waypoint(name, at.key(key))));
            }
            for (index, waypoint) in entries(&action.waypoints) {
                if let Some(Waypoint::Name(name)) = waypoint {
                    problems.extend(self.waypoint(name, at.key("waypoints").index(index)));
                }
            }
            problems.extend(self.table(action, at));
        }
    }

    /// The first site that lacks something, with words for it.
    fn site_where(&self, is_lacking: impl Fn(LocationId) -> bool) -> Option<(LocationId, String)> {
        let (location, (schedule, block)) = self.sites.iter().find(|(location, _)| is_lacking(**location))?;
        let cause = match schedule.id.strip_prefix('@') {
            Some(need) => format!("need {}", quoted(need)),
            None => format!("block {} of schedule {}", quoted(&block.id), quoted(&schedule.id)),
        };
        Some((*location, format!("at {}, where {cause} runs this", quoted(&self.content.locations.names[*location]))))
    }

    /// A chain that no block runs is for interrupts, which may happen anywhere.
    fn waypoint(&self, name: &Id, at: At) -> Option<Problem> {
        let content = self.content;
        let is_lacking = |location| !content.waypoints(location).contains_key(name);
        let everywhere = || content.locations.iter().map(|(location, _)| location);
        let (near, words): (Vec<LocationId>, _) = match self.site_where(is_lacking) {
            Some((location, words)) => (vec![location], words),
            None if self.sites.is_empty() && everywhere().all(is_lacking) => {
                (everywhere().collect(), "at any location".into())
            }
            None => return None,
        };
        let known = near.into_iter().flat_map(|location| content.waypoints(location).keys()).map(Id::as_str);
        let hint = suggest(name, known).unwrap_or_else(|| "add it to the location's `waypoints`".into());
        Some(Problem::new(Code::UnknownReference, at, format!("there is no waypoint {} {words}", quoted(name)), hint))
    }

    fn table(&self, action: &Action, at: At) -> Option<Problem> {
        let content = self.content;
        let items =
            |location: LocationId| content.indexes().items.get(location.0).iter().map(|item| &content.items[*item]);
        let (key, kind, tag) = match (action.action, &action.table) {
            (ActionKind::Wander, Some(_)) if action.store.is_none() => {
                let message = "a `wander` without a `store` only roams, so it has no use for a `table`";
                return Some(
                    Problem::new(Code::Contract, at.key("table"), message, "name the store's waypoint").on_key(),
                );
            }
            (ActionKind::Wander, Some(table)) => {
                content.items.names.find(table)?;
                let (_, words) = self.site_where(|location| items(location).all(|item| item.def.id != *table))?;
                let message = format!("there is no table {} {words}", quoted(table));
                return Some(Problem::new(
                    Code::UnknownReference,
                    at.key("table"),
                    message,
                    "name an item of that location",
                ));
            }
            (ActionKind::Wander, None) if action.store.is_some() => ("store", "display", DISPLAY_TABLE),
            (ActionKind::GoToTrade, None) => ("action", "trading", TRADING_TABLE),
            _ => return None,
        };
        // A location without items is the game's.
        let (_, words) =
            self.site_where(|it| items(it).next().is_some() && items(it).all(|item| !item.has_tag(tag)))?;
        let hint = format!("give an item there the tag `{tag}`, or name one under `table`");
        Some(Problem::new(Code::UnknownReference, at.key(key), format!("there is no {kind} table {words}"), hint))
    }
}
