//! Waypoints and tables that an action needs, but that are not at a location where it runs.

use super::Subject;
use super::sites::{Sites, each_action};
use crate::content::defs::{Action, ActionKind, Waypoint, entries};
use crate::content::{Content, DISPLAY_TABLE, Id, LocationId, TRADING_TABLE};
use crate::problem::{At, Code, Problem, quoted, suggest};

pub fn in_content(subject: Subject, problems: &mut Vec<Problem>) {
    let content = subject.content;
    // Without `locations` the game owns the insides of places.
    if !content.declares_locations {
        return;
    }
    let has_landmarks =
        |action: &Action| matches!(action.action, ActionKind::Patrol | ActionKind::Wander | ActionKind::GoToTrade);
    each_action(subject, has_landmarks, |action, sites, at| Survey { content, sites }.check(action, at, problems));
}

struct Survey<'a> {
    content: &'a Content,
    sites: &'a Sites<'a>,
}

impl Survey<'_> {
    fn check(&self, action: &Action, at: At, problems: &mut Vec<Problem>) {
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

    /// The first site that lacks something, with words for it.
    fn site_where(&self, is_lacking: impl Fn(LocationId) -> bool) -> Option<(LocationId, String)> {
        let (location, site) = self.sites.iter().find(|(location, _)| is_lacking(**location))?;
        Some((*location, site.describe(*location, self.content)))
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
