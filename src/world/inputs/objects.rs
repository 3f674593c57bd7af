//! Inputs about the game's own objects, such as the player, which actions seek or measure against.

use super::lookup::{self, Applied, require_sound};
use crate::content::defs::Point;
use crate::content::{Content, Id, LocationId};
use crate::problem::nearest;
use crate::world::api::outcome::{Ignored, Rejection};
use crate::world::rules::{goods, orders};
use crate::world::tables::{Npcs, Subject, Tables, Watchers};

/// Only those that the content names are kept, so a game may report all that it has.
fn require_sought(content: &Content, object: &Id) -> Applied {
    let sought = &content.indexes().sought_objects;
    if sought.contains(object) {
        return Ok(());
    }
    let nearest = nearest(object, sought.iter().map(Id::as_str)).map(Id::from);
    Err(Ignored::ObjectNotSought { object: object.clone(), nearest }.into())
}

pub fn moved(tables: &mut Tables, name: Id, location: Option<Id>, position: Option<Point>) -> Applied {
    require_sought(&tables.content, &name)?;
    require_sound(position)?;
    let before = tables.map.object(&name);
    let from = before.map(|(location, _)| location);
    let to = lookup::optional_location(&mut tables.map, location)?.or(from).ok_or(Rejection::ObjectNeedsALocation)?;
    let unmoved = before.filter(|_| from == Some(to)).map_or_else(|| tables.map.entrance(to), |(_, position)| position);
    tables.map.put_object(name.clone(), to, position.or(unmoved));
    tell_watchers(&mut tables.npcs, &tables.watchers, &name, [from, Some(to)]);
    Ok(())
}

pub fn remove(tables: &mut Tables, name: &Id) -> Applied {
    require_sought(&tables.content, name)?;
    let from = tables.map.remove_object(name).ok_or(Ignored::ObjectNowhere)?;
    tell_watchers(&mut tables.npcs, &tables.watchers, name, [Some(from), None]);
    Ok(())
}

fn tell_watchers(npcs: &mut Npcs, watchers: &Watchers, name: &Id, locations: [Option<LocationId>; 2]) {
    for subject in locations.into_iter().chain([None]).map(|location| Subject::Object(name.clone(), location)) {
        watchers.of(subject.clone()).for_each(|npc| orders::allow_switching(npcs, npc));
        goods::mark_watchers(npcs, watchers, subject);
    }
}
