//! `no_matching_item`: a tag, filter, zone or route that finds nothing where it is used.

use std::collections::{BTreeSet, HashMap};
use std::ops::Deref;

use super::stock::Stock;
use super::{Warnings, is_allowed, some_of};
use crate::check::Subject;
use crate::check::sites::{Sites, each_action, locations_of, named, plans};
use crate::content::defs::{Action, Selector, entries};
use crate::content::{ActivityKind, Block, Content, Id, Item, LocationId, NpcId, Owner, Schedule};
use crate::problem::{At, Code, nearest, quoted};

fn items(content: &Content, location: LocationId) -> impl Iterator<Item = &Item> + Clone {
    content.indexes().items.get(location.0).iter().map(|item| &content.items[*item])
}

pub fn check<'a>(subject: Subject, stock: &impl Deref<Target = Stock<'a>>, warnings: &mut Warnings) {
    let content = warnings.content;
    if content.items.rows.is_empty() {
        return;
    }
    for Lacking { schedule, block, location, fault, mut cure, mut locations } in lacking_blocks(subject, warnings) {
        locations.remove(&location);
        if !locations.is_empty() {
            cure += &format!("; likewise at {}", some_of(locations.iter().map(|it| &content.locations.names[*it])));
        }
        let message = format!("{fault}, which {} needs", named(schedule, block));
        warnings.add(Code::NoMatchingItem, block, format!("{}/interaction_tag", block.pointer), message, &cure);
    }

    let is_wanted = |action: &Action| action.item.is_some() || action.zone.is_some() || action.route.is_some();
    each_action(subject, is_wanted, |action, sites, at| {
        filter(action, sites, at, stock, warnings);
        part(action, sites, at, warnings);
    });
}

/// A block that finds no item at some of its locations, with one of those as the example.
struct Lacking<'a> {
    schedule: &'a Schedule,
    block: &'a Block,
    location: LocationId,
    fault: String,
    cure: String,
    locations: BTreeSet<LocationId>,
}

/// Each block once, however many schedules inherit it.
fn lacking_blocks<'a>(subject: Subject<'a>, warnings: &Warnings) -> Vec<Lacking<'a>> {
    let (content, mut all, mut indexes) = (warnings.content, Vec::<Lacking>::new(), HashMap::new());
    let has_items = |location| items(content, location).next().is_some();
    for (schedule, npcs) in plans(subject) {
        let blocks = schedule.blocks.iter().filter(|block| {
            content.activities[block.activity].requires_reservation
                && warnings.wants(Code::NoMatchingItem, schedule, block)
        });
        for (block, place) in blocks.flat_map(|block| block.places.iter().map(move |place| (block, place))) {
            let lacks = locations_of(place, block, &npcs, content)
                .map(|(npc, location)| Some((location, lack(content, block, npc, location)?)));
            // A need has other ways, so one NPC's lack is no fault of its.
            if schedule.id.starts_with('@') && schedule.blocks.len() > 1 && lacks.clone().any(|lack| lack.is_none()) {
                continue;
            }
            for (location, (fault, cure)) in lacks.flatten() {
                let mut new = Lacking { schedule, block, location, fault, cure, locations: BTreeSet::from([location]) };
                let index = *indexes.entry(&block.pointer).or_insert(all.len());
                match all.get_mut(index) {
                    None => all.push(new),
                    // Where there are items, one of them may be the slip.
                    Some(old) if has_items(location) && !has_items(old.location) => {
                        new.locations.append(&mut old.locations);
                        *old = new;
                    }
                    Some(old) => _ = old.locations.insert(location),
                }
            }
        }
    }
    all
}

pub fn may_use(content: &Content, npc: NpcId, block: &Block, item: &Item) -> bool {
    let mut places = content.npcs[npc].all_places();
    let comes_to_work = block.kind == ActivityKind::Work;
    match item.owner() {
        None => true,
        Some(Owner::Npc(_)) => item.owning_npcs().any(|owner| owner == npc),
        Some(Owner::Home(home)) => places.any(|it| it.home == Some(home)),
        Some(Owner::Work(work)) => places.any(|it| it.work == Some(work)) || (comes_to_work && work == item.location),
    }
}

