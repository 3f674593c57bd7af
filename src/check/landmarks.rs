//! Waypoints and tables that an action needs, but that are not at a location where it runs.

use std::collections::{BTreeMap, HashSet};

use super::Subject;
use super::sites::{Sites, actions_of, describe_site, each_action};
use crate::content::compile::edit::Editor;
use crate::content::defs::{Action, ActionKind, Waypoint, entries};
use crate::content::{Content, DISPLAY_TABLE, Id, LocationId, Places, TRADING_TABLE};
use crate::problem::{At, Code, Problem, quoted, suggest};

pub fn in_content(subject: Subject, problems: &mut Vec<Problem>) {
    let content = subject.content;
    // Without `locations` the game owns the insides of places.
    if !content.declares_locations {
        return;
    }

    each_action(subject, has_landmarks, |action, sites, at| Survey { content, sites }.check(action, at, problems));
}

fn has_landmarks(action: &Action) -> bool {
    matches!(action.action, ActionKind::Patrol | ActionKind::Wander | ActionKind::GoToTrade)
}

/// The waypoints alone, since a world's tables come and go.
pub fn in_an_edit(editor: &Editor, problems: &mut Vec<Problem>) {
    let (roads, mut seen) = (editor.roads(), HashSet::new());
    for (schedule, follower) in editor.new_days() {
        for (block, place) in schedule.blocks.iter().flat_map(|block| block.places.iter().map(move |it| (block, it))) {
            let location = follower.map_or(&Places::default(), |(places, _)| places).get(place);
            let Some((location, declared)) = location.and_then(|it| Some((it, roads.declared(it)?))) else { continue };
            let known = || declared.interior().waypoints.iter().flat_map(BTreeMap::keys).map(Id::as_str);
            let wanted = actions_of(block, roads.content, &has_landmarks).filter(|action| action.location.is_none());
            let wanted = wanted.flat_map(|action| waypoints_of(action, At::ROOT));
            for (name, _) in wanted.filter(|(name, _)| known().all(|it| **name != it) && seen.insert((*name, location)))
            {
                let words = describe_site(editor.location_name(location), schedule, block);
                problems.push(no_waypoint(name, &words, known(), String::new()));
            }
        }
    }
}

/// Those that it names, each with its pointer.
fn waypoints_of<'a>(action: &'a Action, at: At) -> Vec<(&'a Id, String)> {
    let own = [("hub", &action.hub), ("store", &action.store)].into_iter();
    let own = own.filter_map(|(key, name)| Some((name.as_ref()?, at.key(key).to_string())));
    let listed = entries(&action.waypoints).filter_map(|(index, waypoint)| match waypoint {
        Some(Waypoint::Name(name)) => Some((name, at.key("waypoints").index(index).to_string())),
        _ => None,
    });
    own.chain(listed).collect()
}

fn no_waypoint<'a>(name: &Id, words: &str, known: impl Iterator<Item = &'a str>, at: String) -> Problem {
    let hint = suggest(name, known).unwrap_or_else(|| "add it to the location's `waypoints`".into());
    Problem::new(Code::UnknownReference, at, format!("there is no waypoint {} {words}", quoted(name)), hint)
}

struct Survey<'a> {
    content: &'a Content,
    sites: &'a Sites<'a>,
}

impl Survey<'_> {
    fn check(&self, action: &Action, at: At, problems: &mut Vec<Problem>) {
        problems.extend(waypoints_of(action, at).into_iter().filter_map(|(name, at)| self.waypoint(name, at)));
        problems.extend(self.table(action, at));
    }

    /// The first site that lacks something, with words for it.
    fn site_where(&self, is_lacking: impl Fn(LocationId) -> bool) -> Option<(LocationId, String)> {
        let (location, site) = self.sites.iter().find(|(location, _)| is_lacking(**location))?;
        Some((*location, site.describe(*location, self.content)))
    }

    /// A chain that no block runs is for interrupts, which may happen anywhere.
    fn waypoint(&self, name: &Id, at: String) -> Option<Problem> {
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
        Some(no_waypoint(name, &words, known, at))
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
                let lies_at = content.items[content.items.names.find(table)?].location;
                let (_, words) = self.site_where(|location| location != lies_at)?;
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
