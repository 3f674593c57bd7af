//! Inputs about what one client sees and hears, and about a client that is gone.

use std::collections::BTreeSet;

use super::lookup::{self, Applied, LONGEST_TEXT, require, require_at_most, require_sound};
use crate::content::Id;
use crate::content::defs::FARTHEST;
use crate::world::api::input_kind::{Subscription, Viewer};
use crate::world::api::outcome::{Ignored, Outcome, Rejection};
use crate::world::game::link::Link;
use crate::world::rules::deferral;
use crate::world::tables::{Audience, Tables};

const MOST_WATCHED_LOCATIONS: usize = 1_000_000;
const MOST_VIEWERS: usize = 10_000;

pub fn subscribe(tables: &mut Tables, client: &Id, whom: Subscription) -> Applied {
    whom.locations.iter().try_for_each(|id| require_at_most(LONGEST_TEXT, id.len(), "bytes of `location_ids`"))?;
    let is_new = |id: &&&Id| tables.subscriptions.of(client).is_none_or(|known| !known.locations.contains(**id));
    let count =
        tables.subscriptions.location_count() + BTreeSet::from_iter(&whom.locations).iter().filter(is_new).count();
    require_at_most(MOST_WATCHED_LOCATIONS, count, "subscribed locations")?;
    whom.locations.iter().try_for_each(|name| tables.map.require(name).map(drop))?;
    let audience = audience(tables, &whom)?;
    if whom.stations {
        deferral::catch_up_audience(tables, &audience);
        tables.station_subscriptions.add(client, audience.clone());
    }
    tables.subscriptions.add(client, audience);
    Ok(())
}

/// With `stations`, it takes back only those.
pub fn unsubscribe(tables: &mut Tables, client: &Id, whom: Subscription) -> Applied {
    let audience = audience(tables, &whom)?;
    let mut unknown = whom.locations.iter().filter(|name| tables.map.find(name).is_none());
    unknown.try_for_each(|name| tables.map.require(name).map(drop))?;
    tables.station_subscriptions.remove(client, &audience);
    if !whom.stations {
        tables.subscriptions.remove(client, &audience);
    }
    Ok(())
}

fn audience(tables: &Tables, whom: &Subscription) -> Result<Audience, Outcome> {
    let npcs = lookup::npcs(tables, &whom.npcs)?.into_iter().collect();
    Ok(Audience { everyone: whom.everyone, npcs, locations: whom.locations.iter().cloned().collect() })
}

pub fn set_viewer(tables: &mut Tables, link: &mut Link, client: &Id, id: Id, viewer: Viewer) -> Applied {
    require_at_most(LONGEST_TEXT, id.len(), "bytes of `viewer_id`")?;
    require_at_most(LONGEST_TEXT, viewer.location.as_ref().map_or(0, |it| it.len()), "bytes of `location_id`")?;
    require(!id.is_empty(), Rejection::Malformed("give the viewer an id"))?;
    require_sound(viewer.centre)?;
    require((0.0..=FARTHEST).contains(&viewer.radius), Rejection::RadiusOutOfRange(viewer.radius))?;
    let location = viewer.location.as_ref().map(|name| tables.map.require(name)).transpose()?.flatten();
    let has_a_centre = viewer.centre.or_else(|| tables.map.roads().position(location?)).is_some();
    require(
        viewer.location.is_some() || (has_a_centre && viewer.radius > 0.0),
        Rejection::Malformed("a viewer needs a `location_id`, or a `map_position` and a `radius`"),
    )?;
    require(
        has_a_centre || viewer.radius == 0.0,
        Rejection::Malformed("the location has no position, so a `radius` needs a `map_position`"),
    )?;
    let key = (client.clone(), id);
    require_at_most(MOST_VIEWERS, link.viewers.len() + usize::from(!link.viewers.contains_key(&key)), "viewers")?;
    link.viewers.insert(key, viewer);
    Ok(())
}

pub fn remove_viewer(link: &mut Link, client: &Id, id: Id) -> Applied {
    require(link.viewers.remove(&(client.clone(), id)).is_some(), Ignored::NoSuchViewer)
}

/// It is told of each body that it loses, in case it is not dead after all.
pub fn drop_client(tables: &mut Tables, link: &mut Link, client: &Id) -> Applied {
    require(link.outbox.numbering.drop_client(client), Ignored::NoSuchClient)?;
    tables.subscriptions.remove_all_of(client);
    tables.station_subscriptions.remove_all_of(client);
    link.viewers.retain(|(owner, _), _| owner != client);
    link.bodies.of(client).into_iter().for_each(|npc| link.take_away(tables, npc, "its client was dropped"));
    Ok(())
}