/// What is missing, and the cure.
fn lack(content: &Content, block: &Block, npc: Option<NpcId>, location: LocationId) -> Option<(String, String)> {
    let (tag, here) = (block.interaction_tag.as_ref()?, items(content, location));
    let mut tagged = here.clone().filter(|item| item.has_tag(tag));
    if tagged.clone().any(|item| npc.is_none_or(|npc| may_use(content, npc, block, item))) {
        return None;
    }
    let there = quoted(&content.locations.names[location]);
    Some(match npc.filter(|_| tagged.next().is_some()) {
        None if here.clone().next().is_none() => (
            format!("{there} has no items at all, and so none with the tag {}", quoted(tag)),
            "add such an item; a location with none is left to the game, and nothing there is reserved".to_owned(),
        ),
        Some(npc) => {
            let fault =
                format!("{} may use no item at {there} with the tag {}", quoted(&content.npcs.names[npc]), quoted(tag));
            (fault, "every such item is somebody else's, so add one, or change an `owner`".to_owned())
        }
        None => {
            let tags = here.flat_map(|item| item.tags());
            let known = tags.flat_map(|tag| tag.match_indices('.').map(|(end, _)| &tag[..end]).chain([tag.as_str()]));
            let guess = nearest(tag, known).map(|near| {
                format!("did you mean {}? If the slip is in the item's `tags`, mend those. Else ", quoted(near))
            });
            let guess = guess.unwrap_or_default();
            (
                format!("no item at {there} has the tag {}", quoted(tag)),
                format!("{guess}add such an item, or change the location"),
            )
        }
    })
}

fn first_site(
    sites: &Sites,
    content: &Content,
    is_lacking: impl Fn(LocationId, Option<LocationId>) -> bool,
) -> Option<String> {
    let is_meant = |schedule: &Schedule, block| is_allowed(Code::NoMatchingItem, schedule, Some(block));
    let mut sites = sites
        .iter()
        .filter(|(location, site)| items(content, **location).next().is_some() && !is_meant(site.schedule, site.block));
    let (location, site) =
        sites.find(|(location, site)| is_lacking(**location, site.npc.and_then(|npc| npc.places.work)))?;
    Some(site.describe(*location, content))
}

/// Any item may be carried anywhere, so it is enough that some item fits.
fn filter(action: &Action, sites: &Sites, at: At, stock: &Stock, warnings: &mut Warnings) {
    for (key, wanted, guess) in action.item.iter().flat_map(|filter| stock.strangers(filter)) {
        let Some(site) = first_site(sites, warnings.content, |_, _| true) else { continue };
        let message = format!("no item has the {key} {}, so none is found {site}", quoted(wanted));
        sites.values().for_each(|site| warnings.count_as_given(Code::NoMatchingItem, site.block));
        warnings.push(Code::NoMatchingItem, at.key("item").key(key), message, &format!("{guess}add one"));
    }
}

fn part(action: &Action, sites: &Sites, at: At, warnings: &mut Warnings) {
    let content = warnings.content;
    let ids = |key, location| -> Vec<Option<&Id>> {
        let inside = content.interior(location).into_iter();
        match key {
            "zone" => inside.flat_map(|it| entries(&it.zones)).map(|(_, it)| it.id.as_ref()).collect(),
            _ => inside.flat_map(|it| entries(&it.routes)).map(|(_, it)| it.id.as_ref()).collect(),
        }
    };
    for (key, selector) in [("zone", &action.zone), ("route", &action.route)] {
        let (name, has): (String, &dyn Fn(LocationId) -> bool) = match selector {
            Some(Selector::Id(id)) => (quoted(id), &|location| ids(key, location).contains(&Some(id))),
            Some(Selector::Number(number)) => {
                (number.to_string(), &|location| ids(key, location).len() >= *number as usize)
            }
            None => continue,
        };
        if let Some(site) = first_site(sites, content, |location, work| !has(location) && !work.is_some_and(has)) {
            let cure = format!("name one that is there, or add it to the location's `{key}s`");
            sites.values().for_each(|site| warnings.count_as_given(Code::NoMatchingItem, site.block));
            warnings.push(Code::NoMatchingItem, at.key(key), format!("there is no {key} {name} {site}"), &cure);
        }
    }
}
